//! The masks of transitions: twelve ragged shapes, which turn into all 48.
//!
//! Invariant: along a side, coverage depends only on that side's code, and is the same from either
//! end. So tiles that fit join exactly at any rotations, and a near crossing hides under a far one.

use super::noise::{Dice, NOISE, SIZE, ramp};
use super::{Cover, Picture, TILE_PIXELS, TRANSITIONS};

const TILE: usize = TILE_PIXELS as usize;
/// Depth into covered ground, in tiles, is counted up to this either way: a corner's least.
const DEEP: f32 = 0.25;
/// Half the width of the blend.
const SOFT: f32 = 0.12;

/// The lowest transition that turns into this one, and by how many quarter turns.
pub fn shape_of(transition: u8) -> (u8, u8) {
    let turned_back = |turns: u8| Some((Cover::of(transition).turned((4 - turns) % 4).transition()?, turns));
    (0..4).filter_map(turned_back).min().expect("no turn leaves the table")
}

pub fn mask(transition: u8) -> Picture {
    let code = TRANSITIONS[usize::from(transition)];
    let [top, bottom, left, right] = [12, 8, 4, 0].map(|shift| side_depths(code >> shift & 15));
    let edges: [[f32; 2]; TILE] = std::array::from_fn(|step| {
        let depth = step.min(TILE - 1 - step) as f32;
        [ramp(0.0, 20.0, depth), ramp(0.0, 4.0, depth)]
    });
    let (noise, mut dice) = (&*NOISE, Dice::new(transition.into()));
    let (noise_x, noise_y) = (dice.below(SIZE), dice.below(SIZE));
    let mut picture = Picture::new(TILE_PIXELS, TILE_PIXELS);
    for (y, row) in picture.as_chunks_mut::<4>().0.chunks_exact_mut(TILE).enumerate() {
        // A Coons patch of the four sides.
        let (v, [far_y, near_y]) = (fraction(y), edges[y]);
        let between = |x: usize| top[x] + (bottom[x] - top[x]) * v;
        let (start, end) = (left[y] - between(0), right[y] - between(TILE - 1));
        for (x, pixel) in row.iter_mut().enumerate() {
            let depth = (between(x) + start + (end - start) * fraction(x)).clamp(-DEEP, DEEP);
            let ([far_x, near_x], x, y) = (edges[x], x + noise_x, y + noise_y);
            let bays = 0.06 * noise.patches.at(x, y) * far_x * far_y;
            let rags = (0.07 * noise.clumps.at(x, y) + 0.055 * noise.grain.at(x, y)) * near_x * near_y;
            // Specks in ground that is wholly one thing would stop short at the tile's sides.
            let ragged = depth + (bays + rags) * (1.0 - 0.7 * ramp(0.6 * DEEP, DEEP, depth.abs()));
            *pixel = [255, 255, 255, (ramp(-SOFT, SOFT, ragged) * 255.0 + 0.5) as u8];
        }
    }
    picture
}

/// How far each pixel of a side with this code is from its crossing; negative where not covered.
fn side_depths(code: u16) -> [f32; TILE] {
    let covered = code.count_ones() as f32 / 4.0;
    std::array::from_fn(|step| match code {
        0b0000 => -DEEP,
        0b1111 => DEEP,
        0b1000 | 0b1110 => (covered - fraction(step)).clamp(-DEEP, DEEP),
        _ => (covered - fraction(TILE - 1 - step)).clamp(-DEEP, DEEP),
    })
}

#[inline(always)]
fn fraction(step: usize) -> f32 {
    step as i32 as f32 * (1.0 / (TILE - 1) as f32)
}
