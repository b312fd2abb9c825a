//! The directions of a place's rays: a cosine-weighted golden-angle spiral, turned by a hash of the place.
//!
//! Invariant: rays are in order from the horizon up, so those that can reach a low thing come first.

use std::f64::consts::{PI, TAU};

use glam::{DVec3, Vec3};

use super::wide::{LANES, Vectors, set_vector};
use crate::hash::mix;

pub struct Hemisphere {
    pub rays: usize,
    /// About +Z. The squared height of ray i is (i + 0.5) / `rays`.
    pub groups: Vec<Vectors>,
    seed: u64,
}

impl Hemisphere {
    pub fn new(rays: u32, seed: u64) -> Self {
        let rays = rays as usize;
        let mut groups = vec![Vectors::default(); rays.div_ceil(LANES)];
        for ray in 0..rays {
            let squared_height = (ray as f64 + 0.5) / rays as f64;
            let (sin, cos) = (ray as f64 * PI * (3.0 - 5f64.sqrt())).sin_cos();
            let radius = (1.0 - squared_height).sqrt();
            let direction = DVec3::new(radius * cos, radius * sin, squared_height.sqrt());
            set_vector(&mut groups[ray / LANES], ray % LANES, direction.as_vec3());
        }
        Self { rays, groups, seed }
    }

    /// Where x, y and z point at a place. A normal of no length counts as +Z.
    #[inline]
    pub fn axes(&self, origin: Vec3, normal: Vec3) -> [Vec3; 3] {
        // Adding zero turns -0 into 0: the two are one place.
        let (origin, normal) = (origin + 0.0, (normal + 0.0).as_dvec3().normalize_or(DVec3::Z));
        let bits = origin.to_array().map(|coordinate| u64::from(coordinate.to_bits()));
        let hash = mix(mix(mix(self.seed) ^ (bits[0] << 32 | bits[1])) ^ bits[2]);
        let (sin, cos) = (f64::from(hash as u32) * (TAU / 4_294_967_296.0)).sin_cos();
        let (x, y) = normal.any_orthonormal_pair();
        [(x * cos + y * sin).as_vec3(), (y * cos - x * sin).as_vec3(), normal.as_vec3()]
    }
}
