//! Projects the triangles of a tree, culls them, and clips them at the near plane.

use glam::{DVec3, Vec3Swizzles};
use rayon::prelude::*;

use super::block::Block;
use super::boxes::{LANES, Rect};
use super::outline::{Corner, Outline, Slope, keep};
use super::pair::THINNEST;
use super::{Lens, Part, Tree};

#[derive(Clone, Copy, Debug, Default)]
pub struct Face {
    /// On the screen, in the order that gives a positive area.
    pub corners: [DVec3; 3],
    pub part: u32,
    pub triangle: u32,
    /// Its place in the order of keys.
    pub rank: u32,
    sides: [u8; 3],
    pub is_back: bool,
}

impl Face {
    pub fn at(corners: [DVec3; 3]) -> Self {
        Self { corners, ..Self::default() }
    }

    pub fn outline(&self) -> Outline {
        (0..3).map(|at| Corner { at: self.corners[at], side: self.sides[at] }).collect()
    }

    #[inline]
    pub fn slope(&self) -> Slope {
        Slope::through(self.corners)
    }

    #[inline]
    pub fn depths(&self) -> [f64; 2] {
        let [a, b, c] = self.corners.map(|corner| corner.z);
        let (low, high) = if a < b { (a, b) } else { (b, a) };
        [if c < low { c } else { low }, if c > high { c } else { high }]
    }
}

#[derive(Default)]
pub struct Faces {
    /// One for each triangle of each part in view, and then those that clipping has made.
    pub all: Vec<Face>,
    pub blocks: Vec<Block>,
    /// By rank: the face, or `NONE` if it is culled.
    pub ranked: Vec<u32>,
    /// The ranks below this are whole triangles.
    pub whole: u32,
    points: Vec<DVec3>,
    fans: Vec<f32>,
}

impl Faces {
    pub fn project(&mut self, tree: &Tree, lens: &Lens, epsilon: f64) {
        let seen = |(part, _): &(&Part, u32)| lens.may_see(part.shape.bounds, &part.transform);
        let parts: Vec<(&Part, u32)> = tree.parts.iter().zip(0..).filter(seen).collect();
        let counts = || parts.iter().map(|(part, _)| part.shape.triangles.len());
        self.all.resize(counts().sum(), Face::default());
        self.blocks.resize(counts().map(|count| count.div_ceil(LANES)).sum(), Block::new(0, 0));
        let (mut first, mut first_block, mut first_point, mut clipped) = (0, 0, 0, Vec::new());
        for &(part, number) in &parts {
            let projector =
                Projector { part, number, lens, first: first as u32, is_reversed: part.is_reversed() };
            projector.points(&mut self.points, &mut clipped);
            part.shape.simple_fans(&self.points, first_point, &mut self.fans);
            first_point += self.points.len() as u32;
            let (gathered, points, fans) = (&part.shape.gathered, &self.points, &self.fans);
            let runs = self.all[first..].par_chunks_mut(LANES).zip(gathered.par_chunks(LANES));
            let runs = runs.zip(&mut self.blocks[first_block..]).enumerate().with_min_len(256);
            runs.for_each(|(run, ((faces, triangles), block))| {
                *block = Block::new((first + run * LANES) as u32, number);
                for (lane, (face, &(corners, triangle))) in faces.iter_mut().zip(triangles).enumerate() {
                    let rect;
                    (*face, rect) =
                        projector.face(corners.map(|at| points[at as usize]), [0, 1, 2], triangle);
                    block.set(lane, face, rect, lens, epsilon);
                    (0..3).for_each(|corner| block.fans[corner][lane] = fans[corners[corner] as usize]);
                }
            });
            (first, first_block) = (first + gathered.len(), first_block + gathered.len().div_ceil(LANES));
        }
        self.whole = first as u32;
        for run in clipped.chunk_by(|a, b| a.0.part == b.0.part).flat_map(|alike| alike.chunks(LANES)) {
            let mut block = Block::new(self.all.len() as u32, run[0].0.part);
            for (lane, &(face, rect)) in run.iter().enumerate() {
                let face = Face { rank: self.all.len() as u32, ..face };
                block.set(lane, &face, rect, lens, epsilon);
                self.all.push(face);
            }
            self.blocks.push(block);
        }
        self.rank();
    }

    pub fn rank(&mut self) {
        self.ranked.clear();
        self.ranked.resize(self.all.len(), super::shape::NONE);
        for block in &self.blocks {
            for face in block.shown() {
                self.ranked[block.ranks[face - block.first as usize] as usize] = face as u32;
            }
        }
    }
}

struct Projector<'a> {
    part: &'a Part,
    number: u32,
    lens: &'a Lens,
    first: u32,
    is_reversed: bool,
}

impl Projector<'_> {
    /// A point that is nearer than the near plane becomes NaN.
    fn points(&self, points: &mut Vec<DVec3>, clipped: &mut Vec<(Face, Rect)>) {
        let (shape, lens, to_view) = (&self.part.shape, self.lens, self.lens.view_of(&self.part.transform));
        let on_screen = |&point: &DVec3| match to_view.transform_point3(point) {
            view if view.z >= lens.near => lens.screen(view),
            _ => DVec3::NAN,
        };
        shape.points.par_iter().with_min_len(4096).map(on_screen).collect_into_vec(points);
        if !points.iter().any(|point| point.x.is_nan()) {
            return;
        }
        for &(corners, triangle) in &shape.gathered {
            if matches!(corners.iter().filter(|&&at| points[at as usize].x.is_nan()).count(), 1 | 2) {
                let corner = |(point, side)| Corner { at: to_view.transform_point3(point), side };
                let whole: Outline = shape.corners(triangle).into_iter().zip(0..).map(corner).collect();
                let left = keep(&whole, |view| view.z - lens.near);
                let pieces = (2..left.len()).map(|last| {
                    let three = [left[0], left[last - 1], left[last]];
                    let outer = |corner: usize, is_outer: bool| {
                        if is_outer { three[corner].side } else { super::CUT }
                    };
                    let sides = [outer(0, last == 2), three[1].side, outer(2, last + 1 == left.len())];
                    self.face(three.map(|corner| lens.screen(corner.at)), sides, triangle)
                });
                clipped.extend(pieces.filter(|(_, rect)| !rect.is_empty()));
            }
        }
    }

    #[inline]
    fn face(&self, [a, b, c]: [DVec3; 3], [first, second, third]: [u8; 3], triangle: u32) -> (Face, Rect) {
        let area = (b - a).xy().perp_dot((c - a).xy());
        // The screen's y runs down, so a front has a negative area.
        let (corners, sides) = if area > 0.0 {
            ([a, b, c], [first, second, third])
        } else {
            ([a, c, b], [third, second, first])
        };
        let is_back = (area > 0.0) != self.is_reversed;
        let (low, high) = (a.xy().min(b.xy()).min(c.xy()), a.xy().max(b.xy()).max(c.xy()));
        let is_shown =
            area.abs() > THINNEST * (high - low).max_element() && (self.part.is_two_sided || !is_back);
        let face = Face { corners, part: self.number, triangle, rank: self.first + triangle, sides, is_back };
        (face, if is_shown { Rect::within(low, high, self.lens.size) } else { Rect::EMPTY })
    }
}
