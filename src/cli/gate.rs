//! `drumlin gate`: runs Lua tests, and holds every op that they call to the common rules.

use std::cell::RefCell;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::args::Globals;
use super::{Exit, Outcome, result, rules};
use crate::script::{Event, Host, HostOptions, OpCall, sources};

pub(super) fn run(globals: &Globals, paths: &[PathBuf]) -> Outcome {
    let usual = [PathBuf::from(if Path::new("ops").is_dir() && !Path::new("gates").is_dir() {
        "ops"
    } else {
        "gates"
    })];
    let (paths, mut options) = (if paths.is_empty() { &usual } else { paths }, globals.host_options()?);
    // A gate that is named for an op tests the ops beside it.
    for path in paths {
        let folder = if path.is_dir() {
            path.as_path()
        } else {
            path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
        };
        let is_known = options.op_folders.iter().any(|known| {
            folder
                .canonicalize()
                .is_ok_and(|real| known.canonicalize().is_ok_and(|known| real.starts_with(known)))
        });
        if !is_known && gate_files(path)?.iter().any(|file| is_beside_ops(file)) {
            options.op_folders.push(folder.to_owned());
        }
    }
    let silent = HostOptions { prints: false, ..options.clone() };
    let (mut passed, mut failed) = (0, 0);
    for file in paths.iter().map(|path| gate_files(path)).collect::<Result<Vec<_>, _>>()?.concat() {
        let (host, used) = (Host::new(&options)?, Host::new(&silent)?);
        let calls = Rc::new(RefCell::new(Vec::<OpCall>::new()));
        let heard = calls.clone();
        host.listen(move |event| {
            if let Event::Called(call) = event {
                heard.borrow_mut().push(call.clone());
            }
        });
        host.run_cases(&file, |case, outcome| {
            let calls = calls.take();
            let verdict = outcome.map_err(|failure| failure.detailed());
            let verdict =
                verdict.and_then(|()| calls.iter().try_for_each(|call| rules::check(call, &used, &silent)));
            let title =
                format!("{}{}", file.display(), case.map(|case| format!(": {case}")).unwrap_or_default());
            match &verdict {
                Ok(()) => result(format_args!("ok    {title}")),
                Err(cause) => {
                    result(format_args!("FAIL  {title}\n      {}", cause.replace('\n', "\n      ")))
                }
            }
            *if verdict.is_ok() { &mut passed } else { &mut failed } += 1;
        });
    }
    result(format_args!("{passed} passed, {failed} failed"));
    if failed > 0 { Err(Exit::FoundFaults) } else { Ok(()) }
}

/// In a folder, gates are the files called `*.gate.lua` and those in a `gates` folder. A folder
/// with neither is taken to hold nothing but gates.
fn gate_files(path: &Path) -> Result<Vec<PathBuf>, Exit> {
    if path.is_file() {
        return Ok(vec![path.to_owned()]);
    }
    let is_in = |file: &Path, folder: &str| {
        file.strip_prefix(path).is_ok_and(|inside| inside.iter().any(|part| part == folder))
    };
    let mut files = sources::walk(path);
    files.retain(|file| {
        sources::is_lua(file) && !is_in(file, sources::MODULES) && !is_in(file, sources::PRESETS)
    });
    let is_marked = |file: &PathBuf| is_in(file, sources::GATES) || is_beside_ops(file);
    if !path.ends_with(sources::GATES) && files.iter().any(is_marked) {
        files.retain(is_marked);
    }
    if files.is_empty() {
        Err(Exit::Failed(format!("{}: there is no gate here", path.display())))
    } else {
        Ok(files)
    }
}

fn is_beside_ops(gate: &Path) -> bool {
    gate.with_extension("").extension().is_some_and(|mark| mark == "gate")
}
