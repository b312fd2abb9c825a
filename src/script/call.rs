//! Runs one op on one terrain: all of it, or nothing.

use std::path::PathBuf;
use std::sync::Arc;

use glam::{DVec2, DVec3};
use mlua::{AnyUserData, Lua, MultiValue, Table, Value};

use super::bindings::Ground;
use super::convert::{Point, fail};
use super::declaration::{Op, OpInfo};
use super::param::{self, ParamValue, Params};
use super::scene::Drawn;
use super::{Event, Failure, FailureKind, Falloff, Param, ParamKind, Problem, Purpose, Vm, sources};
use crate::files::{self, FileError};
use crate::picture::Picture;
use crate::terrain::Terrain;
use crate::text;

/// An op that calls itself must end before the native stack does.
const MAX_NESTING: usize = 40;

#[derive(Clone, Debug)]
pub struct Outcome {
    pub terrain: Terrain,
    /// If not, only the selection can differ.
    pub changed: bool,
    /// What it had to say, a sentence each.
    pub reports: Vec<String>,
    /// Files that it wants written. They wait, so that a preview or a redo writes nothing.
    pub writes: Vec<(PathBuf, Terrain)>,
    /// An op that it suggests as the next step.
    pub offer: Option<(String, Params)>,
    /// Values for the panels of other ops.
    pub presets: Vec<(String, Params)>,
    /// What a check has found.
    pub problems: Vec<Problem>,
    /// What an op that draws has drawn.
    pub picture: Option<Arc<Picture>>,
}

impl Outcome {
    /// Must succeed before the terrain is taken over: the op may have deleted what the files hold.
    /// Returns the files, all of which are new.
    pub fn write_files(&self) -> Result<Vec<PathBuf>, Failure> {
        let write = |(path, terrain): &(PathBuf, Terrain)| {
            if let Some(file) = files::targets(terrain, path)?.iter().find(|file| file.exists()) {
                return Err(FileError::new(file, "it exists already, and an op never replaces a file"));
            }
            Ok(files::export(terrain, path, &Default::default())?.files)
        };
        let written: Result<Vec<_>, FileError> = self.writes.iter().map(write).collect();
        Ok(written?.concat())
    }
}

/// An op that a script called directly.
#[derive(Clone, Debug)]
pub struct OpCall {
    pub op: Arc<OpInfo>,
    pub params: Params,
    pub before: Terrain,
    /// A mask was given as a function, which `params` cannot hold, so they do not repeat the call.
    pub had_functions: bool,
    pub result: Result<Outcome, Failure>,
}

impl Vm {
    /// `ops.NAME(terrain, params)`. Returns what the op's `run` does.
    pub(super) fn call_from_lua(
        &self,
        lua: &Lua,
        name: &str,
        ground: Value,
        given: Option<Table>,
    ) -> mlua::Result<MultiValue> {
        let Some(ground) = ground.as_userdata().filter(|ground| ground.is::<Ground>()) else {
            return fail(format!(
                "the first argument of an op is the terrain, as in ops.{name}(terrain, {{}})"
            ));
        };
        let op = self.op(lua, name).map_err(|failure| failure.located(lua))?;
        let (mut params, mut functions) = (Params::new(), Vec::new());
        for pair in given.iter().flat_map(Table::pairs::<String, Value>) {
            let (key, value) = pair?;
            if value.is_function()
                && op.info.params.iter().any(|param| param.name == key && param.kind == ParamKind::Mask)
            {
                functions.push((key, value));
                continue;
            }
            let value: ParamValue = lua
                .unpack(value)
                .or_else(|error| fail(format!("{name}: '{key}': {}", Failure::from(error).message)))?;
            params.insert(key, value);
        }
        if let Some(preset) = params.remove("preset") {
            let saved = self
                .preset(lua, &op.info, &preset.to_string())
                .map_err(|failure| if failure.place.is_some() { failure } else { failure.located(lua) })?;
            params = saved.into_iter().chain(params).collect();
        }
        let params =
            param::complete(&op.info.params, &params).or_else(|cause| fail(format!("{name}: {cause}")))?;
        if self.nesting.get() > 0 {
            return Ok(self
                .watchdog
                .nested(|| self.run_body(lua, &op, ground, &params, &functions, Value::Nil))?);
        }

        let before = self.settle(lua, ground)?;
        let (result, values) = match self.run_outermost(lua, &op, ground, &params, &functions, Value::Nil) {
            Ok((outcome, values)) => (Ok(outcome), Ok(values)),
            Err(failure) => (Err(failure.clone()), Err(failure)),
        };
        let call = OpCall { op: op.info, params, before, had_functions: !functions.is_empty(), result };
        let values = values.and_then(|values| {
            if let Ok(outcome) = &call.result
                && !self.is_rehearsal.get()
            {
                self.export.borrow_mut().written_by_ops.extend(outcome.write_files()?);
            }
            Ok(values)
        });
        if values.is_err() {
            *ground.borrow_mut::<Ground>()? = Ground::new(call.before.clone());
        }
        self.tell(Event::Called(&call));
        values.map_err(|failure| match failure.place {
            Some(_) => failure.into(),
            None => {
                Failure { message: format!("{name}: {}", failure.message), ..failure }.located(lua).into()
            }
        })
    }

