//! Evaluates eight patches at a time on a grid, with the widest SIMD that the processor has.
//!
//! The inside of a patch is f32, relative to the chunk's origin. Its sides are f64, snapped to
//! 1/4096 m, so both sides of a seam hold the same numbers whatever their chunks. No fused
//! multiply-add is used, which makes the bits the same on every processor.

use bytemuck::{cast, cast_slice, cast_slice_mut};
use glam::DVec3;
use pulp::{Arch, Simd, WithSimd};

use super::grid::{Grid, LANES, MAX_SEGMENTS};
use crate::bezier::{self, Net};

/// One number for each patch.
type Lanes = [f32; LANES];
/// A point for each patch, as it is stored: x y z x y z ...
type Points<T> = [T; 3 * LANES];
/// One sample of each patch.
pub type Sample = [[f32; 3]; LANES];

/// Adding this rounds a double to a multiple of 1/4096.
const SNAP: f64 = (3u64 << 39) as f64;
/// Normals are taken this far inside a patch, where a collapsed side or handle still has one.
const INSET: f64 = 1.0 / 16384.0;

pub fn snapped(point: DVec3, origin: DVec3) -> [f32; 3] {
    ((point + SNAP) - (origin + SNAP)).as_vec3().to_array()
}

pub struct Kernel {
    arch: Arch,
    grid: Grid,
    steps: Vec<Step>,
}

/// The Bernstein weights at one step of the grid.
struct Step {
    exact: [f64; 4],
    position: [f32; 4],
    inset: [f32; 4],
    /// Of the three differences of controls.
    slope: [f32; 3],
}

impl Kernel {
    pub fn new(grid: Grid, arch: Arch) -> Self {
        let step = |index: usize| {
            let u = index as f64 / grid.segments as f64;
            let inside = u.clamp(INSET, 1.0 - INSET);
            let rest = 1.0 - inside;
            Step {
                exact: bezier::weights(u),
                position: bezier::weights(u).map(|weight| weight as f32),
                inset: bezier::weights(inside).map(|weight| weight as f32),
                slope: [rest * rest, 2.0 * rest * inside, inside * inside].map(|weight| weight as f32),
            }
        };
        Self { arch, grid, steps: (0..=grid.segments).map(step).collect() }
    }

    /// Writes `grid.samples()` positions and normals.
    pub fn evaluate(
        &self,
        nets: &[Net; LANES],
        origin: DVec3,
        positions: &mut [Sample],
        normals: &mut [Sample],
    ) {
        self.arch.dispatch(Batch { kernel: self, nets, origin, positions, normals });
    }
}

struct Batch<'a> {
    kernel: &'a Kernel,
    nets: &'a [Net; LANES],
    origin: DVec3,
    positions: &'a mut [Sample],
    normals: &'a mut [Sample],
}

impl WithSimd for Batch<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        let mut controls = [[[0.0; 3 * LANES]; 4]; 4];
        for (lane, net) in self.nets.iter().enumerate() {
            for (points, control) in controls.as_flattened_mut().iter_mut().zip(net.controls()) {
                points[3 * lane..][..3].copy_from_slice(&control.to_array());
            }
        }
        let mut origin = [0.0; 3 * LANES];
        origin.as_chunks_mut().0.fill(self.origin.to_array());
        let positions: &mut [Points<f32>] = cast_slice_mut(self.positions);
        self.kernel.sides(&controls, &origin, positions);
        self.kernel.inside(&controls, &origin, positions);
        self.kernel.normals(simd, &controls, self.normals);
    }
}

impl Kernel {
    /// The same sum as `bezier::point`, and the same snap as `snapped`.
    #[inline(always)]
    fn sides(&self, controls: &[[Points<f64>; 4]; 4], origin: &Points<f64>, out: &mut [Points<f32>]) {
        for (side, [a, b, c, d]) in Net::SIDES.into_iter().enumerate() {
            let (a, b, c, d) =
                (&controls[a.0][a.1], &controls[b.0][b.1], &controls[c.0][c.1], &controls[d.0][d.1]);
            for (index, Step { exact: w, .. }) in self.steps[..self.grid.segments].iter().enumerate() {
                let out = &mut out[self.grid.side_sample(side, index)];
                for i in 0..3 * LANES {
                    let point = (a[i] * w[0] + d[i] * w[3]) + (b[i] * w[1] + c[i] * w[2]);
                    out[i] = ((point + SNAP) - (origin[i] + SNAP)) as f32;
                }
            }
        }
    }

