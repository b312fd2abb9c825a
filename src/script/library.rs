//! The Lua files and plugins that are loaded, what each requires, and loading them again when they
//! change.
//!
//! Each file loads or fails alone. One that fails keeps the value of its last good version.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use mlua::{Function, Lua, Table, Value};

use super::convert::fail;
use super::declaration::{Op, read_op};
use super::watchdog::Patience;
use super::{Failure, Vm, api, plugin, plugin_files, sandbox, sources};
use crate::text;

#[derive(Default)]
pub(super) struct Library {
    pub units: BTreeMap<PathBuf, Unit>,
    loading: Vec<PathBuf>,
}

#[derive(Default)]
pub(super) struct Unit {
    /// Of the file as last read, whether or not it loaded. `None` if it could not be read.
    fingerprint: Option<u64>,
    /// With links followed, as the watcher names it.
    real_path: Option<PathBuf>,
    /// Each name that it asked for, and the file that was found.
    requires: BTreeMap<String, Option<PathBuf>>,
    fresh: bool,
    value: Option<Value>,
    /// What files outside Drumlin's library get of one of its modules.
    strict: Option<Value>,
    /// Until it has been compiled to machine code.
    bytecode: Option<Function>,
    pub op: Option<Op>,
    pub problem: Option<Failure>,
}

/// A file's bytecode, the value that it returned, and the op that this declares.
type Loaded = (Option<Function>, Value, Option<Op>);

/// What looking at the files again found.
#[derive(Debug, Default)]
pub struct Refreshed {
    /// Some file was added, removed or changed.
    pub anything: bool,
    /// The files that now run new code: their own, or a module's.
    pub reloaded: BTreeSet<PathBuf>,
}

impl Vm {
    /// Loads what is new or changed, and whatever requires it.
    pub(super) fn refresh(&self, lua: &Lua) -> Refreshed {
        self.all_ops(lua);
        self.list_ops();
        let mut changed = self.find_changed(|_| true);
        let listing = self.listing.borrow().clone();
        changed.extend(
            listing.iter().flatten().filter(|&file| !self.library.borrow().units.contains_key(file)).cloned(),
        );
        self.reload(lua, changed)
    }

    /// The same, looking only at these files. `None` unless all are Lua files that were loaded and are still there.
    pub(super) fn refresh_only(&self, lua: &Lua, paths: &BTreeSet<PathBuf>) -> Option<Refreshed> {
        // One that came back just after the folders were listed is loaded, but has yet to get its name.
        let is_unlisted = |file: &PathBuf| {
            self.op_folders.iter().any(|folder| sources::is_op_file(folder, file))
                && !self
                    .listing
                    .borrow()
                    .iter()
                    .flatten()
                    .any(|listed| listed.as_os_str() == file.as_os_str())
        };
        let is_known = |path: &PathBuf| {
            let library = self.library.borrow();
            let unit = library.units.iter().find(|(_, unit)| unit.real_path.as_ref() == Some(path));
            sources::is_lua(path)
                && path.canonicalize().is_ok_and(|real| real == *path)
                && unit.is_some_and(|(file, _)| !is_unlisted(file))
        };
        let is_named = |unit: &Unit| unit.real_path.as_ref().is_some_and(|real| paths.contains(real));
        (!paths.is_empty() && paths.iter().all(is_known))
            .then(|| self.reload(lua, self.find_changed(is_named)))
    }

    fn reload(&self, lua: &Lua, changed: BTreeSet<PathBuf>) -> Refreshed {
        let stale = self.with_dependents(changed.clone());
        for file in &stale {
            self.library.borrow_mut().units.entry(file.clone()).or_default().fresh = false;
        }
        for file in &stale {
            if !sources::exists(file) {
                self.library.borrow_mut().units.remove(file);
            } else if !self.scripts.borrow().contains(file) {
                // A failure is kept with its unit, where `problems` finds it.
                let _ = self.load(lua, file);
            }
        }
        let rebound = self.register_ops();
        let is_sound =
            |file: &PathBuf| self.library.borrow().units.get(file).is_some_and(|unit| unit.problem.is_none());
        let mut reloaded =
            self.with_dependents(changed.iter().filter(|&file| is_sound(file)).cloned().collect());
        reloaded.retain(is_sound);
        reloaded.extend(rebound);
        Refreshed { anything: !changed.is_empty(), reloaded }
    }

    fn find_changed(&self, among: impl Fn(&Unit) -> bool) -> BTreeSet<PathBuf> {
        let library = self.library.borrow();
        let changed = library.units.iter().filter(|(_, unit)| among(unit)).filter(|(file, unit)| {
            let fingerprint = if sources::is_plugin(file) {
                plugin_files::read(file).map(sources::fingerprint)
            } else {
                sources::read(file).map(sources::fingerprint)
            };
            fingerprint.ok() != unit.fingerprint
                || unit.requires.iter().any(|(name, found)| self.resolve(name, file) != *found)
        });
        changed.map(|(file, _)| file.clone()).collect()
    }

