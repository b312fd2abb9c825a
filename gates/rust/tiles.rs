//! Tile landscapes: their files, and the builder in the editor.

use std::cell::RefCell;
use std::rc::Rc;

use drumlin::document::{Command, Inputs};
use drumlin::script::{Event, FailureKind, Host, HostOptions, ParamValue};
use drumlin::terrain::{Attribute, Element, Id, Level, Lookup, Role, Terrain};
use egui::{Key, Modifiers, PointerButton};
use egui_kittest::kittest::Queryable;
use glam::{DVec3, dvec3};
use serde_json::Value;

use crate::corpus::corpus;
use crate::editor::Artist;
use crate::support::{Folder, assert_says, checkout, made};

const BOXES: &str = include_str!("../fixtures/boxes.json");
const SCENE: &str = r#"{
  "characteristics": { "name": "a", "title": "b", "description": "c", "scene_uom_system": "METRIC", "scene_distance_uom": "METER" },
  "landscape": "maps\\boxes.json",
  "landscape_transformation": { "translation": [10, 20, 30], "rotation": [90, 90, 0], "scale": [2, 1, 1] },
  "camera": { "position": [0, 100, 100], "target": [0, 0, 0], "vertical_field_of_view": 50, "near_plane": 1, "far_plane": 99 },
  "agents": [{ "id": 7, "definition": "none.json", "location": [10, 0, 20], "facing": [0, 0, 1] }]
}"#;

fn import(host: &Host, file: &std::path::Path) -> Result<drumlin::script::Outcome, drumlin::script::Failure> {
    let params = [("file".to_owned(), ParamValue::Text(file.to_string_lossy().into_owned()))].into();
    host.run_op("import_tiles", &Terrain::default(), &params)
}

fn tile_count(terrain: &Terrain) -> usize {
    let names = terrain.attributes.values(Level::Patch, "tile").map(|(_, name)| format!("{name:?}"));
    drumlin::terrain::sorted(names).len()
}

/// By Python's validator, which shares no code with ours.
#[track_caller]
fn assert_fits(file: &std::path::Path, schema: &std::path::Path) {
    let script = "import json, jsonschema, sys; jsonschema.validate(*(json.load(open(name, 'rb')) for name in sys.argv[1:]))";
    let output = std::process::Command::new("/usr/bin/python3")
        .args(["-c", script])
        .args([file, schema])
        .output()
        .unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
}

#[test]
fn a_lookup_agrees_with_a_scan_whichever_snapshot_it_is_asked_about() {
    let (mut random, mut lookup) = (fastrand::Rng::with_seed(1), Lookup::default());
    let mut versions = vec![made("ops.grid(terrain, { width = 12, depth = 12 })")];
    for _ in 0..500 {
        let mut terrain = random.choice(&versions).unwrap().clone();
        for _ in 0..random.u8(..30) {
            let value = random.choice([
                None,
                Some(Attribute::Number(1.0)),
                Some(Attribute::Text("a".into())),
                Some(Attribute::Text("b".into())),
            ]);
            terrain
                .set_attribute(
                    Element { level: Level::Patch, number: random.u32(1..=144) },
                    "name",
                    value.unwrap(),
                )
                .unwrap();
        }
        let scanned = terrain
            .attributes
            .values(Level::Patch, "name")
            .filter(|(_, value)| **value == Attribute::Text("a".into()));
        assert_eq!(
            lookup.find(&terrain, Level::Patch, "name", "a"),
            scanned.map(|(number, _)| number).collect::<Vec<_>>()
        );
        versions.push(terrain);
    }
}

