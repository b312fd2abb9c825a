//! Lines of Lua that are typed one at a time, and share their variables.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::rc::Rc;

use mlua::{AnyUserData, Lua, Table, Value};

use super::bindings::Ground;
use super::scripts::{script_globals, terrain_in};
use super::{Failure, Host, Vm, literal, sandbox};
use crate::terrain::Terrain;

/// Stands for a line's file in messages.
pub const CONSOLE: &str = "<console>";
const FIRST_LINE: &str = "vec3 = require(\"drumlin.vec3\")";
const DEEPEST: usize = 12;
/// Of the values in one result, and in one variable of a recording.
const MOST_SHOWN: usize = 200;
const MOST_RECORDED: usize = 1_000_000;

pub struct Console {
    globals: Table,
    /// The names that are no variables of the user's.
    given: BTreeSet<String>,
    /// The line that last set each variable.
    definitions: BTreeMap<String, String>,
    /// Those that the running line has made, also if only to hold nil.
    created: Rc<RefCell<BTreeSet<String>>>,
}

pub struct Typed {
    pub terrain: Terrain,
    /// The line's values, if it is an expression.
    pub results: Vec<String>,
    /// Lua that does the same with no other line before it.
    pub replay: String,
}

impl Console {
    pub fn new(host: &Host) -> Result<Self, Failure> {
        let (lua, name) = (&host.lua, Path::new(CONSOLE));
        let globals = host.vm.environment(lua, name, script_globals(lua, name, &Terrain::default(), &[])?)?;
        let created = Rc::<RefCell<BTreeSet<String>>>::default();
        let theirs = created.clone();
        let create = lua.create_function(move |_, (globals, name, value): (Table, String, Value)| {
            theirs.borrow_mut().insert(name.clone());
            globals.raw_set(name, value)
        })?;
        globals.set_metatable(Some(lua.create_table_from([
            ("__index", Value::Table(lua.globals())),
            ("__newindex", Value::Function(create)),
        ])?))?;
        globals.set_safeenv(false);
        let given = named(&globals).into_keys().collect();
        let mut console = Self { globals, given, definitions: BTreeMap::new(), created };
        console.run(host, FIRST_LINE, &Terrain::default())?;
        Ok(console)
    }

    /// `host` is the one that it was made with.
    pub fn run(&mut self, host: &Host, line: &str, terrain: &Terrain) -> Result<Typed, Failure> {
        // A local would be gone by the next line.
        let line = line
            .trim()
            .strip_prefix("local ")
            .filter(|rest| rest.contains(['=', '(']))
            .unwrap_or(line.trim());
        let (lua, before) = (&host.lua, named(&self.globals));
        self.created.take();
        let result = host.job(|| {
            let ground = lua.create_userdata(Ground::new(terrain.clone()))?;
            self.globals.raw_set("terrain", &ground)?;
            let compile = |text: &str| sandbox::chunk(lua, Path::new(CONSOLE), text, &self.globals);
            let (statement, expression) = (compile(line), compile(&format!("return {line}")));
            let recorded = if statement.is_ok() { line.to_owned() } else { format!("local _ = {line}") };
            let mut lines = self.recall(lua, line, &before);
            let values = host.vm.sandbox().call(lua, &expression.or(statement)?, ())?;
            lines.extend((host.vm.random.get() != 0.0.into()).then(|| "math.randomseed(0)".to_owned()));
            lines.push(recorded);
            let ground = self.globals.raw_get::<AnyUserData>("terrain");
            if ground.is_ok_and(|ground| ground.borrow::<Ground>().is_ok_and(|ground| !ground.is_settled())) {
                lines.push("terrain:settle()".to_owned());
            }
            let declared = self.created.take().into_iter().map(|name| format!("local {name}"));
            let lines: Vec<String> = declared.chain(lines).collect();
            let is_alone = lines.len() == 1 && !line.starts_with("return");
            let replay = if is_alone { lines.concat() } else { block(&lines, line.contains("return")) };
            let results =
                values.iter().map(|value| Writer::new(lua, false).write(value, 0).unwrap_or_default());
            Ok(Typed { terrain: terrain_in(lua, &self.globals)?, results: results.collect(), replay })
        });
        for (name, value) in named(&self.globals) {
            if !self.given.contains(&name) && before.get(&name) != Some(&value) {
                self.definitions.insert(name, line.to_owned());
            }
        }
        result
    }

    /// What can follow each name and a dot, and under "" what can stand alone.
    pub fn words(&self, host: &Host) -> BTreeMap<String, Vec<String>> {
        let mut all = named(&host.vm.sandbox().globals);
        all.extend(named(&self.globals));
        let inside = |(name, value): (&String, &Value)| {
            Some((name.clone(), named(value.as_table()?).into_keys().collect()))
        };
        all.iter().filter_map(inside).chain([(String::new(), all.keys().cloned().collect())]).collect()
    }

