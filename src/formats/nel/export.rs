//! Parts a world into zone files. What was not edited is written as it came.

use glam::{DVec3, I64Vec3};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::file::{FilePatch, Links, NO_LIGHTS, ZoneFile};
use super::links::{World, source_bytes, source_file};
use super::packing::{Packing, stored_box};
use super::places::{check_ids, check_places, misplacement};
use super::{Light, UNMOVED, cell_id, unmoved};
use crate::bezier::Net;
use crate::formats::FormatError;
use crate::refuse;
use crate::terrain::{PatchId, Source, Terrain, ZoneId};

/// Rounding a locked border to a coarser step than this, in metres, would open a visible gap.
const COARSEST_PINNED_STEP: f32 = 0.02;

pub struct Exported {
    pub zone: ZoneId,
    pub id: u16,
    pub bytes: Vec<u8>,
    /// The bytes are those that it was imported with.
    pub as_imported: bool,
    /// Some patch has plain sun, or has lost its point lights.
    pub needs_light: bool,
    /// The ids of the zones that it links to.
    pub neighbours: Vec<u16>,
    /// Why the game would not find a lone zone where it is. It goes on from the word "zone".
    pub misplacement: Option<String>,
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
    let light = Light::of(terrain);
    let write = |plan: Plan| {
        let (zone, neighbours) = (plan.zone, plan.links.neighbours());
        let source = terrain.zones[zone].source.as_deref();
        let imported = source.map(source_bytes).transpose()?;
        // Zones that only import joined to each other stay unwelded until one of them is edited.
        let is_kept = plan.unedited && (nothing_edited || plan.same_border);
        let rebuilt = (!is_kept).then(|| plan.rebuild(terrain, &world, &light, source)).transpose()?;
        let bytes = rebuilt.as_ref().map(|(file, _)| super::write::write(file));
        Ok(Exported {
            zone,
            id: world.zones[&zone].id,
            as_imported: is_kept || bytes == imported,
            bytes: bytes.or(imported).unwrap_or_default(),
            needs_light: rebuilt.as_ref().is_some_and(|(_, needs_light)| *needs_light),
            neighbours,
            misplacement: file_name.and_then(|name| misplacement(terrain, &world, zone, Some(name))),
            step: rebuilt.map(|(file, _)| file.packing.scale),
        })
    };
    plans.into_par_iter().map(write).collect()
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

    /// Also says whether the zone needs NeL's lighter.
    fn rebuild(
        self,
        terrain: &Terrain,
        world: &World,
        light: &Light,
        source: Option<&Source>,
    ) -> Result<(ZoneFile, bool), FormatError> {
        let numbered = &world.zones[&self.zone];
        let old = source.map(source_file).transpose()?;
        // Import moved points to close gaps. Those that have not moved since go back to where the
        // file had them, so that they still meet the files that are not rewritten.
        let mut as_filed = FxHashMap::<I64Vec3, DVec3>::default();
        for (source, old) in source.iter().zip(&old) {
            for (imported, patch) in source.patches.iter().zip(&old.patches) {
                let filed = old.packing.unpack(&patch.points);
                as_filed
                    .extend(imported.net.controls().iter().map(key).zip(filed.controls().iter().copied()));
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

        let mut needs_light = false;
        let mut patches = Vec::with_capacity(nets.len());
        for (&id, net) in numbered.patches.iter().zip(&nets) {
            let style = terrain.patches[id].style;
            let (baked, is_stand_in) = light.baked(terrain, id);
            needs_light |= is_stand_in;
            patches.push(FilePatch {
                points: packing.pack(net),
                orders: style.orders,
                paint: (*terrain.paint_or_blank(id)).clone(),
                noise_rotation: style.noise_rotation,
                smooth_edges: light.smooth_edges(terrain, id),
                baked,
            });
        }
        let (center, half_size) =
            stored_box(patches.iter().map(|patch| packing.unpack(&patch.points).bounds()).collect());
        let lights = old.as_ref().map_or(NO_LIGHTS.to_vec(), |old| old.lights.clone());
        let file =
            ZoneFile { id: numbered.id, center, half_size, packing, patches, links: self.links, lights };
        Ok((file, needs_light))
    }
}

fn key(point: &DVec3) -> I64Vec3 {
    (*point / UNMOVED).round().as_i64vec3()
}

fn same_paint(terrain: &Terrain, patch: PatchId, old: &FilePatch) -> bool {
    let style = terrain.patches[patch].style;
    (style.orders, style.noise_rotation) == (old.orders, old.noise_rotation)
        && *terrain.paint_or_blank(patch) == old.paint
}
