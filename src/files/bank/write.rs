//! The files that hold any bank as a NeL bank, with the same tile numbers.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use rayon::prelude::*;

use super::index::split_extension;
use crate::bank::{Bank, Map, Set};
use crate::files::FileError;
use crate::formats::bank::{self, ListedTile, Listing};
use crate::formats::picture;
use crate::text;

/// The images in a folder beside `path`, then the bank, so that it is replaced last.
pub fn bank_files(bank: &Bank, path: &Path) -> Result<Vec<(PathBuf, Vec<u8>)>, FileError> {
    let absent = bank.textures.iter().filter(|texture| texture.picture.is_none());
    let missing = if bank.missing.is_empty() {
        absent.map(|texture| texture.name.clone()).collect()
    } else {
        bank.missing.clone()
    };
    if !missing.is_empty() {
        let count = text::count(missing.len(), "texture");
        return Err(FileError::new(path, format!("the bank lacks {count}: {}", text::list(missing))));
    }
    let stem = path.file_stem().unwrap_or_default().to_string_lossy();
    let mut names = Names::new(&stem);
    let textures: Vec<String> =
        bank.textures.iter().map(|texture| names.add(split_extension(&texture.name).0)).collect();
    let (mut maps, mut entries) = (Vec::<(String, &Map)>::new(), HashMap::new());
    let mut sets = Vec::new();
    for set in &bank.sets {
        let set_entries = set.maps.each_ref().map(|map| {
            let Some(map) = map.as_deref() else { return 0 };
            *entries.entry(map).or_insert_with(|| {
                maps.push((names.add(&format!("displace_{:02}", maps.len() + 1)), map));
                maps.len() as u32
            })
        });
        sets.push((Set { maps: Default::default(), ..set.clone() }, set_entries));
    }
    let stored = |name: &String| format!("{}\\{name}", names.folder);
    let texture = |index: Option<usize>| index.map(|index| stored(&textures[index])).unwrap_or_default();
    let tiles = bank.tiles.iter().map(|tile| {
        tile.map(|tile| ListedTile {
            diffuse: texture(tile.diffuse),
            mask: texture(tile.mask),
            mask_rotation: tile.mask_rotation,
            groups: tile.groups,
            role: tile.role,
        })
    });
    let map_names = [String::new()].into_iter().chain(maps.iter().map(|(name, _)| stored(name)));
    let listing = Listing { maps: map_names.collect(), sets, tiles: tiles.collect() };

    let folder = path.with_file_name(&names.folder);
    let mut files: Vec<_> = (bank.textures.par_iter().zip(&textures))
        .filter_map(|(texture, name)| Some((folder.join(name), picture::write(texture.picture.as_ref()?))))
        .collect();
    files.extend(maps.iter().map(|(name, map)| (folder.join(name), picture::write_map(map))));
    files.push((path.to_owned(), bank::write(&listing)));
    spare_sources(&bank.sources, &files)?;
    Ok(files)
}

/// A folder of materials is a source too: with a `.bank` in it, it would stand for that instead.
fn spare_sources(sources: &[PathBuf], files: &[(PathBuf, Vec<u8>)]) -> Result<(), FileError> {
    let sources: HashSet<PathBuf> = sources.iter().filter_map(|path| path.canonicalize().ok()).collect();
    let is_source = |path: &Path| path.canonicalize().is_ok_and(|path| sources.contains(&path));
    for (path, _) in files.iter().rev() {
        let name = path.file_name().unwrap_or_default().display();
        if is_source(path) {
            return Err(FileError::new(path, format!("the bank is read from {name}; write to another name")));
        }
        if is_source(&path.with_file_name(".")) {
            let cause =
                format!("{name} would land in the folder that the bank is made from; write elsewhere");
            return Err(FileError::new(path, cause));
        }
    }
    Ok(())
}

/// File names that any system takes. They differ as bare names, since the game drops folders.
struct Names {
    folder: String,
    taken: HashSet<String>,
}

impl Names {
    /// Banks whose names differ only in what `safe` drops must not share a folder.
    fn new(bank: &str) -> Self {
        let (plain, checksum) = (safe(bank), crc32fast::hash(bank.as_bytes()));
        let stem = if plain == bank { plain } else { format!("{plain}_{checksum:08x}") };
        Self { folder: format!("{stem}_tiles"), taken: HashSet::new() }
    }

    fn add(&mut self, wanted: &str) -> String {
        let stem = text::free_name(&safe(wanted).to_lowercase(), "_", |stem| self.taken.contains(stem));
        self.taken.insert(stem.clone());
        stem + ".png"
    }
}

fn safe(name: &str) -> String {
    let is_plain = |letter: char| letter.is_ascii_alphanumeric() || letter == '-';
    text::file_name(
        &name.chars().take(80).map(|letter| if is_plain(letter) { letter } else { '_' }).collect::<String>(),
    )
}
