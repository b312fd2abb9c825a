//! The steps of a bake, on the peers' own dense mesh.

use std::process::Command;
use std::sync::Arc;

use drumlin::bake;
use drumlin::formats::level::{Level, Part};
use drumlin::mesh::lightmap::{Method, Options};
use drumlin::mesh::{Class, Corner, Face, Layers, Material, Mesh};
use drumlin::terrain::Terrain;
use glam::{DVec3, Vec3};
use serde_json::{Value, json};

use super::{median, print, run_peers, timed, worlds};

/// 17 x 17 points for each patch, which share none.
fn loose(terrain: &Terrain) -> Mesh {
    let material = Material { name: "Ground".into(), color: [1.0; 4], texture: None, is_two_sided: false };
    let mut mesh = Mesh {
        objects: vec!["Ground".into()],
        materials: vec![material],
        layers: Layers { normals: true, ..Layers::default() },
        ..Mesh::default()
    };
    for net in terrain.patches.ids().map(|patch| terrain.shape().net(patch)) {
        let first = mesh.points.len() as u32;
        for (s, t) in (0..17 * 17).map(|at| (f64::from(at / 17) / 16.0, f64::from(at % 17) / 16.0)) {
            mesh.corners.push(Corner::new(mesh.points.len() as u32, net.normal(s, t).as_vec3()));
            mesh.points.push(net.point(s, t));
        }
        let cells = (0..16 * 16).map(|cell| first + cell / 16 * 17 + cell % 16);
        mesh.triangles.extend(cells.flat_map(|at| [[at, at + 1, at + 18], [at, at + 18, at + 17]]));
    }
    mesh.faces = vec![Face { object: 0, material: 0, class: Class::Floor }; mesh.triangles.len()];
    mesh.locked = vec![false; mesh.points.len()];
    mesh
}

/// With one corner for each point.
fn dense(size: usize) -> Mesh {
    let mut mesh = loose(&worlds::hills(size));
    mesh.weld(0.001);
    let (old, mut numbers) = (mesh.clone(), vec![None; mesh.points.len()]);
    (mesh.points, mesh.corners) = (Vec::new(), Vec::new());
    for corner in mesh.triangles.as_flattened_mut() {
        let own = old.corners[*corner as usize];
        *corner = *numbers[own.point as usize].get_or_insert_with(|| {
            mesh.corners.push(Corner { point: mesh.points.len() as u32, ..own });
            mesh.points.push(old.points[own.point as usize]);
            mesh.points.len() as u32 - 1
        });
    }
    mesh.locked.truncate(mesh.points.len());
    mesh
}

fn points_used(mesh: &Mesh) -> usize {
    drumlin::terrain::sorted(mesh.triangles.iter().flat_map(|&own| mesh.points_of(own))).len()
}

/// Times `step` on a fresh copy, and prints what the peers say under `theirs` beside what it returns.
fn job<T: serde::Serialize>(
    name: &str,
    size: usize,
    mesh: &Mesh,
    theirs: &str,
    step: impl Fn(&mut Mesh) -> T,
    after: impl Fn(&Mesh) -> Value,
) {
    let (mut result, mut said) = (Mesh::default(), None);
    let seconds = median(|| {
        result = mesh.clone();
        timed(|| said = Some(step(&mut result)))
    });
    let peers = run_peers(name, size);
    let quality: Vec<_> = peers.iter().map(|line| &line[theirs]).collect();
    print(
        name,
        seconds,
        json!({ "size": size, "ours": [said, after(&result)], format!("peers_{theirs}"): quality }),
        &peers,
    );
}

pub fn weld() {
    job(
        "weld",
        45,
        &loose(&worlds::hills(45)),
        "vertices_out",
        |mesh| mesh.weld(0.001),
        |mesh| json!({ "vertices_out": points_used(mesh) }),
    );
}

pub fn dissolve() {
    // Blender's does not look at shading normals either.
    let mesh = Mesh { layers: Layers::default(), ..dense(24) };
    job(
        "dissolve",
        24,
        &mesh,
        "faces_out",
        |mesh| mesh.dissolve(0.5),
        |mesh| json!({ "triangles_out": mesh.triangles.len(), "vertices_out": points_used(mesh) }),
    );
}

fn unwrap(name: &str, size: usize, theirs: &str, options: Options) {
    job(
        name,
        size,
        &dense(size),
        theirs,
        |mesh| json!({ "uv_area": mesh.unwrap(options).ok().unwrap()[0] }),
        |_| Value::Null,
    );
}

pub fn smart_uv() {
    unwrap("smart_uv", 24, "uv_area", Options { method: Method::Smart, size: 1024, padding: 0, angle: 66.0 });
}

pub fn lightmap() {
    unwrap("lightmap", 12, "uv_area", Options { method: Method::Pack, size: 8192, padding: 1, angle: 66.0 });
}

pub fn atlas() {
    unwrap("atlas", 6, "charts", Options { method: Method::Smart, size: 1024, padding: 0, angle: 66.0 });
}

