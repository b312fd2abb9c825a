//! `drumlin render`, and pictures and objects in the editor.

use drumlin::document::{Command, Inputs};
use egui::{Key, Modifiers, PointerButton, Vec2};
use egui_kittest::kittest::Queryable;
use glam::{DVec3, dvec3};
use image::RgbaImage;
use resvg::{tiny_skia, usvg};

use crate::editor::Artist;
use crate::meshes::{ascii, cuboid};
use crate::support::{Folder, assert_says, made, wait_for};

const HILLS: &str = "ops.grid(terrain, { width = 4, depth = 4 }) ops.noise(terrain, { amplitude = 14 })";

fn png(folder: &Folder, name: &str) -> RgbaImage {
    image::load_from_memory(&folder.read(name)).unwrap().into_rgba8()
}

fn difference(a: [u8; 4], b: [u8; 4]) -> u8 {
    a.iter().zip(b).map(|(a, b)| a.abs_diff(b)).max().unwrap()
}

#[test]
fn the_svg_as_another_program_draws_it_matches_the_png_away_from_edges() {
    let folder = Folder::new();
    folder.write(
        "draw.lua",
        format!(
            "{HILLS} local scene = require('drumlin.scene')
            local flat = scene.effect('flat', function(items) for _, item in ipairs(items) do item.flat = true end end, {{ scene.terrain(terrain, {{ detail = 60 }}) }})
            local root = scene.group({{ flat, scene.polygon(4, 70, {{ translate = {{ 64, 64, 1 }}, color = '#2060c0', opacity = 0.5 }}),
                scene.group({{ scene.box({{ 30, 9, 30 }}, {{ color = '#ff0000' }}), scene.box({{ 9, 30, 40 }}) }}, {{ sort = 'atomic', opacity = 0.4, translate = {{ 60, 60, 40 }} }}),
                scene.line({{ {{ 0, 0, 0 }}, {{ 128, 128, 5 }} }}, {{ width = 9, color = '#ffff00' }}) }})
            local size = {{ 500, 400 }}
            local picture = scene.draw(root, {{ size = size, background = {{ '#000080', '#ffffff' }}, camera = require('drumlin.camera').framing(root, size, {{ 160, 50 }}, 40) }})
            files.save(picture, 'a.png') files.save(picture, 'a.svg')"
        ),
    );
    folder.succeed("run draw.lua");
    let (ours, mut theirs) = (png(&folder, "a.png"), tiny_skia::Pixmap::new(500, 400).unwrap());
    resvg::render(
        &usvg::Tree::from_data(&folder.read("a.svg"), &Default::default(), &Default::default()).unwrap(),
        Default::default(),
        &mut theirs.as_mut(),
    );
    let theirs = RgbaImage::from_raw(500, 400, theirs.take()).unwrap();
    let is_inside = |&(x, y): &(u32, u32)| {
        (0..25).all(|at| difference(ours[(x + at % 5 - 2, y + at / 5 - 2)].0, ours[(x, y)].0) <= 2)
    };
    let inside: Vec<_> = (2..498).flat_map(|x| (2..398).map(move |y| (x, y))).filter(is_inside).collect();
    assert!(inside.iter().filter(|&&at| difference(ours[at].0, ours[(0, at.1)].0) > 20).count() > 25_000);
    let wrong = inside.iter().filter(|&&at| difference(ours[at].0, theirs[at].0) > 6).count();
    assert!(wrong < 20, "{wrong} of {}", inside.len());
}

