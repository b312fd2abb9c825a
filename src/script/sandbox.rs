//! The Lua state that scripts run in: no files, no clock, and no globals but those given.

use std::path::Path;

use mlua::chunk::{Chunk, ChunkMode, Compiler};
use mlua::{Function, IntoLuaMulti, Lua, LuaOptions, MultiValue, StdLib, Table, Value};

use super::Failure;
use crate::text;

pub const MEMORY_LIMIT: usize = 1 << 30;
/// Kept back for saying where a script ran out.
const MEMORY_RESERVE: usize = 16 << 20;

pub struct Sandbox {
    xpcall: Function,
    handler: Function,
    /// The metatable of every file's environment.
    strict: Table,
    /// Those that every script has.
    pub globals: Table,
}

pub fn compiler() -> Compiler {
    // Luau would otherwise look these up once, as it loads a file.
    Compiler::new()
        .set_optimization_level(2)
        .set_type_info_level(1)
        .set_mutable_globals(["ops", "terrain", "args"])
}

pub fn new_state() -> mlua::Result<Lua> {
    let libraries = StdLib::COROUTINE
        | StdLib::TABLE
        | StdLib::STRING
        | StdLib::UTF8
        | StdLib::BIT
        | StdLib::MATH
        | StdLib::BUFFER
        | StdLib::VECTOR;
    let lua = Lua::new_with(libraries, LuaOptions::default())?;
    for name in ["loadstring", "getfenv", "setfenv", "require", "collectgarbage", "gcinfo", "newproxy", "_G"]
    {
        lua.globals().raw_remove(name)?;
    }
    lua.set_compiler(compiler());
    lua.enable_jit(false);
    lua.set_memory_limit(MEMORY_LIMIT)?;
    Ok(lua)
}

impl Sandbox {
    /// Makes the globals as they are now read-only, and every other global an error.
    pub fn close(lua: &Lua) -> mlua::Result<Self> {
        let globals = lua.globals();
        let known: Vec<String> =
            globals.pairs::<String, Value>().map(|pair| Ok(pair?.0)).collect::<mlua::Result<_>>()?;
        let undefined = lua.create_function(move |_, (_, name): (Value, String)| -> mlua::Result<()> {
            let hint = match name.as_str() {
                // Each file has its own, but Luau looks for it here whenever it loads one.
                "require" => return Ok(()),
                "io" | "os" | "debug" | "load" | "loadstring" | "loadfile" | "dofile" | "package"
                | "files" => ": ops run in a sandbox, with no files and no clock".to_owned(),
                _ => text::suggestion(&name, &known),
            };
            Err(mlua::Error::runtime(format!("'{name}' is not defined{hint}")))
        })?;
        let assigned = lua.create_function(|_, (_, name): (Value, String)| -> mlua::Result<()> {
            Err(mlua::Error::runtime(format!(
                "cannot assign to the global '{name}': declare it with 'local'"
            )))
        })?;
        for name in ["math", "table", "buffer", "bit32", "utf8", "bulk"] {
            globals.get::<Table>(name)?.set_metatable(Some(suggesting(lua, name)?))?;
        }
        globals.set_metatable(Some(lua.create_table_from([("__index", undefined)])?))?;
        lua.sandbox(true)?;
        let strict = lua.create_table_from([
            ("__index", Value::Table(globals.clone())),
            ("__newindex", Value::Function(assigned)),
        ])?;
        strict.set_readonly(true);
        let handler = lua.create_function(|lua, thrown: Value| {
            lua.set_memory_limit(MEMORY_LIMIT + MEMORY_RESERVE)?;
            Ok(Value::Error(Box::new(Failure::caught(lua, thrown).into())))
        })?;
        Ok(Self { xpcall: globals.get("xpcall")?, handler, strict, globals })
    }

    /// The globals of one file: `own`, then the shared ones.
    pub fn environment<'a>(
        &self,
        lua: &Lua,
        own: impl IntoIterator<Item = (&'a str, Value)>,
    ) -> mlua::Result<Table> {
        let environment = lua.create_table_from(own)?;
        environment.set_metatable(Some(self.strict.clone()))?;
        // Without this, every call of a library function takes the slow path.
        environment.set_safeenv(true);
        Ok(environment)
    }

    /// Calls into a script. A failure comes back with its file and line.
    pub fn call(
        &self,
        lua: &Lua,
        function: &Function,
        arguments: impl IntoLuaMulti,
    ) -> Result<MultiValue, Failure> {
        let (succeeded, mut results): (bool, MultiValue) =
            self.xpcall.call((function, &self.handler, arguments))?;
        if succeeded {
            return Ok(results);
        }
        let thrown = results.pop_front().unwrap_or_default();
        if lua.used_memory() > MEMORY_LIMIT / 2 {
            lua.gc_collect()?;
        }
        lua.set_memory_limit(MEMORY_LIMIT)?;
        Err(Failure::caught(lua, thrown))
    }
}

/// Turns a loaded file, and every function in it, into machine code where the processor allows.
pub fn compile_natively(lua: &Lua, chunk: &Function) -> mlua::Result<()> {
    // SAFETY: `exec_raw` leaves the chunk, a Lua function, on top of the stack, and compiling does
    // not change the stack. mlua itself only compiles while it loads.
    unsafe {
        lua.exec_raw(chunk, |state| {
            if mlua::ffi::luau_codegen_supported() != 0 {
                mlua::ffi::luau_codegen_compile(state, -1);
            }
            mlua::ffi::lua_pop(state, 1);
        })
    }
}

/// `name` is its file in messages.
pub fn chunk(lua: &Lua, name: &Path, text: &str, environment: &Table) -> mlua::Result<Function> {
    load(lua.load(text).set_mode(ChunkMode::Text), name, environment)
}

/// `bytecode` must be what `compiler` has made: Luau does not check it.
pub fn compiled_chunk(
    lua: &Lua,
    name: &Path,
    bytecode: &[u8],
    environment: &Table,
) -> mlua::Result<Function> {
    load(lua.load(bytecode).set_mode(ChunkMode::Binary), name, environment)
}

fn load(chunk: Chunk, name: &Path, environment: &Table) -> mlua::Result<Function> {
    chunk.set_name(format!("={}", name.display())).set_environment(environment.clone()).into_function()
}

/// A copy of a module in which a misspelt name is an error that suggests the right one.
pub fn strict(lua: &Lua, name: &str, module: &Table) -> mlua::Result<Table> {
    let copy = lua.create_table_from(module.pairs::<Value, Value>().flatten())?;
    copy.set_metatable(Some(suggesting(lua, name)?)).map(|()| copy)
}

fn suggesting(lua: &Lua, name: &str) -> mlua::Result<Table> {
    let name = name.to_owned();
    let missing = lua.create_function(move |_, (module, key): (Table, String)| -> mlua::Result<()> {
        let known = module.pairs::<String, Value>().flatten().map(|(known, _)| known);
        Err(mlua::Error::runtime(format!("{name} has no '{key}'{}", text::suggestion(&key, known))))
    })?;
    lua.create_table_from([("__index", missing)])
}
