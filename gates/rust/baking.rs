//! The files of a bake, as the command and the editor write them.

use drumlin::document::{Command, ToolUse};
use drumlin::script::ParamValue;
use glam::{DQuat, DVec3};
use serde_json::{Value, json};

use crate::editor::Artist;
use crate::support::{Folder, Running, assert_says, checkout, made, scripted, unmatched_sides, wait_for};

/// 128 m square, painted, with a cliff, a pond, two markers and props.
pub fn level() -> Folder {
    let folder = Folder::new();
    folder.write("wedge.obj", std::fs::read(checkout("gates/fixtures/wedge.obj")).unwrap());
    folder.write(
        "make.lua",
        "ops.grid(terrain, { width = 4, depth = 4, zone = 'a b' }) ops.noise(terrain, { amplitude = 6, scale = 60 })
        terrain:select('patch', 6) ops.extrude(terrain, { height = 12 }) terrain:select_all() ops.auto_paint(terrain)
        ops.marker(terrain, { name = 'entrance', at = { 1, 2, 3 } }) ops.marker(terrain, { name = 'exit', at = { 120, 120 } })
        ops.water(terrain) ops.props(terrain, { file = 'wedge.obj', scale = 0.02, density = 0.004, align = 'normal' })",
    );
    folder.succeed("run make.lua -o a.drum");
    folder
}

pub fn manifest(folder: &Folder, stem: &str) -> Value {
    serde_json::from_slice(&folder.read(&format!("{stem}.manifest.json"))).unwrap()
}

/// In order, with their subfolders.
pub fn files_in(folder: &Folder, name: &str) -> Vec<String> {
    let all = walkdir::WalkDir::new(folder.path(name)).sort_by_file_name().into_iter().flatten();
    let own = |path: &std::path::Path| path.strip_prefix(folder.path(name)).unwrap().display().to_string();
    all.filter(|entry| entry.file_type().is_file()).map(|entry| own(entry.path())).collect()
}

fn redone(folder: &Folder, stem: &str) -> Vec<Value> {
    let chunks = manifest(folder, stem)["chunks"].as_array().unwrap().clone();
    chunks.into_iter().filter(|chunk| chunk["kept"] == false).map(|chunk| chunk["name"].clone()).collect()
}

fn wide(point: [f32; 3]) -> DVec3 {
    DVec3::from(point.map(f64::from))
}

/// Those of the nodes whose names end so, where they stand.
fn triangles(folder: &Folder, file: &str, endings: &[&str]) -> Vec<[DVec3; 3]> {
    let (glb, mut all) = (gltf::Gltf::open(folder.path(file)).unwrap(), Vec::new());
    for node in glb.nodes().filter(|node| endings.iter().any(|ending| node.name().unwrap().ends_with(ending)))
    {
        for primitive in node.mesh().unwrap().primitives() {
            let reader = primitive.reader(|_| glb.blob.as_deref());
            let points: Vec<_> = reader
                .read_positions()
                .unwrap()
                .map(|at| wide(at) + wide(node.transform().decomposed().0))
                .collect();
            let corners: Vec<_> =
                reader.read_indices().unwrap().into_u32().map(|at| points[at as usize]).collect();
            all.extend(corners.as_chunks::<3>().0);
        }
    }
    all
}

pub const EVERY_STEP: &str =
    "--weld --merge-all --dissolve --paint --lightmap --colliders on --optimize-colliders";

