//! Tile banks on disk.

use std::path::{Path, PathBuf};

use super::FileError;
use crate::bank::Bank;

pub fn open_bank(path: &Path, _known_sets: &[String]) -> Result<Bank, FileError> {
    Err(FileError::new(path, "banks cannot be read yet"))
}

pub fn bank_files(_bank: &Bank, path: &Path) -> Result<Vec<(PathBuf, Vec<u8>)>, FileError> {
    Err(FileError::new(path, "banks cannot be written yet"))
}
