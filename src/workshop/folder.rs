//! Writes into an ops folder: new ops, copies of built-in ones, presets, and what a Lua editor needs.
//!
//! Nothing of the user's is ever replaced but a preset. `.drumlin` is ours, and is written anew.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::stubs;
use crate::files::{self, FileError};
use crate::script::{OpInfo, ParamValue, Params, literal, sources};
use crate::text;

/// Hidden, so that nothing in it loads as an op.
const OURS: &str = ".drumlin";
const LUARC: &str = r#"{
  "runtime.version": "Lua 5.1",
  "runtime.path": ["?.lua", "lib/?.lua"],
  "runtime.builtin": { "io": "disable", "os": "disable", "debug": "disable" },
  "workspace.library": [".drumlin/lua"],
  "workspace.ignoreDir": [".drumlin"],
  "workspace.checkThirdParty": false,
  "diagnostics.disable": ["deprecated"]
}
"#;

crate::named_enum! {
    #[derive(Default)]
    Template { #[default] Op = "op", Brush = "brush", Generator = "generator" }
}

type Contents = (PathBuf, Vec<u8>);

/// Makes it an ops folder, with an example unless it has ops. Returns the user's files that are new.
pub fn init(folder: &Path, ops: &[Arc<OpInfo>]) -> Result<Vec<PathBuf>, FileError> {
    let example = sources::op_files(folder).is_empty().then(|| from_template(folder, "ripple", Template::Op));
    let new =
        write_new(example.transpose()?.into_iter().flatten().filter(|file| !file.0.exists()).collect())?;
    equip(folder, ops).map(|()| new)
}

/// Writes an op and its gate, and returns the op's file.
pub fn new_op(
    folder: &Path,
    name: &str,
    template: Template,
    ops: &[Arc<OpInfo>],
) -> Result<PathBuf, FileError> {
    let name = op_name(name, ops).map_err(|cause| FileError::new(folder, cause))?;
    equip(folder, ops)?;
    Ok(write_new(from_template(folder, &name, template)?.into())?.swap_remove(0))
}

/// The same with no gate, from the source that `write` makes for a label.
pub fn save_op(
    folder: &Path,
    name: &str,
    ops: &[Arc<OpInfo>],
    write: impl FnOnce(&str) -> String,
) -> Result<PathBuf, FileError> {
    let name = op_name(name, ops).map_err(|cause| FileError::new(folder, cause))?;
    equip(folder, ops)?;
    Ok(write_new(vec![(folder.join(format!("{name}.lua")), write(&text::title(&name)).into())])?
        .swap_remove(0))
}

/// The file to edit for an op: its own or, if it is built in, a copy that replaces it.
pub fn editable_copy(folder: &Path, op: &OpInfo, ops: &[Arc<OpInfo>]) -> Result<PathBuf, FileError> {
    let Some(inside) = sources::inside_built_in(&op.file) else { return Ok(op.file.clone()) };
    let copy = folder.join(inside.strip_prefix("ops").unwrap_or(inside));
    // One that is there has failed to load, and is what the user has to mend.
    if !copy.exists() {
        equip(folder, ops)?;
        write_new(vec![(copy.clone(), read(&op.file)?.into())])?;
    }
    Ok(copy)
}

/// A file on disk with the text of any that a message names.
pub fn readable_copy(folder: &Path, file: &Path, ops: &[Arc<OpInfo>]) -> Result<PathBuf, FileError> {
    match sources::inside_built_in(file).filter(|_| sources::is_embedded(file)) {
        Some(inside) => equip(folder, ops).map(|()| folder.join(OURS).join(inside)),
        None if file.is_file() => Ok(file.to_owned()),
        None => Err(FileError::new(file, "there is no such file")),
    }
}

pub fn save_preset(
    folder: &Path,
    op: &crate::script::OpInfo,
    name: &str,
    params: &Params,
) -> Result<PathBuf, FileError> {
    let folder = folder.join(sources::PRESETS).join(&op.name);
    let name = preset_name(name).map_err(|cause| FileError::new(&folder, cause))?;
    let line = |(key, value): (&String, &ParamValue)| {
        let value = match value {
            ParamValue::Number(_) | ParamValue::Toggle(_) => value.to_string(),
            ParamValue::Vector(_) | ParamValue::Pair(_) => {
                format!("[{}]", value.to_string().replace(',', ", "))
            }
            ParamValue::Text(_) | ParamValue::Path(_) => {
                serde_json::Value::from(value.to_string()).to_string()
            }
        };
        format!("{key} = {value}\n")
    };
    // One for an export is also given to build machines, as a file.
    let (file, text) = match op.exports.is_empty() {
        true => (folder.join(format!("{name}.lua")), format!("return {}\n", literal::params(params))),
        false => (folder.join(format!("{name}.toml")), params.iter().map(line).collect()),
    };
    files::store(&[(file.clone(), text.into())]).map(|()| file)
}

pub fn preset_name(typed: &str) -> Result<&str, String> {
    let (name, is_plain) =
        (typed.trim(), |letter: char| letter.is_alphanumeric() || " _-+(),".contains(letter));
    let is_valid = (1..=100).contains(&name.len()) && name.chars().all(is_plain);
    if is_valid {
        Ok(name)
    } else {
        Err("a preset's name is up to 100 letters, digits, spaces and _-+(),".to_owned())
    }
}

/// "My Crater" as "my_crater", which no op has yet.
pub fn op_name(typed: &str, ops: &[Arc<OpInfo>]) -> Result<String, String> {
    let name = typed.trim().trim_end_matches(".lua").to_lowercase().replace([' ', '-'], "_");
    let cause = match ops.iter().find(|op| op.name == name) {
        _ if !literal::is_name(&name) || name.len() > 100 => {
            "an op's name is a word of letters, digits and _, not one of Lua's own"
        }
        Some(_) => "there is an op of that name already",
        None => return Ok(name),
    };
    Err(format!("{}: {cause}", text::quoted(typed)))
}

fn from_template(folder: &Path, name: &str, template: Template) -> Result<[Contents; 2], FileError> {
    let fill = |ending: &str| {
        let source = read(&sources::built_in(&format!("assets/templates/{template}{ending}")))?;
        let text = source.replace("\"My op\"", &literal::string(&text::title(name))).replace("my_op", name);
        Ok::<_, FileError>((folder.join(format!("{name}{ending}")), text.into()))
    };
    Ok([fill(".lua")?, fill(".gate.lua")?])
}

/// Gives lua-language-server the library and the ops' params, and the user the built-in sources to read.
fn equip(folder: &Path, ops: &[Arc<OpInfo>]) -> Result<(), FileError> {
    let mut wanted = vec![
        (folder.join(OURS).join(".gitignore"), b"*\n".to_vec()),
        (folder.join(OURS).join("lua/types/ops.lua"), stubs::ops(ops).into()),
    ];
    for file in ["lua", "ops", "assets"].into_iter().flat_map(|part| sources::walk(&sources::built_in(part)))
    {
        if let Some(inside) = sources::inside_built_in(&file).filter(|_| sources::is_lua(&file)) {
            wanted.push((folder.join(OURS).join(inside), read(&file)?.into()));
        }
    }
    wanted.retain(|(path, bytes)| std::fs::read(path).ok().as_ref() != Some(bytes));
    wanted.extend(Some((folder.join(".luarc.json"), LUARC.into())).filter(|file| !file.0.exists()));
    files::store(&wanted)
}

fn write_new(files: Vec<Contents>) -> Result<Vec<PathBuf>, FileError> {
    if let Some((path, _)) = files.iter().find(|(path, _)| path.exists()) {
        return Err(FileError::new(path, "it exists already"));
    }
    files::store(&files).map(|()| files.into_iter().map(|(path, _)| path).collect())
}

fn read(file: &Path) -> Result<String, FileError> {
    sources::read(file).map_err(|error| FileError::new(file, error))
}
