//! The whole interface, driven by pointer and keys with no display.

use drumlin::document::{Command, Inputs};
use drumlin::editor::App;
use drumlin::terrain::{Id, Level, Terrain};
use egui::accesskit::Role;
use egui::{Event, Key, Modifiers, PointerButton, Pos2};
use egui_kittest::Harness;
use egui_kittest::kittest::Queryable;
use glam::{DVec3, dvec3};

use crate::support::{Folder, assert_says, made, wait_for};

pub struct Artist {
    pub harness: Harness<'static, Option<App>>,
    pub folder: Folder,
}

impl Artist {
    /// With `a.drum` open, as this script makes it.
    pub fn new(script: &str) -> Self {
        let folder = Folder::new();
        folder.write_op("spin", "progress(0.5, 'Spinning') while true do end");
        let open = Command::Open(Inputs { files: folder.save("a.drum", &made(script)), ..Inputs::default() });
        Self::at_work(folder, open)
    }

    pub fn at_work(folder: Folder, first: Command) -> Self {
        let (options, home) = (folder.host_options(), folder.home());
        let show = move |ui: &mut egui::Ui, app: &mut Option<App>| {
            app.get_or_insert_with(|| {
                App::new(ui.ctx(), options.clone(), Some(home.clone()), first.clone(), || {})
            })
            .show(ui)
        };
        let harness = Harness::builder()
            .with_size([1360.0, 840.0])
            .with_max_steps(1000)
            .with_step_dt(0.02)
            .build_ui_state(show, None);
        let mut artist = Self { harness, folder };
        artist.settle();
        artist
    }

    pub fn app(&self) -> &App {
        self.harness.state().as_ref().unwrap()
    }

    pub fn terrain(&self) -> &Terrain {
        &self.app().view().terrain
    }

    pub fn selected(&self) -> Vec<u32> {
        self.terrain().workspace.selected(self.terrain().workspace.level).iter().collect()
    }

    pub fn settle(&mut self) {
        for _ in 0..3 {
            wait_for("the worker", || {
                self.harness.step();
                !self.app().is_busy()
            });
        }
    }

    pub fn press(&mut self, modifiers: Modifiers, key: Key) {
        self.harness.key_press_modifiers(modifiers, key);
        self.settle();
    }

    pub fn click(&mut self, label: &str) {
        self.harness.get_by_role_and_label(Role::Button, label).scroll_to_me();
        self.harness.run_steps(30);
        self.harness.get_by_role_and_label(Role::Button, label).click();
        self.settle();
    }

    pub fn sees(&self, words: &str) -> bool {
        self.harness.query_all_by_label_contains(words).next().is_some()
    }

    /// An op or a command, through the palette.
    pub fn find(&mut self, words: &str) {
        self.press(Modifiers::NONE, Key::F3);
        self.enter(words);
    }

    /// Into whatever has the keyboard, followed by Enter.
    pub fn enter(&mut self, text: &str) {
        self.harness.event(Event::Text(text.to_owned()));
        self.settle();
        self.press(Modifiers::NONE, Key::Enter);
    }

    pub fn set(&mut self, param: &str, value: &str) {
        self.harness.get_by_role_and_label(Role::SpinButton, param).focus();
        self.settle();
        self.enter(value);
    }

    pub fn at(&self, point: DVec3) -> Pos2 {
        self.app().on_screen(point).unwrap()
    }

    pub fn send(&mut self, event: Event) {
        self.harness.event(event);
        self.settle();
    }

    pub fn drag(&mut self, button: PointerButton, modifiers: Modifiers, from: Pos2, to: Pos2) {
        self.send(Event::ModifiersChanged(modifiers));
        self.send(Event::PointerMoved(from));
        self.send(Event::PointerButton { pos: from, button, pressed: true, modifiers });
        self.send(Event::PointerMoved(from.lerp(to, 0.5)));
        self.send(Event::PointerMoved(to));
        self.send(Event::PointerButton { pos: to, button, pressed: false, modifiers });
        self.send(Event::ModifiersChanged(Modifiers::NONE));
    }

    pub fn click_on(&mut self, modifiers: Modifiers, point: DVec3) {
        self.drag(PointerButton::Primary, modifiers, self.at(point), self.at(point));
    }

    fn height(&self) -> f64 {
        self.terrain().shape().net(Id::at(5)).point(0.5, 0.5).z
    }
}

#[test]
fn clicks_and_boxes_select_at_each_level_also_500_km_out() {
    let (mut artist, origin) = (
        Artist::new("ops.grid(terrain, { width = 3, depth = 3, origin = { 500000, 0, 0 } })"),
        DVec3::X * 500_000.0,
    );
    let at = |x, y| origin + dvec3(x, y, 0.0);
    artist.click_on(Modifiers::NONE, at(48.0, 48.0));
    artist.click_on(Modifiers::SHIFT, at(10.0, 10.0));
    assert_eq!(artist.selected(), [1, 5]);
    artist.click_on(Modifiers::COMMAND, at(38.0, 38.0));
    assert_eq!(artist.selected(), [1]);
    artist.press(Modifiers::NONE, Key::Num2);
    artist.click_on(Modifiers::NONE, at(16.0, 0.3));
    assert_eq!((artist.terrain().workspace.level, artist.selected()), (Level::Edge, vec![1]));
    artist.click("Vertex");
    let middle =
        egui::Rect::from_points(&[at(32.0, 32.0), at(64.0, 32.0)].map(|point| artist.at(point))).expand(8.0);
    artist.drag(PointerButton::Primary, Modifiers::NONE, middle.min, middle.max);
    assert_eq!(artist.selected(), [6, 7]);
    assert!(artist.app().view().undo.is_none() && !artist.app().view().unsaved);
}