#[test]
fn the_manifest_lists_the_steps_in_order_and_every_file() {
    let folder = level();
    folder.succeed(&format!("bake a.drum -o out/a.glb --target godot --chunk-size 64 --lods 2 {EVERY_STEP}"));
    let manifest = manifest(&folder, "out/a");
    let steps: Vec<_> =
        manifest["steps"].as_array().unwrap().iter().map(|step| step["name"].as_str().unwrap()).collect();
    assert_eq!(
        steps.join(" "),
        "tessellate weld merge_walls merge_all dissolve paint lightmap props colliders"
    );
    let entries =
        manifest["chunks"].as_array().unwrap().iter().chain([&manifest["textures"], &manifest["scene"]]);
    let listed = entries.flat_map(|entry| entry["files"].as_array().unwrap()).map(|file| {
        let name = file["file"].as_str().unwrap();
        assert_eq!(file["bytes"], folder.read(&format!("out/{name}")).len());
        name.to_owned()
    });
    let on_disk = drumlin::terrain::sorted(files_in(&folder, "out"));
    // Godot's import settings are the user's, so the manifest leaves them out.
    let listed = listed.flat_map(|name| {
        let settings = (name.ends_with(".glb") || name.ends_with(".png")).then(|| format!("{name}.import"));
        settings.into_iter().chain([name])
    });
    assert_eq!(drumlin::terrain::sorted(listed.chain(["a.manifest.json".to_owned()])), on_disk);
    assert!(
        ["a_1_0.glb", "a_1_0_LOD1.glb", "a_Shared.glb", "a_terrain.gdshader"]
            .iter()
            .all(|name| on_disk.iter().any(|own| own == name))
    );
}

#[test]
fn a_conversion_is_the_same_bake_with_no_manifest_and_y_is_up() {
    let folder = level();
    folder.succeed("bake a.drum -o baked/a.glb");
    folder.succeed("convert a.drum -o plain/a.glb");
    assert!(folder.read("baked/a.glb") == folder.read("plain/a.glb"));
    assert_eq!(files_in(&folder, "plain"), ["a.glb"]);
    let glb = gltf::Gltf::open(folder.path("plain/a.glb")).unwrap();
    let marker = glb.nodes().find(|node| node.name() == Some("entrance")).unwrap();
    assert_eq!(marker.transform().decomposed().0, [1.0, 3.0, -2.0]);
    let props = glb.nodes().find(|node| node.name() == Some("a_Props")).unwrap();
    assert_eq!(props.children().len(), manifest(&folder, "baked/a")["chunks"][0]["props"]["wedge"]);
    assert!(
        props.children().len() > 20 && glb.meshes().filter(|mesh| mesh.name() == Some("wedge")).count() == 1
    );
}

#[test]
fn a_prop_s_front_faces_away_from_its_wall() {
    let folder = level();
    folder.write("maze.lua", "ops.maze(terrain, { width = 1, depth = 1 }) ops.props(terrain, { file = 'wedge.obj', placement = 'wall', chance = 1 })");
    folder.succeed("run maze.lua -o m.glb");
    let glb = gltf::Gltf::open(folder.path("m.glb")).unwrap();
    let torches: Vec<_> = glb.nodes().filter(|node| node.name().unwrap().starts_with("wedge")).collect();
    assert_eq!(torches.len(), 3);
    for (at, turn, _) in torches.iter().map(|node| node.transform().decomposed()) {
        let turn = DQuat::from_array(turn.map(f64::from));
        let to_middle = DVec3::new(0.5, 0.6, -0.5) - wide(at);
        assert!((to_middle.dot(turn * DVec3::Z) - 0.43).abs() + to_middle.y.abs() < 1e-5, "{at:?}");
        assert!((turn * DVec3::Y).abs_diff_eq(DVec3::Y, 1e-6));
    }
}

