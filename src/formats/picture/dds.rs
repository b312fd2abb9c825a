//! The largest level of a DDS texture: DXT1, DXT3, DXT5 or uncompressed.

use super::check_size;
use crate::bank::Picture;
use crate::formats::reader::{Reader, Result};
use crate::{refuse, text};

pub const TAG: &[u8] = b"DDS ";

const HAS_ALPHA: u32 = 0x1 | 0x2;
const IS_COMPRESSED: u32 = 0x4;
const IS_GREY: u32 = 0x2_0000;

type DecodeBlock = fn(&[u8], &mut [u8], usize);

pub fn read(bytes: &[u8]) -> Result<Picture> {
    Reader::parse(bytes, |reader| {
        reader.take(12)?;
        let (height, width) = (reader.u32()?, reader.u32()?);
        check_size((width, height))?;
        reader.take(60)?;
        let (flags, code, bits) = (reader.u32()?, reader.array::<4>()?, reader.u32()?);
        let [red, green, blue, alpha] = [reader.u32()?, reader.u32()?, reader.u32()?, reader.u32()?];
        reader.take(20)?;
        reader.part = ("the pixels", None);
        if flags & IS_COMPRESSED != 0 {
            return compressed(reader, width, height, &code);
        }
        let (green, blue) = if flags & IS_GREY != 0 { (red, red) } else { (green, blue) };
        let alpha = if flags & HAS_ALPHA != 0 { alpha } else { 0 };
        uncompressed(reader, width, height, bits, [red, green, blue, alpha])
    })
}

fn compressed(reader: &mut Reader, width: u32, height: u32, code: &[u8; 4]) -> Result<Picture> {
    let (size, decode): (usize, DecodeBlock) = match code {
        b"DXT1" => (8, bcdec_rs::bc1),
        b"DXT3" => (16, bcdec_rs::bc2),
        b"DXT5" => (16, bcdec_rs::bc3),
        _ => refuse!(
            "its compression is {}, and only DXT1, DXT3 and DXT5 are known",
            text::quoted(&String::from_utf8_lossy(code))
        ),
    };
    let [across, down] = [width, height].map(|pixels| pixels.div_ceil(4) as usize);
    let blocks = reader.take(across * down * size)?;
    let pitch = across * 16;
    let mut padded = vec![0; pitch * down * 4];
    for (index, block) in blocks.chunks_exact(size).enumerate() {
        decode(block, &mut padded[index / across * 4 * pitch + index % across * 16..], pitch);
    }
    let mut picture = Picture::new(width, height);
    for (row, padded) in picture.chunks_exact_mut(width as usize * 4).zip(padded.chunks_exact(pitch)) {
        row.copy_from_slice(&padded[..row.len()]);
    }
    Ok(picture)
}

/// `masks` are the bits of a pixel that hold each channel. A channel with none is full.
fn uncompressed(reader: &mut Reader, width: u32, height: u32, bits: u32, masks: [u32; 4]) -> Result<Picture> {
    if ![8, 16, 24, 32].contains(&bits) || masks == [0; 4] {
        refuse!("its pixels of {bits} bits are of no known kind");
    }
    let size = bits as usize / 8;
    let stored = reader.take(width as usize * height as usize * size)?;
    let mut picture = Picture::new(width, height);
    for (pixel, bytes) in picture.pixels_mut().zip(stored.chunks_exact(size)) {
        let word = bytes.iter().rev().fold(0, |word, &byte| word << 8 | u64::from(byte));
        let channel = |mask: u64| ((word & mask) * 255 + mask / 2).checked_div(mask).unwrap_or(255) as u8;
        pixel.0 = masks.map(u64::from).map(channel);
    }
    Ok(picture)
}
