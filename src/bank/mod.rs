//! A tile bank: what the tile numbers in paint stand for.

mod generate;
mod masks;
mod materials;
mod noise;
mod relief;
mod swatch;
mod transitions;
mod variants;

use std::path::PathBuf;
use std::sync::Arc;

pub use generate::{built_in, from_materials};
pub use image::RgbaImage as Picture;
pub use swatch::shrunk;
pub use transitions::{Cover, TRANSITIONS};

/// Pixels along a texture that covers one tile. One that covers 2 x 2 has twice as many.
pub const TILE_PIXELS: u32 = 128;
pub const MAP_SIZE: usize = 32;
pub const MAX_SETS: usize = 1024;
/// Paint keeps the last 16-bit number for an empty layer.
pub const MAX_TILES: usize = u16::MAX as usize;

/// Heights in 127ths of a metre, row by row. It covers 8 x 8 tiles, and repeats.
pub type Map = [[i8; MAP_SIZE]; MAP_SIZE];

#[derive(Clone, Debug, Default)]
pub struct Bank {
    /// Where two meet, the later one lies on top.
    pub sets: Vec<Set>,
    /// By the number that paint stores. `None` is a free slot.
    pub tiles: Vec<Option<BankTile>>,
    pub textures: Vec<Texture>,
    /// The textures and maps that could not be had, each with the cause if it is not just absent.
    pub missing: Vec<String>,
    /// The files that it was read from, and the folder if it is one of materials.
    pub sources: Vec<PathBuf>,
}

/// One material.
#[derive(Clone, Debug, PartialEq)]
pub struct Set {
    pub name: String,
    /// Variants that cover one tile, and variants that cover 2 x 2.
    pub small: Vec<u16>,
    pub big: Vec<u16>,
    /// In the order of `TRANSITIONS`.
    pub transitions: [Option<u16>; 48],
    /// By displace index. `None` is flat.
    pub maps: [Option<Arc<Map>>; 16],
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct BankTile {
    /// Indices into the textures.
    pub diffuse: Option<usize>,
    pub mask: Option<usize>,
    /// Quarter turns that its mask has beyond those of its layer.
    pub mask_rotation: u8,
    /// A bit for each of 12 groups of variants.
    pub groups: u16,
    /// Its set, and what it is there. Real banks have tiles in no set.
    pub role: Option<(u16, Role)>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Role {
    Small,
    Big,
    Transition(u8),
}

#[derive(Clone, Debug)]
pub struct Texture {
    pub name: String,
    /// A square of `TILE_PIXELS`, or twice that for a big tile, with its top row first. A mask has
    /// its coverage in the alpha channel. `None` if it is missing.
    pub picture: Option<Picture>,
}

impl Bank {
    #[inline]
    pub fn tile(&self, number: u16) -> Option<&BankTile> {
        self.tiles.get(usize::from(number))?.as_ref()
    }

    #[inline]
    pub fn role(&self, number: u16) -> Option<(u16, Role)> {
        self.tile(number)?.role
    }
}
