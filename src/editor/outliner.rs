//! The panel of what the document holds: its layers, objects and zones, and the switches for picking.
//!
//! It changes nothing itself. Each control runs the op of that name, which a user can replace.

use egui::{Button, Checkbox, DragValue, Key, Layout, RichText, ScrollArea, TextEdit, Ui};

use super::actions::Action;
use super::picking::Filters;
use super::{objects, params, theme};
use crate::document::{Command, ToolUse, View};
use crate::script::ParamValue::{self, Number, Text, Toggle};
use crate::terrain::{Id, Layer, Level, SelectMode};

#[derive(Default)]
pub struct Outliner {
    /// A layer's name, and what has been typed in its place.
    renaming: Option<(String, String)>,
    /// The weight that is being dragged, which the view may not have caught up with.
    dragged_weight: Option<(String, f64)>,
    refused_filter: bool,
}

pub fn tool<const N: usize>(op: &str, params: [(&str, ParamValue); N]) -> ToolUse {
    ToolUse { op: op.to_owned(), params: params.map(|(name, value)| (name.to_owned(), value)).into() }
}

impl Outliner {
    pub fn show(
        &mut self,
        ui: &mut Ui,
        view: &View,
        filters: &mut Filters,
        actions: &mut Vec<Action>,
        commands: &mut Vec<Command>,
    ) {
        let workspace = &view.terrain.workspace;
        theme::section(ui, "Picking");
        let mut locked = workspace.lock_borders;
        if ui.checkbox(&mut locked, "Lock Borders").on_hover_text("Every open edge stays as it is").changed()
        {
            commands.push(tool("lock_borders", [("locked", Toggle(locked))]).into());
        }
        // Always there, so that the rows below stay put when the level changes.
        ui.add_enabled_ui(workspace.level == Level::Vertex, |ui| self.filters(ui, filters));
        if !view.terrain.objects().is_empty() {
            ui.checkbox(&mut filters.objects, "Objects")
                .on_hover_text("If not, clicks pass through them to the ground");
        }
        if !workspace.hidden().is_empty()
            && ui
                .button(format!("Unhide {}", crate::text::count(workspace.hidden().len(), "patch")))
                .clicked()
        {
            commands.push(tool("unhide_all", []).into());
        }

        theme::section(ui, "Layers");
        ScrollArea::vertical().id_salt("layers").max_height(260.0).show(ui, |ui| {
            for (index, layer) in view.terrain.layers().iter().enumerate().rev() {
                ui.push_id(index, |ui| {
                    self.layer(ui, layer, view.terrain.active_layer == Some(index), commands)
                });
            }
        });
        ui.horizontal(|ui| {
            if ui
                .radio(view.terrain.active_layer.is_none(), "Base")
                .on_hover_text("Moves go into the one that is chosen here")
                .clicked()
            {
                commands.push(tool("activate_layer", []).into());
            }
            if ui
                .with_layout(Layout::right_to_left(egui::Align::Center), |ui| ui.button("Add layer"))
                .inner
                .clicked()
            {
                commands.push(tool("add_layer", []).into());
            }
        });

        objects::show(ui, view, actions);
        theme::section(ui, "Zones");
        zones(ui, view, commands);
    }

    fn filters(&mut self, ui: &mut Ui, filters: &mut Filters) {
        let mut wanted = *filters;
        ui.horizontal(|ui| {
            if ui.checkbox(&mut wanted.vertices, "Vertices").changed()
                | ui.checkbox(&mut wanted.handles, "Handles").changed()
            {
                self.refused_filter = !wanted.vertices && !wanted.handles;
                *filters = if self.refused_filter { *filters } else { wanted };
            }
        });
        if self.refused_filter {
            ui.label(RichText::new("One of the two must stay on.").color(theme::WARNING));
        }
    }

