//! The bar at the top of the window.

use std::path::PathBuf;

use egui::{Button, RichText, Ui};

use super::actions::{Action, ENTRIES, Entry, Look};
use super::keys::Keys;
use super::shading::Shading;
use super::{params, questions, theme};
use crate::document::{Command, Inputs, View};
use crate::script::sources;
use crate::text;

/// The entries that have a line above them.
const PARTS: [&str; 13] = [
    "file.save",
    "file.bank",
    "file.quit",
    "edit.select_all",
    "edit.smaller_brush",
    "view.top",
    "view.fly",
    "view.isolate",
    "view.cage",
    "view.larger",
    "ops.new",
    "ops.console",
    "ops.folders",
];

pub struct Bar<'a> {
    pub view: &'a View,
    pub keys: &'a Keys,
    pub recent: &'a [PathBuf],
    pub shading: Shading,
    pub autosave_error: Option<String>,
}

fn entries(menu: &str) -> impl Iterator<Item = &'static Entry> {
    ENTRIES.iter().filter(move |entry| entry.name.split('.').next() == Some(menu))
}

impl Bar<'_> {
    pub fn show(&self, ui: &mut Ui, actions: &mut Vec<Action>) {
        let view = self.view;
        egui::MenuBar::new().ui(ui, |ui| {
            ui.spacing_mut().button_padding = egui::vec2(8.0, 4.0);
            for menu in ["file", "edit", "view", "ops", "help"] {
                ui.menu_button(text::title(menu), |ui| {
                    entries(menu).for_each(|entry| self.item(ui, entry, actions))
                });
            }
            ui.separator();
            for entry in entries("level") {
                let is_current = entry.action == Action::SetLevel(view.terrain.workspace.level);
                let button = params::named(
                    ui.add(Button::selectable(is_current, (theme::icon(entry.icon), entry.label))),
                    entry.label,
                );
                let hint =
                    format!("Select by {}   {}", entry.label.to_lowercase(), self.keys.text(entry.name));
                actions.extend(button.on_hover_text(hint).clicked().then(|| entry.action.clone()));
            }
            ui.separator();
            let shadings =
                ui.menu_button((theme::icon(lucide_icons::Icon::Eye), self.shading.name()), |ui| {
                    for &other in Shading::ALL {
                        let clicked = ui.selectable_label(other == self.shading, other.name()).clicked();
                        actions.extend(clicked.then_some(Action::Look(Look::Shade(other))));
                    }
                });
            params::named(shadings.response, "Shading")
                .on_hover_text(format!("How the ground is shown   {}", self.keys.text("view.next")));
            ui.separator();
            let glass = theme::icon(lucide_icons::Icon::Search);
            let find = if ui.available_width() < 420.0 {
                Button::new(glass)
            } else {
                let find = Button::new((glass, RichText::new("Find a tool").color(theme::FAINT)))
                    .shortcut_text(self.keys.text("ops.palette"));
                find.fill(ui.visuals().extreme_bg_color).min_size([170.0, 0.0].into())
            };
            actions.extend(params::named(ui.add(find), "Find a tool").clicked().then_some(Action::Palette));
            ui.with_layout(egui::Layout::right_to_left(egui::Align::Center), |ui| {
                ui.label(RichText::new(text::count(view.terrain.patches.len(), "patch")).color(theme::FAINT));
                if let Some(error) = &self.autosave_error {
                    ui.colored_label(theme::ERROR, "autosave is failing").on_hover_text(error);
                }
                if view.unsaved {
                    ui.colored_label(theme::WARNING, "not saved");
                }
                ui.add(egui::Label::new(RichText::new(&view.title).strong()).truncate());
            });
        });
    }

    fn item(&self, ui: &mut Ui, entry: &Entry, actions: &mut Vec<Action>) {
        if PARTS.contains(&entry.name) {
            ui.separator();
        }
        let step = match entry.action {
            Action::Send(Command::Undo) => Some(&self.view.undo),
            Action::Send(Command::Redo) => Some(&self.view.redo),
            _ => None,
        };
        let label = format!("{} {}", entry.label, step.and_then(Option::as_deref).unwrap_or_default());
        let button =
            Button::new((theme::icon(entry.icon), label.trim())).shortcut_text(self.keys.text(entry.name));
        if params::named(ui.add_enabled(step.is_none_or(Option::is_some), button), label.trim()).clicked() {
            actions.push(entry.action.clone());
        }
        if entry.name == "file.open" {
            let recent = ui.menu_button((theme::icon(lucide_icons::Icon::Clock), "Open recent"), |ui| {
                self.recent(ui, actions)
            });
            params::named(recent.response, "Open recent");
            for work in &self.view.recoverable {
                let label = format!("Recover {}, from {}", work.about.title, questions::age(work));
                let clicked =
                    params::named(ui.button((theme::icon(lucide_icons::Icon::LifeBuoy), &label)), &label)
                        .clicked();
                actions.extend(clicked.then(|| Action::Leave(Command::Recover(work.clone()))));
            }
        }
    }

    fn recent(&self, ui: &mut Ui, actions: &mut Vec<Action>) {
        if self.recent.is_empty() {
            ui.weak("Files that you open or save are listed here.");
        }
        for file in self.recent {
            if ui.add(Button::new(file.to_string_lossy()).wrap_mode(egui::TextWrapMode::Extend)).clicked() {
                let alone = Inputs { files: vec![file.clone()], ..Inputs::default() };
                actions.push(Action::Leave(if sources::is_lua(file) {
                    Command::Live(file.clone(), Inputs::default())
                } else {
                    Command::Open(alone)
                }));
            }
        }
    }
}
