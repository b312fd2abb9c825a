//! The `pack` charts: two triangles that make a flat, convex quad, or else one triangle.

use smallvec::smallvec;

use super::chart::{Chart, Group, flatten};
use super::surface::{NONE, Surface, sides_of};

/// The cosine of half a degree. Projecting such a fold shortens a side by 0.001 % at most.
const FLAT: f32 = 0.999_962;

pub fn charts(surface: &Surface) -> Vec<Chart> {
    let mut partners = vec![NONE; surface.triangles.len()];
    let mut join = |side: u32, only_longest: bool| {
        let Some(twin) = surface.twin(side).filter(|&twin| twin > side) else { return };
        let (own, other) = (side / 3, twin / 3);
        if partners[own as usize] == NONE
            && partners[other as usize] == NONE
            && surface.normals[own as usize].dot(surface.normals[other as usize]) >= FLAT
            && (!only_longest || (surface.longest_side(own), surface.longest_side(other)) == (side, twin))
            && is_diagonal(surface, side, twin)
        {
            (partners[own as usize], partners[other as usize]) = (other, own);
        }
    };
    // The longest sides go first, so that a grid falls into its squares and not into parallelograms.
    for only_longest in [true, false] {
        surface.solid().flat_map(sides_of).for_each(|side| join(side, only_longest));
    }

    let normal = |triangle: u32| surface.normals[triangle as usize].as_dvec3();
    let group = |own: u32| match partners[own as usize] {
        NONE => Some(Group { triangles: smallvec![own], direction: normal(own).normalize() }),
        other => (own < other).then(|| Group {
            triangles: smallvec![own, other],
            direction: (normal(own) + normal(other)).normalize(),
        }),
    };
    flatten(surface, surface.solid().filter_map(group).collect())
}

/// Whether the ends of the side lie on either hand of the line between the two far corners.
fn is_diagonal(surface: &Surface, side: u32, twin: u32) -> bool {
    let [own, other] = [side, twin].map(|side| surface.corners(side / 3)[(side as usize + 2) % 3]);
    let [start, end] = surface.ends(side).map(|end| (other - own).cross(end - own));
    start.dot(end) < 0.0
}
