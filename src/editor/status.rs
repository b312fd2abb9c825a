//! What the window tells the user: what happened, what is running, what is broken, and how to begin.

use egui::{Align, Label, Layout, ProgressBar, RichText, Ui};

use super::actions::{self, Action};
use super::keys::Keys;
use super::layout::Dock;
use super::theme;
use crate::document::{Authoring, Command, Tone, View};
use crate::script::{Failure, Progress};
use crate::text;

/// Returns whether the user asked to stop the job.
pub fn line(ui: &mut Ui, view: &View, job: Option<Progress>, actions: &mut Vec<Action>) -> bool {
    let mut stop = false;
    ui.horizontal(|ui| {
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            for (icon, name, dock) in [
                (lucide_icons::Icon::ScrollText, "Show the recording", Dock::Recording),
                (lucide_icons::Icon::Terminal, "Show the console", Dock::Console),
            ] {
                actions.extend(theme::icon_button(ui, icon, name).clicked().then_some(Action::Dock(dock)));
            }
            ui.separator();
            let level = view.terrain.workspace.level;
            let selected = match view.terrain.selected_controls().len() {
                0 => text::count(view.terrain.workspace.selected(level).len(), level.name()),
                controls => text::count(controls, "control"),
            };
            ui.label(RichText::new(format!("{selected} selected")).color(theme::FAINT));
            ui.separator();
            baking(ui, view, actions);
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
                    let color = if view.message.tone == Tone::Plain {
                        theme::TEXT
                    } else {
                        theme::tone(view.message.tone)
                    };
                    let offered = view
                        .offer
                        .as_ref()
                        .and_then(|tool| Some((tool, view.ops.iter().find(|op| op.name == tool.op)?)));
                    if let Some((tool, op)) = offered {
                        let button = theme::main_button(&op.label).small();
                        let button = super::params::named(ui.add(button), &format!("{} now", op.label));
                        actions.extend(
                            button
                                .on_hover_text(&op.doc)
                                .clicked()
                                .then(|| Action::Send(tool.clone().into())),
                        );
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

/// The export that runs beside the editing, or the way out of its preview. It is laid out from the right.
fn baking(ui: &mut Ui, view: &View, actions: &mut Vec<Action>) {
    if let Some(remote) = &view.baking {
        let Progress { fraction, text } = remote.progress().unwrap_or_default();
        if ui.button("Stop the export").clicked() {
            remote.stop();
        }
        ui.add(
            ProgressBar::new(fraction.unwrap_or_default())
                .desired_width(260.0)
                .desired_height(16.0)
                .text(text),
        );
        ui.ctx().request_repaint_after(std::time::Duration::from_millis(200));
    } else if view.baked.is_some() {
        actions.extend(
            ui.add(theme::main_button("Close the preview").small())
                .clicked()
                .then_some(Action::Send(Command::CloseBake)),
        );
    }
}

/// With its line of source, and a button that opens the file there.
pub fn failure(ui: &mut Ui, failure: &Failure, actions: &mut Vec<Action>) {
    ui.add(Label::new(RichText::new(&failure.message).color(theme::ERROR)).selectable(true).wrap());
    let Some(place) = &failure.place else { return };
    ui.horizontal(|ui| {
        let name =
            std::path::Path::new(&place.file).file_name().unwrap_or_default().to_string_lossy().into_owned();
        let short = crate::script::Place { file: name, line: place.line };
        let button = super::params::named(
            ui.button((theme::icon(lucide_icons::Icon::Pencil), short.to_string())),
            &format!("Open {short}"),
        );
        if button.on_hover_text(format!("Open {place}")).clicked() {
            actions.push(Action::Send(Command::Author(Authoring::Reveal(place.clone()))));
        }
        let source = failure.excerpt.as_deref().and_then(|line| line.split_once(" | ")).unwrap_or_default().1;
        ui.add(Label::new(RichText::new(source).monospace().color(theme::TEXT)).truncate());
    });
}

/// Floats over the top of the viewport, so that the ground does not jump when it comes and goes.
pub fn failures(
    context: &egui::Context,
    view: &View,
    keys: &Keys,
    viewport: egui::Rect,
    actions: &mut Vec<Action>,
) {
    const MOST: usize = 4;
    let file = |failure: &Failure| failure.place.clone().map(|place| place.file);
    // Those of a file that no longer runs are about its earlier version.
    let is_current = |failure: &&Failure| view.problems.iter().all(|problem| file(problem) != file(failure));
    let mut all: Vec<&Failure> = Vec::new();
    for failure in view
        .message
        .failure
        .iter()
        .chain(view.live.iter().flat_map(|live| &live.failure))
        .chain(&view.problems)
        .chain(keys.failures.iter().filter(is_current))
    {
        all.extend(Some(failure).filter(|failure| !all.contains(failure)));
    }
    if all.is_empty() {
        return;
    }
    egui::Area::new(egui::Id::unique("failures"))
        .fixed_pos(viewport.min + egui::Vec2::splat(8.0))
        .fade_in(false)
        .show(context, |ui| {
            egui::Frame::popup(ui.style()).inner_margin(10.0).show(ui, |ui| {
                ui.set_width((viewport.width() - 140.0).clamp(100.0, 720.0));
                all.iter().take(MOST).for_each(|each| failure(ui, each, actions));
                let more =
                    if all.len() > MOST { format!("And {} more. ", all.len() - MOST) } else { String::new() };
                let state = match (view.problems.is_empty(), &view.message.failure) {
                    (false, _) => "Where an earlier version loaded, it stays in use. ",
                    (true, Some(_)) => "Nothing was changed. ",
                    (true, None) => "",
                };
                ui.label(
                    RichText::new(format!("{more}{state}Saving a fix tries again."))
                        .small()
                        .color(theme::FAINT),
                );
            });
        });
}

/// What an empty viewport offers.
pub fn empty(ui: &mut Ui, view: &View, viewport: egui::Rect, actions: &mut Vec<Action>) {
    if !view.terrain.patches.is_empty() || !view.scenery.is_empty() || view.generation == 0 {
        return;
    }
    let place = egui::Rect::from_center_size(viewport.center(), [260.0, 220.0].into());
    let ui = &mut ui
        .new_child(egui::UiBuilder::new().max_rect(place).layout(Layout::top_down_justified(Align::Center)));
    theme::heading(ui, "No terrain yet");
    if view.live.is_some() {
        return drop(ui.label("Have the script make some, as with ops.grid(terrain), and save it."));
    }
    ui.spacing_mut().button_padding.y = 7.0;
    actions.extend(
        ui.add(theme::main_button("Start with a flat grid"))
            .clicked()
            .then(|| Action::Op("grid".to_owned(), None)),
    );
    for (label, name) in [
        ("Open a file or a heightmap…", "file.open"),
        ("Open a live script…", "file.live"),
        ("Open the demo landscape", "file.demo"),
    ] {
        actions.extend(
            actions::entry(name).filter(|_| ui.button(label).clicked()).map(|entry| entry.action.clone()),
        );
    }
}
