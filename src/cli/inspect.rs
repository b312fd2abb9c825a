//! The commands that only look: `info` and `ops`.

use serde_json::{Value, json};

use super::args::{Globals, Inputs};
use super::{Outcome, message, open, result, usage};
use crate::script::{Host, OpInfo, Param, ParamValue};
use crate::terrain::Role;

pub(super) fn info(globals: &Globals, inputs: &Inputs, as_json: bool) -> Outcome {
    let terrain = open(globals, inputs)?.terrain;
    let with_role = |role: Role| terrain.edges.iter().filter(|(_, edge)| edge.role() == role).count();
    let counts = [
        ("zones", terrain.zones.len()),
        ("patches", terrain.patches.len()),
        ("vertices", terrain.vertices.len()),
        ("edges", terrain.edges.len()),
        ("open_edges", with_role(Role::Open)),
        ("binds", with_role(Role::Host)),
        ("layers", terrain.layers().len()),
        ("curves", terrain.curves().len()),
        ("objects", terrain.objects().len()),
    ];
    let bounds = Some(terrain.bounds(terrain.patches.ids())).filter(|bounds| !bounds.is_empty());
    if as_json {
        let mut object: Value = counts.into_iter().collect();
        object["bounds"] =
            json!(bounds.map(|bounds| json!({ "min": bounds.min.to_array(), "max": bounds.max.to_array() })));
        object["zone_names"] = terrain.zones.iter().map(|(_, zone)| zone.name.as_str()).collect();
        result(format_args!("{object:#}"));
    } else {
        counts.iter().for_each(|(name, count)| result(format_args!("{name:<12}{count}")));
        bounds.iter().for_each(|bounds| {
            result(format_args!("{:<12}{:.3} to {:.3}", "bounds", bounds.min, bounds.max))
        });
    }
    Ok(())
}

pub(super) fn ops(host: &Host, name: Option<&str>, as_json: bool) -> Outcome {
    let ops = match name {
        Some(name) => vec![
            host.op(name)
                .map_err(|failure| if failure.place.is_some() { failure.into() } else { usage(failure) })?,
        ],
        None => host.ops(),
    };
    if as_json {
        result(format_args!("{:#}", ops.iter().map(|op| describe(op)).collect::<Value>()));
    } else {
        let width = ops.iter().map(|op| op.name.len()).max().unwrap_or(0) + 2;
        for op in &ops {
            let replaces = op
                .replaces
                .as_ref()
                .map(|file| format!(", replacing {}", file.display()))
                .unwrap_or_default();
            result(format_args!(
                "{:width$}{}\n{:width$}{}{replaces}",
                op.name,
                op.doc,
                "",
                op.file.display()
            ));
            for param in op.params.iter().filter(|_| name.is_some()) {
                result(format_args!("  {:<16}{}", param.flag(), param.help()));
            }
            for preset in name.iter().flat_map(|_| host.presets().0).filter(|preset| preset.op == op.name) {
                result(format_args!("  {:<16}{}", "--preset", preset.name));
            }
        }
    }
    host.problems().iter().for_each(|problem| message(format_args!("warning: not loaded: {problem}")));
    Ok(())
}

fn describe(op: &OpInfo) -> Value {
    let value = |value: &ParamValue| match value {
        ParamValue::Number(number) => json!(number),
        ParamValue::Toggle(toggle) => json!(toggle),
        ParamValue::Text(text) => json!(text),
        ParamValue::Vector(vector) => json!(vector.to_array()),
        ParamValue::Pair(pair) => json!(pair),
        ParamValue::Path(path) => json!(path.to_string()),
    };
    let param = |param: &Param| {
        json!({
            "name": param.name,
            "kind": param.kind.name(),
            "doc": param.doc,
            "default": param.default.as_ref().map(value),
            "min": param.min,
            "max": param.max, "soft": param.soft,
            "choices": param.choices,
        })
    };
    json!({
        "name": op.name,
        "label": op.label,
        "doc": op.doc,
        "group": op.group,
        "file": op.file.to_string_lossy(),
        "replaces": op.replaces.as_ref().map(|file| file.to_string_lossy()),
        "levels": op.levels.iter().map(|level| level.name()).collect::<Value>(),
        "params": op.params.iter().map(param).collect::<Value>(),
    })
}
