//! The terrain: one mesh of Bezier patches, as a value that is cheap to clone and to compare.
//!
//! Adjacency is only changed through `topology`, which keeps it mutual at every step. The wider
//! invariants, in `check`, hold between ops.

mod adjacency;
mod attributes;
mod bank;
mod check;
mod controls;
mod curves;
mod diff;

mod elements;
mod ghost;
mod ids;
mod locks;
mod lookup;
mod objects;
mod paint;
mod refusal;
mod seams;
mod selection;
mod shape;
mod sheet;
mod table;
mod topology;

use std::sync::Arc;

pub use attributes::{Attribute, Attributes};
pub use bank::{BankFile, BankLink};
pub use check::MAX_BIND_DEPTH;
pub use controls::{Field, Layer, MAX_COORDINATE, MAX_LAYER_WEIGHT, MAX_LAYERS};
pub use curves::{Curve, CurvePoint, MAX_CURVE_POINTS};
pub use diff::Changes;
pub use elements::{
    Bind, Bound, Edge, ORDERS, Patch, PatchStyle, Role, Source, SourcePatch, Vertex, VertexType, Zone,
};
pub use ghost::{Ghost, Haunt};
pub use ids::{Control, EdgeId, Element, Id, Level, MAX_ID, PatchId, VertexId, ZoneId, sorted};
pub use locks::Lock;
pub use lookup::Lookup;
pub use objects::{MeshFile, Object};
pub use paint::{Color, Paint, Tile, TileLayer, WHITE};
pub use refusal::Refusal;
pub use seams::{Seam, TILE_CORNERS, TileAt, TileGrid, turn_between};
pub use selection::{Reach, SelectMode, Workspace};
pub use shape::Shape;
pub use sheet::{Sheet, corner_count};
pub use table::{MAX_ELEMENTS, NumberSet, Table};

use crate::bounds::Bounds;
use crate::column::Column;

#[derive(Clone, Debug, Default)]
pub struct Terrain {
    pub zones: Table<ZoneId, Zone>,
    pub vertices: Table<VertexId, Vertex>,
    pub edges: Table<EdgeId, Edge>,
    pub patches: Table<PatchId, Patch>,
    pub base: Field,
    layers: Arc<Vec<Layer>>,
    /// An index into the layers. With none active, writes go to the base.
    pub active_layer: Option<usize>,
    /// Blank paint is never stored.
    paint: Column<Option<Arc<Paint>>>,
    pub bank: BankLink,
    pub attributes: Attributes,
    curves: Arc<Vec<Arc<Curve>>>,
    objects: Arc<Vec<Arc<Object>>>,
    pub workspace: Workspace,
    ghost: Ghost,
}

impl Terrain {
    #[inline]
    pub fn contains(&self, Element { level, number }: Element) -> bool {
        match level {
            Level::Zone => self.zones.find(number).is_some(),
            Level::Vertex => self.vertices.find(number).is_some(),
            Level::Edge => self.edges.find(number).is_some(),
            Level::Patch => self.patches.find(number).is_some(),
        }
    }

    /// The ids in use at a level, in rising order.
    pub fn numbers(&self, level: Level) -> Vec<u32> {
        match level {
            Level::Zone => self.zones.ids().map(Id::number).collect(),
            Level::Vertex => self.vertices.ids().map(Id::number).collect(),
            Level::Edge => self.edges.ids().map(Id::number).collect(),
            Level::Patch => self.patches.ids().map(Id::number).collect(),
        }
    }

    pub fn count(&self, level: Level) -> usize {
        match level {
            Level::Zone => self.zones.len(),
            Level::Vertex => self.vertices.len(),
            Level::Edge => self.edges.len(),
            Level::Patch => self.patches.len(),
        }
    }

    pub fn zone_named(&self, name: &str) -> Option<ZoneId> {
        self.zones.iter().find(|(_, zone)| zone.name == name).map(|(id, _)| id)
    }

    /// `wanted`, with a number after it if a zone has that name already.
    pub fn free_zone_name(&self, wanted: &str) -> String {
        let taken: rustc_hash::FxHashSet<&str> =
            self.zones.iter().map(|(_, zone)| zone.name.as_str()).collect();
        crate::text::free_name(wanted, "_", |name| taken.contains(name))
    }

    pub fn layers(&self) -> &[Layer] {
        &self.layers
    }

    pub fn layers_mut(&mut self) -> &mut Vec<Layer> {
        Arc::make_mut(&mut self.layers)
    }

    /// The base, then each layer's deltas.
    pub fn fields(&self) -> impl Iterator<Item = &Field> {
        std::iter::once(&self.base).chain(self.layers.iter().map(|layer| &layer.deltas))
    }

    pub fn fields_mut(&mut self) -> impl Iterator<Item = &mut Field> {
        let layers = if self.layers.is_empty() { &mut [][..] } else { Arc::make_mut(&mut self.layers) };
        std::iter::once(&mut self.base).chain(layers.iter_mut().map(|layer| &mut layer.deltas))
    }

    /// `None` is blank paint.
    pub fn paint(&self, patch: PatchId) -> Option<&Arc<Paint>> {
        self.paint.get(patch.index())?.as_ref()
    }

    pub fn paint_or_blank(&self, patch: PatchId) -> Arc<Paint> {
        self.paint(patch).cloned().unwrap_or_else(|| Arc::new(Paint::blank(self.patches[patch].style.orders)))
    }

    pub fn set_paint(&mut self, patch: PatchId, paint: Option<Arc<Paint>>) {
        self.paint.set(patch.index(), paint.filter(|paint| !paint.is_blank()));
    }

    /// Gives `heir` the attributes of `source`, and hides it if that is a hidden patch.
    pub fn inherit<I: Id>(&mut self, heir: I, source: I) {
        if !self.attributes.is_empty(I::LEVEL) {
            let from = self.attributes.clone();
            self.attributes.inherit(heir.element(), &from, source.element());
        }
        if I::LEVEL == Level::Patch && self.workspace.hidden.contains(source.number()) {
            self.workspace.hidden.set(heir.number(), true);
        }
    }

    /// The box round the controls of these patches.
    pub fn bounds(&self, patches: impl IntoIterator<Item = PatchId>) -> Bounds {
        patches.into_iter().map(|patch| self.shape().net(patch).bounds()).collect()
    }
}
