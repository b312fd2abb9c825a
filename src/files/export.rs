//! Writes a terrain in the format that a path names, and says what that format leaves out.

mod zones;

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use super::store::store;
use super::{FileError, Format};
use crate::formats::{FormatError, bpt, drum, nel};
use crate::terrain::{Level, PatchId, Terrain, ZoneId};
use crate::{refuse, text};

/// In a path, this asks for one file per zone.
pub const ZONE_PLACEHOLDER: &str = "{zone}";

pub const WRITTEN_WHOLE: &str =
    "only zone files can be written by what changed: this format is written whole";

#[derive(Clone, Debug, Default)]
pub struct ExportOptions {
    /// Inputs, which must not be replaced.
    pub protected: Vec<PathBuf>,
    /// Nor may these, which can hold the only copy of what an op took out of the terrain.
    pub written_by_ops: Vec<PathBuf>,
    /// Nor the meshes that the terrain links to.
    pub linked: Vec<PathBuf>,
    /// Leave out the zones that are as they were imported, or as their files already have them.
    pub only_changed: bool,
}

impl ExportOptions {
    /// That none of these files is one that must be kept.
    pub fn check(&self, paths: &[PathBuf]) -> Result<(), FileError> {
        for (kept, cause) in [
            (&self.protected, "it is one of the inputs; pass --in-place to replace it"),
            (&self.linked, "it is a reference mesh of this terrain; write to another name"),
            (&self.written_by_ops, "an op writes that file too; give one of them another name"),
        ] {
            let kept: BTreeSet<PathBuf> = kept.iter().filter_map(|file| file.canonicalize().ok()).collect();
            if let Some(file) =
                paths.iter().find(|path| path.canonicalize().is_ok_and(|path| kept.contains(&path)))
            {
                return Err(FileError::new(file, cause));
            }
        }
        Ok(())
    }
}

#[derive(Debug, Default)]
pub struct Report {
    pub files: Vec<PathBuf>,
    /// What the user should know about the files, a sentence each.
    pub notes: Vec<String>,
}

impl Report {
    pub fn summary(&self) -> String {
        match self.files.as_slice() {
            [file] => format!("Wrote {}", file.display()),
            [first, rest @ ..] => {
                format!("Wrote {} and {}", first.display(), text::count(rest.len(), "more file"))
            }
            [] => "Wrote no file".to_owned(),
        }
    }
}

/// The files that `export` would write.
pub fn targets(terrain: &Terrain, path: &Path) -> Result<Vec<PathBuf>, FileError> {
    Job { terrain, path, notes: Vec::new() }
        .paths(Format::of(path)?)
        .map_err(|error| FileError::new(path, error))
}

pub fn export(terrain: &Terrain, path: &Path, options: &ExportOptions) -> Result<Report, FileError> {
    let format = Format::of(path)?;
    let fail = |error: FormatError| FileError::new(path, error);
    let mut job = Job { terrain, path, notes: Vec::new() };
    if options.only_changed && format != Format::Nel {
        return Err(FileError::new(path, WRITTEN_WHOLE));
    }
    let paths = targets(terrain, path)?;
    options.check(&paths)?;
    let files = job.files(format, paths, options).map_err(fail)?;
    store(&files)?;
    job.notes.extend(left_out(terrain, format));
    Ok(Report { files: files.into_iter().map(|(path, _)| path).collect(), notes: job.notes })
}

struct Job<'a> {
    terrain: &'a Terrain,
    path: &'a Path,
    notes: Vec<String>,
}

pub(super) fn check_placeholders(name: &str) -> Result<(), FormatError> {
    if name.replace(ZONE_PLACEHOLDER, "").contains(['{', '}']) {
        refuse!("the only placeholder that a name can have is {ZONE_PLACEHOLDER}");
    }
    Ok(())
}

