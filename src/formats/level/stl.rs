//! Binary STL, Z up, as printers and most readers expect.

use super::Part;

pub fn write(parts: &[Part]) -> Vec<u8> {
    let mut out = format!("{:80}", "Drumlin terrain: metres, Z up").into_bytes();
    out.extend((parts.iter().map(|part| part.mesh.triangles.len()).sum::<usize>() as u32).to_le_bytes());
    for [a, b, c] in
        parts.iter().flat_map(|part| part.mesh.triangles.iter().map(|&own| part.mesh.positions_of(own)))
    {
        let vectors = [(b - a).cross(c - a).normalize_or_zero(), a, b, c];
        out.extend(vectors.iter().flat_map(|vector| vector.as_vec3().to_array()).flat_map(f32::to_le_bytes));
        out.extend([0; 2]);
    }
    out
}
