//! The bounds of a node's eight children: each a box, cut down to a slab that lies along its surface.
//!
//! A box round sloping ground is mostly air, which every low ray would enter. The slab is thin.

use pulp::Simd;

use super::leaf::{ROUNDING, TINY};
use super::wide::{Lanes, Vectors, Wide, Wide3, vector};

#[derive(Default)]
#[repr(align(32))]
pub struct Bounds {
    pub centres: Vectors,
    /// Half the size of each box.
    pub radii: Vectors,
    /// Of unit length, across each slab.
    pub normals: Vectors,
    /// From the box's centre to the middle of the slab, along its normal.
    pub offsets: Lanes,
    pub half_depths: Lanes,
}

impl Bounds {
    #[inline(always)]
    pub fn seen_from<S: Simd>(&self, simd: S, origin: Wide3<S>) -> View<S> {
        let (centre, radius) = (Wide3::new(simd, &self.centres) - origin, Wide3::new(simd, &self.radii));
        let normal = Wide3::new(simd, &self.normals);
        let margin =
            (centre.abs() + radius).sum().mul_add(Wide::splat(simd, ROUNDING), Wide::splat(simd, TINY));
        View {
            centre,
            radius: radius + Wide3 { x: margin, y: margin, z: margin },
            normal,
            middle: normal.dot(centre) + Wide::new(simd, self.offsets),
            half_depth: Wide::new(simd, self.half_depths) + margin,
        }
    }
}

/// Bounds relative to the origin of some rays, widened to allow for rounding.
#[derive(Clone, Copy)]
pub struct View<S> {
    centre: Wide3<S>,
    radius: Wide3<S>,
    normal: Wide3<S>,
    middle: Wide<S>,
    half_depth: Wide<S>,
}

impl<S: Simd> View<S> {
    /// One child in every lane, to be tested against eight rays.
    #[inline(always)]
    pub fn only(&self, simd: S, child: usize) -> Self {
        Self {
            centre: Wide3::splat(simd, vector(&self.centre.vectors(), child)),
            radius: Wide3::splat(simd, vector(&self.radius.vectors(), child)),
            normal: Wide3::splat(simd, vector(&self.normal.vectors(), child)),
            middle: Wide::splat(simd, self.middle.lanes[child]),
            half_depth: Wide::splat(simd, self.half_depth.lanes[child]),
        }
    }

    /// No point of a child is nearer than the root of this. It is zero from inside.
    #[inline(always)]
    pub fn squared_gaps(&self, simd: S) -> Wide<S> {
        let (zero, Wide3 { x, y, z }) = (Wide::splat(simd, 0.0), self.centre.abs() - self.radius);
        let to_box = Wide3 { x: x.max(zero), y: y.max(zero), z: z.max(zero) };
        let to_slab = (self.middle.abs() - self.half_depth).max(zero);
        to_box.dot(to_box).max(to_slab * to_slab)
    }

    /// No point of a child is further than this along the unit vector `up`.
    #[inline(always)]
    pub fn heights(&self, up: Wide3<S>) -> Wide<S> {
        // The slab limits the part of `up` that crosses it, and the box limits the rest.
        let across = up.dot(self.normal);
        let along = up - self.normal * across;
        let in_slab = across.mul_add(self.middle, across.abs() * self.half_depth);
        let in_both = in_slab + along.dot(self.centre) + along.abs().dot(self.radius);
        in_both.min(up.dot(self.centre) + up.abs().dot(self.radius))
    }

    /// Where each lane's ray enters and leaves its bounds. It misses them if it leaves first.
    #[inline(always)]
    pub fn crossing(&self, simd: S, direction: Wide3<S>, inverse: Wide3<S>, reach: f32) -> [Wide<S>; 2] {
        let Self { centre, radius, .. } = *self;
        let [x_in, x_out] = between_planes(centre.x, radius.x, inverse.x);
        let [y_in, y_out] = between_planes(centre.y, radius.y, inverse.y);
        let [z_in, z_out] = between_planes(centre.z, radius.z, inverse.z);
        let [slab_in, slab_out] =
            between_planes(self.middle, self.half_depth, self.normal.dot(direction).inverse());
        [
            x_in.max(y_in).max(z_in.max(Wide::splat(simd, 0.0))).max(slab_in),
            x_out.min(y_out).min(z_out.min(Wide::splat(simd, reach))).min(slab_out),
        ]
    }
}

/// NaN only for a ray that runs along a plane. That is a margin away from any triangle, so it does no harm.
#[inline(always)]
fn between_planes<S: Simd>(middle: Wide<S>, radius: Wide<S>, inverse: Wide<S>) -> [Wide<S>; 2] {
    let (one, other) = ((middle - radius) * inverse, (middle + radius) * inverse);
    [one.min(other), one.max(other)]
}
