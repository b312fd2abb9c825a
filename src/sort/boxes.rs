//! Finds the boxes on the screen that overlap another, eight at a time.

use glam::{DVec2, Vec3, Vec4};

pub const LANES: usize = 8;

/// Least x, least y, and the negatives of greatest x and y, so that a union is one `min`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Rect(Vec4);

impl Rect {
    pub const EMPTY: Self = Self(Vec4::INFINITY);
    pub const EVERYWHERE: Self = Self(Vec4::MIN);

    /// The part of it that is in a picture, and a little more to cover rounding.
    #[inline]
    pub fn within(low: DVec2, high: DVec2, size: DVec2) -> Self {
        let (low, high) = (low.max(DVec2::ZERO), high.min(size));
        if low.x > high.x || low.y > high.y {
            return Self::EMPTY;
        }
        Self(glam::dvec4(low.x, low.y, -high.x, -high.y).as_vec4() - 0.002)
    }

    pub fn around(points: impl IntoIterator<Item = DVec2>, size: DVec2) -> Self {
        let extremes = |(low, high): (DVec2, DVec2), point: DVec2| (low.min(point), high.max(point));
        let (low, high) = points.into_iter().fold((DVec2::INFINITY, DVec2::NEG_INFINITY), extremes);
        Self::within(low, high, size)
    }

    #[inline]
    pub fn is_empty(self) -> bool {
        self.0.x == f32::INFINITY
    }

    #[inline]
    pub fn overlaps(self, other: Self) -> bool {
        self.0.cmple(-glam::Vec4Swizzles::zwxy(other.0)).all()
    }

    pub fn corners(self) -> [DVec2; 2] {
        let sides = self.0.as_dvec4();
        [DVec2::new(sides.x, sides.y), -DVec2::new(sides.z, sides.w)]
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Rects([[Vec4; 2]; 4]);

impl Rects {
    pub const EMPTY: Self = Self([[Vec4::INFINITY; 2]; 4]);

    #[inline]
    pub fn set(&mut self, lane: usize, rect: Rect) {
        let sides: &mut [[f32; LANES]; 4] = bytemuck::cast_mut(&mut self.0);
        sides.iter_mut().zip(rect.0.to_array()).for_each(|(side, value)| side[lane] = value);
    }

    #[inline]
    pub fn get(&self, lane: usize) -> Rect {
        let sides: &[[f32; LANES]; 4] = bytemuck::cast_ref(&self.0);
        Rect(Vec4::new(sides[0][lane], sides[1][lane], sides[2][lane], sides[3][lane]))
    }

    #[inline]
    pub fn union(&self) -> Rect {
        Rect(Vec4::from_array(self.0.map(|[low, high]| low.min(high).min_element())))
    }

    /// A bit for each lane.
    #[inline]
    pub fn overlapping(&self, rect: Rect) -> u32 {
        let limits = -rect.0;
        let half = |half: usize| {
            let within = |side: usize, limit: f32| self.0[side][half].cmple(Vec4::splat(limit));
            (within(0, limits.z) & within(1, limits.w) & within(2, limits.x) & within(3, limits.y)).bitmask()
        };
        half(0) | half(1) << 4
    }
}

/// The numbers of the bits that are set.
#[inline]
pub fn lanes(mask: impl Into<u64>) -> impl Iterator<Item = usize> {
    let mut mask = mask.into();
    std::iter::from_fn(move || {
        let lane = (mask != 0).then(|| mask.trailing_zeros() as usize);
        mask &= mask.wrapping_sub(1);
        lane
    })
}

/// Reorders items so that every aligned run of a power of two, from eight up, lies close together.
pub fn gather(items: &mut [(Vec3, u32)]) {
    if items.len() <= LANES {
        return;
    }
    let sample = items.iter().step_by(items.len().div_ceil(64));
    let (low, high) =
        sample.fold((Vec3::MAX, Vec3::MIN), |(low, high), item| (low.min(item.0), high.max(item.0)));
    let middle = items.len().next_power_of_two() / 2;
    match (high - low).max_position() {
        0 => items.select_nth_unstable_by_key(middle, |item| ordered(item.0.x)),
        1 => items.select_nth_unstable_by_key(middle, |item| ordered(item.0.y)),
        _ => items.select_nth_unstable_by_key(middle, |item| ordered(item.0.z)),
    };
    let (first, second) = items.split_at_mut(middle);
    if middle >= 2048 {
        rayon::join(|| gather(first), || gather(second));
    } else {
        gather(first);
        gather(second);
    }
}

/// As `total_cmp` orders it.
#[inline]
fn ordered(value: f32) -> i32 {
    let bits = value.to_bits() as i32;
    bits ^ ((bits >> 31) as u32 >> 1) as i32
}

pub struct RectTree {
    /// The boxes that are not empty, by their numbers, in the order of the lowest level.
    pub order: Vec<u32>,
    /// Each lane of a level holds a node of the level before it.
    levels: Vec<Vec<Rects>>,
}

impl RectTree {
    pub fn new(rects: &[Rect]) -> Self {
        let center = |rect: &Rect| Vec3::new(rect.0.x - rect.0.z, rect.0.y - rect.0.w, 0.0);
        let shown = rects.iter().zip(0..).filter(|(rect, _)| !rect.is_empty());
        let mut items: Vec<(Vec3, u32)> = shown.map(|(rect, number)| (center(rect), number)).collect();
        gather(&mut items);
        let order: Vec<u32> = items.into_iter().map(|item| item.1).collect();
        let (mut below, mut levels): (Vec<Rect>, _) =
            (order.iter().map(|&at| rects[at as usize]).collect(), vec![]);
        while below.len() > usize::from(!levels.is_empty()) {
            let pack = |rects: &[Rect]| {
                let mut node = Rects::EMPTY;
                rects.iter().enumerate().for_each(|(lane, &rect)| node.set(lane, rect));
                node
            };
            let level: Vec<Rects> = below.chunks(LANES).map(pack).collect();
            below = level.iter().map(Rects::union).collect();
            levels.push(level);
        }
        Self { order, levels }
    }

    /// Visits the number of each box that overlaps `rect`, of those from place `first` of the order on.
    #[inline]
    pub fn visit(&self, rect: Rect, first: usize, visit: &mut impl FnMut(u32)) {
        if let Some(top) = self.levels.len().checked_sub(1) {
            self.descend(top, 0, rect, first, visit);
        }
    }

    fn descend(&self, level: usize, node: usize, rect: Rect, first: usize, visit: &mut impl FnMut(u32)) {
        let passed = (first >> (3 * level)).saturating_sub(node * LANES).min(LANES);
        for lane in lanes(self.levels[level][node].overlapping(rect) & 0xff << passed) {
            match level {
                0 => visit(self.order[node * LANES + lane]),
                _ => self.descend(level - 1, node * LANES + lane, rect, first, visit),
            }
        }
    }
}
