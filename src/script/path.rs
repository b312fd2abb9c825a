//! The value of a `path` param: a stroke, or the points of a curve.

use std::fmt;
use std::str::FromStr;

use glam::{DVec2, DVec3};

use crate::terrain::MAX_COORDINATE;
use crate::text;

pub const MAX_PATH_POINTS: usize = 100_000;

/// Runs of points. The pen is lifted between runs.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Path(pub Vec<Vec<PathPoint>>);

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct PathPoint {
    pub plan: DVec2,
    /// Without one, the point is on the ground.
    pub height: Option<f64>,
}

impl From<DVec3> for PathPoint {
    fn from(point: DVec3) -> Self {
        Self { plan: point.truncate(), height: Some(point.z) }
    }
}

impl From<[f64; 2]> for PathPoint {
    fn from(plan: [f64; 2]) -> Self {
        Self { plan: plan.into(), height: None }
    }
}

impl PathPoint {
    pub fn numbers(self) -> Vec<f64> {
        self.plan.to_array().into_iter().chain(self.height).collect()
    }
}

impl Path {
    pub fn is_in_range(&self) -> bool {
        let points = || self.0.iter().flatten();
        points().count() <= MAX_PATH_POINTS
            && points().flat_map(|point| point.numbers()).all(|number| number.abs() <= MAX_COORDINATE)
    }
}

impl fmt::Display for Path {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let point =
            |point: &PathPoint| point.numbers().iter().map(f64::to_string).collect::<Vec<_>>().join(",");
        let runs: Vec<String> =
            self.0.iter().map(|run| run.iter().map(point).collect::<Vec<_>>().join(" ")).collect();
        out.write_str(&runs.join(" / "))
    }
}

/// Commas join numbers, spaces or semicolons part points, and a slash parts runs.
impl FromStr for Path {
    type Err = ();

    fn from_str(typed: &str) -> Result<Self, ()> {
        let point = |word: &str| {
            let in_space = text::numbers::<3>(word).map(|numbers| DVec3::from(numbers).into());
            in_space.or_else(|| text::numbers::<2>(word).map(PathPoint::from)).ok_or(())
        };
        let run = |run: &str| {
            run.split(|c: char| c == ';' || c.is_whitespace())
                .filter(|word| !word.is_empty())
                .map(point)
                .collect()
        };
        let tight = typed.split(',').map(str::trim).collect::<Vec<_>>().join(",");
        tight.split('/').map(run).collect::<Result<_, _>>().map(Self)
    }
}
