//! One patch's share of a fit's equations: its lattice points, and the seams in its care.

use glam::{DVec2, DVec3};
use smallvec::SmallVec;

use super::basis::{self, Slots};
use super::seams::{self, PLACES, Side};
use super::unknowns::Unknowns;
use crate::solver::{Part, Symmetric};
use crate::terrain::{Ghost, PatchId, Terrain};

/// A patch as it was on entry, and how far it has come since.
struct History {
    patch: PatchId,
    entry: Slots<DVec3>,
    moved: Option<Slots<DVec3>>,
}

impl History {
    fn new(terrain: &Terrain, ghost: &Ghost, patch: PatchId) -> Self {
        let now = terrain.shape().net(patch);
        let entry = ghost.get(patch).map_or(&now, |haunt| &haunt.entry);
        let moved = (*entry != now).then(|| basis::slots_of(&now.minus(entry)));
        Self { patch, entry: basis::slots_of(entry), moved }
    }
}

pub struct Share {
    place: DVec3,
    patch: PatchId,
    orders: [u8; 2],
    /// Those of the patch's own slots, then those of each seam.
    unknowns: Vec<u32>,
    /// For each of the former, its slot and its weight there.
    slots: Vec<(u8, f64)>,
    /// For each seam, the lower triangle of a matrix over its unknowns, row by row.
    seams: Vec<(usize, Vec<f64>)>,
    /// For each unknown, the right-hand side that earlier fits account for. Empty if that is zero.
    settled: Vec<DVec3>,
}

impl Share {
    pub fn new(terrain: &Terrain, ghost: &Ghost, unknowns: &Unknowns, patch: PatchId) -> Self {
        let row = &terrain.patches[patch];
        let mut share = Self {
            place: place(terrain, patch),
            patch,
            orders: row.style.orders,
            unknowns: Vec::with_capacity(24),
            slots: Vec::with_capacity(24),
            seams: Vec::new(),
            settled: Vec::new(),
        };
        for (slot, &control) in (0..).zip(terrain.controls_of(patch).as_flattened()) {
            for &(unknown, weight) in unknowns.terms(control) {
                share.unknowns.push(unknown);
                share.slots.push((slot, weight));
            }
        }
        let partners = [0, 1, 2, 3].map(|side| {
            // A seam between two patches that can both move is in the care of the first.
            let is_theirs = |other: PatchId| {
                other < patch
                    && terrain.edges[row.edges()[side]].bind().is_none()
                    && unknowns.is_summed(other)
            };
            seams::partner(terrain, patch, side).filter(|&(other, _)| !is_theirs(other))
        });
        if ghost.get(patch).is_none_or(|haunt| haunt.entry == terrain.shape().net(patch))
            && partners == [None; 4]
        {
            return share;
        }
        let ours = History::new(terrain, ghost, patch);
        if let Some(moved) = &ours.moved {
            let held = basis::gram(share.orders).each_ref().map(|weights| basis::sum(weights, moved));
            share.settled =
                share.slots.iter().map(|&(slot, weight)| held[usize::from(slot)] * weight).collect();
        }
        for (side, (other, its_side)) in
            (0..).zip(partners).filter_map(|(side, partner)| Some((side, partner?)))
        {
            share.add_seam(
                terrain,
                unknowns,
                [(&ours, side), (&History::new(terrain, ghost, other), its_side)],
            );
        }
        share
    }

