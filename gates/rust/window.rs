//! The real window, driven by xdotool and looked at with ImageMagick.

use std::process::Command;
use std::time::Duration;

use drumlin::terrain::Id;

use crate::support::{Folder, Running, made, wait_for};

fn tool(program: &str, words: &str) -> Vec<u8> {
    Command::new(program).args(words.split(' ')).output().unwrap().stdout
}

struct Window(String);

impl Window {
    fn send(&self, words: &str) {
        tool("xdotool", &words.replace("move ", &format!("mousemove --window {} ", self.0)));
    }

    /// The middle of the viewport.
    fn pixels(&self) -> Vec<[u8; 3]> {
        tool("import", &format!("-window {} -crop 800x600+420+120 -depth 8 rgb:-", self.0))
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
    let mut window = Window(String::new());
    wait_for("the window", || {
        window.0 = String::from_utf8(tool("xdotool", "search --onlyvisible --name ^Drumlin$"))
            .unwrap()
            .trim()
            .to_owned();
        !window.0.is_empty() && window.count(|[red, green, blue]| green > red && red > blue + 10) > 100_000
    });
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
