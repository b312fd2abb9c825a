//! The colours that vary over a polygon: paint, light and shadow. A PNG has them at each pixel, and an
//! SVG has their mean, which is also what effects see and change.

use glam::{DMat3, DVec2, DVec3, Vec3, Vec3Swizzles};
use rayon::prelude::*;

use super::Ground;
use super::ground::{Spot, blend, weights_of};
use super::light::lit;
use super::shadows::Shadows;
use crate::sort::{Draft, Lens, Part, Polygon, Texture, Tree, area};

#[derive(Clone, Copy)]
pub struct Lighting {
    /// A unit vector towards it.
    pub sun: Vec3,
    pub has_shadows: bool,
    /// At 1, it is as bright as the viewport.
    pub exposure: f32,
}

pub struct Surfaces {
    /// By the number that a part has.
    pub grounds: Vec<Ground>,
    lighting: Lighting,
    shadows: Option<Shadows>,
}

pub struct Shader<'a> {
    surfaces: &'a Surfaces,
    lens: &'a Lens,
    part: &'a Part,
    triangle: u32,
    corners: [DVec3; 3],
    normals: [DVec3; 3],
    /// From a pixel to the weights of those, times some number.
    to_weights: DMat3,
    /// 1 on a front, and -1 on a back.
    facing: f64,
    /// How much more of it a pixel covers for its slant.
    stretch: f64,
    /// How far it may lie from the smooth surface that it stands for.
    leeway: f64,
    /// What effects have done to it.
    gain: Vec3,
    offset: Vec3,
}

impl Surfaces {
    /// Gives each polygon its mean.
    pub fn new(draft: &mut Draft, grounds: Vec<Ground>, lighting: Lighting) -> Self {
        let surfaces = Self {
            grounds,
            lighting,
            shadows: lighting.has_shadows.then(|| Shadows::new(draft, lighting.sun.as_dvec3())),
        };
        let Draft { tree, lens, polygons, .. } = draft;
        polygons.par_iter_mut().for_each(|polygon| {
            let Some(shader) = surfaces.unscaled(polygon, tree, lens) else { return };
            let corners = || polygon.outline.iter().map(|corner| corner.at.xy());
            let center = corners().sum::<DVec2>() / corners().len() as f64;
            let spread = (area(&polygon.outline).sqrt() / 2.0).max(1.0);
            let samples = corners().map(|corner| corner.midpoint(center)).chain([center]);
            let mean = samples.map(|pixel| shader.sample(pixel, spread)).sum::<Vec3>()
                / (corners().len() + 1) as f32;
            polygon.texture = Some(Texture { mean, contrast: Vec3::ONE });
            polygon.look.color = mean.extend(polygon.look.color.w);
        });
        surfaces
    }

    /// `None` if the polygon is of one colour.
    pub fn shader<'a>(&'a self, polygon: &Polygon, tree: &'a Tree, lens: &'a Lens) -> Option<Shader<'a>> {
        let Texture { mean, contrast: gain } = polygon.texture?;
        Some(Shader {
            gain,
            offset: polygon.look.color.truncate() - mean * gain,
            ..self.unscaled(polygon, tree, lens)?
        })
    }

    fn unscaled<'a>(&'a self, polygon: &Polygon, tree: &'a Tree, lens: &'a Lens) -> Option<Shader<'a>> {
        let (part, triangle) = polygon.part(tree).filter(|(part, _)| part.is_lit || part.ground.is_some())?;
        let (corners, normals, face) =
            (part.corners(triangle), part.normals(triangle), part.face_normal(triangle));
        let [a, b, c] = corners.map(|corner| lens.homogeneous(lens.view(corner)));
        let bend = normals.iter().map(|normal| normal.cross(face).length()).fold(0.0, f64::max);
        let size = (corners[1] - corners[0]).cross(corners[2] - corners[0]).length().sqrt();
        // Going by the longer way alone would blur all ground that is seen at a low angle.
        let slant = face.dot(lens.ray_to(corners[0])).abs().max(0.05);
        Some(Shader {
            surfaces: self,
            lens,
            part,
            triangle,
            corners,
            normals,
            to_weights: DMat3::from_cols(b.cross(c), c.cross(a), a.cross(b)).transpose(),
            facing: if polygon.is_back { -1.0 } else { 1.0 },
            stretch: (0.4 / slant).max(1.0),
            leeway: 0.3 * bend * size,
            gain: Vec3::ONE,
            offset: Vec3::ZERO,
        })
    }

    /// Where a point of a polygon is on its terrain, if it is of one.
    pub fn spot(&self, polygon: &Polygon, tree: &Tree, point: DVec3) -> Option<Spot> {
        let (part, triangle) = polygon.part(tree)?;
        Some(self.grounds[part.ground? as usize].spot(triangle, weights_of(part.corners(triangle), point)))
    }
}

impl Shader<'_> {
    pub fn at(&self, pixel: DVec2) -> Vec3 {
        self.sample(pixel, 1.0) * self.gain + self.offset
    }

    /// `spread` is how many pixels it stands for, across.
    fn sample(&self, pixel: DVec2, spread: f64) -> Vec3 {
        let (Self { surfaces, lens, part, .. }, scaled) = (self, self.to_weights * pixel.extend(1.0));
        let inside = (scaled / scaled.element_sum()).clamp(DVec3::splat(1e-9), DVec3::ONE);
        let weights = inside / inside.element_sum();
        let (point, mut color) = (blend(self.corners, weights), part.look.color.truncate());
        let mut normal = blend(self.normals, weights);
        if let Some(ground) = part.ground.map(|ground| &surfaces.grounds[ground as usize]) {
            let spot = ground.spot(self.triangle, weights.as_vec3());
            let metres =
                spread * self.stretch * lens.pixel_at(lens.view(point).z) / part.transform.x_axis.length();
            color *= ground.color(&spot, metres as f32);
            if part.transform.matrix3 == DMat3::IDENTITY && !part.is_flipped {
                normal = spot.normal.as_dvec3();
            }
        }
        if !part.is_lit {
            return color;
        }
        let normal = normal.normalize_or(DVec3::Z) * self.facing;
        let sunlight = normal.as_vec3().dot(surfaces.lighting.sun);
        // A shadow keeps a little of the sun, so that the ground in it keeps its shape.
        let shadows = surfaces.shadows.as_ref().filter(|_| sunlight > 0.0);
        let share =
            shadows.map_or(1.0, |shadows| (0.1 + 0.9 * shadows.light(point, normal, self.leeway)).sqrt());
        lit(
            color * surfaces.lighting.exposure.sqrt(),
            normal.as_vec3(),
            lens.ray_to(point).as_vec3(),
            sunlight * share,
        )
    }
}
