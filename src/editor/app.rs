//! The whole interface, for one frame at a time.

use std::sync::Arc;
use std::time::{Duration, Instant};

use egui::{CentralPanel, Context, Frame, Key, Panel, Ui};

use super::dialogs::{self, Answer, Chosen, FileDialog, FileJob};
use super::menus::{self, Action};
use super::outliner::Outliner;
use super::tools::Tools;
use super::viewport::Viewport;
use super::{problems, status, theme};
use crate::bounds::Bounds;
use crate::document::{Command, View, Worker};
use crate::script::{HostOptions, ParamValue};
use crate::terrain::SelectMode;

/// A job that is over sooner than this shows no progress, so quick ones do not flicker.
const PATIENCE: Duration = Duration::from_millis(200);

/// What would put an end to the open document.
enum Exit {
    Quit,
    For(Command),
}

enum Dialog {
    File(FileDialog),
    Unsaved,
    /// An op that asks first, with its question.
    Confirm(String, Command),
}

pub struct App {
    worker: Worker,
    view: Arc<View>,
    pub(super) viewport: Viewport,
    tools: Tools,
    outliner: Outliner,
    dialog: Option<Dialog>,
    /// Waits for the worker to be idle and for unsaved work to be dealt with.
    exit: Option<Exit>,
    /// A save was asked for on the way out. If it fails, the document stays open.
    saving_first: bool,
    busy_since: Option<Instant>,
    /// Whether a text field had the keyboard when the last frame ended.
    was_typing: bool,
    has_quit: bool,
}

