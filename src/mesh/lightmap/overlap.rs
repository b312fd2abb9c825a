//! Finds the charts that lie over themselves, as a spiral ramp does, and parts them into layers.
//!
//! All triangles of a chart face one way, so a doubly covered region is bounded by the chart's outline.
//! It is enough to test each triangle against those that have a side of the outline near it.

use glam::DVec2;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::chart::{Chart, Group, Triangles, flatten};
use super::sides::SideTree;
use super::surface::{NONE, Surface, sides_of};

/// An overlap no deeper than this share of the chart's length is rounding, and far finer than `f32` UVs.
const TOUCH: f64 = 1e-9;

pub fn untangle(surface: &Surface, charts: Vec<Chart>) -> Vec<Chart> {
    let owners = surface.owners(charts.iter().map(|chart| &chart.triangles[..]));
    let (tangled, mut charts): (Vec<_>, Vec<_>) =
        charts.into_par_iter().partition(|chart| overlaps_itself(surface, chart, &owners));
    if !tangled.is_empty() {
        charts
            .extend(flatten(surface, tangled.par_iter().flat_map(|chart| layers(surface, chart)).collect()));
    }
    charts
}

fn overlaps_itself(surface: &Surface, chart: &Chart, owners: &[u32]) -> bool {
    // Two triangles that share a side lie on either hand of it.
    if chart.triangles.len() <= 2 && chart.outline.len() <= 4 {
        return false;
    }
    let open = surface.open_sides(&chart.triangles, owners);
    let mut tree = SideTree::new(open.zip(chart.outline.iter().copied()).collect());
    (0..chart.outline.len()).for_each(|slot| tree.switch(slot, true));
    chart.triangles.par_iter().with_min_len(1024).any(|&triangle| collides(surface, chart, &tree, triangle))
}

/// Floods the chart again and again, refusing each triangle that would cover the layer so far.
fn layers(surface: &Surface, chart: &Chart) -> Vec<Group> {
    let sides = chart.triangles.iter().flat_map(|&triangle| sides_of(triangle));
    let ends = |side| surface.ends(side).map(|end| chart.project(end));
    let mut front = SideTree::new(sides.map(|side| (side, ends(side))).collect());

    // For each triangle: its layer, and the slots of its sides.
    let mut states: FxHashMap<u32, (u32, [u32; 3])> = FxHashMap::default();
    for (side, slot) in front.sides().zip(0..) {
        states.entry(side / 3).or_insert((NONE, [0; 3])).1[side as usize % 3] = slot;
    }
    let mut layers = Vec::new();
    for &seed in &chart.triangles {
        let (layer, mut triangles) = (layers.len() as u32, Triangles::new());
        let mut waiting = std::collections::VecDeque::from([seed]);
        while let Some(triangle) = waiting.pop_front() {
            let Some(&(NONE, slots)) = states.get(&triangle) else { continue };
            if collides(surface, chart, &front, triangle) {
                continue;
            }
            states.insert(triangle, (layer, slots));
            triangles.push(triangle);
            for (side, slot) in sides_of(triangle).zip(slots) {
                match surface.twin(side).and_then(|twin| Some((twin, *states.get(&(twin / 3))?))) {
                    Some((twin, (other, slots))) if other == layer => {
                        front.switch(slots[twin as usize % 3] as usize, false);
                    }
                    beyond => {
                        front.switch(slot as usize, true);
                        waiting.extend(beyond.map(|(twin, _)| twin / 3));
                    }
                }
            }
        }
        for slot in triangles.iter().flat_map(|triangle| states[triangle].1) {
            front.switch(slot as usize, false);
        }
        if !triangles.is_empty() {
            layers.push(Group { triangles, direction: chart.direction() });
        }
    }
    layers
}

fn collides(surface: &Surface, chart: &Chart, outline: &SideTree, triangle: u32) -> bool {
    let (own, touch) = (chart.corners(surface, triangle), chart.size.x * TOUCH);
    // The reach is wider, because the outline was projected by a different route.
    outline.any_near(own, 100.0 * touch, |side| {
        let other = chart.corners(surface, side / 3);
        side / 3 != triangle && !has_parting_side(own, other, touch) && !has_parting_side(other, own, touch)
    })
}

fn has_parting_side([a, b, c]: [DVec2; 3], other: [DVec2; 3], touch: f64) -> bool {
    [(a, b), (b, c), (c, a)].into_iter().any(|(start, end)| {
        let along = end - start;
        let depth = touch * along.abs().max_element();
        other.iter().all(|&corner| along.perp_dot(corner - start) <= depth)
    })
}
