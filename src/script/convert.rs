//! Values on their way between Lua and Rust, with messages that an op's author can act on.

use std::str::FromStr;

use glam::DVec3;
use mlua::{FromLua, IntoLua, Lua, Table, Value};

use super::param::ParamValue;
use super::path::{Path, PathPoint};
use super::{Failure, Vm};
use crate::terrain::{Attribute, Control, Element, Id, Level, Terrain};
use crate::text;

pub fn fail<T>(message: impl Into<String>) -> mlua::Result<T> {
    Err(mlua::Error::RuntimeError(message.into()))
}

/// A point or direction in f64: `vec3`, `{ 1, 2, 3 }`, `{ x = 1, y = 2, z = 3 }` or Luau's vector.
#[derive(Clone, Copy)]
pub struct Point(pub DVec3);

impl FromLua for Point {
    fn from_lua(value: Value, _: &Lua) -> mlua::Result<Self> {
        let components = match &value {
            Value::Vector(vector) => Some([vector.x(), vector.y(), vector.z()].map(f64::from)),
            Value::Table(table) => {
                let listed = table.raw_len();
                let component = |index: usize| -> Option<f64> {
                    number(
                        &if listed == 3 {
                            table.raw_get(index + 1)
                        } else {
                            table.raw_get(["x", "y", "z"][index])
                        }
                        .ok()?,
                    )
                };
                component(0).and_then(|x| Some([x, component(1)?, component(2)?]))
            }
            _ => None,
        };
        components.map_or_else(
            || fail(format!("expected three numbers, as in vec3(1, 0, 2), but got {}", describe(&value))),
            |xyz| Ok(Self(xyz.into())),
        )
    }
}

impl IntoLua for Point {
    fn into_lua(self, lua: &Lua) -> mlua::Result<Value> {
        Vm::of(lua).vec3(lua)?.call((self.0.x, self.0.y, self.0.z))
    }
}

fn number(value: &Value) -> Option<f64> {
    value.as_number().or(value.as_integer().map(|whole| whole as f64))
}

fn describe(value: &Value) -> String {
    match value {
        Value::Nil => "nil".to_owned(),
        Value::String(string) => text::quoted(&string.to_string_lossy()),
        other => {
            number(other).map_or_else(|| format!("a {}", other.type_name()), |number| number.to_string())
        }
    }
}

/// A whole number that is not negative. mlua would round 1.5 down, and read "1" as 1.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Whole(pub u32);

impl FromLua for Whole {
    fn from_lua(value: Value, _: &Lua) -> mlua::Result<Self> {
        match number(&value) {
            Some(number) if f64::from(number as u32) == number => Ok(Self(number as u32)),
            _ => fail(format!("expected a whole number from 0 up, but got {}", describe(&value))),
        }
    }
}

impl Whole {
    pub fn element(self, terrain: &Terrain, level: Level) -> mlua::Result<Element> {
        let element = Element { level, number: self.0 };
        if terrain.contains(element) { Ok(element) } else { fail(format!("there is no {element}")) }
    }

    pub fn id<I: Id>(self, terrain: &Terrain) -> mlua::Result<I> {
        self.element(terrain, I::LEVEL).map(|element| I::at(element.number as usize))
    }

    #[inline]
    pub fn control(self, terrain: &Terrain) -> mlua::Result<Control> {
        match Control::from_number(self.0) {
            Some(control) if terrain.has_control(control) => Ok(control),
            _ => fail(format!(
                "{} is not a control of this terrain; drumlin.control makes them from ids",
                self.0
            )),
        }
    }

    /// From Lua's 1 to `count`, to an index from 0.
    pub fn index(self, what: &str, count: u32) -> mlua::Result<usize> {
        if (1..=count).contains(&self.0) {
            Ok(self.0 as usize - 1)
        } else {
            fail(format!("{what} must be 1 to {count}, not {}", self.0))
        }
    }
}

/// One id, or a list of them.
pub struct Ids(pub Vec<Whole>);

