//! What differs between two terrains that need share no ids, such as a document and its export.
//!
//! `pairing` says which patches are the same ground, and `features` what differs in each pair.

mod document;
mod features;
mod pairing;
mod piece;

use std::collections::{BTreeMap, BTreeSet};

use glam::DVec3;
use rayon::prelude::*;

use self::pairing::Pairing;
use crate::terrain::{Color, PatchId, Terrain, ZoneId};

/// A move smaller than this, in metres, is none.
const STILL: f64 = 1e-6;
/// What the arithmetic of a split leaves at the largest coordinates, in metres.
const DUST: f64 = 1e-8;

crate::named_enum! {
    Change {
        Moved = "moved", Split = "split", Joined = "joined", Added = "added", Removed = "removed",
        Turned = "turned", Tiles = "tiles", Colors = "colors", Displace = "displace", Orders = "orders",
        Zone = "zone", Seams = "seams", Flags = "flags", Layers = "layers", Attributes = "attributes",
    }
}

/// How much of a terrain its format holds. Only what both sides hold is compared.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Holds {
    Shape,
    /// Paint, zones, seams and NeL's flags too.
    Zones,
    Everything,
}

pub struct Side {
    pub terrain: Terrain,
    pub holds: Holds,
    /// How far storing may have moved each zone's ground, in metres.
    pub slack: BTreeMap<ZoneId, f64>,
    /// Zones with equal keys are the same zone.
    pub zone_keys: BTreeMap<ZoneId, String>,
    /// What its format makes of a colour.
    pub stored_color: fn(Color) -> Color,
}

impl Side {
    /// A seam between zones is only as exact as the coarser one.
    fn slack_at(&self, patch: PatchId) -> f64 {
        let terrain = &self.terrain;
        let corners = terrain.patches[patch].vertices().into_iter().filter(|_| !self.slack.is_empty());
        let zones =
            corners.flat_map(|corner| terrain.patches_at(corner)).map(|near| terrain.patches[near].zone());
        zones.filter_map(|zone| self.slack.get(&zone).copied()).fold(STILL, f64::max)
    }
}

/// One patch that differs, or one with the patches that it was split into or joined from.
#[derive(Clone, Debug)]
pub struct Entry {
    /// In the first terrain, and in the second.
    pub patches: [Vec<PatchId>; 2],
    pub changes: BTreeSet<Change>,
    /// How far its ground moved at most, in metres; 0 unless it moved.
    pub distance: f64,
    /// Where that ground is in the second terrain. Otherwise the middle of the patch.
    pub place: DVec3,
}

#[derive(Debug, Default)]
pub struct Comparison {
    pub entries: Vec<Entry>,
    /// What differs that belongs to no patch, a phrase each.
    pub others: Vec<String>,
}

impl Comparison {
    pub fn is_same(&self) -> bool {
        self.entries.is_empty() && self.others.is_empty()
    }
}

/// `tolerance` is how far ground may move, in place of what the formats explain.
pub fn compare(sides: &[Side; 2], tolerance: Option<f64>) -> Comparison {
    let pairing = Pairing::of(sides);
    let judge = features::Judge::new(sides, &pairing, tolerance.map(|metres| metres.max(DUST)));
    let families: Vec<_> = pairing.families().collect();
    let mut entries: Vec<Entry> = families
        .into_par_iter()
        .map(|family| judge.entry(family))
        .filter(|entry| !entry.changes.is_empty())
        .collect();
    for (side, change) in [Change::Removed, Change::Added].into_iter().enumerate() {
        entries.extend(pairing.unpaired(side).into_iter().map(|patch| Entry {
            patches: [0, 1].map(|own| if own == side { vec![patch] } else { Vec::new() }),
            changes: [change].into(),
            distance: 0.0,
            place: sides[side].terrain.shape().net(patch).point(0.5, 0.5),
        }));
    }
    let mut others = Vec::new();
    if sides.iter().all(|side| side.holds == Holds::Everything) {
        others = document::differences(sides.each_ref().map(|side| &side.terrain), entries.is_empty());
    }
    Comparison { entries, others }
}
