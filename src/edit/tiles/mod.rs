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
pub use self::material::{Look, Material, corner_sets};

use crate::terrain::{Paint, PatchId, Refusal, TILE_CORNERS, Terrain, TileGrid, turn_between};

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
            let is_on_lock = page.locked != [false; 4]
                && (0..4).any(|side| page.locked[side] && page.grid.step(index, side).is_err());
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
            cell.displace = wish.displace.filter(|_| !is_on_lock);
            cell.marks = marks
                | if is_fresh { FRESH } else { 0 }
                | if cell.corners.0 == wish.corners { 0 } else { GUESSED };
        }
        skipped
    };
    let skipped: usize = canvas.pages.par_iter_mut().zip(&slots).with_min_len(SHARE).map(mark).sum();
    let skipped = skipped + canvas.join_laid() + canvas.make_legal();
    canvas.build(terrain, choice).map(|()| skipped)
}

/// A patch whose tiles were copied, one for each, from paint with other orders or the other way round.
pub struct Resampled {
    pub patch: PatchId,
    pub old: Arc<Paint>,
    pub old_orders: [u8; 2],
    /// For each axis that was cut, which half of the old patch it is.
    pub halves: [Option<usize>; 2],
    /// It was reversed, which swaps s and t.
    pub is_mirrored: bool,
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
                let [s, t] = page.grid.point(index, inside);
                let at = if job.is_mirrored { [t, s] } else { [s, t] };
                [0, 1].map(|axis| job.halves[axis].map_or(at[axis], |half| (half as f64 + at[axis]) / 2.0))
            };
            let nearest = |corner: usize| {
                let exact = in_old(TILE_CORNERS[corner].map(|end| end as f64));
                let tile = old_grid.under(in_old(TILE_CORNERS[corner].map(|end| 0.01 + 0.98 * end as f64)));
                let middle = old_grid.point(tile, [0.5; 2]);
                let ends = [0, 1].map(|axis| usize::from(exact[axis] > middle[axis]));
                let old = Look::of(job.old.tiles[tile], &bank).corners.0
                    [TILE_CORNERS.iter().position(|&own| own == ends).unwrap_or(corner)];
                match old {
                    Material::NONE => cell.was.corners.0[corner],
                    _ if job.is_mirrored => Material::new(old.set(), 5 - old.rotation()),
                    _ => old,
                }
            };
            let corners = Corners(std::array::from_fn(nearest));
            let was_big = job.old.tiles[old_grid.under(in_old([0.5; 2]))].quadrant().is_some();
            (cell.corners, cell.was.corners, cell.marks) =
                (corners, corners, LAID | FRESH | if was_big { BIG } else { 0 });
        }
    }
    canvas.join_laid();
    let emptied = canvas.make_legal();
    canvas.build(terrain, Choice::default()).map(|()| emptied)
}

impl Canvas<'_> {
    /// Hands the corners of laid tiles on to the tiles round them. Returns how many a lock held back.
    fn join_laid(&mut self) -> usize {
        let pages = (0..self.pages.len() as u32).into_par_iter().with_min_len(SHARE);
        let mut corners: Vec<(Place, usize)> =
            pages.flat_map_iter(|page| self.corners_to_hand_on(page)).collect();
        corners.retain(|&(place, corner)| !self.set_corner(place, corner, self[place].corners.0[corner]));
        crate::terrain::sorted(corners.into_iter().map(|held| held.0)).len()
    }

    fn corners_to_hand_on(&self, page: u32) -> Vec<(Place, usize)> {
        let Page { grid, ref cells, locked, .. } = self.pages[page as usize];
        let (place, [s, t]) = (|at| Place { page, index: grid.index(at) as u8 }, grid.size());
        if cells.iter().all(|cell| cell.marks & LAID == 0) {
            return Vec::new();
        }
        if cells.iter().any(|cell| cell.marks & (LAID | GUESSED) != LAID) {
            let laid_at = |point: usize| {
                (0..4).find_map(|corner| {
                    let at = [
                        (point % (s + 1)).checked_sub(TILE_CORNERS[corner][0])?,
                        (point / (s + 1)).checked_sub(TILE_CORNERS[corner][1])?,
                    ];
                    (at[0] < s && at[1] < t && self[place(at)].marks & LAID != 0)
                        .then_some((place(at), corner))
                })
            };
            return (0..(s + 1) * (t + 1)).filter_map(laid_at).collect();
        }
        // Inside a patch that is laid whole the tiles agree, and so they mostly do across its sides.
        let mut corners = Vec::new();
        for side in 0..4 {
            for step in 0..[t, s][side % 2] {
                let own = Place { page, index: grid.on_side(side, step) as u8 };
                let differs = |(other, their_side): (Place, usize)| {
                    self[other].corners.side(their_side)[1]
                        != self[own].corners.0[side].turned(turn_between(side, their_side))
                        || self[other].marks & (LAID | GUESSED) != LAID
                };
                corners.extend(
                    (step == 0 || locked[side] || self.across(own, side).is_some_and(differs))
                        .then_some((own, side)),
                );
            }
        }
        corners
    }
}
