//! Values as Lua source that reads back to the same values. Text always stays text.

use std::fmt::Write;

use super::{OpInfo, ParamValue, Params, PathPoint};

/// A table that is longer than this is written over several lines.
const WIDTH: usize = 72;
const KEYWORDS: [&str; 22] = [
    "and", "break", "do", "else", "elseif", "end", "false", "for", "function", "goto", "if", "in", "local",
    "nil", "not", "or", "repeat", "return", "then", "true", "until", "while",
];

pub fn string(text: &str) -> String {
    let mut quoted = String::from('"');
    for letter in text.chars() {
        let _ = match letter {
            '"' | '\\' => write!(quoted, "\\{letter}"),
            '\n' => quoted.write_str("\\n"),
            _ if letter.is_ascii_control() => write!(quoted, "\\{:03}", letter as u8),
            _ => quoted.write_char(letter),
        };
    }
    quoted + "\""
}

pub fn number(number: f64) -> String {
    match number {
        f64::INFINITY => "math.huge".to_owned(),
        f64::NEG_INFINITY => "-math.huge".to_owned(),
        _ if number.is_nan() => "0 / 0".to_owned(),
        _ if number != 0.0 && !(1e-6..1e16).contains(&number.abs()) => format!("{number:e}"),
        _ => number.to_string(),
    }
}

pub fn is_name(word: &str) -> bool {
    word.starts_with(|first: char| first.is_ascii_alphabetic() || first == '_')
        && word.chars().all(|letter| letter.is_ascii_alphanumeric() || letter == '_')
        && !KEYWORDS.contains(&word)
}

/// `name = value`, as it stands in a table.
pub fn field(name: &str, value: &str) -> String {
    if is_name(name) { format!("{name} = {value}") } else { format!("[{}] = {value}", string(name)) }
}

pub fn indented(text: &str) -> String {
    text.lines().map(|line| format!("  {line}").trim_end().to_owned() + "\n").collect()
}

/// On one line if that is short. Else fields get a line each, and the items of a list fill lines.
pub fn table(items: impl IntoIterator<Item = String>) -> String {
    let items: Vec<String> = items.into_iter().collect();
    if items.is_empty() {
        return "{}".to_owned();
    }
    if items.iter().map(|item| item.len() + 2).sum::<usize>() <= WIDTH {
        return format!("{{ {} }}", items.join(", "));
    }
    let (mut lines, mut column) = (String::new(), 0);
    for item in items {
        let fits = column > 0 && column + item.len() <= WIDTH && !item.contains(" = ");
        column = item.len() + 2 + if fits { column } else { 0 };
        let _ = write!(lines, "{}{item},", if fits { ' ' } else { '\n' });
    }
    format!("{{\n{}}}", indented(&lines[1..]))
}

pub fn numbers(numbers: impl IntoIterator<Item = impl Into<f64>>) -> String {
    table(numbers.into_iter().map(|each| number(each.into())))
}

pub fn value(value: &ParamValue) -> String {
    let run = |run: &Vec<PathPoint>| table(run.iter().map(|point| numbers(point.numbers())));
    match value {
        ParamValue::Number(value) => number(*value),
        ParamValue::Toggle(toggle) => toggle.to_string(),
        ParamValue::Text(text) => string(text),
        ParamValue::Vector(vector) => numbers(vector.to_array()),
        ParamValue::Pair(pair) => numbers(*pair),
        ParamValue::Path(path) => match path.0.as_slice() {
            [only] if !only.is_empty() => run(only),
            runs => table(runs.iter().map(run)),
        },
    }
}

pub fn params(params: &Params) -> String {
    table(params.iter().map(|(name, given)| field(name, &value(given))))
}

/// `ops.NAME(terrain, { ... })`, with these fields.
pub fn call_with(name: &str, fields: Vec<String>) -> String {
    let function = if is_name(name) { format!("ops.{name}") } else { format!("ops[{}]", string(name)) };
    if fields.is_empty() {
        format!("{function}(terrain)")
    } else {
        format!("{function}(terrain, {})", table(fields))
    }
}

/// Defaults are left out.
pub fn call(op: &OpInfo, params: &Params) -> String {
    call_with(&op.name, op.unusual(params).map(|(param, given)| field(&param.name, &value(given))).collect())
}
