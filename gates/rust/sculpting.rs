//! Sculpting through the window and the command line, on large ground, and at random.

use drumlin::edit::{self, Fitter, Region, System};
use drumlin::formats::drum;
use drumlin::surface::{Lattice, noise};
use drumlin::terrain::{PatchId, Terrain};
use egui::accesskit::Role;
use egui::{Event, Key, Modifiers, PointerButton, Pos2};
use egui_kittest::kittest::Queryable;
use glam::{DVec3, dvec3};

use crate::editor::Artist;
use crate::support::{Folder, assert_says, checkout, made, scripted};

/// From the lowest control to the highest.
fn heights(terrain: &Terrain) -> [f64; 2] {
    let bounds = terrain.bounds(terrain.patches.ids());
    [bounds.min.z, bounds.max.z]
}

fn button(artist: &mut Artist, pos: Pos2, pressed: bool) {
    artist.send(Event::PointerButton {
        pos,
        button: PointerButton::Primary,
        pressed,
        modifiers: Modifiers::NONE,
    });
}

#[test]
fn a_stroke_shows_as_it_is_drawn_and_is_the_same_from_2_events_as_from_240() {
    let results = [1, 240].map(|events| {
        let mut artist = Artist::new("terrain = gate.sculpted(6)");
        artist.press(Modifiers::NONE, Key::P);
        let (before, from, to) = (artist.terrain().clone(), Pos2::new(520.0, 400.0), Pos2::new(880.0, 490.0));
        artist.send(Event::PointerMoved(from));
        button(&mut artist, from, true);
        for event in 1..=events {
            artist
                .harness
                .input_mut()
                .events
                .push(Event::PointerMoved(from.lerp(to, event as f32 / events as f32)));
            if event % 40 == 0 {
                artist.settle();
            }
        }
        artist.settle();
        let preview = artist.terrain().clone();
        assert!(!preview.same_data(&before) && artist.app().view().undo.is_none());
        button(&mut artist, to, false);
        assert!(artist.terrain().same_data(&preview));
        artist.press(Modifiers::COMMAND, Key::Z);
        assert!(artist.terrain().same_data(&before) && artist.terrain().ghost().patches().next().is_none());
        drum::write(&preview)
    });
    assert!(results[0] == results[1]);
}

#[test]
fn ctrl_inverts_shift_relaxes_escape_cancels_and_each_brush_keeps_its_settings() {
    let (mut artist, middle) = (Artist::new("terrain = gate.grid(6)"), dvec3(96.0, 96.0, 0.0));
    artist.press(Modifiers::NONE, Key::P);
    artist.set("Height", "4");
    artist.click("Pinch");
    artist.set("Radius", "5");
    artist.click("Push");
    artist.click_on(Modifiers::COMMAND, middle);
    assert!((heights(artist.terrain())[0] + 3.234).abs() < 0.05, "{:?}", heights(artist.terrain()));
    let dug = artist.terrain().clone();
    artist.set("Height", "9");
    let at = artist.at(middle);
    artist.send(Event::PointerMoved(at));
    button(&mut artist, at, true);
    artist.press(Modifiers::NONE, Key::Escape);
    button(&mut artist, at, false);
    assert!(artist.terrain().same_data(&dug));
    artist.click_on(Modifiers::SHIFT, middle);
    assert_eq!(artist.app().view().undo.as_deref(), Some("Relax"));
    assert!(heights(artist.terrain())[0] > heights(&dug)[0]);
}

#[test]
fn a_value_that_is_still_being_typed_counts_for_the_stroke() {
    let mut artist = Artist::new("terrain = gate.grid(6)");
    artist.press(Modifiers::NONE, Key::P);
    artist.harness.get_by_role_and_label(Role::TextInput, "Mask").focus();
    artist.settle();
    artist.send(Event::Text("0.5".to_owned()));
    artist.click_on(Modifiers::NONE, dvec3(96.0, 96.0, 0.0));
    assert!((heights(artist.terrain())[1] - 3.234 / 8.0).abs() < 0.01);
}

#[test]
fn refine_is_offered_after_a_stroke_that_is_too_fine_and_finds_its_ghost_after_undo() {
    let mut artist = Artist::new("terrain = gate.grid(3)");
    artist.press(Modifiers::NONE, Key::P);
    (0..6).for_each(|_| artist.press(Modifiers::NONE, Key::OpenBracket));
    artist.click_on(Modifiers::NONE, dvec3(48.0, 48.0, 0.0));
    assert!(heights(artist.terrain())[1] < 0.2);
    artist.click("Refine now");
    assert!(heights(artist.terrain())[1] > 0.8 && artist.app().view().offer.is_none());
    let refined = artist.terrain().patches.len();
    artist.press(Modifiers::COMMAND, Key::Z);
    assert_eq!(artist.terrain().patches.len(), 9);
    artist.find("Refine");
    assert_eq!(artist.app().view().guide.overlay.tints.len(), 1);
    artist.click("Apply");
    assert!(artist.terrain().patches.len() >= refined);
}

