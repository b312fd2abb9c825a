//! Fits bounds to a node's children. Each is measured on its triangles: bounds of bounds would be loose.

use glam::Vec3;
use pulp::{Simd, WithSimd};
use smallvec::SmallVec;

use super::bounds::Bounds;
use super::leaf::Leaf;
use super::tree::{Children, Node};
use super::wide::{Wide, Wide3, set_vector, vector};

pub struct Fit<'a>(pub &'a Children);

impl WithSimd for Fit<'_> {
    type Output = Bounds;

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) -> Bounds {
        let mut bounds = Bounds::default();
        for child in 0..self.0.count() {
            let mut runs = Runs::new();
            match self.0 {
                Children::Nodes(nodes) => gather(&nodes[child], &mut runs),
                Children::Leaves(leaves) => runs.push(&leaves[child..=child]),
            }
            let (low, high, normal) = box_and_normal(simd, &runs);
            let centre = low * 0.5 + high * 0.5;
            let (bottom, top) = slab(simd, &runs, centre, normal);
            set_vector(&mut bounds.centres, child, centre);
            set_vector(&mut bounds.radii, child, (high - centre).max(centre - low));
            set_vector(&mut bounds.normals, child, normal);
            (bounds.offsets[child], bounds.half_depths[child]) = ((top + bottom) / 2.0, (top - bottom) / 2.0);
        }
        bounds
    }
}

type Runs<'a> = SmallVec<[&'a [Leaf]; 16]>;

fn gather<'a>(node: &'a Node, runs: &mut Runs<'a>) {
    match &node.children {
        Children::Nodes(nodes) => nodes.iter().for_each(|node| gather(node, runs)),
        Children::Leaves(leaves) => runs.push(leaves),
    }
}

/// The box's corners, and the way that most of the area faces, from either side.
#[inline(always)]
fn box_and_normal<S: Simd>(simd: S, runs: &[&[Leaf]]) -> (Vec3, Vec3, Vec3) {
    let (mut x, mut y, mut z) = (Range::new(simd), Range::new(simd), Range::new(simd));
    let mut areas = Wide3::splat(simd, Vec3::ZERO);
    for &run in runs {
        for leaf in run {
            let [a, b, c] = leaf.wide(simd);
            x.cover(a.x, b.x, c.x);
            y.cover(a.y, b.y, c.y);
            z.cover(a.z, b.z, c.z);
            areas = areas + (b - a).cross(c - a);
        }
    }
    let (areas, mut normal) = (areas.vectors(), Vec3::ZERO);
    for lane in 0..areas[0].len() {
        // The two faces of a wall would cancel.
        let area = vector(&areas, lane);
        normal += area * area.dot(normal).signum();
    }
    let (x, y, z) = (x.ends(), y.ends(), z.ends());
    // In f64, where the square of a tiny area keeps its precision.
    (
        Vec3::new(x.0, y.0, z.0),
        Vec3::new(x.1, y.1, z.1),
        normal.as_dvec3().normalize_or(glam::DVec3::Z).as_vec3(),
    )
}

#[inline(always)]
fn slab<S: Simd>(simd: S, runs: &[&[Leaf]], centre: Vec3, normal: Vec3) -> (f32, f32) {
    let (centre, normal, mut range) =
        (Wide3::splat(simd, centre), Wide3::splat(simd, normal), Range::new(simd));
    for &run in runs {
        for leaf in run {
            let [a, b, c] = leaf.wide(simd);
            range.cover(normal.dot(a - centre), normal.dot(b - centre), normal.dot(c - centre));
        }
    }
    range.ends()
}

struct Range<S> {
    low: Wide<S>,
    high: Wide<S>,
}

impl<S: Simd> Range<S> {
    #[inline(always)]
    fn new(simd: S) -> Self {
        Self { low: Wide::splat(simd, f32::INFINITY), high: Wide::splat(simd, f32::NEG_INFINITY) }
    }

    #[inline(always)]
    fn cover(&mut self, a: Wide<S>, b: Wide<S>, c: Wide<S>) {
        (self.low, self.high) = (a.min(b).min(c).min(self.low), a.max(b).max(c).max(self.high));
    }

    #[inline(always)]
    fn ends(&self) -> (f32, f32) {
        let [low, high]: [[glam::Vec4; 2]; 2] = bytemuck::cast([self.low.lanes, self.high.lanes]);
        (low[0].min(low[1]).min_element(), high[0].max(high[1]).max_element())
    }
}
