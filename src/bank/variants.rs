//! Cuts tiles that all join each other from one repeating swatch.
//!
//! Invariant: every side of every variant has the pixels of one shared frame. The frame holds only
//! fine detail and reaches in by a ragged few pixels, so its repeats do not add up to a grid.
//! Textures are drawn inset by half a pixel, so a tile's last column is the next one's first.

use glam::Vec3A;
use rayon::prelude::*;

use super::noise::{Dice, NOISE, SIZE, ramp};
use super::swatch::{Ends, OVERLAP, Swatch, cross_fade};
use super::{Picture, TILE_PIXELS};

const TILE: usize = TILE_PIXELS as usize;
const PERIOD: usize = TILE - 1;
/// Features wider than about twice this are broad, and the rest are detail.
const DETAIL_RADIUS: usize = 7;
/// Pixels from a side within which broad features fade to the mean, and the frame can show.
const MARGIN: usize = 16;

pub struct Cutter {
    whole: Swatch,
    broad: Swatch,
    mean: Vec3A,
    /// Detail, over one tile.
    frame: Swatch,
}

impl Cutter {
    pub fn new(whole: Swatch) -> Self {
        let (mean, broad) = (whole.mean(), whole.blurred(DETAIL_RADIUS, Ends::Repeating));
        let detail = |x: usize, y: usize| {
            let (x, y) = (x % whole.width, y % whole.height);
            whole.at(x, y) - broad.at(x, y)
        };
        let (left, top) = calmest_cross(&whole, detail);
        let repeating =
            Swatch::from_fn(PERIOD + OVERLAP, PERIOD + OVERLAP, |x, y| detail(left + x, top + y)).wrapped();
        let frame =
            Swatch::from_fn(TILE, TILE, |x, y| repeating.at((x + CROSS) % PERIOD, (y + CROSS) % PERIOD));
        Self { whole, broad, mean, frame }
    }

    /// Variants that are `tiles` wide, each with the mean colour of the swatch.
    pub fn cut(&self, tiles: usize, count: usize) -> Vec<Picture> {
        // The R2 sequence spreads the cuts evenly, so that they share as little as they can.
        let corner = |index: usize| {
            let along = |step: f32, length: usize| ((index as f32 * step).fract() * length as f32) as usize;
            (along(0.754_877_7, self.whole.width), along(0.569_840_3, self.whole.height))
        };
        let corners: Vec<_> = (tiles * count..).take(count).map(corner).collect();
        let common = (tiles == 1).then(|| self.common(&corners));
        corners.par_iter().map(|&corner| self.variant(tiles * TILE, corner, common.as_ref())).collect()
    }

    /// What the small cuts have in common by chance. Left in, it would repeat on every tile.
    fn common(&self, corners: &[(usize, usize)]) -> Swatch {
        let mut average = Swatch::from_fn(TILE, TILE, |_, _| -self.mean);
        for (y, row) in average.pixels.chunks_exact_mut(TILE).enumerate() {
            for &(left, top) in corners {
                let (source, share) =
                    (self.whole.row((top + y) % self.whole.height), 1.0 / corners.len() as f32);
                let (before_end, after_end) = row.split_at_mut(TILE.min(source.len() - left));
                before_end.iter_mut().zip(&source[left..]).for_each(|(sum, &color)| *sum += color * share);
                after_end.iter_mut().zip(source).for_each(|(sum, &color)| *sum += color * share);
            }
        }
        average.blurred(2, Ends::Mirrored)
    }

    fn variant(&self, size: usize, (left, top): (usize, usize), common: Option<&Swatch>) -> Picture {
        let mut dice = Dice::new((left * SIZE + top) as u64);
        let (noise, noise_x, noise_y) = (&NOISE.clumps, dice.below(SIZE), dice.below(SIZE));
        let columns: Vec<usize> = (0..size).map(|x| (left + x) % self.whole.width).collect();
        let depths: Vec<usize> = (0..size).map(|x| x.min(size - 1 - x)).collect();
        let fades: Vec<f32> = depths.iter().map(|&depth| ramp(0.0, MARGIN as f32, depth as f32)).collect();
        let mut colors = Vec::with_capacity(size * size);
        for y in 0..size {
            let source = (top + y) % self.whole.height;
            let (whole, broad, frame) =
                (self.whole.row(source), self.broad.row(source), self.frame.row(y % TILE));
            colors.extend(columns.iter().map(|&column| whole[column]));
            let colors = &mut colors[y * size..];
            let common = common.map_or(&[][..], |common| common.row(y));
            colors.iter_mut().zip(common).for_each(|(color, &common)| *color -= common);
            let inside = if depths[y] < MARGIN { 0..0 } else { MARGIN..size - MARGIN };
            for x in (0..inside.start).chain(inside.end..size) {
                let (color, broad) =
                    (&mut colors[x], broad[columns[x]] - common.get(x).unwrap_or(&Vec3A::ZERO));
                let depth = depths[x].min(depths[y]) as i32 as f32;
                let reach = (4.5 + 2.5 * noise.at(x + noise_x, y + noise_y)).clamp(2.0, MARGIN as f32);
                let mut detail = *color - broad;
                if depth < reach {
                    detail = cross_fade(frame[x % TILE], detail, ramp(0.0, reach, depth));
                }
                *color = self.mean + (broad - self.mean) * (fades[x] * fades[y]) + detail;
            }
        }
        let tile = Swatch { width: size, height: size, pixels: colors };
        let correction = (self.mean - tile.mean()) * (size as f32 / fades.iter().sum::<f32>()).powi(2);
        let mut picture = Picture::new(size as u32, size as u32);
        for (y, row) in picture.as_chunks_mut::<4>().0.chunks_exact_mut(size).enumerate() {
            let correction = correction * fades[y];
            for ((pixel, &color), &fade) in row.iter_mut().zip(tile.row(y)).zip(&fades) {
                *pixel = rounded(color + correction * fade);
            }
        }
        picture
    }
}

/// Where a tile's sides lie in the square that the frame is cut from: far from its blended ends.
const CROSS: usize = (PERIOD + OVERLAP) / 2;

/// The top left of a square with no stone or crack on the tile's sides, where it would repeat.
fn calmest_cross(whole: &Swatch, detail: impl Fn(usize, usize) -> Vec3A) -> (usize, usize) {
    let blot = |x: usize, y: usize| {
        let sum = detail(x - 1, y - 1) + detail(x + 1, y - 1) + detail(x - 1, y + 1) + detail(x + 1, y + 1);
        sum.length_squared().powi(2)
    };
    let mut dice = Dice::new(0);
    let candidates = (0..24).map(|_| {
        let (left, top) = (dice.below(whole.width), dice.below(whole.height));
        let steps = (OVERLAP / 2..PERIOD + OVERLAP / 2).step_by(3);
        let unrest: f32 =
            steps.map(|step| blot(left + step, top + CROSS) + blot(left + CROSS, top + step)).sum();
        (unrest, (left, top))
    });
    candidates.min_by(|a, b| a.0.total_cmp(&b.0)).map_or((0, 0), |(_, corner)| corner)
}

#[inline(always)]
fn rounded(color: Vec3A) -> [u8; 4] {
    // Adding 2^23 leaves the nearest whole number in the low bits, far faster than three casts.
    let shifted = color.max(Vec3A::ZERO).min(Vec3A::splat(255.0)) + Vec3A::splat(8_388_608.0);
    [shifted.x.to_bits() as u8, shifted.y.to_bits() as u8, shifted.z.to_bits() as u8, 255]
}