impl Job<'_> {
    fn pattern(&self) -> Option<&str> {
        self.path.to_str().filter(|path| path.contains(ZONE_PLACEHOLDER))
    }

    fn zones(&self) -> Vec<ZoneId> {
        self.terrain.zones.iter().filter(|(_, zone)| !zone.frozen).map(|(id, _)| id).collect()
    }

    /// One path, or one for each zone in order.
    fn paths(&self, format: Format) -> Result<Vec<PathBuf>, FormatError> {
        check_placeholders(&self.path.file_name().unwrap_or_default().to_string_lossy())?;
        if format == Format::Bank {
            return Ok(self.bank_files()?.into_iter().map(|(path, _)| path).collect());
        }
        let zones = self.zones();
        let has_patches = |&zone: &ZoneId| self.terrain.zones[zone].patch_count() > 0;
        if format != Format::Drum
            && (zones.is_empty() || format != Format::Nel && !zones.iter().all(has_patches))
        {
            refuse!(
                "there is nothing to write: the terrain, or one of its zones, has no patch that is not frozen"
            );
        }
        let Some(pattern) = self.pattern() else {
            if format == Format::Nel && zones.len() > 1 {
                refuse!(
                    "a zone file holds one zone, and there are {}: put {ZONE_PLACEHOLDER} in the name, as in 'out/{ZONE_PLACEHOLDER}.zone'",
                    zones.len()
                );
            }
            return Ok(vec![self.path.to_owned()]);
        };
        if format == Format::Drum {
            refuse!("a .drum holds the whole world, so its name cannot have {ZONE_PLACEHOLDER} in it");
        }
        let mut owners = BTreeMap::new();
        let mut path_of = |zone: ZoneId| {
            let name = &self.terrain.zones[zone].name;
            let safe = text::file_name(name);
            match owners.insert(safe.to_lowercase(), name) {
                Some(other) => refuse!("zones '{other}' and '{name}' would be written to the same file"),
                None => Ok(pattern.replace(ZONE_PLACEHOLDER, &safe).into()),
            }
        };
        zones.into_iter().map(&mut path_of).collect()
    }

    /// Those of `paths` that are to be written, with their contents.
    fn files(
        &mut self,
        format: Format,
        paths: Vec<PathBuf>,
        options: &ExportOptions,
    ) -> Result<Vec<(PathBuf, Vec<u8>)>, FormatError> {
        let terrain = self.terrain;

        let contents: Vec<Vec<u8>> = match format {
            Format::Drum => vec![drum::write(&super::link::relative(terrain, self.path))],
            Format::Bank => self.bank_files()?.into_iter().map(|(_, bytes)| bytes).collect(),
            Format::Nel => return self.zone_files(paths, options.only_changed),
            Format::Bpt => {
                let mut files = BTreeMap::<Option<ZoneId>, Vec<PatchId>>::new();
                for (id, patch) in terrain.patches.iter().filter(|&(id, _)| terrain.patch_lock(id).is_none())
                {
                    files.entry(self.pattern().map(|_| patch.zone())).or_default().push(id);
                }
                files.values().map(|patches| bpt::write(terrain, patches)).collect()
            }
        };
        Ok(paths.into_iter().zip(contents).collect())
    }

    fn bank_files(&self) -> Result<Vec<(PathBuf, Vec<u8>)>, FormatError> {
        super::bank_files(self.terrain.bank.needed()?, self.path).map_err(|error| FormatError(error.cause))
    }

    fn zone_files(
        &mut self,
        paths: Vec<PathBuf>,
        only_changed: bool,
    ) -> Result<Vec<(PathBuf, Vec<u8>)>, FormatError> {
        let stem = self.path.file_stem().unwrap_or_default().to_string_lossy();
        let zones = nel::export(self.terrain, self.pattern().is_none().then_some(&stem))?;
        let (files, unchanged): (Vec<_>, Vec<_>) = paths
            .into_iter()
            .zip(zones)
            .partition(|(path, zone)| !only_changed || !zones::is_unchanged(path, zone));
        let written: Vec<&nel::Exported> = files.iter().map(|(_, zone)| zone).collect();
        self.notes.extend(zones::notes(self.terrain, &written));
        if let Some(pattern) = self.pattern() {
            let path_of = |name: &str| pattern.replace(ZONE_PLACEHOLDER, name).into();
            self.notes.extend(zones::leftovers(self.terrain, &written, path_of));
        }
        if only_changed {
            self.notes
                .push(format!("Left out {} that did not change.", text::count(unchanged.len(), "zone")));
        }
        Ok(files.into_iter().map(|(path, zone)| (path, zone.bytes)).collect())
    }
}

fn left_out(terrain: &Terrain, format: Format) -> Option<String> {
    let keeps_paint = match format {
        Format::Drum | Format::Bank => return None,
        Format::Nel => true,
        Format::Bpt => false,
    };
    let things = [
        ("paint", !keeps_paint && terrain.patches.ids().any(|patch| terrain.paint(patch).is_some())),
        ("binds", format == Format::Bpt && terrain.edges.iter().any(|(_, edge)| edge.bind().is_some())),
        ("zones", format == Format::Bpt && terrain.zones.len() > 1),
        ("edit layers (their sum is written)", !terrain.layers().is_empty()),
        ("curves", !terrain.curves().is_empty()),
        ("references, water, markers and views", !terrain.objects().is_empty()),
        (
            "attributes and masks",
            Level::ALL.iter().any(|&level| terrain.attributes.names(level).next().is_some()),
        ),
    ];
    let lost: Vec<&str> = things.into_iter().filter(|(_, lost)| *lost).map(|(thing, _)| thing).collect();
    (!lost.is_empty()).then(|| format!("Left out of this format: {}.", lost.join(", ")))
}
