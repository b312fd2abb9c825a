//! A terrain as triangles of about one size on the screen, so that their number follows the picture and
//! not the world.

use std::sync::Arc;

use glam::{DAffine3, DVec3, Vec2, Vec3};

use super::cells::Cells;
use super::paint::{Palette, bare};
use crate::bounds::Bounds;
use crate::sort::{Lens, Shape};
use crate::terrain::{Id, PatchId, Terrain};
use crate::tess::{Chunk, Tessellation};

pub struct Ground {
    pub terrain: Terrain,
    /// What is sorted.
    pub shape: Arc<Shape>,
    /// The triangles as they were made, each with its patch and the s and t of its corners.
    fine: Arc<Shape>,
    places: Vec<(PatchId, [Vec2; 3])>,
    /// Where patches are too small to have triangles of their own, points are merged. Then each triangle of
    /// `shape` has the fine one that it was, and how far its corners may have moved.
    merged: Option<Vec<(u32, f32)>>,
    /// With none, it is white.
    palette: Option<Palette>,
}

pub struct Spot {
    pub patch: PatchId,
    /// Its s and t.
    pub place: Vec2,
    pub normal: Vec3,
    /// How many tiles there are to a metre.
    density: f32,
}

impl Ground {
    /// `cell` is the side of a triangle, in pixels. Hidden patches are left out.
    pub fn new(terrain: &Terrain, lens: &Lens, transform: &DAffine3, cell: f64, is_painted: bool) -> Self {
        let cells = Cells::new(lens, transform, cell);
        let cell_of = |chunk: &Chunk| cells.at(chunk.bounds.distance(cells.eye));
        let is_seen = |bounds: Bounds| lens.may_see(bounds.grown(2.0), transform);
        let tessellation = Tessellation::of(terrain, |chunk| {
            // Less than half, since a size is a diagonal, and this is rounded up to a power of two.
            let size = (0.42 * chunk.usual_size).max(0.15 * chunk.patch_size());
            let segments = (size / cell_of(chunk)).ceil() as usize;
            if is_seen(chunk.bounds) { segments } else { segments.min(4) }
        });
        // Ground that is out of sight can still cast a shadow.
        let reach = 2.0 * tessellation.index().bounds().size().z;
        let mut made = Triangles::default();
        for chunk in tessellation.chunks().iter().filter(|chunk| !chunk.patches.is_empty()) {
            if is_seen(chunk.bounds.grown(reach)) {
                made.add(terrain, chunk, chunk.usual_size < 1.1 * cell_of(chunk));
            }
        }
        let Triangles { points, corners, normals, places, tiny } = made;
        let fine = Arc::new(Shape::new(&points, &corners).with_normals(Some(normals)));
        let coarse = (!tiny.is_empty()).then(|| cells.merge(&fine, &tiny, |_| 0));
        let (shape, merged) =
            coarse.map_or((fine.clone(), None), |(shape, merged)| (Arc::new(shape), Some(merged)));
        let palette = is_painted
            .then(|| Palette::new(terrain.has_paint().then(|| terrain.bank.loaded().cloned()).flatten()));
        Self { terrain: terrain.clone(), shape, fine, places, merged, palette }
    }

    /// Walls from its rim straight down to a height.
    pub fn plinth(&self, bottom: f64) -> Shape {
        let wall = |[from, to]: [DVec3; 2]| {
            let [under_from, under_to] = [from, to].map(|top| top.with_z(bottom.min(top.z)));
            [[from, under_from, under_to], [from, under_to, to]]
        };
        Shape::from_soup(&self.shape.rim().into_iter().flat_map(wall).collect::<Vec<_>>())
    }

    fn source(&self, triangle: u32) -> (u32, f32) {
        self.merged.as_ref().map_or((triangle, 0.0), |merged| merged[triangle as usize])
    }

    pub fn patch(&self, triangle: u32) -> PatchId {
        self.places[self.source(triangle).0 as usize].0
    }