#[test]
fn a_curve_is_clicked_onto_the_ground_and_dragging_a_point_redoes_its_river() {
    let mut artist = Artist::new("terrain = gate.grid(5)");
    artist.press(Modifiers::NONE, Key::U);
    for x in [20.0, 80.0, 140.0] {
        artist.click_on(Modifiers::NONE, dvec3(x, 40.0, 0.0));
    }
    artist.set("Width", "20");
    let widths: Vec<f64> = artist.terrain().curves()[0].points.iter().map(|point| point.width).collect();
    assert_eq!(widths, [8.0, 8.0, 20.0]);
    let with_river = scripted(artist.terrain(), "ops.road(terrain, { kind = 'river' })");
    artist.folder.save("b.drum", &with_river);
    artist.press(Modifiers::COMMAND, Key::S);
    artist.press(Modifiers::COMMAND, Key::O);
    artist.enter("b.drum");
    let bed = |artist: &Artist| {
        let lattice = Lattice::new(artist.terrain(), artist.terrain().patches.ids().collect());
        lattice.ground().into_iter().filter(|point| point.z < -1.5).map(|point| point.y).fold(0.0, f64::max)
    };
    assert!((bed(&artist) - 42.0).abs() < 3.0);
    let [from, to] = [40.0, 120.0].map(|y| artist.at(dvec3(80.0, y, -2.0)));
    artist.drag(PointerButton::Primary, Modifiers::NONE, from, to);
    assert!((bed(&artist) - 120.0).abs() < 8.0);
    artist.click_on(Modifiers::COMMAND, dvec3(20.0, 40.0, -2.0));
    assert_eq!(artist.terrain().curves()[0].points.len(), 2);
}

#[test]
fn a_heightmap_opens_in_the_editor_and_changing_a_param_imports_it_again() {
    let mut artist = Artist::new("terrain = gate.grid(1)");
    artist.folder.write("bad.raw", [0; 1001]);
    artist.press(Modifiers::COMMAND, Key::O);
    artist.enter("bad.raw");
    assert_says(&artist.app().view().message.text, "1001");
    assert_eq!(artist.app().view().title, "a.drum");
    artist.press(Modifiers::COMMAND, Key::O);
    artist.enter(checkout("gates/fixtures/ramp.png").to_str().unwrap());
    assert_eq!(
        (
            artist.app().view().title.as_str(),
            artist.app().view().adjustable.as_ref().map(|last| last.op.as_str())
        ),
        ("ramp.png", Some("import_heightmap"))
    );
}

#[test]
fn an_importers_params_are_flags_of_any_command() {
    let folder = Folder::new();
    let samples = (0..60 * 40u16).flat_map(|index| (index / 60 * 1000).to_le_bytes());
    folder.write("Map.R16", samples.collect::<Vec<u8>>());
    folder.fail("convert Map.R16 -o a.drum", 1, "4800");
    folder.fail("convert Map.R16 -o a.drum", 1, "--size");
    folder.fail("convert Mop.R16 --cell-size 3 -o a.drum", 1, "Mop.R16");
    folder.fail("info Map.R16 --size 60", 2, "two numbers");
    let flags = "--size 60x40 --cell-size 3 --height-range -10,645.35 --fit-tolerance=0.01";
    for command in ["convert", "op import_heightmap", "op import_heightmap --file", "op forget_detail"] {
        folder.succeed(&format!("{command} Map.R16 {flags} -o a.drum"));
        let terrain = folder.open("a.drum");
        let bounds = terrain.bounds(terrain.patches.ids());
        assert!(
            bounds.min.abs_diff_eq(dvec3(0.0, 0.0, -10.0), 0.05)
                && bounds.max.abs_diff_eq(dvec3(177.0, 117.0, 380.0), 0.05),
            "{bounds:?}"
        );
    }
    folder.fail("convert a.drum Map.R16 -o b.drum", 1, "opens alone");
    folder.write(
        "open.lua",
        format!("terrain = files.open([[{}]])", checkout("gates/fixtures/waves.png").display()),
    );
    folder.succeed("run open.lua -o b.drum");
    assert!(folder.open("b.drum").patches.len() >= 6);
}

