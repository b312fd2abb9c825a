//! Back-to-front drawing with no depth buffer.
//!
//! Triangles that overlap on the screen are ordered in pairs, and the pairs are put in one order.
//! Only what lies in a cycle is split. All of it is done in screen space, where depth is a number
//! that varies linearly over a plane, so perspective needs no cases of its own.

mod block;
mod boxes;
mod cycles;
mod draft;
mod faces;
mod graph;
mod groups;
mod hidden_lines;
mod lens;
mod list;
mod lists;
mod model;
mod occlusion;
mod outline;
mod pair;
mod pairs;
mod rays;
mod shape;
mod tree;

use std::sync::Arc;
use std::sync::atomic::AtomicUsize;

pub use draft::{Draft, Polygon, Side, Texture, clipped};
pub use lens::{Lens, Projection};
pub use list::{Click, Item, RenderList, Stroke};
pub use model::Model;
pub use outline::{CUT, Corner, Outline, Slope, area, scan};
pub use pair::{Relation, relation};
pub use rays::RayHit;
pub use shape::Shape;
pub use tree::{Group, GroupKind, Label, Lines, Look, Part, Pass, Tree};

use self::cycles::Untangler;
use self::faces::Faces;
use self::groups::Arranger;
use self::pair::Judge;

crate::named_enum! {
    #[derive(Default)]
    Mode {
        /// Splits what lies in a cycle.
        #[default] Exact = "exact",
        /// Splits nothing, and is wrong where the least is at stake.
        Fast = "fast",
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Options {
    pub mode: Mode,
    /// In metres along a ray. Surfaces nearer to each other than this have no order.
    pub epsilon: f64,
    /// Whether to drop what opaque polygons provably hide.
    pub occlusion: bool,
}

impl Default for Options {
    fn default() -> Self {
        Self { mode: Mode::Exact, epsilon: 0.001, occlusion: false }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Counts {
    /// Triangles that were left after culling.
    pub triangles: usize,
    /// Pairs whose outlines were tested against each other.
    pub comparisons: usize,
    /// Those that no plane settled, so that their overlap had to be worked out.
    pub full_comparisons: usize,
    /// Triangles that lay in a cycle.
    pub in_cycles: usize,
    /// Orders of pairs that the result goes against.
    pub dropped: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
pub enum TooDeep {
    #[error("the triangles lie too many deep to be sorted: over {} million pairs overlap, which is the limit", pairs::MAX_PAIRS / 1_000_000)]
    Pairs,
    #[error("the triangles cross each other too often: an exact sort would make over {} million cuts, which is the limit; a fast one makes none", cycles::MAX_CUTS / 1_000_000)]
    Cuts,
}

/// A tree, in order as one lens sees it.
pub struct Sorted {
    pub tree: Arc<Tree>,
    pub lens: Lens,
    pub options: Options,
    pub counts: Counts,
    faces: Faces,
    /// Far to near. Past the last face, these count the fragments.
    order: Vec<u32>,
    fragments: Vec<cycles::Fragment>,
    witnesses: pairs::Witnesses,
}

/// A triangle, or a part of one.
pub struct Piece {
    /// Indices into the parts of the tree, and into the triangles that its shape was made of.
    pub part: u32,
    pub triangle: u32,
    pub is_back: bool,
    pub outline: Outline,
}

/// `previous` only saves time: the result is the same without it.
pub fn sort(
    tree: &Arc<Tree>,
    lens: Lens,
    options: Options,
    previous: Option<Sorted>,
) -> Result<Sorted, TooDeep> {
    let (mut faces, known) = match previous {
        Some(same) if Arc::ptr_eq(&same.tree, tree) && (same.lens, same.options) == (lens, options) => {
            return Ok(Sorted {
                counts: Counts { comparisons: 0, full_comparisons: 0, ..same.counts },
                ..same
            });
        }
        Some(other) => (other.faces, Some(other.witnesses)),
        None => Default::default(),
    };
    faces.project(tree, &lens, options.epsilon);
    if options.occlusion {
        occlusion::cull(&mut faces, tree, &lens, options.epsilon);
    }
    let mut trusts_two_sided = true;
    loop {
        let found = pairs::find(&faces, tree, &lens, options.epsilon, trusts_two_sided, known.as_ref())?;
        let (cuts, judge) = (AtomicUsize::new(0), Judge { lens: &lens, epsilon: options.epsilon });
        let untangler = Untangler { faces: &faces.all, tree, judge, cuts: &cuts };
        let arranger = Arranger::new(untangler, &faces, options.mode, trusts_two_sided);
        // The two sides of a convex group are only compared if it has to be opened.
        let Some(arranged) = arranger.arrange(found.edges) else {
            trusts_two_sided = false;
            continue;
        };
        if cuts.into_inner() > cycles::MAX_CUTS {
            return Err(TooDeep::Cuts);
        }
        let counts = Counts {
            comparisons: found.comparisons,
            full_comparisons: found.full_comparisons,
            ..arranged.counts
        };
        let (order, fragments, witnesses) = (arranged.order, arranged.fragments, found.witnesses);
        return Ok(Sorted { tree: tree.clone(), lens, options, counts, faces, order, fragments, witnesses });
    }
}

impl Sorted {
    /// Far to near.
    pub fn pieces(&self) -> impl ExactSizeIterator<Item = Piece> {
        self.order.iter().map(|&index| {
            let fragment = (index as usize).checked_sub(self.faces.all.len()).map(|at| &self.fragments[at]);
            let face = &self.faces.all[fragment.map_or(index, |fragment| fragment.face) as usize];
            Piece {
                part: face.part,
                triangle: face.triangle,
                is_back: face.is_back,
                outline: fragment.map_or_else(|| face.outline(), |fragment| fragment.outline.clone()),
            }
        })
    }
}
