//! Renames the corners of patches: by turning them, or by flipping them over in a plane.

use std::sync::Arc;

use glam::DVec3;

use super::tiles::{Resampled, retile};
use crate::refuse;
use crate::terrain::{Control, Id, NumberSet, PatchId, Refusal, Terrain, sorted};

/// New corner k is old corner k + 1. Nothing moves, and paint stays on its ground.
pub fn turn(terrain: &mut Terrain, patch: PatchId) -> Result<(), Refusal> {
    let [a, b, c, d] = terrain.patches[patch].edges();
    terrain.reshape_patch(patch, [b, c, d, a])?;
    rename_corners(terrain, patch, [1, 2, 3, 0], false);
    Ok(())
}

/// Reverses the patches of whole islands. Given a point and a unit normal, it reflects them too, in the
/// base and in every layer, so that they still face outwards.
pub fn flip(
    terrain: &mut Terrain,
    patches: &[PatchId],
    plane: Option<(DVec3, DVec3)>,
) -> Result<(), Refusal> {
    let flipped: NumberSet = patches.iter().map(|patch| patch.number()).collect();
    let vertices = sorted(patches.iter().flat_map(|&patch| terrain.patches[patch].vertices()));
    let mut controls = Vec::new();
    for vertex in vertices {
        let on_hosts = terrain.vertices[vertex]
            .bound()
            .into_iter()
            .flat_map(|bound| terrain.edges[bound.host].patches());
        if let Some(other) =
            terrain.patches_at(vertex).chain(on_hosts).find(|other| !flipped.contains(other.number()))
        {
            refuse!(at vertex, "the selection is joined to {other} at {vertex}, and only whole islands can be flipped");
        }
        controls.extend(Some(Control::Vertex(vertex)).filter(|&control| !terrain.is_derived(control)));
        terrain.visit_riders(vertex, |control| controls.push(control));
    }
    for ((index, field), (center, normal)) in terrain.fields_mut().enumerate().zip(plane.into_iter().cycle())
    {
        for &control in &controls {
            let from = if index == 0 && matches!(control, Control::Vertex(_)) { center } else { DVec3::ZERO };
            field.set(control, from + (field.get(control) - from).reflect(normal));
        }
    }
    let mirrored = |&patch: &PatchId| {
        let old_orders = terrain.patches[patch].style.orders;
        let old = terrain.paint(patch).filter(|paint| paint.fits(old_orders))?.clone();
        Some(Resampled { patch, old, old_orders, halves: [None; 2], is_mirrored: true })
    };
    let painted: Vec<Resampled> = patches.iter().filter_map(mirrored).collect();
    patches.iter().for_each(|&patch| terrain.lift_patch(patch));
    for &patch in patches {
        let [a, b, c, d] = terrain.patches[patch].edges();
        terrain.seat_patch(patch, [d, c, b, a])?;
        rename_corners(terrain, patch, [0, 3, 2, 1], true);
    }
    // No texture can be mirrored, so transitions are chosen anew.
    retile(terrain, &painted).map(drop)
}

/// Moves twists and paint to where the corners `from` now are. Both ways swap s and t.
fn rename_corners(terrain: &mut Terrain, patch: PatchId, from: [u8; 4], mirrored: bool) {
    for field in terrain.fields_mut() {
        field.set_twists(patch, from.map(|corner| field.get(Control::Interior(patch, corner))));
    }
    let orders = terrain.patches[patch].style.orders;
    terrain.patches[patch].style.orders = [orders[1], orders[0]];
    let paint = terrain
        .paint(patch)
        .filter(|paint| paint.fits(orders))
        .map(|paint| Arc::new(paint.with_axes_swapped(orders, mirrored)));
    terrain.set_paint(patch, paint);
    let old = terrain.attributes.clone();
    terrain.attributes.inherit_sheets(patch, &old, patch, |sheet| sheet.with_axes_swapped(mirrored));
}
