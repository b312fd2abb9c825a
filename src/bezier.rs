//! Cubic curves and bicubic patches, as plain values.

use glam::DVec3;

use crate::bounds::Bounds;

/// Start, two handles, end.
pub type Cubic = [DVec3; 4];

#[inline(always)]
pub fn weights(u: f64) -> [f64; 4] {
    let v = 1.0 - u;
    [v * v * v, 3.0 * u * v * v, 3.0 * u * u * v, u * u * u]
}

/// The sum is paired so that a curve and its reverse give the same bits at every multiple of a
/// power of two. Two patches that walk one edge in opposite directions rely on this.
#[inline]
pub fn point([a, b, c, d]: Cubic, u: f64) -> DVec3 {
    let w = weights(u);
    (a * w[0] + d * w[3]) + (b * w[1] + c * w[2])
}

#[inline]
pub fn derivative([a, b, c, d]: Cubic, u: f64) -> DVec3 {
    let v = 1.0 - u;
    ((b - a) * (v * v) + (c - b) * (2.0 * u * v) + (d - c) * (u * u)) * 3.0
}

pub fn reversed([a, b, c, d]: Cubic) -> Cubic {
    [d, c, b, a]
}

/// De Casteljau at one half.
#[inline]
pub fn halves([a, b, c, d]: Cubic) -> [Cubic; 2] {
    let (ab, bc, cd) = (a.midpoint(b), b.midpoint(c), c.midpoint(d));
    let (before, after) = (ab.midpoint(bc), bc.midpoint(cd));
    let middle = before.midpoint(after);
    [[a, ab, before, middle], [middle, after, cd, d]]
}

/// The (s, t) of a point `u` of the way along a side. Side k runs from corner k to corner k + 1.
pub fn along_side(side: usize, u: f64) -> (f64, f64) {
    [(0.0, u), (u, 1.0), (1.0, 1.0 - u), (1.0 - u, 0.0)][side]
}

/// From 0 to 1 in so many steps.
#[inline]
pub fn fractions(steps: u8) -> impl Iterator<Item = f64> {
    let step = f64::from(steps).recip();
    (0..u32::from(steps) + 1).map(move |index| f64::from(index) * step)
}

/// The unit normal, unless the derivatives span nothing.
#[inline]
fn facing(along_s: DVec3, along_t: DVec3) -> Option<DVec3> {
    let (normal, scale) = (along_t.cross(along_s), along_s.length_squared() + along_t.length_squared());
    (normal.length() > 1e-9 * scale).then(|| normal.normalize())
}

/// The 16 controls of a patch, indexed `[s][t]`.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Net(pub [Cubic; 4]);

impl Net {
    /// Where each side's four controls lie, from its first corner to its last.
    pub const SIDES: [[(usize, usize); 4]; 4] = [
        [(0, 0), (0, 1), (0, 2), (0, 3)],
        [(0, 3), (1, 3), (2, 3), (3, 3)],
        [(3, 3), (3, 2), (3, 1), (3, 0)],
        [(3, 0), (2, 0), (1, 0), (0, 0)],
    ];
    /// Where the interior control at each corner lies.
    pub const INTERIORS: [(usize, usize); 4] = [(1, 1), (1, 2), (2, 2), (2, 1)];

    #[inline]
    pub fn side(&self, side: usize) -> Cubic {
        Self::SIDES[side].map(|place| self[place])
    }

    pub fn corner(&self, corner: usize) -> DVec3 {
        self[Self::SIDES[corner][0]]
    }

    /// How far an interior control is from completing the parallelogram at its corner.
    #[inline]
    pub fn twist(&self, corner: usize) -> DVec3 {
        let (ahead, behind) = (self.side(corner), self.side((corner + 3) % 4));
        (self[Self::INTERIORS[corner]] - ahead[1]) - (behind[2] - ahead[0])
    }

    pub fn controls(&self) -> &[DVec3] {
        self.0.as_flattened()
    }

    pub fn map(&self, change: impl Fn(DVec3) -> DVec3) -> Self {
        Self(self.0.map(|row| row.map(&change)))
    }

    pub fn minus(&self, other: &Self) -> Self {
        Self(std::array::from_fn(|s| std::array::from_fn(|t| self.0[s][t] - other.0[s][t])))
    }

    /// Visits the corners of `orders` cells, at most 16 a side: row by row, with s varying fastest.
    #[inline]
    pub fn visit_grid(&self, orders: [u8; 2], mut visit: impl FnMut(usize, DVec3)) {
        let (width, mut along_s) = (usize::from(orders[0]) + 1, [[0.0; 4]; 17]);
        along_s.iter_mut().zip(fractions(orders[0])).for_each(|(slot, s)| *slot = weights(s));
        for (v, t) in fractions(orders[1]).enumerate() {
            let [a, b, c, d] = self.0.map(|row| point(row, t));
            for (u, w) in along_s[..width].iter().enumerate() {
                visit(v * width + u, (a * w[0] + d * w[3]) + (b * w[1] + c * w[2]));
            }
        }
    }

