//! Gives some patches a rim of their own, moving nothing.
//!
//! The rest keeps the old vertices and edges. A bind across the parting stays on the old edges,
//! where a wall can take the place of the patch that left; otherwise it is released when the op
//! ends.

use std::collections::BTreeMap;

use crate::terrain::{Control, EdgeId, Id, NumberSet, PatchId, Refusal, Terrain, VertexId, sorted};

/// From each old element to its copy.
#[derive(Debug, Default)]
pub struct Copies {
    pub vertices: BTreeMap<VertexId, VertexId>,
    pub edges: BTreeMap<EdgeId, EdgeId>,
    pub patches: BTreeMap<PatchId, PatchId>,
}

pub fn separate(terrain: &mut Terrain, patches: &[PatchId]) -> Result<Copies, Refusal> {
    let leaving: NumberSet = patches.iter().map(|patch| patch.number()).collect();
    let stays = |patch: PatchId| !leaving.contains(patch.number());

    let (mut rim, mut inner, mut inner_binds) = (Vec::new(), Vec::new(), Vec::new());
    for &patch in patches {
        for edge in terrain.patches[patch].edges() {
            // A host that leaves with only some of its fine patches can keep none of them.
            let across = terrain.across(patch, edge);
            if across.iter().any(|&(other, _)| stays(other)) && across.iter().any(|&(other, _)| !stays(other))
            {
                terrain.unbind(edge);
            }
        }
    }
    for &patch in patches {
        for edge in terrain.patches[patch].edges() {
            let on_rim = terrain.across(patch, edge).iter().any(|&(other, _)| stays(other));
            if on_rim { &mut rim } else { &mut inner }.push(edge);
        }
    }
    let (rim, inner) = (sorted(rim), sorted(inner));
    let corners = sorted(patches.iter().flat_map(|&patch| terrain.patches[patch].vertices()));
    let also_stays = |&vertex: &VertexId| terrain.patches_at(vertex).any(stays);
    let rim_ends = rim.iter().flat_map(|&edge| terrain.edges[edge].ends());
    let parting = sorted(corners.into_iter().filter(also_stays).chain(rim_ends));

    // Binds that leave whole are taken apart and made again, on the copies of their vertices.
    for &edge in &inner {
        let row = &terrain.edges[edge];
        let parts = |vertex: VertexId| parting.binary_search(&vertex).is_ok();
        if terrain.bound_vertices(edge).any(parts) {
            inner_binds.push((edge, row.fine_edges().to_vec()));
            terrain.unbind(edge);
        }
    }

    let mut copies = Copies::default();
    for &vertex in &parting {
        copies.vertices.insert(vertex, copy_vertex(terrain, vertex)?);
    }
    let moved = |vertex: VertexId| copies.vertices.get(&vertex).copied();
    for &edge in &rim {
        let ends = terrain.edges[edge].ends().map(|end| moved(end).unwrap_or(end));
        copies.edges.insert(edge, copy_edge(terrain, edge, ends)?);
    }
    for &edge in &inner {
        for end in terrain.edges[edge].ends() {
            if let Some(copy) = moved(end) {
                terrain.repoint(edge, end, copy);
            }
        }
    }
    for &patch in patches {
        let edges =
            terrain.patches[patch].edges().map(|edge| copies.edges.get(&edge).copied().unwrap_or(edge));
        if edges != terrain.patches[patch].edges() {
            terrain.reshape_patch(patch, edges)?;
        }
    }
    for (host, fine) in inner_binds {
        terrain.bind(host, &fine)?;
    }
    Ok(copies)
}

fn copy_vertex(terrain: &mut Terrain, source: VertexId) -> Result<VertexId, Refusal> {
    let copy = terrain.add_vertex()?;
    terrain.vertices[copy].kind = terrain.vertices[source].kind;
    terrain.store(Control::Vertex(copy), |shape| shape.vertex(source));
    terrain.inherit(copy, source);
    Ok(copy)
}

fn copy_edge(terrain: &mut Terrain, source: EdgeId, ends: [VertexId; 2]) -> Result<EdgeId, Refusal> {
    let copy = terrain.add_edge_like(source, ends)?;
    for end in 0..2 {
        terrain.store(Control::Handle(copy, end), |shape| shape.relative(Control::Handle(source, end)));
    }
    Ok(copy)
}
