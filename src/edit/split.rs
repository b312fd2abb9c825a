//! Halves patches without changing the surface, in the base or in any layer.
//!
//! Everything is read from the snapshot before the split. An edge is halved once, and the patches
//! on both sides share the result.

use std::sync::Arc;

use glam::DVec3;
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::cuts::{Cuts, halved_edges};
use super::tiles::{Resampled, retile};
use super::{BATCH, FLATNESS, fitting_type};
use crate::bezier::{self, Cubic, Net};
use crate::refuse;
use crate::terrain::{
    Control, EdgeId, Field, Ghost, Haunt, Id, Level, PatchId, PatchStyle, Refusal, Terrain, VertexId, sorted,
};

/// A child of an auto patch stays auto if no twist of it is above this, in metres.
const NO_TWIST: f64 = 1e-6;

/// How many are worked out ahead at a time: 20 MB of them.
const MOST_INSIDES: usize = 1 << 15;

/// What each cut patch became. The child at its first corner keeps its id.
#[derive(Debug, Default)]
pub struct Split {
    pub children: Vec<PatchId>,
    /// The new edges along the cuts.
    pub cut_edges: Vec<EdgeId>,
    /// How many patches had an order of 2 raised to 4.
    pub densified: usize,
}

/// An edge in two, from its end 0.
#[derive(Clone, Copy)]
struct Halves {
    edges: [EdgeId; 2],
    middle: VertexId,
}

/// The ghost is carried over to the children.
pub fn split(terrain: &mut Terrain, cuts: &Cuts, densify: bool) -> Result<Split, Refusal> {
    cuts.check_locks(terrain)?;
    let (old, patches) = (terrain.clone(), cuts.by_patch());
    let mut splitter = Splitter {
        old: &old,
        new: terrain,
        cuts,
        halves: FxHashMap::default(),
        binds: Vec::new(),
        old_ghost: &old.ghost(),
        ghost: old.ghost(),
        doubled: Vec::new(),
        resampled: Vec::new(),
        result: Split::default(),
    };
    splitter.halves.reserve(2 * patches.len());
    // The arithmetic can be spread over threads, where making elements cannot.
    let fields: Vec<&Field> = old.fields().collect();
    let insides_of = |batch: &[(PatchId, [bool; 2])]| -> Vec<Inside> {
        let inside = |index: usize| {
            let ((patch, axes), field) = (batch[index / fields.len()], fields[index % fields.len()]);
            Inside::of(&old.shape_of(field).net(patch), axes)
        };
        (0..batch.len() * fields.len()).into_par_iter().with_min_len(256).map(inside).collect()
    };
    let mut batches = patches.chunks(MOST_INSIDES / fields.len());
    let first = batches.next().unwrap_or_default();
    let mut seams = || splitter.split_seams(&patches, densify);
    let (seams, insides) = if patches.len() > BATCH {
        rayon::join(seams, || insides_of(first))
    } else {
        (seams(), insides_of(first))
    };
    seams?;
    for (batch, insides) in
        [(first, insides)].into_iter().chain(batches.map(|batch| (batch, insides_of(batch))))
    {
        batch
            .iter()
            .zip(insides.chunks(fields.len()))
            .try_for_each(|(&(patch, axes), insides)| splitter.split_patch(patch, axes, insides))?;
    }

    let Splitter { halves, binds, ghost, doubled, resampled, result, .. } = splitter;
    binds.into_iter().try_for_each(|(host, fine)| terrain.bind(host, &fine))?;
    let middles: Vec<VertexId> = sorted(halves.into_values().map(|halves| halves.middle));
    let kinds: Vec<_> = middles
        .par_iter()
        .with_min_len(BATCH)
        .map(|&vertex| fitting_type(terrain, vertex, FLATNESS))
        .collect();
    for (vertex, kind) in middles.into_iter().zip(kinds) {
        if terrain.vertices[vertex].kind != kind {
            terrain.vertices[vertex].kind = kind;
        }
    }
    retile(terrain, &resampled)?;
    // With their new counts they can join two neighbours that disagree, and then those must give way too.
    if !resampled.is_empty() {
        super::mend_tiles(terrain, &resampled.iter().map(|child| child.patch).collect::<Vec<_>>(), false)?;
    }
    select_children(terrain, &old, &result.children);
    terrain.set_ghost(ghost);
    super::sheets::join_ghost(terrain, doubled);
    Ok(result)
}

