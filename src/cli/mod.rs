//! The command line. Results go to standard output, and messages to standard error.

mod args;
mod bank;
mod check;
mod diff;
mod gate;
mod import;
mod inspect;
mod op;
mod rules;
mod run;
mod select;
mod watch;
mod workshop;

use std::ffi::OsString;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::{CommandFactory, Parser};

use self::args::{Cli, Command, Globals, Inputs, Output};
use crate::files::{self, ExportOptions, FileError, Format, Opened};
use crate::script::{Failure, Host, HostOptions, ParamValue, Remote, exporter, sources};
use crate::workshop::Home;
use crate::{document, editor};

/// Why a command ends without success.
enum Exit {
    /// Refused, or bad input.
    Failed(String),
    File(FileError),
    /// The faults have been listed already.
    FoundFaults,
    Usage(clap::Error),
}

type Outcome = Result<(), Exit>;

impl From<Failure> for Exit {
    fn from(failure: Failure) -> Self {
        Self::Failed(failure.detailed())
    }
}

impl From<FileError> for Exit {
    fn from(error: FileError) -> Self {
        Self::File(error)
    }
}

impl From<clap::Error> for Exit {
    fn from(error: clap::Error) -> Self {
        Self::Usage(error)
    }
}

fn usage(message: impl std::fmt::Display) -> Exit {
    Exit::Usage(
        clap::Error::raw(clap::error::ErrorKind::InvalidValue, format!("{message}\n"))
            .with_cmd(&Cli::command()),
    )
}

/// A reader that has stopped listening, such as `head`, is no fault of ours.
fn result(text: impl std::fmt::Display) {
    let _ = writeln!(std::io::stdout(), "{text}");
}

fn message(text: impl std::fmt::Display) {
    let _ = writeln!(std::io::stderr(), "{text}");
}

pub fn main() -> ExitCode {
    match dispatch(std::env::args_os().collect()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(exit) => exit.announce(),
    }
}

impl Exit {
    fn announce(self) -> ExitCode {
        match self {
            Self::Failed(cause) => message(format_args!("error: {cause}")),
            Self::File(error) => message(format_args!("error: {error}")),
            Self::FoundFaults => {}
            Self::Usage(error) => {
                let _ = error.print();
                return ExitCode::from(error.exit_code() as u8);
            }
        }
        ExitCode::FAILURE
    }
}

fn dispatch(words: Vec<OsString>) -> Outcome {
    let mut words = args::command_first(words);
    if words.get(1).is_some_and(|word| op::COMMANDS.iter().any(|name| word == name)) {
        words.insert(1, "op".into());
    } else if words.len() == 3 && words[1] == "help" && op::COMMANDS.iter().any(|name| words[2] == *name) {
        words[1] = "op".into();
        words.push("--help".into());
    }
    let imports = import::take_flags(&mut words)?;
    let Cli { command, inputs, live, mut globals } = if words.get(1).is_some_and(|word| word == "op") {
        let (globals, words) = Globals::among(&words.split_off(2))?;
        Cli { command: Some(Command::Op { words }), inputs: Inputs::default(), live: None, globals }
    } else {
        reject_misspelt_command(words.get(1))?;
        Cli::try_parse_from(words)?
    };
    globals.imports = imports;
    if let Some(threads) = globals.threads {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads.into()).build_global();
        pool.map_err(|error| Exit::Failed(format!("cannot start {threads} threads: {error}")))?;
    }
    let Some(command) = command else { return open_editor(&globals, inputs, live) };
    let thread = crate::threads::spawn("command", move || match command {
        Command::Op { words } => op::run(&globals, words),
        Command::Render => op::run(&globals, vec!["render".into()]),
        Command::Bake => op::run(&globals, vec!["bake".into()]),
        Command::Run(run) => run::run(&globals, &run),
        Command::Convert(given) => convert(&globals, given),
        Command::Info { inputs, json } => inspect::info(&globals, &inputs.into(), json),
        Command::Check { inputs, each, json } => check::run(&globals, &inputs.into(), each, json),
        Command::Diff(diff) => diff::run(&globals, &diff),
        Command::Bank(bank) => bank::run(&bank),
        Command::Ops { add: Some(folder), .. } => workshop::add(&globals, &folder),
        Command::Ops { remove: Some(folder), .. } => workshop::remove(&folder),
        Command::Init { folder, new, template } => {
            workshop::init(&globals, &folder, new.as_deref(), template)
        }
        Command::Completions { shell } => workshop::completions(&globals, shell),
        Command::Reference { page } => workshop::reference(&globals, &page),
        Command::Ops { name, json, .. } => inspect::ops(&globals.host()?, name.as_deref(), json),
        Command::Gate { paths } => gate::run(&globals, &paths),
    });
    let thread = thread.map_err(|error| Exit::Failed(format!("cannot start a thread: {error}")))?;
    thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
}

/// A word that is no command would be taken for a file to open in the editor.
fn reject_misspelt_command(first: Option<&OsString>) -> Outcome {
    let command = Cli::command();
    let could_be_command =
        |word: &&str| word.chars().all(char::is_alphabetic) && !Path::new(word).exists() && *word != "help";
    match first
        .and_then(|word| word.to_str())
        .filter(could_be_command)
        .filter(|word| command.find_subcommand(word).is_none())
    {
        Some(word) => {
            let hint =
                crate::text::suggestion(word, command.get_subcommands().map(|command| command.get_name()));
            Err(usage(format!("there is no file or command '{word}'{hint}")))
        }
        None => Ok(()),
    }
}