#[test]
fn one_chunk_alone_has_the_bytes_of_a_full_bake_at_any_thread_count() {
    let folder = level();
    for (case, flags) in
        ["--target unity", "--chunks grid --paint-mode blend", "--chunks grid --paint-mode distance"]
            .iter()
            .enumerate()
    {
        let bake = |more: &str| {
            folder.succeed(&format!("bake a.drum --chunk-size 64 --lods 2 {EVERY_STEP} {flags} {more}"))
        };
        bake(&format!("-o all{case}/a.glb --threads 3"));
        bake(&format!("-o one{case}/a.glb --threads 1 --zone 0_1"));
        let own = files_in(&folder, &format!("one{case}"));
        assert!(own.contains(&"a_0_1.glb".to_owned()) && !own.contains(&"a_0_0.glb".to_owned()));
        for name in own.iter().filter(|name| !name.ends_with(".json")) {
            assert!(
                folder.read(&format!("one{case}/{name}")) == folder.read(&format!("all{case}/{name}")),
                "{name}"
            );
        }
        bake(&format!("-o one{case}/a.glb"));
        assert_eq!(redone(&folder, &format!("one{case}/a")), ["0_0", "1_0", "1_1", "Shared"]);
    }
}

#[test]
fn chunks_in_their_files_meet_exactly_at_any_mix_of_levels() {
    let folder = Folder::new();
    folder.save("a.drum", &made("terrain = gate.sculpted(4) ops.auto_paint(terrain) ops.move(terrain, { delta = { 512, -3072, 77 } })"));
    folder.succeed(
        "bake a.drum -o a.glb --chunks grid --chunk-size 64 --lods 3 --tolerance 0.2 --merge-all --dissolve",
    );
    let files = ["a_8_-48.glb", "a_9_-48.glb", "a_8_-47.glb", "a_9_-47.glb"];
    let rim = |levels: [u8; 4]| {
        let all = files
            .iter()
            .zip(levels)
            .flat_map(|(file, level)| triangles(&folder, file, &[&format!("LOD{level}")]));
        let loose = unmatched_sides(all.map(|own| own.map(|at| (at + 0.0).to_array().map(f64::to_bits))));
        let is_inside = |at: [u64; 3]| {
            (f64::from_bits(at[0]) - 576.0).abs().max((f64::from_bits(at[2]) - 3008.0).abs()) < 58.0
        };
        assert!(loose.len() > 16 && !loose.as_flattened().iter().any(|&at| is_inside(at)));
    };
    [[0, 0, 0, 0], [0, 1, 2, 0], [2, 0, 1, 2]].into_iter().for_each(rim);
}

