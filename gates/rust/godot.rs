//! What a bake for Godot writes beside its meshes, and how Godot itself takes it.

use std::process::Command;

use drumlin::terrain::Id;
use serde_json::{Value, json};

use crate::baking::{files_in, level};
use crate::readers::output_of;
use crate::support::{Folder, checkout};

/// As they are written in the file.
fn linked(folder: &Folder, file: &str) -> Vec<String> {
    let path = |line: &str| Some(line.split_once(" path=\"./")?.1.rsplit_once("\" id=")?.0.to_owned());
    folder.text(file).lines().filter_map(path).collect()
}

#[test]
fn the_scene_holds_each_chunk_once_and_follows_the_level() {
    let folder = level();
    folder.succeed("bake a.drum -o out/a.glb --target godot --chunk-size 64 --lods 2");
    let all = linked(&folder, "out/a_terrain.tscn");
    assert_eq!(
        all.join(" "),
        "a_terrain.gd a_terrain.tres a_0_0.glb a_0_1.glb a_1_0.glb a_1_1.glb a_Shared.glb"
    );
    assert_eq!(folder.text("out/a_terrain.tscn").matches("instance=").count(), 5);
    let on_disk = files_in(&folder, "out");
    assert!(all.iter().chain(&linked(&folder, "out/a_terrain.tres")).all(|file| on_disk.contains(file)));

    folder.succeed("bake a.drum -o out/a.glb --target godot --chunk-size 64 --lods 2 --zone 0_0");
    assert_eq!(linked(&folder, "out/a_terrain.tscn"), all);
    folder.succeed("bake a.drum -o out/a.glb --target godot --chunks none --textures none");
    assert_eq!(linked(&folder, "out/a_terrain.tscn"), ["a.glb"]);
}

#[test]
fn import_settings_are_written_once_and_are_then_the_user_s() {
    let folder = level();
    folder.succeed("bake a.drum -o out/a.glb --target godot --chunk-size 64");
    assert!(folder.text("out/a_0_1.glb.import").contains("force_disable_compression=true"));
    assert!(folder.text("out/a_textures/0_grass.png.import").contains("mipmaps/generate=true"));
    folder.write("out/a_0_1.glb.import", "mine");
    std::fs::remove_file(folder.path("out/a_1_1.glb.import")).unwrap();
    folder.succeed("bake a.drum -o out/a.glb --target godot --chunk-size 64 --tolerance 1");
    assert_eq!(folder.text("out/a_0_1.glb.import"), "mine");
    assert_eq!(folder.text("out/a_1_1.glb.import"), folder.text("out/a_0_0.glb.import"));
}

#[test]
#[ignore = "needs Godot 4 on the path"]
fn the_engine_loads_the_scene_with_its_material_and_colliders() {
    let folder = level();
    folder.write("project.godot", "config_version=5\n");
    folder.write("look.gd", std::fs::read(checkout("gates/readers/godot.gd")).unwrap());
    folder.succeed("bake a.drum -o out/é#1.glb --target godot --chunk-size 64 --tolerance 0.02");
    let place = folder.open("a.drum").shape().net(Id::at(15)).point(0.4, 0.7);
    for words in
        ["--import".to_owned(), format!("-s look.gd -- out/é#1_terrain.tscn {} {}", place.x, place.y)]
    {
        output_of(
            Command::new("godot").current_dir(folder.path("")).arg("--headless").args(words.split(' ')),
        );
    }
    let found: Value = serde_json::from_slice(&folder.read("found.json")).unwrap();
    for chunk in ["0_0", "0_1", "1_0", "1_1"] {
        let own = &found["meshes"][format!("é#1_{chunk}_Floor")];
        assert_eq!(own, &json!({ "has_layers": true, "is_rounded": false }), "{found}");
    }
    let meshes = found["meshes"].as_object().unwrap();
    let props: Vec<_> = meshes.iter().filter(|(name, _)| name.starts_with("wedge")).collect();
    assert!(!props.is_empty() && props.iter().all(|(_, prop)| prop["has_layers"] == false));
    assert!((found["height"].as_f64().unwrap() - place.z).abs() < 0.25, "{found} {place}");
}
