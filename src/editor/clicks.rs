//! A tool that collects clicks on the ground, and shows its result as it goes.

use egui::{Color32, Key, Modifiers, Painter, Stroke};
use glam::DVec3;

use super::camera::Camera;
use super::picking::Picker;
use super::pointer::Frame;
use super::theme;
use crate::document::{Command, ToolUse};
use crate::script::{OpInfo, ParamValue, StrokePath};
use crate::surface::Index;

#[derive(Default)]
pub struct Clicks {
    points: Vec<DVec3>,
    /// The ground as it was at the first click, and what is previewed on it.
    ground: Option<Index>,
    shown: Option<ToolUse>,
}

impl Clicks {
    /// Then Enter, Backspace and Escape are its own.
    pub fn is_collecting(&self) -> bool {
        !self.points.is_empty()
    }

    pub fn handle(&mut self, frame: &mut Frame, op: &OpInfo, is_navigating: bool) {
        if self.shown.as_ref().is_some_and(|shown| shown.op != op.name) {
            self.let_go(frame.commands);
        }
        if self.points.is_empty() {
            self.ground
                .get_or_insert_with(|| frame.picker.index.clone())
                .update(frame.picker.index.terrain());
        }
        let Some(index) = &self.ground else { return };
        let under = frame
            .response
            .hover_pos()
            .filter(|_| !is_navigating)
            .and_then(|at| Picker { index, ..frame.picker }.place(at));
        let has_keys = self.is_collecting() && !frame.ui.ctx().text_edit_focused();
        let pressed = |key| has_keys && frame.ui.input_mut(|input| input.consume_key(Modifiers::NONE, key));
        let is_again = |point: DVec3| {
            self.points
                .last()
                .is_some_and(|last| last.distance(point) < 6.0 * frame.picker.camera.metres_per_point(point))
        };
        let clicked = under.filter(|_| frame.response.clicked());
        let is_done = pressed(Key::Enter) || clicked.is_some_and(is_again);
        self.points.extend(clicked.filter(|_| !is_done));
        self.points.truncate(if pressed(Key::Escape) {
            0
        } else {
            self.points.len() - usize::from(pressed(Key::Backspace))
        });
        if self.points.is_empty() {
            return self.let_go(frame.commands);
        }
        let tool = frame.tools.with(op, [path(&self.points)]);
        if is_done {
            (self.points, self.shown) = Default::default();
            return frame.commands.push(frame.tools.commit(tool));
        }
        if self.shown.replace(tool.clone()).as_ref() != Some(&tool) {
            frame.commands.push(Command::Preview(Some(tool)));
        }
        let points: Vec<DVec3> = self.points.iter().copied().chain(under).collect();
        paint(&frame.ui.painter_at(frame.response.rect), frame.picker.camera, &points);
    }

    pub fn let_go(&mut self, commands: &mut Vec<Command>) {
        self.points.clear();
        commands.extend(self.shown.take().map(|_| Command::Preview(None)));
    }
}

pub fn path(points: &[DVec3]) -> ParamValue {
    ParamValue::Path(StrokePath(vec![points.iter().map(|&point| point.into()).collect()]))
}

pub fn paint(painter: &Painter, camera: &Camera, points: &[DVec3]) {
    let points: Vec<egui::Pos2> = points.iter().filter_map(|&point| camera.project(point)).collect();
    painter.line(points.clone(), Stroke::new(2.0, theme::HOVER));
    points
        .into_iter()
        .for_each(|at| _ = painter.circle(at, 4.5, theme::ACCENT, Stroke::new(1.0, Color32::BLACK)));
}
