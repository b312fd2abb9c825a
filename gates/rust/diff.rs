//! `drumlin diff`.

use drumlin::terrain::Terrain;
use serde_json::{Value, json};

use crate::support::{Folder, assert_says, made, scripted};

const PAINT: &str = "local function repaint(patch, change)
      local p = require('drumlin.paint').read(terrain, patch) change(p) p:write()
    end ";
/// Four zones, with a chain of binds.
const WORLD: &str =
    "terrain = gate.sculpted(7) terrain:split({ s = { 9, 17 }, t = { 9, 10 } }) ops.cut_zones(terrain)";

fn diff(folder: &Folder, words: &str) -> Value {
    let ran = folder.run(&format!("diff {words} --json"));
    let found: Value = serde_json::from_str(&ran.out).expect(&ran.err);
    assert_eq!(ran.code, i32::from(found["same"] == false));
    found
}

/// As "moved 4, split 1".
fn counts(found: &Value) -> String {
    let counts = found["total"].as_object().unwrap().iter().filter(|(_, count)| count.as_u64() > Some(0));
    counts.map(|(name, count)| format!("{name} {count}")).collect::<Vec<_>>().join(", ")
}

/// The edit's result is `b.drum`, and `b/` if it is on the grid.
fn edited(before: &Terrain, edit: &str) -> Folder {
    let (folder, after) = (Folder::new(), scripted(before, &format!("{PAINT}{edit}")));
    folder.save("a.drum", before);
    folder.save("b.drum", &after);
    if after.zone_named("2_AB").is_some() {
        folder.save("b/{zone}.zone", &after);
    }
    folder
}

#[test]
fn a_document_is_the_same_as_its_exports() {
    let folder = edited(&made(WORLD), "");
    folder.succeed("convert a.drum -o a.bpt");
    for pair in ["a.drum b.drum", "a.drum b", "b a.drum", "a.drum a.bpt", "a.bpt b"] {
        assert_eq!(folder.succeed(&format!("diff {pair}")).out, "No difference.\n", "{pair}");
    }
    assert_says(counts(&diff(&folder, "a.drum b --tolerance 0")), "moved 54");
    folder.succeed("op freeze_zone a.drum --zone 3_AC -o frozen.drum");
    folder.succeed("convert frozen.drum -o thawed/{zone}.zone");
    folder.succeed("diff frozen.drum thawed");
    folder.save("lone.drum", &made("terrain = gate.sculpt(gate.bound(4))"));
    folder.succeed("convert lone.drum -o other.zone");
    folder.succeed("diff lone.drum other.zone");
}

#[test]
fn each_edit_is_told_alike_from_a_document_and_from_zones() {
    let world = made("terrain = gate.sculpted(7) ops.cut_zones(terrain)");
    // Patch 31 has four neighbours, all in 2_AB.
    let corner = "terrain:select('vertex', terrain:patch(31).vertices[1])";
    for (edit, expected) in [
        (format!("{corner} ops.move(terrain, {{ delta = {{ 0, 0, 3 }} }})").as_str(), "moved 4"),
        (&format!("{corner} ops.move(terrain, {{ delta = {{ 25, 20, 90 }} }})"), "moved 4"),
        ("terrain:split({ s = { 31 }, t = { 31 } })", "split 1, seams 4"),
        ("terrain:split({ s = { 31 } }) terrain:split({ s = { 31 } })", "split 1, seams 2"),
        (
            "terrain:split({ s = { 31 } }) repaint(50, function(p) p:set_tile(1, 1, 2, 9) end)",
            "split 1, tiles 1, seams 2",
        ),
        ("terrain:turn(31)", "turned 1"),
        ("terrain:turn(31) terrain:split({ t = { 31 } })", "split 1, turned 1, seams 2"),
        ("terrain:remove(31) terrain:drop_unused()", "removed 1, seams 4"),
        ("ops.grid(terrain, { width = 2, depth = 1, origin = { 500, -300, 0 }, zone = '2_AD' })", "added 2"),
        ("repaint(31, function(p) p:set_color(3, 3, 1, 200, 100) end)", "colors 1"),
        ("local b = terrain:read_paint(31) buffer.writeu8(b, 1, 6) terrain:write_paint(31, b)", "displace 1"),
        ("terrain:write_paint(31) terrain:set('patch', 31, { order_s = 8 })", "orders 1"),
        ("terrain:set('patch', 31, { zone = terrain:zone_named('2_AC') })", "zone 1"),
        ("terrain:set('edge', terrain:patch(31).edges[1], { no_smooth = true })", "flags 2"),
    ] {
        let folder = edited(&world, edit);
        for pair in ["a.drum b.drum", "a.drum b"] {
            assert_eq!(counts(&diff(&folder, pair)), expected, "{edit}: {pair}");
        }
    }
}

#[test]
fn a_move_has_its_distance_and_place_and_a_tolerance_hides_it() {
    let edit = "terrain:select('vertex', gate.vertex_at(terrain, 32, 64)) ops.move(terrain, { delta = { 3, 0, 4 } })";
    let folder = edited(&made("terrain = gate.grid(4)"), edit);
    assert_eq!(
        diff(&folder, "a.drum b.drum")["total"]["furthest"],
        json!({ "distance": 5.0, "position": [35.0, 64.0, 4.0] })
    );
    assert_says(
        folder.run("diff a.drum b.drum").out,
        "terrain  4 moved by up to 5.00 m at (35.0, 64.0, 4.0)",
    );
    folder.succeed("diff a.drum b.drum --tolerance 5.1");
    folder.fail("diff a.drum b.drum --tolerance nan", 2, "must be a number");
    folder.fail("diff a.drum missing.drum", 1, "missing.drum");
}

