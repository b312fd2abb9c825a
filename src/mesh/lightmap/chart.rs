//! Projects a group of triangles flat, turned to lie in a small box that is no taller than it is wide.

use glam::{DVec2, DVec3};
use rayon::prelude::*;
use smallvec::SmallVec;

use super::surface::Surface;

/// Only so many of the hull's sides are tried as the bottom of the box, or a disc would take quadratic time.
const MOST_TURNS: usize = 32;
/// Straight edges look best along the texels, so a turn away from them has to save this much of the box.
const WORTH_TURNING: f64 = 0.97;

pub type Triangles = SmallVec<[u32; 4]>;
type Outline = SmallVec<[[DVec2; 2]; 4]>;
type Points = SmallVec<[DVec2; 8]>;

/// Triangles, none of them degenerate, that all face towards `direction`.
pub struct Group {
    pub triangles: Triangles,
    pub direction: DVec3,
}

#[derive(Clone)]
pub struct Chart {
    pub triangles: Triangles,
    /// The ends of its open sides, in their order. The chart lies to the left of each.
    pub outline: Outline,
    /// In metres. The box starts at zero.
    pub size: DVec2,
    /// As projected.
    pub area: f64,
    origin: DVec3,
    axes: [DVec3; 2],
}

pub fn flatten(surface: &Surface, groups: Vec<Group>) -> Vec<Chart> {
    let owners = surface.owners(groups.iter().map(|group| &group.triangles[..]));
    groups.into_par_iter().map(|group| Chart::new(surface, group, &owners)).collect()
}

impl Chart {
    fn new(surface: &Surface, Group { triangles, direction }: Group, owners: &[u32]) -> Self {
        let origin = surface.corners(triangles[0])[0];
        let x = direction.any_orthonormal_vector();
        let y = direction.cross(x);
        let flat = |point: DVec3| DVec2::new((point - origin).dot(x), (point - origin).dot(y));
        let open = surface.open_sides(&triangles, owners);
        let mut outline: Outline = open.map(|side| surface.ends(side).map(flat)).collect();

        let along = lengthwise(&outline);
        let (low, high) = extent(outline.iter().map(|side| side[0]), along);
        let mut area = 0.0;
        for side in &mut outline {
            *side = side.map(|end| seen_along(along, end) - low);
            area += side[0].perp_dot(side[1]) / 2.0;
        }
        let axes = [along, along.perp()].map(|axis| axis.x * x + axis.y * y);
        let origin = origin + low.x * axes[0] + low.y * axes[1];
        Self { triangles, outline, size: high - low, area, origin, axes }
    }

    pub fn direction(&self) -> DVec3 {
        // Parts are cut from parts, and an error in length would grow with each.
        self.axes[0].cross(self.axes[1]).normalize()
    }

    pub fn project(&self, point: DVec3) -> DVec2 {
        DVec2::from(self.axes.map(|axis| (point - self.origin).dot(axis)))
    }

    pub fn corners(&self, surface: &Surface, triangle: u32) -> [DVec2; 3] {
        surface.corners(triangle).map(|point| self.project(point))
    }

    /// The share of its box that it covers.
    pub fn fill(&self) -> f64 {
        self.area / self.size.element_product()
    }
}

/// The direction of the longer side of a small box round the outline. A triangle lies on its longest side.
fn lengthwise(outline: &[[DVec2; 2]]) -> DVec2 {
    let by_length = |a: &DVec2, b: &DVec2| a.length_squared().total_cmp(&b.length_squared());
    let longest = outline.iter().map(|&[start, end]| end - start).max_by(by_length);
    let mut along = longest.and_then(DVec2::try_normalize).unwrap_or(DVec2::X);
    if outline.len() <= 3 {
        return along;
    }
    let hull = hull(outline.iter().map(|side| side[0]).collect());
    let size = |along| {
        let (low, high) = extent(hull.iter().copied(), along);
        high - low
    };
    let mut turns: Points = hull.iter().zip(hull.iter().cycle().skip(1)).map(|(&a, &b)| b - a).collect();
    turns.sort_by(|a, b| by_length(b, a));
    let mut least = size(along).element_product() * WORTH_TURNING;
    for turn in turns.into_iter().take(MOST_TURNS).filter_map(DVec2::try_normalize) {
        let area = size(turn).element_product();
        if area < least {
            (least, along) = (area, turn);
        }
    }
    let size = size(along);
    if size.y > size.x { along.perp() } else { along }
}

fn seen_along(along: DVec2, point: DVec2) -> DVec2 {
    DVec2::new(along.dot(point), along.perp_dot(point))
}

fn extent(points: impl Iterator<Item = DVec2>, along: DVec2) -> (DVec2, DVec2) {
    let turned = points.map(|point| seen_along(along, point));
    turned.fold((DVec2::MAX, DVec2::MIN), |(low, high), point| (low.min(point), high.max(point)))
}

/// The convex hull, by monotone chains.
fn hull(mut points: Points) -> Points {
    points.sort_unstable_by(|a, b| a.x.total_cmp(&b.x).then(a.y.total_cmp(&b.y)));
    let mut hull = Points::new();
    for _ in 0..2 {
        let start = hull.len();
        for &point in &points {
            while matches!(hull[start..], [.., a, b] if (b - a).perp_dot(point - a) <= 0.0) {
                hull.pop();
            }
            hull.push(point);
        }
        hull.pop();
        points.reverse();
    }
    hull
}
