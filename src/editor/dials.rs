//! The gizmos of single params. Dragging one changes its param as the panel would.

use std::f64::consts::TAU;

use egui::{Align2, Color32, Event, Key, Painter, PointerButton, Stroke, Vec2};
use glam::{DVec2, DVec3};

use super::camera::Camera;
use super::gizmo::{Gizmo, Grab, Part};
use super::pointer::Frame;
use super::{overlay, theme};
use crate::document::{Command, ToolUse};
use crate::script::{DialKind, GizmoKind, GuideDial, OpInfo, ParamValue};

struct Held {
    /// As it was at the press.
    dial: GuideDial,
    grab: Grab,
    value: ParamValue,
    /// The last run of the op, which the drag redoes. Without one, it previews.
    last: Option<ToolUse>,
}

#[derive(Default)]
pub struct Dials {
    held: Option<Held>,
    /// The buttons are still down.
    is_cancelled: bool,
}

impl Dials {
    pub fn is_held(&self) -> bool {
        self.held.is_some() || self.is_cancelled
    }

    /// Returns whether the pointer is theirs in this frame.
    pub fn handle(&mut self, frame: &mut Frame, op: &OpInfo, is_navigating: bool) -> bool {
        let (view, camera, was_held) = (frame.view, frame.picker.camera, self.is_held());
        let dials = if view.guide.op == op.name { view.guide.dials.as_slice() } else { &[] };
        let under = |at| dials.iter().find_map(|dial| Some((dial, gizmo(dial, camera).part_at(camera, at)?)));
        let over = frame.response.hover_pos().filter(|_| !is_navigating);
        for event in frame.ui.input(|input| input.events.clone()) {
            match event {
                Event::PointerButton { pos, button: PointerButton::Primary, pressed: true, .. }
                    if over.is_some() =>
                {
                    let last = view.adjustable.clone().filter(|last| last.op == op.name);
                    self.held = under(pos).map(|(dial, part)| Held {
                        dial: dial.clone(),
                        grab: Grab::new(gizmo(dial, camera), part, pos),
                        value: dial.value.clone(),
                        last,
                    });
                }
                Event::PointerMoved(at) if let Some(held) = &mut self.held => {
                    if let Some(value) = held.dragged(camera, at).filter(|value| *value != held.value) {
                        held.value = value;
                        let command = held.command(frame, op);
                        frame.commands.push(command);
                    }
                }
                Event::PointerButton { button: PointerButton::Primary, pressed: false, .. }
                    if let Some(held) = self.held.take() =>
                {
                    let applies = held.last.is_none() && held.value != held.dial.value;
                    frame.commands.extend(applies.then(|| frame.tools.with(op, []).into()));
                }
                Event::PointerButton { button: PointerButton::Secondary, pressed: true, .. }
                | Event::Key { key: Key::Escape, pressed: true, .. }
                    if let Some(mut held) = self.held.take() =>
                {
                    (held.value, self.is_cancelled) = (held.dial.value.clone(), true);
                    let command = held.command(frame, op);
                    frame.commands.push(if held.last.is_some() { command } else { Command::Preview(None) });
                }
                _ => {}
            }
        }
        self.is_cancelled &= frame.ui.input(|input| input.pointer.any_down());
        let (painter, hovered) = (frame.ui.painter_at(frame.response.rect), over.and_then(under));
        match &self.held {
            Some(held) => paint(
                &painter,
                camera,
                &GuideDial { value: held.value.clone(), ..held.dial.clone() },
                Some(held.grab.part),
            ),
            None => dials.iter().for_each(|dial| {
                paint(&painter, camera, dial, hovered.filter(|(lit, _)| *lit == dial).map(|(_, part)| part))
            }),
        }
        was_held || self.is_held() || hovered.is_some()
    }
}

