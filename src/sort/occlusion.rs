//! Drops faces that opaque ones provably hide, before any pair is looked for.
//!
//! The screen is cut into cells. From the nearest opaque face at a cell's centre, the mesh is followed
//! across every side that meets the cell. If each has a neighbour on its other side, that sheet covers the
//! cell, and whatever is behind all of it there is hidden there.

use glam::{DVec2, DVec3, Vec3Swizzles};
use rayon::prelude::*;
use smallvec::SmallVec;

use super::boxes::Rect;
use super::faces::{Face, Faces};
use super::outline::{scan, sides};
use super::shape::NONE;
use super::{GroupKind, Lens, Part, Tree};

const MOST_CELLS: f64 = 120_000.0;
/// A sheet with more faces in one cell is not followed.
const MOST_FACES: usize = 64;

pub fn cull(faces: &mut Faces, tree: &Tree, lens: &Lens, epsilon: f64) {
    let cell = (lens.size.element_product() / MOST_CELLS).sqrt().max(2.0);
    let [columns, rows] = (lens.size / cell).ceil().as_usizevec2().to_array();
    // An atomic group may be drawn out of its true order.
    let is_free =
        |part: &Part| tree.groups_from(part.look.group).all(|(_, group)| group.kind != GroupKind::Atomic);
    let hides = |part: &Part| is_free(part) && part.look.color.w >= 1.0 && !part.may_fade;

    let mut nearest = vec![(f64::INFINITY, NONE); columns * rows];
    let opaque = faces
        .blocks
        .iter()
        .filter(|block| block.first < faces.whole && hides(&tree.parts[block.part as usize]));
    for index in opaque.flat_map(|block| block.shown()) {
        let (face, slope) = (&faces.all[index], faces.all[index].slope());
        scan(&face.corners.map(|corner| corner.xy() / cell), 0..rows, columns, |row, covered| {
            for column in covered {
                let depth = slope.depth_at((DVec2::new(column as f64, row as f64) + 0.5) * cell);
                let old = &mut nearest[row * columns + column];
                *old = if depth < old.0 { (depth, index as u32) } else { *old };
            }
        });
    }
    let cover = |(at, &(_, face)): (usize, &(f64, u32))| {
        let center = (DVec2::new((at % columns) as f64, (at / columns) as f64) + 0.5) * cell;
        let depth =
            faces.all.get(face as usize).and_then(|face| sheet_depth(faces, tree, face, center, cell / 2.0));
        depth.map_or(f64::INFINITY, |depth| lens.metres(depth) + epsilon)
    };
    let covers: Vec<f64> = nearest.par_iter().enumerate().map(cover).collect();

    let all = &faces.all;
    faces.blocks.par_iter_mut().filter(|block| is_free(&tree.parts[block.part as usize])).for_each(|block| {
        for index in block.shown() {
            let (lane, metres) = (index - block.first as usize, lens.metres(all[index].depths()[0]));
            let last = glam::USizeVec2::new(columns - 1, rows - 1);
            let [low, high] = block.rects.get(lane).corners().map(|at| (at / cell).as_usizevec2().min(last));
            let is_covered =
                |row: usize| covers[row * columns..][low.x..=high.x].iter().all(|&cover| cover < metres);
            if (low.y..=high.y).all(is_covered) {
                block.rects.set(lane, Rect::EMPTY);
            }
        }
    });
    faces.rank();
}

/// The greatest depth in a cell of the sheet that a face is part of, if that covers the cell.
fn sheet_depth(faces: &Faces, tree: &Tree, start: &Face, center: DVec2, half: f64) -> Option<f64> {
    let shape = &tree.parts[start.part as usize].shape;
    let (mut sheet, mut next, mut deepest) = (SmallVec::<[&Face; 16]>::from_slice(&[start]), 0, f64::MIN);
    while let Some(&face) = sheet.get(next) {
        next += 1;
        let slope = face.slope();
        let corners = [[-half, -half], [half, -half], [-half, half], [half, half]];
        let in_cell = corners
            .map(|corner| slope.depth_at(center + DVec2::from(corner)))
            .into_iter()
            .fold(f64::MIN, f64::max);
        deepest = deepest.max(in_cell.min(face.depths()[1]));
        for (from, _) in sides(&face.outline()).filter(|(from, to)| meets(from.at, to.at, center, half)) {
            let rank = face.rank - face.triangle + shape.neighbour(face.triangle, from.side)?;
            let other = faces.all.get(faces.ranked[rank as usize] as usize)?;
            (other.is_back == face.is_back && sheet.len() < MOST_FACES).then_some(())?;
            if sheet.iter().all(|known| known.rank != rank) {
                sheet.push(other);
            }
        }
    }
    Some(deepest)
}

/// Whether a segment meets a square.
fn meets(from: DVec3, to: DVec3, center: DVec2, half: f64) -> bool {
    let (middle, reach) = ((from + to).xy() / 2.0 - center, (to - from).xy() / 2.0);
    middle.abs().cmple(reach.abs() + half).all()
        && middle.perp_dot(reach).abs() <= half * reach.abs().element_sum()
}
