//! The thread that owns the document and the Lua host. A window sends it commands, and draws the
//! last view that it published, so no op can hold up a frame.

use std::collections::VecDeque;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::{Arc, Mutex, PoisonError, mpsc};
use std::time::Instant;

use super::{Document, Watcher, remarks, wait_until_quiet};
use crate::files::{self, ExportOptions, FileError, Format, Report};
use crate::script::{
    Failure, FailureKind, Host, HostOptions, OpInfo, Outcome, Params, Progress, Remote, sources,
};
use crate::terrain::{Level, SelectMode, Terrain};
use crate::text;

#[derive(Clone, Debug, PartialEq)]
pub enum Command {
    New,
    Demo,
    Open {
        inputs: Vec<PathBuf>,
        context: Vec<PathBuf>,
    },
    Save(PathBuf),
    Export(PathBuf),
    Run {
        op: String,
        params: Params,
    },
    /// Redoes the last op with other params, if it is still this one.
    Adjust {
        op: String,
        params: Params,
    },
    Select {
        level: Level,
        numbers: Vec<u32>,
        mode: SelectMode,
    },
    SelectAll,
    Undo,
    Redo,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Tone {
    #[default]
    Plain,
    Warning,
    Error,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Message {
    pub tone: Tone,
    pub text: String,
}

/// All that a window shows.
#[derive(Clone, Default)]
pub struct View {
    pub terrain: Terrain,
    /// Goes up whenever another document is opened.
    pub generation: u64,
    pub title: String,
    pub path: Option<PathBuf>,
    /// Where the last file was opened or saved.
    pub folder: PathBuf,
    pub unsaved: bool,
    pub ops: Vec<Arc<OpInfo>>,
    /// Files that do not load.
    pub problems: Vec<Failure>,
    pub message: Message,
    /// The labels of the steps that undo and redo would take.
    pub undo: Option<String>,
    pub redo: Option<String>,
    /// The op that a change of params would redo.
    pub adjustable: Option<String>,
    /// How many commands have been dealt with.
    finished: u64,
}

enum Input {
    Command(Command),
    FilesChanged,
    Quit,
}

#[derive(Default)]
struct Shared {
    view: Mutex<Arc<View>>,
    /// Commands up to this number were cancelled.
    cancelled: AtomicU64,
    /// The last op is being redone because its code changed.
    reloading: AtomicBool,
    /// That redo was stopped by yet another change.
    overtaken: AtomicBool,
}

pub struct Worker {
    inputs: mpsc::Sender<Input>,
    shared: Arc<Shared>,
    remote: Remote,
    sent: u64,
    thread: Option<std::thread::JoinHandle<()>>,
}

impl Worker {
    /// `wake` is called whenever there is something new to draw.
    pub fn start(options: HostOptions, wake: impl Fn() + Send + 'static) -> Self {
        let (inputs, receiver) = mpsc::channel();
        let (shared, remote) = (Arc::<Shared>::default(), options.remote.clone());
        let (their_inputs, their_shared) = (inputs.clone(), shared.clone());
        let work = move || match Session::new(&options, their_inputs, their_shared.clone(), Box::new(wake)) {
            Ok(session) => session.serve(&receiver),
            Err(text) => their_shared.publish(View {
                message: Message { tone: Tone::Error, text },
                finished: u64::MAX,
                ..View::default()
            }),
        };
        let thread = std::thread::Builder::new()
            .name("document".into())
            .stack_size(crate::script::STACK_BYTES)
            .spawn(work);
        Self { inputs, shared, remote, sent: 0, thread: Some(thread.expect("the system can start a thread")) }
    }

    pub fn send(&mut self, command: Command) {
        self.sent += u64::from(self.inputs.send(Input::Command(command)).is_ok());
    }

    pub fn view(&self) -> Arc<View> {
        self.shared.view.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }

    /// Whether a view that is newer than `view` is on its way.
    pub fn is_ahead_of(&self, view: &View) -> bool {
        view.finished < self.sent || self.shared.reloading.load(Ordering::SeqCst)
    }

    pub fn progress(&self) -> Option<Progress> {
        self.remote.progress()
    }

    /// Stops the op that is running, and drops those that wait.
    pub fn cancel(&self) {
        self.shared.cancelled.store(self.sent, Ordering::SeqCst);
        self.remote.stop();
    }
}

/// Waits, so that a save in progress is finished.
impl Drop for Worker {
    fn drop(&mut self) {
        let _ = self.inputs.send(Input::Quit);
        while self.thread.as_ref().is_some_and(|thread| !thread.is_finished()) {
            self.cancel();
            std::thread::sleep(std::time::Duration::from_millis(2));
        }
    }
}

impl Shared {
    fn publish(&self, view: View) {
        *self.view.lock().unwrap_or_else(PoisonError::into_inner) = Arc::new(view);
    }
}

struct Session {
    host: Host,
    document: Document,
    watcher: Watcher,
    shared: Arc<Shared>,
    wake: Box<dyn Fn()>,
    view: View,
}

impl Session {
    fn new(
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
            let _ = inputs.send(Input::FilesChanged);
        });
        let watcher = watcher.map_err(|error| format!("cannot watch for changes to ops: {error}"))?;
        let host = Host::new(options).map_err(|failure| failure.to_string())?;
        let view = View { title: "Untitled".to_owned(), ..View::default() };
        Ok(Self { host, document: Document::default(), watcher, shared, wake, view })
    }

