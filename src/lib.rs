//! Drumlin: a terrain editor for bicubic Bezier patches, whose editing methods are Lua scripts.
//!
//! `docs/architecture.md` gives each module's job, and the order in which they may use each other.

pub mod bake;
pub mod bank;
pub mod bezier;
pub mod bounds;
pub mod cli;
pub mod column;
pub mod document;
pub mod edit;
pub mod editor;
pub mod files;
pub mod formats;
pub mod hash;
pub mod mesh;
pub mod picture;
pub mod platform;
pub mod script;
pub mod solver;
pub mod sort;
pub mod surface;
pub mod terrain;
pub mod tess;
pub mod text;
pub mod threads;
pub mod workshop;

/// Snapshots and Lua buffers make and drop many blocks, which the system allocator hands back to
/// the kernel only to fault them in again.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;
