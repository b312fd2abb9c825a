//! The left button while a brush or a point tool is in hand: a press begins, and each move previews.

use std::sync::Arc;

use egui::{Color32, Event, Key, Modifiers, PointerButton, Pos2, Stroke as Pen};

use glam::DVec3;

use super::clicks;
use super::picking::Picker;
use super::pointer::Frame;
use super::stroke::{self, Stroke};
use super::theme;
use super::things::Brush;
use crate::document::{Command, ToolUse};
use crate::script::{GizmoKind, GuideHandle, OpInfo, ParamValue, Params};
use crate::surface::Index;

/// In points: how near a press must come to a handle, and how far it must move to drag one.
const REACH: f32 = 12.0;
const SLOP: f32 = 4.0;

enum Gesture {
    Stroke(Stroke),
    /// From this place on the ground.
    Drag(DVec3),
    /// A new point or, until the pointer leaves the place where it was pressed, one that is held.
    Point {
        pressed_at: Option<Pos2>,
    },
}

struct Held {
    /// The op that is run, and the one that is chosen. With Shift they differ.
    ops: [Arc<OpInfo>; 2],
    /// Those that the press decided.
    params: Params,
    /// The param that the gesture sets.
    param: String,
    gesture: Gesture,
    shown: Option<ToolUse>,
}

#[derive(Default)]
pub struct Drawing {
    held: Option<Held>,
    /// The buttons are still down, and must not open the menu.
    is_cancelled: bool,
    /// The ground as it was at the press. Picking the preview would make a stroke chase itself.
    ground: Option<Index>,
    /// How far the brush under the pointer reaches.
    pub brush: Option<Brush>,
}

impl Drawing {
    pub fn is_held(&self) -> bool {
        self.held.is_some() || self.is_cancelled
    }

    pub fn handle(&mut self, frame: &mut Frame, op: &Arc<OpInfo>, kind: GizmoKind, is_navigating: bool) {
        let over = frame.response.hover_pos().filter(|_| !is_navigating);
        for event in frame.ui.input(|input| input.events.clone()) {
            match event {
                Event::PointerButton { pos, button: PointerButton::Primary, pressed: true, modifiers }
                    if over.is_some() && !egui::Popup::is_any_open(frame.ui.ctx()) =>
                {
                    self.begin(frame, op, kind, pos, modifiers)
                }
                Event::PointerButton { pos, button: PointerButton::Primary, pressed: false, .. } => {
                    self.move_to(frame.picker, pos);
                    let tool = self.tool_at(frame, pos);
                    let had_preview = self.held.take().is_some_and(|held| held.shown.is_some());
                    let ending =
                        tool.map(|tool| if kind.is_brush() { tool.into() } else { frame.tools.commit(tool) });
                    frame.commands.extend(ending.or(had_preview.then_some(Command::Preview(None))));
                }
                Event::PointerMoved(at) => self.move_to(frame.picker, at),
                Event::PointerButton { button: PointerButton::Secondary, pressed: true, .. }
                | Event::Key { key: Key::Escape, pressed: true, .. } => {
                    self.is_cancelled |= self.held.is_some();
                    self.let_go(frame.commands)
                }
                _ => {}
            }
        }
        self.is_cancelled &= frame.ui.input(|input| input.pointer.any_down());
        let (at, modifiers) = frame.ui.input(|input| (input.pointer.latest_pos(), input.modifiers));
        if let Some(tool) = at.and_then(|at| self.tool_at(frame, at))
            && let Some(held) = self.held.as_mut().filter(|held| held.shown.as_ref() != Some(&tool))
        {
            held.shown = Some(tool.clone());
            frame.commands.push(Command::Preview(Some(tool)));
        }
        let at = over.or(at.filter(|_| self.is_held()));
        match kind {
            GizmoKind::Tiles | GizmoKind::Plane => {}
            GizmoKind::Point => paint_handles(frame, at),
            GizmoKind::Drag => {
                let shown = self.held.as_ref().and_then(|held| held.shown.as_ref()?.params.get(&held.param));
                if let Some(ParamValue::Path(path)) = shown {
                    let ends: Vec<DVec3> = path
                        .0
                        .iter()
                        .flatten()
                        .map(|point| point.plan.extend(point.height.unwrap_or_default()))
                        .collect();
                    clicks::paint(&frame.ui.painter_at(frame.response.rect), frame.picker.camera, &ends);
                }
            }
            _ => self.paint_ring(frame, op, at, modifiers),
        }
    }

    pub fn let_go(&mut self, commands: &mut Vec<Command>) {
        commands.extend(self.held.take().map(|_| Command::Preview(None)));
    }

