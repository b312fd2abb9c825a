//! Tile banks on disk.

mod folder;
mod index;
mod nel;
mod write;

use std::path::Path;

pub use write::bank_files;

use super::FileError;
use super::open::read;
use crate::bank::{Bank, Picture};
use crate::formats::picture;

/// A NeL bank, or a folder. A folder of materials gives `known_sets` the numbers that they had.
pub fn open_bank(path: &Path, known_sets: &[String]) -> Result<Bank, FileError> {
    if path.is_dir() {
        folder::open(path, known_sets)
    } else if is_material(path) {
        Err(FileError::new(path, "an image is one material; give the folder that holds them all"))
    } else {
        nel::open(path)
    }
}

pub fn is_material(path: &Path) -> bool {
    has_extension(path, &picture::EXTENSIONS) && path.is_file()
}

/// An error is an entry for `Bank::missing`.
fn open_picture(path: &Path) -> Result<Picture, String> {
    let name = path.file_name().unwrap_or_default().display();
    let bytes = read(path).map_err(|error| error.cause);
    bytes
        .and_then(|bytes| picture::read(&bytes).map_err(|error| error.0))
        .map_err(|cause| format!("{name} ({cause})"))
}

fn has_extension(path: &Path, extensions: &[&str]) -> bool {
    path.extension().is_some_and(|own| extensions.iter().any(|known| own.eq_ignore_ascii_case(known)))
}

fn is_hidden(name: &std::ffi::OsStr) -> bool {
    name.as_encoded_bytes().starts_with(b".")
}
