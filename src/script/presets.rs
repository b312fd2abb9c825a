//! Saved values for an op's params: `presets/OP/NAME.toml` in any ops folder, or `NAME.lua`, which returns a table.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use mlua::Lua;

use super::{Failure, Host, OpInfo, Params, Vm, param, sources};
use crate::text;

#[derive(Clone, Debug, PartialEq)]
pub struct Preset {
    pub op: String,
    pub name: String,
    pub params: Params,
    pub file: PathBuf,
}

impl Host {
    /// Those of every op, and why any could not be read.
    pub fn presets(&self) -> (Vec<Preset>, Vec<Failure>) {
        let (mut presets, mut failures) = (Vec::new(), Vec::new());
        for ((op, name), file) in self.vm.preset_files() {
            let read = self.op(&op).and_then(|info| self.vm.read_preset(&self.lua, &info, &file));
            match read {
                Ok(params) => presets.push(Preset { op, name, params, file }),
                Err(failure) => failures.push(failure.or_at(&file, None)),
            }
        }
        (presets, failures)
    }

    pub fn preset(&self, op: &OpInfo, name: &str) -> Result<Params, Failure> {
        self.job(|| self.vm.preset(&self.lua, op, name))
    }
}

impl Vm {
    pub(super) fn preset(&self, lua: &Lua, op: &OpInfo, name: &str) -> Result<Params, Failure> {
        if is_toml(name.as_ref()) {
            self.may_read(name.as_ref())?;
            return self.read_preset(lua, op, name.as_ref());
        }
        let files = self.preset_files();
        let Some(file) = files.get(&(op.name.clone(), name.to_owned())) else {
            let names = || files.keys().filter(|(owner, _)| *owner == op.name).map(|(_, name)| name);
            let (hint, all) = (text::suggestion(name, names()), text::list(names()));
            return Err(Failure::error(format!(
                "{} has no preset {}{hint}; it has {all}",
                op.name,
                text::quoted(name)
            )));
        };
        self.used.borrow_mut().extend(Some(file.clone()).filter(|file| !is_toml(file)));
        self.read_preset(lua, op, file)
    }

    /// By op and name. Later folders replace earlier ones.
    fn preset_files(&self) -> BTreeMap<(String, String), PathBuf> {
        let folders = self.op_folders[1..].iter().map(|folder| folder.join(sources::PRESETS));
        let named = |file: PathBuf| {
            let (op, name) = (file.parent()?.file_name()?.to_str()?, file.file_stem()?.to_str()?);
            Some(((op.to_owned(), name.to_owned()), file.clone()))
        };
        folders
            .flat_map(|folder| sources::walk(&folder))
            .filter(|file| sources::is_lua(file) || is_toml(file))
            .filter_map(named)
            .collect()
    }

    fn read_preset(&self, lua: &Lua, op: &OpInfo, file: &Path) -> Result<Params, Failure> {
        if is_toml(file) {
            let fail = |cause: String| Failure::from(crate::files::FileError::new(file, cause));
            let values = crate::files::open_data(file)?;
            let read = |(name, value): (&String, _)| {
                let value = super::data::to_lua(lua, value).and_then(|value| lua.unpack(value));
                Ok((
                    name.replace('-', "_"),
                    value.map_err(|error| fail(format!("'{name}': {}", Failure::from(error).message)))?,
                ))
            };
            return param::checked(
                &op.params,
                &values.as_object().into_iter().flatten().map(read).collect::<Result<_, Failure>>()?,
            )
            .map_err(fail);
        }
        let value = self.load(lua, file)?;
        if let Some(problem) = self.library.borrow().units[file].problem.clone() {
            return Err(problem);
        }
        let read = || {
            let params: Params = lua
                .unpack(value)
                .map_err(|_| "a preset returns a table of values, as in { step = 4 }".to_owned())?;
            param::checked(&op.params, &params)
        };
        read().map_err(|cause| Failure::error(cause).or_at(file, None))
    }
}

fn is_toml(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("toml"))
}
