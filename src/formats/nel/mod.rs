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
use crate::terrain::{Color, Source, SourcePatch};

/// A control that is within this of where import put it has not moved, in metres.
const UNMOVED: f64 = 1e-6;

fn unmoved(a: &Net, b: &Net) -> bool {
    a.controls().iter().zip(b.controls()).all(|(a, b)| a.abs_diff_eq(*b, UNMOVED))
}

/// In metres: the size of a packing step in the file that a zone came from, and the furthest that
/// import moved a control to close a gap. An export puts such controls back.
pub fn step_and_gap(source: &Source) -> Option<(f64, f64)> {
    let file = links::source_file(source).ok()?;
    let gap = |(imported, filed): (&SourcePatch, &file::FilePatch)| {
        let gaps = imported.net.minus(&file.packing.unpack(&filed.points));
        gaps.controls().iter().map(|gap| gap.length()).fold(0.0, f64::max)
    };
    Some((file.packing.scale.into(), source.patches.iter().zip(&file.patches).map(gap).fold(0.0, f64::max)))
}

/// The nearest colour that a zone can hold.
pub fn stored_color(color: Color) -> Color {
    file::color_from_565(file::color_to_565(color))
}

/// The cells that a zone file shares vertices with.
pub fn linked_cells(bytes: &[u8]) -> Option<Vec<u16>> {
    read::read(bytes).ok().map(|file| file.links.neighbours())
}