#[test]
fn a_png_shows_what_is_inside_each_tile() {
    let folder = Folder::new();
    let quarters = [[250, 0, 0], [0, 250, 0], [0, 0, 250], [250, 250, 0]];
    let texture =
        image::RgbImage::from_fn(128, 128, |x, y| image::Rgb(quarters[(x / 64 + y / 64 * 2) as usize]));
    texture.save(folder.write("bank/a.png", [])).unwrap();
    folder.write(
        "draw.lua",
        "ops.grid(terrain, { width = 1, depth = 1 }) ops.use_bank(terrain, { bank = 'bank' }) ops.fill_tiles(terrain, { set = 'a' })
        local scene = require('drumlin.scene')
        local camera = { eye = { 16, 16, 50 }, target = { 16, 16, 0 }, span = 32 }
        files.save(scene.draw(scene.terrain(terrain, { lit = false }), { size = { 512, 512 }, camera = camera }), 'a.png')",
    );
    folder.succeed("run draw.lua");

    let picture = png(&folder, "a.png");
    let nearest = |x: u32, y: u32| {
        (0..4)
            .min_by_key(|&at| {
                difference([quarters[at][0], quarters[at][1], quarters[at][2], 255], picture[(x, y)].0)
            })
            .unwrap()
    };
    let mut seen = [0; 4];
    (0..512).flat_map(|x| (0..512).map(move |y| (x, y))).for_each(|(x, y)| seen[nearest(x, y)] += 1);
    assert!(seen.iter().all(|&pixels| pixels > 10_000), "{seen:?}");
}

#[test]
fn an_svgs_size_follows_the_picture_and_not_the_world() {
    let folder = Folder::new();
    let polygons = |patches: usize, size: &str| {
        folder.save("a.drum", &made(&format!("ops.grid(terrain, {{ width = {patches}, depth = {patches}, size = 960 / {patches} }}) ops.noise(terrain, {{ amplitude = 30, scale = 200 }})")));
        folder.succeed(&format!("render a.drum --size {size} -o a.svg"));
        folder.text("a.svg").matches("<polygon ").count()
    };
    let [few, many, larger] = [polygons(8, "400x300"), polygons(160, "400x300"), polygons(8, "1600x1200")];
    assert!(
        (800..6000).contains(&few) && (800..6000).contains(&many) && larger > 6 * few,
        "{few} {many} {larger}"
    );
}

#[test]
fn a_dense_mesh_is_thinned_to_the_picture_and_a_wire_does_not_vanish() {
    let folder = Folder::new();
    let point = |along: u32, round: u32| {
        let (turn, lean) = (
            glam::DVec2::from_angle(f64::from(along % 5000) * std::f64::consts::TAU / 5000.0),
            glam::DVec2::from_angle(f64::from(round % 8) * std::f64::consts::TAU / 8.0),
        );
        (turn * (100.0 + lean.x)).extend(lean.y)
    };
    let cell = |cell: u32| {
        [[(0, 0), (1, 0), (1, 1)], [(0, 0), (1, 1), (0, 1)]]
            .map(|three| three.map(|(along, round)| point(cell / 8 + along, cell % 8 + round)))
    };
    folder.write("ring.stl", ascii("", &(0..40_000).flat_map(cell).collect::<Vec<_>>()));
    ["svg", "png"].iter().for_each(|format| {
        _ = folder
            .succeed(&format!("render ring.stl --size 400x400 --camera top --transparent -o a.{format}"))
    });
    assert!(folder.read("a.svg").len() < 400_000);
    let (covered, whole) = (
        png(&folder, "a.png").pixels().map(|pixel| f64::from(pixel[3]) / 255.0).sum::<f64>(),
        1257.0 * (400.0f64 / 1.08 / 202.0).powi(2),
    );
    assert!(covered > 0.75 * whole && covered < whole, "{covered} of {whole}");
}

#[test]
fn names_stay_text_and_the_bytes_are_the_same_on_any_number_of_threads() {
    let folder = Folder::new();
    let name = "</text><script>&amp;]]>\"é字";
    folder.save("a.drum", &made(&format!("{HILLS} ops.marker(terrain, {{ at = {{ 60, 20, 40 }}, name = [=[{name}]=] }}) ops.rename_zone(terrain, {{ name = [=[z{name}]=] }}) ops.water(terrain)")));
    for file in ["1.svg", "3.svg", "1.png", "3.png"] {
        folder.succeed(&format!("render a.drum --size 300x200 --markers --zone-names --cage --contours --outlines --threads {} -o {file}", &file[..1]));
    }
    assert!(folder.read("1.svg") == folder.read("3.svg") && folder.read("1.png") == folder.read("3.png"));
    let svg = folder.text("1.svg");
    let document = usvg::roxmltree::Document::parse(&svg).unwrap();
    let texts: Vec<&str> = document
        .descendants()
        .filter(|node| node.has_tag_name("text"))
        .filter_map(|node| node.text())
        .collect();
    assert_eq!(texts, [name, &format!("z{name}")]);
}

