//! Up to eight triangles side by side, and an f32 test that rules out most of them for a ray.

use glam::Vec3;
use pulp::Simd;

use super::wide::{LANES, Vectors, Wide, Wide3, set_vector, vector};

/// More than the relative error of any of our f32 tests, which is a few times 2^-24.
pub const ROUNDING: f32 = 2e-6;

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
    pub fn seen_from<S: Simd>(&self, simd: S, origin: Wide3<S>) -> Wedges<S> {
        let [a, b, c] = self.wide(simd);
        // Crossing with an edge, not with the next corner, keeps a small and far triangle precise.
        let (ab, bc, ca) = (b - a, c - b, a - c);
        let (a, b, c) = (a - origin, b - origin, c - origin);
        let size = ab.abs().sum() + bc.abs().sum();
        let slack = (a.abs().sum() + size) * size * Wide::splat(simd, ROUNDING);
        let sides = [a.cross(ab), b.cross(bc), c.cross(ca)];
        let (volume, doubt, zero) = (sides[0].dot(bc), slack * size, Wide::splat(simd, 0.0));
        Wedges {
            sides,
            slack,
            from_behind: volume.at_least(zero - doubt),
            from_the_front: doubt.at_least(volume),
        }
    }
}

/// For each triangle, the three planes through an origin and its edges. All rays from there share them.
pub struct Wedges<S> {
    sides: [Wide3<S>; 3],
    slack: Wide<S>,
    /// A bit for each triangle. One whose plane holds the origin, within rounding, has both.
    from_behind: u64,
    from_the_front: u64,
}

impl<S: Simd> Wedges<S> {
    /// A bit for each triangle that the ray may hit. `direction` is of unit length.
    #[inline(always)]
    pub fn candidates(&self, simd: S, direction: Vec3) -> u64 {
        let (direction, [ab, bc, ca]) = (Wide3::splat(simd, direction), self.sides);
        let (u, v, w) = (ab.dot(direction), bc.dot(direction), ca.dot(direction));
        self.from_behind & u.min(v).min(w).at_least(Wide::splat(simd, 0.0) - self.slack)
            | self.from_the_front & self.slack.at_least(u.max(v).max(w))
    }
}
