//! An input that an op imports, such as a heightmap. That op's params are flags of any command.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use super::args::{Globals, Inputs};
use super::{Exit, message, op, usage};
use crate::document::{ToolUse, remarks};
use crate::files::{FileError, Format, Opened};
use crate::script::{Host, OPENS_ALONE, Param, ParamKind, importer, sources};
use crate::terrain::Terrain;

/// Takes the importer's flags out of a command's words, if one of its files needs an importer.
pub(super) fn take_flags(words: &mut Vec<OsString>) -> Result<Option<(PathBuf, ToolUse)>, Exit> {
    let end = words.iter().position(|word| word == "--").unwrap_or(words.len());
    let is_foreign = |path: &&Path| {
        let has_extension = path
            .extension()
            .is_some_and(|extension| extension.to_string_lossy().starts_with(char::is_alphabetic));
        has_extension
            && Format::of(path).is_err()
            && !sources::is_lua(path)
            && !path.to_string_lossy().starts_with('-')
    };
    let foreign: Vec<&Path> = words[1..end].iter().map(Path::new).filter(is_foreign).collect();
    if foreign.is_empty() {
        return Ok(None);
    }
    let host = Host::new(&Globals::among(&words[..end])?.0.host_options()?)?;
    // An op's own flags, and their values, are not the importer's.
    let own =
        words.get(2).filter(|_| words[1] == "op").and_then(|name| host.op(&name.to_string_lossy()).ok());
    let taken: Vec<String> = own
        .iter()
        .flat_map(|op| &op.params)
        .map(Param::flag)
        .chain(["-o", "--output", "--set", "--preset", "--ops"].map(str::to_owned))
        .collect();
    let is_value = |path: &Path| {
        words.windows(2).any(|pair| pair[1] == path && taken.iter().any(|flag| pair[0] == **flag))
    };
    let ops = host.ops();
    let mut found = foreign
        .into_iter()
        .filter(|path| !is_value(path))
        .filter_map(|path| Some((path.to_owned(), importer(&ops, path)?)));
    let Some((file, (op, mut params))) = found.next() else { return Ok(None) };
    if own.is_some_and(|own| own.name == op.name) {
        // Given to the importer itself, it is the file to import and no input.
        let flag = op.params.iter().find(|param| params.contains_key(&param.name)).map(Param::flag);
        let at = words.iter().position(|word| word == &file).unwrap_or(end);
        words.splice(at..at, flag.map(OsString::from));
        return Ok(None);
    }
    let mut at = 1;
    while let Some(word) =
        words.get(at).filter(|word| *word != "--").map(|word| word.to_string_lossy().into_owned())
    {
        let (flag, joined) = word
            .split_once('=')
            .map_or((word.as_str(), None), |(flag, value)| (flag, Some(value.to_owned())));
        let Some(param) =
            op.params.iter().find(|param| param.flag() == flag && !taken.contains(&param.flag()))
        else {
            at += 1;
            continue;
        };
        words.remove(at);
        let value = match joined {
            None if param.kind == ParamKind::Toggle => "true".to_owned(),
            None if at < words.len() => words.remove(at).to_string_lossy().into_owned(),
            joined => joined.ok_or_else(|| usage(format!("{flag} needs {}", param.expects())))?,
        };
        params.insert(
            param.name.clone(),
            param.parse(&value).map_err(|cause| usage(format!("{flag}: {cause}")))?,
        );
    }
    Ok(Some((file, ToolUse { op: op.name.clone(), params })))
}

impl Globals {
    /// The op that opens these inputs, if it takes one.
    pub(super) fn importer_of(&self, inputs: &Inputs) -> Result<Option<&ToolUse>, Exit> {
        match self
            .import
            .as_ref()
            .filter(|(file, _)| inputs.files.iter().chain(&inputs.context).any(|input| input == file))
        {
            Some((file, _)) if inputs.files.len() != 1 || !inputs.context.is_empty() => {
                Err(FileError::new(file, OPENS_ALONE).into())
            }
            found => Ok(found.map(|(_, tool)| tool)),
        }
    }
}

pub(super) fn open(globals: &Globals, tool: &ToolUse, inputs: &Inputs) -> Result<Opened, Exit> {
    let host = Host::new(&globals.host_options()?)?;
    let op = host.op(&tool.op)?;
    let outcome = host
        .run_op(&op.name, &Terrain::default(), &tool.params)
        .map_err(|failure| op::exit_for(&op, failure, ""))?;
    remarks(&op, &outcome).iter().for_each(message);
    Ok(Opened { terrain: outcome.terrain, files: inputs.files.clone(), ..Opened::default() })
}
