//! The invariants that hold between ops.
//!
//! Seams need no check of their own: both sides of one read the same controls.

use glam::DVec3;

use super::{
    Control, EdgeId, Field, Id, MAX_COORDINATE, MAX_LAYER_WEIGHT, MAX_LAYERS, ORDERS, PatchId, Refusal,
    Terrain, VertexId,
};
use crate::{refuse, text};

/// The most hosts that one vertex may depend on, through hosts that end on bound vertices.
pub const MAX_BIND_DEPTH: usize = 256;
const MAX_NAME: usize = 200;

impl Terrain {
    /// The first broken invariant, anywhere.
    pub fn check(&self) -> Result<(), Refusal> {
        self.check_since(&Self::default())
    }

    /// The first broken invariant in what differs from `before`, which must be valid.
    pub fn check_since(&self, before: &Self) -> Result<(), Refusal> {
        self.check_zones(before)?;
        self.check_layers()?;
        let edges_and_vertices = || {
            self.edges.diff(&before.edges).try_for_each(|edge| self.check_edge(edge))?;
            self.vertices.diff(&before.vertices).try_for_each(|vertex| self.check_vertex(vertex))
        };
        let the_rest = || {
            let mut patches = self.patches.diff(&before.patches).chain(self.repainted_since(before));
            patches.try_for_each(|patch| self.check_patch(patch))?;
            let nothing = Field::default();
            let mut fields = self.fields().zip(before.fields().chain(std::iter::repeat(&nothing)));
            fields.try_for_each(|(ours, theirs)| check_range(ours, theirs))
        };
        if self.edges.last_id().abs_diff(before.edges.last_id()) > 4096 {
            let (first, second) = rayon::join(edges_and_vertices, the_rest);
            first.and(second)
        } else {
            edges_and_vertices().and_then(|()| the_rest())
        }
    }

    fn check_zones(&self, before: &Self) -> Result<(), Refusal> {
        let mut renamed = false;
        for id in self.zones.diff(&before.zones) {
            let Some(zone) = self.zones.get(id) else { continue };
            check_name("zone", &zone.name)?;
            if zone.patch_count == 0 && zone.source.as_ref().is_none_or(|source| !source.patches.is_empty()) {
                refuse!(at id, "zone '{}' would have no patch", zone.name);
            }
            renamed |= before.zones.get(id).is_none_or(|old| old.name != zone.name);
        }
        if renamed {
            check_distinct("zone", self.zones.iter().map(|(_, zone)| zone.name.as_str()))?;
        }
        Ok(())
    }

    fn check_layers(&self) -> Result<(), Refusal> {
        if self.layers.len() > MAX_LAYERS {
            refuse!("a terrain holds at most {MAX_LAYERS} layers");
        }
        if self.active_layer.is_some_and(|index| index >= self.layers.len()) {
            refuse!("the active layer does not exist");
        }
        for layer in self.layers.iter() {
            check_name("layer", &layer.name)?;
            if !(-MAX_LAYER_WEIGHT..=MAX_LAYER_WEIGHT).contains(&layer.weight) {
                refuse!(
                    "the weight of layer '{}' must be between -{MAX_LAYER_WEIGHT} and {MAX_LAYER_WEIGHT}",
                    layer.name
                );
            }
        }
        check_distinct("layer", self.layers.iter().map(|layer| layer.name.as_str()))
    }

    fn check_vertex(&self, id: VertexId) -> Result<(), Refusal> {
        let Some(vertex) = self.vertices.get(id) else { return Ok(()) };
        if vertex.edges.is_empty() {
            refuse!(at id, "{id} belongs to no edge");
        }
        if vertex.bound.is_some() {
            self.check_bind_depth(id)?;
        }
        Ok(())
    }

    /// Also for every bound vertex that depends on this one, whose chain grew with it.
    pub(crate) fn check_bind_depth(&self, id: VertexId) -> Result<(), Refusal> {
        let mut below = vec![id];
        let mut seen = rustc_hash::FxHashSet::default();
        while let Some(vertex) = below.pop() {
            let hosts = self.hosts_above([vertex]);
            if hosts.len() > MAX_BIND_DEPTH {
                refuse!(at vertex, "{vertex} depends on more than {MAX_BIND_DEPTH} binds, which is the limit");
            }
            if hosts.iter().any(|&host| self.edges[host].ends.contains(&vertex)) {
                refuse!(at vertex, "{vertex} is bound in a cycle: its host depends on it");
            }
            let carried = self.vertices[vertex].edges.iter().flat_map(|&edge| self.bound_vertices(edge));
            below.extend(carried.filter(|&vertex| seen.insert(vertex)));
        }
        Ok(())
    }

