//! What a terrain records about each zone, vertex, edge and patch, apart from where it is.

use std::sync::Arc;

use smallvec::SmallVec;

use super::{EdgeId, PatchId, VertexId, ZoneId};
use crate::bezier::Net;

/// A named set of patches that is exported as a unit.
#[derive(Clone, Debug, PartialEq)]
pub struct Zone {
    pub name: String,
    /// Shown for context, and never edited or exported.
    pub frozen: bool,
    pub source: Option<Arc<Source>>,
    pub(super) patch_count: usize,
}

impl Zone {
    pub fn patch_count(&self) -> usize {
        self.patch_count
    }
}

/// The file that a zone was imported from, so that what was not edited can be written as it came.
#[derive(Debug, PartialEq, Eq)]
pub struct Source {
    /// The number by which other zones' files know this one.
    pub file_id: u16,
    pub compressed_bytes: Vec<u8>,
    /// A checksum of the zone's links just after import.
    pub links_checksum: u32,
    /// In the order of the file.
    pub patches: Vec<SourcePatch>,
}

/// What one patch of a file became on import.
#[derive(Clone, Debug, PartialEq)]
pub struct SourcePatch {
    pub id: PatchId,
    pub vertices: [VertexId; 4],
    pub edges: [EdgeId; 4],
    /// With the file's gaps closed.
    pub net: Net,
}

// Controls are never NaN. `Eq` lets two `Arc`s of one source compare by address.
impl Eq for SourcePatch {}

crate::named_enum! {
    /// What a vertex's other handles do when one of them is moved.
    #[derive(Default)]
    VertexType { Corner = "corner", #[default] Coplanar = "coplanar", Super = "super" }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Vertex {
    pub kind: VertexType,
    /// Its file shares it with a zone that is not open.
    pub linked: bool,
    pub(super) bound: Option<Bound>,
    pub(super) edges: SmallVec<[EdgeId; 4]>,
}

/// The place of a vertex on the host edge that carries it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bound {
    pub host: EdgeId,
    /// 1, 2 or 3, counted from the host's end 0.
    pub quarters: u8,
}

impl Vertex {
    pub fn bound(&self) -> Option<Bound> {
        self.bound
    }

    /// In rising order.
    pub fn edges(&self) -> &[EdgeId] {
        &self.edges
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Edge {
    pub no_smooth: bool,
    /// Its file links it to a zone that is not open.
    pub linked: bool,
    pub(super) ends: [VertexId; 2],
    pub(super) patches: [Option<PatchId>; 2],
    pub(super) bind: Option<Bind>,
}

/// An edge's part in a T-junction.
#[derive(Clone, Debug, PartialEq)]
pub enum Bind {
    /// 2 or 4 fine edges, in order from this edge's end 0.
    Host(SmallVec<[EdgeId; 4]>),
    /// Its ends 0 and 1 lie at these quarters of the host.
    Fine { host: EdgeId, quarters: [u8; 2] },
}

crate::named_enum! {
    Role { Open = "open", Shared = "shared", Host = "host", Fine = "fine" }
}

impl Edge {
    #[inline]
    pub fn ends(&self) -> [VertexId; 2] {
        self.ends
    }

    /// The patch that runs along it from end 0, and the one that runs from end 1.
    #[inline]
    pub fn sides(&self) -> [Option<PatchId>; 2] {
        self.patches
    }

    pub fn patches(&self) -> impl Iterator<Item = PatchId> + use<> {
        self.patches.into_iter().flatten()
    }

    #[inline]
    pub fn bind(&self) -> Option<&Bind> {
        self.bind.as_ref()
    }

    pub fn role(&self) -> Role {
        match (&self.bind, self.patches) {
            (Some(Bind::Host(_)), _) => Role::Host,
            (Some(Bind::Fine { .. }), _) => Role::Fine,
            (None, [Some(_), Some(_)]) => Role::Shared,
            (None, _) => Role::Open,
        }
    }

    /// Empty unless this is a host.
    pub fn fine_edges(&self) -> &[EdgeId] {
        match &self.bind {
            Some(Bind::Host(fine)) => fine,
            _ => &[],
        }
    }

    pub fn host(&self) -> Option<EdgeId> {
        match self.bind {
            Some(Bind::Fine { host, .. }) => Some(host),
            _ => None,
        }
    }

    /// Which end `vertex` is, given that it is one.
    #[inline]
    pub fn end_at(&self, vertex: VertexId) -> u8 {
        u8::from(self.ends[1] == vertex)
    }

    pub fn other_end(&self, vertex: VertexId) -> VertexId {
        self.ends[usize::from(self.ends[0] == vertex)]
    }
}

/// Corners run anticlockwise seen from the front, and side k runs from corner k to corner k + 1.
#[derive(Clone, Debug, PartialEq)]
pub struct Patch {
    pub style: PatchStyle,
    pub(super) zone: ZoneId,
    pub(super) vertices: [VertexId; 4],
    pub(super) edges: [EdgeId; 4],
    /// The end of each edge at which its side starts.
    pub(super) starts: [u8; 4],
}

/// What a patch hands on to its children and copies.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct PatchStyle {
    /// Its interiors have twists of their own.
    pub manual: bool,
    /// Tiles along s and along t.
    pub orders: [u8; 2],
    pub noise_rotation: u8,
    pub smoothing_groups: u32,
}

pub const ORDERS: [u8; 4] = [2, 4, 8, 16];

impl Default for PatchStyle {
    fn default() -> Self {
        Self { manual: false, orders: [16, 16], noise_rotation: 0, smoothing_groups: 0 }
    }
}

impl Patch {
    pub fn zone(&self) -> ZoneId {
        self.zone
    }

    #[inline]
    pub fn vertices(&self) -> [VertexId; 4] {
        self.vertices
    }

    #[inline]
    pub fn edges(&self) -> [EdgeId; 4] {
        self.edges
    }

    /// 0 if the side runs as its edge does, 1 if against it.
    #[inline]
    pub fn start(&self, side: usize) -> u8 {
        self.starts[side]
    }

    pub fn side_of(&self, edge: EdgeId) -> Option<usize> {
        self.edges.iter().position(|&own| own == edge)
    }

    pub fn corner_of(&self, vertex: VertexId) -> Option<usize> {
        self.vertices.iter().position(|&own| own == vertex)
    }

    pub fn tiles_along(&self, side: usize) -> u8 {
        self.style.orders[1 - side % 2]
    }
}
