//! The commands that only look: `info`, `check` and `ops`.

use std::path::PathBuf;

use serde_json::{Value, json};

use super::args::{Globals, Inputs};
use super::{Exit, Outcome, message, op, open, result, usage};
use crate::files::{self, FileError};
use crate::script::{Host, OpInfo, Param, ParamValue};
use crate::terrain::{Role, Terrain};
use crate::text;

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

struct Finding {
    is_error: bool,
    file: Option<PathBuf>,
    message: String,
    position: Option<[f64; 3]>,
}

impl From<FileError> for Finding {
    fn from(error: FileError) -> Self {
        Self { is_error: true, file: Some(error.path), message: error.cause, position: None }
    }
}

pub(super) fn check(inputs: &Inputs, each: bool, as_json: bool) -> Outcome {
    let worlds = if each {
        files::expand(&inputs.files)?.into_iter().map(|file| vec![file]).collect()
    } else {
        vec![inputs.files.clone()]
    };
    let mut findings: Vec<Finding> = Vec::new();
    for files in &worlds {
        // Opening checks every invariant.
        match files::open(files, &inputs.context) {
            Ok(opened) => {
                findings.extend(opened.problems.into_iter().map(Finding::from));
                let file = opened.files.first().filter(|_| opened.files.len() == 1 || each);
                findings.extend(
                    warnings(&opened.terrain)
                        .into_iter()
                        .map(|warning| Finding { file: file.cloned(), ..warning }),
                );
            }
            Err(error) => findings.push(error.into()),
        }
    }
    let errors = findings.iter().filter(|finding| finding.is_error).count();
    let severity = |finding: &Finding| if finding.is_error { "error" } else { "warning" };
    if as_json {
        let entry = |finding: &Finding| {
            let file = finding.file.as_ref().map(|file| file.to_string_lossy());
            json!({ "severity": severity(finding), "file": file, "message": finding.message, "position": finding.position })
        };
        let problems: Vec<Value> = findings.iter().map(entry).collect();
        result(format_args!(
            "{:#}",
            json!({ "errors": errors, "warnings": findings.len() - errors, "problems": problems })
        ));
    } else {
        for finding in &findings {
            let file = finding.file.as_ref().map(|file| format!("{}: ", file.display())).unwrap_or_default();
            let position =
                finding.position.map(|[x, y, z]| format!(" at ({x:.1}, {y:.1}, {z:.1})")).unwrap_or_default();
            result(format_args!("{}: {file}{}{position}", severity(finding), finding.message));
        }
        message(format_args!(
            "{}, {}",
            text::count(errors, "error"),
            text::count(findings.len() - errors, "warning")
        ));
    }
    if errors > 0 { Err(Exit::FoundFaults) } else { Ok(()) }
}

fn warnings(terrain: &Terrain) -> Vec<Finding> {
    let warn = |(edge, message): (crate::terrain::EdgeId, String)| {
        let zone = terrain.edges[edge]
            .patches()
            .next()
            .map(|patch| &terrain.zones[terrain.patches[patch].zone()].name);
        let message = format!("zone '{}': {message}", zone.cloned().unwrap_or_default());
        Finding {
            is_error: false,
            file: None,
            message,
            position: Some(crate::bezier::point(terrain.shape().curve(edge), 0.5).to_array()),
        }
    };
    terrain.doubtful_edges().into_iter().map(warn).collect()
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
                result(format_args!("  {:<16}{}", op::flag(param), op::help(param)));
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
            "max": param.max,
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
