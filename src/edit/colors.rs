//! Colours, with one value at each place of a seam.

use std::sync::Arc;

use super::{FaultKind, PaintFault};
use crate::bezier::{along_side, fractions};
use crate::surface::{LOCKED, Lattice, index_on_side};
use crate::terrain::{Color, Paint, PatchId, Refusal, Seam, Terrain, WHITE, sorted};

/// A zone file rounds each colour by itself, so one between two others can be this far off.
const ROUNDING: u8 = 8;

/// Writes each point whose fourth byte is not 0 to every patch that holds it. Locked points stay.
pub fn write_colors(terrain: &mut Terrain, lattice: &Lattice, values: &[[u8; 4]]) -> Result<(), Refusal> {
    let flags = terrain.may_have_locks().then(|| lattice.edge_flags());
    let is_written = |point: u32| {
        values[point as usize][3] != 0
            && flags.as_ref().is_none_or(|flags| flags[point as usize] & LOCKED == 0)
    };
    let mut painted = Vec::new();
    super::sheets::each_patch(terrain, lattice, is_written, |patch, places| {
        let mut paint = terrain.paint_or_blank(patch);
        if paint.fits(terrain.patches[patch].style.orders) {
            let colors = &mut Arc::make_mut(&mut paint).colors;
            places
                .filter(|place| is_written(place.1))
                .for_each(|(index, point)| colors[index].copy_from_slice(&values[point as usize][..3]));
            painted.push((patch, paint));
        }
    })?;
    let patches: Vec<PatchId> = painted.iter().map(|(patch, _)| *patch).collect();
    painted.into_iter().for_each(|(patch, paint)| terrain.set_paint(patch, Some(paint)));
    follow_coarser_sides(terrain, &patches);
    Ok(())
}

/// On these patches' seams, a point that only the finer side has takes the colour between the other
/// side's points.
pub fn follow_coarser_sides(terrain: &mut Terrain, patches: &[PatchId]) {
    let sides = patches.iter().flat_map(|&patch| (0..4).map(move |side| (patch, side)));
    let finer = sides.flat_map(|own @ (patch, side)| {
        let unequal = terrain.seams(patch, side).into_iter().filter(|seam| !seam.links_tiles());
        unequal.map(move |seam| if seam.tiles[0] > seam.tiles[1] { own } else { (seam.patch, seam.side) })
    });
    for (patch, side) in sorted(finer) {
        let mut paint = terrain.paint_or_blank(patch);
        if terrain.edge_lock(terrain.patches[patch].edges()[side]).is_some()
            || !paint.fits(terrain.tile_grid(patch).0)
        {
            continue;
        }
        for seam in terrain.seams(patch, side).iter().filter(|seam| seam.tiles[0] > seam.tiles[1]) {
            for point in seam_points(terrain, patch, side, seam).filter(|point| point.is_between) {
                Arc::make_mut(&mut paint).colors[point.index] = point.theirs;
            }
        }
        terrain.set_paint(patch, Some(paint));
    }
}

pub fn color_fault(terrain: &Terrain, patch: PatchId) -> Option<PaintFault> {
    let on_side = |side: usize| {
        let is_ours = move |seam: &Seam| match seam.links_tiles() {
            _ if terrain.paint(patch).or(terrain.paint(seam.patch)).is_none() => false,
            true => patch < seam.patch || terrain.patch_lock(seam.patch).is_some(),
            false => seam.tiles[0] > seam.tiles[1],
        };
        let seams = terrain.seams(patch, side).into_iter().filter(is_ours);
        seams.flat_map(move |seam| seam_points(terrain, patch, side, &seam)).filter_map(move |point| {
            let ours = fitting(terrain, patch).map_or(WHITE, |paint| paint.colors[point.index]);
            let slack = if point.is_between { ROUNDING } else { 0 };
            let differs = (0..3).any(|channel| ours[channel].abs_diff(point.theirs[channel]) > slack);
            differs.then(|| along_side(side, point.along).into())
        })
    };
    PaintFault::of(FaultKind::Color, patch, (0..4).flat_map(on_side))
}

fn fitting(terrain: &Terrain, patch: PatchId) -> Option<&Arc<Paint>> {
    terrain.paint(patch).filter(|paint| paint.fits(terrain.tile_grid(patch).0))
}

struct SeamPoint {
    /// Among the patch's colours.
    index: usize,
    along: f64,
    theirs: Color,
    /// The other side has no point there.
    is_between: bool,
}

fn seam_points<'a>(
    terrain: &'a Terrain,
    patch: PatchId,
    side: usize,
    seam: &Seam,
) -> impl Iterator<Item = SeamPoint> + use<'a> {
    let (row, other, seam) = (&terrain.patches[patch], &terrain.patches[seam.patch], *seam);
    fractions(row.tiles_along(side)).enumerate().filter_map(move |(step, along)| {
        let there = seam.follow(along)?;
        let place = along_side(seam.side, there).into();
        Some(SeamPoint {
            index: index_on_side(row.style.orders, side, step),
            along,
            theirs: fitting(terrain, seam.patch)
                .map_or(WHITE, |paint| paint.color_at(other.style.orders, place)),
            is_between: (there * f64::from(other.tiles_along(seam.side))).fract() != 0.0,
        })
    })
}
