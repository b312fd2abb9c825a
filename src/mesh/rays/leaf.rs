//! Up to eight triangles side by side, and an f32 test that settles all but the close calls.

use glam::Vec3;
use pulp::Simd;

use super::wide::{LANES, Vectors, Wide, Wide3, set_vector, vector};

/// More than the relative error of any of our f32 tests, which is a few times 2^-24.
pub const ROUNDING: f32 = 2e-6;
/// Added to sizes, so that an allowance for rounding never underflows.
pub const TINY: f32 = 1e-9;

/// Spare lanes repeat the last triangle.
#[repr(align(32))]
pub struct Leaf {
    pub corners: [Vectors; 3],
    pub triangles: [u32; LANES],
}

impl Leaf {
    pub fn new(points: &[Vec3], all: &[[u32; 3]], triangles: [u32; LANES]) -> Self {
        let mut corners = [Vectors::default(); 3];
        for (lane, &triangle) in triangles.iter().enumerate() {
            for (corner, point) in corners.iter_mut().zip(all[triangle as usize]) {
                set_vector(corner, lane, points[point as usize]);
            }
        }
        Self { corners, triangles }
    }

    #[inline(always)]
    pub fn triangle(&self, lane: usize) -> [Vec3; 3] {
        let [a, b, c] = &self.corners;
        [vector(a, lane), vector(b, lane), vector(c, lane)]
    }

    #[inline(always)]
    pub fn wide<S: Simd>(&self, simd: S) -> [Wide3<S>; 3] {
        let [a, b, c] = &self.corners;
        [Wide3::new(simd, a), Wide3::new(simd, b), Wide3::new(simd, c)]
    }

    #[inline(always)]
    pub fn seen_from<S: Simd>(&self, simd: S, origin: Wide3<S>, reach: f32) -> Wedges<S> {
        let [a, b, c] = self.wide(simd);
        // Crossing with an edge, not with the next corner, keeps a small and far triangle precise.
        let (ab, bc, ca) = (b - a, c - b, a - c);
        let (a, b, c) = (a - origin, b - origin, c - origin);
        let size = (ab.abs() + bc.abs()).sum() + Wide::splat(simd, TINY);
        let slack = (a.abs().sum() + size) * size * Wide::splat(simd, ROUNDING);
        let sides = [a.cross(ab), b.cross(bc), c.cross(ca)];
        let (volume, doubt) = (sides[0].dot(bc), slack * size);
        let from_behind = volume.at_least(Wide::splat(simd, 0.0) - doubt);
        let from_the_front = doubt.at_least(volume);
        let furthest = a.dot(a).max(b.dot(b)).max(c.dot(c));
        let in_reach = Wide::splat(simd, reach * reach * (1.0 - ROUNDING)).at_least(furthest);
        Wedges { sides, slack, from_behind, from_the_front, plain: in_reach & (from_behind ^ from_the_front) }
    }
}

/// For each triangle, the three planes through an origin and its edges. All rays from there share them.
pub struct Wedges<S> {
    sides: [Wide3<S>; 3],
    slack: Wide<S>,
    /// A bit for each triangle. One whose plane holds the origin, within rounding, has both.
    from_behind: u64,
    from_the_front: u64,
    /// Wholly within reach, and seen from one side.
    plain: u64,
}

/// Each has a bit for a triangle.
pub struct Hits {
    pub possible: u64,
    pub certain: u64,
}

impl<S: Simd> Wedges<S> {
    /// `direction` is of unit length.
    #[inline(always)]
    pub fn hits(&self, simd: S, direction: Vec3) -> Hits {
        let (direction, [ab, bc, ca]) = (Wide3::splat(simd, direction), self.sides);
        let (u, v, w) = (ab.dot(direction), bc.dot(direction), ca.dot(direction));
        let (least, most) = (u.min(v).min(w), u.max(v).max(w));
        let (over, under) = (self.slack, Wide::splat(simd, 0.0) - self.slack);
        let possible = self.from_behind & least.at_least(under) | self.from_the_front & over.at_least(most);
        Hits { possible, certain: possible & self.plain & (least.at_least(over) | under.at_least(most)) }
    }
}
