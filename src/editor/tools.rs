//! The panel of tools: every op that loaded, and the params of the chosen one.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use egui::{Button, Color32, Id, Key, RichText, ScrollArea, TextEdit, Ui};

use super::dialogs::FileJob;
use super::{menus, params, theme};
use crate::document::{Command, ToolUse, View};
use crate::script::{GizmoKind, OpInfo, ParamValue, Params, Purpose, param};
use crate::text;

#[derive(Default)]
pub struct Tools {
    search: String,
    list_height: f32,
    chosen: Option<String>,
    /// By name, so that they outlive a reload, and a file that is gone for a moment.
    values: HashMap<String, Params>,
    /// Shown in place of `values` during a drag, which may yet be cancelled.
    pub dragged: Option<Params>,
    /// The file that the user wants to choose.
    pub browsing: Option<FileJob>,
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
        self.list(ui, view, commands);
    }

    pub fn start_search(&self, context: &egui::Context) {
        context.memory_mut(|memory| memory.request_focus(search_id()));
    }

    /// The command that applies the chosen tool.
    pub fn apply(&self, view: &View) -> Option<Command> {
        self.chosen(view).filter(|op| !is_drawn(op)).map(|op| self.with(&op, []).into())
    }

    pub fn chosen(&self, view: &View) -> Option<Arc<OpInfo>> {
        view.ops.iter().find(|op| Some(&op.name) == self.chosen.as_ref()).cloned()
    }

    pub fn choose(&mut self, op: &OpInfo) {
        self.chosen = Some(op.name.clone());
    }

    /// Whether the chosen tool acts on what is under the pointer.
    pub fn follows_pointer(&self, view: &View) -> bool {
        self.chosen(view).is_some_and(|op| !pointed_params(&op).is_empty())
    }

    /// Escape gives the pointer back from a tool that takes its clicks.
    pub fn put_down(&mut self, view: &View) {
        if self.follows_pointer(view) {
            self.chosen = None;
        }
    }

    /// An op with the panel's values, and these for its gizmo's params.
    pub fn with(&self, op: &OpInfo, values: impl IntoIterator<Item = ParamValue>) -> ToolUse {
        let mut params = self.values_for(op);
        params.retain(|name, _| !pointed_params(op).contains(name));
        params.extend(op.gizmo.iter().flat_map(|gizmo| gizmo.params.clone()).zip(values));
        ToolUse { op: op.name.clone(), params }
    }

    /// `op` with the values that `chosen` has for the params that place and size a brush.
    pub fn standing_in(&self, op: &OpInfo, chosen: &OpInfo) -> ToolUse {
        let mut tool = self.with(op, []);
        let mut values = param::complete(&chosen.params, &self.with(chosen, []).params).unwrap_or_default();
        values.retain(|name, _| {
            op.params.iter().any(|param| chosen.params.contains(param) && param.name == *name)
        });
        tool.params.extend(values);
        let sizes = |op: &OpInfo| op.gizmo.as_ref()?.size().cloned();
        if let Some((name, radius)) = sizes(op).zip(sizes(chosen).and_then(|name| self.number(chosen, &name)))
        {
            tool.params.insert(name, ParamValue::Number(radius));
        }
        tool
    }

    /// As the panel shows it.
    pub fn number(&self, op: &OpInfo, name: &str) -> Option<f64> {
        let default = || op.params.iter().find(|param| param.name == name)?.default.as_ref();
        match self.values.get(&op.name).and_then(|values| values.get(name)).or_else(default)? {
            ParamValue::Number(number) => Some(*number),
            _ => None,
        }
    }

    /// Changes a param of the chosen tool, as its widget would.
    pub fn set(&mut self, view: &View, name: &str, value: ParamValue) -> Option<Command> {
        let op = self.chosen(view)?;
        let value = op.params.iter().find(|param| param.name == name)?.check(&value).ok()?;
        self.values.entry(op.name.clone()).or_default().insert(name.to_owned(), value);
        self.redo(&op)
    }

    pub fn scale_brush(&mut self, view: &View, factor: f64) -> Option<Command> {
        let op = self.chosen(view)?;
        let name = op.gizmo.as_ref()?.size()?;
        let radius = match self.number(&op, name)? {
            steps if op.params.iter().any(|param| param.name == *name && param.is_whole()) => {
                steps + (factor - 1.0).signum()
            }
            metres => (metres * factor * 10.0).round() / 10.0,
        };
        self.set(view, name, ParamValue::Number(radius))
    }

    /// A brush's settings are for its next stroke, and an op that asks first is never redone unasked.
    fn redo(&self, op: &OpInfo) -> Option<Command> {
        (!is_brush(op) && op.confirm.is_none())
            .then(|| Command::Adjust { op: op.name.clone(), params: self.values_for(op) })
    }

    pub fn preset(&mut self, tool: &ToolUse) {
        self.values.entry(tool.op.clone()).or_default().extend(tool.params.clone());
    }

    /// Picks a tool up, with these values.
    pub fn take_up(&mut self, tool: ToolUse) {
        self.chosen = Some(tool.op.clone());
        self.commit(tool);
    }

    /// Applies it, and leaves its values in the panel to be adjusted.
    pub fn commit(&mut self, tool: ToolUse) -> Command {
        self.values.insert(tool.op.clone(), tool.params.clone());
        tool.into()
    }

    /// As its key does: one with a gizmo is picked up, and any other applied.
    pub fn invoke(&mut self, op: &OpInfo) -> Option<Command> {
        if !op.params.is_empty() {
            self.choose(op);
        }
        op.gizmo.is_none().then(|| self.with(op, []).into())
    }

    /// The right-click menu: what applies at the current level.
    pub fn menu(&mut self, ui: &mut Ui, view: &View, commands: &mut Vec<Command>) {
        let offered = view.ops.iter().filter(|op| op.listed && op.applies_at(view.terrain.workspace.level));
        for (group, ops) in grouped(offered) {
            ui.menu_button(text::title(group), |ui| {
                for op in ops {
                    let button = Button::new(&op.label)
                        .shortcut_text(menus::key_text(ui.ctx(), op))
                        .wrap_mode(egui::TextWrapMode::Extend);
                    if ui.add(button).on_hover_text(&op.doc).clicked() {
                        commands.extend(self.invoke(op));
                    }
                }
            });
        }
    }

    fn values_for(&self, op: &OpInfo) -> Params {
        self.values.get(&op.name).map(|values| param::still_valid(&op.params, values)).unwrap_or_default()
    }

    fn list(&mut self, ui: &mut Ui, view: &View, commands: &mut Vec<Command>) {
        let field = TextEdit::singleline(&mut self.search)
            .id(search_id())
            .hint_text("Find a tool (F3)")
            .desired_width(f32::INFINITY);
        let field = params::named(ui.add(field), "Find a tool");
        let wanted = self.search.trim().to_lowercase();
        let position = |op: &OpInfo| op.label.to_lowercase().find(&wanted).or(op.name.find(&wanted));
        let applies =
            |op: &OpInfo| !wanted.is_empty() || op.listed && op.applies_at(view.terrain.workspace.level);
        let found: Vec<&Arc<OpInfo>> =
            view.ops.iter().filter(|op| applies(op) && position(op).is_some()).collect();
        if field.lost_focus() && ui.input(|input| input.key_pressed(Key::Enter)) {
            let best = found.iter().min_by_key(|op| (position(op), op.label.len()));
            self.chosen = best.map(|op| op.name.clone()).or(self.chosen.take());
            self.search.clear();
        }
        // A tool's settings take room from the list, which must not hide that tool.
        let is_resized =
            std::mem::replace(&mut self.list_height, ui.available_height()) != ui.available_height();
        ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
            for (group, ops) in grouped(found) {
                theme::section(ui, &text::title(group));
                ui.horizontal_wrapped(|ui| {
                    ui.spacing_mut().item_spacing = egui::Vec2::splat(4.0);
                    for op in ops {
                        let button = Button::new(&op.label)
                            .selected(self.chosen.as_ref() == Some(&op.name))
                            .wrap_mode(egui::TextWrapMode::Extend);
                        let hint =
                            format!("{}\n{}\n\n{}", menus::key_text(ui.ctx(), op), op.doc, op.file.display());
                        let button = ui.add(button).on_hover_text(hint.trim());
                        if is_resized && self.chosen.as_ref() == Some(&op.name) {
                            button.scroll_to_me_animation(None, egui::style::ScrollAnimation::none());
                        }
                        if !button.clicked() {
                            continue;
                        }
                        // There is nothing to set up, and the gizmo in hand should stay.
                        if op.purpose == Purpose::Select && op.params.is_empty() {
                            commands.extend(self.invoke(op));
                        } else {
                            self.choose(op);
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
        let mut values = self.dragged.clone().unwrap_or_else(|| self.values_for(op));
        let shown: Vec<_> =
            op.params.iter().filter(|param| !pointed_params(op).contains(&param.name)).cloned().collect();
        let mut changed = ui
            .push_id(&op.name, |ui| params::show(ui, &shown, &mut values, &view.terrain, &mut self.browsing))
            .inner;
        ui.add_space(4.0);
        let is_adjustable =
            !shown.is_empty() && self.redo(op).is_some() && view.adjustable.as_ref() == Some(&op.name);
        let is_live = is_adjustable && !view.last_op_failed;
        let mut applied = false;
        ui.horizontal(|ui| {
            let apply = Button::new(
                RichText::new(if is_live { "Apply again" } else { "Apply" }).color(Color32::BLACK),
            )
            .fill(theme::ACCENT);
            applied = !is_drawn(op) && ui.add(apply).on_hover_text("Enter").clicked();
            if !shown.is_empty() && ui.add_enabled(!values.is_empty(), Button::new("Defaults")).clicked() {
                values.retain(|name, _| pointed_params(op).contains(name));
                changed = true;
            }
        });
        let hint = match op.gizmo.as_ref().map(|gizmo| gizmo.kind) {
            Some(kind) if kind.is_brush() => &brush_hint(op, view),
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
        if changed {
            self.values.insert(op.name.clone(), values);
            commands.extend(self.redo(op));
        }
        commands.extend(self.apply(view).filter(|_| applied));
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

fn pointed_params(op: &OpInfo) -> &[String] {
    op.gizmo.as_ref().map_or(&[], |gizmo| gizmo.pointed())
}

fn is_brush(op: &OpInfo) -> bool {
    op.gizmo.as_ref().is_some_and(|gizmo| gizmo.kind.is_brush())
}

/// It has nothing to do without the pointer.
fn is_drawn(op: &OpInfo) -> bool {
    is_brush(op) || op.gizmo.as_ref().is_some_and(|gizmo| gizmo.kind == GizmoKind::Point)
}

fn grouped<'a>(ops: impl IntoIterator<Item = &'a Arc<OpInfo>>) -> BTreeMap<&'a str, Vec<&'a OpInfo>> {
    let mut groups = BTreeMap::<&str, Vec<&OpInfo>>::new();
    ops.into_iter().for_each(|op| groups.entry(&op.group).or_default().push(op));
    groups.values_mut().for_each(|ops| ops.sort_by_key(|op| &op.label));
    groups
}

fn search_id() -> Id {
    Id::unique("tool search")
}
