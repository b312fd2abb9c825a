//! Files assembled byte by byte from the formats' layouts, with none of Drumlin's writers.

use image::{DynamicImage, ImageFormat, Rgb, RgbImage};

pub fn words(numbers: &[u32]) -> Vec<u8> {
    numbers.iter().flat_map(|number| number.to_le_bytes()).collect()
}

fn text(text: impl AsRef<[u8]>) -> Vec<u8> {
    [&words(&[text.as_ref().len() as u32]), text.as_ref()].concat()
}

fn list(items: &[Vec<u8>]) -> Vec<u8> {
    [words(&[items.len() as u32]), items.concat()].concat()
}

fn only(is_present: bool, bytes: Vec<u8>) -> Vec<u8> {
    if is_present { bytes } else { Vec::new() }
}

/// One set. Tile 0 is small, 1 big, 2 transition 5, 3 free, and 4 and up are in no set.
pub fn bank([version, set_version, tile_version]: [u8; 3], diffuse: &[&str]) -> Vec<u8> {
    let maps = ["never.tga", r"displace\bumps.tga", "level.tga"].map(|name| [vec![0], text(name)].concat());
    let land = [vec![0], text("land"), list(&[text("no such set")])].concat();
    let tile = |(number, name): (usize, &&str)| tile(tile_version, name, number == 2, number == 3);
    [
        b"\x04\0\0\0BANK".to_vec(),
        vec![version],
        only(version >= 4, list(&maps)),
        only(version >= 3, text(r"R:\tiles\")),
        list(&[land]),
        list(&[set(set_version)]),
        list(&diffuse.iter().enumerate().map(tile).collect::<Vec<_>>()),
    ]
    .concat()
}

fn set(version: u8) -> Vec<u8> {
    let transition = |index| {
        let tile = words(&[[u32::MAX, 2, 3][usize::from(index == 5) + 2 * usize::from(index == 6)]]);
        [vec![version.min(1)], tile, only(version == 0, vec![9])].concat()
    };
    let border = |pixels: u32| {
        let edge = [words(&[pixels]), vec![7; 4 * pixels as usize]].concat();
        [vec![0, 1], words(&[pixels, 1]), edge.repeat(4)].concat()
    };
    [
        vec![version],
        only(version >= 5, words(&[77])),
        only(version >= 4, vec![1]),
        only(version >= 3, text("weeds.vegetset")),
        only(version >= 2, words(&[0, 1, 2, 99, 1, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0])),
        only(version == 1, text("dead").repeat(16)),
        text(b"for\xeat"),
        // Lists name the free tile, and tiles that there are not.
        words(&[4, 3, 0, 0x1_0004, u32::MAX]),
        words(&[2, 500, 1]),
        (0..48).flat_map(transition).collect(),
        list(&[text("child")]),
        border(2),
        border(0).repeat(if version == 0 { 149 } else { 147 }),
    ]
    .concat()
}

/// It is in the first and the last group that its version has.
fn tile(version: u8, diffuse: &str, has_mask: bool, is_free: bool) -> Vec<u8> {
    let flags = |groups: u32, free: u32| words(&[if is_free { free } else { groups | 3 }]);
    let head = match version {
        0 => vec![is_free.into()],
        1 => vec![9, is_free.into()],
        2 => flags(0x90, 0x100),
        3 => flags(0x810, 0x1000),
        _ => flags(0x8010, 0x8000_0000),
    };
    [vec![version], head, text(diffuse), text("glow.tga"), text(if has_mask { "edge.tga" } else { "" })]
        .concat()
}

/// `format` is its flags, four letters, bits a pixel and four channel masks.
pub fn dds(width: u32, height: u32, format: [u32; 7], pixels: &[u8]) -> Vec<u8> {
    let head = words(&[124, 0x1007, height, width]);
    [b"DDS ", &head[..], &[0; 56], &words(&[32]), &words(&format), &[0; 20], pixels].concat()
}

pub fn dxt(kind: &[u8; 4]) -> [u32; 7] {
    [4, u32::from_le_bytes(*kind), 0, 0, 0, 0, 0]
}

/// Grey, with its bottom row first, as most tools write it.
pub fn tga(size: u8, grey: impl Fn(u8, u8) -> u8) -> Vec<u8> {
    let mut bytes = vec![0, 0, 3, 0, 0, 0, 0, 0, 0, 0, 0, 0, size, 0, size, 0, 8, 0];
    for y in (0..size).rev() {
        bytes.extend((0..size).map(|x| grey(x, y)));
    }
    bytes
}

pub fn encoded(image: impl Into<DynamicImage>, format: ImageFormat) -> Vec<u8> {
    let mut bytes = std::io::Cursor::new(Vec::new());
    image.into().write_to(&mut bytes, format).unwrap();
    bytes.into_inner()
}

pub fn plain(color: [u8; 3]) -> Vec<u8> {
    encoded(RgbImage::from_pixel(8, 8, Rgb(color)), ImageFormat::Png)
}
