//! Seeded, smooth 3D noise. Recordings depend on its exact values, which golden tests pin.
//!
//! Each lattice point has a value as well as a gradient. Plain gradient noise is zero at all of
//! them, and terrain vertices often lie on just such a lattice.

use glam::DVec3;
use rayon::prelude::*;

use crate::hash::mix;

/// In [-1, 1], with features about one unit across.
pub fn noise(seed: i64, point: DVec3) -> f64 {
    let cell = point.floor();
    Cell::new(seed, cell).at(point - cell)
}

/// The same values, much sooner where points follow one another closely.
pub fn noise_at_each(seed: i64, points: &[DVec3], frequency: f64) -> Vec<f64> {
    const BATCH: usize = 8192;
    let mut values = vec![0.0; points.len()];
    values.par_chunks_mut(BATCH).zip(points.par_chunks(BATCH)).for_each(|(values, points)| {
        let mut origin = DVec3::ZERO;
        let mut cell = Cell::new(seed, origin);
        for (value, point) in values.iter_mut().zip(points) {
            let point = *point * frequency;
            if !(point.cmpge(origin) & point.cmplt(origin + 1.0)).all() {
                origin = point.floor();
                cell = Cell::new(seed, origin);
            }
            *value = cell.at(point - origin);
        }
    });
    values
}

/// The value and the gradient at each corner of a unit cube.
struct Cell([(f64, DVec3); 8]);

impl Cell {
    #[inline]
    fn new(seed: i64, origin: DVec3) -> Self {
        let (base, seed) = (origin.as_i64vec3(), mix(seed as u64 ^ 0x6a09_e667_f3bc_c908));
        Self(std::array::from_fn(|corner| {
            let [x, y, z] = [0, 1, 2].map(|axis| base[axis].wrapping_add(corner as i64 >> axis & 1) as u64);
            let key = x.wrapping_mul(0x9e37_79b9_7f4a_7c15)
                ^ y.wrapping_mul(0xc2b2_ae3d_27d4_eb4f).rotate_left(21)
                ^ z.wrapping_mul(0x1656_67b1_9e37_79f9).rotate_left(42);
            let bits = mix(seed ^ key);
            let signed = |field: u32| f64::from((bits >> (16 * field)) as i16) / 32768.0;
            (0.5 * signed(3), DVec3::new(signed(0), signed(1), signed(2)))
        }))
    }

    #[inline(always)]
    fn at(&self, inside: DVec3) -> f64 {
        let fade = inside * inside * inside * (inside * (inside * 6.0 - 15.0) + 10.0);
        let corner = |x: usize, y: usize, z: usize| {
            let (value, gradient) = self.0[x + 2 * y + 4 * z];
            value + gradient.dot(inside - DVec3::new(x as f64, y as f64, z as f64))
        };
        let lerp = |a: f64, b: f64, amount: f64| a + (b - a) * amount;
        let row = |y, z| lerp(corner(0, y, z), corner(1, y, z), fade.x);
        let sheet = |z| lerp(row(0, z), row(1, z), fade.y);
        let value = 2.0 * lerp(sheet(0), sheet(1), fade.z);
        // A smooth squeeze into the range, where a clamp would leave flat tops.
        value / (1.0 + value * value).sqrt()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_is_centred_and_does_not_vanish_on_its_lattice() {
        let values: Vec<f64> =
            (0..4096).map(|i| noise(0, DVec3::new(f64::from(i % 64), f64::from(i / 64), 0.0))).collect();
        let mean = values.iter().sum::<f64>() / 4096.0;
        let spread = (values.iter().map(|value| value * value).sum::<f64>() / 4096.0).sqrt();
        assert!(mean.abs() < 0.03 && spread > 0.4, "mean {mean}, spread {spread}");
    }

    #[test]
    fn its_slope_is_continuous_across_cells() {
        let slope =
            |x: f64| (noise(3, DVec3::new(x + 1e-6, 0.3, 0.7)) - noise(3, DVec3::new(x, 0.3, 0.7))) / 1e-6;
        for border in -5..5 {
            assert!((slope(f64::from(border) - 1e-5) - slope(f64::from(border) + 1e-5)).abs() < 1e-3);
        }
    }
}
