//! A mesh from a file, gathered into convex pieces and the rest.

use std::sync::Arc;

use glam::{DAffine3, DVec3};
use rayon::prelude::*;

use super::Shape;
use super::rays::dent;
use crate::bounds::Bounds;

#[derive(Debug)]
pub struct Model {
    /// Each with whether it is convex.
    pub shapes: Vec<(Arc<Shape>, bool)>,
    pub bounds: Bounds,
    /// Tells one version of a file from another.
    pub fingerprint: u32,
}

impl Model {
    pub fn new(triangles: &[[DVec3; 3]]) -> Self {
        // With more pieces, a group for each would cost more than it saves.
        const MOST_GROUPS: usize = 256;
        // Exporters write 0 for a corner in one triangle, and 3e-17 in the next.
        let size = Bounds::around(triangles.as_flattened().iter().copied()).size().max_element();
        let step = (size.max(1e-100).log2().round() - 32.0).exp2();
        let triangles: &[[DVec3; 3]] =
            &triangles.par_iter().map(|own| own.map(|at| (at / step).round() * step)).collect::<Vec<_>>();
        let (whole, fingerprint) =
            (Shape::from_soup(triangles), crc32fast::hash(bytemuck::cast_slice(triangles)));
        let (bounds, pieces) = (whole.bounds, pieces(&whole));
        let is_convex =
            |shape: &Shape| shape.triangles.len() > 3 && dent(&[(shape, DAffine3::IDENTITY)]).is_none();
        if pieces.len() == 1 || pieces.len() > MOST_GROUPS {
            let is_convex = pieces.len() == 1 && is_convex(&whole);
            return Self { shapes: vec![(Arc::new(whole), is_convex)], bounds, fingerprint };
        }
        let (mut shapes, mut rest) = (Vec::new(), Vec::new());
        for piece in pieces {
            let soup: Vec<[DVec3; 3]> = piece.iter().map(|&triangle| triangles[triangle as usize]).collect();
            match Some(Shape::from_soup(&soup)).filter(is_convex) {
                Some(shape) => shapes.push((Arc::new(shape), true)),
                None => rest.extend(soup),
            }
        }
        shapes.extend((!rest.is_empty()).then(|| (Arc::new(Shape::from_soup(&rest)), false)));
        Self { shapes, bounds, fingerprint }
    }
}

/// The sets of triangles that are joined along sides.
fn pieces(shape: &Shape) -> Vec<Vec<u32>> {
    let mut is_seen = vec![false; shape.triangles.len()];
    let mut claim = |triangle: u32| !std::mem::replace(&mut is_seen[triangle as usize], true);
    let flood = |start: u32| {
        let (mut piece, mut next) = (claim(start).then(|| vec![start])?, 0);
        while let Some(&triangle) = piece.get(next) {
            piece.extend(
                (0..3).filter_map(|side| shape.neighbour(triangle, side)).filter(|&other| claim(other)),
            );
            next += 1;
        }
        piece.sort_unstable();
        Some(piece)
    };
    (0..shape.triangles.len() as u32).filter_map(flood).collect()
}
