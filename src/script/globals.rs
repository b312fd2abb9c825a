//! The globals that every script has, and `files`, which only a script that the user runs has.

use std::io::Write;
use std::path::PathBuf;

use glam::DVec3;
use mlua::{Function, Lua, MultiValue, Table, UserDataRefMut, Value, Variadic};

use super::bindings::Ground;
use super::convert::{Fields, Named, Whole, fail, record};
use super::{Event, Failure, FailureKind, Params, Vm, data, importer, scene};
use crate::files::{self, FileError};
use crate::surface;
use crate::terrain::{Element, Level, Terrain};

const MAX_REPORTS: usize = 100;

pub(super) fn install(lua: &Lua) -> mlua::Result<()> {
    let globals = lua.globals();
    globals.set("print", lua.create_function(print)?)?;
    globals.set("report", lua.create_function(report)?)?;
    globals.set("refuse", lua.create_function(refuse)?)?;
    globals.set("refusal_of", lua.create_function(refusal_of)?)?;
    globals.set("new_terrain", lua.create_function(new_terrain)?)?;
    globals.set("write_file", lua.create_function(write_file)?)?;
    globals.set("quietly", lua.create_function(quietly)?)?;
    globals.set("offer", lua.create_function(offer)?)?;
    globals.set("preset", lua.create_function(preset)?)?;
    globals.set("read_image", lua.create_function(super::images::read_image)?)?;
    globals.set("read_mesh", lua.create_function(scene::read_mesh)?)?;
    globals.set("read_data", lua.create_function(data::read_data)?)?;
    globals.set("parse_data", lua.create_function(data::parse_data)?)?;
    globals.set("read_schema", lua.create_function(data::read_schema)?)?;
    globals.set("new_mesh", lua.create_function(super::bake::new_mesh)?)?;
    globals.set("read_terrain", lua.create_function(read_terrain)?)?;
    globals.set("read_text", lua.create_function(read_text)?)?;
    globals.set("bulk", super::bulk::table(lua)?)?;
    globals.set("progress", lua.create_function(progress)?)?;
    let noise =
        |_: &Lua, (seed, x, y, z): (f64, f64, f64, f64)| Ok(surface::noise(seed as i64, DVec3::new(x, y, z)));
    globals.set("noise", lua.create_function(noise)?)?;
    let ops = lua.create_table()?;
    ops.set_metatable(Some(lua.create_table_from([("__index", lua.create_function(find_op)?)])?))?;
    globals.set("ops", ops)?;
    let math: Table = globals.get("math")?;
    math.set("random", lua.create_function(random)?)?;
    math.set("randomseed", lua.create_function(random_seed)?)
}

/// `require("drumlin.native")`: what Drumlin's own library needs from the host.
pub(super) fn native(lua: &Lua) -> mlua::Result<Table> {
    let check_param =
        lua.create_function(|_, table: Table| super::declaration::read_param(&table).map(drop))?;
    let check_keys = lua.create_function(|_, (table, known): (Table, Vec<String>)| {
        Fields::new(&table, &known.iter().map(String::as_str).collect::<Vec<_>>()).map(drop)
    })?;
    let native = record!(lua, {
        "check_param" = check_param,
        "check_keys" = check_keys,
        "draw" = lua.create_function(scene::draw)?,
        "reach" = lua.create_function(scene::reach)?,
        "cast" = lua.create_function(scene::cast)?,
        "asset" = lua.create_function(asset)?,
        "count" = lua.create_function(|_, (number, noun): (usize, String)| Ok(crate::text::count(number, &noun)))?,
        "list" = lua.create_function(|_, names: Vec<String>| Ok(crate::text::list(names)))?,
        "file_name" = lua.create_function(|_, name: String| Ok(crate::text::file_name(&name)))?
    })?;
    native.set_readonly(true);
    Ok(native)
}

/// The text of one of the files in `assets/engines`.
fn asset(_: &Lua, name: String) -> mlua::Result<String> {
    let file =
        super::sources::built_in("assets/engines").join(PathBuf::from(name).file_name().unwrap_or_default());
    Ok(super::sources::read(&file)?)
}

