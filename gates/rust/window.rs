//! The real window, driven by xdotool and looked at with ImageMagick.

use std::process::Command;
use std::time::Duration;

use drumlin::terrain::Id;

use drumlin::script::sources;

use crate::support::{Folder, Running, made, wait_for};

fn tool(program: &str, words: &str) -> Vec<u8> {
    Command::new(program).args(words.split(' ')).output().unwrap().stdout
}

struct Window(String);

impl Window {
    /// Once much of it has such pixels.
    fn showing(test: fn([i32; 3]) -> bool) -> Self {
        let mut window = Self(String::new());
        wait_for("the window", || {
            window.0 = String::from_utf8(tool("xdotool", "search --onlyvisible --name ^Drumlin$"))
                .unwrap()
                .trim()
                .to_owned();
            !window.0.is_empty() && window.count(test) > 50_000
        });
        window
    }

    fn send(&self, words: &str) {
        tool("xdotool", &words.replace("move ", &format!("mousemove --window {} ", self.0)));
    }

    /// The middle of the viewport.
    fn pixels(&self) -> Vec<[u8; 3]> {
        tool("import", &format!("-window {} -crop 700x600+340+120 -depth 8 rgb:-", self.0))
            .as_chunks()
            .0
            .to_vec()
    }

    fn count(&self, test: fn([i32; 3]) -> bool) -> usize {
        self.pixels().into_iter().filter(|pixel| test(pixel.map(i32::from))).count()
    }
}

#[test]
#[ignore = "needs a display"]
fn select_apply_reload_undo_and_save_in_the_real_window() {
    let folder = Folder::new();
    folder.save("a.drum", &made("ops.grid(terrain, { origin = { 500000, 0, 0 } })"));
    folder.write_op("lift", "ops.move(terrain, { delta = { 0, 0, 10 } })");
    let mut editor = Running(folder.command().args(["a.drum", "--ops", "ops"]).spawn().unwrap());
    let window = Window::showing(|[red, green, blue]| green > red && red > blue + 10);
    let selected = || window.count(|[red, green, blue]| red > green && green > blue + 40);
    assert_eq!(selected(), 0);
    window.send(&format!("windowfocus {} move 700 380 mousedown 1 sleep 0.2 move 800 420 sleep 0.2 move 950 520 sleep 0.2 mouseup 1", window.0));
    wait_for("the selection to show", || selected() > 5000);

    let saved_height = |expected: f64| {
        wait_for(&format!("a saved height of {expected}"), || {
            window.send("key ctrl+s sleep 0.2");
            let terrain = folder.open("a.drum");
            assert_eq!(terrain.shape().vertex(Id::at(1)).z, 0.0);
            terrain.bounds(terrain.patches.ids()).max.z == expected
        });
    };
    window.send("key F3 sleep 0.2 type lift");
    window.send("key Return sleep 0.2 key Return");
    saved_height(10.0);

    // No input at all: the save alone must wake the window.
    std::thread::sleep(Duration::from_millis(500));
    let before = window.pixels();
    folder.write_op("lift", "ops.move(terrain, { delta = { 0, 0, 40 } })");
    wait_for("the ground to change", || {
        window.pixels().iter().zip(&before).filter(|(now, then)| now != then).count() > 10_000
    });
    saved_height(40.0);
    window.send("key ctrl+z");
    saved_height(0.0);

    // Idle means asleep: the thread that draws is not even scheduled.
    let switches = || {
        std::fs::read_to_string(format!("/proc/{0}/task/{0}/status", editor.0.id()))
            .unwrap()
            .split("voluntary")
            .skip(1)
            .collect::<String>()
    };
    wait_for("the window to sleep", || {
        let before = switches();
        std::thread::sleep(Duration::from_secs(1));
        switches() == before
    });
    window.send("key ctrl+q");
    wait_for("the exit", || editor.0.try_wait().unwrap().is_some_and(|status| status.success()));
}

