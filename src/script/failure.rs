//! Why a script did not finish, and where.

use std::fmt;

use mlua::{Lua, Value};

use super::sources;
use crate::terrain::{Element, Refusal};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FailureKind {
    /// The op does not apply. That is no fault of its code.
    Refused,
    Error,
    /// By the user, or by a limit on time or memory.
    Stopped,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Place {
    pub file: String,
    pub line: Option<usize>,
}

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub struct Failure {
    pub kind: FailureKind,
    pub message: String,
    pub place: Option<Place>,
    /// The calls that led there, innermost first.
    pub traceback: Vec<Place>,
    pub element: Option<Element>,
    /// Its line, once `with_excerpt` has read it.
    pub excerpt: Option<Box<str>>,
}

impl Place {
    /// Its line as it is in the file now, after its number.
    pub fn excerpt(&self) -> Option<String> {
        const LONGEST: usize = 160;
        let (number, source) = (self.line?, sources::read(self.file.as_ref()).ok()?);
        let line: String = source.lines().nth(number.checked_sub(1)?)?.trim().chars().take(LONGEST).collect();
        (!line.is_empty()).then(|| format!("{number} | {}", line.replace(char::is_control, " ")))
    }
}

impl fmt::Display for Place {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{}", self.file)?;
        self.line.map_or(Ok(()), |line| write!(out, ":{line}"))
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match (&self.place, self.kind) {
            (None, _) => write!(out, "{}", self.message),
            (Some(place), FailureKind::Refused) => write!(out, "{} ({place})", self.message),
            (Some(place), _) => write!(out, "{place}: {}", self.message),
        }
    }
}

impl From<Refusal> for Failure {
    fn from(refusal: Refusal) -> Self {
        Self { element: refusal.element, ..Self::new(FailureKind::Refused, refusal.message) }
    }
}

impl From<Failure> for mlua::Error {
    fn from(failure: Failure) -> Self {
        Self::external(failure)
    }
}

impl From<Refusal> for mlua::Error {
    fn from(refusal: Refusal) -> Self {
        Self::external(refusal)
    }
}

impl From<mlua::Error> for Failure {
    fn from(error: mlua::Error) -> Self {
        use mlua::Error::{
            BadArgument, CallbackError, FromLuaConversionError, MemoryError, RuntimeError, SyntaxError,
        };
        if let Some(failure) = error.downcast_ref::<Self>() {
            return failure.clone();
        }
        if let Some(refusal) = error.downcast_ref::<Refusal>() {
            return refusal.clone().into();
        }
        match error {
            CallbackError { cause, .. } => (*cause).clone().into(),
            RuntimeError(text) | SyntaxError { message: text, .. } | MemoryError(text) => {
                Self::from_text(&text)
            }
            BadArgument { to, pos, cause, .. } => {
                let (cause, function) = (Self::from((*cause).clone()).message, to.unwrap_or_default());
                Self::error(match function.split_once('.') {
                    Some((_, method)) if pos == 1 => {
                        format!("call {method} with a colon, as in terrain:{method}(...)")
                    }
                    Some((_, method)) => format!("argument {} of {method}: {cause}", pos - 1),
                    None => format!("argument {pos}: {cause}"),
                })
            }
            FromLuaConversionError { from, to, .. } => {
                Self::error(format!("expected {}, but got {from}", plain_type(&to)))
            }
            other => Self::error(other.to_string()),
        }
    }
}

fn plain_type(rust_type: &str) -> &str {
    match rust_type {
        "f64" | "f32" | "i64" | "u32" | "u8" | "usize" => "a number",
        "String" | "string" => "text",
        "table" => "a table",
        other if other.starts_with("Vec") => "a list",
        other => other,
    }
}

impl Failure {
    pub fn new(kind: FailureKind, message: impl Into<String>) -> Self {
        Self {
            kind,
            message: message.into(),
            place: None,
            traceback: Vec::new(),
            element: None,
            excerpt: None,
        }
    }

    pub fn error(message: impl Into<String>) -> Self {
        Self::new(FailureKind::Error, message)
    }

