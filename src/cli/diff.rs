//! `drumlin diff`: opens two terrains, and says how much of each its format lets be compared.

mod report;

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use rayon::prelude::*;

use super::args::{Globals, Inputs};
use super::{Exit, Outcome, message, open, result};
use crate::files::Format;
use crate::formats::nel;
use crate::surface::compare::{Holds, Side, compare};
use crate::terrain::{Zone, ZoneId};

/// In packing steps: rounding, closing seams and making interiors auto move the ground by less.
const PACKING_SLACK: f64 = 5.0;

#[derive(clap::Args)]
pub struct Diff {
    /// The terrain before: a file, or a folder of zones
    #[arg(value_name = "A")]
    before: PathBuf,
    /// The terrain after
    #[arg(value_name = "B")]
    after: PathBuf,
    /// Print JSON, with every patch that differs
    #[arg(long)]
    json: bool,
    /// Ground that moved less has not moved [default: 0.000001, or what zone files' packing explains]
    #[arg(long, value_name = "METRES", value_parser = distance)]
    tolerance: Option<f64>,
}

fn distance(text: &str) -> Result<f64, &'static str> {
    text.parse()
        .ok()
        .filter(|metres: &f64| metres.is_finite() && *metres >= 0.0)
        .ok_or("it must be a number, 0 or more")
}

pub(super) fn run(globals: &Globals, diff: &Diff) -> Outcome {
    let mut sides = [side(globals, &diff.before)?, side(globals, &diff.after)?];
    if sides.iter().any(|side| side.holds != Holds::Everything) {
        as_exported(&mut sides);
    }
    if sides.iter().any(|side| side.holds == Holds::Zones) {
        sides.iter_mut().for_each(allow_for_packing);
    }
    if sides.iter().any(|side| side.holds == Holds::Shape) {
        message("Only shape is compared, since a .bpt holds nothing else.");
    }
    let comparison = compare(&sides, diff.tolerance);
    if diff.json {
        result(report::as_json(&sides, &comparison));
    } else {
        result(report::as_lines(&sides, &comparison).join("\n"));
    }
    if comparison.is_same() { Ok(()) } else { Err(Exit::FoundFaults) }
}

fn side(globals: &Globals, path: &Path) -> Result<Side, Exit> {
    let inputs = Inputs { files: vec![path.to_owned()], ..Inputs::default() };
    let format = if path.is_dir() { Some(Format::Nel) } else { Format::of(path).ok() };
    let terrain = open(globals, &inputs)?.terrain;
    let is_nel = format == Some(Format::Nel);
    Ok(Side {
        holds: match format {
            Some(Format::Nel) => Holds::Zones,
            Some(Format::Bpt) => Holds::Shape,
            _ => Holds::Everything,
        },
        slack: BTreeMap::new(),
        zone_keys: terrain.zones.iter().map(|(id, zone)| (id, zone.name.clone())).collect(),
        stored_color: if is_nel { nel::stored_color } else { std::convert::identity },
        terrain,
    })
}

/// A document's imported zones count too, since it is written on their grids and with their gaps.
fn allow_for_packing(side: &mut Side) {
    let slack = |(id, zone): (ZoneId, &Zone)| {
        let (step, gap) = nel::step_and_gap(zone.source.as_ref()?)?;
        Some((id, PACKING_SLACK * step + if side.holds == Holds::Zones { 0.0 } else { gap }))
    };
    side.slack = side.terrain.zones.iter().collect::<Vec<_>>().into_par_iter().filter_map(slack).collect();
}

/// Makes a document comparable with files: zones are known by their cells, a lone one that has no
/// cell takes any name, and frozen ones count only if the other side has them.
fn as_exported(sides: &mut [Side; 2]) {
    let key = |zone: &Zone| nel::own_cell(zone).map_or(zone.name.clone(), nel::cell_name);
    let keys: [BTreeSet<String>; 2] =
        sides.each_ref().map(|side| side.terrain.zones.iter().map(|(_, zone)| key(zone)).collect());
    let is_nameless = keys.iter().all(|keys| keys.len() == 1)
        && keys.iter().flatten().any(|key| nel::cell_id(key).is_none());
    for (side, theirs) in sides.iter_mut().zip(keys.iter().rev()) {
        let zones = side.terrain.zones.iter();
        side.zone_keys =
            zones.map(|(id, zone)| (id, if is_nameless { String::new() } else { key(zone) })).collect();
        let whole = side.terrain.clone();
        for (id, patch) in whole.patches.iter() {
            if whole.zones[patch.zone()].frozen && !theirs.contains(&side.zone_keys[&patch.zone()]) {
                for edge in patch.edges() {
                    side.terrain.edges[edge].linked = true;
                }
                side.terrain.remove_patch(id);
            }
        }
    }
}