#[test]
fn a_second_bake_redoes_what_changed_and_equals_a_fresh_one() {
    let folder = level();
    folder.succeed("op grid a.drum --width 8 --depth 2 --origin 0,192,0 --in-place");
    let bake = |out: &str| {
        folder.succeed(&format!("bake a.drum -o {out}/a.glb --target godot --chunk-size 64 --paint")).err
    };
    bake("out");
    bake("out");
    assert_eq!(redone(&folder, "out/a"), [""; 0]);
    let edits = [
        (
            "terrain:select('vertex', gate.vertex_at(terrain, 256, 256)) ops.move(terrain, { delta = { 0, 0, 3 } })",
            json!(["2_3", "3_3"]),
        ),
        ("ops.marker(terrain, { name = 'exit', at = { 5, 5 } })", json!(["Shared"])),
        (
            "ops.paint_color(terrain, { path = { 120, 8 }, radius = 4, color = '#ff0000' })",
            json!(["0_0", "0_1", "1_0", "1_1"]),
        ),
    ];
    for (number, (edit, expected)) in edits.into_iter().enumerate() {
        folder.save("a.drum", &scripted(&folder.open("a.drum"), edit));
        bake("out");
        assert_eq!(json!(redone(&folder, "out/a")), expected);
        bake(&format!("fresh{number}"));
        for name in files_in(&folder, "out").iter().filter(|name| !name.ends_with(".json")) {
            assert!(
                folder.read(&format!("out/{name}")) == folder.read(&format!("fresh{number}/{name}")),
                "{name}"
            );
        }
    }
    folder.write("out/a_0_3.glb", "damaged");
    std::fs::remove_file(folder.path("out/a_1_3.glb")).unwrap();
    bake("out");
    assert_eq!(redone(&folder, "out/a"), ["0_3", "1_3"]);
    folder.write("wedge.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n");
    folder.save(
        "a.drum",
        &scripted(
            &folder.open("a.drum"),
            "terrain:remove(terrain:in_box('patch', { 190, 190, -9 }, { 300, 300, 9 }))",
        ),
    );
    assert_says(bake("out"), "no longer part of the level: a_3_3.glb");
    assert_eq!(redone(&folder, "out/a").len(), 8);
    folder.write("out/a.manifest.json", r#"{ "chunks": [{ "files": 3 }] }"#);
    bake("out");
}

#[test]
fn splat_weights_add_up_and_follow_the_paint() {
    let folder = Folder::new();
    folder.save("a.drum", &made("terrain = gate.grid(2) ops.fill_tiles(terrain, { set = 'grass' }) terrain:select('patch', gate.patch_at(terrain, 5, 5)) ops.fill_tiles(terrain, { set = 'sand' })"));
    folder.succeed("bake a.drum -o {zone}/a.glb --textures splat --displace=false");
    let layers = &manifest(&folder, "level")["textures"]["layers"];
    assert_eq!([&layers[1]["name"], &layers[1]["weight"]], ["sand", "TEXCOORD_2.y"]);
    let file = folder.path(&files_in(&folder, "").into_iter().find(|name| name.ends_with("a.glb")).unwrap());
    let glb = gltf::Gltf::open(&file).unwrap();
    assert_eq!(glb.images().filter(|image| matches!(image.source(), gltf::image::Source::Uri { uri, .. } if file.with_file_name(uri).exists())).count(), 2);
    for (node, primitive) in
        glb.nodes().flat_map(|node| node.mesh().unwrap().primitives().map(move |own| (node.clone(), own)))
    {
        let reader = primitive.reader(|_| glb.blob.as_deref());
        for (at, weights) in
            reader.read_positions().unwrap().zip(reader.read_tex_coords(2).unwrap().into_f32())
        {
            let at = wide(at) + wide(node.transform().decomposed().0);
            assert_eq!(weights, if at.x.max(-at.z) < 33.0 { [0.0, 1.0] } else { [1.0, 0.0] }, "{at}");
        }
    }
}

#[test]
fn an_obj_has_its_materials_and_an_stl_the_same_triangles() {
    let folder = level();
    ["glb", "obj", "stl"].iter().for_each(|format| {
        _ = folder.succeed(&format!(
            "bake a.drum -o {format}/a.{format} --props=false --water=false --textures none"
        ))
    });
    let count = triangles(&folder, "glb/a.glb", &["Floor", "Walls", "Roof"]).len();
    let (models, _) = tobj::load_obj(folder.path("obj/a.obj"), &tobj::LoadOptions::default()).unwrap();
    assert_eq!(models.iter().map(|model| model.mesh.indices.len() / 3).sum::<usize>(), count);
    let stl = folder.read("stl/a.stl");
    assert!((stl.len() - 84).is_multiple_of(50) && ((stl.len() - 84) / 50).abs_diff(count) < count / 2);
    folder.succeed("convert a.drum -o a.obj");
    let materials = tobj::load_obj(folder.path("a.obj"), &tobj::LoadOptions::default()).unwrap().1.unwrap();
    let texture = materials.iter().find_map(|material| material.diffuse_texture.clone()).unwrap();
    assert!(image::open(folder.path(&texture)).unwrap().width() > 1000);
}

#[test]
fn a_preset_is_toml_as_any_editor_saves_it_and_flags_win_over_it() {
    let folder = level();
    folder.write("p.toml", "\u{feff}# Ours\r\ntarget = \"unity\"\r\nchunk-size = 64\r\nlods = 2.0\r\n");
    folder.succeed("bake a.drum -o out/a.glb --preset p.toml --lods 1");
    let options = &manifest(&folder, "out/a")["options"];
    assert_eq!(
        [&options["target"], &options["chunk_size"], &options["lods"]],
        [&json!("unity"), &json!(64), &json!(1)]
    );
    for (text, words) in [("lodz = 2", "'lodz'"), ("lods = 9", "'lods'"), ("lods = \n", "line 1")] {
        folder.write("p.toml", text);
        let ran = folder.run("bake a.drum -o b.glb --preset p.toml");
        assert!(ran.code != 0 && ran.err.contains("p.toml") && ran.err.contains(words), "{}", ran.err);
    }
}

#[test]
fn a_studio_s_step_runs_in_its_place() {
    let folder = level();
    folder.write(
        "ops/lib/ours.lua",
        "return { { name = 'rename', after = 'weld', run = function(chunk) chunk.mesh:rename({ Floor = 'Walkable' }) end },
          { name = 'flag', once = true, run = function(chunk)
            table.insert(chunk.parts, { mesh = new_mesh('Flag', { { 0, 0, 0 }, { 1, 0, 0 }, { 0, 0, 1 } }, { { 1, 2, 3 } }, { color = '#ff0000' }) }) end } }",
    );
    folder.succeed("bake a.drum -o a.glb --ops ops --steps ours");
    let steps = &manifest(&folder, "a")["steps"];
    assert_eq!([&steps[1]["name"], &steps[4]["name"]], ["rename", "flag"]);
    assert!(
        triangles(&folder, "a.glb", &["Walkable"]).len() > 100
            && triangles(&folder, "a.glb", &["Flag"]).len() == 1
    );
}

