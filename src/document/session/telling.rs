//! What goes into the status line and the console.

use std::sync::Arc;

use super::Session;
use crate::document::{Message, Tone, ToolUse, remarks};
use crate::files::{FileError, Report};
use crate::script::{CONSOLE, Failure, FailureKind, Outcome, Purpose, Timing};

impl Session {
    pub(super) fn complain(&mut self, op: &str, failure: &Failure) {
        match (failure.kind, self.host.op(op)) {
            (FailureKind::Refused, Ok(op)) => {
                self.say(Tone::Warning, format!("{}: {}", op.label, failure.as_refusal_of(&op)))
            }
            _ => self.say_failure("", failure),
        }
        self.view.message.element = failure.element;
    }

    pub(super) fn tell_of_op(
        &mut self,
        name: &str,
        result: Result<Outcome, Failure>,
        lead: &str,
        timing: Timing,
    ) {
        match (result, self.host.op(name)) {
            (Ok(outcome), Ok(op)) => {
                let timed = (outcome.changed || matches!(op.purpose, Purpose::Report | Purpose::Picture))
                    .then(|| format!("{} took {timing}.", op.label));
                let said: Vec<String> = timed.into_iter().chain(remarks(&op, &outcome)).collect();
                self.say(Tone::Plain, format!("{lead}{}", said.join(" ")));
                outcome.picture.into_iter().for_each(|picture| self.show_picture(picture));
                self.view.panel_values = Arc::new(
                    outcome.presets.into_iter().map(|(op, params)| ToolUse { op, params }).collect(),
                );
                self.view.offer = outcome.offer.map(|(op, params)| ToolUse { op, params });
            }
            (Err(failure), _) => self.complain(name, &failure),
            (Ok(_), Err(_)) => {}
        }
    }

    pub(super) fn tell_of_files(&mut self, result: Result<Report, FileError>) {
        match result {
            Ok(report) => self.say(Tone::Plain, format!("{}. {}", report.summary(), report.notes.join(" "))),
            Err(error) => self.say(Tone::Error, error.to_string()),
        }
    }

    /// In the status line and the console.
    pub(super) fn say(&mut self, tone: Tone, text: String) {
        if !text.is_empty() && (tone == Tone::Plain || text != self.view.message.text) {
            self.view.log.add(tone, &text, None);
        }
        self.show(tone, text);
    }

    /// In the status line alone.
    pub(super) fn show(&mut self, tone: Tone, text: String) {
        (self.view.message, self.view.offer) = (Message { tone, text, ..Message::default() }, None);
    }

    pub(super) fn say_failure(&mut self, lead: &str, failure: &Failure) {
        let text = format!("{lead}{}", failure.detailed());
        // A drag previews many times, and would fail as often.
        if text != self.view.message.text
            || self.view.log.lines().back().is_none_or(|line| line.tone != Tone::Error)
        {
            self.log_failure(lead, failure);
        }
        self.show(Tone::Error, text);
        self.view.message.failure = Some(failure.clone().with_excerpt())
            .filter(|failure| failure.kind == FailureKind::Error && failure.excerpt.is_some());
    }

    pub(super) fn log_failure(&self, lead: &str, failure: &Failure) {
        let (log, place) = (&self.view.log, failure.place.as_ref().filter(|place| place.file != CONSOLE));
        log.add(
            Tone::Error,
            &format!("{lead}{}", place.map_or(failure.message.clone(), |_| failure.to_string())),
            place,
        );
        place
            .and_then(|place| place.excerpt())
            .iter()
            .for_each(|line| log.add(Tone::Error, &format!("    {line}"), place));
        for caller in
            failure.traceback.iter().filter(|&caller| Some(caller) != place && caller.file != CONSOLE)
        {
            log.add(Tone::Error, &format!("    through {caller}"), Some(caller));
        }
    }
}
