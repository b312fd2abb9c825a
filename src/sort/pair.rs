//! The order of two triangles.

use std::cmp::Ordering;

use glam::{DVec3, Vec3Swizzles};

use super::Lens;
use super::faces::Face;
use super::outline::{Corner, Slope, overlap};

/// In pixels. A thinner overlap orders nothing, so neighbours put no false constraint on each other.
pub const THINNEST: f64 = 0.001;

/// What the first is to the second.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Relation {
    Behind,
    InFront,
    NoOrder,
    Crossing,
}

/// Of two triangles that are on the screen, each with its layer.
pub fn relation(lens: &Lens, epsilon: f64, triangles: [([DVec3; 3], i32); 2]) -> Relation {
    let [first, second] = triangles.map(|([a, b, c], _)| {
        Face::at(if (b - a).xy().perp_dot((c - a).xy()) > 0.0 { [a, b, c] } else { [a, c, b] })
    });
    let judge = Judge { lens, epsilon };
    if !overlaps(&first, &second) {
        return Relation::NoOrder;
    }
    let layers = triangles[0].1.cmp(&triangles[1].1);
    judge.by_planes(&first, &second, layers).unwrap_or_else(|| judge.in_full(&first, &second, layers))
}

/// Two convex outlines are apart just if a side of one has all of the other beyond it.
#[inline]
pub fn overlaps(first: &Face, second: &Face) -> bool {
    let reaches_inside = |own: &Face, other: &Face| {
        let ([a, b, c], points) = (own.corners.map(DVec3::xy), other.corners.map(DVec3::xy));
        let side = |from: glam::DVec2, to: glam::DVec2| {
            let along = to - from;
            let least = THINNEST * along.abs().max_element();
            points.iter().fold(false, |any, &point| any | (along.perp_dot(point - from) > least))
        };
        side(a, b) & side(b, c) & side(c, a)
    };
    reaches_inside(first, second) && reaches_inside(second, first)
}

#[derive(Clone, Copy)]
pub struct Judge<'a> {
    pub lens: &'a Lens,
    pub epsilon: f64,
}

impl Judge<'_> {
    /// A gap of more depth than this is more than `epsilon` everywhere on the two.
    #[inline]
    fn clear_gap(&self, first: &Face, second: &Face) -> f64 {
        self.epsilon * self.lens.most_depth_in_a_metre(first.depths()[0].min(second.depths()[0]))
    }

    /// By the plane of either, if the other lies on one side of it. That orders two faces that meet at a fold
    /// even where they overlap only beside the fold, unless that is for their layers to do.
    #[inline]
    pub fn by_planes(&self, first: &Face, second: &Face, layers: Ordering) -> Option<Relation> {
        let gap = self.clear_gap(first, second);
        let far = first.depths()[1].max(second.depths()[1]);
        let least =
            if layers.is_eq() { -1e-3 * self.epsilon * self.lens.most_depth_in_a_metre(far) } else { gap };
        let side = |[low, high]: [f64; 2]| {
            let behind = (low > least && high > gap).then_some(Relation::Behind);
            behind.or((high < -least && low < -gap).then_some(Relation::InFront))
        };
        let mirrored = |[low, high]: [f64; 2]| [-high, -low];
        side(span(first, &second.slope())).or_else(|| side(mirrored(span(second, &first.slope()))))
    }

    /// By the plane along a side of each, which `witness` names from 0 to 8. Any answer is that of `in_full`.
    pub fn by_witness(&self, first: &Face, second: &Face, witness: u8) -> Option<Relation> {
        let side =
            |face: &Face, side: u8| face.corners[usize::from(side + 1) % 3] - face.corners[usize::from(side)];
        let (origin, along, other) = (first.corners[0], side(first, witness / 3), side(second, witness % 3));
        // Sides that look parallel give a plane so steep that rounding would decide.
        (along.xy().perp_dot(other.xy()).abs() > 1e-3 * along.xy().length() * other.xy().length())
            .then_some(())?;
        let slope = Slope::through([origin, origin + along, origin + other]);
        apart(span(first, &slope), span(second, &slope), self.clear_gap(first, second))
    }

    /// Compares their depths at each corner of their overlap.
    pub fn in_full(&self, first: &Face, second: &Face, layers: Ordering) -> Relation {
        self.over(&overlap(&first.outline(), &second.outline()), &second.slope(), layers)
    }

    /// `shared` lies on the first, and `slope` is of the second.
    pub fn over(&self, shared: &[Corner], slope: &Slope, layers: Ordering) -> Relation {
        let (mut is_behind, mut is_in_front) = (false, false);
        for &Corner { at, .. } in shared {
            let (behind, slack) = (slope.behind(at), self.epsilon * self.lens.depth_in_a_metre(at));
            (is_behind, is_in_front) = (is_behind || behind > slack, is_in_front || behind < -slack);
        }
        match (is_behind, is_in_front, layers) {
            (true, true, _) => Relation::Crossing,
            (true, false, _) | (false, false, Ordering::Less) => Relation::Behind,
            (false, true, _) | (false, false, Ordering::Greater) => Relation::InFront,
            (false, false, Ordering::Equal) => Relation::NoOrder,
        }
    }
}

/// The least and the most that a face is behind a plane.
#[inline]
fn span(face: &Face, slope: &Slope) -> [f64; 2] {
    let [a, b, c] = face.corners.map(|corner| slope.behind(corner));
    [a.min(b).min(c), a.max(b).max(c)]
}

#[inline]
fn apart(first: [f64; 2], second: [f64; 2], gap: f64) -> Option<Relation> {
    let behind = (first[0] - second[1] > gap).then_some(Relation::Behind);
    behind.or((second[0] - first[1] > gap).then_some(Relation::InFront))
}
