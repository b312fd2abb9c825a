//! The difference of two snapshots, at a cost that follows the difference and not the world.

use std::sync::Arc;

use glam::DVec3;

use super::{Control, EdgeId, Field, Id, Layer, NumberSet, PatchId, Terrain, VertexId};

/// Everything that an edit reached, directly or through derived controls. Removed elements are
/// listed too.
#[derive(Debug, Default)]
pub struct Changes {
    pub vertices: Vec<VertexId>,
    pub edges: Vec<EdgeId>,
    pub patches: Vec<PatchId>,
}

/// A move smaller than this, in metres, is no change.
const STILL: f64 = 1e-6;

impl Terrain {
    /// What differs in shape, topology or flags. Paint and attributes are not looked at.
    pub fn changes_since(&self, before: &Self) -> Changes {
        let mut reach = Reach { terrain: self, waiting: Vec::new(), sets: Default::default() };
        self.vertices.diff(&before.vertices).for_each(|vertex| reach.vertex(vertex));
        self.edges.diff(&before.edges).for_each(|edge| reach.edge(edge));
        self.patches.diff(&before.patches).for_each(|patch| reach.patch(patch));
        self.visit_moved(before, |control| match control {
            Control::Vertex(vertex) => reach.vertex(vertex),
            Control::Handle(edge, _) => reach.edge(edge),
            Control::Interior(patch, _) => reach.patch(patch),
        });
        while let Some(edge) = reach.waiting.pop() {
            reach.follow(edge);
        }
        let [vertices, edges, patches] = &reach.sets;
        Changes {
            vertices: vertices.ids().collect(),
            edges: edges.ids().collect(),
            patches: patches.ids().collect(),
        }
    }

    /// Visits, at least once, each control whose stored value or whose layer's weight changed.
    fn visit_moved(&self, before: &Self, mut visit: impl FnMut(Control)) {
        self.base.diff(&before.base).for_each(|(control, _)| visit(control));
        for index in 0..self.layers.len().max(before.layers.len()) {
            match (self.layers.get(index), before.layers.get(index)) {
                (Some(ours), Some(theirs)) if ours.effective_weight() == theirs.effective_weight() => {
                    ours.deltas.diff(&theirs.deltas).for_each(|(control, _)| visit(control));
                }
                (ours, theirs) => {
                    let entries = ours.into_iter().chain(theirs).flat_map(|layer| layer.deltas.entries());
                    entries.for_each(|(control, _)| visit(control));
                }
            }
        }
    }

    /// The patches whose paint differs.
    pub fn repainted_since<'a>(&'a self, before: &'a Self) -> impl Iterator<Item = PatchId> + 'a {
        self.paint.diff(&before.paint).map(PatchId::at)
    }

    /// The patches whose attributes differ, some more than once.
    pub fn relabelled_since<'a>(&'a self, before: &'a Self) -> impl Iterator<Item = PatchId> + 'a {
        self.attributes.diff(&before.attributes, super::Level::Patch).into_iter().map(PatchId::at)
    }

    /// Whether the two would save to the same bytes.
    pub fn same_data(&self, other: &Self) -> bool {
        self.same_but_for_geometry(other) && self.fields().eq(other.fields())
    }

    /// Equal data, and no control moved by as much as a micrometre.
    pub fn looks_the_same(&self, other: &Self) -> bool {
        let still = |(ours, theirs): (&Field, &Field)| {
            ours.diff(theirs).all(|(control, value)| DVec3::distance(value, theirs.get(control)) < STILL)
        };
        self.fields().zip(other.fields()).all(still) && self.same_but_for_geometry(other)
    }

    /// The same ground, made of the same patches and layers.
    pub fn same_geometry(&self, other: &Self) -> bool {
        self.same_structure(other) && self.fields().eq(other.fields())
    }

    fn same_structure(&self, other: &Self) -> bool {
        fn settings(layer: &Layer) -> (&str, f64, bool) {
            (&layer.name, layer.weight, layer.muted)
        }
        self.layers.iter().map(settings).eq(other.layers.iter().map(settings))
            && self.active_layer == other.active_layer
            && self.patches == other.patches
            && self.edges == other.edges
            && self.vertices == other.vertices
    }

    fn same_but_for_geometry(&self, other: &Self) -> bool {
        self.same_structure(other)
            && self.zones == other.zones
            && self.paint == other.paint
            && self.bank == other.bank
            && self.attributes == other.attributes
            && (Arc::ptr_eq(&self.curves, &other.curves) || self.curves == other.curves)
            && (Arc::ptr_eq(&self.objects, &other.objects) || self.objects == other.objects)
    }

    /// Roughly the memory that keeping this snapshot costs, given that `other` is kept anyway.
    pub fn unshared_bytes(&self, other: &Self) -> usize {
        // The paths to the leaves, and the snapshot itself.
        const OVERHEAD: usize = 4096;
        let nothing = Field::default();
        let theirs = other.fields().chain(std::iter::repeat(&nothing));
        let fields: usize = self.fields().zip(theirs).map(|(ours, theirs)| ours.unshared_bytes(theirs)).sum();
        let paint: usize = self
            .repainted_since(other)
            .filter_map(|patch| self.paint(patch))
            .map(|paint| paint.bytes())
            .sum();
        OVERHEAD
            + fields
            + paint
            + self.paint.unshared_bytes(&other.paint)
            + self.zones.unshared_bytes(&other.zones)
            + self.vertices.unshared_bytes(&other.vertices)
            + self.edges.unshared_bytes(&other.edges)
            + self.patches.unshared_bytes(&other.patches)
            + self.attributes.unshared_bytes(&other.attributes)
            + self.ghost.unshared_bytes(&other.ghost)
    }
}

/// Spreads a change from controls to all that derives from them.
struct Reach<'a> {
    terrain: &'a Terrain,
    waiting: Vec<EdgeId>,
    /// Vertices, edges and patches.
    sets: [NumberSet; 3],
}

impl Reach<'_> {
    fn vertex(&mut self, id: VertexId) {
        if !self.sets[0].contains(id.number()) {
            self.sets[0].set(id.number(), true);
            let edges = self.terrain.vertices.get(id).map_or(&[][..], |vertex| &vertex.edges);
            edges.iter().for_each(|&edge| self.edge(edge));
        }
    }

    fn edge(&mut self, id: EdgeId) {
        if !self.sets[1].contains(id.number()) {
            self.sets[1].set(id.number(), true);
            self.waiting.push(id);
        }
    }

    fn patch(&mut self, id: PatchId) {
        self.sets[2].set(id.number(), true);
    }

    fn follow(&mut self, id: EdgeId) {
        let terrain = self.terrain;
        let Some(edge) = terrain.edges.get(id) else { return };
        edge.patches().for_each(|patch| self.patch(patch));
        if edge.bind.is_some() {
            terrain.bound_vertices(id).for_each(|vertex| self.vertex(vertex));
        }
    }
}
