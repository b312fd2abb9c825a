//! The worker thread's side: it obeys commands, reloads files and publishes views.

mod authoring;
mod baking;
mod holding;
mod live;
mod opening;
mod reloading;
mod showing;
mod telling;

use std::cell::Cell;
use std::collections::{BTreeSet, VecDeque};
use std::mem::discriminant;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::atomic::Ordering;
use std::sync::{Arc, PoisonError, mpsc};
use std::time::{Duration, Instant};

pub(super) use self::baking::Done;
use super::checker::Checker;
use super::recovery::Autosave;
use super::worker::{Input, Shared};
use super::{
    Command, Document, Log, Message, Recoverable, Tone, ToolUse, View, Watcher, remarks, wait_until_quiet,
};
use crate::files::{self, ExportOptions, FileError};
use crate::script::{Console, Event, Failure, Host, HostOptions, Timing, sources};
use crate::terrain::Terrain;
use crate::workshop::Home;

pub(super) struct Session {
    console: Console,
    host: Host,
    options: HostOptions,
    home: Option<Home>,
    document: Document,
    watcher: Watcher,
    shared: Arc<Shared>,
    wake: Arc<dyn Fn() + Send + Sync>,
    view: View,
    preview: Option<Terrain>,
    held: Option<ToolUse>,
    /// The objects that the view's scenery is of.
    scenery_of: Option<Terrain>,
    scenery_follows_ground: bool,
    checker: Checker,
    inputs: mpsc::Sender<Input>,
    baking: Option<baking::Baking>,
    /// The terrain as it was when the preview of an export came.
    baked_over: Terrain,
    live: Option<live::Live>,
    autosave: Option<Autosave>,
    keys_failure: Option<Failure>,
    /// What scripts say is not for the console now.
    is_quiet: Rc<Cell<bool>>,
}

fn new_host(
    options: &HostOptions,
    home: Option<&Home>,
    log: &Log,
    is_quiet: &Rc<Cell<bool>>,
) -> Result<Host, Failure> {
    let op_folders = home.map_or(options.op_folders.clone(), |home| home.op_folders(&options.op_folders));
    let (host, log, is_quiet) =
        (Host::new(&HostOptions { op_folders, ..options.clone() })?, log.clone(), is_quiet.clone());
    host.listen(move |event| match event {
        _ if is_quiet.get() => {}
        Event::Printed(text) => log.add(Tone::Printed, text, None),
        Event::Step(..) => {}
        Event::Note(text) => log.add(Tone::Plain, text, None),
        Event::Called(call) => {
            let said = call.result.iter().flat_map(|outcome| remarks(&call.op, outcome));
            said.for_each(|text| log.add(Tone::Plain, &text, None))
        }
    });
    Ok(host)
}

impl Session {
    pub fn new(
        options: HostOptions,
        home: Option<Home>,
        inputs: mpsc::Sender<Input>,
        shared: Arc<Shared>,
        wake: Arc<dyn Fn() + Send + Sync>,
    ) -> Result<Self, String> {
        let (theirs, remote, own_inputs) = (shared.clone(), options.remote.clone(), inputs.clone());
        let watcher = Watcher::new(move |is_lua, paths| {
            if is_lua && theirs.reloading.load(Ordering::SeqCst) {
                theirs.overtaken.store(true, Ordering::SeqCst);
                remote.stop();
            }
            if is_lua && theirs.guiding.load(Ordering::SeqCst) {
                remote.stop();
            }
            theirs.stale.fetch_or(is_lua, Ordering::SeqCst);
            let _ = inputs.send(Input::FilesChanged(paths));
        });
        let watcher = watcher.map_err(|error| format!("cannot watch for changes to ops: {error}"))?;
        // So that it can be watched. Where it cannot be made, there are just no ops in it.
        home.iter().for_each(|home| drop(std::fs::create_dir_all(home.ops())));
        let (log, is_quiet) = Default::default();
        let host =
            new_host(&options, home.as_ref(), &log, &is_quiet).map_err(|failure| failure.to_string())?;
        let console = Console::new(&host).map_err(|failure| failure.to_string())?;
        let view = View {
            title: "Untitled".to_owned(),
            log,
            words: Arc::new(console.words(&host)),
            recoverable: home.iter().flat_map(|home| Recoverable::all(&home.recovery())).collect(),
            added_folders: home.iter().flat_map(Home::added_folders).collect(),
            given_folders: options.op_folders.clone(),
            ..View::default()
        };
        let (theirs, their_wake) = (shared.clone(), wake.clone());
        let tell = move |result: Result<(), FileError>| {
            let error = result.err().map(|error| error.to_string());
            if std::mem::replace(
                &mut *theirs.autosave_error.lock().unwrap_or_else(PoisonError::into_inner),
                error.clone(),
            ) != error
            {
                their_wake();
            }
        };
        Ok(Self {
            autosave: home.as_ref().map(|home| Autosave::start(home.recovery(), tell)),
            console,
            host,
            options,
            home,
            document: Document::default(),
            watcher,
            shared,
            wake,
            view,
            preview: None,
            held: None,
            scenery_of: None,
            scenery_follows_ground: false,
            checker: Checker::default(),
            inputs: own_inputs,
            baking: None,
            baked_over: Terrain::default(),
            live: None,
            keys_failure: None,
            is_quiet,
        })
    }

