//! The value of a `falloff` param: a smooth curve through some points, which never overshoots them.

use glam::DVec2;

use super::path::{Path, PathPoint};

pub const MAX_FALLOFF_POINTS: usize = 32;

/// The first is the default.
pub const NAMED_FALLOFFS: [(&str, &[[f64; 2]]); 5] = [
    ("smooth", &[[0.0, 1.0], [0.2, 0.9], [0.5, 0.5], [0.8, 0.1], [1.0, 0.0]]),
    ("linear", &[[0.0, 1.0], [1.0, 0.0]]),
    ("sharp", &[[0.0, 1.0], [0.3, 0.35], [0.65, 0.06], [1.0, 0.0]]),
    ("dome", &[[0.0, 1.0], [0.5, 0.86], [0.85, 0.5], [1.0, 0.0]]),
    ("flat", &[[0.0, 1.0], [1.0, 1.0]]),
];

/// At least two points, with x rising from 0 to 1.
#[derive(Clone, Debug, PartialEq)]
pub struct Falloff(pub Vec<DVec2>);

impl Falloff {
    pub fn named(name: &str) -> Option<Self> {
        let (_, points) = NAMED_FALLOFFS.iter().find(|(known, _)| *known == name)?;
        Some(Self(points.iter().map(|&point| point.into()).collect()))
    }

    pub fn from_path(path: &Path) -> Option<Self> {
        let [run] = path.0.as_slice() else { return None };
        let points: Vec<DVec2> =
            run.iter().map(|point| point.height.is_none().then_some(point.plan)).collect::<Option<_>>()?;
        let is_valid = (2..=MAX_FALLOFF_POINTS).contains(&points.len())
            && (points[0].x, points[points.len() - 1].x) == (0.0, 1.0)
            && points.is_sorted_by(|a, b| a.x < b.x);
        is_valid.then_some(Self(points))
    }

    pub fn to_path(&self) -> Path {
        Path(vec![self.0.iter().map(|point| PathPoint::from(point.to_array())).collect()])
    }

    /// Beyond its ends it keeps their values.
    pub fn at(&self, x: f64) -> f64 {
        let (points, x) = (&self.0, x.clamp(0.0, 1.0));
        let index = points.partition_point(|point| point.x <= x).clamp(1, points.len() - 1) - 1;
        let (from, span) = (points[index], points[index + 1] - points[index]);
        let t = (x - from.x) / span.x;
        let [start, end] = [index, index + 1].map(|point| self.slope(point) * span.x / 3.0);
        let controls = [from.y, from.y + start, from.y + span.y - end, from.y + span.y];
        let weights = [(1.0 - t).powi(3), 3.0 * t * (1.0 - t).powi(2), 3.0 * t * t * (1.0 - t), t.powi(3)];
        controls.into_iter().zip(weights).map(|(control, weight)| control * weight).sum()
    }

    /// The harmonic mean of the chords on both sides is never steep enough to overshoot.
    fn slope(&self, point: usize) -> f64 {
        let [before, after] = [point.saturating_sub(1), point.min(self.0.len() - 2)].map(|from| {
            let span = self.0[from + 1] - self.0[from];
            span.y / span.x
        });
        if before * after > 0.0 { 2.0 * before * after / (before + after) } else { 0.0 }
    }
}
