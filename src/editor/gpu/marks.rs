//! What is drawn over a chunk's ground, as indices into the chunk's own vertices. So marks lie
//! exactly on the triangles at every level of detail.

use std::ops::Range;

use crate::terrain::{Id, Level, Role, Terrain};
use crate::tess::Chunk;

#[derive(Clone, Copy, PartialEq)]
pub enum Mark {
    FrozenGround,
    HiddenGround,
    SelectedGround,
    /// Only where `has_own_cage`. Other chunks share one pattern.
    Cage,
    ZoneBorder,
    OpenEdge,
    SelectedEdge,
    FreeVertex,
    /// Bound or locked.
    FixedVertex,
    SelectedVertex,
}

pub const MARK_COUNT: usize = 10;

/// Hidden patches have no cage. Nor has the inside of a tile, while clicks select whole tiles.
pub fn has_own_cage(terrain: &Terrain, chunk: &Chunk) -> bool {
    chunk.patches.iter().any(|&patch| terrain.is_hidden(patch.element()) || terrain.tile_of(patch).is_some())
}

/// All the indices, and the range of them that each kind of mark has.
pub fn marks(terrain: &Terrain, chunk: &Chunk) -> (Vec<u32>, [Range<usize>; MARK_COUNT]) {
    let mut lists: [Vec<u32>; MARK_COUNT] = Default::default();
    let (level, grid) = (terrain.workspace.level, chunk.grid);
    let is_selected =
        |wanted: Level, number: u32| level == wanted && terrain.workspace.selected(level).contains(number);
    let is_hidden = |patch: &crate::terrain::PatchId| terrain.is_hidden(patch.element());
    let has_own_cage = has_own_cage(terrain, chunk);
    for (slot, &id) in chunk.patches.iter().enumerate() {
        if has_own_cage && !is_hidden(&id) {
            let is_spoke = |side: usize| {
                let is_same = |other| other != id && terrain.tile_of(other) == terrain.tile_of(id);
                level == Level::Patch
                    && terrain.tile_of(id).is_some()
                    && terrain.edges[terrain.patches[id].edges()[side]].patches().any(is_same)
            };
            lists[Mark::Cage as usize].extend(
                (0..4).filter(|&side| !is_spoke(side)).flat_map(|side| grid.side_lines(slot, side)).flatten(),
            );
        }
        let patch = &terrain.patches[id];
        let is_chosen = |other| {
            is_selected(Level::Patch, Id::number(other))
                || is_selected(Level::Zone, terrain.patches[other].zone().number())
        };
        if is_hidden(&id) || terrain.patch_lock(id).is_some() {
            let mark = if is_hidden(&id) { Mark::HiddenGround } else { Mark::FrozenGround };
            lists[mark as usize].extend(grid.triangles(slot).flatten());
            continue;
        }
        if is_chosen(id) {
            lists[Mark::SelectedGround as usize].extend(grid.triangles(slot).flatten());
        }
        for (side, (edge, vertex)) in patch.edges().into_iter().zip(patch.vertices()).enumerate() {
            let row = &terrain.edges[edge];
            let outlines_selection = is_chosen(id)
                && (row.role() == Role::Open
                    || !terrain.across(id, edge).iter().all(|other| is_chosen(other.0)));
            let line = match row.role() {
                _ if outlines_selection || is_selected(Level::Edge, edge.number()) => {
                    Some(Mark::SelectedEdge)
                }
                Role::Open => Some(Mark::OpenEdge),
                _ => row
                    .patches()
                    .any(|other| terrain.patches[other].zone() != patch.zone())
                    .then_some(Mark::ZoneBorder),
            };
            line.into_iter()
                .for_each(|mark| lists[mark as usize].extend(grid.side_lines(slot, side).flatten()));
            if level == Level::Vertex {
                let mark = match terrain.vertices[vertex].bound() {
                    _ if is_selected(Level::Vertex, vertex.number()) => Mark::SelectedVertex,
                    None if terrain.vertex_lock(vertex).is_none() => Mark::FreeVertex,
                    _ => Mark::FixedVertex,
                };
                lists[mark as usize].push(grid.vertex(slot, grid.side_sample(side, 0)));
            }
        }
    }
    let mut end = 0;
    let ranges = lists.each_ref().map(|list| {
        end += list.len();
        end - list.len()..end
    });
    (lists.concat(), ranges)
}
