//! A set of cuts, and the further ones that it needs if every seam is to stay legal.

use crate::refuse;
use crate::terrain::{EdgeId, Id, NumberSet, PatchId, Refusal, Terrain, sorted};

/// A patch, and the axis along which it is halved: 0 for s, 1 for t.
pub type Cut = (PatchId, usize);

#[derive(Debug, Default)]
pub struct Cuts {
    /// Each as 2 x patch + axis.
    numbers: NumberSet,
    /// Those that repair added, each with the edge that called for it.
    pub added: Vec<(Cut, EdgeId)>,
}

/// The axis of the cut that halves a side.
pub fn axis_of(side: usize) -> usize {
    1 - side % 2
}

impl Cuts {
    /// Repair goes in rounds, each judging seams by the cuts from before it, so the result does
    /// not depend on any order. The set only grows, so it ends.
    pub fn repaired(terrain: &Terrain, asked: Vec<Cut>) -> Self {
        let mut cuts = Self::default();

        let mut newest = asked;
        while !newest.is_empty() {
            newest.iter().for_each(|&(patch, axis)| cuts.numbers.set(2 * patch.number() + axis as u32, true));
            let mut wanted = Vec::new();
            for edge in newest.iter().flat_map(|&cut| halved_edges(terrain, cut)) {
                let seam = terrain.edges[edge].host().unwrap_or(edge);
                cuts.repair(terrain, seam, |cut| wanted.push((cut, seam)));
            }
            wanted = sorted(wanted);
            wanted.dedup_by_key(|(cut, _)| *cut);
            newest = wanted.iter().map(|(cut, _)| *cut).collect();
            cuts.added.extend(wanted);
        }
        cuts
    }

    /// Each patch with the axes that it is cut along, in rising order.
    pub fn by_patch(&self) -> Vec<(PatchId, [bool; 2])> {
        let mut patches: Vec<PatchId> =
            self.numbers.iter().filter_map(|number| Id::new(number / 2)).collect();
        patches.dedup();
        patches.into_iter().map(|patch| (patch, [0, 1].map(|axis| self.contains((patch, axis))))).collect()
    }

    /// Whether `patch` is cut across one of its edges.
    pub fn halves(&self, terrain: &Terrain, patch: PatchId, edge: EdgeId) -> bool {
        self.contains(across(terrain, patch, edge))
    }

    fn contains(&self, (patch, axis): Cut) -> bool {
        self.numbers.contains(2 * patch.number() + axis as u32)
    }

    pub fn check_locks(&self, terrain: &Terrain) -> Result<(), Refusal> {
        for (patch, axes) in if terrain.may_have_locks() { self.by_patch() } else { Vec::new() } {
            for edge in
                (0..2).filter(|&axis| axes[axis]).flat_map(|axis| halved_edges(terrain, (patch, axis)))
            {
                if let Some(lock) = terrain.edge_lock(edge) {
                    refuse!(at edge, "{edge} would be halved, but it is locked: {}", terrain.explain(lock));
                }
            }
        }
        Ok(())
    }

    fn repair(&self, terrain: &Terrain, seam: EdgeId, mut add: impl FnMut(Cut)) {
        let is_halved =
            |edge: EdgeId| terrain.edges[edge].patches().any(|patch| self.halves(terrain, patch, edge));
        let mut halve = |edge: EdgeId| {
            let uncut = terrain.edges[edge].patches().filter(|&patch| !self.halves(terrain, patch, edge));
            uncut.for_each(|patch| add(across(terrain, patch, edge)));
        };
        match (terrain.edges[seam].fine_edges(), terrain.edges[seam].sides()) {
            // A bind may not cross from one zone to another.
            ([], [Some(a), Some(b)]) if terrain.patches[a].zone() != terrain.patches[b].zone() => halve(seam),
            // A half and two quarters is no bind.
            (fine @ [_, _], _) if !is_halved(seam) => fine.iter().copied().for_each(halve),
            // Nor are eighths.
            (fine @ [_, _, _, _], _) => {
                let halves = fine.chunks(2).filter(|half| half.iter().copied().any(is_halved));
                halves.flat_map(|half| [half[0], half[1], seam]).for_each(halve);
            }
            _ => {}
        }
    }
}

pub fn halved_edges(terrain: &Terrain, (patch, axis): Cut) -> [EdgeId; 2] {
    let edges = terrain.patches[patch].edges();
    [edges[1 - axis], edges[3 - axis]]
}

/// The cut of `patch` that halves one of its edges.
fn across(terrain: &Terrain, patch: PatchId, edge: EdgeId) -> Cut {
    (patch, axis_of(terrain.patches[patch].side_of(edge).expect("a patch is on its own edges")))
}
