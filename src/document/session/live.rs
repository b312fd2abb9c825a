//! A script whose result is the document. What was done by hand since is done again on each new result.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use glam::DVec3;

use super::{Session, file_name};
use crate::document::journal::{self, Entries, Entry, Kind};
use crate::document::{Inputs, LiveScript, Run, Tone};
use crate::script::{Failure, FailureKind, ParamKind, ParamValue, Params, ScriptInput, Timing, param};
use crate::surface::Index;
use crate::terrain::{Level, SelectMode, Terrain};

pub(super) struct Live {
    input: Terrain,
    pub used: BTreeSet<PathBuf>,
    /// Edits that did not suit the last result, and may suit the next.
    left_out: Entries,
    /// Its last run was stopped, or has yet to begin.
    pub is_due: bool,
    index: Index,
}

impl Session {
    pub(super) fn go_live(&mut self, script: &Path, inputs: &Inputs) {
        let mut input = match inputs.open() {
            Ok(opened) => opened.terrain,
            Err(error) => return self.say(Tone::Error, error.to_string()),
        };
        input.select_all(Level::Patch);
        let file = std::path::absolute(script).unwrap_or_else(|_| script.to_owned());
        self.replace_with(input.clone(), &file_name(script));
        self.note_place(&file, true);
        self.live = Some(Live {
            input,
            used: BTreeSet::new(),
            left_out: Entries::new(),
            is_due: true,
            index: Index::default(),
        });
        self.view.live = Some(Arc::new(LiveScript { file, ..LiveScript::default() }));
        self.while_reloading(|session| session.run_live(None));
        // Its folder is new to the watcher.
        self.reload(&BTreeSet::new());
    }

    /// If it fails, the earlier result stays.
    pub(super) fn run_live(&mut self, values: Option<Params>) {
        let (Some(live), Some(shown)) = (&mut self.live, self.view.live.as_mut().map(Arc::make_mut)) else {
            return;
        };
        shown.values = values.unwrap_or(shown.values.clone());
        let input = ScriptInput { values: shown.values.clone(), is_lenient: true, ..ScriptInput::default() };
        let ((result, declared), timing) =
            Timing::of(|| self.host.run_script_with(&shown.file, &live.input, &input));
        live.used.extend(self.host.used_files());
        if declared.is_some() || result.is_ok() {
            shown.params = declared.unwrap_or_default();
        }
        shown.failure = result.as_ref().err().map(|failure| failure.clone().with_excerpt());
        live.is_due = result.as_ref().is_err_and(|failure| failure.kind == FailureKind::Stopped);
        let mut made = match result {
            Ok(made) => made,
            Err(failure) => return self.complain("", &failure),
        };
        // As the recording has it.
        made.set_ghost(Default::default());
        made.select(Level::Patch, [], SelectMode::Replace);

        let own = self.document.handwork(|run| on_the_ground(run, &mut live.index));
        let is_second_try = own.is_empty();
        let handwork = if is_second_try { live.left_out.clone() } else { own };
        let redone = self.host.rehearse(|| self.host.run_text("your edits", &journal::lua(&handwork), &made));
        live.used.extend(self.host.used_files());
        let name = file_name(&shown.file);
        let took = format!("{name} took {timing}.");
        let (terrain, again, tone, text) = match redone {
            Err(failure) if failure.kind == FailureKind::Stopped => {
                live.is_due = true;
                return self.complain("", &failure);
            }
            Ok(terrain) if handwork.is_empty() => (terrain, handwork.clone(), Tone::Plain, took),
            Ok(terrain) => (
                terrain,
                handwork.clone(),
                Tone::Plain,
                format!("{took} Your edits were made again on its result."),
            ),
            Err(Failure { message, .. }) => (
                made,
                Entries::new(),
                Tone::Warning,
                format!("Your edits are left out: {message}. Undo brings them back. {took}"),
            ),
        };
        live.left_out = if again.is_empty() { handwork } else { Entries::new() };
        let entry = Entry::script(&shown.file, param::still_valid(&shown.params, &shown.values), again);
        self.view.log.take_back(&format!("{name} took"));
        self.document.put_script(name, entry, terrain, is_second_try || tone == Tone::Plain);
        self.say(tone, text);
    }

    /// After an undo or a redo, the sliders show what made the terrain that is on show.
    pub(super) fn follow_history(&mut self) {
        let (Some(live), Some(shown)) = (&mut self.live, self.view.live.as_mut().map(Arc::make_mut)) else {
            return;
        };
        live.left_out.clear();
        if let Some(Kind::Script { values, .. }) = self.document.recording().first().map(|entry| &entry.kind)
        {
            (shown.values, shown.resets) = (values.clone(), shown.resets + 1);
        }
    }
}

/// A run's params, with no heights for the strokes and places that were on top of the ground. So they land
/// on it again when the script has moved it.
fn on_the_ground(run: &Run, index: &mut Index) -> Params {
    const SLACK: f64 = 0.05;
    index.update(&run.before);
    let is_on_top = |point: DVec3| {
        index.height_at(point.truncate(), None, |_| true).is_some_and(|z| (z - point.z).abs() < SLACK)
    };
    let mut params = run.params.clone();
    for param in &run.op.params {
        match (param.kind, params.get_mut(&param.name)) {
            (ParamKind::Point, Some(value))
                if let ParamValue::Vector(point) = *value
                    && is_on_top(point) =>
            {
                *value = ParamValue::Pair(point.truncate().into())
            }
            (ParamKind::Path, Some(ParamValue::Path(path)))
                if path
                    .0
                    .iter()
                    .flatten()
                    .all(|point| point.height.is_none_or(|z| is_on_top(point.plan.extend(z)))) =>
            {
                path.0.iter_mut().flatten().for_each(|point| point.height = None)
            }
            _ => {}
        }
    }
    params
}
