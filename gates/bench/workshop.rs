//! What an op's author waits for: a command's start, and a reload among many ops.

use std::path::Path;
use std::process::{Command, Stdio};
use std::sync::mpsc;
use std::time::Duration;

use drumlin::document::Worker;
use drumlin::script::{HostOptions, sources};
use serde_json::json;

use super::{median, print, timed};

/// Copies of the built-in ops, under other names.
fn install(folder: &Path, count: usize) {
    let originals = sources::op_files(&sources::built_in("ops"));
    for (number, file) in originals.iter().cycle().take(count).enumerate() {
        std::fs::write(folder.join(format!("op_{number}.lua")), sources::read(file).unwrap()).unwrap();
    }
}

pub fn start() {
    let folder = tempfile::tempdir().unwrap();
    install(folder.path(), 200);
    for words in
        ["op grid", "run empty.lua", "ops", "op grid -o grid.drum", "op noise grid.drum", "check grid.drum"]
    {
        let scratch = folder.path().join(".scratch");
        std::fs::create_dir_all(&scratch).unwrap();
        std::fs::write(scratch.join("empty.lua"), "").unwrap();
        let mut command = Command::new(env!("CARGO_BIN_EXE_drumlin"));
        command
            .args(words.split(' '))
            .arg("--ops")
            .arg(folder.path())
            .current_dir(&scratch)
            .env_remove("CARGO_MANIFEST_DIR");
        command.stdout(Stdio::null()).stderr(Stdio::null());
        let seconds = median(|| timed(|| assert!(command.status().unwrap().success())));
        print("start", seconds, json!({ "command": words, "ops_installed": 200 }), &[]);
    }
}

/// From saving one op to the view that has it.
pub fn reload_among() {
    for count in [1, 200, 2000] {
        let folder = tempfile::tempdir().unwrap();
        install(folder.path(), count);
        let (wake, woken) = mpsc::channel();
        let options = HostOptions {
            op_folders: vec![folder.path().to_owned()],
            keep_last_good: true,
            ..Default::default()
        };
        let (worker, mut saves) =
            (Worker::start(options, None, move || wake.send(()).unwrap_or_default()), 0);
        woken.recv().unwrap();
        let seconds = median(|| {
            std::thread::sleep(Duration::from_millis(30));
            saves += 1;
            let label = saves.to_string();
            timed(|| {
                std::fs::write(
                    folder.path().join("op_0.lua"),
                    format!("return {{ label = '{label}', run = print }}"),
                )
                .unwrap();
                while worker.view().ops.iter().all(|op| op.label != label) {
                    woken.recv_timeout(Duration::from_secs(10)).unwrap();
                }
            })
        });
        print("reload_among", seconds, json!({ "ops_installed": count }), &[]);
    }
}