#[test]
fn meshes_render_directly_and_bad_requests_write_nothing() {
    let folder = Folder::new();
    folder.save("a.drum", &made(HILLS));
    let whole = ascii("", &cuboid(0.0));
    folder.write("Box.STL", &whole);
    folder.write("cut.stl", &whole[..400]);
    image::GrayImage::from_fn(9, 9, |x, y| image::Luma([(x * y) as u8]))
        .save(folder.path("map.png"))
        .unwrap();
    let covered = |words: &str| {
        folder.succeed(&format!("render {words} --size 100x100 --transparent -o out.PNG"));
        png(&folder, "out.PNG").pixels().filter(|pixel| pixel[3] > 127).count() as f64
    };
    // The longer side fills 1 / 1.08 of the picture.
    for (words, share) in [
        ("--camera south", 1.0 / 3.0),
        ("--camera east --scale 0.0001", 2.0 / 3.0),
        ("--camera south --up y", 0.5),
    ] {
        assert!((covered(&format!("Box.STL {words}")) / (share * 92.6 * 92.6) - 1.0).abs() < 0.04, "{words}");
    }
    assert_eq!(covered("Box.STL --camera eye=0.5,1,1;target=0,0,0"), 10_000.0);
    assert!(covered("a.drum Box.STL --scale 30") > 1.2 * covered("a.drum --plinth=false"));
    for (words, code, cause) in [
        ("cut.stl -o x.png", 1, "cut.stl: the file is cut off at line"),
        ("a.drum", 2, "needs -o OUT.png"),
        ("a.drum -o x.jpg", 1, ".png or .svg"),
        ("-o x.png", 1, "nothing to draw"),
        ("a.drum -o x.png --size 0x9", 2, "from 1 to 16384"),
        ("a.drum -o x.png --size 16000x16000", 1, "at most 100 million"),
        ("a.drum -o x.png --camera tpo", 1, "there is no camera 'tpo'; there are auto, top"),
        ("a.drum -o x.png --camera eye=1,2", 1, "'eye=1,2' is not part of a camera"),
        ("a.drum -o x.png --contour-step 0.0001", 1, "over 2000 contours"),
        ("a.drum -o x.png --effect none", 1, "there is no effect 'none'"),
        ("map.png -o map.png", 1, "one of the inputs"),
    ] {
        folder.fail(&format!("render {words}"), code, cause);
    }
    assert!(!folder.path("x.png").exists());
}

fn tint(red: u8) -> String {
    format!(
        "return function(list) require('drumlin.items').each_polygon(list, function(item) item.red, item.green, item.blue, item.flat = {red}, 0, 0, true end) end"
    )
}

#[test]
fn the_editor_renders_its_view_follows_an_effect_as_it_is_saved_and_keeps_views() {
    let mut artist = Artist::new(HILLS);
    let (point, eye) = (artist.terrain().shape().vertex(drumlin::terrain::Id::at(7)), artist.app().eye());
    let (here, middle) = (
        artist.at(point),
        artist.at(dvec3(64.0, 64.0, artist.terrain().bounds(artist.terrain().patches.ids()).center().z)),
    );
    artist.press(Modifiers::NONE, Key::F12);
    let lens = artist.app().view().rendered.as_ref().unwrap().picture.list.lens;
    let offset = lens.project(point).unwrap().truncate() - lens.size / 2.0;
    assert!(
        lens.eye.distance(eye) < 0.05
            && (here - middle).normalized().dot(Vec2::new(offset.x as f32, offset.y as f32).normalized())
                > 0.9999
    );

    artist.folder.write("ops/lib/red.lua", tint(200));
    artist.harness.get_by_role_and_label(egui::accesskit::Role::TextInput, "Effect").focus();
    artist.settle();
    artist.enter("red");
    for red in [200, 90] {
        artist.folder.write("ops/lib/red.lua", tint(red));
        wait_for("the picture to follow", || {
            artist.harness.step();
            artist
                .app()
                .view()
                .rendered
                .as_ref()
                .is_some_and(|rendered| rendered.preview[(lens.size.x as u32 / 2, 500)].0 == [red, 0, 0, 255])
        });
    }
    artist.click("Save the picture…");
    artist.enter("mine.svg");
    assert_says(artist.folder.text("mine.svg"), "fill=\"#5a0000\"");
    artist.click("Close the picture");
    assert!(artist.app().view().rendered.is_none() && !artist.app().view().unsaved);

    artist.find("Save this view");
    artist.press(Modifiers::NONE, Key::Num7);
    assert!(artist.at(point).distance(here) > 20.0);
    artist.harness.get_all_by_label("View").last().unwrap().click();
    artist.settle();
    assert!(artist.at(point).distance(here) < 0.5);
}

