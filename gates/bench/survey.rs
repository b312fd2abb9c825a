//! Everything once, as the world grows, to find what grows faster than it should.

use std::process::Command;
use std::time::Duration;

use drumlin::document::{Command as Order, Document, Inputs};
use drumlin::editor::App;
use drumlin::files::{self, ExportOptions};
use drumlin::formats::drum;
use drumlin::script::{ParamKind, ParamValue, Purpose, StrokePath};
use drumlin::terrain::{Level, Terrain};
use drumlin::tess::{Detail, Tessellation};
use glam::DVec3;
use serde_json::{Value, json};

use super::{median, print, run_peers, tiles, timed, worlds};

/// What took longer than this is not tried on the next world, which is ten times as large.
const PATIENCE: f64 = 1.5;

/// Of about 1,000, 10,000 and 100,000 patches, or with the sides that `DRUMLIN_SIDES` lists.
fn grounds(kind: &str) -> Vec<Terrain> {
    let sides = std::env::var("DRUMLIN_SIDES").unwrap_or("32,100,316".into());
    sides.split(',').map(|side| worlds::scripted("survey.lua", &Terrain::default(), &[side, kind])).collect()
}

/// `growth` is the time for a patch on the largest world that was tried, over that on the one before.
fn grow(job: &str, case: Value, worlds: &[Terrain], mut once: impl FnMut(usize) -> Result<Duration, String>) {
    let (mut times, mut refusal) = (Vec::<f64>::new(), None);
    while times.len() < worlds.len() && refusal.is_none() && times.last().is_none_or(|&last| last < PATIENCE)
    {
        match once(times.len()) {
            Ok(time) => times.push(time.as_secs_f64()),
            Err(message) => refusal = Some(message),
        }
    }
    let each = |at: usize| times[at] / worlds[at].patches.len() as f64;
    let growth = (times.len() > 1).then(|| each(times.len() - 1) / each(times.len() - 2));
    let counts: Vec<_> = worlds.iter().map(|world| world.patches.len()).collect();
    print(
        job,
        times.last().copied().unwrap_or_default(),
        json!({ "case": case, "patches": counts, "all": times, "growth": growth, "refused": refusal }),
        &[],
    );
}

/// On all of the ground, with its undo step. Strokes and clicks are in the middle.
pub fn every_op() {
    let (host, only) = (worlds::host(), std::env::var("DRUMLIN_OPS").ok());
    let given = [
        ("move", "delta=0,0,1"),
        ("rotate", "angle=5"),
        ("scale", "factors=1,1,2"),
        ("tile_orders", "s=8"),
        ("road", "grade=100"),
        ("refine", "tolerance=1"),
        ("render", "size=640,400"),
        ("save_mask", "mask=noise(99)"),
    ];
    for kind in ["plain", "heavy"] {
        let mut all = grounds(kind);
        all.truncate(if kind == "heavy" { 2 } else { usize::MAX });
        all.iter_mut().for_each(|terrain| terrain.select_all(Level::Patch));
        let is_wanted = |name: &str| only.as_ref().is_none_or(|only| only.split(',').any(|own| own == name));
        for op in host
            .ops()
            .iter()
            .filter(|op| op.exports.is_empty() && op.purpose != Purpose::Follow && is_wanted(&op.name))
        {
            let words: Vec<_> =
                given.iter().filter(|own| own.0 == op.name).map(|own| own.1.to_owned()).collect();
            grow("every_op", json!([op.name, kind]), &all, |size| {
                let (mut params, terrain) = (tiles::params(&op.name, &words), &all[size]);
                let at = terrain.object("entrance").unwrap().position;
                for param in op.params.iter().filter(|param| param.kind == ParamKind::Path) {
                    params.insert(
                        param.name.clone(),
                        ParamValue::Path(StrokePath(vec![vec![at.into(), (at + 60.0 * DVec3::X).into()]])),
                    );
                }
                let (mut document, mut result) = (Document::new(terrain.clone(), None), Ok(()));
                let time = timed(|| result = document.run(&host, &op.name, &params).map(drop));
                result.map(|()| time).map_err(|failure| failure.message)
            });
        }
    }
}

