//! A triangle mesh on its way to a file, and the steps of a bake that need nothing else.

pub mod dissolve;
pub mod lightmap;
mod polygon;
mod primitives;
pub mod rays;
mod steps;
pub mod weld;

use std::sync::Arc;

use bytemuck::{Pod, Zeroable};
use glam::{DVec3, Vec2, Vec3};
pub use polygon::triangulated;
pub use primitives::{Object, Primitive};

/// The materials that one mesh can have weights for: two in each of six sets of UVs.
pub const MAX_WEIGHTS: usize = 12;

crate::named_enum! {
    Class { Floor = "floor", Wall = "wall", Cap = "cap", Roof = "roof" }
}

/// Z up, in metres. Triangles run anticlockwise seen from the front.
#[derive(Clone, Debug, Default)]
pub struct Mesh {
    /// Each point of the surface once.
    pub points: Vec<DVec3>,
    /// By point: ground that is not in this mesh has it too.
    pub locked: Vec<bool>,
    /// Each belongs to one patch and one object.
    pub corners: Vec<Corner>,
    /// Indices into `corners`.
    pub triangles: Vec<[u32; 3]>,
    /// By triangle.
    pub faces: Vec<Face>,
    pub objects: Vec<String>,
    /// With none, it is not meant to be drawn.
    pub materials: Vec<Material>,
    pub layers: Layers,
}

/// A point, with all that a face has there.
#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub struct Corner {
    pub point: u32,
    /// The number of its patch, or 0, and its s and t there.
    pub patch: u32,
    pub place: Vec2,
    /// About what its texture shows, for a preview.
    pub shade: [u8; 4],
    pub values: Values,
}

/// What a file gets of a corner.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
pub struct Values {
    pub normal: Vec3,
    pub uv: Vec2,
    pub lightmap: Vec2,
    /// Linear.
    pub colors: [[f32; 4]; 2],
    pub weights: [u8; MAX_WEIGHTS],
}

/// Which of those values a mesh has.
#[derive(Clone, Copy, Debug, Default)]
pub struct Layers {
    pub normals: bool,
    pub uv: bool,
    pub lightmap: bool,
    pub colors: usize,
    pub weights: usize,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Face {
    pub object: u16,
    pub material: u16,
    pub class: Class,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Material {
    pub name: String,
    /// Linear.
    pub color: [f32; 4],
    pub texture: Option<Texture>,
    pub is_two_sided: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Texture {
    /// From the mesh's file.
    pub file: String,
    /// A JPEG that is the mesh's own. With none, the file is shared, and repeats.
    pub bytes: Option<Arc<[u8]>>,
}

impl Corner {
    pub fn new(point: u32, normal: Vec3) -> Self {
        let values = Values { normal, colors: [[1.0; 4]; 2], ..Zeroable::zeroed() };
        Self { point, shade: [255; 4], values, ..Zeroable::zeroed() }
    }
}

impl Mesh {
    /// One object with flat faces.
    pub fn faceted(
        name: &str,
        points: Vec<DVec3>,
        triangles: &[[u32; 3]],
        material: Option<Material>,
    ) -> Self {
        let corners_of = |triangle: &[u32; 3]| {
            let [a, b, c] = triangle.map(|point| points[point as usize]);
            let normal =
                if material.is_some() { (b - a).cross(c - a).normalize_or(DVec3::Z) } else { DVec3::Z };
            triangle.map(|point| Corner::new(point, normal.as_vec3()))
        };
        Self {
            corners: triangles.iter().flat_map(corners_of).collect(),
            triangles: (0..triangles.len() as u32).map(|at| [0, 1, 2].map(|own| 3 * at + own)).collect(),
            faces: vec![Face { object: 0, material: 0, class: Class::Floor }; triangles.len()],
            objects: vec![name.to_owned()],
            layers: Layers { normals: material.is_some(), ..Layers::default() },
            materials: material.into_iter().collect(),
            locked: vec![false; points.len()],
            points,
        }
    }

    #[inline]
    pub fn points_of(&self, triangle: [u32; 3]) -> [u32; 3] {
        triangle.map(|corner| self.corners[corner as usize].point)
    }

    #[inline]
    pub fn positions_of(&self, triangle: [u32; 3]) -> [DVec3; 3] {
        self.points_of(triangle).map(|point| self.points[point as usize])
    }
}

/// Turns Z up into Y up. It is a rotation, so front faces stay in front.
pub fn y_up<T: Copy + std::ops::Neg<Output = T>>([x, y, z]: [T; 3]) -> [T; 3] {
    [x, z, -y]
}

/// From a channel as a screen has it.
pub fn linear(shown: f32) -> f32 {
    if shown <= 0.04045 { shown / 12.92 } else { ((shown + 0.055) / 1.055).powf(2.4) }
}

pub fn shown(linear: f32) -> f32 {
    if linear <= 0.003_130_8 { linear * 12.92 } else { 1.055 * linear.powf(1.0 / 2.4) - 0.055 }
}