    fn with_dependents(&self, mut files: BTreeSet<PathBuf>) -> BTreeSet<PathBuf> {
        let library = self.library.borrow();
        let mut waiting: Vec<PathBuf> = files.iter().cloned().collect();
        while let Some(changed) = waiting.pop() {
            let dependents = library
                .units
                .iter()
                .filter(|(_, unit)| unit.requires.values().flatten().any(|file| *file == changed));
            waiting
                .extend(dependents.map(|(file, _)| file.clone()).filter(|file| files.insert(file.clone())));
        }
        files
    }

    /// Where `require(name)` leads from a file: beside it, then the op folders from last to first,
    /// then Drumlin's library.
    fn resolve(&self, name: &str, from: &Path) -> Option<PathBuf> {
        let relative: PathBuf = name.trim_start_matches("./").split(['.', '/']).collect();
        if name.starts_with("drumlin.") {
            return sources::find_module(&sources::built_in("lua").join(relative));
        }
        let roots =
            self.op_folders.iter().rev().flat_map(|folder| [folder.clone(), folder.join(sources::MODULES)]);
        let beside =
            from.parent().into_iter().flat_map(|folder| [folder.to_owned(), folder.join(sources::MODULES)]);
        if let Some(plugin) = plugin_files::name_in(name) {
            return plugin_files::find(plugin, beside.chain(roots), &self.op_folders);
        }
        beside
            .chain(roots)
            .filter_map(|folder| sources::find_module(&folder.join(&relative)))
            .find(|file| file != from)
    }

    fn require(&self, lua: &Lua, name: &str, from: &Path) -> mlua::Result<Value> {
        if name == "drumlin.native" {
            return Ok(Value::Table(self.native.clone()));
        }
        let is_part = |part: &str| !part.is_empty() && !part.contains(['\\', ':']);
        let plugin = plugin_files::name_in(name);
        if plugin.is_none() && !name.trim_start_matches("./").split(['.', '/']).all(is_part) {
            return fail(format!(
                "cannot require '{name}': a module is named by its path inside an ops folder, as in \"shapes.dome\""
            ));
        }
        let known = self.library.borrow().units.get(from).and_then(|unit| unit.requires.get(name).cloned());
        let found = known.unwrap_or_else(|| self.resolve(name, from));
        if let Some(unit) = self.library.borrow_mut().units.get_mut(from) {
            unit.requires.insert(name.to_owned(), found.clone());
        }
        match found {
            Some(file) if self.library.borrow().loading.contains(&file) => {
                fail(format!("'{name}' requires itself, through other modules"))
            }
            Some(file) => {
                let value = self.load(lua, &file)?;
                if self.library.borrow().loading.is_empty() {
                    self.use_file(lua, &file)?;
                }
                match value.as_table().filter(|module| module.metatable().is_none()) {
                    Some(module) if sources::is_library(&file) && !sources::is_library(from) => {
                        let known = self.library.borrow().units[&file].strict.clone();
                        let strict =
                            known.map_or_else(|| sandbox::strict(lua, name, module).map(Value::Table), Ok)?;
                        self.library.borrow_mut().units.entry(file).or_default().strict =
                            Some(strict.clone());
                        Ok(strict)
                    }
                    _ => Ok(value),
                }
            }
            None if let Some(plugin) = plugin => fail(plugin_files::why_missing(plugin)),
            None => fail(format!(
                "there is no module '{name}' beside this file, in an ops folder or its lib folder, or in Drumlin's library{}",
                text::suggestion(name, api::API.iter().map(|file| file.name.replace('/', ".")))
            )),
        }
    }

    /// One of Drumlin's own modules, for the bindings that are partly written in Lua.
    pub(super) fn library_module(&self, lua: &Lua, name: &str) -> mlua::Result<Value> {
        let file = sources::built_in("lua/drumlin").join(name).with_extension("lua");
        let value = self.load(lua, &file)?;
        self.use_file(lua, &file)?;
        Ok(value)
    }

    /// Notes that the running job depends on a file, and compiles that on its first use.
    pub(super) fn use_file(&self, lua: &Lua, file: &Path) -> mlua::Result<()> {
        if self.used.borrow().contains(file) {
            return Ok(());
        }
        self.used.borrow_mut().insert(file.to_owned());
        let mut library = self.library.borrow_mut();
        let Some(unit) = library.units.get_mut(file) else { return Ok(()) };
        if let Some(chunk) = unit.bytecode.take() {
            sandbox::compile_natively(lua, &chunk)?;
        }
        let required: Vec<PathBuf> = unit.requires.values().flatten().cloned().collect();
        drop(library);
        required.iter().try_for_each(|file| self.use_file(lua, file))
    }

