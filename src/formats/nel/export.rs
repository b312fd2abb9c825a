//! Parts a world into zone files. What was not edited is written as it came.

use std::collections::{BTreeMap, BTreeSet};

use glam::{DVec3, I64Vec3};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::file::{Baked, FilePatch, Links, NO_LIGHTS, ZoneFile};
use super::links::{World, source_bytes, source_file};
use super::packing::{Packing, stored_box};
use super::{cell_id, cell_name};
use crate::bezier::Net;
use crate::formats::FormatError;
use crate::refuse;
use crate::terrain::{PatchId, Source, Terrain, ZoneId};

/// A control that is within this of where import put it has not moved, in metres.
const UNMOVED: f64 = 1e-6;

/// Rounding a locked border to a coarser step than this, in metres, would open a visible gap.
const COARSEST_PINNED_STEP: f32 = 0.02;

pub struct Exported {
    pub zone: ZoneId,
    pub bytes: Vec<u8>,
    /// Some patch lost baked light, because its shape changed.
    pub lost_light: bool,
    /// The size of a packing step in metres, unless the file is written as it came.
    pub step: Option<f32>,
}

/// Every zone that is not frozen. `file_name` is given when there is one file for one zone.
pub fn export(terrain: &Terrain, file_name: Option<&str>) -> Result<Vec<Exported>, FormatError> {
    let all: Vec<ZoneId> = terrain.zones.ids().collect();
    let world = World::new(terrain, &all, file_name.and_then(cell_id))?;
    check_places(terrain, &world, file_name)?;
    let written = all.into_par_iter().filter(|&zone| !terrain.zones[zone].frozen);
    let plans: Vec<Plan> = written.map(|zone| Plan::new(terrain, &world, zone)).collect::<Result<_, _>>()?;
    let nothing_edited = plans.iter().all(|plan| plan.unedited);
    if !nothing_edited {
        check_ids(terrain, &world)?;
    }
    let write = |plan: Plan| match &terrain.zones[plan.zone].source {
        // Zones that only import joined to each other stay unwelded until one of them is edited.
        Some(source) if plan.unedited && (nothing_edited || plan.same_border) => {
            Ok(Exported { zone: plan.zone, bytes: source_bytes(source)?, lost_light: false, step: None })
        }
        source => plan.rebuild(terrain, &world, source.as_deref()),
    };
    plans.into_par_iter().map(write).collect()
}

/// No file may be written where another cell's belongs.
fn check_places(terrain: &Terrain, world: &World, file_name: Option<&str>) -> Result<(), FormatError> {
    let sources = world.zones.values().filter_map(|numbered| numbered.source.as_ref());
    let linked: BTreeSet<u16> =
        sources.flat_map(|(_, links)| links.border_vertices.iter().map(|border| border.zone)).collect();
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
    }
    Ok(())
}

fn check_ids(terrain: &Terrain, world: &World) -> Result<(), FormatError> {
    let mut names = BTreeMap::new();
    for (&zone, numbered) in world.zones.iter().filter(|_| world.zones.len() > 1) {
        let name = &terrain.zones[zone].name;
        if numbered.id == 0 && cell_id(name).is_none() {
            refuse!(
                "zone '{name}' needs the name of a cell, such as 5_AM, before NeL can tell it from the other zones"
            );
        }
        if let Some(other) = names.insert(numbered.id, name) {
            refuse!("zones '{other}' and '{name}' are both cell {}", cell_name(numbered.id));
        }
    }
    Ok(())
}

struct Plan {
    zone: ZoneId,
    links: Links,
    unedited: bool,
    /// Its links to other zones are those in its source file.
    same_border: bool,
}

