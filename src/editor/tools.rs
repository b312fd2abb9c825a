//! Which op is in the hand, and the values that the panel has for each.

use std::collections::HashMap;
use std::sync::Arc;

use super::params::Request;
use crate::document::{Command, ToolUse, View};
use crate::script::{OpInfo, ParamValue, Params, Purpose, param};

#[derive(Default)]
pub struct Tools {
    chosen: Option<String>,
    /// The one whose tools are listed.
    pub(super) group: Option<String>,
    /// By name, so that they outlive a reload, and a file that is gone for a moment.
    values: HashMap<String, Params>,
    /// Shown in place of `values` during a drag, which may yet be cancelled.
    pub dragged: Option<Params>,
    pub request: Option<Request>,
    /// Of the live script, with the document and the reset that they are for.
    pub(super) live_values: ([u64; 2], Params),
    pub(super) click_has_redone: bool,
}

impl Tools {
    pub(super) fn group(&self) -> &str {
        self.group.as_deref().unwrap_or(super::tool_list::FIRST_GROUP)
    }

    pub(super) fn is_chosen(&self, op: &OpInfo) -> bool {
        self.chosen.as_ref() == Some(&op.name)
    }

    /// As a click on it does. One that only selects has nothing to set up, and the gizmo in hand should stay.
    pub fn pick(&mut self, op: &OpInfo) -> Option<Command> {
        if op.purpose == Purpose::Select && op.params.is_empty() {
            return self.invoke(op);
        }
        self.choose(op);
        None
    }

    pub(super) fn put(&mut self, op: &OpInfo, values: Params) {
        self.values.insert(op.name.clone(), values);
    }

    /// The command that applies the chosen tool.
    pub fn apply(&self, view: &View) -> Option<Command> {
        self.chosen(view).filter(|op| !op.is_drawn()).map(|op| self.with(&op, []).into())
    }

    pub fn chosen(&self, view: &View) -> Option<Arc<OpInfo>> {
        view.ops.iter().find(|op| Some(&op.name) == self.chosen.as_ref()).cloned()
    }

    pub fn choose(&mut self, op: &OpInfo) {
        (self.chosen, self.request) = (Some(op.name.clone()), None);
        self.group = op.listed.then(|| op.group.clone()).or(self.group.take());
    }

    /// Whether the chosen tool acts on what is under the pointer.
    pub fn follows_pointer(&self, view: &View) -> bool {
        self.chosen(view).is_some_and(|op| !pointed_params(&op).is_empty())
    }

    /// Escape gives the pointer back from a tool that takes its clicks. Returns whether it did.
    pub fn put_down(&mut self, view: &View) -> bool {
        self.follows_pointer(view) && self.chosen.take().is_some()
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
    pub(super) fn redo(&self, op: &OpInfo) -> Option<Command> {
        (!is_brush(op) && op.confirm.is_none())
            .then(|| Command::Adjust { op: op.name.clone(), params: self.values_for(op) })
    }

    pub fn preset(&mut self, tool: &ToolUse) {
        self.values.entry(tool.op.clone()).or_default().extend(tool.params.clone());
    }

    /// Picks a tool up, with these values.
    pub fn take_up(&mut self, view: &View, tool: ToolUse) {
        view.ops.iter().filter(|op| op.name == tool.op).for_each(|op| self.choose(op));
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

    pub(super) fn values_for(&self, op: &OpInfo) -> Params {
        self.values.get(&op.name).map(|values| param::still_valid(&op.params, values)).unwrap_or_default()
    }
}

pub fn pointed_params(op: &OpInfo) -> &[String] {
    op.gizmo.as_ref().map_or(&[], |gizmo| gizmo.pointed())
}

fn is_brush(op: &OpInfo) -> bool {
    op.gizmo.as_ref().is_some_and(|gizmo| gizmo.kind.is_brush())
}
