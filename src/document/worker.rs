//! The thread that owns the document and the Lua host. A window sends it commands, and draws the
//! last view that it published, so no op can hold up a frame.

use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::{Arc, Mutex, PoisonError, mpsc};

use super::session::Session;
use super::{Command, Message, Tone, View};
use crate::script::{HostOptions, Progress, Remote};
use crate::workshop::Home;

pub(super) enum Input {
    Command(Command),
    FilesChanged(Vec<PathBuf>),
    Baked(Box<Result<super::session::Done, crate::script::Failure>>),
    Quit,
}

#[derive(Default)]
pub(super) struct Shared {
    view: Mutex<Arc<View>>,
    /// Commands up to this number were cancelled.
    pub cancelled: AtomicU64,
    /// The last op is being redone because its code changed.
    pub reloading: AtomicBool,
    /// That redo was stopped by yet another change.
    pub overtaken: AtomicBool,
    /// Code has changed since it was last read.
    pub stale: AtomicBool,
    /// An op's overlay or panel is running.
    pub guiding: AtomicBool,
    pub autosave_error: Mutex<Option<String>>,
}

pub struct Worker {
    inputs: mpsc::Sender<Input>,
    shared: Arc<Shared>,
    remote: Remote,
    sent: u64,
    thread: Option<std::thread::JoinHandle<()>>,
}

impl Worker {
    /// `wake` is called whenever there is something new to draw. With no `home` there is no autosave.
    pub fn start(options: HostOptions, home: Option<Home>, wake: impl Fn() + Send + Sync + 'static) -> Self {
        let (inputs, receiver) = mpsc::channel();
        let (shared, remote) = (Arc::<Shared>::default(), options.remote.clone());
        let (their_inputs, their_shared) = (inputs.clone(), shared.clone());
        let work =
            move || match Session::new(options, home, their_inputs, their_shared.clone(), Arc::new(wake)) {
                Ok(session) => session.serve(&receiver),
                Err(text) => their_shared.publish(View {
                    message: Message { tone: Tone::Error, text, ..Message::default() },
                    finished: u64::MAX,
                    ..View::default()
                }),
            };
        let thread = crate::threads::spawn("document", work);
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

    pub fn autosave_error(&self) -> Option<String> {
        self.shared.autosave_error.lock().unwrap_or_else(PoisonError::into_inner).clone()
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
    pub fn publish(&self, view: View) {
        *self.view.lock().unwrap_or_else(PoisonError::into_inner) = Arc::new(view);
    }
}