#[test]
fn a_landscape_is_written_as_it_was_read_however_it_was_saved() {
    let folder = Folder::new();
    let utf16: Vec<u8> = format!("\u{feff}{BOXES}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let windows = format!("\u{feff}{}", BOXES.replace('\n', "\r\n")).into_bytes();
    let decimals = BOXES.replace(", 1, -2, 3]", ".0, 1.0, -2e0, 3.00]").replace("[0,", "[-0.0,").into_bytes();
    for bytes in [BOXES.into(), utf16, windows, decimals] {
        folder.write("In.JSON", bytes);
        folder.succeed("convert In.JSON -o a.drum");
        folder.succeed("convert a.drum -o out.json");
        assert_eq!(folder.text("out.json"), BOXES);
    }
    folder.fail("convert In.JSON -o In.JSON", 1, "one of the inputs");
    folder
        .write("save.lua", "ops.add_tile(terrain, { width = 3, depth = 2 }) files.save(terrain, 'new.json')");
    assert_says(folder.succeed("run save.lua").err, "Left out of this format: materials");
    assert_fits(&folder.path("new.json"), &checkout("assets/schemas/landscape.json"));
    folder.fail("op maze -o maze.json", 1, "the tile at (0, 0) has a wall");
    assert!(!folder.path("maze.json").exists());
}

#[test]
fn a_bad_landscape_names_its_file_and_the_place() {
    let folder = Folder::new();
    for (from, to, cause) in [
        ("[22, 1, -2, 11]", "[6, 1.0, -2, 3]", "tiles[11] repeats tiles[3]: [6, 1, -2, 3]"),
        ("-2, 11]", "-2, 12]", "tiles[11][3]: 12 is greater than"),
        ("-2, 11]", "-2]", "tiles[11]: [22,1,-2] has less than 4"),
        ("[22,", "[22.5,", "tiles[11][0]: 22.5 is not of type"),
        ("[22,", "[1e300,", "tiles[11][0]: 1e+300 is greater than"),
        ("[22,", "[1e999,", "number out of range at line 31"),
        ("[22,", "[9999999,", "tiles[11] lies over"),
        ("\"tile_width\": 2", "\"tile_width\": 0", "characteristics.tile_width: 0 is less than or equal"),
        ("\"tile_width\": 2", "\"tile_width\": 1e-30", "characteristics.tile_width comes to"),
        ("\"FEET\"", "\"CUBIT\"", "characteristics.tile_size_uom: \"CUBIT\" is not one of"),
        ("\"tile_width\": 2,", "", "characteristics: \"tile_width\" is a required"),
        ("\"tile_width\": 2,", "\"tile_depth\": 2,", "the key 'tile_depth' is given twice at line 8"),
        ("11]\n", "11],\n", "trailing comma at line 32"),
        ("null", &"[".repeat(100_000), "recursion limit"),
        (BOXES, "[1]", "[1] is not of type \"object\""),
    ] {
        let text = BOXES.replace(from, to);
        folder.write(
            "bad.json",
            if to.contains("9999999") { text.replace("FEET\"", "MILE\"") } else { text }
                .replace("[0, 1,", "[0, 0,"),
        );
        let ran = folder.run("convert bad.json -o out.drum");
        assert_says(&ran.err, cause);
        assert!(ran.code == 1 && ran.err.contains("bad.json: ") && !folder.path("out.drum").exists());
    }
    folder.fail("convert none.json -o out.drum", 1, "none.json: ");
    let host = Host::new(&HostOptions::default()).unwrap();
    for length in 0..BOXES.len() - 1 {
        let failure = import(&host, &folder.write("cut.json", &BOXES.as_bytes()[..length])).unwrap_err();
        assert!(failure.kind == FailureKind::Refused && failure.message.contains("cut off"), "{failure}");
    }
}

#[test]
fn a_scene_is_loaded_step_by_step_with_its_transform_camera_and_agents() {
    let (folder, host, steps) =
        (Folder::new(), Host::new(&HostOptions::default()).unwrap(), Rc::new(RefCell::new(Vec::new())));
    let theirs = steps.clone();
    host.listen(move |event| {
        if let Event::Step(fraction, text) = event {
            theirs.borrow_mut().push((fraction, text.to_owned()))
        }
    });
    folder.write("maps/boxes.json", BOXES);
    let outcome = import(&host, &folder.write("scene.json", SCENE)).unwrap();
    assert_eq!(outcome.reports, ["'boxes' has 12 tiles."]);
    let steps = steps.take();
    assert!(steps.is_sorted_by(|a, b| a.0 < b.0) && steps.len() == 8 && steps[7].0 == 1.0);
    assert_eq!(
        [&steps[0].1, &steps[2].1, &steps[6].1],
        ["Reading the scene", "Validating", "Finishing the scene"]
    );
    // The middle of the floor tile is (13, 3, -8.25) feet. Scaled it is (26, 3, -8.25), turned about y
    // (-8.25, 3, -26), about x (-8.25, 26, 3), and moved (1.75, 46, 33).
    let middle = outcome.terrain.shape().net(Id::at(4)).point(0.5, 0.5);
    assert!(middle.distance(dvec3(1.75, -33.0, 46.0) * 0.3048) < 1e-9, "{middle}");
    let place = |name: &str| {
        outcome.terrain.objects().iter().find(|object| object.name == name).unwrap().position / 0.3048
    };
    assert!(
        place("Start").distance(dvec3(0.0, -100.0, 100.0))
            + place("agent 7").distance(dvec3(10.0, -20.0, 0.0))
            < 1e-9
    );

    let toml = "[simulation.ui]\r\ntitle = 'x'\r\n[scene]\r\ncell_size = [20, 20]\r\n";
    assert_says(&import(&host, &folder.write("flat.toml", toml)).unwrap().reports[0], "no tiles");
    let named = import(
        &host,
        &folder.write("maps/named.toml", format!("\u{feff}{toml}landscape = '/else/where/boxes.json'")),
    )
    .unwrap();
    assert!(tile_count(&named.terrain) == 12 && named.reports[0].contains("is not where it says"));
    for (name, text, cause) in [
        ("a.toml", format!("{toml}cell_size = 1"), "a.toml: duplicate key at line 5"),
        ("a.toml", format!("{toml}landscape = 3"), "a.toml: scene.landscape: 3 is not of type"),
        ("a.json", SCENE.replace("boxes", "none"), "a.json: landscape: there is no file"),
        ("a.json", SCENE.replace("[2, 1, 1]", "[2, 0, 1]"), "would flatten"),
        ("a.json", SCENE.replace("[0, 100, 100]", "[0, 0, 0]"), "looks nowhere"),
        ("a.json", SCENE.replace("\"near_plane\": 1,", ""), "a.json: camera: \"near_plane\" is a required"),
    ] {
        assert_says(import(&host, &folder.write(name, text)).unwrap_err(), cause);
    }
}

#[test]
fn a_hexagon_island_with_a_hole_and_walls_is_built_by_mouse() {
    let mut artist = Artist::at_work(Folder::new(), Command::NewLandscape);
    artist.click("Hexagon");
    let center = |q: f64, r: f64| dvec3(3f64.sqrt() * (q + r / 2.0), 1.5 * r, 0.0);
    let drag = |artist: &mut Artist, from: DVec3, to: DVec3| {
        artist.drag(PointerButton::Primary, Modifiers::NONE, artist.at(from), artist.at(to))
    };
    for (r, first, last) in [(-1.0, 0.0, 1.0), (0.0, -1.0, 1.0), (1.0, -1.0, 0.0)] {
        drag(&mut artist, center(first, r), center(last, r));
    }
    artist.click_on(Modifiers::COMMAND, DVec3::ZERO);
    assert_eq!(
        [tile_count(artist.terrain()), artist.terrain().patches.len(), artist.terrain().objects().len()],
        [6, 18, 1]
    );
    artist.find("Wall");
    let corner = |x: f64, y: f64| center(1.0, 0.0) + dvec3(x, y, 0.0);
    drag(&mut artist, corner(0.8, -0.45), corner(0.8, 0.45));
    assert_eq!(artist.terrain().patches.len(), 18 + 8);

    artist.press(Modifiers::NONE, Key::Escape);
    artist.click_on(Modifiers::NONE, corner(0.0, -0.4));
    assert_eq!(artist.selected().len(), 3);
    let at = artist.at(corner(0.0, -0.4));
    artist.drag(PointerButton::Secondary, Modifiers::NONE, at, at);
    artist.harness.get_all_by_label_contains("Delete tiles").last().unwrap().click();
    artist.settle();
    assert_eq!(artist.terrain().patches.len(), 15);
    artist.press(Modifiers::COMMAND, Key::Z);
    assert_eq!(artist.terrain().patches.len(), 26);
}

#[test]
fn the_editor_opens_a_scene_through_its_camera_and_keeps_its_document_if_a_file_is_bad() {
    let folder = Folder::new();
    let open = |file| Command::Open(Inputs { files: vec![file], ..Inputs::default() });
    folder.write("maps/boxes.json", BOXES);
    let (scene, bad) = (folder.write("scene.json", SCENE), folder.write("bad.json", &BOXES[..99]));
    let mut artist = Artist::at_work(folder, open(scene));
    assert!(artist.app().eye().distance(dvec3(0.0, -30.48, 30.48)) < 1e-9);
    artist.press(Modifiers::COMMAND, Key::O);
    artist.enter(&bad.to_string_lossy());
    artist.click("Don't save");
    assert!(artist.sees("cut off") && tile_count(artist.terrain()) == 12);
}

mod corpus {
    use super::*;

    #[test]
    #[ignore = "needs the corpus"]
    fn real_landscapes_have_their_counts_and_are_written_back_equal() {
        let (folder, host) = (Folder::new(), Host::new(&HostOptions::default()).unwrap());
        // Tiles, corners, edges, edges with two tiles, and those of them that face opposite ways.
        for (name, [tiles, corners, edges, shared, opposed]) in [
            ("landscape", [7, 17, 23, 5, 0]),
            ("landscape_example", [7, 19, 25, 3, 1]),
            ("every_tile_orientation", [12, 40, 44, 4, 0]),
            ("ramps", [48, 65, 112, 80, 0]),
            ("random_tiles", [80, 162, 233, 87, 0]),
        ] {
            let file = corpus(&format!("tiles/{name}.json"));
            let terrain = import(&host, &file).unwrap().terrain;
            let joined = terrain.edges.iter().filter(|(_, edge)| edge.role() != Role::Open).count();
            assert_eq!(
                [terrain.patches.len(), terrain.vertices.len(), terrain.edges.len(), joined],
                [tiles, corners, edges + opposed, shared - opposed],
                "{name}"
            );
            host.export(&terrain, &folder.path("out.json"), &Default::default(), &Default::default())
                .unwrap();
            let values = [folder.path("out.json"), file]
                .map(|file| serde_json::from_slice::<Value>(&std::fs::read(file).unwrap()).unwrap());
            assert_eq!(values[0], values[1]);
            assert_fits(&folder.path("out.json"), &corpus("tiles/landscape.schema.json"));
        }
        let scene = import(&host, &corpus("tiles/scene.json")).unwrap();
        assert_eq!([tile_count(&scene.terrain), scene.reports.len()], [48, 4]);
        assert_says(&import(&host, &corpus("tiles/scene.toml")).unwrap().reports[0], "no tiles");
        assert_says(
            import(&host, &corpus("tiles/template_landscape.json")).unwrap_err(),
            "template_landscape.json: ",
        );
        let whole = std::fs::read(corpus("tiles/ramps.json")).unwrap();
        for length in 0..whole.trim_ascii_end().len() {
            assert_says(import(&host, &folder.write("cut.json", &whole[..length])).unwrap_err(), "cut off");
        }
    }
}
