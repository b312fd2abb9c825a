//! The open file: its terrain, its history, and the last op, which can be run again.

mod history;
mod watcher;
mod worker;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

pub use watcher::{Watcher, wait_until_quiet};
pub use worker::{Command, Message, Tone, View, Worker};

use self::history::History;
use crate::files::{self, ExportOptions, FileError, Format, Report};
use crate::script::{Failure, Host, OpInfo, Outcome, Params, Purpose, param};
use crate::terrain::Terrain;

/// An op, and all that it takes to run it again.
#[derive(Clone)]
pub struct Run {
    pub op: Arc<OpInfo>,
    pub params: Params,
    before: Terrain,
    /// The files whose code it ran.
    used: BTreeSet<PathBuf>,
}

struct Last {
    run: Run,
    /// It is the newest step of the history. One that failed or changed nothing is not.
    is_step: bool,
    /// The user has selected something else since, so they are preparing the next op.
    reselected: bool,
}

#[derive(Default)]
pub struct Document {
    terrain: Terrain,
    history: History,
    last: Option<Last>,
    /// Only a `.drum`: an imported file is never saved over.
    path: Option<PathBuf>,
    saved: Terrain,
}

impl Document {
    pub fn new(terrain: Terrain, path: Option<PathBuf>) -> Self {
        Self { saved: terrain.clone(), terrain, path, ..Self::default() }
    }

    pub fn terrain(&self) -> &Terrain {
        &self.terrain
    }

    pub fn path(&self) -> Option<&Path> {
        self.path.as_deref()
    }

    pub fn has_unsaved_changes(&self) -> bool {
        !self.terrain.same_data(&self.saved)
    }

    /// A failure changes nothing, but the op still counts as the last one: mending its file or its
    /// params runs it again.
    pub fn run(&mut self, host: &Host, name: &str, params: &Params) -> Result<Outcome, Failure> {
        let run = Run {
            op: host.op(name)?,
            params: params.clone(),
            before: self.terrain.clone(),
            used: BTreeSet::new(),
        };
        self.last = Some(Last { run, is_step: false, reselected: false });
        self.run_again(host, None).expect("there is a last op now")
    }

    /// Runs the last op in place of itself, from the terrain as it was before it. If that fails,
    /// the earlier result stays.
    pub fn run_again(&mut self, host: &Host, params: Option<&Params>) -> Option<Result<Outcome, Failure>> {
        let Last { run, is_step, reselected } = self.last.as_mut()?;
        if let Ok(op) = host.op(&run.op.name)
            && op != run.op
        {
            run.params = param::still_valid(&op.params, &run.params);
            run.op = op;
        }
        run.params = params.unwrap_or(&run.params).clone();
        let result = host.run_op(&run.op.name, &run.before, &run.params);
        run.used.extend(host.used_files());
        if let Ok(outcome) = &result {
            if std::mem::replace(is_step, outcome.changed) {
                self.history.pop();
            }
            if outcome.changed {
                self.history.push(run.clone(), outcome.terrain.clone());
            }
            let replaced = std::mem::replace(&mut self.terrain, outcome.terrain.clone());
            if *reselected {
                self.terrain.adopt_workspace(&replaced.workspace);
            }
        }
        Some(result)
    }

    pub fn last_run(&self) -> Option<&Run> {
        self.last.as_ref().map(|last| &last.run)
    }

    /// The last op, while changing its params should redo it.
    pub fn adjustable(&self) -> Option<&Run> {
        self.last.as_ref().filter(|last| !last.reselected).map(|last| &last.run)
    }

    /// Whether the last op ran code from any of these files.
    pub fn last_run_used(&self, files: &BTreeSet<PathBuf>) -> bool {
        self.last_run().is_some_and(|run| !run.used.is_disjoint(files))
    }

    /// For changes to the selection and the like, which are no step of the history.
    pub fn change_workspace(&mut self, change: impl FnOnce(&mut Terrain)) {
        let before = self.terrain.workspace.clone();
        change(&mut self.terrain);
        if let Some(last) = &mut self.last {
            last.reselected |= self.terrain.workspace != before;
        }
    }

    /// Returns the op that was undone. The selection comes back too.
    pub fn undo(&mut self) -> Option<Arc<OpInfo>> {
        let step = self.history.undo()?;
        (self.terrain, self.last) = (step.run.before.clone(), None);
        Some(step.run.op.clone())
    }

    pub fn redo(&mut self) -> Option<Arc<OpInfo>> {
        let step = self.history.redo()?;
        let run = step.run.clone();
        self.terrain = step.after.clone();
        // Running it again would throw away the steps that are still undone.
        let is_newest = self.history.next_redo().is_none();
        self.last = is_newest.then(|| Last { run: run.clone(), is_step: true, reselected: false });
        Some(run.op)
    }

    pub fn next_undo(&self) -> Option<&OpInfo> {
        self.history.next_undo().map(|step| &*step.run.op)
    }

    pub fn next_redo(&self) -> Option<&OpInfo> {
        self.history.next_redo().map(|step| &*step.run.op)
    }

    pub fn save(&mut self, path: &Path) -> Result<Report, FileError> {
        if Format::of(path) != Ok(Format::Drum) {
            return Err(FileError::new(path, "Save writes only .drum files; use Export for other formats"));
        }
        let report = files::export(&self.terrain, path, &ExportOptions::default())?;
        (self.saved, self.path) = (self.terrain.clone(), Some(path.to_owned()));
        Ok(report)
    }
}

/// What to tell the user about an op that ran, if anything.
pub fn remarks(op: &OpInfo, outcome: &Outcome) -> Vec<String> {
    let idle = (!outcome.changed && op.purpose == Purpose::Edit)
        .then(|| format!("{} found nothing to change.", op.label));
    idle.into_iter().chain(outcome.reports.iter().cloned()).collect()
}
