//! The live list of problems.

use egui::{Align, Button, CollapsingHeader, Layout, RichText, ScrollArea, Ui};

use super::theme;
use crate::document::{Command, View};
use crate::script::{Fix, Problem};
use crate::terrain::SelectMode;

pub fn title(view: &View) -> String {
    let findings = &view.findings;
    let state = match (findings.counts.values().sum::<usize>() + findings.errors.len(), findings.waiting) {
        (0, 0) if !findings.counts.is_empty() || view.terrain.patches.is_empty() => "none".to_owned(),
        (0, _) => "looking…".to_owned(),
        (total, 0) => total.to_string(),
        (total, _) => format!("{total} so far"),
    };
    format!("Problems: {state}")
}

/// Returns the problem that the user wants to see.
pub fn show(ui: &mut Ui, view: &View, commands: &mut Vec<Command>) -> Option<Problem> {
    const MOST_SHOWN: usize = 200;
    let (findings, mut shown) = (&view.findings, None);
    if findings.errors.is_empty() && findings.listed.values().all(Vec::is_empty) {
        ui.weak("Gaps, flipped patches and broken paint are listed here as you work.");
    }
    ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
        findings
            .errors
            .iter()
            .take(MOST_SHOWN)
            .for_each(|error| _ = ui.label(RichText::new(error).small().color(theme::ERROR)));
        for (name, problems) in findings.listed.iter().filter(|(_, problems)| !problems.is_empty()) {
            let label = view.ops.iter().find(|op| op.name == *name).map_or(name.as_str(), |op| &op.label);
            let title = format!(
                "{}: {}",
                crate::text::title(label.trim_start_matches("Check ")),
                findings.counts[name]
            );
            CollapsingHeader::new(title).id_salt(name).show_unindented(ui, |ui| {
                fix_all(ui, problems, commands);
                for problem in problems.iter().take(MOST_SHOWN) {
                    shown = row(ui, view, problem, commands).then(|| problem.clone()).or(shown.take());
                }
                if findings.counts[name] > MOST_SHOWN {
                    ui.weak("More come up as these are dealt with.");
                }
            });
        }
    });
    shown
}

/// Only where one run of one op does it.
fn fix_all(ui: &mut Ui, problems: &[Problem], commands: &mut Vec<Command>) {
    let fixes: Vec<&Fix> = problems.iter().filter_map(|problem| problem.fix.as_ref()).collect();
    if let [first, _, ..] = fixes.as_slice()
        && fixes
            .iter()
            .all(|fix| (&fix.op, &fix.params, fix.level) == (&first.op, &first.params, first.level))
        && ui.button(format!("Fix these {}", fixes.len())).clicked()
    {
        apply(
            &Fix { numbers: fixes.iter().flat_map(|fix| fix.numbers.clone()).collect(), ..(*first).clone() },
            commands,
        );
    }
}

fn apply(fix: &Fix, commands: &mut Vec<Command>) {
    commands.push(Command::Select {
        level: fix.level,
        numbers: fix.numbers.clone(),
        mode: SelectMode::Replace,
    });
    commands.push(Command::Run { op: fix.op.clone(), params: fix.params.clone() });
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
                apply(fix, commands);
            }
        }
        let text = RichText::new(&problem.message).color(if problem.is_error {
            theme::ERROR
        } else {
            theme::WARNING
        });
        let button = |ui: &mut Ui| ui.add(Button::selectable(false, text.size(12.0)).wrap());
        ui.with_layout(Layout::left_to_right(Align::Center), button).inner.clicked()
    };
    ui.horizontal(|ui| ui.with_layout(Layout::right_to_left(Align::Center), contents).inner).inner
}
