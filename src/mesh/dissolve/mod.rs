//! Planar dissolve: grows flat regions, and fills each again from its outline with fewer triangles.
//!
//! Invariant: whether a point stays is decided once, for all the regions that use it, so no crack can
//! open. A region that cannot be filled keeps its triangles and all its points, and those beside it are
//! filled again to meet them.

mod affine;
mod delaunay;
mod fill;
mod outline;
mod plane;
mod regions;
mod sweep;
#[cfg(test)]
mod tests;
mod twins;

use glam::{DVec3, Vec3};
use rayon::prelude::*;

use outline::Outlines;
use regions::Regions;

const NONE: u32 = u32::MAX;

pub struct Input<'a> {
    /// Already welded: triangles that meet share point numbers. Unused points may occur.
    pub points: &'a [DVec3],
    /// The point of each corner. A corner is a point with attributes; a point may have several.
    pub corner_points: &'a [u32],
    /// Corners, anticlockwise from the front.
    pub triangles: &'a [[u32; 3]],
    /// By triangle: only equal kinds (object, class, material) may merge.
    pub kinds: &'a [u32],
    /// By corner, of unit length; empty when only geometry counts.
    pub normals: &'a [Vec3],
    /// By corner, `tolerances.len()` numbers each (UVs, colours, weights); may be empty.
    pub values: &'a [f32],
    /// The new triangles give each value within this, at every old corner.
    pub tolerances: &'a [f32],
    /// By point: must stay (chunk borders); may be empty.
    pub locked: &'a [bool],
    /// In degrees.
    pub angle: f64,
}

impl Input<'_> {
    fn position(&self, corner: u32) -> DVec3 {
        self.points[self.corner_points[corner as usize] as usize]
    }

    fn positions(&self, triangle: u32) -> [DVec3; 3] {
        self.triangles[triangle as usize].map(|corner| self.position(corner))
    }

    fn points_of(&self, triangle: u32) -> [u32; 3] {
        self.triangles[triangle as usize].map(|corner| self.corner_points[corner as usize])
    }
}

/// Each triangle as corners that exist already, with the index of an input triangle of its region (itself
/// if it is untouched).
pub fn dissolve(input: &Input) -> Vec<([u32; 3], u32)> {
    let regions = Regions::grow(input, &twins::across_sides(input));
    let fillings = fill_all(input, &regions);
    let mut triangles = Vec::with_capacity(input.triangles.len());
    for (&corners, index) in input.triangles.iter().zip(0..) {
        let region = regions.of_triangle[index as usize] as usize;
        match fillings.get(region).and_then(Option::as_ref) {
            None => triangles.push((corners, index)),
            Some(new) if regions.members(region)[0] == index => {
                triangles.extend(new.iter().map(|&corners| (corners, index)));
            }
            Some(_) => {}
        }
    }
    triangles.shrink_to_fit();
    triangles
}

/// The new triangles of each region that has any.
fn fill_all(input: &Input, regions: &Regions) -> Vec<Option<Vec<[u32; 3]>>> {
    let mut outlines = Outlines::new(input, regions);
    let mut fillings = vec![None; regions.count()];
    let points = |region| regions.members(region).iter().flat_map(|&triangle| input.points_of(triangle));
    let mut due: Vec<usize> = (0..regions.count()).collect();
    while !due.is_empty() {
        let filled: Vec<_> = due
            .par_iter()
            .filter(|&&region| points(region).any(|point| !outlines.kept[point as usize]))
            .map(|&region| (region, fill::fill(input, regions, &outlines, region)))
            .collect();
        due.iter().for_each(|&region| fillings[region] = None);
        let mut restored = Vec::new();
        for (region, filling) in filled {
            if filling.is_none() {
                restored.resize(input.points.len(), false);
                for point in points(region) {
                    restored[point as usize] |= !std::mem::replace(&mut outlines.kept[point as usize], true);
                }
            }
            fillings[region] = filling;
        }
        if restored.is_empty() {
            break;
        }
        let is_stale = |&region: &usize| {
            fillings[region].is_some() && points(region).any(|point| restored[point as usize])
        };
        due = (0..regions.count()).into_par_iter().filter(is_stale).collect();
    }
    fillings
}
