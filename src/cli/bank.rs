//! `drumlin bank`: lists a bank's sets, or writes it as a NeL bank.

use std::path::PathBuf;

use serde_json::{Value, json};

use super::{Exit, Outcome, message, result, tell_of, usage};
use crate::bank::Set;
use crate::files::{self, Format, Report};
use crate::terrain::BankLink;

#[derive(clap::Args)]
pub struct Bank {
    /// A NeL .bank, a folder with an image for each material, or 'builtin'
    #[arg(default_value = BankLink::BUILT_IN)]
    bank: PathBuf,
    /// Write it as this .bank, with its images in a folder beside it
    #[arg(short, long, value_name = "OUT.bank")]
    output: Option<PathBuf>,
    /// List the sets as JSON
    #[arg(long)]
    json: bool,
}

pub(super) fn run(command: &Bank) -> Outcome {
    if command.output.as_ref().is_some_and(|path| Format::of(path) != Ok(Format::Bank)) {
        return Err(usage("the name after -o must end in .bank"));
    }
    let link = files::link_bank(&command.bank, &BankLink::Unknown)?;
    let bank = link.needed().map_err(|refusal| Exit::Failed(refusal.message))?;
    if let Some(path) = &command.output {
        let files = files::bank_files(bank, path)?;
        files::store(&files)?;
        tell_of(&Report { files: files.into_iter().map(|(path, _)| path).collect(), notes: Vec::new() });
    }
    files::missing_textures(&link).iter().for_each(|warning| message(format_args!("warning: {warning}")));
    if command.json {
        let sets: Vec<Value> = bank.sets.iter().enumerate().map(describe).collect();
        let tiles = bank.tiles.iter().flatten().count();
        let free = bank.tiles.len() - tiles;
        let (textures, missing) = (bank.textures.len(), &bank.missing);
        let all =
            json!({ "sets": sets, "tiles": tiles, "free": free, "textures": textures, "missing": missing });
        result(format_args!("{all:#}"));
    } else if command.output.is_none() {
        result("set  128s  256s  transitions  maps  name");
        for (number, set) in bank.sets.iter().enumerate() {
            let [small, big, transitions, maps] = counts(set);
            result(format_args!("{number:3}  {small:4}  {big:4}  {transitions:11}  {maps:4}  {}", set.name));
        }
    }
    Ok(())
}

fn describe((number, set): (usize, &Set)) -> Value {
    let [small, big, transitions, maps] = counts(set);
    json!({ "number": number, "name": set.name, "small": small, "big": big, "transitions": transitions, "maps": maps })
}

fn counts(set: &Set) -> [usize; 4] {
    [
        set.small.len(),
        set.big.len(),
        set.transitions.iter().flatten().count(),
        set.maps.iter().flatten().count(),
    ]
}
