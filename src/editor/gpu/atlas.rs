//! A bank's textures as one picture, with a table of where each tile's are.
//!
//! Every texture fills an aligned square whose side is a power of two, so no level of the mipmaps
//! mixes two of them.

use glam::IVec2;
use image::{GenericImage, Rgba};

use crate::bank::{Bank, Picture, TILE_PIXELS};

/// Cells are numbered with six bits each way.
const MOST_CELLS: u32 = 64;
const IS_BIG: u16 = 1 << 12;
const HAS_MASK: u16 = 1 << 15;

pub struct Atlas {
    pub picture: Picture,
    /// 256 x 256 texels, by tile number: a u16 for its diffuse cell and one for its mask's. Zero is the
    /// placeholder.
    pub table: Vec<[u8; 4]>,
}

impl Atlas {
    /// Textures past the 4,095 cells that fit are placeholders too.
    pub fn new(bank: &Bank) -> Self {
        let placeholder = placeholder();
        let mut pictures: Vec<(Option<usize>, &Picture)> = vec![(None, &placeholder)];
        pictures.extend(
            bank.textures
                .iter()
                .enumerate()
                .filter_map(|(index, texture)| Some((Some(index), texture.picture.as_ref()?))),
        );
        let is_big = |picture: &Picture| picture.width() > TILE_PIXELS;
        let small = pictures.iter().filter(|(_, picture)| !is_big(picture)).count() as u32;
        let count = small.next_multiple_of(4) + 4 * (pictures.len() as u32 - small);
        let cells = (1..)
            .map(|power| 1 << power)
            .find(|&cells: &u32| cells * cells >= count || cells == MOST_CELLS)
            .unwrap_or(MOST_CELLS);

        // In Z order, every four cells from a multiple of four make a square.
        let (mut picture, mut next) =
            (Picture::new(cells * TILE_PIXELS, cells * TILE_PIXELS), [0, small.next_multiple_of(4)]);
        let mut places = vec![None; bank.textures.len()];
        for (index, texture) in pictures {
            let next = &mut next[usize::from(is_big(texture))];
            let cell = (0..16).fold(IVec2::ZERO, |cell, bit| {
                cell | IVec2::new((*next >> (2 * bit) & 1) as i32, (*next >> (2 * bit + 1) & 1) as i32) << bit
            });
            *next += if is_big(texture) { 4 } else { 1 };
            if picture.copy_from(texture, cell.x as u32 * TILE_PIXELS, cell.y as u32 * TILE_PIXELS).is_ok()
                && let Some(index) = index
            {
                places[index] =
                    Some((cell.x | cell.y << 6) as u16 | if is_big(texture) { IS_BIG } else { 0 });
            }
        }
        let mut table = vec![[0; 4]; 1 << 16];
        for (entry, tile) in
            table.iter_mut().zip(&bank.tiles).filter_map(|(entry, tile)| Some((entry, tile.as_ref()?)))
        {
            let mask = tile.mask.map(|mask| {
                places[mask].map(|cell| cell | u16::from(tile.mask_rotation & 3) << 13 | HAS_MASK)
            });
            let diffuse = tile.diffuse.and_then(|diffuse| places[diffuse]).filter(|_| mask != Some(None));
            *entry = bytemuck::cast([diffuse, mask.flatten()].map(|cell| cell.unwrap_or(0).to_le()));
        }
        Self { picture, table }
    }
}

/// A magenta cross on grey, which no ground looks like.
fn placeholder() -> Picture {
    Picture::from_fn(TILE_PIXELS, TILE_PIXELS, |x, y| {
        let is_marked = x.abs_diff(y).min((x + y).abs_diff(TILE_PIXELS - 1)) < 12;
        Rgba(if is_marked { [235, 40, 200, 255] } else { [120, 110, 125, 255] })
    })
}
