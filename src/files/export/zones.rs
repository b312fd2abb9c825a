//! What an export of NeL zones leaves out, and what it has to say.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use crate::files::open::read;
use crate::formats::nel::{self, Exported};
use crate::terrain::Terrain;
use crate::text;

/// A packing step above this, in metres, is worth a word.
const COARSE_STEP: f32 = 0.01;
/// More names than this are not spelt out where "all" says the same.
const MOST_NAMES: usize = 20;

/// A file at the target decides, so that a stale one never stays.
pub fn is_unchanged(target: &Path, zone: &Exported) -> bool {
    match target.metadata() {
        Ok(file) => {
            file.len() == zone.bytes.len() as u64 && read(target).is_ok_and(|bytes| bytes == zone.bytes)
        }
        Err(error) => error.kind() == std::io::ErrorKind::NotFound && zone.as_imported,
    }
}

pub fn notes(terrain: &Terrain, written: &[&Exported]) -> Vec<String> {
    let name = |file: &Exported| terrain.zones[file.zone].name.as_str();
    let mut notes = Vec::new();
    let unlit: Vec<&str> = written.iter().filter(|file| file.needs_light).map(|file| name(file)).collect();
    if !unlit.is_empty() {
        let which = if unlit.len() == written.len() && unlit.len() > MOST_NAMES {
            format!("all {} zones that were written", unlit.len())
        } else {
            unlit.join(", ")
        };
        notes.push(format!(
            "New and changed patches have plain sun in place of baked light. Light again: {which}."
        ));
    }
    for file in written {
        notes.extend(file.misplacement.iter().map(|fault| format!("Zone {fault}.")));
        if let Some(step) = file.step.filter(|&step| step > COARSE_STEP) {
            notes.push(format!(
                "Zone '{}' is so large that its points are rounded to steps of {step:.3} m.",
                name(file)
            ));
        }
    }
    notes
}

/// Names the files in the cells round the written zones that link to them, and get no link back.
pub fn leftovers(
    terrain: &Terrain,
    written: &[&Exported],
    path_of: impl Fn(&str) -> PathBuf,
) -> Option<String> {
    let ours: BTreeSet<u16> = terrain.zones.iter().filter_map(|(_, zone)| nel::own_cell(zone)).collect();
    let links: BTreeMap<u16, &[u16]> = written.iter().map(|file| (file.id, &file.neighbours[..])).collect();
    let around: BTreeSet<u16> = links.keys().flat_map(|&id| nel::cells_around(id)).collect();
    let is_left_over = |cell: &&u16| {
        let theirs = read(&path_of(&nel::cell_name(**cell))).ok().and_then(|bytes| nel::linked_cells(&bytes));
        theirs.into_iter().flatten().any(|id| links.get(&id).is_some_and(|back| !back.contains(cell)))
    };
    let names: Vec<String> =
        around.difference(&ours).filter(is_left_over).map(|&cell| nel::cell_name(cell)).collect();
    (!names.is_empty()).then(|| {
        format!(
            "Older files there link to these zones, but are not part of the terrain. Remove them, or weld them again: {}.",
            text::list(names)
        )
    })
}
