//! Questions about shapes in space: what a ray hits, and whether they are convex.

use glam::{DAffine3, DVec3};
use rayon::prelude::*;

use super::boxes::LANES;
use super::{Part, Shape, Tree};
use crate::bounds::Bounds;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct RayHit {
    pub part: usize,
    pub triangle: u32,
    /// In lengths of the ray's direction.
    pub distance: f64,
}

impl Shape {
    /// Visits the triangles in every box that `enters`. Both are given `state`.
    fn search<S>(&self, state: &mut S, enters: impl Fn(&S, Bounds) -> bool, visit: impl Fn(&mut S, u32)) {
        let levels = self.boxes.get_or_init(|| {
            let points =
                |run: &[([u32; 3], u32)]| Bounds::around(run.iter().flat_map(|own| self.corners(own.1)));
            let above = |level: &Vec<Bounds>| {
                (level.len() > 1).then(|| level.chunks(2).map(|two| two.iter().copied().collect()).collect())
            };
            std::iter::successors(Some(self.gathered.chunks(LANES).map(points).collect()), above).collect()
        });
        let mut waiting = smallvec::SmallVec::<[_; 32]>::from_slice(&[(levels.len() - 1, 0)]);
        while let Some((level, node)) = waiting.pop() {
            match levels[level].get(node).filter(|&&bounds| enters(state, bounds)) {
                None => {}
                Some(_) if level > 0 => waiting.extend([(level - 1, 2 * node), (level - 1, 2 * node + 1)]),
                Some(_) => {
                    self.gathered[node * LANES..].iter().take(LANES).for_each(|own| visit(state, own.1))
                }
            }
        }
    }

    /// The nearest triangle, seen from either side, with its distance.
    pub fn cast(&self, origin: DVec3, direction: DVec3) -> Option<(f64, u32)> {
        // So that a ray through a shared side or corner cannot slip between its triangles.
        const SLACK: f64 = 1e-9;
        let margin = SLACK * self.bounds.size().max_element();
        let enters = |best: &(f64, u32), bounds: Bounds| {
            let (a, b) =
                ((bounds.min - margin - origin) / direction, (bounds.max + margin - origin) / direction);
            a.min(b).max_element().max(0.0) <= a.max(b).min_element().min(best.0)
        };
        let mut best = (f64::INFINITY, 0);
        self.search(&mut best, enters, |best, triangle| {
            let [a, b, c] = self.corners(triangle);
            let (normal, lever) = ((b - a).cross(c - a), (origin - a).cross(direction));
            let [u, v, distance] = [(c - a).dot(lever), (a - b).dot(lever), (origin - a).dot(normal)]
                .map(|part| part / -direction.dot(normal));
            if u >= -SLACK
                && v >= -SLACK
                && u + v <= 1.0 + SLACK
                && distance >= 0.0
                && (distance, triangle) < *best
            {
                *best = (distance, triangle);
            }
        });
        best.0.is_finite().then_some(best)
    }

    /// Whether a point of it is more than `limit` along `direction`.
    fn reaches(&self, direction: DVec3, limit: f64) -> bool {
        let enters = |found: &bool, bounds: Bounds| {
            !found && direction.dot(bounds.center()) + direction.abs().dot(bounds.size() / 2.0) > limit
        };
        let mut found = false;
        self.search(&mut found, enters, |found, triangle| {
            *found |= self.corners(triangle).iter().any(|corner| direction.dot(*corner) > limit)
        });
        found
    }
}

impl Tree {
    /// The nearest hit on a part that `accept` takes.
    pub fn cast(&self, origin: DVec3, direction: DVec3, accept: impl Fn(&Part) -> bool) -> Option<RayHit> {
        let hits =
            self.parts.iter().enumerate().filter(|(_, part)| accept(part)).filter_map(|(index, part)| {
                let inverse = part.transform.inverse();
                let (distance, triangle) = part
                    .shape
                    .cast(inverse.transform_point3(origin), inverse.transform_vector3(direction))?;
                Some(RayHit { part: index, triangle, distance })
            });
        hits.min_by(|a, b| a.distance.total_cmp(&b.distance))
    }
}

/// The first triangle, with the index of its shape, that has a point of any of them in front of it. With
/// none, they are a convex hull or part of one.
pub(super) fn dent(shapes: &[(&Shape, DAffine3)]) -> Option<(usize, u32)> {
    let corners =
        shapes.iter().flat_map(|(shape, to)| shape.bounds.corners().map(|at| to.transform_point3(at)));
    let tolerance = 1e-6 * Bounds::around(corners).size().max_element();
    shapes.iter().enumerate().find_map(|(index, (shape, transform))| {
        let is_dented = |&triangle: &u32| {
            let [a, b, c] = shape.corners(triangle).map(|corner| transform.transform_point3(corner));
            let normal = (b - a).cross(c - a).normalize_or_zero() * transform.matrix3.determinant().signum();
            shapes.iter().any(|(other, to)| {
                other.reaches(to.matrix3.transpose() * normal, normal.dot(a - to.translation) + tolerance)
            })
        };
        let triangles = (0..shape.triangles.len() as u32).into_par_iter().with_min_len(256);
        triangles.find_first(is_dented).map(|triangle| (index, triangle))
    })
}
