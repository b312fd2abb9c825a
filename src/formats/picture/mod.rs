//! The images of a tile bank: DDS, TGA, PNG and JPEG in, and PNG out.

mod dds;

use std::io::Cursor;

use image::codecs::png::{CompressionType, FilterType as PngFilter, PngEncoder};
use image::imageops::FilterType;
use image::{DynamicImage, ExtendedColorType, ImageDecoder, ImageEncoder, ImageFormat, ImageReader};

use super::FormatError;
use crate::bank::{MAP_SIZE, Map, Picture, TILE_PIXELS};
use crate::refuse;

/// The better source comes first.
pub const EXTENSIONS: [&str; 5] = ["png", "tga", "dds", "jpg", "jpeg"];
const MAX_PIXELS: u64 = 8192 * 8192;

/// By its contents. TGA has no signature, so it is whatever is nothing else.
pub fn read(bytes: &[u8]) -> Result<Picture, FormatError> {
    if bytes.starts_with(dds::TAG) {
        return dds::read(bytes);
    }
    let damaged = |error| FormatError(format!("it is damaged, or no PNG, TGA, JPEG or DDS: {error}"));
    let known = |format: &ImageFormat| matches!(format, ImageFormat::Png | ImageFormat::Jpeg);
    let format = image::guess_format(bytes).ok().filter(known).unwrap_or(ImageFormat::Tga);
    let decoder = ImageReader::with_format(Cursor::new(bytes), format).into_decoder().map_err(damaged)?;
    check_size(decoder.dimensions())?;
    Ok(DynamicImage::from_decoder(decoder).map_err(damaged)?.into_rgba8())
}

fn check_size((width, height): (u32, u32)) -> Result<(), FormatError> {
    if !(1..=MAX_PIXELS).contains(&(u64::from(width) * u64::from(height))) {
        refuse!("it has {width} x {height} pixels, and an image has from one to 8192 x 8192");
    }
    Ok(())
}

/// Opaque, and `size` pixels square.
pub fn as_diffuse(mut picture: Picture, size: u32) -> Picture {
    picture.pixels_mut().for_each(|pixel| pixel[3] = 255);
    resized(picture, size)
}

/// White, with the coverage in alpha. That of an opaque picture is its grey.
pub fn as_mask(mut picture: Picture) -> Picture {
    let is_opaque = picture.pixels().all(|pixel| pixel[3] == 255);
    for pixel in picture.pixels_mut() {
        pixel.0 = [255, 255, 255, if is_opaque { grey(pixel.0) } else { pixel[3] }];
    }
    resized(picture, TILE_PIXELS)
}

pub fn as_map(picture: Picture) -> Map {
    let picture = as_diffuse(picture, MAP_SIZE as u32);
    let height = |x, y| (i16::from(grey(picture[(x as u32, y as u32)].0)) - 128).max(-127) as i8;
    std::array::from_fn(|y| std::array::from_fn(|x| height(x, y)))
}

fn grey([red, green, blue, _]: [u8; 4]) -> u8 {
    ((77 * u32::from(red) + 150 * u32::from(green) + 29 * u32::from(blue)) >> 8) as u8
}

fn resized(picture: Picture, size: u32) -> Picture {
    if picture.dimensions() == (size, size) {
        return picture;
    }
    DynamicImage::from(picture).resize_exact(size, size, FilterType::Triangle).into_rgba8()
}

pub fn write(picture: &Picture) -> Vec<u8> {
    png(picture, picture.dimensions(), ExtendedColorType::Rgba8)
}

pub fn write_map(map: &Map) -> Vec<u8> {
    let greys: Vec<u8> = map.as_flattened().iter().map(|&height| (i16::from(height) + 128) as u8).collect();
    png(&greys, (MAP_SIZE as u32, MAP_SIZE as u32), ExtendedColorType::L8)
}

pub(super) fn png(samples: &[u8], (width, height): (u32, u32), color: ExtendedColorType) -> Vec<u8> {
    let mut bytes = Vec::new();
    PngEncoder::new_with_quality(&mut bytes, CompressionType::Fast, PngFilter::Sub)
        .write_image(samples, width, height, color)
        .expect("the samples fit the size, and memory takes any write");
    bytes
}