    /// Gives it a place, unless it has one. A message that starts with a key is about the line that sets it.
    pub fn or_at(mut self, file: &std::path::Path, line: Option<usize>) -> Self {
        let of_key = || {
            let (key, source) = (self.message.split('\'').nth(1)?, sources::read(file).ok()?);
            let sets_it = |line: &str| {
                line.split(['{', ','])
                    .any(|part| part.split_once('=').is_some_and(|(name, _)| name.trim() == key))
            };
            source.lines().position(sets_it).map(|index| index + 1)
        };
        self.place = self
            .place
            .clone()
            .or_else(|| Some(Place { file: file.display().to_string(), line: line.or_else(of_key) }));
        self
    }

    pub fn with_excerpt(self) -> Self {
        Self { excerpt: self.place.as_ref().and_then(Place::excerpt).map(Box::from), ..self }
    }

    /// Only the author of an op has a use for the line at which it refused.
    pub fn as_refusal_of(&self, op: &super::OpInfo) -> String {
        if op.is_built_in() { self.message.clone() } else { self.to_string() }
    }

    /// With its line and the calls that led to it, if it is an error.
    pub fn detailed(&self) -> String {
        let callers = self
            .traceback
            .iter()
            .filter(|&place| self.kind != FailureKind::Refused && Some(place) != self.place.as_ref());
        let excerpt =
            self.place.as_ref().filter(|_| self.kind != FailureKind::Refused).and_then(Place::excerpt);
        let head = excerpt.map_or(self.to_string(), |line| format!("{self}\n    {line}"));
        callers.fold(head, |text, place| format!("{text}\n    through {place}"))
    }

    /// Lua puts "file:line: " before its messages.
    fn from_text(text: &str) -> Self {
        if text == "not enough memory" {
            let limit = super::sandbox::MEMORY_LIMIT >> 20;
            return Self::new(
                FailureKind::Stopped,
                format!("stopped: it needs more than {limit} MB of memory, which is the limit"),
            );
        }
        let missing = text.split_once("missing method '").and_then(|(_, rest)| rest.split('\'').next());
        let hint = missing
            .map(|name| crate::text::suggestion(name, super::api::methods(None).map(|method| method.0)));
        let text = &format!("{text}{}", hint.unwrap_or_default());
        let split = text.split_once(": ").and_then(|(place, message)| {
            let (file, line) = place.rsplit_once(':')?;
            Some((Place { file: file.to_owned(), line: Some(line.parse().ok()?) }, message))
        });
        match split {
            Some((place, message)) => Self { place: Some(place), ..Self::error(message) },
            None => Self::error(text),
        }
    }

    /// What a script threw, while its stack is still there to read.
    pub(super) fn caught(lua: &Lua, thrown: Value) -> Self {
        match thrown {
            Value::Error(error) => match error.downcast_ref::<Self>() {
                // It has its place, or is a refusal that wants none.
                Some(failure) => failure.clone(),
                None => Self::from(*error).located(lua),
            },
            Value::String(text) => Self::from_text(&text.to_string_lossy()).located(lua),
            other => Self::error(format!("error() was called with a {} and no message", other.type_name()))
                .located(lua),
        }
    }

    /// Blames the innermost running line that is not in Drumlin's own library.
    pub(super) fn located(mut self, lua: &Lua) -> Self {
        const MOST_FRAMES: usize = 24;
        let frame = |level| {
            lua.inspect_stack(level, |frame| {
                Some(Place {
                    line: Some(frame.current_line()?),
                    file: frame.source().source?.get(1..)?.to_owned(),
                })
            })
        };
        self.traceback = (0..MOST_FRAMES).map_while(frame).flatten().collect();
        self.traceback.retain(|place| !place.file.starts_with("__mlua"));
        self.traceback.dedup();
        let candidates = || self.place.iter().chain(&self.traceback);
        self.place = candidates()
            .find(|place| !sources::is_library(place.file.as_ref()))
            .or(candidates().next())
            .cloned();
        self
    }
}
