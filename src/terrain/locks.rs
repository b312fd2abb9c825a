//! What may not be edited, and why.

use super::{Control, EdgeId, PatchId, Role, Terrain, VertexId, ZoneId};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Lock {
    Frozen(ZoneId),
    /// Its file links it to a zone that is not open.
    Linked,
    /// Lock Borders is on.
    Border,
}

impl Terrain {
    pub fn patch_lock(&self, patch: PatchId) -> Option<Lock> {
        let zone = self.patches[patch].zone;
        self.zones[zone].frozen.then_some(Lock::Frozen(zone))
    }

    pub fn edge_lock(&self, edge: EdgeId) -> Option<Lock> {
        let edge = &self.edges[edge];
        let frozen = || edge.patches().find_map(|patch| self.patch_lock(patch));
        let border = || (self.workspace.lock_borders && edge.role() == Role::Open).then_some(Lock::Border);
        edge.linked.then_some(Lock::Linked).or_else(frozen).or_else(border)
    }

    pub fn vertex_lock(&self, vertex: VertexId) -> Option<Lock> {
        let vertex = &self.vertices[vertex];
        let of_an_edge = || vertex.edges.iter().find_map(|&edge| self.edge_lock(edge));
        vertex.linked.then_some(Lock::Linked).or_else(of_an_edge)
    }

    pub fn lock(&self, control: Control) -> Option<Lock> {
        match control {
            Control::Vertex(vertex) => self.vertex_lock(vertex),
            Control::Handle(edge, _) => self.edge_lock(edge),
            Control::Interior(patch, _) => self.patch_lock(patch),
        }
    }

    /// False means that nothing is locked. It looks at zones only, so bulk edits ask it first.
    pub fn may_have_locks(&self) -> bool {
        self.workspace.lock_borders || self.zones.iter().any(|(_, zone)| zone.frozen || zone.source.is_some())
    }

    /// Completes "... is locked, because".
    pub fn explain(&self, lock: Lock) -> String {
        match lock {
            Lock::Frozen(zone) => format!("zone '{}' is frozen", self.zones[zone].name),
            Lock::Linked => "it is shared with a zone that is not open".to_owned(),
            Lock::Border => "Lock Borders is on".to_owned(),
        }
    }
}
