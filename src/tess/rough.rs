//! Adds the bumps of displacement maps to a patch's triangles.

use glam::Vec3;

use super::grid::{Grid, folded};
use super::kernel::{Sample, snapped};
use crate::surface::Relief;
use crate::terrain::{Id, NumberSet, PatchId, Terrain};

/// Which patches have bumps of their own. Their neighbours' seams move with them.
#[derive(Default)]
pub struct Rough {
    patches: NumberSet,
}

impl Rough {
    /// Returns the patches whose bumps are no longer as they were in `before`. With no relief, there
    /// are none.
    pub fn update(
        &mut self,
        terrain: &Terrain,
        before: &Terrain,
        relief: Option<Relief>,
        is_anew: bool,
    ) -> Vec<PatchId> {
        let relief =
            relief.filter(|relief| relief.bank.sets.iter().any(|set| set.maps.iter().any(Option::is_some)));
        let is_rough = |patch: PatchId| relief.is_some_and(|relief| relief.is_rough(patch));
        let mut changed: Vec<PatchId>;
        if is_anew {
            let now = terrain.patches.ids().filter(|&patch| is_rough(patch)).map(Id::number).collect();
            let old = std::mem::replace(&mut self.patches, now);
            changed = old.ids().chain(self.patches.ids()).collect();
        } else {
            changed = terrain.repainted_since(before).collect();
            changed.retain(|&patch| {
                let (was, is) = (self.patches.contains(patch.number()), is_rough(patch));
                self.patches.set(patch.number(), is);
                was != is || is && !relief.is_some_and(|relief| relief.same_maps(before, patch))
            });
            // A patch's normals and its neighbours both count on its seams.
            if !self.patches.is_empty() {
                let moved = terrain.changes_since(before).patches.into_iter();
                changed.extend(
                    moved.filter(|&patch| terrain.patches.contains(patch) && self.reaches(terrain, patch)),
                );
            }
        }
        changed.retain(|&patch| terrain.patches.contains(patch));
        changed.into_iter().flat_map(|patch| terrain.patches_round(patch)).collect()
    }

    pub fn reaches(&self, terrain: &Terrain, patch: PatchId) -> bool {
        !self.patches.is_empty()
            && terrain.patches_round(patch).any(|patch| self.patches.contains(patch.number()))
    }
}

/// `strides` say onto every how many of its points each side is folded. Seams stay closed to the bit,
/// since both sides add the same snapped offsets to the same snapped points.
pub fn roughen(
    relief: Relief,
    (patch, lane): (PatchId, usize),
    grid: Grid,
    strides: [u8; 4],
    positions: &mut [Sample],
    normals: &mut [Sample],
) {
    let last = grid.segments;
    let plain: Vec<Vec3> = positions.iter().map(|sample| sample[lane].into()).collect();
    let mut moved = plain.clone();
    if let Some(own) = relief.on(patch) {
        for (s, t) in (1..last).flat_map(|s| (1..last).map(move |t| (s, t))) {
            let (sample, height) =
                (grid.sample(s, t), own.height(s as f64 / last as f64, t as f64 / last as f64));
            moved[sample] += Vec3::from(normals[sample][lane]) * height as f32;
        }
    }
    for (side, stride) in strides.map(usize::from).into_iter().enumerate() {
        let offset = relief.along(patch, side);
        for step in 0..last {
            let along = folded(step, stride) as f64 / last as f64;
            moved[grid.side_sample(side, step)] += Vec3::from(snapped(offset(along), glam::DVec3::ZERO));
        }
    }
    for (s, t) in (0..=last).flat_map(|s| (0..=last).map(move |t| (s, t))) {
        let facing = |points: &[Vec3]| {
            let along_s =
                points[grid.sample((s + 1).min(last), t)] - points[grid.sample(s.saturating_sub(1), t)];
            let along_t =
                points[grid.sample(s, (t + 1).min(last))] - points[grid.sample(s, t.saturating_sub(1))];
            along_t.cross(along_s).normalize_or_zero()
        };
        let sample = grid.sample(s, t);
        positions[sample][lane] = moved[sample].into();
        normals[sample][lane] = (Vec3::from(normals[sample][lane]) + facing(&moved) - facing(&plain)).into();
    }
}
