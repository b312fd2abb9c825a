//! NeL tile banks: `.bank`, which holds the names of textures and not their pixels.

mod read;
mod write;

pub use read::read;
pub use write::write;

use crate::bank::{Role, Set};

/// Its length, then its letters.
const TAG: &[u8] = b"\x04\0\0\0BANK";
/// Copies of image edges in each set, which only NeL's own tile editor uses.
const BORDERS: usize = 148;

#[derive(Debug)]
pub struct Listing {
    /// The files of displacement maps. Entry 0 is flat, whatever it names.
    pub maps: Vec<String>,
    /// Each with no maps loaded, and with the entry of `maps` for each displace index.
    pub sets: Vec<(Set, [u32; 16])>,
    pub tiles: Vec<Option<ListedTile>>,
}

/// A name is a Windows path, or empty for none.
#[derive(Debug)]
pub struct ListedTile {
    pub diffuse: String,
    pub mask: String,
    pub mask_rotation: u8,
    pub groups: u16,
    pub role: Option<(u16, Role)>,
}
