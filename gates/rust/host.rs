//! The sandbox, and ops that misbehave.

use std::time::Duration;

use drumlin::document::Document;
use drumlin::script::{Failure, FailureKind, Host, HostOptions, Params};

use crate::support::{Folder, assert_says, made, wait_for};

/// Runs an op that moves the ground on line 2 and then does `body` on line 3.
fn failure_of(body: &str, options: impl FnOnce(HostOptions) -> HostOptions) -> Failure {
    let (folder, terrain) = (Folder::new(), made("terrain = gate.sculpted(2)"));
    folder.write_op("bad", &format!("ops.move(terrain, {{ delta = {{ 0, 0, 1 }} }})\n{body}"));
    let (host, mut document) =
        (Host::new(&options(folder.host_options())).unwrap(), Document::new(terrain.clone(), None));
    let failure = document.run(&host, "bad", &Params::new()).unwrap_err();
    assert!(document.terrain().same_data(&terrain) && document.undo().is_none());
    assert!(document.run(&host, "noise", &Params::new()).unwrap().changed, "the host must go on working");
    failure
}

#[test]
fn a_broken_op_changes_nothing_and_names_its_line() {
    let cases = [
        ("error('half way')", "half way"),
        ("error({})", "no message"),
        ("terrain:displace(function() return 0, 0, 0 / 0 end)", "not finite"),
        ("terrain:displace(function() return 0, 0, math.huge end)", "not finite"),
        ("terrain:displace(function() return 1 end)", "must return three numbers"),
        ("local x = heigth", "'heigth' is not defined"),
        ("count = 1", "declare it with 'local'"),
        ("print(p.step)", "declares no param 'step'"),
        ("ops.terace(terrain)", "did you mean 'terrace'"),
        ("ops.terrace({ step = 1 })", "first argument of an op is the terrain"),
        ("ops.terrace(terrain, { step = 0 })", "'step' must be a number of at least 0.1"),
        ("terrain.count('patch')", "with a colon"),
        ("terrain.displace(print)", "with a colon"),
        ("terrain:displce(print)", "did you mean 'displace'"),
        ("write_file(terrain, 'x.drum')", "only to a path that the user gave"),
        ("terrain:count('face')", "'face' is not one of zone, vertex, edge, patch"),
        ("terrain:set('patch', 1, { manul = true })", "did you mean 'manual'"),
        ("local function deep(n) return deep(n + 1) + 1 end deep(1)", "stack overflow"),
        ("ops.bad(terrain)", "deep"),
        ("local all = {} for i = 1, 1e9 do all[i] = buffer.create(2 ^ 26) end", "memory"),
        ("local list while true do list = { list, string.rep('x', 200) .. tostring(list) } end", "memory"),
    ];
    for (body, cause) in cases {
        let failure = failure_of(body, |options| options);
        assert_says(&failure, cause);
        assert_says(&failure, if body.contains("ops.bad") { "bad.lua:" } else { "bad.lua:3" });
    }
}

#[test]
fn an_op_reaches_no_file_no_clock_and_no_other_op_s_globals() {
    for body in [
        "io.open('x')",
        "os.time()",
        "debug.traceback()",
        "loadstring('return 1')",
        "getfenv()",
        "files.open('x')",
        "require('../secret')",
        "require('/etc/passwd')",
        "math.floor = nil",
        "getmetatable('').__index = {}",
        "ops.move = print",
    ] {
        let failure = failure_of(body, |options| options);
        assert_eq!(failure.kind, FailureKind::Error, "{body}");
        assert_says(&failure, "bad.lua:3");
    }
}

#[test]
fn an_endless_loop_is_stopped_wherever_it_hides() {
    for body in [
        "while true do end",
        "while true do pcall(function() while true do end end) end",
        "while true do xpcall(function() while true do end end, function() while true do end end) end",
        "while true do coroutine.resume(coroutine.create(function() while true do end end)) end",
        "string.find(string.rep('a', 3000), string.rep('a*', 20) .. 'b')",
        "while true do terrain:displace(function() return 0, 0, 0 end) end",
    ] {
        let failure =
            failure_of(body, |options| HostOptions { timeout: Some(Duration::from_millis(300)), ..options });
        assert_says(failure, "bad.lua:3: stopped: no progress");
    }
}