    fn serve(mut self, inputs: &mpsc::Receiver<Input>) {
        let mut queue = VecDeque::from([Input::FilesChanged]);
        while let Some(input) = queue.pop_front().or_else(|| inputs.recv().ok()) {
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
                    let is_op = matches!(command, Command::Run { .. } | Command::Adjust { .. });
                    let cancelled =
                        is_op && self.view.finished <= self.shared.cancelled.load(Ordering::SeqCst);
                    let replaced = matches!(
                        (&command, queue.front()),
                        (Command::Adjust { .. }, Some(Input::Command(Command::Adjust { .. })))
                    );
                    if !cancelled && !replaced {
                        self.obey(command);
                    }
                }
            }
            self.publish();
        }
    }

    fn obey(&mut self, command: Command) {
        let start = Instant::now();
        match command {
            Command::New => self.replace(Terrain::default(), "Untitled", None),
            Command::Demo => {
                match self.host.run_script(&sources::built_in("assets/demo.lua"), &Terrain::default(), &[]) {
                    Ok(terrain) => self.replace(terrain, "Demo landscape", None),
                    Err(failure) => self.say(Tone::Error, failure.to_string()),
                }
            }
            Command::Open { inputs, context } => self.open(&inputs, &context),
            Command::Save(path) => {
                let saved = self.document.save(&path).inspect(|_| self.view.title = file_name(&path));
                self.view.folder = path.parent().map(Path::to_owned).unwrap_or_default();
                self.tell_of_files(saved);
            }
            Command::Export(path) => {
                self.tell_of_files(files::export(self.document.terrain(), &path, &ExportOptions::default()))
            }
            Command::Run { op, params } => {
                let result = self.document.run(&self.host, &op, &params);
                self.tell_of_op(result, "", start);
            }
            Command::Adjust { op, params } => {
                if self.document.adjustable().is_some_and(|run| run.op.name == op)
                    && let Some(result) = self.document.run_again(&self.host, Some(&params))
                {
                    self.tell_of_op(result, "", start);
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

    fn open(&mut self, inputs: &[PathBuf], context: &[PathBuf]) {
        let opened = match files::open(inputs, context) {
            Ok(opened) => opened,
            Err(error) => return self.say(Tone::Error, error.to_string()),
        };
        let title = if let [one] = inputs { file_name(one) } else { text::count(inputs.len(), "file") };
        let own_file = opened.files.first().filter(|file| {
            opened.files.len() + opened.context.len() == 1 && Format::of(file) == Ok(Format::Drum)
        });
        let patches = text::count(opened.terrain.patches.len(), "patch");
        self.replace(opened.terrain, &title, own_file.cloned());
        self.view.folder =
            inputs.first().and_then(|input| input.parent()).map(Path::to_owned).unwrap_or_default();
        match opened.problems.as_slice() {
            [] => self.say(Tone::Plain, format!("Opened {title}: {patches}.")),
            [first, ..] => self.say(
                Tone::Warning,
                format!("Opened with {}. {first}", text::count(opened.problems.len(), "problem")),
            ),
        }
    }

    fn replace(&mut self, terrain: Terrain, title: &str, path: Option<PathBuf>) {
        self.document = Document::new(terrain, path);
        self.view = View {
            title: title.to_owned(),
            generation: self.view.generation + 1,
            message: Message::default(),
            ..self.view.clone()
        };
    }

    fn reload(&mut self) {
        let start = Instant::now();
        let mut reloaded = self.host.refresh().reloaded;
        match self.watcher.watch(self.host.folders_to_watch()) {
            Ok(true) => reloaded.extend(self.host.refresh().reloaded),
            Ok(false) => {}
            Err(error) => self.say(Tone::Error, format!("Ops will not reload when they are saved: {error}")),
        }
        (self.view.ops, self.view.problems) = (self.host.ops(), self.host.problems());
        if self.shared.overtaken.swap(false, Ordering::SeqCst) || self.document.last_run_used(&reloaded) {
            self.shared.reloading.store(true, Ordering::SeqCst);
            self.publish();
            if let Some(result) = self.document.run_again(&self.host, None) {
                self.tell_of_op(result, "Reloaded. ", start);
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

    fn tell_of_op(&mut self, result: Result<Outcome, Failure>, lead: &str, start: Instant) {
        let op = self.document.last_run().map(|run| run.op.clone());
        match (result, op) {
            (Ok(outcome), Some(op)) => {
                let timed =
                    format!("{} took {:.0} ms.", op.label, (start.elapsed().as_secs_f64() * 1e3).ceil());
                let said: Vec<String> =
                    outcome.changed.then_some(timed).into_iter().chain(remarks(&op, &outcome)).collect();
                self.say(Tone::Plain, format!("{lead}{}", said.join(" ")));
            }
            (Err(failure), Some(op)) if failure.kind == FailureKind::Refused => {
                self.say(Tone::Warning, format!("{}: {failure}", op.label))
            }
            (Err(failure), _) => self.say(Tone::Error, failure.detailed()),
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
        self.view.message = Message { tone, text };
    }

    fn publish(&self) {
        let document = &self.document;
        self.shared.publish(View {
            terrain: document.terrain().clone(),
            path: document.path().map(Path::to_owned),
            unsaved: document.has_unsaved_changes(),
            undo: document.next_undo().map(|op| op.label.clone()),
            redo: document.next_redo().map(|op| op.label.clone()),
            adjustable: document.adjustable().map(|run| run.op.name.clone()),
            ..self.view.clone()
        });
        (self.wake)();
    }
}

fn file_name(path: &Path) -> String {
    path.file_name().unwrap_or(path.as_os_str()).to_string_lossy().into_owned()
}
