//! A document's links to its bank and its meshes: absolute in memory, and relative in the file.

use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use super::{FileError, open_bank};
use crate::bank::Bank;
use crate::terrain::{BankFile, BankLink, MeshFile, Terrain};
use crate::text;

/// A folder keeps the order of sets that `old` knew, wherever it is now. So does another that has
/// any of those sets, since it is likely to be a later version.
pub fn link_bank(path: &Path, old: &BankLink) -> Result<BankLink, FileError> {
    if path == Path::new(BankLink::BUILT_IN) {
        return Ok(BankLink::BuiltIn);
    }
    let whole = dunce::canonicalize(path).map_err(|error| FileError::new(path, error))?;
    let known = match old {
        BankLink::File(old) if old.path == whole || old.loaded.is_none() => old.sets.as_slice(),
        _ => &[],
    };
    let names = |bank: &Bank| -> Vec<String> { bank.sets.iter().map(|set| set.name.clone()).collect() };
    let mut bank = open_bank(&whole, known)?;
    if let BankLink::File(old) = old
        && !names(&bank).starts_with(&old.sets)
        && names(&bank).iter().any(|name| old.sets.iter().any(|known| known.eq_ignore_ascii_case(name)))
    {
        bank = open_bank(&whole, &old.sets)?;
    }
    let sets = names(&bank);
    Ok(BankLink::File(Arc::new(BankFile { path: whole, sets, loaded: Some(Arc::new(bank)) })))
}

/// The one message about all the textures that a bank lacks.
pub fn missing_textures(link: &BankLink) -> Option<String> {
    let BankLink::File(file) = link else { return None };
    let missing = &file.loaded.as_ref()?.missing;
    (!missing.is_empty()).then(|| {
        let count = text::count(missing.len(), "texture");
        format!("The tile bank lacks {count}, shown as placeholders: {}.", text::list(missing))
    })
}

/// The link that a document at `path` has just given. A bank that cannot be read stays linked.
pub(super) fn follow(stored: &BankFile, path: &Path) -> (BankLink, Option<FileError>) {
    let path = from_document(&stored.path, path);
    let unread = BankLink::File(Arc::new(BankFile { path: path.clone(), ..stored.clone() }));
    link_bank(&path, &unread).map_or_else(|error| (unread, Some(error)), |link| (link, None))
}

/// As a document may store it: with no root, drive or host.
pub(super) fn is_relative(path: &Path) -> bool {
    path.components()
        .all(|part| matches!(part, Component::Normal(_) | Component::ParentDir | Component::CurDir))
}

pub(super) fn from_document(stored: &Path, document: &Path) -> PathBuf {
    plain(&folder_of(document).join(stored))
}

/// With its links as a document at `path` stores them. On another drive, only a file's name is left.
pub(super) fn relative(terrain: &Terrain, path: &Path) -> Terrain {
    let (mut terrain, folder) = (terrain.clone(), folder_of(path));
    let relative = |linked: &Path| {
        let relative = pathdiff::diff_paths(linked, &folder).filter(|path| path.is_relative());
        relative.unwrap_or_else(|| linked.file_name().unwrap_or_default().into())
    };
    if let BankLink::File(file) = &mut terrain.bank {
        Arc::make_mut(file).path = relative(&file.path);
    }
    terrain.relink_meshes(0, |mesh| MeshFile { path: relative(&mesh.path), loaded: None });
    terrain
}

/// With links followed as far as it exists, since `..` leads out of where a folder really is.
fn folder_of(file: &Path) -> PathBuf {
    let file = std::path::absolute(file).unwrap_or_else(|_| file.to_owned());
    let real = |known: &Path| Some(dunce::canonicalize(known).ok()?.join(file.strip_prefix(known).ok()?));
    let mut folder = plain(&file.ancestors().find_map(real).unwrap_or_else(|| file.clone()));
    folder.pop();
    folder
}

fn plain(path: &Path) -> PathBuf {
    path.components().fold(PathBuf::new(), |mut plain, part| {
        if part == Component::ParentDir {
            _ = plain.pop()
        } else {
            plain.push(part)
        }
        plain
    })
}
