//! `drumlin op`: an op's params become flags.

use std::ffi::OsString;

use clap::{Arg, ArgAction, ArgMatches, Args, CommandFactory, FromArgMatches};

use super::args::{Cli, Globals, Inputs, Output};

use super::watch::watch;
use super::{Exit, Outcome, message, open, result, select, tell_of, usage};
use crate::document::remarks;
use crate::files::{self, ExportOptions};
use crate::script::{Failure, FailureKind, Host, OpInfo, Param, ParamKind, ParamValue, Params, Purpose};
use crate::terrain::Level;

/// The ops that are commands too.
pub(super) const COMMANDS: [&str; 2] = ["render", "bake"];
const WATCH: &str = "watch";

#[derive(Args)]
struct Common {
    #[command(flatten)]
    inputs: Inputs,
    #[command(flatten)]
    output: Output,
    /// LEVEL, LEVEL:ID,ID..., zone:NAME, box:X,Y,Z,X,Y,Z, slope:MIN,MAX, name:NAME, grow...; each
    /// acts in turn [default: everything]
    #[arg(long, value_name = "WHAT")]
    select: Vec<String>,
    /// Start from the values that were saved under this name, or are in this .toml
    #[arg(long, value_name = "NAME")]
    preset: Option<String>,
}

pub(super) fn run(globals: &Globals, words: Vec<OsString>) -> Outcome {
    let name = words.first().map(|name| name.to_string_lossy()).unwrap_or_default();
    if name == "--help" || name == "-h" {
        result(Cli::command().find_subcommand_mut("op").map(clap::Command::render_help).unwrap_or_default());
        return Ok(());
    }
    if name.is_empty() || name.starts_with('-') {
        return Err(usage(
            "the op's name comes first, as in 'drumlin op noise in.drum -o out.drum'; 'drumlin ops' lists them",
        ));
    }
    let host = globals.host()?;
    let op = host
        .op(&name)
        .map_err(|failure| if failure.place.is_some() { failure.into() } else { usage(failure) })?;
    let matches = command(&op).try_get_matches_from(joined_toggles(&op, &words))?;
    let common = Common::from_arg_matches(&matches)?;
    if op.purpose == Purpose::Picture && matches.get_flag(WATCH) {
        return watch(globals, &common.inputs, None, |host| {
            once(globals, host, &*host.op(&name)?, &common, &matches)
        });
    }
    once(globals, &host, &op, &common, &matches)
}

fn once(globals: &Globals, host: &Host, op: &OpInfo, common: &Common, matches: &ArgMatches) -> Outcome {
    let Common { inputs, output, select, preset } = common;
    let given = |param: &Param| {
        Some((param.name.clone(), matches.try_get_one::<ParamValue>(&param.flag()).ok()??.clone()))
    };
    let saved = preset.as_ref().map(|name| host.preset(op, name)).transpose()?;
    let params: Params = saved.into_iter().flatten().chain(op.params.iter().filter_map(given)).collect();

    if output.output.as_ref().map_or(output.in_place, |path| !op.writes(path)) && !op.exports.is_empty() {
        return Err(usage(format!("{} writes only {}", op.name, extensions(op))));
    }
    let picture = match (op.purpose, &output.output) {
        (Purpose::Picture, None) => return Err(usage(format!("{} needs -o OUT.png or -o OUT.svg", op.name))),
        (Purpose::Picture, Some(path)) => Some(files::is_svg(path).map(|_| path)?),
        _ => None,
    };
    if let Some(path) = picture.filter(|path| {
        path.canonicalize().is_ok_and(|path| {
            inputs.files.iter().any(|input| input.canonicalize().is_ok_and(|input| input == path))
        })
    }) {
        return Err(
            files::FileError::new(path, "it is one of the inputs; give the picture another name").into()
        );
    }
    let mut opened = open(globals, inputs)?;
    opened.terrain.select_all(Level::Patch);
    select.iter().try_for_each(|typed| select::apply(host, &mut opened.terrain, typed))?;
    let path = if picture.is_some() { None } else { output.path(globals, &opened)? };
    if !op.exports.is_empty() {
        if !select.is_empty() {
            return Err(usage(format!("{} writes all that is not frozen, so it takes no --select", op.name)));
        }
        let path = path.ok_or_else(|| usage(format!("{} needs -o OUT", op.name)))?;
        let report = host.export_with(&op.name, &opened.terrain, path, &params, &output.options(&opened));
        tell_of(&report?);
        return Ok(());
    }
    let hint = if inputs.files.is_empty()
        && op.extensions.is_empty()
        && !["make", "tiles"].contains(&op.group.as_str())
    {
        "; no input file was given"
    } else {
        ""
    };
    let outcome =
        host.run_op(&op.name, &opened.terrain, &params).map_err(|failure| exit_for(op, failure, hint))?;
    let options = ExportOptions { written_by_ops: outcome.write_files()?, ..output.options(&opened) };
    let drawn = outcome
        .picture
        .as_ref()
        .zip(picture)
        .map(|(picture, path)| files::save_picture(picture, path, &options).map_err(Failure::from));
    let report = path
        .map(|path| host.export(&outcome.terrain, path, &Params::new(), &options))
        .or(drawn)
        .transpose()
        .inspect_err(|_| {
            // The op's files are new, and would stand in the way of a second try.
            options.written_by_ops.iter().for_each(|file| drop(std::fs::remove_file(file)))
        })?;
    remarks(op, &outcome).iter().for_each(message);
    match report {
        Some(report) => tell_of(&report),
        None if outcome.changed => message("The edited terrain was not written: give -o OUT to keep it."),
        None => {}
    }
    if outcome.picture.is_some_and(|picture| picture.failed_effects > 0) {
        Err(Exit::FoundFaults)
    } else {
        Ok(())
    }
}

