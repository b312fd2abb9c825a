//! An op's author in the window.

use drumlin::document::{Command, Inputs};
use drumlin::script::ParamValue;
use drumlin::terrain::Id;
use egui::{Event, Key, Modifiers, PointerButton, Role, vec2};
use egui_kittest::kittest::Queryable;
use glam::{DVec3, dvec3};

use crate::editor::Artist;
use crate::support::{Folder, assert_says, checkout, made, wait_for};

const PLAIN: Modifiers = Modifiers::NONE;

/// On 4 x 4 flat patches, with these files in place, and a text editor that writes down what it is asked.
fn artist_with(files: &[(&str, &str)]) -> Artist {
    let folder = Folder::new();
    std::fs::create_dir(folder.path("ops")).unwrap();
    files.iter().for_each(|(name, text)| {
        drop(folder.write(name, format!("local param = require('drumlin.param')\n{text}")))
    });
    folder.write(
        "config/drumlin/editor.txt",
        format!("sh -c 'echo \"$0:$1\" > {}' {{file}} {{line}}", folder.path("opened").display()),
    );
    folder.write(
        "config/drumlin/folders.txt",
        format!("\u{feff}\"{}\"\r\n", checkout("docs/examples").display()),
    );
    let open = Command::Open(Inputs {
        files: folder.save("a.drum", &made("terrain = gate.grid(4)")),
        ..Inputs::default()
    });
    Artist::at_work(folder, open)
}

impl Artist {
    #[track_caller]
    fn until(&mut self, what: &str, holds: impl Fn(&Self) -> bool) {
        wait_for(what, || {
            self.harness.step();
            holds(self)
        });
        self.settle();
    }

    #[track_caller]
    fn expect_opened(&mut self, ending: &str) {
        self.until(ending, |artist| {
            std::fs::read_to_string(artist.folder.path("opened"))
                .is_ok_and(|text| text.trim().ends_with(ending))
        });
    }

    fn last(&self, param: &str) -> ParamValue {
        self.app().view().adjustable.as_ref().unwrap().params[param].clone()
    }

    fn number(&self, param: &str) -> f64 {
        self.last(param).to_string().parse().unwrap()
    }

    fn copied(&mut self, command: &str) -> String {
        self.press(PLAIN, Key::F3);
        self.send(Event::Text(command.to_owned()));
        self.harness.event(Event::Key {
            key: Key::Enter,
            physical_key: None,
            pressed: true,
            repeat: false,
            modifiers: PLAIN,
        });
        self.harness.step();
        let Some(egui::OutputCommand::CopyText(text)) =
            self.harness.output().platform_output.commands.first().cloned()
        else {
            panic!("nothing was copied")
        };
        self.settle();
        text
    }
}

#[test]
fn a_new_op_and_a_copy_of_a_built_in_one_open_in_the_text_editor() {
    let mut artist = artist_with(&[]);
    artist.find("new op");
    artist.enter("noise");
    assert!(artist.sees("an op of that name already"));
    artist.enter(" two");
    artist.expect_opened("ops/noise_two.lua:1");
    artist.press(Modifiers::COMMAND, Key::A);
    artist.press(PLAIN, Key::Enter);
    assert_eq!(artist.terrain().shape().vertex(Id::at(1)).z, 2.0);

    artist.find("terace");
    artist.press(PLAIN, Key::F2);
    artist.expect_opened("drumlin/ops/shape/terrace.lua:1");
    artist.press(PLAIN, Key::Enter);
    let copy = artist.folder.path("config/drumlin/ops/shape/terrace.lua");
    std::fs::write(&copy, std::fs::read_to_string(&copy).unwrap().replace("p.step - z", "p.stpe - z"))
        .unwrap();
    artist.until("the error", |artist| artist.sees("did you mean 'step'") && artist.sees("p.stpe - z"));
    artist.click("Open terrace.lua:14");
    artist.expect_opened("terrace.lua:14");
}

