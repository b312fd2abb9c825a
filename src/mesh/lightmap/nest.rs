//! Packs charts by their true shapes, largest first, each as low as it will go. Small charts end up in the
//! holes and bays of large ones.
//!
//! The map is a stack of level bands, each with a sorted list of its free stretches.

use rustc_hash::FxHashMap;

use super::chart::Chart;
use super::layout::{Map, Place};
use super::stencil::{Pen, Span, Spot, Stencil, is_boxy};

/// The largest charts search the whole map. Each later one goes on from where the last of about its size
/// stopped, which keeps the time near linear.
const THOROUGH: usize = 48;
/// With more charts than this, sizes count as alike within a factor of two, and otherwise of 1.2.
const MANY: usize = 4096;

pub struct Nest<'a> {
    charts: &'a [Chart],
    order: Vec<usize>,
    map: Map,
    bands: usize,
}

impl<'a> Nest<'a> {
    pub fn new(charts: &'a [Chart], map: Map) -> Self {
        // A long, thin chart is as hard to place as a much larger one.
        let bulk = |chart: usize| charts[chart].size.x * (charts[chart].size.y + charts[chart].size.x / 4.0);
        let mut order: Vec<_> = (0..charts.len()).collect();
        order.sort_by(|&a, &b| bulk(b).total_cmp(&bulk(a)));
        // A chart loses half a band on average, so there are more of them for smaller charts.
        let bands = (10.0 * (charts.len() as f64).sqrt()).clamp(256.0, 4096.0) as usize;
        Self { charts, order, map, bands }
    }

    /// The ratio within which the scale is worth finding, as each attempt starts afresh.
    pub fn precision(&self) -> f64 {
        if self.charts.len() > MANY { 1.025 } else { 1.01 }
    }

    /// None if they do not fit.
    pub fn places(&self, scale: f64) -> Option<Vec<Place>> {
        let mut pen = Pen::new(self.map, self.map.size / self.bands as f64);
        let mut space = Space { free: vec![vec![[0.0, self.map.size]]; self.bands], map: self.map };
        let mut places = vec![Place::default(); self.charts.len()];
        let mut stencils: [Stencil; 2] = Default::default();
        let mut stops: FxHashMap<_, Spot> = FxHashMap::default();
        let dropped_bits = if self.charts.len() > MANY { 23 } else { 21 };

        for (rank, &number) in self.order.iter().enumerate() {
            let chart = &self.charts[number];
            let (mut best, mut ceiling) = (None, self.bands + 1);
            let turns = if is_boxy(chart) { 2 } else { 4 };
            for quarters in 0..turns {
                let stencil = &mut stencils[quarters % 2];
                match quarters {
                    0 | 1 => pen.draw(chart, scale, quarters, stencil),
                    _ => stencil.turn_over(),
                }
                let size = [stencil.width as f32, stencil.bands as f32];
                let kind = (size.map(|length| length.to_bits() >> dropped_bits), quarters, turns);
                let from_start = &mut (0, 0.0);
                let spot = if rank < THOROUGH { from_start } else { stops.entry(kind).or_default() };
                if space.advance(stencil, spot, ceiling) {
                    (best, ceiling) = (Some((*spot, quarters)), spot.0 + stencil.bands);
                }
            }
            let (spot, quarters) = best?;
            let stencil = &mut stencils[quarters % 2];
            if turns == 4 && quarters < 2 {
                stencil.turn_over();
            }
            space.take(stencil, spot);
            places[number] = pen.place(chart, scale, quarters, stencil, spot);
        }
        Some(places)
    }
}

struct Space {
    free: Vec<Vec<[f64; 2]>>,
    map: Map,
}

impl Space {
    /// Moves the spot on to the first at which the stencil fits with its top below `ceiling`, if there is one.
    fn advance(&self, stencil: &Stencil, spot: &mut Spot, ceiling: usize) -> bool {
        let mut blocker = 0;
        while spot.0 + stencil.bands < ceiling {
            if let Some(x) = self.slide(stencil, *spot, &mut blocker) {
                spot.1 = x;
                return true;
            }
            *spot = (spot.0 + 1, 0.0);
        }
        false
    }

    /// Pushes the stencil right until every span is free. The span that blocked it last is asked first.
    fn slide(&self, stencil: &Stencil, (band, mut x): Spot, blocker: &mut usize) -> Option<f64> {
        let count = stencil.spans.len();
        // Neighbouring spans mostly agree, so a stride through them finds a blocker sooner. It is prime.
        let stride = if count.is_multiple_of(37) { 1 } else { 37 % count };
        let (mut at, mut clear) = (*blocker, 0);
        while clear < count {
            let span = stencil.spans[at];
            let pushed = self.first_room(band, span, x).filter(|x| x + stencil.width <= self.map.size);
            if pushed != Some(x) {
                (*blocker, clear) = (at, 0);
            }
            (x, clear, at) = (pushed?, clear + 1, at + stride);
            at -= if at >= count { count } else { 0 };
        }
        Some(x)
    }

    /// The least x, from the one given, at which the span is free.
    fn first_room(&self, band: usize, span: Span, x: f64) -> Option<f64> {
        let free = &self.free[band + span.band];
        let ahead = &free[free.partition_point(|stretch| stretch[1] - span.right < x)..];
        let stretch = ahead.iter().find(|[left, right]| left - span.left <= right - span.right)?;
        Some(x.max(stretch[0] - span.left))
    }

    fn take(&mut self, stencil: &Stencil, (band, x): Spot) {
        for span in &stencil.spans {
            let free = &mut self.free[band + span.band];
            let (left, right) = (x + span.left, x + span.right);
            let at = free.partition_point(|stretch| stretch[1] < (left + right) / 2.0);
            let Some(&[start, end]) = free.get(at) else { continue };
            // Scraps that no chart could use would only slow the search.
            let is_useful = |[left, right]: &[f64; 2]| right - left >= self.map.least_slot;
            free.splice(at..=at, [[start, left], [right, end]].into_iter().filter(is_useful));
        }
    }
}
