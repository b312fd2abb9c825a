//! The corners of the tiles of some patches, as one set of points with no seams: a point that
//! several patches share is there once.

use std::sync::OnceLock;

use glam::DVec3;
use rustc_hash::FxHashMap;

use crate::terrain::{EdgeId, Ghost, PatchId, Role, Sheet, Terrain, VertexId, corner_count, sorted};

/// Bits of `Lattice::flags`.
pub const LOCKED: u8 = 1;
pub const ON_RIM: u8 = 2;
/// The ground goes on, in patches that are not in the lattice.
pub const ON_BORDER: u8 = 4;
/// On a seam, and only the side with more tiles has it.
pub const HANGING: u8 = 8;

/// A quarter of a host can have 16 tiles.
const STEPS: usize = 64;
const NONE: u32 = u32::MAX;

pub struct Lattice {
    terrain: Terrain,
    ghost: Ghost,
    patches: Vec<PatchId>,
    /// For each patch in turn, the point at each place of its sheets.
    points: Vec<u32>,
    starts: Vec<usize>,
    count: usize,
    at_vertex: FxHashMap<VertexId, u32>,
    /// By the edge that carries them, from its end 0.
    on_edge: FxHashMap<EdgeId, [u32; STEPS]>,
    pub(super) links: [OnceLock<super::links::Links>; 2],
    positions: OnceLock<Vec<DVec3>>,
    slopes: OnceLock<Vec<f64>>,
}

/// Where a point on a patch's side is, in terms that both sides of a seam agree on.
#[derive(Clone, Copy)]
enum Place {
    Vertex(VertexId),
    Edge(EdgeId, usize),
}

/// The index in a patch's sheets of the point `step` tiles along a side.
pub fn index_on_side(orders: [u8; 2], side: usize, step: usize) -> usize {
    let [s, t] = orders.map(usize::from);
    let (u, v) = [(0, step), (step, t), (s, t.wrapping_sub(step)), (s.wrapping_sub(step), 0)][side];
    v * (s + 1) + u
}

/// Each point of a side but its last, with its index in the patch's sheets.
fn places(terrain: &Terrain, patch: PatchId, side: usize) -> impl Iterator<Item = (usize, Place)> {
    let (row, (carrier, [from, to])) = (&terrain.patches[patch], terrain.carrier(patch, side));
    let (tiles, fine) = (usize::from(row.tiles_along(side)), terrain.edges[carrier].fine_edges().len());
    (0..tiles).map(move |step| {
        let along = STEPS / 4 * (usize::from(from) * (tiles - step) + usize::from(to) * step) / tiles;
        let bound = (fine > 0 && (along * fine).is_multiple_of(STEPS))
            .then(|| terrain.bound_vertices(carrier).nth((along * fine / STEPS).wrapping_sub(1)));
        let vertex = if step == 0 { Some(row.vertices()[side]) } else { bound.flatten() };
        (
            index_on_side(row.style.orders, side, step),
            vertex.map_or(Place::Edge(carrier, along), Place::Vertex),
        )
    })
}

impl Lattice {
    /// Points are numbered in the order in which the patches, by rising id, first reach them.
    pub fn new(terrain: &Terrain, patches: Vec<PatchId>) -> Self {
        let patches = sorted(patches);
        let total = patches.iter().map(|&patch| corner_count(terrain.patches[patch].style.orders)).sum();
        let (mut points, mut starts, mut count) = (vec![NONE; total], vec![0], 0);
        let (mut at_vertex, mut on_edge) = (FxHashMap::default(), FxHashMap::default());
        let mut start = 0;
        for &patch in &patches {
            let own = &mut points[start..start + corner_count(terrain.patches[patch].style.orders)];
            let mut number = |point: &mut u32| {
                if *point == NONE {
                    (*point, count) = (count as u32, count + 1);
                }
                *point
            };
            for side in 0..4 {
                let along = on_edge.entry(terrain.carrier(patch, side).0).or_insert([NONE; STEPS]);
                for (index, place) in places(terrain, patch, side) {
                    own[index] = number(match place {
                        Place::Vertex(vertex) => at_vertex.entry(vertex).or_insert(NONE),
                        Place::Edge(_, step) => &mut along[step],
                    });
                }
            }
            own.iter_mut().for_each(|point| _ = number(point));
            start += own.len();
            starts.push(start);
        }
        let (ghost, terrain) = (terrain.ghost(), terrain.clone());
        Self {
            terrain,
            ghost,
            patches,
            points,
            starts,
            count,
            at_vertex,
            on_edge,
            links: Default::default(),
            positions: OnceLock::new(),
            slopes: OnceLock::new(),
        }
    }

