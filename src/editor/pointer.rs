//! What the left button does in the viewport: select, or drive the chosen tool.
//!
//! A drag only ever sets an op's params. The preview is that op, and so is what the release commits.

use std::sync::Arc;

use egui::{Align2, Color32, Key, PointerButton, Pos2, Rect, Response, Stroke, StrokeKind, Ui, Vec2};

use super::clicks::Clicks;
use super::dials::Dials;
use super::drawing::Drawing;
use super::gizmo::{Gizmo, Grab, Part};
use super::params::Request;
use super::picking::{Picked, Picker};
use super::things::Brush;
use super::tools::Tools;
use super::{overlay, theme};
use crate::document::{Command, ToolUse, View};
use crate::script::{GizmoKind, OpInfo, ParamValue};
use crate::terrain::{Element, Id, Level, SelectMode};

/// All that one frame gives the pointer to work with.
pub struct Frame<'a> {
    pub ui: &'a Ui,
    pub response: &'a Response,
    pub view: &'a View,
    pub picker: Picker<'a>,
    pub tools: &'a mut Tools,
    pub commands: &'a mut Vec<Command>,
}

enum Drag {
    Box(Pos2),
    Gizmo {
        op: Arc<OpInfo>,
        grab: Grab,
        shown: Option<ToolUse>,
    },
    /// From this vertex.
    Link(Arc<OpInfo>, u32),
    /// The buttons are still down.
    Cancelled,
}

#[derive(Default)]
pub struct Pointer {
    drag: Option<Drag>,
    under: Option<Picked>,
    /// The tool that the worker was last told of.
    held: Option<ToolUse>,
    drawing: Drawing,
    dials: Dials,
    clicks: Clicks,
}

impl Pointer {
    pub fn is_dragging(&self) -> bool {
        self.drag.is_some() || self.drawing.is_held() || self.dials.is_held()
    }

    pub fn is_collecting(&self) -> bool {
        self.clicks.is_collecting()
    }

    pub fn brush(&self) -> Option<Brush> {
        self.drawing.brush
    }

    pub fn hovered(&self) -> Option<Element> {
        if let Some(Picked::Element(element)) = self.under { Some(element) } else { None }
    }

    pub fn handle(&mut self, frame: &mut Frame, is_navigating: bool) {
        let (ui, response, view) = (frame.ui, frame.response, frame.view);
        let op = frame.tools.chosen(view);
        self.drawing.brush = None;
        let kind = op.as_ref().and_then(|op| Some(op.gizmo.as_ref()?.kind));
        if let Some(Request::Place(name)) = frame.tools.request.clone() {
            return self.pick_place(frame, &name, is_navigating);
        }
        let is_free = self.drag.is_none() && !self.drawing.is_held() && !self.is_collecting();
        if let Some(op) = op.as_ref().filter(|op| is_free && self.dials.handle(frame, op, is_navigating)) {
            self.under = None;
            return self.hold(Some(frame.tools.with(op, [])), frame.commands);
        }
        if kind != Some(GizmoKind::Clicks) {
            self.clicks.let_go(frame.commands);
        }
        if let Some((op, kind)) = op.as_ref().zip(kind.filter(|kind| kind.is_drawn())) {
            (self.under, self.drag) = (None, None);
            let over = ui
                .input(|input| input.pointer.latest_pos())
                .filter(|_| !is_navigating && response.contains_pointer());
            let place = match kind {
                GizmoKind::Tiles | GizmoKind::Plane => over
                    .and_then(|at| {
                        frame.picker.drawn_on(view.guide.anchor.filter(|_| kind == GizmoKind::Plane), at)
                    })
                    .map(|point| super::clicks::path(&[point])),
                GizmoKind::Point => over
                    .filter(|_| !self.drawing.is_held())
                    .and_then(|at| frame.picker.place(at))
                    .map(ParamValue::Vector),
                _ => None,
            };
            self.hold(Some(frame.tools.with(op, place)), frame.commands);
            return if kind == GizmoKind::Clicks {
                self.clicks.handle(frame, op, is_navigating)
            } else {
                self.drawing.handle(frame, op, kind, is_navigating)
            };
        }
        self.drawing.let_go(frame.commands);
        let gizmo = kind
            .zip(view.guide.anchor)
            .map(|(kind, (origin, direction))| Gizmo::new(kind, origin, direction));
        let (at, pressed_at) = ui.input(|input| (input.pointer.latest_pos(), input.pointer.press_origin()));

        let over = response
            .hover_pos()
            .or(at.filter(|_| matches!(self.drag, Some(Drag::Link(..)))))
            .filter(|_| !is_navigating);
        let part =
            over.and_then(|at| gizmo?.part_at(frame.picker.camera, at)).filter(|_| self.drag.is_none());
        self.under =
            over.filter(|_| matches!(self.drag, None | Some(Drag::Link(..)))).and_then(|at| match kind {
                Some(GizmoKind::Edge) => frame.picker.edge_of_patch(at).map(Picked::Element),
                Some(GizmoKind::Link) => frame.picker.element(Level::Vertex, at).map(Picked::Element),
                _ => frame.picker.click(at),
            });

        // A vertex or an edge can be picked through a reference, since that is what it is there for.
        let is_free = self.drag.is_none()
            && !kind.is_some_and(GizmoKind::follows_pointer)
            && part.is_none()
            && (self.under.is_none() || matches!(view.terrain.workspace.level, Level::Patch | Level::Zone));
        let thing = over.filter(|_| is_free).and_then(|at| frame.picker.clickable(at));
        if thing.is_some() {
            self.under = None;
            ui.ctx().set_cursor_icon(egui::CursorIcon::PointingHand);
        }

        if let Some(start) =
            pressed_at.filter(|_| response.drag_started_by(PointerButton::Primary) && !is_navigating)
        {
            self.drag = Some(begin(frame, op.clone(), gizmo, start));
        }
        let with_edge = |frame: &Frame, op: &OpInfo| {
            frame.tools.with(
                op,
                self.hovered().filter(|_| kind == Some(GizmoKind::Edge)).map(|edge| number(edge.number)),
            )
        };
        if response.clicked() && !is_navigating && self.drag.is_none() {
            match op.as_ref().filter(|_| kind == Some(GizmoKind::Edge) && self.under.is_some()) {
                Some(op) => frame.commands.push(frame.tools.commit(with_edge(frame, op))),
                None if let Some((look, point)) = thing => {
                    frame.commands.push(Command::Click(look.key.to_string(), point))
                }
                None => frame.commands.push(select(ui, view, self.under.into_iter().collect())),
            }
        }
        let held = op.map(|op| with_edge(frame, &op));
        self.hold(held, frame.commands);
        // Over a part of the gizmo a click still selects, but a drag will not.
        self.under.take_if(|_| part.is_some());
        self.paint(frame, gizmo, part, at);
        self.carry_on(frame, at);
        frame.tools.dragged = match &self.drag {
            Some(Drag::Gizmo { shown: Some(tool), .. }) => Some(tool.params.clone()),
            _ => None,
        };
    }