fn print(lua: &Lua, values: MultiValue) -> mlua::Result<()> {
    let texts: Vec<String> = values.iter().map(Value::to_string).collect::<mlua::Result<_>>()?;
    Vm::of(lua).tell(Event::Printed(&texts.join("\t")));
    if Vm::of(lua).prints {
        writeln!(std::io::stdout(), "{}", texts.join("\t"))?;
    }
    Ok(())
}

pub(super) fn report(lua: &Lua, text: String) -> mlua::Result<()> {
    let vm = Vm::of(lua);
    if vm.nesting.get() == 0 {
        vm.tell(Event::Note(&text));
    } else if vm.reports.borrow().len() < MAX_REPORTS && !vm.reports.borrow().contains(&text) {
        vm.reports.borrow_mut().push(text);
    }
    Ok(())
}

fn quietly(lua: &Lua, (function, arguments): (Function, MultiValue)) -> mlua::Result<MultiValue> {
    let vm = Vm::of(lua);
    let (reports, offer) = (vm.reports.take(), vm.offer.take());
    let results = vm.sandbox().call(lua, &function, arguments);
    vm.reports.replace(reports);
    vm.offer.replace(offer);
    Ok(results?)
}

fn offer(lua: &Lua, (name, params): (String, Option<Params>)) -> mlua::Result<()> {
    let vm = Vm::of(lua);
    let params = vm.checked(lua, &name, params.unwrap_or_default())?;
    vm.offer.replace(Some((name, params)));
    Ok(())
}

fn preset(lua: &Lua, (name, params): (String, Params)) -> mlua::Result<()> {
    let vm = Vm::of(lua);
    let checked = vm.checked(lua, &name, params)?;
    vm.presets.borrow_mut().push((name, checked));
    Ok(())
}

fn refuse(_: &Lua, (message, level, id): (String, Option<Named<Level>>, Option<Whole>)) -> mlua::Result<()> {
    let element = level.zip(id).map(|(level, id)| Element { level: level.0, number: id.0 });
    Err(Failure { element, ..Failure::new(FailureKind::Refused, message) }.into())
}

fn refusal_of(lua: &Lua, (function, arguments): (Function, MultiValue)) -> mlua::Result<Option<String>> {
    match Vm::of(lua).sandbox().call(lua, &function, arguments) {
        Ok(_) => Ok(None),
        Err(failure) if failure.kind == FailureKind::Refused => Ok(Some(failure.message)),
        Err(failure) => Err(failure.into()),
    }
}

fn progress(lua: &Lua, (fraction, text): (f32, Option<String>)) -> mlua::Result<()> {
    let (vm, fraction) = (Vm::of(lua), if fraction.is_nan() { 0.0 } else { fraction.clamp(0.0, 1.0) });
    text.iter().for_each(|text| vm.tell(Event::Step(fraction, text)));
    vm.watchdog.report(fraction, text);
    Ok(())
}

/// The op is looked up again at each call, so a function kept in a local follows a reload.
fn find_op(lua: &Lua, (_, name): (Value, String)) -> mlua::Result<Function> {
    lua.create_function(move |lua, (ground, params)| Vm::of(lua).call_from_lua(lua, &name, ground, params))
}

/// The state of `math.random`: SplitMix64.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Random(u64);

impl From<f64> for Random {
    fn from(seed: f64) -> Self {
        Self(crate::hash::mix(seed as i64 as u64))
    }
}

fn random_seed(lua: &Lua, seed: f64) -> mlua::Result<()> {
    Vm::of(lua).random.set(seed.into());
    Ok(())
}

fn random(lua: &Lua, (first, second): (Option<f64>, Option<f64>)) -> mlua::Result<f64> {
    let vm = Vm::of(lua);
    vm.random.update(|Random(state)| Random(state.wrapping_add(0x9e37_79b9_7f4a_7c15)));
    let fraction = (crate::hash::mix(vm.random.get().0) >> 11) as f64 / (1u64 << 53) as f64;
    let (low, high) = match (first, second) {
        (None, _) => return Ok(fraction),
        (Some(high), None) => (1.0, high.trunc()),
        (Some(low), Some(high)) => (low.trunc(), high.trunc()),
    };
    if low <= high {
        Ok(low + (fraction * (high - low + 1.0)).floor())
    } else {
        fail(format!("math.random has no number from {low} to {high}"))
    }
}

