//! The manual: its examples run, its links lead somewhere, and its reference is current.

use std::path::{Path, PathBuf};

use drumlin::document::Command;
use drumlin::script::{Host, HostOptions, ParamKind, sources};
use drumlin::workshop;

use crate::editor::Artist;
use crate::support::{Folder, checkout};

fn pages() -> Vec<PathBuf> {
    let all = sources::walk(&checkout("docs")).into_iter().chain([checkout("README.md")]);
    all.filter(|file| file.extension().is_some_and(|extension| extension == "md")).collect()
}

/// With the files that the pages speak of.
fn desk() -> Folder {
    let folder = Folder::new();
    folder.write(
        "desk.lua",
        "ops.grid(terrain) ops.noise(terrain, { amplitude = 9 })
        files.save(terrain, 'land.drum') files.save(terrain, 'hills.drum')
        ops.cut_zones(terrain) files.save(terrain, 'old/{zone}.zonew') files.save(terrain, 'zones/{zone}.zonew')",
    );
    folder.succeed("run desk.lua");
    image::RgbImage::from_pixel(8, 8, image::Rgb([9, 99, 9]))
        .save(folder.write("materials/moss.png", []))
        .unwrap();
    folder.write(
        "island.r16",
        (0..33 * 33u16).flat_map(|sample| (sample * 50).to_le_bytes()).collect::<Vec<u8>>(),
    );
    for file in ["cells.c", "drumlin_plugin.h", "rocks.lua"] {
        folder
            .write(&format!("ops/native/{file}"), std::fs::read(checkout("ops/native").join(file)).unwrap());
    }
    folder.write("rock.stl", crate::meshes::ascii("rock", &crate::meshes::cuboid(0.0)));
    for file in ["docs/canyon/sources.lua", "docs/canyon/level.lua"] {
        folder.write(file, std::fs::read(checkout(file)).unwrap());
    }
    std::fs::create_dir(folder.path("my_ops")).unwrap();
    folder
}

#[track_caller]
fn shell(folder: &Folder, line: &str) {
    let binary = Path::new(env!("CARGO_BIN_EXE_drumlin")).parent().unwrap();
    let mut shell = std::process::Command::new("sh");
    shell.envs(folder.command().get_envs().filter_map(|(name, value)| Some((name, value?))));
    shell.env("PATH", format!("{}:{}", binary.display(), std::env::var("PATH").unwrap()));
    let ran = shell.env_remove("DISPLAY").current_dir(folder.path("")).args(["-c", line]).output().unwrap();
    let said = String::from_utf8_lossy(&[ran.stdout, ran.stderr].concat()).into_owned();
    assert!(ran.status.success() || said.contains("the editor needs a display"), "{line}\n{said}");
}

