//! The triangles that are drawn: a grid per patch, in chunks that are redone only when they change.
//!
//! Each chunk has one level of detail. On a seam both sides use the points of the coarser one:
//! the finer side folds its spare points onto them, so indices never depend on a neighbour.

use std::sync::Arc;

use glam::DVec3;
use pulp::Arch;
use rayon::prelude::*;

use super::grid::{Grid, LANES, MAX_SEGMENTS, folded};
use super::kernel::{Kernel, Sample, snapped};
use super::rough::{Rough, roughen};
use crate::bank::Bank;
use crate::bezier::{self, Net};
use crate::bounds::Bounds;
use crate::column::Column;
use crate::surface::{Index, Relief};
use crate::terrain::{EdgeId, Id, PatchId, Terrain, sorted};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Detail {
    /// This many segments along a side, or as many more as a bind needs.
    Segments(usize),
    /// As fine as can be seen from `eye`, where a pixel spans `pixel_angle` radians.
    View { eye: DVec3, pixel_angle: f64 },
}

#[derive(Clone, Debug)]
pub struct Chunk {
    /// In rising order. A patch's place here is its slot in the grid.
    pub patches: Vec<PatchId>,
    pub grid: Grid,
    pub bounds: Bounds,
    /// In whole metres. Positions are relative to it.
    pub origin: DVec3,
    positions: Vec<Sample>,
    normals: Vec<Sample>,
    /// By slot and side: onto every how many of its points the side is folded.
    pub(super) strides: Vec<[u8; 4]>,
    /// It has displacement, or a neighbour has.
    is_rough: bool,
    /// The furthest that any of its patches strays from two triangles, in metres.
    bend: f64,
    /// The diagonal of its largest patch.
    patch_size: f64,
    /// The mean of those diagonals.
    pub usual_size: f64,
    /// A host needs a point at each vertex that it carries.
    least_segments: usize,
}

impl Chunk {
    const EMPTY: Self = Self {
        patches: Vec::new(),
        grid: Grid { segments: 0 },
        bounds: Bounds::EMPTY,
        origin: DVec3::ZERO,
        positions: Vec::new(),
        normals: Vec::new(),
        strides: Vec::new(),
        is_rough: false,
        bend: 0.0,
        patch_size: 0.0,
        usual_size: 0.0,
        least_segments: 1,
    };

    pub fn positions(&self) -> &[[f32; 3]] {
        self.positions.as_flattened()
    }

    pub fn normals(&self) -> &[[f32; 3]] {
        self.normals.as_flattened()
    }

    pub fn patch_size(&self) -> f64 {
        self.patch_size
    }

    fn measure(&mut self, terrain: &Terrain, leaf: &[(PatchId, Bounds)], rough: &Rough) {
        self.patches.clear();
        self.patches.extend(leaf.iter().map(|entry| entry.0));
        self.bounds = leaf.iter().map(|entry| entry.1).collect();
        self.is_rough = self.patches.iter().any(|&patch| rough.reaches(terrain, patch));
        self.origin = self.bounds.center().round();
        self.patch_size = leaf.iter().map(|entry| entry.1.size().length()).fold(0.0, f64::max);
        self.usual_size =
            leaf.iter().map(|entry| entry.1.size().length()).sum::<f64>() / leaf.len().max(1) as f64;
        self.bend = self.patches.iter().map(|&patch| bend(&terrain.shape().net(patch))).fold(0.0, f64::max);
        let edges = self.patches.iter().flat_map(|&patch| terrain.patches[patch].edges());
        self.least_segments = edges.map(|edge| terrain.edges[edge].fine_edges().len()).fold(1, usize::max);
    }

    /// The s and t of a sample, given as steps along those, of the patch in a slot.
    pub fn place(&self, slot: usize, [s, t]: [usize; 2]) -> [f32; 2] {
        let (last, strides) = (self.grid.segments, self.strides[slot].map(usize::from));
        let steps = match () {
            _ if s == 0 => [s, folded(t, strides[0])],
            _ if t == last => [folded(s, strides[1]), t],
            _ if s == last => [s, last - folded(last - t, strides[2])],
            _ if t == 0 => [last - folded(last - s, strides[3]), t],
            _ => [s, t],
        };
        steps.map(|step| step as f32 / last as f32)
    }

    fn grid_of(&self, segments: usize) -> Grid {
        match segments.clamp(self.least_segments, MAX_SEGMENTS).next_power_of_two() {
            _ if self.patches.is_empty() => Grid::default(),
            segments => Grid { segments },
        }
    }

    fn wanted(&self, detail: Detail) -> usize {
        // In pixels.
        const ERROR: f64 = 0.5;
        const SMALLEST_CELL: f64 = 8.0;
        // The usual height of one, in metres.
        const BUMP: f64 = 0.3;
        match detail {
            Detail::Segments(segments) => segments,
            Detail::View { eye, pixel_angle } => {
                let pixel = self.bounds.distance(eye).max(1e-6) * pixel_angle;
                let for_bumps = if self.is_rough && pixel < BUMP {
                    self.patch_size / (2.0 * SMALLEST_CELL * pixel)
                } else {
                    0.0
                };
                (self.bend / (ERROR * pixel))
                    .sqrt()
                    .max(for_bumps)
                    .min(self.patch_size / (SMALLEST_CELL * pixel)) as usize
            }
        }
    }
}

