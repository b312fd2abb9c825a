//! Some patches and those round them, with their tiles opened up into corner materials.

use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::material::{Corners, Look, Material};
use crate::bank::Bank;
use crate::terrain::{Id, Paint, PatchId, Terrain, TileGrid, sorted, turn_between};

/// Fewer patches than this are not worth waking a thread for.
pub const SHARE: usize = 32;

pub struct Canvas<'a> {
    pub bank: &'a Bank,
    /// By rising id.
    pub pages: Vec<Page>,
}

/// One patch.
pub struct Page {
    pub patch: PatchId,
    pub grid: TileGrid,
    pub paint: Option<Arc<Paint>>,
    pub cells: Vec<Cell>,
    /// It is there to be matched, and never changes.
    pub is_held: bool,
    /// Of a tile landscape, whose rim is as twisted as the tiles that are missing from it.
    pub is_of_landscape: bool,
    /// Sides along which no material or crossing may change.
    pub locked: [bool; 4],
    links: [[Option<(Place, u8)>; 16]; 4],
    /// A bit for each tile along a side that is linked to one off the canvas, which cannot follow a change.
    beyond: [u16; 4],
}

/// One tile.
#[derive(Clone, Copy)]
pub struct Cell {
    pub corners: Corners,
    pub was: Look,
    pub marks: u8,
    /// How often it has been worked on to make it legal.
    pub tries: u8,
    /// A new index for it.
    pub displace: Option<u8>,
}

/// It was asked for, so it gets a new variant even if its corners stay.
pub const LAID: u8 = 1;
/// It may be part of a big tile.
pub const BIG: u8 = 2;
/// It is built again even if its corners stay.
pub const STALE: u8 = 4;
/// There is no earlier tile to go back to.
pub const FRESH: u8 = 8;
/// Not all its corners were asked for, so the tiles round it may disagree.
pub const GUESSED: u8 = 16;