impl App {
    /// `wake` is called from another thread when there is something new to draw.
    pub fn new(
        context: &Context,
        options: HostOptions,
        first: Command,
        wake: impl Fn() + Send + 'static,
    ) -> Self {
        theme::apply(context);
        let mut worker = Worker::start(options, wake);
        worker.send(first);
        Self {
            view: worker.view(),
            worker,
            viewport: Viewport::default(),
            tools: Tools::default(),
            outliner: Outliner::default(),
            dialog: None,
            exit: None,
            saving_first: false,
            busy_since: None,
            was_typing: false,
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

    pub fn has_quit(&self) -> bool {
        self.has_quit
    }

    pub fn request_quit(&mut self) {
        self.dialog = None;
        self.leave(Exit::Quit);
    }

    pub fn show(&mut self, ui: &mut Ui) {
        let newest = self.worker.view();
        if !Arc::ptr_eq(&self.view, &newest) {
            // A panel that changes size needs a second frame to settle.
            ui.ctx().request_repaint();
        }
        if let Some(tool) = newest.imported_by.clone().filter(|_| newest.generation != self.view.generation) {
            self.tools.take_up(tool);
        }
        if !Arc::ptr_eq(&self.view.presets, &newest.presets) {
            newest.presets.iter().for_each(|tool| self.tools.preset(tool));
        }
        self.view = newest;
        let (view, context) = (self.view.clone(), ui.ctx().clone());
        let (mut actions, mut commands) = (Vec::new(), Vec::new());
        let is_taken = self.dialog.is_some() || self.was_typing || self.viewport.pointer.is_dragging();
        if !is_taken && !egui::Popup::is_any_open(&context) {
            actions = menus::pressed(&context, &view.ops);
            if ui.input(|input| input.key_pressed(Key::Escape)) {
                self.worker.cancel();
                self.tools.put_down(&view);
            }
        }

        Panel::top("menus").show(ui, |ui| menus::bar(ui, &view, self.viewport.shading, &mut actions));
        let is_slow = self.busy_since.is_some_and(|since| since.elapsed() >= PATIENCE) && self.is_busy();
        let job = is_slow.then(|| self.worker.progress().unwrap_or_default());
        if Panel::bottom("status").show(ui, |ui| status::line(ui, &view, job, &mut commands)).inner {
            self.worker.cancel();
        }
        Panel::left("tools")
            .default_size(272.0)
            .size_range(220.0..=480.0)
            .show(ui, |ui| self.tools.show(ui, &view, &mut commands));
        Panel::right("outliner").default_size(236.0).size_range(200.0..=400.0).show(ui, |ui| {
            let list = Panel::bottom("problems").frame(Frame::NONE).resizable(false);
            if let Some(problem) = list.show(ui, |ui| problems::show(ui, &view, &mut commands)).inner {
                self.viewport.look_at(&view.terrain, &problem);
                commands.push(Command::PointOut(
                    problem.element,
                    format!("In {}.", problem.describe(&view.terrain)),
                ));
            }
            self.outliner.show(ui, &view, &mut self.viewport.filters, &mut commands)
        });
        CentralPanel::default()
            .frame(Frame::NONE)
            .show(ui, |ui| self.viewport.show(ui, &view, &mut self.tools, &mut commands));
        status::problems(&context, &view, self.viewport.camera.rect);
        if let Some(job) = self.tools.browsing.take() {
            self.ask_for_file(job);
        }
        self.show_dialog(&context);

        let had_dialog = self.dialog.is_some();
        for command in commands {
            if command == Command::Preview(None) {
                self.worker.cancel();
            }
            self.send(command);
        }
        actions.into_iter().for_each(|action| self.act(action, &context));
        self.try_to_leave();
        if self.dialog.is_some() != had_dialog {
            context.request_repaint();
        }
        self.was_typing = context.text_edit_focused();
        self.busy_since = self.is_busy().then(|| self.busy_since.unwrap_or_else(Instant::now));
        if self.busy_since.is_some() {
            context.request_repaint_after(Duration::from_millis(100));
        }
    }

    fn act(&mut self, action: Action, context: &Context) {
        let view = self.view.clone();
        let select = |level, mode| Command::Select { level, numbers: Vec::new(), mode };
        match action {
            Action::New => self.leave(Exit::For(Command::New)),
            Action::Demo => self.leave(Exit::For(Command::Demo)),
            Action::Quit => self.leave(Exit::Quit),
            Action::Open => self.ask_for_file(FileJob::Open),
            Action::Save => self.save(),
            Action::SaveAs => self.ask_for_file(FileJob::Save),
            Action::Export => self.ask_for_file(FileJob::Export),
            Action::Undo => self.worker.send(Command::Undo),
            Action::Redo => self.worker.send(Command::Redo),
            Action::FindTool => self.tools.start_search(context),
            Action::Apply => self.tools.apply(&view).into_iter().for_each(|command| self.send(command)),
            Action::SelectAll => self.worker.send(Command::SelectAll),
            Action::SelectNone => self.worker.send(select(view.terrain.workspace.level, SelectMode::Replace)),
            Action::SetLevel(level) => self.worker.send(select(level, SelectMode::Add)),
            Action::FrameSelection => self.viewport.frame_selection(&view.terrain),
            Action::FrameAll => self.viewport.frame(Bounds::EMPTY),
            Action::ScaleBrush(factor) => drop(self.tools.scale_brush(&view, factor)),
            Action::ToggleCage => self.viewport.hides_cage ^= true,
            Action::ToggleBumps => self.viewport.tessellation.is_smooth ^= true,
            Action::NextShading => self.viewport.shading = self.viewport.shading.next(),
            Action::SetShading(shading) => self.viewport.shading = shading,
            Action::ChooseBank => self.ask_for_file(FileJob::Bank),
            Action::Op(index) => {
                self.tools.invoke(&view.ops[index]).into_iter().for_each(|command| self.send(command))
            }
        }
        context.request_repaint();
    }

    fn send(&mut self, command: Command) {
        let question = match &command {
            Command::Run { op, .. } => {
                self.view.ops.iter().find(|known| known.name == *op).and_then(|op| op.confirm.clone())
            }
            _ => None,
        };
        match question {
            Some(question) => self.dialog = Some(Dialog::Confirm(question, command)),
            None => self.worker.send(command),
        }
    }

    fn ask_for_file(&mut self, job: FileJob) {
        self.dialog = Some(Dialog::File(FileDialog::new(job, &self.view)));
    }

    fn save(&mut self) {
        match self.view.path.clone() {
            Some(path) => self.worker.send(Command::Save { path, replace: false }),
            None => self.ask_for_file(FileJob::Save),
        }
    }

    fn show_dialog(&mut self, context: &Context) {
        match &mut self.dialog {
            None => return,
            Some(Dialog::File(dialog)) => match dialog.show(context, &self.view) {
                Answer::Waiting => return,
                Answer::Cancelled => self.exit = None,
                Answer::Given(Chosen::Command(open @ Command::Open { .. })) => self.leave(Exit::For(open)),
                Answer::Given(Chosen::Command(write)) => self.worker.send(write),
                Answer::Given(Chosen::Param(name, path)) => {
                    let redo = self.tools.set(
                        &self.view,
                        &name,
                        ParamValue::Text(path.to_string_lossy().into_owned()),
                    );
                    redo.into_iter().for_each(|command| self.worker.send(command));
                }
            },
            Some(Dialog::Confirm(question, command)) => {
                match dialogs::modal(context, "Are you sure?", |ui| drop(ui.label(&*question)), &["Yes"]) {
                    Answer::Waiting => return,
                    Answer::Cancelled => {}
                    Answer::Given(_) => self.worker.send(command.clone()),
                }
            }
            Some(Dialog::Unsaved) => match dialogs::ask_about_unsaved(context, &self.view) {
                Answer::Waiting => return,
                Answer::Cancelled => self.exit = None,
                Answer::Given(false) => self.go(),
                Answer::Given(true) => {
                    (self.dialog, self.saving_first) = (None, true);
                    return self.save();
                }
            },
        }
        self.dialog = None;
        context.request_repaint();
    }

    fn leave(&mut self, exit: Exit) {
        self.worker.cancel();
        (self.exit, self.saving_first) = (Some(exit), false);
    }

    fn try_to_leave(&mut self) {
        match self.view.unsaved {
            _ if self.exit.is_none() || self.dialog.is_some() || self.is_busy() => {}
            false => self.go(),
            true if self.saving_first => self.exit = None,
            true => self.dialog = Some(Dialog::Unsaved),
        }
    }

    fn go(&mut self) {
        match self.exit.take() {
            Some(Exit::For(command)) => self.worker.send(command),
            Some(Exit::Quit) => self.has_quit = true,
            None => {}
        }
    }
}
