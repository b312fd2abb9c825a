//! The live list of problems.

use egui::{Align, Button, CollapsingHeader, Label, Layout, RichText, ScrollArea, Ui};

use super::theme;
use crate::document::{Command, View};
use crate::script::Problem;
use crate::terrain::SelectMode;

/// Returns the problem that the user wants to see.
pub fn show(ui: &mut Ui, view: &View, commands: &mut Vec<Command>) -> Option<Problem> {
    let findings = &view.findings;
    let total = findings.counts.values().sum::<usize>() + findings.errors.len();
    let state = match (total, findings.waiting) {
        (0, 0) if !findings.counts.is_empty() || view.terrain.patches.is_empty() => "none".to_owned(),
        (0, _) => "looking…".to_owned(),
        (total, 0) => total.to_string(),
        (total, _) => format!("{total} so far"),
    };
    theme::section(ui, &format!("Problems: {state}"));
    for error in findings.errors.iter().take(4) {
        ui.add(Label::new(RichText::new(error).small().color(theme::ERROR)).truncate());
    }
    let mut shown = None;
    for (name, problems) in findings.listed.iter().filter(|(_, problems)| !problems.is_empty()) {
        let label = view.ops.iter().find(|op| op.name == *name).map_or(name.as_str(), |op| &op.label);
        let title =
            format!("{}: {}", crate::text::title(label.trim_start_matches("Check ")), findings.counts[name]);
        CollapsingHeader::new(title).id_salt(name).show_unindented(ui, |ui| {
            let rows = |ui: &mut Ui, rows: std::ops::Range<usize>| {
                for problem in &problems[rows] {
                    shown = row(ui, view, problem, commands).then(|| problem.clone()).or(shown.take());
                }
            };
            let height = ui.spacing().interact_size.y + 3.0;
            ScrollArea::vertical().max_height(5.5 * height).min_scrolled_height(5.5 * height).show_rows(
                ui,
                height,
                problems.len(),
                rows,
            );
        });
    }
    ui.add_space(4.0);
    shown
}

/// Returns whether it was clicked.
fn row(ui: &mut Ui, view: &View, problem: &Problem, commands: &mut Vec<Command>) -> bool {
    let contents = |ui: &mut Ui| {
        let fix =
            problem.fix.as_ref().and_then(|fix| Some((fix, view.ops.iter().find(|op| op.name == fix.op)?)));
        if let Some((fix, op)) = fix {
            let button =
                super::params::named(ui.small_button("Fix"), &format!("{} {}", op.label, problem.element));
            if button.on_hover_text(format!("{}: {}", op.label, op.doc)).clicked() {
                commands.push(Command::Select {
                    level: fix.level,
                    numbers: fix.numbers.clone(),
                    mode: SelectMode::Replace,
                });
                commands.push(Command::Run { op: fix.op.clone(), params: fix.params.clone() });
            }
        }
        let text = RichText::new(&problem.message).color(if problem.is_error {
            theme::ERROR
        } else {
            theme::WARNING
        });
        let button = |ui: &mut Ui| ui.add(Button::selectable(false, text).truncate());
        ui.with_layout(Layout::left_to_right(Align::Center), button).inner.clicked()
    };
    ui.horizontal(|ui| ui.with_layout(Layout::right_to_left(Align::Center), contents).inner).inner
}
