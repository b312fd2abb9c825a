//! Keeps a picture's detail to its size: points of a mesh that fall within a few pixels become one.

use glam::{DAffine3, DVec3, I64Vec3, Vec3};
use rustc_hash::FxHashMap;

use crate::sort::{Lens, Shape};

/// Cubes that look about one size, in a shape's own space.
pub struct Cells<'a> {
    lens: &'a Lens,
    pub eye: DVec3,
    scale: f64,
    pixels: f64,
}

impl<'a> Cells<'a> {
    pub fn new(lens: &'a Lens, transform: &DAffine3, pixels: f64) -> Self {
        let (eye, scale) =
            (transform.inverse().transform_point3(lens.eye), transform.matrix3.determinant().abs().cbrt());
        Self { lens, eye, scale, pixels }
    }

    pub fn at(&self, distance: f64) -> f64 {
        self.pixels * self.lens.pixel_at((distance * self.scale).max(self.lens.near)) / self.scale
    }

    /// Points of the `tiny` triangles that share a cube and a `kind` become their mean. Those on the rim merge
    /// only with others of the same stretch, and its corners stay, so that it does not fray. Also returns, for each triangle that is left, the one that
    /// it was and how far its corners may have moved.
    pub fn merge(&self, fine: &Shape, tiny: &[u32], kind: impl Fn(usize) -> u8) -> (Shape, Vec<(u32, f32)>) {
        let (mut marks, mut targets) =
            (vec![0u8; fine.points.len()], (0..fine.points.len() as u32).collect::<Vec<_>>());
        tiny.iter()
            .flat_map(|&triangle| fine.triangles[triangle as usize])
            .for_each(|point| marks[point as usize] = 1);
        let ends = |(triangle, side): (u32, usize)| {
            [side, (side + 1) % 3].map(|at| fine.triangles[triangle as usize][at] as usize)
        };
        let rim: Vec<[usize; 2]> = fine.open_sides().map(ends).collect();
        let heading =
            |&[from, to]: &[usize; 2]| (fine.points[to] - fine.points[from]).truncate().normalize_or_zero();
        let arriving: FxHashMap<usize, _> = rim.iter().map(|side| (side[1], heading(side))).collect();
        for side in &rim {
            let is_corner = arriving.get(&side[0]).is_none_or(|before| before.dot(heading(side)) < 0.5);
            marks[side[0]] = if is_corner {
                0
            } else {
                (2 + way(heading(side).extend(0.0).as_vec3())) * marks[side[0]].min(1)
            };
        }
        let mut cubes = FxHashMap::<(I64Vec3, i8, [u8; 2]), u32>::default();
        let (mut sums, mut sizes): (Vec<_>, _) =
            (fine.points.iter().map(|point| point.extend(1.0)).collect(), vec![0f32; marks.len()]);
        for (index, &point) in fine.points.iter().enumerate().filter(|(index, _)| marks[*index] > 0) {
            let power = self.at(point.distance(self.eye)).log2().round();
            let name =
                ((point / power.exp2()).floor().as_i64vec3(), power as i8, [marks[index], kind(index)]);
            let target = *cubes.entry(name).or_insert(index as u32) as usize;
            (targets[index], sizes[target]) = (target as u32, power.exp2() as f32);
            if target != index {
                sums[target] += point.extend(1.0);
            }
        }
        let (mut corners, mut sources) = (Vec::new(), Vec::new());
        for (own, index) in fine.triangles.iter().zip(0..) {
            let [a, b, c] = own.map(|point| targets[point as usize]);
            if a != b && b != c && c != a {
                corners.push([a, b, c]);
                sources
                    .push((index, [a, b, c].iter().map(|&point| sizes[point as usize]).fold(0.0, f32::max)));
            }
        }
        let normals = |&(source, _): &(u32, f32)| {
            fine.normals
                .as_ref()
                .map_or([area(fine, source).normalize_or_zero(); 3], |all| all[source as usize])
        };
        let points: Vec<DVec3> = sums.iter().map(|sum| sum.truncate() / sum.w).collect();
        let rim = rim.iter().map(|side| side.map(|end| points[targets[end] as usize]));
        let shape =
            Shape::new(&points, &corners).with_merged_rim(rim.filter(|[from, to]| from != to).collect());
        (shape.with_normals(Some(sources.iter().map(normals).collect())), sources)
    }

    /// A mesh with fewer triangles, if it has very many that are far smaller than a cell. Points that face
    /// different ways stay apart, so a wire or a thin wall does not vanish.
    pub fn thin(&self, fine: &Shape) -> Option<Shape> {
        const MANY: usize = 50_000;
        let is_tiny = |&triangle: &u32| {
            let [a, b, c] = fine.corners(triangle);
            a.distance(b).max(b.distance(c)).max(c.distance(a)) < self.at(a.distance(self.eye))
        };
        let tiny: Vec<u32> = (0..fine.triangles.len() as u32).filter(is_tiny).collect();
        (tiny.len() > MANY).then_some(())?;
        let mut facings = vec![Vec3::ZERO; fine.points.len()];
        for (corners, triangle) in fine.triangles.iter().zip(0..) {
            corners
                .iter()
                .for_each(|&point| facings[point as usize] += area(fine, triangle).normalize_or_zero());
        }
        Some(self.merge(fine, &tiny, |point| way(facings[point])).0)
    }
}

/// Which of the six axes it is nearest to.
fn way(direction: Vec3) -> u8 {
    let axis = direction.abs().max_position();
    2 * axis as u8 + u8::from(direction[axis] < 0.0)
}

/// Twice its area, along its normal.
fn area(shape: &Shape, triangle: u32) -> Vec3 {
    let [a, b, c] = shape.corners(triangle);
    (b - a).cross(c - a).as_vec3()
}
