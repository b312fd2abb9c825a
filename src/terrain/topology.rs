//! The smallest changes of topology. Each leaves adjacency mutual and every stored id in use.

use glam::DVec3;

use super::{
    Bind, Bound, Control, Edge, EdgeId, Element, Id, Patch, PatchId, PatchStyle, Refusal, Role, Shape,
    Terrain, Vertex, VertexId, Zone, ZoneId,
};
use crate::refuse;

impl Terrain {
    pub fn add_zone(&mut self, name: String) -> Result<ZoneId, Refusal> {
        self.zones.push(Zone { name, frozen: false, source: None, patch_count: 0 })
    }

    /// At the origin, with no edges.
    pub fn add_vertex(&mut self) -> Result<VertexId, Refusal> {
        self.vertices.push(Vertex::default())
    }

    /// With no patches, and both offsets zero.
    pub fn add_edge(&mut self, ends: [VertexId; 2]) -> Result<EdgeId, Refusal> {
        if ends[0] == ends[1] {
            refuse!(at ends[0], "an edge cannot start and end at {}", ends[0]);
        }
        let edge = self.edges.push(Edge {
            no_smooth: false,
            linked: false,
            ends,
            patches: [None; 2],
            bind: None,
        })?;
        ends.into_iter().for_each(|end| self.vertices[end].edges.push(edge));
        Ok(edge)
    }

    /// With the flags and attributes of another.
    pub fn add_edge_like(&mut self, source: EdgeId, ends: [VertexId; 2]) -> Result<EdgeId, Refusal> {
        let edge = self.add_edge(ends)?;
        if self.edges[source].no_smooth {
            self.edges[edge].no_smooth = true;
        }
        self.inherit(edge, source);
        Ok(edge)
    }

    /// The edges are sides 0 to 3, so they run anticlockwise seen from the front.
    pub fn add_patch(
        &mut self,
        edges: [EdgeId; 4],
        zone: ZoneId,
        style: PatchStyle,
    ) -> Result<PatchId, Refusal> {
        let (vertices, starts) = self.ring(edges)?;
        let patch = self.patches.push(Patch { style, zone, vertices, edges, starts })?;
        self.claim_edges(patch, true);
        self.zones[zone].patch_count += 1;
        Ok(patch)
    }

    /// Gives a patch other edges, or the same ones in another order.
    pub fn reshape_patch(&mut self, patch: PatchId, edges: [EdgeId; 4]) -> Result<(), Refusal> {
        self.lift_patch(patch);
        self.seat_patch(patch, edges)
    }

    /// Takes a patch off its edges. It must be seated again before anything else looks at it.
    pub(crate) fn lift_patch(&mut self, patch: PatchId) {
        self.claim_edges(patch, false);
    }

    pub(crate) fn seat_patch(&mut self, patch: PatchId, edges: [EdgeId; 4]) -> Result<(), Refusal> {
        let (vertices, starts) = self.ring(edges)?;
        let row = &mut self.patches[patch];
        (row.vertices, row.edges, row.starts) = (vertices, edges, starts);
        self.claim_edges(patch, true);
        Ok(())
    }

    /// The corners of a ring of edges, and the end of each edge at which the ring enters it.
    fn ring(&self, edges: [EdgeId; 4]) -> Result<([VertexId; 4], [u8; 4]), Refusal> {
        let rows = edges.map(|edge| &self.edges[edge]);
        let starts: [u8; 4] =
            std::array::from_fn(|side| u8::from(!rows[(side + 1) % 4].ends.contains(&rows[side].ends[1])));
        let vertices: [VertexId; 4] = std::array::from_fn(|side| rows[side].ends[usize::from(starts[side])]);
        for (side, edge) in edges.into_iter().enumerate() {
            let next = (side + 1) % 4;
            if rows[side].other_end(vertices[side]) != vertices[next]
                || vertices[side] == vertices[(side + 2) % 4]
            {
                refuse!(at edge, "the edges of a patch must make a ring with four corners, but {edge} does not lead on to {}", edges[next]);
            }
            if let Some(other) = rows[side].patches[usize::from(starts[side])] {
                refuse!(at edge, "{other} already runs along {edge} that way: a new patch there would overlap it or face backwards");
            }
        }
        Ok((vertices, starts))
    }

    /// Enters a patch in its edges, or takes it out.
    fn claim_edges(&mut self, patch: PatchId, claim: bool) {
        let Patch { edges, starts, .. } = self.patches[patch];
        for (edge, start) in edges.into_iter().zip(starts) {
            self.edges[edge].patches[usize::from(start)] = claim.then_some(patch);
        }
    }

    pub fn move_to_zone(&mut self, patch: PatchId, zone: ZoneId) {
        let old = std::mem::replace(&mut self.patches[patch].zone, zone);
        self.zones[old].patch_count -= 1;
        self.zones[zone].patch_count += 1;
    }

    /// Moves one end of an edge to another vertex, and the corners of its patches with it. The
    /// caller does so for both of a patch's edges at that corner.
    pub fn repoint(&mut self, edge: EdgeId, from: VertexId, to: VertexId) {
        let end = self.edges[edge].end_at(from);
        self.edges[edge].ends[usize::from(end)] = to;
        self.vertices[from].edges.retain(|other| *other != edge);
        let edges = &mut self.vertices[to].edges;
        edges.insert(edges.partition_point(|&other| other < edge), edge);
        for patch in self.edges[edge].patches() {
            if let Some(corner) = self.patches[patch].corner_of(from) {
                self.patches[patch].vertices[corner] = to;
            }
        }
    }

