//! Casts rays at triangles, for ambient occlusion and for single hits.
//!
//! Invariant: every result is that of `triangle::distance` on all triangles. The tree and the f32 tests
//! allow for their own rounding, so no result depends on the tree, the processor or the threads.

mod bounds;
mod bundle;
mod fit;
mod hemisphere;
mod leaf;
mod split;
mod strays;
#[cfg(test)]
mod tests;
mod tree;
mod triangle;
mod walk;
mod wide;

use glam::Vec3;
use pulp::Arch;
use rayon::prelude::*;

use hemisphere::Hemisphere;
use tree::Node;
use walk::{Nearest, Occlusion};

const PLACES_IN_A_TASK: usize = 128;

pub struct Scene {
    root: Node,
    arch: Arch,
}

impl Scene {
    /// Both sides of a triangle stop a ray. One with a missing or non-finite corner stops none.
    pub fn new(points: &[Vec3], triangles: &[[u32; 3]]) -> Self {
        let arch = Arch::new();
        Self { root: tree::build(points, triangles, arch), arch }
    }

    /// For each (origin, unit normal): the share of `rays` cosine-weighted rays that hit within `reach`.
    /// It depends only on the place, the seed and the triangles within reach.
    ///
    /// An origin must lie off every surface, also off a wall that it stands at the foot of.
    pub fn occlusion(&self, places: &[(Vec3, Vec3)], rays: u32, reach: f32, seed: u64) -> Vec<f32> {
        let (hemisphere, reach) = (&Hemisphere::new(rays.max(1), seed), reach.max(0.0));
        let mut shares = vec![0.0; places.len()];
        let tasks = places.par_chunks(PLACES_IN_A_TASK).zip(shares.par_chunks_mut(PLACES_IN_A_TASK));
        tasks.for_each(|(places, shares)| {
            self.arch.dispatch(Occlusion { root: &self.root, hemisphere, reach, places, shares });
        });
        shares
    }

    /// The distance to the nearest hit within `reach`, in lengths of `direction`, and its triangle.
    /// Of equally near triangles the first wins. No ray slips through a shared edge or corner.
    pub fn cast(&self, origin: Vec3, direction: Vec3, reach: f32) -> Option<(f32, u32)> {
        self.arch.dispatch(Nearest { root: &self.root, origin, direction, reach })
    }
}
