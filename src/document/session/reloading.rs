//! Following the files of ops, presets and keys, and redoing what they made.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::Ordering;

use super::{Session, file_name};
use crate::document::Tone;
use crate::script::{Failure, Guide, Timing, sources};
use crate::text;

impl Session {
    /// `changed` are the paths that the watcher saw. With none, it looks at everything.
    pub(super) fn reload(&mut self, changed: &BTreeSet<PathBuf>) {
        self.shared.stale.store(false, Ordering::SeqCst);
        let quick = self.host.refresh_only(changed).map(|refreshed| refreshed.reloaded);
        let is_of_ops = |files: &BTreeSet<PathBuf>| {
            files.iter().all(|file| self.view.ops.iter().any(|op| op.file == *file))
        };
        let needs_keys = !quick.as_ref().is_some_and(|files| !files.is_empty() && is_of_ops(files));
        let reloaded = quick.unwrap_or_else(|| self.look_at_everything());
        let (presets, mut problems) = self.host.presets();
        if needs_keys {
            self.read_keys();
        }
        problems.splice(..0, self.host.problems());
        problems.extend(self.keys_failure.clone());
        problems.extend(self.home.iter().flat_map(|home| home.missing_folders()).map(Failure::error));
        let problems =
            problems.iter().enumerate().filter(|(index, problem)| !problems[..*index].contains(problem));
        let problems: Vec<Failure> = problems.map(|(_, problem)| problem.clone().with_excerpt()).collect();

        if self
            .view
            .message
            .failure
            .as_ref()
            .is_some_and(|failure| self.view.problems.contains(failure) && !problems.contains(failure))
        {
            self.show(Tone::Plain, String::new());
        }
        let (ops, old_checks) =
            (self.host.ops(), self.view.ops.iter().filter(|op| op.purpose == crate::script::Purpose::Check));
        if self.checker.used(&reloaded) || !old_checks.eq(&self.host.checks()) {
            self.checker.start_again();
        }
        let new: Vec<Failure> =
            problems.iter().filter(|problem| !self.view.problems.contains(problem)).cloned().collect();
        new.iter().for_each(|problem| self.say_failure("Not loaded: ", problem));
        (self.view.ops, self.view.problems, self.view.presets) = (ops, problems, Arc::new(presets));

        if !reloaded.is_empty() {
            self.scenery_of = None;
            self.view.guide = Arc::new(Guide { failures: Vec::new(), ..Guide::clone(&self.view.guide) });
        }
        let was_overtaken = self.shared.overtaken.swap(false, Ordering::SeqCst);
        let last_used = self.document.last_run_used(&reloaded);
        if let Some(live) = self
            .live
            .as_mut()
            .filter(|live| !live.used.is_disjoint(&reloaded) || was_overtaken && live.is_due)
        {
            live.is_due = true;
            self.while_reloading(|session| session.run_live(None));
        } else if was_overtaken || last_used {
            self.while_reloading(|session| {
                if let Some(name) = session.document.last_run().map(|run| run.op.name.clone())
                    && let (Some(result), timing) =
                        Timing::of(|| session.document.run_again(&session.host, None))
                {
                    session.tell_of_op(&name, result, "Reloaded. ", timing);
                }
            });
        } else if !reloaded.is_empty() && new.is_empty() && self.keys_failure.is_none() {
            self.say(
                Tone::Plain,
                format!("Loaded {}.", text::list(reloaded.iter().map(|file| file_name(file)))),
            );
        }
    }

    /// Meanwhile, saving a Lua file stops `redo`: that must get it out of an endless loop.
    pub(super) fn while_reloading(&mut self, redo: impl FnOnce(&mut Self)) {
        self.shared.reloading.store(true, Ordering::SeqCst);
        self.publish();
        if self.shared.stale.load(Ordering::SeqCst) {
            // The next reload is on its way, and will redo it with the newest code.
            self.shared.overtaken.store(true, Ordering::SeqCst);
        } else {
            redo(self);
        }
        self.publish();
        self.shared.reloading.store(false, Ordering::SeqCst);
    }

    fn look_at_everything(&mut self) -> BTreeSet<PathBuf> {
        let mut reloaded = self.host.refresh().reloaded;
        match self.watcher.watch(self.host.folders_to_watch()) {
            Ok(true) => reloaded.extend(self.host.refresh().reloaded),
            Ok(false) => {}
            Err(error) => self.say(Tone::Error, format!("Ops will not reload when they are saved: {error}")),
        }
        reloaded
    }

    /// If the user's file is broken, the keys stay as they were.
    fn read_keys(&mut self) {
        let own = self.home.as_ref().map(|home| home.keys()).filter(|file| file.exists());
        let mut bindings = self.host.bindings(&sources::built_in("lua/keys.lua")).unwrap_or_default();
        let read = own.map_or(Ok(Vec::new()), |file| self.host.bindings(&file));
        self.keys_failure = read.map(|own| bindings.extend(own)).err();
        if (self.keys_failure.is_none() || self.view.bindings.is_empty()) && *self.view.bindings != bindings {
            self.view.bindings = Arc::new(bindings);
        }
    }
}
