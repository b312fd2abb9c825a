//! The chosen tool's part of the panel: its params or its own panel, its presets, and Apply.

use egui::{Align, Button, Layout, ProgressBar, RichText, Ui};
use lucide_icons::Icon;

use super::actions::Action;
use super::prompt::Naming;
use super::tools::{Tools, pointed_params};
use super::{params, status, theme};
use crate::document::{Authoring, Command, LiveScript, ToolUse, View};
use crate::script::{GizmoKind, OpInfo, Param, ParamKind, ParamValue, Params, Place, TextStyle, Widget};

impl Tools {
    pub fn settings(&mut self, ui: &mut Ui, view: &View, actions: &mut Vec<Action>) {
        let Some(op) = &self.chosen(view) else {
            let hint = if view.terrain.patches.is_empty() {
                "Start with Grid, in the first group."
            } else {
                "Choose a tool above, or find any by its name with the search at the top."
            };
            return drop(ui.label(RichText::new(hint).color(theme::FAINT)));
        };
        let before = self.dragged.clone().unwrap_or_else(|| self.values_for(op));
        let mut values = before.clone();
        self.header(ui, op, view, &mut values, actions);
        ui.label(RichText::new(&op.doc).color(theme::FAINT));
        ui.add_space(2.0);
        let mut applied = false;
        // Above the params, of which such an op has too many for one screen.
        if !op.exports.is_empty() {
            ui.horizontal(|ui| {
                let job = super::file_dialog::FileJob::Bake(crate::document::ToolUse {
                    op: op.name.clone(),
                    params: values.clone(),
                });
                actions.extend(ui.add(theme::main_button("Write…")).clicked().then_some(Action::Browse(job)));
                applied = ui.button("Preview").clicked();
            });
        }
        let guide = Some(&view.guide).filter(|guide| guide.op == op.name);
        let usual = [Widget::Params(Vec::new())];
        let widgets = guide.and_then(|guide| guide.panel.as_deref()).unwrap_or(&usual);
        ui.push_id(&op.name, |ui| self.widgets(ui, widgets, (op, view), &mut values, actions));
        guide
            .iter()
            .flat_map(|guide| &guide.failures)
            .for_each(|failure| status::failure(ui, failure, actions));
        ui.add_space(4.0);

        let has_settings = op.params.iter().any(|param| !pointed_params(op).contains(&param.name));
        let is_adjustable = has_settings
            && self.redo(op).is_some()
            && view.adjustable.as_ref().is_some_and(|last| last.op == op.name);
        let is_live = is_adjustable && !view.last_op_failed;
        ui.horizontal(|ui| {
            let apply = theme::main_button(if is_live { "Apply again" } else { "Apply" });
            applied |= op.exports.is_empty() && !op.is_drawn() && ui.add(apply).clicked();
            let is_changed = op.unusual(&values).any(|(param, _)| !pointed_params(op).contains(&param.name));
            if has_settings && ui.add_enabled(is_changed, Button::new("Defaults")).clicked() {
                values.retain(|name, _| pointed_params(op).contains(name));
            }
        });
        let hint = match op.gizmo.as_ref().map(|gizmo| gizmo.kind) {
            _ if !op.exports.is_empty() => "You can go on editing while it runs.",
            Some(kind) if kind.is_brush() => &brush_hint(op, view),
            Some(GizmoKind::Clicks) => {
                "Click points on the ground. Enter or a second click on the last ends it, and Backspace takes one back."
            }
            Some(GizmoKind::Drag) => {
                "Drag from one place on the ground to another. Escape puts the tool down."
            }
            Some(GizmoKind::Point) => "Click on the ground. Escape puts the tool down.",
            Some(kind) if kind.follows_pointer() => "Escape puts the tool down.",
            _ if is_live => "Changing a value redoes the result.",
            _ if is_adjustable => "Not applied. Changing a value tries again.",
            Some(_) => "Drag the gizmo, or type values and press Enter.",
            None => "Enter applies it.",
        };
        ui.label(RichText::new(hint).small().color(if is_live { theme::ACCENT } else { theme::FAINT }));
        if let Some(objection) = view.objection.as_ref().filter(|_| !self.follows_pointer(view)) {
            ui.label(RichText::new(format!("It would refuse: {objection}")).small().color(theme::WARNING));
        }

        // A click on Apply that ends the typing of a value has redone the op with it, and means no more.
        let (is_pressed, is_clicking) = ui.input(|input| {
            (input.pointer.any_pressed(), input.pointer.any_down() || input.pointer.any_released())
        });
        self.click_has_redone =
            self.click_has_redone && !is_pressed || values != before && is_adjustable && is_clicking;
        if let Some(other) = super::objects::newly_chosen(op, [&before, &values], view) {
            actions.push(Action::Send(Command::PickUp(other)));
        } else if values != before {
            let is_due = !is_adjustable && super::objects::is_being_changed(op, [&before, &values], view);
            self.put(op, values);
            actions.extend(if is_due { self.apply(view) } else { self.redo(op) }.map(Action::Send));
        }
        actions.extend(self.apply(view).filter(|_| applied && !self.click_has_redone).map(Action::Send));
    }