    pub(super) fn load(&self, lua: &Lua, file: &Path) -> Result<Value, Failure> {
        if !self.library.borrow().units.get(file).is_some_and(|unit| unit.fresh) {
            self.library.borrow_mut().loading.push(file.to_owned());
            // A file loads the same whichever job first needs it.
            let callers = (self.random.replace(0.0.into()), self.readable.replace(Some(Vec::new())));
            let loaded = self.watchdog.watch(Patience::Loading, || {
                if sources::is_plugin(file) { self.load_plugin(lua, file) } else { self.load_lua(lua, file) }
            });
            self.random.set(callers.0);
            self.readable.replace(callers.1);
            let mut library = self.library.borrow_mut();
            library.loading.pop();
            let unit = library.units.entry(file.to_owned()).or_default();
            // If it was only caught up in the stop of an op, it gets another try.
            unit.fresh = !self.watchdog.is_stopping();
            match loaded {
                Ok((chunk, value, op)) => {
                    (unit.bytecode, unit.value, unit.op, unit.problem) = (chunk, Some(value), op, None)
                }
                Err(failure) => unit.problem = Some(failure.or_at(file, None)),
            }
        }
        let library = self.library.borrow();
        let unit = &library.units[file];
        unit.value
            .clone()
            .ok_or_else(|| unit.problem.clone().expect("a file that has loaded has a value or a problem"))
    }

    fn load_lua(&self, lua: &Lua, file: &Path) -> Result<Loaded, Failure> {
        let (chunk, environment) = self.compile(lua, file, [])?;
        environment.set_readonly(true);
        let value = self.sandbox().call(lua, &chunk, ())?.pop_front().unwrap_or_default();
        let in_op_folder = self.op_folders.iter().any(|folder| sources::is_op_file(folder, file));
        let op = if in_op_folder { read_op(file, &value)? } else { None };
        Ok((Some(chunk), value, op))
    }

    fn load_plugin(&self, lua: &Lua, file: &Path) -> Result<Loaded, Failure> {
        let bytes = self.note_read(file, plugin_files::read_settled(file))?;
        Ok((None, Value::Table(plugin::module(lua, file, &bytes)?), None))
    }

    /// Makes `read` the version of a file that the next is compared with.
    fn note_read<T: AsRef<[u8]>>(&self, file: &Path, read: std::io::Result<T>) -> Result<T, Failure> {
        let mut library = self.library.borrow_mut();
        let unit = library.units.entry(file.to_owned()).or_default();
        unit.fingerprint = read.as_ref().ok().map(sources::fingerprint);
        unit.real_path = Some(file).filter(|_| self.keep_last_good).and_then(|file| file.canonicalize().ok());
        unit.requires.clear();
        unit.strict = None;
        read.map_err(|error| Failure::error(error.to_string()).or_at(file, None))
    }

    /// Reads a file that is to be run whole. It is watched from now on but never run by a reload.
    pub(super) fn compile_script<'a>(
        &self,
        lua: &Lua,
        file: &Path,
        globals: impl IntoIterator<Item = (&'a str, Value)>,
    ) -> Result<(Function, Table), Failure> {
        self.scripts.borrow_mut().insert(file.to_owned());
        self.used.borrow_mut().insert(file.to_owned());
        self.compile(lua, file, globals)
    }

    /// Reads a file into a function.
    fn compile<'a>(
        &self,
        lua: &Lua,
        file: &Path,
        globals: impl IntoIterator<Item = (&'a str, Value)>,
    ) -> Result<(Function, Table), Failure> {
        let environment = self.environment(lua, file, globals)?;
        if let Some((text, bytecode)) = self.precompiled.borrow().get(file) {
            self.note_read(file, Ok(text))?;
            return Ok((sandbox::compiled_chunk(lua, file, bytecode, &environment)?, environment));
        }
        let text = self.note_read(file, sources::read(file))?;
        Ok((sandbox::chunk(lua, file, &text, &environment)?, environment))
    }

    /// `globals`, and a `require` that starts from a file.
    pub(super) fn environment<'a>(
        &self,
        lua: &Lua,
        file: &Path,
        globals: impl IntoIterator<Item = (&'a str, Value)>,
    ) -> mlua::Result<Table> {
        let from = file.to_owned();
        let require = lua.create_function(move |lua, name: String| Vm::of(lua).require(lua, &name, &from))?;
        self.sandbox().environment(lua, globals.into_iter().chain([("require", Value::Function(require))]))
    }
}
