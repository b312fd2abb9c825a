//! The `smart` charts: each floods out from a seed over the triangles that face nearly its way.
//!
//! The commonest directions go first, so that floors and walls are seen square on.

use glam::{DVec3, Vec3};

use super::chart::{Chart, Group, flatten};
use super::surface::Surface;

/// Normals are counted in a grid of this many cells each way. It is odd, so that no axis is on a border.
const CELLS: usize = 13;
/// How often a chart may turn to its mean normal and flood again.
const MOST_TURNS: usize = 3;
/// Covers the rounding of the normals, which are `f32`.
const COSINE_MARGIN: f64 = 1e-6;

struct Flood {
    triangles: Vec<u32>,
    direction: DVec3,
    area: f64,
    mean_normal: DVec3,
    /// Whether any free neighbour faced too far away.
    was_stopped: bool,
}

struct Grower<'a> {
    surface: &'a Surface<'a>,
    least_cosine: f64,
    taken: Vec<bool>,
}

/// They may overlap themselves.
pub fn charts(surface: &Surface, degrees: f64) -> Vec<Chart> {
    let least_cosine = degrees.clamp(1.0, 89.0).to_radians().cos() + COSINE_MARGIN;
    let mut grower = Grower { surface, least_cosine, taken: vec![false; surface.triangles.len()] };
    flatten(surface, seeds(surface).into_iter().filter_map(|seed| grower.grow(seed)).collect())
}

fn seeds(surface: &Surface) -> Vec<u32> {
    let mut cells = vec![(0.0, Vec::new()); CELLS.pow(3)];
    for triangle in surface.solid() {
        let place = (surface.normals[triangle as usize] + Vec3::ONE) * (CELLS as f32 / 2.0);
        let [x, y, z] = place.to_array().map(|value| (value as usize).min(CELLS - 1));
        let (area, triangles) = &mut cells[(z * CELLS + y) * CELLS + x];
        *area += surface.areas[triangle as usize];
        triangles.push(triangle);
    }
    cells.retain(|(_, triangles)| !triangles.is_empty());
    cells.sort_by(|a, b| f64::total_cmp(&b.0, &a.0));
    cells.into_iter().flat_map(|(_, triangles)| triangles).collect()
}

impl Grower<'_> {
    fn grow(&mut self, seed: u32) -> Option<Group> {
        if self.taken[seed as usize] {
            return None;
        }
        let mut best = self.flood(seed, self.surface.normals[seed as usize].as_dvec3().normalize());
        // A seed on the flank of a hill does not see the far side, but its flood leans towards the top.
        for _ in 0..MOST_TURNS {
            let has_turned = best.mean_normal.dot(best.direction) < 0.9999;
            if !(best.was_stopped && has_turned && self.faces(seed, best.mean_normal)) {
                break;
            }
            self.mark(&best, false);
            let turned = self.flood(seed, best.mean_normal);
            if turned.area <= best.area {
                self.mark(&turned, false);
                self.mark(&best, true);
                break;
            }
            best = turned;
        }

        best.triangles.retain(|&triangle| !self.surface.is_degenerate(triangle));
        let mean_will_do = best.triangles.iter().all(|&triangle| self.faces(triangle, best.mean_normal));
        let direction = if mean_will_do { best.mean_normal } else { best.direction };
        Some(Group { triangles: best.triangles.into(), direction })
    }

    /// Takes what it reaches. It crosses one degenerate triangle, so that this makes no seam, but not two:
    /// what lies beyond those may share no point with the chart.
    fn flood(&mut self, seed: u32, direction: DVec3) -> Flood {
        let surface = self.surface;
        let (mut triangles, mut next) = (vec![seed], 0);
        let (mut area, mut sum, mut was_stopped) = (0.0, DVec3::ZERO, false);
        self.taken[seed as usize] = true;
        while let Some(&triangle) = triangles.get(next) {
            next += 1;
            area += surface.areas[triangle as usize];
            sum += surface.areas[triangle as usize] * surface.normals[triangle as usize].as_dvec3();
            for other in surface.neighbours(triangle) {
                if self.taken[other as usize] {
                    continue;
                }
                let is_bridge = || surface.is_degenerate(other) && !surface.is_degenerate(triangle);
                if self.faces(other, direction) || is_bridge() {
                    self.taken[other as usize] = true;
                    triangles.push(other);
                } else {
                    was_stopped = true;
                }
            }
        }
        Flood { triangles, direction, area, mean_normal: sum.normalize_or(direction), was_stopped }
    }

    fn faces(&self, triangle: u32, direction: DVec3) -> bool {
        self.surface.normals[triangle as usize].as_dvec3().dot(direction) >= self.least_cosine
    }

    fn mark(&mut self, flood: &Flood, taken: bool) {
        flood.triangles.iter().for_each(|&triangle| self.taken[triangle as usize] = taken);
    }
}
