//! Everything once, as the world grows, to find what grows faster than it should.

use std::path::Path;
use std::process::Command;
use std::sync::{Arc, mpsc};
use std::time::Duration;

use drumlin::document::{Command as Order, Document, Inputs, Worker};
use drumlin::editor::App;
use drumlin::files::{self, ExportOptions};
use drumlin::formats::drum;
use drumlin::script::{Host, OpInfo, ParamKind, ParamValue, Params, Purpose, StrokePath};
use drumlin::terrain::{Attribute, Terrain};
use drumlin::tess::{Detail, Tessellation};
use glam::DVec3;
use serde_json::{Value, json};

use super::{median, print, run_peers, tiles, timed, worlds};

/// What took longer than this is not tried on the next world, which is ten times as large.
const PATIENCE: f64 = 1.5;

/// Of about 1,000, 10,000 and 100,000 patches, or with the sides that `DRUMLIN_SIDES` lists.
fn grounds(kind: &str) -> Vec<Terrain> {
    let sides = std::env::var("DRUMLIN_SIDES").unwrap_or("32,100,316".into());
    sides
        .split(',')
        .map(|side| {
            worlds::scripted(
                "survey.lua",
                &Terrain::default(),
                &[side, kind, &worlds::here("../../fixtures").to_string_lossy()],
            )
        })
        .collect()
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

/// What an op needs in order to run: the ground made ready, and its params.
fn occasion(op: &OpInfo, world: &Terrain, reach: &str) -> Result<(Terrain, Params), String> {
    let fixtures = worlds::here("../../fixtures").display().to_string();
    let args = [op.name.clone(), reach.to_owned(), fixtures];
    let terrain = worlds::host()
        .run_script(&worlds::here("occasion.lua"), world, &args)
        .map_err(|failure| failure.message)?;
    let given = terrain.object("given").unwrap();
    let words: Vec<String> = given
        .data
        .iter()
        .map(|(name, value)| match value {
            Attribute::Text(text) => format!("{name}={text}"),
            _ => unreachable!("occasion.lua gives words"),
        })
        .collect();
    let (mut params, at) = (tiles::params(&op.name, &words), given.position);
    for param in op.params.iter().filter(|param| param.kind == ParamKind::Path) {
        let path = StrokePath(vec![vec![at.into(), (at + 60.0 * DVec3::X).into()]]);
        params.entry(param.name.clone()).or_insert(ParamValue::Path(path));
    }
    Ok((terrain, params))
}

/// All but those that only the host or an export runs, or those that `DRUMLIN_OPS` lists.
fn surveyed(host: &Host) -> Vec<Arc<OpInfo>> {
    let only = std::env::var("DRUMLIN_OPS").ok();
    let is_wanted = |name: &str| only.as_ref().is_none_or(|only| only.split(',').any(|own| own == name));
    host.ops()
        .into_iter()
        .filter(|op| op.exports.is_empty() && op.purpose != Purpose::Follow && is_wanted(&op.name))
        .collect()
}

/// On all of the ground, with its undo step. Strokes and clicks are in the middle.
pub fn every_op() {
    let (host, mut heavy) = (worlds::host(), grounds("heavy"));
    heavy.truncate(2);
    let corpus = std::env::var_os("DRUMLIN_CORPUS").map(|corpus| Path::new(&corpus).join("snowballs/zones"));
    let real = corpus.map(|zones| files::open(&[zones], &[]).unwrap().terrain);
    for (kind, all) in [("plain", grounds("plain")), ("heavy", heavy), ("corpus", real.into_iter().collect())]
    {
        for op in surveyed(&host) {
            grow("every_op", json!([op.name, kind]), &all, |size| {
                let (terrain, params) = occasion(&op, &all[size], "all")?;
                let (mut document, mut result) = (Document::new(terrain, None), Ok(()));
                let time = timed(|| result = document.run(&host, &op.name, &params).map(drop));
                result.map(|()| time).map_err(|failure| failure.message)
            });
        }
    }
}

/// Each op on a few patches of a wooded world, as the editor does it: from the command to new triangles. The best of three.
pub fn every_edit() {
    let (folder, mut all) = (tempfile::tempdir().unwrap(), grounds("wooded"));
    all.drain(1..all.len().max(2) - 1);
    let (wake, woken) = mpsc::channel();
    let mut worker = Worker::start(Default::default(), None, move || wake.send(()).unwrap_or_default());
    let mut send = |order: Order| {
        worker.send(order);
        while worker.is_ahead_of(&worker.view()) {
            woken.recv().unwrap();
        }
        worker.view()
    };
    let (ops, mut times) = (surveyed(&worlds::host()), Vec::new());
    let (prepare, fixtures) =
        (std::fs::read_to_string(worlds::here("occasion.lua")).unwrap(), worlds::here("../../fixtures"));
    for world in &all {
        let files = files::export(world, &folder.path().join("a.drum"), &Default::default()).unwrap().files;
        let eye = world.object("entrance").unwrap().position + 200.0 * DVec3::Z;
        let (mut tessellation, detail) = (Tessellation::default(), Detail::View { eye, pixel_angle: 0.001 });
        send(Order::Open(Inputs { files, ..Inputs::default() }));
        let once = |op: &Arc<OpInfo>| {
            let (_, params) = occasion(op, world, "few")?;
            send(Order::GoTo(0));
            let ready = send(Order::Console(format!(
                "do local args = {{ '{}', 'few', [[{}]] }}\n{prepare}\nend",
                op.name,
                fixtures.display()
            )));
            let mut best = f64::INFINITY;
            for _ in 0..3 {
                let mut view = send(Order::GoTo(ready.steps_done));
                tessellation.update(&view.terrain, detail);
                best = best.min(
                    timed(|| {
                        view = send(Order::Run { op: op.name.clone(), params: params.clone() });
                        tessellation.update(&view.terrain, detail);
                    })
                    .as_secs_f64(),
                );
                if view.last_op_failed {
                    return Err(view.message.text.clone());
                }
                // One that only selects would start from its own result.
                if best > PATIENCE / 10.0 || view.steps_done == ready.steps_done {
                    break;
                }
            }
            Ok(best)
        };
        times.push(ops.iter().map(once).collect::<Vec<Result<f64, String>>>());
    }
    for (index, op) in ops.iter().enumerate() {
        let own: Vec<f64> = times.iter().filter_map(|times| times[index].clone().ok()).collect();
        let refusal = times.iter().find_map(|times| times[index].clone().err());
        let details = json!({ "case": op.name, "all": own, "refused": refusal });
        print("every_edit", own.last().copied().unwrap_or_default(), details, &[]);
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
        let save = median(|| {
            // As the peer does, so that freeing the old file is timed on neither side.
            drop(std::fs::remove_file(&path));
            timed(|| std::fs::write(&path, drum::write(&terrain)).unwrap())
        });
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
