//! The mesh with what charting asks of it: which way each triangle faces, and what lies beyond each side.
//!
//! A side is numbered `3 * triangle + corner`, by the corner that it starts at.

use glam::{DVec3, Vec3};
use rayon::prelude::*;

pub const NONE: u32 = u32::MAX;

/// Where more triangles than this run one way along an edge, the rest get a seam there.
const MOST_RIVALS: usize = 8;

pub struct Surface<'a> {
    pub points: &'a [DVec3],
    pub triangles: &'a [[u32; 3]],
    /// Zero for a degenerate triangle: one too thin to have an area in `f32` UVs.
    pub normals: Vec<Vec3>,
    pub areas: Vec<f64>,
    /// For each side, the one that runs back along it. Always mutual.
    twins: Vec<u32>,
}

impl<'a> Surface<'a> {
    pub fn new(points: &'a [DVec3], triangles: &'a [[u32; 3]]) -> Self {
        let measure = |triangle: &[u32; 3]| {
            let [a, b, c] = triangle.map(|point| points[point as usize]);
            let cross = (b - a).cross(c - a);
            let length = cross.length();
            if !length.is_normal() {
                return (Vec3::ZERO, (0.0, 0.0));
            }
            let base = a.distance_squared(b).max(b.distance_squared(c)).max(c.distance_squared(a)).sqrt();
            ((cross / length).as_vec3(), (length / 2.0, base))
        };
        let (mut normals, (areas, bases)): (Vec<_>, (Vec<f64>, Vec<f64>)) =
            triangles.par_iter().with_min_len(4096).map(measure).unzip();

        // The map spans about a square of the mesh's area, or its longest side, if not more.
        let span = bases.iter().copied().fold(areas.iter().sum::<f64>().sqrt(), f64::max);
        let least_height = span * 2.0 * f64::from(f32::EPSILON);
        for ((normal, area), base) in normals.iter_mut().zip(&areas).zip(bases) {
            if 2.0 * area <= base * least_height {
                *normal = Vec3::ZERO;
            }
        }
        let twins = twins(points.len(), triangles, &normals);
        Self { points, triangles, normals, areas, twins }
    }

    pub fn is_degenerate(&self, triangle: u32) -> bool {
        self.normals[triangle as usize] == Vec3::ZERO
    }

    /// All but the degenerate triangles.
    pub fn solid(&self) -> impl Iterator<Item = u32> {
        (0..self.triangles.len() as u32).filter(|&triangle| !self.is_degenerate(triangle))
    }

    pub fn corners(&self, triangle: u32) -> [DVec3; 3] {
        self.triangles[triangle as usize].map(|point| self.points[point as usize])
    }

    pub fn ends(&self, side: u32) -> [DVec3; 2] {
        let points = self.triangles[side as usize / 3];
        [side % 3, (side + 1) % 3].map(|corner| self.points[points[corner as usize] as usize])
    }

    pub fn twin(&self, side: u32) -> Option<u32> {
        Some(self.twins[side as usize]).filter(|&twin| twin != NONE)
    }

    pub fn neighbours(&self, triangle: u32) -> impl Iterator<Item = u32> {
        sides_of(triangle).filter_map(|side| self.twin(side)).map(|twin| twin / 3)
    }

    pub fn longest_side(&self, triangle: u32) -> u32 {
        let [a, b, c] = self.corners(triangle);
        let [first, second, third] = [b - a, c - b, a - c].map(DVec3::length_squared);
        3 * triangle + if first >= second.max(third) { 0 } else { 1 + u32::from(third > second) }
    }

    /// For each triangle, the number of the group that has it, or `NONE`.
    pub fn owners<'b>(&self, groups: impl Iterator<Item = &'b [u32]>) -> Vec<u32> {
        let mut owners = vec![NONE; self.triangles.len()];
        for (group, number) in groups.zip(0..) {
            group.iter().for_each(|&triangle| owners[triangle as usize] = number);
        }
        owners
    }

    /// The sides of a group that have no neighbour in it.
    pub fn open_sides(&self, group: &[u32], owners: &[u32]) -> impl Iterator<Item = u32> {
        let owner = |side: u32| owners[side as usize / 3];
        let sides = group.iter().flat_map(|&triangle| sides_of(triangle));
        sides.filter(move |&side| self.twin(side).is_none_or(|twin| owner(twin) != owner(side)))
    }
}

pub fn sides_of(triangle: u32) -> std::ops::Range<u32> {
    3 * triangle..3 * triangle + 3
}

/// Where more than two triangles meet at an edge, those that face most alike are joined.
fn twins(point_count: usize, triangles: &[[u32; 3]], normals: &[Vec3]) -> Vec<u32> {
    let has_sides = |&[a, b, c]: &[u32; 3]| a != b && b != c && c != a;
    // Each side is filed under its lower point, with its higher point and whether it runs downwards.
    let each_side = |visit: &mut dyn FnMut(usize, (u32, bool, u32))| {
        for (&[a, b, c], triangle) in triangles.iter().zip(0..).filter(|(points, _)| has_sides(points)) {
            for ((from, to), side) in [(a, b), (b, c), (c, a)].into_iter().zip(sides_of(triangle)) {
                visit(from.min(to) as usize, (from.max(to), from > to, side));
            }
        }
    };
    let mut ends = vec![0; point_count];
    each_side(&mut |point, _| ends[point] += 1);
    let mut total = 0;
    for end in &mut ends {
        (*end, total) = (total, total + *end);
    }
    let mut filed = vec![(0, false, 0); total];
    each_side(&mut |point, entry| {
        filed[ends[point]] = entry;
        ends[point] += 1;
    });

    let (mut twins, mut start) = (vec![NONE; 3 * triangles.len()], 0);
    for end in ends {
        let at_point = &mut filed[std::mem::replace(&mut start, end)..end];
        at_point.sort_unstable_by_key(|entry| entry.0);
        for edge in at_point.chunk_by(|a, b| a.0 == b.0) {
            if let &[(_, down, side), (_, other_down, other)] = edge
                && down != other_down
            {
                (twins[side as usize], twins[other as usize]) = (other, side);
            } else if edge.len() > 2 {
                join_rivals(edge, normals, &mut twins);
            }
        }
    }
    twins
}

fn join_rivals(edge: &[(u32, bool, u32)], normals: &[Vec3], twins: &mut [u32]) {
    let running = |down| edge.iter().filter(move |own| own.1 == down).map(|own| own.2).take(MOST_RIVALS);
    let likeness = |&(a, b): &(u32, u32)| normals[a as usize / 3].dot(normals[b as usize / 3]);
    let mut pairs: Vec<_> = running(false).flat_map(|up| running(true).map(move |down| (up, down))).collect();
    pairs.sort_by(|a, b| likeness(b).total_cmp(&likeness(a)));
    for (up, down) in pairs {
        if twins[up as usize] == NONE && twins[down as usize] == NONE {
            (twins[up as usize], twins[down as usize]) = (down, up);
        }
    }
}