fn open_editor(globals: &Globals, inputs: Inputs, live: Option<PathBuf>) -> Outcome {
    let (importer, Inputs { files, context, bank }) = (globals.sole_import(&inputs)?.cloned(), inputs);
    if let Some(missing) = files.iter().chain(&live).find(|file| !file.exists()) {
        return Err(FileError::new(missing, "there is no such file").into());
    }
    if let Some(script) = files.iter().find(|file| sources::is_lua(file)) {
        return Err(usage(format!("to see what a script makes, write --live {}", script.display())));
    }
    let options = HostOptions {
        keep_last_good: true,
        timeout: None,
        prints: false,
        op_folders: globals.ops.clone(),
        ..globals.host_options()?
    };
    let first = match importer {
        Some(_) if live.is_some() => {
            return Err(usage("a live script opens a heightmap itself, with files.open"));
        }
        None if let Some(script) = live => {
            document::Command::Live(script, document::Inputs { files, context, bank })
        }
        Some(_) if bank.is_some() => {
            return Err(usage(
                "the editor cannot take --bank with a heightmap: use the Tile bank tool once it is open",
            ));
        }
        Some(tool) => document::Command::Import(tool),
        None if files.is_empty() && bank.is_none() => document::Command::Demo,
        None => document::Command::Open(document::Inputs { files, context, bank }),
    };
    editor::run(options, Home::of_user(), first).map_err(Exit::Failed)
}

impl Globals {
    fn host_options(&self) -> Result<HostOptions, Exit> {
        if let Some(missing) = self.ops.iter().find(|folder| !folder.is_dir()) {
            return Err(Exit::Failed(format!("{}: there is no such folder of ops", missing.display())));
        }
        let op_folders = Home::of_user().map_or(self.ops.clone(), |home| home.op_folders(&self.ops));
        let timeout = Some(std::time::Duration::from_secs(self.timeout)).filter(|timeout| !timeout.is_zero());
        Ok(HostOptions {
            op_folders,
            timeout,
            keep_last_good: false,
            prints: true,
            remote: Remote::default(),
        })
    }

    fn host(&self) -> Result<Host, Exit> {
        let options = self.host_options()?;
        stop_on_interrupt(options.remote.clone());
        Home::of_user()
            .iter()
            .flat_map(Home::missing_folders)
            .for_each(|warning| message(format_args!("warning: {warning}")));
        Ok(Host::new(&options)?)
    }
}

/// Ctrl+C stops a script with its file and line. At any other time it ends the program.
fn stop_on_interrupt(remote: Remote) {
    // Without a handler Ctrl+C still ends the program, so failing to set one loses little.
    let _ = ctrlc::set_handler(move || {
        if !remote.stop() {
            std::process::exit(130);
        }
    });
}

fn open(globals: &Globals, inputs: &Inputs) -> Result<Opened, Exit> {
    let mut opened = import::open(globals, inputs)?;
    inputs.bank.iter().try_for_each(|bank| opened.use_bank(bank))?;
    if let Ok(mut linked) = globals.linked.lock() {
        *linked = opened
            .terrain
            .objects()
            .iter()
            .flat_map(|object| &object.mesh)
            .map(|mesh| mesh.path.clone())
            .collect();
    }
    opened.link_warning().iter().for_each(|warning| message(format_args!("warning: {warning}")));
    opened.problems.iter().for_each(|problem| message(format_args!("warning: {problem}")));
    Ok(opened)
}

impl Output {
    /// Checked before any long work starts.
    fn path<'a>(&'a self, globals: &Globals, opened: &'a Opened) -> Result<Option<&'a Path>, Exit> {
        let path = match (&self.output, opened.files.as_slice()) {
            (Some(path), _) => path,
            (None, _) if !self.in_place => return Ok(None),
            (None, [only]) if Format::of(only).is_ok() => only,
            (None, [only]) => {
                let cause = "writing it back would lose what only that file has; name the output with -o";
                return Err(FileError::new(only, cause).into());
            }
            (None, _) => {
                return Err(usage(
                    "--in-place needs -o to say where each zone goes, as in -o 'FOLDER/{zone}.EXTENSION'",
                ));
            }
        };
        if Format::of(path).is_err() {
            let ops = globals.host()?.ops();
            exporter(|| ops, path)?;
        }
        Ok(Some(path))
    }

    fn options(&self, opened: &Opened) -> ExportOptions {
        ExportOptions {
            protected: opened
                .files
                .iter()
                .filter(|_| !self.in_place)
                .chain(&opened.context)
                .cloned()
                .collect(),
            only_changed: self.changed,
            ..ExportOptions::default()
        }
    }
}

fn convert(globals: &Globals, given: args::Convert) -> Outcome {
    let opened = open(globals, &given.inputs.into())?;
    let (path, options) = (
        given.output.path(globals, &opened)?.ok_or_else(|| usage("convert needs -o OUT"))?,
        given.output.options(&opened),
    );
    let params = given
        .tolerance
        .map(|metres| ("tolerance".to_owned(), ParamValue::Number(metres)))
        .into_iter()
        .collect();
    tell_of(&match Format::of(path) {
        // Starting Lua would take longer than most of these.
        Ok(_) if given.tolerance.is_none() => files::export(&opened.terrain, path, &options)?,
        _ => globals.host()?.export(&opened.terrain, path, &params, &options)?,
    });
    Ok(())
}

fn tell_of(report: &files::Report) {
    report.notes.iter().chain([&report.summary()]).for_each(message);
}
