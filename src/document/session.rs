//! The worker thread's side: it obeys commands, reloads files and publishes views.

use std::collections::VecDeque;
use std::mem::discriminant;
use std::path::{Path, PathBuf};
use std::sync::atomic::Ordering;
use std::sync::{Arc, mpsc};
use std::time::{Duration, Instant};

use super::checker::Checker;
use super::worker::{Input, Shared};
use super::{Command, Document, Message, Tone, ToolUse, View, Watcher, remarks, wait_until_quiet};
use crate::files::{self, ExportOptions, FileError, Format, Report};
use crate::script::{
    Failure, FailureKind, Guide, Host, HostOptions, OPENS_ALONE, OpInfo, Outcome, ParamKind, importer,
    sources,
};
use crate::terrain::Terrain;
use crate::text;

pub(super) struct Session {
    host: Host,
    document: Document,
    watcher: Watcher,
    shared: Arc<Shared>,
    wake: Box<dyn Fn()>,
    view: View,
    preview: Option<Terrain>,
    held: Option<ToolUse>,
    checker: Checker,
}

impl Session {
    pub fn new(
        options: &HostOptions,
        inputs: mpsc::Sender<Input>,
        shared: Arc<Shared>,
        wake: Box<dyn Fn()>,
    ) -> Result<Self, String> {
        let (theirs, remote) = (shared.clone(), options.remote.clone());
        let watcher = Watcher::new(move |is_lua| {
            // Saving a fix must get an op out of the endless loop that the last save put in.
            if is_lua && theirs.reloading.load(Ordering::SeqCst) {
                theirs.overtaken.store(true, Ordering::SeqCst);
                remote.stop();
            }
            theirs.stale.fetch_or(is_lua, Ordering::SeqCst);
            let _ = inputs.send(Input::FilesChanged);
        });
        let watcher = watcher.map_err(|error| format!("cannot watch for changes to ops: {error}"))?;
        let host = Host::new(options).map_err(|failure| failure.to_string())?;
        let view = View { title: "Untitled".to_owned(), ..View::default() };
        Ok(Self {
            host,
            document: Document::default(),
            watcher,
            shared,
            wake,
            view,
            preview: None,
            held: None,
            checker: Checker::default(),
        })
    }