#[test]
fn a_stroke_is_typed_as_a_flag_and_an_op_reads_only_the_images_it_is_given() {
    let folder = Folder::new();
    folder.save("a.drum", &made("terrain = gate.grid(6)"));
    folder.write("ops/lib/west.lua", "return function(x) return x < 200 end");
    folder.succeed(
        "op push a.drum --ops ops --path 96,96;96,96/900,0,0 --height 4 --mask lua('west') -o b.drum",
    );
    assert!((heights(&folder.open("b.drum"))[1] - 3.234).abs() < 0.001);
    folder.fail("op push a.drum --path 96", 2, "X,Y");
    folder.write("secret.png", std::fs::read(checkout("gates/fixtures/ramp.png")).unwrap());
    folder.write_op("peek", "read_image('secret.png')");
    folder.fail("op peek a.drum --ops ops", 1, "only a path that the user gave");
}

#[test]
fn ground_too_large_for_one_system_fits_as_one_system_would() {
    let mut terrain = made(
        "ops.grid(terrain, { width = 80, depth = 80, size = 8 })
        terrain:set('patch', terrain:all('patch'), { order_s = 4, order_t = 4 })
        local some = {} for patch = 1, 6400, 23 do table.insert(some, patch) end
        terrain:split({ s = some, t = some })",
    );
    let patches: Vec<PatchId> = terrain.patches.ids().collect();
    let region = Region { touched: patches.clone(), ..Region::default() };
    let lattice = Lattice::new(&terrain, patches.clone());
    let moves =
        lattice.positions().iter().map(|at| DVec3::Z * (500.0 + 4.0 * noise(1, *at / 12.0))).collect();
    edit::push_ghost(&mut terrain, &lattice, moves).unwrap();
    let mut whole = terrain.clone();
    System::new(&terrain, &terrain.ghost(), &region).apply(&mut whole).unwrap();
    assert!(Fitter::default().fit(&mut terrain.clone(), &region, &|| false).unwrap().is_none());
    Fitter::default().fit(&mut terrain, &region, &|| true).unwrap();
    let gaps = patches
        .iter()
        .map(|&patch| terrain.shape().net(patch).minus(&whole.shape().net(patch)).point(0.3, 0.6).length());
    let worst = gaps.fold(0.0, f64::max);
    assert!(worst > 0.0 && worst < 0.01, "{worst}");
}

