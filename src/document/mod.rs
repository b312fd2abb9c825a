//! The open file: its terrain, its history, and the last op, which can be run again.

mod checker;
mod history;
mod messages;
mod session;
mod watcher;
mod worker;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

pub use checker::Findings;
pub use messages::{Command, Message, Tone, ToolUse, View};
pub use watcher::{Watcher, wait_until_quiet};
pub use worker::Worker;

use self::history::History;
use crate::files::{self, ExportOptions, FileError, Format, Report, Stamp};
use crate::script::{Failure, FailureKind, Host, OpInfo, Outcome, Params, Purpose, param};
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
    /// No run of it has given a result yet.
    failed: bool,
}

#[derive(Default)]
pub struct Document {
    terrain: Terrain,
    history: History,
    last: Option<Last>,
    /// Only a `.drum`: an imported file is never saved over.
    path: Option<PathBuf>,
    saved: Terrain,
    /// Of the file at `path`, as it was opened or last saved.
    stamp: Option<Stamp>,
}

impl Document {
    pub fn new(terrain: Terrain, path: Option<PathBuf>) -> Self {
        Self {
            saved: terrain.clone(),
            stamp: path.as_deref().and_then(files::stamp),
            terrain,
            path,
            ..Self::default()
        }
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
        self.run_with(host, name, params, |outcome| outcome.write_files().map(drop))
    }

    /// `write_files` is given an outcome that has files to write, before it takes effect.
    pub fn run_with(
        &mut self,
        host: &Host,
        name: &str,
        params: &Params,
        write_files: fn(&Outcome) -> Result<(), Failure>,
    ) -> Result<Outcome, Failure> {
        let run = Run {
            op: host.op(name)?,
            params: params.clone(),
            before: self.terrain.clone(),
            used: BTreeSet::new(),
        };
        self.last = Some(Last { run, is_step: false, reselected: false, failed: true });
        let result = self.run_last(host, None, write_files).expect("there is a last op now");
        self.last.take_if(|_| result.as_ref().is_ok_and(|outcome| !outcome.writes.is_empty()));
        result
    }

    /// Runs the last op in place of itself, from the terrain as it was before it. If that fails,
    /// the earlier result stays.
    pub fn run_again(&mut self, host: &Host, params: Option<&Params>) -> Option<Result<Outcome, Failure>> {
        self.run_last(host, params, |_| {
            Err(Failure::new(FailureKind::Refused, "this writes a file, which only Apply does"))
        })
    }

    fn run_last(
        &mut self,
        host: &Host,
        params: Option<&Params>,
        write_files: fn(&Outcome) -> Result<(), Failure>,
    ) -> Option<Result<Outcome, Failure>> {
        let Last { run, is_step, reselected, failed } = self.last.as_mut()?;
        if let Ok(op) = host.op(&run.op.name)
            && op != run.op
        {
            run.params = param::still_valid(&op.params, &run.params);
            run.op = op;
        }
        run.params = params.unwrap_or(&run.params).clone();
        let result = host.run_op(&run.op.name, &run.before, &run.params);
        let result = result.and_then(|outcome| {
            if outcome.writes.is_empty() { Ok(outcome) } else { write_files(&outcome).map(|()| outcome) }
        });
        run.used.extend(host.used_files());
        if let Ok(outcome) = &result {
            *failed = false;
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

    pub fn last_op_failed(&self) -> bool {
        self.last.as_ref().is_some_and(|last| last.failed)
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
        self.last = None;
        go_to(&mut self.terrain, &step.after, &step.run.before);
        Some(step.run.op.clone())
    }

    pub fn redo(&mut self) -> Option<Arc<OpInfo>> {
        let step = self.history.redo()?;
        let run = step.run.clone();
        go_to(&mut self.terrain, &run.before, &step.after);
        // Running it again would throw away the steps that are still undone.
        let is_newest = self.history.next_redo().is_none();
        self.last =
            is_newest.then(|| Last { run: run.clone(), is_step: true, reselected: false, failed: false });
        Some(run.op)
    }

    pub fn next_undo(&self) -> Option<&OpInfo> {
        self.history.next_undo().map(|step| &*step.run.op)
    }

    pub fn next_redo(&self) -> Option<&OpInfo> {
        self.history.next_redo().map(|step| &*step.run.op)
    }

    /// Unless the user has agreed to `replace` it, a file that another program changed is spared.
    pub fn save(&mut self, path: &Path, replace: bool) -> Result<Report, FileError> {
        if !replace && files::stamp(path).is_some_and(|stamp| Some(stamp) != self.stamp) {
            return Err(FileError::new(
                path,
                "not saved, because it has changed on disk; Save as can replace it or keep both",
            ));
        }
        if Format::of(path) != Ok(Format::Drum) {
            return Err(FileError::new(path, "Save writes only .drum files; use Export for other formats"));
        }
        let report = files::export(&self.terrain, path, &ExportOptions::default())?;
        (self.saved, self.path, self.stamp) =
            (self.terrain.clone(), Some(path.to_owned()), files::stamp(path));
        Ok(report)
    }
}

/// Crosses a step of the history. Hiding and the like are no steps, so what the user has changed of
/// them since `from` stays.
fn go_to(terrain: &mut Terrain, from: &Terrain, to: &Terrain) {
    let left = std::mem::replace(terrain, to.clone());
    if !left.workspace.same_settings(&from.workspace) {
        terrain.adopt_settings(&left.workspace);
    }
}

/// What to tell the user about an op that ran, if anything.
pub fn remarks(op: &OpInfo, outcome: &Outcome) -> Vec<String> {
    let idle = (!outcome.changed && outcome.writes.is_empty() && op.purpose == Purpose::Edit)
        .then(|| format!("{} found nothing to change.", op.label));
    let written = outcome.writes.iter().map(|(path, _)| format!("Wrote {}.", path.display()));
    let found = (op.purpose == Purpose::Check)
        .then(|| format!("{} found {}.", op.label, crate::text::count(outcome.problems.len(), "problem")));
    let problems = outcome
        .problems
        .iter()
        .take(20)
        .map(|problem| format!("In {} at {:.1}.", problem.describe(&outcome.terrain), problem.position));
    idle.into_iter()
        .chain(outcome.reports.iter().cloned())
        .chain(written)
        .chain(found)
        .chain(problems)
        .collect()
}
