//! Opens a NeL bank with the images that it names.

use std::collections::{HashMap, HashSet};
use std::path::Path;
use std::sync::Arc;

use rayon::prelude::*;

use super::index::{Index, bare_name};
use super::open_picture;
use crate::bank::{Bank, BankTile, Map, Picture, Role, Set, TILE_PIXELS, Texture};
use crate::files::FileError;
use crate::files::open::read;
use crate::formats::{bank, picture};

pub fn open(path: &Path) -> Result<Bank, FileError> {
    let listing = bank::read(&read(path)?).map_err(|error| FileError::new(path, error))?;
    let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty());
    let index = Index::of(folder.unwrap_or(Path::new(".")));
    let (mut textures, mut maps) = (Wanted::new(&index), Wanted::new(&index));
    let tiles = listing.tiles.iter().map(|tile| {
        let tile = tile.as_ref()?;
        let size = if matches!(tile.role, Some((_, Role::Big))) { Use::Big } else { Use::Small };
        Some(BankTile {
            diffuse: textures.number(&tile.diffuse, size),
            mask: textures.number(&tile.mask, Use::Mask),
            mask_rotation: tile.mask_rotation,
            groups: tile.groups,
            role: tile.role,
        })
    });
    let tiles = tiles.collect();
    let mut map_number =
        |entry: u32| maps.number(listing.maps.get(entry as usize).filter(|_| entry > 0)?, ());
    let map_numbers: Vec<_> = listing.sets.iter().map(|(_, entries)| entries.map(&mut map_number)).collect();

    let images =
        textures.images.iter().map(|image| image.path).chain(maps.images.iter().map(|image| image.path));
    let sources = images.flatten().chain([path]).map(Path::to_owned).collect();
    let pictures = textures.load(|picture, purpose| match purpose {
        Use::Small => picture::as_diffuse(picture, TILE_PIXELS),
        Use::Big => picture::as_diffuse(picture, 2 * TILE_PIXELS),
        Use::Mask => picture::as_mask(picture),
    });
    let maps = maps.load(|picture, ()| Arc::new(picture::as_map(picture)));
    let mut seen = HashSet::new();
    let missing = (pictures.iter().filter_map(|picture| picture.as_ref().err()))
        .chain(maps.iter().filter_map(|map| map.as_ref().err()))
        .filter(|entry| seen.insert(entry.to_lowercase()))
        .cloned()
        .collect();
    let is_rough = |map: &Arc<Map>| map.as_flattened().iter().any(|&height| height != 0);
    let sets = listing.sets.iter().zip(map_numbers).map(|((set, _), numbers)| Set {
        maps: numbers.map(|number| maps[number?].clone().ok().filter(is_rough)),
        ..set.clone()
    });
    let textures = (textures.images.iter().zip(pictures))
        .map(|(image, picture)| Texture { name: image.name.to_owned(), picture: picture.ok() });
    Ok(Bank { sets: sets.collect(), tiles, textures: textures.collect(), missing, sources })
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Use {
    Small,
    Big,
    Mask,
}

/// The images to load: each file once for each purpose, however its name is spelt.
struct Wanted<'a, Purpose> {
    index: &'a Index,
    images: Vec<Image<'a, Purpose>>,
    numbers: HashMap<(Result<&'a Path, String>, Purpose), usize>,
}

struct Image<'a, Purpose> {
    name: &'a str,
    path: Option<&'a Path>,
    purpose: Purpose,
}

impl<'a, Purpose: Copy + Eq + std::hash::Hash + Sync> Wanted<'a, Purpose> {
    fn new(index: &'a Index) -> Self {
        Self { index, images: Vec::new(), numbers: HashMap::new() }
    }

    fn number(&mut self, stored: &'a str, purpose: Purpose) -> Option<usize> {
        let name = Some(bare_name(stored)).filter(|name| !name.is_empty())?;
        let path = self.index.find(stored);
        Some(*self.numbers.entry((path.ok_or_else(|| name.to_lowercase()), purpose)).or_insert_with(|| {
            self.images.push(Image { name, path, purpose });
            self.images.len() - 1
        }))
    }

    fn load<T: Send>(&self, prepare: impl Fn(Picture, Purpose) -> T + Sync) -> Vec<Result<T, String>> {
        let load =
            |image: &Image<Purpose>| Ok(prepare(open_picture(image.path.ok_or(image.name)?)?, image.purpose));
        self.images.par_iter().map(load).collect()
    }
}
