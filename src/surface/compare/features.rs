//! What differs between patches that are the same ground.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::pairing::{Pair, Pairing, is_complete, neighbour};
use super::piece::{Piece, furthest, turned};
use super::{Change, Entry, Holds, STILL, Side};
use crate::terrain::{Color, Element, Field, Id, Level, Paint, PatchId, Role, Terrain, Tile, sorted};

pub struct Judge<'a> {
    sides: &'a [Side; 2],
    pairing: &'a Pairing<'a>,
    tolerance: Option<f64>,
    /// What both sides hold.
    holds: Holds,
    /// The deltas of each layer that both have.
    layers: Vec<[&'a Field; 2]>,
    /// The attributes that either has, by level.
    names: [Vec<&'a str>; 4],
}

impl<'a> Judge<'a> {
    pub fn new(sides: &'a [Side; 2], pairing: &'a Pairing<'a>, tolerance: Option<f64>) -> Self {
        let layers = sides[0].terrain.layers().iter().filter_map(|ours| {
            let theirs = sides[1].terrain.layers().iter().find(|theirs| theirs.name == ours.name)?;
            Some([&ours.deltas, &theirs.deltas])
        });
        let names = |level: usize| {
            sorted(sides.iter().flat_map(|side| side.terrain.attributes.names(Level::ALL[level])))
        };
        let holds = sides[0].holds.min(sides[1].holds);
        Self { sides, pairing, tolerance, holds, layers: layers.collect(), names: std::array::from_fn(names) }
    }

    /// For all the pairs that have one `whole`.
    pub fn entry(&self, family: &[Pair]) -> Entry {
        let Pair { side, whole, piece, .. } = family[0];
        let net = self.sides[side].terrain.shape().net(whole);
        let mut entry = Entry {
            patches: [vec![whole], sorted(family.iter().map(|pair| pair.part))],
            changes: BTreeSet::new(),
            distance: 0.0,
            place: net.point(0.5, 0.5),
        };
        entry.patches.rotate_left(side);
        entry.changes.extend((piece != Piece::WHOLE).then_some([Change::Split, Change::Joined][side]));
        entry.changes.extend((!is_complete(family)).then_some([Change::Removed, Change::Added][side]));
        for pair in family {
            let mut nets =
                [pair.piece.of(net), turned(self.sides[1 - side].terrain.shape().net(pair.part), pair.turns)];
            nets.rotate_left(side);
            let (distance, place) = furthest(&nets[0], &nets[1]);
            let slack = || self.sides[side].slack_at(whole).max(self.sides[1 - side].slack_at(pair.part));
            if distance > entry.distance && distance > self.tolerance.unwrap_or_else(slack) {
                (entry.distance, entry.place) = (distance, place);
                entry.changes.insert(Change::Moved);
            }
            self.visit_changes(pair, |change, differs| entry.changes.extend(differs.then_some(change)));
        }
        entry
    }

    /// The terrain of `whole`, and that of `part`.
    fn terrains(&self, pair: &Pair) -> [&'a Terrain; 2] {
        [pair.side, 1 - pair.side].map(|side| &self.sides[side].terrain)
    }

    fn visit_changes(&self, pair: &Pair, mut visit: impl FnMut(Change, bool)) {
        visit(Change::Turned, pair.turns != 0);
        if self.holds == Holds::Shape {
            return;
        }
        let [ours, theirs] = self.terrains(pair);
        let (whole, part) = (&ours.patches[pair.whole], &theirs.patches[pair.part]);
        let keys = [
            &self.sides[pair.side].zone_keys[&whole.zone()],
            &self.sides[1 - pair.side].zone_keys[&part.zone()],
        ];
        visit(Change::Zone, keys[0] != keys[1]);
        visit(Change::Flags, whole.style.noise_rotation != part.style.noise_rotation);
        self.visit_paint(pair, &mut visit);
        for side in 0..4 {
            let edges =
                [&ours.edges[whole.edges()[side]], &theirs.edges[part.edges()[(side + pair.turns) % 4]]];
            visit(Change::Flags, edges[1].no_smooth != (pair.piece.reaches(side) && edges[0].no_smooth));
            visit(Change::Seams, !self.is_same_seam(pair, side));
        }
        if self.holds == Holds::Everything {
            visit(Change::Flags, whole.style.smoothing_groups != part.style.smoothing_groups);
            visit(Change::Layers, self.layers.iter().any(|&deltas| self.layer_differs(pair, deltas)));
            if pair.piece == Piece::WHOLE {
                self.visit_elements(pair, &mut visit);
            }
        }
    }

    fn visit_paint(&self, pair: &Pair, visit: &mut impl FnMut(Change, bool)) {
        let [ours, theirs] = self.terrains(pair);
        let (mut expected, mut orders) = painted(ours, pair.whole);
        for halves in pair.piece.splits() {
            expected = Arc::new(expected.part(orders, halves));
            orders = [0, 1].map(|axis| halves[axis].map_or(orders[axis], |_| (orders[axis] / 2).max(2)));
        }
        let (mut found, mut found_orders) = painted(theirs, pair.part);
        for _ in 0..pair.turns {
            found = Arc::new(found.with_axes_swapped(found_orders, false));
            found_orders.reverse();
        }
        visit(Change::Orders, orders != found_orders);
        if orders != found_orders || expected == found {
            return;
        }
        let tiles = || expected.tiles.iter().copied().zip(found.tiles.iter().copied());
        let picture = |tile: Tile| (tile.layers(), tile.quadrant());
        visit(Change::Tiles, tiles().any(|(a, b)| a != b && picture(a) != picture(b)));
        visit(Change::Displace, tiles().any(|(a, b)| a.displace() != b.displace()));
        visit(Change::Flags, tiles().any(|(a, b)| a.vegetation() != b.vegetation()));
        let stored = |color: Color| (self.sides[0].stored_color)((self.sides[1].stored_color)(color));
        visit(
            Change::Colors,
            expected.colors.iter().zip(&found.colors).any(|(&a, &b)| stored(a) != stored(b)),
        );
    }

    fn is_same_seam(&self, pair: &Pair, side: usize) -> bool {
        let ([ours, theirs], their_side) = (self.terrains(pair), (side + pair.turns) % 4);
        let our_edge = &ours.edges[ours.patches[pair.whole].edges()[side]];
        let their_edge = &theirs.edges[theirs.patches[pair.part].edges()[their_side]];
        let [was_open, is_open] =
            [our_edge, their_edge].map(|edge| edge.role() == Role::Open && !edge.linked);
        if !pair.piece.reaches(side) {
            return !is_open;
        }
        // What lies across a linked edge is not known. A split binds edges of its own accord.
        if our_edge.linked || their_edge.linked || pair.piece != Piece::WHOLE {
            return was_open == is_open;
        }
        let twin = neighbour(ours, pair.whole, side).and_then(|(other, _)| self.pairing.twin(other));
        (our_edge.role(), our_edge.fine_edges().len()) == (their_edge.role(), their_edge.fine_edges().len())
            && twin.is_none_or(|twin| {
                neighbour(theirs, pair.part, their_side).is_some_and(|(other, _)| other == twin)
            })
    }

    fn layer_differs(&self, pair: &Pair, deltas: [&Field; 2]) -> bool {
        let [ours, theirs] = self.terrains(pair);
        let expected = pair.piece.of(ours.shape_of(deltas[pair.side]).net(pair.whole));
        let found = turned(theirs.shape_of(deltas[1 - pair.side]).net(pair.part), pair.turns);
        expected != found && furthest(&expected, &found).0 > self.tolerance.unwrap_or(STILL)
    }

    /// What only a document holds of a patch, its edges and its vertices.
    fn visit_elements(&self, pair: &Pair, visit: &mut impl FnMut(Change, bool)) {
        let [ours, theirs] = self.terrains(pair);
        let (whole, part) = (&ours.patches[pair.whole], &theirs.patches[pair.part]);
        let differs = |a: Element, b: Element| {
            self.names[a.level as usize]
                .iter()
                .any(|name| ours.attributes.get(a, name) != theirs.attributes.get(b, name))
        };
        visit(Change::Flags, whole.style.manual != part.style.manual);
        visit(Change::Attributes, differs(pair.whole.element(), pair.part.element()));
        for (own, other) in (0..4).map(|corner| (corner, (corner + pair.turns) % 4)) {
            let (a, b) = (whole.vertices()[own], part.vertices()[other]);
            let [was, is] =
                [&ours.vertices[a], &theirs.vertices[b]].map(|vertex| (vertex.kind, vertex.linked));
            visit(Change::Flags, was != is);
            visit(Change::Attributes, differs(a.element(), b.element()));
            let (a, b) = (whole.edges()[own], part.edges()[other]);
            visit(Change::Flags, ours.edges[a].linked != theirs.edges[b].linked);
            visit(Change::Attributes, differs(a.element(), b.element()));
        }
    }
}

fn painted(terrain: &Terrain, patch: PatchId) -> (Arc<Paint>, [u8; 2]) {
    (terrain.paint_or_blank(patch), terrain.patches[patch].style.orders)
}
