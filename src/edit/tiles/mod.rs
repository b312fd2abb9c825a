//! Lays tiles so that transitions stay legal.
//!
//! A change sets materials at the corners of tiles. Corners are then nudged until every tile can be
//! built, and each tile that has a changed corner is built again.

mod build;
mod canvas;
mod faults;
mod legal;
mod material;

use std::sync::Arc;

use rayon::prelude::*;

use self::canvas::{BIG, Canvas, FRESH, GUESSED, LAID, Page, Place, SHARE};
pub use self::faults::{FaultKind, PaintFault, mend_tiles, tile_faults};
use self::material::Corners;
pub use self::material::{Look, Material};

use crate::terrain::{Paint, PatchId, Refusal, TILE_CORNERS, Terrain, TileGrid};

/// Among a set's variants.
#[derive(Clone, Copy, Default)]
pub struct Choice {
    pub seed: u64,
    /// From 1, or 0 for any.
    pub group: u8,
    /// Blocks of 2 x 2 tiles that are laid with one material get a big tile, if its set has any.
    pub big: bool,
}

/// What is wanted on one tile.
#[derive(Clone, Copy)]
pub struct Wish {
    /// `Material::NONE` keeps what is there.
    pub corners: [Material; 4],
    pub displace: Option<u8>,
}

/// Asks `wish` about each tile of the patches, by the patch's place in the list and the tile's in the
/// patch. Its sets must be in the bank. Returns how many tiles did not get what was asked, because of a lock or their neighbours.
pub fn lay_tiles(
    terrain: &mut Terrain,
    patches: &[PatchId],
    choice: Choice,
    wish: impl Fn(usize, usize) -> Wish + Sync,
) -> Result<usize, Refusal> {
    let bank = terrain.bank.needed()?.clone();
    let mut canvas = Canvas::new(terrain, &bank, patches);
    let mut slots = vec![None; canvas.pages.len()];
    patches.iter().enumerate().for_each(|(slot, &patch)| slots[canvas.page_of(patch) as usize] = Some(slot));
    let marks = if choice.big { LAID | BIG } else { LAID };
    let mark = |(page, slot): (&mut Page, &Option<usize>)| {
        let Some(slot) = *slot else { return 0 };
        let mut skipped = 0;
        for index in 0..page.grid.count() {
            let wish = wish(slot, index);
            let Some(&any) = wish.corners.iter().find(|&&corner| corner != Material::NONE) else { continue };
            let is_on_lock = (0..4).any(|side| page.locked[side] && page.grid.step(index, side).is_err());
            let cell = &mut page.cells[index];
            let is_fresh = !cell.corners.is_painted();
            if page.is_held || is_fresh && is_on_lock {
                skipped += 1;
                continue;
            }
            for (corner, wanted) in cell.corners.0.iter_mut().zip(wish.corners) {
                *corner = if wanted != Material::NONE {
                    wanted
                } else if is_fresh {
                    any
                } else {
                    *corner
                };
            }
            cell.marks = marks
                | if is_fresh { FRESH } else { 0 }
                | if cell.corners.0 == wish.corners { 0 } else { GUESSED };
        }
        skipped
    };
    let skipped: usize = canvas.pages.par_iter_mut().zip(&slots).with_min_len(SHARE).map(mark).sum();
    let skipped = skipped + canvas.join_laid() + canvas.make_legal();
    let locked: Vec<(TileGrid, [bool; 4])> =
        canvas.pages.iter().map(|page| (page.grid, page.locked)).collect();
    canvas.build(terrain, choice, |Place { page, index }| {
        let (grid, locked) = locked[page as usize];
        let is_on_lock = (0..4).any(|side| locked[side] && grid.step(index.into(), side).is_err());
        wish(slots[page as usize]?, index.into()).displace.filter(|_| !is_on_lock)
    })?;
    Ok(skipped)
}

