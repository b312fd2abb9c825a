//! The 3D view as a widget: it moves the camera, and hands the left button to `pointer`. The picture
//! itself is drawn by `gpu`.

use std::collections::BTreeSet;
use std::sync::Arc;

use egui::{Align2, Color32, PointerButton, Rect, Response, Sense, TextureId, Ui, Vec2, pos2};
use glam::DVec3;

use super::actions::Look;
use super::camera::{Camera, Cut};
use super::keys::Keys;
use super::overlay::{self, Line};
use super::picking::{Filters, Picker};
use super::pointer::{Frame, Pointer};
use super::roaming::Roaming;
use super::shading::Shading;
use super::theme;
use super::things::Things;
use super::tools::Tools;
use crate::bounds::Bounds;
use crate::document::{Command, View};
use crate::script::{Problem, Rgb, Tint};
use crate::terrain::{Id, Level, NumberSet, Reach, Terrain};
use crate::tess::{Detail, Tessellation};

/// Stand for the pictures of the ground and of the glass in what egui paints.
pub const SCENE_TEXTURES: [TextureId; 2] = [TextureId::User(0), TextureId::User(1)];

enum Drag {
    Orbit(DVec3),
    Pan(DVec3),
    Turn,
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
    pub fills: Vec<(NumberSet, Rgb)>,
    pub things: Things,
    pub hides_cage: bool,
    /// A preview stands in its place.
    pub hides_ground: bool,
    pub tints_zones: bool,
    /// Hidden ground is not drawn at all.
    pub is_isolating: bool,
    had_hidden: bool,
    pub roaming: Option<Roaming>,
    pub filters: Filters,
    pub pointer: Pointer,
    /// Of the document that was last framed.
    framed: Option<u64>,
    /// The eye and the window's size just then.
    first_look: (DVec3, Vec2),
    drag: Option<Drag>,
}

impl Viewport {
    pub fn show(
        &mut self,
        ui: &mut Ui,
        view: &View,
        tools: &mut Tools,
        keys: &Keys,
        commands: &mut Vec<Command>,
    ) {
        let response =
            ui.allocate_response(ui.available_size().max(Vec2::splat(8.0)), Sense::CLICK | Sense::DRAG);
        self.camera.rect = response.rect;
        // A window may get its real size only after its first frames.
        let size = ui.ctx().content_rect().size();
        let is_resized =
            self.first_look.0 == self.camera.eye && self.first_look.1 != size && self.camera.cut.is_none();
        self.hides_ground = view.baked.is_some();
        self.things.follow([view.baked.as_ref().unwrap_or(&view.scenery), &view.guide.overlay.scene]);
        if !(view.terrain.patches.is_empty() && view.scenery.is_empty())
            && (self.framed.replace(view.generation) != Some(view.generation) || is_resized)
        {
            (self.camera.cut, self.roaming) = (None, None);
            self.camera.frame(view.terrain.bounds(view.terrain.patches.ids()).union(view.scenery.bounds()));
            let start = view.terrain.objects().iter().find(|object| object.name == "Start");
            start
                .and_then(|view| super::camera::Pose::of(view))
                .into_iter()
                .for_each(|pose| self.camera.take_up(pose));
            self.first_look = (self.camera.eye, size);
        }
        let has_hidden = !view.terrain.workspace.hidden().is_empty();
        self.is_isolating &= !std::mem::replace(&mut self.had_hidden, has_hidden) || has_hidden;
        let was_busy = self.pointer.is_dragging();
        if !was_busy {
            self.navigate(ui, &response);
        }
        let pixel_angle = self.camera.point_angle() / f64::from(ui.pixels_per_point());
        self.redone.extend(
            self.tessellation.update(&view.terrain, Detail::View { eye: self.camera.eye, pixel_angle }),
        );

        self.repainted.extend(self.tessellation.repainted());
        let world = self.world();
        self.camera.reach = if world.is_empty() {
            0.0
        } else {
            world.center().distance(self.camera.eye) + world.size().length()
        };

        ui.painter().add(egui::Shape::gradient_rect(
            response.rect,
            egui::Direction::TopDown,
            theme::BACKDROP,
        ));
        // A picture in OpenGL has its first row at the bottom.
        let picture = |texture| {
            egui::Shape::image(
                texture,
                response.rect,
                Rect::from_min_max(pos2(0.0, 1.0), pos2(1.0, 0.0)),
                Color32::WHITE,
            )
        };
        ui.painter().add(picture(SCENE_TEXTURES[0]));
        let glass = ui.painter().add(egui::Shape::Noop);
        let picker = Picker {
            camera: &self.camera,
            index: self.tessellation.index(),
            things: &self.things.all,
            filters: self.filters,
        };
        self.things.annotate(&ui.painter_at(response.rect), picker);
        let is_navigating = self.drag.is_some() || ui.input(|input| input.modifiers.alt);
        self.pointer
            .handle(&mut Frame { ui, response: &response, view, picker, tools, commands }, is_navigating);
        if self.things.sort(self.pointer.brush(), self.camera.lens()) {
            ui.ctx().request_repaint_after(std::time::Duration::from_millis(15));
        }
        if !self.things.glass.vertices.is_empty() {
            ui.painter().set(glass, picture(SCENE_TEXTURES[1]));
        }
        self.lines = overlay::lines(view, self.pointer.hovered());
        self.lines.extend(self.things.lines());
        self.tints.clone_from(&view.guide.overlay.tints);
        self.fills.clone_from(&view.guide.overlay.fills);
        if !was_busy {
            response.context_menu(|ui| tools.menu(ui, view, keys, commands));
        }
        self.drag.take_if(|_| response.drag_stopped());
        self.annotate(ui, view, keys);
    }