    fn begin(
        &mut self,
        frame: &mut Frame,
        op: &Arc<OpInfo>,
        kind: GizmoKind,
        at: Pos2,
        modifiers: Modifiers,
    ) {
        let ground = self.ground.get_or_insert_with(|| frame.picker.index.clone());
        ground.update(&frame.view.terrain);
        let (control, shift) = (ParamValue::Toggle(modifiers.command), ParamValue::Toggle(modifiers.shift));
        let stand_in = frame.view.ops.iter().find(|other| {
            op.gizmo.as_ref().is_some_and(|gizmo| gizmo.shift.as_ref() == Some(&other.name))
                && other.gizmo.as_ref().is_some_and(|gizmo| gizmo.kind.is_brush())
        });
        let used = stand_in.filter(|_| kind.is_brush() && modifiers.shift).unwrap_or(op);
        let Some(gizmo) = &used.gizmo else { return };
        let mut params: Params = gizmo.pointed().iter().skip(1).cloned().zip([control, shift]).collect();
        // So that a value that is still being typed counts for this stroke.
        frame.ui.memory_mut(egui::Memory::stop_text_input);
        let gesture = if kind.is_brush() {
            Gesture::Stroke(Stroke::new(
                gizmo.kind,
                frame.view.guide.anchor.filter(|_| kind == GizmoKind::Plane),
                frame.picker,
                at,
            ))
        } else if kind == GizmoKind::Drag {
            let Some(start) = frame.picker.place(at) else { return };
            Gesture::Drag(start)
        } else {
            let handle = handle_at(frame, at);
            params.extend(handle.iter().flat_map(|handle| handle.params.clone()));
            Gesture::Point { pressed_at: handle.map(|_| at) }
        };
        self.held = Some(Held {
            ops: [used.clone(), op.clone()],
            params,
            param: gizmo.params[0].clone(),
            gesture,
            shown: None,
        });
    }

    fn move_to(&mut self, picker: Picker, at: Pos2) {
        match (self.held.as_mut().map(|held| &mut held.gesture), &self.ground) {
            (Some(Gesture::Stroke(stroke)), Some(index)) => stroke.move_to(Picker { index, ..picker }, at),
            (Some(Gesture::Point { pressed_at }), _) => {
                _ = pressed_at.take_if(|start| start.distance(at) > SLOP)
            }
            _ => {}
        }
    }

    fn tool_at(&self, frame: &Frame, at: Pos2) -> Option<ToolUse> {
        let (held, picker) = (self.held.as_ref()?, Picker { index: self.ground.as_ref()?, ..frame.picker });
        let mut tool = frame.tools.standing_in(&held.ops[0], &held.ops[1]);
        tool.params.extend(held.params.clone());
        let value = match &held.gesture {
            Gesture::Stroke(stroke) => {
                Some(stroke.path(picker)).filter(|path| !path.0.is_empty()).map(ParamValue::Path)
            }
            Gesture::Point { pressed_at: Some(_) } => return Some(tool),
            Gesture::Point { .. } => picker.place(at).map(ParamValue::Vector),
            Gesture::Drag(start) => {
                picker.place(at).filter(|end| end != start).map(|end| clicks::path(&[*start, end]))
            }
        };
        let Some(value) = value else { return held.shown.clone() };
        tool.params.insert(held.param.clone(), value);
        Some(tool)
    }

    fn paint_ring(&mut self, frame: &mut Frame, op: &OpInfo, at: Option<Pos2>, modifiers: Modifiers) {
        let sizes =
            op.gizmo.iter().flat_map(|gizmo| &gizmo.params[2..]).map(|name| frame.tools.number(op, name));
        let (Some(&[radius, hardness]), Some(at)) = (sizes.collect::<Option<Vec<f64>>>().as_deref(), at)
        else {
            return;
        };
        if let Some(hit) = frame.picker.ground(at) {
            self.brush = Some((hit.position, radius, stroke::ring_color(modifiers.command)));
            let painter = frame.ui.painter_at(frame.response.rect);
            stroke::paint_ring(&painter, frame.picker, hit.position, [radius, hardness], modifiers.command);
        }
    }
}

fn handle_at<'a>(frame: &Frame<'a>, at: Pos2) -> Option<&'a GuideHandle> {
    let distance = |handle: &GuideHandle| {
        frame.picker.camera.project(handle.at).map_or(f32::INFINITY, |point| point.distance(at))
    };
    frame
        .view
        .guide
        .overlay
        .handles
        .iter()
        .filter(|handle| distance(handle) <= REACH)
        .min_by(|a, b| distance(a).total_cmp(&distance(b)))
}

fn paint_handles(frame: &Frame, at: Option<Pos2>) {
    let (painter, hovered) =
        (frame.ui.painter_at(frame.response.rect), at.and_then(|at| handle_at(frame, at)));
    for handle in &frame.view.guide.overlay.handles {
        let (radius, color) =
            if hovered == Some(handle) { (7.0, theme::HOVER) } else { (5.0, theme::ACCENT) };
        if let Some(point) = frame.picker.camera.project(handle.at) {
            painter.circle(point, radius, color, Pen::new(1.0, Color32::BLACK));
        }
    }
}
