//! Autosave, and finding what an editor that died has left.
//!
//! Each editor has a folder of its own, with a file that it keeps locked. The system lets go of the lock
//! however the process ends, so a folder that can be locked belongs to no one.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant, SystemTime};

use serde::{Deserialize, Serialize};

use crate::files::{self, ExportOptions, FileError, Stamp};
use crate::terrain::Terrain;

const DELAY: Duration = Duration::from_secs(1);
/// Between writes it rests this many times as long as the last one took.
const REST: u32 = 10;
const WORK: &str = "work.drum";
const ABOUT: &str = "about.json";
const LOCK: &str = "lock";

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct About {
    pub title: String,
    /// The document's own file, and how that was when it was opened or last saved.
    pub path: Option<PathBuf>,
    pub stamp: Option<Stamp>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Recoverable {
    pub folder: PathBuf,
    pub about: About,
    pub written: SystemTime,
}

impl Recoverable {
    /// Newest first.
    pub(super) fn all(root: &Path) -> Vec<Self> {
        let read = |folder: PathBuf| {
            let (_, written) = files::stamp(&folder.join(WORK))?;
            File::options().write(true).open(folder.join(LOCK)).ok()?.try_lock().ok()?;
            let about =
                std::fs::read(folder.join(ABOUT)).ok().and_then(|bytes| serde_json::from_slice(&bytes).ok());
            Some(Self {
                about: about.unwrap_or(About { title: "Untitled".to_owned(), ..About::default() }),
                folder,
                written,
            })
        };
        let mut all: Vec<Self> =
            root.read_dir().into_iter().flatten().flatten().filter_map(|entry| read(entry.path())).collect();
        all.sort_by_key(|work| std::cmp::Reverse(work.written));
        all
    }

    pub fn file(&self) -> PathBuf {
        self.folder.join(WORK)
    }
}

enum Job {
    Keep(Box<(Terrain, About)>),
    /// This folder holds the work, and is to go once ours does.
    Inherit(PathBuf),
    Clear,
}

pub(super) struct Autosave {
    jobs: Option<mpsc::Sender<Job>>,
    thread: Option<std::thread::JoinHandle<()>>,
    kept: Option<(Terrain, About)>,
}

impl Autosave {
    /// `tell` hears how each write went.
    pub fn start(root: PathBuf, tell: impl Fn(Result<(), FileError>) + Send + 'static) -> Self {
        let (jobs, waiting) = mpsc::channel();
        let thread = std::thread::spawn(move || {
            Writer { root, own: None, inherited: Vec::new() }.serve(&waiting, tell)
        });
        Self { jobs: Some(jobs), thread: Some(thread), kept: None }
    }

    /// With `None`, there is no unsaved work.
    pub fn follow(&mut self, work: Option<(&Terrain, About)>) {
        match (work, &self.kept) {
            (None, None) => {}
            (Some((terrain, about)), Some(kept)) if about == kept.1 && terrain.same_data(&kept.0) => {}
            (work, _) => {
                self.kept = work.map(|(terrain, about)| (terrain.clone(), about));
                self.send(self.kept.clone().map(Box::new).map_or(Job::Clear, Job::Keep));
            }
        }
    }

    pub fn inherit(&self, folder: PathBuf) {
        self.send(Job::Inherit(folder));
    }

    fn send(&self, job: Job) {
        self.jobs.as_ref().map(|jobs| jobs.send(job));
    }
}

/// What waits is written first.
impl Drop for Autosave {
    fn drop(&mut self) {
        self.jobs = None;
        self.thread.take().map(std::thread::JoinHandle::join);
    }
}

struct Writer {
    root: PathBuf,
    own: Option<(PathBuf, File)>,
    inherited: Vec<PathBuf>,
}

impl Writer {
    fn serve(mut self, jobs: &mpsc::Receiver<Job>, tell: impl Fn(Result<(), FileError>)) {
        let (mut waiting, mut due) = (None, Instant::now());
        loop {
            let patience =
                if waiting.is_some() { due.saturating_duration_since(Instant::now()) } else { Duration::MAX };
            match jobs.recv_timeout(patience) {
                Ok(Job::Keep(work)) => {
                    if waiting.replace(work).is_none() {
                        due = due.max(Instant::now() + DELAY);
                    }
                }
                Ok(Job::Inherit(folder)) => self.inherited.push(folder),
                Ok(Job::Clear) => {
                    waiting = None;
                    self.inherited.extend(self.own.take().map(|(folder, _lock)| folder));
                    self.drop_inherited();
                    tell(Ok(()));
                }
                Err(why) => {
                    let start = Instant::now();
                    waiting.take().into_iter().for_each(|work| tell(self.write(&work.0, &work.1)));
                    due = Instant::now() + start.elapsed() * REST;
                    if why == RecvTimeoutError::Disconnected {
                        return;
                    }
                }
            }
        }
    }

    fn write(&mut self, terrain: &Terrain, about: &About) -> Result<(), FileError> {
        let claim = || -> std::io::Result<(PathBuf, File)> {
            std::fs::create_dir_all(&self.root)?;
            let folder = tempfile::Builder::new().prefix("work-").tempdir_in(&self.root)?.keep();
            let lock = File::create(folder.join(LOCK))?;
            lock.lock().map(|()| (folder, lock))
        };
        let own =
            self.own.take().map_or_else(claim, Ok).map_err(|error| FileError::new(&self.root, error))?;
        let (folder, _) = self.own.insert(own);
        // A path that is no text cannot be written, and then the work is offered back with no name.
        files::store(&[(folder.join(ABOUT), serde_json::to_vec(about).unwrap_or_default())])?;
        files::export(terrain, &folder.join(WORK), &ExportOptions::default())?;
        self.drop_inherited();
        Ok(())
    }

    fn drop_inherited(&mut self) {
        self.inherited.drain(..).for_each(|folder| drop(std::fs::remove_dir_all(folder)));
    }
}
