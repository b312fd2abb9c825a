//! The whole interface, for one frame at a time.

use std::sync::Arc;
use std::time::{Duration, Instant};

use egui::{CentralPanel, Context, Frame, Key, Margin, Modifiers, Panel, ScrollArea, Ui};

use super::actions::Action;
use super::console::Console;
use super::file_dialog::Destinations;
use super::history::History;
use super::keys::Keys;
use super::layout::{Keeper, Layout};
use super::menus::Bar;
use super::outliner::Outliner;
use super::params::Request;
use super::questions::Dialog;
use super::rendered::Easel;
use super::tools::Tools;
use super::viewport::Viewport;
use super::{problems, roaming, status, theme, view_controls};
use crate::document::{Command, View, Worker};
use crate::script::{HostOptions, ParamValue};
use crate::workshop::Home;

/// A job that is over sooner than this shows no progress, so quick ones do not flicker.
const PATIENCE: Duration = Duration::from_millis(200);

/// What would put an end to the open document.
pub(super) enum Exit {
    Quit,
    For(Command),
}

pub struct App {
    pub(super) worker: Worker,
    pub(super) view: Arc<View>,
    pub(super) viewport: Viewport,
    pub(super) tools: Tools,
    pub(super) keys: Keys,
    pub(super) layout: Layout,
    pub(super) console: Console,
    pub(super) home: Option<Home>,
    keeper: Keeper,
    outliner: Outliner,
    history: History,
    easel: Easel,
    pub(super) dialog: Option<Dialog>,
    pub(super) destinations: Destinations,
    /// Waits for the worker to be idle and for unsaved work to be dealt with.
    pub(super) exit: Option<Exit>,
    /// A save was asked for on the way out. If it fails, the document stays open.
    pub(super) saving_first: bool,
    busy_since: Option<Instant>,
    /// Whether a text field had the keyboard when the last frame ended.
    was_typing: bool,
    has_offered_recovery: bool,
    has_shown_a_print: bool,
    pub(super) has_quit: bool,
}

impl App {
    /// `wake` is called from another thread when there is something new to draw. With no `home`, nothing
    /// is remembered or autosaved.
    pub fn new(
        context: &Context,
        options: HostOptions,
        home: Option<Home>,
        first: Command,
        wake: impl Fn() + Send + Sync + 'static,
    ) -> Self {
        let (keeper, layout) = Keeper::new(home.as_ref().map(Home::window));
        theme::apply(context);
        context.set_zoom_factor(layout.zoom);
        let mut worker = Worker::start(options, home.clone(), wake);
        worker.send(first);
        Self {
            view: worker.view(),
            worker,
            viewport: Viewport::default(),
            tools: Tools::default(),
            keys: Keys::default(),
            layout,
            console: Console::default(),
            home,
            keeper,
            outliner: Outliner::default(),
            history: History::default(),
            easel: Easel::default(),
            dialog: None,
            destinations: Destinations::new(),
            exit: None,
            saving_first: false,
            busy_since: None,
            was_typing: false,
            has_offered_recovery: false,
            has_shown_a_print: false,
            has_quit: false,
        }
    }

    pub fn view(&self) -> &View {
        &self.view
    }

    pub fn is_busy(&self) -> bool {
        self.worker.is_ahead_of(&self.view)
    }

    /// Where a point of the world is drawn.
    pub fn on_screen(&self, point: glam::DVec3) -> Option<egui::Pos2> {
        self.viewport.camera.project(point)
    }

    pub fn eye(&self) -> glam::DVec3 {
        self.viewport.camera.eye
    }

    /// The colours of the translucent triangles in the order in which they are drawn, with their corners.
    pub fn glass(&self) -> Vec<([u8; 4], [glam::DVec3; 3])> {
        let batch = &self.viewport.things.glass;
        let triangles = batch.vertices.as_chunks::<3>().0.iter();
        triangles
            .map(|own| (own[0].color, own.map(|at| batch.origin + glam::Vec3::from(at.position).as_dvec3())))
            .collect()
    }

    pub fn has_quit(&self) -> bool {
        self.has_quit
    }

    pub fn request_quit(&mut self) {
        self.dialog = None;
        self.leave(Exit::Quit);
    }

