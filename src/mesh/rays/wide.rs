//! Eight numbers or vectors side by side, with operators, in whatever SIMD the processor has.
//!
//! Everything is inlined, since a call would leave the function that has the wider instructions.

use std::ops::{Add, Div, Mul, Sub};

use bytemuck::cast;
use glam::{Vec3, Vec4};
use pulp::{Scalar, Simd};

pub const LANES: usize = 8;

pub type Lanes = [f32; LANES];
/// All the x, then all the y, then all the z.
pub type Vectors = [Lanes; 3];

#[inline(always)]
pub fn vector(vectors: &Vectors, lane: usize) -> Vec3 {
    Vec3::new(vectors[0][lane], vectors[1][lane], vectors[2][lane])
}

#[inline(always)]
pub fn set_vector(vectors: &mut Vectors, lane: usize, to: Vec3) {
    [vectors[0][lane], vectors[1][lane], vectors[2][lane]] = to.to_array();
}

/// A mask of the lowest `count` bits.
#[inline(always)]
pub fn first_bits(count: usize) -> u64 {
    if count < 64 { (1 << count) - 1 } else { u64::MAX }
}

/// The places of the set bits of a mask, lowest first.
pub struct Bits(pub u64);

impl Iterator for Bits {
    type Item = usize;

    #[inline(always)]
    fn next(&mut self) -> Option<usize> {
        if self.0 == 0 {
            return None;
        }
        let place = self.0.trailing_zeros();
        self.0 &= self.0 - 1;
        Some(place as usize)
    }
}

#[derive(Clone, Copy)]
pub struct Wide<S> {
    simd: S,
    pub lanes: Lanes,
}

/// Applies a method of `Simd` to whole registers, or to single lanes if registers are too wide.
macro_rules! lanewise {
    ($method:ident, $first:ident $(, $other:ident)*) => {{
        let mut lanes = [0.0; LANES];
        let (registers, rest) = S::as_mut_simd_f32s(&mut lanes);
        for index in 0..registers.len() {
            registers[index] = $first.simd.$method(
                S::as_simd_f32s(&$first.lanes).0[index] $(, S::as_simd_f32s(&$other.lanes).0[index])*
            );
        }
        for index in 0..rest.len() {
            rest[index] = Scalar.$method($first.lanes[index] $(, $other.lanes[index])*);
        }
        Self { simd: $first.simd, lanes }
    }};
}

macro_rules! operator {
    ($name:ident, $function:ident, $method:ident) => {
        impl<S: Simd> $name for Wide<S> {
            type Output = Self;

            #[inline(always)]
            fn $function(self, other: Self) -> Self {
                lanewise!($method, self, other)
            }
        }
    };
}

operator!(Add, add, add_f32s);
operator!(Sub, sub, sub_f32s);
operator!(Mul, mul, mul_f32s);
operator!(Div, div, div_f32s);

impl<S: Simd> Wide<S> {
    #[inline(always)]
    pub fn new(simd: S, lanes: Lanes) -> Self {
        Self { simd, lanes }
    }

    #[inline(always)]
    pub fn splat(simd: S, value: f32) -> Self {
        Self { simd, lanes: [value; LANES] }
    }

    #[inline(always)]
    pub fn min(self, other: Self) -> Self {
        lanewise!(min_f32s, self, other)
    }

    #[inline(always)]
    pub fn max(self, other: Self) -> Self {
        lanewise!(max_f32s, self, other)
    }

    #[inline(always)]
    pub fn abs(self) -> Self {
        lanewise!(abs_f32s, self)
    }

    /// Fused on some processors only, so it is for tests that allow for rounding.
    #[inline(always)]
    pub fn mul_add(self, factor: Self, term: Self) -> Self {
        lanewise!(mul_add_e_f32s, self, factor, term)
    }

    #[inline(always)]
    pub fn inverse(self) -> Self {
        Self::splat(self.simd, 1.0) / self
    }

    /// Adds `bit` to the marks of the lanes that are less than the other's.
    #[inline(always)]
    pub fn mark_if_under(self, other: Self, mut marks: [u32; LANES], bit: u32) -> [u32; LANES] {
        let Self { simd, lanes } = self;
        let (registers, rest) = S::as_mut_simd_u32s(&mut marks);
        for (index, marks) in registers.iter_mut().enumerate() {
            let is_under =
                simd.less_than_f32s(S::as_simd_f32s(&lanes).0[index], S::as_simd_f32s(&other.lanes).0[index]);
            *marks =
                simd.or_u32s(*marks, simd.select_u32s(is_under, simd.splat_u32s(bit), simd.splat_u32s(0)));
        }
        for (index, marks) in rest.iter_mut().enumerate() {
            *marks |= if lanes[index] < other.lanes[index] { bit } else { 0 };
        }
        marks
    }

    /// A bit for each lane that is at least the other's.
    #[inline(always)]
    pub fn at_least(self, other: Self) -> u64 {
        let [low, high]: [Vec4; 2] = cast((self - other).lanes);
        u64::from((low.is_negative_bitmask() | high.is_negative_bitmask() << 4) ^ 0xff)
    }
}

#[derive(Clone, Copy)]
pub struct Wide3<S> {
    pub x: Wide<S>,
    pub y: Wide<S>,
    pub z: Wide<S>,
}

impl<S: Simd> Wide3<S> {
    #[inline(always)]
    pub fn new(simd: S, [x, y, z]: &Vectors) -> Self {
        Self { x: Wide::new(simd, *x), y: Wide::new(simd, *y), z: Wide::new(simd, *z) }
    }

    #[inline(always)]
    pub fn splat(simd: S, all: Vec3) -> Self {
        Self { x: Wide::splat(simd, all.x), y: Wide::splat(simd, all.y), z: Wide::splat(simd, all.z) }
    }

    #[inline(always)]
    pub fn vectors(self) -> Vectors {
        [self.x.lanes, self.y.lanes, self.z.lanes]
    }

    #[inline(always)]
    pub fn abs(self) -> Self {
        Self { x: self.x.abs(), y: self.y.abs(), z: self.z.abs() }
    }

    #[inline(always)]
    pub fn inverse(self) -> Self {
        Self { x: self.x.inverse(), y: self.y.inverse(), z: self.z.inverse() }
    }

    #[inline(always)]
    pub fn sum(self) -> Wide<S> {
        self.x + self.y + self.z
    }

    #[inline(always)]
    pub fn dot(self, other: Self) -> Wide<S> {
        self.x.mul_add(other.x, self.y.mul_add(other.y, self.z * other.z))
    }

    #[inline(always)]
    pub fn cross(self, other: Self) -> Self {
        Self {
            x: self.y * other.z - self.z * other.y,
            y: self.z * other.x - self.x * other.z,
            z: self.x * other.y - self.y * other.x,
        }
    }
}

impl<S: Simd> Add for Wide3<S> {
    type Output = Self;

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        Self { x: self.x + other.x, y: self.y + other.y, z: self.z + other.z }
    }
}

impl<S: Simd> Sub for Wide3<S> {
    type Output = Self;

    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        Self { x: self.x - other.x, y: self.y - other.y, z: self.z - other.z }
    }
}

impl<S: Simd> Mul<Wide<S>> for Wide3<S> {
    type Output = Self;

    #[inline(always)]
    fn mul(self, factor: Wide<S>) -> Self {
        Self { x: self.x * factor, y: self.y * factor, z: self.z * factor }
    }
}
