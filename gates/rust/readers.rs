//! What a bake writes, as Khronos's validator and Blender read it. `.ci/run` installs both.

use std::path::PathBuf;
use std::process::Command;

use glam::DVec3;
use serde_json::Value;

use crate::baking::{EVERY_STEP, files_in, level, manifest};
use crate::support::{Folder, checkout, made};

fn readers(path: &str) -> PathBuf {
    PathBuf::from(std::env::var_os("DRUMLIN_READERS").expect("DRUMLIN_READERS names the readers")).join(path)
}

pub fn output_of(command: &mut Command) -> String {
    let output = command.output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

fn meshes_in(folder: &Folder, name: &str) -> Vec<String> {
    files_in(folder, name)
        .into_iter()
        .filter(|file| file.ends_with(".glb"))
        .map(|file| format!("{name}/{file}"))
        .collect()
}

fn errors_in(folder: &Folder, files: &[String]) -> String {
    assert!(!files.is_empty());
    let script = checkout("gates/readers/validate.js");
    output_of(
        Command::new("node")
            .env("NODE_PATH", readers("node_modules"))
            .current_dir(folder.path(""))
            .arg(script)
            .args(files),
    )
}

/// By object, what Blender found.
fn imported(folder: &Folder, words: &str) -> Value {
    let script = checkout("gates/readers/blender.py");
    output_of(
        Command::new(readers("bin/python"))
            .current_dir(folder.path(""))
            .arg(script)
            .arg("found.json")
            .args(words.split(' ')),
    );
    serde_json::from_slice(&folder.read("found.json")).unwrap()
}

fn point(value: &Value) -> DVec3 {
    DVec3::from(serde_json::from_value::<[f64; 3]>(value.clone()).unwrap())
}

/// With every step on, it has no error, and Blender finds each chunk's triangles where the manifest says.
fn assert_read_whole(folder: &Folder, inputs: &str) {
    folder.succeed(&format!("bake {inputs} -o whole/a.glb {EVERY_STEP} --lightmap-size 2048"));
    let files = meshes_in(folder, "whole");
    assert_eq!(errors_in(folder, &files), "");
    let (found, manifest) = (imported(folder, &files.join(" ")), manifest(folder, "whole/a"));
    for chunk in manifest["chunks"].as_array().unwrap().iter().filter(|chunk| chunk["triangles"].is_number())
    {
        let own = &found[chunk["objects"][0]["name"].as_str().unwrap()];
        assert!(
            ["low", "high"].iter().all(|end| point(&own[end]).abs_diff_eq(point(&chunk[end]), 2e-3)),
            "{own} {chunk}"
        );
        assert!(
            own["triangles"] == chunk["triangles"] && own["uvs"] == 2 && own["colors"] == 1,
            "{own} {chunk}"
        );
    }
}

#[test]
#[ignore = "needs the readers"]
fn the_validator_finds_no_error_in_any_kind_of_output() {
    let folder = level();
    folder.succeed(
        "bake a.drum -o prop.glb --chunks grid --zone 0_0 --texel-density 1 --tolerance 5 --props=false",
    );
    folder.succeed("op props a.drum --file prop_0_0.glb --scale 0.01 --density 0.001 --in-place");
    folder.succeed("op maze --width 3 --depth 3 -o maze.drum");
    let cases = [
        "a.drum",
        "a.drum --textures none --instancing gpu --lods 3",
        "a.drum --target godot --paint --paint-mode blend --lightmap --lightmap-method pack",
        "a.drum --target unity --lods 2 --paint --paint-mode distance",
        "a.drum --target unreal --textures baked --merge-colliders",
        "maze.drum --target unreal --paint --paint-mode path ",
    ];
    for (number, case) in cases.iter().enumerate() {
        folder.succeed(&format!("bake {case} -o out/{number}/é#%.glb"));
    }
    assert_eq!(errors_in(&folder, &meshes_in(&folder, "out")), "");
    let broken = String::from_utf8_lossy(&folder.read("prop_0_0.glb")).find("VEC3").unwrap();
    let mut bytes = folder.read("prop_0_0.glb");
    bytes[broken..][..4].copy_from_slice(b"VEC9");
    folder.write("broken.glb", bytes);
    assert_ne!(errors_in(&folder, &["broken.glb".into()]), "");
}

#[test]
#[ignore = "needs the readers"]
fn blender_finds_the_size_the_axes_and_the_facing() {
    let folder = Folder::new();
    folder.save("a.drum", &made("ops.grid(terrain, { width = 2, depth = 1, origin = { 10, 20, 3 } }) terrain:displace(function(x) return 0, 0, (x - 10) / 8 end)"));
    for (format, name) in [("glb", "a_Floor"), ("obj", "a_Floor"), ("stl", "a")] {
        folder.succeed(&format!("convert a.drum -o a.{format}"));
        let found = &imported(&folder, &format!("a.{format}"))[name];
        for (key, expected) in
            [("low", [10.0, 20.0, 3.0]), ("high", [74.0, 52.0, 11.0]), ("facing", [-256.0, 0.0, 2048.0])]
        {
            assert!(point(&found[key]).abs_diff_eq(expected.into(), 1e-2), "{format} {found}");
        }
    }
}

#[test]
#[ignore = "needs the readers"]
fn a_letter_on_the_ground_is_the_same_in_blender_s_picture_and_in_ours() {
    let folder = Folder::new();
    let script = "terrain = gate.grid(2) ops.noise(terrain, { amplitude = 1 }) ops.turn(terrain) ops.fill_tiles(terrain, { set = 'grass' })
        ops.paint_tiles(terrain, { set = 'snow', size = 2, path = { { { 15, 9 }, { 15, 55 }, { 51, 55 } }, { { 15, 33 }, { 39, 33 } } } })
        ops.paint_color(terrain, { color = '#ff0000', radius = 7, hardness = 1, path = { 51, 55 } })";
    folder.save("a.drum", &made(script));
    folder.write("top.lua", "local scene = require('drumlin.scene')
        files.save(scene.draw(scene.terrain(terrain, { lit = false }), { size = { 128, 128 }, camera = { eye = { 32, 32, 99 }, target = { 32, 32, 0 }, span = 64 } }), 'ours.png')");
    folder.succeed("run top.lua a.drum");
    let coarse =
        |name: &str| image::imageops::thumbnail(&image::open(folder.path(name)).unwrap().into_rgb8(), 32, 32);
    let difference = |a: &image::RgbImage, b: &image::RgbImage| {
        a.iter().zip(b.iter()).map(|(a, b)| f64::from(a.abs_diff(*b))).sum::<f64>() / a.len() as f64
    };
    let ours = coarse("ours.png");
    assert!(ours[(7, 26)][2] > 180 && ours[(24, 26)][2] < 120);
    for format in ["glb", "obj"] {
        folder.succeed(&format!("convert a.drum -o a.{format}"));
        imported(&folder, &format!("a.{format} --picture theirs.png --from-above"));
        let theirs = coarse("theirs.png");
        let (right, mirrored) =
            (difference(&ours, &theirs), difference(&ours, &image::imageops::flip_horizontal(&theirs)));
        assert!(right < 12.0 && mirrored > 2.0 * right, "{format} {right} {mirrored}");
        // Blender's material for an OBJ leaves vertex colours out.
        assert!(format == "obj" || theirs[(25, 4)][0] > 180 && theirs[(25, 4)][1] < 90);
    }
}

#[test]
#[ignore = "needs the readers"]
fn the_demo_and_a_maze_pass_both_with_every_step_on() {
    for (make, flags) in [
        (
            format!("run {}", checkout("assets/demo.lua").display()),
            " --chunks grid --chunk-size 400 --texture-budget 4 --tolerance 0.2",
        ),
        ("op maze --floors 2".to_owned(), ""),
    ] {
        let folder = Folder::new();
        folder.succeed(&format!("{make} -o a.drum"));
        assert_read_whole(&folder, &format!("a.drum{flags}"));
    }
}

mod corpus {
    use super::*;
    use crate::corpus::corpus;

    #[test]
    #[ignore = "needs the corpus and the readers"]
    fn real_zones_pass_both_with_every_step_on() {
        let inputs = format!(
            "{} --chunks zone --texture-budget 4 --tolerance 0.2",
            corpus("snowballs/zones").display()
        );
        assert_read_whole(&Folder::new(), &inputs);
    }
}