    /// As it was when the lattice was made.
    pub fn terrain(&self) -> &Terrain {
        &self.terrain
    }

    pub fn count(&self) -> usize {
        self.count
    }

    /// Each patch, with the point at each place of its sheets.
    pub fn sheets(&self) -> impl Iterator<Item = (PatchId, &[u32])> {
        self.patches
            .iter()
            .zip(self.starts.windows(2))
            .map(|(&patch, ends)| (patch, &self.points[ends[0]..ends[1]]))
    }

    pub fn points_of(&self, patch: PatchId) -> Option<&[u32]> {
        let slot = self.patches.binary_search(&patch).ok()?;
        Some(&self.points[self.starts[slot]..self.starts[slot + 1]])
    }

    /// The patches outside the lattice that hold some of its points, each with the places in its
    /// sheets and the points there.
    pub fn fringe(&self) -> Vec<(PatchId, Vec<(usize, u32)>)> {
        let terrain = &self.terrain;
        let at_vertices = self.at_vertex.keys().flat_map(|&vertex| {
            let host = terrain.vertices[vertex].bound().map(|bound| bound.host);
            terrain.patches_at(vertex).chain(host.into_iter().flat_map(|host| terrain.edges[host].patches()))
        });
        let fine = self.on_edge.keys().flat_map(|&edge| terrain.edges[edge].fine_edges());
        let around = at_vertices.chain(fine.flat_map(|&edge| terrain.edges[edge].patches()));
        let point = |(index, place): (usize, Place)| {
            let point = match place {
                Place::Vertex(vertex) => *self.at_vertex.get(&vertex)?,
                Place::Edge(edge, step) => self.on_edge.get(&edge)?[step],
            };
            (point != NONE).then_some((index, point))
        };
        let shared = |patch: PatchId| {
            (patch, (0..4).flat_map(|side| places(terrain, patch, side)).filter_map(point).collect())
        };
        sorted(around.filter(|patch| self.patches.binary_search(patch).is_err()))
            .into_iter()
            .map(shared)
            .collect()
    }

    /// The points on a side that only the finer patches across it have, each with the tile of this
    /// patch that it lies on.
    pub fn extra_points(&self, patch: PatchId, side: usize) -> impl Iterator<Item = (usize, u32)> {
        let (carrier, quarters) = self.terrain.carrier(patch, side);
        let ([from, to], points) =
            (quarters.map(|quarters| usize::from(quarters) * STEPS / 4), &self.on_edge[&carrier]);
        let tile = from.abs_diff(to) / usize::from(self.terrain.patches[patch].tiles_along(side));
        let along = (from.min(to)..from.max(to))
            .filter(move |&step| points[step] != NONE && !step.is_multiple_of(tile));
        along.map(move |step| (step.abs_diff(from) / tile, points[step]))
    }

    /// A value for each point, from a sheet of each patch that has one.
    pub fn gather<T: Copy + Default, S: AsRef<[T]>>(&self, sheet: impl Fn(PatchId) -> Option<S>) -> Vec<T> {
        let mut values = vec![T::default(); self.count];
        for (points, sheet) in self.sheets().filter_map(|(patch, points)| Some((points, sheet(patch)?))) {
            points.iter().zip(sheet.as_ref()).for_each(|(&point, value)| values[point as usize] = *value);
        }
        values
    }

    /// The ghost's offsets from the surface as it was on entry.
    pub fn wanted(&self) -> Vec<DVec3> {
        self.gather(|patch| self.ghost.wanted(patch).map(Sheet::values))
    }

    /// Where the ghost is. Where there is none, that is the ground.
    pub fn positions(&self) -> &[DVec3] {
        self.positions.get_or_init(|| {
            let mut positions = vec![DVec3::ZERO; self.count];
            for (patch, points) in self.sheets() {
                let net = self
                    .ghost
                    .get(patch)
                    .map_or_else(|| self.terrain.shape().net(patch), |haunt| haunt.entry);
                let wanted = self.ghost.wanted(patch).map(Sheet::values);
                net.visit_grid(self.terrain.patches[patch].style.orders, |index, position| {
                    positions[points[index] as usize] =
                        wanted.map_or(position, |wanted| position + wanted[index]);
                });
            }
            positions
        })
    }