#[test]
fn another_thread_sees_progress_and_can_stop_the_op() {
    let failure = failure_of("progress(0.25, 'digging') while true do end", |options| {
        let remote = options.remote.clone();
        std::thread::spawn(move || {
            wait_for("progress", || {
                remote
                    .progress()
                    .is_some_and(|progress| progress.fraction == Some(0.25) && progress.text == "digging")
            });
            remote.stop();
        });
        options
    });
    assert_says(failure, "bad.lua:3: stopped on request");
}

#[test]
fn a_stop_while_files_load_does_not_leave_one_broken() {
    let folder = Folder::new();
    folder.write("ops/slow.lua", "local sum = 0 for step = 1, 1e7 do sum += step end return { run = print }");
    let options = folder.host_options();
    let (remote, has_loaded) = (options.remote.clone(), std::sync::atomic::AtomicBool::new(false));
    std::thread::scope(|scope| {
        scope.spawn(|| {
            while !has_loaded.load(std::sync::atomic::Ordering::SeqCst) {
                remote.stop();
                std::thread::yield_now();
            }
        });
        let found =
            Host::new(&options).map(|host| (host.ops().iter().any(|op| op.name == "slow"), host.problems()));
        has_loaded.store(true, std::sync::atomic::Ordering::SeqCst);
        assert_eq!(found.unwrap(), (true, Vec::new()));
    });
}

#[test]
fn a_file_that_does_not_load_fails_alone() {
    let cases = [
        ("spins", "\nwhile true do end", "spins.lua:2: stopped: the file was still loading"),
        ("syntax", "\nreturn {", "syntax.lua:2:"),
        ("zeroed", "return { run = print }\n\0\0", "zeroed.lua: line 2 holds a zero byte"),
        ("empty", "", "empty.lua: the file returns nothing"),
        ("no_run", "return { label = 'A' }", "needs a 'run' function"),
        ("key", "return { run = print, parms = {} }", "did you mean 'params'"),
        (
            "option",
            "\nrequire('drumlin.param').length('a', { defualt = 1 })",
            "option.lua:2: 'defualt' is not a known key",
        ),
        (
            "range",
            "\nrequire('drumlin.param').length('a', { default = 1, min = 2 })",
            "range.lua:2: the default of 'a' must be",
        ),
        ("cycle", "return require('cycle_too')", "requires itself"),
    ];
    let folder = Folder::new();
    folder.write("ops/lib/cycle_too.lua", "return require('cycle')");
    cases.iter().for_each(|(name, source, _)| drop(folder.write(&format!("ops/{name}.lua"), source)));
    folder.write("ops/windows.lua", "\u{feff}return {\r\nrun = function(terrain: any) end }\r\n");
    let host = Host::new(&folder.host_options()).unwrap();
    cases.iter().for_each(|(name, _, problem)| assert_says(host.op(name).unwrap_err(), problem));
    assert!(host.op("windows").is_ok() && host.op("terrace").is_ok());
}

#[test]
fn random_numbers_follow_the_seed_and_not_the_caller() {
    let folder = Folder::new();
    let op = "local param = require('drumlin.param') return { params = { param.seed('seed') }, run = function() return math.random() end }";
    folder.write("ops/dice.lua", op);
    let script = "local first = math.random()
        local a, second, b = ops.dice(terrain), math.random(), ops.dice(terrain)
        assert(a == b and first ~= second and a ~= ops.dice(terrain, { seed = 1 }))
        local seen = {} for _ = 1, 200 do seen[math.random(2, 4)] = true end
        assert(seen[2] and seen[3] and seen[4] and not seen[1] and not seen[5])";
    Host::new(&folder.host_options())
        .unwrap()
        .run_script(&folder.write("a.lua", script), &Default::default(), &[])
        .unwrap();
}
