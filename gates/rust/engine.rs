//! Zones made for the engine: their light, what is refused, and writing only what changed.

use drumlin::files::{self, ExportOptions};
use drumlin::formats::nel::Light;
use drumlin::terrain::{Id, PatchId, Terrain};

use crate::support::{Folder, assert_says, made, scripted};

/// 7 x 7 patches, as zones 2_AB, 2_AC, 3_AB and 3_AC.
const CUT: &str = "terrain = gate.sculpted(7) ops.cut_zones(terrain) ";
/// A vertex well inside 2_AB.
const RAISE: &str =
    "terrain:select('vertex', gate.vertex_at(terrain, 224, -224)) ops.move(terrain, { delta = { 0, 0, 5 } })";

fn patch(number: u32) -> PatchId {
    Id::new(number).unwrap()
}

#[track_caller]
fn assert_refused(terrain: &Terrain, path: &str, words: &str) {
    let folder = Folder::new();
    let error = files::export(terrain, &folder.path(path), &ExportOptions::default()).unwrap_err();
    assert_says(&error, words);
    assert_says(&error, "cut_zones");
    assert_eq!(std::fs::read_dir(folder.path("")).unwrap().count(), 0);
}

#[test]
fn plain_sun_is_200_times_the_upward_part_of_the_normal() {
    for (degrees, expected) in [(0, 200), (60, 100), (120, 0)] {
        let terrain = made(&format!(
            "terrain = gate.grid(1) ops.rotate(terrain, {{ angle = {degrees}, axis = {{ 1, 0, 0 }} }})"
        ));
        assert_eq!(Light::default().lumels(&terrain, patch(1)), [expected; 64 * 64]);
    }
    // The controls 0, 0, 32/3, 32 make z = x² / 32, whose slope is x / 16.
    let trough = made(
        "terrain = gate.grid(1) terrain:set('patch', 1, { order_t = 4 })
        terrain:displace(function(x) return 0, 0, x > 30 and 32 or x > 20 and 32 / 3 or 0 end)",
    );
    let lumels = Light::default().lumels(&trough, patch(1));
    assert_eq!(lumels.len(), 64 * 16);
    for (index, lumel) in lumels.into_iter().enumerate() {
        let slope = ((index % 64) as f64 + 0.5) / 2.0 / 16.0;
        assert!((f64::from(lumel) - 200.0 / slope.hypot(1.0)).abs() < 2.0, "{index}: {lumel}");
    }
}

/// One patch of 2 x 2 tiles, with all that NeL's lighter adds to a zone, and those bytes.
fn lit_zone() -> (Folder, Vec<u8>, Vec<u8>) {
    let folder = Folder::new();
    let source = "terrain = gate.grid(1) terrain:set('patch', 1, { order_s = 2, order_t = 2 })";
    folder.save("a.zone", &made(source));
    let mut bytes = folder.read("a.zone");
    let at = bytes.windows(32).position(|run| run == [200, 200, 0, 0, 0, 0, 0, 0].repeat(4)).unwrap();
    // Lumels; noise rotation, smooth corners and edges; influences.
    let baked =
        [&[77, 3, 0, 0, 0, 0, 0, 1].repeat(4)[..], &[2, 0b101, 0b10100, 4, 0, 0, 0], &[0, 255, 9].repeat(4)]
            .concat();
    bytes[at..at + baked.len()].copy_from_slice(&baked);
    // The first tile is under water. Before it: a header of 60 bytes, a version, 16 points and a count.
    bytes[60 + 1 + 96 + 4 + 1] |= 0x20;
    let lights = [&[1, 1, 0, 0, 0, 0, 0][..], &[7; 32], &[0; 4], &[8; 12], &[0; 4]].concat();
    bytes.splice(bytes.len() - 9.., lights.clone());
    folder.write("a.zone", bytes);
    (folder, baked, lights)
}

fn holds(bytes: &[u8], run: &[u8]) -> bool {
    bytes.windows(run.len()).any(|window| window == run)
}

#[test]
fn a_repainted_patch_keeps_all_that_was_baked_and_a_moved_one_only_the_lights() {
    let (folder, baked, lights) = lit_zone();
    let repaint = "local p = require('drumlin.paint').read(terrain, 1) p:set_tile(0, 0, 1, 5, 1) p:write()";
    folder.write("repaint.lua", repaint);
    assert!(!folder.succeed("run repaint.lua a.zone -o b.zone").err.contains("Light again"));
    let bytes = folder.read("b.zone");
    assert!(holds(&bytes, &baked) && bytes.ends_with(&lights));
    assert_eq!(bytes[161..165], [1, 0x20, 5, 0]);

    assert_says(folder.succeed("op move a.zone --delta 0,0,1 -o c.zone").err, "Light again: a.");
    let bytes = folder.read("c.zone");
    assert!(holds(&bytes, &[255, 255, 0].repeat(4)) && bytes.ends_with(&lights));
    assert!(holds(&bytes, &[200, 200, 0, 0, 0, 0, 0, 0].repeat(4)));
}

