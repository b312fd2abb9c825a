//! Tile landscapes: single edits as the world grows, and whole mazes and files.

use std::path::Path;
use std::process::Command;

use drumlin::document::Document;
use drumlin::script::{ParamValue, Params};
use drumlin::terrain::Terrain;
use serde_json::{Value, json};

use super::{median, memory_mb, print, timed, worlds};

pub const OP_ALONE: &str = "--op-alone";

pub fn params(op: &str, words: &[String]) -> Params {
    let op = worlds::host().op(op).unwrap();
    let parsed = |word: &String| {
        let (name, value) = word.split_once('=').unwrap();
        (name.to_owned(), op.params.iter().find(|param| param.name == name).unwrap().parse(value).unwrap())
    };
    words.iter().map(parsed).collect()
}

fn field(shape: &str, side: u32) -> Terrain {
    let words = [format!("shape={shape}"), format!("width={side}"), format!("depth={side}")];
    worlds::host().run_op("add_tile", &Terrain::default(), &params("add_tile", &words)).unwrap().terrain
}

pub fn edit() {
    let host = worlds::host();
    for shape in ["square", "hexagon"] {
        let mut smallest = [None; 2];
        for side in [32, 317] {
            let (mut document, mut random) =
                (Document::new(field(shape, side), None), fastrand::Rng::with_seed(1));
            for (which, op) in ["delete_tile", "add_tile"].into_iter().enumerate() {
                let seconds = median(|| {
                    let at = [("at".to_owned(), ParamValue::Pair([0; 2].map(|_| random.u32(..side).into())))]
                        .into();
                    ["delete_tile", "add_tile"]
                        .map(|op| timed(|| drop(document.run(&host, op, &at).unwrap())))[which]
                });
                let details = json!({ "op": op, "shape": shape, "tiles": side * side, "times_smallest": seconds / *smallest[which].get_or_insert(seconds) });
                print("tile_edit", seconds, details, &[]);
            }
        }
    }
}

pub fn whole() {
    let folder = tempfile::tempdir().unwrap();
    for side in [30, 100, 300] {
        let file: &Path = &folder.path().join("field.json");
        worlds::host()
            .export(&field("square", side), file, &Default::default(), &Default::default())
            .unwrap();
        let size = format!("width={side}\ndepth={side}");
        for words in [
            format!("maze\n{size}"),
            format!("maze\n{size}\nthickness=0"),
            format!("import_tiles\nfile={}", file.display()),
        ] {
            let output = Command::new(std::env::current_exe().unwrap())
                .arg(OP_ALONE)
                .args(words.lines())
                .output()
                .unwrap();
            let mut found: Value = serde_json::from_slice(&output.stdout).unwrap();
            let seconds = found["seconds"].as_f64().unwrap();
            found["case"] =
                json!(words.lines().filter(|word| !word.contains("file=")).collect::<Vec<_>>().join(" "));
            found["microseconds_a_cell"] = json!((1e6 * seconds / f64::from(side * side)).round());
            print("tile_worlds", seconds, found, &[]);
        }
    }
}

/// In a process of its own, whose peak memory is then that of the op alone.
pub fn op_alone(op: &str, words: &[String]) {
    let (host, params, mut patches) = (worlds::host(), params(op, words), 0);
    let time =
        timed(|| patches = host.run_op(op, &Terrain::default(), &params).unwrap().terrain.patches.len());
    println!(
        "{}",
        json!({ "seconds": time.as_secs_f64(), "patches": patches, "peak_mb": memory_mb("VmHWM:") })
    );
}
