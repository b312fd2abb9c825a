//! Finds which patches of two terrains are the same ground, from the surest evidence to the weakest.

use std::collections::BTreeMap;

use glam::DVec3;
use rayon::prelude::*;
use rstar::RTree;
use rstar::primitives::GeomWithData;

use super::Side;
use super::piece::{Piece, best_piece, best_turn};
use crate::bezier::Net;
use crate::bounds::Bounds;
use crate::surface::Index;
use crate::terrain::{Control, Id, NumberSet, PatchId, Role, Terrain};

/// Ground mostly moves up and down, so heights count this little in looking for where it went.
const HEIGHT_WEIGHT: f64 = 0.05;
/// How far a patch that moved may be from its piece, as a share of its own breadth.
const MOST_DRIFT: f64 = 0.45;

/// Patch `part` of one terrain is a piece of patch `whole` of the other, or all of it.
#[derive(Clone, Copy, Debug)]
pub struct Pair {
    /// The terrain that has `whole`. It is 0 if the piece is all of it.
    pub side: usize,
    pub whole: PatchId,
    pub part: PatchId,
    pub piece: Piece,
    /// Corner k of the piece is corner k + `turns` of `part`.
    pub turns: usize,
}

pub struct Pairing<'a> {
    sides: &'a [Side; 2],
    /// By `side` and `whole`.
    families: BTreeMap<(usize, PatchId), Vec<Pair>>,
    /// For each terrain, the patches that are in a pair, and those of them that can be in no other.
    paired: [NumberSet; 2],
    spent: [NumberSet; 2],
}

impl<'a> Pairing<'a> {
    pub fn of(sides: &'a [Side; 2]) -> Self {
        let mut pairing =
            Self { sides, families: BTreeMap::new(), paired: Default::default(), spent: Default::default() };
        pairing.pair_unmoved(DVec3::ZERO);
        pairing.pair_by_ids();
        for shift in pairing.likely_shifts() {
            pairing.pair_unmoved(shift);
        }
        pairing.pair_from_above();
        pairing.pair_by_neighbours();
        pairing
    }

    /// The pairs that have each `whole`.
    pub fn families(&self) -> impl Iterator<Item = &[Pair]> {
        self.families.values().map(Vec::as_slice)
    }

    pub fn unpaired(&self, side: usize) -> Vec<PatchId> {
        self.terrain(side).patches.ids().filter(|patch| !self.paired[side].contains(patch.number())).collect()
    }

    /// The patch of the second terrain that is all of one of the first.
    pub fn twin(&self, patch: PatchId) -> Option<PatchId> {
        self.families
            .get(&(0, patch))?
            .first()
            .filter(|pair| pair.piece == Piece::WHOLE)
            .map(|pair| pair.part)
    }