#[test]
fn a_bake_that_fails_or_is_killed_leaves_the_old_files_and_no_others() {
    let folder = level();
    folder.succeed("bake a.drum -o out/a.glb --chunks grid --chunk-size 64");
    let contents = || {
        files_in(&folder, "out")
            .into_iter()
            .map(|name| (folder.read(&format!("out/{name}")), name))
            .collect::<Vec<_>>()
    };
    let (before, words) = (
        contents(),
        "bake a.drum -o out/a.glb --chunks grid --chunk-size 64 --tolerance 1 --ops ops --steps late",
    );
    let late = |body: &str| {
        folder.write("ops/lib/late.lua", format!("return {{ {{ name = 'late', run = function(chunk) if chunk.key == '1_1' then {body} end end }} }}"))
    };
    late("error('no good')");
    folder.fail(words, 1, "no good");
    late("print('there') while true do end");
    let mut running = Running(
        folder.command().args(words.split(' ')).stdout(std::process::Stdio::piped()).spawn().unwrap(),
    );
    std::io::Read::read_exact(running.0.stdout.as_mut().unwrap(), &mut [0; 5]).unwrap();
    drop(running);
    folder.fail(
        "bake a.drum -o out/a.glb --lightmap --lightmap-size 16 --lightmap-method pack",
        1,
        "need a lightmap_size of",
    );
    std::fs::remove_file(folder.path("wedge.obj")).unwrap();
    folder.fail("bake a.drum -o out/a.glb", 1, "the mesh of the props 'wedge' cannot be read: wedge.obj");
    assert!(contents() == before);
}

/// Rises 1 in 8 to the east and 1 in 4 to the north, with a bend.
fn ramp(x: f64, y: f64) -> f64 {
    x / 8.0 + y / 4.0 + x * x / 1024.0
}

