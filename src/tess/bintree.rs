//! The triangles of one patch, as a tree of right isosceles triangles in (s, t).
//!
//! The tree is held as the set of points at which a triangle was split. Adding a point adds those
//! that it depends on, which is what keeps neighbouring triangles from cracking.

use glam::{DVec3, IVec2, ivec2};
use rustc_hash::FxHashSet;

use crate::bezier::Net;

/// The deepest level. At level k a patch has 2^(k + 1) triangles.
pub const MAX_LEVEL: u32 = 16;
/// Steps along a side. Points are (s, t) in these steps.
pub const SIZE: i32 = 1 << (MAX_LEVEL / 2);
pub const CORNERS: [IVec2; 4] = [ivec2(0, 0), ivec2(0, SIZE), ivec2(SIZE, SIZE), ivec2(SIZE, 0)];

/// Anticlockwise. In the tree, the long side runs from the first point to the second.
pub type Triangle = [IVec2; 3];

const ROOTS: [Triangle; 2] = [[CORNERS[2], CORNERS[0], CORNERS[1]], [CORNERS[0], CORNERS[2], CORNERS[3]]];

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Refinement {
    /// Split until each triangle is within this many metres of the surface.
    Tolerance(f64),
    Level(u32),
}

impl Refinement {
    pub const DEFAULT_TOLERANCE: f64 = 0.05;
}

#[derive(Default)]
pub struct Bintree {
    points: FxHashSet<IVec2>,
    /// Points whose triangles have not been measured yet.
    unmeasured: Vec<IVec2>,
    /// New points on the sides, which the patches across must get too.
    pub to_share: Vec<(usize, i32)>,
}

pub fn on_side(side: usize, steps: i32) -> IVec2 {
    CORNERS[side] + (CORNERS[(side + 1) % 4] - CORNERS[side]) / SIZE * steps
}

/// The side that a point lies on, and the steps along it, where a side has `size` steps. A corner
/// is step 0 of its side.
pub fn side_of(IVec2 { x: s, y: t }: IVec2, size: i32) -> Option<(usize, i32)> {
    let sides = [(s == 0, t), (t == size, s), (s == size, size - t), (t == 0, size - s)];
    (0..4).find(|&side| sides[side].0 && sides[side].1 < size).map(|side| (side, sides[side].1))
}

impl Bintree {
    pub fn new(net: &Net, refinement: Refinement) -> Self {
        let mut tree = Self::default();
        for root in ROOTS {
            tree.measure(root, net, refinement);
        }
        tree
    }

    pub fn point_count(&self) -> usize {
        self.points.len()
    }

    pub fn has_unmeasured(&self) -> bool {
        !self.unmeasured.is_empty()
    }

    /// The steps along a side at which it has points, corners left out.
    pub fn side_points(&self, side: usize) -> impl Iterator<Item = i32> {
        (1..SIZE).filter(move |&steps| self.points.contains(&on_side(side, steps)))
    }

    pub fn split_at(&mut self, point: IVec2) {
        if CORNERS.contains(&point) || !self.points.insert(point) {
            return;
        }
        self.unmeasured.push(point);
        self.to_share.extend(side_of(point, SIZE));
        diamond(point).into_iter().filter(|&corner| inside(corner)).for_each(|corner| self.split_at(corner));
    }

    /// Splits whatever the splits so far have left too coarse.
    pub fn refine(&mut self, net: &Net, refinement: Refinement) {
        while let Some(point) = self.unmeasured.pop() {
            let corners = diamond(point);
            for (from, to) in (0..4).map(|index| (corners[index], corners[(index + 1) % 4])) {
                if inside(from) && inside(to) {
                    self.measure([from, to, point], net, refinement);
                }
            }
        }
    }

    fn measure(&mut self, triangle: Triangle, net: &Net, refinement: Refinement) {
        let Some(middle) = middle(triangle).filter(|middle| !self.points.contains(middle)) else { return };
        let too_coarse = match refinement {
            Refinement::Level(level) => {
                (triangle[0] - triangle[1]).length_squared() > (2 * SIZE * SIZE) >> level
            }
            Refinement::Tolerance(tolerance) => strays(triangle, net, tolerance),
        };
        if too_coarse {
            self.split_at(middle);
        }
    }

    pub fn leaves(&self) -> Vec<Triangle> {
        let (mut leaves, mut waiting) = (Vec::new(), ROOTS.to_vec());
        while let Some(triangle @ [from, to, apex]) = waiting.pop() {
            match middle(triangle).filter(|middle| self.points.contains(middle)) {
                Some(middle) => waiting.extend([[apex, from, middle], [to, apex, middle]]),
                None => leaves.push(triangle),
            }
        }
        leaves
    }
}

fn inside(point: IVec2) -> bool {
    point.min_element() >= 0 && point.max_element() <= SIZE
}

/// The middle of the long side, unless the triangle is as small as they get.
fn middle([from, to, _]: Triangle) -> Option<IVec2> {
    let sum = from + to;
    (sum % 2 == IVec2::ZERO).then_some(sum / 2)
}

/// The corners, in order, of the two triangles that are split at a point.
fn diamond(point: IVec2) -> [IVec2; 4] {
    let zeros = point.to_array().map(i32::trailing_zeros);
    let reach = 1 << zeros[0].min(zeros[1]);
    let steps = if zeros[0] == zeros[1] {
        [(-1, -1), (-1, 1), (1, 1), (1, -1)]
    } else {
        [(-1, 0), (0, 1), (1, 0), (0, -1)]
    };
    steps.map(|(s, t)| point + ivec2(s, t) * reach)
}

fn strays(triangle: Triangle, net: &Net, tolerance: f64) -> bool {
    // In quarters. The samples likeliest to fail come first.
    const SAMPLES: [[u8; 3]; 12] = [
        [2, 2, 0],
        [2, 0, 2],
        [0, 2, 2],
        [2, 1, 1],
        [1, 2, 1],
        [1, 1, 2],
        [3, 1, 0],
        [1, 3, 0],
        [3, 0, 1],
        [1, 0, 3],
        [0, 3, 1],
        [0, 1, 3],
    ];
    // The worst point can lie between samples.
    const MARGIN: f64 = 0.9;
    let params = triangle.map(|point| point.as_dvec2() / f64::from(SIZE));
    let corners = params.map(|at| net.point(at.x, at.y));
    SAMPLES.iter().any(|quarters| {
        let [a, b, c] = quarters.map(|quarters| f64::from(quarters) / 4.0);
        let at = params[0] * a + params[1] * b + params[2] * c;
        let flat: DVec3 = corners[0] * a + corners[1] * b + corners[2] * c;
        flat.distance_squared(net.point(at.x, at.y)) > (MARGIN * tolerance).powi(2)
    })
}
