//! Builds a tree of bounds, eight children to a node, from the top down and in parallel.
//!
//! Invariant: under `UNEVEN_LEVELS` every cut halves, so depth and build time are bounded for any input.

use std::mem::take;

use glam::Vec3;
use pulp::Arch;
use rayon::prelude::*;
use smallvec::SmallVec;

use super::bounds::Bounds;
use super::fit::Fit;
use super::leaf::Leaf;
use super::split::{self, Item};
use super::wide::LANES;

const UNEVEN_LEVELS: usize = 12;
/// Fewer triangles than this are not worth handing to other threads.
const PARALLEL: usize = 4096;

pub struct Node {
    pub bounds: Bounds,
    pub children: Children,
}

pub enum Children {
    Nodes(Box<[Node]>),
    Leaves(Box<[Leaf]>),
}

impl Children {
    #[inline(always)]
    pub fn count(&self) -> usize {
        match self {
            Self::Nodes(nodes) => nodes.len(),
            Self::Leaves(leaves) => leaves.len(),
        }
    }
}

pub fn build(points: &[Vec3], triangles: &[[u32; 3]], arch: Arch) -> Node {
    let point = |index: u32| points.get(index as usize).copied().filter(|point| point.is_finite());
    let mut items = Vec::with_capacity(triangles.len());
    for (index, &[a, b, c]) in triangles.iter().enumerate() {
        if let (Some(a), Some(b), Some(c)) = (point(a), point(b), point(c))
            && (a != b && b != c && c != a)
        {
            items.push(Item::new([a, b, c], index as u32));
        }
    }
    Builder { points, triangles, arch }.node(&mut items, 0)
}

struct Builder<'a> {
    points: &'a [Vec3],
    triangles: &'a [[u32; 3]],
    arch: Arch,
}

impl Builder<'_> {
    fn node(&self, items: &mut [Item], level: usize) -> Node {
        let count = items.len();
        let children = if count == 0 {
            Children::Leaves(Box::default())
        } else if count <= LANES * LANES {
            Children::Leaves(parts(items, LANES, split::in_half).iter().map(|part| self.leaf(part)).collect())
        } else {
            let cut = if level < UNEVEN_LEVELS { split::by_area } else { split::in_half };
            let mut parts = parts(items, LANES * LANES, cut);
            Children::Nodes(match count < PARALLEL {
                true => parts.iter_mut().map(|part| self.node(part, level + 1)).collect(),
                false => parts.par_iter_mut().map(|part| self.node(part, level + 1)).collect(),
            })
        };
        Node { bounds: self.arch.dispatch(Fit(&children)), children }
    }

    fn leaf(&self, items: &[Item]) -> Leaf {
        let triangles = std::array::from_fn(|lane| items[lane.min(items.len() - 1)].triangle);
        Leaf::new(self.points, self.triangles, triangles)
    }
}

/// Cuts the largest part until there are eight, or none has more than `enough` items.
fn parts(items: &mut [Item], enough: usize, cut: fn(&mut [Item]) -> usize) -> SmallVec<[&mut [Item]; LANES]> {
    let mut parts: SmallVec<[_; LANES]> = SmallVec::from_iter([items]);
    while parts.len() < LANES
        && let Some(largest) = parts.iter_mut().max_by_key(|part| part.len())
        && largest.len() > enough
    {
        let count = cut(largest);
        let (first, second) = take(largest).split_at_mut(count);
        *largest = first;
        parts.push(second);
    }
    parts
}
