//! What the sun reaches, from depth maps as it sees the scene. Nearer parts of a view get finer maps.

use glam::{DMat3, DVec2, DVec3, Vec3Swizzles};
use rayon::prelude::*;

use crate::bounds::Bounds;
use crate::sort::{Draft, Slope, scan};

const MOST_MAPS: usize = 4;
/// Each map serves this many times the distance of the one before it.
const STEP: f64 = 3.5;

pub struct Shadows {
    origin: DVec3,
    /// To across the sun's rays, and along them.
    turn: DMat3,
    /// Finest first.
    maps: Vec<Map>,
}

struct Map {
    low: DVec2,
    texel: f64,
    side: usize,
    depths: Vec<f32>,
}

impl Shadows {
    pub fn new(draft: &Draft, sun: DVec3) -> Self {
        let (Draft { tree, lens, .. }, (across, up)) = (draft, sun.any_orthonormal_pair());
        let (origin, turn) = (lens.eye, DMat3::from_cols(across, up, -sun).transpose());
        let lit =
            draft.polygons.iter().filter(|polygon| polygon.part(tree).is_some_and(|(part, _)| part.is_lit));
        let on_screen =
            lit.flat_map(|polygon| crate::sort::clipped(&polygon.outline, [DVec2::ZERO, lens.size]));
        let seen: Vec<(f64, DVec3)> = on_screen
            .map(|corner| (lens.pixel_at(lens.metres(corner.at.z)), turn * (lens.world(corner.at) - origin)))
            .collect();
        let coarsest = seen.iter().map(|seen| seen.0).fold(0.0, f64::max);
        let mut boxes = [Bounds::EMPTY; MOST_MAPS];
        for &(pixel, point) in &seen {
            let maps = 1 + ((coarsest / pixel).log(STEP) as usize).min(MOST_MAPS - 1);
            boxes[..maps].iter_mut().for_each(|bounds| *bounds = bounds.union(Bounds::around([point])));
        }
        let side = (1.3 * lens.size.max_element()).clamp(256.0, 4096.0) as usize;
        let draw = |bounds: &Bounds| {
            let texel = bounds.size().xy().max_element().max(1e-9) / (side - 16) as f64;
            let mut map =
                Map { low: bounds.min.xy() - 8.0 * texel, texel, side, depths: vec![f32::MAX; side * side] };
            for part in tree.parts.iter().filter(|part| tree.is_opaque(&part.look)) {
                let on_map =
                    |&point: &DVec3| map.place(turn * (part.transform.transform_point3(point) - origin));
                let points: Vec<DVec3> = part.shape.points.iter().map(on_map).collect();
                part.shape
                    .triangles
                    .iter()
                    .for_each(|corners| map.draw(corners.map(|at| points[at as usize])));
            }
            map
        };
        Self {
            origin,
            turn,
            maps: boxes.par_iter().rev().filter(|bounds| !bounds.is_empty()).map(draw).collect(),
        }
    }

    /// From 0 to 1. `leeway` is how far the surface that `normal` is of may lie from its triangles.
    pub fn light(&self, point: DVec3, normal: DVec3, leeway: f64) -> f32 {
        let (point, normal) = (self.turn * (point - self.origin), self.turn * normal);
        self.maps
            .iter()
            .find_map(|map| map.light(map.place(point + normal * (2.2 * map.texel + leeway))))
            .unwrap_or(1.0)
    }
}

impl Map {
    fn place(&self, point: DVec3) -> DVec3 {
        ((point.xy() - self.low) / self.texel).extend(point.z)
    }

    fn draw(&mut self, corners: [DVec3; 3]) {
        let slope = Slope::through(corners);
        scan(&corners.map(DVec3::xy), 0..self.side, self.side, |row, columns| {
            for (depth, column) in self.depths[row * self.side..][columns.clone()].iter_mut().zip(columns) {
                *depth = depth.min(slope.depth_at(DVec2::new(column as f64, row as f64) + 0.5) as f32);
            }
        });
    }

    /// Blended over three texels each way. `None` off the map.
    fn light(&self, at: DVec3) -> Option<f32> {
        (at.xy().min_element() >= 2.0 && at.xy().max_element() < self.side as f64 - 2.0).then_some(())?;
        let first = at.xy().as_usizevec2() - 1;
        let past = (at.xy() - first.as_dvec2() - 1.0).as_vec2();
        let [across, down] = past.to_array().map(|past| [(1.0 - past) / 2.0, 0.5, past / 2.0]);
        let row = |row: usize| {
            let depths = &self.depths[(first.y + row) * self.side + first.x..];
            down[row]
                * (0..3)
                    .map(|column| if depths[column] >= at.z as f32 { across[column] } else { 0.0 })
                    .sum::<f32>()
        };
        Some((0..3).map(row).sum())
    }
}
