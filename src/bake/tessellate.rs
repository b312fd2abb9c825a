//! One mesh of some patches, with no cracks, and triangles only where the ground needs them.

use std::collections::BTreeMap;

use glam::{DVec2, DVec3, IVec2, Vec3};
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::borders::{OnEdge, Shared};
use super::delaunay::STEPS;
use super::ground::Ground;
use super::interior;
use super::looks::{Look, Stuff};
use crate::bezier::along_side;
use crate::mesh::{Class, Corner, Face, Layers, Mesh, linear};
use crate::picture::{Palette, bare, bytes};
use crate::refuse;
use crate::surface::Relief;
use crate::terrain::{EdgeId, Id, PatchId, Refusal, Terrain, VertexId, sorted};

/// About 4 GB while the mesh is made.
const MAX_TRIANGLES: usize = 40_000_000;

#[derive(Clone)]
pub struct Options {
    /// The furthest that a triangle may lie from the ground, in metres.
    pub tolerance: f64,
    /// The same along other ground. Meshes that agree on this meet exactly.
    pub border_tolerance: f64,
    pub is_displaced: bool,
    /// How far apart points may be: on free ground, and on patches that have a class.
    pub spacing: [f64; 2],
    /// In degrees, like the slopes.
    pub crease_angle: f64,
    pub floor_slope: f64,
    pub roof_slope: f64,
    pub look: Look,
    pub has_shades: bool,
}

impl Options {
    pub fn within(tolerance: f64) -> Self {
        Self {
            tolerance,
            border_tolerance: tolerance,
            is_displaced: false,
            spacing: [f64::INFINITY; 2],
            crease_angle: 30.0,
            floor_slope: 45.0,
            roof_slope: 135.0,
            look: Look::Unseen,
            has_shades: false,
        }
    }
}

pub(super) struct Job<'a> {
    pub terrain: &'a Terrain,
    pub options: &'a Options,
    pub relief: Option<Relief<'a>>,
    /// In order.
    patches: Vec<PatchId>,
    /// Of those, and of the patches round them.
    grounds: FxHashMap<PatchId, Ground<'a>>,
}

/// The numbers that the points on borders have in the mesh.
#[derive(Default)]
struct Borders {
    points: Vec<Shared>,
    vertices: FxHashMap<VertexId, u32>,
    /// With their steps.
    edges: FxHashMap<EdgeId, Vec<(i32, u32)>>,
}

/// The triangles of one patch. Its own points count on from those of the borders.
struct Piece {
    points: Vec<DVec3>,
    corners: Vec<Corner>,
    triangles: Vec<([u32; 3], Class, Stuff)>,
}

/// With the patches round them, in order.
pub(super) fn widened(terrain: &Terrain, patches: &[PatchId]) -> Vec<PatchId> {
    sorted(patches.par_iter().flat_map_iter(|&patch| terrain.patches_round(patch)).collect::<Vec<_>>())
}

