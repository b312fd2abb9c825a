//! Stops a script from outside: on request, or when it stalls or takes too much memory.

use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use mlua::{Lua, VmState};

use super::{Failure, FailureKind};

const TICK: Duration = Duration::from_millis(50);
/// How much the process may grow during one op. Lua's own limit does not see the terrain.
/// Importing the largest heightmap takes 4 GB.
const MAX_GROWTH: usize = 6 << 30;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Progress {
    /// From 0 to 1, once the op has said.
    pub fraction: Option<f32>,
    pub text: String,
}

/// What a job is allowed before it counts as stuck.
#[derive(Clone, Copy)]
pub(super) enum Patience {
    Loading,
    /// Without progress. `None` leaves it to the user.
    Running(Option<Duration>),
}

pub(super) const ON_REQUEST: &str = "stopped on request";

struct Job {
    patience: Patience,
    since: Instant,
    furthest: f32,
    first_memory: Option<usize>,
    progress: Progress,
    stopped: Option<String>,
}

#[derive(Default)]
struct State {
    job: Option<Job>,
    interrupt: Option<mlua::luau::InterruptHandle>,
}

/// Another thread's hold on whatever a host is running.
#[derive(Clone, Default)]
pub struct Remote(Arc<Mutex<State>>);

impl Remote {
    /// False if nothing was running. A file that is loading by itself ends soon anyway, and would count as broken.
    pub fn stop(&self) -> bool {
        let mut state = self.state();
        state.job.as_ref().is_some_and(|job| matches!(job.patience, Patience::Running(_)))
            && state.stop(ON_REQUEST.to_owned())
    }

    pub fn progress(&self) -> Option<Progress> {
        self.state().job.as_ref().map(|job| job.progress.clone())
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn tick(&self) {
        let mut state = self.state();
        let Some(job) = &mut state.job else { return };
        let memory = memory_stats::memory_stats().map_or(0, |stats| stats.physical_mem);
        let reason = match job.patience {
            _ if memory.saturating_sub(*job.first_memory.get_or_insert(memory)) > MAX_GROWTH => {
                format!("stopped: it took over {} GB of memory, which is the limit", MAX_GROWTH >> 30)
            }
            Patience::Loading if job.since.elapsed() > Duration::from_secs(2) => {
                "stopped: the file was still loading after 2 s; long work belongs in run".to_owned()
            }
            Patience::Running(Some(limit)) if job.since.elapsed() > limit => format!(
                "stopped: no progress for {} s; a long op should call progress(), or be given a longer --timeout",
                limit.as_secs_f32()
            ),
            _ => return,
        };
        state.stop(reason);
    }
}

impl State {
    fn stop(&mut self, reason: String) -> bool {
        let Some(job) = &mut self.job else { return false };
        job.stopped.get_or_insert(reason);
        self.interrupt.as_ref().is_some_and(|interrupt| interrupt.arm())
    }
}

pub(super) struct Watchdog {
    remote: Remote,
    /// Dropping it ends the thread.
    _alive: mpsc::Sender<()>,
}

impl Watchdog {
    pub fn new(lua: &Lua, remote: Remote) -> Self {
        let theirs = remote.clone();
        let interrupt = lua.set_interrupt_oneshot(move |lua| {
            let mut state = theirs.state();
            let Some(reason) = state.job.as_ref().and_then(|job| job.stopped.clone()) else {
                return Ok(VmState::Continue);
            };
            // Armed again at once, so that a loop round a pcall is thrown out of too.
            state.stop(reason.clone());
            Err(Failure::new(FailureKind::Stopped, reason).located(lua).into())
        });
        remote.state().interrupt = Some(interrupt);
        let (alive, ended) = mpsc::channel();
        let theirs = remote.clone();
        std::thread::spawn(move || {
            while ended.recv_timeout(TICK) == Err(RecvTimeoutError::Timeout) {
                theirs.tick();
            }
        });
        Self { remote, _alive: alive }
    }

    /// Runs `work` as a job, or as part of the one that is running.
    pub fn watch<T>(
        &self,
        patience: Patience,
        work: impl FnOnce() -> Result<T, Failure>,
    ) -> Result<T, Failure> {
        if self.remote.state().job.is_some() {
            return work();
        }
        let job = Job {
            patience,
            since: Instant::now(),
            furthest: 0.0,
            first_memory: None,
            progress: Progress::default(),
            stopped: None,
        };
        self.remote.state().job = Some(job);
        let result = work();
        let mut state = self.remote.state();
        state.interrupt.iter().for_each(|interrupt| interrupt.disarm());
        match state.job.take().and_then(|job| job.stopped) {
            // It was stopped inside its last primitive, which cannot be left half way.
            Some(reason) if result.is_ok() => Err(Failure::new(FailureKind::Stopped, reason)),
            _ => result,
        }
    }

    /// Whether the job that is running has been told to stop.
    pub fn is_stopping(&self) -> bool {
        self.remote
            .state()
            .job
            .as_ref()
            .is_some_and(|job| matches!(job.patience, Patience::Running(_)) && job.stopped.is_some())
    }

    /// Why the job has been told to stop, for native code, which no interrupt reaches.
    pub fn stop_reason(&self) -> Option<String> {
        self.remote.state().job.as_ref()?.stopped.clone()
    }

    /// For a long primitive to ask between its steps, which count as progress.
    pub fn goes_on(&self) -> bool {
        self.remote.state().job.iter_mut().for_each(|job| job.since = Instant::now());
        !self.is_stopping()
    }

    /// For a primitive that may be long, is sure to end, and has no steps to ask between.
    pub fn excuse<T>(&self, work: impl FnOnce() -> T) -> T {
        const YEAR: Duration = Duration::from_secs(365 * 24 * 3600);
        self.remote.state().job.iter_mut().for_each(|job| job.since = Instant::now() + YEAR);
        let result = super::timing::primitive(work);
        self.goes_on();
        result
    }

    /// Runs an op inside another. It counts from 0 to 1 on its own, and its caller then goes on counting.
    pub fn nested<T>(&self, work: impl FnOnce() -> T) -> T {
        let callers = self.remote.state().job.as_mut().map(|job| std::mem::take(&mut job.furthest));
        let result = work();
        if let Some((job, furthest)) = self.remote.state().job.as_mut().zip(callers) {
            job.furthest = furthest;
        }
        result
    }

    /// Only getting further than before counts, or naming another step, so an endless loop cannot keep itself alive.
    pub fn report(&self, fraction: f32, text: Option<String>) {
        if let Some(job) = &mut self.remote.state().job {
            if fraction > job.furthest || text.as_ref().is_some_and(|text| *text != job.progress.text) {
                (job.furthest, job.since) = (fraction, Instant::now());
            }
            job.progress.fraction = Some(fraction);
            job.progress.text = text.unwrap_or(std::mem::take(&mut job.progress.text));
        }
    }

    /// A script's next op, or its next file, starts with a clean slate.
    pub fn next_step(&self) {
        if let Some(job) = &mut self.remote.state().job {
            (job.furthest, job.since, job.progress) = (0.0, Instant::now(), Progress::default());
        }
    }
}
