//! Sun, sky and a lamp at the eye, as `light.glsl` has them.

use glam::Vec3;

/// The way to the viewport's sun.
pub const SUN: Vec3 = Vec3::new(-0.66, -0.42, 0.62);

/// `sunlight` is the cosine of the sun's angle to the normal, less what is in shadow.
#[inline]
pub fn lit(color: Vec3, normal: Vec3, ray: Vec3, sunlight: f32) -> Vec3 {
    let sun = Vec3::new(1.45, 1.36, 1.2) * sunlight.max(0.0).powi(2);
    let sky = Vec3::new(0.07, 0.06, 0.06).lerp(Vec3::new(0.17, 0.21, 0.29), 0.5 + 0.5 * normal.z);
    let light = color * color * (sun + sky + 0.16 * normal.dot(ray).abs());
    let excess = (light - 0.25).max(Vec3::ZERO);
    (light - excess + excess / (1.0 + 1.1 * excess)).map(f32::sqrt)
}
