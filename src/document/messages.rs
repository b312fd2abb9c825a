//! What a window tells the document's worker, and what it hears back.

use std::path::PathBuf;
use std::sync::Arc;

use crate::script::{Failure, Guide, OpInfo, Params};
use crate::terrain::{Control, Element, Level, SelectMode, Terrain};

/// An op with params, as the user holds it.
#[derive(Clone, Debug, PartialEq)]
pub struct ToolUse {
    pub op: String,
    pub params: Params,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Command {
    New,
    Demo,
    Open {
        inputs: Vec<PathBuf>,
        context: Vec<PathBuf>,
        /// In place of the one that the files name.
        bank: Option<PathBuf>,
    },
    /// A new document, made by an op that reads a file.
    Import(ToolUse),
    /// With `replace`, the user has agreed to replace whatever is there.
    Save {
        path: PathBuf,
        replace: bool,
    },
    Export {
        path: PathBuf,
        only_changed: bool,
    },
    Run {
        op: String,
        params: Params,
    },
    /// Redoes the last op with other params, if it is still this one.
    Adjust {
        op: String,
        params: Params,
    },
    Select {
        level: Level,
        numbers: Vec<u32>,
        mode: SelectMode,
    },
    SelectControls {
        controls: Vec<Control>,
        mode: SelectMode,
    },
    SelectAll,
    /// Shows what an op would do, or stops doing so. Any other command ends it too.
    Preview(Option<ToolUse>),
    /// The tool whose guide the view should have.
    Hold(Option<ToolUse>),
    /// Highlights an element, and says this of it.
    PointOut(Element, String),
    Undo,
    Redo,
}

impl From<ToolUse> for Command {
    fn from(ToolUse { op, params }: ToolUse) -> Self {
        Self::Run { op, params }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Tone {
    #[default]
    Plain,
    Warning,
    Error,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Message {
    pub tone: Tone,
    pub text: String,
    /// What a refusal is about.
    pub element: Option<Element>,
}

/// All that a window shows.
#[derive(Clone, Default)]
pub struct View {
    pub terrain: Terrain,
    /// Goes up whenever another document is opened.
    pub generation: u64,
    pub title: String,
    pub path: Option<PathBuf>,
    /// Where the last file was opened or saved.
    pub folder: PathBuf,
    pub unsaved: bool,
    pub ops: Vec<Arc<OpInfo>>,
    /// Files that do not load.
    pub problems: Vec<Failure>,
    pub message: Message,
    /// The labels of the steps that undo and redo would take.
    pub undo: Option<String>,
    pub redo: Option<String>,
    /// The op that a change of params would redo.
    pub adjustable: Option<String>,
    pub last_op_failed: bool,
    /// Of the tool that is held.
    pub guide: Arc<Guide>,
    /// Why that tool would refuse what is under the pointer.
    pub objection: Option<String>,
    /// The next step that the last op suggests.
    pub offer: Option<ToolUse>,
    /// The op that made this document from a file.
    pub imported_by: Option<ToolUse>,
    /// Values that the last op has for the panels of others.
    pub presets: Arc<Vec<ToolUse>>,
    pub findings: Arc<super::Findings>,
    /// How many commands have been dealt with.
    pub(super) finished: u64,
}
