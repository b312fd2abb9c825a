//! Merges vertices, and fuses the open edges that come to have the same two ends.

use std::collections::BTreeMap;

use glam::DVec3;

use super::{FLATNESS, fitting_type};
use crate::refuse;
use crate::terrain::{Control, EdgeId, Id, Refusal, Role, Terrain, VertexId, sorted};

/// Each group becomes its first vertex. With `keep_first` that one keeps its place and type, and
/// its edges their handles; otherwise all go to their means.
pub fn merge(terrain: &mut Terrain, groups: &[Vec<VertexId>], keep_first: bool) -> Result<(), Refusal> {
    let before = terrain.clone();
    for group in groups.iter().filter(|group| group.len() > 1) {
        check_group(terrain, group)?;
        if !keep_first {
            let mean = |shape: crate::terrain::Shape| {
                group.iter().map(|&vertex| shape.vertex(vertex)).sum::<DVec3>() / group.len() as f64
            };
            terrain.store(Control::Vertex(group[0]), mean);
        }
        for &vertex in &group[1..] {
            terrain.vertices[vertex]
                .edges()
                .to_vec()
                .into_iter()
                .for_each(|edge| terrain.repoint(edge, vertex, group[0]));
        }
    }
    let kept = || groups.iter().filter_map(|group| group.first().copied());
    let mut by_ends = BTreeMap::<[VertexId; 2], Vec<EdgeId>>::new();
    for edge in sorted(kept().flat_map(|vertex| terrain.vertices[vertex].edges().iter().copied())) {
        by_ends.entry(unordered(terrain.edges[edge].ends())).or_default().push(edge);
    }
    for (ends, mut edges) in by_ends {
        // Two edges can have had the same ends all along, on either side of a hole.
        let old_ends = |edge: &EdgeId| unordered(before.edges[*edge].ends());
        if edges.iter().any(|edge| old_ends(edge) != old_ends(&edges[0])) {
            edges.sort_by_key(|edge| keep_first && old_ends(edge) != ends);
            edges[1..].iter().try_for_each(|&other| fuse(terrain, edges[0], other, keep_first))?;
        }
    }
    for vertex in kept().filter(|_| !keep_first) {
        terrain.vertices[vertex].kind = fitting_type(terrain, vertex, FLATNESS);
    }
    Ok(())
}

fn unordered([a, b]: [VertexId; 2]) -> [VertexId; 2] {
    [a.min(b), a.max(b)]
}

fn check_group(terrain: &Terrain, group: &[VertexId]) -> Result<(), Refusal> {
    let mut corners = BTreeMap::new();
    for &vertex in group {
        if let Some(bound) = terrain.vertices[vertex].bound() {
            refuse!(at vertex, "{vertex} is bound to {}, so it cannot be welded", bound.host);
        }
        if terrain.vertices[vertex].edges().iter().any(|&edge| terrain.edges[edge].patches().next().is_none())
        {
            refuse!(at vertex, "{vertex} has an edge with no patch, so it cannot be welded yet");
        }
        for patch in terrain.patches_at(vertex) {
            if let Some(other) = corners.insert(patch, vertex) {
                refuse!(at patch, "{other} and {vertex} are two corners of {patch}, so they cannot be one");
            }
        }
    }
    Ok(())
}

fn fuse(terrain: &mut Terrain, kept: EdgeId, other: EdgeId, keep_first: bool) -> Result<(), Refusal> {
    if let Some(edge) = [kept, other].into_iter().find(|&edge| terrain.edges[edge].role() != Role::Open) {
        refuse!(at edge, "{kept} and {other} would be fused, but {edge} is not open");
    }
    let ends = terrain.edges[kept].ends();
    let leaves_from =
        |edge: EdgeId| terrain.edges[edge].ends()[usize::from(terrain.edges[edge].sides()[0].is_none())];
    if leaves_from(kept) == leaves_from(other) {
        refuse!(at other, "{kept} and {other} run the same way, so fusing them would make one patch face backwards");
    }
    for (end, vertex) in (0..).zip(ends).filter(|_| !keep_first) {
        let handles =
            [Control::Handle(kept, end), Control::Handle(other, terrain.edges[other].end_at(vertex))];
        terrain.store(handles[0], |shape| shape.relative(handles[0]).midpoint(shape.relative(handles[1])));
    }
    terrain.edges[kept].no_smooth |= terrain.edges[other].no_smooth;
    for patch in terrain.edges[other].patches() {
        terrain.reshape_patch(
            patch,
            terrain.patches[patch].edges().map(|edge| if edge == other { kept } else { edge }),
        )?;
    }
    terrain.remove_edge(other);
    Ok(())
}
