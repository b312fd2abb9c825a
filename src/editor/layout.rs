//! What the window remembers from one start to the next.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};

use crate::files;

const MOST_RECENT: usize = 10;
const MOST_LINES: usize = 200;
/// So that dragging the window's corner writes the file once.
const DELAY: Duration = Duration::from_millis(500);

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Dock {
    Console,
    Recording,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Layout {
    /// In the system's points, before `zoom`.
    pub size: [f32; 2],
    pub zoom: f32,
    pub tools_width: f32,
    pub outliner_width: f32,
    pub lists_height: f32,
    pub dock_height: f32,
    pub dock: Option<Dock>,
    pub shows_problems: bool,
    /// Newest first.
    pub recent: Vec<PathBuf>,
    /// What was typed into the console, oldest first.
    pub lines: Vec<String>,
}

impl Default for Layout {
    fn default() -> Self {
        Self {
            size: [1360.0, 840.0],
            zoom: 1.0,
            tools_width: 332.0,
            outliner_width: 250.0,
            lists_height: 320.0,
            dock_height: 190.0,
            dock: None,
            shows_problems: false,
            recent: Vec::new(),
            lines: Vec::new(),
        }
    }
}

impl Layout {
    /// A file that is missing or damaged loses nothing that matters.
    pub fn read(file: Option<&PathBuf>) -> Self {
        let read = file
            .and_then(|file| serde_json::from_slice::<Self>(&std::fs::read(file).ok()?).ok())
            .unwrap_or_default();
        Self {
            size: read.size.map(|side| side.clamp(480.0, 8192.0)),
            zoom: read.zoom.clamp(0.5, 3.0),
            ..read
        }
    }

    pub fn note_file(&mut self, file: PathBuf) {
        if self.recent.first() != Some(&file) && file.to_str().is_some() {
            self.recent.retain(|known| *known != file);
            self.recent.insert(0, file);
            self.recent.truncate(MOST_RECENT);
        }
    }

    pub fn note_line(&mut self, line: &str) {
        self.lines.retain(|known| known != line);
        self.lines.push(line.to_owned());
        self.lines.drain(..self.lines.len().saturating_sub(MOST_LINES));
    }
}

/// Writes a layout once it has stopped changing.
pub struct Keeper {
    file: Option<PathBuf>,
    seen: Layout,
    due: Option<Instant>,
}

impl Keeper {
    pub fn new(file: Option<PathBuf>) -> (Self, Layout) {
        let layout = Layout::read(file.as_ref());
        (Self { file, seen: layout.clone(), due: None }, layout)
    }

    pub fn follow(&mut self, context: &egui::Context, layout: &Layout, is_last_frame: bool) {
        if self.seen != *layout {
            (self.seen, self.due) = (layout.clone(), self.file.as_ref().map(|_| Instant::now() + DELAY));
        }
        if let Some(file) =
            self.due.take_if(|due| is_last_frame || *due <= Instant::now()).and(self.file.clone())
        {
            // As in `read`.
            let _ = files::store(&[(file, serde_json::to_vec_pretty(layout).unwrap_or_default())]);
        }
        self.due
            .iter()
            .for_each(|due| context.request_repaint_after(due.saturating_duration_since(Instant::now())));
    }
}
