//! An op's author at the command line: new folders, shared ones, presets, params and slips of the finger.

use crate::support::{Folder, assert_says};

fn with_op(declaration: &str) -> Folder {
    let folder = Folder::new();
    folder.write("ops/mine.lua", format!("local param = require('drumlin.param')\n{declaration}"));
    folder.succeed("op grid --width 2 --depth 2 --origin 0,0,7 -o a.drum");
    folder
}

#[test]
fn init_and_every_template_give_ops_that_pass_their_gates_and_replace_nothing() {
    let folder = Folder::new();
    folder.succeed("init");
    folder.succeed("init --new lumps --template brush");
    folder.succeed("init --new Big-Isle --template generator");
    assert_says(folder.succeed("gate").out, "3 passed, 0 failed");
    assert_says(folder.text("ops/.drumlin/lua/types/ops.lua"), "function ops.big_isle(terrain, params) end");
    folder.write("ops/.luarc.json", "{}");
    folder.write("ops/ripple.lua", "return { run = print }");
    folder.succeed("init");
    assert_eq!((folder.read("ops/.luarc.json"), folder.read("ops/ripple.lua").len()), (b"{}".to_vec(), 22));
    folder.fail("init --new noise", 1, "an op of that name already");
    folder.fail("init --new ../out", 1, "letters, digits");
}

#[test]
fn a_folder_that_is_added_once_gives_its_ops_modules_and_presets() {
    let folder = Folder::new();
    folder.write("studio/lib/amount.lua", "return 3");
    folder.write("studio/tell.lua", "local param = require('drumlin.param') return { purpose = 'report', params = { param.number('a'), param.number('b') }, run = function(_, p) print(p.a * require('amount'), p.b) end }");
    folder.write("studio/presets/tell/Big.lua", "\u{feff}return {\r\n  a = 5, b = 6 }\r\n");
    folder.write("studio/presets/tell/Bad.lua", "return {\n  aa = 5 }");
    assert_says(folder.succeed("ops --add studio").err, "with 1 op");
    assert_eq!(folder.succeed("op tell --preset Big --b 1").out, "15\t1\n");
    folder.write("s.lua", "ops.tell(terrain, { preset = 'Big', a = 1 })");
    assert_eq!(folder.succeed("run s.lua").out, "3\t6\n");
    folder.fail("op tell --preset big", 1, "did you mean 'Big'");
    folder.fail("op tell --preset Bad", 1, "Bad.lua:2: there is no param 'aa'");

    folder.write(
        "config/drumlin/ops/tell.lua",
        "return { purpose = 'report', run = function() print('own') end }",
    );
    assert_eq!(folder.succeed("op tell").out, "own\n");
    std::fs::rename(folder.path("studio"), folder.path("away")).unwrap();
    assert_says(folder.succeed("op tell").err, "this folder of ops is missing");
    folder.succeed("ops --remove studio");
    assert_eq!(folder.succeed("op tell").err, "");
}

#[test]
fn a_command_loads_only_the_ops_that_it_runs_and_gives_the_same_either_way() {
    let folder = with_op(
        "local at_load = math.random() return { purpose = 'report', run = function() print(at_load) end }",
    );
    folder.write("ops/other.lua", "print('loaded') return { run = print }");
    folder.write("s.lua", "math.randomseed(9) local a = math.random() math.randomseed(9) ops.mine(terrain) assert(a == math.random())");
    let alone = folder.succeed("op mine --ops ops").out;
    assert!(!alone.contains("loaded") && folder.succeed("run s.lua --ops ops").out == alone);
    assert_says(folder.succeed("ops --ops ops").out, "loaded");
}

