//! What a chart and its margin take up in each level band of the map. Only y is rounded, and outwards.

use glam::DVec2;

use super::chart::Chart;
use super::layout::{Map, Place};

/// A band, and an x in it.
pub type Spot = (usize, f64);

#[derive(Clone, Copy)]
pub struct Span {
    pub band: usize,
    pub left: f64,
    pub right: f64,
}

#[derive(Default)]
pub struct Stencil {
    /// The widest is first, as it is the likeliest not to fit.
    pub spans: Vec<Span>,
    pub width: f64,
    pub bands: usize,
}

impl Stencil {
    pub fn turn_over(&mut self) {
        for span in &mut self.spans {
            let Span { band, left, right } = *span;
            *span = Span { band: self.bands - 1 - band, left: self.width - right, right: self.width - left };
        }
    }
}

/// A stretch of a band that the outline passes through.
#[derive(Clone, Copy)]
struct Stroke {
    left: f64,
    right: f64,
    /// How often the outline crosses the middle of the band upwards, less how often downwards.
    winding: i32,
}

pub struct Pen {
    map: Map,
    band_height: f64,
    /// By band, in order and apart. Empty between charts.
    strokes: Vec<Vec<Stroke>>,
}

impl Pen {
    pub fn new(map: Map, band_height: f64) -> Self {
        Self { map, band_height, strokes: Vec::new() }
    }

    /// Replaces what the stencil held. The chart is centred in it, so it also is once turned over.
    pub fn draw(&mut self, chart: &Chart, scale: f64, quarters: usize, stencil: &mut Stencil) {
        let (size, least_slot) = (chart.size * scale, self.map.least_slot);
        let slot = (if quarters % 2 == 1 { DVec2::new(size.y, size.x) } else { size }) + self.map.gap;
        let slot = slot.max(DVec2::splat(least_slot));
        let Stencil { spans, width, bands } = stencil;
        (*width, *bands) = (slot.x, (slot.y / self.band_height).ceil() as usize);
        spans.clear();
        if is_boxy(chart) || size.max_element() < least_slot {
            spans.extend((0..*bands).map(|band| Span { band, left: 0.0, right: slot.x }));
            return;
        }

        let place = self.place(chart, scale, quarters, stencil, (0, 0.0));
        if self.strokes.len() < stencil.bands {
            self.strokes.resize(stencil.bands, Vec::new());
        }
        for side in &chart.outline {
            self.trace(side.map(|end| place.apply(end * scale)), stencil.bands);
        }
        let spans = &mut stencil.spans;
        for (band, strokes) in self.strokes[..stencil.bands].iter_mut().enumerate() {
            let mut around = 0;
            for Stroke { left, right, winding } in strokes.drain(..) {
                match spans.last_mut() {
                    Some(last) if around != 0 => last.right = right,
                    _ => spans.push(Span { band, left, right }),
                }
                around += winding;
            }
        }
        let width = |at: &usize| spans[*at].right - spans[*at].left;
        if let Some(widest) = (0..spans.len()).max_by(|a, b| width(a).total_cmp(&width(b))) {
            spans.swap(0, widest);
        }
    }

    /// Where the chart is when its stencil starts at that band and x.
    pub fn place(
        &self,
        chart: &Chart,
        scale: f64,
        quarters: usize,
        stencil: &Stencil,
        (band, x): Spot,
    ) -> Place {
        let y = (band as f64 + stencil.bands as f64 / 2.0) * self.band_height;
        Place::centered(chart.size * scale, quarters, DVec2::new(x + stencil.width / 2.0, y))
    }

    fn trace(&mut self, [start, end]: [DVec2; 2], bands: usize) {
        let (margin, band_height) = (self.map.gap / 2.0, self.band_height);
        let (low, high, winding) = if start.y < end.y { (start, end, 1) } else { (end, start, -1) };
        let band_at = |y: f64| ((y / band_height) as usize).min(bands - 1);
        let slope = (high.x - low.x) / (high.y - low.y);
        for band in band_at(low.y - margin)..=band_at(high.y + margin) {
            let bottom = band as f64 * band_height;
            let x_at = |y: f64, end: DVec2| {
                if low.y < y && y < high.y { low.x + (y - low.y) * slope } else { end.x }
            };
            let (first, second) = (x_at(bottom - margin, low), x_at(bottom + band_height + margin, high));
            let crosses = (low.y..high.y).contains(&(bottom + band_height / 2.0));
            let (left, right) = (first.min(second) - margin, first.max(second) + margin);
            self.add(band, Stroke { left, right, winding: if crosses { winding } else { 0 } });
        }
    }

    /// Joins it to those that are so near that no chart could lie between.
    fn add(&mut self, band: usize, mut new: Stroke) {
        let (strokes, near) = (&mut self.strokes[band], self.map.least_slot);
        let first = strokes.partition_point(|old| old.right + near < new.left);
        let mut end = first;
        while let Some(old) = strokes.get(end).filter(|old| old.left - near <= new.right) {
            let (left, right) = (old.left.min(new.left), old.right.max(new.right));
            (new, end) = (Stroke { left, right, winding: old.winding + new.winding }, end + 1);
        }
        if end == first {
            return strokes.insert(first, new);
        }
        strokes[first] = new;
        if end > first + 1 {
            strokes.drain(first + 1..end);
        }
    }
}

/// Such a chart is taken for its box, which looks the same after half a turn.
pub fn is_boxy(chart: &Chart) -> bool {
    chart.fill() > 0.97
}
