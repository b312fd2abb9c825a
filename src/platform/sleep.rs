//! Sleeping between frames until there is input, or another thread has something to show.
//!
//! miniquad's own blocking loop cannot be woken from another thread, so the window runs its free
//! loop and waits here.

use std::sync::mpsc;
use std::time::Duration;

const NAP: Duration = Duration::from_millis(30);

pub enum Sleeper {
    #[cfg(target_os = "linux")]
    Watching(Box<super::x11::Sleeper>),
    /// It cannot see input, so it looks again after a nap.
    Napping(mpsc::Receiver<()>),
}

impl Sleeper {
    /// Also returns what wakes it. The window's OpenGL context must be current. `DRUMLIN_PORTABLE` asks for naps.
    pub fn new() -> (Self, Box<dyn Fn() + Send + Sync>) {
        #[cfg(target_os = "linux")]
        if std::env::var_os("DRUMLIN_PORTABLE").is_none()
            && let Ok((sleeper, wake)) = super::x11::Sleeper::new()
        {
            return (Self::Watching(Box::new(sleeper)), Box::new(wake));
        }
        let (bell, alarm) = mpsc::sync_channel(1);
        (Self::Napping(alarm), Box::new(move || _ = bell.try_send(())))
    }

    /// True if it ended for input, which has not been handed over yet, or to look for some.
    pub fn sleep(&self, longest: Duration) -> bool {
        match self {
            #[cfg(target_os = "linux")]
            Self::Watching(sleeper) => sleeper.sleep(longest),
            Self::Napping(alarm) => alarm.recv_timeout(longest.min(NAP)).is_err() && longest > NAP,
        }
    }
}
