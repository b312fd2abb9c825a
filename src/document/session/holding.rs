//! The tool that the user holds: its guide, its previews, and the buttons of its panel.

use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Instant;

use super::Session;
use crate::document::checker::STUCK;
use crate::document::{Command, Tone, ToolUse};
use crate::script::{FailureKind, GizmoKind, PanelAction, Purpose};
use crate::terrain::SelectMode;

impl Session {
    /// While more commands wait, the old guide will do.
    pub(super) fn update_guide(&mut self, is_due: bool) {
        let Some(ToolUse { op, params }) = self.held.clone() else {
            return (self.view.guide, self.view.objection) = Default::default();
        };
        // One that had to be stopped would only hang again, until its file is mended.
        let was_stopped = self.view.guide.op == op
            && self.view.guide.failures.iter().any(|failure| failure.kind == FailureKind::Stopped);
        if !is_due || was_stopped {
            return;
        }
        let terrain = self.preview.as_ref().unwrap_or(self.document.terrain());
        let Ok(info) = self.host.op(&op) else { return };
        let last = self.document.adjustable().filter(|run| run.op.name == op);
        // Over its own result, an overlay would show a second run.
        let with_overlay = match info.gizmo.as_ref().filter(|gizmo| gizmo.kind.follows_pointer()) {
            // A place that has a default must not be shown there while the pointer is off the ground.
            Some(gizmo) => {
                gizmo.kind != GizmoKind::Point
                    || params.contains_key(&gizmo.params[0])
                    || info
                        .params
                        .iter()
                        .any(|param| param.name == gizmo.params[0] && param.default.is_none())
            }
            None => info.purpose != Purpose::Edit || self.preview.is_none() && last.is_none(),
        };
        let dials = last
            .map(|run| (&run.before, &run.params))
            .or((!info.is_drawn()).then_some((self.document.terrain(), &params)));
        let start = Instant::now();
        self.shared.guiding.store(true, Ordering::SeqCst);
        let mut guide = self.host.guide(&op, (terrain, &params), dials, with_overlay);
        self.shared.guiding.store(false, Ordering::SeqCst);
        guide.failures.retain(|failure| failure.kind != FailureKind::Stopped || start.elapsed() > STUCK);
        let objection = guide.overlay.is_preview.then(|| self.host.run_op(&op, terrain, &params).err());
        self.view.objection = objection.flatten().map(|failure| failure.message);
        for failure in guide.failures.iter().filter(|failure| !self.view.guide.failures.contains(failure)) {
            self.log_failure("", failure);
        }
        self.view.guide = Arc::new(guide);
    }

    pub(super) fn preview(&mut self, ToolUse { op, params }: ToolUse) {
        match self.host.run_op(&op, self.document.terrain(), &params) {
            Ok(outcome) => {
                self.show(Tone::Plain, outcome.reports.join(" "));
                self.preview = Some(outcome.terrain);
            }
            Err(failure) => self.complain(&op, &failure),
        }
    }

    pub(super) fn press(&mut self, button: &str) {
        let Some(mut held) = self.held.clone() else { return };
        let actions = match self.host.panel(&held.op, self.document.terrain(), &held.params, Some(button)) {
            Ok(panel) => panel.map(|(_, actions)| actions).unwrap_or_default(),
            Err(failure) => return self.complain(&held.op, &failure),
        };
        let mut values = Vec::new();
        for action in actions {
            let command = match action {
                PanelAction::Set(params) => {
                    held.params.extend(params.clone());
                    values.push(ToolUse { op: held.op.clone(), params });
                    if self.host.op(&held.op).is_ok_and(|op| op.is_drawn()) {
                        continue;
                    }
                    Command::Adjust { op: held.op.clone(), params: held.params.clone() }
                }
                PanelAction::Run(op, params) => Command::Run { op, params },
                PanelAction::Apply => held.clone().into(),
                PanelAction::Select(level, numbers) => {
                    Command::Select { level, numbers, mode: SelectMode::Replace }
                }
            };
            self.obey(command);
        }
        (self.view.panel_values, self.held) = (Arc::new(values), Some(held));
    }
}
