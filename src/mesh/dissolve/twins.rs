//! Finds the triangle across each side.

use super::{Input, NONE};

/// By triangle, and by the corner where the side starts. It is `NONE` unless exactly two triangles have
/// the side, in opposite directions.
pub(super) fn across_sides(input: &Input) -> Vec<[u32; 3]> {
    // Sides are gathered under their lower point, and sorted there, so that a wide fan costs no more.
    let mut ends = vec![0u32; input.points.len() + 1];
    for_each_side(input, |from, to, _| ends[from.min(to) as usize + 1] += 1);
    let mut total = 0;
    for end in &mut ends {
        total += *end;
        *end = total;
    }
    let mut sides = vec![(0u32, 0u32); total as usize];
    for_each_side(input, |from, to, side| {
        let end = &mut ends[from.min(to) as usize];
        sides[*end as usize] = (from.max(to), side << 1 | u32::from(from < to));
        *end += 1;
    });

    let mut across = vec![[NONE; 3]; input.triangles.len()];
    let mut start = 0;
    for end in ends {
        let of_point = &mut sides[start..end as usize];
        of_point.sort_unstable_by_key(|side| side.0);
        for shared in of_point.chunk_by(|a, b| a.0 == b.0) {
            if let &[(_, first), (_, second)] = shared
                && (first ^ second) & 1 == 1
            {
                let (first, second) = (first >> 1, second >> 1);
                across.as_flattened_mut()[first as usize] = second / 3;
                across.as_flattened_mut()[second as usize] = first / 3;
            }
        }
        start = end as usize;
    }
    across
}

/// Gives the points of each side, and its number. Triangles that use a point twice have no sides.
fn for_each_side(input: &Input, mut visit: impl FnMut(u32, u32, u32)) {
    for triangle in 0..input.triangles.len() as u32 {
        let [a, b, c] = input.points_of(triangle);
        if a != b && b != c && c != a {
            visit(a, b, 3 * triangle);
            visit(b, c, 3 * triangle + 1);
            visit(c, a, 3 * triangle + 2);
        }
    }
}