impl FromLua for Ids {
    fn from_lua(value: Value, lua: &Lua) -> mlua::Result<Self> {
        match value {
            Value::Table(list) if list.raw_len() == 0 && !list.is_empty() => {
                fail("expected a list of ids, but got a table with other keys")
            }
            Value::Table(list) => {
                // Reading plain numbers is several times quicker. Only a bad list is read again.
                let (mut ids, mut all_whole) = (Vec::with_capacity(list.raw_len()), true);
                let read = list.for_each_value(|number: f64| {
                    all_whole &= f64::from(number as u32) == number;
                    ids.push(Whole(number as u32));
                    Ok(())
                });
                if read.is_ok() && all_whole {
                    Ok(Self(ids))
                } else {
                    list.sequence_values().collect::<mlua::Result<_>>().map(Self)
                }
            }
            one => Whole::from_lua(one, lua).map(|id| Self(vec![id])),
        }
    }
}

impl Ids {
    pub fn checked<I: Id>(&self, terrain: &Terrain) -> mlua::Result<Vec<I>> {
        self.0.iter().map(|id| id.id(terrain)).collect()
    }

    pub fn numbers(&self, terrain: &Terrain, level: Level) -> mlua::Result<Vec<u32>> {
        self.0.iter().map(|id| Ok(id.element(terrain, level)?.number)).collect()
    }
}

/// Ids on their way to Lua.
pub struct List(pub Vec<u32>);

impl IntoLua for List {
    fn into_lua(self, lua: &Lua) -> mlua::Result<Value> {
        // mlua guards each element against running out of memory, which is ten times slower.
        // SAFETY: `exec_raw` catches a failed allocation, and leaves room for two values.
        unsafe {
            lua.exec_raw((), |state| {
                mlua::ffi::lua_createtable(state, self.0.len() as _, 0);
                for (index, &number) in (1..).zip(&self.0) {
                    mlua::ffi::lua_pushnumber(state, number.into());
                    mlua::ffi::lua_rawseti(state, -2, index);
                }
            })
        }
    }
}

pub fn numbers<I: Id>(ids: impl IntoIterator<Item = I>) -> List {
    List(ids.into_iter().map(Id::number).collect())
}

/// A variant of a `named_enum`, by its name.
#[derive(Clone, Copy, Default)]
pub struct Named<T>(pub T);

impl<T: FromStr<Err = String>> FromLua for Named<T> {
    fn from_lua(value: Value, _: &Lua) -> mlua::Result<Self> {
        let name = value.as_string().map_or_else(|| describe(&value), |name| name.to_string_lossy());
        name.parse().map(Self).or_else(fail)
    }
}

/// A table of named options. A misspelt key is an error, never ignored.
pub struct Fields<'a>(&'a Table);

impl<'a> Fields<'a> {
    pub fn new(table: &'a Table, known: &[&str]) -> mlua::Result<Self> {
        let keys = table.pairs::<Value, Value>().map(|pair| pair?.0.to_string());
        match keys
            .collect::<mlua::Result<Vec<String>>>()?
            .into_iter()
            .filter(|key| !known.contains(&key.as_str()))
            .min()
        {
            Some(key) => fail(format!(
                "'{key}' is not a known key{}; the known ones are {}",
                text::suggestion(&key, known),
                text::list(known)
            )),
            None => Ok(Self(table)),
        }
    }

    /// For a table whose keys have been checked, or are our own.
    pub fn any(table: &'a Table) -> Self {
        Self(table)
    }

    pub fn needed<T: FromLua>(&self, key: &str) -> mlua::Result<T> {
        self.get(key)?.map_or_else(|| fail(format!("'{key}' is missing")), Ok)
    }

    pub fn within(&self, key: &str, range: std::ops::RangeInclusive<f64>) -> mlua::Result<Option<f64>> {
        match self.get::<f64>(key)? {
            Some(number) if !range.contains(&number) => fail(format!(
                "'{key}' must be a number from {:?} to {:?}, not {number}",
                range.start(),
                range.end()
            )),
            given => Ok(given),
        }
    }

    pub fn get<T: FromLua>(&self, key: &str) -> mlua::Result<Option<T>> {
        self.0.raw_get(key).or_else(|error| fail(format!("'{key}': {}", Failure::from(error).message)))
    }

    /// mlua would read any value as a boolean.
    pub fn toggle(&self, key: &str) -> mlua::Result<Option<bool>> {
        match self.0.raw_get(key)? {
            Value::Nil => Ok(None),
            Value::Boolean(toggle) => Ok(Some(toggle)),
            other => fail(format!("'{key}' must be true or false, not {}", describe(&other))),
        }
    }
}

