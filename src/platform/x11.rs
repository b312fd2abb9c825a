//! Sleeps on the X11 connection, and on a socket that another thread writes to.

use std::ffi::{c_int, c_void};
use std::io::{Read, Write};
use std::os::fd::BorrowedFd;
use std::os::unix::net::UnixStream;
use std::time::{Duration, Instant};

use libloading::Library;
use rustix::event::{PollFd, PollFlags, Timespec, poll};

type OnDisplay = unsafe extern "C" fn(*mut c_void) -> c_int;

pub struct Sleeper {
    display: *mut c_void,
    connection: c_int,
    pending: OnDisplay,
    alarm: UnixStream,
    _libraries: [Library; 2],
}

impl Sleeper {
    /// Also returns what wakes it. The window's OpenGL context must be current.
    pub fn new() -> Result<(Self, impl Fn() + Send + Sync + 'static), Box<dyn std::error::Error>> {
        let (alarm, bell) = UnixStream::pair()?;
        alarm.set_nonblocking(true)?;
        bell.set_nonblocking(true)?;
        // SAFETY: miniquad has loaded both libraries already, and these are the functions' C
        // signatures. The display stays open for as long as the window's event handler runs.
        let sleeper = unsafe {
            let (gl, x11) = (Library::new("libGL.so.1")?, Library::new("libX11.so.6")?);
            let display = gl.get::<unsafe extern "C" fn() -> *mut c_void>("glXGetCurrentDisplay")?();
            if display.is_null() {
                return Err("the window has no GLX display".into());
            }
            let connection = x11.get::<OnDisplay>("XConnectionNumber")?(display);
            Self { display, connection, pending: *x11.get("XPending")?, alarm, _libraries: [gl, x11] }
        };
        // If the socket is full, it is ringing already.
        Ok((sleeper, move || drop((&bell).write(&[0]))))
    }

    /// True if it ended for input, which has not been handed over yet.
    pub fn sleep(&self, longest: Duration) -> bool {
        let start = Instant::now();
        // SAFETY: as in `new`.
        let (has_input, connection) = (|| unsafe { (self.pending)(self.display) > 0 }, unsafe {
            BorrowedFd::borrow_raw(self.connection)
        });
        while (&self.alarm).read(&mut [0; 4096]).is_err() && start.elapsed() < longest {
            if has_input() {
                return true;
            }
            let mut sources =
                [PollFd::new(&connection, PollFlags::IN), PollFd::new(&self.alarm, PollFlags::IN)];
            // A signal that cuts it short only means another round.
            let _ =
                poll(&mut sources, Timespec::try_from(longest.saturating_sub(start.elapsed())).ok().as_ref());
        }
        false
    }
}