    pub fn show(&mut self, ui: &mut Ui) {
        let context = ui.ctx().clone();
        self.take_newest_view(&context);
        let (view, mut commands) = (self.view.clone(), Vec::new());
        let mut actions = self.pressed(&context);

        let bar = Bar {
            view: &view,
            keys: &self.keys,
            recent: &self.layout.recent,
            shading: self.viewport.shading,
            autosave_error: self.worker.autosave_error(),
        };
        Panel::top("menus")
            .frame(theme::strip(Margin::symmetric(8, 4)))
            .show(ui, |ui| bar.show(ui, &mut actions));
        let is_slow = self.busy_since.is_some_and(|since| since.elapsed() >= PATIENCE) && self.is_busy();
        let job = is_slow.then(|| self.worker.progress().unwrap_or_default());
        let status = Panel::bottom("status").frame(theme::strip(Margin::symmetric(8, 2)));
        if status.show(ui, |ui| status::line(ui, &view, job, &mut actions)).inner {
            self.worker.cancel();
        }
        let left = Panel::left("tools")
            .frame(Frame::new().fill(ui.visuals().panel_fill))
            .default_size(self.layout.tools_width)
            .size_range(290.0..=560.0);
        self.layout.tools_width =
            left.show(ui, |ui| self.tool_panel(ui, &view, &mut actions, &mut commands)).response.rect.width();
        let right =
            Panel::right("outliner").default_size(self.layout.outliner_width).size_range(200.0..=480.0);
        self.layout.outliner_width = right
            .show(ui, |ui| self.document_panel(ui, &view, &mut actions, &mut commands))
            .response
            .rect
            .width();
        if self.layout.dock.is_some() {
            let dock = Panel::bottom("dock")
                .resizable(true)
                .default_size(self.layout.dock_height)
                .size_range(110.0..=(0.7 * ui.available_height()).max(110.0));
            self.layout.dock_height = dock
                .show(ui, |ui| self.console.show(ui, &view, &mut self.layout, &mut actions))
                .response
                .rect
                .height();
        }
        CentralPanel::default().frame(Frame::NONE).show(ui, |ui| {
            if self.easel.show(ui, &view, &mut actions) {
                return;
            }
            self.viewport.show(ui, &view, &mut self.tools, &self.keys, &mut commands);
            view_controls::show(ui, &mut self.viewport, &self.keys, &mut actions);
            status::empty(ui, &view, self.viewport.camera.rect, &mut actions);
        });
        status::failures(&context, &view, &self.keys, self.viewport.camera.rect, &mut actions);
        if let Some(Request::Browse(job)) =
            self.tools.request.take_if(|request| matches!(request, Request::Browse(_)))
        {
            actions.push(Action::Browse(job));
        }
        if let Some(Request::Camera(param)) =
            self.tools.request.take_if(|request| matches!(request, Request::Camera(_)))
        {
            commands.extend(self.tools.set(
                &view,
                &param,
                ParamValue::Text(self.viewport.camera.pose().to_string()),
            ));
        }
        self.show_dialog(&context, &mut actions);

        let had_dialog = self.dialog.is_some();
        actions.into_iter().for_each(|action| self.act(action, &context));
        for command in commands {
            if command == Command::Preview(None) {
                self.worker.cancel();
            }
            self.send(command);
        }
        self.try_to_leave();
        if self.dialog.is_some() != had_dialog {
            context.request_repaint();
        }
        self.was_typing = context.text_edit_focused();
        self.busy_since = self.is_busy().then(|| self.busy_since.unwrap_or_else(Instant::now));
        if self.busy_since.is_some() {
            context.request_repaint_after(Duration::from_millis(100));
        }
        self.layout.size = (context.content_rect().size() * context.zoom_factor()).round().into();
        self.keeper.follow(&context, &self.layout, self.has_quit);
    }

