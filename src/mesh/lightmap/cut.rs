//! Cuts up long or sprawling charts, such as the tops of a maze's walls, if that wins enough of the map to
//! be worth the seams. A compact chart is never cut.

use rayon::prelude::*;
use rustc_hash::FxHashMap;
use smallvec::smallvec;

use super::chart::{Chart, Group, Triangles, flatten};
use super::layout::{Layout, Map, ideal_scale};
use super::surface::Surface;

/// The lengths to which awkward charts are cut in turn, as shares of the side of an ideal map.
const LENGTHS: [f64; 3] = [0.9, 0.4, 0.15];
/// A layout within this share of the ideal scale is left alone.
const GOOD_ENOUGH: f64 = 0.87;
/// More seams must raise the scale by this factor.
const WORTH_SEAMS: f64 = 1.04;
const COMPACT_FILL: f64 = 0.55;
const COMPACT_ASPECT: f64 = 3.0;
/// Stops a chart that sheds only a triangle at each cut from taking quadratic time.
const MOST_HALVINGS: usize = 24;

pub fn where_it_pays(
    surface: &Surface,
    charts: Vec<Chart>,
    layout: Layout,
    map: Map,
) -> (Vec<Chart>, Layout) {
    let ideal = ideal_scale(&charts, map);
    let mut best = (charts, layout);
    // Cuts that did not pay by themselves, to be taken further.
    let mut unpaid: Option<Vec<Chart>> = None;
    for share in LENGTHS {
        let (length, whole) = (share * map.size / ideal, unpaid.as_ref().unwrap_or(&best.0));
        if best.1.scale >= GOOD_ENOUGH * ideal || !whole.iter().any(|chart| is_awkward(chart, length)) {
            continue;
        }
        let cut = cut_to(length, surface, whole.clone());
        if cut.len() > map.most_charts {
            break;
        }
        let wanted = best.1.scale * WORTH_SEAMS;
        let layout = Layout::above(wanted, &cut, map);
        if layout.scale >= wanted {
            (best, unpaid) = ((cut, layout), None);
        } else {
            unpaid = Some(cut);
        }
    }
    best
}

fn is_awkward(chart: &Chart, length: f64) -> bool {
    let is_compact = chart.fill() >= COMPACT_FILL && chart.size.x <= COMPACT_ASPECT * chart.size.y;
    chart.size.x > length && chart.triangles.len() > 2 && !is_compact
}

fn cut_to(length: f64, surface: &Surface, mut charts: Vec<Chart>) -> Vec<Chart> {
    let mut done = Vec::new();
    for _ in 0..MOST_HALVINGS {
        let (awkward, rest): (Vec<_>, Vec<_>) = charts.into_iter().partition(|own| is_awkward(own, length));
        done.extend(rest);
        let halved: Vec<_> = awkward.par_iter().map(|chart| halve(surface, chart)).collect();
        let mut parts = Vec::new();
        for (chart, own) in awkward.into_iter().zip(halved) {
            if own.len() > 1 { parts.extend(own) } else { done.push(chart) }
        }
        if parts.is_empty() {
            return done;
        }
        charts = flatten(surface, parts);
    }
    done.extend(charts);
    done
}

/// The connected parts on either hand of a line across the middle of the chart.
fn halve(surface: &Surface, chart: &Chart) -> Vec<Group> {
    // The two halves of a rectangle share the middle of their longest side, so they stay together.
    let is_left = |triangle| {
        let [start, end] = surface.ends(surface.longest_side(triangle));
        chart.project(start.midpoint(end)).x < chart.size.x / 2.0
    };
    let mut hands: FxHashMap<_, _> = chart.triangles.iter().map(|&own| (own, is_left(own))).collect();
    let part = |&seed: &u32| {
        let hand = hands.remove(&seed)?;
        let (mut triangles, mut next): (Triangles, _) = (smallvec![seed], 0);
        while let Some(&triangle) = triangles.get(next) {
            next += 1;
            for other in surface.neighbours(triangle) {
                if hands.get(&other) == Some(&hand) {
                    hands.remove(&other);
                    triangles.push(other);
                }
            }
        }
        Some(Group { triangles, direction: chart.direction() })
    };
    chart.triangles.iter().filter_map(part).collect()
}