#[test]
fn one_light_follows_edits_and_other_files() {
    let (folder, ..) = lit_zone();
    let (mut light, lit) = (Light::default(), folder.open("a.zone"));
    let filed = light.lumels(&lit, patch(1));
    assert_eq!((filed.len(), filed[0], filed[3 * 8 + 3], filed[63]), (64, 77, 3, 3));
    let moved = scripted(&lit, "terrain:select_all('patch') ops.move(terrain, { delta = { 0, 0, 1 } })");
    assert_eq!(light.lumels(&moved, patch(1)), [200; 64]);
    assert_eq!(light.lumels(&lit, patch(1)), filed);
    folder.save("b.zone", &moved);
    let back = scripted(
        &folder.open("b.zone"),
        "terrain:select_all('patch') ops.move(terrain, { delta = { 0, 0, -1 } })",
    );
    folder.save("c.zone", &back);
    assert_eq!(light.lumels(&folder.open("c.zone"), patch(1)), [200; 64]);
}

#[test]
fn the_export_lists_the_zones_with_new_or_changed_patches_and_writes_what_light_shows() {
    let (folder, terrain) = (Folder::new(), made(CUT));
    folder.save("a.drum", &terrain);
    assert_says(
        folder.succeed("convert a.drum -o a/{zone}.zonew").err,
        "Light again: 2_AB, 2_AC, 3_AB, 3_AC.",
    );
    let first =
        terrain.patches.ids().find(|&id| terrain.zones[terrain.patches[id].zone()].name == "2_AB").unwrap();
    assert_eq!(
        Light::default().lumels(&folder.open("a"), patch(1)),
        Light::default().lumels(&terrain, first)
    );
    folder.write("raise.lua", format!("local gate = require('drumlin.gate') {RAISE}"));
    assert_says(folder.succeed("run raise.lua a -o b/{zone}.zonew").err, "Light again: 2_AB.");
    let handed = folder.succeed("op move_to_zone a --select patch:5 --target 2_AC -o c/{zone}.zonew");
    assert!(!handed.err.contains("Light again"));
}

#[test]
fn a_zone_that_the_game_would_not_find_is_refused_by_name() {
    let named =
        |name: &str| made(&format!("terrain = gate.grid(2) terrain:set('zone', 1, {{ name = '{name}' }})"));
    assert_refused(&named("hill"), "{zone}.zone", "zone 'hill' has no cell");
    assert_refused(&named("300_AA"), "{zone}.zone", "300_AA is off the grid");
    assert_refused(&named("5_ZZ"), "{zone}.zone", "5_ZZ is off the grid");
    // The cell begins at x = 1920.
    assert_refused(&named("5_AM"), "{zone}.zone", "zone '5_AM' has ground 1920 m outside");
    let two = "ops.grid(terrain, { width = 1, depth = 1, zone = '1_AA' }) ops.grid(terrain, { width = 1, depth = 1, zone = '1_AB' })";
    assert_refused(&made(two), "{zone}.zone", "zone '1_AA' would have id 0");
    let dense = made("ops.grid(terrain, { width = 256, depth = 256, size = 0.5, zone = '1_AA' })");
    assert_refused(&dense, "a.zone", "zone '1_AA': it has 65536 patches");
}

#[test]
fn a_lone_zone_goes_to_any_file_name_and_can_be_given_a_cell_later() {
    let folder = Folder::new();
    folder.save("a.drum", &made("terrain = gate.sculpted(2)"));
    assert_says(folder.succeed("convert a.drum -o a.zone").err, "Zone 'terrain' has no cell");
    assert_says(folder.succeed("convert a.drum -o 5_AM.zone").err, "outside cell 5_AM");
    folder.fail("convert a.zone -o out/{zone}.zone", 1, "zone 'a' has no cell");
    folder.succeed("op cut_zones a.zone -o out/{zone}.zone");
    assert_eq!(folder.read("out/2_AB.zone")[5..7], [1, 1]);
    folder.write("renamed.zone", folder.read("out/2_AB.zone"));
    folder.succeed("convert renamed.zone -o again/{zone}.zone");
}

