//! What the tests share.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use drumlin::document::{Command, View, Worker};
use drumlin::files::{self, ExportOptions};
use drumlin::script::{Host, HostOptions};
use drumlin::terrain::Terrain;
use drumlin::workshop::Home;
use tempfile::TempDir;

/// A scratch folder.
pub struct Folder(TempDir);

pub struct Ran {
    pub code: i32,
    pub out: String,
    pub err: String,
}

impl Folder {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) -> PathBuf {
        let path = self.path(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(&path, contents).unwrap();
        path
    }

    pub fn read(&self, name: &str) -> Vec<u8> {
        std::fs::read(self.path(name)).unwrap()
    }

    pub fn text(&self, name: &str) -> String {
        String::from_utf8(self.read(name)).unwrap()
    }

    pub fn save(&self, name: &str, terrain: &Terrain) -> Vec<PathBuf> {
        files::export(terrain, &self.path(name), &ExportOptions::default()).unwrap().files
    }

    pub fn open(&self, name: &str) -> Terrain {
        files::open(&[self.path(name)], &[]).unwrap().terrain
    }

    /// Writes `ops/NAME.lua`, whose `run` has this body, starting on line 2.
    pub fn write_op(&self, name: &str, body: &str) -> PathBuf {
        self.write(
            &format!("ops/{name}.lua"),
            format!("return {{ run = function(terrain, p)\n{body}\nend }}\n"),
        )
    }

    pub fn host_options(&self) -> HostOptions {
        HostOptions { op_folders: vec![self.path("ops")], keep_last_good: true, ..HostOptions::default() }
    }

    /// The one that the binary has on Linux, when `command` starts it.
    pub fn home(&self) -> Home {
        Home { config: self.path("config/drumlin"), data: self.path("data/drumlin") }
    }

    /// The binary, in this folder, with its embedded ops and none of the user's.
    pub fn command(&self) -> std::process::Command {
        let mut command = std::process::Command::new(env!("CARGO_BIN_EXE_drumlin"));
        command
            .current_dir(self.path(""))
            .env_remove("CARGO_MANIFEST_DIR")
            .env("XDG_CONFIG_HOME", self.path("config"))
            .env("XDG_DATA_HOME", self.path("data"));
        command
    }

    /// The words are split at spaces.
    pub fn run(&self, words: &str) -> Ran {
        let output = self.command().env_remove("DISPLAY").args(words.split_whitespace()).output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Ran { code: output.status.code().unwrap(), out: text(output.stdout), err: text(output.stderr) }
    }

    #[track_caller]
    pub fn succeed(&self, words: &str) -> Ran {
        let ran = self.run(words);
        assert_eq!(ran.code, 0, "{}{}", ran.out, ran.err);
        ran
    }

    #[track_caller]
    pub fn fail(&self, words: &str, code: i32, saying: &str) {
        let ran = self.run(words);
        assert_eq!(ran.code, code, "{}", ran.err);
        assert_says(ran.err, saying);
    }
}

#[track_caller]
pub fn assert_says(text: impl ToString, words: &str) {
    assert!(text.to_string().contains(words), "expected '{words}' in: {}", text.to_string());
}

/// What a script leaves in `terrain`. It has `gate`, `control` and `vec3` at hand.
pub fn scripted(start: &Terrain, source: &str) -> Terrain {
    let header = "local gate, control, vec3 = require('drumlin.gate'), require('drumlin.control'), require('drumlin.vec3');";
    let (folder, host) = (Folder::new(), Host::new(&HostOptions::default()).unwrap());
    host.run_script(&folder.write("script.lua", format!("{header}{source}")), start, &[])
        .unwrap_or_else(|failure| panic!("{failure}"))
}

pub fn made(source: &str) -> Terrain {
    scripted(&Terrain::default(), source)
}

pub fn checkout(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

/// The limit only keeps a broken test from hanging.
#[track_caller]
pub fn wait_for(what: &str, mut has_happened: impl FnMut() -> bool) {
    let start = Instant::now();
    while !has_happened() {
        assert!(start.elapsed() < Duration::from_secs(60), "still waiting for {what}");
        std::thread::sleep(Duration::from_millis(5));
    }
}

/// The sides of triangles that no other triangle runs back along.
pub fn unmatched_sides<P: Copy + Eq + std::hash::Hash>(
    triangles: impl IntoIterator<Item = [P; 3]>,
) -> Vec<[P; 2]> {
    let mut balance = HashMap::<[P; 2], i32>::new();
    for [from, to] in triangles.into_iter().flat_map(|[a, b, c]| [[a, b], [b, c], [c, a]]) {
        *balance.entry([from, to]).or_default() += 1;
        *balance.entry([to, from]).or_default() -= 1;
    }
    balance.into_iter().filter(|(_, count)| *count > 0).map(|(side, _)| side).collect()
}

/// Ends the process when the test does.
pub struct Running(pub std::process::Child);

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

pub fn send(worker: &mut Worker, command: Command) -> Arc<View> {
    worker.send(command);
    wait(worker, "the command", |view| !worker.is_ahead_of(view))
}

#[track_caller]
pub fn wait(worker: &Worker, what: &str, holds: impl Fn(&View) -> bool) -> Arc<View> {
    let mut view = worker.view();
    wait_for(what, || {
        view = worker.view();
        holds(&view)
    });
    view
}
