//! A patch as a tensor product of positions and offsets, and its sums over the lattice.
//!
//! With corners, offsets and twists in the places of its 16 controls, a patch is still a product
//! of two cubic bases. So a sum over its 289 lattice points is two short sums, one for each axis.

use std::sync::LazyLock;

use faer::linalg::matmul::matmul;
use faer::{Accum, MatMut, MatRef, Par};
use glam::DVec3;

use crate::bezier::{self, Net};
use crate::terrain::{ORDERS, Sheet};

/// Indexed by 4 x s + t.
pub type Slots<T> = [T; 16];

/// The weights of a cubic's start, its two offsets and its end.
pub fn weights(u: f64) -> [f64; 4] {
    let [a, b, c, d] = bezier::weights(u);
    [a + b, b, c, c + d]
}

/// Their derivatives.
pub fn slopes(u: f64) -> [f64; 4] {
    let v = 1.0 - u;
    [-6.0 * u * v, 3.0 * v * (v - 2.0 * u), 3.0 * u * (2.0 * v - u), 6.0 * u * v]
}

pub fn slots_of(net: &Net) -> Slots<DVec3> {
    let along = |net: Net| Net(net.0.map(|[a, b, c, d]| [a, b - a, c - d, d]));
    bytemuck::cast(along(along(net.transposed()).transposed()).0)
}

pub fn outer(along_s: [f64; 4], along_t: [f64; 4]) -> Slots<f64> {
    std::array::from_fn(|slot| along_s[slot / 4] * along_t[slot % 4])
}

pub fn sum(weights: &Slots<f64>, values: &Slots<DVec3>) -> DVec3 {
    weights.iter().zip(values).map(|(weight, value)| *value * *weight).sum()
}

struct Axis {
    /// At each lattice point, the weights times that point's share: a half at either end.
    shares: Vec<[f64; 4]>,
    gram: [[f64; 4]; 4],
}

fn axis(order: u8) -> &'static Axis {
    static AXES: LazyLock<[Axis; 4]> = LazyLock::new(|| {
        ORDERS.map(|order| {
            let at = |step: u8| weights(f64::from(step) / f64::from(order));
            let share = |step: u8| if step.is_multiple_of(order) { 0.5 } else { 1.0 };
            let product = |a: usize, b: usize| {
                (0..=order).map(|step| share(step) * at(step)[a] * at(step)[b]).sum::<f64>()
            };
            // Three points cannot see an S-shaped wave between them, and a finely split surface would
            // grow such waves. So the cubic term counts as a miss, by its mean square.
            let cubic =
                |slot: usize| if order == 2 { [2.0, 3.0, -3.0, -2.0][slot] / 420f64.sqrt() } else { 0.0 };
            Axis {
                shares: (0..=order).map(|step| at(step).map(|weight| weight * share(step))).collect(),
                gram: std::array::from_fn(|a| std::array::from_fn(|b| product(a, b) + cubic(a) * cubic(b))),
            }
        })
    });
    &AXES[order.ilog2() as usize - 1]
}

/// The sums over the lattice of the products of each two slots' weights.
pub fn gram(orders: [u8; 2]) -> &'static Slots<Slots<f64>> {
    static GRAMS: LazyLock<Vec<Slots<Slots<f64>>>> = LazyLock::new(|| {
        let of =
            |s: u8, t: u8| std::array::from_fn(|slot| outer(axis(s).gram[slot / 4], axis(t).gram[slot % 4]));
        ORDERS.into_iter().flat_map(|s| ORDERS.map(|t| of(s, t))).collect()
    });
    &GRAMS[4 * orders[0].ilog2() as usize + orders[1].ilog2() as usize - 5]
}

/// The sums over the lattice of each slot's weight times the sheet.
pub fn project(sheet: &Sheet<DVec3>) -> Slots<DVec3> {
    let [along_s, along_t] = sheet.orders().map(|order| axis(order).shares.as_slice());
    let (width, mut rows) = (along_s.len(), [DVec3::ZERO; 4 * 17]);
    matmul(
        MatMut::from_column_major_slice_mut(bytemuck::cast_slice_mut(&mut rows[..4 * width]), 3 * width, 4),
        Accum::Replace,
        MatRef::<f64>::from_column_major_slice(
            bytemuck::cast_slice(sheet.values()),
            3 * width,
            along_t.len(),
        ),
        MatRef::from_row_major_slice(along_t.as_flattened(), along_t.len(), 4),
        1.0,
        Par::Seq,
    );
    let mut slots = [DVec3::ZERO; 16];
    for (t, row) in rows.chunks(width).take(4).enumerate() {
        let mut sums = [DVec3::ZERO; 4];
        for (value, shares) in row.iter().zip(along_s) {
            (0..4).for_each(|s| sums[s] += *value * shares[s]);
        }
        (0..4).for_each(|s| slots[4 * s + t] = sums[s]);
    }
    slots
}