#[test]
fn heightmaps_have_each_engine_s_rows_and_bytes() {
    let folder = Folder::new();
    folder.save("a.drum", &made("terrain = gate.grid(2) ops.auto_paint(terrain, { rules = 'grass\\nsand: noise(20)\\nrock: noise(15, 1)\\ndirt: noise(9, 2)\\nsnow: noise(30, 3)' })
        terrain:deform(function(x, y) return 0, 0, x / 8 + y / 4 + x * x / 1024, function(dx, dy) return 0, 0, dx / 8 + dy / 4 + x * dx / 512 end end)"));
    let steps = |bytes: Vec<u8>| {
        bytes.as_chunks().0.iter().map(|&two| f64::from(u16::from_le_bytes(two))).collect::<Vec<_>>()
    };
    for (target, name, side) in [
        ("unity", "h.raw", 33),
        ("unreal", "h.png", 127),
        ("unreal", "h.r16", 127),
        ("godot", "h.exr", 40),
        ("gltf", "h.tif", 21),
    ] {
        let file = format!("{target}/{name}");
        folder.succeed(&format!("op bake_maps a.drum -o {file} --target {target} --size {side}"));
        let (facts, step) = (manifest(&folder, &file), 28.0 / 65535.0);
        assert_eq!([&facts["zmin"], &facts["zmax"]], [0, 28]);
        let heights: Vec<f64> = match name {
            "h.png" => image::open(folder.path(&file))
                .unwrap()
                .into_luma16()
                .iter()
                .map(|&own| f64::from(own) * step)
                .collect(),
            "h.exr" => {
                let image = exr::prelude::read_first_flat_layer_from_file(folder.path(&file)).unwrap();
                assert_eq!(image.layer_data.channel_data.list.len(), 3);
                image.layer_data.channel_data.list[2].sample_data.values_as_f32().map(f64::from).collect()
            }
            "h.tif" => match tiff::decoder::Decoder::new(std::io::Cursor::new(folder.read(&file)))
                .unwrap()
                .read_image()
                .unwrap()
            {
                tiff::decoder::DecodingResult::F32(values) => values.into_iter().map(f64::from).collect(),
                _ => panic!("not floats"),
            },
            _ => steps(folder.read(&file)).into_iter().map(|own| own * step).collect(),
        };
        assert_eq!(heights.len(), side * side);
        for (index, height) in heights.into_iter().enumerate() {
            let [x, y] = [index % side, index / side].map(|at| 64.0 * at as f64 / (side - 1) as f64);
            assert!(
                (height - ramp(x, if target == "unity" { y } else { 64.0 - y })).abs() <= step,
                "{file} {index}"
            );
        }
        let layers = facts["layers"].as_array().unwrap();
        let mut sums = vec![0; if target == "unity" { 32 * 32 } else { side * side }];
        for layer in layers {
            let picture = image::open(folder.path(&format!("{target}/{}", layer["file"].as_str().unwrap())))
                .unwrap()
                .into_rgba8();
            let channel = "rgba".find(layer["channel"].as_str().unwrap()).unwrap_or(0);
            sums.iter_mut().zip(picture.pixels()).for_each(|(sum, pixel)| *sum += u32::from(pixel[channel]));
        }
        assert!(layers.len() == 5 && sums.iter().all(|&sum| sum == 255));
    }
    folder.fail("op bake_maps a.drum -o h.png --target godot", 1, "godot takes a heightmap as .exr or .r16");
}

#[test]
fn the_editor_previews_and_bakes_while_editing_goes_on() {
    let folder = level();
    folder.write("ops/lib/spin.lua", "return { { name = 'spin', run = function() while true do end end } }");
    let open =
        Command::Open(drumlin::document::Inputs { files: vec![folder.path("a.drum")], ..Default::default() });
    let mut artist = Artist::at_work(folder, open);
    let until = |artist: &mut Artist, what, holds: fn(&drumlin::document::View) -> bool| {
        wait_for(what, || {
            artist.settle();
            holds(artist.app().view())
        })
    };
    let start = artist.terrain().clone();
    artist.find("bake for an engine");
    artist.click("Preview");
    until(&mut artist, "the preview", |view| view.baked.is_some());
    assert!(artist.sees("This preview has") && artist.terrain().same_data(&start));

    let mut worker = drumlin::document::Worker::start(artist.folder.host_options(), None, || {});
    crate::support::send(
        &mut worker,
        Command::Open(drumlin::document::Inputs {
            files: vec![artist.folder.path("a.drum")],
            ..Default::default()
        }),
    );
    let tool = |steps: &str| ToolUse {
        op: "bake".into(),
        params: [("steps".to_owned(), ParamValue::Text(steps.into()))].into(),
    };
    let view =
        crate::support::send(&mut worker, Command::Bake(tool("spin"), artist.folder.path("out/a.glb")));
    let edited =
        crate::support::send(&mut worker, Command::Run { op: "grid".into(), params: Default::default() });
    assert!(edited.baking.is_some() && !edited.terrain.same_data(&view.terrain));
    crate::support::wait(&worker, "the stop", |view| {
        view.baking.as_ref().inspect(|remote| _ = remote.stop()).is_none()
    });
    assert!(!artist.folder.path("out").exists());
    crate::support::send(&mut worker, Command::Bake(tool(""), artist.folder.path("out/a.glb")));
    crate::support::wait(&worker, "the files", |view| view.baking.is_none());
    assert_eq!(files_in(&artist.folder, "out"), ["a.glb", "a.manifest.json"]);
}

#[test]
fn water_keeps_its_own_material_whatever_its_name_and_a_zone_gets_a_name_that_windows_can_write() {
    let folder = Folder::new();
    folder
        .save("a.drum", &made("ops.grid(terrain, { zone = 'CON' }) ops.water(terrain, { name = 'Ground' })"));
    folder.succeed("convert a.drum -o a.glb");
    let glb = gltf::Gltf::open(folder.path("a.glb")).unwrap();
    let opacities: Vec<_> = glb
        .materials()
        .map(|own| (own.name().unwrap(), own.pbr_metallic_roughness().base_color_factor()[3]))
        .collect();
    assert_eq!(opacities, [("Ground", 1.0), ("Ground_2", 0.65)]);
    folder.succeed("convert a.drum -o out/{zone}.glb");
    assert_eq!(files_in(&folder, "out"), ["Shared.glb", "_CON.glb"]);
}

#[test]
fn a_prop_that_would_make_an_invalid_file_is_refused() {
    let folder = Folder::new();
    folder.succeed("op grid -o a.drum");
    let write = |node: &str, primitive: &str| {
        let text = r#"{ "asset": { "version": "2.0" }, "scenes": [{ "nodes": [0] }], "nodes": [{ "mesh": 0 NODE }], "meshes": [{ "primitives": [{ "attributes": { "POSITION": 0 } PRIMITIVE }] }],
            "accessors": [{ "bufferView": 0, "componentType": 5126, "type": "VEC3", "count": 3, "min": [0, 0, 0], "max": [1, 1, 0] }], "bufferViews": [{ "buffer": 0, "byteLength": 36 }],
            "buffers": [{ "byteLength": 36, "uri": "data:application/octet-stream;base64,AAAAAAAAAAAAAAAAAACAPwAAAAAAAAAAAAAAAAAAgD8AAAAA" }] }"#;
        folder.write("p.gltf", text.replace("NODE", node).replace("PRIMITIVE", primitive));
    };
    write("", "");
    folder.succeed("--threads 1 op props a.drum --file p.gltf --in-place");
    folder.succeed("bake a.drum -o a.glb");
    for (node, primitive, cause) in [
        (r#", "scale": [1, 1, 0]"#, "", "flattens"),
        ("", r#", "material": 5"#, "materials that is not there"),
    ] {
        write(node, primitive);
        folder.fail("bake a.drum -o a.glb", 1, cause);
    }
}

#[test]
fn moving_a_marker_repaints_the_chunks_of_a_format_that_holds_no_markers() {
    let folder = Folder::new();
    folder.succeed("op grid --width 2 --depth 2 -o a.drum");
    let colors = ["5,5", "60,60"].map(|at| {
        folder.succeed(&format!("op marker a.drum --name entrance --at {at} --in-place"));
        folder.succeed("bake a.drum -o a.obj --chunks grid --paint --paint-mode distance");
        folder.read("a_0_0.obj")
    });
    assert!(colors[0] != colors[1]);
}
