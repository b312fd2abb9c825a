//! The dock under the viewport: the console, and the recording as it grows.

use egui::text::{CCursor, CCursorRange};
use egui::text_edit::TextEditState;
use egui::{
    Align, Frame, Id, Key, Label, Modifiers, Panel, RichText, ScrollArea, Sense, TextEdit, TextStyle, Ui,
};
use lucide_icons::Icon;

use super::actions::Action;
use super::completion::{self, Candidate};
use super::file_dialog::FileJob;
use super::layout::{Dock, Layout};
use super::{params, theme};
use crate::document::{Authoring, Command, View, journal};

/// Of a recording: its end, and of each entry its start.
const MOST_ENTRIES: usize = 300;
const MOST_LINES: usize = 8;

#[derive(Default)]
pub struct Console {
    line: String,
    /// How many lines back the arrow keys have gone, and what was being typed before.
    recalled: Option<(usize, String)>,
    pub wants_focus: bool,
}

impl Console {
    pub fn show(&mut self, ui: &mut Ui, view: &View, layout: &mut Layout, actions: &mut Vec<Action>) {
        ui.horizontal(|ui| {
            for (dock, label) in [(Dock::Console, "Console"), (Dock::Recording, "Recording")] {
                if theme::tab(ui, layout.dock == Some(dock), label).clicked() {
                    (layout.dock, self.wants_focus) = (Some(dock), true);
                }
            }
            ui.with_layout(egui::Layout::right_to_left(Align::Center), |ui| {
                let is_console = layout.dock == Some(Dock::Console);
                layout.dock.take_if(|_| theme::icon_button(ui, Icon::X, "Close the dock").clicked());
                if is_console {
                    if theme::icon_button(ui, Icon::Eraser, "Clear the console").clicked() {
                        view.log.lines().clear();
                    }
                } else {
                    actions.extend(
                        theme::icon_button(ui, Icon::Save, "Save the recording")
                            .clicked()
                            .then_some(Action::Browse(FileJob::Recording)),
                    );
                }
                if theme::icon_button(ui, Icon::Copy, "Copy all").clicked() {
                    let log = || view.log.lines().iter().map(|line| format!("{}\n", line.text)).collect();
                    ui.ctx().copy_text(if is_console { log() } else { journal::lua(view.recording.iter()) });
                }
            });
        });
        ui.style_mut().override_text_style = Some(TextStyle::Monospace);
        if layout.dock == Some(Dock::Recording) {
            return recording(ui, view);
        }
        Panel::bottom("prompt")
            .frame(Frame::NONE)
            .show_separator_line(false)
            .resizable(false)
            .show(ui, |ui| self.prompt(ui, view, layout, actions));
        log(ui, view, actions);
    }

    fn prompt(&mut self, ui: &mut Ui, view: &View, layout: &mut Layout, actions: &mut Vec<Action>) {
        let id = Id::unique("console line");
        let has_focus = ui.memory(|memory| memory.has_focus(id));
        let pressed = |key| has_focus && ui.input_mut(|input| input.consume_key(Modifiers::NONE, key));
        let mut state = TextEditState::load(ui.ctx(), id).unwrap_or_default();
        let cursor = state.cursor.char_range().map_or(usize::MAX, |range| range.primary.index.into());
        let mut at = self.line.char_indices().nth(cursor).map_or(self.line.len(), |(at, _)| at);
        let before = self.line.clone();
        if pressed(Key::Tab) {
            let (start, found) = completion::candidates(&before[..at], view);
            let rest = completion::shared_start(&found).get(start.len()..).unwrap_or_default();
            self.line.insert_str(at, rest);
            at += rest.len();
        }
        let step = isize::from(pressed(Key::ArrowUp)) - isize::from(pressed(Key::ArrowDown));
        if step != 0 {
            self.recall(step, &layout.lines);
            at = self.line.len();
        }
        if pressed(Key::Enter) && !self.line.trim().is_empty() {
            layout.note_line(self.line.trim());
            actions.push(Action::Send(Command::Console(std::mem::take(&mut self.line))));
            (self.recalled, at) = (None, 0);
        }
        if self.line != before {
            state
                .cursor
                .set_char_range(Some(CCursorRange::one(CCursor::new(self.line[..at].chars().count()))));
            state.store(ui.ctx(), id);
        }
        let found = if has_focus { completion::candidates(&self.line[..at], view).1 } else { Vec::new() };
        // Multiline, so that what is pasted keeps its lines and its comments end with them.
        let field = TextEdit::multiline(&mut self.line)
            .id(id)
            .desired_rows(1)
            .return_key(egui::KeyboardShortcut::new(Modifiers::SHIFT, Key::Enter));
        let field =
            field.lock_focus(true).font(TextStyle::Monospace).margin(4.0).desired_width(f32::INFINITY);
        let field = params::named(
            ui.add(field.hint_text("ops.noise(terrain, { amplitude = 5 })    Tab completes, Up recalls")),
            "Lua",
        );
        if std::mem::take(&mut self.wants_focus) {
            field.request_focus();
        }
        suggest(ui, field.rect, &found);
        ui.add_space(4.0);
    }

