//! The globals that every script has.

use std::io::Write;
use std::path::PathBuf;

use glam::DVec3;
use mlua::{Function, Lua, MultiValue, Table, Value};

use super::bindings::Ground;
use super::convert::{Fields, Named, Whole, record};
use super::{Event, Failure, FailureKind, Params, Vm, data, disk, scene};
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
    globals.set("write_file", lua.create_function(disk::write_file)?)?;
    globals.set("quietly", lua.create_function(quietly)?)?;
    globals.set("offer", lua.create_function(offer)?)?;
    globals.set("preset", lua.create_function(preset)?)?;
    globals.set("read_image", lua.create_function(super::images::read_image)?)?;
    globals.set("read_mesh", lua.create_function(scene::read_mesh)?)?;
    globals.set("read_data", lua.create_function(data::read_data)?)?;
    globals.set("parse_data", lua.create_function(data::parse_data)?)?;
    globals.set("read_schema", lua.create_function(data::read_schema)?)?;
    globals.set("new_mesh", lua.create_function(super::bake::new_mesh)?)?;
    globals.set("read_terrain", lua.create_function(disk::read_terrain)?)?;
    globals.set("read_text", lua.create_function(disk::read_text)?)?;
    globals.set("bulk", super::bulk::table(lua)?)?;
    globals.set("progress", lua.create_function(progress)?)?;
    let noise =
        |_: &Lua, (seed, x, y, z): (f64, f64, f64, f64)| Ok(surface::noise(seed as i64, DVec3::new(x, y, z)));
    globals.set("noise", lua.create_function(noise)?)?;
    let ops = lua.create_table()?;
    ops.set_metatable(Some(lua.create_table_from([("__index", lua.create_function(find_op)?)])?))?;
    globals.set("ops", ops)?;
    super::random::install(lua)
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

fn new_terrain(_: &Lua, (): ()) -> mlua::Result<Ground> {
    Ok(Ground::new(Terrain::default()))
}
