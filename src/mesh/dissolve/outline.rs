//! Decides which points stay. One goes if it is inside the only region that uses it, or if every region
//! that uses it runs straight through it, between the same two points.

use glam::DVec3;

use super::regions::Regions;
use super::{Input, NONE};

/// How far a dropped point may lie from the side that replaces it, in metres.
const STRAIGHTNESS: f64 = 1e-6;

pub(super) struct Outlines {
    pub kept: Vec<bool>,
    /// By point: the first two that outlines link it to.
    links: Vec<[u32; 2]>,
}

/// What the regions so far have done with a point.
#[derive(Clone, Copy)]
struct Use {
    last_region: u32,
    last_outline: u32,
    /// Sides to its first link, less those to its second. Where an outline turns back it is not 0.
    balance: i32,
    inside: bool,
}

impl Outlines {
    pub fn new(input: &Input, regions: &Regions) -> Self {
        let count = input.points.len();
        let mut outlines = Self { kept: input.locked.to_vec(), links: vec![[NONE; 2]; count] };
        outlines.kept.resize(count, false);
        for (_, alone) in regions.of_triangle.iter().zip(0..).filter(|&(&region, _)| region == NONE) {
            input.points_of(alone).into_iter().for_each(|point| outlines.kept[point as usize] = true);
        }
        outlines.keep_junctions(input, regions);
        outlines.keep_bends(input.points);
        outlines
    }

    /// Gives the points after `from`, going by `next`, up to and including the first that stays.
    pub fn run(&self, from: u32, next: u32) -> impl Iterator<Item = u32> {
        let step = |&(from, at): &(u32, u32)| {
            let [first, second] = self.links[at as usize];
            (!self.kept[at as usize]).then_some((at, if first == from { second } else { first }))
        };
        std::iter::successors(Some((from, next)), step).map(|(_, at)| at)
    }

    fn keep_junctions(&mut self, input: &Input, regions: &Regions) {
        let unused = Use { last_region: NONE, last_outline: NONE, balance: 0, inside: false };
        let mut uses = vec![unused; input.points.len()];
        for region in 0..regions.count() {
            regions.for_each_outline_side(input, region, |from, to| {
                for (point, other) in [(from as usize, to), (to as usize, from)] {
                    if self.kept[point] {
                        continue;
                    }
                    uses[point].last_outline = region as u32;
                    match self.links[point].iter().position(|&link| link == other || link == NONE) {
                        Some(slot) => {
                            self.links[point][slot] = other;
                            uses[point].balance += [1, -1][slot];
                        }
                        None => self.kept[point] = true,
                    }
                }
            });
            for &triangle in regions.members(region) {
                for point in input.points_of(triangle) {
                    let used = &mut uses[point as usize];
                    used.inside |= used.last_outline != region as u32;
                    let is_shared = used.last_region != NONE && used.last_region != region as u32;
                    self.kept[point as usize] |= used.balance != 0 || (used.inside && is_shared);
                    used.last_region = region as u32;
                }
            }
        }
    }

    fn keep_bends(&mut self, points: &[DVec3]) {
        let is_between = |point: u32, start: u32, end: u32| {
            let (offset, side) = (points[point as usize], points[end as usize]);
            let (offset, side) = (offset - points[start as usize], side - points[start as usize]);
            let share = offset.dot(side) / side.length_squared();
            0.0 < share && share < 1.0 && offset.distance_squared(side * share) <= STRAIGHTNESS * STRAIGHTNESS
        };
        let mut straight = Vec::new();
        for (&[before, after], point) in self.links.iter().zip(0..) {
            if !self.kept[point as usize] && after != NONE {
                if is_between(point, before, after) {
                    straight.push(point);
                } else {
                    self.kept[point as usize] = true;
                }
            }
        }

        // Bends too slight to see one by one add up along a run, so each is held against its new side.
        let mut seen = vec![false; points.len()];
        let (mut run, mut spans) = (Vec::new(), Vec::new());
        for point in straight {
            if seen[point as usize] {
                continue;
            }
            let [before, after] = self.links[point as usize];
            // A ring with no bend at all has to start somewhere.
            let is_ring = self.run(point, before).any(|other| other == point);
            self.kept[point as usize] = is_ring;
            run.clear();
            if !is_ring {
                run.extend(self.run(point, before));
                run.reverse();
            }
            run.push(point);
            run.extend(self.run(point, after));
            run.iter().for_each(|&point| seen[point as usize] = true);
            spans.push((0, run.len() - 1));
            while let Some((start, end)) = spans.pop() {
                if !run[start + 1..end].iter().all(|&point| is_between(point, run[start], run[end])) {
                    let middle = start.midpoint(end);
                    self.kept[run[middle] as usize] = true;
                    spans.extend([(start, middle), (middle, end)]);
                }
            }
        }
    }
}
