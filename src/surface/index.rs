//! A box tree over patches, brought up to date from the difference of two snapshots.
//!
//! Its leaves are compact groups of patches, and double as the chunks that are drawn. The tree's
//! shape depends on the history of edits, so no query's result may depend on it.

use rayon::prelude::*;

use crate::bounds::Bounds;
use crate::column::Column;
use crate::terrain::{Id, PatchId, Terrain, VertexId, sorted};

pub const LEAF_SIZE: usize = 64;
/// Keeps a leaf's points near its origin, where f32 holds them exactly. In metres.
const LEAF_SPREAD: f64 = 2048.0;
/// Growing a world in one direction deepens one branch; past this the tree is built afresh.
const MAX_DEPTH: usize = 64;

type Entry = (PatchId, Bounds);

#[derive(Clone)]
struct Node {
    bounds: Bounds,
    parent: Option<usize>,
    /// Empty unless this is a leaf.
    entries: Vec<Entry>,
    split: Option<Split>,
}

#[derive(Clone, Copy)]
struct Split {
    axis: usize,
    at: f64,
    children: [usize; 2],
}

#[derive(Clone, Default)]
pub struct Index {
    terrain: Terrain,
    /// The root is first.
    nodes: Vec<Node>,
    leaf_of: Column<u32>,
}

impl Index {
    /// The snapshot that the index stands for.
    pub fn terrain(&self) -> &Terrain {
        &self.terrain
    }

    pub fn bounds(&self) -> Bounds {
        self.nodes.first().map_or(Bounds::EMPTY, |root| root.bounds)
    }

    /// Node numbers are below this.
    pub fn node_count(&self) -> usize {
        self.nodes.len()
    }

    /// The patches of a node. Only leaves have any.
    pub fn leaf(&self, node: usize) -> &[(PatchId, Bounds)] {
        self.nodes.get(node).map_or(&[], |node| &node.entries)
    }

    pub fn leaf_of(&self, patch: PatchId) -> usize {
        self.leaf_of.value(patch.index()) as usize
    }

    /// Returns the nodes whose patches changed, some of which may be leaves no longer.
    pub fn update(&mut self, terrain: &Terrain) -> Vec<usize> {
        let before = std::mem::replace(&mut self.terrain, terrain.clone());
        let changed = if self.nodes.is_empty() { None } else { Some(terrain.changes_since(&before).patches) };
        let Some(changed) = changed.filter(|changed| changed.len() <= terrain.patches.len() / 2) else {
            return self.rebuild();
        };
        let mut touched = Vec::new();
        for patch in changed {
            let bounds = terrain.patches.contains(patch).then(|| terrain.shape().net(patch).bounds());
            let mut stays_in = None;
            if before.patches.contains(patch) {
                let leaf = self.leaf_of(patch);
                let node = &mut self.nodes[leaf];
                node.entries.retain(|entry| entry.0 != patch);
                stays_in = bounds.filter(|bounds| node.bounds.contains(bounds.center())).map(|_| leaf);
                touched.push(leaf);
            }
            if let Some(bounds) = bounds {
                let leaf = stays_in.unwrap_or_else(|| self.descend(bounds));
                self.nodes[leaf].entries.push((patch, bounds));
                touched.push(leaf);
            }
        }
        let first_new = self.nodes.len();
        let touched = sorted(touched);
        for &leaf in &touched {
            let mut entries = std::mem::take(&mut self.nodes[leaf].entries);
            self.fill(leaf, &mut entries);
            if self.refit_above(leaf) > MAX_DEPTH {
                return self.rebuild();
            }
        }
        touched.into_iter().chain(first_new..self.nodes.len()).collect()
    }

    /// Visits the patches whose boxes pass `test`, as must the box of any group that holds one.
    pub fn visit(&self, test: impl Fn(Bounds) -> bool, mut visit: impl FnMut(PatchId, Bounds)) {
        let mut waiting: Vec<&Node> = self.nodes.first().into_iter().collect();
        while let Some(node) = waiting.pop() {
            if !node.bounds.is_empty() && test(node.bounds) {
                waiting.extend(
                    node.split.iter().flat_map(|split| split.children).map(|child| &self.nodes[child]),
                );
                node.entries.iter().filter(|entry| test(entry.1)).for_each(|entry| visit(entry.0, entry.1));
            }
        }
    }

