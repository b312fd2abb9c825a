//! The part of a fit that keeps smooth seams smooth.
//!
//! Where a seam is smooth, the two unit vectors square to it, one into each patch, sum to zero.
//! Each is a sum of its patch's two derivatives. Asking the change to keep that sum, with the
//! weights it had on entry, keeps the angle, and is the same linear condition on x, y and z.

use glam::DVec3;

use super::basis::{self, Slots};
use crate::terrain::{PatchId, Terrain};

/// The cosine of 30 degrees. Where a seam is sharper than that on entry, it is a crease by intent.
const SMOOTH: f64 = 0.866;
/// How much a crease weighs against a miss of the ghost. Real zones need this much to stay within a
/// degree, and more only makes them stiff.
const STIFFNESS: f64 = 100.0;
/// The angle is held at so many even places along a seam, its ends among them.
pub const PLACES: usize = 8;

/// The slots that shape a patch at one side: those of its edge, then the four behind them.
pub const SLOTS: [[usize; 8]; 4] = [
    [0, 1, 2, 3, 4, 5, 6, 7],
    [3, 7, 11, 15, 2, 6, 10, 14],
    [15, 14, 13, 12, 11, 10, 9, 8],
    [12, 8, 4, 0, 13, 9, 5, 1],
];

/// For each of the `SLOTS` of one side, its weight at each place.
pub type Hinge = [[f64; PLACES]; 8];

/// A side of a patch, and that patch's slots on entry.
#[derive(Clone, Copy)]
pub struct Side<'a> {
    pub patch: PatchId,
    pub side: usize,
    pub entry: &'a Slots<DVec3>,
}

/// The patch across a side, and that patch's side, unless the seam may crease or this is its host. It
/// is the patch itself where the other one is in a zone that is not open.
pub fn partner(terrain: &Terrain, patch: PatchId, side: usize) -> Option<(PatchId, usize)> {
    let edge = terrain.patches[patch].edges()[side];
    let row = &terrain.edges[edge];
    if row.no_smooth || !row.fine_edges().is_empty() {
        return None;
    }
    let its_edge = row.host().unwrap_or(edge);
    match terrain.edges[its_edge].patches().find(|&other| other != patch) {
        Some(other) => Some((other, terrain.patches[other].side_of(its_edge)?)),
        None => row.linked.then_some((patch, side)),
    }
}

pub fn hinges(terrain: &Terrain, ours: Side, theirs: Side) -> [Hinge; 2] {
    let [from, to] = terrain.carrier(ours.patch, ours.side).1.map(f64::from);
    let [their_from, their_to] = terrain.carrier(theirs.patch, theirs.side).1.map(f64::from);
    let [s, t] = terrain.patches[ours.patch].style.orders.map(f64::from);

    let (weight, is_alone) = ((STIFFNESS * s * t / PLACES as f64).sqrt(), ours.patch == theirs.patch);
    let values = [ours, theirs].map(|side| SLOTS[side.side].map(|slot| side.entry[slot]));
    let mut hinges = [Hinge::default(); 2];
    for place in 0..PLACES {
        let u = place as f64 / (PLACES - 1) as f64;
        let their_u = (from + (to - from) * u - their_from) / (their_to - their_from);
        let (Some(a), Some(b)) = (Inward::at(&values[0], u), Inward::at(&values[1], their_u)) else {
            continue;
        };
        if is_alone || a.direction.dot(b.direction) < -SMOOTH {
            // An angle becomes metres at the end of a handle, once for each of the patch's tiles.
            let scale = weight * a.speed.min(b.speed) / 3.0;
            for (hinge, inward) in hinges.iter_mut().zip([a, b]).take(if is_alone { 1 } else { 2 }) {
                (0..8).for_each(|slot| hinge[slot][place] = inward.weights[slot] * scale);
            }
        }
    }
    hinges
}

/// The unit vector into a patch, square to its side.
struct Inward {
    direction: DVec3,
    /// That make it from the side's slots.
    weights: [f64; 8],
    /// The longer of the patch's two derivatives.
    speed: f64,
}

impl Inward {
    /// `None` where the patch is collapsed or folded.
    #[inline]
    fn at(values: &[DVec3; 8], u: f64) -> Option<Self> {
        let (levels, slopes) = (basis::weights(u), basis::slopes(u));
        let tangent: DVec3 = (0..4).map(|slot| values[slot] * slopes[slot]).sum();
        let crossing: DVec3 = (0..4).map(|slot| values[4 + slot] * (3.0 * levels[slot])).sum();
        let skew = crossing.dot(tangent) / tangent.length_squared();
        let square = crossing - tangent * skew;
        let (length, speed) =
            (square.length(), crossing.length_squared().max(tangent.length_squared()).sqrt());
        let scale = length.recip();
        let weight = |slot: usize| {
            if slot < 4 { -skew * scale * slopes[slot] } else { 3.0 * scale * levels[slot - 4] }
        };
        let is_sound = length > 1e-4 && length > 0.005 * speed && skew.abs() < 200.0;
        is_sound.then(|| Self { direction: square * scale, weights: std::array::from_fn(weight), speed })
    }
}
