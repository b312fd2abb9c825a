//! The parts of a patch that halving can make, and the four ways of naming a patch's corners.

use glam::{DVec2, DVec3};

use crate::bezier::Net;

/// Past this many halvings, a place on a patch no longer tells which piece it is in.
const MOST_HALVINGS: f64 = 16.0;

/// Along s and along t: how often the patch was halved, and which of the parts this is.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Piece {
    halvings: [u32; 2],
    index: [u32; 2],
}

impl Piece {
    pub const WHOLE: Self = Self { halvings: [0; 2], index: [0; 2] };

    /// The piece that is most like a rectangle in (s, t).
    fn like(center: DVec2, size: DVec2) -> Self {
        let halvings = size.to_array().map(|size| (-size.log2()).round().clamp(0.0, MOST_HALVINGS) as u32);
        let index = [0, 1].map(|axis| {
            let parts = 1u32 << halvings[axis];
            ((center[axis] * f64::from(parts)) as u32).min(parts - 1)
        });
        Self { halvings, index }
    }

    /// The splits that lead to it. Each says, for each axis that it cuts, which half.
    pub fn splits(self) -> impl Iterator<Item = [Option<usize>; 2]> {
        (1..=self.halvings[0].max(self.halvings[1])).map(move |depth| {
            [0, 1]
                .map(|axis| Some((self.index[axis] >> self.halvings[axis].checked_sub(depth)? & 1) as usize))
        })
    }

    pub fn of(self, net: Net) -> Net {
        self.splits().fold(net, |net, halves| net.part(halves))
    }

    /// Of the whole patch, exactly.
    pub fn share(self) -> f64 {
        0.5f64.powi((self.halvings[0] + self.halvings[1]) as i32)
    }

    pub fn overlaps(self, other: Self) -> bool {
        (0..2).all(|axis| {
            let common = self.halvings[axis].min(other.halvings[axis]);
            let [ours, theirs] =
                [self, other].map(|piece| piece.index[axis] >> (piece.halvings[axis] - common));
            ours == theirs
        })
    }

    /// Whether one of its sides lies on the same side of the patch.
    pub fn reaches(self, side: usize) -> bool {
        let axis = side % 2;
        self.index[axis] == if side == 1 || side == 2 { (1 << self.halvings[axis]) - 1 } else { 0 }
    }
}

/// With corner k where corner k + `turns` was.
pub fn turned(net: Net, turns: usize) -> Net {
    (0..turns).fold(net, |net, _| Net(std::array::from_fn(|s| std::array::from_fn(|t| net.0[t][3 - s]))))
}

/// The furthest that a point of `to` is from the same (s, t) of `from`, and that point.
pub fn furthest(from: &Net, to: &Net) -> (f64, DVec3) {
    let mut worst = (0.0, 40);
    to.minus(from).visit_grid([8, 8], |index, gap| {
        if gap.length_squared() > worst.0 {
            worst = (gap.length_squared(), index);
        }
    });
    (worst.0.sqrt(), to.point((worst.1 % 9) as f64 / 8.0, (worst.1 / 9) as f64 / 8.0))
}

/// The turns that bring `net` nearest to `target`, and how far off it then is.
pub fn best_turn(net: Net, target: &Net) -> (usize, f64) {
    let miss = |turns: &usize| -> f64 {
        (0..4).map(|corner| net.corner((corner + turns) % 4).distance_squared(target.corner(corner))).sum()
    };
    let turns = (0..4).min_by(|a, b| miss(a).total_cmp(&miss(b))).unwrap_or_default();
    (turns, furthest(target, &turned(net, turns)).0)
}

/// The piece of `whole` round (s, t) that `net` is most like, its turns, and how far off it is.
pub fn best_piece(net: Net, whole: &Net, s: f64, t: f64) -> (Piece, usize, f64) {
    // Halving a patch halves its derivative.
    let [ours, theirs] = [net.derivatives(0.5, 0.5), whole.derivatives(s, t)]
        .map(|(along_s, along_t)| DVec2::new(along_s.length(), along_t.length()));
    let tried = |size: DVec2| {
        let piece = Piece::like(DVec2::new(s, t), size);
        let (turns, miss) = best_turn(net, &piece.of(*whole));
        (piece, turns, miss)
    };
    let sizes = [ours / theirs, DVec2::new(ours.y, ours.x) / theirs];
    sizes
        .into_iter()
        .map(tried)
        .fold(tried(DVec2::ONE), |best, next| if next.2 < best.2 { next } else { best })
}
