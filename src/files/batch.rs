//! Files that are written one by one, and put in place only once all are there.
//!
//! Until then they wait in a file with no name, so memory stays small and a killed process leaves nothing.

use std::collections::BTreeSet;
use std::fs::File;
use std::io::{Read, Seek, Write};
use std::path::{Component, Path, PathBuf};

use super::export::check_placeholders;
use super::store::{rename_all, stage};
use super::{ExportOptions, FileError, ZONE_PLACEHOLDER, open};

pub struct Batch {
    folder: PathBuf,
    /// The rest of the path that was asked for.
    pub wanted: String,
    options: ExportOptions,
    waiting: Option<File>,
    /// With their lengths.
    files: Vec<(PathBuf, u64)>,
    /// In lower case, as some systems compare them.
    names: BTreeSet<String>,
}

impl Batch {
    pub fn new(path: &Path, options: ExportOptions) -> Result<Self, FileError> {
        options.check(&[path.to_owned()])?;
        let is_plain = |folder: &&Path| !folder.to_string_lossy().contains(ZONE_PLACEHOLDER);
        let folder = path.ancestors().skip(1).find(is_plain).unwrap_or(Path::new("")).to_owned();
        let wanted = path
            .strip_prefix(&folder)
            .unwrap_or(path)
            .to_string_lossy()
            .replace(std::path::MAIN_SEPARATOR, "/");
        check_placeholders(&wanted).map_err(|error| FileError::new(path, error))?;
        let mut batch =
            Self { folder, wanted, options, waiting: None, files: Vec::new(), names: BTreeSet::new() };
        // So that a folder that cannot be written to is known before the long work.
        batch.waiting().map_err(|error| FileError::new(path, format!("cannot write it: {error}")))?;
        Ok(batch)
    }

    fn waiting(&mut self) -> std::io::Result<&mut File> {
        let folder = self.folder.ancestors().find(|folder| folder.exists()).unwrap_or(Path::new("."));
        let file = self.waiting.take().map_or_else(|| tempfile::tempfile_in(folder), Ok)?;
        Ok(self.waiting.insert(file))
    }

    /// A name is a path from the folder, which it cannot leave.
    pub fn path(&self, name: &str) -> Result<PathBuf, FileError> {
        match Path::new(name).components().all(|part| matches!(part, Component::Normal(_)))
            && !name.is_empty()
        {
            true => Ok(self.folder.join(name)),
            false => {
                Err(FileError::new(Path::new(name), "only names inside the output's folder can be written"))
            }
        }
    }

    /// What is on the disk now.
    pub fn read(&self, name: &str) -> Option<Vec<u8>> {
        open::read(&self.path(name).ok()?).ok()
    }

    pub fn add(&mut self, name: &str, bytes: &[u8]) -> Result<(), FileError> {
        let path = self.path(name)?;
        self.options.check(std::slice::from_ref(&path))?;
        if !self.names.insert(name.to_lowercase()) {
            return Err(FileError::new(&path, "two things would be written to that one file: rename one"));
        }
        self.waiting()
            .and_then(|file| file.write_all(bytes))
            .map_err(|error| FileError::new(&path, format!("cannot write it: {error}")))?;
        self.files.push((path, bytes.len() as u64));
        Ok(())
    }

    /// Returns the files.
    pub fn store(self) -> Result<Vec<PathBuf>, FileError> {
        let Some(mut waiting) = self.waiting else { return Ok(Vec::new()) };
        waiting.rewind().map_err(|error| FileError::new(&self.folder, error))?;
        let staged = self.files.iter().map(|(path, length)| stage(path, &mut (&mut waiting).take(*length)));
        rename_all(staged.collect::<Result<_, _>>()?)?;
        Ok(self.files.into_iter().map(|(path, _)| path).collect())
    }
}