#[test]
#[ignore = "needs a display"]
fn a_painted_tile_and_its_transitions_are_drawn_as_one_spot() {
    let folder = Folder::new();
    for (name, color) in [("bank/1_red.png", [220, 0, 0]), ("bank/2_cyan.png", [0, 220, 220])] {
        image::RgbImage::from_pixel(16, 16, image::Rgb(color)).save(folder.write(name, [])).unwrap();
    }
    folder.write(
        "make.lua",
        "ops.grid(terrain, { width = 1, depth = 1, size = 8 })
ops.tile_orders(terrain, { s = 4, t = 4 })
ops.turn(terrain)
ops.fill_tiles(terrain, { rotation = 1 })
ops.paint_tiles(terrain, { set = 'cyan', path = { 3, 5 } })",
    );
    folder.succeed("run make.lua --bank bank -o a.drum");
    let _editor = Running(folder.command().arg("a.drum").spawn().unwrap());
    let is_red = |[red, green, blue]: [i32; 3]| red > green + 60 && red > blue + 60;
    let is_cyan = |[red, green, blue]: [i32; 3]| red < 40 && green > 90 && blue > 90;
    let window = Window::showing(is_red);
    let (pixels, count) = (window.pixels(), window.count(is_cyan));
    assert!((0.08..0.4).contains(&(count as f64 / window.count(is_red) as f64)), "{count}");

    // A mask that is turned wrongly lies apart from the tile that it belongs to.
    let mut left: Vec<bool> = pixels.iter().map(|pixel| is_cyan(pixel.map(i32::from))).collect();
    let cyan: Vec<usize> = (0..left.len()).filter(|&pixel| left[pixel]).collect();
    let (mut waiting, mut joined) = (vec![cyan[cyan.len() / 2]], 0);
    while let Some(pixel) = waiting.pop() {
        if left.get_mut(pixel).is_some_and(std::mem::take) {
            joined += 1;
            waiting.extend([pixel.wrapping_sub(1), pixel + 1, pixel.wrapping_sub(700), pixel + 700]);
        }
    }
    let width = |row: usize| cyan.iter().filter(|&&pixel| pixel / 700 == row).count();
    // A few per cent are specks of the ragged border.
    assert!(joined * 100 > count * 92 && width(cyan[cyan.len() / 2] / 700) > 100, "{joined} of {count}");

    window.send(&format!("windowfocus {} move 100 820 key v", window.0));
    wait_for("the plain view", || window.count(is_red) + window.count(is_cyan) == 0);
}

#[test]
#[ignore = "needs a display"]
fn work_is_offered_back_after_the_editor_is_killed() {
    let folder = Folder::new();
    folder.save("a.drum", &made("ops.grid(terrain)"));
    let open = || {
        // As on Windows and macOS.
        let editor = Running(folder.command().env("DRUMLIN_PORTABLE", "1").arg("a.drum").spawn().unwrap());
        (editor, Window::showing(|[red, green, blue]| green > red && red > blue + 5))
    };
    let kept =
        || sources::walk(&folder.home().recovery()).into_iter().find(|file| file.ends_with("work.drum"));
    let (editor, window) = open();
    window.send(&format!("windowfocus {} move 700 450 key ctrl+a key d", window.0));
    wait_for("the autosave", || kept().is_some());
    drop(editor);

    let left = kept();
    let (_editor, window) = open();
    window.send(&format!("windowfocus {} key Return", window.0));
    wait_for("the recovery", || kept().is_some() && kept() != left);
    window.send("key ctrl+s");
    wait_for("the save", || folder.open("a.drum").patches.len() == 256 && kept().is_none());
}

