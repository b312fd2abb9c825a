//! The console, the recorder, live scripts and autosave, through the worker.

use std::sync::Arc;

use drumlin::document::{Authoring, Command, Inputs, Tone, ToolUse, View, Worker};
use drumlin::script::{ParamValue, Params, StrokePath};
use drumlin::terrain::{Control, Id, Level, SelectMode};
use fastrand::Rng;
use glam::dvec3;

use crate::support::{Folder, assert_says, made, send, wait, wait_for};

struct Desk {
    worker: Worker,
    folder: Folder,
}

fn values<const N: usize>(pairs: [(&str, ParamValue); N]) -> Params {
    pairs.map(|(name, value)| (name.to_owned(), value)).into()
}

fn start(folder: &Folder) -> Worker {
    Worker::start(folder.host_options(), Some(folder.home()), || {})
}

impl Desk {
    fn new() -> Self {
        let folder = Folder::new();
        Self { worker: start(&folder), folder }
    }

    fn sculpted() -> Self {
        let mut desk = Self::new();
        let files = desk.folder.save("a.drum", &made("terrain = gate.sculpted(4)"));
        desk.send(Command::Open(Inputs { files, ..Inputs::default() }));
        desk
    }

    fn send(&mut self, command: Command) -> Arc<View> {
        send(&mut self.worker, command)
    }

    #[track_caller]
    fn wait(&self, what: &str, holds: impl Fn(&View) -> bool) -> Arc<View> {
        wait(&self.worker, what, holds)
    }

    fn run(&mut self, op: &str, params: Params) -> Arc<View> {
        self.send(Command::Run { op: op.to_owned(), params })
    }

    fn select(&mut self, level: Level, numbers: &[u32]) {
        self.send(Command::Select { level, numbers: numbers.to_vec(), mode: SelectMode::Replace });
    }

    /// Returns the last line of the console.
    fn enter(&mut self, line: &str) -> String {
        self.send(Command::Console(line.to_owned())).log.lines().back().unwrap().text.clone()
    }

    /// Returns the recording.
    #[track_caller]
    fn assert_replays(&mut self) -> String {
        self.send(Command::Save { path: self.folder.path("saved.drum"), replace: true });
        let view = self.send(Command::SaveRecording(self.folder.path("take/one.lua")));
        let script = self.folder.text("take/one.lua");
        assert!(view.message.text.contains("the same bytes"), "{}\n{script}", view.message.text);
        self.folder.succeed("run take/one.lua -o replayed.drum --ops .");
        assert!(self.folder.read("replayed.drum") == self.folder.read("saved.drum"), "{script}");
        script
    }
}

fn height(view: &View, patch: usize) -> f64 {
    view.terrain.shape().net(Id::at(patch)).point(0.5, 0.5).z
}

