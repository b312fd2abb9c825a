//! The foot of the window: what happened, what is running, and which files do not load.

use egui::{Align, Label, Layout, ProgressBar, RichText, Ui};

use super::theme;
use crate::document::{Command, Tone, View};
use crate::script::Progress;
use crate::text;

/// Returns whether the user asked to stop the job.
pub fn line(ui: &mut Ui, view: &View, job: Option<Progress>, commands: &mut Vec<Command>) -> bool {
    let mut stop = false;
    ui.horizontal(|ui| {
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            let level = view.terrain.workspace.level;
            let selected = match view.terrain.selected_controls().len() {
                0 => text::count(view.terrain.workspace.selected(level).len(), level.name()),
                controls => text::count(controls, "control"),
            };
            ui.label(RichText::new(format!("{selected} selected")).color(theme::FAINT));
            ui.separator();
            ui.with_layout(Layout::left_to_right(Align::Center), |ui| match job {
                Some(Progress { fraction, text }) => {
                    ui.spinner();
                    if let Some(fraction) = fraction {
                        ui.add(
                            ProgressBar::new(fraction)
                                .desired_width(180.0)
                                .desired_height(14.0)
                                .show_percentage(),
                        );
                    }
                    ui.label(if text.is_empty() { "Working…" } else { &text });
                    stop = ui.button("Stop (Esc)").clicked();
                }
                None => {
                    let color = match view.message.tone {
                        Tone::Plain => ui.visuals().text_color(),
                        Tone::Warning => theme::WARNING,
                        Tone::Error => theme::ERROR,
                    };
                    let offered = view
                        .offer
                        .as_ref()
                        .and_then(|tool| Some((tool, view.ops.iter().find(|op| op.name == tool.op)?)));
                    if let Some((tool, op)) = offered {
                        let button = egui::Button::new(RichText::new(&op.label).color(egui::Color32::BLACK))
                            .fill(theme::ACCENT)
                            .small();
                        let button = super::params::named(ui.add(button), &format!("{} now", op.label));
                        commands.extend(button.on_hover_text(&op.doc).clicked().then(|| tool.clone().into()));
                    }
                    let first_line = view.message.text.lines().next().unwrap_or_default();
                    ui.add(
                        Label::new(RichText::new(first_line).color(color))
                            .truncate()
                            .show_tooltip_when_elided(false),
                    )
                    .on_hover_text(&view.message.text);
                }
            });
        });
    });
    stop
}

/// Floats over the top of the viewport, so that the ground does not jump when it comes and goes.
pub fn problems(context: &egui::Context, view: &View, viewport: egui::Rect) {
    if view.problems.is_empty() {
        return;
    }
    egui::Area::new(egui::Id::unique("problems")).fixed_pos(viewport.min + egui::Vec2::splat(8.0)).show(
        context,
        |ui| {
            egui::Frame::popup(ui.style()).show(ui, |ui| {
                ui.set_width((viewport.width() - 32.0).max(100.0));
                let heading = format!(
                    "{} not loaded. Where an earlier version was, it stays in use.",
                    text::count(view.problems.len(), "file")
                );
                ui.label(RichText::new(heading).color(theme::FAINT));
                for problem in view.problems.iter().take(6) {
                    ui.add(
                        Label::new(RichText::new(problem.to_string()).monospace().color(theme::ERROR))
                            .selectable(true),
                    );
                }
            });
        },
    );
}
