//! `drumlin diff`: what differs between two terrains, by zone or patch by patch.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use super::args::{Globals, Inputs};
use super::{Exit, Outcome, import, message, open, result};
use crate::document::ToolUse;
use crate::files::{FileError, Format};
use crate::formats::nel;
use crate::script::{Params, importer};
use crate::surface::compare::{Change, Comparison, Entry, Holds, Side, compare};
use crate::terrain::{Id, PatchId, Terrain, Zone};
use crate::text;

/// In packing steps: rounding, closing seams and making interiors auto move the ground by less.
const PACKING_SLACK: f64 = 5.0;
/// Of zones, and of other differences, in a terminal.
const MOST_LINES: usize = 30;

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
    if sides.iter().any(|side| side.holds == Holds::Shape) {
        message("Only shape is compared, since a .bpt holds nothing else.");
    }
    let comparison = compare(&sides, diff.tolerance);
    if diff.json {
        result(as_json(&sides, &comparison));
    } else {
        result(as_lines(&sides, &comparison).join("\n"));
    }
    if comparison.is_same() { Ok(()) } else { Err(Exit::FoundFaults) }
}

fn side(globals: &Globals, path: &Path) -> Result<Side, Exit> {
    let inputs = Inputs { files: vec![path.to_owned()], ..Inputs::default() };
    let format = if path.is_dir() { Some(Format::Nel) } else { Format::of(path).ok() };
    let terrain = match globals.import.as_ref().filter(|_| format.is_none()) {
        // A second heightmap is imported with the flags of the first.
        Some((first, tool)) if first != path => {
            let (op, own) = importer(&globals.host()?.ops(), path)
                .ok_or_else(|| FileError::new(path, "its extension names no format that opens"))?;
            let mut params = if op.name == tool.op { tool.params.clone() } else { Params::new() };
            params.extend(own);
            import::open(globals, &ToolUse { op: op.name.clone(), params }, &inputs)?.terrain
        }
        _ => open(globals, &inputs)?.terrain,
    };
    let is_nel = format == Some(Format::Nel);
    let sources =
        terrain.zones.iter().filter(|_| is_nel).filter_map(|(id, zone)| Some((id, zone.source.as_ref()?)));
    Ok(Side {
        holds: match format {
            Some(Format::Nel) => Holds::Zones,
            Some(Format::Bpt) => Holds::Shape,
            _ => Holds::Everything,
        },
        slack: sources
            .filter_map(|(id, source)| Some((id, PACKING_SLACK * nel::packing_step(source)?)))
            .collect(),
        zone_keys: terrain.zones.iter().map(|(id, zone)| (id, zone.name.clone())).collect(),
        stored_color: if is_nel { nel::stored_color } else { std::convert::identity },
        terrain,
    })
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

#[derive(Default)]
struct Tally<'a> {
    counts: BTreeMap<Change, usize>,
    entries: usize,
    furthest: Option<&'a Entry>,
}

impl<'a> Tally<'a> {
    fn add(&mut self, entry: &'a Entry) {
        self.entries += 1;
        entry.changes.iter().for_each(|&change| *self.counts.entry(change).or_default() += 1);
        if entry.distance > self.furthest.map_or(0.0, |furthest| furthest.distance) {
            self.furthest = Some(entry);
        }
    }

    fn line(&self) -> String {
        let phrase = |(&change, &count): (&Change, &usize)| match (change, self.furthest) {
            (Change::Moved, Some(Entry { distance, place, .. })) => {
                let digits = (2.0 - distance.log10().floor()).max(0.0) as usize;
                format!(
                    "{count} moved by up to {distance:.digits$} m at ({:.1}, {:.1}, {:.1})",
                    place.x, place.y, place.z
                )
            }
            (Change::Zone, _) => format!("{count} from another zone"),
            (Change::Colors, _) => format!("{count} with other colours"),
            (Change::Orders, _) => format!("{count} with other tile orders"),
            _ if change < Change::Tiles => format!("{count} {change}"),
            _ => format!("{count} with other {change}"),
        };
        self.counts.iter().map(phrase).collect::<Vec<_>>().join(", ")
    }

    fn json(&self) -> Value {
        let counts =
            Change::ALL.iter().map(|change| (change.name(), self.counts.get(change).copied().unwrap_or(0)));
        let mut object: Value = counts.collect();
        object["furthest"] = json!(
            self.furthest
                .map(|entry| json!({ "distance": entry.distance, "position": entry.place.to_array() }))
        );
        object
    }
}

fn zone_name(terrain: &Terrain, patch: PatchId) -> &str {
    &terrain.zones[terrain.patches[patch].zone()].name
}

/// In all, and by the zone that the ground is in afterwards, or was removed from.
fn tallies<'a>(sides: &'a [Side; 2], comparison: &'a Comparison) -> (Tally<'a>, Vec<(&'a str, Tally<'a>)>) {
    let (mut total, mut zones) = (Tally::default(), BTreeMap::<_, Tally>::new());
    for entry in &comparison.entries {
        let side = usize::from(!entry.patches[1].is_empty());
        let name = zone_name(&sides[side].terrain, entry.patches[side][0]);
        total.add(entry);
        zones.entry((nel::cell_id(name), name)).or_default().add(entry);
    }
    (total, zones.into_iter().map(|((_, name), tally)| (name, tally)).collect())
}

fn as_lines(sides: &[Side; 2], comparison: &Comparison) -> Vec<String> {
    if comparison.is_same() {
        return vec!["No difference.".to_owned()];
    }
    let (total, mut zones) = tallies(sides, comparison);
    let zone_count = zones.len();
    if zone_count > MOST_LINES {
        zones.sort_by_key(|(_, tally)| std::cmp::Reverse(tally.entries));
        zones.truncate(MOST_LINES);
    }
    let width = zones.iter().map(|(name, _)| name.chars().count()).max().unwrap_or(0);
    let more = |count: usize, noun: &str| {
        let rest = text::count(count.saturating_sub(MOST_LINES), noun);
        (count > MOST_LINES).then(|| format!("... and {rest}, which --json lists"))
    };
    let mut lines: Vec<String> =
        zones.iter().map(|(name, tally)| format!("{name:width$}  {}", tally.line())).collect();
    lines.extend(more(zone_count, "more zone"));
    lines.extend(comparison.others.iter().take(MOST_LINES).cloned());
    lines.extend(more(comparison.others.len(), "more difference"));
    if total.entries > 0 {
        let (patches, zones) = (text::count(total.entries, "patch"), text::count(zone_count, "zone"));
        lines.push(format!("{patches} in {zones}: {}", total.line()));
    }
    lines
}

fn as_json(sides: &[Side; 2], comparison: &Comparison) -> Value {
    let (total, zones) = tallies(sides, comparison);
    let describe = |entry: &Entry| {
        let [a, b] = [0, 1].map(|side| {
            let named = |&patch: &PatchId| json!({ "patch": patch.number(), "zone": zone_name(&sides[side].terrain, patch) });
            entry.patches[side].iter().map(named).collect::<Value>()
        });
        let changes: Value = entry.changes.iter().map(|change| change.name()).collect();
        json!({ "a": a, "b": b, "changes": changes, "distance": entry.distance, "position": entry.place.to_array() })
    };
    json!({
        "same": comparison.is_same(),
        "total": total.json(),
        "zones": zones.iter().map(|(name, tally)| (*name, tally.json())).collect::<Value>(),
        "others": comparison.others,
        "patches": comparison.entries.iter().map(describe).collect::<Value>(),
    })
}