    pub fn serve(mut self, inputs: &mpsc::Receiver<Input>) {
        let mut queue = VecDeque::from([Input::FilesChanged]);
        while let Some(input) = queue.pop_front().or_else(|| self.check_until_input(inputs)) {
            queue.extend(inputs.try_iter());
            match input {
                Input::Quit => return,
                Input::FilesChanged => {
                    queue.extend(wait_until_quiet(inputs));
                    queue.retain(|input| !matches!(input, Input::FilesChanged));
                    self.reload();
                }
                Input::Command(command) => {
                    self.view.finished += 1;
                    let is_op = matches!(
                        command,
                        Command::Run { .. } | Command::Adjust { .. } | Command::Preview(Some(_))
                    );
                    let cancelled =
                        is_op && self.view.finished <= self.shared.cancelled.load(Ordering::SeqCst);
                    let can_be_replaced =
                        matches!(command, Command::Adjust { .. } | Command::Preview(_) | Command::Hold(_));
                    let replaced = can_be_replaced
                        && queue
                            .iter()
                            .map_while(|next| match next {
                                Input::Command(
                                    next @ (Command::Adjust { .. } | Command::Preview(_) | Command::Hold(_)),
                                ) => Some(next),
                                _ => None,
                            })
                            .any(|next| discriminant(next) == discriminant(&command));
                    if !cancelled && !replaced {
                        self.obey(command);
                    }
                }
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
        if !is_due {
            return;
        }
        let terrain = self.preview.as_ref().unwrap_or(self.document.terrain());
        let follows_pointer =
            |op: Arc<OpInfo>| op.gizmo.as_ref().is_some_and(|gizmo| gizmo.kind.follows_pointer());
        // Over its own result, an overlay would show a second run.
        let with_overlay = self.host.op(&op).is_ok_and(follows_pointer)
            || self.preview.is_none() && self.document.adjustable().is_none_or(|run| run.op.name != op);
        let guide = self.host.guide(&op, terrain, &params, with_overlay);
        let has_lines = guide.as_ref().is_ok_and(|guide| guide.is_preview);
        self.view.objection = has_lines
            .then(|| self.host.run_op(&op, terrain, &params).err())
            .flatten()
            .map(|failure| failure.message);
        self.view.guide = Arc::new(guide.unwrap_or_else(|failure| {
            if failure.place.is_some() {
                self.say(Tone::Error, failure.detailed());
            }
            Guide::default()
        }));
    }

    fn preview(&mut self, ToolUse { op, params }: ToolUse) {
        match self.host.run_op(&op, self.document.terrain(), &params) {
            Ok(outcome) => {
                self.say(Tone::Plain, outcome.reports.join(" "));
                self.preview = Some(outcome.terrain);
            }
            Err(failure) => self.complain(&op, &failure),
        }
    }

    fn complain(&mut self, op: &str, failure: &Failure) {
        match (failure.kind, self.host.op(op)) {
            (FailureKind::Refused, Ok(op)) => {
                self.say(Tone::Warning, format!("{}: {}", op.label, failure.as_refusal_of(&op)))
            }
            _ => self.say(Tone::Error, failure.detailed()),
        }
        self.view.message.element = failure.element;
    }

    fn obey(&mut self, command: Command) {
        let start = Instant::now();
        if !matches!(command, Command::Hold(_)) {
            (self.preview, self.view.message.element) = (None, None);
        }
        match command {
            Command::New => self.replace(Terrain::default(), "Untitled", None),
            Command::Demo => {
                match self.host.run_script(&sources::built_in("assets/demo.lua"), &Terrain::default(), &[]) {
                    Ok(terrain) => self.replace(terrain, "Demo landscape", None),
                    Err(failure) => self.say(Tone::Error, failure.to_string()),
                }
            }
            Command::Open { inputs, context, bank } => self.open(&inputs, &context, bank.as_deref()),
            Command::Import(tool) => self.import(tool),
            Command::Preview(Some(tool)) => self.preview(tool),
            Command::Preview(None) => self.say(Tone::Plain, "Cancelled.".to_owned()),
            Command::Hold(tool) => {
                // Red under a new tool would read as that tool's objection.
                if tool.as_ref().map(|tool| &tool.op) != self.held.as_ref().map(|held| &held.op) {
                    self.view.message.element = None;
                }
                self.held = tool;
            }
            Command::SelectControls { controls, mode } => {
                self.document.change_workspace(|terrain| terrain.select_controls(controls, mode))
            }
            Command::Save { path, replace } => {
                let saved =
                    self.document.save(&path, replace).inspect(|_| self.view.title = file_name(&path));
                self.view.folder = path.parent().map(Path::to_owned).unwrap_or_default();
                self.tell_of_files(saved);
            }
            Command::Export { path, only_changed } => {
                let options = ExportOptions { only_changed, ..ExportOptions::default() };
                self.tell_of_files(files::export(self.document.terrain(), &path, &options))
            }
            Command::PointOut(element, text) => {
                self.view.message = Message { tone: Tone::Warning, text, element: Some(element) }
            }
            Command::Run { op, params } => {
                let result = self.document.run(&self.host, &op, &params);
                self.tell_of_op(&op, result, "", start);
            }
            Command::Adjust { op, params } => {
                if self.document.adjustable().is_some_and(|run| run.op.name == op)
                    && let Some(result) = self.document.run_again(&self.host, Some(&params))
                {
                    self.tell_of_op(&op, result, "", start);
                }
            }
            Command::Select { level, numbers, mode } => {
                self.document.change_workspace(|terrain| terrain.select(level, numbers, mode))
            }
            Command::SelectAll => {
                self.document.change_workspace(|terrain| terrain.select_all(terrain.workspace.level))
            }
            Command::Undo => {
                let text = self
                    .document
                    .undo()
                    .map_or("There is nothing to undo.".to_owned(), |op| format!("Undid {}.", op.label));
                self.say(Tone::Plain, text);
            }
            Command::Redo => {
                let text = self
                    .document
                    .redo()
                    .map_or("There is nothing to redo.".to_owned(), |op| format!("Redid {}.", op.label));
                self.say(Tone::Plain, text);
            }
        }
    }

    fn open(&mut self, inputs: &[PathBuf], context: &[PathBuf], bank: Option<&Path>) {
        let ops = self.host.ops();
        if let Some((file, (op, params))) = inputs.iter().find_map(|file| Some((file, importer(&ops, file)?)))
        {
            return match inputs.len() + context.len() {
                1 => self.import(ToolUse { op: op.name.clone(), params }),
                _ => self.say(Tone::Error, FileError::new(file, OPENS_ALONE).to_string()),
            };
        }
        let with_bank =
            |mut opened: files::Opened| bank.map_or(Ok(()), |bank| opened.use_bank(bank)).map(|()| opened);
        let opened = match files::open(inputs, context).and_then(with_bank) {
            Ok(opened) => opened,
            Err(error) => return self.say(Tone::Error, error.to_string()),
        };
        let title = match inputs {
            [] => "Untitled".to_owned(),
            [one] => file_name(one),
            _ => text::count(inputs.len(), "file"),
        };
        let own_file = opened.files.first().filter(|file| {
            opened.files.len() + opened.context.len() == 1 && Format::of(file) == Ok(Format::Drum)
        });
        let patches = text::count(opened.terrain.patches.len(), "patch");
        let bank_warning = opened.bank_warning();
        self.replace(opened.terrain, &title, own_file.cloned());
        self.checker = Checker::new(opened.problems.iter().map(FileError::to_string).collect());
        self.view.folder =
            inputs.first().and_then(|input| input.parent()).map(Path::to_owned).unwrap_or_default();
        match opened.problems.as_slice() {
            [] if let Some(warning) = bank_warning => self.say(Tone::Warning, warning),
            [] => self.say(Tone::Plain, format!("Opened {title}: {patches}.")),
            [first, ..] => self.say(
                Tone::Warning,
                format!("Opened with {}. {first}", text::count(opened.problems.len(), "problem")),
            ),
        }
    }

    /// It is the first step of a new document, so that its params can still be changed. If it refuses,
    /// what was open stays, unless that is nothing.
    fn import(&mut self, tool: ToolUse) {
        let (start, mut document) = (Instant::now(), Document::default());
        let result = document.run(&self.host, &tool.op, &tool.params);
        if result.is_ok() || self.document.terrain().patches.is_empty() {
            let op = self.host.op(&tool.op).ok();
            let param = op.iter().flat_map(|op| &op.params).find(|param| param.kind == ParamKind::Image);
            let file = PathBuf::from(
                param
                    .and_then(|param| tool.params.get(&param.name))
                    .map(ToString::to_string)
                    .unwrap_or_default(),
            );
            self.replace(Terrain::default(), &file_name(&file), None);
            self.view.folder = file.parent().map(Path::to_owned).unwrap_or_default();
            (self.document, self.view.imported_by) = (document, Some(tool.clone()));
        }
        self.tell_of_op(&tool.op, result, "", start);
    }

    fn replace(&mut self, terrain: Terrain, title: &str, path: Option<PathBuf>) {
        (self.document, self.checker) = (Document::new(terrain, path), Checker::default());
        self.view = View {
            title: title.to_owned(),
            generation: self.view.generation + 1,
            message: Message::default(),
            offer: None,
            imported_by: None,
            findings: Arc::default(),
            ..self.view.clone()
        };
    }

    fn reload(&mut self) {
        let start = Instant::now();
        self.shared.stale.store(false, Ordering::SeqCst);
        let mut reloaded = self.host.refresh().reloaded;
        match self.watcher.watch(self.host.folders_to_watch()) {
            Ok(true) => reloaded.extend(self.host.refresh().reloaded),
            Ok(false) => {}
            Err(error) => self.say(Tone::Error, format!("Ops will not reload when they are saved: {error}")),
        }
        if !reloaded.is_empty() || self.host.ops() != self.view.ops {
            self.checker.start_again();
        }
        let problems = self.host.problems();
        if let Some(new) = problems.iter().find(|problem| !self.view.problems.contains(problem)) {
            self.say(Tone::Error, format!("Not loaded: {new}"));
        }
        (self.view.ops, self.view.problems) = (self.host.ops(), problems);
        if self.shared.overtaken.swap(false, Ordering::SeqCst) || self.document.last_run_used(&reloaded) {
            self.shared.reloading.store(true, Ordering::SeqCst);
            self.publish();
            if self.shared.stale.load(Ordering::SeqCst) {
                // The next reload is on its way, and will redo it with the newest code.
                self.shared.overtaken.store(true, Ordering::SeqCst);
            } else if let Some(name) = self.document.last_run().map(|run| run.op.name.clone())
                && let Some(result) = self.document.run_again(&self.host, None)
            {
                self.tell_of_op(&name, result, "Reloaded. ", start);
            }
            self.publish();
            self.shared.reloading.store(false, Ordering::SeqCst);
        } else if !reloaded.is_empty() {
            self.say(
                Tone::Plain,
                format!("Loaded {}.", text::list(reloaded.iter().map(|file| file_name(file)))),
            );
        }
    }

    fn tell_of_op(&mut self, name: &str, result: Result<Outcome, Failure>, lead: &str, start: Instant) {
        let op = self.host.op(name).ok();
        match (result, op) {
            (Ok(outcome), Some(op)) => {
                let timed =
                    format!("{} took {:.0} ms.", op.label, (start.elapsed().as_secs_f64() * 1e3).ceil());
                let said: Vec<String> =
                    outcome.changed.then_some(timed).into_iter().chain(remarks(&op, &outcome)).collect();
                self.say(Tone::Plain, format!("{lead}{}", said.join(" ")));
                self.view.presets = Arc::new(
                    outcome.presets.into_iter().map(|(op, params)| ToolUse { op, params }).collect(),
                );
                self.view.offer = outcome.offer.map(|(op, params)| ToolUse { op, params });
            }
            (Err(failure), _) => self.complain(name, &failure),
            (Ok(_), None) => {}
        }
    }

    fn tell_of_files(&mut self, result: Result<Report, FileError>) {
        match result {
            Ok(report) => self.say(Tone::Plain, format!("{}. {}", report.summary(), report.notes.join(" "))),
            Err(error) => self.say(Tone::Error, error.to_string()),
        }
    }

    fn say(&mut self, tone: Tone, text: String) {
        (self.view.message, self.view.offer) = (Message { tone, text, element: None }, None);
    }

    fn publish(&self) {
        let document = &self.document;
        self.shared.publish(View {
            terrain: self.preview.as_ref().unwrap_or(document.terrain()).clone(),
            path: document.path().map(Path::to_owned),
            unsaved: document.has_unsaved_changes(),
            undo: document.next_undo().map(|op| op.label.clone()),
            redo: document.next_redo().map(|op| op.label.clone()),
            last_op_failed: document.last_op_failed(),
            adjustable: document.adjustable().map(|run| run.op.name.clone()),
            ..self.view.clone()
        });
        (self.wake)();
    }
}

fn file_name(path: &Path) -> String {
    path.file_name().unwrap_or(path.as_os_str()).to_string_lossy().into_owned()
}
