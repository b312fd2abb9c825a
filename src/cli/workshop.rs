//! The commands for those who write ops: `init`, `reference`, and adding folders.

use std::path::Path;

use super::args::Globals;
use super::{Exit, Outcome, message, result};
use crate::script::{Host, HostOptions};
use crate::text;
use crate::workshop::{self, Home, Template};

pub(super) fn init(globals: &Globals, folder: &Path, new: Option<&str>, template: Template) -> Outcome {
    let ops = || -> Result<_, Exit> {
        let mut options = globals.host_options()?;
        options.op_folders.push(folder.to_owned());
        Ok(Host::new(&options)?.ops())
    };
    let written = match new {
        Some(name) => workshop::new_op(folder, name, template, &ops()?)
            .map(|op| vec![op.with_extension("gate.lua"), op])?,
        None => workshop::init(folder, &ops()?)?,
    };
    // Again, so that the new op is completed too.
    workshop::init(folder, &ops()?)?;
    written.iter().for_each(|file| message(format_args!("Wrote {}", file.display())));
    let shown = shlex::try_quote(&folder.to_string_lossy()).unwrap_or_default().into_owned();
    message(format_args!(
        "Completion is set up for any editor with lua-language-server. Next:\n  \
        drumlin --ops {shown}       try its ops in the window\n  \
        drumlin gate {shown}        test them\n  \
        drumlin ops --add {shown}   use them from now on"
    ));
    Ok(())
}

pub(super) fn add(globals: &Globals, folder: &Path) -> Outcome {
    let folder = home()?.add_folder(folder)?;
    let host = Host::new(&HostOptions { op_folders: vec![folder.clone()], ..globals.host_options()? })?;
    let count = host.ops().iter().filter(|op| op.file.starts_with(&folder)).count();
    message(format_args!("Added {}, with {}.", folder.display(), text::count(count, "op")));
    host.problems().iter().for_each(|problem| message(format_args!("warning: not loaded: {problem}")));
    Ok(())
}

pub(super) fn remove(folder: &Path) -> Outcome {
    home()?.remove_folder(folder)?;
    message(format_args!("{} is no longer used. Its files are left alone.", folder.display()));
    Ok(())
}

pub(super) fn reference(globals: &Globals, page: &str) -> Outcome {
    let text = if page == "ops" {
        workshop::ops_reference(&globals.host()?.ops())
    } else {
        workshop::api_reference()
    };
    result(text.trim_end());
    Ok(())
}

fn home() -> Result<Home, Exit> {
    Home::of_user().ok_or_else(|| Exit::Failed("this user has no configuration folder".to_owned()))
}

/// It knows the ops that there are now, the user's too.
pub(super) fn completions(globals: &Globals, shell: clap_complete::Shell) -> Outcome {
    let ops = globals.host()?.ops();
    // The flags of every command come from the top.
    let own = |op: &crate::script::OpInfo| {
        let all = super::op::command(op);
        let flags = all.get_arguments().filter(|arg| !arg.is_global_set()).cloned();
        clap::Command::new(op.name.clone()).about(op.label.clone()).args(flags)
    };
    let mut command = <super::Cli as clap::CommandFactory>::command().mut_subcommand("op", |_| {
        clap::Command::new("op")
            .about("Run one op")
            .disable_help_subcommand(true)
            .subcommands(ops.iter().map(|op| own(op)))
    });
    for op in ops.iter().filter(|op| super::op::COMMANDS.contains(&op.name.as_str())) {
        command = command.mut_subcommand(&op.name, |_| own(op));
    }
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut command.disable_help_subcommand(true), "drumlin", &mut script);
    super::result(String::from_utf8_lossy(&script));
    Ok(())
}
