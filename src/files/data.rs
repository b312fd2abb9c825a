//! JSON and TOML on disk.

use std::path::{Path, PathBuf};

use serde_json::Value;

use super::{FileError, link, open, stamp};
use crate::formats::{self, data};

const MAX_BYTES: u64 = 64 << 20;

pub fn open_data(path: &Path) -> Result<Value, FileError> {
    if stamp(path).is_some_and(|(length, _)| length > MAX_BYTES) {
        return Err(FileError::new(
            path,
            format!("it is larger than {} MB, which is the limit", MAX_BYTES >> 20),
        ));
    }
    let is_toml = path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("toml"));
    let read = if is_toml { data::read_toml } else { data::read_json };
    read(&formats::text(&open::read(path)?)).map_err(|error| FileError::new(path, error))
}

/// The file that another one names: from that one's folder, from the working folder, or else the bare name in
/// that one's folder. Also whether it was the first.
pub fn named_by(owner: &Path, name: &str) -> Option<(PathBuf, bool)> {
    let name = PathBuf::from(name.replace('\\', "/"));
    let paths = [owner.with_file_name(&name), name.clone()].into_iter().filter(|_| link::is_relative(&name));
    let found =
        paths.chain(name.file_name().map(|bare| owner.with_file_name(bare))).find(|path| path.is_file())?;
    Some((found.clone(), found == owner.with_file_name(&name)))
}
