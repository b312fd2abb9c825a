//! Writes a value for each point of a lattice into every patch that holds the point.

use std::sync::Arc;

use glam::DVec3;

use crate::refuse;
use crate::surface::{LOCKED, Lattice};
use crate::terrain::{Attribute, Haunt, Id, MAX_COORDINATE, PatchId, Refusal, Sheet, Terrain, sorted};

/// The places in a patch's sheets, and the points there.
type Places<'a> = &'a mut dyn Iterator<Item = (usize, u32)>;

pub(super) fn each_patch(
    terrain: &Terrain,
    lattice: &Lattice,
    is_written: impl Fn(u32) -> bool,
    mut write: impl FnMut(PatchId, Places),
) -> Result<(), Refusal> {
    if !lattice.fits(terrain) {
        refuse!("the patches have changed since this lattice was made");
    }
    for (patch, points) in
        lattice.sheets().filter(|(_, points)| points.iter().any(|&point| is_written(point)))
    {
        write(patch, &mut points.iter().copied().enumerate());
    }
    for (patch, shared) in
        lattice.fringe().into_iter().filter(|(_, shared)| shared.iter().any(|place| is_written(place.1)))
    {
        write(patch, &mut shared.into_iter());
    }
    Ok(())
}

/// Moves the ghost, but for its locked points. Returns the patches where it moved.
pub fn push_ghost(
    terrain: &mut Terrain,
    lattice: &Lattice,
    mut moves: Vec<DVec3>,
) -> Result<Vec<PatchId>, Refusal> {
    if let Some(point) = moves.iter().position(|by| !by.abs().cmple(DVec3::splat(MAX_COORDINATE)).all()) {
        let cause = if moves[point].is_finite() { "that is too far" } else { "a number is not finite" };
        refuse!("the ground at {:.1} cannot move by {}: {cause}", lattice.positions()[point], moves[point]);
    }
    if terrain.may_have_locks() {
        let locked = moves.iter_mut().zip(lattice.edge_flags()).filter(|(_, flags)| flags & LOCKED != 0);
        locked.for_each(|(by, _)| *by = DVec3::ZERO);
    }
    let (mut ghost, mut touched) = (terrain.ghost(), Vec::new());
    each_patch(
        terrain,
        lattice,
        |point| moves[point as usize] != DVec3::ZERO,
        |patch, places| {
            let entry = ghost.get(patch).map_or_else(|| terrain.shape().net(patch), |haunt| haunt.entry);
            let mut sheet = ghost
                .wanted(patch)
                .cloned()
                .unwrap_or_else(|| Sheet::zero(terrain.patches[patch].style.orders));
            let values = sheet.values_mut();
            places.for_each(|(index, point)| values[index] += moves[point as usize]);
            ghost.set(patch, Haunt { entry, wanted: Some(Arc::new(sheet)) });
            touched.push(patch);
        },
    )?;
    terrain.set_ghost(ghost);
    Ok(sorted(touched))
}

/// Frozen patches keep what they have, and a patch that is all zero stores nothing.
pub fn set_lattice_attribute(
    terrain: &mut Terrain,
    lattice: &Lattice,
    name: &str,
    values: &[f64],
) -> Result<(), Refusal> {
    let (old, mut sheets) = (lattice.attribute(name), Vec::new());
    each_patch(
        terrain,
        lattice,
        |point| values[point as usize] != old[point as usize],
        |patch, places| {
            let mut sheet = terrain
                .sheet(patch, name)
                .map_or_else(|| Sheet::zero(terrain.patches[patch].style.orders), |sheet| sheet.into_owned());
            places.for_each(|(index, point)| sheet.values_mut()[index] = values[point as usize] + 0.0);
            sheets.extend(terrain.patch_lock(patch).is_none().then_some((patch, sheet)));
        },
    )?;
    sheets.into_iter().try_for_each(|(patch, sheet)| {
        terrain.set_attribute(
            patch.element(),
            name,
            (!sheet.is_zero()).then(|| Attribute::Sheet(Arc::new(sheet))),
        )
    })
}

/// After a split has doubled their tiles, the new points on these patches' sides take the values that
/// their neighbours have there. No fit could reach two values at one point.
pub(super) fn join_ghost(terrain: &mut Terrain, mut patches: Vec<PatchId>) {
    let mut ghost = terrain.ghost();
    patches.retain(|&patch| ghost.wanted(patch).is_some());
    if patches.is_empty() {
        return;
    }
    let lattice = Lattice::new(terrain, patches);
    let mut values = lattice.wanted();
    for (patch, shared) in lattice.fringe() {
        let theirs = |index: usize| ghost.wanted(patch).map_or(DVec3::ZERO, |sheet| sheet.values()[index]);
        shared.into_iter().for_each(|(index, point)| values[point as usize] = theirs(index));
    }
    for (patch, points) in lattice.sheets() {
        let wanted = Sheet::new(
            terrain.patches[patch].style.orders,
            points.iter().map(|&point| values[point as usize]).collect(),
        );
        if let Some(&Haunt { entry, .. }) = ghost.get(patch) {
            ghost.set(patch, Haunt { entry, wanted: wanted.map(Arc::new) });
        }
    }
    terrain.set_ghost(ghost);
}