/// From second differences. With n segments the error is about this over n squared.
fn bend(net: &Net) -> f64 {
    let along = |net: &Net| {
        let bows =
            net.0.iter().flat_map(|row| row.windows(3).map(|three| three[0] + three[2] - 2.0 * three[1]));
        bows.map(DVec3::length_squared).fold(0.0, f64::max).sqrt()
    };
    let twist = (net.corner(0) + net.corner(2) - net.corner(1) - net.corner(3)).length();
    0.75 * (along(net) + along(&net.transposed())) + 0.25 * twist
}

pub struct Tessellation {
    index: Index,
    detail: Option<Detail>,
    /// By node of the index. Most are empty.
    chunks: Vec<Chunk>,
    /// By patch.
    segments: Column<u8>,
    /// By log2 of the segments.
    kernels: Vec<Kernel>,
    /// Whether the next update leaves displacement out.
    pub is_smooth: bool,
    /// The bank whose maps the chunks have.
    maps_of: Option<Arc<Bank>>,
    rough: Rough,
    repainted: Vec<usize>,
}

impl Default for Tessellation {
    fn default() -> Self {
        Self::with_arch(Arch::new())
    }
}

impl Tessellation {
    pub fn with_arch(arch: Arch) -> Self {
        let kernels = (0..=MAX_SEGMENTS.ilog2())
            .map(|level| Kernel::new(Grid { segments: 1 << level }, arch))
            .collect();
        Self {
            index: Index::default(),
            detail: None,
            chunks: Vec::new(),
            segments: Column::default(),
            kernels,
            is_smooth: false,
            maps_of: None,
            rough: Rough::default(),
            repainted: Vec::new(),
        }
    }

    pub fn index(&self) -> &Index {
        &self.index
    }

    pub fn chunks(&self) -> &[Chunk] {
        &self.chunks
    }

    /// The chunks in which the last update found other paint.
    pub fn repainted(&self) -> &[usize] {
        &self.repainted
    }

    /// Returns the chunks that were redone, which may now be empty.
    pub fn update(&mut self, terrain: &Terrain, detail: Detail) -> Vec<usize> {
        let is_new = self.detail.replace(detail) != Some(detail);
        self.follow(terrain, is_new, |chunk| chunk.wanted(detail))
    }

    /// With as many segments along a side as `segments` wants of each chunk.
    pub fn of(terrain: &Terrain, segments: impl Fn(&Chunk) -> usize) -> Self {
        let mut made = Self::default();
        made.follow(terrain, true, segments);
        made
    }

    fn follow(
        &mut self,
        terrain: &Terrain,
        is_new_rule: bool,
        segments: impl Fn(&Chunk) -> usize,
    ) -> Vec<usize> {
        let before = self.index.terrain().clone();
        let mut stale = self.index.update(terrain);
        let turned = terrain
            .relabelled_since(&before)
            .filter(|&patch| terrain.is_two_sided(patch) != before.is_two_sided(patch));
        let repainted =
            terrain.repainted_since(&before).chain(turned).filter(|&patch| terrain.patches.contains(patch));
        self.repainted = sorted(repainted.map(|patch| self.index.leaf_of(patch)));
        let is_needed = !self.is_smooth && (self.maps_of.is_some() || terrain.has_paint());
        let bank = is_needed.then(|| terrain.bank.loaded().cloned()).flatten();
        let is_anew = bank.as_ref().map(Arc::as_ptr) != self.maps_of.as_ref().map(Arc::as_ptr);
        let bumped = self.rough.update(
            terrain,
            &before,
            bank.as_deref().map(|bank| Relief { terrain, bank }),
            is_anew,
        );
        self.maps_of = bank;
        stale = sorted(stale.into_iter().chain(bumped.into_iter().map(|patch| self.index.leaf_of(patch))));
        self.chunks.resize(self.chunks.len().max(self.index.node_count()), Chunk::EMPTY);
        let (index, rough) = (&self.index, &self.rough);
        for_each_of(&mut self.chunks, &stale, |node, chunk| chunk.measure(terrain, index.leaf(node), rough));

        if is_new_rule {
            let chunks = self.chunks.iter().enumerate();
            stale.extend(
                chunks
                    .filter(|(_, chunk)| chunk.grid_of(segments(chunk)) != chunk.grid)
                    .map(|(node, _)| node),
            );
        }
        let stale = sorted(stale);
        let all_stale = stale.len() == self.chunks.len();
        let mut neighbours = Vec::new();
        for &node in &stale {
            let chunk = &mut self.chunks[node];
            chunk.grid = chunk.grid_of(segments(chunk));
            for &patch in &chunk.patches {
                if self.segments.value(patch.index()) != chunk.grid.segments as u8 {
                    self.segments.set(patch.index(), chunk.grid.segments as u8);
                    let edges = terrain.patches[patch].edges().into_iter().filter(|_| !all_stale);
                    let across = edges.flat_map(|edge| seam_patches(terrain, edge));
                    neighbours
                        .extend(across.map(|other| index.leaf_of(other)).filter(|&other| other != node));
                }
            }
        }
        let stale = sorted(stale.into_iter().chain(neighbours));
        self.redo(&stale);
        stale
    }

