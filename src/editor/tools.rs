//! The panel of tools: every op that loaded, and the params of the chosen one.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use egui::{Button, Color32, Id, Key, RichText, ScrollArea, TextEdit, Ui};

use super::{params, theme};
use crate::document::{Command, View};
use crate::script::{OpInfo, Params, param};
use crate::text;

#[derive(Default)]
pub struct Tools {
    search: String,
    chosen: Option<String>,
    /// By name, so that they outlive a reload, and a file that is gone for a moment.
    values: HashMap<String, Params>,
}

impl Tools {
    pub fn show(&mut self, ui: &mut Ui, view: &View, commands: &mut Vec<Command>) {
        egui::Panel::bottom("tool").frame(egui::Frame::NONE).resizable(false).show(ui, |ui| {
            ui.add_space(8.0);
            match self.chosen(view) {
                Some(op) => self.settings(ui, &op, view, commands),
                None => drop(ui.weak("Select some ground, then choose a tool.")),
            }
            ui.add_space(6.0);
        });
        ui.add_space(6.0);
        self.list(ui, view);
    }

    pub fn start_search(&self, context: &egui::Context) {
        context.memory_mut(|memory| memory.request_focus(search_id()));
    }

    /// The command that applies the chosen tool.
    pub fn apply(&self, view: &View) -> Option<Command> {
        self.chosen(view).map(|op| Command::Run { op: op.name.clone(), params: self.values_for(&op) })
    }

    fn chosen(&self, view: &View) -> Option<Arc<OpInfo>> {
        view.ops.iter().find(|op| Some(&op.name) == self.chosen.as_ref()).cloned()
    }

    fn values_for(&self, op: &OpInfo) -> Params {
        self.values.get(&op.name).map(|values| param::still_valid(&op.params, values)).unwrap_or_default()
    }

    fn list(&mut self, ui: &mut Ui, view: &View) {
        let field = TextEdit::singleline(&mut self.search)
            .id(search_id())
            .hint_text("Find a tool (F3)")
            .desired_width(f32::INFINITY);
        let field = ui.add(field);
        field.widget_info(|| egui::WidgetInfo::labeled(egui::Role::TextInput, true, "Find a tool"));
        let wanted = self.search.trim().to_lowercase();
        let position = |op: &OpInfo| op.label.to_lowercase().find(&wanted).or(op.name.find(&wanted));
        let applies = |op: &OpInfo| {
            !wanted.is_empty() || op.levels.is_empty() || op.levels.contains(&view.terrain.workspace.level)
        };
        let found: Vec<&Arc<OpInfo>> =
            view.ops.iter().filter(|op| applies(op) && position(op).is_some()).collect();
        if field.lost_focus() && ui.input(|input| input.key_pressed(Key::Enter)) {
            let best = found.iter().min_by_key(|op| (position(op), op.label.len()));
            self.chosen = best.map(|op| op.name.clone()).or(self.chosen.take());
            self.search.clear();
        }
        let mut groups = BTreeMap::<&str, Vec<&OpInfo>>::new();
        found.into_iter().for_each(|op| groups.entry(&op.group).or_default().push(op));
        ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
            for (group, ops) in groups {
                ui.add_space(5.0);
                ui.label(RichText::new(text::title(group).to_uppercase()).small().color(theme::FAINT));
                ui.horizontal_wrapped(|ui| {
                    ui.spacing_mut().item_spacing = egui::Vec2::splat(4.0);
                    for op in ops {
                        let button = Button::new(&op.label)
                            .selected(self.chosen.as_ref() == Some(&op.name))
                            .wrap_mode(egui::TextWrapMode::Extend);
                        if ui
                            .add(button)
                            .on_hover_text(format!("{}\n\n{}", op.doc, op.file.display()).trim())
                            .clicked()
                        {
                            self.chosen = Some(op.name.clone());
                        }
                    }
                });
            }
        });
    }

    fn settings(&mut self, ui: &mut Ui, op: &OpInfo, view: &View, commands: &mut Vec<Command>) {
        ui.label(RichText::new(&op.label).heading().color(Color32::WHITE));
        ui.label(RichText::new(&op.doc).color(theme::FAINT));
        ui.add_space(4.0);
        let mut values = self.values_for(op);
        let mut changed = ui.push_id(&op.name, |ui| params::show(ui, &op.params, &mut values)).inner;
        ui.add_space(4.0);
        let is_live = view.adjustable.as_ref() == Some(&op.name);
        let mut applied = false;
        ui.horizontal(|ui| {
            let apply = Button::new(
                RichText::new(if is_live { "Apply again" } else { "Apply" }).color(Color32::BLACK),
            )
            .fill(theme::ACCENT);
            applied = ui.add(apply).on_hover_text("Enter").clicked();
            if ui.add_enabled(!values.is_empty(), Button::new("Defaults")).clicked() {
                (values, changed) = (Params::new(), true);
            }
        });
        let hint = if is_live {
            "Changing a value redoes the result."
        } else {
            "Enter applies it to the selection."
        };
        ui.label(RichText::new(hint).small().color(if is_live { theme::ACCENT } else { theme::FAINT }));
        if changed {
            self.values.insert(op.name.clone(), values.clone());
            commands.push(Command::Adjust { op: op.name.clone(), params: values });
        }
        commands.extend(self.apply(view).filter(|_| applied));
    }
}

fn search_id() -> Id {
    Id::unique("tool search")
}