/// `--shadows false` means `--shadows=false`, and not a file of that name.
fn joined_toggles(op: &OpInfo, words: &[OsString]) -> Vec<OsString> {
    let is_toggle = |word: &OsString| {
        op.params.iter().any(|param| param.kind == ParamKind::Toggle && *word == *param.flag())
    };
    words.iter().fold(Vec::new(), |mut joined, word| {
        match joined.last_mut() {
            Some(flag) if (word == "true" || word == "false") && is_toggle(flag) => {
                flag.extend(["=".as_ref(), word.as_os_str()])
            }
            _ => joined.push(word.clone()),
        }
        joined
    })
}

/// `hint` follows a refusal.
pub(super) fn exit_for(op: &OpInfo, failure: Failure, hint: &str) -> Exit {
    match failure.kind {
        FailureKind::Refused => Exit::Failed(format!("{}: {}{hint}", op.name, failure.as_refusal_of(op))),
        _ => failure.into(),
    }
}

fn extensions(op: &OpInfo) -> String {
    crate::text::list(op.exports.iter().map(|extension| format!(".{extension}")))
}

pub(super) fn command(op: &OpInfo) -> clap::Command {
    let command = Globals::augment_args(Common::augment_args(clap::Command::new("drumlin op")));
    // A road has a bank too.
    let is_taken = op.params.iter().any(|param| param.name == "bank");
    let command = command.mut_arg("bank", |bank| if is_taken { bank.long("tile-bank") } else { bank });
    let command = match op.purpose {
        Purpose::Picture => command
            .arg(
                Arg::new(WATCH)
                    .long("watch")
                    .action(ArgAction::SetTrue)
                    .help("Draw again whenever an op, an effect or an input is saved"),
            )
            .mut_arg("output", |output| output.help("Where to write: a .png or an .svg"))
.after_help("A mesh or a heightmap among the files brings its own flags, such as --scale: see 'drumlin ops add_reference' and 'drumlin ops import_heightmap'.")
            .mut_args(|arg| {
                if ["changed", "in_place"].contains(&arg.get_id().as_str()) { arg.hide(true) } else { arg }
            }),
        _ if !op.exports.is_empty() => command
            .mut_arg("output", |output| output.help(format!("Where to write: {}", extensions(op))))
            .mut_args(|arg| if ["changed", "in_place", "select"].contains(&arg.get_id().as_str()) { arg.hide(true) } else { arg }),
        _ => command,
    };
    let arg = |param: &Param| {
        let parser = param.clone();
        let arg = Arg::new(param.flag())
            .long(param.flag()[2..].to_owned())
            .help(param.help())
            .help_heading("Params");
        let arg = arg.action(ArgAction::Set).value_parser(move |typed: &str| parser.parse(typed));
        match param.kind {
            ParamKind::Toggle => {
                arg.num_args(0..=1).require_equals(true).default_missing_value("true").value_name("false")
            }
            kind => arg.allow_hyphen_values(true).value_name(kind.name().to_uppercase()),
        }
    };
    let start = if COMMANDS.contains(&op.name.as_str()) { "drumlin" } else { "drumlin op" };
    command.bin_name(format!("{start} {}", op.name)).about(op.doc.clone()).args(op.params.iter().map(arg))
}
