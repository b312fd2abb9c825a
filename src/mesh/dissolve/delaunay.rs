//! Flips inner edges towards the Delaunay triangulation (Lawson), which has the fewest thin triangles.
//! That also removes the slivers between points that are in line but for rounding.

use glam::I64Vec2;

use super::NONE;
use super::sweep::{Filling, turn};

pub(super) fn improve(places: &[I64Vec2], filling: &mut Filling, mut flips: usize) {
    let (corners, twins) = (filling.triangles.as_flattened_mut(), &mut filling.twins);
    let next = |side: usize| if side % 3 == 2 { side - 2 } else { side + 1 };
    let mut doubtful = Vec::new();
    for start in 0..twins.len() {
        // Taking each edge from its later triangle follows the sweep, so the mesh behind is good already.
        if (twins[start] as usize) < start {
            doubtful.push(start);
        }
        while let Some(ab) = doubtful.pop() {
            if twins[ab] == NONE {
                continue;
            }
            let ba = twins[ab] as usize;
            let (bc, ad) = (next(ab), next(ba));
            let (ca, db) = (next(bc), next(ad));
            let [a, b, c, d] = [ab, ba, ca, db].map(|side| corners[side]);
            let is_better = is_in_circle([a, b, c, d].map(|corner| places[corner as usize]))
                && turn(places, [d, b, c]).is_gt()
                && turn(places, [c, a, d]).is_gt();
            if !is_better {
                continue;
            }
            if flips == 0 {
                return;
            }
            flips -= 1;
            (corners[ab], corners[ba]) = (d, c);
            for (side, twin) in [(ab, twins[db]), (ba, twins[ca]), (ca, db as u32)] {
                twins[side] = twin;
                if twin != NONE {
                    twins[twin as usize] = side as u32;
                }
            }
            doubtful.extend([ab, bc, ba, ad]);
        }
    }
}

/// Whether `d` is clearly inside the circle through the others, so that rounding never flips an edge back.
fn is_in_circle([a, b, c, d]: [I64Vec2; 4]) -> bool {
    let [a, b, c] = [a, b, c].map(|corner| (corner - d).as_dvec2());
    let (mut sum, mut size) = (0.0, 0.0);
    for (own, first, second) in [(a, b, c), (b, c, a), (c, a, b)] {
        let (plus, minus) = (first.x * second.y, first.y * second.x);
        sum += own.length_squared() * (plus - minus);
        size += own.length_squared() * (plus.abs() + minus.abs());
    }
    sum > 1e-12 * size
}
