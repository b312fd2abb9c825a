//! Samples with no header. What the length does not settle is told from the samples: read with the
//! wrong depth or byte order, terrain looks like noise.

use super::{FormatError, Number, Raster, sample_count};
use crate::{refuse, text};

const GIVE_SIZE: &str = "give `size` (--size WIDTH,HEIGHT)";
/// How many times rougher a reading must be to be ruled out.
const FAR_ROUGHER: f64 = 4.0;
/// Noise has a roughness of about 0.57.
const ROUGHEST_TERRAIN: f64 = 0.15;
const FEWEST_BYTES_TO_JUDGE: usize = 256;
const MOST_PROBES: usize = 50_000;

/// The discriminant is the bytes in a sample.
#[derive(Clone, Copy, PartialEq)]
pub enum Depth {
    Byte = 1,
    Word = 2,
    Float = 4,
}

impl Depth {
    fn name(self) -> &'static str {
        match self {
            Self::Byte => "8-bit",
            Self::Word => "16-bit",
            Self::Float => "32-bit float",
        }
    }
}

/// `depths` are those that the file's name allows.
pub fn read(bytes: &[u8], depths: &[Depth], size: Option<[usize; 2]>) -> Result<Raster, FormatError> {
    let (depth, size) = match size {
        Some(size) => (depth_for_size(bytes.len(), depths, size)?, size),
        None => square(bytes, depths)?,
    };
    sample_count(size)?;
    let [little, big] = Reading::both(bytes, depth);
    let (values, number) = match depth {
        Depth::Byte => (bytes.iter().map(|&byte| byte.into()).collect(), Number::Unsigned { bits: 8 }),
        Depth::Word => {
            let roughness = |reading: Reading| reading.roughness(1) + reading.roughness(size[0]);
            // Swapping 8 bits that were shifted to 16 only makes them smaller.
            let is_shifted = bytes.iter().step_by(2).all(|&low| low == 0);
            let swap = !is_shifted && roughness(little) > FAR_ROUGHER * roughness(big);
            let words = bytes.as_chunks().0.iter().map(|&word| u16::from_le_bytes(word));
            let values = words.map(|word| if swap { word.swap_bytes() } else { word }.into());
            (values.collect(), Number::Unsigned { bits: 16 })
        }
        Depth::Float => {
            let swap = big.likely_floats() > little.likely_floats();
            let words = bytes.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word));
            let values = words.map(|word| f32::from_bits(if swap { word.swap_bytes() } else { word }));
            (values.collect(), Number::Float)
        }
    };
    Raster::new(size, values, number)
}

fn depth_for_size(length: usize, depths: &[Depth], size: [usize; 2]) -> Result<Depth, FormatError> {
    let count = sample_count(size)?;
    if let Some(&depth) = depths.iter().find(|&&depth| count * depth as usize == length) {
        return Ok(depth);
    }
    let needs = depths.iter().map(|&depth| format!("{} bytes as {}", count * depth as usize, depth.name()));
    refuse!("{} x {} samples need {}, but it has {length} bytes", size[0], size[1], text::list(needs))
}

fn square(bytes: &[u8], depths: &[Depth]) -> Result<(Depth, [usize; 2]), FormatError> {
    let length = bytes.len();
    let side = |depth: Depth| (length / depth as usize).isqrt();
    let mut fitting = depths.to_vec();
    fitting.retain(|&depth| side(depth).pow(2) * depth as usize == length);
    let evident = if depths.len() > 1 { evident_depth(bytes) } else { None };
    let depth = match (evident, fitting.as_slice()) {
        (_, []) => refuse!("its {length} bytes make no square, and it has no header; {GIVE_SIZE}"),
        (Some(depth), _) if fitting.contains(&depth) => depth,
        (Some(depth), _) => {
            refuse!(
                "its {length} bytes look like {} samples, which make no square; {GIVE_SIZE}",
                depth.name()
            )
        }
        (None, &[only]) => only,
        (None, _) => {
            let squares = fitting.iter().map(|&depth| format!("{0} x {0} as {1}", side(depth), depth.name()));
            refuse!("its {length} bytes fit both {}; {GIVE_SIZE}", text::list(squares))
        }
    };
    Ok((depth, [side(depth); 2]))
}

/// The narrowest depth that reads smoothly. A wider one does too, as its top bits are a sample.
fn evident_depth(bytes: &[u8]) -> Option<Depth> {
    let may_be_widened = bytes.as_chunks().0.iter().all(|[first, second]| first == second);
    if bytes.len() < FEWEST_BYTES_TO_JUDGE || may_be_widened {
        return None;
    }
    let readings = [Depth::Byte, Depth::Word, Depth::Float].map(|depth| {
        let [little, big] = Reading::both(bytes, depth).map(|reading| reading.roughness(1));
        (depth, if bytes.len().is_multiple_of(depth as usize) { little.min(big) } else { f64::INFINITY })
    });
    let least = readings.iter().map(|reading| reading.1).fold(f64::INFINITY, f64::min);
    let limit = ROUGHEST_TERRAIN.min(FAR_ROUGHER * least);
    readings.into_iter().find(|&(_, roughness)| roughness <= limit).map(|(depth, _)| depth)
}

/// One way to take the bytes.
#[derive(Clone, Copy)]
struct Reading<'a> {
    bytes: &'a [u8],
    depth: Depth,
    big_endian: bool,
}

impl<'a> Reading<'a> {
    fn both(bytes: &'a [u8], depth: Depth) -> [Self; 2] {
        [false, true].map(|big_endian| Self { bytes, depth, big_endian })
    }

    fn bits(self, index: usize) -> u32 {
        let sample = self.bytes[index * self.depth as usize..][..self.depth as usize].iter();
        let append = |bits: u32, &byte: &u8| bits << 8 | u32::from(byte);
        if self.big_endian { sample.fold(0, append) } else { sample.rfold(0, append) }
    }

    /// Samples from all over the file, each with `room` more after it.
    fn probes(self, room: usize) -> impl ExactSizeIterator<Item = usize> {
        let count = (self.bytes.len() / self.depth as usize).saturating_sub(room);
        (0..count).step_by((count / MOST_PROBES) | 1)
    }

    /// The mean second difference of samples `stride` apart, as a share of all that a sample can
    /// hold. A float is taken as its bits, which grow with it.
    fn roughness(self, stride: usize) -> f64 {
        let bend = |index: usize| {
            let [before, here, after] = [0, 1, 2].map(|nth| f64::from(self.bits(index + nth * stride)));
            (before - 2.0 * here + after).abs()
        };
        let probes = self.probes(2 * stride);
        let full = probes.len().max(1) as f64 * 256f64.powi(self.depth as i32);
        probes.map(bend).sum::<f64>() / full
    }

    /// How many probes have a size that a height could have.
    fn likely_floats(self) -> usize {
        self.probes(0).filter(|&index| (1e-6..1e6).contains(&f32::from_bits(self.bits(index)).abs())).count()
    }
}
