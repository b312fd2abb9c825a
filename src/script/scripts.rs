//! Files that run from top to bottom: scripts and gates.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use mlua::{AnyUserData, Function, IntoLua, Lua, Table, Value};

use super::bindings::{Ground, Snapshot};
use super::convert::fail;
use super::{Failure, FailureKind, Host, Param, ParamValue, Params, Vm, declaration, param, sandbox};
use crate::terrain::Terrain;

const MAX_NESTING: usize = 16;

/// What a script is run with.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ScriptInput {
    pub args: Vec<String>,
    /// For the params that it declares. Any may be text, as it was typed.
    pub values: Params,
    /// Values that no longer suit the script are dropped, where otherwise they are errors.
    pub is_lenient: bool,
}

/// A script that is running.
pub(super) struct Frame {
    input: ScriptInput,
    declared: Option<Vec<Param>>,
}

impl Host {
    /// Runs a file with the globals `terrain`, `args`, `params` and `files`, and returns its `terrain`.
    pub fn run_script(&self, file: &Path, terrain: &Terrain, args: &[String]) -> Result<Terrain, Failure> {
        self.run_script_with(file, terrain, &ScriptInput { args: args.to_vec(), ..ScriptInput::default() }).0
    }

    /// Also returns the params that it declared, if it got that far.
    pub fn run_script_with(
        &self,
        file: &Path,
        terrain: &Terrain,
        input: &ScriptInput,
    ) -> (Result<Terrain, Failure>, Option<Vec<Param>>) {
        let mut declared = None;
        let result = self.job(|| self.vm.run_script(&self.lua, file, terrain, input, &mut declared));
        (result, declared)
    }

    /// Runs the text of a script. `name` stands for its file in messages.
    pub fn run_text(&self, name: &str, text: &str, terrain: &Terrain) -> Result<Terrain, Failure> {
        self.job(|| {
            let (lua, name) = (&self.lua, Path::new(name));
            let environment = self.vm.environment(lua, name, script_globals(lua, name, terrain, &[])?)?;
            self.vm.sandbox().call(lua, &sandbox::chunk(lua, name, text, &environment)?, ())?;
            terrain_in(lua, &environment)
        })
    }

    /// While `work` runs, scripts and ops write no files.
    pub fn rehearse<T>(&self, work: impl FnOnce() -> T) -> T {
        self.vm.is_rehearsal.set(true);
        let result = work();
        self.vm.is_rehearsal.set(false);
        result
    }

    /// Runs a file as a script, with its folder as the one argument. If it returns a table of functions, each
    /// is a case, and is run in order of name. `finished` hears of the file itself, with no name, and then of
    /// each case.
    pub fn run_cases(&self, file: &Path, mut finished: impl FnMut(Option<&str>, Result<(), Failure>)) {
        let folder = file
            .parent()
            .filter(|folder| !folder.as_os_str().is_empty())
            .map_or(".".to_owned(), |folder| folder.display().to_string());
        let mut cases = BTreeMap::<String, Function>::new();
        let loaded = self.job(|| {
            let (returned, _) =
                self.vm.run_file(&self.lua, file, &Terrain::default(), std::slice::from_ref(&folder))?;
            let listed = self.lua.unpack::<Option<_>>(returned);
            cases = listed
                .map_err(|_| Failure::error("a gate returns a table of named functions, or nothing"))?
                .unwrap_or_default();
            Ok(())
        });
        let has_cases = !cases.is_empty();
        if loaded.is_err() || !has_cases {
            finished(None, loaded.map_err(|failure| failure.or_at(file, None)));
        }
        for (name, case) in cases {
            finished(Some(&name), self.job(|| self.vm.sandbox().call(&self.lua, &case, ()).map(drop)));
        }
    }
}

