//! `drumlin bank`.

use super::Outcome;

#[derive(clap::Args)]
pub struct Bank {}

pub(super) fn run(_bank: &Bank) -> Outcome {
    Ok(())
}