    fn layer(&mut self, ui: &mut Ui, layer: &Layer, is_active: bool, commands: &mut Vec<Command>) {
        let name = || ("layer", Text(layer.name.clone()));
        if let Some((_, typed)) = self.renaming.as_mut().filter(|(old, _)| *old == layer.name) {
            let field = params::named(ui.add(TextEdit::singleline(typed)), "Layer name");
            if field.lost_focus() {
                commands.extend(
                    ui.input(|input| !input.key_pressed(Key::Escape))
                        .then(|| tool("rename_layer", [name(), ("name", Text(typed.clone()))]).into()),
                );
                self.renaming = None;
            } else {
                field.request_focus();
            }
            return;
        }
        ui.horizontal(|ui| {
            ui.with_layout(Layout::right_to_left(egui::Align::Center), |ui| {
                ui.spacing_mut().item_spacing.x = 3.0;
                let menu = ui.menu_button("…", |ui| {
                    if ui.button("Rename").clicked() {
                        self.renaming = Some((layer.name.clone(), layer.name.clone()));
                    }
                    for (label, op) in [("Merge into the base", "merge_layer"), ("Delete", "delete_layer")] {
                        commands.extend(ui.button(label).clicked().then(|| tool(op, [name()]).into()));
                    }
                });
                params::named(menu.response, &format!("More for {}", layer.name));
                if ui.add(Button::new("Mute").selected(layer.muted)).clicked() {
                    commands.push(tool("mute_layer", [name(), ("muted", Toggle(!layer.muted))]).into());
                }
                commands.extend(self.weight(ui, layer));
                ui.with_layout(Layout::left_to_right(egui::Align::Center), |ui| {
                    ui.style_mut().wrap_mode = Some(egui::TextWrapMode::Truncate);
                    commands.extend(
                        ui.radio(is_active, &layer.name)
                            .clicked()
                            .then(|| tool("activate_layer", [name()]).into()),
                    );
                });
            });
        });
    }

    /// A drag previews, and is one step when it ends.
    fn weight(&mut self, ui: &mut Ui, layer: &Layer) -> Option<Command> {
        let mut weight = self
            .dragged_weight
            .take_if(|(name, _)| *name == layer.name)
            .map_or(layer.weight, |(_, weight)| weight);
        let field =
            ui.add(DragValue::new(&mut weight).speed(0.01).fixed_decimals(2).update_while_editing(false));
        let field = params::named(field, &format!("Weight of {}", layer.name)).on_hover_text("Weight");
        let tool = tool("layer_weight", [("layer", Text(layer.name.clone())), ("weight", Number(weight))]);
        if field.dragged() {
            self.dragged_weight = Some((layer.name.clone(), weight));
            return field.changed().then_some(Command::Preview(Some(tool)));
        }
        (field.changed() || field.drag_stopped()).then(|| tool.into())
    }
}

fn zones(ui: &mut Ui, view: &View, commands: &mut Vec<Command>) {
    let (terrain, workspace) = (&view.terrain, &view.terrain.workspace);
    ScrollArea::vertical().id_salt("zones").auto_shrink([false, true]).min_scrolled_height(120.0).show_rows(
        ui,
        ui.spacing().interact_size.y + 3.0,
        terrain.zones.len(),
        |ui, rows| {
            for (id, zone) in terrain.zones.iter().skip(rows.start).take(rows.len()) {
                ui.horizontal(|ui| {
                    ui.with_layout(Layout::right_to_left(egui::Align::Center), |ui| {
                        let mut frozen = zone.frozen;
                        if params::named(
                            ui.add(Checkbox::new(&mut frozen, "Frozen")),
                            &format!("Freeze {}", zone.name),
                        )
                        .changed()
                        {
                            commands.push(
                                tool(
                                    "freeze_zone",
                                    [("zone", Text(zone.name.clone())), ("frozen", Toggle(frozen))],
                                )
                                .into(),
                            );
                        }
                        ui.with_layout(Layout::left_to_right(egui::Align::Center), |ui| {
                            let is_selected = workspace.level == Level::Zone
                                && workspace.selected(Level::Zone).contains(id.number());
                            let button = ui.add_enabled(
                                !zone.frozen,
                                Button::selectable(is_selected, &zone.name).truncate(),
                            );
                            if button.on_hover_text(crate::text::count(zone.patch_count(), "patch")).clicked()
                            {
                                let mode = if ui.input(|input| input.modifiers.shift) {
                                    SelectMode::Add
                                } else {
                                    SelectMode::Replace
                                };
                                commands.push(Command::Select {
                                    level: Level::Zone,
                                    numbers: vec![id.number()],
                                    mode,
                                });
                            }
                        });
                    });
                });
            }
        },
    );
}
