//! A chunk's paint as one picture, which `ground.vert` and `ground.frag` read texel by texel.
//!
//! Two texels for each slot come first: where the patch's paint starts, or 0 for none, with its
//! orders and whether it is two-sided; then the stride of each side. Its paint is two texels a tile, as files store them, a texel
//! for each colour and, if light is shown, a texel for every four lumels.

use super::Chunk;
use crate::terrain::{PatchId, Terrain};

pub const SKIN_WIDTH: usize = 256;

/// `texels` ends on a whole row.
pub fn skin(
    terrain: &Terrain,
    chunk: &Chunk,
    mut lumels: Option<&mut dyn FnMut(PatchId) -> Vec<u8>>,
    texels: &mut Vec<[u8; 4]>,
) {
    texels.clear();
    texels.resize(2 * chunk.patches.len(), [0; 4]);
    for (slot, &patch) in chunk.patches.iter().enumerate() {
        let paint = if lumels.is_some() {
            Some(terrain.paint_or_blank(patch))
        } else {
            terrain.paint(patch).cloned()
        };
        let [low, middle, high, _] = (paint.as_ref().map_or(0, |_| texels.len()) as u32).to_le_bytes();
        let [s, t] = terrain.patches[patch].style.orders.map(|order| order.ilog2() as u8);
        (texels[2 * slot], texels[2 * slot + 1]) = (
            [low, middle, high, s | t << 4 | u8::from(terrain.is_two_sided(patch)) << 7],
            chunk.strides[slot],
        );
        let Some(paint) = paint else { continue };
        texels.extend(paint.tiles.iter().flat_map(|tile| bytemuck::cast::<_, [[u8; 4]; 2]>(tile.to_bytes())));
        texels.extend(paint.colors.iter().map(|&[red, green, blue]| [red, green, blue, 255]));
        if let Some(lumels) = &mut lumels {
            texels.extend_from_slice(lumels(patch).as_chunks().0);
        }
    }
    texels.resize(texels.len().next_multiple_of(SKIN_WIDTH), [0; 4]);
}
