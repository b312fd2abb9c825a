//! Convex polygons on the screen. Their corners run so that their area is positive.

use std::ops::Range;

use glam::{DVec2, DVec3, Vec3Swizzles};
use smallvec::SmallVec;

/// A side that a split or a clip has made.
pub const CUT: u8 = 3;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Corner {
    pub at: DVec3,
    /// Which side of its triangle runs from here to the next corner, or `CUT`.
    pub side: u8,
}

pub type Outline = SmallVec<[Corner; 4]>;

/// Each corner with the next.
#[inline]
pub fn sides(outline: &[Corner]) -> impl Iterator<Item = (Corner, Corner)> {
    (0..outline.len()).map(|at| (outline[at], outline[if at + 1 == outline.len() { 0 } else { at + 1 }]))
}

/// The part in which `value`, which is linear, is not negative.
#[inline]
pub fn keep(outline: &[Corner], value: impl Fn(DVec3) -> f64) -> Outline {
    let mut kept = Outline::new();
    let Some(first) = outline.first() else { return kept };
    let mut here = value(first.at);
    for (from, to) in sides(outline) {
        let next = value(to.at);
        // From the inner end, so that two polygons with this side get the same point.
        if here > 0.0 && next < 0.0 {
            kept.extend([
                from,
                Corner { at: from.at + (to.at - from.at) * (here / (here - next)), side: CUT },
            ]);
        } else if here < 0.0 && next > 0.0 {
            kept.push(Corner { at: to.at + (from.at - to.at) * (next / (next - here)), side: from.side });
        } else if here >= 0.0 {
            kept.push(Corner { side: if next < 0.0 { CUT } else { from.side }, ..from });
        }
        here = next;
    }
    kept
}

/// The part of `outline` that `other` covers.
pub fn overlap(outline: &[Corner], other: &[Corner]) -> Outline {
    sides(other).fold(Outline::from_slice(outline), |left, (from, to)| {
        keep(&left, |point| (to.at - from.at).xy().perp_dot((point - from.at).xy()))
    })
}

pub fn area(outline: &[Corner]) -> f64 {
    let from_first = |corner: Corner| (corner.at - outline[0].at).xy();
    sides(outline).map(|(from, to)| from_first(from).perp_dot(from_first(to))).sum::<f64>() / 2.0
}

pub fn center(outline: &[Corner]) -> DVec3 {
    outline.iter().map(|corner| corner.at).sum::<DVec3>() / outline.len() as f64
}

/// The plane of a polygon.
#[derive(Clone, Copy, Debug)]
pub struct Slope {
    origin: DVec3,
    gradient: DVec2,
}

impl Slope {
    #[inline]
    pub fn through([a, b, c]: [DVec3; 3]) -> Self {
        Self::across(a, (b - a).cross(c - a))
    }

    pub fn of(outline: &[Corner]) -> Self {
        let origin = outline[0].at;
        Self::across(origin, sides(outline).map(|(from, to)| (from.at - origin).cross(to.at - origin)).sum())
    }

    #[inline]
    fn across(origin: DVec3, normal: DVec3) -> Self {
        Self { origin, gradient: normal.xy() * (-1.0 / normal.z) }
    }

    #[inline]
    pub fn depth_at(&self, pixel: DVec2) -> f64 {
        self.origin.z + self.gradient.dot(pixel - self.origin.xy())
    }

    /// By how much depth a point is behind it.
    #[inline]
    pub fn behind(&self, point: DVec3) -> f64 {
        point.z - self.depth_at(point.xy())
    }
}

/// Calls `span` with each row, and the columns of that row whose centres a convex polygon covers. Of two
/// polygons that share a side, exactly one gets a centre that lies on it.
#[inline]
pub fn scan(points: &[DVec2], rows: Range<usize>, columns: usize, mut span: impl FnMut(usize, Range<usize>)) {
    // Most of the time that `ceil` takes without SSE4 is in cases that cannot arise here.
    let first_from = |at: f64, limit: usize| {
        let at = (at - 0.5).clamp(0.0, limit as f64);
        at as u32 as usize + usize::from(f64::from(at as u32) < at)
    };
    let (top, bottom) =
        points.iter().fold((f64::MAX, f64::MIN), |(low, high), at| (low.min(at.y), high.max(at.y)));
    let rows = first_from(top, rows.end).max(rows.start)..first_from(bottom, rows.end);
    if rows.is_empty() {
        return;
    }
    let downwards = |at: usize| {
        let (a, b) = (points[at], points[if at + 1 == points.len() { 0 } else { at + 1 }]);
        let (upper, lower) = if a.y < b.y { (a, b) } else { (b, a) };
        (upper, lower.y, (lower.x - upper.x) / (lower.y - upper.y))
    };
    let sides: SmallVec<[_; 4]> = (0..points.len()).map(downwards).collect();
    for row in rows {
        let (y, mut left, mut right) = (row as f64 + 0.5, f64::MAX, f64::MIN);
        for &(upper, _, lean) in sides.iter().filter(|(upper, end, _)| upper.y <= y && y < *end) {
            let x = upper.x + (y - upper.y) * lean;
            (left, right) = (if x < left { x } else { left }, if x > right { x } else { right });
        }
        let covered = first_from(left, columns)..first_from(right, columns);
        if !covered.is_empty() {
            span(row, covered);
        }
    }
}
