//! Grows flat regions. Each face is held against the first of its region, never against its neighbour,
//! which would flatten gentle hills.

use glam::DVec3;

use super::affine::Affine;
use super::plane::{Frame, area_vector};
use super::{Input, NONE};

/// How far a corner may lie from the plane of the first face, in metres.
const FLATNESS: f64 = 0.001;

pub(super) struct Regions {
    /// `NONE` for a triangle that merges with no other.
    pub of_triangle: Vec<u32>,
    /// By triangle, and by the corner where the side starts: whether the side is on an outline.
    on_outline: Vec<[bool; 3]>,
    members: Vec<u32>,
    starts: Vec<u32>,
}

impl Regions {
    pub fn grow(input: &Input, across: &[[u32; 3]]) -> Self {
        let angle = input.angle.clamp(0.0, 89.0).to_radians();
        let mut grower = Grower {
            input,
            across,
            // Rounding must not part the faces of one plane at an angle of 0.
            least_cosine: angle.cos() - 1e-14,
            normal_tolerance: Affine::normal_tolerance(angle),
            taken: vec![false; across.len()],
            members: Vec::new(),
            misfits: Vec::new(),
        };
        let (mut of_triangle, mut members, mut starts) = (vec![NONE; across.len()], Vec::new(), vec![0]);
        for first in 0..across.len() as u32 {
            if !grower.taken[first as usize] && grower.grow_from(first).len() > 1 {
                grower
                    .members
                    .iter()
                    .for_each(|&member| of_triangle[member as usize] = starts.len() as u32 - 1);
                members.extend_from_slice(&grower.members);
                starts.push(members.len() as u32);
            }
        }
        let on_outline = (across.iter().zip(&of_triangle))
            .map(|(others, own)| others.map(|other| of_triangle.get(other as usize) != Some(own)))
            .collect();
        Self { of_triangle, on_outline, members, starts }
    }

    pub fn count(&self) -> usize {
        self.starts.len() - 1
    }

    /// The first face comes first.
    pub fn members(&self, region: usize) -> &[u32] {
        &self.members[self.starts[region] as usize..self.starts[region + 1] as usize]
    }

    /// Gives the points of each side of the outline, which has the region on its left.
    pub fn for_each_outline_side(&self, input: &Input, region: usize, mut visit: impl FnMut(u32, u32)) {
        for &triangle in self.members(region) {
            for side in (0..3).filter(|&side| self.on_outline[triangle as usize][side]) {
                let points = input.points_of(triangle);
                visit(points[side], points[(side + 1) % 3]);
            }
        }
    }
}

struct Grower<'a> {
    input: &'a Input<'a>,
    across: &'a [[u32; 3]],
    least_cosine: f64,
    normal_tolerance: f64,
    taken: Vec<bool>,
    members: Vec<u32>,
    /// Faces beside the region that lie in its plane, but that its map does not give.
    misfits: Vec<u32>,
}

impl<'a> Grower<'a> {
    fn grow_from(&mut self, first: u32) -> &[u32] {
        let input = self.input;
        self.members.clear();
        self.misfits.clear();
        let corners = input.positions(first);
        // A sliver has no plane, but may yet join a later region.
        let Some(normal) = area_vector(corners).map(DVec3::normalize) else { return &[] };
        self.take(first);

        let has_attributes = !(input.values.is_empty() && input.normals.is_empty());
        let (frame, normal_tolerance) = (|| Frame::new(corners[0], normal), self.normal_tolerance);
        let mut map = None;
        let (mut visited, mut next_refit) = (0, 1);
        loop {
            while let Some(&member) = self.members.get(visited) {
                visited += 1;
                for other in self.across[member as usize] {
                    let joins = self.taken.get(other as usize) == Some(&false)
                        && input.kinds.get(other as usize) == input.kinds.get(first as usize)
                        && self.lies_in_plane(other, corners[0], normal);
                    let of_first = || Affine::fit(input, frame(), normal_tolerance, &[first]);
                    if joins && (!has_attributes || map.get_or_insert_with(of_first).gives(other)) {
                        self.take(other);
                    } else if joins {
                        self.misfits.push(other);
                    }
                }
            }
            // Waiting for a quarter more faces each time keeps all the fitting linear.
            if self.misfits.is_empty() || visited < next_refit {
                return &self.members;
            }
            next_refit = visited + visited / 4 + 1;
            let Some(better) = self.refit(frame()) else { return &self.members };
            let mut misfits = std::mem::take(&mut self.misfits);
            misfits.retain(|&misfit| {
                if !self.taken[misfit as usize] && better.gives(misfit) {
                    self.take(misfit);
                }
                !self.taken[misfit as usize]
            });
            (self.misfits, map) = (misfits, Some(better));
        }
    }

    fn take(&mut self, triangle: u32) {
        self.taken[triangle as usize] = true;
        self.members.push(triangle);
    }

    fn lies_in_plane(&self, triangle: u32, origin: DVec3, normal: DVec3) -> bool {
        let corners = self.input.positions(triangle);
        corners.iter().all(|&corner| (corner - origin).dot(normal).abs() <= FLATNESS)
            && area_vector(corners).is_none_or(|own| own.dot(normal) >= self.least_cosine * own.length())
    }

    /// A map from one small face magnifies the rounding of its values with distance. This one is from all
    /// the faces so far, with the misfits if it can be, and gives every one of them.
    fn refit(&mut self, frame: Frame) -> Option<Affine<'a>> {
        let fit = |triangles: &[u32]| {
            let map = Affine::fit(self.input, frame, self.normal_tolerance, triangles);
            triangles.iter().rev().all(|&triangle| map.gives(triangle)).then_some(map)
        };
        let count = self.members.len();
        self.members.extend_from_slice(&self.misfits);
        let map = fit(&self.members).or_else(|| if count > 1 { fit(&self.members[..count]) } else { None });
        self.members.truncate(count);
        map
    }
}
