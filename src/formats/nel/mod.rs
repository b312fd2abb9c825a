//! NeL landscape zones: `.zone`, `.zonew` and `.zonel`, which share one layout.

mod export;
mod file;
mod import;
mod links;
mod packing;
mod read;
mod write;

pub use export::{Exported, export};
pub use import::{Incoming, Problem, import};

/// The name of a 160 m cell: its row from 1, then its column as two letters.
pub fn cell_name(id: u16) -> String {
    let [row, column] = id.to_be_bytes();
    format!("{}_{}{}", u16::from(row) + 1, char::from(b'A' + column / 26), char::from(b'A' + column % 26))
}

pub fn cell_id(name: &str) -> Option<u16> {
    let (row, letters) = name.split_once('_')?;
    let row = u8::try_from(row.parse::<u16>().ok()?.checked_sub(1)?).ok()?;
    let [high @ b'A'..=b'Z', low @ b'A'..=b'Z'] = *letters.to_ascii_uppercase().as_bytes() else {
        return None;
    };
    let column = u8::try_from(u16::from(high - b'A') * 26 + u16::from(low - b'A')).ok()?;
    Some(u16::from_be_bytes([row, column]))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_and_ids_of_cells() {
        assert_eq!(cell_name(1036), "5_AM");
        assert_eq!(cell_id("5_am"), Some(1036));
        assert_eq!(cell_id("256_JV"), Some(u16::MAX));
        assert_eq!(["0_AA", "257_AA", "1_JW", "5_A", "hill"].map(cell_id), [None; 5]);
    }
}
