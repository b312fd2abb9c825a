//! The game finds a zone by its name, and its neighbours by its id. These rules keep both true.

use std::collections::{BTreeMap, BTreeSet};

use super::cells::{CELL_SIZE, is_off_grid, overhang};
use super::links::World;
use super::{cell_id, cell_name};
use crate::formats::FormatError;
use crate::refuse;
use crate::terrain::{Terrain, ZoneId};

/// In metres. Ground further from its cell than this would be streamed in too late.
const MOST_OVERHANG: f64 = CELL_SIZE;

const REMEDY: &str = "cut_zones places a terrain on the grid and names its zones";

/// `file_name` is given when there is one file for one zone.
pub fn check_places(terrain: &Terrain, world: &World, file_name: Option<&str>) -> Result<(), FormatError> {
    let sources = world.zones.values().filter_map(|numbered| numbered.source.as_ref());
    let linked: BTreeSet<u16> = sources.flat_map(|(_, links)| links.neighbours()).collect();
    for (zone, row) in terrain.zones.iter().filter(|(_, row)| !row.frozen) {
        let id = world.zones[&zone].id;
        let named = cell_id(file_name.unwrap_or(&row.name)).unwrap_or(id);
        if id != 0 && row.source.is_some() && named != id {
            refuse!(
                "this is zone {}, and the game would look for zone {} under that name",
                cell_name(id),
                cell_name(named)
            );
        }
        if id != 0 && row.source.is_none() && linked.contains(&id) {
            refuse!(
                "zone '{}' was made here, and would replace the {} that its neighbours' files link to: open that zone with them instead",
                row.name,
                cell_name(id)
            );
        }
        if file_name.is_none() {
            if let Some(fault) = misplacement(terrain, world, zone, None) {
                refuse!("zone {fault}");
            }
            check_beside_others(terrain, world, zone)?;
        }
    }
    Ok(())
}

/// Why the game would not find a zone where it is. It goes on from the word "zone".
pub fn misplacement(
    terrain: &Terrain,
    world: &World,
    zone: ZoneId,
    file_name: Option<&str>,
) -> Option<String> {
    let (row, numbered) = (&terrain.zones[zone], &world.zones[&zone]);
    let names = [file_name.unwrap_or(&row.name), &row.name];
    let fault = match names.into_iter().find(|name| is_off_grid(name)) {
        Some(name) if numbered.id == 0 || name == names[0] => {
            format!("has no place: {name} is off the grid, which runs from 1_AA to 256_JV")
        }
        _ if numbered.id == 0 && names.map(cell_id) == [None; 2] => {
            "has no cell: it needs a name such as 5_AM".to_owned()
        }
        _ if row.source.as_ref().is_some_and(|source| source.file_id == numbered.id) => return None,
        _ => {
            let corners = numbered.patches.iter().flat_map(|&patch| terrain.patches[patch].vertices());
            let furthest = corners
                .map(|corner| overhang(numbered.id, terrain.shape().vertex(corner)))
                .fold(0.0, f64::max);
            if furthest <= MOST_OVERHANG {
                return None;
            }
            format!("has ground {furthest:.0} m outside cell {}", cell_name(numbered.id))
        }
    };
    Some(format!("'{}' {fault}; {REMEDY}", row.name))
}

fn check_beside_others(terrain: &Terrain, world: &World, zone: ZoneId) -> Result<(), FormatError> {
    let name = &terrain.zones[zone].name;
    if world.zones.len() == 1 || world.zones[&zone].id != 0 {
        return Ok(());
    }
    if cell_id(name).is_some() {
        refuse!(
            "zone '{name}' would have id 0, which NeL takes for no id, so it cannot have neighbours; {REMEDY}"
        );
    }
    refuse!(
        "zone '{name}' needs the name of a cell, such as 5_AM, before NeL can tell it from the other zones; {REMEDY}"
    )
}

/// Links name zones by id, frozen ones too.
pub fn check_ids(terrain: &Terrain, world: &World) -> Result<(), FormatError> {
    let mut names = BTreeMap::new();
    for (&zone, numbered) in &world.zones {
        check_beside_others(terrain, world, zone)?;
        let name = &terrain.zones[zone].name;
        if let Some(other) = names.insert(numbered.id, name) {
            refuse!("zones '{other}' and '{name}' are both cell {}", cell_name(numbered.id));
        }
    }
    Ok(())
}