#[test]
fn the_crater_s_gizmos_redo_its_stroke_and_escape_takes_a_drag_back() {
    let (mut artist, center) = (artist_with(&[]), dvec3(64.0, 64.0, 0.0));
    artist.find("crater");
    artist.set("Radius", "30");
    artist.click_on(PLAIN, center);
    let (rim, grip) = (center + DVec3::Z * 6.0, vec2(0.0, -25.0));
    let from = artist.at(rim) + grip;
    artist.drag(
        PointerButton::Primary,
        PLAIN,
        from,
        from + (artist.at(rim + DVec3::Z * 5.0) - artist.at(rim)),
    );
    let top = artist.terrain().bounds(artist.terrain().patches.ids()).max.z;
    assert!(
        (artist.number("rim") - 11.0).abs() < 0.4
            && (top - 11.0).abs() < 2.0
            && artist.app().view().steps.len() == 1,
        "{top}"
    );

    let (before, from) =
        (artist.terrain().clone(), artist.at(center + DVec3::Z * artist.number("rim")) + grip);
    artist.send(Event::PointerMoved(from));
    artist.send(Event::PointerButton {
        pos: from,
        button: PointerButton::Primary,
        pressed: true,
        modifiers: PLAIN,
    });
    artist.send(Event::PointerMoved(from + grip));
    assert!(!artist.terrain().same_data(&before));
    artist.press(PLAIN, Key::Escape);
    artist.send(Event::PointerButton {
        pos: from,
        button: PointerButton::Primary,
        pressed: false,
        modifiers: PLAIN,
    });
    assert!(artist.terrain().same_data(&before));
}

#[test]
fn a_copied_tool_gives_the_same_ground_as_lua_and_as_a_command() {
    let mut artist = artist_with(&[]);
    artist.click_on(PLAIN, dvec3(48.0, 48.0, 0.0));
    artist.find("bevel");
    artist.set("Height", "-2.5");
    let (lua, line) = (artist.copied("copy as lua"), artist.copied("copy command line"));
    artist.press(PLAIN, Key::Enter);
    assert_eq!(lua, "ops.bevel(terrain, { height = -2.5 })");
    assert!(
        artist.folder.command().args(&shlex::split(&line).unwrap()[1..]).status().unwrap().success(),
        "{line}"
    );
    assert!(artist.folder.open("out.drum").same_data(artist.terrain()));
}

#[test]
fn tools_take_a_drag_or_a_series_of_clicks() {
    let tool = |gizmo: &str| {
        format!(
            "return {{ params = {{ param.path('line', {{ gizmo = '{gizmo}' }}) }}, run = function(terrain, p) ops.curve(terrain, {{ path = p.line }}) end }}"
        )
    };
    let mut artist =
        artist_with(&[("ops/by_drag.lua", &tool("drag")), ("ops/by_clicks.lua", &tool("clicks"))]);
    let places =
        [dvec3(20.0, 20.0, 0.0), dvec3(90.0, 30.0, 0.0), dvec3(60.0, 100.0, 0.0), dvec3(20.0, 80.0, 0.0)];
    let points = |artist: &Artist| -> Vec<DVec3> {
        artist
            .terrain()
            .curves()
            .iter()
            .flat_map(|curve| &curve.points)
            .map(|point| point.position.round())
            .collect()
    };
    artist.find("by drag");
    artist.drag(PointerButton::Primary, PLAIN, artist.at(places[0]), artist.at(places[2]));
    assert_eq!(points(&artist), [places[0], places[2]]);
    artist.folder.fail("op by_drag a.drum --ops ops --line 5,5;900,5", 1, "no ground at 900,5");

    artist.find("by clicks");
    places.iter().for_each(|&place| artist.click_on(PLAIN, place));
    artist.press(PLAIN, Key::Backspace);
    assert_eq!((points(&artist), artist.app().view().steps.len()), (places[..3].to_vec(), 1));
    artist.press(PLAIN, Key::Enter);
    artist.click_on(PLAIN, places[3]);
    artist.click_on(PLAIN, places[1]);
    artist.press(PLAIN, Key::Escape);
    assert_eq!((points(&artist), artist.app().view().steps.len()), (places[..3].to_vec(), 2));
}

