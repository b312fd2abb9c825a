//! From legal corners to tiles of the bank.

use std::sync::Arc;

use rayon::prelude::*;

use super::Choice;
use super::canvas::{BIG, Canvas, Cell, FRESH, LAID, Place, SHARE, STALE};
use super::material::{Material, covered};
use crate::bank::{Cover, Role};
use crate::hash::mix;
use crate::refuse;
use crate::terrain::{Paint, Refusal, Terrain, Tile, TileLayer};

impl Canvas<'_> {
    /// Writes every tile that has changed.
    pub fn build(mut self, terrain: &mut Terrain, choice: Choice) -> Result<(), Refusal> {
        let pages = || (0..self.pages.len() as u32).into_par_iter().with_min_len(SHARE);
        let exposed: Vec<Place> =
            pages().flat_map_iter(|page| self.mixed(page).flat_map(|place| self.exposed_by(place))).collect();
        exposed.into_iter().for_each(|place| self[place].marks |= STALE);
        let builder = Builder { canvas: &self, seed: mix(choice.seed), group: choice.group };
        let pages = (0..self.pages.len() as u32).into_par_iter().with_min_len(SHARE);
        let built: Vec<_> = pages.map(|page| builder.page(page)).collect();
        for (page, paint) in self.pages.iter().zip(built) {
            if let Some(paint) = paint? {
                terrain.set_paint(page.patch, Some(paint));
            }
        }
        Ok(())
    }

    /// The neighbours whose crossings must move out, to hide this tile's middle layer.
    #[inline]
    fn exposed_by(&self, place: Place) -> impl Iterator<Item = Place> {
        let (corners, levels) = (self[place].corners, self[place].corners.levels());
        let hiding = (0..if levels.contains(&2) { 4 } else { 0 })
            .filter(move |&side| corners.hides_a_layer(side) && !self.is_locked(place, side));
        hiding.filter_map(move |side| {
            let (other, their_side) = self.across(place, side)?;
            let is_near = old_crossing(&self[other], their_side) == Some(false);
            (is_near && !self.page(other).is_held).then_some(other)
        })
    }
}

/// Whether a side's crossing was far, if it is still crossed between the same corners.
fn old_crossing(cell: &Cell, side: usize) -> Option<bool> {
    let ends = cell.corners.side(side);
    (ends[0] != ends[1] && ends == cell.was.corners.side(side)).then_some(cell.was.far >> side & 1 == 1)
}

struct Builder<'a> {
    canvas: &'a Canvas<'a>,
    seed: u64,
    group: u8,
}

