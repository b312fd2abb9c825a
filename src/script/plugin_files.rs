//! Finds and reads the file of a plugin. Only ops folders are searched: it is native code.

use std::env::consts::{DLL_PREFIX, DLL_SUFFIX};
use std::io;
use std::path::{Component, Path, PathBuf};
use std::time::Duration;

use super::sources;

const MAX_BYTES: u64 = 512 << 20;

/// "cells" for `require("native.cells")`.
pub(super) fn name_in(module: &str) -> Option<&str> {
    module.strip_prefix("native.")
}

fn is_plain(name: &str) -> bool {
    !name.is_empty() && name.chars().all(|letter| letter.is_alphanumeric() || matches!(letter, '_' | '-'))
}

fn file_names(name: &str) -> Vec<String> {
    let mut names = vec![format!("{name}{DLL_SUFFIX}"), format!("{DLL_PREFIX}{name}{DLL_SUFFIX}")];
    names.dedup();
    names
}

/// The first of `folders` that has the plugin, and is inside one of `op_folders`.
pub(super) fn find(
    name: &str,
    folders: impl Iterator<Item = PathBuf>,
    op_folders: &[PathBuf],
) -> Option<PathBuf> {
    if !is_plain(name) {
        return None;
    }
    let names = file_names(name);
    folders
        .filter(|folder| !sources::is_embedded(folder))
        .flat_map(|folder| names.iter().map(move |name| folder.join(name)))
        .find(|file| file.is_file() && op_folders.iter().any(|op_folder| is_inside(file, op_folder)))
}

fn is_inside(file: &Path, folder: &Path) -> bool {
    let (Ok(file), Ok(folder)) = (std::path::absolute(file), std::path::absolute(folder)) else {
        return false;
    };
    file.strip_prefix(folder).is_ok_and(|rest| rest.components().all(|part| part != Component::ParentDir))
}

/// Why `find` found nothing.
pub(super) fn why_missing(name: &str) -> String {
    if !is_plain(name) {
        return format!("cannot require 'native.{name}': a plugin has a plain name, as in \"native.cells\"");
    }
    format!(
        "the plugin '{name}' is not built: there is no {} beside the op, or in an ops folder or its lib folder",
        file_names(name).join(" or ")
    )
}

pub(super) fn read(file: &Path) -> io::Result<Vec<u8>> {
    if file.metadata()?.len() > MAX_BYTES {
        return Err(io::Error::other(format!("a plugin holds at most {} MB", MAX_BYTES >> 20)));
    }
    std::fs::read(file)
}

/// A file that is new may have a linker at work on it, so it must read the same twice.
pub(super) fn read_settled(file: &Path) -> io::Result<Vec<u8>> {
    const NEW: Duration = Duration::from_secs(2);
    const PAUSE: Duration = Duration::from_millis(25);
    const TRIES: usize = 10;
    let mut bytes = read(file)?;
    if file.metadata()?.modified().is_ok_and(|time| time.elapsed().is_ok_and(|age| age > NEW)) {
        return Ok(bytes);
    }
    for _ in 0..TRIES {
        std::thread::sleep(PAUSE);
        if std::mem::replace(&mut bytes, read(file)?) == bytes {
            return Ok(bytes);
        }
    }
    Err(io::Error::other("the library is still being written"))
}