/// A patch whose tiles were copied, one for each, from paint with other orders.
pub struct Resampled {
    pub patch: PatchId,
    pub old: Arc<Paint>,
    pub old_orders: [u8; 2],
    /// For each axis that was cut, which half of the old patch it is.
    pub halves: [Option<usize>; 2],
}

/// Builds such tiles anew, from the material at the nearest old corner, to match the patches round
/// them. Returns how many had to be emptied. With no bank they stay as they are.
pub fn retile(terrain: &mut Terrain, jobs: &[Resampled]) -> Result<usize, Refusal> {
    let Some(bank) = terrain.bank.loaded().filter(|_| !jobs.is_empty()).cloned() else { return Ok(0) };
    let patches: Vec<PatchId> = jobs.iter().map(|job| job.patch).collect();
    let mut canvas = Canvas::new(terrain, &bank, &patches);
    canvas.pages.iter_mut().for_each(|page| page.is_held = true);
    for job in jobs {
        let page = canvas.page_of(job.patch) as usize;
        let (page, old_grid) = (&mut canvas.pages[page], TileGrid(job.old_orders));
        page.is_held = false;
        for (index, cell) in page.cells.iter_mut().enumerate().filter(|(_, cell)| cell.corners.is_painted()) {
            let in_old = |inside: [f64; 2]| {
                let at = page.grid.point(index, inside);
                [0, 1].map(|axis| job.halves[axis].map_or(at[axis], |half| (half as f64 + at[axis]) / 2.0))
            };
            let nearest = |corner: usize| {
                let exact = in_old(TILE_CORNERS[corner].map(|end| end as f64));
                let tile = old_grid.under(in_old(TILE_CORNERS[corner].map(|end| 0.01 + 0.98 * end as f64)));
                let middle = old_grid.point(tile, [0.5; 2]);
                let ends = [0, 1].map(|axis| usize::from(exact[axis] > middle[axis]));
                let look =
                    Some(Look::of(job.old.tiles[tile], &bank)).filter(|look| look.corners.is_painted());
                look.unwrap_or(cell.was).corners.0
                    [TILE_CORNERS.iter().position(|&own| own == ends).unwrap_or(corner)]
            };
            let corners = Corners(std::array::from_fn(nearest));
            let was_big = job.old.tiles[old_grid.under(in_old([0.5; 2]))].quadrant().is_some();
            (cell.corners, cell.was.corners, cell.marks) =
                (corners, corners, LAID | FRESH | if was_big { BIG } else { 0 });
        }
    }
    canvas.join_laid();
    let emptied = canvas.make_legal();
    canvas.build(terrain, Choice::default(), |_| None).map(|()| emptied)
}

impl Canvas<'_> {
    /// Hands the corners of laid tiles on to the tiles round them. Returns how many a lock held back.
    fn join_laid(&mut self) -> usize {
        let mut held = Vec::new();
        for page in 0..self.pages.len() as u32 {
            let Page { grid, ref cells, .. } = self.pages[page as usize];
            if cells.iter().all(|cell| cell.marks & LAID == 0) {
                continue;
            }
            let (is_whole, [s, t]) =
                (cells.iter().all(|cell| cell.marks & (LAID | GUESSED) == LAID), grid.size());
            for v in 0..=t {
                // Inside a patch that is laid whole, the tiles agree already.
                for u in (0..=s).step_by(if is_whole && v > 0 && v < t { s } else { 1 }) {
                    let tile_with = |corner: usize| {
                        let at = [
                            u.checked_sub(TILE_CORNERS[corner][0])?,
                            v.checked_sub(TILE_CORNERS[corner][1])?,
                        ];
                        let place = Place { page, index: grid.index(at) as u8 };
                        (at[0] < s && at[1] < t && self[place].marks & LAID != 0).then_some((place, corner))
                    };
                    if let Some((place, corner)) = (0..4).find_map(tile_with)
                        && !self.set_corner(place, corner, self[place].corners.0[corner])
                    {
                        held.push(place);
                    }
                }
            }
        }
        crate::terrain::sorted(held).len()
    }
}
