//! `drumlin diff`.

use super::Outcome;
use super::args::Globals;

#[derive(clap::Args)]
pub struct Diff {}

pub(super) fn run(_globals: &Globals, _diff: &Diff) -> Outcome {
    Ok(())
}