    fn terrain(&self, side: usize) -> &'a Terrain {
        &self.sides[side].terrain
    }

    fn is_done(&self) -> bool {
        (0..2).any(|side| self.spent[side].len() == self.terrain(side).patches.len())
    }

    /// Unless its ground is in a pair already.
    fn claim(&mut self, pair: Pair) -> bool {
        if pair.side == 1 && pair.piece == Piece::WHOLE {
            let turns = (4 - pair.turns) % 4;
            return self.claim(Pair { side: 0, whole: pair.part, part: pair.whole, turns, ..pair });
        }
        let Pair { side, whole, part, piece, .. } = pair;
        if self.spent[side].contains(whole.number()) || self.paired[1 - side].contains(part.number()) {
            return false;
        }
        let family = self.families.entry((side, whole)).or_default();
        if family.iter().any(|other| other.piece.overlaps(piece)) {
            return false;
        }
        family.push(pair);
        self.paired[side].set(whole.number(), true);
        self.spent[side].set(whole.number(), is_complete(family));
        self.paired[1 - side].set(part.number(), true);
        self.spent[1 - side].set(part.number(), true);
        true
    }

    fn slack(&self, pair: &Pair) -> f64 {
        self.sides[pair.side].slack_at(pair.whole).max(self.sides[1 - pair.side].slack_at(pair.part))
    }

    /// Patches, and then pieces, that lie on each other once the first terrain is shifted.
    fn pair_unmoved(&mut self, shift: DVec3) {
        if self.is_done() {
            return;
        }
        let (first, second) = (self.terrain(0).shape(), self.terrain(1).shape());
        let middle = |patch| GeomWithData::new(second.net(patch).point(0.5, 0.5).to_array(), patch);
        let middles = RTree::bulk_load(self.unpaired(1).into_par_iter().map(middle).collect());
        let reach =
            self.sides.iter().flat_map(|side| side.slack.values().copied()).fold(super::STILL, f64::max);
        let twins = |whole: PatchId| {
            let net = first.net(whole).map(|control| control + shift);
            let near = middles.locate_within_distance(net.point(0.5, 0.5).to_array(), reach * reach);
            let pairs = near.filter_map(|near| {
                let (turns, miss) = best_turn(second.net(near.data), &net);
                let pair = Pair { side: 0, whole, part: near.data, piece: Piece::WHOLE, turns };
                (miss <= self.slack(&pair)).then_some(pair)
            });
            // Copies that lie on each other pair up in order.
            let mut pairs: Vec<Pair> = pairs.collect();
            pairs.sort_unstable_by_key(|pair| pair.part);
            pairs
        };
        let found: Vec<Pair> = self.unpaired(0).into_par_iter().flat_map_iter(twins).collect();
        found.into_iter().for_each(|pair| _ = self.claim(pair));
        if !self.is_done() {
            let grounds = [mapped(self.terrain(0), DVec3::ONE, shift), self.terrain(1).clone()];
            for (pair, miss, _) in self.pieces(&grounds, |_| reach) {
                if miss <= self.slack(&pair) {
                    self.claim(pair);
                }
            }
        }
    }

    /// Two versions of one file give a patch that only moved the same id and the same vertices.
    fn pair_by_ids(&mut self) {
        for patch in self.unpaired(0) {
            let ours = self.terrain(0).patches[patch].vertices();
            let Some(theirs) = self.terrain(1).patches.get(patch).map(|row| row.vertices()) else { continue };
            if let Some(turns) = (0..4).find(|turns| (0..4).all(|k| ours[k] == theirs[(k + turns) % 4])) {
                self.claim(Pair { side: 0, whole: patch, part: patch, piece: Piece::WHOLE, turns });
            }
        }
    }

    /// If all that is left was moved as one, its box tells by how much. Splits may add higher corners.
    fn likely_shifts(&self) -> Vec<DVec3> {
        let [from, to] = [0, 1].map(|side| {
            let terrain = self.terrain(side);
            let corners = self.unpaired(side).into_iter().flat_map(|patch| terrain.patches[patch].vertices());
            Bounds::around(corners.map(|corner| terrain.shape().vertex(corner)))
        });
        let level = DVec3::new(to.min.x - from.min.x, to.max.y - from.max.y, 0.0);
        let mut shifts = vec![level, level.with_z(to.max.z - from.max.z)];
        shifts.retain(|shift| shift.is_finite() && shift.length() > super::STILL);
        shifts.dedup();
        shifts
    }

    /// Patches and pieces that are in about the same place on a map, the nearest first.
    fn pair_from_above(&mut self) {
        if self.is_done() {
            return;
        }
        let grounds =
            [0, 1].map(|side| mapped(self.terrain(side), DVec3::new(1.0, 1.0, HEIGHT_WEIGHT), DVec3::ZERO));
        let mut found = self.pieces(&grounds, |net| MOST_DRIFT * breadth(net));
        found.retain(|&(_, miss, reach)| miss < reach);
        found.sort_by(|a, b| (a.1 / a.2).total_cmp(&(b.1 / b.2)));
        let mut sizes = BTreeMap::<_, usize>::new();
        found.iter().for_each(|(pair, ..)| *sizes.entry((pair.side, pair.whole)).or_default() += 1);
        for (pair, ..) in found {
            // A piece with no sibling is more likely the whole patch, shrunk.
            let key = (pair.side, pair.whole);
            if pair.piece == Piece::WHOLE || sizes[&key] > 1 || self.families.contains_key(&key) {
                self.claim(pair);
            }
        }
    }

    /// For each unpaired patch, the piece of the other ground that is under it, how far off that
    /// is, and how far it was looked for.
    fn pieces(&self, grounds: &[Terrain; 2], reach: impl Fn(&Net) -> f64 + Sync) -> Vec<(Pair, f64, f64)> {
        let mut found = Vec::new();
        for side in 0..2 {
            let mut index = Index::default();
            index.update(&grounds[side]);
            let under = |part: PatchId| {
                let net = grounds[1 - side].shape().net(part);
                let reach = reach(&net);
                let is_free = |patch: PatchId| !self.spent[side].contains(patch.number());
                // Never so near that the search for the nearest point could fall short.
                let hit = index.nearest(net.point(0.5, 0.5), reach.max(0.05 * breadth(&net)), is_free)?;
                let (piece, turns, miss) =
                    best_piece(net, &grounds[side].shape().net(hit.patch), hit.s, hit.t);
                Some((Pair { side, whole: hit.patch, part, piece, turns }, miss, reach))
            };
            found.par_extend(self.unpaired(1 - side).into_par_iter().filter_map(under));
        }
        found
    }

    /// However far they moved, the patches across one seam of a pair are a pair.
    fn pair_by_neighbours(&mut self) {
        let mut waiting: Vec<Pair> =
            self.families().flatten().filter(|pair| pair.piece == Piece::WHOLE).copied().collect();
        while let Some(pair) = waiting.pop().filter(|_| !self.is_done()) {
            for side in 0..4 {
                let ours = neighbour(self.terrain(0), pair.whole, side);
                let theirs = neighbour(self.terrain(1), pair.part, (side + pair.turns) % 4);
                if let Some(((whole, our_side), (part, their_side))) = ours.zip(theirs) {
                    let next = Pair { whole, part, turns: (4 + their_side - our_side) % 4, ..pair };
                    waiting.extend(self.claim(next).then_some(next));
                }
            }
        }
    }
}