    pub fn world(&self) -> Bounds {
        self.tessellation.index().bounds().union(self.things.bounds)
    }

    /// Returns what it needs of the document.
    pub fn look(&mut self, look: Look, terrain: &Terrain) -> Option<Command> {
        let picker = Picker {
            camera: &self.camera,
            index: self.tessellation.index(),
            things: &self.things.all,
            filters: self.filters,
        };
        let (middle, world) = (self.camera.rect.center(), picker.index.bounds());
        let (ground, held) = (picker.ground(middle).map(|hit| hit.position), picker.anchor(middle));
        let selected = || {
            terrain.bounds(terrain.selected_as(Level::Patch, Reach::Touching).into_iter().filter_map(Id::new))
        };
        if matches!(
            look,
            Look::FrameSelection
                | Look::FrameAll
                | Look::From(_)
                | Look::Through(_)
                | Look::TogglePerspective
        ) {
            self.roaming = None;
        }
        match look {
            Look::FrameSelection => self.frame(selected()),
            Look::FrameAll => self.frame(Bounds::EMPTY),
            Look::From(way) => self.camera.look_from(way, held),
            Look::TogglePerspective => self.camera.set_flat(!self.camera.is_flat(), held),
            Look::Roam(gait) if self.roaming.take().is_some_and(|roaming| roaming.gait == gait) => {}
            Look::Roam(gait) => {
                let nearest = || picker.index.nearest(held, f64::INFINITY, |_| true).map(|hit| hit.position);
                let ground = ground.or_else(nearest);
                self.camera.set_flat(false, held);
                self.roaming = Roaming::start(gait, &mut self.camera, ground);
            }
            Look::Through(pose) => self.camera.take_up(pose),
            Look::ToggleZones => self.tints_zones ^= true,
            Look::ToggleCage => self.hides_cage ^= true,
            Look::ToggleBumps => self.tessellation.is_smooth ^= true,
            Look::NextShading => self.shading = self.shading.next(),
            Look::Shade(shading) => self.shading = shading,
            Look::Isolate => {
                let was_isolating = self.is_isolating && self.had_hidden;
                self.is_isolating = !was_isolating && (self.had_hidden || !selected().is_empty());
                let op = if was_isolating { "unhide_all" } else { "isolate" };
                return Some(Command::Run { op: op.to_owned(), params: Default::default() });
            }
            Look::Cut { is_level }
                if self.camera.cut.is_some_and(|cut| (cut.normal == DVec3::Z) == is_level) =>
            {
                self.camera.cut = None
            }
            Look::Cut { is_level } => {
                let normal = if is_level { DVec3::Z } else { self.camera.axes()[0].cross(DVec3::Z) };
                let through = Some(selected())
                    .filter(|bounds| !bounds.is_empty())
                    .map(Bounds::center)
                    .or(ground)
                    .unwrap_or(world.center());
                self.camera.cut = through.is_finite().then(|| Cut { normal, offset: normal.dot(through) });
            }
        }
        None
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
    fn frame(&mut self, bounds: Bounds) {
        self.camera.frame(if bounds.is_empty() { self.world() } else { bounds });
    }

    fn navigate(&mut self, ui: &Ui, response: &Response) {
        let (modifiers, pressed_at, pointer) =
            ui.input(|input| (input.modifiers, input.pointer.press_origin(), input.pointer.latest_pos()));
        let anchor = |camera: &Camera, at| {
            Picker {
                camera,
                index: self.tessellation.index(),
                things: &self.things.all,
                filters: self.filters,
            }
            .anchor(at)
        };
        let mut moved = response.drag_delta();
        if let Some(start) = pressed_at.filter(|_| response.drag_started()) {
            let turns = response.dragged_by(PointerButton::Secondary) || modifiers.alt;
            self.drag = if response.dragged_by(PointerButton::Middle)
                || turns && modifiers.shift && self.roaming.is_none()
            {
                Some(Drag::Pan(anchor(&self.camera, start)))
            } else if self.roaming.is_some() {
                turns.then_some(Drag::Turn)
            } else {
                turns.then(|| Drag::Orbit(anchor(&self.camera, start)))
            };
            moved = pointer.unwrap_or(start) - start;
        }
        match self.drag.as_ref().filter(|_| moved != Vec2::ZERO) {
            Some(&Drag::Orbit(pivot)) => self.camera.orbit(pivot, moved),
            Some(Drag::Turn) => self.camera.turn(moved * 0.6),
            Some(&Drag::Pan(held)) => self.camera.pan(held, moved),
            None => {}
        }
        let wheel = |event: &egui::Event| {
            if let egui::Event::MouseWheel { delta, .. } = event { delta.y } else { 0.0 }
        };
        let notches: f32 = ui.input(|input| input.events.iter().map(wheel).sum());
        if let Some(at) = response.hover_pos().filter(|_| notches != 0.0) {
            let (target, notches) = (anchor(&self.camera, at), f64::from(notches));
            let step = 8.0 * self.camera.metres_per_point(target);
            match (self.camera.cut.as_mut().filter(|_| modifiers.command), &mut self.roaming) {
                (Some(cut), _) => cut.offset -= notches * step,
                (_, Some(roaming)) => {
                    roaming.speed = (roaming.speed * 1.25f64.powf(notches)).clamp(0.5, 5000.0)
                }
                _ => self.camera.zoom(target, 0.85f64.powf(notches)),
            }
        }
        self.roaming.iter().for_each(|roaming| roaming.step(ui, &mut self.camera, self.tessellation.index()));
    }

    fn annotate(&self, ui: &Ui, view: &View, keys: &Keys) {
        let (rect, painter) = (self.camera.rect, ui.painter_at(self.camera.rect));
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
        if let Some(complaint) = self.things.complaint {
            let text = format!("What is translucent is not shown, since {complaint}");
            overlay::label(
                &painter,
                rect.left_bottom() + Vec2::new(14.0, -40.0),
                Align2::LEFT_BOTTOM,
                &text,
                theme::WARNING,
            );
        }
        let has_legend = self.shading != Shading::Textured || view.terrain.bank.loaded().is_none();
        overlay::paint_labels(
            &painter,
            &self.camera,
            view,
            corner + Vec2::Y * if has_legend { 64.0 } else { 0.0 },
        );
        let mouse =
            if rect.width() > 440.0 { "Right-drag orbits   Middle-drag pans   Wheel zooms   " } else { "" };
        let usual = || format!("{mouse}{} shows all keys", keys.text("help.keys"));
        let help = self.roaming.as_ref().map_or_else(usual, Roaming::help);
        overlay::label(
            &painter,
            rect.right_bottom() - Vec2::new(12.0, 10.0),
            Align2::RIGHT_BOTTOM,
            &help,
            Color32::LIGHT_GRAY,
        );
    }
}
