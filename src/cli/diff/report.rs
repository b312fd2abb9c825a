//! A comparison in words, by zone, or as JSON with every patch.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use crate::formats::nel;
use crate::surface::compare::{Change, Comparison, Entry, Side};
use crate::terrain::{Id, PatchId, Terrain};
use crate::text;

/// Of zones, and of other differences, in a terminal.
const MOST_LINES: usize = 30;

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

pub fn as_lines(sides: &[Side; 2], comparison: &Comparison) -> Vec<String> {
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
    if zone_count > 1 {
        let (patches, zones) = (text::count(total.entries, "patch"), text::count(zone_count, "zone"));
        lines.push(format!("{patches} in {zones}: {}", total.line()));
    }
    lines
}

pub fn as_json(sides: &[Side; 2], comparison: &Comparison) -> Value {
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
