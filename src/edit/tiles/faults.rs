//! Finds tiles that do not fit their neighbours, and mends them.

use rayon::prelude::*;

use super::Choice;
use super::canvas::{Canvas, Place, SHARE, STALE};
use crate::bank::Bank;
use crate::terrain::{PatchId, Refusal, TILE_CORNERS, Terrain, turn_between};

crate::named_enum! {
    FaultKind {
        /// Linked tiles disagree on a material, or on where one crosses their side.
        Transition = "transition",
        /// A quarter of a big tile lacks the other three.
        Block = "block",
        /// The bank has no such tile.
        Unknown = "unknown",
        Color = "color",
    }
}

/// All of one kind on one patch. One on a seam counts for just one of its two patches.
#[derive(Clone, Copy, Debug)]
pub struct PaintFault {
    pub kind: FaultKind,
    pub patch: PatchId,
    pub count: usize,
    /// The s and t of the first.
    pub at: [f64; 2],
}

impl PaintFault {
    pub(in crate::edit) fn of(
        kind: FaultKind,
        patch: PatchId,
        mut places: impl Iterator<Item = [f64; 2]>,
    ) -> Option<Self> {
        let at = places.next()?;
        Some(Self { kind, patch, count: 1 + places.count(), at })
    }
}

/// With no bank, only broken blocks can be found.
pub fn tile_faults(terrain: &Terrain, patches: &[PatchId]) -> Vec<PaintFault> {
    let (bank, no_bank) = (terrain.bank.loaded(), Bank::default());
    let patches: Vec<PatchId> =
        patches.iter().copied().filter(|&patch| terrain.paint(patch).is_some()).collect();
    let canvas = Canvas::new(terrain, bank.map_or(&no_bank, |bank| bank), &patches);
    let on_patch = |&patch: &PatchId| {
        let (page, grid) = (canvas.page_of(patch), terrain.tile_grid(patch));
        let is_ours = |&(place, side): &(Place, usize)| {
            canvas.across(place, side).is_some_and(|(other, _)| place < other || canvas.page(other).is_held)
        };
        let middle = |(place, side): (Place, usize)| {
            let inside = [0, 1]
                .map(|axis| (TILE_CORNERS[side][axis] + TILE_CORNERS[(side + 1) % 4][axis]) as f64 / 2.0);
            grid.point(place.index.into(), inside)
        };
        let tiles = canvas.pages[page as usize].paint.iter().flat_map(|paint| paint.tiles.iter().enumerate());
        let unknown = tiles.filter(|(_, tile)| {
            bank.is_some_and(|bank| {
                tile.layers().iter().flatten().any(|layer| bank.tile(layer.tile).is_none())
            })
        });
        [
            PaintFault::of(FaultKind::Transition, patch, canvas.misfits(page).filter(is_ours).map(middle)),
            PaintFault::of(
                FaultKind::Block,
                patch,
                canvas.broken_blocks(page).map(|block| grid.point(block[0], [1.0; 2])),
            ),
            PaintFault::of(FaultKind::Unknown, patch, unknown.map(|(index, _)| grid.point(index, [0.5; 2]))),
        ]
    };
    patches
        .par_iter()
        .with_min_len(SHARE)
        .flat_map_iter(|patch| on_patch(patch).into_iter().flatten())
        .collect()
}

/// Where two tiles disagree on a corner, that of the listed patch wins. Returns how many tiles could
/// not be mended. With no bank nothing changes.
pub fn mend_tiles(terrain: &mut Terrain, patches: &[PatchId], only_blocks: bool) -> Result<usize, Refusal> {
    let Some(bank) = terrain.bank.loaded().cloned() else { return Ok(0) };
    let mut canvas = Canvas::new(terrain, &bank, patches);
    let pages: Vec<u32> = patches.iter().map(|&patch| canvas.page_of(patch)).collect();
    for page in pages.into_iter().filter(|&page| !canvas.pages[page as usize].is_held).collect::<Vec<_>>() {
        for index in canvas.broken_blocks(page).flatten().collect::<Vec<_>>() {
            let cell = &mut canvas[Place { page, index: index as u8 }];
            cell.marks |= if cell.corners.is_painted() { STALE } else { 0 };
        }
        for (place, side) in canvas
            .misfits(page)
            .filter(|&(place, side)| !only_blocks && !canvas.is_locked(place, side))
            .collect::<Vec<_>>()
        {
            for corner in [side, (side + 1) % 4] {
                canvas.set_corner(place, corner, canvas[place].corners.0[corner]);
            }
            canvas[place].marks |= STALE;
        }
    }
    let skipped = canvas.make_legal();
    canvas.build(terrain, Choice::default()).map(|()| skipped)
}

impl Canvas<'_> {
    fn misfits(&self, page: u32) -> impl Iterator<Item = (Place, usize)> {
        let painted = self.places(page).filter(|&place| self[place].was.corners.is_painted());
        painted
            .flat_map(|place| (0..4).map(move |side| (place, side)))
            .filter(|&(place, side)| !self.fits(place, side))
    }

    #[inline]
    fn fits(&self, place: Place, side: usize) -> bool {
        let Some((other, their_side)) = self.across(place, side) else { return true };
        let (own, far) = (self[place].was, self[other].was);
        let ours = own.corners.side(side).map(|material| material.turned(turn_between(side, their_side)));
        let [end, start] = far.corners.side(their_side);
        if ours == [start, end] {
            return start == end || own.far >> side & 1 == far.far >> their_side & 1;
        }
        // Round a twisted corner the rotation has to jump on some side, and a landscape is full of those.
        let suits = |(at, theirs): (usize, super::Material)| {
            let may_jump = || self.page(place).is_of_landscape || self.fan(place, (side + at) % 4).is_twisted;
            ours[at] == theirs || ours[at].set() == theirs.set() && may_jump()
        };
        !far.corners.is_painted() || [start, end].into_iter().enumerate().all(suits)
    }

    fn broken_blocks(&self, page: u32) -> impl Iterator<Item = [usize; 4]> {
        let page = &self.pages[page as usize];
        page.grid.blocks().filter(|block| {
            let Some(tiles) = page.paint.as_ref().map(|paint| block.map(|index| paint.tiles[index])) else {
                return false;
            };
            let layers = tiles[0].layers();
            let rotation = layers[0].map_or(0, |layer| layer.rotation);
            let is_quarter = |corner: u8| {
                tiles[usize::from(corner)].layers() == layers
                    && tiles[usize::from(corner)].quadrant() == Some((corner + 4 - rotation) % 4)
            };
            tiles.iter().any(|tile| tile.quadrant().is_some()) && !(0..4).all(is_quarter)
        })
    }
}
