//! Paint beyond its ops: displacement, the link to a bank, the panel, and the list of problems.

use std::sync::Arc;

use drumlin::bank::{self, MAP_SIZE};
use drumlin::formats::drum;
use drumlin::terrain::{BankFile, BankLink, Id, Terrain};
use drumlin::tess::{Detail, Tessellation};

use egui::{Key, Modifiers, PointerButton};
use egui_kittest::kittest::Queryable;
use glam::{DVec3, dvec3};

use crate::editor::Artist;
use crate::support::{Folder, assert_says, made, scripted, unmatched_sides, wait_for};

fn points(tessellation: &Tessellation) -> Vec<[DVec3; 3]> {
    let triangles = tessellation.chunks().iter().flat_map(|chunk| {
        let point =
            |vertex: u32| DVec3::from(chunk.positions()[vertex as usize].map(f64::from)) + chunk.origin;
        (0..chunk.patches.len())
            .flat_map(|slot| chunk.grid.triangles(slot))
            .map(move |triangle| triangle.map(point))
    });
    triangles.collect()
}

fn drawn(terrain: &Terrain, is_smooth: bool, detail: Detail) -> Vec<[DVec3; 3]> {
    let mut tessellation = Tessellation::default();
    tessellation.is_smooth = is_smooth;
    tessellation.update(terrain, detail);
    points(&tessellation)
}

/// The built-in bank, with this as map 1 of its first set.
fn with_map(mut terrain: Terrain, value: impl Fn(usize, usize) -> i8) -> Terrain {
    let mut bank = bank::Bank::clone(bank::built_in());
    bank.sets[0].maps[1] =
        Some(Arc::new(std::array::from_fn::<_, MAP_SIZE, _>(|v| std::array::from_fn(|u| value(u, v)))));
    terrain.bank = BankLink::File(Arc::new(BankFile {
        path: "made".into(),
        sets: Vec::new(),
        loaded: Some(Arc::new(bank)),
    }));
    terrain
}

#[test]
fn maps_lift_the_ground_by_their_values_and_turn_with_the_patch() {
    let flat =
        made("terrain = gate.grid(2) ops.fill_tiles(terrain) ops.fill_displace(terrain, { index = 1 })");
    let lifted = with_map(flat.clone(), |_, _| 127);
    assert!(
        drawn(&lifted, false, Detail::Segments(8))
            .as_flattened()
            .iter()
            .all(|point| (point.z - 1.0).abs() < 1e-6)
    );
    assert!(drawn(&lifted, true, Detail::Segments(8)).as_flattened().iter().all(|point| point.z == 0.0));

    // 3 m east and 5 m south of a patch's first corner is texel (6, 10).
    let height = |terrain: &Terrain| {
        let triangles =
            drawn(&with_map(terrain.clone(), |u, v| (u + 3 * v) as i8), false, Detail::Segments(32));
        triangles
            .as_flattened()
            .iter()
            .find(|point| point.truncate().distance(glam::dvec2(3.0, 27.0)) < 1e-3)
            .unwrap()
            .z
            * 127.0
    };
    assert!((height(&flat) - 36.0).abs() < 0.01);
    assert!(
        (height(&scripted(
            &flat,
            "terrain:select_all('patch') ops.noise_rotation(terrain, { rotation = 1 })"
        )) - 40.0)
            .abs()
            < 0.01
    );
}