    fn header(
        &mut self,
        ui: &mut Ui,
        op: &OpInfo,
        view: &View,
        values: &mut Params,
        actions: &mut Vec<Action>,
    ) {
        ui.horizontal(|ui| {
            ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                ui.spacing_mut().item_spacing.x = 0.0;
                let edit = if op.is_built_in() { "Edit a copy of its source" } else { "Edit its source" };
                actions
                    .extend(theme::icon_button(ui, Icon::Pencil, edit).clicked().then_some(Action::EditTool));
                egui::Popup::menu(&theme::icon_button(ui, Icon::Copy, "Copy")).show(|ui| {
                    for (label, as_lua) in [("Copy as Lua", true), ("Copy as a command line", false)] {
                        actions.extend(ui.button(label).clicked().then_some(Action::CopyTool { as_lua }));
                    }
                });
                if !op.params.is_empty() {
                    egui::Popup::menu(&theme::icon_button(ui, Icon::Bookmark, "Presets"))
                        .show(|ui| presets(ui, op, view, values, actions));
                }
                ui.with_layout(Layout::left_to_right(Align::Center), |ui| theme::heading(ui, &op.label));
            });
        });
    }

    fn widgets(
        &mut self,
        ui: &mut Ui,
        widgets: &[Widget],
        (op, view): (&OpInfo, &View),
        values: &mut Params,
        actions: &mut Vec<Action>,
    ) {
        for (index, widget) in widgets.iter().enumerate() {
            match widget {
                Widget::Text { text, style: TextStyle::Label } => drop(ui.label(text)),
                Widget::Text { text, style: TextStyle::Heading } => theme::section(ui, text),
                Widget::Text { text, style: TextStyle::Warning } => {
                    drop(ui.colored_label(theme::WARNING, text))
                }
                Widget::Separator => drop(ui.separator()),
                Widget::Bar { fraction, text } => {
                    drop(ui.add(ProgressBar::new(*fraction).text(text).corner_radius(3.0)))
                }
                Widget::Button { text, doc, is_selected } => {
                    let button = ui.add(Button::new(text).selected(*is_selected));
                    let button = if doc.is_empty() { button } else { button.on_hover_text(doc) };
                    actions.extend(button.clicked().then(|| Action::Send(Command::Press(text.clone()))));
                }
                Widget::Row(inside) => drop(ui.push_id(index, |ui| {
                    ui.horizontal_wrapped(|ui| self.widgets(ui, inside, (op, view), values, actions))
                })),
                Widget::Params(names) => {
                    let is_wanted = |param: &Param| {
                        !pointed_params(op).contains(&param.name)
                            && (names.is_empty() || names.contains(&param.name))
                    };
                    let id = if names.is_empty() { "all" } else { &names[0] };
                    ui.push_id(id, |ui| {
                        params::show(ui, &op.params, is_wanted, values, &view.terrain, &mut self.request)
                    });
                }
            }
        }
    }

    /// The params of the live script. Every number has a slider.
    pub fn live(&mut self, ui: &mut Ui, view: &View, live: &LiveScript, actions: &mut Vec<Action>) {
        ui.horizontal(|ui| {
            ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                if theme::icon_button(ui, Icon::Pencil, "Edit the script").clicked() {
                    let place = Place { file: live.file.to_string_lossy().into_owned(), line: None };
                    actions.push(Action::Send(Command::Author(Authoring::Reveal(place))));
                }
                ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
                    theme::heading(ui, &live.file.file_name().unwrap_or_default().to_string_lossy())
                });
            });
        });
        let declared: Vec<Param> = live
            .params
            .iter()
            .map(|param| Param { soft: param.soft.or_else(|| likely_range(param)), ..param.clone() })
            .collect();
        if declared.is_empty() {
            ui.label(RichText::new("It runs again whenever it is saved. Values that it declares with params({ ... }) get sliders here.").color(theme::FAINT));
        }
        let (generation, values) = &mut self.live_values;
        if std::mem::replace(generation, [view.generation, live.resets]) != *generation {
            values.clone_from(&live.values);
        }
        *values = crate::script::param::still_valid(&declared, values);
        let before = values.clone();
        ui.push_id("live", |ui| params::show(ui, &declared, |_| true, values, &view.terrain, &mut None));
        actions.extend((*values != before).then(|| Action::Send(Command::AdjustLive(values.clone()))));
    }
}