pub fn ao() {
    let step = |mesh: &mut Mesh| {
        let (scene, (places, _)) =
            rayon::join(|| mesh.scene(DVec3::ZERO), || mesh.outlooks(DVec3::ZERO, 0.05));
        json!({ "mean_occlusion": scene.occlusion(&places, 64, 64.0, 0).iter().sum::<f32>() / places.len() as f32 })
    };
    job("ao", 24, &dense(24), "mean_occlusion", step, |_| Value::Null);
}

pub fn gltf() {
    let (folder, mesh) = (tempfile::tempdir().unwrap(), Arc::new(dense(45)));
    let level = Level {
        parts: vec![Part { mesh, prefix: String::new(), suffix: String::new(), extras: Value::Null }],
        ..Level::default()
    };
    let path = folder.path().join("a.glb");
    let write = |_: &mut Mesh| std::fs::write(&path, level.write("a.glb").unwrap().0).unwrap();
    job("gltf", 45, &Mesh::default(), "bytes", write, |_| json!({ "bytes": path.metadata().unwrap().len() }));
}

/// The furthest that one of 300,000 points of the true surface lies from the triangle over or under it.
fn error(terrain: &Terrain, light: &Mesh) -> f64 {
    let (scene, mut random) = (light.scene(DVec3::ZERO), fastrand::Rng::with_seed(1));
    let nets: Vec<_> = terrain.patches.ids().map(|patch| terrain.shape().net(patch)).collect();
    let places = nets.into_iter().cycle().take(300_000).map(|net| (net, random.f64(), random.f64()));
    let miss = |(net, s, t): (drumlin::bezier::Net, f64, f64)| {
        let (at, normal) = (net.point(s, t), net.normal(s, t));
        let [a, b, c] = light.positions_of(
            light.triangles[scene.cast((at + 4.0 * normal).as_vec3(), -normal.as_vec3(), 8.0)?.1 as usize],
        );
        Some((at - a).dot((b - a).cross(c - a).normalize_or_zero()).abs())
    };
    places.filter_map(miss).fold(0.0, f64::max)
}

/// From the patches, against meshoptimizer from the dense mesh, stopped where its measured error is the same.
/// There is no ratio where even the dense mesh is further off.
pub fn decimate() {
    let (terrain, dense, folder) = (worlds::hills(24), dense(24), tempfile::tempdir().unwrap());
    let (library, source) = (folder.path().join("simplify.so"), worlds::here("simplify.cpp"));
    let is_built = Command::new("c++")
        .args(["-O2", "-shared", "-fPIC", "-o"])
        .args([&library, &source])
        .arg("-lmeshoptimizer")
        .status()
        .is_ok_and(|status| status.success());
    // SAFETY: it has no code that runs on loading.
    let library = is_built.then(|| unsafe { libloading::Library::new(&library) }.unwrap());
    let positions: Vec<Vec3> = dense.points.iter().map(|point| point.as_vec3()).collect();
    for tolerance in [0.05, 0.25, 1.0] {
        let (patches, mut ours): (Vec<_>, _) = (terrain.patches.ids().collect(), Mesh::default());
        let options = bake::Options { look: bake::Look::Plain, ..bake::Options::within(tolerance) };
        let seconds =
            median(|| timed(|| ours = bake::tessellate(&terrain, &patches, &options, || true).unwrap()));
        let reached = error(&terrain, &ours);
        let mut details = json!({ "tolerance": tolerance, "error": reached, "dense_error": error(&terrain, &dense), "triangles_out": ours.triangles.len() });
        let peer = library.iter().filter(|_| error(&terrain, &dense) < reached).map(|library| {
            type Simplify = unsafe extern "C" fn(
                *mut [u32; 3],
                *const [u32; 3],
                usize,
                *const Vec3,
                usize,
                usize,
            ) -> usize;
            // SAFETY: that is its signature in `simplify.cpp`, and `out` has room for every triangle.
            let simplify = |wanted: usize| unsafe {
                let (mut out, all) = (dense.triangles.clone(), &dense.triangles);
                let kept = library.get::<Simplify>(b"simplify").unwrap()(
                    out.as_mut_ptr(),
                    all.as_ptr(),
                    all.len(),
                    positions.as_ptr(),
                    positions.len(),
                    wanted,
                );
                out.truncate(kept);
                out
            };
            let error_at = |wanted| error(&terrain, &Mesh { triangles: simplify(wanted), ..dense.clone() });
            let counts: Vec<usize> = (1..=dense.triangles.len() / 256).map(|count| 256 * count).collect();
            let wanted =
                counts[counts.partition_point(|&wanted| error_at(wanted) > reached).min(counts.len() - 1)];
            (details["peer_triangles_out"], details["peer_error"]) = (json!(wanted), json!(error_at(wanted)));
            json!({ "peer": "meshoptimizer", "median_s": median(|| timed(|| drop(simplify(wanted)))) })
        });
        let peers: Vec<_> = peer.collect();
        print("decimate", seconds, details, &peers);
    }
}
