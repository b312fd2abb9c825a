//! The terrain that the jobs run on.

use std::path::{Path, PathBuf};
use std::process::Command;

use drumlin::files;
use drumlin::script::{Host, HostOptions};
use drumlin::terrain::{Level, Terrain};

pub fn here(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("gates/bench/lib").join(name)
}

/// With the benchmark's own ops.
pub fn host() -> Host {
    Host::new(&HostOptions { op_folders: vec![here("ops")], ..HostOptions::default() }).unwrap()
}

/// Runs one of the benchmark's scripts.
pub fn scripted(script: &str, terrain: &Terrain, args: &[&str]) -> Terrain {
    let args: Vec<String> = args.iter().map(|&arg| arg.to_owned()).collect();
    host().run_script(&here(script), terrain, &args).unwrap()
}

/// `side` x `side` patches, all selected: the peers' own input, or without them hills like it.
pub fn hills(side: usize) -> Terrain {
    let mut terrain = match super::peers_folder() {
        None => scripted("hills.lua", &Terrain::default(), &[&side.to_string()]),
        Some(peers) => {
            let folder = tempfile::tempdir().unwrap();
            let file = folder.path().join("hills.bpt");
            assert!(
                Command::new(peers.join("terrain.py"))
                    .arg(side.to_string())
                    .arg(&file)
                    .status()
                    .unwrap()
                    .success()
            );
            files::open(&[file], &[]).unwrap().terrain
        }
    };
    terrain.select_all(Level::Patch);
    terrain
}

pub fn all_manual(terrain: &Terrain) -> Terrain {
    let mut manual = terrain.clone();
    terrain.patches.ids().for_each(|patch| drumlin::edit::set_manual(&mut manual, patch, true));
    manual
}
