//! Everything that the window itself can do, with its key, and the bar that offers it.

use std::sync::Arc;

use crate::script::OpInfo;
use egui::{Button, Context, Key, KeyboardShortcut, Modifiers, RichText, Ui};

use super::shading::Shading;
use super::theme;
use crate::document::View;
use crate::terrain::Level;
use crate::text;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Action {
    New,
    Open,
    Demo,
    Save,
    SaveAs,
    Export,
    Quit,
    Undo,
    Redo,
    FindTool,
    Apply,
    SelectAll,
    SelectNone,
    SetLevel(Level),
    FrameSelection,
    FrameAll,
    ToggleCage,
    ToggleBumps,
    NextShading,
    SetShading(Shading),
    ChooseBank,
    /// By this factor.
    ScaleBrush(f64),
    /// By its place among the view's ops.
    Op(usize),
}

type Entry = (Action, &'static str, Option<KeyboardShortcut>);

const PLAIN: Modifiers = Modifiers::NONE;
const CTRL: Modifiers = Modifiers::COMMAND;
const CTRL_SHIFT: Modifiers = Modifiers::COMMAND.plus(Modifiers::SHIFT);

const fn entry(action: Action, label: &'static str, modifiers: Modifiers, key: Key) -> Entry {
    (action, label, Some(KeyboardShortcut::new(modifiers, key)))
}

const MENUS: [(&str, &[Entry]); 3] = [
    (
        "File",
        &[
            entry(Action::New, "New", CTRL, Key::N),
            entry(Action::Open, "Open…", CTRL, Key::O),
            (Action::Demo, "Open the demo landscape", None),
            entry(Action::Save, "Save", CTRL, Key::S),
            entry(Action::SaveAs, "Save as…", CTRL_SHIFT, Key::S),
            entry(Action::Export, "Export…", CTRL, Key::E),
            (Action::ChooseBank, "Tile bank…", None),
            entry(Action::Quit, "Quit", CTRL, Key::Q),
        ],
    ),
    (
        "Edit",
        &[
            entry(Action::Undo, "Undo", CTRL, Key::Z),
            entry(Action::Redo, "Redo", CTRL_SHIFT, Key::Z),
            entry(Action::SelectAll, "Select all", CTRL, Key::A),
            entry(Action::SelectNone, "Select none", CTRL, Key::D),
            entry(Action::FindTool, "Find a tool", PLAIN, Key::F3),
            entry(Action::Apply, "Apply the tool", PLAIN, Key::Enter),
        ],
    ),
    (
        "View",
        &[
            entry(Action::FrameSelection, "Frame the selection", PLAIN, Key::F),
            entry(Action::FrameAll, "Frame everything", PLAIN, Key::Home),
            entry(Action::ToggleCage, "Show or hide the cage", PLAIN, Key::C),
            entry(Action::NextShading, "Next view", PLAIN, Key::V),
            entry(Action::ToggleBumps, "Show or hide displacement", Modifiers::SHIFT, Key::V),
        ],
    ),
];

const LEVELS: [Entry; 4] = [
    entry(Action::SetLevel(Level::Vertex), "Vertex", PLAIN, Key::Num1),
    entry(Action::SetLevel(Level::Edge), "Edge", PLAIN, Key::Num2),
    entry(Action::SetLevel(Level::Patch), "Patch", PLAIN, Key::Num3),
    entry(Action::SetLevel(Level::Zone), "Zone", PLAIN, Key::Num4),
];

const OTHER_KEYS: [Entry; 3] = [
    entry(Action::Redo, "Redo", CTRL, Key::Y),
    entry(Action::ScaleBrush(0.8), "Smaller brush", PLAIN, Key::OpenBracket),
    entry(Action::ScaleBrush(1.25), "Larger brush", PLAIN, Key::CloseBracket),
];

/// The actions whose keys were pressed, in order. The window's own keys come before those of ops.
pub fn pressed(context: &Context, ops: &[Arc<OpInfo>]) -> Vec<Action> {
    let entries = || MENUS.iter().flat_map(|(_, entries)| *entries).chain(&LEVELS).chain(&OTHER_KEYS);
    let action = |event: &egui::Event| {
        let egui::Event::Key { key, pressed: true, modifiers, .. } = *event else { return None };
        let fits = |shortcut: KeyboardShortcut| {
            shortcut.logical_key == key && modifiers.matches_exact(shortcut.modifiers)
        };
        let of_an_op = || ops.iter().position(|op| key_of(op).is_some_and(fits)).map(Action::Op);
        entries().find(|entry| entry.2.is_some_and(fits)).map(|entry| entry.0).or_else(of_an_op)
    };
    context.input(|input| input.events.iter().filter_map(action).collect())
}

fn key_of(op: &OpInfo) -> Option<KeyboardShortcut> {
    let mut words = op.key.as_ref()?.rsplit('+').map(str::trim);
    let key = Key::from_name(words.next()?)?;
    let modifier = |word| {
        [("Ctrl", CTRL), ("Shift", Modifiers::SHIFT), ("Alt", Modifiers::ALT)]
            .into_iter()
            .find(|(name, _)| *name == word)
    };
    Some(KeyboardShortcut::new(words.try_fold(PLAIN, |all, word| Some(all | modifier(word)?.1))?, key))
}

pub fn key_text(context: &Context, op: &OpInfo) -> String {
    let unknown = || op.key.as_ref().map(|key| format!("'{key}' is no key"));
    key_of(op).map(|shortcut| context.format_shortcut(&shortcut)).or_else(unknown).unwrap_or_default()
}

pub fn bar(ui: &mut Ui, view: &View, shading: Shading, actions: &mut Vec<Action>) {
    let key = |ui: &Ui, entry: &Entry| {
        entry.2.map(|shortcut| ui.ctx().format_shortcut(&shortcut)).unwrap_or_default()
    };
    egui::MenuBar::new().ui(ui, |ui| {
        ui.spacing_mut().button_padding.x = 7.0;
        for (title, entries) in MENUS {
            ui.menu_button(title, |ui| {
                for entry @ (action, label, _) in entries {
                    let step = match action {
                        Action::Undo => Some(&view.undo),
                        Action::Redo => Some(&view.redo),
                        _ => None,
                    };
                    let label = format!("{label} {}", step.and_then(Option::as_deref).unwrap_or_default());
                    let button = Button::new(label.trim()).shortcut_text(key(ui, entry));
                    if ui.add_enabled(step.is_none_or(Option::is_some), button).clicked() {
                        actions.push(*action);
                    }
                }
            });
        }
        ui.separator();
        for entry @ (action, label, _) in &LEVELS {
            let button =
                ui.selectable_label(*action == Action::SetLevel(view.terrain.workspace.level), *label);
            if button
                .on_hover_text(format!("Select by {} ({})", label.to_lowercase(), key(ui, entry)))
                .clicked()
            {
                actions.push(*action);
            }
        }
        ui.separator();
        let views = ui.menu_button(format!("View: {shading}"), |ui| {
            for &other in Shading::ALL {
                actions.extend(
                    ui.selectable_label(other == shading, other.name())
                        .clicked()
                        .then_some(Action::SetShading(other)),
                );
            }
        });
        super::params::named(views.response, "Views").on_hover_text("How the ground is shown (V)");
        ui.with_layout(egui::Layout::right_to_left(egui::Align::Center), |ui| {
            ui.label(RichText::new(text::count(view.terrain.patches.len(), "patch")).color(theme::FAINT));
            if view.unsaved {
                ui.label(RichText::new("not saved").color(theme::WARNING));
            }
            ui.add(egui::Label::new(RichText::new(&view.title).strong()).truncate());
        });
    });
}
