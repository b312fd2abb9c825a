//! Evaluates eight patches at a time on a grid, with the widest SIMD that the processor has.
//!
//! The inside of a patch is f32, relative to the chunk's origin. Its sides are f64, snapped to
//! 1/4096 m, so both sides of a seam hold the same numbers whatever their chunks.
//!
//! Loops use indices, since one iterator adaptor that is not inlined stops vectorisation.

use bytemuck::{Zeroable, cast, cast_slice, cast_slice_mut, pod_read_unaligned};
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
        let (mut controls, mut origin) = ([[[0.0; 3 * LANES]; 4]; 4], [0.0; 3 * LANES]);
        for lane in 0..LANES {
            for place in 0..16 {
                let control = self.nets[lane].0[place / 4][place % 4].to_array();
                controls[place / 4][place % 4][3 * lane..3 * lane + 3].copy_from_slice(&control);
            }
            origin[3 * lane..3 * lane + 3].copy_from_slice(&self.origin.to_array());
        }
        let positions: &mut [Points<f32>] = cast_slice_mut(self.positions);
        self.kernel.rows(simd, &Columns::new(&controls, &origin), positions, self.normals);
        self.kernel.sides(&controls, &origin, positions);
    }
}

/// Controls by t, then by s.
struct Columns {
    /// Position is linear in the controls, so it needs no shuffle to come out interleaved.
    positions: [[Points<f32>; 4]; 4],
    /// Differences along s and along t, each as all the x, then all the y, then all the z.
    by_s: [[Points<f32>; 3]; 4],
    by_t: [[Points<f32>; 4]; 3],
}

impl Columns {
    #[inline(always)]
    fn new(controls: &[[Points<f64>; 4]; 4], origin: &Points<f64>) -> Self {
        let mut columns =
            Self { positions: Zeroable::zeroed(), by_s: Zeroable::zeroed(), by_t: Zeroable::zeroed() };
        for s in 0..4 {
            for t in 0..4 {
                columns.positions[t][s] = difference(&controls[s][t], origin);
                if s < 3 {
                    columns.by_s[t][s] = planar(difference(&controls[s + 1][t], &controls[s][t]));
                }
                if t < 3 {
                    columns.by_t[t][s] = planar(difference(&controls[s][t + 1], &controls[s][t]));
                }
            }
        }
        columns
    }
}

impl Kernel {
    /// The same sum as `bezier::point`, and the same snap as `snapped`.
    #[inline(always)]
    fn sides(&self, controls: &[[Points<f64>; 4]; 4], origin: &Points<f64>, out: &mut [Points<f32>]) {
        for side in 0..4 {
            let [a, b, c, d] = Net::SIDES[side];
            let (a, b, c, d) =
                (&controls[a.0][a.1], &controls[b.0][b.1], &controls[c.0][c.1], &controls[d.0][d.1]);
            for step in 0..self.grid.segments {
                let (w, out) = (self.steps[step].exact, &mut out[self.grid.side_sample(side, step)]);
                for i in 0..3 * LANES {
                    let point = (a[i] * w[0] + d[i] * w[3]) + (b[i] * w[1] + c[i] * w[2]);
                    out[i] = ((point + SNAP) - (origin[i] + SNAP)) as f32;
                }
            }
        }
    }

    /// Positions and normals are made together, so that arithmetic hides the wait for memory.
    #[inline(always)]
    fn rows<S: Simd>(
        &self,
        simd: S,
        columns: &Columns,
        positions: &mut [Points<f32>],
        normals: &mut [Sample],
    ) {
        let (steps, mut planes) = (&self.steps[..], [[[0.0; LANES]; MAX_SEGMENTS + 1]; 3]);
        let count = steps.len().min(MAX_SEGMENTS + 1);
        for s in 0..count {
            let row = blend_each(simd, &columns.positions, steps[s].position);
            let (row_s, row_t) = (
                blend_each(simd, &columns.by_s, steps[s].slope),
                blend_each(simd, &columns.by_t, steps[s].inset),
            );
            let positions = &mut positions[s * count..][..count];
            for t in 0..count {
                positions[t] = blend(simd, &row, steps[t].position);
                let (along_t, along_s) =
                    (blend(simd, &row_t, steps[t].slope), blend(simd, &row_s, steps[t].inset));
                [planes[0][t], planes[1][t], planes[2][t]] = unit_cross(simd, cast(along_t), cast(along_s));
            }
            let (x, y, z) = (planes[0].as_flattened(), planes[1].as_flattened(), planes[2].as_flattened());
            let normals = normals[s * count..][..count].as_flattened_mut();
            for i in 0..count * LANES {
                normals[i] = [x[i], y[i], z[i]];
            }
        }
    }
}

