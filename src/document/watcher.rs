//! Tells when something in some folders may have changed.
//!
//! It watches folders and not files, because editors save by renaming a new file over the old.
//! It never says how a file changed: whoever is told reads it again and compares.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::mpsc::Receiver;
use std::time::{Duration, Instant};

use notify::event::{AccessKind, AccessMode, ModifyKind};
use notify::{EventKind, RecommendedWatcher, RecursiveMode, Watcher as _};

use crate::files::Format;
use crate::script::sources;

pub struct Watcher {
    inner: RecommendedWatcher,
    folders: BTreeSet<PathBuf>,
}

impl Watcher {
    /// `changed` is called on another thread, with whether a Lua file or a newly built plugin was
    /// among the paths, and with the paths. With none, anything may have changed.
    pub fn new(changed: impl Fn(bool, Vec<PathBuf>) + Send + 'static) -> Result<Self, notify::Error> {
        let handler = move |event: notify::Result<notify::Event>| {
            let Ok(event) = event else { return changed(false, Vec::new()) };
            // Reading raises events too, and a reload must not set off the next one.
            let is_read = matches!(event.kind, EventKind::Access(access) if access != AccessKind::Close(AccessMode::Write));
            if !is_read && (event.need_rescan() || event.paths.iter().any(|path| can_matter(path))) {
                changed(
                    event.paths.iter().any(|path| sources::is_lua(path) || ends_a_build(event.kind, path)),
                    event
                        .paths
                        .iter()
                        .filter(|path| !event.need_rescan() && can_matter(path))
                        .cloned()
                        .collect(),
                );
            }
        };
        Ok(Self { inner: notify::recommended_watcher(handler)?, folders: BTreeSet::new() })
    }

    /// From now on just these and their `build_folders`, not recursively. Returns whether any is
    /// new: files may have appeared in it before it was watched.
    pub fn watch(&mut self, mut folders: BTreeSet<PathBuf>) -> Result<bool, notify::Error> {
        folders.extend(build_folders(&folders));
        for gone in self.folders.difference(&folders) {
            // A folder that was deleted has lost its watch already.
            let _ = self.inner.unwatch(gone);
        }
        let any_new = !folders.is_subset(&self.folders);
        self.folders = folders;
        // Each again, since a folder can be replaced by another of the same name.
        let results: Vec<_> =
            self.folders.iter().map(|folder| self.inner.watch(folder, RecursiveMode::NonRecursive)).collect();
        let is_real = |error: &notify::Error| matches!(error.kind, notify::ErrorKind::MaxFilesWatch);
        results.into_iter().filter_map(Result::err).find(is_real).map_or(Ok(any_new), Err)
    }
}

/// Where the links to plugins lead. A linker deletes its output first, so a link may be dangling.
fn build_folders(folders: &BTreeSet<PathBuf>) -> Vec<PathBuf> {
    let files = folders.iter().filter_map(|folder| folder.read_dir().ok()).flatten().flatten();
    let plugins = files.map(|file| file.path()).filter(|path| sources::is_plugin(path));
    plugins
        .filter_map(|link| link.parent()?.join(link.read_link().ok()?).parent()?.canonicalize().ok())
        .collect()
}

/// A redo that was stopped any sooner would only start again with the old build.
fn ends_a_build(kind: EventKind, path: &Path) -> bool {
    let is_under_way = matches!(kind, EventKind::Remove(_) | EventKind::Modify(ModifyKind::Data(_)));
    sources::is_plugin(path) && !is_under_way && path.metadata().is_ok_and(|file| file.len() > 0)
}

fn can_matter(path: &Path) -> bool {
    sources::is_lua(path)
        || sources::is_plugin(path)
        || Format::of(path).is_ok_and(Format::can_open)
        || path.extension().is_none()
        || path.is_dir()
}

/// One save is several events: a truncation, writes, renames. Returns all that arrives until they
/// pause.
pub fn wait_until_quiet<T>(events: &Receiver<T>) -> Vec<T> {
    const QUIET: Duration = Duration::from_millis(12);
    const LONGEST: Duration = Duration::from_millis(250);
    let start = Instant::now();
    std::iter::from_fn(|| if start.elapsed() < LONGEST { events.recv_timeout(QUIET).ok() } else { None })
        .collect()
}
