//! Joins points that lie close together, through a hashed grid.
//!
//! The cells are far wider than the distance, so that nearly every point need look in its own cell only.
//! If that crowds them, the search starts again with narrower ones. The width never changes the result.

use glam::DVec3;
use rayon::prelude::*;

#[cfg(test)]
mod tests;

/// In distances. In the narrowest, only so many kept points fit, so it is never given up.
const WIDE_CELLS: [f64; 2] = [256.0, 24.0];
const NARROW_CELL: f64 = 4.0;
/// The slots that a point may look at on average before its cells count as crowded.
const PATIENCE: usize = 12;
/// The low bit of a point's key: it is within reach of another cell.
const NEAR_SIDE: u32 = 1;

/// For each point, the one that it is joined to, which is itself or an earlier one. No point moves further
/// than `distance`, and no two that are kept are within it.
pub fn weld(points: &[DVec3], distance: f64) -> Vec<u32> {
    // NaN joins exact duplicates only, as 0 does.
    let distance = if distance > 0.0 { distance.min(1e150) } else { 0.0 };
    let attempt = |width, patience| join(points, &Grid::new(distance, width), patience);
    let wide = WIDE_CELLS.into_iter().find_map(|width| attempt(width, Some(PATIENCE)));
    wide.or_else(|| attempt(NARROW_CELL, None)).unwrap_or_default()
}

/// Joins each point to the nearest that was kept before it. None if patience runs out.
fn join(points: &[DVec3], grid: &Grid, patience: Option<usize>) -> Option<Vec<u32>> {
    // Each key is replaced by its point's answer.
    let mut keys: Vec<u32> = points.par_iter().with_min_len(1 << 14).map(|&point| grid.key(point)).collect();
    let mut kept = Table::new(points.len());
    for (index, key) in keys.iter_mut().enumerate() {
        let mut nearest = (f64::INFINITY, index as u32);
        let mut compare = |other: u32| {
            let step = points[other as usize] - points[index];
            let found = (step.length_squared(), other);
            // The square alone would lose a tiny step.
            let within = found.0 <= grid.distance.powi(2) && step.abs().max_element() <= grid.distance;
            if within && found < nearest {
                nearest = found;
            }
        };
        let own = *key & !NEAR_SIDE;
        let free = kept.visit(own, &mut compare);
        if *key != own {
            grid.for_each_cell_beside(points[index], |beside| _ = kept.visit(beside, &mut compare));
        }
        if nearest.1 == index as u32 {
            kept.fill(free, own, nearest.1);
        }
        *key = nearest.1;
        if patience.is_some_and(|patience| kept.looked_at > patience * (index + 1024)) {
            return None;
        }
    }
    Some(keys)
}

struct Grid {
    distance: f64,
    /// The distance, and a little for rounding.
    reach: f64,
    cells_per_metre: f64,
}

impl Grid {
    fn new(distance: f64, width: f64) -> Self {
        let cells_per_metre = (distance * width).max(1e-100).recip();
        Self { distance, reach: distance * (1.0 + 1e-9), cells_per_metre }
    }

    #[inline]
    fn cell(&self, point: DVec3) -> [u64; 3] {
        // Adding this rounds to a whole number, without a call or an overflow.
        const ROUND: f64 = (3u64 << 51) as f64;
        // Keeps round coordinates, such as a whole floor's, off the sides of the cells.
        const SHIFT: f64 = 0.013_719;
        (point * self.cells_per_metre + SHIFT + ROUND).to_array().map(f64::to_bits)
    }

    #[inline]
    fn key(&self, point: DVec3) -> u32 {
        let [low, own, high] = [point - self.reach, point, point + self.reach].map(|at| self.cell(at));
        let differences = (0..3).fold(0, |bits, axis| bits | (low[axis] ^ high[axis]));
        hash(own) | if differences == 0 { 0 } else { NEAR_SIDE }
    }

    /// Gives the hashes of the other cells within reach.
    #[cold]
    fn for_each_cell_beside(&self, point: DVec3, mut visit: impl FnMut(u32)) {
        let [low, own, high] = [point - self.reach, point, point + self.reach].map(|at| self.cell(at));
        let along = |axis: usize| {
            let others = [low[axis], high[axis]].into_iter().filter(move |&other| other != own[axis]);
            others.chain([own[axis]])
        };
        along(0).for_each(|x| {
            along(1).for_each(|y| {
                along(2).map(|z| [x, y, z]).filter(|&cell| cell != own).for_each(|cell| visit(hash(cell)));
            });
        });
    }
}

#[inline]
fn hash(cell: [u64; 3]) -> u32 {
    let stir = |state: u64, part: u64| {
        let product = u128::from(state ^ part) * 0x9e37_79b9_7f4a_7c15;
        product as u64 ^ (product >> 64) as u64
    };
    (cell.into_iter().fold(0, stir) >> 32) as u32 & !NEAR_SIDE
}

/// Points by the hash of their cell, with linear probing.
struct Table {
    /// 0 if free. Otherwise a point's index plus 1, under as many bits of the hash as fit, which save
    /// fetching most points of other cells.
    slots: Vec<u32>,
    index_bits: u32,
    looked_at: usize,
}

impl Table {
    fn new(count: usize) -> Self {
        let index_bits = usize::BITS - count.leading_zeros();
        Self { slots: vec![0; 3 * count + 1], index_bits, looked_at: 0 }
    }

    #[inline]
    fn tag(&self, hash: u32) -> u32 {
        (u64::from(hash >> 1) << self.index_bits) as u32
    }

    #[inline]
    fn home(&self, hash: u32) -> usize {
        ((u128::from(hash) * self.slots.len() as u128) >> 32) as usize
    }

    /// Gives every point of the cell, and perhaps others. Returns the free slot after them.
    #[inline]
    fn visit(&mut self, hash: u32, visit: &mut impl FnMut(u32)) -> usize {
        let mut at = self.home(hash);
        while self.slots[at] != 0 {
            let untagged = self.slots[at] ^ self.tag(hash);
            if u64::from(untagged) >> self.index_bits == 0 {
                visit(untagged - 1);
            }
            self.looked_at += 1;
            at = if at + 1 == self.slots.len() { 0 } else { at + 1 };
        }
        at
    }

    #[inline]
    fn fill(&mut self, slot: usize, hash: u32, index: u32) {
        self.slots[slot] = self.tag(hash) | (index + 1);
    }
}