#[test]
fn the_ground_stays_under_the_pointer_while_the_view_moves() {
    let (mut artist, point) = (Artist::new("terrain = gate.grid(3)"), dvec3(20.0, 70.0, 0.0));
    let (start, corner) = (artist.at(point), artist.at(DVec3::ZERO));
    artist.drag(PointerButton::Secondary, Modifiers::NONE, start, start + egui::vec2(60.0, 20.0));
    artist.send(Event::PointerMoved(start));
    let (unit, phase, source) =
        (egui::MouseWheelUnit::Line, egui::TouchPhase::Move, egui::MouseWheelSource::Wheel);
    artist.send(Event::MouseWheel {
        unit,
        delta: egui::vec2(0.0, -2.0),
        phase,
        source,
        modifiers: Modifiers::NONE,
    });
    assert!(artist.at(point).distance(start) < 0.1 && artist.at(DVec3::ZERO).distance(corner) > 20.0);
    artist.drag(PointerButton::Middle, Modifiers::NONE, start, start + egui::vec2(-30.0, 50.0));
    assert!(artist.at(point).distance(start + egui::vec2(-30.0, 50.0)) < 0.1);
}

#[test]
fn changing_a_param_redoes_the_last_op_as_the_same_step() {
    let mut artist = Artist::new("terrain = gate.grid(3)");
    artist.click_on(Modifiers::NONE, dvec3(48.0, 48.0, 0.0));
    artist.click("Topology tools");
    artist.click("Extrude");
    artist.click("Apply");
    assert_eq!(artist.height(), 8.0);
    artist.set("Height", "20");
    assert_eq!((artist.height(), artist.terrain().patches.len()), (20.0, 13));
    artist.set("Height", "0");
    assert_says(&artist.app().view().message.text, "under 0.001");
    assert_eq!(artist.height(), 20.0);
    artist.press(Modifiers::COMMAND, Key::Z);
    assert!(artist.height() == 0.0 && artist.app().view().undo.is_none());
    artist.press(Modifiers::COMMAND | Modifiers::SHIFT, Key::Z);
    assert_eq!(artist.height(), 20.0);
}

#[test]
fn a_long_op_shows_progress_and_escape_stops_it() {
    let mut artist = Artist::new("terrain = gate.grid(3)");
    artist.press(Modifiers::NONE, Key::F3);
    artist.enter("spin");
    artist.harness.key_press(Key::Enter);
    wait_for("progress", || {
        artist.harness.step();
        artist.harness.query_by_label("Spinning").is_some()
    });
    artist.press(Modifiers::NONE, Key::Escape);
    assert_says(&artist.app().view().message.text, "spin.lua:2: stopped on request");
}

#[test]
fn unsaved_work_is_never_lost_without_a_question() {
    let mut artist = Artist::new("terrain = gate.grid(3)");
    artist.press(Modifiers::COMMAND, Key::A);
    artist.find("Noise");
    artist.click("Apply");
    let edited = artist.terrain().clone();
    for key in [Key::N, Key::Q] {
        artist.press(Modifiers::COMMAND, key);
        artist.click("Cancel");
        assert!(!artist.app().has_quit() && artist.terrain().same_data(&edited));
    }

    // A save that fails keeps the window open.
    std::fs::remove_file(artist.folder.path("a.drum")).unwrap();
    artist.folder.write("a.drum/in the way", "");
    artist.press(Modifiers::COMMAND, Key::Q);
    artist.click("Save");
    assert!(!artist.app().has_quit());
    assert_says(&artist.app().view().message.text, "cannot write it");

    // Nor does a save replace what another program wrote there meanwhile.
    std::fs::remove_dir_all(artist.folder.path("a.drum")).unwrap();
    artist.folder.write("a.drum", "someone's work");
    artist.press(Modifiers::COMMAND, Key::S);
    assert_eq!(artist.folder.read("a.drum"), b"someone's work");
    artist.click("Replace it");
    assert!(artist.folder.open("a.drum").same_data(&edited));

    artist.folder.write("b.drum", "someone's work");
    artist.press(Modifiers::COMMAND | Modifiers::SHIFT, Key::S);
    artist.enter("b");
    assert_eq!(artist.folder.read("b.drum"), b"someone's work");
    artist.click("Replace");
    assert!(artist.folder.open("b.drum").same_data(&edited));

    artist.click("Apply again");
    artist.press(Modifiers::COMMAND, Key::O);
    artist.enter("b.drum");
    artist.click("Don't save");
    assert!(artist.terrain().same_data(&edited));
    artist.press(Modifiers::COMMAND, Key::Q);
    assert!(artist.app().has_quit());
}

#[test]
fn a_second_export_goes_where_the_first_went_and_asks_first() {
    let mut artist = Artist::new("ops.grid(terrain)");
    artist.press(Modifiers::COMMAND, Key::E);
    artist.enter("game/ground.bpt");
    let first = artist.folder.read("game/ground.bpt");
    artist.folder.write("game/ground.bpt", "older");
    artist.press(Modifiers::COMMAND, Key::E);
    artist.press(Modifiers::NONE, Key::Enter);
    assert!(artist.sees("This would replace ground.bpt"));
    artist.click("Replace");
    assert_eq!(artist.folder.read("game/ground.bpt"), first);
}
