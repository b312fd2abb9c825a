//! Finds the largest scale at which the charts fit the map, and where each goes.
//!
//! Lengths here are texels, and y points up. Each chart owns half of the gap round it, so the packers
//! may put those margins right against each other and against the border.

use glam::{DVec2, Vec2};

use super::chart::Chart;
use super::nest::Nest;
use super::rows::Rows;

#[derive(Clone, Copy)]
pub struct Map {
    pub size: f64,
    /// The padding, and a little more for the rounding of UVs to `f32`.
    pub gap: f64,
    /// The least width and height of a chart with its margins: a texel and the padding.
    pub least_slot: f64,
    pub most_charts: usize,
}

impl Map {
    pub fn new(size: u32, padding: u32) -> Self {
        let most_charts = super::most_charts(size, padding);
        let (size, padding) = (f64::from(size), f64::from(padding));
        let rounding = (size * 4.0 * f64::from(f32::EPSILON)).min(0.5);
        Self { size, gap: padding + rounding, least_slot: padding + 1.0, most_charts }
    }

    pub fn uv(&self, texels: DVec2) -> Vec2 {
        (DVec2::new(texels.x, self.size - texels.y) / self.size).as_vec2().clamp(Vec2::ZERO, Vec2::ONE)
    }
}

/// A turn by quarters, then a move.
#[derive(Clone, Copy, Default)]
pub struct Place {
    turn: DVec2,
    offset: DVec2,
}

impl Place {
    /// Turns a box of `size` that starts at zero, and puts its middle at `center`.
    pub fn centered(size: DVec2, quarters: usize, center: DVec2) -> Self {
        let turn = [DVec2::X, DVec2::Y, DVec2::NEG_X, DVec2::NEG_Y][quarters];
        Self { turn, offset: center - turn.rotate(size / 2.0) }
    }

    pub fn apply(&self, point: DVec2) -> DVec2 {
        self.turn.rotate(point) + self.offset
    }
}

pub struct Layout {
    /// Texels a metre.
    pub scale: f64,
    pub places: Vec<Place>,
}

/// Nesting is slow, so it is tried only if rows fall below this share of the ideal scale.
const ROWS_WILL_DO: f64 = 0.93;

impl Layout {
    /// There must be no more charts than the map can hold.
    pub fn new(charts: &[Chart], map: Map) -> Self {
        Self::above(0.0, charts, map)
    }

    /// As `new`, but it wastes no time on nesting at scales below `wanted`.
    pub fn above(wanted: f64, charts: &[Chart], map: Map) -> Self {
        if charts.is_empty() {
            return Self { scale: 1.0, places: Vec::new() };
        }
        let longest = charts.iter().map(|chart| chart.size.max_element()).fold(0.0, f64::max);
        let ideal = ideal_scale(charts, map).min((map.size - map.gap) / longest);

        // At the least scale each chart is within a texel, and that many are known to fit.
        let (rows, least) = (Rows::new(charts, map), (map.least_slot - map.gap) / longest / 2.0);
        let scale = largest(least, ideal, 1.001, |scale| rows.fit(scale).then_some(scale)).unwrap_or(least);
        let nested = (scale < ROWS_WILL_DO * ideal && wanted < ideal).then(|| {
            let nest = Nest::new(charts, map);
            let nested = |scale| nest.places(scale).map(|places| Self { scale, places });
            // If it fails a little above what is already had, the search would be for nothing.
            let first = nested(wanted.max(scale * nest.precision()))?;
            largest(first.scale, ideal, nest.precision(), nested).or(Some(first))
        });
        nested.flatten().unwrap_or_else(|| Self { scale, places: rows.places(scale) })
    }
}

/// The scale at which the charts and their margins have the area of the map.
pub fn ideal_scale(charts: &[Chart], map: Map) -> f64 {
    let area: f64 = charts.iter().map(|chart| chart.area).sum();
    // Half the way round. Margins overlap in the bays of a ragged chart, so that counts only its diagonal.
    let rim = |chart: &Chart| match chart.outline[..] {
        [_, _, _] | [_, _, _, _] => chart.outline.iter().map(|&[a, b]| a.distance(b)).sum::<f64>() / 2.0,
        _ => chart.size.length(),
    };
    let margins = map.gap * charts.iter().map(rim).sum::<f64>();
    let free = map.size.powi(2) - charts.len() as f64 * map.gap.powi(2);
    2.0 * free / (margins + (margins.powi(2) + 4.0 * area * free).sqrt())
}

/// Bisects until the bounds are within the ratio `close`, and gives the last attempt that worked.
fn largest<T>(mut low: f64, mut high: f64, close: f64, attempt: impl Fn(f64) -> Option<T>) -> Option<T> {
    let mut best = None;
    // The count is limited only so that absurd sizes, which overflow, cannot hang it.
    for _ in 0..40 {
        if high <= low * close {
            break;
        }
        let middle = low.sqrt() * high.sqrt();
        match attempt(middle) {
            Some(found) => (low, best) = (middle, Some(found)),
            None => high = middle,
        }
    }
    best
}
