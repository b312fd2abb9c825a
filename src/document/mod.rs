//! The open file: its terrain, its history, and the last op, which can be run again.

mod checker;
mod history;
pub mod journal;
mod log;
mod messages;
mod recovery;
mod session;
mod watcher;
mod worker;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

pub use checker::Findings;
pub use log::{Log, LogLine};
pub use messages::{Authoring, Command, Inputs, LiveScript, Message, Rendered, Tone, ToolUse, View};
pub use recovery::{About, Recoverable};
pub use watcher::{Watcher, wait_until_quiet};
pub use worker::Worker;

use self::history::History;
use self::journal::{Entries, Entry, Recorded};
use crate::files::{self, ExportOptions, FileError, Format, Report, Stamp};
use crate::script::{Failure, FailureKind, Host, OpInfo, Outcome, Params, Purpose, param};
use crate::terrain::{Control, Level, SelectMode, Terrain};

/// An op, and all that it takes to run it again.
#[derive(Clone)]
pub struct Run {
    pub op: Arc<OpInfo>,
    pub params: Params,
    pub before: Terrain,
    /// What was pending when it began.
    lead: Entries,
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
    /// As it was opened.
    start: Terrain,
    history: History,
    /// What has been done since the last step, and is no step itself.
    pending: Entries,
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
            start: terrain.clone(),
            stamp: path.as_deref().and_then(files::stamp),
            terrain,
            path,
            ..Self::default()
        }
    }

    /// Unsaved, and checked against its own file as that was when the work began.
    pub fn recovered(terrain: Terrain, about: &About) -> Self {
        Self { saved: Terrain::default(), stamp: about.stamp, ..Self::new(terrain, about.path.clone()) }
    }

    pub fn about(&self, title: &str) -> About {
        let path = self.path.as_deref().and_then(|path| std::path::absolute(path).ok());
        About { title: title.to_owned(), path, stamp: self.stamp }
    }

    pub fn start(&self) -> &Terrain {
        &self.start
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
            lead: self.pending.clone(),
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
            let (entry, mut lead) = (Entry::op(&run.op, &run.params), run.lead.clone());
            if outcome.changed {
                let recorded =
                    Recorded { label: run.op.label.clone(), lead: std::mem::take(&mut lead), entry };
                self.history.push(recorded, Some(run.clone()), run.before.clone(), outcome.terrain.clone());
            } else if run.op.purpose == Purpose::Edit || outcome.terrain.workspace != run.before.workspace {
                // One that moved nothing may still have moved the ghost.
                lead.push(entry);
            }
            let replaced = std::mem::replace(&mut self.terrain, outcome.terrain.clone());
            if *reselected {
                self.terrain.adopt_workspace(&replaced.workspace);
                lead.extend(journal::between(&outcome.terrain, &self.terrain));
            }
            self.pending = lead;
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
    /// A change of params no longer redoes the last op.
    pub fn seal(&mut self) {
        self.last.iter_mut().for_each(|last| last.reselected = true);
    }

    /// If the last op drew one, a reload no longer draws it again.
    pub fn forget_picture(&mut self) {
        self.last.take_if(|last| last.run.op.purpose == Purpose::Picture);
    }

    pub fn adjustable(&self) -> Option<&Run> {
        self.last.as_ref().filter(|last| !last.reselected).map(|last| &last.run)
    }

    /// Whether the last op ran code from any of these files.
    pub fn last_run_used(&self, files: &BTreeSet<PathBuf>) -> bool {
        self.last_run().is_some_and(|run| !run.used.is_disjoint(files))
    }

    /// The last op that made a step.
    pub fn repeatable(&self) -> Option<&Run> {
        self.history.done().rev().find_map(|step| step.run.as_ref())
    }

    pub fn select(&mut self, level: Level, numbers: &[u32], mode: SelectMode) {
        // The window may have picked on ground that has gone since.
        let exists = |&number: &u32| self.terrain.contains(crate::terrain::Element { level, number });
        let numbers: Vec<u32> = numbers.iter().copied().filter(exists).collect();
        let entry = Entry::select(level, &numbers, mode);
        self.pick(entry, |terrain| terrain.select(level, numbers, mode));
    }

    pub fn select_all(&mut self) {
        let level = self.terrain.workspace.level;
        self.pick(Entry::select_all(level), |terrain| terrain.select_all(level));
    }

    pub fn select_controls(&mut self, mut controls: Vec<Control>, mode: SelectMode) {
        controls.retain(|&control| self.terrain.has_control(control));
        self.pick(Entry::select_controls(&controls, mode), |terrain| terrain.select_controls(controls, mode));
    }

    fn pick(&mut self, entry: Arc<Entry>, change: impl FnOnce(&mut Terrain)) {
        if self.reselect(change).is_some() {
            self.note(entry);
        }
    }

    fn note(&mut self, entry: Arc<Entry>) {
        while self.pending.pop_if(|earlier| entry.wipes(earlier)).is_some() {}
        self.pending.push(entry);
    }

    /// For any other change to the selection and its companions, which are no step of the history.
    pub fn change_workspace(&mut self, change: impl FnOnce(&mut Terrain)) {
        let entries = self.reselect(change).map(|before| journal::between(&before, &self.terrain));
        entries.into_iter().flatten().for_each(|entry| self.note(entry));
    }

    /// Returns the terrain from before, if it differs.
    fn reselect(&mut self, change: impl FnOnce(&mut Terrain)) -> Option<Terrain> {
        let before = self.terrain.clone();
        change(&mut self.terrain);
        let differs = self.terrain.workspace != before.workspace;
        self.last.iter_mut().for_each(|last| last.reselected |= differs);
        differs.then_some(before)
    }

    /// Takes over what a line of the console has made. Returns whether that is a step.
    fn put_line(&mut self, label: String, entry: Arc<Entry>, terrain: Terrain) -> bool {
        if terrain.same_data(&self.terrain) {
            let moves_ghost = !terrain.same_ghost(&self.terrain);
            if self.reselect(|old| *old = terrain).is_some() || moves_ghost {
                self.note(entry);
            }
            // Redoing the last op would lose that.
            self.last.take_if(|_| moves_ghost);
            return false;
        }
        let recorded = Recorded { label, lead: std::mem::take(&mut self.pending), entry };
        let before = std::mem::replace(&mut self.terrain, terrain.clone());
        self.history.push(recorded, None, before, terrain);
        self.last = None;
        true
    }

    /// Takes over a result of the live script. If it `keeps_handwork`, it replaces a result that is the newest step.
    fn put_script(&mut self, label: String, entry: Arc<Entry>, terrain: Terrain, keeps_handwork: bool) {
        let replaces =
            keeps_handwork && self.history.next_undo().is_some_and(|step| step.recorded.is_script());
        let (pending, left) =
            (std::mem::take(&mut self.pending), std::mem::replace(&mut self.terrain, terrain.clone()));
        let is_reselected = !pending.is_empty();
        let (lead, before) = match replaces.then(|| self.history.pop()).flatten() {
            Some(step) => (step.recorded.lead.clone(), step.before),
            None => (pending, left.clone()),
        };
        // The script's own file is all that there is to keep of it.
        let is_all_script = self.history.next_undo().is_none() && self.path.is_none();
        self.history.push(Recorded { label, lead, entry }, None, before, terrain.clone());
        self.last = None;
        if is_all_script {
            self.saved = terrain;
        }
        if is_reselected {
            self.change_workspace(|terrain| terrain.adopt_workspace(&left.workspace));
        }
    }

    fn entries(&self) -> impl Iterator<Item = &Arc<Entry>> {
        self.history.forgotten.iter().chain(self.history.done().flat_map(|step| step.recorded.entries()))
    }

    /// The steps that were taken by hand on the live script's result, with the params that `adapt` gives their ops.
    fn handwork(&self, mut adapt: impl FnMut(&Run) -> Params) -> Entries {
        let since = self.history.done().rposition(|step| step.recorded.is_script()).unwrap_or(0);
        let mut entries = self.history.forgotten.clone();
        for step in self.history.done().skip(since) {
            let uses_ids =
                !step.recorded.is_script() && step.recorded.entries().any(|entry| entry.may_use_ids());
            entries.extend(uses_ids.then(|| Entry::guard(&step.before)));
            let adapted = step.run.as_ref().map(|run| Entry::op(&run.op, &adapt(run)));
            entries.extend(
                step.recorded.lead.iter().cloned().chain([adapted.unwrap_or(step.recorded.entry.clone())]),
            );
        }
        journal::split(&entries).1
    }

    /// All that leads from `start` to the terrain as it is.
    pub fn recording(&self) -> Entries {
        let (script, handwork) = journal::split(self.entries().chain(&self.pending));
        script.into_iter().chain(handwork).collect()
    }

    /// The steps that are done and those that can be redone, and how many are done.
    pub fn steps(&self) -> (Vec<Arc<Recorded>>, usize) {
        let all = self.history.done().chain(self.history.undone());
        (all.map(|step| step.recorded.clone()).collect(), self.history.done().len())
    }

    /// Returns the label of the step that was undone. The selection comes back too.
    pub fn undo(&mut self) -> Option<String> {
        let step = self.history.undo()?;
        self.last = None;
        let kept = go_to(&mut self.terrain, &step.after, &step.before);
        self.pending = step.recorded.lead.iter().cloned().chain(kept).collect();
        Some(step.recorded.label.clone())
    }

    pub fn redo(&mut self) -> Option<String> {
        let step = self.history.redo()?;
        let (run, label) = (step.run.clone(), step.recorded.label.clone());
        self.pending = go_to(&mut self.terrain, &step.before, &step.after);
        // Running it again would throw away the steps that are still undone.
        let run = run.filter(|_| self.history.next_redo().is_none());
        self.last = run.map(|run| Last { run, is_step: true, reselected: false, failed: false });
        Some(label)
    }

    pub fn next_undo(&self) -> Option<&str> {
        self.history.next_undo().map(|step| step.recorded.label.as_str())
    }

    pub fn next_redo(&self) -> Option<&str> {
        self.history.next_redo().map(|step| step.recorded.label.as_str())
    }

    /// Whether a file is there that is not the one which was opened or last saved.
    pub fn would_replace_other_work(&self, path: &Path) -> bool {
        files::stamp(path).is_some_and(|stamp| Some(stamp) != self.stamp)
    }

    /// Unless the user has agreed to `replace` it, a file that another program changed is spared.
    pub fn save(&mut self, path: &Path, replace: bool) -> Result<Report, FileError> {
        if !replace && self.would_replace_other_work(path) {
            return Err(FileError::new(path, "not saved, because it has changed on disk"));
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
/// them since `from` stays, and is returned.
fn go_to(terrain: &mut Terrain, from: &Terrain, to: &Terrain) -> Entries {
    let left = std::mem::replace(terrain, to.clone());
    if !left.workspace.same_settings(&from.workspace) {
        terrain.adopt_settings(&left.workspace);
    }
    journal::between(to, terrain)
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
