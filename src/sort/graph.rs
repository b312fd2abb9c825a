//! Puts the nodes of a graph in order. It knows nothing of geometry.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::lists::Lists;
use super::shape::NONE;

/// The first must come before the second.
pub type Edge = [u32; 2];

/// Nodes that all lie on cycles through each other.
pub struct Cycle {
    /// In rising order.
    pub nodes: Vec<u32>,
    /// Between places in `nodes`.
    pub edges: Vec<Edge>,
}

pub enum Step<'a> {
    Node(u32),
    Cycle(&'a Cycle),
}

pub struct Order {
    /// A cycle is here once, as the count of nodes plus its index.
    steps: Vec<u32>,
    count: u32,
    pub cycles: Vec<Cycle>,
}

impl Order {
    /// Of all that is ready, the lowest node always comes next, so the order of the edges has no effect.
    pub fn new<'a>(count: usize, edges: impl Iterator<Item = &'a Edge> + Clone + Sync) -> Self {
        let mut graph = Graph::new(count, edges.clone());
        let (steps, count) = (graph.lowest_first(), count as u32);
        if steps.len() == count as usize {
            return Self { steps, count, cycles: Vec::new() };
        }
        // Each cycle stands in the graph as its lowest node.
        let lowest = graph.components(&steps);
        let (mut cycles, mut cycle_of, mut place) =
            (Vec::new(), vec![NONE; lowest.len()], vec![0; lowest.len()]);
        for (node, &low) in (0..).zip(&lowest).filter(|(node, low)| node != *low) {
            if cycle_of[low as usize] == NONE {
                cycle_of[low as usize] = cycles.len() as u32;
                cycles.push(Cycle { nodes: vec![low], edges: Vec::new() });
            }
            let nodes = &mut cycles[cycle_of[low as usize] as usize].nodes;
            place[node as usize] = nodes.len() as u32;
            nodes.push(node);
        }
        let mut between = Vec::new();
        edges.for_each(|edge| match edge.map(|node| lowest[node as usize]) {
            [from, to] if from != to => between.push([from, to]),
            [low, _] => {
                cycles[cycle_of[low as usize] as usize].edges.push(edge.map(|node| place[node as usize]))
            }
        });
        let mut steps = Graph::new(lowest.len(), between.iter()).lowest_first();
        steps.retain(|&node| lowest[node as usize] == node);
        for step in steps.iter_mut().filter(|step| cycle_of[**step as usize] != NONE) {
            *step = count + cycle_of[*step as usize];
        }
        Self { steps, count, cycles }
    }

    pub fn steps(&self) -> impl Iterator<Item = Step<'_>> {
        self.steps.iter().map(|&step| match step.checked_sub(self.count) {
            Some(cycle) => Step::Cycle(&self.cycles[cycle as usize]),
            None => Step::Node(step),
        })
    }
}

struct Graph {
    targets: Lists<u32>,
    /// How many edges end at each node.
    sources: Vec<u32>,
}

