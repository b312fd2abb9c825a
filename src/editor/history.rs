//! The list of steps: a click goes back or forward to one, and Shift marks a stretch.

use std::ops::Range;

use egui::{Button, Frame, Panel, RichText, ScrollArea, Ui};

use super::actions::Action;
use super::prompt::Naming;
use super::theme;
use crate::document::{Command, View, journal};

#[derive(Default)]
pub struct History {
    /// The step that Shift and a click marked. The stretch runs from there to the current one.
    mark: Option<usize>,
    /// The steps there were and that were done, in the last frame.
    seen: (usize, usize),
}

impl History {
    pub fn show(&mut self, ui: &mut Ui, view: &View, actions: &mut Vec<Action>) {
        let (count, done) = (view.steps.len(), view.steps_done);
        let has_moved = std::mem::replace(&mut self.seen, (count, done)) != (count, done);
        self.mark.take_if(|&mut mark| has_moved || mark >= count);
        if count == 0 {
            return drop(ui.weak("Each edit is listed here. Click one to go back to it."));
        }
        let stretch = self.mark.map(|mark| mark.min(done.saturating_sub(1))..done.max(mark + 1));
        Panel::bottom("stretch")
            .frame(Frame::NONE)
            .show_separator_line(false)
            .resizable(false)
            .show(ui, |ui| buttons(ui, view, stretch.clone(), actions));
        ui.spacing_mut().item_spacing.y = 1.0;
        let mut area = ScrollArea::vertical().auto_shrink(false);
        if has_moved && done == count {
            area = area.vertical_scroll_offset(
                ((count + 1) as f32 * (theme::ROW + 1.0) - ui.available_height()).max(0.0),
            );
        }
        area.show_rows(ui, theme::ROW, count + 1, |ui, rows| {
            for row in rows {
                let step = row.checked_sub(1).map(|index| (index, &view.steps[index]));
                let label = RichText::new(step.map_or("Start", |(_, step)| &step.label))
                    .color(if row > done { theme::DIM } else { theme::TEXT });
                let is_lit = stretch
                    .as_ref()
                    .map_or(row == done, |stretch| step.is_some_and(|(index, _)| stretch.contains(&index)));
                let mut button =
                    ui.add(theme::row(ui, Button::selectable(is_lit, (label, egui::Atom::grow()))));
                if let Some((_, step)) = step {
                    button = button.on_hover_ui(|ui| {
                        drop(ui.monospace(step.entry.lua.lines().take(12).collect::<Vec<_>>().join("\n")))
                    });
                }
                match button.clicked() {
                    true if ui.input(|input| input.modifiers.shift) => {
                        self.mark = Some(row.saturating_sub(1))
                    }
                    true => {
                        self.mark = None;
                        actions.push(Action::Send(Command::GoTo(row)));
                    }
                    false => {}
                }
            }
        });
    }
}

fn buttons(ui: &mut Ui, view: &View, stretch: Option<Range<usize>>, actions: &mut Vec<Action>) {
    let Some(stretch) = stretch else {
        return drop(ui.label(
            RichText::new("Shift-click a step to make an op of all since.").small().color(theme::FAINT),
        ));
    };
    ui.horizontal(|ui| {
        if ui.add(theme::main_button("Save as an op…")).clicked() {
            actions.push(Action::Ask(Naming::Steps(stretch.clone())));
        }
        if ui.button("Copy as Lua").clicked() {
            ui.ctx().copy_text(journal::lua(view.steps[stretch].iter().flat_map(|step| step.entries())));
        }
    });
    ui.add_space(4.0);
}
