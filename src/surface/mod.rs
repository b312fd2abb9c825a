//! Questions about the ground that change nothing: what is where, and what a ray hits.

mod index;
mod nearby;
mod noise;
mod pick;

pub use index::{Index, LEAF_SIZE};
pub use noise::{mix, noise};
pub use pick::{Hit, Ray};
