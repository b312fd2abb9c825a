//! JSON and TOML, as plain values.

use serde::de::{Deserialize, Deserializer, Error, IgnoredAny, MapAccess, SeqAccess, Visitor};
use serde_json::Value;

use super::FormatError;
use crate::text;

pub fn read_json(text: &str) -> Result<Value, FormatError> {
    let explain = |error: serde_json::Error| {
        let cut_off = if error.is_eof() { "the file is cut off: " } else { "" };
        FormatError(format!("{cut_off}{error}"))
    };
    serde_json::from_str::<DistinctKeys>(text).and_then(|_| serde_json::from_str(text)).map_err(explain)
}

pub fn read_toml(text: &str) -> Result<Value, FormatError> {
    toml::from_str(text).map_err(|error| {
        let line = error
            .span()
            .map_or(0, |span| text.bytes().take(span.start).filter(|&byte| byte == b'\n').count());
        FormatError(format!("{} at line {}", error.message().trim_end(), line + 1))
    })
}

/// A list with nothing nested in it takes one line.
pub fn write_json(value: &Value) -> String {
    fn write(value: &Value, indent: &str, out: &mut String) {
        let is_plain = |value: &Value| !value.is_array() && !value.is_object();
        let (brackets, members): (_, Vec<_>) = match value {
            Value::Array(items) if items.iter().all(is_plain) => {
                let items: Vec<String> = items.iter().map(Value::to_string).collect();
                return out.extend(["[", &items.join(", "), "]"]);
            }
            Value::Array(items) => (['[', ']'], items.iter().map(|item| (None, item)).collect()),
            Value::Object(map) if !map.is_empty() => {
                (['{', '}'], map.iter().map(|(key, item)| (Some(key), item)).collect())
            }
            plain => return out.push_str(&plain.to_string()),
        };
        let inner = format!("{indent}  ");
        out.push(brackets[0]);
        for (index, (key, item)) in members.into_iter().enumerate() {
            out.extend([if index == 0 { "\n" } else { ",\n" }, &inner]);
            out.extend(key.map(|key| format!("{}: ", Value::from(key.as_str()))));
            write(item, &inner, out);
        }
        out.extend(["\n", indent]);
        out.push(brackets[1]);
    }
    let mut out = String::new();
    write(value, "", &mut out);
    out + "\n"
}

/// Reading a `Value` would keep the last of two equal keys, and say nothing.
struct DistinctKeys;

impl<'de> Deserialize<'de> for DistinctKeys {
    fn deserialize<D: Deserializer<'de>>(source: D) -> Result<Self, D::Error> {
        source.deserialize_any(Self)
    }
}

macro_rules! accept {
    ($($method:ident($($given:ty)?)),*) => {
        $(fn $method<E>(self $(, _: $given)?) -> Result<Self, E> { Ok(self) })*
    };
}

impl<'de> Visitor<'de> for DistinctKeys {
    type Value = Self;

    accept!(visit_bool(bool), visit_i64(i64), visit_u64(u64), visit_f64(f64), visit_str(&str), visit_unit());

    fn expecting(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        IgnoredAny.expecting(out)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Self, A::Error> {
        while items.next_element::<Self>()?.is_some() {}
        Ok(self)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut members: A) -> Result<Self, A::Error> {
        let mut seen = std::collections::BTreeSet::new();
        while let Some(key) = members.next_key::<String>()? {
            if let Some(key) = seen.replace(key) {
                return Err(A::Error::custom(format!("the key {} is given twice", text::quoted(&key))));
            }
            members.next_value::<Self>()?;
        }
        Ok(self)
    }
}
