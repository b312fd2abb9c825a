//! A welded mesh with no cracks, and triangles only where the ground needs them.
//!
//! Splits cross shared edges but not binds, where they could circle a vertex for ever. There both
//! sides take the union of their points, and a triangle that gains some becomes a fan.

use glam::{DVec3, IVec2, Vec3};
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

pub use super::bintree::Refinement;
use super::bintree::{Bintree, SIZE, Triangle, on_side, side_of};
use crate::bezier;
use crate::mesh::{Corner, Mesh};
use crate::refuse;
use crate::terrain::{EdgeId, PatchId, Refusal, Terrain, VertexId, ZoneId, sorted};

/// About 4 GB while the mesh is made, and near the most that one `.glb` can hold.
const MAX_TRIANGLES: usize = 100_000_000;
/// Normals closer than about a degree are one normal; otherwise the point is on a crease.
const SAME_NORMAL: f32 = 0.9998;
/// Places along a host are counted in these, four times finer than along a patch's side.
const FINE_STEPS: i32 = 4 * SIZE;

/// One mesh for each zone that is not frozen. Zones meet exactly.
pub fn triangulate(terrain: &Terrain, refinement: Refinement) -> Result<Vec<Mesh>, Refusal> {
    let forest = Forest::grow(terrain, refinement)?;
    let mut zones = std::collections::BTreeMap::<ZoneId, Vec<usize>>::new();
    for (index, &patch) in forest.patches.iter().enumerate() {
        if terrain.patch_lock(patch).is_none() {
            zones.entry(terrain.patches[patch].zone()).or_default().push(index);
        }
    }
    let mesh = |(zone, patches): (ZoneId, Vec<usize>)| {
        let mut welder = Welder::default();
        for batch in patches.chunks(256) {
            let pieces: Vec<Piece> = batch.par_iter().map(|&index| forest.piece(index)).collect();
            pieces.into_iter().for_each(|piece| welder.add(piece));
        }
        Mesh { name: terrain.zones[zone].name.clone(), ..welder.mesh }
    };
    Ok(zones.into_par_iter().map(mesh).collect())
}

struct Forest<'a> {
    terrain: &'a Terrain,
    /// In rising order, each with its tree.
    patches: Vec<PatchId>,
    trees: Vec<Bintree>,
}

/// What makes points of different patches the same point.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Shared {
    Vertex(VertexId),
    /// Fine steps from end 0 of an edge that is not fine.
    OnEdge(EdgeId, i32),
}

/// The triangles of one patch.
#[derive(Default)]
struct Piece {
    points: Vec<(DVec3, Vec3, Option<Shared>)>,
    triangles: Vec<[u32; 3]>,
}

impl<'a> Forest<'a> {
    fn grow(terrain: &'a Terrain, refinement: Refinement) -> Result<Self, Refusal> {
        let patches: Vec<PatchId> = terrain.patches.ids().collect();
        let mut forest = Self { terrain, trees: Vec::with_capacity(patches.len()), patches };
        let plant = |&patch: &PatchId| {
            let net = terrain.shape().net(patch);
            let mut tree = Bintree::new(&net, refinement);
            for (side, edge) in terrain.patches[patch].edges().into_iter().enumerate() {
                let parts = terrain.edges[edge].fine_edges().len() as i32;
                (1..parts).for_each(|part| tree.split_at(on_side(side, SIZE * part / parts)));
            }
            tree.refine(&net, refinement);
            tree
        };
        let mut triangles = 0;
        for batch in forest.patches.chunks(64) {
            forest.trees.par_extend(batch.par_iter().map(plant));
            triangles +=
                forest.trees.iter().rev().take(batch.len()).map(|tree| 2 * tree.point_count()).sum::<usize>();
            if triangles > MAX_TRIANGLES {
                refuse!(
                    "that would make over {} million triangles: ask for a larger tolerance or a lower level",
                    MAX_TRIANGLES / 1_000_000
                );
            }
        }
        while forest.share() {
            let trees =
                forest.trees.par_iter_mut().zip(&forest.patches).filter(|(tree, _)| tree.has_unmeasured());
            trees.for_each(|(tree, &patch)| tree.refine(&terrain.shape().net(patch), refinement));
        }
        Ok(forest)
    }

    fn tree_of(&self, patch: PatchId) -> usize {
        self.patches.partition_point(|&other| other < patch)
    }

    /// Hands new points across shared edges. False if there were none.
    fn share(&mut self) -> bool {
        let mut any = false;
        for index in 0..self.trees.len() {
            let patch = &self.terrain.patches[self.patches[index]];
            for (side, steps) in std::mem::take(&mut self.trees[index].to_share) {
                let edge = patch.edges()[side];
                if let Some(other) = self.terrain.edges[edge].sides()[usize::from(1 - patch.start(side))]
                    && let Some(side) = self.terrain.patches[other].side_of(edge)
                {
                    let tree = self.tree_of(other);
                    self.trees[tree].split_at(on_side(side, SIZE - steps));
                    any = true;
                }
            }
        }
        any
    }

    /// The edge that carries a side, and the fine steps along it at which the side starts and ends.
    fn span(&self, patch: PatchId, side: usize) -> (EdgeId, [i32; 2]) {
        let (carrier, quarters) = self.terrain.carrier(patch, side);
        (carrier, quarters.map(|quarters| i32::from(quarters) * SIZE))
    }

