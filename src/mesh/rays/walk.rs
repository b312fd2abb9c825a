//! Walks the tree, near children first: with a bundle for any hits, or with one ray for the nearest.

use glam::Vec3;
use pulp::{Simd, WithSimd};
use smallvec::SmallVec;

use super::bundle::{Bundle, MOST_RAYS};
use super::hemisphere::Hemisphere;
use super::leaf::ROUNDING;
use super::strays::Strays;
use super::tree::{Children, Node};
use super::triangle;
use super::wide::{Bits, Wide3, first_bits};

/// So few rays go on faster one by one than as a bundle.
const FEW_RAYS: u32 = 6;

pub struct Occlusion<'a> {
    pub root: &'a Node,
    pub hemisphere: &'a Hemisphere,
    pub reach: f32,
    pub places: &'a [(Vec3, Vec3)],
    pub shares: &'a mut [f32],
}

impl WithSimd for Occlusion<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        let Self { root, hemisphere, reach, places, shares } = self;
        let (mut bundle, mut stack) = (Bundle::new(hemisphere, reach), Vec::with_capacity(64));
        let mut strays = Strays::default();
        for (&(origin, normal), share) in places.iter().zip(shares) {
            let (axes, mut hits) = (hemisphere.axes(origin, normal), 0);
            for first in (0..hemisphere.rays).step_by(MOST_RAYS) {
                let rays = bundle.aim(simd, hemisphere, first, origin, axes);
                stack.push(Visit { node: root, rays, gap: 0.0 });
                hits += stopped(simd, &bundle, &mut stack, &mut strays).count_ones();
            }
            *share = hits as f32 / hemisphere.rays as f32;
        }
    }
}

#[derive(Clone, Copy)]
struct Visit<'a> {
    node: &'a Node,
    rays: u64,
    /// Grows with the distance to the node.
    gap: f32,
}

/// Empties the stack, and returns the rays that hit something.
#[inline(always)]
fn stopped<'a, S: Simd>(
    simd: S,
    bundle: &Bundle,
    stack: &mut Vec<Visit<'a>>,
    strays: &mut Strays<'a>,
) -> u64 {
    let mut stopped = 0;
    while let Some(Visit { node, rays, .. }) = stack.pop() {
        if rays & !stopped == 0 {
            continue;
        }
        let entries = bundle.enter(simd, node, rays & !stopped);
        match &node.children {
            Children::Nodes(nodes) => {
                let siblings = stack.len();
                for child in Bits(entries.children) {
                    let (rays, gap) = (entries.rays[child], entries.squared_gaps[child]);
                    if rays.count_ones() <= FEW_RAYS {
                        for ray in Bits(rays) {
                            strays.add(node, 1 << child, ray);
                        }
                        continue;
                    }
                    stack.push(Visit { node: &nodes[child], rays, gap });
                    keep_nearest_last(&mut stack[siblings..]);
                }
            }
            Children::Leaves(leaves) => {
                for child in Bits(entries.children) {
                    let rays = entries.rays[child] & !stopped;
                    if rays != 0 {
                        stopped |= bundle.hits(simd, &leaves[child], rays);
                    }
                }
            }
        }
    }
    strays.finish(simd, bundle, stopped)
}

/// One step of an insertion sort: all but the last are in order already.
#[inline(always)]
fn keep_nearest_last(visits: &mut [Visit]) {
    for index in (1..visits.len()).rev() {
        if visits[index].gap <= visits[index - 1].gap {
            return;
        }
        visits.swap(index, index - 1);
    }
}

pub struct Nearest<'a> {
    pub root: &'a Node,
    pub origin: Vec3,
    pub direction: Vec3,
    pub reach: f32,
}

impl WithSimd for Nearest<'_> {
    type Output = Option<(f32, u32)>;

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) -> Self::Output {
        let Self { root, origin, direction, mut reach } = self;
        let (unit, length) = (direction.as_dvec3().try_normalize()?.as_vec3(), direction.as_dvec3().length());
        let stretch = length as f32 * (1.0 + ROUNDING);
        let (from, along) = (Wide3::splat(simd, origin), Wide3::splat(simd, unit));
        let (inverse, mut nearest) = (along.inverse(), None);
        let mut stack = SmallVec::<[Visit; 32]>::new();
        stack.push(Visit { node: root, rays: 1, gap: 0.0 });
        while let Some(Visit { node, gap, .. }) = stack.pop() {
            if gap > reach * stretch {
                continue;
            }
            let [enters, leaves] =
                node.bounds.seen_from(simd, from).crossing(simd, along, inverse, reach * stretch);
            let siblings = stack.len();
            for child in Bits(leaves.at_least(enters) & first_bits(node.children.count())) {
                let leaf = match &node.children {
                    Children::Leaves(leaves) => &leaves[child],
                    Children::Nodes(nodes) => {
                        stack.push(Visit { node: &nodes[child], rays: 1, gap: enters.lanes[child] });
                        keep_nearest_last(&mut stack[siblings..]);
                        continue;
                    }
                };
                for lane in Bits(leaf.seen_from(simd, from, reach).hits(simd, unit).possible) {
                    if let Some(distance) = triangle::distance(origin, direction, reach, leaf.triangle(lane))
                    {
                        let hit = (distance, leaf.triangles[lane]);
                        if nearest.is_none_or(|nearest| hit < nearest) {
                            (nearest, reach) = (Some(hit), distance);
                        }
                    }
                }
            }
        }
        nearest
    }
}
