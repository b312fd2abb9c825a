//! From ordered pairs to one list, in which a sort group takes one place.
//!
//! Two groups are ordered by the pairs of their members. Where that makes a cycle they are opened, so
//! grouping cannot change a picture. Only an atomic group is kept whole, and then placed by its centre.

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::cycles::{Fragment, Untangled, Untangler};
use super::faces::Faces;
use super::graph::{Cycle, Edge, Order, Step};
use super::pairs::convex_group;
use super::shape::NONE;
use super::{Counts, GroupKind, Mode, Tree};

#[derive(Default)]
pub struct Arranged {
    pub order: Vec<u32>,
    pub fragments: Vec<Fragment>,
    pub counts: Counts,
}

pub struct Arranger<'a> {
    tree: &'a Tree,
    faces: &'a Faces,
    untangler: Untangler<'a>,
    mode: Mode,
    trusts_two_sided: bool,
    /// By group: it takes no place of its own, since it is opened or is the one being arranged.
    is_open: Vec<bool>,
    out: Arranged,
}

/// What takes one place: a face, or a group with its faces and the edges between those.
#[derive(Default)]
struct Unit {
    group: Option<u32>,
    faces: smallvec::SmallVec<[u32; 2]>,
    edges: Vec<Edge>,
}

impl<'a> Arranger<'a> {
    pub fn new(untangler: Untangler<'a>, faces: &'a Faces, mode: Mode, trusts_two_sided: bool) -> Self {
        let tree = untangler.tree;
        let (is_open, out) = (vec![false; tree.groups.len()], Arranged::default());
        Self { tree, faces, untangler, mode, trusts_two_sided, is_open, out }
    }

    /// `None` if it had to open a group whose pairs were not looked for.
    pub fn arrange(mut self, edges: Vec<Vec<Edge>>) -> Option<Arranged> {
        let ranked = &self.faces.ranked;
        self.out.counts.triangles = ranked.iter().filter(|&&face| face != NONE).count();
        if self.tree.groups.is_empty() {
            self.place_faces(ranked, &Order::new(ranked.len(), edges.iter().flatten()));
        } else {
            self.place_units(ranked, &edges.concat())?;
        }
        Some(self.out)
    }

    fn place_faces(&mut self, faces: &[u32], order: &Order) {
        let (untangler, mode) = (self.untangler, self.mode);
        let untangle = |Cycle { nodes, edges }: &Cycle| {
            (nodes[0], untangler.untangle(nodes.iter().map(|&node| faces[node as usize]), edges, mode))
        };
        let mut untangled: FxHashMap<u32, Untangled> = order.cycles.par_iter().map(untangle).collect();
        for step in order.steps() {
            match step {
                Step::Node(node) => {
                    self.out.order.extend(Some(faces[node as usize]).filter(|&face| face != NONE))
                }
                Step::Cycle(cycle) => self.put(cycle, untangled.remove(&cycle.nodes[0]).unwrap_or_default()),
            }
        }
    }

    fn put(&mut self, cycle: &Cycle, mut untangled: Untangled) {
        let first = self.faces.all.len() + self.out.fragments.len();
        self.out.order.extend(first as u32..(first + untangled.fragments.len()) as u32);
        self.out.fragments.append(&mut untangled.fragments);
        self.out.counts.in_cycles += cycle.nodes.len();
        self.out.counts.dropped += untangled.dropped;
    }

    /// `edges` are between places in `faces`, here and below.
    fn place_units(&mut self, faces: &[u32], edges: &[Edge]) -> Option<()> {
        loop {
            let (units, between) = self.units(faces, edges);
            let order = Order::new(units.len(), between.iter());
            let in_cycles =
                order.cycles.iter().flat_map(|cycle| &cycle.nodes).map(|&node| &units[node as usize]);
            let mut has_opened = false;
            for (unit, group) in in_cycles.filter_map(|unit| Some((unit, unit.group?))) {
                if self.tree.groups[group as usize].kind != GroupKind::Atomic {
                    (!self.lacks_pairs(unit)).then_some(())?;
                    (self.is_open[group as usize], has_opened) = (true, true);
                }
            }
            if !has_opened {
                return self.place_in_order(&units, &order);
            }
        }
    }

