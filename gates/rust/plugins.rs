//! Native plugins, which the tests build with `cc` and `rustc`.
#![cfg(target_os = "linux")]

use std::path::Path;
use std::process::Stdio;
use std::sync::Arc;

use drumlin::document::{Command, Tone, View, Worker};
use drumlin::script::{Failure, FailureKind, Host, HostOptions, ParamValue, Params};
use drumlin::terrain::{Id, Terrain};

use crate::support::{Folder, Running, assert_says, checkout, made, send, wait, wait_for};

const LIFT: &str = "local probe, param = require('native.probe'), require('drumlin.param')
    return { params = { param.number('by', { default = 1 }) }, run = function(terrain, p)
    local controls = terrain:controls_at()
    local points = terrain:read(controls)
    probe.lift(points, p.by)
    terrain:write_delta(controls, points) end }";

/// Lua, between lists and buffers of f64.
const PACKING: &str = "local gate = require('drumlin.gate')
    local function pack(list)
      local bytes = buffer.create(8 * #list)
      for index, value in list do buffer.writef64(bytes, 8 * index - 8, value) end
      return bytes
    end
    local function unpack(bytes)
      local list = {}
      for at = 0, buffer.len(bytes) - 1, 8 do table.insert(list, buffer.readf64(bytes, at)) end
      return list
    end";

#[track_caller]
fn build(compiler: &mut std::process::Command, library: &Path) {
    std::fs::create_dir_all(library.parent().unwrap()).unwrap();
    let output = compiler.arg("-o").arg(library).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
}

fn build_c(source: &Path, library: &Path, flags: &[&str]) {
    let mut cc = std::process::Command::new("cc");
    cc.args("-std=c99 -pedantic -Wall -Wextra -Werror -O1 -shared -fPIC -fvisibility=hidden -I".split(' '));
    build(cc.arg(checkout("ops/native")).arg(source).args(flags), library);
}

fn build_probe(folder: &Folder, library: &str, rise: u32) {
    build_c(&checkout("gates/fixtures/plugins/probe.c"), &folder.path(library), &[&format!("-DRISE={rise}")]);
}

fn with_probe(rise: u32) -> Folder {
    let folder = Folder::new();
    folder.write("ops/lift.lua", LIFT);
    build_probe(&folder, "ops/probe.so", rise);
    folder
}

fn with_cells() -> Folder {
    let folder = Folder::new();
    build_c(&checkout("ops/native/cells.c"), &folder.path("ops/lib/libcells.so"), &["-lm"]);
    folder
}

fn run_script(folder: &Folder, source: &str) -> Result<(), Failure> {
    let script = folder.write("script.lua", format!("{} {source}", PACKING.replace('\n', " ")));
    Host::new(&folder.host_options()).unwrap().run_script(&script, &Terrain::default(), &[]).map(drop)
}

fn grid() -> Terrain {
    made("ops.grid(terrain, { width = 2, depth = 2 }) terrain:select('patch', { 1, 2, 3, 4 })")
}

fn height(terrain: &Terrain) -> f64 {
    terrain.shape().vertex(Id::at(1)).z
}

fn lifted(host: &Host) -> Result<f64, Failure> {
    host.run_op("lift", &grid(), &Params::new()).map(|outcome| height(&outcome.terrain))
}

fn lift_by(by: f64) -> Params {
    [("by".to_owned(), ParamValue::Number(by))].into()
}

/// A flat grid, and `lift` by 10 on its way.
fn start_lifting(folder: &Folder) -> Worker {
    let mut worker = Worker::start(folder.host_options(), None, || {});
    send(&mut worker, Command::Run { op: "grid".to_owned(), params: Params::new() });
    worker.send(Command::Run { op: "lift".to_owned(), params: lift_by(10.0) });
    worker
}

#[track_caller]
fn wait_for_height(worker: &Worker, expected: f64) -> Arc<View> {
    wait(worker, &format!("a height of {expected}"), |view| height(&view.terrain) == expected)
}

#[track_caller]
fn wait_for_problem(worker: &Worker, words: &str) {
    wait(worker, words, |view| view.problems.iter().any(|problem| problem.to_string().contains(words)));
}

fn wait_for_the_loop(worker: &Worker) {
    wait_for("the loop", || worker.progress().is_some_and(|progress| progress.fraction == Some(0.25)));
}

#[test]
fn without_jitter_the_cells_are_cubes_round_their_middles() {
    // The sites are at 5, 15, -5 and so on along each axis.
    let source = "local cells, samples = require('native.cells'), buffer.create(96)
        cells.worley(pack({ 5, 5, 5,  8, 5, 9,  -1, -15, 25,  0, 0, 0 }), samples, 10, 0, 1)
        local s = unpack(samples)
        gate.near({ s[1], s[2], s[4], s[5] }, { 0, 1, 0.5, math.sqrt(0.09 + 0.36) })
        gate.near({ s[7], s[8], s[10], s[11] }, { 0.4, 0.6, math.sqrt(0.75), math.sqrt(0.75) })
        assert(s[3] == s[6] and s[3] ~= s[9], 'a tone belongs to a cell')
        cells.worley(pack({}), pack({}), 10, 0, 1)";
    assert_eq!(run_script(&with_cells(), source), Ok(()));
}

#[test]
fn jittered_cells_follow_their_seed_and_their_distances_never_jump() {
    let source = "local line = {}
        for step = -20000, 20000 do
          for _, slope in { 0.6, 0.64, 0.48 } do table.insert(line, slope * step / 100) end
        end
        local function sample(seed)
          local samples = buffer.create(8 * #line)
          require('native.cells').worley(pack(line), samples, 1, 1, seed)
          return unpack(samples)
        end
        local s = sample(1)
        for at = 4, #s, 3 do
          assert(s[at] <= s[at + 1] and s[at + 2] >= 0 and s[at + 2] <= 1, 'out of range')
          assert(math.abs(s[at] - s[at - 3]) < 0.010001 and math.abs(s[at + 1] - s[at - 2]) < 0.010001, 'a jump')
        end
        assert(sample(1)[1] == s[1] and sample(2)[1] ~= s[1], 'the seed')";
    assert_eq!(run_script(&with_cells(), source), Ok(()));
}

#[test]
fn a_plugin_in_rust_works_in_place_and_can_fail() {
    let folder = Folder::new();
    let mut rustc = std::process::Command::new("rustc");
    rustc.args("--edition 2024 --crate-type cdylib -D warnings".split(' '));
    build(rustc.arg(checkout("gates/fixtures/plugins/sums.rs")), &folder.path("ops/libsums.so"));
    let source = "local values = pack({ 1, 2, 3.5, -4 })
        require('native.sums').running_sum(values, 10)
        gate.near(unpack(values), { 11, 13, 16.5, 12.5 })";
    assert_eq!(run_script(&folder, source), Ok(()));
    let failure = run_script(&folder, "require('native.sums').running_sum(pack({ 1 }), 1 / 0)").unwrap_err();
    assert_says(failure, "libsums.so failed: the sum is not finite");
}

#[test]
fn the_example_is_no_built_in_op_and_a_copy_works_once_built_as_it_says() {
    let host = Host::new(&HostOptions::default()).unwrap();
    assert_eq!((host.op("rocks").is_err(), host.problems()), (true, vec![]));
    for (copy, ops) in [("ops/native", "ops"), ("ops/stone", "ops"), ("native", "native")] {
        let folder = Folder::new();
        folder.save("a.drum", &grid());
        folder.fail("op rocks a.drum -o b.drum", 2, "there is no op 'rocks'");
        for file in ["rocks.lua", "cells.c", "drumlin_plugin.h"] {
            folder
                .write(&format!("{copy}/{file}"), std::fs::read(checkout("ops/native").join(file)).unwrap());
        }
        let rocks = format!("op rocks a.drum --ops {ops} --size 64 --jitter 0 --height 5 -o b.drum");
        folder.fail(&rocks, 1, "the plugin 'cells' is not built: there is no cells.so or libcells.so");

        let source = folder.text(&format!("{copy}/rocks.lua"));
        let line = source.lines().find_map(|line| line.split_once(" cc ")).unwrap().1;
        let mut cc = std::process::Command::new("cc");
        assert!(cc.args(line.split(' ')).current_dir(folder.path(copy)).status().unwrap().success());
        folder.succeed(&rocks);
        // The ground lies between two layers of cubes, so all of it is in a crack.
        assert!((height(&folder.open("b.drum")) + 5.0).abs() < 1e-3);
    }
}

#[test]
fn the_example_makes_its_shapes_and_passes_the_harness() {
    let folder = with_cells();
    folder.write("ops/rocks.lua", std::fs::read(checkout("ops/native/rocks.lua")).unwrap());
    // Vertex 1 is put a quarter of a cell from its site, and so three quarters from the next.
    let gate = "local gate = require('drumlin.gate')
        local function rise(shape, crack)
          local terrain = gate.sculpted(2)
          local from = terrain:vertex(1).position
          ops.move(terrain, { delta = { 25 - from.x, 50 - from.y, 50 - from.z } })
          ops.rocks(terrain, { shape = shape, size = 100, height = 8, jitter = 0, crack = crack, direction = 'z', refine = false })
          local points = require('drumlin.lattice').of(terrain, { 1 })
          return select(3, points:ghost(points.points:points_of(1)[16 * 17 + 1]))
        end
        gate.near({ rise('cracks', 0.25), rise('cracks', 1) }, { 0, -4 })
        local column = rise('columns', 0.25)
        assert(column > 0 and column < 8)
        gate.near(rise('boulders', 0.25), (4 + column / 2) * 15 / 16)";
    folder.write("ops/rocks.gate.lua", gate);
    assert_says(folder.succeed("gate ops --ops ops").out, "1 passed, 0 failed");
}

#[test]
fn a_rebuild_redoes_the_last_op_as_one_undo_step() {
    let folder = with_probe(1);
    let mut worker = start_lifting(&folder);
    wait_for_height(&worker, 10.0);
    for rise in 2..11 {
        if rise % 3 == 0 {
            build_probe(&folder, "ops/probe.so", rise);
        } else {
            build_probe(&folder, "build/probe.so", rise);
            if rise % 3 == 1 {
                // The same path and the same inode.
                folder.write("ops/probe.so", folder.read("build/probe.so"));
            } else {
                std::fs::rename(folder.path("build/probe.so"), folder.path("ops/probe.so")).unwrap();
            }
        }
        assert_eq!(wait_for_height(&worker, 10.0 * f64::from(rise)).problems, []);
    }
    let view = send(&mut worker, Command::Undo);
    assert_eq!((height(&view.terrain), view.undo.as_deref()), (0.0, Some("Grid")));
    assert_eq!(height(&send(&mut worker, Command::Redo).terrain), 100.0);
}

#[test]
fn the_editor_keeps_the_last_good_build_while_the_file_is_half_written_or_gone() {
    let folder = with_probe(1);
    let mut worker = start_lifting(&folder);
    wait_for_height(&worker, 10.0);
    build_probe(&folder, "build/probe.so", 2);
    let next = folder.read("build/probe.so");
    folder.write("ops/probe.so", &next[..next.len() / 3]);
    wait_for_problem(&worker, "probe.so: the library is incomplete");
    let adjust = |worker: &mut Worker, by| {
        height(&send(worker, Command::Adjust { op: "lift".to_owned(), params: lift_by(by) }).terrain)
    };
    assert_eq!(adjust(&mut worker, 4.0), 4.0);
    std::fs::remove_file(folder.path("ops/probe.so")).unwrap();
    wait_for_problem(&worker, "is not built");
    assert_eq!(adjust(&mut worker, 5.0), 5.0);
    folder.write("ops/probe.so", next);
    assert_eq!(wait_for_height(&worker, 10.0).problems, []);
}

#[test]
fn the_first_build_makes_the_op_a_tool() {
    let folder = Folder::new();
    folder.write("ops/lift.lua", LIFT);
    let worker = Worker::start(folder.host_options(), None, || {});
    wait_for_problem(&worker, "lift.lua:1: the plugin 'probe' is not built");
    build_probe(&folder, "ops/lib/libprobe.so", 1);
    assert_eq!(wait(&worker, "the tool", |view| view.ops.iter().any(|op| op.name == "lift")).problems, []);
}

#[test]
fn a_link_into_a_build_folder_follows_its_rebuilds() {
    let folder = Folder::new();
    folder.write("ops/lift.lua", LIFT);
    build_probe(&folder, "build/out/libprobe.so", 1);
    std::os::unix::fs::symlink(folder.path("build/out/libprobe.so"), folder.path("ops/probe.so")).unwrap();
    let worker = start_lifting(&folder);
    wait_for_height(&worker, 10.0);
    // A linker deletes its output first, and may take long over the new one.
    std::fs::remove_file(folder.path("build/out/libprobe.so")).unwrap();
    wait_for_problem(&worker, "is not built");
    build_probe(&folder, "build/out/libprobe.so", 2);
    assert_eq!(wait_for_height(&worker, 20.0).problems, []);
}

#[test]
fn watch_runs_again_on_a_rebuild() {
    let folder = with_probe(1);
    folder.write("s.lua", "ops.grid(terrain) ops.lift(terrain)");
    let mut command = folder.command();
    command.args("run s.lua --watch --ops ops -o b.drum".split(' ')).stderr(Stdio::null());
    let _watching = Running(command.spawn().unwrap());
    for rise in 1..4 {
        wait_for("the run", || {
            folder.path("b.drum").exists() && height(&folder.open("b.drum")) == f64::from(rise)
        });
        build_probe(&folder, "ops/probe.so", rise + 1);
    }
}

#[test]
fn a_library_that_is_cut_short_or_not_filled_in_is_never_loaded() {
    let folder = with_probe(3);
    let (host, whole) = (Host::new(&folder.host_options()).unwrap(), folder.read("ops/probe.so"));
    let ends = [0, 3, 40, 64].into_iter().chain((500..whole.len() - 64).step_by(1500));
    for end in ends {
        let padded = [&whole[..end], &vec![0; whole.len() - end]].concat();
        for unfinished in [&whole[..end], &padded] {
            folder.write("ops/probe.so", unfinished);
            host.refresh();
            let problems = host.problems();
            assert_eq!(problems.len(), 1, "{end} of {} bytes", unfinished.len());
            assert_says(&problems[0], "probe.so: ");
        }
    }
    assert_eq!(lifted(&host), Ok(3.0));
}

#[test]
fn a_file_that_is_no_plugin_is_named_with_the_cause() {
    let folder = Folder::new();
    folder.write("ops/lift.lua", LIFT);
    let failure = || lifted(&Host::new(&folder.host_options()).unwrap()).unwrap_err();
    folder.write("ops/probe.so", "Just some text, long enough to be taken for the header of a library.\n");
    assert_says(failure(), "probe.so: it cannot be loaded as a shared library: invalid ELF header");

    let listing = |functions: &str| {
        format!(
            "int run(const DrumlinCall *c, const DrumlinArgument *a) {{ return !c || !a; }}
            const DrumlinParam odd[] = {{{{\"size\", 9, 0}}}};
            const DrumlinFunction all[] = {{{functions}}};
            const DrumlinPlugin drumlin_plugin = {{1, DRUMLIN_LIST(all)}};"
        )
    };
    let cases = [
        (
            "int other;".to_owned(),
            "it is not a Drumlin plugin: it does not export the symbol 'drumlin_plugin'",
        ),
        (
            "const DrumlinPlugin drumlin_plugin = {7, NULL, 5};".to_owned(),
            "it was built for version 7 of the plugin interface, but this Drumlin has version 1",
        ),
        (
            "int absent(void); int uses(void) { return absent(); }".to_owned(),
            "it cannot be loaded as a shared library: undefined symbol: absent",
        ),
        ("const DrumlinPlugin drumlin_plugin = {1, NULL, 5};".to_owned(), "the list of functions is null"),
        (listing("{NULL, run, NULL, 0}"), "its function 1 has no name"),
        (listing("{\"f\", NULL, NULL, 0}"), "its function 'f' has no code"),
        (listing("{\"f\", run, NULL, 0}, {\"f\", run, NULL, 0}"), "it has two functions named 'f'"),
        (listing("{\"f\", run, odd, 1}"), "in its function 'f', the param 'size' is of the unknown kind 9"),
        (listing("{\"f\", run, odd, 5000}"), "in its function 'f', the count of params is 5000"),
    ];
    for (source, cause) in cases {
        let source = folder.write("bad.c", format!("#include \"drumlin_plugin.h\"\n{source}\n"));
        build_c(&source, &folder.path("ops/probe.so"), &[]);
        assert_says(failure(), &format!("probe.so: {cause}"));
    }
}

#[test]
fn a_wrong_call_names_its_line_the_library_and_the_cause() {
    let folder = with_cells();
    build_probe(&folder, "ops/probe.so", 1);
    let cases = [
        ("cells.worly()", "libcells.so has no function 'worly' (did you mean 'worley'?); it has worley"),
        (
            "cells.worley(a, b)",
            "libcells.so: it takes 5 arguments (points, samples, size, jitter, seed), but got 2",
        ),
        ("cells:worley(a, b, 1, 1, 1)", "but got 6"),
        ("cells.worley({}, b, 1, 1, 1)", "libcells.so: argument 1 (points) must be a buffer, not a table"),
        ("cells.worley(a, 1, 1, 1, 1)", "argument 2 (samples) must be a buffer, not a number"),
        ("cells.worley(a, b, '1', 1, 1)", "argument 3 (size) must be a number, not a string"),
        ("cells.worley(a, b, 1, nil, 1)", "argument 4 (jitter) must be a number, not nil"),
        (
            "cells.worley(pack({ 1 }), b, 1, 1, 1)",
            "argument 1 (points) has 8 bytes, which is not a multiple of 24",
        ),
        (
            "cells.worley(a, a, 1, 1, 1)",
            "(samples) is written to, so it cannot be the same buffer as 'points'",
        ),
        ("cells.worley(a, pack({}), 1, 1, 1)", "libcells.so failed: there must be one sample for each point"),
        ("cells.worley(a, b, 0, 1, 1)", "failed: the size must be above 0"),
        ("cells.worley(a, b, 1, 0 / 0, 1)", "failed: the jitter must be from 0 to 1"),
        ("cells.worley(a, b, 1, 1, 1e300)", "failed: the seed must fit in 64 bits"),
        ("cells.worley(pack({ 0, 0 / 0, 0 }), b, 1, 1, 1)", "failed: a point is not finite"),
        ("require('native.probe').give_up()", "probe.so failed: it returned 7, with no message"),
    ];
    for (call, cause) in cases {
        let source = format!(
            "local cells, a, b = require('native.cells'), buffer.create(24), buffer.create(24)\n{call}"
        );
        let failure = run_script(&folder, &source).unwrap_err();
        assert_says(&failure, "script.lua:2: ");
        assert_says(&failure, cause);
    }
}

#[test]
fn a_plugin_is_found_only_in_ops_folders_and_first_beside_its_op() {
    let folder = Folder::new();
    folder.write("ops/mine/lift.lua", LIFT);
    folder.save("a.drum", &grid());
    for outside in ["probe.so", "lib/probe.so", "native/probe.so"] {
        build_probe(&folder, outside, 1);
    }
    let lift = "op lift a.drum --ops ops -o b.drum";
    folder.fail(lift, 1, "is not built");
    folder.write("s.lua", "require('native.probe')");
    for script in ["s.lua", "ops/../s.lua"] {
        folder.fail(&format!("run {script} --ops ops"), 1, "is not built");
    }
    for name in ["../probe", &folder.path("probe").display().to_string(), "mine.probe", ""] {
        assert_says(run_script(&folder, &format!("require('native.{name}')")).unwrap_err(), "a plain name");
    }
    for (rise, place) in (2..).zip(["ops/lib/libprobe.so", "ops/probe.so", "ops/mine/libprobe.so"]) {
        build_probe(&folder, place, rise);
        folder.succeed(lift);
        assert_eq!(height(&folder.open("b.drum")), f64::from(rise));
    }
}

#[test]
fn cancel_stops_a_function_that_polls_and_changes_nothing() {
    let folder = with_probe(0);
    let worker = start_lifting(&folder);
    wait_for_the_loop(&worker);
    worker.cancel();
    let view = wait(&worker, "the stop", |view| view.message.tone == Tone::Error);
    assert_says(&view.message.text, "lift.lua:5: stopped on request");
    assert_eq!(view.undo.as_deref(), Some("Grid"));
}

#[test]
fn a_function_that_gets_no_further_runs_into_the_timeout() {
    let folder = with_probe(0);
    let timeout = Some(std::time::Duration::from_millis(200));
    let failure = lifted(&Host::new(&HostOptions { timeout, ..folder.host_options() }).unwrap()).unwrap_err();
    assert_eq!(failure.kind, FailureKind::Stopped);
    assert_says(failure, "no progress");
}

#[test]
fn a_rebuild_gets_a_redo_out_of_the_loop_that_the_last_one_put_in() {
    let folder = with_probe(1);
    let worker = start_lifting(&folder);
    wait_for_height(&worker, 10.0);
    build_probe(&folder, "ops/probe.so", 0);
    wait_for_the_loop(&worker);
    build_probe(&folder, "ops/probe.so", 2);
    wait_for_height(&worker, 20.0);
}
