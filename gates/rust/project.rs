//! The Lua gates, their harness, and the shape of the project itself.

use drumlin::script::{Host, HostOptions, sources};

use crate::support::{Folder, assert_says, checkout};

#[test]
fn every_lua_gate_passes() {
    let output = Folder::new().command().arg("gate").arg(checkout("gates")).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stdout));
}

#[test]
fn every_op_loads_and_has_a_gate_that_calls_it_and_a_place_in_the_manual() {
    let host = Host::new(&HostOptions::default()).unwrap();
    assert_eq!(host.problems(), []);
    let gates: String =
        sources::walk(&checkout("gates/ops")).iter().filter_map(|file| sources::read(file).ok()).collect();
    let manual = [
        "docs/ops.md",
        "docs/sculpting.md",
        "docs/painting.md",
        "docs/zones.md",
        "docs/checks.md",
        "docs/pictures.md",
        "docs/tiles.md",
        "docs/baking.md",
    ]
    .map(|page| std::fs::read_to_string(checkout(page)).unwrap())
    .concat();
    for op in host.ops() {
        assert!(gates.contains(&format!("ops.{}(", op.name)), "no gate calls {}", op.name);
        assert_says(&manual, &format!("`{}`", op.name));
    }
}

#[test]
fn the_harness_catches_an_op_that_breaks_a_rule() {
    let cases = [
        (
            "local runs = 0 return { run = function(t) runs += 1 ops.move(t, { delta = { 0, 0, runs } }) end }",
            "same bytes",
        ),
        ("return { run = function(t) t:separate(1) end }", "seams must stay closed"),
        (
            "return { purpose = 'report', run = function(t) ops.noise(t) end }",
            "declares that it does not edit",
        ),
        (
            "return { run = function(t) ops.move(t, { delta = { 0, 0, 1 + #t:layers() } }) end }",
            "same ground with a layer active",
        ),
    ];
    for (source, rule) in cases {
        let folder = Folder::new();
        folder.write("ops/bad.lua", source);
        folder.write("ops/bad.gate.lua", "ops.bad(require('drumlin.gate').sculpted(2))");
        let ran = folder.run("gate ops --ops ops");
        assert_eq!(ran.code, 1);
        assert_says(&ran.out, rule);
        assert_says(&ran.out, "0 passed, 1 failed");
    }
}

#[test]
fn a_failed_assertion_names_its_line_and_spares_the_other_cases() {
    let folder = Folder::new();
    folder.write("gates/a.lua", "local gate = require('drumlin.gate')\nreturn { a = function()\ngate.near({ 1, 2 }, { 1, 3 })\nend, b = function() end }");
    let ran = folder.run("gate");
    assert_says(&ran.out, "a.lua:3: expected { 1, 3 }, but got { 1, 2 }");
    assert_says(&ran.out, "1 passed, 1 failed");
}

/// The rows are those of the table in the architecture page, so that page stays true.
#[test]
fn a_module_uses_only_those_in_rows_below_its_own() {
    let page = std::fs::read_to_string(checkout("docs/architecture.md")).unwrap();
    let table = page
        .lines()
        .skip_while(|line| !line.starts_with("| Module"))
        .take_while(|line| line.starts_with('|'));
    let rows: Vec<&str> = table.map(|row| row.split('|').nth(1).unwrap()).collect();
    let row_of = |module: &str| rows.iter().position(|row| row.contains(&format!("`{module}`")));
    for file in sources::walk(&checkout("src")).into_iter().filter(|file| file.is_file()) {
        let inside = file.strip_prefix(checkout("src")).unwrap().with_extension("");
        let module = inside.iter().next().unwrap().to_str().unwrap();
        if ["lib", "main"].contains(&module) {
            continue;
        }
        let (own, source) = (row_of(module).expect(module), std::fs::read_to_string(&file).unwrap());
        for path in source.split("crate::").skip(1) {
            let end = if path.starts_with('{') {
                path.find('}')
            } else {
                path.find(|c: char| !c.is_alphanumeric() && c != '_')
            };
            for used in path[..end.unwrap()]
                .split(|c: char| !c.is_alphanumeric() && c != '_')
                .filter(|&used| used != module)
            {
                assert!(row_of(used).is_none_or(|row| row > own), "{} uses {used}", file.display());
            }
        }
    }
}

#[test]
fn the_type_stubs_and_the_bindings_have_the_same_methods() {
    let names = |text: &str, before: &str, after: char| -> Vec<String> {
        text.split(before)
            .skip(1)
            .map(|rest| rest.trim_start().trim_start_matches('"').split(after).next().unwrap().to_owned())
            .collect()
    };
    let bindings: String = sources::walk(&checkout("src/script/bindings"))
        .iter()
        .chain([&checkout("src/script/bake/mod.rs")])
        .filter_map(|file| sources::read(file).ok())
        .collect();
    let bindings: String = bindings.split_whitespace().collect();
    let bound = ["methods.query(", "methods.edit(", "methods.atomic("]
        .into_iter()
        .flat_map(|call| names(&bindings, call, '"'));
    let stubs = names(
        &["terrain", "paint", "scene", "bake"]
            .map(|page| sources::read(&checkout(&format!("lua/types/{page}.lua"))).unwrap())
            .concat(),
        "function Terrain:",
        '(',
    );
    assert_eq!(
        drumlin::terrain::sorted(stubs),
        drumlin::terrain::sorted(bound.chain(["snapshot", "drop_unused", "settle"].map(str::to_owned)))
    );
}
