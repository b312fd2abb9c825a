//! Finds the images that a bank names, among those in and under its own folder.
//!
//! Invariant: a stored path is only ever compared, never opened. It can name any drive or server.

use std::cmp::Reverse;
use std::collections::{HashMap, VecDeque};
use std::path::{Path, PathBuf};

use super::{has_extension, is_hidden};
use crate::formats::picture::EXTENSIONS;

const MAX_DEPTH: usize = 6;
const MAX_ENTRIES: usize = 100_000;
/// What can follow a stored stem, in order of preference: nothing, or one of Ryzom's seasons.
const SUFFIXES: [&str; 5] = ["", "_sp", "_su", "_au", "_wi"];

/// By stem. Every name but the path's is in lower case.
pub struct Index(HashMap<String, Vec<Image>>);

struct Image {
    path: PathBuf,
    folders: Vec<String>,
    extension: String,
}

impl Index {
    /// Breadth first, so that it is the far files that a huge folder loses.
    pub fn of(root: &Path) -> Self {
        let (mut images, mut budget) = (HashMap::<String, Vec<Image>>::new(), MAX_ENTRIES);
        let mut waiting = VecDeque::from([(root.to_owned(), Vec::new())]);
        while let Some((folder, folders)) = waiting.pop_front().filter(|_| budget > 0) {
            for entry in std::fs::read_dir(folder).into_iter().flatten().flatten().take(budget) {
                budget -= 1;
                let (path, name) = (entry.path(), entry.file_name().to_string_lossy().to_lowercase());
                if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
                    if folders.len() < MAX_DEPTH && !is_hidden(name.as_ref()) {
                        waiting.push_back((path, [folders.as_slice(), &[name]].concat()));
                    }
                } else if has_extension(&path, &EXTENSIONS) {
                    let (stem, extension) = split_extension(&name);
                    let image = Image { path, folders: folders.clone(), extension: extension.to_owned() };
                    images.entry(stem.to_owned()).or_default().push(image);
                }
            }
        }
        Self(images)
    }

    pub fn find(&self, stored: &str) -> Option<&Path> {
        let stored = stored.to_lowercase();
        let mut parts = stored.rsplit(['\\', '/']).filter(|part| !part.is_empty());
        let (stem, extension) = split_extension(parts.next()?);
        let folders: Vec<&str> = parts.collect();
        let candidates = SUFFIXES.iter().enumerate().flat_map(|(season, suffix)| {
            self.0.get(&format!("{stem}{suffix}")).into_iter().flatten().map(move |image| (season, image))
        });
        let best = candidates.min_by_key(|&(season, image)| {
            let shared = image.folders.iter().rev().zip(&folders).take_while(|(own, stored)| own == *stored);
            let kind = EXTENSIONS.iter().position(|known| *known == image.extension);
            (
                Reverse(shared.count()),
                season,
                image.extension != extension,
                image.folders.len(),
                kind,
                &image.path,
            )
        });
        best.map(|(_, image)| image.path.as_path())
    }
}

pub fn bare_name(stored: &str) -> &str {
    stored.rsplit(['\\', '/']).find(|part| !part.is_empty()).unwrap_or(stored)
}

pub fn split_extension(name: &str) -> (&str, &str) {
    name.rsplit_once('.').unwrap_or((name, ""))
}
