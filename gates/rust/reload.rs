//! Saving files while the document's worker runs.

use std::sync::Arc;

use drumlin::document::{Command, Tone, View, Worker};
use drumlin::script::{ParamValue, Params};
use drumlin::terrain::{Id, Level, SelectMode};

use crate::support::{Folder, assert_says, send, wait};

/// Lifts the ground by `by` times an expression.
fn lift(expression: &str) -> String {
    format!(
        "local param = require('drumlin.param')
        return {{ params = {{ param.number('by', {{ default = 1 }}) }}, run = function(terrain, p)
        local rise = {expression}
        terrain:displace(function() return 0, 0, p.by * rise end) end }}"
    )
}

struct Bench {
    worker: Worker,
    folder: Folder,
}

impl Bench {
    /// A flat grid, lifted by 10 times the expression.
    fn new(expression: &str) -> Self {
        let folder = Folder::new();
        folder.write("ops/lift.lua", lift(expression));
        folder.write("ops/lib/amount.lua", "return 1");
        let mut bench = Self { worker: Worker::start(folder.host_options(), None, || {}), folder };
        bench.send(Command::Run { op: "grid".to_owned(), params: Params::new() });
        bench.send(Command::Run {
            op: "lift".to_owned(),
            params: [("by".to_owned(), ParamValue::Number(10.0))].into(),
        });
        bench
    }

    fn send(&mut self, command: Command) -> Arc<View> {
        send(&mut self.worker, command)
    }

    #[track_caller]
    fn wait(&self, what: &str, holds: impl Fn(&View) -> bool) -> Arc<View> {
        wait(&self.worker, what, holds)
    }

    #[track_caller]
    fn wait_for_height(&self, expected: f64) -> Arc<View> {
        self.wait(&format!("a height of {expected}"), |view| height(view) == expected)
    }
}

fn height(view: &View) -> f64 {
    view.terrain.shape().vertex(Id::at(1)).z
}

#[test]
fn every_way_of_saving_redoes_the_last_op_with_its_params_as_one_step() {
    let mut bench = Bench::new("1");
    let (file, rename) = (bench.folder.path("ops/lift.lua"), |from, to| std::fs::rename(from, to).unwrap());
    for save in 2..20 {
        let source = lift(&save.to_string());
        match save % 3 {
            0 => drop(bench.folder.write("ops/lift.lua", source)),
            1 => rename(bench.folder.write("ops/lift.lua.tmp", source), file.clone()),
            _ => {
                rename(file.clone(), bench.folder.path("ops/lift.lua~"));
                std::thread::sleep(std::time::Duration::from_millis(save * 3));
                bench.folder.write("ops/lift.lua", source);
            }
        }
        bench.wait_for_height(10.0 * save as f64);
    }
    let view = bench.send(Command::Undo);
    assert_eq!((height(&view), view.undo.as_deref()), (0.0, Some("Grid")));
    assert_eq!(height(&bench.send(Command::Redo)), 190.0);
}

#[test]
fn saving_a_module_redoes_the_op_that_requires_it() {
    let bench = Bench::new("require('amount')");
    bench.folder.write("ops/lib/amount.lua", "return require('deeper.still') + 1");
    assert_says(
        &bench.wait("the problem", |view| !view.problems.is_empty()).problems[0],
        "amount.lua:1: there is no module",
    );
    bench.folder.write("ops/lib/deeper/still.lua", "return 2");
    assert_eq!(bench.wait_for_height(30.0).problems, []);
    bench.folder.write("ops/lib/deeper/still.lua", "return 3");
    bench.wait_for_height(40.0);
}

#[test]
fn a_broken_save_leaves_the_last_good_version_and_its_result() {
    let mut bench = Bench::new("1");
    bench.folder.write("ops/lift.lua", lift("= 2"));
    assert_says(&bench.wait("the problem", |view| !view.problems.is_empty()).problems[0], "lift.lua:3:");
    let params = [("by".to_owned(), ParamValue::Number(5.0))].into();
    assert_eq!(height(&bench.send(Command::Adjust { op: "lift".to_owned(), params })), 5.0);

    bench.folder.write("ops/lift.lua", lift("error('no')"));
    let view = bench.wait("the error", |view| view.message.tone == Tone::Error);
    assert_says(&view.message.text, "lift.lua:3: no");
    assert_eq!((height(&view), view.problems.len()), (5.0, 0));

    bench.folder.write("ops/lift.lua", lift("progress(0.5) while true do end"));
    bench
        .wait("the loop", |_| bench.worker.progress().is_some_and(|progress| progress.fraction == Some(0.5)));
    bench.folder.write("ops/lift.lua", lift("3"));
    bench.wait_for_height(15.0);
}

#[test]
fn a_redo_keeps_what_was_selected_since_and_an_undone_op_stays_undone() {
    let mut bench = Bench::new("1");
    assert_eq!(
        bench
            .send(Command::Select { level: Level::Edge, numbers: vec![7], mode: SelectMode::Replace })
            .adjustable,
        None
    );
    bench.folder.write("ops/lift.lua", lift("2"));
    let workspace = bench.wait_for_height(20.0).terrain.workspace.clone();
    assert_eq!((workspace.level, workspace.selected(Level::Edge).iter().collect()), (Level::Edge, vec![7]));
    bench.send(Command::Undo);
    bench.folder.write("ops/lift.lua", lift("3"));
    assert_eq!(height(&bench.wait("the reload", |view| view.message.text == "Loaded lift.lua.")), 0.0);
}

#[test]
fn a_new_file_becomes_a_tool_and_backups_do_not() {
    let bench = Bench::new("1");
    let count = bench.worker.view().ops.len();
    for junk in [
        ".lift.lua.swp",
        "lift.lua~",
        ".#lift.lua",
        "#lift.lua#",
        "lift.lua.bak",
        "lift.bak.lua",
        "4913",
        ".git/x.lua",
    ] {
        bench.folder.write(&format!("ops/{junk}"), "not Lua");
    }
    let file = bench.folder.write("ops/rocks/boulder.lua", lift("1"));
    let view =
        bench.wait("the tool", |view| view.ops.iter().any(|op| op.name == "boulder" && op.group == "rocks"));
    assert_eq!((view.ops.len(), view.problems.len()), (count + 1, 0));
    std::fs::remove_file(file).unwrap();
    bench.wait("its removal", |view| view.ops.len() == count);
}