    fn check_edge(&self, id: EdgeId) -> Result<(), Refusal> {
        let Some(edge) = self.edges.get(id) else { return Ok(()) };
        match (edge.patches, &edge.bind) {
            ([None, None], _) => refuse!(at id, "{id} belongs to no patch"),
            (_, None) => Ok(()),
            ([Some(_), Some(_)], _) => {
                refuse!(at id, "{id} has two patches, so it cannot also be part of a bind")
            }
            _ => self.check_bind(id),
        }
    }

    /// The bind that an edge is part of, if any.
    fn check_bind(&self, edge: EdgeId) -> Result<(), Refusal> {
        let id = self.edges[edge].host().unwrap_or(edge);
        let host = &self.edges[id];
        let (Some(host_patch), false) = (host.patches().next(), host.fine_edges().is_empty()) else {
            return Ok(());
        };
        let chain: Vec<VertexId> =
            [host.ends[0]].into_iter().chain(self.bound_vertices(id)).chain([host.ends[1]]).collect();
        let mut patches = vec![host_patch];
        for (&fine, ends) in host.fine_edges().iter().zip(chain.windows(2)) {
            let row = &self.edges[fine];
            if !ends.iter().all(|end| row.ends.contains(end)) {
                refuse!(at fine, "{fine} has come apart from its host, {id}");
            }
            let start = ends[usize::from(host.patches[0].is_some())];
            let Some(patch) = row.patches[usize::from(row.end_at(start))] else {
                refuse!(at fine, "{fine} must run against its host, {id}, or one patch would face backwards");
            };
            if patches.contains(&patch) {
                refuse!(at patch, "{patch} has two edges in the bind on {id}");
            }
            if self.patches[patch].zone != self.patches[host_patch].zone {
                let name = |patch: PatchId| &self.zones[self.patches[patch].zone].name;
                refuse!(at id, "the bind on {id} would cross from zone '{}' to zone '{}'", name(host_patch), name(patch));
            }
            patches.push(patch);
        }
        Ok(())
    }

    fn check_patch(&self, id: PatchId) -> Result<(), Refusal> {
        let Some(patch) = self.patches.get(id) else { return Ok(()) };
        let [s, t] = patch.style.orders;
        if !ORDERS.contains(&s) || !ORDERS.contains(&t) {
            refuse!(at id, "{id} has tile orders {s} x {t}, and each must be 2, 4, 8 or 16");
        }
        if patch.style.noise_rotation > 3 {
            refuse!(at id, "the noise rotation of {id} must be 0 to 3");
        }
        if self.paint(id).is_some_and(|paint| !paint.fits(patch.style.orders)) {
            refuse!(at id, "the paint of {id} does not fit its tile orders, {s} x {t}");
        }
        for (side, &edge) in patch.edges.iter().enumerate() {
            let row = &self.edges[edge];
            let (from, to) = (patch.vertices[side], patch.vertices[(side + 1) % 4]);
            if row.ends[usize::from(patch.starts[side])] != from
                || row.other_end(from) != to
                || from == to
                || from == patch.vertices[(side + 2) % 4]
            {
                refuse!(at id, "the edges of {id} do not make a ring with four corners");
            }
            if row.bind.is_some() {
                self.check_bind(edge)?;
            }
        }
        Ok(())
    }
}

fn check_range(field: &Field, before: &Field) -> Result<(), Refusal> {
    // Written so that NaN fails.
    let in_range = |value: &DVec3| value.abs().cmple(DVec3::splat(MAX_COORDINATE)).all();
    let all_in_range = field.positions.all_unshared(&before.positions, in_range)
        && field.offsets.all_unshared(&before.offsets, |offsets| offsets.iter().all(in_range))
        && field.twists.all_unshared(&before.twists, |twists| twists.iter().all(in_range));
    let stray = (!all_in_range).then(|| field.diff(before).find(|(_, value)| !in_range(value)));
    match stray.flatten() {
        Some((control, value)) => Err(out_of_range(control, value)),
        None => Ok(()),
    }
}

fn out_of_range(control: Control, value: DVec3) -> Refusal {
    let message = format!(
        "{control} would be at {value}, and coordinates must stay within {} km",
        MAX_COORDINATE / 1000.0
    );
    Refusal { message, element: Some(control.element()) }
}

pub(super) fn check_name(kind: &str, name: &str) -> Result<(), Refusal> {
    if name.trim().is_empty() || name.len() > MAX_NAME || name.contains(char::is_control) {
        refuse!(
            "{} is no good as the name of this {kind}: a name is one line of 1 to {MAX_NAME} bytes",
            text::quoted(name)
        );
    }
    Ok(())
}

fn check_distinct<'a>(kind: &str, names: impl Iterator<Item = &'a str>) -> Result<(), Refusal> {
    let mut names: Vec<&str> = names.collect();
    names.sort_unstable();
    match names.windows(2).find(|pair| pair[0] == pair[1]) {
        Some(pair) => refuse!("there is already a {kind} named '{}'", pair[0]),
        None => Ok(()),
    }
}
