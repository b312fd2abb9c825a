//! Packs charts in rows, tallest first. It is exact and very quick, and wastes little on many like charts.
//!
//! A chart counts as its box, except that a triangle keeps its slanted sides, so that triangles interlock.

use glam::DVec2;
use rayon::prelude::*;

use super::chart::Chart;
use super::layout::{Map, Place};

/// A trapezium round a chart. It still holds the chart when stretched to the height of its row.
#[derive(Clone, Copy)]
struct Piece {
    chart: u32,
    size: DVec2,
    /// How far in the top starts, on the left and on the right.
    insets: [f64; 2],
    /// The level gap that keeps a unit of distance from the left side and from the right.
    slants: [f64; 2],
}

pub struct Rows {
    pieces: Vec<Piece>,
    map: Map,
}

impl Rows {
    pub fn new(charts: &[Chart], map: Map) -> Self {
        let piece = |(chart, number): (&Chart, u32)| {
            let size = chart.size;
            let apex = chart.outline.iter().map(|side| side[0]).max_by(|a, b| a.y.total_cmp(&b.y));
            let apex = apex.filter(|_| chart.outline.len() == 3);
            let insets = apex.map_or([0.0; 2], |apex| [apex.x, size.x - apex.x]);
            let slants = insets.map(|inset| (1.0 + (inset / size.y).powi(2)).sqrt());
            Piece { chart: number, size, insets, slants }
        };
        let mut pieces: Vec<_> = charts.iter().zip(0..).map(piece).collect();
        // Among many pieces, those within 1.5 % in height go by slant, so that neighbours match.
        let dropped_bits = if pieces.len() > 256 { 46 } else { 0 };
        pieces.par_sort_by_cached_key(|piece| {
            (!piece.size.y.to_bits() >> dropped_bits, (piece.insets[0] as f32).to_bits())
        });
        Self { pieces, map }
    }

    pub fn fit(&self, scale: f64) -> bool {
        self.lay(scale, |_, _, _| {}, |_, _| {})
    }

    /// At a scale that fits.
    pub fn places(&self, scale: f64) -> Vec<Place> {
        let (mut laid, mut rows) = (Vec::with_capacity(self.pieces.len()), Vec::new());
        self.lay(scale, |row, x, flipped| laid.push((row, x, flipped)), |low, high| rows.push((low, high)));
        let mut places = vec![Place::default(); self.pieces.len()];
        for (piece, (row, x, flipped)) in self.pieces.iter().zip(laid) {
            let (size, (low, high)) = (piece.size * scale, rows[row]);
            let y = if flipped { high - self.map.gap - size.y } else { low };
            let center = DVec2::new(x, y) + (size + self.map.gap) / 2.0;
            places[piece.chart as usize] = Place::centered(size, 2 * usize::from(flipped), center);
        }
        places
    }

    /// Tells each piece's row, x and whether it is upside down, and the bottom and top of each row.
    fn lay(
        &self,
        scale: f64,
        mut on_piece: impl FnMut(usize, f64, bool),
        mut on_row: impl FnMut(f64, f64),
    ) -> bool {
        let Map { size: side, gap, least_slot, .. } = self.map;
        let (mut row, mut low, mut high) = (0, 0.0, 0.0);
        // The right side of the last piece: its x at the bottom and at the top, and its slant.
        let mut last = (-gap, -gap, 1.0);
        for piece in &self.pieces {
            let size = (piece.size * scale).max(DVec2::splat(least_slot - gap));
            let [left, right] = piece.insets.map(|inset| inset * scale);
            let (bottom, top, slant) = last;
            let clear = f64::max(bottom, top) + gap;
            let upright = (f64::max(bottom, top - left) + gap * piece.slants[0].min(slant)).min(clear);
            let flipped = (f64::max(bottom - right, top) + gap * piece.slants[1].min(slant)).min(clear);
            let (mut x, mut is_flipped) = (upright.min(flipped), flipped < upright);
            if x + size.x + gap > side {
                on_row(low, high);
                (row, low, x, is_flipped) = (row + 1, high, 0.0, false);
            }
            high = f64::max(high, low + size.y + gap);
            if high > side || size.x + gap > side {
                return false;
            }
            on_piece(row, x, is_flipped);
            let end = x + size.x;
            last = match is_flipped {
                true => (end - left, end, piece.slants[0]),
                false => (end, end - right, piece.slants[1]),
            };
        }
        on_row(low, high);
        true
    }
}