/// Refusing is fine, and an error is not. The result of each op is checked as any op's is.
fn sculpt_at_random(start: &Terrain, seed: u32, steps: u32) -> Terrain {
    scripted(start, &format!("math.randomseed({seed})
        local low, high = terrain:bounds()
        local function place() return {{ low.x + (high.x - low.x) * math.random(), low.y + (high.y - low.y) * math.random() }} end
        local function one(...) return (select(math.random(select('#', ...)), ...)) end
        local function stroke() return {{
          path = {{ place(), place() }}, radius = one(3, 12, 40), hardness = one(0, 0.3), invert = one(true, false),
          symmetry = one('off', 'off', 'x'), refine = one(false, false, true), tolerance = 0.7,
          mask = one('', 'slope(0, 20)', 'curvature(0) or selection') }} end
        local done = 0
        for _ = 1, {steps} do
          terrain:select('patch', one(unpack(terrain:all('patch'), 1, math.min(terrain:count('patch'), 500))))
          done += refusal_of(one(
            function() ops[one('push', 'relax', 'flatten_brush', 'pinch', 'noise_brush')](terrain, stroke()) end,
            function() ops[one('push', 'relax', 'noise_brush')](terrain, stroke()) ops.refine(terrain, {{ tolerance = 0.5, smallest = 4 }}) end,
            function() ops[one('subdivide', 'turn', 'extrude', 'delete', 'interiors', 'hide', 'unhide_all', 'add_layer')](terrain) end,
            function() ops.lock_borders(terrain, {{ locked = one(true, false) }}) ops.paint_mask(terrain, {{ path = place() }}) end,
            function()
              ops.curve(terrain, {{ name = one('a', 'b'), path = {{ place(), place(), place() }}, width = one(6, 14) }})
              terrain:select('patch', {{}})
              if math.random() < 0.5 then ops.road(terrain, {{ tolerance = 1 }}) else ops.tunnel(terrain, {{ kind = one('cave', 'arch') }}) end
            end,
            function() ops.select_grow(terrain) ops.erode(terrain, {{ steps = 3, depth = 4, tolerance = 1 }}) end
          )) and 0 or 1
          local least, most = terrain:extent()
          assert(least.z > low.z - 300 and most.z < high.z + 300)
        end
        assert(done > {steps} / 2)"))
}

#[test]
fn random_sculpting_among_other_edits_never_fails_or_blows_up() {
    let start = made("terrain = gate.sculpted(5)");
    for seed in 0..4 {
        let terrain = sculpt_at_random(&start, seed, 30);
        let mut reopened = Terrain::default();
        drum::read(&drum::write(&terrain), &mut reopened).unwrap();
        assert!(reopened.same_data(&terrain));
    }
}

mod corpus {
    use super::*;
    use crate::corpus::{checker, corpus, open, zone_files};

    #[test]
    #[ignore = "needs the corpus"]
    fn strokes_add_no_crease_to_real_zones() {
        scripted(&open(&zone_files()), "local low, high = terrain:bounds()
            local function angles(of, patches) local part = new_terrain() part:copy_from(of, patches) return gate.seam_angles(part), part end
            local seams, creased = 0, 0
            for _ = 1, 20 do
              local pushed = terrain:snapshot()
              local x, y = low.x + 100 + math.random() * (high.x - low.x - 200), low.y + 100 + math.random() * (high.y - low.y - 300)
              ops.push(pushed, { path = { { x, y }, { x + 40, y + 20 } }, height = 4 })
              local patches = pushed:residuals().patches
              local after, before, part = angles(pushed, patches), angles(terrain, patches)
              for edge, was in before do
                if math.max(unpack(was)) < 3 and not part:edge(edge).no_smooth then
                  seams += 1
                  creased += math.max(unpack(after[edge])) > math.max(unpack(was)) + 1 and 1 or 0
                end
              end
            end
            -- One seam there is on a patch that is all but folded, where a normal means little.
            assert(seams > 500 and creased <= 1, creased)");
    }

    #[test]
    #[ignore = "needs the corpus"]
    fn a_lone_zone_that_is_sculpted_and_refined_still_fits_its_neighbours() {
        let (mut files, folder) = (zone_files(), Folder::new());
        let script = "local low, high = terrain:bounds()
            ops.push(terrain, { path = { { low.x, low.y }, { high.x, high.y } }, radius = 12, height = 5, refine = true, tolerance = 0.5 })";
        let start = open(&[files.remove(5)]);
        let sculpted = scripted(&start, script);
        assert!(sculpted.patches.len() > start.patches.len());
        checker("check", &[files, folder.save("{zone}.zone", &sculpted)].concat());
        sculpt_at_random(&open(&zone_files()), 1, 20);
    }

    #[test]
    #[ignore = "needs the corpus"]
    fn real_heightmaps_have_their_known_corners() {
        for (file, params, [first, last, below]) in [
            ("heightmap.r16", "height_range = { 0, 655.35 }, cell_size = 40", [219.14, 68.34, 252.15]),
            ("heightmap_bowl.png", "height_range = { 0, 255 }", [0.0, 253.0, 254.0]),
            ("dem_squared.tif", "", [215.823, 216.050, 142.227]),
        ] {
            made(&format!("ops.import_heightmap(terrain, {{ file = [[{}]], fit_tolerance = 1.5, {params} }})
                local _, high = terrain:bounds()
                local function at(x, y) return terrain:vertex(gate.vertex_at(terrain, x, y)).position.z end
                gate.near({{ at(0, high.y), at(high.x, high.y), at(0, 0) }}, {{ {first}, {last}, {below} }}, 1.6)", corpus("heightmaps").join(file).display()));
        }
    }
}

#[test]
fn a_revised_map_moves_only_the_ground_and_the_roads_where_it_differs() {
    let folder = crate::support::Folder::new();
    for (name, bump) in [("a.r16", 0.0), ("b.r16", 9000.0)] {
        let height = |x: f64, y: f64| {
            20000.0
                + 9000.0 * (x / 5.0).sin() * (y / 7.0).cos()
                + bump * (1.0 - (x - 104.0).hypot(y - 24.0) / 5.0).max(0.0)
        };
        folder.write(
            name,
            (0..129 * 129)
                .flat_map(|at| (height(f64::from(at % 129), f64::from(at / 129)) as u16).to_le_bytes())
                .collect::<Vec<u8>>(),
        );
    }
    folder.write(
        "check.lua",
        "local gate = require('drumlin.gate')
        ops.import_heightmap(terrain, { file = 'a.r16', height_range = { 0, 40 } })
        ops.curve(terrain, { path = { { 20, 20 }, { 100, 30 } } }) ops.road(terrain, { grade = 90, reach = 8 })
        local before = terrain:snapshot()
        ops.import_heightmap(terrain, { file = 'a.r16' }) assert(terrain:same_as(before))
        ops.import_heightmap(terrain, { file = 'b.r16' })
        gate.near(gate.height(terrain, 208, 208) - gate.height(before, 208, 208), 40 * 9000 / 65535, 0.5)
        for _, patch in select(2, terrain:changed_since(before)) do gate.near(terrain:point(patch, 0.5, 0.5), { 208, 208, 12 }, 50) end
        ops.import_heightmap(terrain, { file = 'a.r16' })
        gate.near(gate.height(terrain, 208, 208), gate.height(before, 208, 208), 0.2)",
    );
    folder.succeed("run check.lua");
}
