//! Duplicates patches, within a terrain or into another.

use std::collections::BTreeMap;

use super::{Copies, add_layer, find_layer};
use crate::refuse;
use crate::terrain::{BankLink, Control, Field, Id, PatchId, Refusal, Terrain, ZoneId, sorted};

/// The copies share nothing with what is there, and keep the binds that lie wholly among them.
/// A terrain with no tiles yet takes over their bank.
/// Layers are matched by name. Without a `zone`, each goes to the zone with the name of its own.
pub fn copy(
    terrain: &mut Terrain,
    source: &Terrain,
    patches: &[PatchId],
    zone: Option<ZoneId>,
) -> Result<Copies, Refusal> {
    let has_tiles = |&patch: &PatchId| source.paint(patch).is_some_and(|paint| paint.has_tiles());
    if terrain.bank != source.bank && patches.iter().any(has_tiles) {
        if !terrain.has_tiles() {
            terrain.bank = source.bank.clone();
        } else if ![&terrain.bank, &source.bank].contains(&&BankLink::Unknown) {
            refuse!("these patches are painted from another tile bank");
        }
    }
    let mut copies = Copies::default();
    // Each new control, and the one that it copies.
    let mut pairs = Vec::new();
    for old in sorted(patches.iter().flat_map(|&patch| source.patches[patch].vertices())) {
        let new = *copies.vertices.entry(old).or_insert(terrain.add_vertex()?);
        terrain.vertices[new].kind = source.vertices[old].kind;
        terrain.attributes.inherit(new.element(), &source.attributes, old.element());
        pairs.push((Control::Vertex(new), Control::Vertex(old)));
    }
    for old in sorted(patches.iter().flat_map(|&patch| source.patches[patch].edges())) {
        let new = *copies
            .edges
            .entry(old)
            .or_insert(terrain.add_edge(source.edges[old].ends().map(|end| copies.vertices[&end]))?);
        terrain.edges[new].no_smooth = source.edges[old].no_smooth;
        terrain.attributes.inherit(new.element(), &source.attributes, old.element());
        pairs.extend((0..2).map(|end| (Control::Handle(new, end), Control::Handle(old, end))));
    }
    let mut zones = BTreeMap::new();
    for &old in patches {
        let patch = &source.patches[old];
        let zone = match zone.or(zones.get(&patch.zone()).copied()) {
            Some(zone) => zone,
            None => {
                let name = &source.zones[patch.zone()].name;
                *zones
                    .entry(patch.zone())
                    .or_insert(terrain.zone_named(name).map_or_else(|| terrain.add_zone(name.clone()), Ok)?)
            }
        };
        let new = *copies.patches.entry(old).or_insert(terrain.add_patch(
            patch.edges().map(|edge| copies.edges[&edge]),
            zone,
            patch.style,
        )?);
        terrain.set_paint(new, source.paint(old).cloned());
        terrain.attributes.inherit(new.element(), &source.attributes, old.element());
        pairs.extend((0..4).map(|corner| (Control::Interior(new, corner), Control::Interior(old, corner))));
    }

    let copy_field = |from: &Field, to: &mut Field| {
        pairs.iter().for_each(|&(new, old)| to.set(new, source.shape_of(from).relative(old)))
    };
    copy_field(&source.base, &mut terrain.base);
    for layer in source.layers() {
        let index = find_layer(terrain, &layer.name).or_else(|_| {
            add_layer(terrain, layer.name.clone()).inspect(|&index| {
                let added = &mut terrain.layers_mut()[index];
                (added.weight, added.muted) = (layer.weight, layer.muted);
            })
        })?;
        copy_field(&layer.deltas, &mut terrain.layers_mut()[index].deltas);
    }
    for (&old, &host) in &copies.edges {
        let fine: Option<Vec<_>> =
            source.edges[old].fine_edges().iter().map(|edge| copies.edges.get(edge).copied()).collect();
        fine.filter(|fine| !fine.is_empty()).map_or(Ok(()), |fine| terrain.bind(host, &fine))?;
    }
    Ok(copies)
}