    /// Values that a script gives for later use with an op, without its defaults.
    pub(super) fn checked(&self, lua: &Lua, name: &str, given: Params) -> mlua::Result<Params> {
        let op = self.op(lua, name).map_err(|failure| failure.located(lua))?;
        param::checked(&op.info.params, &given).or_else(|cause| fail(format!("{name}: {cause}")))
    }

    /// The terrain must be settled, and `params` complete.
    pub(super) fn run_outermost(
        &self,
        lua: &Lua,
        op: &Op,
        ground: &AnyUserData,
        params: &Params,
        functions: &[(String, Value)],
        third: Value,
    ) -> Result<(Outcome, MultiValue), Failure> {
        self.watchdog.next_step();
        self.reports.take();
        self.writes.take();
        self.offer.take();
        self.presets.take();
        self.allow_files(&op.info, params);
        let before = ground.borrow::<Ground>()?.terrain.clone();
        let values = self.run_body(lua, op, ground, params, functions, third);
        self.readable.take();
        let values = values?;
        self.watchdog.next_step();
        let mut terrain = self
            .settle(lua, ground)
            .map_err(|failure| failure.or_at(&op.info.file, op.run.info().line_defined))?;
        let mut ground = ground.borrow_mut::<Ground>()?;
        let changed = !terrain.looks_the_same(&before);
        if !changed && !terrain.same_data(&before) {
            let workspace = std::mem::replace(&mut terrain, before).workspace;
            terrain.workspace = workspace;
            *ground = Ground::new(terrain.clone());
        }
        let mut problems = Vec::new();
        if op.info.purpose == Purpose::Check {
            let read = || -> mlua::Result<Vec<Problem>> {
                let Some(listed) = lua.unpack_multi::<Option<Vec<Table>>>(values.clone())? else {
                    return fail("a check returns a list of problems, even an empty one");
                };
                listed.iter().map(|table| Problem::read(lua, table, &terrain)).collect()
            };
            problems = read()
                .map_err(|error| Failure::from(error).or_at(&op.info.file, op.run.info().line_defined))?;
        }
        let drawn =
            values.front().and_then(Value::as_userdata).and_then(|drawn| drawn.borrow::<Drawn>().ok());
        let picture =
            drawn.filter(|_| op.info.purpose == Purpose::Picture).map(|drawn| drawn.picture.clone());
        if op.info.purpose == Purpose::Picture && picture.is_none() {
            let cause = "an op whose purpose is 'picture' returns one, as scene.draw does";
            return Err(Failure::error(cause).or_at(&op.info.file, op.run.info().line_defined));
        }
        Ok((
            Outcome {
                terrain,
                problems,
                picture,
                presets: self.presets.take(),
                changed,
                reports: self.reports.take(),
                writes: self.writes.take(),
                offer: self.offer.take(),
            },
            values,
        ))
    }

    pub(super) fn may_read(&self, path: &std::path::Path) -> mlua::Result<()> {
        match &*self.readable.borrow() {
            Some(given) if !given.iter().any(|file| file == path) => fail(
                "an op can read only a path that the user gave in one of its 'file', 'image', 'mesh', 'data' or 'mask' params",
            ),
            _ if path.as_os_str().is_empty() => {
                Err(Failure::new(FailureKind::Refused, "choose a file first").into())
            }
            _ => Ok(()),
        }
    }

    /// An op reaches only the files that its params name. A mask names them in quotes.
    pub(super) fn allow_files(&self, op: &OpInfo, params: &Params) {
        let of_kind = |kind: ParamKind| {
            op.params
                .iter()
                .filter(move |param| param.kind == kind)
                .filter_map(|param| Some(params.get(&param.name)?.to_string()))
        };
        let quoted = |mask: String| -> Vec<String> {
            ['"', '\'']
                .into_iter()
                .flat_map(|quote| mask.split(quote).skip(1).step_by(2))
                .map(str::to_owned)
                .collect()
        };
        self.given_files.replace(of_kind(ParamKind::File).map(PathBuf::from).collect());
        let images = ParamKind::ALL.iter().copied().filter(|kind| kind.is_path()).flat_map(of_kind);
        let images = images.chain(of_kind(ParamKind::Mask).chain(of_kind(ParamKind::Rules)).flat_map(quoted));
        self.readable.replace(Some(images.map(PathBuf::from).collect()));
    }

