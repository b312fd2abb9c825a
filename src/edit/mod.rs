//! The primitives that change a terrain. They keep invariants and make no decisions: which
//! elements, how far and in what order is up to the op that calls them.
//!
//! A primitive that refuses may leave its terrain half changed, so callers work on a clone.

mod assemble;
mod build;
mod colors;
mod copy;
mod cuts;
mod delta;
mod fit;
mod layers;
mod merge;
mod orders;
mod orient;
mod separate;
mod settle;
mod sheets;
mod split;
mod tiles;

pub use assemble::{Assembly, Side};
pub use build::{FLATNESS, Sum, add_edge, add_vertex, fitting_type, place, set_manual, unbind};
pub use colors::{color_fault, write_colors};
pub use copy::copy;
pub use cuts::{Cut, Cuts};
pub use delta::{BATCH, Deltas, Written, write_delta};
pub use fit::{Fitted, Fitter, Region, System, residual};
pub use layers::{add_layer, find_layer, merge_layer, remove_layer};
pub use merge::merge;
pub use orders::resample;
pub use orient::{flip, turn};
pub use separate::{Copies, separate};
pub use settle::{drop_unused, settle};
pub use sheets::{push_ghost, set_lattice_attribute};
pub use split::{Split, split};
pub use tiles::{
    Choice, FaultKind, Look, Material, PaintFault, Wish, corner_sets, lay_tiles, mend_tiles, tile_faults,
};
