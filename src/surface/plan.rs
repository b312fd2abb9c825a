//! A lattice seen from above, for working out how things move downhill over it.

use std::sync::Arc;

use glam::DVec3;
use rayon::prelude::*;

use super::Lattice;
use crate::hash::mix;

const BATCH: usize = 8192;

pub struct Plan {
    lattice: Arc<Lattice>,
    /// The length of each link, diagonals included.
    runs: Vec<f32>,
    /// That each point stands for.
    pub areas: Vec<f64>,
}

/// The way down from a point.
#[derive(Clone, Copy, Debug, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct Descent {
    pub from: u32,
    /// In a hollow, the point itself.
    pub to: u32,
    pub run: f32,
}

/// Quicker than `f64::min`, which looks out for NaN.
fn lesser(a: f64, b: f64) -> f64 {
    if a < b { a } else { b }
}

impl Plan {
    pub fn new(lattice: Arc<Lattice>) -> Self {
        let (positions, links) = (lattice.positions(), lattice.links(true));
        // On a wall, points lie straight under each other.
        let run = |span: DVec3| {
            span.truncate().length_squared().max(span.z * span.z / 16.0).max(1e-6).sqrt() as f32
        };
        let mut runs = Vec::with_capacity(links.others.len());
        for (point, position) in positions.iter().enumerate() {
            runs.extend(links.of(point).iter().map(|&other| run(positions[other as usize] - *position)));
        }
        let mut areas = vec![1e-6; positions.len()];
        for (_, corners) in lattice.tiles() {
            let [a, b, c, d] = corners.map(|corner| positions[corner as usize]);
            let normal = (c - a).cross(d - b) / 2.0;
            let share = normal.z.abs().max(normal.length() / 4.0) / 4.0;
            corners.into_iter().for_each(|corner| areas[corner as usize] += share);
        }
        Self { lattice, runs, areas }
    }

    #[inline]
    fn around(&self, point: usize) -> impl Iterator<Item = (usize, f32)> {
        let links = self.lattice.links(true);
        let runs = &self.runs[links.starts[point] as usize..];
        links.of(point).iter().map(|&other| other as usize).zip(runs.iter().copied())
    }

    /// Every point's way down, each after all those that lead to it. Chance decides among the steeper
    /// ways, or streams would follow the lattice.
    pub fn descents(&self, heights: &[f64], seed: u64) -> Vec<Descent> {
        let descent = |point: usize| {
            let (mut best, mut luck) = ((1e-7, point, 1.0), mix(mix(seed) ^ point as u64));
            for (other, run) in self.around(point) {
                let pull =
                    (heights[point] - heights[other]) as f32 / run * (1.0 + f32::from(luck as u8) / 256.0);
                luck = luck.rotate_right(8);
                best = if pull > best.0 { (pull, other, run) } else { best };
            }
            Descent { from: point as u32, to: best.1 as u32, run: best.2 }
        };
        let ways: Vec<Descent> =
            (0..heights.len()).into_par_iter().with_min_len(BATCH).map(descent).collect();
        let (mut inflows, mut ordered) = (vec![0i32; ways.len()], Vec::with_capacity(ways.len()));
        ways.iter().filter(|way| way.to != way.from).for_each(|way| inflows[way.to as usize] += 1);
        for mut point in 0..ways.len() {
            // A stream is followed down until it meets one that is still to come.
            while inflows[point] == 0 {
                ordered.push(ways[point]);
                inflows[point] = -1;
                point = ways[point].to as usize;
                inflows[point] -= 1;
            }
        }
        ordered
    }

    /// Each level, lowered until it stands over no neighbour more steeply than `slope`.
    pub fn undercut(&self, levels: &[f64], slope: f64) -> Vec<f64> {
        let lowest = |point: usize| {
            let limits = self.around(point).map(|(other, run)| levels[other] + slope * f64::from(run));
            limits.fold(levels[point], lesser)
        };
        (0..levels.len()).into_par_iter().with_min_len(BATCH).map(lowest).collect()
    }

    /// How each level changes when a share of what stands steeper than `slope` over a neighbour
    /// passes to it. Between two points the lesser weight counts, so no volume is lost.
    pub fn slide(&self, levels: &[f64], weights: &[f64], slope: f64) -> Vec<f64> {
        // More than this, to each of eight neighbours, would overshoot.
        const SHARE: f64 = 1.0 / 9.0;

        let change = |point: usize| {
            let volumes = self.around(point).map(|(other, run)| {
                let (rise, limit) = (levels[other] - levels[point], slope * f64::from(run));
                let excess = rise + lesser(-lesser(rise, limit), limit);
                excess * lesser(self.areas[point], self.areas[other]) * lesser(weights[point], weights[other])
            });
            SHARE * volumes.sum::<f64>() / self.areas[point]
        };
        (0..levels.len()).into_par_iter().with_min_len(BATCH).map(change).collect()
    }
}
