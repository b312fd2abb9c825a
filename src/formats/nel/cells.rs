//! NeL's grid: 256 x 256 cells of 160 m, east and south of the origin. A cell's id is its zone's.

use glam::{DVec2, DVec3};

pub const CELL_SIZE: f64 = 160.0;

/// Its row from 1, then its column as two letters.
pub fn cell_name(id: u16) -> String {
    let [row, column] = id.to_be_bytes();
    format!("{}_{}{}", u16::from(row) + 1, char::from(b'A' + column / 26), char::from(b'A' + column % 26))
}

pub fn cell_id(name: &str) -> Option<u16> {
    let (row, column) = row_and_column(name)?;
    Some(u16::from_be_bytes([u8::try_from(row.checked_sub(1)?).ok()?, u8::try_from(column).ok()?]))
}

/// It has the form of a cell's name, but there is no such cell.
pub fn is_off_grid(name: &str) -> bool {
    row_and_column(name).is_some() && cell_id(name).is_none()
}

fn row_and_column(name: &str) -> Option<(u64, u16)> {
    let (digits, letters) = name.split_once('_')?;
    // The game looks for 5_AM, and would not find 05_AM.
    let row = digits.parse::<u64>().ok().filter(|row| row.to_string() == digits)?;
    let [high @ b'A'..=b'Z', low @ b'A'..=b'Z'] = *letters.to_ascii_uppercase().as_bytes() else {
        return None;
    };
    Some((row, u16::from(high - b'A') * 26 + u16::from(low - b'A')))
}

/// How far a point lies outside a cell, along the axis on which that is further.
pub fn overhang(id: u16, point: DVec3) -> f64 {
    let [row, column] = id.to_be_bytes().map(f64::from);
    let center = DVec2::new(column + 0.5, -row - 0.5) * CELL_SIZE;
    ((point.truncate() - center).abs().max_element() - CELL_SIZE / 2.0).max(0.0)
}

/// The cell, and the up to eight that touch it.
pub fn cells_around(id: u16) -> impl Iterator<Item = u16> {
    let [rows, columns] = id.to_be_bytes().map(|at| at.saturating_sub(1)..=at.saturating_add(1));
    rows.flat_map(move |row| columns.clone().map(move |column| u16::from_be_bytes([row, column])))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_and_ids_of_cells() {
        assert_eq!(cell_name(1036), "5_AM");
        assert_eq!(cell_id("5_am"), Some(1036));
        assert_eq!(cell_id("256_JV"), Some(u16::MAX));
        let names = ["0_AA", "257_AA", "1_JW", "5_A", "05_AM", "hill"];
        assert_eq!(names.map(cell_id), [None; 6]);
        assert_eq!(names.map(is_off_grid), [true, true, true, false, false, false]);
    }
}