    fn add_seam(&mut self, terrain: &Terrain, unknowns: &Unknowns, sides: [(&History, usize); 2]) {
        let [ours, theirs] =
            sides.map(|(history, side)| Side { patch: history.patch, side, entry: &history.entry });
        let first = self.unknowns.len();
        // For each unknown, its weight at each place. And how far earlier fits have bent each place.
        let (mut weights, mut bent) = (SmallVec::<[[f64; PLACES]; 24]>::new(), [DVec3::ZERO; PLACES]);
        for ((history, side), hinge) in sides.into_iter().zip(seams::hinges(terrain, ours, theirs)) {
            let controls = terrain.controls_of(history.patch);
            // On even ground the edge's own slots weigh only what rounding leaves.
            let felt = seams::SLOTS[side]
                .into_iter()
                .zip(hinge)
                .filter(|(_, hinge)| hinge.iter().any(|weight| weight.abs() > 1e-9));
            for (slot, hinge) in felt {
                for &(unknown, weight) in unknowns.terms(controls[slot / 4][slot % 4]) {
                    let index = self.unknowns[first..]
                        .iter()
                        .position(|&known| known == unknown)
                        .unwrap_or(weights.len());
                    if index == weights.len() {
                        self.unknowns.push(unknown);
                        weights.push([0.0; PLACES]);
                    }
                    (0..PLACES).for_each(|place| weights[index][place] += hinge[place] * weight);
                }
                if let Some(moved) = &history.moved {
                    (0..PLACES).for_each(|place| bent[place] += moved[slot] * hinge[place]);
                }
            }
        }
        let dot = |a: &[f64; PLACES], b: &[f64; PLACES]| {
            (0..PLACES / 2)
                .map(|pair| DVec2::from_slice(&a[2 * pair..]) * DVec2::from_slice(&b[2 * pair..]))
                .sum::<DVec2>()
                .element_sum()
        };
        let mut matrix = Vec::with_capacity(weights.len() * (weights.len() + 1) / 2);
        for (index, row) in weights.iter().enumerate() {
            matrix.extend(weights[..=index].iter().map(|column| dot(row, column)));
        }
        self.seams.push((weights.len(), matrix));
        if bent != [DVec3::ZERO; PLACES] {
            self.settled.resize(first, DVec3::ZERO);
            self.settled.extend(
                weights
                    .iter()
                    .map(|row| row.iter().zip(bent).map(|(weight, by)| by * *weight).sum::<DVec3>()),
            );
        }
    }

    pub fn add_side(&self, ghost: &Ghost, rows: &[u32], side: &mut [DVec3]) {
        if let Some(wanted) = ghost.wanted(self.patch).map(basis::project) {
            for (&row, &(slot, weight)) in rows.iter().zip(&self.slots) {
                side[row as usize] += wanted[usize::from(slot)] * weight;
            }
        }
        rows.iter().zip(&self.settled).for_each(|(&row, settled)| side[row as usize] -= *settled);
    }
}

pub fn place(terrain: &Terrain, patch: PatchId) -> DVec3 {
    let [first, _, opposite, _] = terrain.patches[patch].vertices();
    terrain.shape().vertex(first).midpoint(terrain.shape().vertex(opposite))
}

impl Part for Share {
    fn place(&self) -> DVec3 {
        self.place
    }

    fn unknowns(&self) -> &[u32] {
        &self.unknowns
    }

    fn add_to(&self, matrix: &mut Symmetric, rows: &[u32]) {
        let gram = basis::gram(self.orders);
        for (index, (&row, &(slot, weight))) in rows.iter().zip(&self.slots).enumerate() {
            let products = &gram[usize::from(slot) % 16];
            matrix.add(row, row, weight * weight * products[usize::from(slot) % 16]);
            for (&column, &(other_slot, other_weight)) in rows[..index].iter().zip(&self.slots) {
                // One unknown in two slots meets itself both ways round.
                let times = if row == column { 2.0 } else { 1.0 };
                matrix.add(
                    row,
                    column,
                    times * weight * other_weight * products[usize::from(other_slot) % 16],
                );
            }
        }
        let mut rest = &rows[self.slots.len()..];
        for (count, values) in &self.seams {
            let mut values = values.iter();
            for (index, &row) in rest[..*count].iter().enumerate() {
                rest[..=index]
                    .iter()
                    .zip(&mut values)
                    .for_each(|(&column, &value)| matrix.add(row, column, value));
            }
            rest = &rest[*count..];
        }
    }
}
