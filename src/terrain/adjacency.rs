//! Which elements meet, and which controls belong to which.

use smallvec::SmallVec;

use super::{Bind, Control, EdgeId, MAX_BIND_DEPTH, PatchId, Terrain, VertexId};

impl Terrain {
    /// Each patch with a corner at the vertex, once, in the order of the vertex's edges.
    pub fn patches_at(&self, vertex: VertexId) -> impl Iterator<Item = PatchId> {
        // Every such patch leaves the vertex along exactly one edge.
        self.vertices[vertex].edges.iter().filter_map(move |&edge| {
            let edge = &self.edges[edge];
            edge.patches[usize::from(edge.end_at(vertex))]
        })
    }

    /// The patches on the other side of one of `patch`'s edges, each with its own edge there.
    pub fn across(&self, patch: PatchId, edge: EdgeId) -> SmallVec<[(PatchId, EdgeId); 4]> {
        let on = |edge: EdgeId| self.edges[edge].patches().map(move |patch| (patch, edge));
        match &self.edges[edge].bind {
            None => on(edge).filter(|&(other, _)| other != patch).collect(),
            Some(Bind::Host(fine)) => fine.iter().copied().flat_map(on).collect(),
            Some(Bind::Fine { host, .. }) => on(*host).collect(),
        }
    }

    /// The edge whose curve a side is evaluated on, which is its host if it is fine, and the
    /// quarters of that edge at which the side starts and ends.
    #[inline]
    pub fn carrier(&self, patch: PatchId, side: usize) -> (EdgeId, [u8; 2]) {
        let patch = &self.patches[patch];
        let (carrier, [from, to]) = match self.edges[patch.edges[side]].bind {
            Some(Bind::Fine { host, quarters }) => (host, quarters),
            _ => (patch.edges[side], [0, 4]),
        };
        (carrier, if patch.starts[side] == 0 { [from, to] } else { [to, from] })
    }

    /// The vertices that an edge carries, from its end 0. None unless it is a host.
    pub fn bound_vertices(&self, host: EdgeId) -> impl Iterator<Item = VertexId> {
        self.edges[host].fine_edges().iter().skip(1).map(|&edge| {
            let edge = &self.edges[edge];
            let forward = matches!(edge.bind, Some(Bind::Fine { quarters: [from, to], .. }) if from < to);
            edge.ends[usize::from(!forward)]
        })
    }

    /// Every host that these vertices depend on, directly or not, up to just past the limit.
    pub fn hosts_above(&self, vertices: impl IntoIterator<Item = VertexId>) -> Vec<EdgeId> {
        let mut waiting: SmallVec<[VertexId; 8]> = vertices.into_iter().collect();
        let mut hosts = Vec::new();
        while let Some(vertex) = waiting.pop().filter(|_| hosts.len() <= MAX_BIND_DEPTH) {
            if let Some(bound) = self.vertices[vertex].bound.filter(|bound| !hosts.contains(&bound.host)) {
                hosts.push(bound.host);
                waiting.extend(self.edges[bound.host].ends);
            }
        }
        hosts
    }

    #[inline(always)]
    pub fn has_control(&self, control: Control) -> bool {
        match control {
            Control::Vertex(vertex) => self.vertices.contains(vertex),
            Control::Handle(edge, _) => self.edges.contains(edge),
            Control::Interior(patch, _) => self.patches.contains(patch),
        }
    }

    /// The vertex that a control rides on.
    #[inline]
    pub fn owner(&self, control: Control) -> VertexId {
        match control {
            Control::Vertex(vertex) => vertex,
            Control::Handle(edge, end) => self.edges[edge].ends[usize::from(end)],
            Control::Interior(patch, corner) => self.patches[patch].vertices[usize::from(corner)],
        }
    }

    /// Computed from other controls, and never written.
    #[inline(always)]
    pub fn is_derived(&self, control: Control) -> bool {
        match control {
            Control::Vertex(vertex) => self.vertices[vertex].bound.is_some(),
            Control::Handle(edge, _) => self.edges[edge].host().is_some(),
            Control::Interior(patch, _) => !self.patches[patch].style.manual,
        }
    }

    /// Visits the handles and interiors at a vertex that are not derived.
    #[inline]
    pub fn visit_riders(&self, vertex: VertexId, mut visit: impl FnMut(Control)) {
        for &id in &self.vertices[vertex].edges {
            let edge = &self.edges[id];
            let end = edge.end_at(vertex);
            if edge.host().is_none() {
                visit(Control::Handle(id, end));
            }
            if let Some(patch) = edge.patches[usize::from(end)]
                && self.patches[patch].style.manual
                && let Some(corner) = self.patches[patch].corner_of(vertex)
            {
                visit(Control::Interior(patch, corner as u8));
            }
        }
    }

    /// The edge across a vertex from this one: half-way round a closed fan with an even number of
    /// edges, or the other rim edge of a rim vertex with three.
    pub fn opposite(&self, vertex: VertexId, edge: EdgeId) -> Option<EdgeId> {
        let edges = &self.vertices[vertex].edges;
        let is_rim = |edge: &EdgeId| self.edges[*edge].patches().count() == 1;
        if edges.iter().any(is_rim) {
            let mut others = edges.iter().copied().filter(|other| *other != edge && is_rim(other));
            return others.next().filter(|_| edges.len() == 3 && is_rim(&edge));
        }
        let next = |&edge: &EdgeId| {
            let patch =
                &self.patches[self.edges[edge].patches[usize::from(self.edges[edge].end_at(vertex))]?];
            Some(patch.edges[(patch.corner_of(vertex)? + 3) % 4]).filter(|&next| next != edge)
        };
        let round: SmallVec<[EdgeId; 8]> =
            std::iter::successors(Some(edge), next).take(edges.len()).collect();
        let is_one_fan = round.len() == edges.len() && !round[1..].contains(&edge);
        (is_one_fan && edges.len().is_multiple_of(2)).then(|| round[edges.len() / 2])
    }

    /// The 16 controls of a patch, placed as in its net.
    pub fn controls_of(&self, id: PatchId) -> [[Control; 4]; 4] {
        use crate::bezier::Net;
        let patch = &self.patches[id];
        let mut controls = [[Control::Interior(id, 0); 4]; 4];
        for side in 0..4 {
            let (edge, start, places) = (patch.edges[side], patch.starts[side], Net::SIDES[side]);
            for ((s, t), control) in [
                (places[0], Control::Vertex(patch.vertices[side])),
                (places[1], Control::Handle(edge, start)),
                (places[2], Control::Handle(edge, 1 - start)),
                (Net::INTERIORS[side], Control::Interior(id, side as u8)),
            ] {
                controls[s][t] = control;
            }
        }
        controls
    }
}
