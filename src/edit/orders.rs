//! Changes how many tiles patches have, and keeps their picture in place.

use std::sync::Arc;

use super::colors::follow_coarser_sides;
use super::tiles::{Resampled, retile};
use crate::terrain::{PatchId, Refusal, Terrain};

/// Returns how many tiles had to be emptied.
pub fn resample(terrain: &mut Terrain, wanted: &[(PatchId, [u8; 2])]) -> Result<usize, Refusal> {
    let mut jobs = Vec::new();
    for &(patch, orders) in wanted {
        let old_orders = terrain.patches[patch].style.orders;
        if old_orders != orders {
            terrain.patches[patch].style.orders = orders;
            if let Some(old) = terrain.paint(patch).filter(|paint| paint.fits(old_orders)).cloned() {
                terrain.set_paint(patch, Some(Arc::new(old.resampled(old_orders, orders))));
                jobs.push(Resampled { patch, old, old_orders, halves: [None; 2], is_mirrored: false });
            }
        }
    }
    follow_coarser_sides(terrain, &jobs.iter().map(|job| job.patch).collect::<Vec<_>>());
    retile(terrain, &jobs)
}
