//! Tells a library that a linker has not finished.
//!
//! Linux maps an ELF file without looking at its length, and the process dies when it touches a
//! page that is missing. Whatever is not 64-bit little-endian ELF is left to the system's loader.

const START: &[u8] = b"\x7fELF\x02\x01";
const SEGMENT_DYNAMIC: usize = 2;
const SECTION_PROGRAM: usize = 1;
const FLAG_EXECUTABLE: usize = 4;

/// A linker either appends, or makes a file of zeros and fills it in, in any order.
pub(super) fn is_unfinished(file: &[u8]) -> bool {
    let start = &file[..file.len().min(START.len())];
    is_blank(start) || START.starts_with(start) && is_whole(file) != Some(true)
}

/// `None` if some part lies past the end.
fn is_whole(file: &[u8]) -> Option<bool> {
    for (index, segment) in table(file, 32, 54)?.enumerate() {
        let contents = part(file, field::<8>(segment, 8)?, field::<8>(segment, 32)?)?;
        // A finished file may have spare segments, but not as its first.
        if index == 0 && is_blank(segment) || field::<4>(segment, 0)? == SEGMENT_DYNAMIC && is_blank(contents)
        {
            return Some(false);
        }
    }
    // The first section is always blank.
    for section in table(file, 40, 58)?.skip(1) {
        let is_code =
            field::<4>(section, 4)? == SECTION_PROGRAM && field::<8>(section, 8)? & FLAG_EXECUTABLE != 0;
        let size = if is_code { field::<8>(section, 32)? } else { 0 };
        if is_blank(section) || size > 0 && is_blank(part(file, field::<8>(section, 24)?, size)?) {
            return Some(false);
        }
    }
    Some(true)
}

/// The file's header has a table's offset at one place, and its entries' size and count at another.
fn table(file: &[u8], offset_at: usize, size_at: usize) -> Option<std::slice::Chunks<'_, u8>> {
    let (size, count) = (field::<2>(file, size_at)?, field::<2>(file, size_at + 2)?);
    Some(part(file, field::<8>(file, offset_at)?, size * count)?.chunks(size.max(1)))
}

fn field<const BYTES: usize>(bytes: &[u8], at: usize) -> Option<usize> {
    let mut padded = [0; 8];
    padded[..BYTES].copy_from_slice(part(bytes, at, BYTES)?);
    u64::from_le_bytes(padded).try_into().ok()
}

fn part(bytes: &[u8], start: usize, length: usize) -> Option<&[u8]> {
    if length == 0 { Some(&[]) } else { bytes.get(start..)?.get(..length) }
}

fn is_blank(bytes: &[u8]) -> bool {
    bytes.iter().all(|&byte| byte == 0)
}
