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

/// The triangles of a polygon, which need not be convex, as indices of its corners. They face as it does.
pub fn triangulated(corners: &[DVec3]) -> Vec<[u32; 3]> {
    if corners.len() <= 3 {
        return vec![[0, 1, 2]; usize::from(corners.len() == 3)];
    }
    let spokes = || corners.iter().map(|&corner| corner - corners[0]);
    let normal: DVec3 = spokes().zip(spokes().skip(1)).map(|(from, to)| from.cross(to)).sum();
    let (across, up) = normal.normalize_or(DVec3::Z).any_orthonormal_pair();
    let mut indices: Vec<u32> = Vec::new();
    earcut::Earcut::new().earcut(spokes().map(|spoke| [spoke.dot(across), spoke.dot(up)]), &[], &mut indices);
    let facing = |&[a, b, c]: &[u32; 3]| {
        let [first, second, third] = [a, b, c].map(|at| corners[at as usize]);
        if (second - first).cross(third - first).dot(normal) < 0.0 { [a, c, b] } else { [a, b, c] }
    };
    indices.as_chunks().0.iter().map(facing).collect()
}
