//! Bezier patch text: an optional count, then for each patch its two degrees and its controls, one
//! to a line. t runs along a row and s across rows.

use std::fmt::Write;

use glam::DVec3;
use rayon::prelude::*;
use smallvec::SmallVec;

use super::FormatError;
use crate::bezier::{Cubic, Net};
use crate::edit::{Assembly, FLATNESS};
use crate::terrain::{MAX_COORDINATE, PatchId, PatchStyle, Terrain};
use crate::{refuse, text};

/// Files are often printed to six decimals, and copies of a point can round differently.
const JOIN_WITHIN: f64 = 1e-5;
const AUTO_WITHIN: f64 = 1e-9;

/// Adds the patches to `terrain` as one new zone, joining edges that coincide.
pub fn read(bytes: &[u8], zone_name: &str, terrain: &mut Terrain) -> Result<(), FormatError> {
    let nets = parse(&super::text(bytes))?;
    let zone = terrain.add_zone(terrain.free_zone_name(zone_name))?;
    let mut assembly = Assembly::default();
    for net in nets {
        assembly.add(net, zone, PatchStyle::default(), AUTO_WITHIN);
    }
    assembly.join_by_position(JOIN_WITHIN, |_, _| true);
    let built = assembly.build(terrain, FLATNESS);
    built.map(drop).map_err(|(index, refusal)| FormatError(format!("patch {}: {refusal}", index + 1)))
}

/// Every number is written with the digits that bring back its exact value.
pub fn write(terrain: &Terrain, patches: &[PatchId]) -> Vec<u8> {
    let block = |patches: &[PatchId]| {
        let mut out = String::new();
        for &patch in patches {
            out.push_str("3 3\n");
            for DVec3 { x, y, z } in terrain.shape().net(patch).controls() {
                writeln!(out, "{x} {y} {z}").expect("a string has room");
            }
        }
        out
    };
    let blocks: Vec<String> = patches.par_chunks(256).map(block).collect();
    (format!("{}\n", patches.len()) + &blocks.concat()).into_bytes()
}

struct Line<'a> {
    number: usize,
    text: &'a str,
    fields: SmallVec<[&'a str; 3]>,
}

fn lines(text: &str) -> impl Iterator<Item = Line<'_>> {
    (1..).zip(text.lines().flat_map(|line| line.trim_end().split('\r'))).filter_map(|(number, line)| {
        let text = line.split('#').next().unwrap_or_default().trim();
        let fields =
            text.split(|c: char| c.is_whitespace() || c == ',' || c == ';').filter(|field| !field.is_empty());
        let fields: SmallVec<_> = fields.take(7).collect();
        (!fields.is_empty()).then_some(Line { number, text, fields })
    })
}

fn parse(text: &str) -> Result<Vec<Net>, FormatError> {
    let mut lines = lines(text).peekable();
    let count_line = lines.next_if(|line| line.fields.len() == 1);
    let count = count_line
        .map(|line| line.fields[0].parse::<usize>().map_err(|_| line.expected("the number of patches")))
        .transpose()?;
    let mut nets = Vec::new();
    while let Some(line) = lines.next() {
        let number = nets.len() + 1;
        let [rows, columns] = line.degrees(number)?.map(|degree| degree + 1);
        let mut points = SmallVec::<[DVec3; 16]>::new();
        for point in lines.by_ref().take(rows * columns) {
            points.push(point.point(number)?);
        }
        if points.len() < rows * columns {
            refuse!(
                "the file is cut off: patch {number}, from line {}, has {} of its {} points",
                line.number,
                points.len(),
                rows * columns
            );
        }
        let rows: SmallVec<[Cubic; 4]> = points.chunks(columns).map(elevated).collect();
        let column = |t: usize| elevated(&rows.iter().map(|row| row[t]).collect::<SmallVec<[DVec3; 4]>>());
        nets.push(Net(std::array::from_fn(column)).transposed());
    }
    match count {
        Some(count) if count != nets.len() => {
            refuse!("its first line promises {}, but it holds {}", text::count(count, "patch"), nets.len())
        }
        _ if nets.is_empty() => refuse!("it holds no patch"),
        _ => Ok(nets),
    }
}

/// The same curve, as a cubic.
fn elevated(curve: &[DVec3]) -> Cubic {
    match *curve {
        [a, b] => [a, a.lerp(b, 1.0 / 3.0), b.lerp(a, 1.0 / 3.0), b],
        [a, b, c] => [a, b.lerp(a, 1.0 / 3.0), b.lerp(c, 1.0 / 3.0), c],
        _ => [curve[0], curve[1], curve[2], curve[3]],
    }
}

impl Line<'_> {
    fn expected(&self, what: &str) -> FormatError {
        FormatError(format!("line {}: expected {what}, but found {}", self.number, text::quoted(self.text)))
    }

    fn numbers<const N: usize>(&self) -> Option<[f64; N]> {
        let numbers: Option<SmallVec<[f64; 3]>> =
            self.fields.iter().map(|field| field.parse().ok()).collect();
        numbers?.as_slice().try_into().ok()
    }

    fn degrees(&self, patch: usize) -> Result<[usize; 2], FormatError> {
        let degrees =
            self.numbers().filter(|degrees| degrees.iter().all(|degree| [1.0, 2.0, 3.0].contains(degree)));
        let degrees = degrees.ok_or_else(|| {
            self.expected(&format!("the degrees of patch {patch}, each from 1 to 3, as in '3 3'"))
        })?;
        Ok(degrees.map(|degree| degree as usize))
    }

    fn point(&self, patch: usize) -> Result<DVec3, FormatError> {
        match self.numbers() {
            Some(point) if point.iter().all(|value| value.abs() <= MAX_COORDINATE) => Ok(point.into()),
            Some(_) => {
                Err(self.expected(&format!("finite coordinates within {} km", MAX_COORDINATE / 1000.0)))
            }
            None => Err(self.expected(&format!("a point of patch {patch}, as in '1.5 0 -2'"))),
        }
    }
}
