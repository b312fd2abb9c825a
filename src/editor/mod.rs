//! The window. It knows no particular op and runs no Lua: it draws the last view that the
//! document's worker published, and sends it commands.
//!
//! `App` is the whole interface and needs no display. `window` and `gpu` put it on a screen.

mod app;
mod camera;
mod dialogs;
mod drawing;
mod gizmo;
mod gpu;
mod idle;
mod input;
mod menus;
mod outliner;
mod overlay;
mod palette;
mod params;
mod picking;
mod pointer;
mod problems;
mod shading;
mod status;
mod stroke;
mod theme;
mod tools;
mod viewport;
mod window;

pub use app::App;
pub use window::run;