#[test]
fn only_changed_zones_are_written_and_no_stale_file_stays() {
    let folder = Folder::new();
    let write = |terrain: &Terrain, into: &str| {
        let options = ExportOptions { only_changed: true, ..ExportOptions::default() };
        let report =
            files::export(terrain, &folder.path(&format!("{into}/{{zone}}.zonew")), &options).unwrap();
        let names: Vec<_> =
            report.files.iter().map(|file| file.file_stem().unwrap().to_str().unwrap()).collect();
        assert_says(report.notes.concat(), &format!("Left out {} zone", 4 - names.len()));
        names.join(" ")
    };
    let new = made(CUT);
    assert_eq!(write(&new, "a"), "2_AB 2_AC 3_AB 3_AC");
    assert_eq!(write(&new, "a"), "");
    let imported = folder.open("a");
    assert_eq!(write(&scripted(&imported, RAISE), "b"), "2_AB");
    assert_eq!(write(&imported, "b"), "2_AB");
    assert_eq!(folder.read("b/2_AB.zonew"), folder.read("a/2_AB.zonew"));
    assert_eq!(write(&scripted(&new, RAISE), "a"), "2_AB");
    folder.fail("convert a --changed -o a.drum", 1, "only zone files");
}

#[test]
fn a_file_that_is_left_over_from_a_larger_terrain_is_named() {
    let folder = Folder::new();
    folder.save("a/{zone}.zonew", &made(CUT));
    assert!(!folder.succeed("op noise a/2_AB.zonew --in-place -o a/{zone}.zonew").err.contains("Older"));
    let smaller = "local zone = terrain:zone_named('3_AC') terrain:remove(terrain:convert('zone', zone, 'patch')) terrain:remove_zone(zone) terrain:drop_unused()";
    folder.save("b.drum", &made(&format!("{CUT} {smaller}")));
    assert_says(folder.succeed("convert b.drum -o a/{zone}.zonew").err, "weld them again: 3_AC.");
}

mod corpus {
    use serde_json::Value;

    use super::*;
    use crate::corpus::{checker, corpus, open, zone_files};

    const EXACT: &str = "check --tolerance 0 --zone-tolerance 0";

    #[test]
    #[ignore = "needs the corpus"]
    fn a_new_terrain_sculpted_and_painted_passes_the_checker_exactly() {
        let source = "terrain = gate.sculpted(12)
            ops.push(terrain, { path = { { 20, 20 }, { 360, 350 } }, radius = 14, refine = true })
            ops.cut_zones(terrain, { overhang = 16 })
            assert(#gate.edges(terrain, 'host') > 20)";
        let folder = Folder::new();
        assert_says(checker(EXACT, &folder.save("{zone}.zonew", &made(source))), "ok: 9 zones");
    }

    #[test]
    #[ignore = "needs the corpus"]
    fn a_map_with_patches_wider_than_a_cell_passes_the_checker_exactly() {
        let folder = Folder::new();
        let map = corpus("heightmaps/dem_squared.tif");
        assert_says(
            folder.succeed(&format!("op cut_zones {} -o a/{{zone}}.zonew", map.display())).err,
            " cuts",
        );
        // 3124 x 3947 m.
        assert_says(checker(EXACT, &files::expand(&[folder.path("a")]).unwrap()), "ok: 500 zones");
    }

    #[test]
    #[ignore = "needs the corpus"]
    fn real_zones_need_no_cutting_and_keep_their_light_when_repainted() {
        let world = open(&zone_files());
        assert!(scripted(&world, "ops.cut_zones(terrain)").same_data(&world));
        let repaint = "for _, patch in terrain:all('patch') do
              local p = require('drumlin.paint').read(terrain, patch) p:set_color(1, 1, 255, 0, 0) p:write()
            end";
        let folder = Folder::new();
        for (ours, theirs) in
            folder.save("{zone}.zonew", &scripted(&world, repaint)).into_iter().zip(zone_files())
        {
            let [ours, theirs] =
                [ours, theirs].map(|file| serde_json::from_str::<Value>(&checker("dump", &[file])).unwrap());
            for (ours, theirs) in
                ours["patches"].as_array().unwrap().iter().zip(theirs["patches"].as_array().unwrap())
            {
                assert_ne!(ours["colors_565"], theirs["colors_565"]);
                for key in
                    ["packed", "lumels_hex", "edge_smooth", "corner_smooth", "noise_rotation", "error_size"]
                {
                    assert_eq!(ours[key], theirs[key], "{key}");
                }
            }
        }
    }
}
