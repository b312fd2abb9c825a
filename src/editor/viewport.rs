//! The 3D view as a widget: navigation and selection. The picture itself is drawn by `gpu`.

use std::collections::BTreeSet;

use egui::{
    Align2, Color32, FontId, PointerButton, Pos2, Rect, Response, Sense, Stroke, StrokeKind, TextureId, Ui,
    Vec2, pos2,
};
use glam::DVec3;

use super::camera::Camera;
use super::picking::Picker;
use super::theme;
use crate::bounds::Bounds;
use crate::document::{Command, View};
use crate::terrain::{Id, Level, Reach, SelectMode, Terrain};
use crate::tess::{Detail, Tessellation};

/// Stands for the picture of the scene in what egui paints.
pub const SCENE_TEXTURE: TextureId = TextureId::User(0);

enum Drag {
    Orbit(DVec3),
    Pan(DVec3),
    Box(Pos2),
}

pub struct Viewport {
    pub camera: Camera,
    pub tessellation: Tessellation,
    /// Chunks that were redone since the picture was last drawn.
    pub redone: BTreeSet<usize>,
    pub shows_cage: bool,
    /// Of the document that was last framed.
    framed: Option<u64>,
    drag: Option<Drag>,
}

impl Default for Viewport {
    fn default() -> Self {
        Self {
            camera: Camera::default(),
            tessellation: Tessellation::default(),
            redone: BTreeSet::new(),
            shows_cage: true,
            framed: None,
            drag: None,
        }
    }
}

impl Viewport {
    pub fn show(&mut self, ui: &mut Ui, view: &View, commands: &mut Vec<Command>) {
        let response =
            ui.allocate_response(ui.available_size().max(Vec2::splat(8.0)), Sense::CLICK | Sense::DRAG);
        self.camera.rect = response.rect;
        if !view.terrain.patches.is_empty() && self.framed.replace(view.generation) != Some(view.generation) {
            self.camera.frame(view.terrain.bounds(view.terrain.patches.ids()));
        }
        self.navigate(ui, &response);
        let detail = Detail::View {
            eye: self.camera.eye,
            pixel_angle: self.camera.point_angle() / f64::from(ui.pixels_per_point()),
        };
        self.redone.extend(self.tessellation.update(&view.terrain, detail));

        // A picture in OpenGL has its first row at the bottom.
        ui.painter().image(
            SCENE_TEXTURE,
            response.rect,
            Rect::from_min_max(pos2(0.0, 1.0), pos2(1.0, 0.0)),
            Color32::WHITE,
        );
        commands.extend(self.select(ui, &response, view.terrain.workspace.level));
        if response.drag_stopped() {
            self.drag = None;
        }
        self.annotate(ui, view);
    }

    /// The selection, or everything if there is none.
    pub fn frame_selection(&mut self, terrain: &Terrain) {
        let reach = if terrain.workspace.level == Level::Patch { Reach::Enclosed } else { Reach::Touching };
        let selected =
            terrain.bounds(terrain.selected_as(Level::Patch, reach).into_iter().filter_map(Id::new));
        self.frame(selected);
    }

    /// Everything, if `bounds` is empty.
    pub fn frame(&mut self, bounds: Bounds) {
        self.camera.frame(if bounds.is_empty() { self.tessellation.index().bounds() } else { bounds });
    }

    /// True if there was one.
    pub fn cancel_drag(&mut self) -> bool {
        self.drag.take().is_some()
    }

    fn picker(&self) -> Picker<'_> {
        Picker { camera: &self.camera, index: self.tessellation.index() }
    }

    fn navigate(&mut self, ui: &Ui, response: &Response) {
        let (modifiers, pressed_at, pointer) =
            ui.input(|input| (input.modifiers, input.pointer.press_origin(), input.pointer.latest_pos()));
        let mut moved = response.drag_delta();
        if let Some(start) = pressed_at.filter(|_| response.drag_started()) {
            let turns = response.dragged_by(PointerButton::Secondary) || modifiers.alt;
            self.drag = Some(match turns {
                _ if response.dragged_by(PointerButton::Middle) => Drag::Pan(self.picker().anchor(start)),
                true if modifiers.shift => Drag::Pan(self.picker().anchor(start)),
                true => Drag::Orbit(self.picker().anchor(start)),
                false => Drag::Box(start),
            });
            moved = pointer.unwrap_or(start) - start;
        }
        match self.drag.as_ref().filter(|_| moved != Vec2::ZERO) {
            Some(&Drag::Orbit(pivot)) => self.camera.orbit(pivot, moved),
            Some(&Drag::Pan(held)) => self.camera.pan(held, moved),
            _ => {}
        }
        let wheel = |event: &egui::Event| {
            if let egui::Event::MouseWheel { delta, .. } = event { delta.y } else { 0.0 }
        };
        let notches: f32 = ui.input(|input| input.events.iter().map(wheel).sum());
        if let Some(at) = response.hover_pos().filter(|_| notches != 0.0) {
            self.camera.zoom(self.picker().anchor(at), 0.85f64.powf(notches.into()));
        }
    }

    fn select(&self, ui: &Ui, response: &Response, level: Level) -> Option<Command> {
        let (modifiers, at) = (ui.input(|input| input.modifiers), response.interact_pointer_pos()?);
        let numbers = match self.drag {
            Some(Drag::Box(start)) if response.drag_stopped() => {
                self.picker().in_box(level, Rect::from_two_pos(start, at))
            }
            Some(Drag::Box(start)) => {
                let painter = ui.painter_at(response.rect);
                painter.rect(
                    Rect::from_two_pos(start, at),
                    0.0,
                    theme::ACCENT.gamma_multiply(0.12),
                    Stroke::new(1.0, theme::ACCENT),
                    StrokeKind::Inside,
                );
                return None;
            }
            _ if response.clicked() && !modifiers.alt => self.picker().click(level, at).into_iter().collect(),
            _ => return None,
        };
        let mode = match modifiers {
            _ if modifiers.command => SelectMode::Remove,
            _ if modifiers.shift => SelectMode::Add,
            _ => SelectMode::Replace,
        };
        Some(Command::Select { level, numbers, mode })
    }

    fn annotate(&self, ui: &Ui, view: &View) {
        let (rect, painter) = (self.camera.rect, ui.painter_at(self.camera.rect));
        if view.terrain.patches.is_empty() {
            let hint = "No terrain yet.\nApply the Grid tool, or open a file with Ctrl+O.";
            painter.text(
                rect.center(),
                Align2::CENTER_CENTER,
                hint,
                FontId::proportional(16.0),
                theme::FAINT,
            );
        }
        let help = "Right-drag orbits   Middle-drag pans   Wheel zooms   F frames";
        painter.text(
            rect.right_bottom() - Vec2::new(10.0, 8.0),
            Align2::RIGHT_BOTTOM,
            help,
            FontId::proportional(12.0),
            theme::FAINT,
        );

        let (center, [right, up, _]) = (rect.left_bottom() + Vec2::new(44.0, -44.0), self.camera.axes());
        for (axis, (name, color)) in ["X", "Y", "Z"].into_iter().zip(theme::AXES).enumerate() {
            let along = Vec2::new(right[axis] as f32, -up[axis] as f32);
            painter.line_segment([center, center + along * 24.0], Stroke::new(2.0, color));
            painter.text(
                center + along * 33.0,
                Align2::CENTER_CENTER,
                name,
                FontId::proportional(11.0),
                color,
            );
        }
    }
}