    /// The points that the patches across a bind have along a side, in fine steps along the side.
    fn gained(&self, patch: PatchId, side: usize) -> Vec<i32> {
        let edge = self.terrain.patches[patch].edges()[side];
        if self.terrain.edges[edge].bind().is_none() {
            return Vec::new();
        }
        let (_, [from, to]) = self.span(patch, side);
        let on_host = self.terrain.across(patch, edge).into_iter().flat_map(|(other, edge)| {
            let side = self.terrain.patches[other].side_of(edge).expect("a patch is on its own edges");
            let (_, [from, to]) = self.span(other, side);
            self.trees[self.tree_of(other)]
                .side_points(side)
                .map(move |steps| from + (to - from) * steps / SIZE)
        });
        sorted(
            on_host
                .map(|steps| (steps - from) * FINE_STEPS / (to - from))
                .filter(|steps| (1..FINE_STEPS).contains(steps)),
        )
    }

    fn piece(&self, index: usize) -> Piece {
        let patch = self.patches[index];
        // From here on points are in fine steps.
        let leaves = self.trees[index].leaves().into_iter();
        let mut triangles: Vec<Triangle> = leaves.map(|triangle| triangle.map(|point| point * 4)).collect();
        for side in 0..4 {
            fan(&mut triangles, side, &self.gained(patch, side));
        }
        let (shape, mut piece) = (self.terrain.shape(), Piece::default());
        let net = shape.net(patch);
        let mut numbers = FxHashMap::<IVec2, u32>::default();
        let mut number = |point: IVec2| {
            *numbers.entry(point).or_insert_with(|| {
                let at = point.as_dvec2() / f64::from(FINE_STEPS);
                let shared = side_of(point, FINE_STEPS).map(|(side, steps)| self.shared(patch, side, steps));
                let position = match shared {
                    Some(Shared::Vertex(vertex)) => shape.vertex(vertex),
                    Some(Shared::OnEdge(edge, steps)) => {
                        bezier::point(shape.curve(edge), f64::from(steps) / f64::from(FINE_STEPS))
                    }
                    None => net.point(at.x, at.y),
                };
                piece.points.push((position, net.normal(at.x, at.y).as_vec3(), shared));
                piece.points.len() as u32 - 1
            })
        };
        piece.triangles = triangles.into_iter().map(|triangle| triangle.map(&mut number)).collect();
        piece
    }

    fn shared(&self, patch: PatchId, side: usize, steps: i32) -> Shared {
        if steps == 0 {
            return Shared::Vertex(self.terrain.patches[patch].vertices()[side]);
        }
        let (carrier, [from, to]) = self.span(patch, side);
        let steps = from + (to - from) * steps / FINE_STEPS;
        let here = |&vertex: &VertexId| {
            self.terrain.vertices[vertex]
                .bound()
                .is_some_and(|bound| i32::from(bound.quarters) * SIZE == steps)
        };
        self.terrain.bound_vertices(carrier).find(here).map_or(Shared::OnEdge(carrier, steps), Shared::Vertex)
    }
}

/// Splits each triangle on a side at those of the `gained` points that fall inside its base.
fn fan(triangles: &mut Vec<Triangle>, side: usize, gained: &[i32]) {
    if gained.is_empty() {
        return;
    }
    let (start, direction) = (on_side(side, 0) * 4, on_side(side, 1) - on_side(side, 0));
    let steps =
        |point: IVec2| ((point - start).perp_dot(direction) == 0).then(|| (point - start).dot(direction));
    for index in 0..triangles.len() {
        for first in 0..3 {
            let [from, to, apex] = [0, 1, 2].map(|corner| triangles[index][(first + corner) % 3]);
            let (Some(low), Some(high)) = (steps(from), steps(to)) else { continue };
            let mut last = from;
            for &steps in gained.iter().filter(|&&steps| low < steps && steps < high) {
                let point = start + direction * steps;
                triangles.push([std::mem::replace(&mut last, point), point, apex]);
            }
            triangles[index] = [last, to, apex];
            break;
        }
    }
}

#[derive(Default)]
struct Welder {
    mesh: Mesh,
    /// The corners made so far at each shared point.
    shared: FxHashMap<Shared, SmallVec<[u32; 2]>>,
}

impl Welder {
    fn add(&mut self, piece: Piece) {
        let corners: Vec<u32> = piece
            .points
            .into_iter()
            .map(|(position, normal, shared)| self.corner(position, normal, shared))
            .collect();
        let triangles =
            piece.triangles.into_iter().map(|triangle| triangle.map(|point| corners[point as usize]));
        self.mesh.triangles.extend(triangles);
    }

    fn corner(&mut self, position: DVec3, normal: Vec3, shared: Option<Shared>) -> u32 {
        let (Mesh { points, corners, .. }, mut unshared) = (&mut self.mesh, SmallVec::new());
        let here = shared.map_or(&mut unshared, |shared| self.shared.entry(shared).or_default());
        if let Some(&same) =
            here.iter().find(|&&corner| corners[corner as usize].normal.dot(normal) > SAME_NORMAL)
        {
            return same;
        }
        let point = here.first().map(|&corner| corners[corner as usize].point).unwrap_or_else(|| {
            points.push(position);
            points.len() as u32 - 1
        });
        corners.push(Corner { point, normal });
        here.push(corners.len() as u32 - 1);
        corners.len() as u32 - 1
    }
}
