//! A value at each tile corner of one patch.

use std::ops::{Add, Mul};

use crate::bezier::fractions;

#[derive(Clone, Debug, PartialEq)]
pub struct Sheet<T> {
    orders: [u8; 2],
    values: Box<[T]>,
}

/// How many tile corners a patch with these orders has.
pub fn corner_count([s, t]: [u8; 2]) -> usize {
    (usize::from(s) + 1) * (usize::from(t) + 1)
}

impl<T: Copy + Default + PartialEq + Add<Output = T> + Mul<f64, Output = T>> Sheet<T> {
    /// `None` unless there is a value for each corner.
    pub fn new(orders: [u8; 2], values: Box<[T]>) -> Option<Self> {
        let fits = orders.iter().all(|order| super::ORDERS.contains(order));
        (fits && values.len() == corner_count(orders)).then_some(Self { orders, values })
    }

    pub fn zero(orders: [u8; 2]) -> Self {
        Self { orders, values: vec![T::default(); corner_count(orders)].into() }
    }

    /// From a function of s and t.
    pub fn from_fn(orders: [u8; 2], value: impl Fn(f64, f64) -> T) -> Self {
        let mut values = Vec::with_capacity(corner_count(orders));
        fractions(orders[1]).for_each(|t| values.extend(fractions(orders[0]).map(|s| value(s, t))));
        Self { orders, values: values.into() }
    }

    pub fn orders(&self) -> [u8; 2] {
        self.orders
    }

    /// Row by row, with s varying fastest.
    pub fn values(&self) -> &[T] {
        &self.values
    }

    pub fn values_mut(&mut self) -> &mut [T] {
        &mut self.values
    }

    pub fn is_zero(&self) -> bool {
        self.values.iter().all(|value| *value == T::default())
    }

    /// Exact at the corners of tiles.
    pub fn at(&self, s: f64, t: f64) -> T {
        let width = usize::from(self.orders[0]) + 1;
        let mut sum = T::default();
        for (v, down) in blend(self.orders[1], t) {
            for (u, across) in blend(self.orders[0], s) {
                sum = sum + self.values[v * width + u] * (across * down);
            }
        }
        sum
    }

    /// For one child of a split. `halves` says, for each axis that is cut, which half.
    pub fn part(&self, orders: [u8; 2], halves: [Option<usize>; 2]) -> Self {
        let within = |axis: usize, at: f64| halves[axis].map_or(at, |half| (half as f64 + at) / 2.0);
        Self::from_fn(orders, |s, t| self.at(within(0, s), within(1, t)))
    }

    /// For a patch that is turned by one corner or, if `mirrored`, reversed.
    pub fn with_axes_swapped(&self, mirrored: bool) -> Self {
        Self::from_fn([self.orders[1], self.orders[0]], |s, t| self.at(t, if mirrored { s } else { 1.0 - s }))
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&*self.values)
    }
}

/// The corners along an axis that make up the value at a place, with their weights. Two tiles are
/// read as a parabola, so that doubling them puts no kink in a ghost.
fn blend(order: u8, at: f64) -> impl Iterator<Item = (usize, f64)> {
    let x = at * f64::from(order);
    let first = if order == 2 { 0.0 } else { x.floor() };
    let weights = match order {
        2 => [(x - 1.0) * (x - 2.0) / 2.0, x * (2.0 - x), x * (x - 1.0) / 2.0],
        _ => [1.0 - (x - first), x - first, 0.0],
    };
    (first as usize..).zip(weights).filter(|(_, weight)| *weight != 0.0)
}
