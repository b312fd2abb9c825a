//! Repeating noise on a square of 256, and the chance that the generated art draws on.

use std::f32::consts::TAU;
use std::sync::LazyLock;

use glam::Vec2;

use crate::hash::mix;

pub const SIZE: usize = 256;

/// Values with a mean of 0 and a deviation near 1.
pub struct Plane(Box<[[f32; SIZE]; SIZE]>);

/// Each is named for the size of its largest features, and has finer ones too.
pub struct Noise {
    pub patches: Plane,
    pub clumps: Plane,
    pub grain: Plane,
    /// With nothing fine in it.
    pub swells: Plane,
}

pub static NOISE: LazyLock<Noise> = LazyLock::new(|| {
    let recipes: [&[(usize, f32)]; 4] = [
        &[(64, 1.0), (32, 0.75), (16, 0.42), (8, 0.22)],
        &[(16, 1.0), (8, 0.8), (4, 0.55)],
        &[(4, 0.8), (2, 1.0)],
        &[(64, 1.0), (32, 0.5)],
    ];
    let [patches, clumps, grain, swells] = std::array::from_fn(|seed| Plane::new(recipes[seed], seed as u64));
    Noise { patches, clumps, grain, swells }
});

impl Plane {
    /// Gradient noise. An octave is the width of its cells, and its weight.
    fn new(octaves: &[(usize, f32)], seed: u64) -> Self {
        let scale = 4.0 / octaves.iter().map(|(_, weight)| weight * weight).sum::<f32>().sqrt();
        let mut rows = vec![[0.0; SIZE]; SIZE];
        let mut dice = Dice::new(seed);
        for &(width, weight) in octaves {
            let cells = SIZE / width;
            let slopes: Vec<Vec2> = (0..cells * cells).map(|_| dice.point() * 2.4 * weight * scale).collect();
            let steps: Vec<(f32, f32)> = (0..width)
                .map(|step| (step as f32 + 0.5) / width as f32)
                .map(|t| (t, ramp(0.0, 1.0, t)))
                .collect();
            // Octaves are zero on their lattices, which therefore must not line up.
            let (shift_x, shift_y) = (dice.below(SIZE), dice.below(SIZE));
            for (y, row) in rows.iter_mut().enumerate() {
                let y = (y + shift_y) % SIZE;
                let ((v, down), top) = (steps[y % width], y / width);
                let (above, below) = (&slopes[top * cells..], &slopes[(top + 1) % cells * cells..]);
                // The slope along the row, and the value, where it meets a column of the lattice.
                let column = |cell: usize| {
                    let (a, b) = (above[cell] * (1.0 - down), below[cell] * down);
                    (a.x + b.x, a.y * v + b.y * (v - 1.0))
                };
                let (mut x, mut left) = (shift_x, column(0));
                for cell in 1..=cells {
                    let right = column(cell & (cells - 1));
                    for &(u, across) in &steps {
                        let (a, b) = (left.1 + left.0 * u, right.1 + right.0 * (u - 1.0));
                        row[x % SIZE] += a + (b - a) * across;
                        x += 1;
                    }
                    left = right;
                }
            }
        }
        Self(rows.try_into().expect("it has SIZE rows"))
    }

    #[inline(always)]
    pub fn at(&self, x: usize, y: usize) -> f32 {
        self.0[y % SIZE][x % SIZE]
    }
}

pub struct Dice(u64);

impl Dice {
    pub fn new(seed: u64) -> Self {
        Self(mix(seed ^ 0x6472_756d))
    }

    #[inline]
    fn bits(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        mix(self.0)
    }

    #[inline]
    pub fn below(&mut self, end: usize) -> usize {
        (((self.bits() >> 32) * end as u64) >> 32) as usize
    }

    #[inline]
    pub fn between(&mut self, low: f32, high: f32) -> f32 {
        low + (high - low) * ((self.bits() >> 40) as i32 as f32 / 16_777_216.0)
    }

    /// In the square from -0.5 to 0.5.
    #[inline]
    pub fn point(&mut self) -> Vec2 {
        Vec2::new(self.between(-0.5, 0.5), self.between(-0.5, 0.5))
    }

    pub fn direction(&mut self) -> Vec2 {
        Vec2::from_angle(self.between(0.0, TAU))
    }
}

/// Rises smoothly from 0 at `from` to 1 at `to`, which may be the lower.
#[inline(always)]
pub fn ramp(from: f32, to: f32, value: f32) -> f32 {
    let t = ((value - from) * (1.0 / (to - from))).clamp(0.0, 1.0);
    t * t * (3.0 - 2.0 * t)
}