    /// Its edges and vertices stay until the op ends, so that other patches can take them over.
    pub fn remove_patch(&mut self, patch: PatchId) {
        self.claim_edges(patch, false);
        let zone = self.patches.remove(patch).zone;
        self.zones[zone].patch_count -= 1;
        self.set_paint(patch, None);
        self.forget(patch.element(), (0..4).map(|corner| Control::Interior(patch, corner)));
    }

    /// The edge must have no patch and no bind.
    pub fn remove_edge(&mut self, edge: EdgeId) {
        for end in self.edges.remove(edge).ends {
            self.vertices[end].edges.retain(|other| *other != edge);
        }
        self.forget(edge.element(), (0..2).map(|end| Control::Handle(edge, end)));
    }

    /// The vertex must have no edge.
    pub fn remove_vertex(&mut self, vertex: VertexId) {
        self.vertices.remove(vertex);
        self.forget(vertex.element(), [Control::Vertex(vertex)]);
    }

    /// The zone must have no patch.
    pub fn remove_zone(&mut self, zone: ZoneId) {
        self.zones.remove(zone);
        self.forget(zone.element(), []);
    }

    fn forget(&mut self, element: Element, controls: impl IntoIterator<Item = Control>) {
        for control in controls {
            self.clear(control);
            self.workspace.controls.set(control.number(), false);
        }
        self.attributes.forget(element);
        self.workspace.forget(element);
    }

    /// Drops what the base and every layer store for a control.
    pub fn clear(&mut self, control: Control) {
        self.fields_mut().for_each(|field| field.set(control, DVec3::ZERO));
    }

    /// Stores a linear function of other controls, worked out for the base and for each layer
    /// on its own.
    pub fn store(&mut self, control: Control, value: impl Fn(Shape) -> DVec3) {
        let values: smallvec::SmallVec<[DVec3; 4]> =
            self.fields().map(|field| value(self.shape_of(field))).collect();
        self.fields_mut().zip(values).for_each(|(field, value)| field.set(control, value));
    }

    /// Makes a chain of 2 or 4 edges, given from the host's end 0, derive from the host.
    pub fn bind(&mut self, host: EdgeId, fine: &[EdgeId]) -> Result<(), Refusal> {
        let chain = self.bind_chain(host, fine)?;
        let step = 4 / fine.len() as u8;
        for (slot, &edge) in fine.iter().enumerate() {
            let (from, quarters) = (chain[slot], slot as u8 * step);
            let forward = self.edges[edge].ends[0] == from;
            let quarters_of_ends =
                if forward { [quarters, quarters + step] } else { [quarters + step, quarters] };
            self.edges[edge].bind = Some(Bind::Fine { host, quarters: quarters_of_ends });
            (0..2).for_each(|end| self.clear(Control::Handle(edge, end)));
            if slot > 0 {
                self.vertices[from].bound = Some(Bound { host, quarters });
                self.clear(Control::Vertex(from));
            }
        }
        self.edges[host].bind = Some(Bind::Host(fine.into()));
        // At once, since nothing can be evaluated in a cycle.
        chain[1..fine.len()].iter().try_for_each(|&vertex| self.check_bind_depth(vertex))
    }

    /// The vertices along a would-be bind, both ends included.
    fn bind_chain(&self, host: EdgeId, fine: &[EdgeId]) -> Result<Vec<VertexId>, Refusal> {
        if !matches!(fine.len(), 2 | 4) {
            refuse!(at host, "{host} can host 2 or 4 edges, not {}", fine.len());
        }
        if let Some(&edge) = fine.iter().chain([&host]).find(|&&edge| self.edges[edge].role() != Role::Open) {
            refuse!(at edge, "{edge} is not open, so it cannot be bound");
        }
        let ends = self.edges[host].ends;
        let mut chain = vec![ends[0]];
        for (slot, &edge) in fine.iter().enumerate() {
            let (row, from) = (&self.edges[edge], chain[slot]);
            let (to, last) = (row.other_end(from), slot + 1 == fine.len());
            if !row.ends.contains(&from) || chain.contains(&to) || last != (to == ends[1]) {
                refuse!(at edge, "{edge} does not continue a chain between the two ends of {host}");
            }
            if !last && self.vertices[to].bound.is_some() {
                refuse!(at to, "{to} is bound already");
            }
            chain.push(to);
        }
        Ok(chain)
    }

    /// Frees a bind without moving anything: what was derived is stored from now on.
    pub fn unbind(&mut self, host: EdgeId) {
        let fine = self.edges[host].fine_edges().to_vec();
        let vertices: Vec<VertexId> = self.bound_vertices(host).collect();
        let handles = fine.iter().flat_map(|&edge| [0, 1].map(|end| Control::Handle(edge, end)));
        for control in handles.chain(vertices.iter().map(|&vertex| Control::Vertex(vertex))) {
            self.store(control, |shape| shape.relative(control));
        }
        vertices.into_iter().for_each(|vertex| self.vertices[vertex].bound = None);
        fine.into_iter().chain([host]).for_each(|edge| self.edges[edge].bind = None);
    }
}