    /// Lines that give the variables which `line` uses the values that they have now. What has no literal,
    /// such as a function, is made again by the line that made it.
    fn recall(&self, lua: &Lua, line: &str, variables: &BTreeMap<String, Value>) -> Vec<String> {
        let (mut used, mut waiting) = (BTreeSet::new(), vec![line]);
        let (mut made, mut literals) = (Vec::new(), Vec::new());
        while let Some(text) = waiting.pop() {
            for word in text.split(|letter: char| !letter.is_alphanumeric() && letter != '_') {
                if let Some((value, definition)) = variables.get(word).zip(self.definitions.get(word))
                    && used.insert(word)
                {
                    match Writer::new(lua, true).write(value, 0) {
                        Some(literal) => literals.push(format!("{word} = {literal}")),
                        None => {
                            made.insert(0, definition.clone());
                            waiting.push(definition);
                        }
                    }
                }
            }
        }
        if used.len() == literals.len() + made.len() && made.iter().all(|line| line == FIRST_LINE) {
            return literals.iter().chain(&made).map(|line| format!("local {line}")).collect();
        }
        let names = format!("local {}", used.into_iter().collect::<Vec<_>>().join(", "));
        [names].into_iter().chain(literals).chain(made).collect()
    }
}

/// A `return` must end the line alone, and not the whole recording.
fn block(lines: &[String], may_return: bool) -> String {
    let body = literal::indented(&lines.join("\n"));
    let settle = "terrain:settle()";
    match body.strip_suffix(&format!("  {settle}\n")) {
        _ if !may_return => format!("do\n{body}end"),
        Some(body) => format!("assert(pcall(function()\n{body}end))\n{settle}"),
        None => format!("assert(pcall(function()\n{body}end))"),
    }
}

fn named(table: &Table) -> BTreeMap<String, Value> {
    let name = |(key, value): (Value, Value)| Some((key.as_string()?.to_string_lossy(), value));
    table.pairs::<Value, Value>().flatten().filter_map(name).collect()
}

struct Writer<'a> {
    lua: &'a Lua,
    /// It gives up on what has no literal, where otherwise it describes that.
    is_exact: bool,
    room: usize,
}

impl<'a> Writer<'a> {
    fn new(lua: &'a Lua, is_exact: bool) -> Self {
        Self { lua, is_exact, room: if is_exact { MOST_RECORDED } else { MOST_SHOWN } }
    }

    fn write(&mut self, value: &Value, depth: usize) -> Option<String> {
        self.room = self.room.saturating_sub(1);
        match value {
            Value::Nil | Value::Boolean(_) | Value::Integer(_) => value.to_string().ok(),
            Value::Number(number) => Some(literal::number(*number)),
            Value::String(text) if let Ok(text) = text.to_str() => Some(literal::string(&text)),
            Value::Table(table) if let Some([x, y, z]) = self.as_vec3(table) => {
                let make = if self.is_exact { "require(\"drumlin.vec3\")" } else { "vec3" };
                Some(format!("{make}({x}, {y}, {z})"))
            }
            Value::Table(table) if depth < DEEPEST && (!self.is_exact || table.metatable().is_none()) => {
                self.table(table, depth)
            }
            _ => (!self.is_exact).then(|| format!("<{}>", value.type_name())),
        }
    }

    fn as_vec3(&self, table: &Table) -> Option<[String; 3]> {
        let sample: Table = Vm::of(self.lua).vec3(self.lua).ok()?.call((0, 0, 0)).ok()?;
        let part = |key| table.raw_get(key).ok().map(literal::number);
        (table.metatable() == sample.metatable())
            .then(|| Some([part("x")?, part("y")?, part("z")?]))
            .flatten()
    }

    fn table(&mut self, table: &Table, depth: usize) -> Option<String> {
        let (mut listed, mut fields) = (Vec::new(), Vec::new());
        for (key, value) in table.pairs::<Value, Value>().flatten() {
            if self.room == 0 {
                fields.push((!self.is_exact).then(|| "…".to_owned())?);
                break;
            }
            let value = self.write(&value, depth + 1)?;
            match key {
                Value::Integer(index) if index as usize == listed.len() + 1 => listed.push(value),
                Value::String(name) => fields.push(literal::field(&name.to_string_lossy(), &value)),
                key => fields.push(format!("[{}] = {value}", self.write(&key, depth + 1)?)),
            }
        }
        fields.sort();
        Some(literal::table(listed.into_iter().chain(fields)))
    }
}
