//! Up to 64 rays from one origin, which meet the tree together. A set of them is a mask with a bit for each.

use glam::Vec3;
use pulp::Simd;

use super::bounds::Bounds;
use super::hemisphere::Hemisphere;
use super::leaf::Leaf;
use super::triangle;
use super::wide::{Bits, LANES, Lanes, Vectors, Wide, Wide3, first_bits, vector};

pub const MOST_RAYS: usize = 64;
const GROUPS: usize = MOST_RAYS / LANES;

#[derive(Default)]
#[repr(align(32))]
pub struct Bundle {
    directions: [Vectors; GROUPS],
    inverses: [Vectors; GROUPS],
    origin: Vec3,
    normal: Vec3,
    reach: f32,
    /// How many rays the whole hemisphere has, and how many of them lie under this bundle's.
    total: f32,
    lower: f32,
}

/// What a bundle finds in a node.
pub struct Entries {
    /// A bit for each child that some ray may enter.
    pub children: u64,
    pub rays: [u64; LANES],
    pub squared_gaps: Lanes,
}

impl Bundle {
    pub fn new(hemisphere: &Hemisphere, reach: f32) -> Self {
        Self { reach, total: hemisphere.rays as f32, ..Self::default() }
    }

    /// Takes the hemisphere's rays from `first` on, and returns their mask.
    #[inline(always)]
    pub fn aim<S: Simd>(
        &mut self,
        simd: S,
        from: &Hemisphere,
        first: usize,
        origin: Vec3,
        axes: [Vec3; 3],
    ) -> u64 {
        (self.origin, self.normal, self.lower) = (origin, axes[2], first as f32);
        let (x, y, z) =
            (Wide3::splat(simd, axes[0]), Wide3::splat(simd, axes[1]), Wide3::splat(simd, axes[2]));
        let groups = &from.groups[first / LANES..];
        for (group, local) in groups[..groups.len().min(GROUPS)].iter().enumerate() {
            // Not fused, so that every processor casts the same rays.
            let local = Wide3::new(simd, local);
            let direction = x * local.x + y * local.y + z * local.z;
            (self.directions[group], self.inverses[group]) =
                (direction.vectors(), direction.inverse().vectors());
        }
        first_bits(from.rays - first)
    }

    /// Which of `rays` may enter each of the first `count` bounds.
    #[inline(always)]
    pub fn enter<S: Simd>(&self, simd: S, bounds: &Bounds, count: usize, rays: u64) -> Entries {
        let view = bounds.seen_from(simd, Wide3::splat(simd, self.origin));
        let (zero, gaps) = (Wide::splat(simd, 0.0), view.squared_gaps(simd));
        let heights = view.heights(Wide3::splat(simd, self.normal)).max(zero);
        // Height over gap limits the sine of a ray that can hit, and so its number. The 0.51 is the
        // half step at which rays start, with a little for rounding.
        let sines = (heights * heights / gaps.max(Wide::splat(simd, 1e-30))).min(Wide::splat(simd, 1.0));
        let low_enough = sines.mul_add(Wide::splat(simd, self.total), Wide::splat(simd, 0.51 - self.lower));
        let children = first_bits(count)
            & low_enough.at_least(Wide::splat(simd, rays.trailing_zeros() as f32 + 1.0))
            & Wide::splat(simd, self.reach * self.reach).at_least(gaps);
        let around = zero.at_least(gaps);

        let mut entries =
            Entries { children: children & around, rays: [rays; LANES], squared_gaps: gaps.lanes };
        for child in Bits(children & !around) {
            let child = child % LANES;
            let (view, rays) = (view.only(simd, child), rays & first_bits(low_enough.lanes[child] as usize));
            let (mut untested, mut entering) = (rays, 0);
            while untested != 0 {
                let group = untested.trailing_zeros() as usize / LANES;
                let direction = Wide3::new(simd, &self.directions[group]);
                let inverse = Wide3::new(simd, &self.inverses[group]);
                let [enters, leaves] = view.crossing(simd, direction, inverse, self.reach);
                entering |= leaves.at_least(enters) << (group * LANES);
                untested &= !(0xff << (group * LANES));
            }
            entries.rays[child] = rays & entering;
            entries.children |= u64::from(rays & entering != 0) << child;
        }
        entries
    }

    /// Those of `rays` that hit a triangle of the leaf.
    #[inline(always)]
    pub fn hits<S: Simd>(&self, simd: S, leaf: &Leaf, rays: u64) -> u64 {
        let (wedges, mut hits) = (leaf.seen_from(simd, Wide3::splat(simd, self.origin)), 0);
        for ray in Bits(rays) {
            let direction = vector(&self.directions[ray / LANES], ray % LANES);
            for lane in Bits(wedges.candidates(simd, direction)) {
                if triangle::distance(self.origin, direction, self.reach, leaf.triangle(lane % LANES))
                    .is_some()
                {
                    hits |= 1 << ray;
                    break;
                }
            }
        }
        hits
    }
}
