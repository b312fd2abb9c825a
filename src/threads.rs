//! The threads that run scripts.

use std::thread::{Builder, JoinHandle};

/// Scripts need more stack than some systems give a thread.
pub const STACK_BYTES: usize = 64 << 20;

/// Starts a thread with a pool of its own, in which it takes part. So a short parallel loop starts at once,
/// and not when a helper wakes, and the window's loops never queue behind a long job's.
pub fn spawn<T: Send + 'static>(
    name: &str,
    work: impl FnOnce() -> T + Send + 'static,
) -> std::io::Result<JoinHandle<T>> {
    let count = rayon::current_num_threads();
    Builder::new().name(name.to_owned()).stack_size(STACK_BYTES).spawn(move || {
        // If the system has no threads to spare, the global pool does the work.
        let _pool = rayon::ThreadPoolBuilder::new().num_threads(count).use_current_thread().build();
        work()
    })
}