#[test]
fn a_panel_acts_through_its_buttons_and_fails_alone() {
    let op = |more: &str| {
        format!(
        "return {{ params = {{ param.length('by', {{ default = 4 }}) }}, overlay = function() return {{ {{ text = 'here' }} }} end,
        panel = function(ui, terrain, p) ui:label('at ' .. p.by) {more}
          if ui:button('Go') then ui:select('patch', 6) ui:set({{ by = 2 * p.by }}) ui:apply() end
        end, run = function(terrain, p) ops.move(terrain, {{ delta = {{ 0, 0, p.by }} }}) end }}"
    )
    };
    let mut artist = artist_with(&[("ops/lift.lua", &op("ui:separator() ui:warning('mind the drop')"))]);
    artist.find("lift");
    assert!(artist.sees("mind the drop"));
    assert!(artist.sees("at 4") && artist.harness.query_by_role_and_label(Role::SpinButton, "By").is_none());
    artist.click("Go");
    assert!(
        artist.sees("at 8")
            && artist.selected() == [6]
            && artist.terrain().shape().vertex(Id::at(7)).z == 8.0
    );
    artist.press(Modifiers::COMMAND, Key::Z);

    artist
        .folder
        .write("ops/lift.lua", format!("local param = require('drumlin.param')\n{}", op("ui:params('bye')")));
    artist.until("the error", |artist| artist.sees("Open lift.lua:3") && artist.sees("did you mean 'by'"));
    assert_eq!(artist.app().view().guide.overlay.labels.len(), 1);
    artist.set("By", "3");
    artist.click("Apply");
    assert_eq!(artist.terrain().shape().vertex(Id::at(7)).z, 3.0);
}