fn likely_range(param: &Param) -> Option<[f64; 2]> {
    let Some(ParamValue::Number(default)) = param.default else { return None };
    let reach = if param.kind == ParamKind::Angle {
        180.0
    } else if default == 0.0 {
        20.0
    } else {
        3.0 * default.abs()
    };
    let low = if default > 0.0 || param.kind == ParamKind::Seed { 0.0 } else { default - reach };
    let range = [
        param.min.map_or(low, |min| min.max(default - reach)),
        param.max.unwrap_or(f64::MAX).min(default + reach),
    ];
    (range[0] < range[1] && params::slider_range(param).is_none()).then_some(range)
}

fn presets(ui: &mut Ui, op: &OpInfo, view: &View, values: &mut Params, actions: &mut Vec<Action>) {
    for preset in view.presets.iter().filter(|preset| preset.op == op.name) {
        ui.horizontal(|ui| {
            if ui
                .add(Button::new((preset.name.as_str(), egui::Atom::grow())).min_size([150.0, 0.0].into()))
                .on_hover_text(preset.file.to_string_lossy())
                .clicked()
            {
                values.retain(|name, _| pointed_params(op).contains(name));
                values.extend(preset.params.clone());
            }
            if theme::icon_button(ui, Icon::Trash, &format!("Delete {}", preset.name)).clicked() {
                actions.push(Action::Send(Command::Author(Authoring::DeletePreset(preset.file.clone()))));
            }
        });
    }
    if ui.button("Save these values…").clicked() {
        let own = op.unusual(values).filter(|(param, _)| !pointed_params(op).contains(&param.name));
        let params = own.map(|(param, value)| (param.name.clone(), value.clone())).collect();
        actions.push(Action::Ask(Naming::Preset(ToolUse { op: op.name.clone(), params })));
    }
}

fn brush_hint(op: &OpInfo, view: &View) -> String {
    let Some(gizmo) = &op.gizmo else { return String::new() };
    let ctrl = op
        .params
        .iter()
        .find(|param| Some(&param.name) == gizmo.params.get(1))
        .map(|param| format!(" Ctrl: {}.", param.doc));
    let shift = view
        .ops
        .iter()
        .find(|op| Some(&op.name) == gizmo.shift.as_ref())
        .map(|op| format!(" Shift: {}.", op.label));
    let resize = gizmo.size().map(|_| " [ and ] resize.".to_owned());
    format!(
        "Drag on the ground.{} Escape puts it down.",
        [ctrl, shift, resize].into_iter().flatten().collect::<String>()
    )
}