#[test]
fn points_falloffs_and_files_reach_the_op_ready_to_use() {
    let folder = with_op(
        "return { purpose = 'report', params = { param.point('at'), param.falloff('curve'), param.file('list', { default = 'list.csv' }) },
        run = function(terrain, p) print(p.at, p.curve(0.25), p.curve(0.75), p.curve(7), #read_text(p.list)) end }",
    );
    folder.write("list.csv", "\u{feff}a\r\nb");
    // Level at the peak, and with the chord's slope of 2 at the foot: 1/2 + (2 - 0) * 0.5 / 8.
    assert_eq!(
        folder
            .command()
            .args("op mine a.drum --ops ops --at 5,6 --curve".split(' '))
            .arg("0,0 0.5,1 1,0")
            .output()
            .unwrap()
            .stdout,
        b"(5, 6, 7)\t0.625\t0.625\t0\t3\n"
    );
    assert_says(folder.succeed("op mine a.drum --ops ops --curve linear").out, "0.75\t0.25");
    folder.fail("op mine a.drum --ops ops --at 500,6", 1, "no ground at 500,6");
    folder.fail("op mine a.drum --ops ops --curve 0,1;0.5,2;1,0", 2, "x rising from 0 to 1");
    folder.write_op("peek", "read_text('list.csv')");
    folder.fail("op peek --ops ops", 1, "only a path that the user gave");
}

#[test]
fn a_script_takes_its_params_from_the_command_line_and_from_another_script() {
    let folder = Folder::new();
    folder.write("in/a.lua", "local param = require('drumlin.param') local p = params({ param.integer('row_count', { default = 2, min = 1 }) }) ops.grid(terrain, { width = 1, depth = p.row_count })");
    folder.write("in/b.lua", "print(files.run(files.beside('a.lua'), nil, { row_count = 4 }):count('patch')) files.run(files.beside(args[1]))");
    folder.succeed("run in/a.lua --set row-count=3 -o a.drum");
    assert_eq!(
        (folder.open("a.drum").patches.len(), folder.succeed("run in/b.lua -- a.lua").out.as_str()),
        (3, "4\n")
    );
    folder.fail("run in/a.lua --set rowcount=3", 1, "did you mean 'row_count'");
    folder.fail("run in/a.lua --set row_count=0", 1, "at least 1");
    folder.fail("run in/b.lua --set a=1 -- a.lua", 1, "declares no params");
    folder.write("loop.lua", "files.run('loop.lua')");
    folder.fail("run loop.lua", 1, "more than 16 deep");
}

#[test]
fn whatever_is_misspelt_gets_the_nearest_name_and_its_line() {
    let run = |body: &str| format!("return {{ run = function(terrain, p) {body} end }}");
    for (declaration, right) in [
        (run("ops.extrud(terrain)"), "extrude"),
        (run("ops.extrude(terrain, { hieght = 2 })"), "height"),
        (run("ops.detach(terrain, { to = 'zoen' })"), "zone"),
        (run("terrain:displase(print)"), "displace"),
        (run("terrain:selected('pach')"), "patch"),
        (run("terrain:point(1, 0, 0):lenght()"), "length"),
        (run("terrain:lattice_points(1):raed('flags')"), "read"),
        (run("require('drumlin.region').steepst(terrain, 1)"), "steepest"),
        (run("require('drumlin.regoin')"), "drumlin.region"),
        (run("refsue('no')"), "refuse"),
        (run("math.flor(2)"), "floor"),
        (run("terrain:sculpt(print, { maks = '0' })"), "mask"),
        (
            "return require('drumlin.brush').op({ dab = print, defaults = { raduis = 3 } })".to_owned(),
            "radius",
        ),
        ("return require('drumlin.brush').op({ dab = print, only = 'strat' })".to_owned(), "start"),
        ("return { params = { param.lenght('a') }, run = print }".to_owned(), "length"),
        ("return { params = { param.length('a', { defualt = 1 }) }, run = print }".to_owned(), "default"),
        ("return { params = { param.length('a', { gizmo = 'raduis' }) }, run = print }".to_owned(), "radius"),
        ("return { overlya = print, run = print }".to_owned(), "overlay"),
        ("return { icon = 'mountian', run = print }".to_owned(), "mountain"),
        ("return require('drumlin.brush').op({ dab = print, lable = 'a' })".to_owned(), "label"),
    ] {
        let ran = with_op(&declaration).run("op mine a.drum --ops ops");
        for words in [&format!("(did you mean '{right}'?)"), "mine.lua:2: ", &format!("2 | {declaration}")] {
            assert_says(&ran.err, words);
        }
    }
}

#[test]
fn a_brush_that_returns_the_wrong_thing_is_blamed_on_its_own_file() {
    let folder = with_op(
        "return require('drumlin.brush').op({\ndab = function() return function() return 1 end end })",
    );
    folder.fail("op mine a.drum --ops ops --path 9,9", 1, "mine.lua:3: the function that 'dab' returns");
}

#[test]
fn a_gate_fails_an_op_whose_overlay_or_panel_is_broken() {
    for part in
        ["overlay = function() return { { txet = 'a' } } end", "panel = function(ui) ui:lable('a') end"]
    {
        let folder = with_op(&format!("return {{ run = function() end, {part} }}"));
        folder.write("ops/mine.gate.lua", "ops.mine(terrain)");
        let ran = folder.run("gate ops");
        assert!(
            ran.code == 1 && ran.out.contains("mine.lua:2: ") && ran.out.contains("did you mean"),
            "{}",
            ran.out
        );
    }
}
