//! What two documents can differ in besides their patches.

use std::collections::{BTreeMap, BTreeSet};

use crate::terrain::{Id, Level, Terrain, Zone, sorted};

/// `same_patches` says that no patch differs.
pub fn differences(terrains: [&Terrain; 2], same_patches: bool) -> Vec<String> {
    let [first, second] = terrains;
    let layers = terrains.map(|terrain| {
        terrain.layers().iter().map(|layer| (layer.name.as_str(), (layer.weight, layer.muted))).collect()
    });
    let curves =
        terrains.map(|terrain| terrain.curves().iter().map(|curve| (curve.name.as_str(), curve)).collect());
    let names: [BTreeSet<&str>; 2] =
        terrains.map(|terrain| terrain.zones.iter().map(|(_, zone)| zone.name.as_str()).collect());
    let zones = terrains.map(|terrain| {
        // That a zone came or went shows in its patches.
        let is_told = |zone: &Zone| {
            zone.patch_count() > 0 && !names.iter().all(|names| names.contains(zone.name.as_str()))
        };
        let describe = terrain.zones.iter().filter(|(_, zone)| !is_told(zone)).map(|(id, zone)| {
            let names = terrain.attributes.names(Level::Zone);
            let attributes: Vec<_> =
                names.filter_map(|name| Some((name, terrain.attributes.get(id.element(), name)?))).collect();
            (
                zone.name.as_str(),
                (zone.frozen, zone.source.as_ref().map(|source| &source.compressed_bytes), attributes),
            )
        });
        let mut zones: Vec<_> = describe.collect();
        zones.sort_unstable_by_key(|(name, _)| *name);
        zones
    });
    let mut found = by_name("layer", "has another weight, or is muted in one", layers);
    found.extend(by_name("curve", "has other points or settings", curves));
    let objects = terrains
        .map(|terrain| terrain.objects().iter().map(|object| (object.name.as_str(), object)).collect());
    found.extend(by_name("object", "has another place, file or settings", objects));
    found.extend(by_name("zone", "is frozen in one, or has other attributes or another source file", zones));
    let active = terrains.map(|terrain| terrain.active_layer.map(|index| &terrain.layers()[index].name));
    let rest = [
        ("another layer is active", active[0] != active[1]),
        ("the tile bank is another", first.bank != second.bank),
        ("patches share other corners", same_patches && first.vertices.len() != second.vertices.len()),
    ];
    found.extend(rest.into_iter().filter(|(_, differs)| *differs).map(|(phrase, _)| phrase.to_owned()));
    found
}

fn by_name<T: PartialEq>(kind: &str, changed: &str, lists: [Vec<(&str, T)>; 2]) -> Vec<String> {
    let [first, second] = lists
        .each_ref()
        .map(|list| list.iter().map(|(name, value)| (*name, value)).collect::<BTreeMap<_, _>>());
    let describe = |name: &&str| {
        let what = match (first.get(name), second.get(name)) {
            (None, _) => "was added",
            (_, None) => "was removed",
            (old, new) => (old != new).then_some(changed)?,
        };
        Some(format!("{kind} '{name}' {what}"))
    };
    let mut found: Vec<String> =
        sorted(first.keys().chain(second.keys())).into_iter().filter_map(describe).collect();
    let [old_order, new_order] = lists.each_ref().map(|list| list.iter().map(|(name, _)| name));
    if found.is_empty() && !old_order.eq(new_order) {
        found.push(format!("the {kind}s are in another order"));
    }
    found
}
