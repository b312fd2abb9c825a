//! Writes files so that a failure or a crash leaves each one either old or new, and whole.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use rayon::prelude::*;
use tempfile::TempPath;

use super::FileError;

/// Every file is written and synced beside its place before any is renamed into it.
pub fn store(files: &[(PathBuf, Vec<u8>)]) -> Result<(), FileError> {
    rename_all(
        files.par_iter().map(|(path, bytes)| stage(path, &mut bytes.as_slice())).collect::<Result<_, _>>()?,
    )
}

pub(super) fn rename_all(staged: Vec<(TempPath, PathBuf)>) -> Result<(), FileError> {
    let mut folders = BTreeSet::new();
    for (temporary, path) in staged {
        temporary
            .persist(&path)
            .map_err(|failure| FileError::new(&path, format!("cannot replace it: {}", failure.error)))?;
        folders.insert(folder_of(&path).to_owned());
    }
    // A rename only survives a power cut once its folder is synced, which Windows cannot do.
    for folder in folders.iter().filter(|_| crate::platform::CAN_SYNC_FOLDERS) {
        File::open(folder)
            .and_then(|folder| folder.sync_all())
            .map_err(|error| FileError::new(folder, error))?;
    }
    Ok(())
}

pub(super) fn stage(path: &Path, contents: &mut impl Read) -> Result<(TempPath, PathBuf), FileError> {
    write_beside(path, contents).map_err(|error| FileError::new(path, format!("cannot write it: {error}")))
}

fn write_beside(path: &Path, contents: &mut impl Read) -> io::Result<(TempPath, PathBuf)> {
    // Through a link, so that the link stays one.
    let path = path.canonicalize().unwrap_or_else(|_| path.to_owned());
    let old = fs::metadata(&path).ok();
    if old.as_ref().is_some_and(|old| !old.is_file()) {
        return Err(io::Error::other("something that is not a plain file has that name"));
    }
    // Perforce marks what is not checked out this way, and a rename would not notice.
    if old.as_ref().is_some_and(|old| old.permissions().readonly()) {
        return Err(io::Error::other("it is read-only"));
    }
    fs::create_dir_all(folder_of(&path))?;
    let mut file = tempfile::Builder::new()
        .prefix(".drumlin-")
        .suffix(".tmp")
        .make_in(folder_of(&path), |path| File::create_new(path))?;
    if let Some(old) = old {
        file.as_file().set_permissions(old.permissions())?;
    }
    io::copy(contents, file.as_file_mut())?;
    file.as_file().sync_all()?;
    Ok((file.into_temp_path(), path))
}

fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}
