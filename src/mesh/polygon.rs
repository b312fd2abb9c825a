//! Polygons as triangles.

use glam::DVec3;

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
