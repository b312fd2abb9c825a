//! The plane of a region's first face.

use glam::{DVec2, DVec3};

/// A triangle no higher than this, in metres, has no direction to trust.
const SLIVER_HEIGHT: f64 = 1e-7;

/// Along the normal, and twice the area long. None for a sliver.
#[inline]
pub(super) fn area_vector([a, b, c]: [DVec3; 3]) -> Option<DVec3> {
    let vector = (b - a).cross(c - a);
    let longest = a.distance_squared(b).max(b.distance_squared(c)).max(c.distance_squared(a));
    let squared = vector.length_squared();
    (squared.is_finite() && squared > SLIVER_HEIGHT * SLIVER_HEIGHT * longest).then_some(vector)
}

/// Lays points flat, keeping lengths, and anticlockwise from the front anticlockwise.
#[derive(Clone, Copy, Default)]
pub(super) struct Frame {
    origin: DVec3,
    axes: [DVec3; 2],
}

impl Frame {
    pub fn new(origin: DVec3, normal: DVec3) -> Self {
        // Along the world's axes where it can be, so that floors and walls are laid flat exactly.
        let level = DVec3::AXES[normal.abs().min_position()];
        let first = level.reject_from_normalized(normal).normalize();
        Self { origin, axes: [first, normal.cross(first)] }
    }

    #[inline]
    pub fn flatten(&self, point: DVec3) -> DVec2 {
        self.axes.map(|axis| axis.dot(point - self.origin)).into()
    }
}