#[test]
fn a_reference_is_clicked_dragged_and_blended_with_water_in_order() {
    let folder = Folder::new();
    let file = folder.write("box.stl", ascii("", &cuboid(0.0)));
    let source = format!(
        "ops.grid(terrain, {{ width = 3, depth = 3 }}) ops.water(terrain, {{ level = 10 }})
        ops.add_reference(terrain, {{ file = [[{}]], scale = 10, at = {{ 40, 30, 0 }} }}) ops.marker(terrain, {{ at = {{ 80, 10, 0 }}, name = 'pin' }})",
        file.display()
    );
    let open = Command::Open(Inputs { files: folder.save("a.drum", &made(&source)), ..Inputs::default() });
    let mut artist = Artist::at_work(folder, open);
    let position = |artist: &Artist, name| artist.terrain().object(name).unwrap().position;

    // Along rays through the box's middle, above the water and under it, every triangle is nearer than the last.
    for _ in 0..6 {
        artist.drag(
            PointerButton::Secondary,
            Modifiers::NONE,
            artist.at(dvec3(45.0, 40.0, 15.0)),
            artist.at(dvec3(45.0, 40.0, 15.0)) + Vec2::new(170.0, -22.0),
        );
        wait_for("the order", || {
            artist.harness.step();
            [3.0, 8.0, 12.0, 24.0].iter().all(|&z| {
                let (eye, ray) =
                    (artist.app().eye(), (dvec3(44.0, 41.0, z) - artist.app().eye()).normalize());
                let hit = |(_, [a, b, c]): &(_, [DVec3; 3])| {
                    let sides = [(a, b), (b, c), (c, a)]
                        .map(|(from, to)| (from - eye).cross(to - eye).dot(ray) > 0.0);
                    (sides == [sides[0]; 3])
                        .then(|| (b - a).cross(c - a).dot(a - eye) / (b - a).cross(c - a).dot(ray))
                };
                let distances: Vec<f64> = artist.app().glass().iter().filter_map(hit).collect();
                distances.len() >= 2 && distances.is_sorted_by(|a, b| a >= b)
            })
        });
    }
    artist.press(Modifiers::NONE, Key::Num8);
    artist.press(Modifiers::NONE, Key::Home);
    artist.click_on(Modifiers::NONE, dvec3(45.0, 30.0, 25.0));
    let (handle, up) = (
        artist.at(position(&artist, "box")) - Vec2::Y * 55.0,
        artist.at(DVec3::Z * 8.0) - artist.at(DVec3::ZERO),
    );
    artist.drag(PointerButton::Primary, Modifiers::NONE, handle, handle + up);
    assert!(position(&artist, "box").distance(dvec3(40.0, 30.0, 8.0)) < 0.5, "{}", position(&artist, "box"));

    // Picking another up must not take the first one's move back.
    artist.click("pin");
    let handle = artist.at(position(&artist, "pin")) - Vec2::Y * 55.0;
    artist.drag(PointerButton::Primary, Modifiers::NONE, handle, handle + up);
    assert!(position(&artist, "box").z > 7.0 && position(&artist, "pin").z > 7.0);

    artist.press(Modifiers::NONE, Key::Num7);
    artist.click_on(Modifiers::NONE, dvec3(10.0, 80.0, 0.0));
    assert_eq!(artist.selected().len(), 1, "a click passes through water");
    artist.click("Hide Water");
    artist.click("Delete box");
    assert!(artist.app().glass().is_empty());
}

