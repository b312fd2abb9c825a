//! The user's own files, which belong to no document.

use std::path::{Path, PathBuf};

use crate::files::{self, FileError};
use crate::script::sources;

#[derive(Clone, Debug)]
pub struct Home {
    /// What the user writes.
    pub config: PathBuf,
    /// What Drumlin writes. It is large, and stays on this machine.
    pub data: PathBuf,
}

impl Home {
    pub fn of_user() -> Option<Self> {
        let folders = directories::ProjectDirs::from("", "", "drumlin")?;
        Some(Self { config: folders.config_dir().to_owned(), data: folders.data_local_dir().to_owned() })
    }

    pub fn ops(&self) -> PathBuf {
        self.config.join("ops")
    }

    pub fn keys(&self) -> PathBuf {
        self.config.join("keys.lua")
    }

    pub fn recovery(&self) -> PathBuf {
        self.data.join("recovery")
    }

    pub fn window(&self) -> PathBuf {
        self.data.join("window.json")
    }

    /// The folders that were added for good, and then the user's own, which so replaces a studio's ops.
    pub fn op_folders(&self, extra: &[PathBuf]) -> Vec<PathBuf> {
        let real = |folder: &PathBuf| dunce::canonicalize(folder).unwrap_or_else(|_| folder.clone());
        let mut folders: Vec<PathBuf> = Vec::new();
        for folder in self.added_folders().into_iter().chain([self.ops()]).chain(extra.iter().cloned()) {
            folders.retain(|earlier| real(earlier) != real(&folder));
            folders.push(folder);
        }
        folders
    }

    pub fn added_folders(&self) -> Vec<PathBuf> {
        // Explorer's "Copy as path" adds the quotes.
        self.lines("folders.txt").iter().map(|line| self.config.join(line.trim_matches('"'))).collect()
    }

    /// A sentence for each added folder that is not there now.
    pub fn missing_folders(&self) -> Vec<String> {
        let missing = self.added_folders().into_iter().filter(|folder| !folder.is_dir());
        missing
            .map(|folder| format!("{}: this folder of ops is missing, so its ops are too", folder.display()))
            .collect()
    }

    /// Returns its whole path.
    pub fn add_folder(&self, folder: &Path) -> Result<PathBuf, FileError> {
        let whole = dunce::canonicalize(folder).ok().filter(|whole| whole.is_dir());
        let whole = whole.ok_or_else(|| FileError::new(folder, "there is no such folder"))?;
        let others = self.added_folders().into_iter().filter(|known| *known != whole);
        self.set_folders(others.chain([whole.clone()])).map(|()| whole)
    }

    pub fn remove_folder(&self, folder: &Path) -> Result<(), FileError> {
        let names = [dunce::canonicalize(folder).ok(), std::path::absolute(folder).ok()];
        let (gone, kept): (Vec<_>, Vec<_>) = self
            .added_folders()
            .into_iter()
            .partition(|known| names.iter().flatten().any(|name| name == known));
        if gone.is_empty() {
            return Err(FileError::new(folder, "it is not among the folders that were added"));
        }
        self.set_folders(kept)
    }

    /// The command that opens a text file, if the user has given one.
    pub fn text_editor(&self) -> Option<String> {
        self.lines("editor.txt").into_iter().next()
    }

    pub fn set_text_editor(&self, command: &str) -> Result<(), FileError> {
        files::store(&[(self.config.join("editor.txt"), format!("{}\n", command.trim()).into())])
    }

    fn set_folders(&self, folders: impl IntoIterator<Item = PathBuf>) -> Result<(), FileError> {
        let line = |folder: PathBuf| match folder.to_str().filter(|path| !path.contains(['\n', '\r'])) {
            Some(path) => Ok(format!("{path}\n")),
            None => Err(FileError::new(&folder, "its name is not one line of text")),
        };
        let text: String = folders.into_iter().map(line).collect::<Result<_, _>>()?;
        files::store(&[(self.config.join("folders.txt"), text.into())])
    }

    fn lines(&self, name: &str) -> Vec<String> {
        let text = sources::read(&self.config.join(name)).unwrap_or_default();
        text.lines()
            .map(str::trim)
            .filter(|line| !line.is_empty() && !line.starts_with('#'))
            .map(str::to_owned)
            .collect()
    }
}