/// Register number `index` of some floats.
#[inline(always)]
fn load<S: Simd>(floats: &[f32], index: usize) -> S::f32s {
    const { assert!(LANES.is_multiple_of(S::F32_LANES), "a register must not be wider than a batch") };
    pod_read_unaligned(cast_slice(&floats[index * S::F32_LANES..][..S::F32_LANES]))
}

#[inline(always)]
fn store<S: Simd>(floats: &mut [f32], index: usize, value: S::f32s) {
    floats[index * S::F32_LANES..][..S::F32_LANES].copy_from_slice(cast_slice(&[value]));
}

#[inline(always)]
fn blend<S: Simd, const N: usize>(simd: S, controls: &[Points<f32>; N], weights: [f32; N]) -> Points<f32> {
    let mut blended = [0.0; 3 * LANES];
    for index in 0..3 * LANES / S::F32_LANES {
        let mut sum = simd.mul_f32s(load::<S>(&controls[0], index), simd.splat_f32s(weights[0]));
        for k in 1..N {
            sum = simd.mul_add_e_f32s(load::<S>(&controls[k], index), simd.splat_f32s(weights[k]), sum);
        }
        store::<S>(&mut blended, index, sum);
    }
    blended
}

#[inline(always)]
fn blend_each<S: Simd, const N: usize, const M: usize>(
    simd: S,
    columns: &[[Points<f32>; N]; M],
    weights: [f32; N],
) -> [Points<f32>; M] {
    let mut row = [[0.0; 3 * LANES]; M];
    for t in 0..M {
        row[t] = blend(simd, &columns[t], weights);
    }
    row
}

#[inline(always)]
fn unit_cross<S: Simd>(simd: S, a: [Lanes; 3], b: [Lanes; 3]) -> [Lanes; 3] {
    let mut unit = [[0.0; LANES]; 3];
    for index in 0..LANES / S::F32_LANES {
        let (ax, ay, az) = (load::<S>(&a[0], index), load::<S>(&a[1], index), load::<S>(&a[2], index));
        let (bx, by, bz) = (load::<S>(&b[0], index), load::<S>(&b[1], index), load::<S>(&b[2], index));
        let x = simd.sub_f32s(simd.mul_f32s(ay, bz), simd.mul_f32s(az, by));
        let y = simd.sub_f32s(simd.mul_f32s(az, bx), simd.mul_f32s(ax, bz));
        // The speck makes a patch with no area face up, and is lost in the rounding of any other.
        let z = simd
            .add_f32s(simd.sub_f32s(simd.mul_f32s(ax, by), simd.mul_f32s(ay, bx)), simd.splat_f32s(1e-18));
        let squared = simd.mul_add_e_f32s(x, x, simd.mul_add_e_f32s(y, y, simd.mul_f32s(z, z)));
        let scale = simd.div_f32s(simd.splat_f32s(1.0), simd.sqrt_f32s(squared));
        store::<S>(&mut unit[0], index, simd.mul_f32s(x, scale));
        store::<S>(&mut unit[1], index, simd.mul_f32s(y, scale));
        store::<S>(&mut unit[2], index, simd.mul_f32s(z, scale));
    }
    unit
}

/// Taken in f64: a small patch far from the origin would lose it in f32.
#[inline(always)]
fn difference(to: &Points<f64>, from: &Points<f64>) -> Points<f32> {
    let mut difference = [0.0; 3 * LANES];
    for i in 0..3 * LANES {
        difference[i] = (to[i] - from[i]) as f32;
    }
    difference
}

#[inline(always)]
fn planar(points: Points<f32>) -> Points<f32> {
    let mut planar = [0.0; 3 * LANES];
    for i in 0..3 * LANES {
        planar[i] = points[i % LANES * 3 + i / LANES];
    }
    planar
}
