//! Where a ray meets the true surface.
//!
//! Patches are halved, in a frame that looks down the ray, until a piece of a micrometre is left
//! round it. A piece is only dropped when its controls prove a miss, so a ray cannot slip through
//! a seam or past flat ground as it can with triangles or Newton's method.

use glam::{DMat3, DVec2, DVec3, Vec3Swizzles};

use super::Index;
use crate::bezier::Net;
use crate::bounds::Bounds;
use crate::terrain::PatchId;

/// In metres: the size of the last piece, and how far apart two hits may be and still tie.
const RESOLUTION: f64 = 1e-6;
/// Covers the rounding of coordinates far from the origin.
const SLACK: f64 = 1e-8;

#[derive(Clone, Copy, Debug)]
pub struct Ray {
    pub origin: DVec3,
    /// A unit vector.
    pub direction: DVec3,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Hit {
    pub patch: PatchId,
    pub s: f64,
    pub t: f64,
    pub position: DVec3,
    pub distance: f64,
}

impl Ray {
    /// The distance at which the ray enters a box, if it does.
    fn entry(self, bounds: Bounds) -> Option<f64> {
        let bounds = bounds.grown(RESOLUTION);
        let (a, b) =
            ((bounds.min - self.origin) / self.direction, (bounds.max - self.origin) / self.direction);
        let (near, far) = (a.min(b).max_element().max(0.0), a.max(b).min_element());
        (near <= far).then_some(near)
    }
}

impl Index {
    /// The height of the highest such patch at a place, or of the highest below `top`.
    pub fn height_at(&self, plan: DVec2, top: Option<f64>, accept: impl Fn(PatchId) -> bool) -> Option<f64> {
        let origin = Some(plan.extend(top.unwrap_or(self.bounds().max.z + 1.0)))
            .filter(|origin| origin.is_finite())?;
        Some(self.pick(Ray { origin, direction: DVec3::NEG_Z }, accept)?.position.z)
    }
    /// The nearest hit on either face of a patch that `accept` takes. A tie goes to the lowest id.
    pub fn pick(&self, ray: Ray, accept: impl Fn(PatchId) -> bool) -> Option<Hit> {
        let mut candidates = Vec::new();
        self.visit(
            |bounds| ray.entry(bounds).is_some(),
            |patch, bounds| candidates.extend(ray.entry(bounds).map(|entry| (entry, patch))),
        );
        candidates.sort_unstable_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));

        let (right, up) = ray.direction.any_orthonormal_pair();
        let into_frame = DMat3::from_cols(right, up, ray.direction).transpose();
        let mut best: Option<Hit> = None;
        for (entry, patch) in candidates.into_iter().filter(|&(_, patch)| accept(patch)) {
            let limit = best.map_or(f64::INFINITY, |hit| hit.distance + 4.0 * RESOLUTION);
            if entry > limit {
                break;
            }
            let net = self.terrain().shape().net(patch);
            let mut search = Search { limit, found: None };
            search.piece(net.map(|control| into_frame * (control - ray.origin)), DVec2::ZERO, DVec2::ONE);
            if let Some(DVec2 { x: s, y: t }) = search.found {
                let distance = search.limit + RESOLUTION;
                if best.is_none_or(|best| patch < best.patch || distance < best.distance - 4.0 * RESOLUTION) {
                    best = Some(Hit { patch, s, t, position: net.point(s, t), distance });
                }
            }
        }
        best
    }
}

/// The ray is the positive z axis.
struct Search {
    /// Only pieces nearer than this are of interest.
    limit: f64,
    found: Option<DVec2>,
}

impl Search {
    fn piece(&mut self, net: Net, start: DVec2, size: DVec2) {
        let bounds = net.bounds();
        if bounds.min.z >= self.limit || bounds.max.z < 0.0 || misses(&net, bounds) {
            return;
        }
        if bounds.size().max_element() < RESOLUTION {
            (self.limit, self.found) = (bounds.center().z - RESOLUTION, Some(start + size / 2.0));
            return;
        }
        // Halving only the longer way keeps a collapsed side from fanning out into slivers.
        let length = |net: &Net| {
            let steps =
                net.0.iter().flat_map(|row| row.windows(2).map(|pair| pair[0].distance_squared(pair[1])));
            steps.fold(0.0, f64::max)
        };
        let (halves, step) = if length(&net) > length(&net.transposed()) {
            (net.halves_along_t(), DVec2::new(0.0, size.y / 2.0))
        } else {
            (net.halves_along_s(), DVec2::new(size.x / 2.0, 0.0))
        };
        let depth = |net: &Net| net[(1, 1)].z + net[(2, 2)].z;
        let nearer = usize::from(depth(&halves[1]) < depth(&halves[0]));
        for half in [nearer, 1 - nearer] {
            self.piece(halves[half], start + step * half as f64, size - step);
        }
    }
}

/// Whether some line parts the ray from all the controls.
fn misses(net: &Net, bounds: Bounds) -> bool {
    // Lines along the piece itself settle a grazing ray, whose box never would.
    let beside = |along: DVec3| {
        let across = along.xy().perp().normalize_or_zero();
        let sides = net.controls().iter().map(|control| control.xy().dot(across));
        let (low, high) =
            sides.fold((f64::MAX, f64::MIN), |(low, high), side| (low.min(side), high.max(side)));
        low > SLACK || high < -SLACK
    };
    let (diagonal, other) = (net.corner(2) - net.corner(0), net.corner(3) - net.corner(1));
    bounds.min.xy().max_element() > SLACK
        || bounds.max.xy().min_element() < -SLACK
        || beside(diagonal + other)
        || beside(diagonal - other)
}