/// At each level, a patch that was wholly selected still is. Each parent's own id leads its children.
fn select_children(terrain: &mut Terrain, old: &Terrain, children: &[PatchId]) {
    for level in [Level::Vertex, Level::Edge, Level::Patch]
        .into_iter()
        .filter(|&level| !old.workspace.selected(level).is_empty())
    {
        let families = children.chunk_by(|_, next| !old.patches.contains(*next));
        let chosen = families.filter(|family| old.is_selected_at(level, family[0])).flatten();
        let chosen: Vec<u32> = chosen.map(|child| child.number()).collect();
        terrain.keep_selected(level, &chosen);
    }
}

struct Splitter<'a> {
    old: &'a Terrain,
    new: &'a mut Terrain,
    cuts: &'a Cuts,
    /// By old edge.
    halves: FxHashMap<EdgeId, Halves>,
    /// To be made once the patches are in place.
    binds: Vec<(EdgeId, SmallVec<[EdgeId; 4]>)>,
    old_ghost: &'a Ghost,
    ghost: Ghost,
    /// The children that have more tiles than their part of the parent had.
    doubled: Vec<PatchId>,
    /// Those of them that have paint.
    resampled: Vec<Resampled>,
    result: Split,
}

impl Splitter<'_> {
    /// Takes the patches off their edges, and halves those.
    fn split_seams(&mut self, patches: &[(PatchId, [bool; 2])], densify: bool) -> Result<(), Refusal> {
        let old = self.old;
        for &(patch, axes) in patches {
            if let Some(axis) = (0..2).find(|&axis| axes[axis] && old.patches[patch].style.orders[axis] == 2)
            {
                if !densify {
                    refuse!(at patch, "{patch} has only 2 tiles along {}, which cannot be halved; densify raises that to 4 first", ["s", "t"][axis]);
                }
                self.result.densified += 1;
            }
            self.new.lift_patch(patch);
        }
        for &(patch, axes) in patches {
            for edge in (0..2).filter(|&axis| axes[axis]).flat_map(|axis| halved_edges(old, (patch, axis))) {
                if !self.halves.contains_key(&edge) {
                    self.split_seam(old.edges[edge].host().unwrap_or(edge))?;
                }
            }
        }
        Ok(())
    }

    /// Whether the patches on an edge halve it: any, and all.
    fn is_halved(&self, edge: EdgeId) -> (bool, bool) {
        let halved = self.old.edges[edge].patches().map(|patch| self.cuts.halves(self.old, patch, edge));
        halved.fold((false, true), |(any, all), halved| (any || halved, all && halved))
    }

    fn split_seam(&mut self, seam: EdgeId) -> Result<(), Refusal> {
        let (old, (_, by_all)) = (self.old, self.is_halved(seam));
        if old.edges[seam].bind().is_none() {
            let halves = self.halve(seam, by_all)?;
            self.binds.extend((!by_all).then(|| (seam, SmallVec::from_slice(&halves.edges))));
            return Ok(());
        }

        self.new.unbind(seam);
        let ([start, end], joints): (_, SmallVec<[VertexId; 3]>) =
            (old.edges[seam].ends(), old.bound_vertices(seam).collect());
        let fine = old.edges[seam].fine_edges();
        let mut chains = [SmallVec::<[EdgeId; 4]>::new(), SmallVec::new()];
        for ((slot, &edge), from) in
            fine.iter().enumerate().zip([start].into_iter().chain(joints.iter().copied()))
        {
            let chain = &mut chains[2 * slot / fine.len()];
            if self.is_halved(edge).0 {
                let mut pieces = self.halve(edge, true)?.edges;
                pieces.rotate_left(old.edges[edge].end_at(from).into());
                chain.extend(pieces);
            } else {
                chain.push(edge);
            }
        }
        if !by_all {
            self.binds.push((seam, chains.into_iter().flatten().collect()));
            return Ok(());
        }
        let (middle, mut edges) = (joints[joints.len() / 2], [seam; 2]);
        for (half, (chain, ends)) in chains.into_iter().zip([[start, middle], [middle, end]]).enumerate() {
            edges[half] = chain[0];
            if chain.len() > 1 {
                edges[half] = self.new.add_edge_like(seam, ends)?;
                self.each_field(|old, field, new| {
                    new.set_offsets(
                        edges[half],
                        offsets(bezier::halves(old.shape_of(field).curve(seam))[half]),
                    )
                });
                self.binds.push((edges[half], chain));
            }
        }
        self.new.remove_edge(seam);
        self.halves.insert(seam, Halves { edges, middle });
        Ok(())
    }

    /// With `in_place`, the edge itself becomes its first half.
    fn halve(&mut self, edge: EdgeId, in_place: bool) -> Result<Halves, Refusal> {
        let ([start, end], middle) = (self.old.edges[edge].ends(), self.new.add_vertex()?);
        let first = if in_place {
            self.new.repoint(edge, end, middle);
            edge
        } else {
            self.new.add_edge_like(edge, [start, middle])?
        };
        let halves = Halves { edges: [first, self.new.add_edge_like(edge, [middle, end])?], middle };
        self.each_field(|old, field, new| {
            let curves = bezier::halves(old.shape_of(field).curve(edge));
            new.set(Control::Vertex(middle), curves[0][3]);
            (0..2).for_each(|half| new.set_offsets(halves.edges[half], offsets(curves[half])));
        });
        self.new.attributes.inherit_common(middle.element(), [start.element(), end.element()]);
        self.halves.insert(edge, halves);
        Ok(halves)
    }

    /// `insides` has one entry for each field.
    fn split_patch(&mut self, id: PatchId, axes: [bool; 2], insides: &[Inside]) -> Result<(), Refusal> {
        let patch = &self.old.patches[id];
        // Each side's pieces in the patch's own direction. A side that is not halved has one, twice.
        let (mut pieces, mut middles) = (patch.edges().map(|edge| [edge; 2]), [None; 4]);
        for side in (0..4).filter(|&side| axes[super::cuts::axis_of(side)]) {
            let Halves { edges: [a, b], middle } = self.halves[&patch.edges()[side]];
            (pieces[side], middles[side]) =
                (if patch.start(side) == 0 { [a, b] } else { [b, a] }, Some(middle));
        }
        let [west, south, east, north] = pieces;
        let first_new = self.result.cut_edges.len();
        let center = (axes == [true; 2]).then(|| self.new.add_vertex()).transpose()?;
        let mut join = |from: VertexId, to: VertexId| {
            self.new.add_edge([from, to]).inspect(|&edge| self.result.cut_edges.push(edge))
        };
        // Children come by s, then by t.
        let children: SmallVec<[[EdgeId; 4]; 4]> = match (middles, center) {
            ([Some(w), Some(s), Some(e), Some(n)], Some(center)) => {
                let [to_w, to_n, to_s, to_e] =
                    [join(w, center)?, join(center, n)?, join(s, center)?, join(center, e)?];
                SmallVec::from([
                    [west[0], to_w, to_n, north[1]],
                    [west[1], south[0], to_s, to_w],
                    [to_n, to_e, east[1], north[0]],
                    [to_s, south[1], east[0], to_e],
                ])
            }
            ([Some(w), _, Some(e), _], _) => {
                let cut = join(w, e)?;
                smallvec::smallvec![[west[0], cut, east[1], north[0]], [west[1], south[0], east[0], cut]]
            }
            ([_, s, _, n], _) => {
                let cut = join(s.expect("the patch is cut"), n.expect("the patch is cut"))?;
                smallvec::smallvec![[west[0], south[0], cut, north[1]], [cut, south[1], east[0], north[0]]]
            }
        };
        for (field, inside) in self.new.fields_mut().zip(insides) {
            center.into_iter().for_each(|center| field.set(Control::Vertex(center), inside.center));
            for (&edge, offsets) in self.result.cut_edges[first_new..].iter().zip(inside.offsets) {
                field.set_offsets(edge, offsets);
            }
        }
        let orders = [0, 1].map(|axis| {
            if axes[axis] { (patch.style.orders[axis] / 2).max(2) } else { patch.style.orders[axis] }
        });
        for (index, edges) in children.into_iter().enumerate() {
            let twists = || insides.iter().map(|inside| &inside.twists[index]);
            let manual = patch.style.manual
                || twists().flatten().any(|twist| twist.length_squared() > NO_TWIST * NO_TWIST);
            let style = PatchStyle { manual, orders, ..patch.style };
            let child = if index == 0 {
                self.new.patches[id].style = style;
                self.new.seat_patch(id, edges).map(|()| id)?
            } else {
                self.new
                    .add_patch(edges, patch.zone(), style)
                    .inspect(|&child| self.new.inherit(child, id))?
            };
            for (field, twists) in self.new.fields_mut().zip(twists()).filter(|_| manual) {
                field.set_twists(child, *twists);
            }
            let half = [if axes[1] { index / 2 } else { index }, if axes[1] { index % 2 } else { 0 }];
            self.hand_down(id, child, [0, 1].map(|axis| axes[axis].then_some(half[axis])));
            self.result.children.push(child);
        }
        center.into_iter().for_each(|center| {
            self.new.attributes.inherit_common(center.element(), patch.vertices().map(Id::element))
        });
        Ok(())
    }

    /// Gives a child its part of all that is kept by tile. `halves` says, for each axis that is cut,
    /// which half it is.
    fn hand_down(&mut self, parent: PatchId, child: PatchId, halves: [Option<usize>; 2]) {
        let (old, orders) = (self.old, self.new.patches[child].style.orders);
        let old_orders = old.patches[parent].style.orders;
        let is_doubled = (0..2).any(|axis| halves[axis].is_some() && old_orders[axis] == 2);
        if let Some(paint) = old.paint(parent).filter(|paint| paint.fits(old_orders)) {
            self.new.set_paint(child, Some(Arc::new(paint.part(old_orders, halves))));
            self.resampled.extend(is_doubled.then(|| Resampled {
                patch: child,
                old: paint.clone(),
                old_orders,
                halves,
                is_mirrored: false,
            }));
        }
        self.new
            .attributes
            .inherit_sheets(child, &old.attributes, parent, |sheet| sheet.part(orders, halves));
        if let Some(Haunt { entry, wanted }) = self.old_ghost.get(parent) {
            let wanted = wanted.as_ref().map(|sheet| Arc::new(sheet.part(orders, halves)));
            self.doubled.extend(is_doubled.then_some(child));
            self.ghost.set(child, Haunt { entry: entry.part(halves), wanted });
        }
    }

    /// Calls `work` with the old terrain, one of its fields, and the same field of the new one.
    fn each_field(&mut self, work: impl Fn(&Terrain, &Field, &mut Field)) {
        self.old.fields().zip(self.new.fields_mut()).for_each(|(old, new)| work(self.old, old, new));
    }
}

