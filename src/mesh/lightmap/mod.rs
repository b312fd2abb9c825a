//! Lightmap UVs: a mesh is parted into charts, each is projected flat, and all are packed at one scale.
//!
//! Invariant: a UV is a function of the chart and the point alone, so a chart has no cracks.

mod chart;
mod cut;
mod faces;
mod grow;
mod layout;
mod nest;
mod overlap;
mod rows;
mod sides;
mod stencil;
mod surface;
#[cfg(test)]
mod tests;

use glam::{DVec3, Vec2};
use rayon::prelude::*;

use chart::Chart;
use layout::{Layout, Map};
use surface::{NONE, Surface};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Method {
    /// Charts of adjacent triangles that face one way: few seams.
    Smart,
    /// A chart for each flat quad or triangle: no stretch.
    Pack,
}

#[derive(Clone, Copy, Debug)]
pub struct Options {
    pub method: Method,
    /// The side of the map, in texels.
    pub size: u32,
    /// Texels between charts. Half as many are kept from the border.
    pub padding: u32,
    /// How far a triangle may face from its chart's direction: degrees, 1 to 89.
    pub angle: f64,
}

#[derive(Debug)]
pub struct Unwrapped {
    /// By triangle; (0, 0) is the image's top left. One too thin for `f32` has the same UV at each corner.
    pub uvs: Vec<[Vec2; 3]>,
    pub charts: usize,
    /// The share of the map that triangles cover.
    pub coverage: f64,
}

#[derive(Debug, PartialEq)]
pub struct TooSmall {
    /// A power of two at which the charts do fit.
    pub needed: u32,
}

/// `triangles` are point numbers, anticlockwise from the front; triangles that meet share them.
pub fn unwrap(points: &[DVec3], triangles: &[[u32; 3]], options: Options) -> Result<Unwrapped, TooSmall> {
    let surface = Surface::new(points, triangles);
    let charts = match options.method {
        Method::Smart => overlap::untangle(&surface, grow::charts(&surface, options.angle)),
        Method::Pack => faces::charts(&surface),
    };
    let holds_all = |size: &u32| charts.len() <= most_charts(*size, options.padding);
    if !holds_all(&options.size) {
        let needed = (0..u32::BITS).map(|power| 1 << power).find(holds_all).unwrap_or(1 << 31);
        return Err(TooSmall { needed });
    }

    let map = Map::new(options.size, options.padding);
    let layout = Layout::new(&charts, map);
    let (charts, layout) = match options.method {
        Method::Smart => cut::where_it_pays(&surface, charts, layout, map),
        Method::Pack => (charts, layout),
    };
    let uvs = uvs(&surface, &charts, &layout, map);
    Ok(Unwrapped { coverage: uvs.iter().map(front_area).sum(), uvs, charts: charts.len() })
}

/// The most charts that can possibly fit, for refusing early. Each takes at least a texel and its padding.
pub fn most_charts(size: u32, padding: u32) -> usize {
    let across = u64::from(size) / (u64::from(padding) + 1);
    usize::try_from(across * across).unwrap_or(usize::MAX)
}

fn uvs(surface: &Surface, charts: &[Chart], layout: &Layout, map: Map) -> Vec<[Vec2; 3]> {
    let owners = surface.owners(charts.iter().map(|chart| &chart.triangles[..]));
    let of_triangle = |(triangle, &owner): (usize, &u32)| {
        let Some(chart) = charts.get(owner as usize) else { return [Vec2::ZERO; 3] };
        let place = layout.places[owner as usize];
        let uvs =
            chart.corners(surface, triangle as u32).map(|flat| map.uv(place.apply(flat * layout.scale)));
        // Rounding can turn a sliver over.
        if front_area(&uvs) < 0.0 { [uvs[0]; 3] } else { uvs }
    };
    let mut uvs: Vec<_> = owners.par_iter().enumerate().with_min_len(4096).map(of_triangle).collect();
    if owners.contains(&NONE) {
        lend_to_degenerate(surface, &owners, &mut uvs);
    }
    uvs
}

/// A triangle in no chart takes the light of a chart that it touches, or failing that of any.
fn lend_to_degenerate(surface: &Surface, owners: &[u32], uvs: &mut [[Vec2; 3]]) {
    let (mut at_point, mut any) = (vec![None; surface.points.len()], Vec2::splat(0.5));
    for triangle in (0..uvs.len()).filter(|&triangle| owners[triangle] != NONE) {
        for (point, uv) in surface.triangles[triangle].into_iter().zip(uvs[triangle]) {
            (at_point[point as usize], any) = (Some(uv), uv);
        }
    }
    for triangle in (0..uvs.len()).filter(|&triangle| owners[triangle] == NONE) {
        let touched = surface.triangles[triangle].iter().find_map(|&point| at_point[point as usize]);
        uvs[triangle] = [touched.unwrap_or(any); 3];
    }
}

/// Positive if anticlockwise when drawn with v pointing down.
fn front_area(uvs: &[Vec2; 3]) -> f64 {
    let [a, b, c] = uvs.map(|uv| uv.as_dvec2());
    (c - a).perp_dot(b - a) / 2.0
}