impl Cell {
    #[inline]
    pub fn is_rebuilt(&self) -> bool {
        self.marks & (LAID | STALE) != 0 || self.corners != self.was.corners
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Place {
    pub page: u32,
    pub index: u8,
}

/// The tiles that meet at one corner.
pub struct Fan {
    /// Each with its own corner there, and what a rotation gains from the first tile to it.
    pub tiles: SmallVec<[(Place, usize, u8); 6]>,
    pub is_locked: bool,
    /// Once round, a rotation does not come back to itself.
    pub is_twisted: bool,
}

impl<'a> Canvas<'a> {
    pub fn new(terrain: &Terrain, bank: &'a Bank, patches: &[PatchId]) -> Self {
        let round: Vec<PatchId> = patches
            .par_iter()
            .with_min_len(8 * SHARE)
            .flat_map_iter(|&patch| terrain.patches_round(patch))
            .collect();
        let all = sorted(round);
        let slots: FxHashMap<PatchId, u32> = all.iter().copied().zip(0..).collect();
        let may_have_locks = terrain.may_have_locks();
        let page = |patch: PatchId| {
            let (grid, paint) = (terrain.tile_grid(patch), terrain.paint(patch));
            let fitting = paint.filter(|paint| paint.fits(grid.0));
            let cell = |was: Look| Cell { corners: was.corners, was, marks: 0, tries: 0, displace: None };
            let mut page = Page {
                patch,
                grid,
                paint: fitting.cloned(),
                cells: match fitting {
                    Some(paint) => paint.tiles.iter().map(|&tile| cell(Look::of(tile, bank))).collect(),
                    None => vec![cell(Look::NONE); grid.count()],
                },
                is_held: terrain.patch_lock(patch).is_some() || paint.is_some() != fitting.is_some(),
                locked: terrain.patches[patch]
                    .edges()
                    .map(|edge| may_have_locks && terrain.edge_lock(edge).is_some()),
                is_of_landscape: terrain.tile_of(patch).is_some(),
                links: [[None; 16]; 4],
                beyond: [0; 4],
            };
            for side in 0..4 {
                for (step, tile, their_side) in terrain.tile_links(patch, side) {
                    let place = slots.get(&tile.patch).map(|&page| Place { page, index: tile.index });
                    page.links[side][step] = place.map(|place| (place, their_side as u8));
                    page.beyond[side] |= u16::from(place.is_none()) << step;
                }
            }
            page
        };
        Self { bank, pages: all.into_par_iter().with_min_len(SHARE).map(page).collect() }
    }

    /// The patch must be one of those that it was made for.
    pub fn page_of(&self, patch: PatchId) -> u32 {
        self.pages.partition_point(|page| page.patch < patch) as u32
    }

    #[inline]
    pub fn page(&self, place: Place) -> &Page {
        &self.pages[place.page as usize]
    }

    pub fn places(&self, page: u32) -> impl Iterator<Item = Place> + use<> {
        (0..self.pages[page as usize].cells.len()).map(move |index| Place { page, index: index as u8 })
    }

    /// The tiles that are to be built with more than one material.
    pub fn mixed(&self, page: u32) -> impl Iterator<Item = Place> {
        let cells = self.pages[page as usize].cells.iter().enumerate();
        cells
            .filter(|(_, cell)| !cell.corners.is_uniform() && cell.is_rebuilt())
            .map(move |(index, _)| Place { page, index: index as u8 })
    }

    /// The tile across a side, and its own side there.
    #[inline]
    pub fn across(&self, place: Place, side: usize) -> Option<(Place, usize)> {
        let page = self.page(place);
        match page.grid.step(place.index.into(), side) {
            Ok(index) => Some((Place { index: index as u8, ..place }, (side + 2) % 4)),
            Err(step) => page.links[side][step].map(|(other, side)| (other, side.into())),
        }
    }

    #[inline]
    pub fn is_locked(&self, place: Place, side: usize) -> bool {
        let page = self.page(place);
        page.is_held
            || page
                .grid
                .step(place.index.into(), side)
                .is_err_and(|step| page.locked[side] || page.beyond[side] >> step & 1 == 1)
    }

    /// For chance: the same for a tile whatever else is on the canvas.
    #[inline]
    pub fn address(&self, place: Place) -> u64 {
        u64::from(self.page(place).patch.number()) << 8 | u64::from(place.index)
    }

    pub fn fan(&self, start: Place, corner: usize) -> Fan {
        let mut fan =
            Fan { tiles: smallvec::smallvec![(start, corner, 0)], is_locked: false, is_twisted: false };
        // Out through the side that starts at the corner, and if that way ends, through the other.
        for (out, back) in [(0, 1), (3, 0)] {
            let (mut place, mut at, mut turn) = fan.tiles[0];
            loop {
                let side = (at + out) % 4;
                fan.is_locked |= self.is_locked(place, side);
                let Some((next, their_side)) = self.across(place, side) else { break };
                (place, at, turn) =
                    (next, (their_side + back) % 4, (turn + turn_between(side, their_side)) % 4);
                if (place, at) == (start, corner) {
                    fan.is_twisted = turn != 0;
                    return fan;
                }
                fan.tiles.push((place, at, turn));
            }
        }
        fan
    }

    /// `material` is as the fan's first tile has it. Empty tiles stay empty.
    pub fn fill(&mut self, fan: &Fan, material: Material) {
        for &(place, corner, turn) in &fan.tiles {
            if self[place].corners.is_painted() {
                self[place].corners.0[corner] = material.turned(turn);
            }
        }
    }

    /// Gives a corner a material in every tile that meets there. If it is locked, the tiles that are
    /// new take what the others have. Returns whether it got the set.
    pub fn set_corner(&mut self, place: Place, corner: usize, material: Material) -> bool {
        let fan = self.fan(place, corner);
        let kept = if fan.is_locked { self.restore(&fan) } else { None };
        if kept.is_none() {
            self.fill(&fan, material);
        }
        kept.is_none_or(|kept| kept.set() == material.set())
    }

    /// Puts a corner back as it was, and returns that, unless all its tiles are new.
    pub fn restore(&mut self, fan: &Fan) -> Option<Material> {
        let old = |cell: &Cell, corner: usize| {
            (cell.marks & FRESH == 0 && cell.was.corners.is_painted()).then_some(cell.was.corners.0[corner])
        };
        let kept = fan
            .tiles
            .iter()
            .find_map(|&(place, corner, turn)| Some(old(&self[place], corner)?.turned(4 - turn)))?;
        for &(place, corner, turn) in &fan.tiles {
            let cell = &mut self[place];
            if cell.corners.is_painted() {
                cell.corners.0[corner] = old(cell, corner).unwrap_or(kept.turned(turn));
            }
        }
        Some(kept)
    }
}

impl std::ops::Index<Place> for Canvas<'_> {
    type Output = Cell;

    #[inline]
    fn index(&self, place: Place) -> &Cell {
        &self.page(place).cells[usize::from(place.index)]
    }
}

impl std::ops::IndexMut<Place> for Canvas<'_> {
    #[inline]
    fn index_mut(&mut self, place: Place) -> &mut Cell {
        &mut self.pages[place.page as usize].cells[usize::from(place.index)]
    }
}
