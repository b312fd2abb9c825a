//! No cracks, whatever the levels of detail.

use std::collections::HashSet;

use drumlin::mesh::Mesh;
use drumlin::surface::{Index, Ray};
use drumlin::terrain::{Role, Terrain};
use drumlin::tess::{Detail, Tessellation};
use drumlin::{bake, bezier};
use glam::DVec3;

use crate::support::{made, scripted, unmatched_sides};

/// Rough ground in many chunks, with walls and binds of both kinds.
pub fn rugged(x: f64) -> Terrain {
    made(&format!(
        "terrain = gate.sculpt(gate.bound(4))
        for _, patch in {{ 1, 3 }} do terrain:select('patch', patch) ops.extrude(terrain) end
        ops.grid(terrain, {{ width = 20, depth = 20, origin = {{ 100, 0, 0 }} }})
        ops.noise(terrain, {{ direction = 'xyz', amplitude = 9, scale = 50 }})
        terrain:select_all() ops.move(terrain, {{ delta = {{ {x}, -{x}, 0 }} }})"
    ))
}

/// Every side of a triangle that has no twin lies on an open edge.
#[track_caller]
pub fn assert_watertight(
    terrain: &Terrain,
    triangles: impl IntoIterator<Item = [DVec3; 3]>,
    snap: impl Fn(DVec3) -> DVec3,
) {
    let key = |point: DVec3| (point + 0.0).to_array().map(f64::to_bits);
    let open = terrain
        .edges
        .iter()
        .filter(|(_, edge)| edge.role() == Role::Open)
        .map(|(edge, _)| terrain.shape().curve(edge));
    let rim: HashSet<_> = open
        .flat_map(|curve| (0..=1024).map(move |step| bezier::point(curve, f64::from(step) / 1024.0)))
        .map(snap)
        .map(key)
        .collect();
    let loose = unmatched_sides(triangles.into_iter().map(|triangle| triangle.map(key)));
    let cracks = loose.iter().filter(|side| !side.iter().all(|end| rim.contains(end))).count();
    assert!(cracks == 0 && !loose.is_empty(), "{cracks} of {} loose sides are off the rim", loose.len());
}

#[track_caller]
pub fn assert_chunks_are_sound(tessellation: &Tessellation) {
    let (terrain, chunks) = (tessellation.index().terrain(), tessellation.chunks());
    assert!(
        drumlin::terrain::sorted(chunks.iter().flat_map(|chunk| chunk.patches.clone()))
            .into_iter()
            .eq(terrain.patches.ids())
    );
    let triangles = chunks.iter().flat_map(|chunk| {
        let point =
            |vertex: u32| DVec3::from(chunk.positions()[vertex as usize].map(f64::from)) + chunk.origin;
        (0..chunk.patches.len())
            .flat_map(|slot| chunk.grid.triangles(slot))
            .map(move |triangle| triangle.map(point))
    });
    let snap = |point: DVec3| (point * 4096.0).map(f64::round_ties_even) / 4096.0;
    assert_watertight(terrain, triangles, snap);
}

pub fn triangulate(terrain: &Terrain, tolerance: f64) -> Mesh {
    let options = bake::Options { look: bake::Look::Plain, ..bake::Options::within(tolerance) };
    bake::tessellate(terrain, &terrain.patches.ids().collect::<Vec<_>>(), &options, || true).unwrap()
}

pub fn mesh_triangles(mesh: &Mesh) -> impl Iterator<Item = [DVec3; 3]> {
    mesh.triangles.iter().map(|&triangle| mesh.positions_of(triangle))
}

/// Flies about, checking after each move. Returns the levels that were seen.
pub fn fly_over(terrain: &Terrain, tessellation: &mut Tessellation, moves: usize) -> HashSet<usize> {
    let (bounds, mut random, mut levels) =
        (terrain.bounds(terrain.patches.ids()), fastrand::Rng::with_seed(3), HashSet::new());
    for _ in 0..moves {
        let eye = bounds.min + bounds.size() * DVec3::new(random.f64(), random.f64(), 1.0);
        tessellation.update(terrain, Detail::View { eye, pixel_angle: 0.002 * 2f64.powi(random.i32(0..5)) });
        assert_chunks_are_sound(tessellation);
        levels.extend(
            tessellation
                .chunks()
                .iter()
                .filter(|chunk| !chunk.patches.is_empty())
                .map(|chunk| chunk.grid.segments),
        );
    }
    levels
}

#[test]
fn chunks_meet_exactly_at_every_change_of_level_also_500_km_out() {
    for x in [0.0, 500_000.3] {
        assert!(fly_over(&rugged(x), &mut Tessellation::default(), 6).len() >= 5);
    }
}

