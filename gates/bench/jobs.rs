//! Drumlin's side of each job.

use std::path::PathBuf;
use std::process::Command as Process;
use std::sync::mpsc;
use std::time::{Duration, Instant};

use drumlin::document::{Command, Document, Worker};
use drumlin::files::{self, ExportOptions};
use drumlin::script::{HostOptions, ParamValue, Params};
use drumlin::terrain::{Id, Level, SelectMode, Terrain};
use drumlin::tess::{Detail, Tessellation};
use glam::DVec3;
use serde_json::{Value, json};

use super::{median, print, run_peers, timed, worlds};

const FULL: Detail = Detail::Segments(16);

pub fn param(name: &str, value: ParamValue) -> Params {
    Params::from([(name.to_owned(), value)])
}

pub fn tessellate() {
    for size in [45, 128] {
        let (terrain, mut tessellation) = (worlds::hills(size), Tessellation::default());
        let mut chunks = Vec::new();
        let cold = timed(|| chunks = tessellation.update(&terrain, FULL));
        let seconds = median(|| timed(|| tessellation.redo(&chunks)));
        let details = json!({ "size": size, "max_error": max_error(&tessellation), "first_with_index_seconds": cold.as_secs_f64() });
        print("tessellate", seconds, details, &run_peers("tessellate", size));
    }
}

/// Of positions and normals against f64, over the first patch of each chunk.
fn max_error(tessellation: &Tessellation) -> f64 {
    let chunks = tessellation.chunks().iter().filter(|chunk| !chunk.patches.is_empty());
    let errors = chunks.flat_map(|chunk| {
        let net = tessellation.index().terrain().shape().net(chunk.patches[0]);
        (0..17 * 17).map(move |sample| {
            let (vertex, s, t) = (
                chunk.grid.vertex(0, sample) as usize,
                (sample / 17) as f64 / 16.0,
                (sample % 17) as f64 / 16.0,
            );
            let wide = |values: &[[f32; 3]]| DVec3::from(values[vertex].map(f64::from));
            (wide(chunk.positions()) + chunk.origin - net.point(s, t))
                .abs()
                .max((wide(chunk.normals()) - net.normal(s, t)).abs())
                .max_element()
        })
    });
    errors.fold(0.0, f64::max)
}

pub fn script() {
    const SIZE: usize = 128;
    let (host, auto) = (worlds::host(), worlds::hills(SIZE));
    let params = param("center", ParamValue::Number(16.0 * SIZE as f64));
    // Only with manual interiors does the function see as many points as Blender's does.
    let cases = [("auto", auto.clone()), ("manual", worlds::all_manual(&auto))].map(|(interiors, terrain)| {
        let mut document = Document::new(terrain.clone(), None);
        let seconds = median(|| {
            document.undo();
            timed(|| assert!(document.run(&host, "waves", &params).unwrap().changed))
        });
        (seconds, json!({ "size": SIZE, "interiors": interiors, "rms_move": rms_move(&terrain, document.terrain()) }))
    });
    let peers = run_peers("script", SIZE);
    cases.into_iter().for_each(|(seconds, details)| print("script", seconds, details, &peers));
}

/// Over the distinct control points.
pub fn rms_move(before: &Terrain, after: &Terrain) -> f64 {
    let controls =
        drumlin::terrain::sorted(before.patches.ids().flat_map(|patch| before.controls_of(patch)).flatten());
    let squares = controls
        .iter()
        .map(|&control| before.shape().position(control).distance_squared(after.shape().position(control)));
    (squares.sum::<f64>() / controls.len() as f64).sqrt()
}

pub fn local_edit() {
    let (host, params) = (worlds::host(), param("delta", ParamValue::Vector(DVec3::Z)));
    let mut smallest = None;
    for side in [32, 316] {
        let (terrain, mut tessellation) = (worlds::hills(side), Tessellation::default());
        tessellation.update(&terrain, FULL);
        let (mut document, mut random) = (Document::new(terrain, None), fastrand::Rng::with_seed(1));
        // Another vertex each time, so that the large world gets no help from the cache.
        let seconds = median(|| {
            let vertex = random.u32(1..=document.terrain().vertices.last_id());
            document.change_workspace(|terrain| terrain.select(Level::Vertex, [vertex], SelectMode::Replace));
            timed(|| {
                document.run(&host, "move", &params).unwrap();
                assert!(!tessellation.update(document.terrain(), FULL).is_empty());
                document.undo();
                assert!(!tessellation.update(document.terrain(), FULL).is_empty());
            })
        });
        print(
            "local_edit",
            seconds,
            json!({ "patches": side * side, "times_smallest": seconds / *smallest.get_or_insert(seconds) }),
            &[],
        );
    }
}

