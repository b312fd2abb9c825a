//! Square maps, in the formats that engines import.

use std::io::Cursor;

use exr::prelude::{Encoding, Image, SpecificChannels, WritableImage};

use super::FormatError;
use crate::formats::picture::png;
use crate::refuse;

/// Row by row.
pub enum Samples {
    Grey(Vec<u8>),
    Rgba(Vec<[u8; 4]>),
    Deep(Vec<u16>),
    Float(Vec<f32>),
}

pub fn write(samples: &Samples, side: usize, extension: &str) -> Result<Vec<u8>, FormatError> {
    use image::ExtendedColorType::{L8, L16, Rgba8};
    let (size, mut out) = ((side as u32, side as u32), Cursor::new(Vec::new()));
    let failed = |error: &dyn std::error::Error| FormatError(error.to_string());
    match (samples, extension.to_lowercase().as_str()) {
        (Samples::Grey(samples), "png") => return Ok(png(samples, size, L8)),
        (Samples::Rgba(samples), "png") => return Ok(png(samples.as_flattened(), size, Rgba8)),
        (Samples::Deep(samples), "png") => return Ok(png(bytemuck::cast_slice(samples), size, L16)),
        (Samples::Deep(samples), "raw" | "r16") => {
            return Ok(samples.iter().flat_map(|sample| sample.to_le_bytes()).collect());
        }
        (Samples::Float(samples), "tif" | "tiff") => {
            let written = tiff::encoder::TiffEncoder::new(&mut out).and_then(|mut encoder| {
                encoder.write_image::<tiff::encoder::colortype::Gray32Float>(size.0, size.1, samples)
            });
            written.map_err(|error| failed(&error))?
        }
        (Samples::Float(samples), "exr") => {
            let channels = SpecificChannels::rgb(|at: exr::math::Vec2<usize>| {
                <(f32, f32, f32)>::from([samples[at.y() * side + at.x()]; 3])
            });
            Image::from_encoded_channels((side, side), Encoding::SMALL_LOSSLESS, channels)
                .write()
                .non_parallel()
                .to_buffered(&mut out)
                .map_err(|error| failed(&error))?
        }
        (_, other) => refuse!("that map cannot be written as .{other}"),
    }
    Ok(out.into_inner())
}
