//! Opens files and folders as one world.

use std::path::{Path, PathBuf};

use rayon::prelude::*;

use super::{FileError, Format};
use crate::formats::{bpt, drum, nel, raster};
use crate::terrain::{Terrain, ZoneId};

const MAX_FILE_BYTES: u64 = 8 << 30;

#[derive(Debug, Default)]
pub struct Opened {
    pub terrain: Terrain,
    /// The files that were read to be edited, and those read only for context.
    pub files: Vec<PathBuf>,
    pub context: Vec<PathBuf>,
    /// Faults between zone files that opening them mended.
    pub problems: Vec<FileError>,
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
                format => add_file(&path, format, frozen, &mut opened.terrain)?,
            }
            if frozen { &mut opened.context } else { &mut opened.files }.push(path);
        }
    }
    if !zone_files.is_empty() {
        opened.problems = add_zones(zone_files, &mut opened.terrain)?;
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
        _ => {
            return Err(FileError::new(
                path,
                "Drumlin writes this format but does not open it: it holds triangles, not patches",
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

fn read(path: &Path) -> Result<Vec<u8>, FileError> {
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