    pub fn serve(mut self, inputs: &mpsc::Receiver<Input>) {
        let mut queue = VecDeque::from([Input::FilesChanged(Vec::new())]);
        while let Some(input) = queue.pop_front().or_else(|| self.check_until_input(inputs)) {
            queue.extend(inputs.try_iter());
            match input {
                Input::Quit => return,
                Input::Baked(result) => self.end_baking(*result),
                Input::FilesChanged(paths) => {
                    queue.extend(wait_until_quiet(inputs));
                    let mut all = vec![paths];
                    queue.retain_mut(|input| match input {
                        Input::FilesChanged(paths) => {
                            all.push(std::mem::take(paths));
                            false
                        }
                        _ => true,
                    });
                    let are_known = all.iter().all(|paths| !paths.is_empty());
                    self.reload(
                        &all.into_iter().flatten().filter(|_| are_known).collect::<BTreeSet<PathBuf>>(),
                    );
                }
                Input::Command(command) => {
                    self.view.finished += 1;
                    let is_op = matches!(
                        command,
                        Command::Run { .. }
                            | Command::Adjust { .. }
                            | Command::Preview(Some(_))
                            | Command::Repeat
                            | Command::Console(_)
                    );
                    let cancelled =
                        is_op && self.view.finished <= self.shared.cancelled.load(Ordering::SeqCst);
                    let can_be_replaced = |command: &Command| {
                        matches!(
                            command,
                            Command::Adjust { .. }
                                | Command::AdjustLive(_)
                                | Command::Preview(_)
                                | Command::Hold(_)
                        )
                    };
                    let mut next = queue.iter().map_while(|next| match next {
                        Input::Command(next) => Some(next).filter(|next| can_be_replaced(next)),
                        _ => None,
                    });
                    let replaced = can_be_replaced(&command)
                        && next.any(|next| discriminant(next) == discriminant(&command));
                    if !cancelled && !replaced {
                        self.obey(command);
                    }
                }
            }
            if let Some(autosave) = &mut self.autosave {
                let document = &self.document;
                autosave.follow(
                    document
                        .has_unsaved_changes()
                        .then(|| (document.terrain(), document.about(&self.view.title))),
                );
            }
            self.update_guide(queue.is_empty());
            self.publish();
        }
    }

    /// Props are placed and problems looked for once the user pauses.
    fn check_until_input(&mut self, inputs: &mpsc::Receiver<Input>) -> Option<Input> {
        const PAUSE: Duration = Duration::from_millis(120);
        let (mut wait, mut published) = (PAUSE, Instant::now());
        while self.preview.is_none()
            && (self.is_scenery_behind() || self.checker.is_behind(self.document.terrain()))
        {
            match inputs.recv_timeout(std::mem::take(&mut wait)) {
                Err(mpsc::RecvTimeoutError::Timeout) if self.is_scenery_behind() => {
                    self.scenery_of = None;
                    self.publish();
                }
                Err(mpsc::RecvTimeoutError::Timeout) => {
                    self.checker.step(&self.host, self.document.terrain())
                }
                input => return input.ok(),
            }
            if published.elapsed() > 4 * PAUSE || !self.checker.is_behind(self.document.terrain()) {
                (self.view.findings, published) = (Arc::new(self.checker.findings()), Instant::now());
                self.publish();
            }
        }
        inputs.recv().ok()
    }