/// Under the rules of every gate, with a place for whatever needs one.
fn try_op(folder: &Folder, file: &Path) {
    let (home, name) = (file.parent().unwrap(), file.file_stem().unwrap().to_str().unwrap());
    let op = Host::new(&HostOptions { op_folders: vec![home.to_owned()], ..Default::default() })
        .unwrap()
        .op(name)
        .unwrap();
    let places = op.params.iter().filter(|param| matches!(param.kind, ParamKind::Path | ParamKind::Point));
    let places: String = places.map(|param| format!("{} = {{ 40, 40 }},", param.name)).collect();
    let gate = format!(
        "local terrain = require('drumlin.gate').sculpted(3) terrain:displace(function(x) return 0, 0, x / 3 - 99 end)
        ops.fill_tiles(terrain, {{ set = 'rock' }})
        local before = terrain:snapshot() local found = ops.{name}(terrain, {{ {places} size = {} }})
        assert(not terrain:same_as(before) or #found > 0)",
        if op.params.iter().any(|param| param.name == "size") { "3" } else { "nil" }
    );
    folder.write("try.lua", gate);
    folder.succeed(&format!("gate try.lua --ops {}", home.display()));
}

fn try_lua(folder: &Folder, number: usize, source: &str) {
    let named =
        source.lines().next().and_then(|line| line.strip_prefix("-- ")).filter(|name| name.ends_with(".lua"));
    let is_op = !named.is_some_and(|name| name.contains("/lib/"))
        && source.contains("\nreturn")
        && ["run =", ".op("].iter().any(|mark| source.contains(mark));
    let name = named.map_or(
        format!(
            "{}example_{number}.lua",
            if is_op {
                "examples/"
            } else if source.contains("native.") {
                "my_ops/native/"
            } else {
                ""
            }
        ),
        str::to_owned,
    );
    let file = folder.write(&name, source);
    if is_op {
        try_op(folder, &file);
    } else if name == "keys.lua" {
        let own = Folder::new();
        own.write("config/drumlin/keys.lua", source);
        let artist = Artist::at_work(own, Command::New);
        assert!(artist.app().view().bindings.last().unwrap().place.as_ref().unwrap().file.contains("config"));
        assert!(!artist.sees("Open keys.lua"));
    } else if named.is_none() {
        folder.succeed(&format!("run {name} hills.drum --ops my_ops"));
    }
}

#[test]
fn every_example_runs() {
    let mut count = 0;
    for page in pages() {
        let text = std::fs::read_to_string(&page).unwrap();
        let blocks = text.split("```").skip(1).step_by(2).map(|block| block.split_once('\n').unwrap());
        let (blocks, desk): (Vec<_>, _) =
            (blocks.filter(|block| block.0 != "text").collect(), std::cell::LazyCell::new(desk));
        println!("{}", page.display());
        for (number, (language, source)) in blocks.into_iter().enumerate() {
            if source.contains("jungle.bank") {
                desk.succeed("bank materials -o tiles/jungle.bank");
            }
            match language {
                "sh" => source
                    .lines()
                    .filter(|line| !line.starts_with("cargo"))
                    .for_each(|line| shell(&desk, line)),
                "lua" => try_lua(&desk, number, source),
                "toml" => {
                    desk.write("example.toml", source);
                    desk.succeed("bake land.drum -o example.glb --preset example.toml");
                }
                "c" => {
                    desk.write("example.c", source);
                    shell(&desk, "cc -Wall -Werror -shared -fPIC -I ops/native example.c -o example.so");
                }
                other => panic!("nothing runs '{other}'"),
            }
            count += 1;
        }
    }
    assert!(count > 25, "{count}");
}

#[test]
fn the_five_examples_are_short_and_pass_their_gates() {
    let ops = sources::op_files(&checkout("docs/examples"));
    assert_eq!(ops.len(), 5);
    for op in ops {
        assert!(
            sources::read(&op).unwrap().lines().count() <= 40 && op.with_extension("gate.lua").exists(),
            "{op:?}"
        );
    }
    let output = Folder::new().command().arg("gate").arg(checkout("docs/examples")).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stdout));
}

#[test]
fn the_reference_is_current() {
    let ops = Host::new(&HostOptions::default()).unwrap().ops();
    for (page, made) in [("ops", workshop::ops_reference(&ops)), ("api", workshop::api_reference())] {
        let stored = std::fs::read_to_string(checkout(&format!("docs/reference/{page}.md"))).unwrap();
        assert!(
            stored.trim() == made.trim(),
            "run: cargo run -- reference {page} > docs/reference/{page}.md"
        );
    }
    let api = workshop::api_reference();
    assert!(api.contains("- `Terrain:pick(origin: Point, direction: Point) -> Hit?` The nearest place"));
    assert!(
        api.contains(
            "- `Terrain:point(patch: integer, s: number, t: number) -> position: Vec3, normal: Vec3`"
        )
    );
}

#[test]
fn every_link_leads_to_a_file_and_a_heading() {
    let anchor = |heading: &str| {
        heading
            .to_lowercase()
            .replace(' ', "-")
            .replace(|c: char| !c.is_alphanumeric() && !"-_".contains(c), "")
    };
    for page in pages() {
        let text = std::fs::read_to_string(&page).unwrap();
        for link in text
            .split("](")
            .skip(1)
            .map(|rest| rest.split(')').next().unwrap())
            .filter(|link| !link.starts_with("http"))
        {
            let (file, heading) = link.split_once('#').unwrap_or((link, ""));
            let file = if file.is_empty() { page.clone() } else { page.with_file_name(file) };
            assert!(file.exists(), "{page:?}: {link}");
            let has_heading = || {
                std::fs::read_to_string(&file).unwrap().lines().any(|line| {
                    line.starts_with('#') && anchor(line.trim_start_matches(['#', ' '])) == heading
                })
            };
            assert!(heading.is_empty() || has_heading(), "{page:?}: {link}");
        }
    }
}
