//! From patches to what an engine loads: triangles within a tolerance, their textures, and height maps.
//!
//! What a patch gets depends only on the patches round it, so any part of a world can be made alone, and parts
//! meet exactly.

mod atlas;
mod borders;
mod delaunay;
mod fingerprint;
mod ground;
mod heights;
mod interior;
mod looks;
mod tessellate;

pub use atlas::{Atlas, texels, tiling_texture};
pub use fingerprint::{fingerprint, fingerprint_of_bank};
pub use heights::{Heights, Sample};
pub use looks::{Look, Splat};
pub use tessellate::{Options, tessellate};