    /// On the patches themselves.
    pub fn ground(&self) -> Vec<DVec3> {
        let mut positions = vec![DVec3::ZERO; self.count];
        for (patch, points) in self.sheets() {
            let orders = self.terrain.patches[patch].style.orders;
            self.terrain
                .shape()
                .net(patch)
                .visit_grid(orders, |index, position| positions[points[index] as usize] = position);
        }
        positions
    }

    /// Of the patches themselves, and their mean on a seam.
    pub fn normals(&self) -> Vec<DVec3> {
        let mut normals = vec![DVec3::ZERO; self.count];
        for (patch, points) in self.sheets() {
            let orders = self.terrain.patches[patch].style.orders;
            self.terrain
                .shape()
                .net(patch)
                .visit_normals(orders, |index, normal| normals[points[index] as usize] += normal);
        }
        for &point in
            self.at_vertex.values().chain(self.on_edge.values().flatten()).filter(|&&point| point != NONE)
        {
            normals[point as usize] = normals[point as usize].normalize_or(DVec3::Z);
        }
        normals
    }

    /// In degrees from level.
    pub fn slopes(&self) -> &[f64] {
        self.slopes.get_or_init(|| {
            self.normals().iter().map(|normal| normal.z.clamp(-1.0, 1.0).acos().to_degrees()).collect()
        })
    }

    pub fn flags(&self) -> Vec<u8> {
        let mut flags = self.edge_flags();
        for (patch, side) in self.patches.iter().flat_map(|&patch| (0..4).map(move |side| (patch, side))) {
            self.extra_points(patch, side).for_each(|(_, point)| flags[point as usize] |= HANGING);
        }
        for (_, shared) in self.fringe() {
            shared.into_iter().for_each(|(_, point)| flags[point as usize] |= ON_BORDER);
        }
        flags
    }

    /// Only `LOCKED` and `ON_RIM`.
    pub fn edge_flags(&self) -> Vec<u8> {
        let (terrain, mut flags) = (&self.terrain, vec![0; self.count]);
        let may_have_locks = terrain.may_have_locks();
        let of_edge = |edge: EdgeId| {
            let locked = if may_have_locks && terrain.edge_lock(edge).is_some() { LOCKED } else { 0 };
            locked | if terrain.edges[edge].role() == Role::Open { ON_RIM } else { 0 }
        };
        for (&edge, points) in &self.on_edge {
            let own = of_edge(edge);
            points
                .iter()
                .filter(|&&point| own != 0 && point != NONE)
                .for_each(|&point| flags[point as usize] |= own);
        }
        for (&vertex, &point) in &self.at_vertex {
            let row = &terrain.vertices[vertex];
            flags[point as usize] |=
                row.edges().iter().fold(u8::from(row.linked) * LOCKED, |all, &edge| all | of_edge(edge));
        }
        for (_, points) in
            self.sheets().filter(|&(patch, _)| may_have_locks && terrain.patch_lock(patch).is_some())
        {
            points.iter().for_each(|&point| flags[point as usize] |= LOCKED);
        }
        flags
    }

    /// Red, green, blue and a zero.
    pub fn colors(&self) -> Vec<[u8; 4]> {
        let mut colors = vec![[255, 255, 255, 0]; self.count];
        for (points, paint) in
            self.sheets().filter_map(|(patch, points)| Some((points, self.terrain.paint(patch)?)))
        {
            points
                .iter()
                .zip(&paint.colors)
                .for_each(|(&point, color)| colors[point as usize][..3].copy_from_slice(color));
        }
        colors
    }

    /// A named number at each point, or zero.
    pub fn attribute(&self, name: &str) -> Vec<f64> {
        self.gather(|patch| Some(self.terrain.sheet(patch, name)?.values().to_vec()))
    }

    /// Whether its points are still those of a terrain.
    pub fn fits(&self, terrain: &Terrain) -> bool {
        self.terrain.patches == terrain.patches && self.terrain.edges == terrain.edges
    }
}