    fn pick_place(&mut self, frame: &mut Frame, param: &str, is_navigating: bool) {
        self.under = None;
        let Some(at) = frame.response.hover_pos().filter(|_| !is_navigating) else { return };
        let painter = frame.ui.painter_at(frame.response.rect);
        overlay::label(
            &painter,
            at + Vec2::new(22.0, 18.0),
            Align2::LEFT_TOP,
            &format!("Click to place '{param}'"),
            Color32::WHITE,
        );
        if let Some(place) = frame.picker.place(at).filter(|_| frame.response.clicked()) {
            frame.tools.request = None;
            frame.commands.extend(frame.tools.set(frame.view, param, ParamValue::Vector(place)));
        }
    }

    fn hold(&mut self, tool: Option<ToolUse>, commands: &mut Vec<Command>) {
        if self.held != tool {
            commands.push(Command::Hold(tool.clone()));
            self.held = tool;
        }
    }

    fn carry_on(&mut self, frame: &mut Frame, at: Option<Pos2>) {
        let (cancels, any_down) = frame.ui.input(|input| {
            (input.key_pressed(Key::Escape) || input.pointer.secondary_pressed(), input.pointer.any_down())
        });
        let (ends, target) = (frame.response.drag_stopped() || !any_down, self.hovered());
        match (&mut self.drag, at) {
            (None, _) => return,
            (Some(Drag::Cancelled), _) => return drop(self.drag.take_if(|_| !any_down)),
            (Some(drag), _) if cancels => {
                frame.commands.extend(matches!(drag, Drag::Gizmo { .. }).then_some(Command::Preview(None)));
                return *drag = Drag::Cancelled;
            }
            (Some(Drag::Gizmo { op, grab, shown }), Some(at)) => {
                let tool = grab.values(frame.picker.camera, at).map(|values| frame.tools.with(op, values));
                if tool.is_some() && tool != *shown {
                    frame.commands.push(Command::Preview(tool.clone()));
                    *shown = tool;
                }
                frame.commands.extend(shown.take_if(|_| ends).map(|tool| frame.tools.commit(tool)));
            }
            (Some(Drag::Box(start)), Some(at)) if ends => frame.commands.push(select(
                frame.ui,
                frame.view,
                frame.picker.in_box(Rect::from_two_pos(*start, at)),
            )),
            (Some(Drag::Link(op, source)), _) if ends => {
                let tool = target
                    .filter(|target| target.number != *source)
                    .map(|target| frame.tools.with(op, [number(*source), number(target.number)]));
                frame.commands.extend(tool.map(|tool| frame.tools.commit(tool)));
            }
            _ => {}
        }
        self.drag.take_if(|_| ends);
    }

