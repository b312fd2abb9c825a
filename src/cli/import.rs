//! An input that an op imports, such as a heightmap. That op's params are flags of any command.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::args::{Globals, Inputs};
use super::{Exit, message, op, usage};
use crate::document::{ToolUse, remarks};
use crate::files::{self, FileError, Format, Opened};
use crate::script::{Host, OPENS_ALONE, OpInfo, Param, ParamKind, Params, importer, sources};

pub struct Import {
    pub file: PathBuf,
    pub tool: ToolUse,
    /// It adds to what else is opened, as a mesh does. Otherwise it makes the ground.
    is_added: bool,
}

/// Takes the importers' flags out of a command's words, if any of its files needs an importer.
pub(super) fn take_flags(words: &mut Vec<OsString>) -> Result<Vec<Import>, Exit> {
    let end = words.iter().position(|word| word == "--").unwrap_or(words.len());
    let is_foreign = |path: &&Path| {
        let has_extension = path
            .extension()
            .is_some_and(|extension| extension.to_string_lossy().starts_with(char::is_alphabetic));
        has_extension
            && !Format::of(path).is_ok_and(|format| format.can_open() || format == Format::Bank)
            && !sources::is_lua(path)
            && !path.to_string_lossy().starts_with('-')
    };
    let inputs = words[..end].windows(2).filter(|pair| pair[0] != "-o" && pair[0] != "--output");
    let foreign: Vec<&Path> = inputs.map(|pair| Path::new(&pair[1])).filter(is_foreign).collect();
    if foreign.is_empty() {
        return Ok(Vec::new());
    }
    let (globals, rest) = Globals::among(&words[..end])?;
    let host = Host::new(&globals.host_options()?)?;
    // An op's own flags, and their values, are not the importer's.
    let own = rest.get(2).filter(|_| rest[1] == "op").and_then(|name| host.op(&name.to_string_lossy()).ok());
    let taken: Vec<String> = own
        .iter()
        .flat_map(|op| &op.params)
        .map(Param::flag)
        .chain(["--set", "--preset", "--ops"].map(str::to_owned))
        .collect();
    let is_value = |path: &Path| {
        words.windows(2).any(|pair| pair[1] == path && taken.iter().any(|flag| pair[0] == **flag))
    };
    let ops = host.ops();
    let mut found: Vec<_> = foreign
        .into_iter()
        .filter(|path| !is_value(path))
        .filter_map(|path| Some((path.to_owned(), importer(&ops, path)?)))
        .collect();
    if let Some(index) =
        found.iter().position(|(_, (op, _))| own.as_ref().is_some_and(|own| own.name == op.name))
    {
        // Given to the importer itself, it is the file to import and no input.
        let (file, (op, params)) = found.remove(index);
        let flag = op.params.iter().find(|param| params.contains_key(&param.name)).map(Param::flag);
        let at = words.iter().position(|word| word == &file).unwrap_or(end);
        words.splice(at..at, flag.map(OsString::from));
    }
    let mut at = 1;
    while let Some(word) =
        words.get(at).filter(|word| *word != "--").map(|word| word.to_string_lossy().into_owned())
    {
        let (flag, joined) = word
            .split_once('=')
            .map_or((word.as_str(), None), |(flag, value)| (flag, Some(value.to_owned())));
        let is_named = |param: &&Param| param.flag() == flag && !taken.contains(&param.flag());
        let Some((owner, param)) = found
            .iter()
            .find_map(|(_, (op, _))| Some((op.clone(), op.params.iter().find(is_named)?.clone())))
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
        let value = param.parse(&value).map_err(|cause| usage(format!("{flag}: {cause}")))?;
        for (_, (_, params)) in found.iter_mut().filter(|(_, (op, _))| *op == owner) {
            params.insert(param.name.clone(), value.clone());
        }
    }
    let import = |(file, (op, params)): (PathBuf, (Arc<OpInfo>, Params))| {
        let is_added = op.params.iter().any(|param| param.kind == ParamKind::Mesh);
        Import { file, tool: ToolUse { op: op.name.clone(), params }, is_added }
    };
    Ok(found.into_iter().map(import).collect())
}

impl Globals {
    fn imports_among<'a>(&'a self, inputs: &Inputs) -> Vec<&'a Import> {
        let is_input =
            |import: &&Import| inputs.files.iter().chain(&inputs.context).any(|input| *input == import.file);
        self.imports.iter().filter(is_input).collect()
    }

    /// The op that opens these inputs in the editor, if it takes one.
    pub(super) fn sole_import(&self, inputs: &Inputs) -> Result<Option<&ToolUse>, Exit> {
        match self.imports_among(inputs).first() {
            Some(import) if inputs.files.len() != 1 || !inputs.context.is_empty() => {
                Err(FileError::new(&import.file, OPENS_ALONE).into())
            }
            found => Ok(found.map(|import| &import.tool)),
        }
    }
}

pub(super) fn open(globals: &Globals, inputs: &Inputs) -> Result<Opened, Exit> {
    let mut imports = globals.imports_among(inputs);
    let plain = |paths: &[PathBuf]| -> Vec<PathBuf> {
        paths.iter().filter(|&path| imports.iter().all(|import| import.file != *path)).cloned().collect()
    };
    let (files, context) = (plain(&inputs.files), plain(&inputs.context));
    let grounds = || imports.iter().filter(|import| !import.is_added);
    if let Some(import) = grounds().find(|_| grounds().count() + files.len() + inputs.context.len() > 1) {
        return Err(FileError::new(&import.file, OPENS_ALONE).into());
    }
    let mut opened = files::open(&files, &context)?;
    imports.sort_by_key(|import| import.is_added);
    for Import { file, tool, .. } in imports {
        let host = Host::new(&globals.host_options()?)?;
        let op = host.op(&tool.op)?;
        let outcome = host
            .run_op(&op.name, &opened.terrain, &tool.params)
            .map_err(|failure| op::exit_for(&op, failure, ""))?;
        remarks(&op, &outcome).iter().for_each(message);
        opened.terrain = outcome.terrain;
        opened.files.push(file.clone());
    }
    Ok(opened)
}
