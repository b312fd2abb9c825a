//! What a bake puts in one file, as glTF, OBJ or STL.

mod glb;
mod obj;
mod prop;
mod stl;

use std::sync::Arc;

use glam::{DAffine3, DVec3};
pub use prop::Prop;

use super::FormatError;
use crate::mesh::{Material, Mesh};
use crate::{refuse, text};

#[derive(Default)]
pub struct Level {
    /// What a glTF's positions are relative to.
    pub origin: DVec3,
    /// Positions are rounded so that they are the same numbers from any origin within 2 km.
    pub is_snapped: bool,
    pub parts: Vec<Part>,
    /// The name of the node that holds them.
    pub props_name: String,
    pub props: Vec<Placed>,
    /// With `EXT_mesh_gpu_instancing`, and not a node each.
    pub is_instanced: bool,
    pub markers: Vec<(String, DVec3)>,
}

/// Each object of the mesh gets its own name between these two.
pub struct Part {
    pub mesh: Arc<Mesh>,
    pub prefix: String,
    pub suffix: String,
    pub extras: serde_json::Value,
}

pub struct Placed {
    pub name: String,
    pub prop: Arc<Prop>,
    /// From the prop's own axes into the world.
    pub places: Vec<DAffine3>,
}

/// The file's contents, and then the name and the contents of each that goes beside it.
pub type Written = (Vec<u8>, Vec<(String, Vec<u8>)>);

/// The materials of one file. Two that differ never share a name.
#[derive(Default)]
struct Materials(Vec<(Material, String)>);

impl Materials {
    /// Its place among them, and its name. `spell` makes a name one that the format can hold.
    fn add(&mut self, material: &Material, spell: impl Fn(&str) -> String) -> (usize, &str) {
        let at = self.0.iter().position(|known| known.0 == *material).unwrap_or_else(|| {
            let name = text::free_name(&spell(&material.name), "_", |name| {
                self.0.iter().any(|known| known.1 == name)
            });
            self.0.push((material.clone(), name));
            self.0.len() - 1
        });
        (at, &self.0[at].1)
    }
}

impl Level {
    pub fn write(&self, file_name: &str) -> Result<Written, FormatError> {
        let (stem, extension) = file_name.rsplit_once('.').unwrap_or_default();
        match extension.to_lowercase().as_str() {
            "glb" => Ok((glb::write(self)?, Vec::new())),
            "obj" => Ok(obj::write(&self.flattened()?, stem)),
            "stl" => Ok((stl::write(&self.flattened()?), Vec::new())),
            _ => refuse!("meshes are written as .glb, .obj or .stl"),
        }
    }

    /// With a copy of each prop in its place, for a format that has no instances.
    fn flattened(&self) -> Result<Vec<Part>, FormatError> {
        const MOST_TRIANGLES: usize = 20_000_000;
        if self.props.iter().map(|own| own.places.len() * own.prop.plain.triangles.len()).sum::<usize>()
            > MOST_TRIANGLES
        {
            refuse!(
                "the props would be over {} million triangles: a .glb stores each mesh once",
                MOST_TRIANGLES / 1_000_000
            );
        }
        let copies = |own: &Placed| {
            let (plain, mut points, mut triangles) = (&own.prop.plain, Vec::new(), Vec::new());
            for place in &own.places {
                triangles.extend(
                    plain
                        .triangles
                        .iter()
                        .map(|&own| plain.points_of(own).map(|point| point + points.len() as u32)),
                );
                points.extend(plain.points.iter().map(|&point| place.transform_point3(point)));
            }
            let mesh =
                Arc::new(Mesh::faceted(&own.name, points, &triangles, plain.materials.first().cloned()));
            Part { mesh, prefix: format!("{}_", self.props_name), suffix: String::new(), extras: ().into() }
        };
        let same = |part: &Part| Part {
            mesh: part.mesh.clone(),
            prefix: part.prefix.clone(),
            suffix: part.suffix.clone(),
            extras: ().into(),
        };
        Ok(self.parts.iter().map(same).chain(self.props.iter().map(copies)).collect())
    }
}
