//! The value of `--select`: a level with ids, or any op whose name starts with `select_`.

use super::{Exit, Outcome, usage};
use crate::script::{Host, ParamKind, Params};
use crate::terrain::{Element, Id, Level, SelectMode, Terrain};
use crate::text;

const PREFIX: &str = "select_";

pub(super) fn apply(host: &Host, terrain: &mut Terrain, typed: &str) -> Outcome {
    let (kind, values) = typed.split_once(':').map_or((typed, None), |(kind, values)| (kind, Some(values)));
    match (kind.parse::<Level>(), values) {
        (Ok(level), None) => terrain.select_all(level),
        (Ok(level), Some(items)) => {
            let numbers: Vec<u32> =
                items.split(',').map(|item| find(terrain, level, item.trim())).collect::<Result<_, _>>()?;
            terrain.select(level, numbers, SelectMode::Replace);
        }
        (Err(_), _) => *terrain = by_op(host, terrain, kind, values)?,
    }
    Ok(())
}

/// The values fill the op's params in order, three to a vector.
fn by_op(host: &Host, terrain: &Terrain, kind: &str, values: Option<&str>) -> Result<Terrain, Exit> {
    let op = host.op(&format!("{PREFIX}{kind}")).map_err(|failure| {
        let ops = host.ops();
        let kinds = Level::ALL
            .iter()
            .map(|level| level.name())
            .chain(ops.iter().filter_map(|op| op.name.strip_prefix(PREFIX)));
        if failure.place.is_some() {
            failure.into()
        } else {
            let kinds = crate::terrain::sorted(kinds);
            usage(format!(
                "--select: {} is none of {}{}",
                text::quoted(kind),
                text::list(&kinds),
                text::suggestion(kind, &kinds)
            ))
        }
    })?;
    let (mut values, mut params) = (values.into_iter().flat_map(|values| values.split(',')), Params::new());
    for param in &op.params {
        let taken: Vec<&str> =
            values.by_ref().take(if param.kind == ParamKind::Vector { 3 } else { 1 }).collect();
        if !taken.is_empty() {
            params.insert(
                param.name.clone(),
                param.parse(&taken.join(",")).map_err(|cause| usage(format!("--select {kind}: {cause}")))?,
            );
        }
    }
    if values.next().is_some() {
        return Err(usage(format!(
            "--select {kind}: too many values; it takes {}",
            text::list(op.params.iter().map(|param| &param.name))
        )));
    }
    Ok(host.run_op(&op.name, terrain, &params)?.terrain)
}

fn find(terrain: &Terrain, level: Level, item: &str) -> Result<u32, Exit> {
    let by_name = terrain.zone_named(item).filter(|_| level == Level::Zone).map(Id::number);
    let by_id = || item.parse().ok().filter(|&number| terrain.contains(Element { level, number }));
    by_name.or_else(by_id).ok_or_else(|| {
        let hint = match (level, terrain.numbers(level).last()) {
            (Level::Zone, _) | (_, None) => {
                text::suggestion(item, terrain.zones.iter().map(|(_, zone)| &zone.name))
            }
            (_, Some(last)) => format!("; ids run from 1 to {last}"),
        };
        Exit::Failed(format!("--select: there is no {level} {}{hint}", text::quoted(item)))
    })
}