pub(super) fn files(lua: &Lua) -> mlua::Result<Table> {
    record!(lua, {  "open" = lua.create_function(open)?, "save" = lua.create_function(save)? })
}

fn new_terrain(_: &Lua, (): ()) -> mlua::Result<Ground> {
    Ok(Ground::new(Terrain::default()))
}

fn write_file(lua: &Lua, (mut ground, path): (UserDataRefMut<Ground>, PathBuf)) -> mlua::Result<()> {
    let vm = Vm::of(lua);
    if vm.nesting.get() == 0 || !vm.given_files.borrow().contains(&path) {
        return fail("an op can write only to a path that the user gave as one of its 'file' params");
    }
    vm.writes.borrow_mut().push((path, ground.settle()?));
    Ok(())
}

fn file_error(error: FileError) -> mlua::Error {
    crate::terrain::Refusal::from(error.to_string()).into()
}

fn read_terrain(lua: &Lua, path: PathBuf) -> mlua::Result<Ground> {
    Vm::of(lua).may_read(&path)?;
    let mut terrain = super::timing::primitive(|| files::open(&[path], &[])).map_err(file_error)?.terrain;
    terrain.select_all(Level::Patch);
    Ok(Ground::new(terrain))
}

fn read_text(lua: &Lua, path: PathBuf) -> mlua::Result<String> {
    Vm::of(lua).may_read(&path)?;
    let text = super::sources::read(&path).map_err(|error| file_error(FileError::new(&path, error)))?;
    Ok(text.replace("\r\n", "\n"))
}

pub(super) fn outside_ops(vm: &Vm) -> mlua::Result<()> {
    if vm.nesting.get() > 0 { fail("files cannot be opened or saved from inside an op") } else { Ok(()) }
}

fn open(lua: &Lua, paths: Variadic<PathBuf>) -> mlua::Result<Ground> {
    let vm = Vm::of(lua);
    outside_ops(&vm)?;
    if let [path] = paths.as_slice()
        && !files::Format::of(path).is_ok_and(files::Format::can_open)
        && let Some((op, params)) = importer(&vm.all_ops(lua), path)
    {
        let ground = lua.create_userdata(Ground::new(Terrain::default()))?;
        vm.call_from_lua(
            lua,
            &op.name,
            Value::UserData(ground.clone()),
            Some(lua.create_table_from(params)?),
        )?;
        let mut terrain = ground.take::<Ground>()?.terrain;
        terrain.select_all(Level::Patch);
        return Ok(Ground::new(terrain));
    }
    let mut opened = files::open(&paths, &[]).map_err(file_error)?;
    opened.problems.iter().for_each(|problem| vm.tell(Event::Note(&problem.to_string())));
    opened.link_warning().iter().for_each(|warning| vm.tell(Event::Note(warning)));
    opened.terrain.select_all(Level::Patch);
    vm.watchdog.next_step();
    Ok(Ground::new(opened.terrain))
}

fn save(lua: &Lua, (saved, path, params): (mlua::AnyUserData, PathBuf, Option<Params>)) -> mlua::Result<()> {
    let vm = Vm::of(lua);
    outside_ops(&vm)?;
    let options = vm.export.borrow().clone();
    let report = match saved.borrow::<scene::Drawn>() {
        Ok(_) if vm.is_rehearsal.get() => return Ok(()),
        Ok(drawn) => files::save_picture(&drawn.picture, &path, &options).map_err(file_error)?,
        Err(_) if !saved.is::<Ground>() => return fail("files.save takes a terrain or a picture"),
        Err(_) if vm.is_rehearsal.get() => return Ok(vm.settle(lua, &saved).map(drop)?),
        Err(_) => vm.export(lua, &vm.settle(lua, &saved)?, &path, &params.unwrap_or_default(), &options)?,
    };
    report.notes.iter().chain([&report.summary()]).for_each(|note| vm.tell(Event::Note(note)));
    vm.watchdog.next_step();
    Ok(())
}