    fn obey(&mut self, command: Command) {
        if !matches!(command, Command::Hold(_)) {
            (self.preview, self.view.message.element) = (None, None);
        }
        match command {
            Command::New => self.replace_with(Terrain::default(), "Untitled"),
            Command::NewLandscape => {
                self.replace_with(Terrain::default(), "Untitled");
                self.obey(Command::Run { op: "new_landscape".to_owned(), params: Default::default() });
                self.pick_up(ToolUse { op: "add_tile".to_owned(), params: Default::default() });
            }
            Command::Demo => {
                self.is_quiet.set(true);
                match self.host.run_script(&sources::built_in("assets/demo.lua"), &Terrain::default(), &[]) {
                    Ok(terrain) => self.replace_with(terrain, "Demo landscape"),
                    Err(failure) => self.say_failure("", &failure),
                }
                self.is_quiet.set(false);
            }
            Command::Open(inputs) => self.open(&inputs),
            Command::Live(script, inputs) => self.go_live(&script, &inputs),
            Command::AdjustLive(values) => self.run_live(Some(values)),
            Command::Recover(work) => self.recover(&work),
            Command::Discard(work) => self.discard(&work),
            Command::Close => self.autosave.take().into_iter().for_each(|mut autosave| autosave.follow(None)),
            Command::SaveRecording(path) => {
                if let Err(error) = self.save_recording(&path) {
                    self.say(Tone::Error, error.to_string());
                }
            }
            Command::Console(line) => self.type_line(&line),
            Command::Press(button) => self.press(&button),
            Command::Author(job) => self.author(job),
            Command::Click(key, point) => self.click(&key, point),
            Command::PickUp(tool) => self.pick_up(tool),
            Command::SavePicture(path) => self.save_picture(&path),
            Command::ClosePicture => self.document.forget_picture(),
            Command::Import(tool) => self.import(tool),
            Command::Preview(Some(tool)) => self.preview(tool),
            Command::Preview(None) => self.show(Tone::Plain, "Cancelled.".to_owned()),
            Command::Hold(tool) => {
                // Red under a new tool would read as that tool's objection.
                if tool.as_ref().map(|tool| &tool.op) != self.held.as_ref().map(|held| &held.op) {
                    self.view.message.element = None;
                }
                self.held = tool;
            }
            Command::SelectControls { controls, mode } => self.document.select_controls(controls, mode),
            Command::Save { path, replace } => {
                self.view.conflicts += u64::from(!replace && self.document.would_replace_other_work(&path));
                let saved =
                    self.document.save(&path, replace).inspect(|_| self.view.title = file_name(&path));
                self.note_place(&path, saved.is_ok());
                self.tell_of_files(saved);
            }
            Command::Export { path, only_changed } => {
                let options = ExportOptions { only_changed, ..ExportOptions::default() };
                match files::Format::of(&path) {
                    Ok(_) => self.tell_of_files(files::export(self.document.terrain(), &path, &options)),
                    Err(_) => self.start_baking(None, Some(path), options),
                }
            }
            Command::Bake(tool, path) => self.start_baking(Some(tool), Some(path), ExportOptions::default()),
            Command::CloseBake => self.view.baked = None,
            Command::Run { op, params } if self.host.op(&op).is_ok_and(|op| !op.exports.is_empty()) => {
                self.start_baking(Some(ToolUse { op, params }), None, ExportOptions::default())
            }
            Command::PointOut(element, text) => {
                self.view.message =
                    Message { tone: Tone::Warning, text, element: Some(element), failure: None }
            }
            Command::Run { op, params } => {
                let (result, timing) = Timing::of(|| self.document.run(&self.host, &op, &params));
                self.tell_of_op(&op, result, "", timing);
            }
            Command::Repeat => match self.document.repeatable() {
                Some(run) => self.obey(Command::Run { op: run.op.name.clone(), params: run.params.clone() }),
                None => self.show(Tone::Plain, "There is nothing to repeat.".to_owned()),
            },
            Command::Adjust { op, params } => {
                if let Some(run) = self.document.adjustable().filter(|run| run.op.name == op) {
                    self.view.log.take_back(&format!("{} took", run.op.label));
                    let (result, timing) = Timing::of(|| self.document.run_again(&self.host, Some(&params)));
                    result.into_iter().for_each(|result| self.tell_of_op(&op, result, "", timing));
                }
            }
            Command::Select { level, numbers, mode } => self.document.select(level, &numbers, mode),
            Command::SelectAll => self.document.select_all(),
            Command::Undo => {
                let undone = self.document.undo();
                self.follow_history();
                self.show(
                    Tone::Plain,
                    undone.map_or("There is nothing to undo.".to_owned(), |step| format!("Undid {step}.")),
                );
            }
            Command::Redo => {
                let redone = self.document.redo();
                self.follow_history();
                self.show(
                    Tone::Plain,
                    redone.map_or("There is nothing to redo.".to_owned(), |step| format!("Redid {step}.")),
                );
            }
            Command::GoTo(wanted) => {
                let (steps, done) = self.document.steps();
                (wanted..done).for_each(|_| self.obey(Command::Undo));
                (done..wanted.min(steps.len())).for_each(|_| self.obey(Command::Redo));
            }
        }
    }

    fn publish(&mut self) {
        self.update_scenery();
        self.close_stale_picture();
        self.close_stale_bake();
        let document = &self.document;
        if self.preview.is_none() {
            let (steps, done) = document.steps();
            (self.view.steps, self.view.steps_done, self.view.recording) =
                (Arc::new(steps), done, Arc::new(document.recording()));
        }
        self.shared.publish(View {
            terrain: self.preview.as_ref().unwrap_or(document.terrain()).clone(),
            path: document.path().map(Path::to_owned),
            unsaved: document.has_unsaved_changes(),
            undo: document.next_undo().map(str::to_owned),
            redo: document.next_redo().map(str::to_owned),
            last_op_failed: document.last_op_failed(),
            adjustable: document
                .adjustable()
                .map(|run| ToolUse { op: run.op.name.clone(), params: run.params.clone() }),
            ..self.view.clone()
        });
        (self.wake)();
    }
}

fn file_name(path: &Path) -> String {
    path.file_name().unwrap_or(path.as_os_str()).to_string_lossy().into_owned()
}
