//! A mesh as files hold it: for each object and material, vertices that are all different.

use rayon::prelude::*;

use super::{Material, Mesh};

const NONE: u32 = u32::MAX;

pub struct Object<'a> {
    pub name: &'a str,
    pub primitives: Vec<Primitive<'a>>,
}

pub struct Primitive<'a> {
    pub material: Option<&'a Material>,
    /// A corner of the mesh for each vertex.
    pub vertices: Vec<u32>,
    pub indices: Vec<u32>,
}

impl Mesh {
    /// Those that have faces.
    pub fn split(&self) -> Vec<Object<'_>> {
        let materials = self.materials.len().max(1);
        let mut groups = vec![Vec::new(); self.objects.len() * materials];
        for (face, triangle) in self.faces.iter().zip(&self.triangles) {
            groups[usize::from(face.object) * materials + usize::from(face.material)].extend(*triangle);
        }
        let object = |(name, groups): (_, &mut [Vec<u32>])| {
            let used = groups.iter_mut().enumerate().filter(|(_, corners)| !corners.is_empty());
            let primitives: Vec<_> =
                used.map(|(material, corners)| self.primitive(material, std::mem::take(corners))).collect();
            (!primitives.is_empty()).then_some(Object { name, primitives })
        };
        self.objects
            .par_iter()
            .map(String::as_str)
            .zip(groups.par_chunks_mut(materials))
            .filter_map(object)
            .collect()
    }

    fn primitive(&self, material: usize, mut indices: Vec<u32>) -> Primitive<'_> {
        // Each point has a chain of its vertices, the newest first.
        let (mut numbers, mut newest) = (vec![NONE; self.corners.len()], vec![NONE; self.points.len()]);
        let (mut vertices, mut earlier) = (Vec::<u32>::new(), Vec::new());
        for index in &mut indices {
            let number = &mut numbers[*index as usize];
            if *number == NONE {
                let corner = &self.corners[*index as usize];
                let head = &mut newest[corner.point as usize];
                *number = *head;
                while *number != NONE
                    && self.corners[vertices[*number as usize] as usize].values != corner.values
                {
                    *number = earlier[*number as usize];
                }
                if *number == NONE {
                    *number = vertices.len() as u32;
                    vertices.push(*index);
                    earlier.push(std::mem::replace(head, *number));
                }
            }
            *index = *number;
        }
        Primitive { material: self.materials.get(material), vertices, indices }
    }
}
