//! Wavefront OBJ, Y up, with its materials and their textures beside it.

use std::collections::BTreeMap;
use std::fmt::Write;

use rayon::prelude::*;

use super::{Part, Written};
use crate::mesh::{Material, Mesh, Primitive, shown, y_up};

/// A space, a hash or a final backslash would end or continue the statement.
fn word(name: &str) -> String {
    name.replace(|c: char| c.is_whitespace() || c == '#' || c == '\\', "_")
}

pub fn write(parts: &[Part], stem: &str) -> Written {
    let library = format!("{}.mtl", word(stem));
    let mut out = format!("# Drumlin terrain: metres, Y up\nmtllib {library}\n").into_bytes();
    let (mut counts, mut materials) = ([0; 2], super::Materials::default());
    // Some readers want a colour on every point or on none.
    let has_colors = parts.iter().any(|part| part.mesh.layers.colors > 0);
    for part in parts {
        for object in part.mesh.split() {
            out.extend(format!("o {}\n", word(&[&part.prefix, object.name, &part.suffix].concat())).bytes());
            let mut numbers = vec![0; part.mesh.points.len()];
            for primitive in &object.primitives {
                let name = primitive
                    .material
                    .map(|material| format!("usemtl {}\n", materials.add(material, word).1));
                out.extend(name.unwrap_or_default().bytes());
                append(&mut out, &part.mesh, primitive, has_colors, &mut numbers, &mut counts);
            }
        }
    }
    let describe = |(material, name): &(Material, String)| {
        let [red, green, blue, opacity] = material.color;
        let texture = material.texture.as_ref().map(|own| {
            format!("map_Kd {}\n", if own.bytes.is_some() { word(&own.file) } else { own.file.clone() })
        });
        format!(
            "newmtl {name}\nKd {red:.4} {green:.4} {blue:.4}\nKs 0 0 0\nd {opacity}\n{}\n",
            texture.unwrap_or_default()
        )
    };
    let textures = materials.0.iter().filter_map(|(material, _)| material.texture.as_ref());
    let mut beside: BTreeMap<_, _> =
        textures.filter_map(|own| Some((word(&own.file), own.bytes.as_ref()?.to_vec()))).collect();
    beside.insert(library, materials.0.iter().map(describe).collect::<String>().into_bytes());
    (out, beside.into_iter().collect())
}

/// `numbers` has those of the points that the object has written, and `counts` how many points and corners the file has.
fn append(
    out: &mut Vec<u8>,
    mesh: &Mesh,
    primitive: &Primitive,
    has_colors: bool,
    numbers: &mut [usize],
    counts: &mut [usize; 2],
) {
    let corners: Vec<_> = primitive.vertices.iter().map(|&corner| &mesh.corners[corner as usize]).collect();
    // A colour belongs to a point, so points with colours are not shared.
    let (mut new, mut points) = (Vec::new(), Vec::new());
    for &corner in &corners {
        let number = &mut numbers[corner.point as usize];
        if *number == 0 || mesh.layers.colors > 0 {
            new.push(corner);
            *number = counts[0] + new.len();
        }
        points.push(*number);
    }
    append_lines(out, &new, |line, corner| {
        let [x, y, z] = y_up(mesh.points[corner.point as usize].to_array()).map(|value| rounded(value, 1e6));
        let [red, green, blue, _] = corner.values.colors[0].map(|value| rounded(shown(value).into(), 1e3));
        if has_colors {
            writeln!(line, "v {x} {y} {z} {red} {green} {blue}")
        } else {
            writeln!(line, "v {x} {y} {z}")
        }
    });
    append_lines(out, &corners[..if mesh.layers.normals { corners.len() } else { 0 }], |line, corner| {
        let [x, y, z] = y_up(corner.values.normal.to_array()).map(|value| rounded(value.into(), 1e5));
        let [u, v] = [corner.values.uv.x, 1.0 - corner.values.uv.y].map(|value| rounded(value.into(), 1e6));
        writeln!(line, "vn {x} {y} {z}\nvt {u} {v}")
    });
    append_lines(out, primitive.indices.as_chunks::<3>().0, |line, triangle| {
        let ([a, b, c], [d, e, f]) =
            (triangle.map(|at| points[at as usize]), triangle.map(|at| counts[1] + 1 + at as usize));
        if mesh.layers.normals {
            writeln!(line, "f {a}/{d}/{d} {b}/{e}/{e} {c}/{f}/{f}")
        } else {
            writeln!(line, "f {a} {b} {c}")
        }
    });
    *counts = [counts[0] + new.len(), counts[1] + if mesh.layers.normals { corners.len() } else { 0 }];
}

fn rounded(value: f64, steps: f64) -> f64 {
    (value * steps).round() / steps + 0.0
}

fn append_lines<T: Sync>(
    out: &mut Vec<u8>,
    items: &[T],
    line: impl Fn(&mut String, &T) -> std::fmt::Result + Sync,
) {
    let block = |items: &[T]| {
        let mut text = String::new();
        items.iter().try_for_each(|item| line(&mut text, item)).expect("a string has room");
        text
    };
    for block in items.par_chunks(4096).map(block).collect::<Vec<String>>() {
        out.extend_from_slice(block.as_bytes());
    }
}
