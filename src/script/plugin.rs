//! A native plugin as Lua sees it: a table of functions that check their arguments.

use std::path::Path;

use mlua::{Lua, MultiValue, Table, Value};

use super::convert::fail;
use super::plugin_abi::{Argument, Function, Kind, Param};
use super::{Failure, FailureKind, Vm, plugin_loader};
use crate::text;

/// What `require` returns for the library whose file holds `bytes`.
pub(super) fn module(lua: &Lua, file: &Path, bytes: &[u8]) -> Result<Table, Failure> {
    let functions = plugin_loader::load(bytes).map_err(Failure::error)?;
    let module = lua.create_table()?;
    for function in functions {
        let title = format!("{} in {}", function.name, file.display());
        let checked = lua.create_function(move |lua, values| call(lua, function, &title, &values))?;
        module.raw_set(function.name.as_str(), checked)?;
    }
    let file = file.to_owned();
    let unknown = lua.create_function(move |_, (_, name): (Value, Value)| -> mlua::Result<()> {
        let (name, known) = (name.to_string()?, functions.iter().map(|function| &function.name));
        fail(format!(
            "{} has no function '{name}'{}; it has {}",
            file.display(),
            text::suggestion(&name, known.clone()),
            text::list(known)
        ))
    })?;
    module.set_metatable(Some(lua.create_table_from([("__index", unknown)])?))?;
    module.set_readonly(true);
    Ok(module)
}

fn call(lua: &Lua, function: &Function, title: &str, values: &MultiValue) -> mlua::Result<()> {
    check(&function.params, values).or_else(|cause| fail(format!("{title}: {cause}")))?;
    let arguments = values.iter().map(|value| lend(lua, value)).collect::<mlua::Result<Vec<_>>>()?;
    let vm = Vm::of(lua);
    // SAFETY: the arguments have been checked against the params. `values` keeps the buffers
    // alive, Luau never moves one, and no Lua runs until the function returns.
    let result = unsafe { function.call(&arguments, &vm.watchdog) };
    // A function that gave up has left its output unfinished, whatever it returned.
    if let Some(reason) = vm.watchdog.stop_reason() {
        return Err(Failure::new(FailureKind::Stopped, reason).located(lua).into());
    }
    result.or_else(|cause| fail(format!("{title} failed: {cause}")))
}

fn check(params: &[Param], values: &MultiValue) -> Result<(), String> {
    if values.len() != params.len() {
        let names: Vec<&str> = params.iter().map(|param| param.name.as_str()).collect();
        let expected = text::count(params.len(), "argument");
        return Err(format!("it takes {expected} ({}), but got {}", names.join(", "), values.len()));
    }
    let pairs = || params.iter().zip(values).enumerate();
    for (index, (param, value)) in pairs() {
        let wrong = |cause: String| Err(format!("argument {} ({}) {cause}", index + 1, param.name));
        match (param.kind, value) {
            (Kind::Number, Value::Number(_) | Value::Integer(_)) => {}
            (Kind::Number, _) => return wrong(format!("must be a number, not {}", kind_of(value))),
            (_, Value::Buffer(buffer)) if !buffer.len().is_multiple_of(param.item_bytes) => {
                let length = text::count(buffer.len(), "byte");
                return wrong(format!("has {length}, which is not a multiple of {}", param.item_bytes));
            }
            (_, Value::Buffer(_)) => {}
            _ => return wrong(format!("must be a buffer, not {}", kind_of(value))),
        }
        if param.kind == Kind::Output
            && let Some((_, (twin, _))) = pairs().find(|&(at, (_, other))| at != index && other == value)
        {
            return wrong(format!("is written to, so it cannot be the same buffer as '{}'", twin.name));
        }
    }
    Ok(())
}

fn kind_of(value: &Value) -> String {
    match value {
        Value::Nil => "nil".to_owned(),
        Value::Integer(_) => "a number".to_owned(),
        other => format!("a {}", other.type_name()),
    }
}

/// A number, or a buffer's own memory: nothing is copied.
fn lend(lua: &Lua, value: &Value) -> mlua::Result<Argument> {
    let mut argument = Argument { number: 0.0, data: std::ptr::null_mut(), bytes: 0 };
    if !value.is_buffer() {
        return Ok(Argument { number: lua.convert(value)?, ..argument });
    }
    // SAFETY: `exec_raw` leaves the buffer on top of the stack, and it is popped again.
    unsafe {
        lua.exec_raw::<()>(value, |state| {
            argument.data = mlua::ffi::lua_tobuffer(state, -1, &mut argument.bytes);
            mlua::ffi::lua_pop(state, 1);
        })?;
    }
    // Luau aligns a buffer to 8 bytes. The header promises that, so it is not taken on trust.
    if argument.data.cast::<f64>().is_aligned() {
        Ok(argument)
    } else {
        fail("a buffer is not aligned for doubles, so no plugin can be given it")
    }
}