    fn paint(&self, frame: &Frame, gizmo: Option<Gizmo>, part: Option<Part>, at: Option<Pos2>) {
        let (view, camera, painter) =
            (frame.view, frame.picker.camera, frame.ui.painter_at(frame.response.rect));
        let control = if let Some(Picked::Control(control)) = self.under { Some(control) } else { None };
        overlay::paint_points(&painter, camera, view, self.hovered(), control);
        let note = |text: &str, color| {
            at.into_iter().for_each(|at| {
                overlay::label(&painter, at + Vec2::new(22.0, 18.0), Align2::LEFT_TOP, text, color)
            })
        };
        match (&self.drag, at) {
            (Some(Drag::Box(start)), Some(at)) => {
                painter.rect(
                    Rect::from_two_pos(*start, at),
                    0.0,
                    theme::ACCENT.gamma_multiply(0.12),
                    Stroke::new(1.0, theme::ACCENT),
                    StrokeKind::Inside,
                );
            }
            (Some(Drag::Link(_, source)), Some(at)) => {
                let from = view
                    .terrain
                    .vertices
                    .find(*source)
                    .and_then(|vertex| camera.project(view.terrain.shape().vertex(vertex)));
                painter.line(from.into_iter().chain([at]).collect(), Stroke::new(2.0, theme::HOVER));
            }
            (Some(Drag::Gizmo { op, grab, shown }), _) => {
                Gizmo { origin: gizmo.map_or(grab.gizmo.origin, |gizmo| gizmo.origin), ..grab.gizmo }.paint(
                    &painter,
                    camera,
                    Some(grab.part),
                );
                let value = op
                    .gizmo
                    .as_ref()
                    .zip(shown.as_ref())
                    .and_then(|(gizmo, shown)| shown.params.get(&gizmo.params[0]));
                note(
                    &format!(
                        "{} {}",
                        op.label,
                        value.map(|value| value.to_string().replace(',', ", ")).unwrap_or_default()
                    ),
                    Color32::WHITE,
                );
            }
            _ => gizmo.into_iter().for_each(|gizmo| gizmo.paint(&painter, camera, part)),
        }
        match (self.hovered(), &view.objection) {
            (Some(Element { level: Level::Zone, number }), _) => {
                note(&view.terrain.zones[Id::at(number as usize)].name, Color32::WHITE)
            }
            (Some(_), Some(objection)) if frame.tools.follows_pointer(view) => note(objection, theme::ERROR),
            _ => {}
        }
    }
}

fn number(id: u32) -> ParamValue {
    ParamValue::Number(id.into())
}

fn begin(frame: &mut Frame, op: Option<Arc<OpInfo>>, gizmo: Option<Gizmo>, start: Pos2) -> Drag {
    let (view, picker, workspace) = (frame.view, frame.picker, &frame.view.terrain.workspace);
    let grabbed = gizmo.and_then(|gizmo| Some((gizmo, gizmo.part_at(picker.camera, start)?)));
    let on_shift = view.ops.iter().find(|op| {
        op.gizmo.as_ref().is_some_and(|gizmo| gizmo.on_shift_drag) && op.applies_at(workspace.level)
    });
    if let Some(op) = on_shift.filter(|_| frame.ui.input(|input| input.modifiers.shift)) {
        let on_selection = picker.ground(start).filter(|hit| {
            workspace.level == Level::Patch && workspace.selected(Level::Patch).contains(hit.patch.number())
        });
        if let Some(origin) = grabbed.map(|(gizmo, _)| gizmo.origin).or(on_selection.map(|hit| hit.position))
        {
            frame.tools.choose(op);
            let gizmo = Gizmo::new(GizmoKind::Height, origin, glam::DVec3::Z);
            return Drag::Gizmo {
                op: op.clone(),
                grab: Grab::new(gizmo, Part::Axis(gizmo.direction), start),
                shown: None,
            };
        }
    }
    let links =
        op.as_ref().is_some_and(|op| op.gizmo.as_ref().is_some_and(|gizmo| gizmo.kind == GizmoKind::Link));
    match (op, grabbed, picker.element(Level::Vertex, start).filter(|_| links)) {
        (Some(op), Some((gizmo, part)), _) => {
            Drag::Gizmo { op, grab: Grab::new(gizmo, part, start), shown: None }
        }
        (Some(op), _, Some(vertex)) => Drag::Link(op, vertex.number),
        _ => Drag::Box(start),
    }
}

fn select(ui: &Ui, view: &View, picked: Vec<Picked>) -> Command {
    let mode = match ui.input(|input| input.modifiers) {
        modifiers if modifiers.command => SelectMode::Remove,
        modifiers if modifiers.shift => SelectMode::Add,
        _ => SelectMode::Replace,
    };
    let (mut numbers, mut controls) = (Vec::new(), Vec::new());
    for picked in picked {
        match picked {
            Picked::Element(element) => numbers.push(element.number),
            Picked::Control(control) => controls.push(control),
        }
    }
    if view.terrain.workspace.level == Level::Patch {
        let patches = numbers.into_iter().filter_map(|number| view.terrain.patches.find(number)).collect();
        numbers = view.terrain.whole_tiles(patches).into_iter().map(Id::number).collect();
    }
    if controls.is_empty() {
        Command::Select { level: view.terrain.workspace.level, numbers, mode }
    } else {
        Command::SelectControls { controls, mode }
    }
}
