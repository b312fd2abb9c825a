//! All that differs between systems. Only Linux has been run; the others take the portable paths.

mod sleep;
#[cfg(target_os = "linux")]
mod x11;

use std::path::Path;

use libloading::Library;
pub use sleep::Sleeper;

/// It has a Cmd key, where the others use Ctrl.
pub const IS_MAC: bool = cfg!(target_os = "macos");
/// The window needs `DISPLAY`, and takes its size in pixels and not in points.
pub const IS_X11: bool = cfg!(target_os = "linux");
/// Where it is not, a backslash is part of a path.
pub const BACKSLASH_ESCAPES: bool = !cfg!(windows);
pub const CAN_SYNC_FOLDERS: bool = cfg!(unix);

/// What the window gets for one notch of the wheel.
pub const WHEEL_NOTCH: f32 = if cfg!(windows) {
    120.0
} else if IS_MAC {
    10.0
} else {
    1.0
};

/// The command that opens a text file as the system would.
pub const OPEN_TEXT: &str = if cfg!(windows) {
    "notepad"
} else if IS_MAC {
    "open -t"
} else {
    "xdg-open"
};

/// Binds every symbol now, where there is a choice. Bound lazily, one that is missing would end the process in mid call.
///
/// # Safety
///
/// This runs the library's initialisers.
pub unsafe fn open_library(path: &Path) -> Result<Library, libloading::Error> {
    #[cfg(unix)]
    use libloading::os::unix;
    // SAFETY: the caller trusts the library.
    unsafe {
        #[cfg(unix)]
        return unix::Library::open(Some(path), unix::RTLD_NOW | unix::RTLD_LOCAL).map(Library::from);
        #[cfg(not(unix))]
        Library::new(path)
    }
}
