//! Compiles files on other threads while the host runs those that are ready. Compiling is two fifths of
//! the time that loading takes.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, OnceLock};

use super::{sandbox, sources};

/// A file's text and its bytecode.
type Compiled = Option<(String, Vec<u8>)>;

#[derive(Default)]
pub(super) struct Precompiled(Arc<Queue>);

#[derive(Default)]
struct Queue {
    files: Vec<(PathBuf, OnceLock<Compiled>)>,
    by_path: HashMap<PathBuf, usize>,
    next: AtomicUsize,
}

impl Precompiled {
    /// The files are taken in order, until this is dropped.
    pub fn start(files: Vec<PathBuf>) -> Self {
        let queue = Arc::new(Queue {
            by_path: files.iter().cloned().zip(0..).collect(),
            files: files.into_iter().map(|file| (file, OnceLock::new())).collect(),
            next: AtomicUsize::new(0),
        });
        for _ in 1..std::thread::available_parallelism().map_or(1, usize::from).min(4) {
            let queue = queue.clone();
            // If none starts, each file is compiled when it is asked for.
            let _ = std::thread::Builder::new().stack_size(crate::threads::STACK_BYTES).spawn(move || {
                while let Some((file, slot)) = queue.files.get(queue.next.fetch_add(1, Ordering::Relaxed)) {
                    slot.get_or_init(|| compile(file));
                }
            });
        }
        Self(queue)
    }

    /// `None` also if it has a fault, which compiling it the usual way then tells.
    pub fn get(&self, file: &Path) -> Option<&(String, Vec<u8>)> {
        self.0.files[*self.0.by_path.get(file)?].1.get_or_init(|| compile(file)).as_ref()
    }
}

impl Drop for Precompiled {
    fn drop(&mut self) {
        self.0.next.store(self.0.files.len(), Ordering::Relaxed);
    }
}

fn compile(file: &Path) -> Compiled {
    let text = sources::read(file).ok()?;
    sandbox::compiler().compile(&text).ok().map(|bytecode| (text, bytecode))
}