pub fn reload() {
    let corpus =
        std::env::var_os("DRUMLIN_CORPUS").map(|corpus| PathBuf::from(corpus).join("snowballs/zones"));
    let folder = tempfile::tempdir().unwrap();
    let (file, source) = (folder.path().join("terrace.lua"), include_str!("../../ops/shape/terrace.lua"));
    std::fs::write(&file, source).unwrap();
    let (wake, woken) = mpsc::channel();
    let options = HostOptions {
        op_folders: vec![folder.path().to_owned()],
        keep_last_good: true,
        ..HostOptions::default()
    };
    let mut worker = Worker::start(options, None, move || wake.send(()).unwrap_or_default());
    worker.send(corpus.clone().map_or(Command::Demo, |zones| {
        Command::Open(drumlin::document::Inputs { files: vec![zones], ..Default::default() })
    }));
    worker.send(Command::SelectAll);
    worker.send(Command::Run { op: "terrace".to_owned(), params: Params::new() });
    while worker.is_ahead_of(&worker.view()) {
        woken.recv().unwrap();
    }
    let (mut tessellation, mut saves) = (Tessellation::default(), 0);
    let seconds = median(|| {
        std::thread::sleep(Duration::from_millis(30));
        let before = worker.view().terrain.clone();
        saves += 1;
        timed(|| {
            std::fs::write(&file, source.replace("p.step - z", &format!("p.step - z + {saves}"))).unwrap();
            while worker.view().terrain.same_data(&before) {
                woken.recv_timeout(Duration::from_secs(10)).unwrap();
            }
            tessellation.update(&worker.view().terrain, FULL);
        })
    });
    let terrain = if corpus.is_some() { "corpus" } else { "demo" };
    print(
        "reload",
        seconds,
        json!({ "terrain": terrain, "patches": worker.view().terrain.patches.len() }),
        &[],
    );
}

pub const OPEN_ALONE: &str = "--open-alone";

pub fn open() {
    let folder = tempfile::tempdir().unwrap();
    let plain = worlds::hills(317);
    let painted = worlds::scripted("painted_zones.lua", &plain, &[]);
    let cases = [
        ("bpt", &plain, "a.bpt"),
        ("drum", &plain, "a.drum"),
        ("painted drum", &painted, "b.drum"),
        ("painted zones", &painted, "zones/{zone}.zone"),
    ];
    for (case, terrain, name) in cases {
        let path = folder.path().join(name);
        let writing = timed(|| drop(files::export(terrain, &path, &ExportOptions::default()).unwrap()));
        // In a process of its own, whose peak memory is then that of opening alone.
        let path = if name.contains('/') { path.parent().unwrap() } else { &path };
        let output =
            Process::new(std::env::current_exe().unwrap()).arg(OPEN_ALONE).arg(path).output().unwrap();
        let found: Value = serde_json::from_slice(&output.stdout).unwrap();
        let details = json!({ "case": case, "patches": found["patches"], "peak_mb": found["peak_mb"], "write_seconds": writing.as_secs_f64() });
        print("open", found["seconds"].as_f64().unwrap(), details, &[]);
    }
}

/// Opens a world and makes the triangles of a view from just above its middle.
pub fn open_alone(path: PathBuf) {
    let start = Instant::now();
    let terrain = files::open(&[path], &[]).unwrap().terrain;
    let middle = terrain.shape().net(Id::at(terrain.patches.len() / 2)).corner(0);
    let mut tessellation = Tessellation::default();
    tessellation.update(&terrain, Detail::View { eye: middle + 50.0 * DVec3::Z, pixel_angle: 0.0007 });
    let seconds = start.elapsed().as_secs_f64();
    println!(
        "{}",
        json!({ "seconds": seconds, "patches": terrain.patches.len(), "peak_mb": super::memory_mb("VmHWM:") })
    );
}
