//! Drumlin's own file: magic, format version, length and checksum, then the body in bincode.
//!
//! bincode does not describe itself, so each version's structs are frozen in a module of their own,
//! apart from the types in memory.

mod load;
mod save;
mod v1;

use super::FormatError;
use crate::refuse;
use crate::terrain::Terrain;

/// The line ends and the high bit show up a transfer in text mode.
const MAGIC: &[u8; 8] = b"\x89DRUM\r\n\x1a";
const VERSION: u32 = 1;
const HEADER: usize = 24;

pub fn write(terrain: &Terrain) -> Vec<u8> {
    // About what a bare patch takes.
    let mut bytes = Vec::with_capacity(HEADER + 200 * terrain.patches.len());
    bytes.resize(HEADER, 0);
    bincode::serde::encode_into_std_write(save::stored(terrain), &mut bytes, bincode::config::standard())
        .expect("plain structs encode into memory");
    let (header, body) = bytes.split_at_mut(HEADER);
    let fields: [&[u8]; 4] = [
        MAGIC,
        &VERSION.to_le_bytes(),
        &(body.len() as u64).to_le_bytes(),
        &crc32fast::hash(body).to_le_bytes(),
    ];
    header.copy_from_slice(&fields.concat());
    bytes
}

/// Adds the file's contents to `terrain`. If that was empty, ids stay as they were saved. Its bank
/// becomes the file's.
pub fn read(bytes: &[u8], terrain: &mut Terrain) -> Result<(), FormatError> {
    if bytes.is_empty() || !MAGIC.starts_with(&bytes[..bytes.len().min(MAGIC.len())]) {
        refuse!("it is not a Drumlin file: it does not start as one");
    }
    let Some((header, body)) = bytes.split_first_chunk::<HEADER>() else {
        refuse!("the file is cut off inside its header")
    };
    let field = |range: std::ops::Range<usize>| {
        header[range].iter().rev().fold(0, |value, &byte| value << 8 | u64::from(byte))
    };
    let (version, length, checksum) = (field(8..12), field(12..20), field(20..24));
    if version > VERSION.into() {
        refuse!(
            "it was saved by a newer Drumlin, in format {version}; this one reads up to format {VERSION}"
        );
    }
    if (body.len() as u64) < length {
        refuse!(
            "the file is cut off: it has {} of its {} bytes",
            bytes.len(),
            length.saturating_add(HEADER as u64)
        );
    }
    if version == 0 || body.len() as u64 != length || u64::from(crc32fast::hash(body)) != checksum {
        refuse!("the file is damaged: its contents do not match its checksum");
    }
    // Text and bytes are borrowed from the file and lists grow as they are read, so a count that
    // lies allocates nothing.
    let decoded = bincode::serde::borrow_decode_from_slice(body, bincode::config::standard());
    let loaded = decoded
        .map_err(|error| FormatError(error.to_string()))
        .and_then(|(stored, _)| load::load(stored, terrain));
    loaded.map_err(|error| FormatError(format!("the file is damaged: {error}")))
}
