//! Baked sunlight as a zone stores it: 4 x 4 lumels a tile, in two levels and sixteen 3-bit codes.

use glam::{DVec3, Vec4};

use crate::bezier::Net;

/// Towards the sun, and the lumel of ground that faces it. They fit the lit zones of NeL's
/// Snowballs landscape best.
const SUN: DVec3 = DVec3::Z;
const SUN_LEVEL: f64 = 200.0;

/// Where a tile's lumels lie across it.
const CENTERS: Vec4 = Vec4::new(0.125, 0.375, 0.625, 0.875);

/// Encoded lumels for N·L, with no shadows. It is taken at the corners of tiles and blended
/// between them, which takes a fourteenth of the normals.
pub fn sunlit(net: &Net, orders: [u8; 2]) -> Vec<u8> {
    let mut corners = [0.0; 17 * 17];
    net.visit_normals(orders, |index, normal| corners[index] = (SUN_LEVEL * normal.dot(SUN).max(0.0)) as f32);
    let [s, t] = orders.map(usize::from);
    let mut bytes = Vec::with_capacity(8 * s * t);
    for first in (0..t).flat_map(|v| (0..s).map(move |u| v * (s + 1) + u)) {
        let [top, bottom] =
            [first, first + s + 1].map(|left| corners[left] + (corners[left + 1] - corners[left]) * CENTERS);
        bytes.extend(encode(CENTERS.to_array().map(|down| top + (bottom - top) * down)));
    }
    bytes
}

fn encode(rows: [Vec4; 4]) -> [u8; 8] {
    // From the brighter level to the darker, in sevenths.
    const CODES: [u64; 8] = [0, 2, 3, 4, 5, 6, 7, 1];
    let [a, b, c, d] = rows;
    let bright = (a.max(b).max(c.max(d)).max_element() + 0.5) as u8;
    let dark = (a.min(b).min(c.min(d)).min_element() + 0.5) as u8;
    let mut bits = u64::from(bright) << 56 | u64::from(dark) << 48;
    if bright > dark {
        let per_level = 7.0 / f32::from(bright - dark);
        let mut codes = 0;
        for row in rows {
            for sevenths in ((f32::from(bright) - row) * per_level + 0.5).to_array() {
                codes = codes << 3 | CODES[usize::from(sevenths as u8).min(7)];
            }
        }
        bits |= codes;
    }
    bits.to_be_bytes()
}

/// The whole patch's lumels, row by row with s varying fastest.
pub fn decode(bytes: &[u8], orders: [u8; 2]) -> Vec<u8> {
    let [s, t] = orders.map(usize::from);
    let mut lumels = vec![0; 16 * s * t];
    for (tile, &block) in bytes.as_chunks::<8>().0.iter().take(s * t).enumerate() {
        let (levels, codes) = (levels(block[0], block[1]), u64::from_be_bytes(block));
        let first = 16 * s * (tile / s) + 4 * (tile % s);
        for index in 0..16 {
            lumels[first + 4 * s * (index / 4) + index % 4] =
                levels[(codes >> (45 - 3 * index) & 7) as usize];
        }
    }
    lumels
}

/// What each code stands for.
fn levels(a: u8, b: u8) -> [u8; 8] {
    let mix = |weight: u32| ((u32::from(a) * weight + u32::from(b) * (256 - weight)) >> 8) as u8;
    if a > b {
        [a, b, mix(219), mix(183), mix(146), mix(110), mix(73), mix(37)]
    } else {
        [a, b, mix(205), mix(154), mix(102), mix(51), 0, 255]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn both_kinds_of_block_decode_to_their_place_in_the_patch() {
        // The codes 0 to 7, twice.
        let block = |a, b| [a, b, 0x05, 0x39, 0x77, 0x05, 0x39, 0x77];
        let lumels =
            decode([block(128, 0), block(0, 128), [9, 9, 0, 0, 0, 0, 0, 0], [0; 8]].as_flattened(), [2, 2]);
        assert_eq!(lumels[..8], [128, 0, 109, 91, 0, 128, 25, 51]);
        assert_eq!(lumels[8..16], [73, 55, 36, 18, 77, 102, 0, 255]);
        assert_eq!(lumels[56..], [9, 9, 9, 9, 0, 0, 0, 0]);
    }
}
