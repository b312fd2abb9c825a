//! How scripts reach files: an op those that it was given, and a script that the user runs any, through `files`.

use std::path::PathBuf;

use mlua::{Lua, Table, UserDataRefMut, Value, Variadic};

use super::bindings::Ground;
use super::convert::{fail, record};
use super::{Event, Params, Vm, importer, scene};
use crate::files::{self, FileError};
use crate::terrain::{Level, Terrain};

pub(super) fn files(lua: &Lua) -> mlua::Result<Table> {
    record!(lua, {  "open" = lua.create_function(open)?, "save" = lua.create_function(save)? })
}

pub(super) fn write_file(
    lua: &Lua,
    (mut ground, path): (UserDataRefMut<Ground>, PathBuf),
) -> mlua::Result<()> {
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

pub(super) fn read_terrain(lua: &Lua, path: PathBuf) -> mlua::Result<Ground> {
    Vm::of(lua).may_read(&path)?;
    let mut terrain = super::timing::primitive(|| files::open(&[path], &[])).map_err(file_error)?.terrain;
    terrain.select_all(Level::Patch);
    Ok(Ground::new(terrain))
}

pub(super) fn read_text(lua: &Lua, path: PathBuf) -> mlua::Result<String> {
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