impl Graph {
    fn new<'a>(count: usize, edges: impl Iterator<Item = &'a Edge> + Clone + Sync) -> Self {
        let targets = || Lists::new(count, edges.clone().map(|edge| (edge[0], edge[1])));
        let sources = || {
            let mut sources = vec![0; count];
            edges.clone().for_each(|edge| sources[edge[1] as usize] += 1);
            sources
        };
        let (targets, sources) =
            if count < 8192 { (targets(), sources()) } else { rayon::join(targets, sources) };
        Self { targets, sources }
    }

    /// It lacks the nodes on and after a cycle.
    fn lowest_first(&mut self) -> Vec<u32> {
        let (waiting, mut ready) = (&mut self.sources, Ready::new(self.targets.count()));
        let mut order = Vec::with_capacity(waiting.len());
        (0..).zip(&*waiting).for_each(|(node, &count)| ready.add_if(count == 0, node));
        while let Some(node) = ready.take_lowest() {
            order.push(node);
            for &target in self.targets.of(node) {
                waiting[target as usize] -= 1;
                if waiting[target as usize] == 0 {
                    ready.add_if(true, target);
                }
            }
        }
        order
    }

    /// The lowest node of each node's strongly connected component, by Tarjan's method. `free` are known
    /// to be on no cycle.
    fn components(&self, free: &[u32]) -> Vec<u32> {
        let mut lowest: Vec<u32> = (0..self.targets.count() as u32).collect();
        // A node's place on the stack from 1: 0 before it is reached, and `NONE` once it has left.
        let (mut height, mut stack) = (vec![0; lowest.len()], Vec::new());
        free.iter().for_each(|&node| height[node as usize] = NONE);
        let mut path: Vec<(u32, std::slice::Iter<u32>, u32)> = Vec::new();
        for root in 0..lowest.len() as u32 {
            let mut entering = (height[root as usize] == 0).then_some(root);
            loop {
                if let Some(node) = entering {
                    stack.push(node);
                    height[node as usize] = stack.len() as u32;
                    path.push((node, self.targets.of(node).iter(), stack.len() as u32));
                }
                let Some((node, targets, reach)) = path.last_mut() else { break };
                entering = targets.copied().find(|&target| {
                    let theirs = height[target as usize];
                    *reach = (*reach).min(if theirs == 0 { NONE } else { theirs });
                    theirs == 0
                });
                if entering.is_none() {
                    let (own, reach) = (height[*node as usize], *reach);
                    if reach == own {
                        let low = stack[own as usize - 1..].iter().copied().fold(NONE, u32::min);
                        let members = stack.drain(own as usize - 1..);
                        members.for_each(|member| {
                            (lowest[member as usize], height[member as usize]) = (low, NONE)
                        });
                    }
                    path.pop();
                    path.last_mut().into_iter().for_each(|parent| parent.2 = parent.2.min(reach));
                }
            }
        }
        lowest
    }
}

/// A set of nodes. Each bit of a level says whether a word of the level before it has any.
struct Ready([Vec<u64>; 3]);

impl Ready {
    fn new(count: usize) -> Self {
        Self([6, 12, 18].map(|shift| vec![0; (count >> shift) + 1]))
    }

    #[inline]
    fn add_if(&mut self, is_ready: bool, node: u32) {
        for (words, shift) in self.0.iter_mut().zip([0, 6, 12]) {
            words[node as usize >> shift >> 6] |= u64::from(is_ready) << (node >> shift & 63);
        }
    }

    #[inline]
    fn take_lowest(&mut self) -> Option<u32> {
        let top = self.0[2].iter().position(|&word| word != 0)?;
        let below = |level: usize, word: usize| word << 6 | self.0[level][word].trailing_zeros() as usize;
        let middle = below(2, top);
        let bottom = below(1, middle);
        let (node, mut is_empty) = (below(0, bottom), true);
        for (words, at) in self.0.iter_mut().zip([bottom, middle, top]) {
            words[at] &= words[at] - u64::from(is_empty);
            is_empty = words[at] == 0;
        }
        Some(node as u32)
    }
}

/// An order of nodes that lie on cycles, and how many edges it goes against. Whenever none is ready, the
/// one whose waiting edges weigh least comes next.
pub fn force(count: usize, edges: &[Edge], weights: &[u64]) -> (Vec<u32>, usize) {
    let by_source = Lists::new(count, edges.iter().map(|edge| edge[0]).zip(0u32..));
    let mut waiting = vec![0u64; count];
    edges.iter().zip(weights).for_each(|(edge, weight)| waiting[edge[1] as usize] += weight + 1);
    let mut queue: BinaryHeap<_> = waiting.iter().copied().zip(0u32..).map(Reverse).collect();
    let (mut order, mut is_done, mut dropped) = (Vec::with_capacity(count), vec![false; count], 0);
    while let Some(Reverse((_, node))) = queue.pop() {
        if std::mem::replace(&mut is_done[node as usize], true) {
            continue;
        }
        order.push(node);
        for &index in by_source.of(node) {
            let target = edges[index as usize][1];
            waiting[target as usize] -= weights[index as usize] + 1;
            if is_done[target as usize] {
                dropped += 1;
            } else {
                queue.push(Reverse((waiting[target as usize], target)));
            }
        }
    }
    (order, dropped)
}