#[test]
fn displaced_ground_has_no_crack_and_follows_every_edit() {
    let mut terrain = made(
        "terrain = gate.sculpted(12)
        for _, patch in { 14, 40, 77 } do terrain:select('patch', patch) ops.turn(terrain) ops.subdivide(terrain) ops.subdivide(terrain) end
        terrain:select('patch', { 66, 67 }) ops.extrude(terrain)
        terrain:select('edge', { 100, 150 }) ops.no_smooth(terrain)
        terrain:select_all('patch')
        ops.auto_paint(terrain, { rules = 'grass; rock displace 15: noise(40); sand displace 7: noise(25, 1)' })",
    );
    let loose = |triangles: &[[DVec3; 3]]| {
        let keys =
            triangles.iter().map(|triangle| triangle.map(|point| (point + 0.0).to_array().map(f64::to_bits)));
        let is_inner =
            |end: &[u64; 3]| end[..2].iter().all(|&bits| (6.0..378.0).contains(&f64::from_bits(bits)));
        unmatched_sides(keys).iter().filter(|side| side.iter().any(is_inner)).count()
    };
    let mut tessellation = Tessellation::default();
    for (step, edit) in [
        "",
        "ops.paint_displace(terrain, { path = { { 20, 190 }, { 360, 195 } }, size = 2, index = 12 })",
        "ops.paint_tiles(terrain, { path = { { 190, 20 }, { 195, 360 } }, size = 3, set = 'snow' })",
        "ops.push(terrain, { path = { 192, 100 }, height = 6 })",
        "terrain:select('patch', { 100, 101, 102 }) ops.clear_tiles(terrain)",
    ]
    .into_iter()
    .enumerate()
    {
        terrain = scripted(&terrain, edit);
        let detail = Detail::View { eye: dvec3(-60.0, 40.0 * (step / 3) as f64, 40.0), pixel_angle: 0.001 };
        tessellation.update(&terrain, detail);
        let levels = drumlin::terrain::sorted(tessellation.chunks().iter().map(|chunk| chunk.grid.segments));
        assert!(levels.len() > 2, "{levels:?}");
        assert_eq!(loose(&points(&tessellation)), 0, "after {edit}");
    }
    tessellation.update(&terrain, Detail::Segments(8));
    let edited = scripted(
        &terrain,
        "terrain:select('patch', { 6, 30, 54, 78, 103 }) ops.fill_displace(terrain, { index = 3 })",
    );
    tessellation.update(&edited, Detail::Segments(8));
    let sorted = |triangles: Vec<[DVec3; 3]>| {
        drumlin::terrain::sorted(
            triangles.as_flattened().iter().map(|point| point.to_array().map(f64::to_bits)),
        )
    };
    let heights = |points: Vec<[u64; 3]>| points.iter().map(|point| f64::from_bits(point[2])).sum::<f64>();
    let [followed, fresh, stale] = [
        points(&tessellation),
        drawn(&edited, false, Detail::Segments(8)),
        drawn(&terrain, false, Detail::Segments(8)),
    ]
    .map(|triangles| heights(sorted(triangles)));
    assert!((followed - fresh).abs() < 1e-3 && (stale - fresh).abs() > 0.1, "{followed} {fresh} {stale}");
}

fn add_material(folder: &Folder, name: &str, color: [u8; 3]) {
    let path = folder.write(name, []);
    image::RgbImage::from_pixel(16, 16, image::Rgb(color)).save(path).unwrap();
}

#[test]
fn a_document_finds_its_bank_after_a_move_and_keeps_its_sets_when_the_folder_changes() {
    let folder = Folder::new();
    add_material(&folder, "old/art/moss.png", [20, 120, 20]);
    add_material(&folder, "old/art/slate.png", [90, 90, 110]);
    folder.succeed("op grid --width 1 --depth 1 -o flat.drum");
    folder.succeed("op fill_tiles flat.drum --bank old/art --set slate -o old/maps/new/a.drum");
    let stored = folder.read("old/maps/new/a.drum");
    assert!(!String::from_utf8_lossy(&stored).contains("old"), "the path is relative");

    std::fs::rename(folder.path("old"), folder.path("moved")).unwrap();
    add_material(&folder, "moved/art/ash.png", [200, 200, 200]);
    assert_says(folder.succeed("op pick_paint moved/maps/new/a.drum --path 5,5").err, "Set 'slate'");
    folder.succeed("convert moved/maps/new/a.drum -o b.drum");
    let BankLink::File(link) = folder.open("b.drum").bank else { panic!("the link is lost") };
    assert_eq!(link.sets, ["moss", "slate", "ash"]);

    std::fs::create_dir(folder.path("copy")).unwrap();
    for file in std::fs::read_dir(folder.path("moved/art")).unwrap().flatten() {
        std::fs::copy(file.path(), folder.path("copy").join(file.file_name())).unwrap();
    }
    folder.succeed("op use_bank b.drum --bank copy -o copied.drum");
    let BankLink::File(copy) = folder.open("copied.drum").bank else { panic!("the link is lost") };
    assert!(copy.path.ends_with("copy") && copy.sets == link.sets);

    folder.succeed("op subdivide b.drum -o four.drum");
    folder.succeed("op detach four.drum --select patch:1 --to file --path parts/one.drum");
    assert_says(folder.succeed("op pick_paint parts/one.drum --path 5,25").err, "Set 'slate'");

    std::fs::rename(folder.path("moved/art"), folder.path("elsewhere")).unwrap();
    assert_says(folder.succeed("convert b.drum -o c.drum").err, "The tile bank cannot be read");
    assert_eq!(folder.read("c.drum"), folder.read("b.drum"));
    folder.fail("op fill_tiles b.drum", 1, "is missing");
    assert_says(folder.succeed("op pick_paint b.drum --bank elsewhere --path 5,5").err, "Set 'slate'");

    folder.succeed("op fill_tiles flat.drum -o own.drum");
    folder.fail("info own.drum b.drum", 1, "another tile bank");
    let mut absolute = folder.open("b.drum");
    absolute.bank = BankLink::File(link);
    folder.write("absolute.drum", drum::write(&absolute));
    folder.fail("info absolute.drum", 1, "is not relative");
}

