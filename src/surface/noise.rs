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
    Cell::new(seed, cell).at((point - cell).to_array().map(|axis| [axis]))[0]
}

/// The same values, much sooner where points follow one another closely.
pub fn noise_at_each(seed: i64, points: &[DVec3], frequency: f64) -> Vec<f64> {
    const BATCH: usize = 8192;
    let mut values = vec![0.0; points.len()];
    values.par_chunks_mut(BATCH).zip(points.par_chunks(BATCH)).for_each(|(values, points)| {
        let batch = Batch { seed, frequency, points, values };
        pulp::Arch::new().dispatch(batch);
    });
    values
}

struct Batch<'a> {
    seed: i64,
    frequency: f64,
    points: &'a [DVec3],
    values: &'a mut [f64],
}

impl pulp::WithSimd for Batch<'_> {
    type Output = ();

    /// Points that share a cell go through it four at a time.
    #[inline(always)]
    fn with_simd<S: pulp::Simd>(self, _: S) {
        let mut origin = DVec3::ZERO;
        let mut cell = Cell::new(self.seed, origin);
        for (values, points) in self.values.chunks_mut(4).zip(self.points.chunks(4)) {
            let mut four = [DVec3::ZERO; 4];
            for lane in 0..4 {
                four[lane] = points[lane.min(points.len() - 1)] * self.frequency;
            }
            let mut done = 0;
            while done < values.len() {
                if four[done].floor() != origin {
                    origin = four[done].floor();
                    cell = Cell::new(self.seed, origin);
                }
                let mut inside = [[0.0; 4]; 3];
                for lane in 0..4 {
                    [inside[0][lane], inside[1][lane], inside[2][lane]] = (four[lane] - origin).to_array();
                }
                let results = cell.at(inside);
                values[done] = results[done];
                done += 1;
                while done < values.len() && four[done].floor() == origin {
                    values[done] = results[done];
                    done += 1;
                }
            }
        }
    }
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
    fn at<const N: usize>(&self, [xs, ys, zs]: [[f64; N]; 3]) -> [f64; N] {
        let mut values = [0.0; N];
        for lane in 0..N {
            let inside = DVec3::new(xs[lane], ys[lane], zs[lane]);
            let fade = inside * inside * inside * (inside * (inside * 6.0 - 15.0) + 10.0);
            let near = lerp(self.row(0, inside, fade.x), self.row(1, inside, fade.x), fade.y);
            let far = lerp(self.row(2, inside, fade.x), self.row(3, inside, fade.x), fade.y);
            let value = 2.0 * lerp(near, far, fade.z);
            // A smooth squeeze into the range, where a clamp would leave flat tops.
            values[lane] = value / (1.0 + value * value).sqrt();
        }
        values
    }

    #[inline(always)]
    fn row(&self, row: usize, inside: DVec3, fade: f64) -> f64 {
        let (west, east, inside) = (
            self.0[2 * row],
            self.0[2 * row + 1],
            inside - DVec3::new(0.0, (row & 1) as f64, (row >> 1) as f64),
        );
        lerp(west.0 + west.1.dot(inside), east.0 + east.1.dot(inside - DVec3::X), fade)
    }
}

#[inline(always)]
fn lerp(a: f64, b: f64, amount: f64) -> f64 {
    a + (b - a) * amount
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
    fn many_points_at_once_get_the_same_bits() {
        let points: Vec<DVec3> = (0..1001)
            .map(|i| DVec3::new(f64::from(i % 17) - 8.0, f64::from(i / 17), f64::from(i).sin()))
            .collect();
        assert!(
            noise_at_each(5, &points, 0.125)
                .into_iter()
                .eq(points.iter().map(|&point| noise(5, point * 0.125)))
        );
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
