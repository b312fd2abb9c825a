//! The depth sort, beside two exact sorters that use a BSP: gl2ps, and the plane-split crate.

#[path = "../rust/sorting/reference.rs"]
mod reference;

use std::process::Command;
use std::sync::Arc;

use drumlin::sort::{Look, Mode, Options, Part, Shape, Sorted, Tree, sort};
use glam::{DVec2, DVec3, Vec4};
use serde_json::{Value, json};

use self::reference::{Camera, Pixel, hills, overview, random_triangles, wrong_pixels, z_buffer};
use super::{median, print, timed};

fn tree_of(triangles: &[[DVec3; 3]]) -> Arc<Tree> {
    let part = Part::new(Arc::new(Shape::from_soup(triangles)), Look::new("mesh", Vec4::ONE));
    Tree { parts: vec![Part { is_two_sided: true, ..part }], ..Tree::default() }.sealed()
}

pub fn run() {
    let cases = [
        ("terrain", hills(64), true),
        ("terrain", hills(224), true),
        ("terrain", hills(448), false),
        ("terrain", hills(708), false),
        ("random, in cubes of 12 m", random_triangles(5000, 12.0, 1), true),
        ("random, in cubes of 25 m", random_triangles(5000, 25.0, 2), true),
    ];
    for (case, triangles, has_peers) in cases {
        let camera = overview(33.0);
        let pixels = z_buffer(&triangles.iter().map(|&corners| (corners, true)).collect::<Vec<_>>(), camera);
        let mut peers = Vec::new();
        if has_peers {
            peers.push(plane_split(&triangles, camera, &pixels));
            peers.extend(gl2ps(&triangles, camera, &pixels));
        }
        for mode in [Mode::Exact, Mode::Fast] {
            let options = Options { mode, ..Options::default() };
            let cold = || sort(&tree_of(&triangles), camera.lens(), options, None).unwrap();
            let (seconds, sorted) = (median(|| timed(|| drop(cold()))), cold());
            let polygons = sorted.pieces().map(|piece| {
                (piece.outline.iter().map(|corner| corner.at.truncate()).collect(), piece.triangle as usize)
            });
            let [wrong, unjudged] = wrong_pixels(polygons, &pixels, camera.size);
            let mut details = json!({
                "case": case, "mode": mode.name(), "triangles": triangles.len(), "polygons": sorted.pieces().len(),
                "wrong_pixels": wrong, "unjudged_pixels": unjudged, "comparisons": sorted.counts.comparisons,
                "peer_results": peers,
            });
            let warm = after_small_moves(sorted);
            (details["warm_seconds"], details["warm_share"]) =
                (json!(warm), json!((warm / seconds * 100.0).round() / 100.0));
            print("sort", seconds, details, &peers);
        }
    }
}

/// Half a degree of an orbit each time.
fn after_small_moves(first: Sorted) -> f64 {
    let (tree, options, mut previous, mut frame) = (first.tree.clone(), first.options, Some(first), 0);
    median(|| {
        frame += 1;
        let lens = overview(33.0 + 0.5 * f64::from((frame % 8 - 4i32).abs() - 2)).lens();
        timed(|| previous = sort(&tree, lens, options, previous.take()).ok())
    })
}

fn result(
    peer: &str,
    seconds: f64,
    polygons: Vec<(Vec<DVec2>, usize)>,
    camera: Camera,
    pixels: &[Pixel],
) -> Value {
    let (count, [wrong, _]) = (polygons.len(), wrong_pixels(polygons.into_iter(), pixels, camera.size));
    json!({ "peer": peer, "median_s": seconds, "polygons": count, "wrong_pixels": wrong })
}

/// Making its polygons is not timed.
fn plane_split(triangles: &[[DVec3; 3]], camera: Camera, pixels: &[Pixel]) -> Value {
    let polygon = |(index, &[a, b, c]): (usize, &[DVec3; 3])| {
        plane_split::Polygon::from_points([a, b, c, c].map(|point| point.to_array().into()), index)
    };
    let input: Vec<_> = triangles.iter().enumerate().filter_map(polygon).collect();
    let (mut splitter, view) =
        (plane_split::BspSplitter::new(), (camera.eye - camera.target).normalize().to_array());
    let seconds = median(|| timed(|| _ = splitter.solve(&input, view.into())));
    let pixel = |point: &euclid::default::Point3D<f64>| {
        camera.lens().project(point.to_array().into()).unwrap().truncate()
    };
    let sorted = splitter.sort(view.into()).iter();
    let polygons =
        sorted.map(|polygon| (polygon.points.iter().map(pixel).collect(), polygon.anchor)).collect();
    result("plane-split", seconds, polygons, camera, pixels)
}

/// Only building its tree is timed, and not walking it.
fn gl2ps(triangles: &[[DVec3; 3]], camera: Camera, pixels: &[Pixel]) -> Vec<Value> {
    let folder = tempfile::tempdir().unwrap();
    let [program, input, output] = ["gl2ps", "input", "output.svg"].map(|name| folder.path().join(name));
    let source = concat!(env!("CARGO_MANIFEST_DIR"), "/gates/bench/lib/gl2ps.c");
    let built = Command::new("cc").args(["-O2", source, "-lgl2ps", "-o"]).arg(&program).status();
    if !built.is_ok_and(|status| status.success()) {
        eprintln!("gl2ps is left out: it needs a C compiler and Debian's libgl2ps-dev");
        return Vec::new();
    }
    let (lens, height) = (camera.lens(), f64::from(camera.size.y));
    let window = |&point: &DVec3| {
        lens.project(point).map(|at| DVec3::new(at.x, height - at.y, at.z / 600.0).as_vec3())
    };
    let points: Vec<glam::Vec3> = triangles.as_flattened().iter().filter_map(window).collect();
    std::fs::write(&input, bytemuck::cast_slice(&points)).unwrap();
    let time = |sort: &str| {
        median(|| {
            let ran = Command::new(&program)
                .args([&input, &output])
                .args([&height.to_string(), sort])
                .output()
                .unwrap();
            assert!(ran.status.success());
            std::time::Duration::from_secs_f64(String::from_utf8(ran.stdout).unwrap().trim().parse().unwrap())
        })
    };
    let run = |(peer, sort): (&str, &str)| {
        let (seconds, svg) = (time(sort), std::fs::read_to_string(&output).unwrap());
        let polygon = |line: &str| {
            let value = |name: &str| line.split_once(name)?.1.split('"').next();
            let points = value("points=\"")?.split(' ').filter_map(drumlin::text::numbers).map(DVec2::from);
            Some((points.collect(), usize::from_str_radix(value("fill=\"#")?, 16).ok()?))
        };
        result(peer, seconds, svg.lines().filter_map(polygon).collect(), camera, pixels)
    };
    [("gl2ps", "1"), ("gl2ps-best-root", "2")].map(run).into()
}
