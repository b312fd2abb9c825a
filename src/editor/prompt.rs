//! The questions whose answer is a line of text.

use std::ops::Range;

use egui::{Context, RichText, TextEdit, Ui};

use super::dialogs::{self, Answer};
use super::{params, theme};
use crate::document::{Authoring, ToolUse, View};
use crate::text;
use crate::workshop::{self, Template};

#[derive(Clone, Debug, PartialEq)]
pub enum Naming {
    NewOp(Template),
    Steps(Range<usize>),
    Preset(ToolUse),
    TextEditor,
}

pub struct Prompt {
    pub naming: Naming,
    pub typed: String,
}

impl Prompt {
    pub fn show(&mut self, context: &Context, view: &View) -> Answer<Authoring> {
        let is_taken = |tool: &ToolUse| {
            view.presets
                .iter()
                .any(|preset| preset.op == tool.op && preset.name.eq_ignore_ascii_case(self.typed.trim()))
        };
        let (title, hint, button) = match &self.naming {
            Naming::NewOp(_) => ("New op", "It goes into your ops folder with a gate, and opens in your text editor.".to_owned(), "Create"),
            Naming::Steps(steps) => ("Save as an op", format!("It takes {}, starting on whatever is selected.", text::count(steps.len(), "step")), "Save"),
            Naming::Preset(tool) => ("Save a preset", "The tool's values, under this name.".to_owned(), if is_taken(tool) { "Replace" } else { "Save" }),
            Naming::TextEditor => ("Text editor", "A command, as in: code --goto {file}:{line}\nWith none, Drumlin looks for one that it knows.".to_owned(), "Use"),
        };
        let mut complaint = None;
        let body = |ui: &mut Ui| {
            if let Naming::NewOp(chosen) = &mut self.naming {
                let kinds = [
                    "Op: moves the selection",
                    "Brush: sculpts along a stroke",
                    "Generator: makes new ground",
                ];
                Template::ALL
                    .iter()
                    .zip(kinds)
                    .for_each(|(&template, label)| _ = ui.radio_value(chosen, template, label));
            }
            ui.label(RichText::new(hint).color(theme::FAINT));
            let field = TextEdit::singleline(&mut self.typed).desired_width(f32::INFINITY).margin(4.0);
            params::named(
                ui.add(field.hint_text(if self.naming == Naming::TextEditor { "Command" } else { "Name" })),
                "Name",
            )
            .request_focus();
            complaint = match self.naming {
                Naming::NewOp(_) | Naming::Steps(_) => workshop::op_name(&self.typed, &view.ops).err(),
                Naming::Preset(_) => workshop::preset_name(&self.typed).err(),
                Naming::TextEditor => None,
            };
            ui.label(
                RichText::new(complaint.clone().filter(|_| !self.typed.is_empty()).unwrap_or_default())
                    .color(theme::WARNING),
            );
        };
        let answer = dialogs::modal(context, title, body, &[button]);
        let name = self.typed.clone();
        match answer {
            Answer::Given(_) if complaint.is_none() => Answer::Given(match self.naming.clone() {
                Naming::NewOp(template) => Authoring::NewOp { name, template },
                Naming::Steps(steps) => Authoring::SaveSteps { name, steps },
                Naming::Preset(tool) => Authoring::SavePreset { name, tool },
                Naming::TextEditor => Authoring::SetTextEditor(name),
            }),
            Answer::Cancelled => Answer::Cancelled,
            _ => Answer::Waiting,
        }
    }
}
