//! The steps of a bake, applied to each object of a mesh.

use glam::{DVec3, Vec2, Vec3};
use rayon::prelude::*;
use smallvec::SmallVec;

use super::lightmap::{self, TooSmall};
use super::rays::Scene;
use super::{Mesh, dissolve, weld};

impl Mesh {
    fn triangles_of(&self, object: usize) -> Vec<usize> {
        (0..self.faces.len()).filter(|&triangle| usize::from(self.faces[triangle].object) == object).collect()
    }

    /// Objects that get one name become one.
    pub fn rename(&mut self, new_name: impl Fn(&str) -> String) {
        let (names, mut kept): (Vec<String>, Vec<String>) =
            (self.objects.iter().map(|name| new_name(name)).collect(), Vec::new());
        let number = |name: String| {
            let known = kept.iter().position(|known| *known == name).unwrap_or(kept.len());
            kept.extend((known == kept.len()).then_some(name));
            known as u16
        };
        let numbers: Vec<u16> = names.into_iter().map(number).collect();
        self.faces.iter_mut().for_each(|face| face.object = numbers[usize::from(face.object)]);
        self.objects = kept;
    }

    /// Inside each object. Triangles that collapse are dropped.
    pub fn weld(&mut self, distance: f64) {
        // Corners are large, so they are read once and written once.
        let (mut points, owners): (Vec<u32>, _) = rayon::join(
            || self.corners.iter().map(|corner| corner.point).collect(),
            || {
                let mut owners = vec![u16::MAX; self.corners.len()];
                for (triangle, face) in self.triangles.iter().zip(&self.faces) {
                    triangle.iter().for_each(|&corner| owners[corner as usize] = face.object);
                }
                owners
            },
        );
        for object in 0..self.objects.len() as u16 {
            let mut is_used = vec![false; self.points.len()];
            points
                .iter()
                .zip(&owners)
                .filter(|own| *own.1 == object)
                .for_each(|own| is_used[*own.0 as usize] = true);
            // The earlier of two points stays, so locked ones go first.
            let with = |is_locked| {
                (0..).zip(is_used.iter().zip(&self.locked)).filter(move |own| own.1 == (&true, &is_locked))
            };
            let used: Vec<u32> = with(true).chain(with(false)).map(|own| own.0).collect();
            let positions: Vec<DVec3> = used.par_iter().map(|&point| self.points[point as usize]).collect();
            let mut targets = vec![0; self.points.len()];
            for (at, joined) in weld::weld(&positions, distance).into_iter().enumerate() {
                let may_move = !self.locked[used[at] as usize] || positions[at] == positions[joined as usize];
                targets[used[at] as usize] = used[if may_move { joined as usize } else { at }];
            }
            points
                .par_iter_mut()
                .zip(&owners)
                .filter(|own| *own.1 == object)
                .for_each(|own| *own.0 = targets[*own.0 as usize]);
        }
        self.corners
            .par_iter_mut()
            .zip(&points)
            .filter(|(corner, point)| corner.point != **point)
            .for_each(|(corner, &point)| corner.point = point);
        let is_whole = |triangle: &[u32; 3]| {
            let [a, b, c] = triangle.map(|corner| points[corner as usize]);
            a != b && b != c && c != a
        };
        if !self.triangles.par_iter().all(is_whole) {
            let kept = self.triangles.iter().zip(&self.faces).filter(|own| is_whole(own.0));
            (self.triangles, self.faces) = kept.map(|(triangle, face)| (*triangle, *face)).unzip();
        }
    }