#[test]
fn a_studio_adds_a_check_and_its_errors_fail_the_command() {
    let folder = Folder::new();
    folder.succeed("op grid --width 2 --depth 1 -o a.drum");
    folder.write(
        "ops/low.lua",
        "return { purpose = 'check', run = function(terrain) return { { patch = terrain:selected()[2], message = 'too low', is_error = true } } end }",
    );
    assert_says(folder.succeed("check a.drum").err, "0 errors, 0 warnings");
    let ran = folder.run("check a.drum --ops ops");
    assert_eq!(
        (ran.code, ran.out.trim()),
        (1, "error: a.drum: zone 'terrain': too low at (48.0, 16.0, 0.0)")
    );
    folder
        .write("ops/low.lua", "return { purpose = 'check', run = function() return { { patch = 1 } } end }");
    folder.fail("check a.drum --ops ops", 1, "low.lua:1: a problem needs a 'patch' and a 'message'");
}

fn bottom_set(terrain: &Terrain, patch: usize, tile: usize) -> Option<u16> {
    Some(terrain.paint(Id::at(patch))?.tiles[tile].layers()[0]?.tile / 60)
}

#[test]
fn an_artist_paints_picks_and_is_asked_before_a_reset() {
    let mut artist = Artist::new("terrain = gate.grid(2)");
    artist.press(Modifiers::NONE, Key::M);
    artist.harness.get_by_label("sand").click();
    artist.settle();
    let [from, to] = [dvec3(5.0, 31.0, 0.0), dvec3(59.0, 31.0, 0.0)].map(|point| artist.at(point));
    artist.drag(PointerButton::Primary, Modifiers::NONE, from, to);
    let row = |artist: &Artist| {
        [(1, 1), (1, 2), (1, 15), (2, 0), (2, 13), (2, 14), (1, 18)]
            .map(|(patch, tile)| bottom_set(artist.terrain(), patch, tile))
    };
    assert_eq!(row(&artist), [None, Some(3), Some(3), Some(3), Some(3), None, None]);

    artist.harness.get_by_label("snow").click();
    artist.settle();
    artist.click_on(Modifiers::SHIFT, dvec3(21.0, 31.0, 0.0));
    artist.click_on(Modifiers::NONE, dvec3(3.0, 31.0, 0.0));
    artist.click_on(Modifiers::COMMAND, dvec3(33.0, 31.0, 0.0));
    assert_eq!(row(&artist), [Some(3), Some(3), Some(3), None, Some(3), None, None]);

    artist.press(Modifiers::COMMAND, Key::A);
    artist.click("Reset paint");
    for (answer, is_kept) in [("Cancel", true), ("Yes", false)] {
        artist.click("Apply");
        assert!(artist.terrain().has_tiles());
        artist.click(answer);
        assert_eq!(artist.terrain().has_tiles(), is_kept);
    }
}