#[test]
#[ignore = "needs a display"]
fn a_render_of_the_view_has_the_colours_that_the_window_has() {
    let folder = Folder::new();
    let mesh = folder.write("box.stl", crate::meshes::ascii("", &crate::meshes::cuboid(0.0)));
    let source = format!(
        "ops.grid(terrain, {{ width = 2, depth = 2, size = 16 }}) ops.tile_orders(terrain, {{ s = 4, t = 4 }}) ops.noise(terrain, {{ amplitude = 3, scale = 20 }})
        ops.auto_paint(terrain, {{ rules = 'grass; sand #ffe0c0: noise(9, 1, 0.5); rock: noise(7, 2, 0.7)' }}) ops.water(terrain, {{ level = -0.3 }})
        ops.add_reference(terrain, {{ file = [[{0}]], scale = 3, at = {{ 8, 8, -3 }} }}) ops.add_reference(terrain, {{ file = [[{0}]], scale = 2, at = {{ 22, 9, -2 }}, opacity = 1 }})
        ops.save_view(terrain, {{ name = 'near', camera = 'eye=18,-4,22 target=16,14,0 fov=40' }})",
        mesh.display()
    );
    folder.save("a.drum", &made(&source));
    // The viewport is 778 x 782 pixels, and the part that is compared starts at 8,87 of it.
    folder.write(
        "draw.lua",
        "local scene = require('drumlin.scene')
        local root = scene.group({ scene.terrain(terrain), require('drumlin.objects').scene(terrain) })
        files.save(scene.draw(root, { size = { 778, 782 }, camera = require('drumlin.camera').named(terrain, 'near') }), 'a.png')",
    );
    folder.succeed("run draw.lua a.drum");
    let ours = image::load_from_memory(&folder.read("a.png")).unwrap().into_rgba8();
    let _editor = Running(folder.command().arg("a.drum").spawn().unwrap());
    let window = Window::showing(|[red, green, blue]| red.max(green) > blue + 10);
    window.send(&format!("windowfocus {} key c sleep 0.3 move 1160 302 sleep 0.3 click 1", window.0));
    wait_for("the window to match the render", || {
        let pairs = window
            .pixels()
            .into_iter()
            .zip(0..)
            .map(|(theirs, at)| (theirs, ours[(8 + at % 700, 87 + at / 700)].0));
        let gaps: Vec<u8> = pairs
            .filter(|(_, ours)| ours[3] == 255)
            .map(|(a, b)| (0..3).map(|at| a[at].abs_diff(b[at])).max().unwrap())
            .collect();
        println!(
            "{} of {} pixels are over 16 apart",
            gaps.iter().filter(|&&gap| gap > 16).count(),
            gaps.len()
        );
        gaps.len() > 300_000 && gaps.iter().filter(|&&gap| gap > 16).count() < gaps.len() / 50
    });
}

/// A thousand events, or as many thousand as `DRUMLIN_SOAK` says.
#[test]
#[ignore = "needs a display"]
fn random_input_never_ends_the_editor() {
    let (folder, mut random) = (Folder::new(), fastrand::Rng::with_seed(1));
    folder.save("a.drum", &made("ops.grid(terrain, { width = 4, depth = 4 }) ops.noise(terrain)"));
    folder.write("config/drumlin/editor.txt", "true");
    let log = std::fs::File::create(folder.path("log")).unwrap();
    let mut editor = Running(folder.command().arg("a.drum").stderr(log).spawn().unwrap());
    let window = Window::showing(|[red, green, blue]| green > red && red > blue + 5);
    window.send(&format!("windowfocus {}", window.0));
    let keys: Vec<_> = "Return Escape Escape Tab Delete BackSpace Up Down F3 F4 F5 F12 ctrl+z ctrl+y ctrl+a shift+c bracketright 1 2 3 4 a b c d e f g h i j k l m n o p r s t u v w x y z".split(' ').collect();
    for _ in 0..20 * std::env::var("DRUMLIN_SOAK").map_or(1, |count| count.parse().unwrap()) {
        let mut event = |_| {
            // Clear of the menus, where it would quit, or write files outside its folder.
            let (place, button) =
                (format!("move {} {}", random.u32(..1340), random.u32(45..830)), random.u8(1..=3));
            match random.u8(..8) {
                0..3 => format!("{place} click 1"),
                3 => format!("{place} click {}", random.u8(3..=5)),
                4 => format!("mousedown {button} {place} sleep 0.02 mouseup {button}"),
                _ => format!("key {}", random.choice(&keys).unwrap()),
            }
        };
        window.send(&(0..50).map(&mut event).collect::<Vec<_>>().join(" sleep 0.01 "));
        let said = String::from_utf8_lossy(&folder.read("log")).into_owned();
        assert!(editor.0.try_wait().unwrap().is_none() && !said.contains("panicked"), "{said}");
    }
}
