//! The window. It knows no particular op and runs no Lua: it draws the last view that the
//! document's worker published, and sends it commands.
//!
//! `App` is the whole interface and needs no display. `window` and `gpu` put it on a screen.

mod acting;
mod actions;
mod app;
mod camera;
mod clicks;
mod completion;
mod console;
mod dialogs;
mod dials;
mod drawing;
mod falloff;
mod file_dialog;
mod finder;
mod gizmo;
mod gpu;
mod history;

mod input;
mod key_sheet;
mod keys;
mod layout;
mod menus;
mod objects;
mod outliner;
mod overlay;
mod palette;
mod params;
mod picking;
mod pointer;
mod problems;
mod prompt;
mod questions;
mod rendered;
mod roaming;
mod settings;
mod shading;
mod status;
mod stroke;
mod theme;
mod things;
mod tool_list;
mod tools;
mod view_controls;
mod viewport;
mod window;

pub use app::App;
pub use window::run;