    /// Evaluates these chunks again, into the buffers they have. The list must be sorted.
    pub fn redo(&mut self, chunks: &[usize]) {
        let filler = Filler {
            terrain: self.index.terrain(),
            segments: &self.segments,
            kernels: &self.kernels,
            rough: &self.rough,
            bank: self.maps_of.as_deref(),
        };
        for_each_of(&mut self.chunks, chunks, |_, chunk| filler.fill(chunk));
    }
}

/// The patches on both sides of the whole seam that an edge is part of.
fn seam_patches(terrain: &Terrain, edge: EdgeId) -> impl Iterator<Item = PatchId> {
    let host = &terrain.edges[terrain.edges[edge].host().unwrap_or(edge)];
    host.patches().chain(host.fine_edges().iter().flat_map(|&fine| terrain.edges[fine].patches()))
}

/// Runs `work` on the listed chunks, in parallel if there are enough to pay for waking threads.
fn for_each_of(chunks: &mut [Chunk], sorted_nodes: &[usize], work: impl Fn(usize, &mut Chunk) + Sync) {
    let (mut rest, mut next) = (chunks.iter_mut(), 0);
    let pick = |&node: &usize| Some((node, rest.nth(node - std::mem::replace(&mut next, node + 1))?));
    let picked: Vec<(usize, &mut Chunk)> = sorted_nodes.iter().filter_map(pick).collect();
    if picked.iter().map(|(_, chunk)| if chunk.is_rough { 8 } else { 1 }).sum::<usize>() <= 8 {
        picked.into_iter().for_each(|(node, chunk)| work(node, chunk));
    } else {
        picked.into_par_iter().for_each(|(node, chunk)| work(node, chunk));
    }
}

struct Filler<'a> {
    terrain: &'a Terrain,
    segments: &'a Column<u8>,
    kernels: &'a [Kernel],
    rough: &'a Rough,
    bank: Option<&'a Bank>,
}

impl Filler<'_> {
    fn fill(&self, chunk: &mut Chunk) {
        let Chunk { patches, grid, origin, positions, normals, strides, is_rough, .. } = chunk;
        strides.clear();
        let samples = grid.vertex_count(patches.len()) / LANES;
        for buffer in [&mut *positions, &mut *normals] {
            buffer.resize(samples, Sample::default());
            buffer.shrink_to(4 * samples);
        }
        let batches = positions.chunks_mut(grid.samples()).zip(normals.chunks_mut(grid.samples()));
        let mut nets = [Net::default(); LANES];
        for (patches, (positions, normals)) in patches.chunks(LANES).zip(batches) {
            for (net, &patch) in nets.iter_mut().zip(patches) {
                *net = self.terrain.shape().net(patch);
            }
            self.kernels[grid.segments.ilog2() as usize].evaluate(&nets, *origin, positions, normals);
            for (lane, &patch) in patches.iter().enumerate() {
                let own = [0, 1, 2, 3].map(|side| {
                    self.stitch(patch, side, *grid, |step, point| {
                        positions[grid.side_sample(side, step)][lane] = snapped(point, *origin);
                    })
                });
                strides.push(own);
                if let Some(bank) = self.bank.filter(|_| *is_rough && self.rough.reaches(self.terrain, patch))
                {
                    roughen(
                        Relief { terrain: self.terrain, bank },
                        (patch, lane),
                        *grid,
                        own,
                        positions,
                        normals,
                    );
                }
            }
        }
    }

    /// Puts a side's inner points where the other side of the seam has them, if they are not.
    /// Returns its stride.
    #[inline]
    fn stitch(&self, patch: PatchId, side: usize, grid: Grid, mut put: impl FnMut(usize, DVec3)) -> u8 {
        let terrain = self.terrain;
        let (carrier, quarters) = terrain.carrier(patch, side);
        let on = |edge: EdgeId| {
            let segments = terrain.edges[edge].patches().map(|patch| self.segments.value(patch.index()));
            usize::from(segments.fold(u8::MAX, u8::min))
        };
        let fine = terrain.edges[carrier].fine_edges();
        let on_seam = fine.iter().map(|&edge| on(edge) * fine.len()).fold(on(carrier), usize::min);
        let share = usize::from(quarters[0].abs_diff(quarters[1]));
        let segments = on_seam * share / 4;
        if share == 4 && segments == grid.segments {
            return 1;
        }
        let [from, to] = quarters.map(|quarters| f64::from(quarters) / 4.0);
        let (curve, stride) = (terrain.shape().curve(carrier), grid.segments / segments);
        for step in 1..grid.segments {
            let nearest = folded(step, stride) as f64 / grid.segments as f64;
            put(step, bezier::point(curve, from + (to - from) * nearest));
        }
        stride as u8
    }
}