/// `goes_on` is asked from time to time, and ends it if it says no.
pub fn tessellate(
    terrain: &Terrain,
    patches: &[PatchId],
    options: &Options,
    goes_on: impl Fn() -> bool,
) -> Result<Mesh, Refusal> {
    let bank = terrain
        .bank
        .loaded()
        .filter(|_| options.look.is_drawn() || options.is_displaced)
        .filter(|_| terrain.has_paint());
    let (patches, relief) = (
        sorted(patches.iter().copied()),
        bank.filter(|_| options.is_displaced).map(|bank| Relief { terrain, bank }),
    );
    let has_binds = patches.iter().any(|&patch| {
        terrain.patches[patch].edges().iter().any(|&edge| terrain.edges[edge].bind().is_some())
    });
    // The far end of a host can be two patches away.
    let near = if patches.len() == terrain.patches.len() {
        patches.clone()
    } else if has_binds {
        widened(terrain, &widened(terrain, &patches))
    } else {
        widened(terrain, &patches)
    };
    let grounds =
        near.into_par_iter().map(|patch| (patch, Ground::new(terrain, relief, patch, options))).collect();
    let job = Job { terrain, options, relief, patches, grounds };
    let (borders, palette) =
        (job.borders(), options.has_shades.then(|| Palette::new(bank.cloned()).untinted()));

    let mut mesh =
        Mesh { objects: ["Floor", "Walls", "Caps", "Roof"].map(str::to_owned).into(), ..Mesh::default() };
    mesh.points = borders.points.iter().map(|shared| shared.position).collect();
    let (first_own, mut stuffs) = (mesh.points.len() as u32, BTreeMap::new());
    for batch in job.patches.chunks(256) {
        let pieces: Vec<Piece> =
            batch.par_iter().map(|&patch| job.piece(patch, &borders, palette.as_ref())).collect();
        mesh.corners.reserve(pieces.iter().map(|piece| piece.corners.len()).sum());
        for (piece, &patch) in pieces.into_iter().zip(batch) {
            let (points, corners, is_two_sided) = (
                mesh.points.len() as u32 - first_own,
                mesh.corners.len() as u32,
                terrain.is_two_sided(patch),
            );
            let moved = |corner: Corner| Corner {
                point: corner.point + if corner.point < first_own { 0 } else { points },
                ..corner
            };
            mesh.points.extend(piece.points);
            mesh.corners.extend(piece.corners.into_iter().map(moved));
            for (triangle, class, stuff) in piece.triangles {
                let count = stuffs.len() as u16;
                let material = if options.look.is_drawn() {
                    *stuffs.entry((stuff, is_two_sided)).or_insert(count)
                } else {
                    0
                };
                mesh.triangles.push(triangle.map(|corner| corner + corners));
                mesh.faces.push(Face { object: class as u16, material, class });
            }
        }
        if mesh.triangles.len() > MAX_TRIANGLES {
            refuse!(
                "that would make over {} million triangles in one mesh: bake in chunks, or ask for a larger tolerance",
                MAX_TRIANGLES / 1_000_000
            );
        } else if !goes_on() {
            refuse!("it was stopped");
        }
    }
    mesh.locked = borders.points.iter().map(|shared| shared.is_locked).collect();
    mesh.locked.resize(mesh.points.len(), false);
    let in_order = sorted(stuffs.into_iter().map(|(stuff, number)| (number, stuff)));
    mesh.materials = in_order
        .into_iter()
        .map(|(_, stuff)| options.look.material(bank.map(|bank| &**bank), stuff))
        .collect();
    mesh.layers = Layers {
        normals: options.look.is_drawn(),
        uv: mesh.materials.iter().any(|material| material.texture.is_some()),
        lightmap: false,
        colors: usize::from(job.patches.iter().any(|&patch| job.ground(patch).has_colors)),
        weights: if let Look::Splat(splat) = &options.look { splat.sets.len() } else { 0 },
    };
    Ok(mesh)
}

