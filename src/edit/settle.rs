//! Ends an op: tidies what it left behind, then checks invariants and locks on what changed.

use crate::refuse;
use crate::terrain::{EdgeId, Id, Lock, PatchId, Refusal, Terrain, VertexId, sorted};

/// Rounding in a sum of layers stays far below this, in metres.
const UNMOVED: f64 = 1e-7;

/// `before` must be valid.
pub fn settle(terrain: &mut Terrain, before: &Terrain) -> Result<(), Refusal> {
    // What is unused fails the check, so most ops are spared a second pass over their rows.
    if terrain.check_since(before).is_err() {
        drop_unused(terrain, before);
        terrain.check_since(before)?;
    }
    terrain.attributes.drop_empty();
    // Frees a ghost that the op has ended.
    terrain.set_ghost(terrain.ghost());
    if before.may_have_locks() {
        check_locks(terrain, before)?;
    }
    Ok(())
}

/// The edges and vertices that have lost their patches since `before`.
pub fn drop_unused(terrain: &mut Terrain, before: &Terrain) {
    let unused = |&edge: &EdgeId| terrain.edges.get(edge).is_some_and(|edge| edge.sides() == [None; 2]);
    let edges: Vec<EdgeId> = terrain.edges.diff(&before.edges).filter(unused).collect();
    for edge in edges {
        if terrain.edges[edge].bind().is_some() {
            super::unbind(terrain, terrain.edges[edge].host().unwrap_or(edge));
        }
        terrain.remove_edge(edge);
    }
    let unused =
        |&vertex: &VertexId| terrain.vertices.get(vertex).is_some_and(|vertex| vertex.edges().is_empty());
    let vertices: Vec<VertexId> = terrain.vertices.diff(&before.vertices).filter(unused).collect();
    vertices.into_iter().for_each(|vertex| terrain.remove_vertex(vertex));
}

fn check_locks(after: &Terrain, before: &Terrain) -> Result<(), Refusal> {
    // An op may lift a lock, and is then free to edit what it held.
    let holds = |lock: &Lock, still_linked: Option<bool>| match *lock {
        Lock::Frozen(zone) => after.zones.get(zone).is_none_or(|zone| zone.frozen),
        Lock::Linked => still_linked != Some(false),
        Lock::Border => after.workspace.lock_borders,
    };
    let changes = after.changes_since(before);
    let patches = sorted(changes.patches.iter().copied().chain(after.repainted_since(before)));
    let mut edges = changes.edges;
    for patch in patches.into_iter().filter(|&patch| before.patches.contains(patch)) {
        if let Some(lock) = before.patch_lock(patch).filter(|lock| holds(lock, None))
            && !same_patch(after, before, patch)
        {
            refuse!(at patch, "{patch} would change, but {}", before.explain(lock));
        }
        if after.patches.get(patch) != before.patches.get(patch) {
            edges.extend(before.patches[patch].edges());
        }
    }
    for patch in after.patches.diff(&before.patches).filter(|&patch| after.patches.contains(patch)) {
        let zone = after.patches[patch].zone();
        let was_frozen = before.zones.get(zone).is_some_and(|zone| zone.frozen);
        if was_frozen
            && after.zones[zone].frozen
            && before.patches.get(patch).is_none_or(|old| old.zone() != zone)
        {
            refuse!(at zone, "zone '{}' is frozen, so it cannot gain patches", after.zones[zone].name);
        }
    }
    for edge in edges.into_iter().filter(|&edge| before.edges.contains(edge)) {
        if let Some(lock) =
            before.edge_lock(edge).filter(|lock| holds(lock, after.edges.get(edge).map(|edge| edge.linked)))
            && !same_edge(after, before, edge, lock)
        {
            refuse!(at edge, "{edge} would change, but it is locked: {}", before.explain(lock));
        }
    }
    for vertex in changes.vertices.into_iter().filter(|&vertex| before.vertices.contains(vertex)) {
        let kept = after.vertices.get(vertex);
        if let Some(lock) =
            before.vertex_lock(vertex).filter(|lock| holds(lock, kept.map(|vertex| vertex.linked)))
            && (kept.is_none()
                || !after.shape().vertex(vertex).abs_diff_eq(before.shape().vertex(vertex), UNMOVED))
        {
            refuse!(at vertex, "{vertex} would change, but it is locked: {}", before.explain(lock));
        }
    }
    Ok(())
}

fn same_patch(after: &Terrain, before: &Terrain, patch: PatchId) -> bool {
    after.patches.get(patch) == before.patches.get(patch)
        && after.paint(patch) == before.paint(patch)
        && unmoved(after.shape().net(patch).controls(), before.shape().net(patch).controls())
}

fn same_edge(after: &Terrain, before: &Terrain, edge: EdgeId, lock: Lock) -> bool {
    // What each side's patch shows to the seam. The patch itself may be another one, as after a
    // split. A file that is not open also knows the zone, and which side of the patch this is.
    let sides = |terrain: &Terrain| {
        terrain.edges[edge].sides().map(|patch| {
            let patch = &terrain.patches[patch?];
            let side = patch.side_of(edge)?;
            Some((patch.tiles_along(side), (lock == Lock::Linked).then_some((patch.zone(), side))))
        })
    };
    let old = &before.edges[edge];
    after
        .edges
        .get(edge)
        .is_some_and(|new| (new.ends(), new.role(), new.no_smooth) == (old.ends(), old.role(), old.no_smooth))
        && sides(after) == sides(before)
        && unmoved(&after.shape().curve(edge), &before.shape().curve(edge))
}

fn unmoved(after: &[glam::DVec3], before: &[glam::DVec3]) -> bool {
    after.iter().zip(before).all(|(after, before)| after.abs_diff_eq(*before, UNMOVED))
}