#[test]
fn every_processor_path_is_true_to_the_surface() {
    let terrain = rugged(500_000.3);
    for arch in [pulp::Arch::Scalar, pulp::Arch::new()] {
        let mut tessellation = Tessellation::with_arch(arch);
        tessellation.update(&terrain, Detail::Segments(4));
        for (chunk, slot) in tessellation
            .chunks()
            .iter()
            .flat_map(|chunk| (0..chunk.patches.len()).map(move |slot| (chunk, slot)))
        {
            let net = terrain.shape().net(chunk.patches[slot]);
            let has_bind = terrain.patches[chunk.patches[slot]]
                .edges()
                .iter()
                .any(|&edge| terrain.edges[edge].bind().is_some());
            for (s, t) in (0..25).map(|sample| (sample / 5, sample % 5)) {
                let vertex = chunk.grid.vertex(slot, chunk.grid.sample(s, t)) as usize;
                let [position, normal] = [chunk.positions(), chunk.normals()]
                    .map(|values| DVec3::from(values[vertex].map(f64::from)));
                let (s, t) = (s as f64 / 4.0, t as f64 / 4.0);
                assert!(
                    has_bind && s * t == 0.0 || (position + chunk.origin).abs_diff_eq(net.point(s, t), 3e-4)
                );
                assert!(normal.abs_diff_eq(net.normal(s, t), 2e-3), "{normal} {}", net.normal(s, t));
            }
        }
    }
}

#[test]
fn an_edit_redoes_only_the_chunks_it_touches_and_leaves_no_crack() {
    let (mut terrain, mut tessellation) = (rugged(0.0), Tessellation::default());
    let detail = Detail::View { eye: DVec3::new(100.0, 0.0, 30.0), pixel_angle: 0.01 };
    tessellation.update(&terrain, detail);
    assert_eq!(tessellation.update(&terrain, detail), [0usize; 0]);
    let moved = scripted(
        &terrain,
        "terrain:select('vertex', gate.vertex_at(terrain, 740, 640)) ops.move(terrain, { delta = { 0, 0, 0.1 } })",
    );
    assert_eq!(tessellation.update(&moved, detail).len(), 1);
    for edit in [
        "terrain:select('patch', terrain:in_box('patch', { 200, 200, -99 }, { 500, 500, 99 })) ops.extrude(terrain, { height = 90 })",
        "terrain:separate(terrain:selected()) ops.move(terrain, { delta = { 500000, 0, 0 } })",
        "terrain:remove(terrain:selected())",
        "terrain:add_layer('a') terrain:activate_layer('a') terrain:select('patch', { 1, 30 }) ops.noise(terrain, { amplitude = 40 })",
        "terrain:set_layer('a', { weight = -1 })",
    ] {
        terrain = scripted(&terrain, edit);
        tessellation.update(&terrain, detail);
        assert_chunks_are_sound(&tessellation);
    }
}

#[test]
fn controls_on_one_spot_still_have_unit_normals() {
    let terrain = made(
        "terrain = gate.sculpted(2) terrain:select('patch', 1) terrain:displace(function(x, y, z) return -x, -y, -z end)",
    );
    let mut tessellation = Tessellation::default();
    tessellation.update(&terrain, Detail::Segments(8));
    let drawn = tessellation
        .chunks()
        .iter()
        .flat_map(|chunk| chunk.normals())
        .map(|&normal| glam::Vec3::from(normal));
    let mesh = triangulate(&terrain, 0.05);
    assert!(
        drawn
            .chain(mesh.corners.iter().map(|corner| corner.values.normal))
            .all(|normal| (normal.length() - 1.0).abs() < 1e-3)
    );
}

#[test]
fn flat_patches_have_two_triangles_and_a_host_one_more_for_each_bound_vertex() {
    let count = |source: &str| triangulate(&made(source), 0.05).triangles.len();
    assert_eq!(count("terrain = gate.grid(3)"), 2 * 9);
    assert_eq!(count("terrain = gate.bound(2)"), 3 + 2 * 2);
    assert_eq!(count("terrain = gate.bound(4)"), 5 + 4 * 2);
}

/// Samples each triangle densely, and measures to the surface along its normal.
pub fn assert_within(terrain: &Terrain, mesh: &Mesh, tolerance: f64) {
    let mut index = Index::default();
    index.update(terrain);
    let (step, mut misses) = (mesh_triangles(mesh).count().div_ceil(300), 0);
    for [a, b, c] in mesh_triangles(mesh).step_by(step) {
        let normal = (b - a).cross(c - a).normalize();
        for (u, v) in [(0.33, 0.33), (0.45, 0.45), (0.1, 0.45), (0.45, 0.1), (0.2, 0.2), (0.2, 0.6)] {
            let origin = a + (b - a) * u + (c - a) * v + normal * tolerance;
            let hit = index.pick(Ray { origin, direction: -normal }, |_| true);
            // At a fold, the ray can pass beside the surface.
            let is_near = || index.nearest(origin - normal * tolerance, tolerance, |_| true).is_some();
            assert!(hit.is_none_or(|hit| hit.distance <= 2.0 * tolerance) || is_near(), "{hit:?}");
            misses += usize::from(hit.is_none());
        }
    }
    // A ray can pass just outside an open edge.
    assert!(misses < 5, "{misses}");
}

#[test]
fn adaptive_triangles_are_watertight_and_within_the_tolerance() {
    let terrain = rugged(0.0);
    for tolerance in [100.0, 2.0, 0.2, 0.03] {
        let mesh = triangulate(&terrain, tolerance);
        assert_watertight(&terrain, mesh_triangles(&mesh), |point| point);
        if tolerance < 1.0 {
            assert_within(&terrain, &mesh, tolerance);
        }
    }
}