impl Job<'_> {
    pub fn has(&self, patch: PatchId) -> bool {
        self.patches.binary_search(&patch).is_ok()
    }

    pub fn ground(&self, patch: PatchId) -> &Ground<'_> {
        &self.grounds[&patch]
    }

    fn borders(&self) -> Borders {
        let terrain = self.terrain;
        let carriers = sorted(
            self.patches.iter().flat_map(|&patch| (0..4).map(move |side| terrain.carrier(patch, side).0)),
        );
        let corners = self.patches.iter().flat_map(|&patch| terrain.patches[patch].vertices());
        let vertices = sorted(corners.chain(carriers.iter().flat_map(|&edge| terrain.bound_vertices(edge))));
        let points = vertices.par_iter().map(|&vertex| self.at_vertex(vertex)).collect();
        let mut borders =
            Borders { points, vertices: vertices.into_iter().zip(0..).collect(), ..Borders::default() };
        for (edge, points) in
            carriers.into_par_iter().map(|edge| (edge, self.on_edge(edge))).collect::<Vec<_>>()
        {
            let number = |(steps, point)| match point {
                OnEdge::Bound(vertex) => (steps, borders.vertices[&vertex]),
                OnEdge::Own(shared) => {
                    borders.points.push(shared);
                    (steps, borders.points.len() as u32 - 1)
                }
            };
            let numbered = points.into_iter().map(number).collect();
            borders.edges.insert(edge, numbered);
        }
        borders
    }

    /// The points round a patch, its corners first, each with its number.
    fn border_of(&self, patch: PatchId, borders: &Borders) -> Vec<(IVec2, u32)> {
        let point = |side: usize, along: i32| {
            let (s, t) = along_side(side, f64::from(along) / f64::from(STEPS));
            (DVec2::new(t, s) * f64::from(STEPS)).as_ivec2()
        };
        let corners = self.terrain.patches[patch]
            .vertices()
            .into_iter()
            .enumerate()
            .map(|(side, vertex)| (point(side, 0), borders.vertices[&vertex]));
        let on_side = |side: usize| {
            let (carrier, span) = self.span(patch, side);
            let inside = move |&(steps, number): &(i32, u32)| {
                Some((point(side, span.along(steps).filter(|along| (1..STEPS).contains(along))?), number))
            };
            borders.edges[&carrier].iter().filter_map(inside)
        };
        corners.chain((0..4).flat_map(on_side)).collect()
    }

    fn piece(&self, patch: PatchId, borders: &Borders, palette: Option<&Palette>) -> Piece {
        let (ground, options, border) = (self.ground(patch), self.options, self.border_of(patch, borders));
        let placed: Vec<_> =
            border.iter().map(|&(point, number)| (point, borders.points[number as usize].position)).collect();
        let mesh = interior::triangulate(ground, &placed, options);
        let mut piece = Piece {
            points: mesh.points[border.len()..]
                .iter()
                .map(|&point| interior::position(ground, point))
                .collect(),
            corners: Vec::with_capacity(mesh.points.len()),
            triangles: Vec::with_capacity(mesh.triangles().len()),
        };
        let position = |point: u32| {
            placed
                .get(point as usize)
                .map_or_else(|| piece.points[point as usize - border.len()], |own| own.1)
        };
        let corner = |point: usize, axis: u8| {
            let (place, shared) = (interior::place(mesh.points[point]), border.get(point).map(|own| own.1));
            let mut corner = Corner {
                patch: patch.number(),
                place: place.as_vec2(),
                ..Corner::new(
                    shared.unwrap_or_else(|| (borders.points.len() + point - border.len()) as u32),
                    Vec3::Z,
                )
            };
            if !options.look.is_drawn() {
                return corner;
            }
            let values = &mut corner.values;
            values.normal = shared
                .map_or_else(|| ground.normal(place), |number| borders.points[number as usize].normal(patch));
            if ground.has_colors {
                values.colors = [ground.color(place).map(linear).extend(1.0).into(); 2];
            }
            match &options.look {
                Look::Baked(atlas) => values.uv = atlas.uv(patch, place.as_vec2()).unwrap_or_default().1,
                Look::Splat(splat) => {
                    values.uv = splat.uv(axis, position(point as u32), borders.points[0].position);
                    values.weights = ground.weights(place).map(|weight| (weight * 255.0).round() as u8);
                }
                _ => {}
            }
            if let Some(palette) = palette {
                let plain = bare(values.normal);
                corner.shade = bytes(
                    ground
                        .paint
                        .map_or(plain, |paint| palette.color(paint, ground.tiles.0, corner.place, 1.0, plain))
                        .extend(1.0),
                );
            }
            corner
        };
        let (tag, [floor, roof]) = (
            self.terrain.class_of(patch),
            [options.floor_slope + 1e-7, options.roof_slope - 1e-7].map(|slope| slope.to_radians().cos()),
        );
        let page = if let Look::Baked(atlas) = &options.look {
            atlas.uv(patch, glam::Vec2::ZERO).map(|own| Stuff::Page(own.0))
        } else {
            None
        };
        let mut copies = vec![SmallVec::<[(Class, u8, u32); 2]>::new(); mesh.points.len()];
        for &triangle in mesh.triangles() {
            let [a, b, c] = triangle.map(position);
            if a == b || b == c || c == a {
                continue;
            }
            let normal = (b - a).cross(c - a).normalize_or(DVec3::Z);
            let class = tag.unwrap_or(if normal.z >= floor {
                Class::Floor
            } else if normal.z <= roof {
                Class::Roof
            } else {
                Class::Wall
            });
            // Level ground wins a tie, so that a ramp of 45 degrees does not flicker between two.
            let most = (normal * DVec3::new(1.0, 1.001, 1.002)).abs().max_position();
            let axis = if matches!(options.look, Look::Splat(_)) {
                most as u8 + 3 * u8::from(normal[most] < 0.0)
            } else {
                0
            };
            let middle =
                triangle.map(|point| interior::place(mesh.points[point as usize])).into_iter().sum::<DVec2>()
                    / 3.0;
            let set = || Some(Stuff::Set(most_of(ground.sets(middle)?)));
            let stuff = page
                .or_else(|| options.look.is_drawn().then(set)?)
                .unwrap_or(if class == Class::Floor { Stuff::Level } else { Stuff::Steep });
            let corners = triangle.map(|point| {
                let known = &mut copies[point as usize];
                known.iter().find(|own| (own.0, own.1) == (class, axis)).map(|own| own.2).unwrap_or_else(
                    || {
                        known.push((class, axis, piece.corners.len() as u32));
                        piece.corners.push(corner(point as usize, axis));
                        piece.corners.len() as u32 - 1
                    },
                )
            });
            piece.triangles.push((corners, class, stuff));
        }
        piece
    }
}

fn most_of(shares: [(u16, f32); 4]) -> u16 {
    let total = |set: u16| shares.iter().filter(|own| own.0 == set).map(|own| own.1).sum::<f32>();
    shares.map(|own| own.0).into_iter().max_by(|&a, &b| total(a).total_cmp(&total(b))).unwrap_or_default()
}
