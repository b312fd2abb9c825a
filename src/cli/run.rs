//! `drumlin run`, once or on every save.

use std::path::PathBuf;
use std::sync::mpsc;

use super::args::{Globals, Run};
use super::{Exit, Outcome, message, open, write};
use crate::document::{Watcher, remarks, wait_until_quiet};
use crate::files;
use crate::script::{Event, Host, ParamValue, ScriptInput};
use crate::terrain::Level;

pub(super) fn run(globals: &Globals, run: &Run) -> Outcome {
    if run.watch { watch(globals, run) } else { once(globals, &globals.host()?, run) }
}

fn once(globals: &Globals, host: &Host, run: &Run) -> Outcome {
    let mut opened = open(globals, &run.inputs)?;
    opened.terrain.select_all(Level::Patch);
    let path = run.output.path(&opened)?;
    host.set_export_options(run.output.options(&opened));
    host.listen(|event| match event {
        Event::Note(note) => message(note),
        Event::Printed(_) => {}
        Event::Called(call) => {
            call.result.iter().flat_map(|outcome| remarks(&call.op, outcome)).for_each(message)
        }
    });
    let values =
        run.set.iter().map(|(name, value)| (name.clone(), ParamValue::Text(value.clone()))).collect();
    let input = ScriptInput { args: run.args.clone(), values, is_lenient: false };
    let terrain = host.run_script_with(&run.script, &opened.terrain, &input).0?;
    path.map_or(Ok(()), |path| write(&terrain, path, &host.export_options()))
}

/// Each run gets a new host, so that it gives what a plain run of the files would.
fn watch(globals: &Globals, run: &Run) -> Outcome {
    let cannot_watch = |error: notify::Error| Exit::Failed(format!("cannot watch for changes: {error}"));
    let (options, (changed, changes)) = (globals.host_options()?, mpsc::channel());
    let mut watcher = Watcher::new(move |_, _| changed.send(()).unwrap_or_default()).map_err(cannot_watch)?;
    let inputs: Vec<PathBuf> = run.inputs.files.iter().chain(&run.inputs.context).cloned().collect();
    loop {
        let (host, stamped) = (Host::new(&options)?, stamps(&inputs));
        if let Err(exit) = once(globals, &host, run) {
            exit.announce();
        }
        let mut announced = false;
        loop {
            let mut folders = host.folders_to_watch();
            for path in inputs.iter().chain([&run.script]).filter_map(|path| std::path::absolute(path).ok()) {
                folders.extend(
                    if path.is_dir() { Some(&*path) } else { path.parent() }
                        .and_then(|folder| folder.canonicalize().ok()),
                );
            }
            watcher.watch(folders).map_err(cannot_watch)?;
            if host.refresh().anything || stamps(&inputs) != stamped {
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