#[test]
fn problems_come_and_go_with_edits_and_a_click_shows_or_fixes_one() {
    let mut artist = Artist::new(
        "local host terrain, host = gate.bound(2) terrain:unbind(host) ops.grid(terrain, { width = 20, depth = 20, origin = { 100, 0, 0 }, zone = 'far' })",
    );
    let expect = |artist: &mut Artist, count: usize| {
        wait_for(&format!("{count} problems"), || {
            artist.harness.step();
            let findings = &artist.app().view().findings;
            findings.waiting == 0
                && findings.counts.len() == 5
                && findings.counts.values().sum::<usize>() == count
        });
        artist.harness.run_steps(5);
    };
    expect(&mut artist, 1);
    artist.click("Problems: 1");
    artist.harness.get_by_label("T-junctions: 1").click();
    artist.harness.run_steps(30);
    artist.harness.get_by_label_contains("makes a T-junction").click();
    artist.settle();
    assert!(artist.at(dvec3(32.0, 16.0, 0.0)).distance(artist.at(dvec3(32.0, 0.0, 0.0))) > 150.0);
    assert_says(&artist.app().view().message.text, "In zone 'terrain'");
    artist.harness.get_by_label_contains("Bind edge").click();
    expect(&mut artist, 0);
    artist.press(Modifiers::COMMAND, Key::Z);
    expect(&mut artist, 1);

    artist.folder.write("ops/mine.lua", "return { purpose = 'check', run = function() error('oops') end }");
    wait_for("the failure", || {
        artist.harness.step();
        artist.app().view().findings.errors.iter().any(|error| error.contains("oops"))
    });
}

mod corpus {
    use std::collections::BTreeMap;

    use crate::corpus::{checker, corpus, zone_files};
    use crate::support::{Folder, assert_says};

    #[test]
    #[ignore = "needs the corpus"]
    fn the_two_t_junctions_are_warnings_and_their_fixes_bind_them() {
        let folder = Folder::new();
        folder.succeed(&format!("convert {} -o a.drum", corpus("snowballs/zones").display()));
        let fixes = || {
            let found: serde_json::Value =
                serde_json::from_str(&folder.succeed("check a.drum --json").out).unwrap();
            let problems = found["problems"]
                .as_array()
                .unwrap()
                .iter()
                .filter(|problem| problem["check"] == "check_junctions");
            problems.map(|problem| problem["fix"].as_str().unwrap().to_owned()).collect::<Vec<_>>()
        };
        assert_eq!(fixes().len(), 2);
        fixes().iter().for_each(|fix| drop(folder.succeed(fix.strip_prefix("drumlin ").unwrap())));
        assert_eq!(fixes(), [""; 0]);
    }

    #[test]
    #[ignore = "needs the corpus"]
    fn a_lone_zone_split_and_repainted_fits_its_untouched_neighbours() {
        let folder = Folder::new();
        folder.write(
            "edit.lua",
            "local before = #ops.check_seams(terrain)
            local inner = {}
            for _, patch in terrain:all('patch') do
              inner[#inner + 1] = terrain:can_split({ s = { patch }, t = { patch } }) and #inner < 3 and patch or nil
            end
            terrain:select('patch', inner) ops.subdivide(terrain)
            terrain:select_all('patch')
            ops.auto_paint(terrain, { rules = 'snow; roc #e0d0c0: slope(30); ice: noise(20)' })
            assert(#inner == 3 and #ops.check_seams(terrain) <= before)",
        );
        let mut files: BTreeMap<_, _> =
            zone_files().into_iter().map(|file| (file.file_name().unwrap().to_owned(), file)).collect();
        let (zone, bank) = (corpus("snowballs/zones/7_AN.zonel"), corpus("snowballs/tiles/bank.bank"));
        let ran = folder.succeed(&format!(
            "run edit.lua {} --bank {} -o 7_AN.zonew",
            zone.display(),
            bank.display()
        ));
        assert_says(ran.err, "Light again");
        files.insert("7_AN.zonel".into(), folder.path("7_AN.zonew"));
        checker("check", &files.into_values().collect::<Vec<_>>());
    }
}
