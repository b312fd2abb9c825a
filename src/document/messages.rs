//! What a window tells the document's worker, and what it hears back.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use super::journal::{Entries, Recorded};
use super::{Log, Recoverable};
use crate::script::{Binding, Failure, Guide, OpInfo, Param, ParamKind, ParamValue, Params, Place, Preset};
use crate::terrain::{Control, Element, Level, SelectMode, Terrain};
use crate::workshop::Template;

/// An op with params, as the user holds it.
#[derive(Clone, Debug, PartialEq)]
pub struct ToolUse {
    pub op: String,
    pub params: Params,
}

impl ToolUse {
    /// As words for a POSIX shell. `others` are the files and the flags that are not the op's.
    pub fn command_line(&self, op: &OpInfo, others: impl IntoIterator<Item = String>) -> String {
        let flag = |(param, value): (&Param, &ParamValue)| match param.kind {
            ParamKind::Toggle if *value == ParamValue::Toggle(true) => vec![param.flag()],
            ParamKind::Toggle => vec![format!("{}=false", param.flag())],
            _ => vec![param.flag(), value.to_string()],
        };
        let words = ["drumlin", "op", &self.op].map(str::to_owned).into_iter().chain(others);
        let quote = |word: String| {
            let is_plain = !word.is_empty()
                && word.chars().all(|letter| letter.is_alphanumeric() || ",.:=/_-".contains(letter));
            if is_plain {
                word
            } else {
                shlex::try_quote(&word.replace('\0', "")).unwrap_or_default().into_owned()
            }
        };
        words.chain(op.unusual(&self.params).flat_map(flag)).map(quote).collect::<Vec<_>>().join(" ")
    }
}

/// Files that open as one world.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Inputs {
    pub files: Vec<PathBuf>,
    pub context: Vec<PathBuf>,
    /// In place of the one that the files name.
    pub bank: Option<PathBuf>,
}

/// Changes to the user's own files.
#[derive(Clone, Debug, PartialEq)]
pub enum Authoring {
    NewOp {
        name: String,
        template: Template,
    },
    /// A stretch of the history, as a new op.
    SaveSteps {
        name: String,
        steps: std::ops::Range<usize>,
    },
    EditOp(String),
    EditKeys,
    /// Opens a file in the text editor.
    Reveal(Place),
    SavePreset {
        name: String,
        tool: ToolUse,
    },
    DeletePreset(PathBuf),
    SetTextEditor(String),
    AddFolder(PathBuf),
    RemoveFolder(PathBuf),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Command {
    New,
    /// An empty document, with the tool that adds tiles in hand.
    NewLandscape,
    Demo,
    Open(Inputs),
    /// A new document, made by a script from these files, and again whenever the script is saved.
    Live(PathBuf, Inputs),
    /// Values for that script's params.
    AdjustLive(Params),
    Recover(Recoverable),
    Discard(Recoverable),
    /// The user is done with the document, saved or not. Without this, unsaved work is offered back.
    Close,
    SaveRecording(PathBuf),
    Console(String),
    /// The button with this text, in the panel of the tool that is held.
    Press(String),
    Author(Authoring),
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
    /// Writes with an op that has `exports`. Running such an op previews that.
    Bake(ToolUse, PathBuf),
    CloseBake,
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
    /// On the thing in the viewport that has this key.
    Click(String, glam::DVec3),
    /// Has the window pick a tool up, to be used afresh.
    PickUp(ToolUse),
    SavePicture(PathBuf),
    ClosePicture,
    /// Highlights an element, and says this of it.
    PointOut(Element, String),
    Undo,
    Redo,
    /// Undoes or redoes until this many steps are done.
    GoTo(usize),
    /// The last op that made a step, on what is selected now.
    Repeat,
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
    /// By `print`, or as the value of a line.
    Printed,
    Typed,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Message {
    pub tone: Tone,
    pub text: String,
    /// What a refusal is about.
    pub element: Option<Element>,
    /// An error that has a place in a file.
    pub failure: Option<Failure>,
}

#[derive(Clone, Debug, Default)]
pub struct LiveScript {
    pub file: PathBuf,
    pub params: Vec<Param>,
    pub values: Params,
    /// Goes up when the values change other than by the window.
    pub resets: u64,
    /// Why the result on show is an earlier one.
    pub failure: Option<Failure>,
}

/// A picture that an op has drawn.
pub struct Rendered {
    pub picture: Arc<crate::picture::Picture>,
    /// Its pixels, made smaller if there are many.
    pub preview: image::RgbaImage,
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
    pub adjustable: Option<ToolUse>,
    pub last_op_failed: bool,
    /// The terrain's objects.
    pub scenery: Arc<crate::sort::Tree>,
    pub rendered: Option<Arc<Rendered>>,
    /// The export that is running.
    pub baking: Option<crate::script::Remote>,
    /// The preview of one, which stands in place of the ground and the objects.
    pub baked: Option<Arc<crate::sort::Tree>>,
    /// Of the tool that is held.
    pub guide: Arc<Guide>,
    /// Why that tool would refuse what is under the pointer.
    pub objection: Option<String>,
    /// The next step that the last op suggests.
    pub offer: Option<ToolUse>,
    /// A tool for the window to pick up, such as the op that made this document from a file.
    pub handed: Option<Arc<ToolUse>>,
    /// Values that the last op has for the panels of others.
    pub panel_values: Arc<Vec<ToolUse>>,
    pub presets: Arc<Vec<Preset>>,
    pub bindings: Arc<Vec<Binding>>,
    /// The steps that are done, and then those that are undone.
    pub steps: Arc<Vec<Arc<Recorded>>>,
    pub steps_done: usize,
    pub recording: Arc<Entries>,
    pub log: Log,
    /// For the console to complete: what can follow each name and a dot, and under "" what can stand alone.
    pub words: Arc<BTreeMap<String, Vec<String>>>,
    pub live: Option<Arc<LiveScript>>,
    pub recoverable: Vec<Recoverable>,
    /// Goes up whenever a save is held back, because it would replace someone else's.
    pub conflicts: u64,
    /// The last file that was opened or saved.
    pub recent: Option<PathBuf>,
    pub added_folders: Vec<PathBuf>,
    /// Those that a command line has to name.
    pub given_folders: Vec<PathBuf>,
    pub findings: Arc<super::Findings>,
    /// How many commands have been dealt with.
    pub(super) finished: u64,
}
