//! A Delaunay triangulation of a patch's square of (s, t), to which points are added one by one.

use glam::{I64Vec2, IVec2};

/// Along a side. A point is (t, s) in these steps, so that anticlockwise is as the patch has it.
pub const STEPS: i32 = 1024;
const NONE: u32 = u32::MAX;

pub struct Triangulation {
    pub points: Vec<IVec2>,
    /// Three points for each triangle. An index into this also names the side that starts there.
    corners: Vec<u32>,
    twins: Vec<u32>,
    /// How long the patch is each way, from 1 to 16.
    stretch: I64Vec2,
    /// The triangles that have changed, some more than once.
    pub changed: Vec<u32>,
}

fn next(side: usize) -> usize {
    side - side % 3 + (side + 1) % 3
}

impl Triangulation {
    pub fn new(stretch: I64Vec2) -> Self {
        /// Most patches need no more, and growing takes as long as adding.
        fn roomy<T: Copy>(first: &[T], room: usize) -> Vec<T> {
            let mut list = Vec::with_capacity(room);
            list.extend(first);
            list
        }
        Self {
            points: roomy(&[[0, 0], [STEPS, 0], [STEPS, STEPS], [0, STEPS]].map(IVec2::from), 64),
            corners: roomy(&[2, 0, 1, 0, 2, 3], 384),
            twins: roomy(&[3, NONE, NONE, 0, NONE, NONE], 384),
            stretch,
            changed: roomy(&[0, 1], 256),
        }
    }

    pub fn triangles(&self) -> &[[u32; 3]] {
        self.corners.as_chunks().0
    }

    /// It must be in the square, and new. The search for its place starts at the triangle `near`.
    pub fn add(&mut self, point: IVec2, near: u32) {
        let (mut first, new) = (3 * near as usize, self.points.len() as u32);
        let turn = |side: usize| {
            let [from, to] = [side, next(side)].map(|corner| self.points[self.corners[corner] as usize]);
            (to - from).perp_dot(point - from)
        };
        while let Some(side) = (first..first + 3).find(|&side| turn(side) < 0) {
            first = self.twins[side] as usize / 3 * 3;
        }
        // The sides round the one or two triangles that it splits, in turn.
        let on = (first..first + 3).find(|&side| turn(side) == 0);
        let (mut rim, mut free) =
            (smallvec::SmallVec::<[usize; 4]>::new(), smallvec::SmallVec::<[usize; 4]>::new());
        match on {
            None => (rim, free) = ((first..first + 3).collect(), smallvec::smallvec![first]),
            Some(side) => {
                for side in [side as u32, self.twins[side]]
                    .into_iter()
                    .filter(|&side| side != NONE)
                    .map(|side| side as usize)
                {
                    rim.extend([next(side), next(next(side))]);
                    free.push(side / 3 * 3);
                }
            }
        }
        let old: smallvec::SmallVec<[_; 4]> = rim
            .iter()
            .map(|&side| (self.corners[side], self.corners[next(side)], self.twins[side]))
            .collect();
        while free.len() < old.len() {
            free.push(self.corners.len());
            self.corners.extend([NONE; 3]);
            self.twins.extend([NONE; 3]);
        }
        self.points.push(point);
        for (index, (&slot, &(from, to, twin))) in free.iter().zip(&old).enumerate() {
            let [before, after] = [index + old.len() - 1, index + 1].map(|other| other % old.len());
            let ahead = if old[after].0 == to { free[after] as u32 + 2 } else { NONE };
            let behind = if old[before].1 == from { free[before] as u32 + 1 } else { NONE };
            self.set(slot, [from, to, new], [twin, ahead, behind]);
        }
        while let Some(side) = free.pop() {
            free.extend(self.flip_if_better(side).into_iter().flatten());
        }
    }

    fn set(&mut self, first: usize, points: [u32; 3], twins: [u32; 3]) {
        self.corners[first..first + 3].copy_from_slice(&points);
        self.twins[first..first + 3].copy_from_slice(&twins);
        for (side, twin) in (first as u32..).zip(twins).filter(|(_, twin)| *twin != NONE) {
            self.twins[twin as usize] = side;
        }
        self.changed.push(first as u32 / 3);
    }

    /// `side` is the first of its triangle, and faces the new point. Returns the two that then do.
    fn flip_if_better(&mut self, side: usize) -> Option<[usize; 2]> {
        let twin = Some(self.twins[side]).filter(|&twin| twin != NONE)? as usize;
        let [from, to, new, far] =
            [side, side + 1, side + 2, next(next(twin))].map(|corner| self.corners[corner]);
        let [a, b, c] = [from, to, new].map(|point| {
            (self.points[point as usize] - self.points[far as usize]).as_i64vec2() * self.stretch
        });
        if a.length_squared() * b.perp_dot(c)
            + b.length_squared() * c.perp_dot(a)
            + c.length_squared() * a.perp_dot(b)
            <= 0
        {
            return None;
        }
        let (other, [out, back, left, right]) =
            (twin / 3 * 3, [side + 1, side + 2, next(twin), next(next(twin))].map(|side| self.twins[side]));
        self.set(side, [from, far, new], [left, other as u32 + 2, back]);
        self.set(other, [far, to, new], [right, out, side as u32 + 1]);
        Some([side, other])
    }
}
