//! A tree of boxes over some sides of a chart's triangles, for finding those near a triangle.
//! Sides are switched on and off, so that it can follow the edge of a growing region.

use glam::DVec2;

const SIDES_IN_LEAF: usize = 4;

#[derive(Clone, Copy)]
struct Node {
    low: DVec2,
    high: DVec2,
    /// How many sides below it are on.
    on: u32,
}

/// Node 1 is the root, and the children of `n` are `2n` and `2n + 1`.
pub struct SideTree {
    nodes: Vec<Node>,
    /// The sides by leaf, each with whether it is on.
    sides: Vec<(u32, bool)>,
}

impl SideTree {
    /// Takes each side with its ends. All start off.
    pub fn new(mut sides: Vec<(u32, [DVec2; 2])>) -> Self {
        let leaves = sides.len().div_ceil(SIDES_IN_LEAF).next_power_of_two();
        let mut nodes = vec![Node { low: DVec2::MAX, high: DVec2::MIN, on: 0 }; 2 * leaves];
        build(&mut nodes, 1, &mut sides, leaves * SIDES_IN_LEAF);
        Self { nodes, sides: sides.into_iter().map(|(side, _)| (side, false)).collect() }
    }

    /// In the order of their slots.
    pub fn sides(&self) -> impl Iterator<Item = u32> {
        self.sides.iter().map(|&(side, _)| side)
    }

    pub fn switch(&mut self, slot: usize, on: bool) {
        if std::mem::replace(&mut self.sides[slot].1, on) == on {
            return;
        }
        let mut node = self.nodes.len() / 2 + slot / SIDES_IN_LEAF;
        while node > 0 {
            self.nodes[node].on = if on { self.nodes[node].on + 1 } else { self.nodes[node].on - 1 };
            node /= 2;
        }
    }

    /// Whether `test` holds for a side that is on. It is asked of all that come within `reach` of the
    /// anticlockwise triangle, and of a few more.
    pub fn any_near(&self, [a, b, c]: [DVec2; 3], reach: f64, test: impl Fn(u32) -> bool) -> bool {
        let (low, high) = (a.min(b).min(c) - reach, a.max(b).max(c) + reach);
        let is_near = |node: &Node| {
            // Boxes alone would pass most of the tree for a long, slanting sliver.
            let reaches = |start: DVec2, end: DVec2| {
                let inwards = (end - start).perp();
                let deepest = DVec2::select(inwards.cmpgt(DVec2::ZERO), node.high + reach, node.low - reach);
                inwards.dot(deepest - start) >= 0.0
            };
            let boxes_meet = node.low.cmple(high).all() && low.cmple(node.high).all();
            node.on > 0 && boxes_meet && reaches(a, b) && reaches(b, c) && reaches(c, a)
        };
        let (leaves, mut node) = (self.nodes.len() / 2, 1);
        loop {
            if is_near(&self.nodes[node]) {
                if node < leaves {
                    node *= 2;
                    continue;
                }
                let mut leaf = self.sides[(node - leaves) * SIDES_IN_LEAF..].iter().take(SIDES_IN_LEAF);
                if leaf.any(|&(side, on)| on && test(side)) {
                    return true;
                }
            }
            // Up past every right child, then across.
            node >>= node.trailing_ones();
            if node == 0 {
                return false;
            }
            node += 1;
        }
    }
}

/// The node has `room` slots, which fill from the left.
fn build(nodes: &mut [Node], node: usize, sides: &mut [(u32, [DVec2; 2])], room: usize) {
    let Node { low, high, .. } = &mut nodes[node];
    for &(_, [start, end]) in sides.iter() {
        (*low, *high) = (low.min(start).min(end), high.max(start).max(end));
    }
    if room == SIDES_IN_LEAF {
        return;
    }
    let half = room / 2;
    if sides.len() > half {
        let axis = usize::from(high.y - low.y > high.x - low.x);
        let middle = |[start, end]: &[DVec2; 2]| start[axis] + end[axis];
        sides.select_nth_unstable_by(half, |a, b| middle(&a.1).total_cmp(&middle(&b.1)));
    }
    let (left, right) = sides.split_at_mut(half.min(sides.len()));
    build(nodes, 2 * node, left, half);
    build(nodes, 2 * node + 1, right, half);
}
