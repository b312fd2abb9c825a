//! Which light a patch is written with: its file's while its shape stands, or else plain sun.

use std::sync::{Arc, OnceLock};

use rustc_hash::FxHashMap;

use super::file::Baked;
use super::links::source_file;
use super::{lumels, unmoved};
use crate::terrain::{EdgeId, PatchId, Source, SourcePatch, Table, Terrain, Zone, ZoneId};

/// The light of a terrain's patches. It reads a zone's file when one of its patches first asks.
#[derive(Default)]
pub struct Light {
    /// As they were when `files` was last brought up to date.
    zones: Table<ZoneId, Zone>,
    files: FxHashMap<ZoneId, File>,
    /// The zone that each patch was imported in, and its number there.
    origins: FxHashMap<PatchId, (ZoneId, usize)>,
}

struct File {
    source: Arc<Source>,
    /// Empty if the source is damaged, which an export refuses.
    patches: OnceLock<Vec<Filed>>,
}

struct Filed {
    orders: [u8; 2],
    smooth_edges: [bool; 4],
    baked: Baked,
}

impl Light {
    /// What an export would give the patch now: 4 x 4 values a tile, from 0 in shadow to 255, row by
    /// row over the whole patch with s varying fastest.
    pub fn lumels(&mut self, terrain: &Terrain, patch: PatchId) -> Vec<u8> {
        self.update(terrain);
        lumels::decode(&self.baked(terrain, patch).0.lumels, terrain.patches[patch].style.orders)
    }

    pub(super) fn of(terrain: &Terrain) -> Self {
        let mut light = Self::default();
        light.update(terrain);
        light
    }

    fn update(&mut self, terrain: &Terrain) {
        let before = std::mem::replace(&mut self.zones, terrain.zones.clone());
        for zone in terrain.zones.diff(&before) {
            let source = terrain.zones.get(zone).and_then(|zone| zone.source.as_ref());
            if source.map(Arc::as_ptr) == self.files.get(&zone).map(|file| Arc::as_ptr(&file.source)) {
                continue;
            }
            for patch in self.files.remove(&zone).iter().flat_map(|file| &file.source.patches) {
                if self.origins.get(&patch.id).is_some_and(|origin| origin.0 == zone) {
                    self.origins.remove(&patch.id);
                }
            }
            if let Some(source) = source {
                let numbered = source.patches.iter().enumerate();
                self.origins.extend(numbered.map(|(number, patch)| (patch.id, (zone, number))));
                self.files.insert(zone, File { source: source.clone(), patches: OnceLock::new() });
            }
        }
    }

    fn filed(&self, patch: PatchId) -> Option<(ZoneId, &SourcePatch, &Filed)> {
        let &(zone, number) = self.origins.get(&patch)?;
        let File { source, patches } = &self.files[&zone];
        let patches = patches.get_or_init(|| {
            let patches = source_file(source).into_iter().flat_map(|file| file.patches);
            patches
                .map(|patch| Filed {
                    orders: patch.orders,
                    smooth_edges: patch.smooth_edges,
                    baked: patch.baked,
                })
                .collect()
        });
        Some((zone, &source.patches[number], patches.get(number)?))
    }

    /// Also says whether the patch needs NeL's lighter.
    pub(super) fn baked(&self, terrain: &Terrain, patch: PatchId) -> (Baked, bool) {
        let (net, orders) = (terrain.shape().net(patch), terrain.patches[patch].style.orders);
        match self.filed(patch).filter(|(_, was, filed)| filed.orders == orders && unmoved(&was.net, &net)) {
            Some((zone, _, filed)) if zone == terrain.patches[patch].zone() => (filed.baked.clone(), false),
            // Influences number the lights of the zone that it has left.
            Some((_, _, filed)) => {
                let had_lights = filed.baked.influences.iter().step_by(3).any(|&light| light != 0xff);
                (Baked { influences: Baked::unlit(orders).influences, ..filed.baked.clone() }, had_lights)
            }
            None => (Baked { lumels: lumels::sunlit(&net, orders), ..Baked::unlit(orders) }, true),
        }
    }

    /// A file flags each side of a seam, and a terrain the seam. Sides that came in disagreeing
    /// go out so.
    pub(super) fn smooth_edges(&self, terrain: &Terrain, patch: PatchId) -> [bool; 4] {
        let was_smooth = |patch: PatchId, edge: EdgeId| {
            let (_, was, filed) = self.filed(patch)?;
            Some(filed.smooth_edges[was.edges.iter().position(|&own| own == edge)?])
        };
        terrain.patches[patch].edges().map(|edge| {
            !terrain.edges[edge].no_smooth
                || was_smooth(patch, edge) == Some(true)
                    && terrain.edges[edge].patches().any(|other| was_smooth(other, edge) == Some(false))
        })
    }
}
