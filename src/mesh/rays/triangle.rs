//! Decides whether a ray hits one triangle, in f64.
//!
//! Invariant: a corner is projected along the ray to the same point whichever triangle it is in, and
//! the signs of areas between those points are exact. So there is no gap at a shared edge or corner.

use glam::{DVec3, Vec3};

/// How far along the ray the hit lies, if within `reach`. A triangle seen edge-on is missed.
#[inline(always)]
pub fn distance(origin: Vec3, direction: Vec3, reach: f32, corners: [Vec3; 3]) -> Option<f32> {
    let (origin, direction) = (origin.as_dvec3(), direction.as_dvec3());
    // These are square to the ray exactly, as they only swap its coordinates.
    let DVec3 { x, y, z } = direction;
    let (right, up) = if z.abs() >= x.abs().max(y.abs()) {
        (DVec3::new(z, 0.0, -x), DVec3::new(0.0, z, -y))
    } else if y.abs() >= x.abs() {
        (DVec3::new(y, -x, 0.0), DVec3::new(0.0, -z, y))
    } else {
        (DVec3::new(-y, x, 0.0), DVec3::new(-z, 0.0, x))
    };
    let mut seen = [DVec3::ZERO; 3];
    for index in 0..3 {
        let corner = corners[index].as_dvec3() - origin;
        seen[index] = DVec3::new(corner.dot(right), corner.dot(up), corner.dot(direction));
    }
    let [a, b, c] = seen;
    let (u, v, w) = (area(b, c), area(c, a), area(a, b));
    let is_inside = ((u >= 0.0) & (v >= 0.0) & (w >= 0.0)) | ((u <= 0.0) & (v <= 0.0) & (w <= 0.0));
    // Edge-on this is NaN, which fails both comparisons.
    let distance = ((u * a.z + v * b.z + w * c.z) / ((u + v + w) * direction.length_squared())) as f32;
    (is_inside & (0.0 <= distance) & (distance <= reach)).then_some(distance.abs())
}

/// The cross product in x and y, with the rounding of one product put back (Kahan).
#[inline(always)]
fn area(from: DVec3, to: DVec3) -> f64 {
    let product = from.y * to.x;
    from.x.mul_add(to.y, -product) - from.y.mul_add(to.x, -product)
}
