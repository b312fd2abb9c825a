//! Damaged files, killed processes, full disks and odd names.

mod parsers;

use std::process::{Command as Process, Stdio};
use std::time::Duration;

use drumlin::document::{Command, Worker};
use drumlin::workshop::Home;
use fastrand::Rng;

use crate::baking::files_in;
use crate::banks::fixtures;
use crate::meshes::{ascii, cuboid};
use crate::support::{Folder, Running, assert_says, checkout, wait_for};

/// A small sound file of each format that is read, as `seeds/EXTENSION/a.EXTENSION`.
fn seeds() -> (Folder, Vec<(String, Vec<u8>)>) {
    let folder = Folder::new();
    folder.write(
        "make.lua",
        "local terrain = require('drumlin.gate').bound(2) terrain:select_all('patch') terrain:set('patch', terrain:all('patch'), { order_s = 2, order_t = 2 })
        ops.noise(terrain) ops.fill_tiles(terrain, { set = 'sand' }) ops.move(terrain, { delta = { 170, -460, 0 } })
        for _, format in { 'bpt', 'obj', 'stl' } do files.save(terrain, `seeds/{format}/a.{format}`, format ~= 'bpt' and { tolerance = 9, textures = 'none' } or nil) end
        files.save(terrain, 'seeds/glb/a.glb', { tolerance = 9, texel_density = 0.1 })
        for _, format in { 'png', 'tif', 'exr', 'raw' } do files.save(terrain, `seeds/{format}/a.{format}`, { size = 9 }) end
        ops.rename_zone(terrain, { name = '3_AB' }) files.save(terrain, 'seeds/zone/a.zone')
        terrain:add_layer('a') terrain:activate_layer('a') ops.noise(terrain) ops.marker(terrain, { at = { 1, 2, 3 } })
        ops.curve(terrain, { path = { { 175, -455 }, { 190, -440 } } }) ops.paint_mask(terrain, { path = { 180, -450 } })
        files.save(terrain, 'seeds/drum/a.drum')",
    );
    folder.succeed("run make.lua");
    folder.write("seeds/stl/text.stl", ascii("a", &cuboid(0.0)));
    folder.write("seeds/bank/a.bank", fixtures::bank([4, 5, 4], &["a.png"]));
    folder.write("seeds/dds/a.dds", fixtures::dds(4, 4, fixtures::dxt(b"DXT5"), &[7; 16]));
    folder.write("seeds/json/a.json", std::fs::read(checkout("gates/fixtures/boxes.json")).unwrap());
    folder.write("seeds/toml/a.toml", "a = 1.5\n[b]\nc = [[1, 2], { d = 'e' }]\nf = 2020-01-01\n");
    let own = |name: String| {
        let (extension, file) = name.split_once('/')?;
        file.ends_with(extension).then(|| (extension.to_owned(), folder.read(&format!("seeds/{name}"))))
    };
    let all = files_in(&folder, "seeds").into_iter().filter_map(own).collect();
    (folder, all)
}

#[test]
fn no_reader_panics_on_a_damaged_file() {
    let (mut random, seeds) = (Rng::with_seed(1), seeds().1);
    assert_eq!(seeds.len(), 15);
    for (number, (extension, good)) in seeds.into_iter().enumerate() {
        if let Some(folder) =
            std::env::var_os("DRUMLIN_SEEDS").map(|all| std::path::Path::new(&all).join(&extension))
        {
            std::fs::create_dir_all(&folder).unwrap();
            std::fs::write(folder.join(number.to_string()), &good).unwrap();
        }
        assert!(parsers::accepts(&extension, &good), "{extension}");
        let damaged = |_| {
            let mut bytes = good.clone();
            for _ in 0..random.usize(1..4) {
                let (at, from) = (random.usize(..=bytes.len()), random.usize(..good.len()));
                let new: &[u8] = match random.u8(..5) {
                    0 => &[255; 4],
                    1 => &[random.u8(..)],
                    2 => &[random.u8(b'+'..=b'9')],
                    3 => &good[from..good.len().min(from + 8)],
                    _ => &[],
                };
                let end = if new.is_empty() { at + random.usize(..40) } else { at + new.len() };
                bytes.splice(at..end.min(bytes.len()), new.iter().copied());
            }
            parsers::accepts(&extension, &bytes)
        };
        assert!((0..600).map(damaged).filter(|is_accepted| !is_accepted).count() > 10, "{extension}");
    }
}