    /// Position is linear in the controls, so it needs no shuffle to come out interleaved.
    #[inline(always)]
    fn inside(&self, controls: &[[Points<f64>; 4]; 4], origin: &Points<f64>, out: &mut [Points<f32>]) {
        let mut columns = [[[0.0; 3 * LANES]; 4]; 4];
        for (s, row) in controls.iter().enumerate() {
            for (t, control) in row.iter().enumerate() {
                for i in 0..3 * LANES {
                    columns[t][s][i] = (control[i] - origin[i]) as f32;
                }
            }
        }
        let inner = &self.steps[1..self.grid.segments];
        for (s, along_s) in inner.iter().enumerate() {
            let mut row = [[0.0; 3 * LANES]; 4];
            for (control, column) in row.iter_mut().zip(&columns) {
                *control = blend(column, along_s.position);
            }
            for (out, along_t) in out[self.grid.sample(s + 1, 1)..].iter_mut().zip(inner) {
                *out = blend(&row, along_t.position);
            }
        }
    }

    #[inline(always)]
    fn normals<S: Simd>(&self, simd: S, controls: &[[Points<f64>; 4]; 4], out: &mut [Sample]) {
        // Differences are taken in f64: a small patch far from the origin would lose them.
        let mut by_s = [[[0.0; 3 * LANES]; 3]; 4];
        let mut by_t = [[[0.0; 3 * LANES]; 4]; 3];
        for along in 0..3 {
            for across in 0..4 {
                by_s[across][along] =
                    planar_difference(&controls[along + 1][across], &controls[along][across]);
                by_t[along][across] =
                    planar_difference(&controls[across][along + 1], &controls[across][along]);
            }
        }
        let mut planes = [[[0.0; LANES]; MAX_SEGMENTS + 1]; 3];
        for (along_s, out) in self.steps.iter().zip(out.chunks_exact_mut(self.steps.len())) {
            let (mut row_s, mut row_t) = ([[0.0; 3 * LANES]; 4], [[0.0; 3 * LANES]; 3]);
            for (control, column) in row_s.iter_mut().zip(&by_s) {
                *control = blend(column, along_s.slope);
            }
            for (control, column) in row_t.iter_mut().zip(&by_t) {
                *control = blend(column, along_s.inset);
            }
            for (t, along_t) in self.steps.iter().enumerate() {
                let normal =
                    unit_cross(simd, cast(blend(&row_t, along_t.slope)), cast(blend(&row_s, along_t.inset)));
                (planes[0][t], planes[1][t], planes[2][t]) = (normal[0], normal[1], normal[2]);
            }
            let (x, y, z): (&[f32], &[f32], &[f32]) =
                (cast_slice(&planes[0]), cast_slice(&planes[1]), cast_slice(&planes[2]));
            for (((out, x), y), z) in out.as_flattened_mut().iter_mut().zip(x).zip(y).zip(z) {
                *out = [*x, *y, *z];
            }
        }
    }
}

#[inline(always)]
fn blend<const N: usize>(controls: &[[f32; 3 * LANES]; N], weights: [f32; N]) -> [f32; 3 * LANES] {
    let mut sum = [0.0; 3 * LANES];
    for i in 0..3 * LANES {
        sum[i] = controls[0][i] * weights[0];
        for (control, weight) in controls.iter().zip(weights).skip(1) {
            sum[i] += control[i] * weight;
        }
    }
    sum
}

/// `to - from`, as all the x, then all the y, then all the z.
#[inline(always)]
fn planar_difference(to: &Points<f64>, from: &Points<f64>) -> [f32; 3 * LANES] {
    let mut planar = [0.0; 3 * LANES];
    for lane in 0..LANES {
        for axis in 0..3 {
            planar[axis * LANES + lane] = (to[3 * lane + axis] - from[3 * lane + axis]) as f32;
        }
    }
    planar
}

#[inline(always)]
fn unit_cross<S: Simd>(_simd: S, a: [Lanes; 3], b: [Lanes; 3]) -> [Lanes; 3] {
    let mut normal = [[0.0; LANES]; 3];
    for lane in 0..LANES {
        let x = a[1][lane] * b[2][lane] - a[2][lane] * b[1][lane];
        let y = a[2][lane] * b[0][lane] - a[0][lane] * b[2][lane];
        // The speck makes a patch with no area face up, and is lost in the rounding of any other.
        let z = a[0][lane] * b[1][lane] - a[1][lane] * b[0][lane] + 1e-18;
        let scale = 1.0 / (x * x + y * y + z * z).sqrt();
        (normal[0][lane], normal[1][lane], normal[2][lane]) = (x * scale, y * scale, z * scale);
    }
    normal
}
