//! Parses a bank file of any version that the engine reads.

use super::{BORDERS, ListedTile, Listing, TAG};
use crate::bank::{MAX_SETS, MAX_TILES, Role, Set};
use crate::formats::reader::{Reader, Result};
use crate::refuse;

const MAX_NAME_BYTES: usize = 4096;

pub fn read(bytes: &[u8]) -> Result<Listing> {
    if bytes.is_empty() || !TAG.starts_with(&bytes[..bytes.len().min(TAG.len())]) {
        refuse!("it is not a NeL bank: it does not start with the tag BANK");
    }
    Reader::parse(bytes, bank)
}

fn bank(reader: &mut Reader) -> Result<Listing> {
    reader.take(TAG.len())?;
    let version = reader.version(2..=4)?;
    let map = |reader: &mut Reader| reader.version(0..=0).and_then(|_| name(reader));
    let maps = if version >= 4 { list(reader, "displacement map", MAX_TILES, map)? } else { Vec::new() };
    if version >= 3 {
        reader.part = ("the base path", None);
        reader.records(1)?;
    }
    list(reader, "land", MAX_TILES, |reader| {
        reader.version(0..=0)?;
        reader.records(1)?;
        skip_names(reader)
    })?;
    let mut sets = list(reader, "set", MAX_SETS, set)?;
    let mut tiles = list(reader, "tile", MAX_TILES, tile)?;
    if !reader.rest.is_empty() {
        refuse!("{} bytes follow the end of the bank", reader.rest.len());
    }
    (0..).zip(&mut sets).for_each(|(number, (set, _))| claim_tiles(number, set, &mut tiles));
    // As the engine does: these are from before transitions had masks.
    for tile in tiles.iter_mut().flatten().filter(|_| version == 2) {
        if matches!(tile.role, Some((_, Role::Transition(_)))) {
            (tile.diffuse, tile.mask) = Default::default();
        }
    }
    Ok(Listing { maps, sets, tiles })
}

/// A set keeps only live tiles that have no role yet, so that lists and roles always agree.
fn claim_tiles(number: u16, set: &mut Set, tiles: &mut [Option<ListedTile>]) {
    let mut claim = |tile: u16, role| match tiles.get_mut(usize::from(tile)) {
        Some(Some(tile)) if tile.role.is_none() => {
            tile.role = Some((number, role));
            true
        }
        _ => false,
    };
    set.small.retain(|&tile| claim(tile, Role::Small));
    set.big.retain(|&tile| claim(tile, Role::Big));
    for (index, slot) in (0..).zip(&mut set.transitions) {
        *slot = slot.filter(|&tile| claim(tile, Role::Transition(index)));
    }
}

fn set(reader: &mut Reader) -> Result<(Set, [u32; 16])> {
    let version = reader.version(0..=5)?;
    // The surface number, and whether it has an up direction.
    reader.take([0, 0, 0, 0, 1, 5][version as usize])?;
    if version >= 3 {
        reader.records(1)?;
    }
    let mut maps = [0; 16];
    for map in &mut maps {
        match version {
            0 => {}
            1 => _ = reader.records(1)?,
            _ => *map = reader.u32()?,
        }
    }
    let (name, small, big) = (name(reader)?, tile_numbers(reader)?, tile_numbers(reader)?);
    let mut transitions = [None; 48];
    for slot in &mut transitions {
        let dead_bytes = 1 - reader.version(0..=1)?;
        *slot = reader.u32()?.try_into().ok();
        reader.take(dead_bytes as usize)?;
    }
    skip_names(reader)?;
    for _ in 0..BORDERS + if version == 0 { 2 } else { 0 } {
        reader.version(0..=0)?;
        reader.take(9)?;
        (0..4).try_for_each(|_| reader.records(4).map(drop))?;
    }
    Ok((Set { name, small, big, transitions, maps: Default::default() }, maps))
}

fn tile(reader: &mut Reader) -> Result<Option<ListedTile>> {
    let version = reader.version(0..=4)?;
    let (flags, is_free) = if version >= 2 {
        let (flags, group_count, free_bit) =
            (reader.u32()?, 4 * (version - 1), [8, 12, 31][version as usize - 2]);
        (flags & ((16 << group_count) - 1), flags >> free_bit & 1 == 1)
    } else {
        reader.take(version as usize)?;
        (0, reader.array()? != [0])
    };
    let (diffuse, _additive, mask) = (name(reader)?, reader.records(1)?, name(reader)?);
    Ok((!is_free).then(|| ListedTile {
        diffuse,
        mask: if version >= 2 { mask } else { String::new() },
        mask_rotation: flags as u8 & 3,
        groups: (flags >> 4) as u16,
        role: None,
    }))
}

fn list<T>(
    reader: &mut Reader,
    noun: &'static str,
    most: usize,
    item: impl Fn(&mut Reader) -> Result<T>,
) -> Result<Vec<T>> {
    let count = reader.rest.first_chunk().map_or(0, |&bytes| u32::from_le_bytes(bytes) as usize);
    reader.part = (noun, Some(0));
    if count > most {
        refuse!("it claims {count} {noun}s, and a bank has at most {most}");
    }
    reader.list(noun, |reader| item(reader))
}

fn tile_numbers(reader: &mut Reader) -> Result<Vec<u16>> {
    let numbers = reader.records(4)?.as_chunks().0.iter();
    Ok(numbers.filter_map(|&bytes| u32::from_le_bytes(bytes).try_into().ok()).collect())
}

fn skip_names(reader: &mut Reader) -> Result<()> {
    (0..reader.u32()?).try_for_each(|_| reader.records(1).map(drop))
}

/// Old banks have their names in the Windows code page.
fn name(reader: &mut Reader) -> Result<String> {
    let bytes = reader.records(1)?;
    if bytes.len() > MAX_NAME_BYTES {
        refuse!("a name is {} bytes long, and the limit is {MAX_NAME_BYTES}", bytes.len());
    }
    let legacy = |_| encoding_rs::WINDOWS_1252.decode_without_bom_handling(bytes).0;
    Ok(str::from_utf8(bytes).map_or_else(legacy, Into::into).replace(char::is_control, "_"))
}
