//! Where a patch lies over the points of a square grid.

use glam::{DMat2, DVec2, Vec3Swizzles};

use crate::bezier::{self, Net};

/// In cells, and in s and t.
const SLACK: f64 = 1e-7;

/// Visits each point with whole x and y, below `size`, that the patch is over, with the patch's z
/// there. A patch that folds over gives one of its sheets.
pub fn visit_heights(net: &Net, size: [usize; 2], mut visit: impl FnMut([usize; 2], f64)) {
    visit_places(net, size, |at, _, height| visit(at, height))
}

/// The same, with the s and t there.
#[inline]
pub fn visit_places(net: &Net, size: [usize; 2], mut visit: impl FnMut([usize; 2], DVec2, f64)) {
    let (bounds, origin) = (net.bounds().grown(SLACK), net.corner(0).xy());
    let [columns, rows] = [0, 1]
        .map(|axis| bounds.min[axis].ceil() as usize..((bounds.max[axis] + 1.0) as usize).min(size[axis]));
    let span = DMat2::from_cols(net.corner(3).xy() - origin, net.corner(1).xy() - origin);
    let is_even = (0..16).all(|slot| {
        let place = DVec2::new(f64::from(slot / 4), f64::from(slot % 4)) / 3.0;
        net.controls()[slot as usize].xy().abs_diff_eq(origin + span * place, SLACK)
    });
    let (unspan, heights) =
        (span.inverse(), net.0.map(|row| glam::DVec4::from(row.map(|control| control.z))));
    for (column, row) in rows.flat_map(|row| columns.clone().map(move |column| (column, row))) {
        let target = DVec2::new(column as f64, row as f64);
        let guess = unspan * (target - origin);
        let place = if is_even { Some(guess) } else { newton(net, target, guess) };
        if let Some(place) = place.filter(|place| (*place - 0.5).abs().cmple(DVec2::splat(0.5 + SLACK)).all())
        {
            let ([a, b, c, d], along_t) = (bezier::weights(place.x), bezier::weights(place.y));
            visit(
                [column, row],
                place.clamp(DVec2::ZERO, DVec2::ONE),
                (heights[0] * a + heights[1] * b + heights[2] * c + heights[3] * d).dot(along_t.into()),
            );
        }
    }
}

fn newton(net: &Net, target: DVec2, guess: DVec2) -> Option<DVec2> {
    let mut place = guess.clamp(DVec2::ZERO, DVec2::ONE);
    for _ in 0..10 {
        let miss = net.point(place.x, place.y).xy() - target;
        if miss.length() < 1e-5 {
            return Some(place);
        }
        let (along_s, along_t) = net.derivatives(place.x, place.y);
        place -= DMat2::from_cols(along_s.xy(), along_t.xy()).inverse() * miss;
    }
    None
}
