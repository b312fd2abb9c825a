//! Opens files and folders as one world.

use std::path::{Path, PathBuf};

use rayon::prelude::*;

use super::{FileError, Format, link, mesh};
use crate::formats::{bpt, drum, nel, raster};
use crate::terrain::{BankLink, Terrain, ZoneId};

const MAX_FILE_BYTES: u64 = 8 << 30;

#[derive(Debug, Default)]
pub struct Opened {
    pub terrain: Terrain,
    /// The files that were read to be edited, and those read only for context.
    pub files: Vec<PathBuf>,
    pub context: Vec<PathBuf>,
    /// Faults between zone files that opening them mended.
    pub problems: Vec<FileError>,
    /// Why the bank that a document names could not be read.
    pub bank_error: Option<FileError>,
    /// Likewise for its reference meshes.
    pub mesh_errors: Vec<FileError>,
}

impl Opened {
    /// In place of the bank that the files name, if they do.
    pub fn use_bank(&mut self, path: &Path) -> Result<(), FileError> {
        (self.terrain.bank, self.bank_error) = (link::link_bank(path, &self.terrain.bank)?, None);
        Ok(())
    }

    /// What the user should know about the bank and the meshes.
    pub fn link_warning(&self) -> Option<String> {
        let unread = |error| {
            format!("The tile bank cannot be read, so tiles are kept but not shown or painted: {error}")
        };
        let bank =
            self.bank_error.as_ref().map(unread).or_else(|| link::missing_textures(&self.terrain.bank));
        let mesh = |error| format!("A mesh cannot be read, so it is kept but not shown: {error}");
        bank.into_iter()
            .chain(self.mesh_errors.iter().take(5).map(mesh))
            .reduce(|all, next| all + "\n" + &next)
    }

    /// One world has one bank. `added` is that of the tiles which `path` has added to `before`.
    fn agree_on_bank(&mut self, path: &Path, added: BankLink, before: &Terrain) -> Result<(), FileError> {
        let terrain = &self.terrain;
        let adds_tiles = || {
            terrain
                .repainted_since(before)
                .filter_map(|patch| terrain.paint(patch))
                .any(|paint| paint.has_tiles())
        };
        self.terrain.bank = match (&before.bank, &added) {
            (BankLink::BuiltIn, BankLink::File(_)) if !before.has_tiles() => added,
            (old, new) if old == new || !adds_tiles() => old.clone(),
            (BankLink::File(_), BankLink::Unknown) => before.bank.clone(),
            (BankLink::Unknown, BankLink::File(_)) => added,
            _ if !before.has_tiles() => added,
            (BankLink::Unknown, _) | (_, BankLink::Unknown) => BankLink::Unknown,
            _ => {
                return Err(FileError::new(
                    path,
                    "it is painted from another tile bank than the files before it",
                ));
            }
        };
        Ok(())
    }
}

/// Replaces each folder by the zone files in it, in order of name.
pub fn expand(paths: &[PathBuf]) -> Result<Vec<PathBuf>, FileError> {
    let mut files = Vec::new();
    for path in paths {
        if !path.is_dir() {
            files.push(path.clone());
            continue;
        }
        let entries =
            std::fs::read_dir(path).and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
        let mut zones: Vec<PathBuf> = entries.map_err(|error| FileError::new(path, error))?;
        // macOS leaves a "._" file beside each one that it copies.
        zones.retain(|zone| Format::of(zone) == Ok(Format::Nel) && !stem(zone).starts_with('.'));
        if zones.is_empty() {
            return Err(FileError::new(path, "this folder holds no .zone, .zonew or .zonel file"));
        }
        zones.sort();
        files.extend(zones);
    }
    Ok(files)
}

