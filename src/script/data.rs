//! The contents of a JSON or TOML file, in the hands of a script. It stays native, so that what a script does
//! not touch is written back as it was read.

use std::path::PathBuf;

use jsonschema::error::ValidationErrorKind;
use jsonschema::paths::LocationSegment;
use mlua::{IntoLua, Lua, Table, UserData, UserDataFields, UserDataMethods, UserDataRef, Value};
use serde_json::Value as Json;

use super::convert::{fail, record};
use super::timing::{Primitives, primitive};
use super::{Vm, sources};
use crate::files;
use crate::formats::data;
use crate::terrain::Refusal;

const MAX_DEPTH: usize = 100;
const MAX_PROBLEMS: usize = 100;

pub(super) struct Data {
    value: Json,
    file: PathBuf,
    /// It is as its file has it, so the paths in it are the user's.
    is_pristine: bool,
}

fn refusal(error: impl ToString) -> mlua::Error {
    Refusal::from(error.to_string()).into()
}

impl Data {
    fn open(file: PathBuf) -> mlua::Result<Self> {
        Ok(Self { value: primitive(|| files::open_data(&file)).map_err(refusal)?, file, is_pristine: true })
    }

    fn problems(&self, lua: &Lua, schema: &Json) -> mlua::Result<Vec<Table>> {
        let validator =
            jsonschema::validator_for(schema).or_else(|error| fail(format!("that is no schema: {error}")))?;
        let describe = |error: jsonschema::ValidationError| {
            let step = |segment| match segment {
                LocationSegment::Property(key) => format!(".{}", key.escape_debug()),
                LocationSegment::Index(index) => format!("[{index}]"),
            };
            let place: String = error.instance_path().segments().map(step).collect();
            let missing = if let ValidationErrorKind::Required { property } = error.kind() {
                property.as_str()
            } else {
                None
            };
            let message = if error.instance().to_string().len() > 60 {
                error.masked_with("it").to_string()
            } else {
                error.to_string()
            };
            record!(lua, { "place" = place.trim_start_matches('.'), "message" = message, "missing" = missing })
        };
        if validator.is_valid(&self.value) {
            return Ok(Vec::new());
        }
        validator.iter_errors(&self.value).take(MAX_PROBLEMS).map(describe).collect()
    }
}

pub(super) fn read_data(lua: &Lua, path: PathBuf) -> mlua::Result<Data> {
    Vm::of(lua).may_read(&path)?;
    Data::open(path)
}

pub(super) fn parse_data(_: &Lua, text: String) -> mlua::Result<Data> {
    parsed(&text)
}

pub(super) fn parsed(text: &str) -> mlua::Result<Data> {
    Ok(Data { value: data::read_json(text).map_err(refusal)?, file: "the text".into(), is_pristine: false })
}

pub(super) fn read_schema(lua: &Lua, name: String) -> mlua::Result<Data> {
    let is_plain = name.chars().all(|letter| letter.is_ascii_lowercase() || letter == '_');
    match sources::read(&sources::built_in(&format!("assets/schemas/{name}.json"))).ok().filter(|_| is_plain)
    {
        Some(text) => parse_data(lua, text),
        None => fail(format!("no schema is built in under the name {}", crate::text::quoted(&name))),
    }
}

pub(super) fn to_lua(lua: &Lua, value: &Json) -> mlua::Result<Value> {
    match value {
        Json::Null => Ok(Value::Nil),
        Json::Bool(toggle) => toggle.into_lua(lua),
        Json::Number(number) => number.as_f64().into_lua(lua),
        Json::String(text) => text.as_str().into_lua(lua),
        Json::Array(items) => {
            items.iter().map(|item| to_lua(lua, item)).collect::<mlua::Result<Vec<_>>>()?.into_lua(lua)
        }
        Json::Object(map) => {
            let table = lua.create_table()?;
            map.iter().try_for_each(|(key, item)| table.raw_set(key.as_str(), to_lua(lua, item)?))?;
            Ok(Value::Table(table))
        }
    }
}

/// An empty table is a list. Keys are put in order, so that the text is always the same.
pub(super) fn to_json(value: Value, depth: usize) -> mlua::Result<Json> {
    Ok(match value {
        _ if depth > MAX_DEPTH => return fail(format!("data nests at most {MAX_DEPTH} deep")),
        Value::Nil => Json::Null,
        Value::Boolean(toggle) => toggle.into(),
        Value::Integer(whole) => whole.into(),
        Value::Number(number) if number.fract() == 0.0 && number.abs() < 1e15 => (number as i64).into(),
        Value::Number(number) if number.is_finite() => number.into(),
        Value::String(text) => text.to_string_lossy().into(),
        Value::Table(table) if table.raw_len() > 0 || table.is_empty() => {
            table.sequence_values().map(|item| to_json(item?, depth + 1)).collect::<mlua::Result<_>>()?
        }
        Value::Table(table) => {
            let members =
                table.pairs::<String, Value>().collect::<mlua::Result<std::collections::BTreeMap<_, _>>>()?;
            members
                .into_iter()
                .map(|(key, item)| Ok((key, to_json(item, depth + 1)?)))
                .collect::<mlua::Result<_>>()?
        }
        other => return fail(format!("data cannot hold {}", other.to_string()?)),
    })
}

impl UserData for Data {
    fn add_fields<F: UserDataFields<Self>>(fields: &mut F) {
        fields.add_field_method_get("file", |_, data| Ok(data.file.clone()));
    }

    fn add_methods<M: UserDataMethods<Self>>(methods: &mut M) {
        methods.add_primitive("get", |lua, data, pointer: String| {
            to_lua(lua, data.value.pointer(&pointer).unwrap_or(&Json::Null))
        });
        methods.add_method("has", |_, data, pointer: String| Ok(data.value.pointer(&pointer).is_some()));
        methods.add_primitive("text", |_, data, ()| Ok(data::write_json(&data.value)));
        methods.add_primitive("problems", |lua, data, schema: UserDataRef<Self>| {
            data.problems(lua, &schema.value)
        });
        methods.add_method_mut("set", |_, data, (pointer, value): (String, Value)| {
            let parent = pointer
                .rsplit_once('/')
                .and_then(|(parent, key)| Some((data.value.pointer_mut(parent)?.as_object_mut()?, key)));
            let Some((parent, key)) = parent else {
                return fail(format!("'{pointer}' is not a key of an object that is there"));
            };
            parent.insert(
                key.replace("~1", "/").replace("~0", "~"),
                to_json(value, pointer.matches('/').count())?,
            );
            data.is_pristine = false;
            Ok(())
        });
        methods.add_method("follow", |_, data, pointer: String| {
            let name = data.value.pointer(&pointer).and_then(Json::as_str).filter(|_| data.is_pristine);
            let Some((file, is_beside)) = name.and_then(|name| files::named_by(&data.file, name)) else {
                return Ok((None, false));
            };
            Ok((Some(Self::open(file)?), is_beside))
        });
    }
}
