//! The worker thread's side: it obeys commands, reloads files and publishes views.

mod authoring;
mod live;
mod opening;
mod reloading;

use std::cell::Cell;
use std::collections::{BTreeSet, VecDeque};
use std::mem::discriminant;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::atomic::Ordering;
use std::sync::{Arc, PoisonError, mpsc};
use std::time::{Duration, Instant};

use super::checker::{Checker, STUCK};
use super::recovery::Autosave;
use super::worker::{Input, Shared};
use super::{
    Command, Document, Log, Message, Recoverable, Tone, ToolUse, View, Watcher, remarks, wait_until_quiet,
};
use crate::files::{self, ExportOptions, FileError, Report};
use crate::script::{
    CONSOLE, Console, Event, Failure, FailureKind, GizmoKind, Host, HostOptions, Outcome, PanelAction,
    Purpose, Timing, sources,
};
use crate::terrain::{SelectMode, Terrain};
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
    checker: Checker,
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
        let (theirs, remote) = (shared.clone(), options.remote.clone());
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
            checker: Checker::default(),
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

    /// Problems are looked for once the user pauses.
    fn check_until_input(&mut self, inputs: &mpsc::Receiver<Input>) -> Option<Input> {
        const PAUSE: Duration = Duration::from_millis(120);
        let (mut wait, mut published) = (PAUSE, Instant::now());
        while self.preview.is_none() && self.checker.is_behind(self.document.terrain()) {
            match inputs.recv_timeout(std::mem::take(&mut wait)) {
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

    /// While more commands wait, the old guide will do.
    fn update_guide(&mut self, is_due: bool) {
        let Some(ToolUse { op, params }) = self.held.clone() else {
            return (self.view.guide, self.view.objection) = Default::default();
        };
        // One that had to be stopped would only hang again, until its file is mended.
        let was_stopped = self.view.guide.op == op
            && self.view.guide.failures.iter().any(|failure| failure.kind == FailureKind::Stopped);
        if !is_due || was_stopped {
            return;
        }
        let terrain = self.preview.as_ref().unwrap_or(self.document.terrain());
        let Ok(info) = self.host.op(&op) else { return };
        let last = self.document.adjustable().filter(|run| run.op.name == op);
        // Over its own result, an overlay would show a second run.
        let with_overlay = match info.gizmo.as_ref().filter(|gizmo| gizmo.kind.follows_pointer()) {
            // A place that has a default must not be shown there while the pointer is off the ground.
            Some(gizmo) => {
                gizmo.kind != GizmoKind::Point
                    || params.contains_key(&gizmo.params[0])
                    || info
                        .params
                        .iter()
                        .any(|param| param.name == gizmo.params[0] && param.default.is_none())
            }
            None => info.purpose != Purpose::Edit || self.preview.is_none() && last.is_none(),
        };
        let dials = last
            .map(|run| (&run.before, &run.params))
            .or((!info.is_drawn()).then_some((self.document.terrain(), &params)));
        let start = Instant::now();
        self.shared.guiding.store(true, Ordering::SeqCst);
        let mut guide = self.host.guide(&op, (terrain, &params), dials, with_overlay);
        self.shared.guiding.store(false, Ordering::SeqCst);
        guide.failures.retain(|failure| failure.kind != FailureKind::Stopped || start.elapsed() > STUCK);
        let objection = guide.overlay.is_preview.then(|| self.host.run_op(&op, terrain, &params).err());
        self.view.objection = objection.flatten().map(|failure| failure.message);
        for failure in guide.failures.iter().filter(|failure| !self.view.guide.failures.contains(failure)) {
            self.log_failure("", failure);
        }
        self.view.guide = Arc::new(guide);
    }

    fn preview(&mut self, ToolUse { op, params }: ToolUse) {
        match self.host.run_op(&op, self.document.terrain(), &params) {
            Ok(outcome) => {
                self.show(Tone::Plain, outcome.reports.join(" "));
                self.preview = Some(outcome.terrain);
            }
            Err(failure) => self.complain(&op, &failure),
        }
    }

    fn press(&mut self, button: &str) {
        let Some(mut held) = self.held.clone() else { return };
        let actions = match self.host.panel(&held.op, self.document.terrain(), &held.params, Some(button)) {
            Ok(panel) => panel.map(|(_, actions)| actions).unwrap_or_default(),
            Err(failure) => return self.complain(&held.op, &failure),
        };
        let mut values = Vec::new();
        for action in actions {
            let command = match action {
                PanelAction::Set(params) => {
                    held.params.extend(params.clone());
                    values.push(ToolUse { op: held.op.clone(), params });
                    if self.host.op(&held.op).is_ok_and(|op| op.is_drawn()) {
                        continue;
                    }
                    Command::Adjust { op: held.op.clone(), params: held.params.clone() }
                }
                PanelAction::Run(op, params) => Command::Run { op, params },
                PanelAction::Apply => held.clone().into(),
                PanelAction::Select(level, numbers) => {
                    Command::Select { level, numbers, mode: SelectMode::Replace }
                }
            };
            self.obey(command);
        }
        (self.view.panel_values, self.held) = (Arc::new(values), Some(held));
    }

    fn complain(&mut self, op: &str, failure: &Failure) {
        match (failure.kind, self.host.op(op)) {
            (FailureKind::Refused, Ok(op)) => {
                self.say(Tone::Warning, format!("{}: {}", op.label, failure.as_refusal_of(&op)))
            }
            _ => self.say_failure("", failure),
        }
        self.view.message.element = failure.element;
    }

    fn obey(&mut self, command: Command) {
        if !matches!(command, Command::Hold(_)) {
            (self.preview, self.view.message.element) = (None, None);
        }
        match command {
            Command::New => self.replace_with(Terrain::default(), "Untitled"),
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
                self.tell_of_files(files::export(self.document.terrain(), &path, &options))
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

    fn tell_of_op(&mut self, name: &str, result: Result<Outcome, Failure>, lead: &str, timing: Timing) {
        match (result, self.host.op(name)) {
            (Ok(outcome), Ok(op)) => {
                let timed = (outcome.changed || op.purpose == Purpose::Report)
                    .then(|| format!("{} took {timing}.", op.label));
                let said: Vec<String> = timed.into_iter().chain(remarks(&op, &outcome)).collect();
                self.say(Tone::Plain, format!("{lead}{}", said.join(" ")));
                self.view.panel_values = Arc::new(
                    outcome.presets.into_iter().map(|(op, params)| ToolUse { op, params }).collect(),
                );
                self.view.offer = outcome.offer.map(|(op, params)| ToolUse { op, params });
            }
            (Err(failure), _) => self.complain(name, &failure),
            (Ok(_), Err(_)) => {}
        }
    }

    fn tell_of_files(&mut self, result: Result<Report, FileError>) {
        match result {
            Ok(report) => self.say(Tone::Plain, format!("{}. {}", report.summary(), report.notes.join(" "))),
            Err(error) => self.say(Tone::Error, error.to_string()),
        }
    }

    /// In the status line and the console.
    fn say(&mut self, tone: Tone, text: String) {
        if !text.is_empty() && (tone == Tone::Plain || text != self.view.message.text) {
            self.view.log.add(tone, &text, None);
        }
        self.show(tone, text);
    }

    /// In the status line alone.
    fn show(&mut self, tone: Tone, text: String) {
        (self.view.message, self.view.offer) = (Message { tone, text, ..Message::default() }, None);
    }

    fn say_failure(&mut self, lead: &str, failure: &Failure) {
        let text = format!("{lead}{}", failure.detailed());
        // A drag previews many times, and would fail as often.
        if text != self.view.message.text
            || self.view.log.lines().back().is_none_or(|line| line.tone != Tone::Error)
        {
            self.log_failure(lead, failure);
        }
        self.show(Tone::Error, text);
        self.view.message.failure = Some(failure.clone().with_excerpt())
            .filter(|failure| failure.kind == FailureKind::Error && failure.excerpt.is_some());
    }

    fn log_failure(&self, lead: &str, failure: &Failure) {
        let (log, place) = (&self.view.log, failure.place.as_ref().filter(|place| place.file != CONSOLE));
        log.add(
            Tone::Error,
            &format!("{lead}{}", place.map_or(failure.message.clone(), |_| failure.to_string())),
            place,
        );
        place
            .and_then(|place| place.excerpt())
            .iter()
            .for_each(|line| log.add(Tone::Error, &format!("    {line}"), place));
        for caller in
            failure.traceback.iter().filter(|&caller| Some(caller) != place && caller.file != CONSOLE)
        {
            log.add(Tone::Error, &format!("    through {caller}"), Some(caller));
        }
    }

    fn publish(&mut self) {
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