impl Vm {
    fn run_script(
        &self,
        lua: &Lua,
        file: &Path,
        terrain: &Terrain,
        input: &ScriptInput,
        declared: &mut Option<Vec<Param>>,
    ) -> Result<Terrain, Failure> {
        self.frames.borrow_mut().push(Frame { input: input.clone(), declared: None });
        let callers_random = self.random.replace(0.0.into());
        let ran = self.run_file(lua, file, terrain, &input.args);
        self.random.set(callers_random);
        *declared = self.frames.borrow_mut().pop().and_then(|frame| frame.declared);
        let result = ran.and_then(|(returned, environment)| {
            if returned.as_table().is_some_and(|table| table.raw_get::<Function>("run").is_ok()) {
                return Err(Failure::error(
                    "this is an op, not a script: run it with 'drumlin op NAME --ops FOLDER'",
                ));
            }
            match input.values.keys().next().filter(|_| declared.is_none() && !input.is_lenient) {
                Some(name) => {
                    Err(Failure::error(format!("it declares no params, so '{name}' cannot be set")))
                }
                None => terrain_in(lua, &environment),
            }
        });
        result.map_err(
            |failure| if failure.kind == FailureKind::Refused { failure } else { failure.or_at(file, None) },
        )
    }

    fn run_file(
        &self,
        lua: &Lua,
        file: &Path,
        terrain: &Terrain,
        args: &[String],
    ) -> Result<(Value, Table), Failure> {
        let (chunk, environment) =
            self.compile_script(lua, file, script_globals(lua, file, terrain, args)?)?;
        sandbox::compile_natively(lua, &chunk)?;
        Ok((self.sandbox().call(lua, &chunk, ())?.pop_front().unwrap_or_default(), environment))
    }
}

pub(super) fn script_globals(
    lua: &Lua,
    file: &Path,
    terrain: &Terrain,
    args: &[String],
) -> mlua::Result<[(&'static str, Value); 4]> {
    let (files, folder) = (super::disk::files(lua)?, file.parent().unwrap_or(file).to_owned());
    files.set("run", lua.create_function(run)?)?;
    files.set("beside", lua.create_function(move |_, name: PathBuf| Ok(folder.join(name)))?)?;
    Ok([
        ("terrain", Ground::new(terrain.clone()).into_lua(lua)?),
        ("args", args.into_lua(lua)?),
        ("files", Value::Table(files)),
        ("params", Value::Function(lua.create_function(params)?)),
    ])
}

pub(super) fn terrain_in(lua: &Lua, environment: &Table) -> Result<Terrain, Failure> {
    let ground = environment.raw_get::<AnyUserData>("terrain").ok().filter(AnyUserData::is::<Ground>);
    Vm::of(lua)
        .settle(lua, &ground.ok_or_else(|| Failure::error("the global 'terrain' no longer holds a terrain"))?)
}

/// `files.run`.
fn run(
    lua: &Lua,
    (file, start, values): (PathBuf, Option<Snapshot>, Option<Params>),
) -> mlua::Result<Ground> {
    let vm = Vm::of(lua);
    super::disk::outside_ops(&vm)?;
    if vm.frames.borrow().len() >= MAX_NESTING {
        return fail(format!("scripts run each other more than {MAX_NESTING} deep, which is the limit"));
    }
    let input = ScriptInput { values: values.unwrap_or_default(), ..ScriptInput::default() };
    let start = start.map(|start| start.0).unwrap_or_default();
    let mut made = vm.run_script(lua, &file, &start, &input, &mut None)?;
    // As if it had been saved: a later stroke must not bring up detail that the script let go.
    made.set_ghost(Default::default());
    Ok(Ground::new(made))
}

/// The global `params`: declares a script's params, and returns their values.
fn params(lua: &Lua, list: Table) -> mlua::Result<Table> {
    let (vm, declared) = (Vm::of(lua), declaration::read_params(&list)?);
    let input = match vm.frames.borrow_mut().last_mut() {
        Some(Frame { input, declared: known @ None }) => {
            *known = Some(declared.clone());
            input.clone()
        }
        _ => return fail("only a script declares params, and only once"),
    };
    let mut values = input.values;
    for param in &declared {
        if let Some(ParamValue::Text(typed)) = values.get(&param.name)
            && let Ok(value) = param.parse(typed)
        {
            values.insert(param.name.clone(), value);
        }
    }
    let values = if input.is_lenient { param::still_valid(&declared, &values) } else { values };
    let values = param::complete(&declared, &values).or_else(fail)?;
    super::call::param_table(lua, "the script", &declared, &values, None::<&AnyUserData>)
}
