//! What the console shows. The window reads it directly, so a long op's lines appear as it prints them.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use super::Tone;
use crate::script::Place;

const MOST_LINES: usize = 5000;
const LONGEST_LINE: usize = 2000;

#[derive(Clone, Debug, PartialEq)]
pub struct LogLine {
    pub tone: Tone,
    pub text: String,
    /// What a click on it opens.
    pub place: Option<Place>,
}

#[derive(Clone, Default)]
pub struct Log(Arc<Mutex<VecDeque<LogLine>>>);

impl Log {
    pub fn lines(&self) -> MutexGuard<'_, VecDeque<LogLine>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(super) fn add(&self, tone: Tone, text: &str, place: Option<&Place>) {
        let mut lines = self.lines();
        for line in text.split('\n') {
            let text = line.chars().take(LONGEST_LINE).collect::<String>().replace('\t', "    ");
            lines.push_back(LogLine { tone, text, place: place.cloned() });
            if lines.len() > MOST_LINES {
                lines.pop_front();
            }
        }
    }

    /// So that dragging a value leaves one line, and not one for each redo.
    pub(super) fn take_back(&self, start: &str) {
        self.lines().pop_back_if(|line| line.text.starts_with(start));
    }
}