    /// What is at these weights of a triangle's corners.
    pub fn spot(&self, triangle: u32, weights: Vec3) -> Spot {
        let (source, moved) = self.source(triangle);
        let own = self.fine_spot(source, weights);
        // A merged triangle spans several patches, so its paint is found on the fine ones beneath it.
        let beneath = || {
            let (point, normal) =
                (blend(self.shape.corners(triangle), weights.as_dvec3()), own.normal.as_dvec3());
            let origin = point + normal * f64::from(moved);
            let (distance, hit) =
                self.fine.cast(origin, -normal).filter(|hit| hit.0 < 2.0 * f64::from(moved))?;
            Some(self.fine_spot(hit, weights_of(self.fine.corners(hit), origin - normal * distance)))
        };
        (moved > 0.0).then(beneath).flatten().unwrap_or(own)
    }

    fn fine_spot(&self, triangle: u32, weights: Vec3) -> Spot {
        let ((patch, places), [a, b, c]) = (self.places[triangle as usize], self.fine.corners(triangle));
        let [s, t] = self.terrain.patches[patch].style.orders.map(f32::from);
        let tiles = (places[1] - places[0]).perp_dot(places[2] - places[0]).abs() * s * t;
        let normals = self.fine.normals.as_ref().map_or([Vec3::Z; 3], |normals| normals[triangle as usize]);
        Spot {
            patch,
            place: places[0] * weights.x + places[1] * weights.y + places[2] * weights.z,
            normal: (glam::Mat3::from_cols(normals[0], normals[1], normals[2]) * weights)
                .normalize_or(Vec3::Z),
            density: (tiles / ((b - a).cross(c - a).length() as f32).max(1e-20)).sqrt(),
        }
    }

    /// The mean over about so many metres across.
    pub fn color(&self, spot: &Spot, metres: f32) -> Vec3 {
        let orders = self.terrain.patches[spot.patch].style.orders;
        match (&self.palette, self.terrain.paint(spot.patch)) {
            (None, _) => Vec3::ONE,
            (_, None) => bare(spot.normal),
            (Some(palette), Some(paint)) => {
                palette.color(paint, orders, spot.place, metres * spot.density, bare(spot.normal))
            }
        }
    }
}

pub fn blend([a, b, c]: [DVec3; 3], weights: DVec3) -> DVec3 {
    a + (b - a) * weights.y + (c - a) * weights.z
}

/// Of a triangle's corners, for a point on it.
pub fn weights_of([a, b, c]: [DVec3; 3], point: DVec3) -> Vec3 {
    let normal = (b - a).cross(c - a);
    let share =
        |from: DVec3, to: DVec3| (from - point).cross(to - point).dot(normal) / normal.length_squared();
    DVec3::new(share(b, c), share(c, a), share(a, b)).as_vec3()
}

#[derive(Default)]
struct Triangles {
    points: Vec<DVec3>,
    corners: Vec<[u32; 3]>,
    normals: Vec<[Vec3; 3]>,
    places: Vec<(PatchId, [Vec2; 3])>,
    /// Those of patches that are well under a cell across.
    tiny: Vec<u32>,
}

impl Triangles {
    fn add(&mut self, terrain: &Terrain, chunk: &Chunk, is_tiny: bool) {
        let grid = chunk.grid;
        for (slot, &patch) in
            chunk.patches.iter().enumerate().filter(|(_, patch)| !terrain.is_hidden(patch.element()))
        {
            let (first, vertex) = (self.points.len(), |sample: usize| grid.vertex(slot, sample) as usize);
            let position = |sample| chunk.origin + Vec3::from(chunk.positions()[vertex(sample)]).as_dvec3();
            self.points.extend((0..grid.samples()).map(position));
            for steps in grid.cells() {
                let samples = steps.map(|[s, t]| grid.sample(s, t));
                let [a, b, c] = samples.map(|sample| self.points[first + sample]);
                if a == b || b == c || c == a {
                    continue;
                }
                // A patch has no normal where one of its sides is a point.
                let face = (b - a).cross(c - a).normalize_or_zero().as_vec3();
                self.normals.push(
                    samples.map(|sample| Vec3::from(chunk.normals()[vertex(sample)]).normalize_or(face)),
                );
                self.tiny.extend(is_tiny.then_some(self.corners.len() as u32));
                self.corners.push(samples.map(|sample| (first + sample) as u32));
                self.places.push((patch, steps.map(|steps| chunk.place(slot, steps).into())));
            }
        }
    }
}
