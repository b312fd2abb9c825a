//! Turns loose patches, each with its own 16 controls, into one mesh.
//!
//! Importers say which corners and sides belong together, or have them found by position. Where
//! copies of a shared control disagree, it goes to their mean.

use glam::{DVec3, I64Vec3};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::fitting_type;
use crate::bezier::{self, Cubic, Net};
use crate::terrain::{Control, EdgeId, PatchId, PatchStyle, Refusal, Terrain, VertexId, ZoneId};

/// A side of a loose patch, or the corner at which that side starts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Side {
    pub patch: usize,
    pub index: usize,
}

impl Side {
    pub fn next(self) -> Self {
        Self { index: (self.index + 1) % 4, ..self }
    }

    fn slot(self) -> usize {
        self.patch * 4 + self.index
    }

    fn at(slot: usize) -> Self {
        Self { patch: slot / 4, index: slot % 4 }
    }
}

struct Loose {
    net: Net,
    zone: ZoneId,
    style: PatchStyle,
    /// Twists within this of zero, on every axis, make an auto patch.
    auto_within: f64,
}

#[derive(Clone, Copy, PartialEq)]
enum Seam {
    Open,
    Shared(Side),
    InBind,
}

#[derive(Default)]
pub struct Assembly {
    patches: Vec<Loose>,
    seams: Vec<Seam>,
    /// For each corner, the group of corners that will be one vertex.
    group_of: Vec<usize>,
    groups: Vec<SmallVec<[usize; 4]>>,
    binds: Vec<(Side, Vec<Side>)>,
}

impl Assembly {
    /// Returns the patch's index here. `style.manual` is worked out from `auto_within`.
    pub fn add(&mut self, net: Net, zone: ZoneId, style: PatchStyle, auto_within: f64) -> usize {
        for slot in self.seams.len()..self.seams.len() + 4 {
            self.seams.push(Seam::Open);
            self.group_of.push(slot);
            self.groups.push(smallvec::smallvec![slot]);
        }
        self.patches.push(Loose { net, zone, style, auto_within });
        self.patches.len() - 1
    }

    pub fn curve(&self, side: Side) -> Cubic {
        self.patches[side.patch].net.side(side.index)
    }

    pub fn is_open(&self, side: Side) -> bool {
        self.seams[side.slot()] == Seam::Open
    }

    pub fn are_one_vertex(&self, a: Side, b: Side) -> bool {
        self.group_of[a.slot()] == self.group_of[b.slot()]
    }

    /// False, with nothing done, if that would merge two corners of one patch.
    pub fn join_corners(&mut self, a: Side, b: Side) -> bool {
        let mut groups = [a, b].map(|corner| self.group_of[corner.slot()]);
        groups.sort_by_key(|&group| self.groups[group].len());
        let [small, large] = groups;
        if small != large {
            let meets_large = |&slot: &usize| self.group_of[slot / 4 * 4..][..4].contains(&large);
            if self.groups[small].iter().any(meets_large) {
                return false;
            }
            for slot in std::mem::take(&mut self.groups[small]) {
                self.group_of[slot] = large;
                self.groups[large].push(slot);
            }
        }
        true
    }

    /// Makes two open sides that run opposite ways one edge. False if they cannot be.
    pub fn join_sides(&mut self, a: Side, b: Side) -> bool {
        let joined = a.patch != b.patch
            && self.is_open(a)
            && self.is_open(b)
            && self.join_corners(a, b.next())
            && self.join_corners(a.next(), b);
        if joined {
            (self.seams[a.slot()], self.seams[b.slot()]) = (Seam::Shared(b), Seam::Shared(a));
        }
        joined
    }

    /// `fine` is in order from the start of `host`. False if any of the sides is taken.
    pub fn bind(&mut self, host: Side, fine: Vec<Side>) -> bool {
        for &side in fine.iter().chain([&host]) {
            if std::mem::replace(&mut self.seams[side.slot()], Seam::InBind) != Seam::Open {
                return false;
            }
        }
        self.binds.push((host, fine));
        true
    }

