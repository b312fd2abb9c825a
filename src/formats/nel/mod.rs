//! NeL landscape zones: `.zone`, `.zonew` and `.zonel`, which share one layout.

mod cells;
mod export;
mod file;
mod import;
mod light;
mod links;
mod lumels;
mod packing;
mod places;
mod read;
mod write;

pub use cells::{cell_id, cell_name, cells_around};
pub use export::{Exported, export};
pub use import::{Incoming, Problem, import};
pub use light::Light;
pub use links::own_cell;

use crate::bezier::Net;
use crate::terrain::{Color, Source};

/// A control that is within this of where import put it has not moved, in metres.
const UNMOVED: f64 = 1e-6;

fn unmoved(a: &Net, b: &Net) -> bool {
    a.controls().iter().zip(b.controls()).all(|(a, b)| a.abs_diff_eq(*b, UNMOVED))
}

/// The size of a packing step in the file that a zone came from, in metres.
pub fn packing_step(source: &Source) -> Option<f64> {
    links::source_file(source).ok().map(|file| file.packing.scale.into())
}

/// The nearest colour that a zone can hold.
pub fn stored_color(color: Color) -> Color {
    file::color_from_565(file::color_to_565(color))
}

/// The cells that a zone file shares vertices with.
pub fn linked_cells(bytes: &[u8]) -> Option<Vec<u16>> {
    read::read(bytes).ok().map(|file| file.links.neighbours())
}