/// Whether the pieces cover their patch.
pub fn is_complete(family: &[Pair]) -> bool {
    family.iter().map(|pair| pair.piece.share()).sum::<f64>() >= 1.0
}

/// The patch across a shared edge, and its side there.
pub fn neighbour(terrain: &Terrain, patch: PatchId, side: usize) -> Option<(PatchId, usize)> {
    let edge = Some(terrain.patches[patch].edges()[side])
        .filter(|&edge| terrain.edges[edge].role() == Role::Shared)?;
    let other = terrain.edges[edge].patches().find(|&other| other != patch)?;
    Some((other, terrain.patches[other].side_of(edge)?))
}

fn breadth(net: &Net) -> f64 {
    net.point(0.0, 0.5).distance(net.point(1.0, 0.5)).min(net.point(0.5, 0.0).distance(net.point(0.5, 1.0)))
}

/// The same patches, scaled and then shifted.
fn mapped(terrain: &Terrain, scale: DVec3, shift: DVec3) -> Terrain {
    let mut mapped = terrain.clone();
    for field in mapped.fields_mut().filter(|_| scale != DVec3::ONE) {
        field.entries().into_iter().for_each(|(control, value)| field.set(control, value * scale));
    }
    for (vertex, _) in terrain.vertices.iter().filter(|(_, row)| row.bound().is_none()) {
        let control = Control::Vertex(vertex);
        mapped.base.set(control, mapped.base.get(control) + shift);
    }
    mapped
}
