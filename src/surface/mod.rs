//! Questions about the ground that change nothing: what is where, and what a ray hits.

pub mod compare;
mod index;
mod lattice;
mod links;
mod nearby;
mod nearest;
mod noise;
mod pick;
mod plan;
mod plumb;
mod relief;
mod spread;

pub use index::{Index, LEAF_SIZE};
pub use lattice::{LOCKED, Lattice, index_on_side};
pub use links::Step;
pub use noise::{noise, noise_at_each};
pub use pick::{Hit, Ray};
pub use plan::Plan;
pub use plumb::{visit_heights, visit_places};
pub use relief::{PatchRelief, Relief};
pub use spread::{clusters, tiles_near, turns};
