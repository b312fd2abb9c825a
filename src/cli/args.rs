//! The commands and their flags.

use std::ffi::OsString;
use std::path::PathBuf;

use clap::{Args, CommandFactory, FromArgMatches, Parser, Subcommand};

const EXAMPLES: &str = "Examples:
  drumlin land.drum                                     edit a terrain
  drumlin convert island.r16 -o land.drum               import a heightmap
  drumlin op noise land.drum --amplitude 3 --in-place   run one op
  drumlin render land.drum -o land.png                  draw it
  drumlin bake land.drum -o level/land.glb --target godot
  drumlin init my_ops                                   start on ops of your own";

/// A Bezier patch terrain editor. With no command it opens the window; with no file, on the demo
/// landscape.
#[derive(Parser)]
#[command(name = "drumlin", bin_name = "drumlin", version, args_conflicts_with_subcommands = true, after_help = EXAMPLES)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Option<Command>,
    #[command(flatten)]
    pub inputs: Inputs,
    /// Show what this script makes of the files, and again whenever it is saved
    #[arg(long, value_name = "SCRIPT")]
    pub live: Option<PathBuf>,
    #[command(flatten)]
    pub globals: Globals,
}

#[derive(Subcommand)]
pub enum Command {
    /// Run one op; 'drumlin op NAME --help' lists its flags
    #[command(disable_help_flag = true, override_usage = "drumlin op NAME [FILE...] [-o OUT] [OPTIONS]")]
    Op {
        #[arg(trailing_var_arg = true, allow_hyphen_values = true, hide = true)]
        words: Vec<OsString>,
    },
    /// Draw a PNG or an SVG, with no display; 'drumlin render --help' lists its flags
    #[command(disable_help_flag = true)]
    Render,
    /// Make meshes, textures, props and colliders for an engine; 'drumlin bake --help' lists its flags
    #[command(disable_help_flag = true)]
    Bake,
    /// Run a Lua script
    Run(Run),
    /// Convert any format to any format
    Convert(Convert),
    /// Count zones, patches, vertices, edges and binds
    Info {
        #[command(flatten)]
        inputs: NeededInputs,
        /// Print JSON
        #[arg(long)]
        json: bool,
    },
    /// List problems and their places; exit 1 on an error
    Check {
        #[command(flatten)]
        inputs: NeededInputs,
        /// Take the files one by one, not as one world
        #[arg(long)]
        each: bool,
        /// Print JSON
        #[arg(long)]
        json: bool,
    },
    /// Say what moved, was split or was painted between two terrains; exit 1 if anything
    Diff(super::diff::Diff),
    /// List a tile bank's sets, or write it as a NeL bank
    Bank(super::bank::Bank),
    /// List the ops, or describe one
    Ops {
        name: Option<String>,
        /// Print JSON
        #[arg(long)]
        json: bool,
        /// Use this folder of ops, modules and presets from now on, in every command and the editor
        #[arg(long, value_name = "DIR", conflicts_with_all = ["name", "json"])]
        add: Option<PathBuf>,
        /// Stop using a folder that was added
        #[arg(long, value_name = "DIR", conflicts_with_all = ["name", "json", "add"])]
        remove: Option<PathBuf>,
    },
    /// Make an ops folder with an example, its gate, and completion for Lua editors
    Init {
        #[arg(value_name = "DIR", default_value = "ops")]
        folder: PathBuf,
        /// Add an op of this name, with its gate, in place of the example
        #[arg(long, value_name = "NAME")]
        new: Option<String>,
        /// What that op starts as: op, brush or generator
        #[arg(long, default_value_t, requires = "new")]
        template: crate::workshop::Template,
    },
    /// Print the reference as Markdown
    Reference {
        #[arg(value_parser = ["ops", "api"])]
        page: String,
    },
    /// Print a script that completes commands, ops and their flags in a shell
    Completions { shell: clap_complete::Shell },
    /// Run gates: Lua tests of ops
    Gate {
        /// Gate files, or folders of them [default: gates, or else ops]
        #[arg(value_name = "PATH")]
        paths: Vec<PathBuf>,
    },
}

#[derive(Args)]
#[command(next_help_heading = "Options of every command")]
pub struct Globals {
    /// Add a folder of ops; later ones replace earlier ones by name
    #[arg(long, value_name = "DIR", global = true)]
    pub ops: Vec<PathBuf>,
    /// How many threads to use [default: one for each core]
    #[arg(long, value_name = "N", global = true, value_parser = clap::value_parser!(u16).range(1..=1024))]
    pub threads: Option<u16>,
    /// Stop a script that makes no progress for this long; 0 never does
    #[arg(long, value_name = "SECONDS", global = true, default_value_t = 30)]
    pub timeout: u64,
    /// The inputs that an op imports.
    #[arg(skip)]
    pub imports: Vec<super::import::Import>,
    /// The meshes that the inputs link to, as of their last opening.
    #[arg(skip)]
    pub linked: std::sync::Mutex<Vec<PathBuf>>,
}

