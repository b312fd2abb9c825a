//! Follows rays that have parted from their bundle, one step each in turn.
//!
//! One ray alone would wait for each node's memory and for each mispredicted branch. The steps of
//! different rays do not depend on each other, so the processor overlaps them.

use pulp::Simd;

use super::bundle::Bundle;
use super::tree::{Children, Node};

/// More steps at a time overlap better, but waste more on rays that an earlier step stops.
const STEPS_IN_A_TURN: usize = 16;

/// One ray, and a bit for each child of `parent` that it has yet to visit.
#[derive(Clone, Copy)]
struct Step<'a> {
    parent: &'a Node,
    children: u32,
    ray: u32,
}

#[derive(Default)]
pub struct Strays<'a> {
    /// The steps into nodes, then those into leaves.
    waiting: [Vec<Step<'a>>; 2],
    turn: Vec<Step<'a>>,
}

impl<'a> Strays<'a> {
    /// Does nothing if `children` is empty.
    #[inline(always)]
    pub fn add(&mut self, parent: &'a Node, children: u64, ray: usize) {
        let steps = &mut self.waiting[usize::from(matches!(parent.children, Children::Leaves(_)))];
        // No branch, as it would often be mispredicted.
        let count = steps.len() + usize::from(children != 0);
        steps.push(Step { parent, children: children as u32, ray: ray as u32 });
        steps.truncate(count);
    }

    /// Takes every step, and adds the rays that hit something to `stopped`.
    #[inline(always)]
    pub fn finish<S: Simd>(&mut self, simd: S, bundle: &Bundle, mut stopped: u64) -> u64 {
        loop {
            let [into_nodes, into_leaves] = &mut self.waiting;
            let has_leaves_next = into_nodes.is_empty() || into_leaves.len() >= STEPS_IN_A_TURN;
            let steps = if has_leaves_next { into_leaves } else { into_nodes };
            if steps.is_empty() {
                return stopped;
            }
            let first = steps.len().saturating_sub(STEPS_IN_A_TURN);
            self.turn.clear();
            self.turn.extend_from_slice(&steps[first..]);
            steps.truncate(first);
            for index in 0..self.turn.len() {
                let Step { parent, children, ray } = self.turn[index];
                if stopped >> ray & 1 != 0 {
                    continue;
                }
                let (child, ray) = (children.trailing_zeros() as usize, ray as usize);
                self.add(parent, u64::from(children & (children - 1)), ray);
                match &parent.children {
                    Children::Leaves(leaves) => stopped |= bundle.hits(simd, &leaves[child], 1 << ray),
                    Children::Nodes(nodes) => {
                        self.add(&nodes[child], bundle.enter_alone(simd, &nodes[child], ray), ray)
                    }
                }
            }
        }
    }
}