fn offsets([a, b, c, d]: Cubic) -> [DVec3; 2] {
    [b - a, c - d]
}

/// The controls that a cut makes inside a patch.
#[derive(Default)]
struct Inside {
    center: DVec3,
    /// Of the new edges, in the order in which `split_patch` makes them.
    offsets: [[DVec3; 2]; 4],
    /// By child.
    twists: [[DVec3; 4]; 4],
}

impl Inside {
    fn of(net: &Net, axes: [bool; 2]) -> Self {
        match axes {
            [true, true] => {
                let [west, east] = net.halves_along_s();
                Self::read(
                    [west.halves_along_t(), east.halves_along_t()].as_flattened(),
                    &[(0, 1), (0, 2), (1, 2), (2, 1)],
                )
            }
            [true, _] => Self::read(&net.halves_along_s(), &[(0, 2)]),
            _ => Self::read(&net.halves_along_t(), &[(0, 1)]),
        }
    }

    /// Each new edge is given as a child and a side of it.
    #[inline]
    fn read(children: &[Net], edges: &[(usize, usize)]) -> Self {
        let mut inside = Self { center: children[0].corner(2), ..Self::default() };
        for (slot, &(child, side)) in inside.offsets.iter_mut().zip(edges) {
            *slot = offsets(children[child].side(side));
        }
        for (twists, child) in inside.twists.iter_mut().zip(children) {
            *twists = [child.twist(0), child.twist(1), child.twist(2), child.twist(3)];
        }
        inside
    }
}