    fn recall(&mut self, step: isize, lines: &[String]) {
        let (back, typed) = self.recalled.take().unwrap_or((0, self.line.clone()));
        let back = back.saturating_add_signed(step).min(lines.len());
        self.line = lines.get(lines.len() - back).unwrap_or(&typed).clone();
        self.recalled = (back > 0).then_some((back, typed));
    }
}

/// Floats above the field, and takes no clicks.
fn suggest(ui: &Ui, field: egui::Rect, found: &[Candidate]) {
    const MOST: usize = 8;
    if found.is_empty() {
        return;
    }
    let area = egui::Area::new(Id::unique("completion"))
        .order(egui::Order::Tooltip)
        .interactable(false)
        .fade_in(false);
    area.pivot(egui::Align2::LEFT_BOTTOM).fixed_pos(field.left_top() - egui::vec2(0.0, 4.0)).show(
        ui.ctx(),
        |ui| {
            Frame::popup(ui.style()).show(ui, |ui| {
                ui.set_width(field.width() - 16.0);
                ui.spacing_mut().item_spacing.y = 0.0;
                for Candidate { word, hint } in found.iter().take(MOST) {
                    ui.horizontal(|ui| {
                        ui.label(RichText::new(word).monospace().color(theme::ACCENT));
                        ui.add(Label::new(RichText::new(hint).color(theme::FAINT)).truncate());
                    });
                }
                if found.len() > MOST {
                    ui.weak(format!("and {} more", found.len() - MOST));
                }
            });
        },
    );
}

fn log(ui: &mut Ui, view: &View, actions: &mut Vec<Action>) {
    let count = view.log.lines().len();
    if count == 0 {
        ui.weak("What ops print and say comes here. A line that edits the terrain is one undo step.");
    }
    ui.spacing_mut().item_spacing.y = 2.0;
    let height = ui.text_style_height(&TextStyle::Monospace);
    ScrollArea::both().auto_shrink(false).stick_to_bottom(true).min_scrolled_height(20.0).show_rows(
        ui,
        height,
        count,
        |ui, rows| {
            let lines: Vec<_> = view.log.lines().iter().skip(rows.start).take(rows.len()).cloned().collect();
            for line in lines {
                let label = Label::new(RichText::new(&line.text).color(theme::tone(line.tone))).extend();
                let Some(place) = line.place else {
                    ui.add(label.selectable(true));
                    continue;
                };
                let link = ui.add(label.sense(Sense::CLICK)).on_hover_cursor(egui::CursorIcon::PointingHand);
                if link.on_hover_text(format!("Open {place}")).clicked() {
                    actions.push(Action::Send(Command::Author(Authoring::Reveal(place))));
                }
            }
        },
    );
}

fn recording(ui: &mut Ui, view: &View) {
    if view.recording.is_empty() {
        ui.weak("Select, sculpt or paint, and the Lua that does the same appears here.");
    }
    ui.spacing_mut().item_spacing.y = 2.0;
    ScrollArea::vertical().auto_shrink(false).stick_to_bottom(true).min_scrolled_height(20.0).show(
        ui,
        |ui| {
            for entry in &view.recording[view.recording.len().saturating_sub(MOST_ENTRIES)..] {
                let mut lines: Vec<&str> = entry.lua.lines().take(MOST_LINES + 1).collect();
                if let Some(last) = lines.get_mut(MOST_LINES) {
                    *last = "  …";
                }
                let color = if entry.lua.starts_with("terrain:s") { theme::FAINT } else { theme::TEXT };
                ui.add(Label::new(RichText::new(lines.join("\n")).color(color)).selectable(true));
            }
        },
    );
}
