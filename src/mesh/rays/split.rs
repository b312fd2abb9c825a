//! Divides triangles in two, where the surface area heuristic on a sample of them is lowest.

use glam::{Vec3, Vec3A, Vec4};

use super::wide::LANES;

const BINS: usize = 8;
const SAMPLES: usize = 48;

/// A triangle and its box.
#[derive(Clone, Copy)]
pub struct Item {
    /// The box's centre, then its size: parting big triangles from small ones keeps the others' bounds tight.
    key: [f32; 4],
    radius: Vec3,
    pub triangle: u32,
}

impl Item {
    pub fn new([a, b, c]: [Vec3; 3], triangle: u32) -> Self {
        let (low, high) = (a.min(b).min(c) * 0.5, a.max(b).max(c) * 0.5);
        Self { key: (low + high).extend((high - low).max_element()).to_array(), radius: high - low, triangle }
    }
}

#[derive(Clone, Copy)]
struct Bin {
    low: Vec3A,
    high: Vec3A,
    count: u32,
}

impl Bin {
    const EMPTY: Self = Self { low: Vec3A::INFINITY, high: Vec3A::NEG_INFINITY, count: 0 };

    fn with(self, other: Self) -> Self {
        Self {
            low: self.low.min(other.low),
            high: self.high.max(other.high),
            count: self.count + other.count,
        }
    }

    fn cost(self) -> f32 {
        let size = self.high - self.low;
        (size.x * size.y + size.y * size.z + size.z * size.x) * self.count as f32
    }
}

/// Reorders `items`, and returns how many are in the first part. Neither part is empty.
pub fn by_area(items: &mut [Item]) -> usize {
    let Some((axis, limit)) = cheapest_cut(items) else { return in_half(items) };
    // No branch, as it would be mispredicted half the time.
    let mut under = 0;
    for index in 0..items.len() {
        let is_under = items[index].key[axis] < limit;
        items.swap(index, under);
        under += usize::from(is_under);
    }
    if under == 0 || under == items.len() { in_half(items) } else { under }
}

/// The same for over `LANES` items, along their longest side. The first part fills its leaves.
pub fn in_half(items: &mut [Item]) -> usize {
    let (low, high) = key_range(items.iter());
    let (axis, half) = ((high - low).truncate().max_position(), items.len().div_ceil(LANES) / 2 * LANES);
    items.select_nth_unstable_by(half, |one, other| one.key[axis].total_cmp(&other.key[axis]));
    half
}

fn key_range<'a>(items: impl Iterator<Item = &'a Item>) -> (Vec4, Vec4) {
    let keys = items.map(|item| Vec4::from_array(item.key));
    keys.fold((Vec4::INFINITY, Vec4::NEG_INFINITY), |(low, high), key| (low.min(key), high.max(key)))
}

fn cheapest_cut(items: &[Item]) -> Option<(usize, f32)> {
    // An odd step does not keep to one column of a grid whose side is a power of two.
    let sample = items.iter().step_by((items.len() / (SAMPLES + items.len() / 64)) | 1);
    let (low, high) = key_range(sample.clone());
    let width = (high - low) / BINS as f32;
    let (mut bins, scale) = ([[Bin::EMPTY; BINS]; 4], width.max(Vec4::splat(1e-20)).recip());
    for item in sample {
        let (key, radius) = (Vec4::from_array(item.key), Vec3A::from(item.radius));
        let own = Bin { low: Vec3A::from_vec4(key) - radius, high: Vec3A::from_vec4(key) + radius, count: 1 };
        for (bins, place) in bins.iter_mut().zip(((key - low) * scale).to_array()) {
            let bin = &mut bins[usize::from(place as u8).min(BINS - 1)];
            *bin = bin.with(own);
        }
    }
    let (mut least, mut cut) = (f32::INFINITY, None);
    for (axis, bins) in bins.iter().enumerate() {
        let (mut under, mut over) = (Bin::EMPTY, *bins);
        for index in (1..BINS - 1).rev() {
            over[index] = over[index].with(over[index + 1]);
        }
        for index in 1..BINS {
            under = under.with(bins[index - 1]);
            // An empty side costs NaN, which is never less.
            let cost = under.cost() + over[index].cost();
            if cost < least {
                (least, cut) = (cost, Some((axis, low[axis] + width[axis] * index as f32)));
            }
        }
    }
    cut
}