    /// `angle` is in degrees.
    pub fn dissolve(&mut self, angle: f64) {
        // A baked texture has thousands of texels to a unit, and one that repeats has hundreds.
        const UV: f32 = 5e-5;
        const COLOR: f32 = 2.0 / 255.0;
        let layers = self.layers;
        let (uv, colors) = (2 * usize::from(layers.uv), 4 * layers.colors);
        let values_of = |corner: &super::Corner| {
            let (own, weight) = (corner.values, |weight: u8| f32::from(weight) / 255.0);
            let (colors, weights) =
                (own.colors.into_iter().flatten().take(colors), own.weights.into_iter().take(layers.weights));
            own.uv.to_array().into_iter().take(uv).chain(colors).chain(weights.map(weight))
        };
        let kind = |face: &super::Face| {
            u32::from(face.object) << 18 | (face.class as u32) << 16 | u32::from(face.material)
        };
        let kept = dissolve::dissolve(&dissolve::Input {
            points: &self.points,
            corner_points: &self.corners.iter().map(|corner| corner.point).collect::<Vec<_>>(),
            triangles: &self.triangles,
            kinds: &self
                .faces
                .iter()
                .map(|face| if layers.normals { kind(face) } else { face.object.into() })
                .collect::<Vec<_>>(),
            normals: &self
                .corners
                .iter()
                .filter(|_| layers.normals)
                .map(|corner| corner.values.normal)
                .collect::<Vec<_>>(),
            values: &self.corners.iter().flat_map(values_of).collect::<Vec<_>>(),
            tolerances: &[vec![UV; uv], vec![COLOR; colors + layers.weights]].concat(),
            locked: &self.locked,
            angle,
        });
        (self.triangles, self.faces) =
            kept.into_iter().map(|(triangle, source)| (triangle, self.faces[source as usize])).unzip();
    }

    /// Gives each object a map of its own, and returns how much of each is covered. The error has the object.
    pub fn unwrap(&mut self, options: lightmap::Options) -> Result<Vec<f64>, (usize, TooSmall)> {
        let of_object = |object: usize| {
            let own = self.triangles_of(object);
            let triangles: Vec<[u32; 3]> =
                own.iter().map(|&triangle| self.points_of(self.triangles[triangle])).collect();
            Ok((own, lightmap::unwrap(&self.points, &triangles, options).map_err(|error| (object, error))?))
        };
        let results: Vec<_> = (0..self.objects.len()).into_par_iter().map(of_object).collect();
        let maps = results.into_iter().collect::<Result<Vec<_>, _>>()?;
        let old = std::mem::take(&mut self.corners);
        let mut copies = vec![SmallVec::<[(Vec2, u32); 1]>::new(); old.len()];
        for (&triangle, uvs) in maps.iter().flat_map(|(own, map)| own.iter().zip(&map.uvs)) {
            for (corner, &uv) in self.triangles[triangle].iter_mut().zip(uvs) {
                let (copies, mut copy) = (&mut copies[*corner as usize], old[*corner as usize]);
                *corner =
                    copies.iter().find(|known| known.0 == uv).map(|known| known.1).unwrap_or_else(|| {
                        copy.values.lightmap = uv;
                        copies.push((uv, self.corners.len() as u32));
                        self.corners.push(copy);
                        self.corners.len() as u32 - 1
                    });
            }
        }
        self.layers.lightmap = true;
        Ok(maps.iter().map(|(_, map)| map.coverage).collect())
    }

    /// With `origin` as its zero.
    pub fn scene(&self, origin: DVec3) -> Scene {
        let points: Vec<Vec3> = self.points.iter().map(|&point| (point - origin).as_vec3()).collect();
        Scene::new(
            &points,
            &self.triangles.iter().map(|&triangle| self.points_of(triangle)).collect::<Vec<_>>(),
        )
    }

    /// The different places that the corners look out from, `lift` off the surface, and that of each corner.
    /// On a crease they are lifted off every face that meets there.
    pub fn outlooks(&self, origin: DVec3, lift: f32) -> (Vec<(Vec3, Vec3)>, Vec<u32>) {
        let mut normals = vec![SmallVec::<[Vec3; 1]>::new(); self.points.len()];
        let rank = |corner: &super::Corner| {
            let own = &mut normals[corner.point as usize];
            own.iter().position(|&known| known == corner.values.normal).unwrap_or_else(|| {
                own.push(corner.values.normal);
                own.len() - 1
            })
        };
        let ranks: Vec<usize> = self.corners.iter().map(rank).collect();
        let (mut places, mut firsts) = (Vec::new(), Vec::new());
        for (own, &point) in normals.iter().zip(&self.points) {
            let away = own.iter().sum::<Vec3>().normalize_or_zero();
            firsts.push(places.len());
            places.extend(
                own.iter()
                    .map(|&normal| ((point - origin).as_vec3() + (away + normal) * (lift / 2.0), normal)),
            );
        }
        (
            places,
            self.corners
                .iter()
                .zip(ranks)
                .map(|(corner, rank)| (firsts[corner.point as usize] + rank) as u32)
                .collect(),
        )
    }
}
