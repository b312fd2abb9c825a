//! A sample of a material in floating-point colour, and the filters that make it repeat.

use glam::Vec3A;
use image::DynamicImage;
use image::imageops::FilterType;

use super::noise::ramp;
use super::{Picture, TILE_PIXELS};

/// Pixels over which two ends of a swatch are blended, to make it repeat.
pub const OVERLAP: usize = 32;

/// Channels run from 0 to 255.
pub struct Swatch {
    pub width: usize,
    pub height: usize,
    pub pixels: Vec<Vec3A>,
}

/// The middle of a material's picture, at the scale of tiles: its shorter side spans two.
pub fn shrunk(picture: Picture) -> Picture {
    const SHORT: u32 = 2 * TILE_PIXELS + OVERLAP as u32;
    let (width, height) = picture.dimensions();
    let short = width.min(height);
    if short == 0 {
        return Picture::new(SHORT, SHORT);
    }
    let [kept_width, kept_height] = [width, height].map(|side| side.min(2 * short));
    let [new_width, new_height] = [kept_width, kept_height].map(|side| side * SHORT / short);
    if (new_width, new_height) == (width, height) {
        return picture;
    }
    let mut picture = DynamicImage::from(picture);
    if (kept_width, kept_height) != (width, height) {
        picture =
            picture.crop_imm((width - kept_width) / 2, (height - kept_height) / 2, kept_width, kept_height);
    }
    picture.resize_exact(new_width, new_height, FilterType::CatmullRom).into_rgba8()
}

impl Swatch {
    #[inline]
    pub fn from_fn(width: usize, height: usize, mut color: impl FnMut(usize, usize) -> Vec3A) -> Self {
        let mut pixels = Vec::with_capacity(width * height);
        for y in 0..height {
            pixels.extend((0..width).map(|x| color(x, y)));
        }
        Self { width, height, pixels }
    }

    /// One that repeats, from any picture. Uneven lighting goes, since it would show every tile.
    pub fn repeating(picture: Picture) -> Self {
        let picture = shrunk(picture);
        let whole = Self::from_fn(picture.width() as usize, picture.height() as usize, |x, y| {
            let [red, green, blue, _] = picture[(x as u32, y as u32)].0.map(f32::from);
            Vec3A::new(red, green, blue)
        });
        let (mean, lighting) = (whole.mean(), whole.blurred(32, Ends::Mirrored).blurred(32, Ends::Mirrored));
        let even = Self::from_fn(whole.width, whole.height, |x, y| whole.at(x, y) - lighting.at(x, y));
        let mut swatch = even.wrapped();
        let offset = mean - swatch.mean();
        swatch.pixels.iter_mut().for_each(|pixel| *pixel += offset);
        swatch
    }

    #[inline(always)]
    pub fn at(&self, x: usize, y: usize) -> Vec3A {
        self.pixels[y * self.width + x]
    }

    #[inline]
    pub fn row(&self, y: usize) -> &[Vec3A] {
        &self.pixels[y * self.width..][..self.width]
    }

    pub fn mean(&self) -> Vec3A {
        let sum = |y| self.row(y).iter().fold(Vec3A::ZERO, |sum, &pixel| sum + pixel);
        (0..self.height).map(sum).sum::<Vec3A>() / self.pixels.len() as f32
    }

    /// Smaller by `OVERLAP`, and repeating. Its mean must be near zero.
    pub fn wrapped(&self) -> Self {
        let (width, height) = (self.width - OVERLAP, self.height - OVERLAP);
        let share = |step: usize| ramp(0.0, OVERLAP as f32, step as f32);
        let across = |x, y| {
            if x < OVERLAP {
                cross_fade(self.at(x + width, y), self.at(x, y), share(x))
            } else {
                self.at(x, y)
            }
        };
        Self::from_fn(width, height, |x, y| {
            if y < OVERLAP { cross_fade(across(x, y + height), across(x, y), share(y)) } else { across(x, y) }
        })
    }

    /// The mean of a square round each pixel.
    pub fn blurred(&self, radius: usize, ends: Ends) -> Self {
        let (columns, rows) = (ends.padded(self.width, radius), ends.padded(self.height, radius));
        let (span, mut sums) = (2 * radius, vec![Vec3A::ZERO; self.width]);
        let add = |sums: &mut [Vec3A], y: usize, sign: f32| {
            sums.iter_mut().zip(self.row(y)).for_each(|(sum, &pixel)| *sum += pixel * sign);
        };
        rows[..span].iter().for_each(|&y| add(&mut sums, y, 1.0));
        let (scale, mut pixels) = (1.0 / (span + 1).pow(2) as f32, Vec::with_capacity(self.pixels.len()));
        for (&leaving, &entering) in rows.iter().zip(&rows[span..]) {
            add(&mut sums, entering, 1.0);
            let mut sum: Vec3A = columns[..span].iter().map(|&x| sums[x]).sum();
            pixels.extend(columns.iter().zip(&columns[span..]).map(|(&leaving, &entering)| {
                let whole = sum + sums[entering];
                sum = whole - sums[leaving];
                whole * scale
            }));
            add(&mut sums, leaving, -1.0);
        }
        Self { pixels, ..*self }
    }
}

/// What lies beyond the ends of a swatch.
#[derive(Clone, Copy)]
pub enum Ends {
    Repeating,
    Mirrored,
}

impl Ends {
    /// The indices from `-margin` to `length + margin`.
    fn padded(self, length: usize, margin: usize) -> Vec<usize> {
        let inside = |index: usize| match self {
            Self::Repeating => (index + length - margin) % length,
            Self::Mirrored => length - 1 - index.abs_diff(margin).abs_diff(length - 1),
        };
        (0..length + 2 * margin).map(inside).collect()
    }
}

/// Blends two unrelated departures from a mean. A plain blend would lose contrast halfway.
#[inline(always)]
pub fn cross_fade(from: Vec3A, to: Vec3A, share: f32) -> Vec3A {
    let rest = 1.0 - share;
    (from * rest + to * share) * (1.0 / (rest * rest + share * share).sqrt())
}