impl Builder<'_> {
    fn page(&self, number: u32) -> Result<Option<Arc<Paint>>, Refusal> {
        let page = &self.canvas.pages[number as usize];
        if !page.cells.iter().any(Cell::is_rebuilt) {
            return Ok(None);
        }
        let mut paint = page.paint.as_deref().cloned().unwrap_or_else(|| Paint::blank(page.grid.0));
        for block in page.grid.blocks() {
            let cells = block.map(|index| &page.cells[index]);
            if !cells.iter().any(|cell| cell.is_rebuilt()) {
                continue;
            }
            let place = |corner: usize| Place { page: number, index: block[corner] as u8 };
            let first = cells[0].corners;
            let is_big = cells.iter().all(|cell| cell.marks & BIG != 0 && cell.corners == first)
                && first.is_painted()
                && first.is_uniform()
                && !self.canvas.bank.sets[usize::from(first.0[0].set())].big.is_empty();
            let big = if is_big { Some(self.variant(place(0), first.0[0], Role::Big)?) } else { None };
            for (corner, cell) in cells.into_iter().enumerate() {
                let old = paint.tiles[block[corner]];
                let (layers, quadrant) = match big {
                    Some(big) => ([Some(big), None, None], Some(corner as u8 + 4 - big.rotation)),
                    None if !cell.corners.is_painted() && cell.marks & FRESH != 0 => ([None; 3], None),
                    None if cell.is_rebuilt() || cell.corners.is_painted() && old.quadrant().is_some() => {
                        (self.layers(place(corner), old)?, None)
                    }
                    None => continue,
                };

                paint.tiles[block[corner]] =
                    Tile::new(layers, quadrant, cell.displace.unwrap_or(old.displace()), old.vegetation());
            }
        }
        Ok(Some(Arc::new(paint)))
    }

    fn layers(&self, place: Place, old: Tile) -> Result<[Option<TileLayer>; 3], Refusal> {
        let (bank, Cell { corners, marks, .. }) = (self.canvas.bank, self.canvas[place]);
        let levels = if corners.is_uniform() { [0; 4] } else { corners.levels() };
        let material = |level: u8| Some(corners.0[levels.iter().position(|&own| own == level)?]);
        let bottom = material(0).expect("some corner is the lowest");
        let kept = old.layers()[0].filter(|layer| {
            marks & LAID == 0
                && layer.rotation == bottom.rotation()
                && bank.role(layer.tile) == Some((bottom.set(), Role::Small))
        });
        let mut layers =
            [Some(kept.map_or_else(|| self.variant(place, bottom, Role::Small), Ok)?), None, None];
        for (level, material) in (1..3).map_while(|level| Some((level, material(level)?))) {
            let is_far = |&side: &usize| {
                let ends = [levels[side], levels[(side + 1) % 4]];
                ends[0] != ends[1] && ends[0].max(ends[1]) == level && self.is_far(place, side)
            };
            let cover = Cover {
                corners: covered(levels, level),
                far: (0..4).filter(is_far).map(|side| 1 << side).sum(),
            };
            let index = cover.turned(4 - material.rotation()).transition().expect("the corners are legal");
            let set = &bank.sets[usize::from(material.set())];
            let Some(tile) = set.transitions[usize::from(index)] else {
                refuse!(
                    "tile set '{}' has no transition {index}, so it cannot blend into the paint round it",
                    set.name
                );
            };
            layers[usize::from(level)] = Some(TileLayer { tile, rotation: material.rotation() });
        }
        Ok(layers)
    }

    /// Both tiles of a side come to the same answer.
    fn is_far(&self, place: Place, side: usize) -> bool {
        let canvas = self.canvas;
        let mut both = [
            Some((place, side)),
            canvas.across(place, side).filter(|other| canvas[other.0].corners.is_painted()),
        ];
        let old = |(place, side): (Place, usize)| old_crossing(&canvas[place], side);
        let settled = both[1].filter(|other| !canvas[other.0].is_rebuilt()).and_then(old);
        if let Some(is_far) = old((place, side)).filter(|_| canvas.is_locked(place, side)).or(settled) {
            return is_far;
        }
        both.sort_unstable();
        let both = || both.into_iter().flatten();
        let chance = |(place, side): (Place, usize)| {
            mix(self.seed ^ !(canvas.address(place) << 2 | side as u64)) & 1 == 1
        };
        both().any(|(place, side)| canvas[place].corners.hides_a_layer(side))
            || both().find_map(old).or(both().next().map(chance)) == Some(true)
    }

    fn variant(&self, place: Place, material: Material, role: Role) -> Result<TileLayer, Refusal> {
        let (bank, cell) = (self.canvas.bank, &self.canvas[place]);
        let set = &bank.sets[usize::from(material.set())];
        let (all, size) = if role == Role::Big { (&set.big, 256) } else { (&set.small, 128) };
        let pick =
            |count: usize| ((mix(self.seed ^ self.canvas.address(place)) >> 32) as usize * count) >> 32;
        let tile = if self.group > 0 && cell.marks & LAID != 0 && cell.corners.is_uniform() {
            let in_group = || {
                all.iter().filter(|&&tile| {
                    bank.tile(tile).is_some_and(|tile| tile.groups >> (self.group - 1) & 1 == 1)
                })
            };
            let Some(tile) = in_group().nth(pick(in_group().count())) else {
                refuse!("tile set '{}' has no {size} tile in group {}", set.name, self.group)
            };
            tile
        } else {
            let Some(tile) = all.get(pick(all.len())) else {
                refuse!("tile set '{}' has no {size} tile", set.name)
            };
            tile
        };
        Ok(TileLayer { tile: *tile, rotation: material.rotation() })
    }
}