    /// The patches whose boxes pass `test`, in rising order.
    pub fn patches_where(&self, test: impl Fn(Bounds) -> bool) -> Vec<PatchId> {
        let mut patches = Vec::new();
        self.visit(test, |patch, _| patches.push(patch));
        sorted(patches)
    }

    /// In rising order. A vertex on a face of the box is inside.
    pub fn vertices_in(&self, bounds: Bounds) -> Vec<VertexId> {
        let (terrain, bounds) = (&self.terrain, bounds.grown(1e-6));
        let corners = self
            .patches_where(|other| other.overlaps(bounds))
            .into_iter()
            .flat_map(|patch| terrain.patches[patch].vertices());
        sorted(corners.filter(|&vertex| bounds.contains(terrain.shape().vertex(vertex))))
    }

    fn rebuild(&mut self) -> Vec<usize> {
        let patches: Vec<PatchId> = self.terrain.patches.ids().collect();
        let shape = self.terrain.shape();
        let mut entries: Vec<Entry> = patches
            .into_par_iter()
            .with_min_len(512)
            .map(|patch| (patch, shape.net(patch).bounds()))
            .collect();
        let old_count = self.nodes.len();
        self.nodes.clear();
        let root = self.add_node(None);
        self.fill(root, &mut entries);
        (0..old_count.max(self.nodes.len())).collect()
    }

    fn add_node(&mut self, parent: Option<usize>) -> usize {
        self.nodes.push(Node { bounds: Bounds::EMPTY, parent, entries: Vec::new(), split: None });
        self.nodes.len() - 1
    }

    /// Makes an empty leaf hold these entries, splitting it as often as it takes.
    fn fill(&mut self, node: usize, entries: &mut [Entry]) {
        let spread = Bounds::around(entries.iter().map(|entry| entry.1.center())).size();
        if entries.len() <= LEAF_SIZE && spread.max_element() <= LEAF_SPREAD {
            entries.sort_unstable_by_key(|entry| entry.0);
            entries.iter().for_each(|entry| self.leaf_of.set(entry.0.index(), node as u32));
            self.nodes[node].bounds = entries.iter().map(|entry| entry.1).collect();
            self.nodes[node].entries = entries.to_vec();
            return;
        }
        // Whole multiples of eight fill the tessellator's lanes.
        let middle = if entries.len() > LEAF_SIZE {
            (entries.len() / 2).next_multiple_of(8)
        } else {
            entries.len() / 2
        };
        let axis = spread.max_position();
        let key = |entry: &Entry| entry.1.min[axis] + entry.1.max[axis];
        entries.select_nth_unstable_by(middle, |a, b| key(a).total_cmp(&key(b)).then(a.0.cmp(&b.0)));
        let children = [self.add_node(Some(node)), self.add_node(Some(node))];
        self.nodes[node].split = Some(Split { axis, at: entries[middle].1.center()[axis], children });
        let (low, high) = entries.split_at_mut(middle);
        self.fill(children[0], low);
        self.fill(children[1], high);
        self.refit(node);
    }

    fn descend(&self, bounds: Bounds) -> usize {
        let mut node = 0;
        while let Some(Split { axis, at, children }) = self.nodes[node].split {
            node = children[usize::from(bounds.center()[axis] >= at)];
        }
        node
    }

    fn refit(&mut self, node: usize) {
        let children = self.nodes[node].split.iter().flat_map(|split| split.children);
        self.nodes[node].bounds = children.map(|child| self.nodes[child].bounds).collect();
    }

    /// Returns the node's depth.
    fn refit_above(&mut self, mut node: usize) -> usize {
        let mut depth = 0;
        while let Some(parent) = self.nodes[node].parent {
            self.refit(parent);
            (node, depth) = (parent, depth + 1);
        }
        depth
    }
}