impl FromLua for ParamValue {
    fn from_lua(value: Value, lua: &Lua) -> mlua::Result<Self> {
        Ok(match &value {
            Value::Boolean(toggle) => Self::Toggle(*toggle),
            Value::String(text) => Self::Text(text.to_string_lossy()),
            Value::Table(list) if list.is_empty() || is_point(&list.raw_get(1)?) => {
                Self::Path(path(lua, list)?)
            }
            Value::Table(list) if let Some(pair) = pair(list) => Self::Pair(pair),
            Value::Table(_) | Value::Vector(_) => Self::Vector(Point::from_lua(value, lua)?.0),
            other => match number(other) {
                Some(number) => Self::Number(number),
                None => {
                    return fail(format!(
                        "expected a number, a boolean, text or a vec3, but got {}",
                        describe(other)
                    ));
                }
            },
        })
    }
}

fn is_point(value: &Value) -> bool {
    value.is_table() || value.is_vector()
}

fn pair(list: &Table) -> Option<[f64; 2]> {
    let item = |index: usize| number(&list.raw_get(index).ok()?);
    (list.raw_len() == 2).then(|| Some([item(1)?, item(2)?])).flatten()
}

/// From a list of points, or a list of such lists.
fn path(lua: &Lua, list: &Table) -> mlua::Result<Path> {
    let point = |value: mlua::Result<Value>| match value? {
        Value::Table(list) if let Some(plan) = pair(&list) => Ok(plan.into()),
        other => Ok(Point::from_lua(other, lua)?.0.into()),
    };
    let run = |list: &Table| list.sequence_values().map(point).collect::<mlua::Result<Vec<PathPoint>>>();
    let has_runs = list
        .raw_get::<Table>(1)
        .is_ok_and(|first| first.is_empty() || first.raw_get(1).is_ok_and(|item| is_point(&item)));
    Ok(Path(if has_runs {
        list.sequence_values().map(|each| run(&each?)).collect::<mlua::Result<_>>()?
    } else {
        vec![run(list)?]
    }))
}

impl IntoLua for ParamValue {
    fn into_lua(self, lua: &Lua) -> mlua::Result<Value> {
        match self {
            Self::Number(number) => number.into_lua(lua),
            Self::Toggle(toggle) => toggle.into_lua(lua),
            Self::Text(text) => text.into_lua(lua),
            Self::Vector(vector) => Point(vector).into_lua(lua),
            Self::Pair(pair) => pair.into_lua(lua),
            Self::Path(Path(runs)) => {
                let run = |run: Vec<PathPoint>| run.into_iter().map(PathPoint::numbers).collect::<Vec<_>>();
                runs.into_iter().map(run).collect::<Vec<_>>().into_lua(lua)
            }
        }
    }
}

impl FromLua for Attribute {
    fn from_lua(value: Value, lua: &Lua) -> mlua::Result<Self> {
        Ok(match ParamValue::from_lua(value, lua)? {
            ParamValue::Number(number) => Self::Number(number),
            ParamValue::Toggle(toggle) => Self::Toggle(toggle),
            ParamValue::Text(text) => Self::Text(text.into()),
            ParamValue::Vector(vector) => Self::Vector(vector),
            ParamValue::Pair(_) | ParamValue::Path(_) => {
                return fail("expected a number, a boolean, text or a vec3, but got a list");
            }
        })
    }
}

impl IntoLua for Attribute {
    fn into_lua(self, lua: &Lua) -> mlua::Result<Value> {
        match self {
            Self::Number(number) => number.into_lua(lua),
            Self::Toggle(toggle) => toggle.into_lua(lua),
            Self::Text(text) => (*text).into_lua(lua),
            Self::Sheet(_) => true.into_lua(lua),
            Self::Vector(vector) => Point(vector).into_lua(lua),
        }
    }
}

/// Builds a Lua table from `key = value` pairs.
macro_rules! record {
    ($lua:expr, { $($key:literal = $value:expr),+ $(,)? }) => {{
        let table = $lua.create_table_with_capacity(0, [$($key),+].len())?;
        $(table.raw_set($key, $value)?;)+
        Ok::<_, mlua::Error>(table)
    }};
}
pub(super) use record;