    /// Joins open sides whose controls lie within `tolerance` of each other, in reverse, where
    /// `allowed` agrees. A side collapsed to a point stays open.
    pub fn join_by_position(&mut self, tolerance: f64, allowed: impl Fn(Side, Side) -> bool) {
        // A pile of identical patches must not cost its square.
        const MOST_TRIED: usize = 32;
        let cell = |point: DVec3| (point / (tolerance * 64.0) + 0.37).floor().as_i64vec3();
        let mut waiting: FxHashMap<I64Vec3, SmallVec<[Side; 1]>> = FxHashMap::default();
        for side in (0..self.seams.len()).map(Side::at) {
            let curve = self.curve(side);
            if !self.is_open(side) || curve.iter().all(|control| control.abs_diff_eq(curve[0], tolerance)) {
                continue;
            }
            let middle = bezier::point(curve, 0.5);
            let (low, high) = (cell(middle - tolerance), cell(middle + tolerance));
            let cells = (low.x..=high.x).flat_map(|x| {
                (low.y..=high.y).flat_map(move |y| (low.z..=high.z).map(move |z| I64Vec3::new(x, y, z)))
            });
            let mut candidates =
                cells.filter_map(|cell| waiting.get(&cell)).flat_map(|sides| sides.iter().take(MOST_TRIED));
            let joined = candidates.any(|&other| {
                let twin = bezier::reversed(self.curve(other));
                curve.iter().zip(twin).all(|(ours, theirs)| ours.abs_diff_eq(theirs, tolerance))
                    && allowed(side, other)
                    && self.join_sides(side, other)
            });
            if !joined {
                waiting.entry(cell(middle)).or_default().push(side);
            }
        }
    }

    /// Adds the mesh to `terrain` and returns the patches' ids. A vertex whose handles lie within
    /// `flatness` of a plane becomes coplanar. A refusal comes with the patch that caused it.
    pub fn build(self, terrain: &mut Terrain, flatness: f64) -> Result<Vec<PatchId>, (usize, Refusal)> {
        let mut vertices: Vec<Option<VertexId>> = vec![None; self.groups.len()];
        let mut edges: Vec<EdgeId> = Vec::with_capacity(self.seams.len());
        let mut patches = Vec::with_capacity(self.patches.len());
        for index in 0..self.patches.len() {
            let built = self.build_patch(terrain, index, &mut vertices, &mut edges);
            patches.push(built.map_err(|refusal| (index, refusal))?);
        }
        for (host, fine) in &self.binds {
            let fine: Vec<EdgeId> = fine.iter().map(|side| edges[side.slot()]).collect();
            terrain.bind(edges[host.slot()], &fine).map_err(|refusal| (host.patch, refusal))?;
        }

        // Binds have moved handles, so interiors are measured last: they keep the file's places.
        for (&patch, loose) in patches.iter().zip(&self.patches) {
            let is_auto = |corner| loose.net.twist(corner).abs().max_element() <= loose.auto_within;
            if !(0..4).all(is_auto) {
                terrain.patches[patch].style.manual = true;
                for (corner, place) in (0..).zip(Net::INTERIORS) {
                    let interior = Control::Interior(patch, corner);
                    terrain.base.set(interior, loose.net[place] - terrain.shape().anchor(interior));
                }
            }
        }
        for vertex in vertices.into_iter().flatten() {
            terrain.vertices[vertex].kind = fitting_type(terrain, vertex, flatness);
        }
        Ok(patches)
    }

    fn build_patch(
        &self,
        terrain: &mut Terrain,
        patch: usize,
        vertices: &mut [Option<VertexId>],
        edges: &mut Vec<EdgeId>,
    ) -> Result<PatchId, Refusal> {
        let mut vertex_at = |terrain: &mut Terrain, corner: Side| -> Result<VertexId, Refusal> {
            let group = self.group_of[corner.slot()];
            if let Some(vertex) = vertices[group] {
                return Ok(vertex);
            }
            let vertex = *vertices[group].insert(terrain.add_vertex()?);
            let copies = self.groups[group].iter().map(|&slot| self.curve(Side::at(slot))[0]);
            terrain.base.set(Control::Vertex(vertex), mean(copies));
            Ok(vertex)
        };
        for side in (0..4).map(|index| Side { patch, index }) {
            let edge = match self.seams[side.slot()] {
                Seam::Shared(twin) if twin < side => edges[twin.slot()],
                seam => {
                    let ends = [vertex_at(terrain, side)?, vertex_at(terrain, side.next())?];
                    let edge = terrain.add_edge(ends)?;
                    for end in 0..2 {
                        let handle = Control::Handle(edge, end);
                        let offset = self.handle(side, seam, end) - terrain.shape().anchor(handle);
                        terrain.base.set(handle, offset);
                    }
                    edge
                }
            };
            edges.push(edge);
        }
        let Loose { zone, style, .. } = self.patches[patch];
        terrain.add_patch(std::array::from_fn(|side| edges[patch * 4 + side]), zone, style)
    }

    fn handle(&self, side: Side, seam: Seam, end: u8) -> DVec3 {
        let ours = self.curve(side)[1 + usize::from(end)];
        match seam {
            Seam::Shared(twin) => mean([ours, self.curve(twin)[2 - usize::from(end)]].into_iter()),
            _ => ours,
        }
    }
}

/// Exactly the common value, if all agree.
fn mean(points: impl ExactSizeIterator<Item = DVec3> + Clone) -> DVec3 {
    let (first, count) = (points.clone().next().unwrap_or_default(), points.len() as f64);
    first + points.map(|point| point - first).sum::<DVec3>() / count
}
