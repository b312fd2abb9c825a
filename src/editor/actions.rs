//! Everything that the window itself can do. The menus, the palette, the keys and their sheet all come
//! from this list.

use lucide_icons::Icon;

use super::prompt::Naming;
use super::roaming::Gait;
use super::shading::Shading;
use crate::document::{Authoring, Command};
use crate::script::Params;
use crate::terrain::Level;
use crate::workshop::Template;

#[derive(Clone, Debug, PartialEq)]
pub enum Action {
    /// Needs nothing of the window.
    Send(Command),
    /// The same, once unsaved work is dealt with.
    Leave(Command),
    Quit,
    Browse(super::file_dialog::FileJob),
    Ask(Naming),
    Save,
    Apply,
    SelectNone,
    SetLevel(Level),
    /// By this factor.
    ScaleBrush(f64),
    ScaleInterface(Option<f32>),
    Look(Look),
    /// An op that has a `camera`, with the viewport's.
    FromHere(&'static str),
    Palette,
    KeySheet,
    Folders,
    Dock(super::layout::Dock),
    EditTool,
    CopyTool {
        as_lua: bool,
    },
    /// By name. With params it is applied at once.
    Op(String, Option<Params>),
}

/// What changes only the view.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Look {
    FrameSelection,
    FrameAll,
    /// From this way, with no perspective.
    From(glam::DVec3),
    Through(super::camera::Pose),
    ToggleZones,
    TogglePerspective,
    Roam(Gait),
    ToggleCage,
    ToggleBumps,
    NextShading,
    Shade(Shading),
    Isolate,
    Cut {
        is_level: bool,
    },
}

pub struct Entry {
    /// As a file of keys has it. Its first word is its menu.
    pub name: &'static str,
    pub label: &'static str,
    pub icon: Icon,
    pub action: Action,
}

pub fn entry(name: &str) -> Option<&'static Entry> {
    ENTRIES.iter().find(|entry| entry.name == name)
}