#[derive(Args, Default)]
pub struct Inputs {
    /// Files, or folders of zones, which open as one world
    #[arg(value_name = "FILE")]
    pub files: Vec<PathBuf>,
    /// Add neighbours that are shown and respected, but not edited or written
    #[arg(long, value_name = "PATH")]
    pub context: Vec<PathBuf>,
    /// The tile bank: a NeL .bank, a folder with an image for each material, or 'builtin'
    #[arg(long, value_name = "PATH")]
    pub bank: Option<PathBuf>,
}

#[derive(Args)]
#[command(mut_arg("files", |files| files.required(true)))]
pub struct NeededInputs {
    #[command(flatten)]
    inputs: Inputs,
}

impl From<NeededInputs> for Inputs {
    fn from(needed: NeededInputs) -> Self {
        needed.inputs
    }
}

#[derive(Args)]
pub struct Output {
    /// Where to write; the extension picks the format, and {zone} gives a file for each zone
    #[arg(short, long, value_name = "OUT")]
    pub output: Option<PathBuf>,
    /// Allow the output to replace an input
    #[arg(long)]
    pub in_place: bool,
    /// For zone files: write only those that changed
    #[arg(long)]
    pub changed: bool,
}

#[derive(Args)]
pub struct Run {
    pub script: PathBuf,
    #[command(flatten)]
    pub inputs: Inputs,
    #[command(flatten)]
    pub output: Output,
    /// Run again whenever the script, an op, a module or an input is saved
    #[arg(long, conflicts_with = "in_place")]
    pub watch: bool,
    /// A value for one of the params that the script declares
    #[arg(long, value_name = "NAME=VALUE", value_parser = assignment)]
    pub set: Vec<(String, String)>,
    /// The script's 'args'
    #[arg(last = true, value_name = "ARG")]
    pub args: Vec<String>,
}

#[derive(Args)]
pub struct Convert {
    #[command(flatten)]
    pub inputs: NeededInputs,
    #[command(flatten)]
    pub output: Output,
    /// For a mesh: how far triangles may stray from the surface. 'drumlin bake' has all else
    #[arg(long, value_name = "METRES", value_parser = positive)]
    pub tolerance: Option<f64>,
}

fn assignment(text: &str) -> Result<(String, String), &'static str> {
    text.split_once('=')
        .map(|(name, value)| (name.replace('-', "_"), value.to_owned()))
        .ok_or("write it as in height=20")
}

fn positive(text: &str) -> Result<f64, String> {
    text.parse()
        .ok()
        .filter(|&number: &f64| number > 0.0 && number.is_finite())
        .ok_or_else(|| "it must be a number above 0".to_owned())
}

/// How many words the global flag at the start of `words` takes up, if there is one.
fn global_flag_length(words: &[OsString]) -> Option<usize> {
    let word = words.first()?.to_str()?;
    let flag = word.split('=').next()?;
    ["--ops", "--threads", "--timeout"].contains(&flag).then_some(if flag == word {
        2.min(words.len())
    } else {
        1
    })
}

/// Moves global flags that stand before a command to just after it. Left there, they would make
/// the command's name a file for the editor.
pub fn command_first(mut words: Vec<OsString>) -> Vec<OsString> {
    let mut at = 1;
    while let Some(length) = words.get(at..).and_then(global_flag_length) {
        at += length;
    }
    if words.get(at).is_some_and(|word| Cli::command().find_subcommand(word).is_some()) {
        words[1..=at].rotate_right(1);
    }
    words
}

impl Globals {
    /// Picks the global flags out of an op's words. The others cannot be read until these have
    /// said where the op is.
    pub fn among(words: &[OsString]) -> Result<(Self, Vec<OsString>), clap::Error> {
        let (mut flags, mut others, mut rest) = (Vec::new(), Vec::new(), words);
        while !rest.is_empty() {
            let length = global_flag_length(rest);
            let (taken, after) = rest.split_at(length.unwrap_or(1));
            if length.is_some() { &mut flags } else { &mut others }.extend_from_slice(taken);
            rest = after;
        }
        let command = Self::augment_args(clap::Command::new("drumlin op").no_binary_name(true));
        Ok((Self::from_arg_matches(&command.try_get_matches_from(flags)?)?, others))
    }
}
