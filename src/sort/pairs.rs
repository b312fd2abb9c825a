//! Finds every pair of faces that overlap, each once, and orders it.

use std::sync::atomic::{AtomicUsize, Ordering};

use pulp::Arch;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::block::{Block, Verdicts};
use super::boxes::{LANES, Rect, RectTree, lanes};
use super::faces::{Face, Faces};
use super::graph::Edge;
use super::pair::{Judge, Relation, overlaps};
use super::{GroupKind, Lens, Part, TooDeep, Tree};

/// About 2 GB of edges.
pub const MAX_PAIRS: usize = 100_000_000;

/// For pairs that their own planes did not settle: the plane that did, if any. It is tested each time
/// that it is used, so an edit cannot make it wrong.
pub type Witnesses = FxHashMap<[u32; 4], Option<u8>>;

#[derive(Default)]
pub struct Found {
    /// Between ranks, far to near. A crossing has one each way.
    pub edges: Vec<Vec<Edge>>,
    pub comparisons: usize,
    pub full_comparisons: usize,
    pub witnesses: Witnesses,
}

/// The convex group within which a part's faces need no comparing.
pub fn convex_group(tree: &Tree, part: &Part, trusts_two_sided: bool) -> Option<u32> {
    let is_convex = |&group: &u32| tree.groups[group as usize].kind == GroupKind::Convex;
    part.look.group.filter(is_convex).filter(|_| trusts_two_sided || !part.is_two_sided && !part.is_flipped)
}

/// Witnesses are only looked for in a run of frames, which `known` is a sign of.
pub fn find(
    faces: &Faces,
    tree: &Tree,
    lens: &Lens,
    epsilon: f64,
    trusts_two_sided: bool,
    known: Option<&Witnesses>,
) -> Result<Found, TooDeep> {
    const BATCH: usize = 128;
    let rects: Vec<Rect> = faces.blocks.iter().map(|block| block.rects.union()).collect();
    let (boxes, total, arch) = (RectTree::new(&rects), AtomicUsize::new(0), Arch::new());
    let convex: Vec<Option<u32>> =
        tree.parts.iter().map(|part| convex_group(tree, part, trusts_two_sided)).collect();
    let batch = |(batch, blocks): (usize, &[u32])| {
        let judge = Judge { lens, epsilon };
        let mut finder = Finder {
            faces: &faces.all,
            tree,
            judge,
            known,
            edges: Vec::new(),
            overlapping: 0,
            found: Found::default(),
        };
        let mut near = Vec::new();
        for (place, &number) in (batch * BATCH..).zip(blocks) {
            let (block, before) = (&faces.blocks[number as usize], finder.work());
            let group = convex[block.part as usize];
            boxes.visit(rects[number as usize], place, &mut |other| near.push(other as usize));
            for (other, rect) in near.drain(..).map(|other| (&faces.blocks[other], rects[other])) {
                if group.is_none() || group != convex[other.part as usize] {
                    finder.order_blocks(block, other, rect, arch);
                }
            }
            let work = finder.work() - before;
            if total.fetch_add(work, Ordering::Relaxed) > MAX_PAIRS {
                return Err(TooDeep::Pairs);
            }
        }
        Ok((finder.edges, finder.found))
    };
    let batches: Vec<_> = boxes.order.par_chunks(BATCH).enumerate().map(batch).collect::<Result<_, _>>()?;
    let mut all = Found::default();
    for (edges, found) in batches {
        all.edges.push(edges);
        all.witnesses.extend(found.witnesses);
        all.comparisons += found.comparisons;
        all.full_comparisons += found.full_comparisons;
    }
    Ok(all)
}

struct Finder<'a> {
    faces: &'a [Face],
    tree: &'a Tree,
    judge: Judge<'a>,
    known: Option<&'a Witnesses>,
    edges: Vec<Edge>,
    overlapping: usize,
    found: Found,
}

impl Finder<'_> {
    /// Long thin triangles can have boxes that all overlap, though they do not.
    fn work(&self) -> usize {
        self.overlapping + self.found.comparisons / 16
    }
    #[inline]
    fn order_blocks(&mut self, block: &Block, other: &Block, others_rect: Rect, arch: Arch) {
        let ours = block.rects.overlapping(others_rect);
        let Verdicts { tested, behind, in_front, unsure } = block.compare(ours, other, arch);
        self.found.comparisons += tested.count_ones() as usize;
        self.overlapping += (behind | in_front | unsure).count_ones() as usize;
        for bit in lanes(behind | in_front) {
            let ranks = [block.ranks[bit / LANES], other.ranks[bit % LANES]];
            let far = (in_front >> bit & 1) as usize;
            self.edges.push([ranks[far], ranks[1 - far]]);
        }
        let layers =
            self.tree.parts[block.part as usize].layer.cmp(&self.tree.parts[other.part as usize].layer);
        for bit in lanes(unsure) {
            let first = &self.faces[block.first as usize + bit / LANES];
            let second = &self.faces[other.first as usize + bit % LANES];
            match (block.is_precise && other.is_precise || overlaps(first, second))
                .then(|| self.judge.by_planes(first, second, layers))
            {
                None => {}
                Some(Some(Relation::Behind)) => self.edges.push([first.rank, second.rank]),
                Some(Some(_)) => self.edges.push([second.rank, first.rank]),
                Some(None) if first.rank < second.rank => self.order_close(first, second, layers),
                Some(None) => self.order_close(second, first, layers.reverse()),
            }
        }
    }

    #[inline(never)]
    fn order_close(&mut self, first: &Face, second: &Face, layers: std::cmp::Ordering) {
        let (judge, name) = (self.judge, [first.part, first.triangle, second.part, second.triangle]);
        let witness = self.known.and_then(|known| known.get(&name).copied());
        let settled = witness.flatten().and_then(|witness| judge.by_witness(first, second, witness));
        let relation = settled.unwrap_or_else(|| {
            self.found.full_comparisons += 1;
            judge.in_full(first, second, layers)
        });
        if self.known.is_some() && matches!(relation, Relation::Behind | Relation::InFront) {
            let seek = || (0..9).find(|&witness| judge.by_witness(first, second, witness).is_some());
            let kept = witness.filter(|witness| witness.is_none() || settled.is_some());
            self.found.witnesses.insert(name, kept.unwrap_or_else(seek));
        }
        let (forth, back) = ([first.rank, second.rank], [second.rank, first.rank]);
        match relation {
            Relation::Behind => self.edges.push(forth),
            Relation::InFront => self.edges.push(back),
            Relation::Crossing => self.edges.extend([forth, back]),
            Relation::NoOrder => {}
        }
    }
}
