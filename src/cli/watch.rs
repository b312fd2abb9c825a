//! Does a command again whenever a file that it used is saved.

use std::path::PathBuf;
use std::sync::mpsc;

use super::args::{Globals, Inputs};
use super::{Exit, Outcome, message};
use crate::document::{Watcher, wait_until_quiet};
use crate::files;
use crate::script::Host;

/// Each run gets a new host, so that it gives what a plain run of the files would.
pub(super) fn watch(
    globals: &Globals,
    inputs: &Inputs,
    script: Option<&PathBuf>,
    once: impl Fn(&Host) -> Outcome,
) -> Outcome {
    let cannot_watch = |error: notify::Error| Exit::Failed(format!("cannot watch for changes: {error}"));
    let (options, (changed, changes)) = (globals.host_options()?, mpsc::channel());
    let mut watcher = Watcher::new(move |_, _| changed.send(()).unwrap_or_default()).map_err(cannot_watch)?;
    let inputs: Vec<PathBuf> = inputs.files.iter().chain(&inputs.context).cloned().collect();
    loop {
        let (host, stamped) = (Host::new(&options)?, stamps(&inputs));
        if let Err(exit) = once(&host) {
            exit.announce();
        }
        let linked = globals.linked.lock().map(|linked| linked.clone()).unwrap_or_default();
        let (linked_stamps, mut announced) = (stamps(&linked), false);
        loop {
            let mut folders = host.folders_to_watch();
            for path in
                inputs.iter().chain(&linked).chain(script).filter_map(|path| std::path::absolute(path).ok())
            {
                folders.extend(
                    if path.is_dir() { Some(&*path) } else { path.parent() }
                        .and_then(|folder| folder.canonicalize().ok()),
                );
            }
            watcher.watch(folders).map_err(cannot_watch)?;
            if host.refresh().anything || stamps(&inputs) != stamped || stamps(&linked) != linked_stamps {
                break;
            }
            if !std::mem::replace(&mut announced, true) {
                message("Watching for changes. Ctrl+C ends it.");
            }
            if changes.recv().is_err() {
                return Ok(());
            }
            wait_until_quiet(&changes);
        }
    }
}

fn stamps(inputs: &[PathBuf]) -> Vec<(Option<files::Stamp>, PathBuf)> {
    files::expand(inputs).unwrap_or_default().into_iter().map(|file| (files::stamp(&file), file)).collect()
}