impl Held {
    fn dragged(&mut self, camera: &Camera, at: egui::Pos2) -> Option<ParamValue> {
        let param = &self.dial.param;
        // Rounded, so that two short decimals add up to a short one.
        let tidy = |number: f64| {
            ((number * 1e4).round() / 1e4).clamp(param.min.unwrap_or(f64::MIN), param.max.unwrap_or(f64::MAX))
        };
        match (&self.dial.value, self.grab.values(camera, at)?.first()?) {
            (ParamValue::Number(start), ParamValue::Number(change)) => {
                Some(ParamValue::Number(tidy(start + change)))
            }
            (ParamValue::Vector(start), ParamValue::Vector(change)) => {
                Some(ParamValue::Vector((*start + *change).map(tidy)))
            }
            _ => None,
        }
    }

    /// Puts the value in the panel, and returns what shows it on the ground.
    fn command(&self, frame: &mut Frame, op: &OpInfo) -> Command {
        frame.tools.set(frame.view, &self.dial.param.name, self.value.clone());
        let Some(ToolUse { op, mut params }) = self.last.clone() else {
            return Command::Preview(Some(frame.tools.with(op, [])));
        };
        params.insert(self.dial.param.name.clone(), self.value.clone());
        Command::Adjust { op, params }
    }
}

fn gizmo(dial: &GuideDial, camera: &Camera) -> Gizmo {
    let direction = if dial.kind == DialKind::Radius {
        camera.axes()[0].rotate_z(dial.rank as f64 * 2.6)
    } else {
        DVec3::Z
    };
    let (kind, offset, only) = match (dial.kind, &dial.value) {
        (DialKind::Angle, _) => (GizmoKind::Rotate, DVec3::ZERO, Some(Part::Ring(DVec3::Z))),
        (_, &ParamValue::Number(metres)) => (GizmoKind::Height, direction * metres, None),
        (_, &ParamValue::Vector(offset)) => (GizmoKind::Move, offset, None),
        _ => (GizmoKind::Move, DVec3::ZERO, None),
    };
    Gizmo {
        kind,
        origin: dial.origin + offset,
        direction,
        only,
        size: match kind {
            GizmoKind::Height => 44.0,
            // Clear of the arrows of a point that it stands at.
            GizmoKind::Rotate => 105.0,
            _ => 70.0,
        },
    }
}

fn paint(painter: &Painter, camera: &Camera, dial: &GuideDial, lit: Option<Part>) {
    let (gizmo, pen) = (gizmo(dial, camera), Stroke::new(1.5, theme::HOVER.gamma_multiply(0.8)));
    let line = |points: &[DVec3]| {
        let ends =
            points.windows(2).filter_map(|ends| Some([camera.project(ends[0])?, camera.project(ends[1])?]));
        ends.for_each(|ends| _ = painter.line_segment(ends, pen))
    };
    let round = |radians: f64, radius: f64| dial.origin + DVec2::from_angle(radians).extend(0.0) * radius;
    match (dial.kind, &dial.value) {
        (DialKind::Radius, &ParamValue::Number(radius)) => {
            line(&(0..=96).map(|step| round(TAU * f64::from(step) / 96.0, radius)).collect::<Vec<_>>())
        }
        (DialKind::Angle, &ParamValue::Number(degrees)) => line(&[
            dial.origin,
            round(degrees.to_radians(), 0.9 * gizmo.size * camera.metres_per_point(dial.origin)),
        ]),
        _ if dial.param.kind.is_place() => {}
        _ => line(&[dial.origin, gizmo.origin]),
    }
    gizmo.paint(painter, camera, lit);
    if let Some(at) = camera.project(gizmo.origin) {
        let value =
            lit.map(|_| format!(" {}", dial.value.to_string().replace(',', ", "))).unwrap_or_default();
        let (shift, anchor) = match dial.kind {
            DialKind::Height => (Vec2::new(14.0, -24.0), Align2::LEFT_CENTER),
            // Under the label of a point that it stands at.
            DialKind::Angle => (Vec2::new(12.0, 34.0), Align2::LEFT_TOP),
            _ => (Vec2::new(12.0, 12.0), Align2::LEFT_TOP),
        };
        overlay::label(painter, at + shift, anchor, &format!("{}{value}", dial.param.label), Color32::WHITE);
    }
}