/// The binary, after a shell's `ulimit`. Returns its status and its messages.
fn limited(folder: &Folder, limit: &str, words: &str) -> (Option<i32>, String) {
    let mut shell = Process::new("sh");
    shell.envs(folder.command().get_envs().filter_map(|(name, value)| Some((name, value?))));
    let line = format!("trap '' XFSZ; ulimit {limit}; exec \"$0\" {words}");
    let output = shell
        .current_dir(folder.path(""))
        .args(["-c", &line, env!("CARGO_BIN_EXE_drumlin")])
        .output()
        .unwrap();
    (output.status.code(), String::from_utf8_lossy(&output.stderr).into_owned())
}

#[test]
fn a_small_file_that_claims_a_huge_count_is_refused_under_a_memory_cap() {
    let (folder, _) = seeds();
    let with = |extension: &str, at: usize, new: &[u8]| {
        let mut bytes = folder.read(&format!("seeds/{extension}/a.{extension}"));
        bytes.splice(at..at + new.len(), new.iter().copied());
        bytes
    };
    let mut png = with("png", 16, &[[0, 0x7f, 0, 0]; 2].concat());
    let checksum = crc32fast::hash(&png[12..29]);
    png[29..33].copy_from_slice(&checksum.to_be_bytes());
    let mut drum = with("drum", 24, &[0xfd, 0xff, 0xff, 0xff, 0xff, 0xff, 0, 0, 0]);
    let checksum = crc32fast::hash(&drum[24..]);
    drum[20..24].copy_from_slice(&checksum.to_le_bytes());
    let gltf = r#"{ "asset": { "version": "2.0" }, "scenes": [{ "nodes": [0] }], "nodes": [{ "mesh": 0 }], "meshes": [{ "primitives": [{ "attributes": { "POSITION": 0 } }] }],
        "accessors": [{ "bufferView": 0, "componentType": 5126, "type": "VEC3", "count": 3000000000, "min": [0, 0, 0], "max": [1, 1, 1] }],
        "bufferViews": [{ "buffer": 0, "byteLength": 36000000000 }], "buffers": [{ "byteLength": 36000000000, "uri": "data:application/octet-stream;base64,AAAA" }] }"#;
    let mut linked = std::fs::read(checkout("gates/fixtures/everything.drum")).unwrap();
    let path = linked.windows(10).position(|ten| ten == b"\x09wedge.obj").unwrap();
    linked[path..][..9].copy_from_slice(&[0xfd, 0, 0, 0, 0, 0, 1, 0, 0]);
    let checksum = crc32fast::hash(&linked[24..]);
    linked[20..24].copy_from_slice(&checksum.to_le_bytes());
    let cases = [
        ("linked.drum", linked),
        ("a.glb", [b"\xef\xbb\xbfglTF\x02".as_slice(), &[0; 20]].concat()),
        ("a.bpt", with("bpt", 0, b"4000000000\n")),
        ("a.stl", with("stl", 80, &[255; 4])),
        ("a.png", png),
        ("a.drum", drum),
        ("a.gltf", gltf.into()),
        ("a.zone", with("zone", 51, &[255, 255, 255, 127].repeat(4))),
    ];
    for (name, bytes) in cases {
        folder.write(name, bytes);
        let (code, said) = limited(&folder, "-d 4000000", &format!("info {name} --threads 1"));
        assert!(code == Some(1) && said.contains(name), "{name}: {code:?} {said}");
    }
}

#[test]
fn a_write_that_fails_half_way_leaves_the_old_file_whole() {
    let folder = Folder::new();
    folder.succeed("op grid --width 1 --depth 1 --origin 0,-160,0 --zone 1_AA -o small.drum");
    folder.succeed("op grid --width 40 --depth 40 --size 4 --origin 0,-160,0 --zone 1_AA -o large.drum");
    folder.succeed("op noise large.drum --scale 5 --in-place");
    for name in ["a.drum", "a.bpt", "1_AA.zone", "a.glb", "a.obj", "a.r16"] {
        folder.succeed(&format!("convert small.drum -o out/{name}"));
        let before = (folder.read(&format!("out/{name}")), files_in(&folder, "out"));
        let (code, said) = limited(&folder, "-f 16", &format!("convert large.drum -o out/{name}"));
        assert_eq!(code, Some(1), "{said}");
        assert_says(said, &format!("{name}: cannot write it"));
        assert!(before == (folder.read(&format!("out/{name}")), files_in(&folder, "out")), "{name}");
    }
}