#[test]
fn a_split_lists_its_children_also_when_they_moved_or_are_seen_backwards() {
    let edit = "terrain:split({ s = { 5 }, t = { 5 } })
        terrain:select('vertex', gate.vertex_at(terrain, 48, 48)) ops.move(terrain, { delta = { 0, 0, 7 } })";
    let folder = edited(&made("terrain = gate.sculpted(3)"), edit);
    let found = diff(&folder, "a.drum b.drum");
    assert_eq!(counts(&found), "moved 1, split 1, seams 4");
    let split =
        found["patches"].as_array().unwrap().iter().find(|entry| entry["a"][0]["patch"] == 5).unwrap();
    let children: Value = split["b"].as_array().unwrap().iter().map(|child| child["patch"].clone()).collect();
    assert_eq!(children, json!([5, 10, 11, 12]));
    assert!((split["distance"].as_f64().unwrap() - 7.0).abs() < 1e-9);
    assert_eq!(counts(&diff(&folder, "b.drum a.drum")), "moved 1, joined 1, seams 4");
}

#[test]
fn a_terrain_that_was_moved_whole_is_found_again_in_its_zones() {
    let folder = edited(&made("terrain = gate.sculpted(7)"), "ops.cut_zones(terrain, { cell = '2_AB' })");
    assert_eq!(counts(&diff(&folder, "a.drum b")), "moved 49, zone 49");
}

#[test]
fn documents_differ_in_all_that_they_save() {
    let before = made("terrain = gate.sculpted(2) terrain:add_layer('bumps')");
    for (edit, words) in [
        ("terrain:add_layer('more')", "layer 'more' was added"),
        ("terrain:set_layer('bumps', { weight = 2 })", "layer 'bumps' has another weight"),
        ("terrain:activate_layer('bumps')", "another layer is active"),
        (
            "ops.move(terrain, { delta = { 0, 0, 1 } }) terrain:activate_layer('bumps')
            ops.move(terrain, { delta = { 0, 0, -1 } }) terrain:activate_layer()",
            "terrain  4 with other layers\n",
        ),
        ("ops.curve(terrain, { name = 'way', path = { { 1, 1 }, { 9, 9 } } })", "curve 'way' was added"),
        ("terrain:set_attribute('vertex', 1, 'mark', 2)", "1 with other attributes"),
        ("terrain:set_attribute('zone', 1, 'mark', 2)", "zone 'terrain'"),
        ("terrain:set('vertex', 1, { type = 'super' })", "1 with other flags"),
        ("terrain:set('patch', 2, { manual = true })", "1 with other flags"),
        ("repaint(1, function(p) p:set_color(0, 0, 2, 0, 0) end)", "1 with other colours"),
    ] {
        let ran = edited(&before, &format!("terrain:select_all('patch') {edit}")).run("diff a.drum b.drum");
        assert_eq!(ran.code, 1, "{edit}");
        assert_says(ran.out, words);
    }
    let (folder, mut unbanked) = (edited(&before, ""), before);
    unbanked.bank = drumlin::terrain::BankLink::Unknown;
    folder.save("b.drum", &unbanked);
    assert_eq!(diff(&folder, "a.drum b.drum")["others"], json!(["the tile bank is another"]));
}

#[test]
fn two_heightmaps_are_imported_alike() {
    let folder = Folder::new();
    folder.write("a/map.r8", [0; 9]);
    folder.write("b/map.r8", [51; 9]);
    let found = diff(&folder, "a/map.r8 b/map.r8 --height-range 0,10");
    assert!((found["total"]["furthest"]["distance"].as_f64().unwrap() - 2.0).abs() < 1e-3);
}

#[test]
fn a_big_world_fits_a_terminal() {
    let world = made("ops.grid(terrain, { width = 8, depth = 8, size = 160 }) ops.cut_zones(terrain)");
    let folder = edited(&world, "terrain:select_all('patch') ops.move(terrain, { delta = { 0, 0, 1 } })");
    let out = folder.run("diff a.drum b").out;
    assert_eq!(out.lines().count(), 32);
    assert_says(&out, "and 34 more zones");
    assert_says(&out, "64 patches in 64 zones: 64 moved");
    assert_eq!(diff(&folder, "a.drum b")["patches"].as_array().unwrap().len(), 64);
}

mod corpus {
    use super::*;
    use crate::corpus::{corpus, open, zone_files};

    #[test]
    #[ignore = "needs the corpus"]
    fn edited_real_zones_are_the_same_as_their_export() {
        let (folder, world) = (Folder::new(), open(&zone_files()));
        for (edit, change) in
            [("ops.noise(terrain)", "moved"), ("ops.release_links(terrain) ops.subdivide(terrain)", "split")]
        {
            let after = scripted(&world, &format!("terrain:select_all('patch') {edit}"));
            folder.save("b.drum", &after);
            folder.save("b/{zone}.zone", &after);
            assert_eq!(counts(&diff(&folder, "b.drum b")), "");
            let found = diff(&folder, &format!("{} b.drum", corpus("snowballs/zones").display()));
            assert_eq!([change, "added", "removed"].map(|key| &found["total"][key]), [732, 0, 0]);
        }
    }
}
