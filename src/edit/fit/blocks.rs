//! Fits a whole landscape in time and memory that grow only with its size.
//!
//! One factorisation would grow as the size to the power 1.5. But a least-squares fit is local:
//! what happens at one patch fades to less than half with each patch further away. So blocks are
//! fitted apart, each with a margin whose outer edge is left free, and only their insides are kept.

use glam::DVec3;
use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::share::place;
use super::unknowns::Unknowns;
use crate::solver::halve;
use crate::terrain::{Control, Ghost, PatchId, Terrain, VertexId, sorted};

/// Up to this many patches are one system.
pub const MOST_AT_ONCE: usize = 6000;
const BLOCK: usize = 3000;
/// In rings of patches.
const MARGIN: usize = 5;

/// The change of each unknown, or `None` if told not to go on.
pub fn solve(
    terrain: &Terrain,
    ghost: &Ghost,
    unknowns: &Unknowns,
    goes_on: &(dyn Fn() -> bool + Sync),
) -> Option<Vec<DVec3>> {
    let mut placed: Vec<(PatchId, DVec3)> =
        unknowns.summed.iter().map(|&patch| (patch, place(terrain, patch))).collect();
    let (mut waiting, mut blocks) = (vec![placed.as_mut_slice()], Vec::new());
    while let Some(group) = waiting.pop() {
        if group.len() <= BLOCK {
            blocks.push(sorted(group.iter().map(|entry| entry.0)));
        } else {
            let middle = halve(group, |entry| entry.1);
            waiting.extend(<[_; 2]>::from(group.split_at_mut(middle)));
        }
    }
    // All the unknowns at one vertex come from one block: that of its first patch.
    let mut owners = vec![None; unknowns.count()];
    for &control in &unknowns.free {
        let owner = match control {
            Control::Interior(patch, _)
                if unknowns.terms(Control::Vertex(terrain.owner(control))).is_empty() =>
            {
                Some(patch)
            }
            _ => terrain.patches_at(terrain.owner(control)).filter(|&patch| unknowns.is_summed(patch)).min(),
        };
        unknowns.terms(control).iter().for_each(|&(unknown, _)| owners[unknown as usize] = owner);
    }
    let solve_block = |inside: &Vec<PatchId>| {
        let mut found = Vec::new();
        let factor = goes_on()
            .then(|| super::factor(terrain, ghost, unknowns, &with_margin(terrain, unknowns, inside)))?;
        super::solve(&factor, ghost, unknowns, |unknown, change| {
            if owners[unknown as usize].is_some_and(|owner| inside.binary_search(&owner).is_ok()) {
                found.push((unknown, change));
            }
        });
        Some(found)
    };
    let mut changes = vec![DVec3::ZERO; unknowns.count()];
    // A batch at a time, or idle threads would start block after block and hold them all in memory.
    for batch in blocks.chunks(rayon::current_num_threads()) {
        let found: Option<Vec<_>> = batch.par_iter().map(solve_block).collect();
        found?.into_iter().flatten().for_each(|(unknown, change)| changes[unknown as usize] = change);
    }
    Some(changes)
}

fn with_margin(terrain: &Terrain, unknowns: &Unknowns, inside: &[PatchId]) -> Vec<PatchId> {
    let (mut patches, mut ring): (FxHashSet<PatchId>, _) =
        (inside.iter().copied().collect(), inside.to_vec());
    let mut seen = FxHashSet::<VertexId>::default();
    for _ in 0..MARGIN {
        let corners = ring
            .iter()
            .flat_map(|&patch| terrain.patches[patch].vertices())
            .filter(|&vertex| seen.insert(vertex));
        let at_corners = corners.flat_map(|vertex| terrain.patches_at(vertex));
        let binds = ring.iter().flat_map(|&patch| {
            let edges = terrain.patches[patch]
                .edges()
                .into_iter()
                .filter(|&edge| terrain.edges[edge].bind().is_some());
            edges.flat_map(move |edge| terrain.across(patch, edge)).map(|other| other.0)
        });
        ring = at_corners
            .chain(binds)
            .filter(|&patch| unknowns.is_summed(patch) && patches.insert(patch))
            .collect();
    }
    sorted(patches)
}