    /// A follower gets the terrain as it was for its `third` argument, and an op with `exports` gets the output.
    pub(super) fn run_body(
        &self,
        lua: &Lua,
        op: &Op,
        ground: &AnyUserData,
        params: &Params,
        functions: &[(String, Value)],
        third: Value,
    ) -> Result<MultiValue, Failure> {
        if self.nesting.get() >= MAX_NESTING {
            return Err(Failure::error(format!(
                "ops call each other more than {MAX_NESTING} deep, which is the limit"
            ))
            .located(lua));
        }
        self.use_file(lua, &op.info.file)?;
        let table = param_table(lua, &op.info.name, &op.info.params, params, Some(ground))?;
        functions.iter().try_for_each(|(name, function)| table.raw_set(name.as_str(), function))?;
        let before = ground.borrow::<Ground>()?.clone();

        // Each op has random numbers of its own, so its result does not depend on its caller.
        let seed = if let Some(ParamValue::Number(seed)) = params.get("seed") { *seed } else { 0.0 };
        let writes = self.writes.borrow().len();
        let callers_random = self.random.replace(seed.into());
        self.nesting.update(|depth| depth + 1);
        let result = self.sandbox().call(lua, &op.run, (ground, table, third));
        self.nesting.update(|depth| depth - 1);
        self.random.set(callers_random);
        if result.is_err() {
            self.writes.borrow_mut().truncate(writes);
            *ground.borrow_mut::<Ground>()? = before;
        }
        // An op that a library function has made, such as a brush, is to blame though no line of its own was running.
        result.map_err(|failure| match &failure.place {
            Some(place) if failure.kind == FailureKind::Error && sources::is_library(place.file.as_ref()) => {
                Failure { place: None, ..failure }.or_at(&op.info.file, None)
            }
            _ => failure,
        })
    }
}

/// Reading a param that was never declared is an error, where plain Lua would give nil.
pub(super) fn param_table(
    lua: &Lua,
    owner: &str,
    declared: &[Param],
    params: &Params,
    ground: Option<&AnyUserData>,
) -> mlua::Result<Table> {
    let table = lua.create_table_from(params.clone())?;
    let on_ground = |param: &Param, plan: DVec2| -> mlua::Result<DVec3> {
        let Some(ground) = ground else { return Ok(plan.extend(0.0)) };
        let nothing = || format!("'{}': there is no ground at {},{}", param.name, plan.x, plan.y);
        let under = Vm::of(lua).ground_under(&ground.borrow::<Ground>()?.terrain, plan, None);
        Ok(under.ok_or_else(|| Failure::new(FailureKind::Refused, nothing()))?)
    };
    for param in declared {
        match (param.kind, params.get(&param.name)) {
            (ParamKind::Point, Some(&ParamValue::Pair(plan))) => {
                table.raw_set(param.name.as_str(), Point(on_ground(param, plan.into())?))?
            }
            // What is clicked has heights, so what is typed must too.
            (ParamKind::Path, Some(ParamValue::Path(path))) if param.dial.is_some() => {
                let mut path = path.clone();
                for point in path.0.iter_mut().flatten().filter(|point| point.height.is_none()) {
                    *point = on_ground(param, point.plan)?.into();
                }
                table.raw_set(param.name.as_str(), ParamValue::Path(path))?;
            }
            (ParamKind::Falloff, Some(ParamValue::Path(path)))
                if let Some(curve) = Falloff::from_path(path) =>
            {
                // It stays a list of points, so that it can be handed on to another op.
                let points: Table = table.raw_get::<Table>(param.name.as_str())?.raw_get(1)?;
                let at = lua.create_function(move |_, (_, x): (Value, f64)| Ok(curve.at(x)))?;
                points.set_metatable(Some(lua.create_table_from([("__call", at)])?))?;
                table.raw_set(param.name.as_str(), points)?;
            }
            _ => {}
        }
    }
    let (owner, names): (_, Vec<String>) =
        (owner.to_owned(), declared.iter().map(|param| param.name.clone()).collect());
    let missing = lua.create_function(move |_, (_, key): (Value, String)| {
        if names.contains(&key) {
            Ok(())
        } else {
            fail(format!("{owner} declares no param '{key}'{}", text::suggestion(&key, &names)))
        }
    })?;
    table.set_metatable(Some(lua.create_table_from([("__index", missing)])?))?;
    Ok(table)
}
