//! Terrain on disk: which format a path means, opening many files as one world, and safe writes.

mod bank;
mod batch;
mod data;
mod export;
mod link;
mod mesh;
mod open;
mod picture;
mod store;

use std::path::{Path, PathBuf};

pub use bank::{bank_files, is_material, open_bank};
pub use batch::Batch;
pub use data::{named_by, open_data};
pub use export::{ExportOptions, Report, WRITTEN_WHOLE, ZONE_PLACEHOLDER, export, targets};
pub use link::{link_bank, missing_textures};
pub use mesh::{open_mesh, open_prop};
pub use open::{Opened, expand, open, open_raster};
pub use picture::{PICTURE_EXTENSIONS, is_svg, save_picture};
pub use store::store;

use crate::text;

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("{}: {cause}", path.display())]
pub struct FileError {
    pub path: PathBuf,
    pub cause: String,
}

impl FileError {
    pub fn new(path: &Path, cause: impl std::fmt::Display) -> Self {
        Self { path: path.to_owned(), cause: cause.to_string() }
    }
}

/// Enough to tell that a file was written: its length and its time.
pub type Stamp = (u64, std::time::SystemTime);

pub fn stamp(path: &Path) -> Option<Stamp> {
    let metadata = path.metadata().ok().filter(std::fs::Metadata::is_file)?;
    Some((metadata.len(), metadata.modified().ok()?))
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Drum,
    Nel,
    Bpt,
    Bank,
}

pub const EXTENSIONS: [(&str, Format); 6] = [
    ("drum", Format::Drum),
    ("zone", Format::Nel),
    ("zonew", Format::Nel),
    ("zonel", Format::Nel),
    ("bpt", Format::Bpt),
    ("bank", Format::Bank),
];

impl Format {
    /// By the extension, in any letter case.
    pub fn of(path: &Path) -> Result<Self, FileError> {
        let extension = path.extension().unwrap_or_default();
        let known = EXTENSIONS.iter().find(|(known, _)| extension.eq_ignore_ascii_case(known));
        known.map(|(_, format)| *format).ok_or_else(|| {
            let known = text::list(EXTENSIONS.map(|(extension, _)| format!(".{extension}")));
            FileError::new(path, format!("its extension names no format; the known ones are {known}"))
        })
    }

    pub fn can_open(self) -> bool {
        matches!(self, Self::Drum | Self::Nel | Self::Bpt)
    }
}