#[test]
fn a_recording_reads_as_what_was_done_and_text_stays_text() {
    let mut desk = Desk::sculpted();
    desk.select(Level::Patch, &[1]);
    desk.select(Level::Patch, &[6, 7]);
    desk.run("select_grow", Params::new());
    desk.run("extrude", values([("height", ParamValue::Number(3.0))]));
    desk.send(Command::Adjust {
        op: "extrude".to_owned(),
        params: values([("height", ParamValue::Number(0.1))]),
    });
    desk.run("noise", Params::new());
    desk.send(Command::Undo);
    desk.run("add_layer", values([("name", ParamValue::Text("\") error(\"é\\ ]]".to_owned()))]));
    desk.run("push", values([("path", ParamValue::Path("20,20 50,61.5".parse().unwrap()))]));
    let script = desk.assert_replays();
    assert!(
        script.ends_with(
            "terrain:select(\"patch\", { 6, 7 })
ops.select_grow(terrain)
ops.extrude(terrain, { height = 0.1 })
ops.add_layer(terrain, { name = \"\\\") error(\\\"é\\\\ ]]\" })
ops.push(terrain, { path = { { 20, 20 }, { 50, 61.5 } } })
"
        ) && !script.contains("{ 1 }"),
        "{script}"
    );
}

#[test]
fn random_handwork_replays_to_the_same_bytes() {
    for seed in 0..6 {
        let (mut desk, mut random) = (Desk::sculpted(), Rng::with_seed(seed));
        for _ in 0..120 {
            let view = desk.worker.view();
            let level = *random.choice(&[Level::Vertex, Level::Edge, Level::Patch, Level::Patch]).unwrap();
            let all = view.terrain.numbers(level);
            let numbers = (0..random.usize(..4)).filter_map(|_| random.choice(&all).copied()).collect();
            let (place, amount) =
                (dvec3(random.f64(), random.f64(), 0.0) * 128.0, ParamValue::Number(1.0 + random.f64()));
            let stroke = ParamValue::Path(StrokePath(vec![vec![
                place.truncate().to_array().into(),
                [64.0, 64.0].into(),
            ]]));
            let run = |op: &str, params| Command::Run { op: op.to_owned(), params };
            let mode = *random.choice(SelectMode::ALL).unwrap();
            let plain = [
                "select_grow",
                "hide",
                "unhide_all",
                "subdivide",
                "set_pivot",
                "refine",
                "forget_detail",
                "lock_borders",
                "turn",
            ];
            desk.send(match random.u8(..18) {
                0..=3 => Command::Select { level, numbers, mode },
                4 => Command::SelectControls {
                    controls: vec![Control::Handle(Id::at(random.usize(1..30)), 0)],
                    mode,
                },
                5 => Command::Undo,
                6 => Command::Redo,
                7 => Command::GoTo(view.steps_done.saturating_sub(random.usize(..3))),
                8 => Command::Repeat,
                9 => run(
                    "move",
                    values([
                        ("delta", ParamValue::Vector(place / 50.0)),
                        ("snap", ParamValue::Text("absolute".to_owned())),
                    ]),
                ),
                10 => run("extrude", values([("height", amount)])),
                11 => Command::Adjust { op: "extrude".to_owned(), params: values([("height", amount)]) },
                12 => run("push", values([("path", stroke), ("height", amount)])),
                13 => run("paint_tiles", values([("path", stroke)])),
                14 => Command::Console(format!("by = {}", random.f64())),
                15 => Command::Console(
                    "terrain:displace(function() return 0, 0, by + math.random() end)".to_owned(),
                ),
                _ => run(random.choice(&plain).unwrap(), Params::new()),
            });
        }
        assert!(desk.worker.view().steps_done > 5);
        desk.assert_replays();
    }
}

#[test]
fn each_line_of_the_console_is_one_step_and_replays_with_its_variables() {
    let mut desk = Desk::sculpted();
    let before = height(&desk.worker.view(), 1);
    assert_eq!(desk.enter("1 + 1, 'a', { 3, k = vec3(1, 2, 3) }"), "2, \"a\", { 3, k = vec3(1, 2, 3) }");
    assert_eq!(desk.enter("print('so', 7)"), "so    7");
    desk.enter("terrain:select_all('patch')");
    desk.enter("local by = { 2 }");
    desk.enter("function rise() return 0, 0, by[1] end");
    assert!(desk.worker.view().undo.is_none());
    assert_says(desk.enter("ops.move(terrain, { delta = { 0, 0, 1 } }) terrain:displace(rise)"), " in Lua, ");
    assert_says(desk.enter("terrain:displace(rise) ops.mvoe(terrain)"), "did you mean 'move'");
    desk.enter("by[1] = 10 terrain:displace(rise)");
    assert!((height(&desk.worker.view(), 1) - before - 13.0).abs() < 1e-9);
    assert!((height(&desk.send(Command::Undo), 1) - before - 3.0).abs() < 1e-9);
    assert_eq!(desk.enter("by[1]"), "10");
    assert!(desk.worker.view().redo.is_some());
    desk.enter("moved = ops.move(terrain, { delta = vec3(0, 0, by[1]) }) -- up");
    desk.enter("terrain:remove(4) return 5");
    desk.enter("ops.turn(terrain)");
    desk.enter("ops.push(terrain, { path = { 70, 70 }, radius = 6, height = 3 })");
    desk.enter("ops.forget_detail(terrain)");
    assert_eq!(desk.worker.view().terrain.ghost().patches().count(), 0);
    desk.enter("ops.push(terrain, { path = { 72, 70 }, radius = 6, refine = true })");
    desk.enter("function jog() ops.move(terrain, { delta = { 0, 0, math.random() } }) end");
    (0..2).for_each(|_| drop(desk.enter("jog()")));
    desk.assert_replays();

    desk.enter("old = terrain:snapshot()");
    desk.run("noise", Params::new());
    desk.enter("terrain = old");
    assert_eq!(desk.send(Command::SaveRecording(desk.folder.path("two.lua"))).message.tone, Tone::Warning);
}

#[test]
fn steps_become_an_op_that_does_the_same_on_any_selection() {
    let mut desk = Desk::sculpted();
    let image = desk.folder.write("ramp.png", include_bytes!("../fixtures/ramp.png"));
    desk.run("add_layer", Params::new());
    desk.select(Level::Patch, &[6]);
    desk.run("extrude", Params::new());
    desk.run("subdivide", Params::new());
    let at = ("path", ParamValue::Path("100,100".parse().unwrap()));
    let by_hand = desk.run("stamp", values([at, ("image", ParamValue::Text(image.display().to_string()))]));
    let view = desk.send(Command::Author(Authoring::SaveSteps { name: "My Mesa".to_owned(), steps: 1..4 }));
    assert_eq!(view.handed.as_ref().unwrap().op, "my_mesa");
    assert_says(desk.assert_replays(), "image = files.beside(\"../ramp.png\")");
    desk.send(Command::GoTo(1));
    let view = desk.run("my_mesa", Params::new());
    assert!(view.terrain.same_data(&by_hand.terrain) && view.steps_done == 2, "{}", view.message.text);
    let before = height(&desk.send(Command::Undo), 1);
    desk.select(Level::Patch, &[1]);
    let view = desk.run("my_mesa", Params::new());
    assert!(
        view.terrain.bounds(view.terrain.workspace.selected(Level::Patch).ids()).center().distance(dvec3(
            16.0,
            16.0,
            before + 8.0
        )) < 4.0
    );
}

#[test]
fn a_live_script_is_redone_with_its_sliders_and_the_handwork() {
    let script = |more: &str| {
        format!(
            "local param = require('drumlin.param')
            local p = params({{ param.length('lift', {{ default = 5 }}), param.integer('size', {{ default = 3 }}) }})
            ops.grid(terrain, {{ width = p.size, depth = 3, origin = {{ 0, 0, p.lift * require('factor') }} }}) {more}"
        )
    };
    let mut desk = Desk::new();
    desk.folder.write("live/factor.lua", "return 1");
    let file = desk.folder.write("live/build.lua", script(""));
    let first = desk.send(Command::Live(file.clone(), Inputs::default()));
    let lifted =
        |desk: &Desk, to: f64| desk.wait("the new height", |view| (height(view, 9) - to).abs() < 1e-6);
    assert!(!lifted(&desk, 5.0).unsaved && first.live.as_ref().unwrap().params.len() == 2);
    desk.send(Command::AdjustLive(values([("lift", ParamValue::Number(7.0))])));
    desk.folder.write("live/factor.lua", "return 2");
    let view = lifted(&desk, 14.0);
    assert_eq!((view.generation, view.steps.len(), view.unsaved), (first.generation, 1, false));

    std::fs::write(&file, script("\noops()")).unwrap();
    let view = desk.wait("the error", |view| view.live.as_ref().unwrap().failure.is_some());
    assert_eq!(
        (view.live.as_ref().unwrap().failure.as_ref().unwrap().excerpt.as_deref(), height(&view, 9)),
        (Some("4 | oops()"), 14.0)
    );
    std::fs::write(&file, script("progress(0.5, 'looping') while true do end")).unwrap();
    wait_for("the loop", || desk.worker.progress().is_some_and(|progress| progress.text == "looping"));
    std::fs::write(&file, script("ops.move(terrain, { delta = { 0, 0, 1 } })")).unwrap();
    lifted(&desk, 15.0);

    let view = desk.run(
        "push",
        values([
            ("path", ParamValue::Path("16,16,15".parse().unwrap())),
            ("height", ParamValue::Number(4.0)),
        ]),
    );
    let bump = height(&view, 1) - 15.0;
    desk.select(Level::Patch, &[3]);
    desk.run("extrude", Params::new());
    let view = desk.send(Command::AdjustLive(values([("lift", ParamValue::Number(100.0))])));
    assert!(
        bump > 1.0
            && (height(&view, 1) - 201.0 - bump).abs() < 1e-6
            && (height(&view, 3) - 209.0).abs() < 0.5
            && view.unsaved
    );
    desk.assert_replays();

    let other = desk.send(Command::AdjustLive(values([("size", ParamValue::Number(4.0))])));
    assert_says(&other.message.text, "Your edits are left out");
    let undone = desk.send(Command::Undo);
    assert!(other.terrain.patches.len() == 12 && undone.terrain.same_data(&view.terrain));
    assert_eq!(undone.live.as_ref().unwrap().values, values([("lift", ParamValue::Number(100.0))]));
    desk.send(Command::AdjustLive(values([("size", ParamValue::Number(5.0))])));
    assert!(
        desk.send(Command::AdjustLive(values([("lift", ParamValue::Number(100.0))])))
            .terrain
            .same_data(&view.terrain)
    );
}

#[test]
fn a_selection_is_not_made_again_on_ground_that_an_earlier_edit_now_splits_otherwise() {
    let mut desk = Desk::new();
    let file = desk.folder.write(
        "build.lua",
        "ops.grid(terrain, { origin = { 0, 0, params({ require('drumlin.param').length('by') }).by } })",
    );
    desk.folder.write("config/drumlin/ops/split_high.lua", "return { run = function(t) t:select('patch', t:point(1, 0.5, 0.5).z == 0 and { 1 } or { 1, 2 }) ops.subdivide(t) end }");
    desk.wait("the op", |view| view.ops.iter().any(|op| op.name == "split_high"));
    desk.send(Command::Live(file, Inputs::default()));
    desk.run("split_high", Params::new());
    desk.select(Level::Patch, &[66]);
    desk.run("extrude", Params::new());
    assert_says(
        &desk.send(Command::AdjustLive(values([("by", ParamValue::Number(9.0))]))).message.text,
        "no longer those that you selected",
    );
}

#[test]
fn unsaved_work_is_offered_back_unless_it_was_saved_or_given_up() {
    let mut desk = Desk::sculpted();
    let offered = |folder: &Folder| send(&mut start(folder), Command::Undo).recoverable.clone();
    let kept = |folder: &Folder| {
        drumlin::script::sources::walk(&folder.home().recovery())
            .iter()
            .filter(|file| file.ends_with("work.drum"))
            .count()
    };
    desk.send(Command::SelectAll);
    desk.run("noise", Params::new());
    wait_for("the autosave", || kept(&desk.folder) == 1);
    assert_eq!(offered(&desk.folder), [], "its editor is still running");
    let edited = desk.run("extrude", Params::new()).terrain.clone();
    desk.worker = start(&desk.folder);

    let work = offered(&desk.folder).remove(0);
    desk.folder.save("a.drum", &made("terrain = gate.grid(1)"));
    let view = desk.send(Command::Recover(work.clone()));
    assert!(view.terrain.same_data(&edited) && view.unsaved && view.title == "a.drum");
    wait_for("the handover", || !work.folder.exists() && kept(&desk.folder) == 1);
    let path = view.path.clone().unwrap();
    assert_eq!(desk.send(Command::Save { path: path.clone(), replace: false }).conflicts, 1);
    desk.send(Command::Save { path, replace: true });
    wait_for("the clearing", || kept(&desk.folder) == 0);

    desk.send(Command::SelectAll);
    desk.run("noise", Params::new());
    wait_for("the autosave", || kept(&desk.folder) == 1);
    desk.send(Command::Close);
    assert_eq!(kept(&desk.folder), 0);
}

#[test]
fn saving_a_fix_gets_an_overlay_out_of_an_endless_loop() {
    let mut desk = Desk::sculpted();
    let op = |body: &str| format!("return {{ run = print, overlay = function() {body} end }}");
    desk.folder.write("config/drumlin/ops/look.lua", op("progress(0.5, 'looping') while true do end"));
    desk.wait("the op", |view| view.ops.iter().any(|op| op.name == "look"));
    desk.worker.send(Command::Hold(Some(ToolUse { op: "look".to_owned(), params: Params::new() })));
    wait_for("the loop", || desk.worker.progress().is_some_and(|progress| progress.text == "looping"));
    desk.folder.write("config/drumlin/ops/look.lua", op("return { { patches = { 1, 2 } } }"));
    desk.wait("the overlay", |view| view.guide.overlay.fills.iter().any(|(patches, _)| patches.len() == 2));
}

#[test]
fn an_autosave_that_cannot_be_written_is_told_of() {
    let mut desk = Desk::new();
    desk.folder.write("data/drumlin/recovery", "in the way");
    desk.run("grid", Params::new());
    wait_for("the error", || desk.worker.autosave_error().is_some_and(|error| error.contains("recovery")));
}

#[test]
fn props_follow_the_ground_once_the_user_pauses() {
    let mut desk = Desk::sculpted();
    let file = crate::support::checkout("gates/fixtures/wedge.obj").display().to_string();
    let before = desk.run("props", values([("file", ParamValue::Text(file))])).scenery.bounds().center().z;
    desk.send(Command::SelectAll);
    desk.run("move", values([("delta", ParamValue::Vector(dvec3(0.0, 0.0, 50.0)))]));
    desk.wait("the props to rise", |view| (view.scenery.bounds().center().z - before - 50.0).abs() < 1e-3);
}
