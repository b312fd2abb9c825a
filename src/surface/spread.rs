//! How paint spreads: from tile to linked tile, and with its direction kept across turned patches.

use std::collections::VecDeque;

use glam::DVec3;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::bounds::Bounds;
use crate::terrain::{PatchId, Terrain, TileAt, sorted, turn_between};

/// The tiles within so many steps of the seeds, in order. No step enters a patch that is not accepted.
pub fn tiles_near(
    terrain: &Terrain,
    seeds: &[TileAt],
    steps: u32,
    accept: impl Fn(PatchId) -> bool,
) -> Vec<TileAt> {
    let mut ring = sorted(seeds.iter().copied().filter(|seed| accept(seed.patch)));
    let mut found: FxHashSet<TileAt> = ring.iter().copied().collect();
    let step =
        |(tile, side): (TileAt, usize)| match terrain.tile_grid(tile.patch).step(tile.index.into(), side) {
            Ok(index) => Some(TileAt { index: index as u8, ..tile }),
            Err(along) => {
                let link = terrain.tile_links(tile.patch, side).find(|link| link.0 == along);
                link.map(|link| link.1).filter(|other| accept(other.patch))
            }
        };
    for _ in 0..steps {
        let ways = ring.into_iter().flat_map(|tile| (0..4).map(move |side| (tile, side)));
        ring = ways.filter_map(step).filter(|&tile| found.insert(tile)).collect();
        if ring.is_empty() {
            break;
        }
    }
    sorted(found)
}

/// For each patch, the first in the list that it is joined to, and the quarter turns that make paint
/// on it run as on that one. Where an odd number of patches meet, no answer suits every seam.
pub fn turns(terrain: &Terrain, patches: &[PatchId]) -> Vec<(PatchId, u8)> {
    let mut found: FxHashMap<PatchId, Option<(PatchId, u8)>> =
        patches.iter().map(|&patch| (patch, None)).collect();
    let mut waiting = VecDeque::new();
    let mut answer = |first: PatchId| {
        let answer = *found.entry(first).or_default().get_or_insert_with(|| {
            waiting.push_back((first, 0));
            (first, 0)
        });
        while let Some((patch, turn)) = waiting.pop_front() {
            for (side, edge) in terrain.patches[patch].edges().into_iter().enumerate() {
                for (other, their_edge) in terrain.across(patch, edge) {
                    if let Some(slot @ None) = found.get_mut(&other)
                        && let Some(their_side) = terrain.patches[other].side_of(their_edge)
                    {
                        let turn = (turn + turn_between(side, their_side)) % 4;
                        *slot = Some((first, turn));
                        waiting.push_back((other, turn));
                    }
                }
            }
        }
        answer
    };
    patches.iter().map(|&patch| answer(patch)).collect()
}

/// Groups of patches that lie together, each of at most so many and in rising order.
pub fn clusters(terrain: &Terrain, patches: &[PatchId], most: usize) -> Vec<Vec<PatchId>> {
    let place = |&patch: &PatchId| (terrain.shape().vertex(terrain.patches[patch].vertices()[0]), patch);
    let mut placed: Vec<(DVec3, PatchId)> = patches.iter().map(place).collect();
    let (mut waiting, mut found) = (vec![placed.as_mut_slice()], Vec::new());
    while let Some(group) = waiting.pop().filter(|group| !group.is_empty()) {
        if group.len() <= most {
            found.push(sorted(group.iter().map(|entry| entry.1)));
            continue;
        }
        let (axis, middle) =
            (Bounds::around(group.iter().map(|entry| entry.0)).size().max_position(), group.len() / 2);
        group.select_nth_unstable_by(middle, |a, b| a.0[axis].total_cmp(&b.0[axis]).then(a.1.cmp(&b.1)));
        waiting.extend(<[_; 2]>::from(group.split_at_mut(middle)));
    }
    found
}
