//! The command line.

use std::process::Stdio;

use drumlin::terrain::Id;
use serde_json::{Value, json};

use crate::support::{Folder, Running, assert_says, checkout, wait_for};

fn with_grid() -> Folder {
    let folder = Folder::new();
    folder.succeed("op grid --width 3 --depth 3 -o a.drum");
    folder
}

fn heights(folder: &Folder, name: &str) -> Vec<f64> {
    let terrain = folder.open(name);
    terrain.vertices.ids().map(|vertex| terrain.shape().vertex(vertex).z).collect()
}

#[test]
fn params_are_flags_and_select_says_where() {
    let folder = with_grid();
    for (select, moved) in [
        ("vertex:1,2", 2),
        ("patch:5", 4),
        ("edge", 16),
        ("zone:terrain", 16),
        ("box:-1,-1,-1,33,1,1", 2),
        ("patch:1 --select grow", 9),
        ("patch:1 --select slope:0,5,within", 4),
    ] {
        folder.succeed(&format!("--threads 1 op move a.drum --select {select} --delta -0,0,-8 -o b.drum"));
        assert_eq!(heights(&folder, "b.drum").iter().filter(|&&z| z == -8.0).count(), moved, "{select}");
    }
    folder.succeed("op extrude a.drum --select patch:5 --height -2 -o b.drum");
    let info: Value = serde_json::from_str(&folder.succeed("info b.drum --json").out).unwrap();
    let counts = ["zones", "patches", "vertices", "edges", "open_edges", "binds"]
        .map(|key| info[key].as_u64().unwrap());
    assert_eq!((counts, &info["bounds"]["min"]), ([1, 13, 20, 32, 12, 0], &json!([0.0, 0.0, -2.0])));
}

#[test]
fn the_exit_status_tells_refusal_from_wrong_usage() {
    let folder = with_grid();
    folder.write("cut.drum", &folder.read("a.drum")[..100]);
    folder.write("text.zone", "hello there");
    for (words, code, saying) in [
        ("op extrude a.drum -o b.drum", 1, "extrude: the selection has no rim"),
        ("op noise a.drum --select patch:99 -o b.drum", 1, "no patch '99'"),
        ("op noise a.drum -o a.drum", 1, "--in-place"),
        ("op noise a.drum -o b.fbx", 1, "b.fbx: its extension names no format"),
        ("info cut.drum", 1, "cut.drum: the file is cut off"),
        ("info text.zone", 1, "text.zone: it is not a NeL zone"),
        ("info missing.bpt", 1, "missing.bpt"),
        ("ops --ops nowhere", 1, "nowhere: there is no such folder"),
        ("a.drum", 1, "needs a display"),
        ("op nosie a.drum", 2, "did you mean 'noise'"),
        ("op noise a.drum --amplitud 2", 2, "--amplitude"),
        ("op noise a.drum --octaves 9", 2, "from 1 to 8"),
        ("op move a.drum --delta 1,2", 2, "three numbers"),
        ("convert a.drum", 2, "needs -o"),
        ("covert a.drum -o b.obj", 2, "did you mean 'convert'"),
        ("info", 2, "FILE"),
        ("op move a.drum --select steep:1", 2, "is none of"),
        ("convert a.drum -o {zon}.obj", 1, "only placeholder"),
    ] {
        folder.fail(words, code, saying);
    }
    assert!(!folder.path("b.drum").exists());
    assert_says(folder.succeed("op move a.drum -o b.drum").err, "nothing to change");
    assert_eq!(folder.read("b.drum"), folder.read("a.drum"));
}

#[test]
fn later_op_folders_replace_earlier_ones_and_a_broken_one_is_not_passed_over() {
    let folder = with_grid();
    let toggled = "return { params = { require('drumlin.param').toggle('go_up') }, run = function(t, p) ops.move(t, { delta = { 0, 0, p.go_up and 1 or -1 } }) end }";
    folder.write("config/drumlin/ops/terrace.lua", toggled);
    folder.write("stray.lua", "error('nothing loads for lying in the working folder')");
    folder.succeed("op terrace --go-up a.drum -o b.drum");
    assert_eq!(heights(&folder, "b.drum")[0], 1.0);
    let listed: Value = serde_json::from_str(&folder.succeed("ops terrace --json").out).unwrap();
    assert_eq!(
        (&listed[0]["replaces"], &listed[0]["params"][0]["name"]),
        (&json!("<built-in>/ops/shape/terrace.lua"), &json!("go_up"))
    );
    folder.write("mine/terrace.lua", "return {");
    folder.fail("op terrace a.drum --ops mine -o c.drum", 1, "mine/terrace.lua:1:");
    folder.succeed("op noise a.drum --ops mine -o c.drum");
}

#[test]
fn a_script_has_terrain_args_and_files() {
    let folder = with_grid();
    folder.write("helper.lua", "return function(text) return { 0, 0, tonumber(text) } end");
    folder.write(
        "s.lua",
        "ops.move(terrain) ops.move(terrain, { delta = require('helper')(args[1]) })
        files.save(terrain, 'side.bpt') print(files.open('side.bpt'):count('patch'))",
    );
    assert_eq!(folder.succeed("run s.lua a.drum -o b.drum -- -4").out, "9\n");
    assert_eq!(heights(&folder, "b.drum"), [-4.0; 16]);
    folder.write("s.lua", "\nops.extrude(terrain)");
    folder.fail("run s.lua a.drum -o c.drum", 1, "(s.lua:2)");
    folder.write("s.lua", "\nwhile true do end");
    folder.fail("run s.lua --timeout 1 -o c.drum", 1, "s.lua:2: stopped");
    assert!(!folder.path("c.drum").exists());
}

