//! A triangle mesh, as exporters take it.

use glam::{DVec3, Vec3};

/// Z up, in metres. Triangles run anticlockwise seen from the front.
#[derive(Clone, Debug, Default)]
pub struct Mesh {
    pub name: String,
    /// Each point of the surface once.
    pub points: Vec<DVec3>,
    pub corners: Vec<Corner>,
    /// Indices into `corners`.
    pub triangles: Vec<[u32; 3]>,
}

/// A point with a normal. A point on a crease has one for each side.
#[derive(Clone, Copy, Debug)]
pub struct Corner {
    pub point: u32,
    pub normal: Vec3,
}

/// Turns Z up into Y up. It is a rotation, so front faces stay in front.
pub fn y_up<T: Copy + std::ops::Neg<Output = T>>([x, y, z]: [T; 3]) -> [T; 3] {
    [x, z, -y]
}
