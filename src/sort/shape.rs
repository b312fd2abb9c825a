//! A mesh made ready for sorting. None of this depends on the camera or on where the mesh stands, so
//! it is kept from frame to frame, and through edits of everything else.

use std::sync::OnceLock;

use glam::{DVec3, Vec3};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::boxes::gather;
use super::lists::Lists;
use crate::bounds::Bounds;

pub(super) const NONE: u32 = u32::MAX;

#[derive(Debug, Default)]
pub struct Shape {
    /// Welded.
    pub points: Vec<DVec3>,
    /// As they were given: anticlockwise seen from the front. A triangle's index is its key.
    pub triangles: Vec<[u32; 3]>,
    /// At the corners of each triangle, if they were given.
    pub normals: Option<Vec<[Vec3; 3]>>,
    /// Likewise. Only the viewport shows them.
    pub colors: Option<Vec<[[u8; 4]; 3]>>,
    pub bounds: Bounds,
    /// Set on a shape that was made by merging points: the rim that it had. Merging also leaves sides with no
    /// neighbour, folds and creases, which are not features of the surface.
    pub(super) merged_rim: Option<Vec<[DVec3; 2]>>,
    /// The triangles again, each with its index, in runs that lie close together.
    pub(super) gathered: Vec<([u32; 3], u32)>,
    /// The points round each point, in turn, if its triangles close up once.
    rings: Lists<u32>,
    neighbours: Vec<[u32; 3]>,
    pub(super) boxes: OnceLock<Vec<Vec<Bounds>>>,
}

/// Only the very same one, so that comparing costs nothing.
impl PartialEq for Shape {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self, other)
    }
}

impl Shape {
    /// The points must be finite, and the indices among them.
    pub fn new(points: &[DVec3], triangles: &[[u32; 3]]) -> Self {
        let origin = points.first().copied().unwrap_or_default();
        let order = || {
            let center =
                |triangle: &[u32; 3]| triangle.iter().map(|&at| points[at as usize] - origin).sum::<DVec3>();
            let mut items: Vec<_> =
                triangles.iter().zip(0..).map(|(own, at)| (center(own).as_vec3(), at)).collect();
            gather(&mut items);
            items
        };
        let (order, first) = if triangles.len() < 1024 {
            (order(), first_of_each(points))
        } else {
            rayon::join(order, || first_of_each(points))
        };

        // Numbered as they are first used, so that near triangles have near points in memory.
        let mut shape = Self { triangles: vec![[0; 3]; triangles.len()], ..Self::default() };
        let mut numbers = vec![NONE; points.len()];
        shape.gathered.reserve(triangles.len());
        for (_, index) in order {
            let corners = triangles[index as usize].map(|given| {
                let number = &mut numbers[first[given as usize] as usize];
                if *number == NONE {
                    *number = shape.points.len() as u32;
                    shape.points.push(points[given as usize]);
                }
                *number
            });
            shape.triangles[index as usize] = corners;
            shape.gathered.push((corners, index));
        }
        shape.bounds = Bounds::around(shape.points.iter().copied());
        (shape.neighbours, shape.rings) = shape.connect();
        shape
    }

    /// From triangles that share no points.
    pub fn from_soup(triangles: &[[DVec3; 3]]) -> Self {
        let indices: Vec<[u32; 3]> =
            (0..triangles.len() as u32).map(|at| [0, 1, 2].map(|own| 3 * at + own)).collect();
        Self::new(triangles.as_flattened(), &indices)
    }

    pub fn with_normals(self, normals: Option<Vec<[Vec3; 3]>>) -> Self {
        Self { normals, ..self }
    }

    pub fn with_colors(self, colors: Vec<[[u8; 4]; 3]>) -> Self {
        Self { colors: Some(colors), ..self }
    }

    #[inline]
    pub fn corners(&self, triangle: u32) -> [DVec3; 3] {
        self.triangles[triangle as usize].map(|point| self.points[point as usize])
    }

    /// The triangle that runs back along a side, which starts at the corner of that number. There is none
    /// where several do.
    pub fn neighbour(&self, triangle: u32, side: u8) -> Option<u32> {
        Some(self.neighbours[triangle as usize][usize::from(side)]).filter(|&other| other != NONE)
    }

    /// Each side that has no neighbour, from its start to its end.
    pub fn rim(&self) -> Vec<[DVec3; 2]> {
        let ends =
            |(triangle, side): (u32, usize)| [side, (side + 1) % 3].map(|at| self.corners(triangle)[at]);
        self.merged_rim.clone().unwrap_or_else(|| self.open_sides().map(ends).collect())
    }

