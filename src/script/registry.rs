//! Which file each op's name stands for. Later folders replace earlier ones. A file is loaded when its
//! name is first asked for, so a command pays only for the ops that it runs.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use mlua::Lua;

use super::declaration::Op;
use super::precompile::Precompiled;
use super::{Failure, OpInfo, Vm, sources};
use crate::text;

#[derive(Default)]
pub(super) struct Registry {
    pub ops: BTreeMap<String, Op>,
    /// Names whose last file did not load, or is one of two in its folder.
    pub broken: BTreeMap<String, Failure>,
}

impl Vm {
    pub(super) fn list_ops(&self) {
        self.listing.replace(self.op_folders.iter().map(|folder| sources::op_files(folder)).collect());
    }

    /// In order of name.
    pub(super) fn all_ops(&self, lua: &Lua) -> Vec<Arc<OpInfo>> {
        if !self.has_all_ops.replace(true) {
            // The modules are needed first. Ops are loaded from the start of the list, so the two meet in the middle.
            let modules = sources::walk(&sources::built_in("lua/drumlin"));
            let ops: Vec<PathBuf> = self.listing.borrow().iter().flatten().rev().cloned().collect();
            self.precompiled.replace(Precompiled::start([modules, ops].concat()));
            self.load_ops(lua, |_| true);
            self.precompiled.take();
        }
        self.registry.borrow().ops.values().map(|op| op.info.clone()).collect()
    }

    fn load_ops(&self, lua: &Lua, is_wanted: impl Fn(&Path) -> bool) {
        let files: Vec<PathBuf> =
            self.listing.borrow().iter().flatten().filter(|file| is_wanted(file)).cloned().collect();
        // A failure is kept with its unit, where `register_ops` finds it.
        files
            .iter()
            .filter(|&file| !self.scripts.borrow().contains(file))
            .for_each(|file| drop(self.load(lua, file)));
        self.register_ops();
    }

    /// Returns the files that a name has stopped standing for, in favour of another, and those of
    /// new names. A file saved after the folders were listed loads a refresh before it gets its name.
    pub(super) fn register_ops(&self) -> Vec<PathBuf> {
        let (library, mut registry) = (self.library.borrow(), Registry::default());
        for (folder, files) in self.op_folders.iter().zip(self.listing.borrow().iter()) {
            let mut in_folder = BTreeMap::<String, &PathBuf>::new();
            for (file, unit) in files.iter().filter_map(|file| Some((file, library.units.get(file)?))) {
                let name = file.file_stem().unwrap_or_default().to_string_lossy().into_owned();
                if let Some(mut op) = unit.op.clone() {
                    if let Some(first) = in_folder.insert(name.clone(), file) {
                        let clash = Failure::error(format!(
                            "{} is an op of the same name: rename one of them",
                            first.display()
                        ));
                        registry.broken.insert(name, clash.or_at(file, None));
                        continue;
                    }
                    let info = Arc::make_mut(&mut op.info);
                    let replaced = registry.ops.get(&name).map(|op| &op.info);
                    let subfolder =
                        file.parent().filter(|parent| parent != folder).and_then(|parent| parent.file_name());
                    let group = subfolder.map(|name| name.to_string_lossy().into_owned());
                    info.group = group
                        .or(replaced.map(|info| info.group.clone()))
                        .unwrap_or_else(|| "custom".to_owned());
                    info.replaces = replaced.map(|info| info.file.clone());
                    registry.broken.remove(&name);
                    registry.ops.insert(name.clone(), op);
                }
                if let Some(problem) = &unit.problem {
                    registry.broken.insert(name, problem.clone());
                }
            }
        }
        let old = self.registry.replace(registry);
        let new = self.registry.borrow();
        let rebound = new.ops.iter().filter_map(|(name, now)| match old.ops.get(name) {
            Some(before) => (before.info.file != now.info.file).then_some(before),
            None => Some(now),
        });
        rebound.map(|op| op.info.file.clone()).collect()
    }

    /// Only the editor goes on with an earlier version: a command that did would write a result
    /// from code other than what is in the files.
    pub(super) fn op(&self, lua: &Lua, name: &str) -> Result<Op, Failure> {
        if !self.has_all_ops.get() && self.asked_for.borrow_mut().insert(name.to_owned()) {
            self.load_ops(lua, |file| file.file_stem().is_some_and(|stem| stem == name));
        }
        let registry = self.registry.borrow();
        match (registry.ops.get(name), registry.broken.get(name)) {
            (Some(op), broken) if broken.is_none() || self.keep_last_good => Ok(op.clone()),
            (_, Some(problem)) => Err(problem.clone()),
            _ if let Some(file) = self.library.borrow().units.keys().find(|file| {
                file.file_stem().is_some_and(|stem| stem == name)
                    && sources::is_lua(file)
                    && !sources::is_library(file)
            }) =>
            {
                Err(Failure::error(format!(
                    "there is no op '{name}': {} returns no table with a 'run' function",
                    file.display()
                )))
            }
            _ if name.contains(['.', '~', '#']) => Err(Failure::error(format!(
                "there is no op '{name}': an op's name is its file's, without .lua, and has no '.', '~' or '#'"
            ))),
            _ => Err(Failure::error(format!(
                "there is no op '{name}'{}",
                text::suggestion(
                    name,
                    self.listing.borrow().iter().flatten().filter_map(|file| file.file_stem()?.to_str())
                )
            ))),
        }
    }
}