#[test]
fn values_are_reset_saved_as_presets_and_typed_beyond_their_sliders() {
    let mut artist = artist_with(&[("ops/lift.lua", "return { params = { param.length('by', { default = 4, max = 50, soft = { 0, 10 } }), param.falloff('curve') },
        run = function(terrain, p) ops.move(terrain, { delta = { 0, 0, p.by + p.curve(0.35) } }) end }")]);
    artist.press(Modifiers::COMMAND, Key::A);
    artist.find("lift");
    artist.click("Apply");
    artist.set("By", "30");
    let plot = artist.harness.get_by_label("Curve curve").rect().shrink(7.0);
    let top = plot.lerp_inside(vec2(0.35, 0.0));
    artist.drag(PointerButton::Primary, PLAIN, top, top);
    assert_eq!(artist.terrain().shape().vertex(Id::at(1)).z, 31.0);

    artist.click("Presets");
    artist.click("Save these values…");
    artist.enter("High one");
    artist.click("Reset By");
    assert_eq!(artist.terrain().shape().vertex(Id::at(1)).z, 5.0);
    artist.click("Presets");
    artist.click("High one");
    assert_eq!((artist.terrain().shape().vertex(Id::at(1)).z, artist.app().view().steps.len()), (31.0, 1));

    // The click that ends the typing has redone it, and must not apply it on top as well.
    artist.harness.get_by_role_and_label(Role::SpinButton, "By").focus();
    artist.settle();
    artist.send(Event::Text("7".to_owned()));
    let apply = artist.harness.get_by_label("Apply again").rect().center();
    artist.drag(PointerButton::Primary, PLAIN, apply, apply);
    assert_eq!((artist.terrain().shape().vertex(Id::at(1)).z, artist.app().view().steps.len()), (8.0, 1));
}

#[test]
fn keys_reload_and_a_bad_line_or_file_fails_alone() {
    let mut artist = artist_with(&[]);
    artist.folder.write(
        "config/drumlin/keys.lua",
        "bind('J', 'move', { delta = { 0, 0, 2 } })\nbind('ctrl+k', 'file.sav')\nbind('1', false)",
    );
    artist.until("the keys", |artist| {
        artist.sees("Open keys.lua:2") && artist.sees("did you mean 'file.save'")
    });
    artist.press(Modifiers::COMMAND, Key::A);
    artist.folder.write("config/drumlin/keys.lua", "\n\nbind('J' 'scale')");
    artist.until("the error", |artist| artist.sees("Open keys.lua:3"));
    for (modifiers, key) in
        [(PLAIN, Key::Num1), (PLAIN, Key::J), (Modifiers::SHIFT, Key::R), (Modifiers::SHIFT, Key::R)]
    {
        artist.press(modifiers, key);
    }
    assert_eq!(artist.terrain().shape().vertex(Id::at(1)).z, 6.0);
    artist.click("Start");
    assert_eq!((artist.terrain().shape().vertex(Id::at(1)).z, artist.app().view().steps.len()), (0.0, 3));
    artist.press(PLAIN, Key::F1);
    assert!(artist.sees("Repeat the last op") && !artist.sees("Select by vertex"));
}

#[test]
fn the_console_completes_and_the_next_start_remembers() {
    let mut artist = artist_with(&[]);
    artist.click_on(PLAIN, dvec3(48.0, 48.0, 0.0));
    artist.press(PLAIN, Key::F4);
    for part in ["op", ".extr", "(terr", ", { hei"] {
        artist.send(Event::Text(part.to_owned()));
        artist.press(PLAIN, Key::Tab);
    }
    artist.enter(" = 3 })");
    assert_eq!(artist.app().view().log.lines()[1].text, "> ops.extrude(terrain, { height = 3 })");
    assert_says(&artist.app().view().message.text, "The line took");
    artist.press(Modifiers::COMMAND, Key::Q);
    artist.click("Don't save");

    let Artist { harness, folder } = artist;
    drop(harness);
    let mut artist = Artist::at_work(folder, Command::New);
    assert!(artist.app().view().recoverable.is_empty());
    artist.click("File");
    artist.click("Open recent");
    artist.harness.get_by_label_contains("a.drum").click();
    artist.settle();
    artist.click_on(PLAIN, dvec3(48.0, 48.0, 0.0));
    artist.harness.get_by_label("Lua").focus();
    artist.settle();
    artist.press(PLAIN, Key::ArrowUp);
    artist.press(PLAIN, Key::Enter);
    assert_eq!(artist.terrain().shape().net(Id::at(6)).point(0.5, 0.5).z, 3.0);
    assert_says(&artist.app().view().message.text, "in primitives");
}

#[test]
fn flat_views_a_cut_isolating_and_a_walk() {
    let mut artist = Artist::new(
        "terrain = gate.grid(3) terrain:displace(function(x) return 0, 0, x / 8 end)
        ops.grid(terrain, { width = 3, depth = 3, origin = { 0, 0, 60 } })",
    );
    artist.press(PLAIN, Key::Num7);
    let (low, high) = (dvec3(20.0, 70.0, 2.5), dvec3(20.0, 70.0, 60.0));
    let east = artist.at(low + DVec3::X) - artist.at(low);
    assert!(artist.at(low).distance(artist.at(high)) < 0.01 && east.x > 1.0 && east.y.abs() < 0.01);
    artist.click_on(PLAIN, high);
    assert_eq!(artist.selected(), [16]);
    artist.press(Modifiers::COMMAND, Key::A);
    artist.click("Cut away what is high");
    artist.click_on(PLAIN, high);
    assert_eq!(artist.selected(), [7]);
    artist.press(PLAIN, Key::Slash);
    assert_eq!(artist.terrain().workspace.hidden().len(), 17);
    artist.press(PLAIN, Key::Slash);
    assert!(artist.terrain().workspace.hidden().is_empty());

    artist.click("Look from -X");
    artist.press(PLAIN, Key::Num5);
    artist.press(Modifiers::SHIFT, Key::G);
    let start = artist.app().eye();
    artist.harness.key_down(Key::W);
    artist.harness.run_steps(3000);
    let eye = artist.app().eye();
    assert!(
        start.x < 90.0 && eye.x > 95.0 && eye.x <= 96.0 && (eye.z - eye.x / 8.0 - 1.7).abs() < 1e-4,
        "{start} {eye}"
    );
    assert!(artist.app().view().guide.op.is_empty(), "W has picked up Move");
}

#[test]
fn a_value_typed_for_a_prop_rule_applies_at_once() {
    let file = checkout("gates/fixtures/wedge.obj");
    let mut artist = Artist::new(&format!(
        "ops.grid(terrain) ops.props(terrain, {{ file = [[{}]], density = 0.001 }})",
        file.display()
    ));
    artist.click("wedge");
    artist.set("Density", "0.02");
    assert_eq!(
        artist.terrain().object("wedge").unwrap().data["density"],
        drumlin::terrain::Attribute::Number(0.02)
    );
}
