//! The point of the ground that is nearest to another.

use glam::{DMat2, DVec2, DVec3};

use super::{Hit, Index};
use crate::bezier::Net;
use crate::terrain::PatchId;

impl Index {
    /// Among the patches within `radius` that `accept` takes. A tie goes to the lowest id.
    pub fn nearest(&self, point: DVec3, radius: f64, accept: impl Fn(PatchId) -> bool) -> Option<Hit> {
        // Looking near first, so that the cost does not follow the size of the world.
        let reaches = std::iter::successors(Some(radius.min(8.0)), |&reach| {
            (reach < radius).then(|| radius.min(4.0 * reach))
        });
        reaches.take(16).find_map(|reach| self.nearest_within(point, reach, &accept))
    }

    fn nearest_within(&self, point: DVec3, radius: f64, accept: impl Fn(PatchId) -> bool) -> Option<Hit> {
        // In metres.
        const TIE: f64 = 1e-6;
        let mut candidates = Vec::new();
        self.visit(
            |bounds| bounds.distance(point) <= radius,
            |patch, bounds| candidates.push((bounds.distance(point), patch)),
        );
        candidates.sort_unstable_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
        let mut best: Option<Hit> = None;
        for (least, patch) in candidates.into_iter().filter(|&(_, patch)| accept(patch)) {
            let limit = best.map_or(radius, |hit| hit.distance);
            if least > limit + TIE {
                break;
            }
            let net = self.terrain().shape().net(patch);
            let DVec2 { x: s, y: t } = nearest_place(&net.map(|control| control - point));
            let position = net.point(s, t);
            let distance = position.distance(point);
            if distance <= limit + if best.is_none_or(|best| patch < best.patch) { TIE } else { -TIE } {
                best = Some(Hit { patch, s, t, position, distance });
            }
        }
        best
    }
}

/// To the origin. A bent patch can come near it more than once, so the search starts from every hollow of a grid.
fn nearest_place(net: &Net) -> DVec2 {
    const SIDE: usize = 9;
    let mut squares = [0.0; SIDE * SIDE];
    net.visit_grid([8, 8], |index, point| squares[index] = point.length_squared());
    let is_hollow = |&at: &usize| {
        let beside = [
            (at % SIDE > 0).then(|| at - 1),
            (at % SIDE < SIDE - 1).then_some(at + 1),
            at.checked_sub(SIDE),
            Some(at + SIDE).filter(|&at| at < SIDE * SIDE),
        ];
        beside.into_iter().flatten().all(|other| (squares[at], at) < (squares[other], other))
    };
    let start = |at: usize| (squares[at], DVec2::new((at % SIDE) as f64, (at / SIDE) as f64) / 8.0);
    let found = (0..SIDE * SIDE).filter(is_hollow).map(|at| descend(net, start(at)));
    found.min_by(|a, b| a.0.total_cmp(&b.0)).map_or(DVec2::ZERO, |best| best.1)
}

/// Gauss-Newton steps from a place and the square of its distance, for as long as they help.
fn descend(net: &Net, mut best: (f64, DVec2)) -> (f64, DVec2) {
    for _ in 0..12 {
        let (at, (along_s, along_t)) = (best.1, net.derivatives(best.1.x, best.1.y));
        let (point, both) = (net.point(at.x, at.y), along_s.dot(along_t));
        let (lengths, slope) = (
            DVec2::new(along_s.length_squared(), along_t.length_squared()),
            DVec2::new(point.dot(along_s), point.dot(along_t)),
        );
        let full = DMat2::from_cols_array(&[lengths.x, both, both, lengths.y]).inverse() * slope;
        // Against a side of the patch, only a step along it helps.
        let steps = [full, full / 2.0, slope / lengths].into_iter().filter(|step| step.is_finite());
        let tries = steps
            .map(|step| (at - step).clamp(DVec2::ZERO, DVec2::ONE))
            .map(|at| (net.point(at.x, at.y).length_squared(), at));
        match tries.min_by(|a, b| a.0.total_cmp(&b.0)) {
            Some(next) if next.0 < best.0 - 1e-18 => best = next,
            _ => break,
        }
    }
    best
}