/// The zones of `context` are frozen. Those of them that are among `inputs` are passed over.
pub fn open(inputs: &[PathBuf], context: &[PathBuf]) -> Result<Opened, FileError> {
    let mut opened = Opened::default();
    let mut seen = std::collections::BTreeSet::new();
    let mut zone_files = Vec::new();
    for (paths, frozen) in [(inputs, false), (context, true)] {
        for path in expand(paths)? {
            if !seen.insert(path.canonicalize().map_err(|error| FileError::new(&path, error))?) {
                continue;
            }
            match Format::of(&path)? {
                Format::Nel => zone_files.push((path.clone(), frozen)),
                format => {
                    let before = opened.terrain.clone();
                    add_file(&path, format, frozen, &mut opened.terrain)?;
                    opened.mesh_errors.extend(mesh::follow(
                        &mut opened.terrain,
                        before.objects().len(),
                        &path,
                    )?);
                    let mut added = opened.terrain.bank.clone();
                    if let (BankLink::File(stored), Format::Drum) = (&added, format) {
                        if !link::is_relative(&stored.path) {
                            return Err(FileError::new(
                                &path,
                                "the file is damaged: the path of its tile bank is not relative",
                            ));
                        }
                        (added, opened.bank_error) = link::follow(stored, &path);
                    }
                    opened.agree_on_bank(&path, added, &before)?;
                }
            }
            if frozen { &mut opened.context } else { &mut opened.files }.push(path);
        }
    }
    if let Some((first, _)) = zone_files.first().cloned() {
        let before = opened.terrain.clone();
        opened.problems = add_zones(zone_files, &mut opened.terrain)?;
        opened.agree_on_bank(&first, BankLink::Unknown, &before)?;
    }
    Ok(opened)
}

fn add_file(path: &Path, format: Format, frozen: bool, terrain: &mut Terrain) -> Result<(), FileError> {
    let before = terrain.clone();
    match format {
        Format::Drum => drum::read(&read(path)?, terrain),
        Format::Bpt => {
            bpt::read(&read(path)?, &stem(path), terrain).and_then(|()| Ok(terrain.check_since(&before)?))
        }
        Format::Bank => {
            return Err(FileError::new(
                path,
                "a tile bank holds no ground: give it with --bank, or the Tile bank tool",
            ));
        }
        _ => {
            return Err(FileError::new(
                path,
                "it holds triangles, not patches: add it with the op add_reference",
            ));
        }
    }
    .map_err(|error| FileError::new(path, error))?;
    let added: Vec<ZoneId> = terrain.zones.diff(&before.zones).collect();
    added.into_iter().for_each(|zone| terrain.zones[zone].frozen |= frozen);
    Ok(())
}

fn add_zones(files: Vec<(PathBuf, bool)>, terrain: &mut Terrain) -> Result<Vec<FileError>, FileError> {
    let parse = |(path, frozen): (PathBuf, bool)| {
        let mut zone =
            nel::Incoming::read(&read(&path)?, &stem(&path)).map_err(|error| FileError::new(&path, error))?;
        zone.frozen = frozen;
        Ok((path, zone))
    };
    // Collected in two steps, so that the error is the first file's at any thread count.
    let parsed: Vec<Result<_, FileError>> = files.into_par_iter().map(parse).collect();
    let mut zones: Vec<(PathBuf, nel::Incoming)> = parsed.into_iter().collect::<Result<_, _>>()?;
    let editable: Vec<u16> =
        zones.iter().filter(|(_, zone)| !zone.frozen).map(|(_, zone)| zone.id()).collect();
    zones.retain(|(_, zone)| !zone.frozen || zone.id() == 0 || !editable.contains(&zone.id()));
    let (paths, zones): (Vec<PathBuf>, Vec<nel::Incoming>) = zones.into_iter().unzip();
    let named = |nel::Problem(index, cause)| FileError::new(&paths[index], cause);
    Ok(nel::import(zones, terrain).map_err(named)?.into_iter().map(named).collect())
}

/// `size` is for a file with no header.
pub fn open_raster(path: &Path, size: Option<[usize; 2]>) -> Result<raster::Raster, FileError> {
    let extension = path.extension().unwrap_or_default().to_string_lossy();
    raster::read(&read(path)?, &extension, size).map_err(|error| FileError::new(path, error))
}

pub(super) fn read(path: &Path) -> Result<Vec<u8>, FileError> {
    let metadata = path.metadata().map_err(|error| FileError::new(path, error))?;
    if !metadata.is_file() {
        return Err(FileError::new(path, "it is not a plain file"));
    }
    if metadata.len() > MAX_FILE_BYTES {
        return Err(FileError::new(
            path,
            format!("it is larger than {} GB, which is the limit", MAX_FILE_BYTES >> 30),
        ));
    }
    std::fs::read(path).map_err(|error| FileError::new(path, error))
}

/// What a zone from this file is called.
fn stem(path: &Path) -> String {
    let stem = path.file_stem().unwrap_or_default().to_string_lossy().replace(char::is_control, "_");
    stem[..stem.floor_char_boundary(190)].to_owned()
}