    pub fn open_sides(&self) -> impl Iterator<Item = (u32, usize)> {
        let sides = self.neighbours.as_flattened().iter().enumerate();
        sides.filter(|(_, other)| **other == NONE).map(|(at, _)| (at as u32 / 3, at % 3))
    }

    /// Of a side with no neighbour.
    pub(super) fn is_on_rim(&self, triangle: u32, side: usize) -> bool {
        let ends = [side, (side + 1) % 3].map(|at| self.corners(triangle)[at]);
        self.merged_rim.as_ref().is_none_or(|rim| rim.binary_search_by(|own| by_ends(own, &ends)).is_ok())
    }

    pub fn with_merged_rim(self, mut rim: Vec<[DVec3; 2]>) -> Self {
        rim.sort_by(by_ends);
        Self { merged_rim: Some(rim), ..self }
    }

    /// Its neighbours and its rings.
    fn connect(&self) -> (Vec<[u32; 3]>, Lists<u32>) {
        // At each point: the next point and the one before in each of its triangles, and that corner's number.
        let corners = self.gathered.iter().flat_map(|&(points, index)| {
            (0..3).map(move |own| {
                (points[own], [points[(own + 1) % 3], points[(own + 2) % 3], 3 * index + own as u32])
            })
        });
        let mut wedges = Lists::new(self.points.len(), corners);
        let (mut neighbours, mut rings) = (vec![[NONE; 3]; self.triangles.len()], Vec::new());
        for point in 0..self.points.len() as u32 {
            let own = wedges.of_mut(point);
            own.sort_unstable_by_key(|wedge| wedge[1]);
            let only = |found: &[[u32; 3]]| if let &[wedge] = found { Some(wedge) } else { None };
            let beyond = |[next, ..]: [u32; 3]| {
                let from = &own[own.partition_point(|wedge| wedge[1] < next)..];
                only(&from[..from.iter().take(2).take_while(|wedge| wedge[1] == next).count()])
            };
            for &wedge in own.iter() {
                neighbours.as_flattened_mut()[wedge[2] as usize] =
                    beyond(wedge).map_or(NONE, |other| other[2] / 3);
            }
            let start = rings.len();
            let round =
                std::iter::successors(beyond(own[0]), |&wedge| beyond(wedge).filter(|_| wedge != own[0]));
            rings.extend(round.take(own.len()).map(|wedge| (point, wedge[0])));
            if rings.len() - start != own.len() || rings[rings.len() - 1].1 != own[0][0] {
                rings.truncate(start);
            }
        }
        (neighbours, Lists::new(self.points.len(), rings.into_iter()))
    }

    /// Names each point whose triangles overlap nowhere, counting from `first`. That is so if they all run
    /// one way on the screen, and go round it once.
    pub(super) fn simple_fans(&self, points: &[DVec3], first: u32, names: &mut Vec<f32>) {
        let name = |(point, center): (usize, &DVec3)| {
            let (ring, spoke) =
                (self.rings.of(point as u32), |other: u32| (points[other as usize] - *center).truncate());
            let mut before = ring.last().map_or(glam::DVec2::ZERO, |&last| spoke(last));
            let (mut left, mut right, mut crossings) = (0, 0, 0);
            for next in ring.iter().map(|&other| spoke(other)) {
                let turn = before.perp_dot(next);
                (left, right) = (left + usize::from(turn > 0.0), right + usize::from(turn < 0.0));
                (crossings, before) = (crossings + u32::from((before.y < 0.0) != (next.y < 0.0)), next);
            }
            let is_simple = left.max(right) == ring.len() && crossings == 2;
            if is_simple { f32::from_bits(1f32.to_bits() + first + point as u32) } else { f32::NAN }
        };
        points.par_iter().enumerate().with_min_len(4096).map(name).collect_into_vec(names);
    }
}

/// For each point, the first that is exactly the same.
fn first_of_each(points: &[DVec3]) -> Vec<u32> {
    let mut known = FxHashMap::with_capacity_and_hasher(points.len() / 4, Default::default());
    // Round numbers have their low bits all zero, which this hash would not spread.
    let bits = |point: &DVec3| (*point + 0.0).to_array().map(|value| value.to_bits().rotate_left(32));
    points.iter().zip(0..).map(|(point, number)| *known.entry(bits(point)).or_insert(number)).collect()
}

fn by_ends(a: &[DVec3; 2], b: &[DVec3; 2]) -> std::cmp::Ordering {
    let key = |ends: &[DVec3; 2]| ends.map(|end| (end + 0.0).to_array().map(f64::to_bits));
    key(a).cmp(&key(b))
}