/// Whole processes, from starting to having synced their files.
pub fn every_command() {
    let (folder, all) = (tempfile::tempdir().unwrap(), grounds("plain"));
    for (size, terrain) in all.iter().enumerate() {
        files::export(terrain, &folder.path().join(format!("{size}/a.drum")), &ExportOptions::default())
            .unwrap();
    }
    let lines = [
        "info a.drum",
        "op noise a.drum -o b.drum",
        "diff a.drum a.drum",
        "check a.drum",
        "convert a.drum -o a.bpt",
        "info a.bpt",
        "op cut_zones a.drum -o zones/{zone}.zone",
        "info zones",
        "convert a.drum -o a.r16",
        "convert a.r16 -o c.drum",
        "op bake_maps a.drum -o maps/a.png --target unreal",
        "render a.drum -o a.png",
        "render a.drum -o a.svg",
        "convert a.drum -o a.glb",
        "convert a.drum -o a.obj",
        "convert a.drum -o a.stl",
        "bake a.drum -o godot/a.glb --target godot --chunk-size 512",
        "bake a.drum -o godot/a.glb --chunk-size 512 --target godot",
        "bake a.drum -o all/a.glb --chunks grid --chunk-size 512 --textures splat --dissolve --paint --lightmap",
    ];
    for line in lines {
        grow("every_command", line.into(), &all, |size| {
            let (mut command, mut output) = (Command::new(env!("CARGO_BIN_EXE_drumlin")), None);
            command.current_dir(folder.path().join(size.to_string())).args(line.split(' '));
            let time = timed(|| output = command.output().ok());
            let output = output.unwrap();
            output
                .status
                .success()
                .then_some(time)
                .ok_or(String::from_utf8_lossy(&output.stderr).into_owned())
        });
    }
}

/// Unpainted, like Blender's net, and painted, like its mesh of tiles. Nothing is synced on either side.
pub fn save_load() {
    let (folder, bare, peers) = (tempfile::tempdir().unwrap(), worlds::hills(45), run_peers("save_load", 45));
    let painted = worlds::host().run_op("auto_paint", &bare, &Default::default()).unwrap().terrain;
    for (case, terrain) in [("net", bare), ("tiles", painted)] {
        let path = folder.path().join("a.drum");
        let save = median(|| timed(|| std::fs::write(&path, drum::write(&terrain)).unwrap()));
        let load = median(|| timed(|| drop(files::open(std::slice::from_ref(&path), &[]).unwrap())));
        for (case, seconds) in [(format!("save_{case}"), save), (format!("load_{case}"), load)] {
            let theirs: Vec<_> = peers.iter().filter(|line| line["case"] == *case).cloned().collect();
            print(
                "save_load",
                seconds,
                json!({ "case": case, "bytes": path.metadata().unwrap().len() }),
                &theirs,
            );
        }
    }
}

/// The processor's part of a frame: the interface with the pointer over the ground, and new detail for a moving camera.
pub fn frame() {
    let folder = tempfile::tempdir().unwrap();
    for terrain in grounds("plain") {
        let files =
            files::export(&terrain, &folder.path().join("a.drum"), &ExportOptions::default()).unwrap().files;
        let open = Order::Open(Inputs { files, ..Inputs::default() });
        let show = move |ui: &mut egui::Ui, app: &mut Option<App>| {
            app.get_or_insert_with(|| App::new(ui.ctx(), Default::default(), None, open.clone(), || {}))
                .show(ui)
        };
        let mut harness =
            egui_kittest::Harness::builder().with_size([1360.0, 840.0]).build_ui_state(show, None);
        while harness.state().as_ref().is_none_or(|app| app.is_busy() || app.view().findings.waiting > 0) {
            std::thread::sleep(Duration::from_millis(20));
            harness.step();
        }
        let (mut random, mut tessellation, mut eye) = (
            fastrand::Rng::with_seed(1),
            Tessellation::default(),
            terrain.object("entrance").unwrap().position + 200.0 * DVec3::Z,
        );
        let interface = median(|| {
            harness.event(egui::Event::PointerMoved(egui::pos2(
                500.0 + 500.0 * random.f32(),
                300.0 + 300.0 * random.f32(),
            )));
            timed(|| harness.step())
        });
        let detail = median(|| {
            eye.x += 2.0 * (random.f64() - 0.3);
            timed(|| drop(tessellation.update(&terrain, Detail::View { eye, pixel_angle: 0.001 })))
        });
        print(
            "frame",
            interface + detail,
            json!({ "patches": terrain.patches.len(), "interface": interface, "detail": detail }),
            &[],
        );
    }
}