#[test]
fn detaching_to_a_file_deletes_only_once_the_file_is_written() {
    let folder = with_grid();
    folder.succeed("op detach a.drum --select patch:5 --to file --path part.drum --copy -o b.drum");
    assert_eq!((folder.open("part.drum").patches.len(), folder.read("b.drum")), (1, folder.read("a.drum")));
    folder.fail(
        "op detach a.drum --select patch:1,2 --to file --path part.drum --in-place",
        1,
        "exists already",
    );
    assert_eq!(folder.open("a.drum").patches.len(), 9);
    folder.succeed("op detach a.drum --select patch:1,2 --to file --path two.drum --in-place");
    assert_eq!(["a.drum", "two.drum"].map(|name| folder.open(name).patches.len()), [7, 2]);
}

#[test]
fn the_output_never_replaces_a_file_that_an_op_wrote() {
    let folder = with_grid();
    folder.fail(
        "op detach a.drum --select patch:1,2 --to file --path p.drum -o ./p.drum",
        1,
        "an op writes that file too",
    );
    assert!(!folder.path("p.drum").exists());
    folder.write(
        "s.lua",
        "terrain:select('patch', { 1, 2 }) ops.detach(terrain, { to = 'file', path = 'p.drum' })",
    );
    folder.fail("run s.lua a.drum -o p.drum", 1, "an op writes that file too");
    assert_eq!(folder.open("p.drum").patches.len(), 2);
}

#[test]
fn a_zone_is_never_written_in_the_place_of_another_cell() {
    let folder = with_grid();
    folder.succeed("op cut_zones a.drum --cell 5_AM --in-place");
    folder.succeed("op move_to_zone a.drum --select patch:3,6,9 --neighbour east --create -o {zone}.zone");
    let east = folder.read("5_AN.zone");
    folder.fail(
        "op move_to_zone 5_AM.zone --select patch:5 --neighbour east --create --in-place -o {zone}.zone",
        1,
        "would replace the 5_AN",
    );
    assert_eq!(folder.read("5_AN.zone"), east);
    for output in ["{zone}.zone", "9_AA.zone"] {
        folder.fail(
            &format!("op rename_zone 5_AM.zone --name 9_AA -o {output}"),
            1,
            "would look for zone 9_AA",
        );
    }
}

#[test]
fn a_box_needs_both_corners() {
    with_grid().fail("op move a.drum --select box:64,64,99 --delta 0,0,1", 1, "two corners");
}

#[test]
fn the_demo_is_the_same_at_any_thread_count() {
    let folder = Folder::new();
    for threads in [1, 3] {
        folder.succeed(&format!(
            "run {} --threads {threads} -o {threads}.drum",
            checkout("assets/demo.lua").display()
        ));
        folder.succeed(&format!(
            "convert {threads}.drum --threads {threads} --tolerance 0.5 -o {threads}/a.glb"
        ));
    }
    assert!(
        folder.read("1.drum") == folder.read("3.drum") && folder.read("1/a.glb") == folder.read("3/a.glb")
    );
}

#[test]
fn watch_runs_again_on_each_save_and_outlives_errors() {
    let folder = with_grid();
    folder.write_op("lift", "ops.move(terrain, { delta = { 0, 0, 1 } })");
    folder.write("s.lua", "ops.lift(terrain)");
    let mut command = folder.command();
    let _watching = Running(
        command
            .args("run s.lua a.drum --watch --ops ops -o b.drum".split(' '))
            .stderr(Stdio::null())
            .spawn()
            .unwrap(),
    );
    let wait_for_height = |z: f64| {
        wait_for(&format!("{z}"), || {
            folder.path("b.drum").exists() && folder.open("b.drum").shape().vertex(Id::at(1)).z == z
        })
    };
    wait_for_height(1.0);
    folder.write("s.lua", "ops.lift(terrain) ops.lift(");
    folder.write("s.lua", "ops.lift(terrain) ops.lift(terrain)");
    wait_for_height(2.0);
    folder.write_op("lift", "ops.move(terrain, { delta = { 0, 0, 5 } })");
    wait_for_height(10.0);
    folder.succeed("op move a.drum --delta 0,0,100 --in-place");
    wait_for_height(110.0);
}

#[test]
fn a_shell_completes_commands_ops_and_their_flags() {
    let folder = Folder::new();
    folder.write_op("ours", "");
    folder.write("complete.bash", folder.succeed("completions bash --ops ops").out);
    for (typed, offered) in [
        ("bak", "bake"),
        ("op ou", "ours"),
        ("op noise --amp", "--amplitude"),
        ("bake --lightmap-me", "--lightmap-method"),
    ] {
        let line = format!(
            "source complete.bash; COMP_WORDS=(drumlin {typed}); COMP_CWORD=$((${{#COMP_WORDS[@]}} - 1)); _drumlin drumlin ${{COMP_WORDS[-1]}} ${{COMP_WORDS[-2]}}; echo ${{COMPREPLY[0]}}"
        );
        let output = std::process::Command::new("bash")
            .current_dir(folder.path(""))
            .args(["-c", &line])
            .output()
            .unwrap();
        assert_eq!(String::from_utf8_lossy(&output.stdout).trim(), offered);
    }
}