    fn take_newest_view(&mut self, context: &Context) {
        let old = std::mem::replace(&mut self.view, self.worker.view());
        let view = &self.view;
        if Arc::ptr_eq(&old, view) {
            return;
        }
        // A panel that changes size needs a second frame to settle.
        context.request_repaint();
        self.keys.follow(view);
        if let Some(tool) = view
            .handed
            .as_ref()
            .filter(|&tool| !old.handed.as_ref().is_some_and(|old| Arc::ptr_eq(old, tool)))
        {
            self.tools.take_up(view, (**tool).clone());
        }
        if !Arc::ptr_eq(&old.panel_values, &view.panel_values) {
            view.panel_values.iter().for_each(|tool| self.tools.preset(tool));
        }
        view.recent.iter().for_each(|file| self.layout.note_file(file.clone()));
        if view.conflicts != old.conflicts {
            self.dialog = Some(Dialog::Conflict);
        }
        if let Some(work) =
            view.recoverable.first().filter(|_| !self.has_offered_recovery && self.dialog.is_none())
        {
            (self.dialog, self.has_offered_recovery) = (Some(Dialog::Recover(work.clone())), true);
        }
        // Once, and never under a drag, which would make the ground jump.
        if !self.has_shown_a_print
            && !self.viewport.pointer.is_dragging()
            && view.log.lines().iter().any(|line| line.tone == crate::document::Tone::Printed)
        {
            (self.layout.dock, self.has_shown_a_print) =
                (self.layout.dock.or(Some(super::layout::Dock::Console)), true);
        }
    }

    fn pressed(&mut self, context: &Context) -> Vec<Action> {
        if self.dialog.is_some() || self.viewport.pointer.is_dragging() || egui::Popup::is_any_open(context) {
            return Vec::new();
        }
        let is_collecting = self.viewport.pointer.is_collecting();
        if context.input(|input| input.key_pressed(Key::Escape)) {
            self.worker.cancel();
            if self.view.rendered.is_some() && !self.was_typing {
                self.worker.send(Command::ClosePicture);
            } else if !self.was_typing
                && !is_collecting
                && self.tools.request.take().is_none()
                && !self.tools.put_down(&self.view)
            {
                self.viewport.roaming = None;
            }
        }
        let is_free = |key: Key, modifiers: Modifiers| {
            let is_function = key.name().len() > 1 && key.name().starts_with('F');
            let edits_text =
                !is_function && (!modifiers.command || key.name().len() > 1 || "ACVXYZ".contains(key.name()));
            let moves = self.viewport.roaming.is_some() && !modifiers.command && roaming::KEYS.contains(&key);
            let is_the_tools = is_collecting && matches!(key, Key::Enter | Key::Backspace);
            !(self.was_typing && edits_text || moves || is_the_tools)
        };
        self.keys.pressed(context, is_free)
    }

    fn tool_panel(
        &mut self,
        ui: &mut Ui,
        view: &View,
        actions: &mut Vec<Action>,
        commands: &mut Vec<Command>,
    ) {
        Panel::left("rail")
            .frame(theme::strip(Margin::same(4)))
            .resizable(false)
            .exact_size(44.0)
            .show(ui, |ui| self.tools.rail(ui, view));
        CentralPanel::default().frame(Frame::new().inner_margin(Margin::symmetric(8, 4))).show(ui, |ui| {
            ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
                if let Some(live) = &view.live {
                    self.tools.live(ui, view, live, actions);
                    ui.separator();
                }
                self.tools.list(ui, view, &self.keys, commands);
                ui.separator();
                self.tools.settings(ui, view, actions);
            });
        });
    }

    fn document_panel(
        &mut self,
        ui: &mut Ui,
        view: &View,
        actions: &mut Vec<Action>,
        commands: &mut Vec<Command>,
    ) {
        let room = 120.0..=(ui.available_height() - 200.0).max(120.0);
        let lists = Panel::bottom("lists")
            .frame(Frame::NONE)
            .resizable(true)
            .default_size(self.layout.lists_height)
            .size_range(room);
        let shown = lists.show(ui, |ui| {
            ui.add_space(4.0);
            ui.horizontal(|ui| {
                for (is_problems, title) in [(false, "History".to_owned()), (true, problems::title(view))] {
                    if theme::tab(ui, self.layout.shows_problems == is_problems, &title).clicked() {
                        self.layout.shows_problems = is_problems;
                    }
                }
            });
            if !self.layout.shows_problems {
                self.history.show(ui, view, actions);
            } else if let Some(problem) = problems::show(ui, view, commands) {
                self.viewport.look_at(&view.terrain, &problem);
                commands.push(Command::PointOut(
                    problem.element,
                    format!("In {}.", problem.describe(&view.terrain)),
                ));
            }
            ui.take_available_space();
        });
        self.layout.lists_height = shown.response.rect.height();
        egui::ScrollArea::vertical()
            .id_salt("outliner")
            .show(ui, |ui| self.outliner.show(ui, view, &mut self.viewport.filters, actions, commands));
    }
}