    /// The same, for normals.
    #[inline]
    pub fn visit_normals(&self, orders: [u8; 2], mut visit: impl FnMut(usize, DVec3)) {
        let (local, width) = (self.map(|control| control - self.0[0][0]), usize::from(orders[0]) + 1);
        for (v, t) in fractions(orders[1]).enumerate() {
            let (curve, slopes) = (local.0.map(|row| point(row, t)), local.0.map(|row| derivative(row, t)));
            for (u, s) in fractions(orders[0]).enumerate() {
                let normal = facing(derivative(curve, s), point(slopes, s));
                visit(v * width + u, normal.unwrap_or_else(|| self.normal(s, t)));
            }
        }
    }

    pub fn transposed(&self) -> Self {
        Self(std::array::from_fn(|t| self.0.map(|row| row[t])))
    }

    /// The surface lies inside this box.
    pub fn bounds(&self) -> Bounds {
        Bounds::around(self.controls().iter().copied())
    }

    pub fn point(&self, s: f64, t: f64) -> DVec3 {
        point(self.0.map(|row| point(row, t)), s)
    }

    /// dS/ds and dS/dt.
    pub fn derivatives(&self, s: f64, t: f64) -> (DVec3, DVec3) {
        // Relative to a corner, so that a collapsed side gives exactly zero anywhere in the world.
        let (mut across, mut slopes) = ([DVec3::ZERO; 4], [DVec3::ZERO; 4]);
        let corner = self.0[0][0];
        for (index, &[a, b, c, d]) in self.0.iter().enumerate() {
            let row = [a - corner, b - corner, c - corner, d - corner];
            (across[index], slopes[index]) = (point(row, t), derivative(row, t));
        }
        (derivative(across, s), point(slopes, s))
    }

    /// Always a unit vector: on a collapsed side it is the limit from inside the patch, and on a
    /// patch with no area it is up.
    pub fn normal(&self, s: f64, t: f64) -> DVec3 {
        let at = |inset: f64| {
            let (along_s, along_t) =
                self.derivatives(s.clamp(inset, 1.0 - inset), t.clamp(inset, 1.0 - inset));
            facing(along_s, along_t)
        };
        at(0.0).or_else(|| at(1e-5)).unwrap_or(DVec3::Z)
    }

    /// One child of a split. `halves` says, for each axis that is cut, which half.
    pub fn part(&self, halves: [Option<usize>; 2]) -> Self {
        let net = halves[0].map_or(*self, |half| self.halves_along_s()[half]);
        halves[1].map_or(net, |half| net.halves_along_t()[half])
    }

    #[inline]
    pub fn halves_along_t(&self) -> [Self; 2] {
        let mut parts = [Self::default(); 2];
        for s in 0..4 {
            [parts[0].0[s], parts[1].0[s]] = halves(self.0[s]);
        }
        parts
    }

    #[inline]
    pub fn halves_along_s(&self) -> [Self; 2] {
        let mut parts = [Self::default(); 2];
        for t in 0..4 {
            let [first, second] = halves([self.0[0][t], self.0[1][t], self.0[2][t], self.0[3][t]]);
            for s in 0..4 {
                (parts[0].0[s][t], parts[1].0[s][t]) = (first[s], second[s]);
            }
        }
        parts
    }
}

impl std::ops::Index<(usize, usize)> for Net {
    type Output = DVec3;

    #[inline]
    fn index(&self, (s, t): (usize, usize)) -> &DVec3 {
        &self.0[s][t]
    }
}

impl std::ops::IndexMut<(usize, usize)> for Net {
    #[inline]
    fn index_mut(&mut self, (s, t): (usize, usize)) -> &mut DVec3 {
        &mut self.0[s][t]
    }
}

#[cfg(test)]
mod tests {
    use glam::dvec3;

    use super::*;

    const ARCH: Cubic = [dvec3(0., 0., 0.), dvec3(8., 0., 8.), dvec3(24., 0., 16.), dvec3(32., 0., 0.)];

    #[test]
    fn the_arch_halves_at_its_known_controls() {
        let [first, second] = halves(ARCH);
        assert_eq!(first, [ARCH[0], dvec3(4., 0., 4.), dvec3(10., 0., 8.), dvec3(16., 0., 9.)]);
        assert_eq!(second, [first[3], dvec3(22., 0., 10.), dvec3(28., 0., 8.), ARCH[3]]);
        assert_eq!(point(ARCH, 0.25), dvec3(7.25, 0., 5.625));
    }

    #[test]
    fn a_reversed_curve_gives_the_same_bits() {
        let curve = ARCH.map(|control| control * 0.1234567 + 500_000.1);
        for step in 0..=256 {
            let u = f64::from(step) / 256.0;
            assert_eq!(point(curve, u), point(reversed(curve), 1.0 - u));
        }
    }

    #[test]
    fn the_normal_at_a_collapsed_side_is_its_limit() {
        // A fan in the plane z = x, with its apex at s = 0.
        let net = Net(std::array::from_fn(|s| {
            std::array::from_fn(|t| dvec3(1.0, 1.5 - t as f64, 1.0) * s as f64 + 500_000.3)
        }));
        assert!(net.normal(0.0, 0.3).abs_diff_eq(dvec3(-1., 0., 1.).normalize(), 1e-6));
        assert_eq!(Net::default().normal(0.5, 0.5), DVec3::Z);
    }
}