#[rustfmt::skip]
pub static ENTRIES: std::sync::LazyLock<Vec<Entry>> = std::sync::LazyLock::new(|| {
    use super::file_dialog::FileJob;
    use super::layout::Dock;
    use Action::{Ask, Browse, Leave, Send};
    use glam::DVec3;
    let look = Action::Look;
    let all = [
        ("file.new", "New", Icon::File, Leave(Command::New)),
        ("file.landscape", "New landscape", Icon::Hexagon, Leave(Command::NewLandscape)),
        ("file.open", "Open…", Icon::FolderOpen, Browse(FileJob::Open)),
        ("file.live", "Open a live script…", Icon::FilePlay, Browse(FileJob::Live)),
        ("file.demo", "Open the demo landscape", Icon::MountainSnow, Leave(Command::Demo)),
        ("file.save", "Save", Icon::Save, Action::Save),
        ("file.save_as", "Save as…", Icon::SaveAll, Browse(FileJob::Save)),
        ("file.export", "Export…", Icon::FileOutput, Browse(FileJob::Export)),
        ("file.bake", "Bake for an engine", Icon::PackageOpen, Send(Command::PickUp(super::outliner::tool("bake", [])))),
        ("file.save_recording", "Save the recording…", Icon::FileCode, Browse(FileJob::Recording)),
        ("file.bank", "Tile bank…", Icon::Images, Browse(FileJob::Bank)),
        ("file.reference", "Add a reference mesh…", Icon::PackagePlus, Browse(FileJob::Reference(String::new()))),
        ("file.render", "Render this view", Icon::Image, Action::FromHere("render")),
        ("file.quit", "Quit", Icon::LogOut, Action::Quit),
        ("edit.undo", "Undo", Icon::Undo2, Send(Command::Undo)),
        ("edit.redo", "Redo", Icon::Redo2, Send(Command::Redo)),
        ("edit.repeat", "Repeat the last op", Icon::Repeat, Send(Command::Repeat)),
        ("edit.apply", "Apply the tool", Icon::Check, Action::Apply),
        ("edit.select_all", "Select all", Icon::SquareDashed, Send(Command::SelectAll)),
        ("edit.select_none", "Select none", Icon::SquareX, Action::SelectNone),
        ("edit.smaller_brush", "Smaller brush", Icon::CircleMinus, Action::ScaleBrush(0.8)),
        ("edit.larger_brush", "Larger brush", Icon::CirclePlus, Action::ScaleBrush(1.25)),
        ("level.vertex", "Vertex", Icon::CircleDot, Action::SetLevel(Level::Vertex)),
        ("level.edge", "Edge", Icon::Spline, Action::SetLevel(Level::Edge)),
        ("level.patch", "Patch", Icon::Square, Action::SetLevel(Level::Patch)),
        ("level.zone", "Zone", Icon::Map, Action::SetLevel(Level::Zone)),
        ("view.frame", "Frame the selection", Icon::Focus, look(Look::FrameSelection)),
        ("view.frame_all", "Frame everything", Icon::Maximize, look(Look::FrameAll)),
        ("view.top", "From the top", Icon::ArrowDownToLine, look(Look::From(DVec3::Z))),
        ("view.front", "From the south", Icon::ArrowUpToLine, look(Look::From(DVec3::NEG_Y))),
        ("view.side", "From the east", Icon::ArrowLeftToLine, look(Look::From(DVec3::X))),
        ("view.perspective", "Perspective or orthographic", Icon::Box, look(Look::TogglePerspective)),
        ("view.save", "Save this view", Icon::Video, Action::FromHere("save_view")),
        ("view.fly", "Fly", Icon::Plane, look(Look::Roam(Gait::Fly))),
        ("view.walk", "Walk", Icon::Footprints, look(Look::Roam(Gait::Walk))),
        ("view.isolate", "Isolate the selection", Icon::ScanEye, look(Look::Isolate)),
        ("view.cut", "Cut away what is near", Icon::Slice, look(Look::Cut { is_level: false })),
        ("view.cut_level", "Cut away what is high", Icon::PanelTopDashed, look(Look::Cut { is_level: true })),
        ("view.cage", "Show or hide the cage", Icon::Grid3x3, look(Look::ToggleCage)),
        ("view.zones", "Tint the zones", Icon::Map, look(Look::ToggleZones)),
        ("view.displacement", "Show or hide displacement", Icon::AudioWaveform, look(Look::ToggleBumps)),
        ("view.next", "Next shading", Icon::SunMoon, look(Look::NextShading)),
        ("view.larger", "Larger interface", Icon::ZoomIn, Action::ScaleInterface(Some(0.1))),
        ("view.smaller", "Smaller interface", Icon::ZoomOut, Action::ScaleInterface(Some(-0.1))),
        ("view.usual_size", "Usual interface size", Icon::Scan, Action::ScaleInterface(None)),
        ("ops.palette", "Find an op or a command", Icon::Search, Action::Palette),
        ("ops.new", "New op…", Icon::FilePlus, Ask(Naming::NewOp(Template::Op))),
        ("ops.edit", "Edit the tool's source", Icon::Pencil, Action::EditTool),
        ("ops.copy_lua", "Copy the tool as Lua", Icon::Braces, Action::CopyTool { as_lua: true }),
        ("ops.copy_command", "Copy the tool as a command line", Icon::SquareTerminal, Action::CopyTool { as_lua: false }),
        ("ops.console", "Console", Icon::Terminal, Action::Dock(Dock::Console)),
        ("ops.recording", "Recording", Icon::ScrollText, Action::Dock(Dock::Recording)),
        ("ops.folders", "Folders of ops…", Icon::Folders, Action::Folders),
        ("ops.text_editor", "Text editor…", Icon::TextCursorInput, Ask(Naming::TextEditor)),
        ("help.keys", "Key sheet", Icon::Keyboard, Action::KeySheet),
        ("help.edit_keys", "Edit the keys", Icon::FilePen, Send(Command::Author(Authoring::EditKeys))),
    ];
    all.into_iter().map(|(name, label, icon, action)| Entry { name, label, icon, action }).collect()
});
