//! Opens a folder as a bank: the one `.bank` in it, or else a set for each image.

use std::path::{Path, PathBuf};

use rayon::prelude::*;

use super::{has_extension, is_hidden, nel, open_picture};
use crate::bank::{self, Bank, MAX_SETS};
use crate::files::FileError;
use crate::formats::picture::EXTENSIONS;
use crate::text;

pub fn open(folder: &Path, known_sets: &[String]) -> Result<Bank, FileError> {
    let fail = |cause: String| FileError::new(folder, cause);
    let entries = std::fs::read_dir(folder).map_err(|error| fail(error.to_string()))?;
    let visible = entries.flatten().filter(|entry| !is_hidden(&entry.file_name()));
    let mut files: Vec<PathBuf> = visible.map(|entry| entry.path()).filter(|path| !path.is_dir()).collect();
    files.sort_by_cached_key(|path| (natural_order(&stem(path)), path.clone()));
    match files.iter().filter(|path| has_extension(path, &["bank"])).collect::<Vec<_>>().as_slice() {
        [] => {}
        [only] => return nel::open(only),
        banks => {
            let names = text::list(banks.iter().map(|path| format!("{}.bank", stem(path))));
            return Err(fail(format!("it holds several banks, so name one: {names}")));
        }
    }
    files.retain(|path| has_extension(path, &EXTENSIONS));
    if files.is_empty() && known_sets.is_empty() {
        return Err(fail("it holds no .bank, and no PNG, TGA, JPEG or DDS image".to_owned()));
    }
    let sets = number_sets(&files, known_sets).map_err(fail)?;
    let load = |(name, path): &(String, Option<&Path>)| open_picture(path.ok_or(name)?).map(bank::shrunk);
    let pictures: Vec<_> = sets.par_iter().map(load).collect();
    let missing = pictures.iter().filter_map(|picture| picture.as_ref().err()).cloned().collect();
    let materials = sets.into_iter().zip(pictures).map(|((name, _), picture)| (name, picture.ok()));
    let bank = bank::from_materials(materials.collect());
    files.push(folder.to_owned());
    Ok(Bank { missing, sources: files, ..bank })
}

/// Known sets keep their places, with or without an image, since paint refers to them by number.
fn number_sets<'a>(
    files: &'a [PathBuf],
    known: &[String],
) -> Result<Vec<(String, Option<&'a Path>)>, String> {
    let too_many = || Err(format!("it would have more than {MAX_SETS} sets, which is the limit"));
    if known.len().max(files.len()) > MAX_SETS {
        return too_many();
    }
    let mut sets: Vec<(String, Option<&Path>)> = known.iter().map(|name| (name.clone(), None)).collect();
    let mut keys: Vec<String> = known.iter().map(|name| name.to_lowercase()).collect();
    for file in files {
        let name = set_name(&stem(file)).to_owned();
        let key = name.to_lowercase();
        let Some(number) = keys.iter().position(|known| *known == key) else {
            keys.push(key);
            sets.push((name, Some(file)));
            continue;
        };
        if let Some(other) = sets[number].1.replace(file) {
            let [first, second] = [other, file].map(|path| path.file_name().unwrap_or_default().display());
            return Err(format!("{first} and {second} would both be the set '{name}'; rename or remove one"));
        }
    }
    if sets.len() > MAX_SETS { too_many() } else { Ok(sets) }
}

fn stem(path: &Path) -> String {
    path.file_stem().unwrap_or_default().to_string_lossy().replace(char::is_control, "_")
}

/// Without an order number such as `01_`.
fn set_name(stem: &str) -> &str {
    let after_number = stem.trim_start_matches(|letter: char| letter.is_ascii_digit());
    let name = after_number.trim_start_matches(['_', '-', '.', ' ']);
    let is_numbered = stem.len() > after_number.len() && after_number.len() > name.len();
    if is_numbered && !name.is_empty() { name } else { stem }
}

/// A key by which `2` comes before `10`, in any letter case.
fn natural_order(name: &str) -> Vec<u8> {
    let name = name.to_lowercase();
    let runs = name.as_bytes().chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit());
    let padding = |run: &[u8]| if run[0].is_ascii_digit() { 20usize.saturating_sub(run.len()) } else { 0 };
    runs.flat_map(|run| std::iter::repeat_n(b'0', padding(run)).chain(run.iter().copied())).collect()
}
