//! The 3D view as a widget: it moves the camera, and hands the left button to `pointer`. The picture
//! itself is drawn by `gpu`.

use std::collections::BTreeSet;
use std::sync::Arc;

use egui::{
    Align2, Color32, FontId, PointerButton, Rect, Response, Sense, Stroke, TextureId, Ui, Vec2, pos2,
};
use glam::DVec3;

use super::camera::Camera;
use super::overlay::{self, Line};
use super::picking::{Filters, Picker};
use super::pointer::{Frame, Pointer};
use super::shading::Shading;
use super::theme;
use super::tools::Tools;
use crate::bounds::Bounds;
use crate::document::{Command, View};
use crate::script::{Problem, Tint};
use crate::terrain::{Id, Level, Reach, Terrain};
use crate::tess::{Detail, Tessellation};

/// Stands for the picture of the scene in what egui paints.
pub const SCENE_TEXTURE: TextureId = TextureId::User(0);

enum Drag {
    Orbit(DVec3),
    Pan(DVec3),
}

#[derive(Default)]
pub struct Viewport {
    pub camera: Camera,
    pub tessellation: Tessellation,
    /// Chunks that were redone since the picture was last drawn.
    pub redone: BTreeSet<usize>,
    pub repainted: BTreeSet<usize>,
    pub shading: Shading,
    pub lines: Vec<Line>,
    pub tints: Vec<Arc<Tint>>,
    pub hides_cage: bool,
    pub filters: Filters,
    pub pointer: Pointer,
    /// Of the document that was last framed.
    framed: Option<u64>,
    drag: Option<Drag>,
}

impl Viewport {
    pub fn show(&mut self, ui: &mut Ui, view: &View, tools: &mut Tools, commands: &mut Vec<Command>) {
        let response =
            ui.allocate_response(ui.available_size().max(Vec2::splat(8.0)), Sense::CLICK | Sense::DRAG);
        self.camera.rect = response.rect;
        if !view.terrain.patches.is_empty() && self.framed.replace(view.generation) != Some(view.generation) {
            self.camera.frame(view.terrain.bounds(view.terrain.patches.ids()));
        }
        let was_busy = self.pointer.is_dragging();
        if !was_busy {
            self.navigate(ui, &response);
        }
        let pixel_angle = self.camera.point_angle() / f64::from(ui.pixels_per_point());
        self.redone.extend(
            self.tessellation.update(&view.terrain, Detail::View { eye: self.camera.eye, pixel_angle }),
        );

        self.repainted.extend(self.tessellation.repainted());

        // A picture in OpenGL has its first row at the bottom.
        ui.painter().image(
            SCENE_TEXTURE,
            response.rect,
            Rect::from_min_max(pos2(0.0, 1.0), pos2(1.0, 0.0)),
            Color32::WHITE,
        );
        let picker = Picker { camera: &self.camera, index: self.tessellation.index(), filters: self.filters };
        let is_navigating = self.drag.is_some() || ui.input(|input| input.modifiers.alt);
        self.pointer
            .handle(&mut Frame { ui, response: &response, view, picker, tools, commands }, is_navigating);
        self.lines = overlay::lines(view, self.pointer.hovered());
        self.tints.clone_from(&view.guide.tints);
        if !was_busy {
            response.context_menu(|ui| tools.menu(ui, view, commands));
        }
        self.drag.take_if(|_| response.drag_stopped());
        self.annotate(ui, view);
    }

    /// The selection, or everything if there is none.
    pub fn frame_selection(&mut self, terrain: &Terrain) {
        self.frame(
            terrain
                .bounds(terrain.selected_as(Level::Patch, Reach::Touching).into_iter().filter_map(Id::new)),
        );
    }

    /// From the side that the ground faces, since it may be under an overhang or behind a hill.
    pub fn look_at(&mut self, terrain: &Terrain, problem: &Problem) {
        if terrain.patches.contains(problem.patch) {
            let net = terrain.shape().net(problem.patch);
            self.camera.face(net.normal(0.5, 0.5));
            self.camera
                .frame(Bounds::around([problem.position]).grown(net.bounds().size().length().max(8.0) / 2.5));
        }
    }

    /// Everything, if `bounds` is empty.
    pub fn frame(&mut self, bounds: Bounds) {
        self.camera.frame(if bounds.is_empty() { self.tessellation.index().bounds() } else { bounds });
    }

    fn navigate(&mut self, ui: &Ui, response: &Response) {
        let (modifiers, pressed_at, pointer) =
            ui.input(|input| (input.modifiers, input.pointer.press_origin(), input.pointer.latest_pos()));
        let anchor = |camera: &Camera, at| {
            Picker { camera, index: self.tessellation.index(), filters: self.filters }.anchor(at)
        };
        let mut moved = response.drag_delta();
        if let Some(start) = pressed_at.filter(|_| response.drag_started()) {
            let turns = response.dragged_by(PointerButton::Secondary) || modifiers.alt;
            self.drag = if response.dragged_by(PointerButton::Middle) || turns && modifiers.shift {
                Some(Drag::Pan(anchor(&self.camera, start)))
            } else {
                turns.then(|| Drag::Orbit(anchor(&self.camera, start)))
            };
            moved = pointer.unwrap_or(start) - start;
        }
        match self.drag.as_ref().filter(|_| moved != Vec2::ZERO) {
            Some(&Drag::Orbit(pivot)) => self.camera.orbit(pivot, moved),
            Some(&Drag::Pan(held)) => self.camera.pan(held, moved),
            None => {}
        }
        let wheel = |event: &egui::Event| {
            if let egui::Event::MouseWheel { delta, .. } = event { delta.y } else { 0.0 }
        };
        let notches: f32 = ui.input(|input| input.events.iter().map(wheel).sum());
        if let Some(at) = response.hover_pos().filter(|_| notches != 0.0) {
            self.camera.zoom(anchor(&self.camera, at), 0.85f64.powf(notches.into()));
        }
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
        let corner = rect.left_top() + Vec2::splat(14.0);
        self.shading.legend(&painter, corner);
        if self.shading == Shading::Textured && view.terrain.bank.loaded().is_none() {
            overlay::label(
                &painter,
                corner,
                Align2::LEFT_TOP,
                "To see these tiles, choose their bank in the File menu",
                theme::WARNING,
            );
        }
        let help = "Right-drag orbits   Middle-drag pans   Wheel zooms   F frames";
        overlay::label(
            &painter,
            rect.right_bottom() - Vec2::new(12.0, 10.0),
            Align2::RIGHT_BOTTOM,
            help,
            Color32::LIGHT_GRAY,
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