impl Plan {
    fn new(terrain: &Terrain, world: &World, zone: ZoneId) -> Result<Self, FormatError> {
        let (numbered, links) = (&world.zones[&zone], world.links(zone)?);
        let mut plan = Self { zone, links, unedited: false, same_border: false };
        if let (Some(source), Some((stored_id, stored))) = (&terrain.zones[zone].source, &numbered.source) {
            plan.same_border = *stored_id == numbered.id
                && plan.links.border_vertices == stored.border_vertices
                && plan.links.outward(numbered.id).eq(stored.outward(*stored_id));
            plan.unedited = world.checksum(zone, &plan.links) == source.links_checksum
                && numbered.patches.iter().eq(source.patches.iter().map(|patch| &patch.id))
                && source.patches.iter().all(|patch| unmoved(&patch.net, &terrain.shape().net(patch.id)))
                && source_file(source)?
                    .patches
                    .iter()
                    .zip(&numbered.patches)
                    .all(|(old, &patch)| same_paint(terrain, patch, old));
        }
        Ok(plan)
    }

    fn rebuild(
        self,
        terrain: &Terrain,
        world: &World,
        source: Option<&Source>,
    ) -> Result<Exported, FormatError> {
        let numbered = &world.zones[&self.zone];
        let old = source.map(source_file).transpose()?;
        // Import moved points to close gaps. Those that have not moved since go back to where the
        // file had them, so that they still meet the files that are not rewritten.
        let mut as_filed = FxHashMap::<I64Vec3, DVec3>::default();
        let mut old_patches = FxHashMap::<PatchId, (&Net, &FilePatch)>::default();
        for (source, old) in source.iter().zip(&old) {
            for (imported, patch) in source.patches.iter().zip(&old.patches) {
                let filed = old.packing.unpack(&patch.points);
                as_filed
                    .extend(imported.net.controls().iter().map(key).zip(filed.controls().iter().copied()));
                old_patches.insert(imported.id, (&imported.net, patch));
            }
        }
        let net = |&patch: &PatchId| {
            terrain.shape().net(patch).map(|control| as_filed.get(&key(&control)).copied().unwrap_or(control))
        };
        let nets: Vec<Net> = numbered.patches.iter().map(net).collect();
        let packing =
            Packing::fitting(nets.iter().map(Net::bounds).collect(), old.as_ref().map(|old| old.packing));

        if numbered.has_pins()
            && old.as_ref().is_some_and(|old| packing.scale > old.packing.scale.max(COARSEST_PINNED_STEP))
        {
            refuse!(
                "zone '{}' has grown too large to meet its neighbours' files with 16-bit points",
                terrain.zones[self.zone].name
            );
        }

        let mut lost_light = false;
        let mut patches = Vec::with_capacity(nets.len());
        for (&id, net) in numbered.patches.iter().zip(&nets) {
            let style = terrain.patches[id].style;
            let was = old_patches.get(&id);
            let kept = was.filter(|(imported, old)| {
                old.orders == style.orders && unmoved(imported, &terrain.shape().net(id))
            });
            lost_light |= kept.is_none()
                && was.is_some_and(|(_, old)| old.baked.lumels != Baked::unlit(old.orders).lumels);
            patches.push(FilePatch {
                points: packing.pack(net),
                orders: style.orders,
                paint: (*terrain.paint_or_blank(id)).clone(),
                noise_rotation: style.noise_rotation,
                smooth_edges: world.smooth_edges(id),
                baked: kept.map_or_else(|| Baked::unlit(style.orders), |(_, old)| old.baked.clone()),
            });
        }
        let (center, half_size) =
            stored_box(patches.iter().map(|patch| packing.unpack(&patch.points).bounds()).collect());
        let lights = old.as_ref().map_or(NO_LIGHTS.to_vec(), |old| old.lights.clone());
        let file =
            ZoneFile { id: numbered.id, center, half_size, packing, patches, links: self.links, lights };
        Ok(Exported {
            zone: self.zone,
            bytes: super::write::write(&file),
            lost_light,
            step: Some(packing.scale),
        })
    }
}

fn key(point: &DVec3) -> I64Vec3 {
    (*point / UNMOVED).round().as_i64vec3()
}

fn unmoved(a: &Net, b: &Net) -> bool {
    a.controls().iter().zip(b.controls()).all(|(a, b)| a.abs_diff_eq(*b, UNMOVED))
}

fn same_paint(terrain: &Terrain, patch: PatchId, old: &FilePatch) -> bool {
    let style = terrain.patches[patch].style;
    (style.orders, style.noise_rotation) == (old.orders, old.noise_rotation)
        && *terrain.paint_or_blank(patch) == old.paint
}
