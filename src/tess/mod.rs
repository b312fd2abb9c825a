//! Patches to triangles: grids for the screen, which must be quick to redo, and adaptive
//! triangles for files, which must be few.

mod chunks;
mod grid;
mod kernel;
mod rough;
mod skin;

pub use chunks::{Chunk, Detail, Tessellation};
pub use grid::{Grid, MAX_SEGMENTS};
pub use skin::{SKIN_WIDTH, skin};
