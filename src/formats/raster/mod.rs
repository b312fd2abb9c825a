//! Heightmaps and grey images. Each decoder gives one number a pixel, with NaN for a void, and
//! what is common to them all is settled here.

mod exr;
mod geotiff;
mod png;
mod raw;
mod sample;
mod tiff;
mod voids;
mod write;

pub use write::{Samples, write};

use std::fmt::Display;
use std::ops::RangeInclusive;

use super::FormatError;
use crate::{refuse, text};

pub const EXTENSIONS: &[&str] = &["png", "r16", "raw", "r32", "r8", "tif", "tiff", "exr"];

const LARGEST_SQUARE: usize = 8193;
const MOST_SAMPLES: usize = LARGEST_SQUARE * LARGEST_SQUARE;
/// Many programs mark a void with the largest float of either sign, and do not say so.
const LARGEST_VALUE: f32 = 1e30;
const CUSTOMARY_VOID: f32 = -9999.0;
/// Filters and erosion leave a normalised map a little outside 0 to 1.
const NORMALISED: RangeInclusive<f64> = -0.1..=1.1;

#[derive(Clone, Debug, PartialEq)]
pub struct Raster {
    pub width: usize,
    pub height: usize,
    /// Row by row, north row first, as stored, except that a GeoTIFF's own units become metres.
    /// Always finite: voids are filled smoothly from their surroundings.
    pub values: Vec<f32>,
    /// Empty if there are none; else one for each value.
    pub voids: Vec<bool>,
    /// The least and greatest value that is not a void.
    pub range: [f64; 2],
    /// The value that stands for white; `None` if the values are metres.
    pub white: Option<f64>,
    /// The step between values that the file can hold; 0 for floats of 32 bits or more.
    pub step: f64,
    /// Metres between columns and between rows, if the file says.
    pub spacing: Option<[f64; 2]>,
}

/// `extension` is in any letter case. `size` is the width and height, for headerless files only.
pub fn read(bytes: &[u8], extension: &str, size: Option<[usize; 2]>) -> Result<Raster, FormatError> {
    use raw::Depth::{Byte, Float, Word};
    if bytes.is_empty() {
        refuse!("the file is empty");
    }
    match extension.to_ascii_lowercase().as_str() {
        "r8" => raw::read(bytes, &[Byte], size),
        "r16" => raw::read(bytes, &[Word], size),
        "r32" => raw::read(bytes, &[Float], size),
        "raw" => raw::read(bytes, &[Byte, Word, Float], size),
        other if !EXTENSIONS.contains(&other) => {
            refuse!(
                "{} is not a kind of image; the kinds are {}",
                text::quoted(other),
                text::list(EXTENSIONS)
            )
        }
        _ => match bytes {
            [0x89, b'P', b'N', b'G', ..] => png::read(bytes),
            [b'I', b'I', ..] | [b'M', b'M', ..] => tiff::read(bytes),
            [0x76, 0x2f, 0x31, 0x01, ..] => exr::read(bytes),
            _ => refuse!("it is not a PNG, TIFF or EXR image, whatever its name says"),
        },
    }
}

fn damaged(cause: impl Display) -> FormatError {
    FormatError(format!("the image is cut off or damaged ({cause})"))
}

fn unsupported(cause: impl Display) -> FormatError {
    FormatError(format!("this kind of image cannot be read ({cause}); save it as 16-bit or float grey"))
}

fn sample_count([width, height]: [usize; 2]) -> Result<usize, FormatError> {
    if width < 2 || height < 2 {
        refuse!("it is {width} x {height} samples, but at least 2 x 2 are needed");
    }
    match width.checked_mul(height) {
        Some(count) if count <= MOST_SAMPLES => Ok(count),
        _ => refuse!(
            "it is {width} x {height} samples, more than the limit of {LARGEST_SQUARE} x {LARGEST_SQUARE} \
             in all; crop it or scale it down"
        ),
    }
}

/// What one channel of an image does to its grey.
#[derive(Clone, Copy)]
enum Band {
    /// Counted from 0, in the order in which they are blended.
    Colour(u8),
    Alpha,
}

impl Band {
    /// Each band that matters, with its place in a pixel.
    fn places(colours: u8, alpha: Option<usize>) -> Vec<(usize, Self)> {
        let colours = (0..colours).map(|nth| (nth.into(), Self::Colour(nth)));
        colours.chain(alpha.map(|place| (place, Self::Alpha))).collect()
    }

    /// `greys` start as zeros.
    fn blend(self, greys: &mut [f32], samples: impl Iterator<Item = f32>) {
        let pairs = greys.iter_mut().zip(samples);
        match self {
            Self::Colour(0) => pairs.for_each(|(grey, sample)| *grey += sample),
            // Unlike a sum, a running mean is exact where the channels are equal.
            Self::Colour(nth) => {
                pairs.for_each(|(grey, sample)| *grey += (sample - *grey) / f32::from(nth + 1))
            }
            Self::Alpha => pairs.filter(|(_, alpha)| *alpha == 0.0).for_each(|(grey, _)| *grey = f32::NAN),
        }
    }
}

/// How a file stores a sample.
#[derive(Clone, Copy, PartialEq)]
enum Number {
    Unsigned { bits: u8 },
    Signed,
    Half,
    Float,
}

impl Raster {
    fn new([width, height]: [usize; 2], mut values: Vec<f32>, number: Number) -> Result<Self, FormatError> {
        let (mut least, mut greatest, mut has_voids) = (f32::INFINITY, f32::NEG_INFINITY, false);
        for value in &mut values {
            if value.abs() <= LARGEST_VALUE && *value != CUSTOMARY_VOID {
                least = if *value < least { *value } else { least };
                greatest = if *value > greatest { *value } else { greatest };
            } else {
                (*value, has_voids) = (f32::NAN, true);
            }
        }
        if least > greatest {
            refuse!("it holds no height: every sample is transparent or marked as having no data");
        }
        let range = [least, greatest].map(f64::from);
        let white = match number {
            Number::Unsigned { bits } => Some(2f64.powi(bits.into()) - 1.0),
            Number::Signed => None,
            Number::Half | Number::Float => range.iter().all(|end| NORMALISED.contains(end)).then_some(1.0),
        };
        let step = match number {
            Number::Unsigned { bits: 16 } => widened_step(&values),
            Number::Unsigned { .. } | Number::Signed => 1.0,
            Number::Half => half_step(range[1].max(-range[0])),
            Number::Float => 0.0,
        };
        let voids = if has_voids { voids::fill(&mut values, width) } else { Vec::new() };
        Ok(Self { width, height, values, voids, range, white, step, spacing: None })
    }
}

/// 8 bits become 16 by repeating the byte or by shifting it, and keep their terraces.
fn widened_step(values: &[f32]) -> f64 {
    let divides_all = |step: u16| values.iter().all(|&value| (value as u16).is_multiple_of(step));
    [257, 256].into_iter().find(|&step| divides_all(step)).map_or(1.0, f64::from)
}

/// The widest gap between 16-bit floats up to `magnitude`.
fn half_step(magnitude: f64) -> f64 {
    (magnitude.log2().ceil() - 11.0).max(-24.0).exp2()
}
