//! `drumlin check`: what opening finds wrong, and what the Lua checks find.

use std::path::PathBuf;

use serde_json::{Value, json};

use super::args::{Globals, Inputs};
use super::{Exit, Outcome, message, result};
use crate::document::ToolUse;
use crate::files::{self, FileError, Opened};
use crate::script::{Host, Problem};
use crate::terrain::PatchId;
use crate::text;

/// The text shows this many warnings from each check on one world. JSON has them all.
const MOST_SHOWN: usize = 20;
/// Patches in one call, which must end before the timeout.
const SLICE: usize = 4096;

#[derive(Default)]
struct Finding {
    is_error: bool,
    file: Option<PathBuf>,
    message: String,
    check: Option<String>,
    position: Option<[f64; 3]>,
    fix: Option<String>,
    is_shown: bool,
}

impl From<FileError> for Finding {
    fn from(error: FileError) -> Self {
        Self {
            is_error: true,
            is_shown: true,
            file: Some(error.path),
            message: error.cause,
            ..Self::default()
        }
    }
}

pub(super) fn run(globals: &Globals, inputs: &Inputs, each: bool, as_json: bool) -> Outcome {
    let worlds = if each {
        files::expand(&inputs.files)?.into_iter().map(|file| vec![file]).collect()
    } else {
        vec![inputs.files.clone()]
    };
    let host = globals.host()?;
    // A check that does not load must not pass for one that found nothing.
    let unloaded = |failure| Finding {
        is_error: true,
        is_shown: true,
        message: format!("not loaded: {failure}"),
        ..Finding::default()
    };
    let mut findings: Vec<Finding> = host.problems().into_iter().map(unloaded).collect();
    for files in &worlds {
        // Opening checks every invariant.
        match super::import::open(
            globals,
            &Inputs { files: files.clone(), context: inputs.context.clone(), bank: None },
        ) {
            Ok(mut opened) => {
                inputs.bank.iter().try_for_each(|bank| opened.use_bank(bank))?;
                findings.extend(opened.problems.iter().cloned().map(Finding::from));
                findings.extend(on_world(&host, &opened)?);
            }
            Err(super::Exit::File(error)) => findings.push(error.into()),
            Err(other) => return Err(other),
        }
    }
    let errors = findings.iter().filter(|finding| finding.is_error).count();
    if as_json {
        let entry = |finding: &Finding| {
            let file = finding.file.as_ref().map(|file| file.to_string_lossy());
            json!({ "severity": finding.severity(), "file": file, "message": finding.message, "position": finding.position, "check": finding.check, "fix": finding.fix })
        };
        let problems: Vec<Value> = findings.iter().map(entry).collect();
        result(format_args!(
            "{:#}",
            json!({ "errors": errors, "warnings": findings.len() - errors, "problems": problems })
        ));
    } else {
        findings.iter().filter(|finding| finding.is_shown).for_each(result);
        let more = match findings.iter().filter(|finding| !finding.is_shown).count() {
            0 => String::new(),
            more => format!("; {more} are not shown, and --json lists them all"),
        };
        message(format_args!(
            "{}, {}{more}",
            text::count(errors, "error"),
            text::count(findings.len() - errors, "warning")
        ));
    }
    if errors > 0 { Err(Exit::FoundFaults) } else { Ok(()) }
}

fn on_world(host: &Host, opened: &Opened) -> Result<Vec<Finding>, Exit> {
    let (terrain, file) = (&opened.terrain, opened.files.first().filter(|_| opened.files.len() == 1));
    let warning = |message| Finding { file: file.cloned(), message, is_shown: true, ..Finding::default() };
    let mut findings: Vec<Finding> = opened.link_warning().map(warning).into_iter().collect();
    let patches: Vec<PatchId> = terrain.patches.ids().collect();
    for check in host.checks() {
        let found: Result<Vec<Vec<Problem>>, _> =
            patches.chunks(SLICE).map(|slice| host.check(&check.name, terrain, slice)).collect();
        findings.extend(found?.into_iter().flatten().enumerate().map(|(count, problem)| Finding {
            is_error: problem.is_error,
            is_shown: problem.is_error || count < MOST_SHOWN,
            check: Some(check.name.clone()),
            position: Some(problem.position.to_array()),
            fix: problem.fix.as_ref().and_then(|fix| {
                let ids: Vec<String> = fix.numbers.iter().map(u32::to_string).collect();
                let file = file.map_or("FILE".into(), |file| file.to_string_lossy().into_owned());
                let others = [
                    file,
                    "--in-place".into(),
                    "--select".into(),
                    format!("{}:{}", fix.level, ids.join(",")),
                ];
                Some(
                    ToolUse { op: fix.op.clone(), params: fix.params.clone() }
                        .command_line(&*host.op(&fix.op).ok()?, others),
                )
            }),
            ..warning(problem.describe(terrain))
        }));
    }
    Ok(findings)
}

impl Finding {
    fn severity(&self) -> &str {
        if self.is_error { "error" } else { "warning" }
    }
}

impl std::fmt::Display for Finding {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        let file = self.file.as_ref().map(|file| format!("{}: ", file.display())).unwrap_or_default();
        let position =
            self.position.map(|[x, y, z]| format!(" at ({x:.1}, {y:.1}, {z:.1})")).unwrap_or_default();
        let fix = self.fix.as_ref().map(|fix| format!("; to fix it: {fix}")).unwrap_or_default();
        write!(out, "{}: {file}{}{position}{fix}", self.severity(), self.message)
    }
}
