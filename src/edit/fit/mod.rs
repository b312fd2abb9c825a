//! Fits patches to the ghost: one least-squares solve, the same matrix for x, y and z.
//!
//! It minimises the squared misses at every lattice point of every patch that can move, a small
//! multiple of the squared change of each control since entry, and the creasing of smooth seams.
//! The second term makes the system definite, so a fit cannot fail.

mod basis;
mod blocks;
mod seams;
mod share;
mod unknowns;

use glam::DVec3;
use rayon::prelude::*;

use self::share::Share;
use self::unknowns::Unknowns;
use super::{Deltas, write_delta};
use crate::bezier::Net;
use crate::solver::Factor;
use crate::terrain::{Ghost, Haunt, PatchId, Refusal, Sheet, Terrain};

/// What the lattice cannot see stays as it is.
const RIDGE: f64 = 1e-4;

#[derive(Clone, Debug)]
pub struct Fitted {
    pub unknowns: usize,
    /// Those whose shape depends on an unknown, in rising order.
    pub patches: Vec<PatchId>,
}

#[derive(Clone, Default, PartialEq)]
pub struct Region {
    /// The patches whose corners may move.
    pub touched: Vec<PatchId>,
    /// Patches that only follow, where others hold the ground in place.
    pub passive: Vec<PatchId>,
}

/// A factored system. It holds for any ghost, as long as the ground and the region stay the same.
pub struct System {
    unknowns: Unknowns,
    factor: Factor<Share>,
}

impl System {
    pub fn new(terrain: &Terrain, ghost: &Ghost, region: &Region) -> Self {
        Self::over(terrain, ghost, Unknowns::new(terrain, ghost, region))
    }

    fn over(terrain: &Terrain, ghost: &Ghost, unknowns: Unknowns) -> Self {
        Self { factor: factor(terrain, ghost, &unknowns, &unknowns.summed), unknowns }
    }

    /// The change of each unknown.
    pub fn solve(&self, ghost: &Ghost) -> Vec<DVec3> {
        let mut changes = vec![DVec3::ZERO; self.unknowns.count()];
        solve(&self.factor, ghost, &self.unknowns, |unknown, change| changes[unknown as usize] = change);
        changes
    }

    /// Solves for the ghost of the terrain that it was made from, and moves the controls.
    pub fn apply(&self, terrain: &mut Terrain) -> Result<Fitted, Refusal> {
        let changes = self.solve(&terrain.ghost());
        write(terrain, &self.unknowns, &changes)
    }
}

fn factor(terrain: &Terrain, ghost: &Ghost, unknowns: &Unknowns, patches: &[PatchId]) -> Factor<Share> {
    let shares =
        patches.par_iter().with_min_len(48).map(|&patch| Share::new(terrain, ghost, unknowns, patch));
    Factor::new(shares.collect(), unknowns.count(), RIDGE)
}

fn solve(factor: &Factor<Share>, ghost: &Ghost, unknowns: &Unknowns, found: impl FnMut(u32, DVec3)) {
    let pull_back = |unknown: u32| unknowns.so_far[unknown as usize] * -RIDGE;
    factor.solve(|share, rows, side| share.add_side(ghost, rows, side), pull_back, found);
}

/// Keeps its last factorisation: as a stroke is drawn, each preview starts from the same ground,
/// and mostly touches the same patches.
#[derive(Default)]
pub struct Fitter {
    last: Option<Kept>,
}

struct Kept {
    terrain: Terrain,
    region: Region,
    entries: Vec<Net>,
    system: System,
}

impl Fitter {
    /// `goes_on` is asked now and then during a large fit. If it says no, the result is `None`.
    pub fn fit(
        &mut self,
        terrain: &mut Terrain,
        region: &Region,
        goes_on: &(dyn Fn() -> bool + Sync),
    ) -> Result<Option<Fitted>, Refusal> {
        let ghost = terrain.ghost();
        let entries = |system: &System| -> Vec<Net> {
            system.unknowns.affected.iter().map(|&patch| entry(terrain, &ghost, patch)).collect()
        };
        self.last.take_if(|kept| {
            kept.region != *region
                || !kept.terrain.same_geometry(terrain)
                || kept.terrain.zones != terrain.zones
                || kept.terrain.workspace.lock_borders != terrain.workspace.lock_borders
                || kept.entries != entries(&kept.system)
        });
        let kept = match &mut self.last {
            Some(kept) => kept,
            none => {
                let unknowns = Unknowns::new(terrain, &ghost, region);
                if unknowns.affected.len() > blocks::MOST_AT_ONCE {
                    let changes = blocks::solve(terrain, &ghost, &unknowns, goes_on);
                    return changes.map(|changes| write(terrain, &unknowns, &changes)).transpose();
                }
                let system = System::over(terrain, &ghost, unknowns);
                none.insert(Kept {
                    terrain: terrain.clone(),
                    region: region.clone(),
                    entries: entries(&system),
                    system,
                })
            }
        };
        kept.system.apply(terrain).map(Some)
    }
}

fn entry(terrain: &Terrain, ghost: &Ghost, patch: PatchId) -> Net {
    ghost.get(patch).map_or_else(|| terrain.shape().net(patch), |haunt| haunt.entry)
}

fn write(terrain: &mut Terrain, unknowns: &Unknowns, changes: &[DVec3]) -> Result<Fitted, Refusal> {
    let mut ghost = terrain.ghost();
    for &patch in &unknowns.affected {
        if ghost.get(patch).is_none() {
            ghost.set(patch, Haunt { entry: terrain.shape().net(patch), wanted: None });
        }
    }
    let delta = |&control| {
        unknowns.terms(control).iter().map(|&(unknown, weight)| changes[unknown as usize] * weight).sum()
    };
    write_delta(terrain, &unknowns.free, unknowns.free.iter().map(delta).collect(), Deltas::Offsets)?;
    terrain.set_ghost(ghost);
    Ok(Fitted { unknowns: unknowns.count(), patches: unknowns.affected.clone() })
}

/// From a patch's surface to where the ghost wants it.
pub fn residual(terrain: &Terrain, ghost: &Ghost, patch: PatchId) -> Sheet<DVec3> {
    let orders = terrain.patches[patch].style.orders;
    let mut misses = ghost.wanted(patch).cloned().unwrap_or_else(|| Sheet::zero(orders));
    if let Some(haunt) = ghost.get(patch) {
        let values = misses.values_mut();
        terrain
            .shape()
            .net(patch)
            .minus(&haunt.entry)
            .visit_grid(orders, |index, moved| values[index] -= moved);
    }
    misses
}