    fn units(&self, faces: &[u32], edges: &[Edge]) -> (Vec<Unit>, Vec<Edge>) {
        let (mut units, mut of_group, mut between) = (Vec::<Unit>::new(), FxHashMap::default(), Vec::new());
        let place = |&face: &u32| {
            let Some(part) = self.faces.all.get(face as usize).map(|face| face.part) else {
                return [NONE; 2];
            };
            let groups = self.tree.groups_from(self.tree.parts[part as usize].look.group);
            let group =
                groups.map(|(number, _)| number).take_while(|&number| !self.is_open[number as usize]).last();
            let unit = group.map_or(units.len(), |group| *of_group.entry(group).or_insert(units.len()));
            units.extend((unit == units.len()).then(|| Unit { group, ..Unit::default() }));
            units[unit].faces.push(face);
            [unit as u32, units[unit].faces.len() as u32 - 1]
        };
        let places: Vec<[u32; 2]> = faces.iter().map(place).collect();
        for edge in edges {
            match edge.map(|node| places[node as usize]) {
                [[unit, from], [same, to]] if unit == same => units[unit as usize].edges.push([from, to]),
                [[from, _], [to, _]] => between.push([from, to]),
            }
        }
        (units, between)
    }

    fn is_trusted(&self, unit: &Unit) -> bool {
        let part = |&face: &u32| &self.tree.parts[self.faces.all[face as usize].part as usize];
        unit.faces.iter().all(|face| convex_group(self.tree, part(face), self.trusts_two_sided) == unit.group)
    }

    /// Whether a face of a convex group is on its far side.
    fn is_far(&self, face: u32) -> bool {
        let face = &self.faces.all[face as usize];
        face.is_back != self.tree.parts[face.part as usize].is_flipped
    }

    fn lacks_pairs(&self, unit: &Unit) -> bool {
        unit.faces.iter().any(|&face| self.is_far(face)) && self.is_trusted(unit)
    }

    fn place_in_order(&mut self, units: &[Unit], order: &Order) -> Option<()> {
        for step in order.steps() {
            match step {
                Step::Node(node) => self.place(&units[node as usize])?,
                Step::Cycle(cycle) => self.place_cycle(units, cycle)?,
            }
        }
        Some(())
    }

    fn place(&mut self, unit: &Unit) -> Option<()> {
        match unit.group {
            None => self.out.order.extend(&unit.faces),
            Some(_) if self.is_trusted(unit) => {
                let (far, near): (Vec<u32>, Vec<u32>) =
                    unit.faces.iter().partition(|&&face| self.is_far(face));
                self.out.order.extend(far.into_iter().chain(near));
            }
            Some(group) => {
                self.is_open[group as usize] = true;
                self.place_units(&unit.faces, &unit.edges)?;
            }
        }
        Some(())
    }

    /// Its faces are ordered without its atomic groups. Each of those then follows as many pieces as are
    /// further away than it is.
    fn place_cycle(&mut self, units: &[Unit], cycle: &Cycle) -> Option<()> {
        let unit = |node: u32| &units[cycle.nodes[node as usize] as usize];
        let members = || (0..cycle.nodes.len() as u32).map(unit);
        let faces: Vec<u32> = members().map(|unit| unit.group.map_or(unit.faces[0], |_| NONE)).collect();
        let is_loose = |edge: &&Edge| edge.iter().all(|&node| unit(node).group.is_none());
        let start = self.out.order.len();
        self.place_faces(&faces, &Order::new(faces.len(), cycle.edges.iter().filter(is_loose)));
        let mut atomic: Vec<(f64, &Unit)> = members()
            .filter(|unit| unit.group.is_some())
            .map(|unit| (self.distance(&unit.faces), unit))
            .collect();
        if atomic.is_empty() {
            return Some(());
        }
        atomic.sort_by(|a, b| b.0.total_cmp(&a.0));
        let pieces = self.out.order.split_off(start);
        let mut distances: Vec<f64> = pieces.iter().map(|&piece| self.distance(&[piece])).collect();
        distances.sort_by(|a, b| b.total_cmp(a));
        let mut placed = 0;
        for (distance, unit) in atomic {
            let further = distances.partition_point(|&other| other > distance);
            self.out.order.extend(&pieces[std::mem::replace(&mut placed, further)..further]);
            self.place(unit)?;
        }
        self.out.order.extend(&pieces[placed..]);
        Some(())
    }

    /// How far forward the middle of some faces or fragments is.
    fn distance(&self, pieces: &[u32]) -> f64 {
        let outline = |&piece: &u32| match (piece as usize).checked_sub(self.faces.all.len()) {
            Some(fragment) => self.out.fragments[fragment].outline.clone(),
            None => self.faces.all[piece as usize].outline(),
        };
        let metres =
            pieces.iter().flat_map(outline).map(|corner| self.untangler.judge.lens.metres(corner.at.z));
        let (low, high) = metres.fold((f64::MAX, f64::MIN), |(low, high), own| (low.min(own), high.max(own)));
        (low + high) / 2.0
    }
}
