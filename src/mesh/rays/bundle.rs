//! Up to 64 rays from one origin, which meet the tree together. A set of them is a mask with a bit for each.

use glam::Vec3;
use pulp::Simd;

use super::bounds::View;
use super::hemisphere::Hemisphere;
use super::leaf::{Hits, Leaf};
use super::tree::Node;
use super::triangle;
use super::wide::{Bits, LANES, Lanes, Vectors, Wide, Wide3, first_bits, vector};

pub const MOST_RAYS: usize = 64;
const GROUPS: usize = MOST_RAYS / LANES;
/// What it costs to spread a child over the lanes, in tests.
const SET_UP: u32 = 2;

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

    /// Which of `rays` may enter each child.
    #[inline(always)]
    pub fn enter<S: Simd>(&self, simd: S, node: &Node, rays: u64) -> Entries {
        let view = node.bounds.seen_from(simd, Wide3::splat(simd, self.origin));
        let (zero, gaps) = (Wide::splat(simd, 0.0), view.squared_gaps(simd));
        let heights = view.heights(Wide3::splat(simd, self.normal)).max(zero);
        // Height over gap limits the sine of a ray that can hit, and so its number. The 0.51 is the
        // half step at which rays start, with a little for rounding.
        let sines = (heights * heights / gaps.max(Wide::splat(simd, 1e-30))).min(Wide::splat(simd, 1.0));
        let low_enough = sines.mul_add(Wide::splat(simd, self.total), Wide::splat(simd, 0.51 - self.lower));
        let children = first_bits(node.children.count())
            & low_enough.at_least(Wide::splat(simd, rays.trailing_zeros() as f32 + 1.0))
            & Wide::splat(simd, self.reach * self.reach).at_least(gaps);
        let around = zero.at_least(gaps);

        let mut entries = Entries { children, rays: [rays; LANES], squared_gaps: gaps.lanes };
        let apart = children & !around;
        if apart == 0 {
            return entries;
        }
        let low_enough = low_enough.max(zero).min(Wide::splat(simd, MOST_RAYS as f32)).lanes;
        let mut low_rays = 0;
        for child in Bits(apart) {
            entries.rays[child % LANES] &= first_bits(usize::from(low_enough[child % LANES] as u8));
            low_rays |= entries.rays[child % LANES];
        }
        // Fill the lanes with children or with rays, whichever takes fewer tests.
        if low_rays.count_ones() <= apart.count_ones() * (groups(low_rays).count_ones() + SET_UP) {
            let [low, high] = [self.misses(simd, &view, low_rays, 0), self.misses(simd, &view, low_rays, 32)];
            for child in 0..LANES {
                entries.rays[child] &= !(u64::from(low[child]) | u64::from(high[child]) << 32);
            }
        } else {
            for child in Bits(apart) {
                let child = child % LANES;
                entries.rays[child] &= self.entering(simd, &view.only(simd, child), entries.rays[child]);
            }
        }
        for child in 0..LANES {
            entries.children &= !(u64::from(entries.rays[child] == 0) << child);
        }
        entries
    }

    /// A bit for each child that one ray may enter.
    #[inline(always)]
    pub fn enter_alone<S: Simd>(&self, simd: S, node: &Node, ray: usize) -> u64 {
        let [enters, leaves] =
            self.crossing(simd, &node.bounds.seen_from(simd, Wide3::splat(simd, self.origin)), ray);
        leaves.at_least(enters) & first_bits(node.children.count())
    }

    #[inline(always)]
    fn crossing<S: Simd>(&self, simd: S, view: &View<S>, ray: usize) -> [Wide<S>; 2] {
        let (group, lane) = (ray / LANES % GROUPS, ray % LANES);
        let direction = Wide3::splat(simd, vector(&self.directions[group], lane));
        let inverse = Wide3::splat(simd, vector(&self.inverses[group], lane));
        view.crossing(simd, direction, inverse, self.reach)
    }

    /// For each child, which of the 32 rays from `first` on miss it. Only `rays` are tested.
    #[inline(always)]
    fn misses<S: Simd>(&self, simd: S, view: &View<S>, rays: u64, first: usize) -> [u32; LANES] {
        let mut misses = [0; LANES];
        for bit in Bits(rays >> first & first_bits(32)) {
            let [enters, leaves] = self.crossing(simd, view, first + bit);
            misses = leaves.mark_if_under(enters, misses, 1 << bit);
        }
        misses
    }

    /// Which rays enter one child. Only the groups that hold any of `rays` are tested.
    #[inline(always)]
    fn entering<S: Simd>(&self, simd: S, child: &View<S>, rays: u64) -> u64 {
        let mut entering = 0;
        for first in Bits(groups(rays)) {
            let direction = Wide3::new(simd, &self.directions[first / LANES]);
            let inverse = Wide3::new(simd, &self.inverses[first / LANES]);
            let [enters, leaves] = child.crossing(simd, direction, inverse, self.reach);
            entering |= leaves.at_least(enters) << first;
        }
        entering
    }

    /// Those of `rays` that hit a triangle of the leaf.
    #[inline(always)]
    pub fn hits<S: Simd>(&self, simd: S, leaf: &Leaf, rays: u64) -> u64 {
        let (wedges, mut hits) = (leaf.seen_from(simd, Wide3::splat(simd, self.origin), self.reach), 0);
        for ray in Bits(rays) {
            let direction = vector(&self.directions[ray / LANES], ray % LANES);
            let Hits { possible, certain } = wedges.hits(simd, direction);
            hits |= u64::from(certain != 0) << ray;
            for lane in Bits(possible & !certain) {
                let corners = leaf.triangle(lane % LANES);
                if triangle::distance(self.origin, direction, self.reach, corners).is_some() {
                    hits |= 1 << ray;
                    break;
                }
            }
        }
        hits
    }
}

/// The first ray of each group of eight that holds any of `rays`.
#[inline(always)]
fn groups(rays: u64) -> u64 {
    let rays = rays | rays >> 4;
    let rays = rays | rays >> 2;
    (rays | rays >> 1) & 0x0101_0101_0101_0101
}