#[test]
fn an_overlays_scene_is_shown_and_its_clicks_call_back() {
    let mut artist = Artist::new("ops.grid(terrain, { width = 3, depth = 3 })");
    artist.folder.write(
        "ops/crate.lua",
        "local scene = require('drumlin.scene')
        return { label = 'Crate', params = { require('drumlin.param').length('top') },
          overlay = function() return { scene.box({ 20, 20, 20 }, { translate = { 48, 48, 10 }, color = '#ff0000', opacity = 0.5,
            on_click = function(hit) return 'crate', { top = hit.point.z } end }) } end,
          run = function(terrain, p) ops.marker(terrain, { at = { 0, 0, p.top } }) end }",
    );
    wait_for("the op", || {
        artist.harness.step();
        artist.app().view().ops.iter().any(|op| op.name == "crate")
    });
    artist.find("Crate");
    wait_for("the box", || {
        artist.harness.step();
        artist.app().glass().iter().filter(|(color, _)| *color == [255, 0, 0, 128]).count() == 6
    });
    artist.click_on(Modifiers::NONE, dvec3(48.0, 48.0, 20.0));
    artist.click("Apply");
    assert!((artist.terrain().objects()[0].position.z - 20.0).abs() < 1e-6);
}

#[test]
fn patches_far_smaller_than_a_triangle_leave_one_rim_with_its_corners() {
    let terrain = made(
        "ops.grid(terrain, { width = 60, depth = 60, size = 2 }) ops.noise(terrain, { amplitude = 14 })",
    );
    let projection = drumlin::sort::Projection::Perspective(40.0);
    let lens = drumlin::sort::Lens::new(
        dvec3(60.0, -120.0, 120.0),
        dvec3(0.0, 1.5, -1.0),
        DVec3::Z,
        projection,
        [300, 200].into(),
    );
    let ground =
        drumlin::picture::Ground::new(&terrain, &lens.unwrap(), &glam::DAffine3::IDENTITY, 12.0, false);
    assert!(ground.shape.triangles.len() < 3600);
    let rim = ground.shape.rim();
    assert!(
        rim.as_flattened()
            .iter()
            .all(|point| ((point.truncate() - 60.0).abs().max_element() - 60.0).abs() < 1e-3)
    );
    let area = rim.iter().map(|[from, to]| from.cross(*to).z / 2.0).sum::<f64>();
    assert!((area - 14_400.0).abs() < 0.1, "{area}");
}

#[test]
fn a_failing_effect_is_an_error_and_mixing_fades_every_pixel_alike() {
    let folder = Folder::new();
    folder.write("make.lua", HILLS);
    folder.succeed("run make.lua -o a.drum");
    let each =
        "return function(list) require('drumlin.items').each_polygon(list, function(item) BODY end) end";
    folder.write("my/lib/mist.lua", each.replace("BODY", "item:mix({ 200, 0, 100 }, 0.5)"));
    folder.write("my/lib/bad.lua", each.replace("BODY", "item.color = '#ff0000'"));
    let render = "render a.drum --ops my --size 120x80 --transparent --shadows true";
    folder.fail(&format!("{render} --effect bad -o plain.png"), 1, "an item has no 'color'");
    folder.succeed(&format!("{render} --effect mist -o mist.png"));
    let (plain, mist) = (png(&folder, "plain.png"), png(&folder, "mist.png"));
    let solid: Vec<_> = plain.pixels().zip(mist.pixels()).filter(|(plain, _)| plain[3] == 255).collect();
    assert!(solid.len() > 2000);
    for (plain, mist) in solid {
        assert!(difference([plain[0] / 2 + 100, plain[1] / 2, plain[2] / 2 + 50, 255], mist.0) <= 2);
    }
}