#[test]
fn a_process_that_is_killed_while_it_saves_leaves_the_old_file_or_the_new() {
    let (folder, mut random) = (Folder::new(), Rng::with_seed(2));
    folder.write(
        "saves.lua",
        "local other = new_terrain() ops.grid(terrain, { width = 60, depth = 60 }) ops.grid(other, { width = 50, depth = 50 })
        files.save(terrain, 'a.drum') print('ready')
        while true do files.save(other, 'a.drum') files.save(terrain, 'a.drum') end",
    );
    for _ in 0..25 {
        let mut running = Running(
            folder
                .command()
                .args(["run", "saves.lua"])
                .stdout(Stdio::piped())
                .stderr(Stdio::null())
                .spawn()
                .unwrap(),
        );
        std::io::Read::read_exact(running.0.stdout.as_mut().unwrap(), &mut [0; 5]).unwrap();
        std::thread::sleep(Duration::from_micros(random.u64(..40_000)));
        drop(running);
        assert!([2500, 3600].contains(&folder.open("a.drum").patches.len()));
    }
}

/// The process that the next test kills: an editor's worker that moves all its ground up a metre at a time.
#[test]
#[ignore = "another test runs it"]
fn edits_until_it_is_killed() {
    let Some(data) = std::env::var_os("DRUMLIN_VICTIM").map(std::path::PathBuf::from) else { return };
    let (home, start) = (Home { config: data.join("config"), data }, std::time::Instant::now());
    let mut worker = Worker::start(Default::default(), Some(home), || {});
    worker.send(Command::Console(
        "ops.grid(terrain, { width = 150, depth = 150 }) terrain:select_all('patch')".into(),
    ));
    while start.elapsed().as_secs() < 120 {
        worker.send(Command::Console("ops.move(terrain, { delta = { 0, 0, 1 } })".into()));
        wait_for("the move", || !worker.is_ahead_of(&worker.view()));
    }
}

#[test]
fn an_editor_that_is_killed_while_it_autosaves_leaves_the_last_autosave_whole() {
    let caught_writing = |delay: u64| {
        let folder = Folder::new();
        let mut victim = Process::new(std::env::current_exe().unwrap());
        victim.args(["--ignored", "edits_until_it_is_killed"]).env("DRUMLIN_VICTIM", folder.home().data);
        let running = Running(victim.stdout(Stdio::null()).spawn().unwrap());
        let find = |end: &str| {
            let folders = folder.home().recovery().read_dir().into_iter().flatten().flatten();
            let mut files = folders.flat_map(|own| own.path().read_dir().unwrap().flatten());
            files
                .find(|file| {
                    file.file_name().to_string_lossy().ends_with(end)
                        && file.metadata().is_ok_and(|about| about.len() > 1000)
                })
                .map(|file| file.path())
        };
        wait_for("the first autosave", || find("work.drum").is_some());
        let start = std::time::Instant::now();
        while find(".tmp").is_none() && start.elapsed().as_secs() < 5 {}
        std::thread::sleep(Duration::from_micros(delay));
        drop(running);
        let terrain = drumlin::files::open(&[find("work.drum").unwrap()], &[]).unwrap().terrain;
        let heights = terrain.bounds(terrain.patches.ids());
        assert!(terrain.patches.len() == 22_500 && heights.size().z == 0.0);
        find(".tmp").is_some()
    };
    assert!([0, 0, 200, 2000].map(caught_writing).contains(&true) || (0..20).any(|_| caught_writing(0)));
}

#[test]
fn paths_may_hold_spaces_and_any_script() {
    let folder = Folder::new();
    let run = |words: &[&str]| {
        let output = folder.command().args(words).output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    };
    let at = |name: &str| format!("мои файлы/地形 é#1%20/{name}");
    folder.write(
        &at("ops/ü lib/lift.lua"),
        "\u{feff}return { run = function(terrain)\r\nops.noise(terrain) ops.auto_paint(terrain) end }\r\n",
    );
    folder.write(&at("صخرة 1.stl"), ascii("a", &cuboid(0.0)));
    run(&["op", "grid", "--width", "2", "--depth", "2", "-o", &at("a b.drum")]);
    run(&["op", "lift", &at("a b.drum"), "--ops", &at("ops"), "--in-place"]);
    run(&["op", "props", &at("a b.drum"), "--file", &at("صخرة 1.stl"), "-o", "上/a b.drum"]);
    run(&["convert", "上/a b.drum", "-o", &at("出 力.obj")]);
    run(&["bake", "上/a b.drum", "-o", &at("出 力.glb"), "--target", "godot"]);
    run(&["render", &at("出 力.obj"), &at("出 力_0_0.glb"), "--size", "64x64", "-o", &at("画 像.png")]);
    assert!(image::open(folder.path(&at("画 像.png"))).is_ok());
    let (models, materials) = tobj::load_obj(folder.path(&at("出 力.obj")), &Default::default()).unwrap();
    assert!(models.len() >= 2 && !materials.unwrap().is_empty());
}
