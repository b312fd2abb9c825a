//! Eight faces side by side, so that another can be tested against them all at once.

use pulp::{Arch, Simd, WithSimd};

use super::Lens;
use super::boxes::{LANES, Rect, Rects, lanes};
use super::faces::Face;
use super::pair::THINNEST;

/// In pixels from the middle of the picture. Within this, an f32 is off by a quarter of `THINNEST` at most.
const PRECISE: f32 = 8192.0;

type Lanes = [f32; LANES];

/// Faces of one part that lie close together. Those that are culled have empty boxes.
#[derive(Clone, Copy)]
pub struct Block {
    pub rects: Rects,
    /// By corner.
    x: [Lanes; 3],
    y: [Lanes; 3],
    /// A face is in front of all that starts after it ends. Both allow for `epsilon` and for rounding.
    starts: Lanes,
    ends: Lanes,
    /// For each corner, a number for its point if the triangles round that overlap nowhere, and else NaN.
    /// Two faces that share such a point need no test.
    pub fans: [Lanes; 3],
    pub ranks: [u32; LANES],
    pub first: u32,
    pub part: u32,
    pub is_precise: bool,
}

/// Each has a byte for a face of one block, with a bit for a face of the other.
#[derive(Default)]
pub struct Verdicts {
    /// Their boxes overlap.
    pub tested: u64,
    pub behind: u64,
    pub in_front: u64,
    /// Their depths overlap. So do their outlines, if both blocks are precise.
    pub unsure: u64,
}

impl Block {
    pub fn new(first: u32, part: u32) -> Self {
        let (x, y, starts, ends, ranks) = Default::default();
        Self {
            rects: Rects::EMPTY,
            x,
            y,
            starts,
            ends,
            fans: [[f32::NAN; LANES]; 3],
            ranks,
            first,
            part,
            is_precise: true,
        }
    }

    #[inline]
    pub fn set(&mut self, lane: usize, face: &Face, rect: Rect, lens: &Lens, epsilon: f64) {
        if rect.is_empty() {
            return;
        }
        self.rects.set(lane, rect);
        for (corner, at) in face.corners.iter().enumerate() {
            let at = (at.truncate() - lens.size / 2.0).as_vec2();
            (self.x[corner][lane], self.y[corner][lane]) = (at.x, at.y);
            self.is_precise &= at.abs().max_element() <= PRECISE;
        }
        let [start, end] = face.depths();
        let end = end + epsilon * lens.most_depth_in_a_metre(start);
        self.starts[lane] = (start - 1e-6 * start.abs()) as f32;
        self.ends[lane] = (end + 1e-6 * end.abs()) as f32;
        self.ranks[lane] = face.rank;
    }

    /// The indices of its faces that are not culled.
    #[inline]
    pub fn shown(&self) -> impl Iterator<Item = usize> + use<> {
        let first = self.first as usize;
        lanes(self.rects.overlapping(Rect::EVERYWHERE)).map(move |lane| first + lane)
    }

    /// Its faces that have a bit in `chosen`, with all of another block's. Within one block, each pair once.
    #[inline]
    pub fn compare(&self, chosen: u32, other: &Self, arch: Arch) -> Verdicts {
        arch.dispatch(Comparison { block: self, chosen, other })
    }

    #[inline(always)]
    fn in_one_fan(&self, lane: usize, other: &Self) -> u32 {
        let [a, b, c] = [self.fans[0][lane], self.fans[1][lane], self.fans[2][lane]];
        let is_ours = |fan: f32| (fan == a) | (fan == b) | (fan == c);
        bits(
            #[inline(always)]
            |theirs| {
                is_ours(other.fans[0][theirs])
                    | is_ours(other.fans[1][theirs])
                    | is_ours(other.fans[2][theirs])
            },
        )
    }

    /// `pair::overlaps`, for eight pairs. A shared corner gives exactly zero, so neighbours never overlap by rounding.
    #[inline(always)]
    fn overlapping(&self, lane: usize, other: &Self) -> u32 {
        let corners = |block: &Self, lane: usize| {
            [0, 1, 2].map(
                #[inline(always)]
                |corner| (block.x[corner][lane], block.y[corner][lane]),
            )
        };
        let ours = corners(self, lane);
        bits(
            #[inline(always)]
            |theirs| {
                let theirs = corners(other, theirs);
                reaches_inside(ours, theirs) & reaches_inside(theirs, ours)
            },
        )
    }
}

#[inline(always)]
fn reaches_inside(own: [(f32, f32); 3], other: [(f32, f32); 3]) -> bool {
    let (most, mut all) = (|a: f32, b: f32| if a > b { a } else { b }, true);
    for side in 0..3 {
        let ((x, y), next) = (own[side], own[(side + 1) % 3]);
        let along = (next.0 - x, next.1 - y);
        let inside = |point: (f32, f32)| along.0 * (point.1 - y) - along.1 * (point.0 - x);
        let deepest = most(most(inside(other[0]), inside(other[1])), inside(other[2]));
        all &= deepest > THINNEST as f32 * most(along.0.abs(), along.1.abs());
    }
    all
}

#[inline(always)]
fn bits(test: impl Fn(usize) -> bool) -> u32 {
    let mut signs = [0.0f32; LANES];
    for (lane, sign) in signs.iter_mut().enumerate() {
        *sign = f32::from_bits(if test(lane) { u32::MAX } else { 0 });
    }
    let [low, high]: [glam::Vec4; 2] = bytemuck::cast(signs);
    low.is_negative_bitmask() | high.is_negative_bitmask() << 4
}

struct Comparison<'a> {
    block: &'a Block,
    chosen: u32,
    other: &'a Block,
}

/// The loops are plain, and are compiled again for each kind of SIMD.
impl WithSimd for Comparison<'_> {
    type Output = Verdicts;

    #[inline(always)]
    fn with_simd<S: Simd>(self, _: S) -> Verdicts {
        let Self { block, chosen, other } = self;
        let (mut all, is_precise) = (Verdicts::default(), block.is_precise && other.is_precise);
        let mut left = 0;
        for lane in lanes(chosen & 0xff).map(|lane| lane % LANES) {
            let later = if block.first == other.first { 0xfe << lane } else { 0xff };
            let tested =
                other.rects.overlapping(block.rects.get(lane)) & later & !block.in_one_fan(lane, other);
            all.tested |= u64::from(tested) << (LANES * lane);
            left |= u32::from(tested != 0) << lane;
        }
        for lane in lanes(left).map(|lane| lane % LANES) {
            let tested = (all.tested >> (LANES * lane)) as u32 & 0xff;
            let (overlapping, behind, in_front) = match is_precise {
                true => (
                    tested & block.overlapping(lane, other),
                    bits(|theirs| other.ends[theirs] < block.starts[lane]),
                    bits(|theirs| block.ends[lane] < other.starts[theirs]),
                ),
                false => (tested, 0, 0),
            };
            let byte = |bits: u32| u64::from(bits) << (LANES * lane);

            all.behind |= byte(overlapping & behind);
            all.in_front |= byte(overlapping & in_front);
            all.unsure |= byte(overlapping & !behind & !in_front);
        }
        all
    }
}
