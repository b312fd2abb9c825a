//! Reads the table that an op's file returns.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use lucide_icons::Icon;
use mlua::{Function, Table, Value};

use super::convert::{Fields, Named, fail};
use super::gizmo::{Dial, DialKind, Gizmo, only_gizmo, read_gizmo};
use super::param::{Param, ParamKind, ParamValue, Params, RESERVED_NAMES};
use crate::terrain::Level;
use crate::text;

crate::named_enum! {
    /// What an op is for. Only one that edits is told off for changing nothing.
    #[derive(Default)]
    Purpose { #[default] Edit = "edit", Select = "select", Report = "report", Check = "check", Picture = "picture", Follow = "follow" }
}

/// All that the panel, the command line and the docs know of an op.
#[derive(Clone, Debug, PartialEq)]
pub struct OpInfo {
    pub name: String,
    pub label: String,
    pub doc: String,
    /// A name from the Lucide set.
    pub icon: Option<char>,
    pub group: String,
    pub file: PathBuf,
    /// The file of the op with this name that it replaces.
    pub replaces: Option<PathBuf>,
    pub params: Vec<Param>,
    /// The selection levels at which the panel offers it. Empty means all.
    pub levels: Vec<Level>,
    pub purpose: Purpose,
    /// Gates otherwise fail it for turning a seam into open edges.
    pub opens_seams: bool,
    /// Such as "W" or "Ctrl+I". It chooses an op that has a gizmo, and applies any other.
    pub key: Option<String>,
    pub gizmo: Option<Gizmo>,
    /// If not, the panel shows it only to a search.
    pub listed: bool,
    /// Opening a file with one of these runs it, with the path as its first `image`, `mesh` or `data` param.
    pub extensions: Vec<String>,
    /// Writing a file with one of these runs it, and stores what it returns.
    pub exports: Vec<String>,
    /// By a param's name and value, the one of those to suggest in place of the first.
    pub exports_for: std::collections::BTreeMap<String, std::collections::BTreeMap<String, String>>,
    /// It heads the right-click menu while a selected patch has this attribute.
    pub menu: Option<String>,
    /// What the editor asks before it runs it.
    pub confirm: Option<String>,
}

impl OpInfo {
    /// The values that differ from their defaults, in the order of the declaration.
    pub fn unusual<'a>(&'a self, params: &'a Params) -> impl Iterator<Item = (&'a Param, &'a ParamValue)> {
        let given = self.params.iter().filter_map(|param| Some((param, params.get(&param.name)?)));
        given.filter(|(param, value)| param.default.as_ref() != Some(value))
    }

    pub fn is_built_in(&self) -> bool {
        super::sources::inside_built_in(&self.file).is_some()
    }

    pub fn is_drawn(&self) -> bool {
        self.gizmo.as_ref().is_some_and(|gizmo| gizmo.kind.is_drawn())
    }
    pub fn applies_at(&self, level: Level) -> bool {
        self.levels.is_empty() || self.levels.contains(&level)
    }
}

#[derive(Clone)]
pub(super) struct Op {
    pub info: Arc<OpInfo>,
    pub run: Function,
    pub anchor: Option<Function>,
    pub overlay: Option<Function>,
    pub panel: Option<Function>,
}

/// `None` if the value is a module and makes no claim to be an op.
pub(super) fn read_op(file: &Path, value: &Value) -> mlua::Result<Option<Op>> {
    let table = match value {
        Value::Table(table)
            if ["run", "label"]
                .iter()
                .any(|&key| table.raw_get(key).is_ok_and(|value: Value| !value.is_nil())) =>
        {
            table
        }
        Value::Nil => return fail("the file returns nothing: an op returns a table with a 'run' function"),
        _ => return Ok(None),
    };
    let fields = Fields::new(
        table,
        &[
            "label",
            "doc",
            "params",
            "run",
            "levels",
            "purpose",
            "opens_seams",
            "key",
            "gizmo",
            "anchor",
            "overlay",
            "panel",
            "icon",
            "listed",
            "extensions",
            "exports",
            "exports_for",
            "menu",
            "confirm",
        ],
    )?;
    let Some(run) = fields.get("run")? else { return fail("an op needs a 'run' function") };
    let params = fields.get("params")?.as_ref().map_or(Ok(Vec::new()), read_params)?;
    let name = file.file_stem().unwrap_or_default().to_string_lossy().into_owned();
    let levels: Vec<Named<Level>> = fields.get("levels")?.unwrap_or_default();
    let gizmo = fields.get::<Table>("gizmo")?.map(|table| read_gizmo(&table, &params)).transpose()?;
    let gizmo = only_gizmo(gizmo, &params)?;
    let extensions: Vec<String> = fields.get("extensions")?.unwrap_or_default();
    if !extensions.is_empty() && params.iter().all(|param| !param.kind.is_imported()) {
        return fail("an op with 'extensions' needs an 'image', a 'mesh' or a 'data' param, for the file");
    }
    let purpose = fields.get::<Named<Purpose>>("purpose")?.unwrap_or_default().0;
    if purpose == Purpose::Picture && params.iter().any(|param| param.name == "watch") {
        return fail(
            "'watch' cannot name a param of a picture: the command line has a flag of its own by that name",
        );
    }
    let info = OpInfo {
        gizmo,
        extensions,
        exports: fields.get("exports")?.unwrap_or_default(),
        exports_for: fields.get("exports_for")?.unwrap_or_default(),
        menu: fields.get("menu")?,
        key: fields.get("key")?,
        icon: fields.get("icon")?.map(icon).transpose()?,
        confirm: fields.get("confirm")?,
        listed: fields.toggle("listed")?.unwrap_or(true),
        label: fields.get("label")?.unwrap_or_else(|| text::title(&name)),
        doc: fields.get("doc")?.unwrap_or_default(),
        name,
        group: String::new(),
        file: file.to_owned(),
        replaces: None,
        params,
        levels: levels.into_iter().map(|level| level.0).collect(),
        purpose,
        opens_seams: fields.toggle("opens_seams")?.unwrap_or_default(),
    };
    Ok(Some(Op {
        info: Arc::new(info),
        run,
        anchor: fields.get("anchor")?,
        overlay: fields.get("overlay")?,
        panel: fields.get("panel")?,
    }))
}

pub(super) fn read_params(list: &Table) -> mlua::Result<Vec<Param>> {
    if list.pairs::<Value, Value>().count() != list.raw_len() {
        return fail("'params' is a list, as in params = { param.length(\"step\", { default = 4 }) }");
    }
    let params: Vec<Param> =
        list.sequence_values().map(|table| read_param(&table?)).collect::<mlua::Result<_>>()?;
    for (index, param) in params.iter().enumerate() {
        if params[..index].iter().any(|earlier| earlier.name == param.name) {
            return fail(format!("two params are named '{}'", param.name));
        }
        let places = || params.iter().filter(|other| other.kind.is_place()).map(|other| &other.name);
        if let Some(at) = param
            .dial
            .as_ref()
            .and_then(|dial| dial.at.as_ref())
            .filter(|&at| !places().any(|name| name == at))
        {
            return fail(format!(
                "'{}' stands at '{at}', which is no point or path{}",
                param.name,
                text::suggestion(at, places())
            ));
        }
        for (name, value) in
            param.when.iter().flat_map(|(name, values)| values.iter().map(move |value| (name, value)))
        {
            let checked = super::param::complete(&params, &Params::from([(name.clone(), value.clone())]));
            checked.or_else(|cause| fail(format!("in 'when' of '{}': {cause}", param.name)))?;
        }
    }
    Ok(params)
}

fn icon(name: String) -> mlua::Result<char> {
    Icon::try_from(name.as_str()).map(char::from).or_else(|_| {
        let all =
            ('\u{e000}'..='\u{f8ff}').filter_map(|letter| Some(Icon::try_from(letter).ok()?.to_string()));
        fail(format!(
            "'icon' names one of the Lucide set, which has no {}{}",
            text::quoted(&name),
            text::suggestion(&name, all)
        ))
    })
}

/// A value, or a list of them.
struct OneOf(Vec<ParamValue>);

impl mlua::FromLua for OneOf {
    fn from_lua(value: Value, lua: &mlua::Lua) -> mlua::Result<Self> {
        if value.is_table() { lua.unpack(value).map(Self) } else { Ok(Self(vec![lua.unpack(value)?])) }
    }
}

pub(super) fn read_param(table: &Table) -> mlua::Result<Param> {
    let (Some(name), Some(Named(kind))) = (table.raw_get::<Option<String>>("name")?, table.raw_get("kind")?)
    else {
        return fail("a param is made by drumlin.param, as in param.length(\"step\", { default = 4 })");
    };
    if !name.starts_with(|c: char| c.is_ascii_alphabetic())
        || name.contains(|c: char| !c.is_ascii_alphanumeric() && c != '_')
    {
        return fail(format!("{} cannot name a param: use letters, digits and _", text::quoted(&name)));
    }
    if RESERVED_NAMES.contains(&name.as_str()) {
        return fail(format!(
            "'{name}' cannot name a param: the command line has a flag of its own by that name"
        ));
    }
    let own: &[&str] = match kind {
        ParamKind::Choice => &["choices"],
        ParamKind::Toggle | ParamKind::Color => &[],
        ParamKind::Path | ParamKind::Point => &["gizmo"],
        kind if kind.is_text() => &[],
        ParamKind::Number | ParamKind::Integer => &["min", "max", "soft"],
        ParamKind::Length | ParamKind::Angle => &["min", "max", "soft", "gizmo", "at"],
        ParamKind::Vector => &["min", "max", "gizmo", "at"],
        _ => &["min", "max"],
    };
    let fields = Fields::new(
        table,
        &[&["name", "kind", "label", "doc", "default", "optional", "suggested", "when"], own].concat(),
    )?;
    let dial = fields
        .get::<Named<DialKind>>("gizmo")?
        .map(|dial| dial.0)
        .or((kind == ParamKind::Point).then_some(DialKind::Move));
    if let Some(dial) = dial.filter(|dial| !dial.suits().contains(&kind)) {
        let suited =
            DialKind::ALL.iter().filter(|other| other.suits().contains(&kind)).map(|other| other.name());
        return fail(format!(
            "'{name}' cannot have a {dial} gizmo; a {kind} can have {}",
            text::list(suited)
        ));
    }
    let at = fields.get("at")?;
    let mut param = Param {
        kind,
        dial: dial.map(|kind| Dial { kind, at }),
        soft: fields.get("soft")?,
        label: fields.get("label")?.unwrap_or_else(|| text::title(&name)),
        doc: fields.get("doc")?.unwrap_or_default(),
        default: fields.get("default")?,
        suggested: None,
        min: fields.get("min")?.or(matches!(kind, ParamKind::Color | ParamKind::Falloff).then_some(0.0)),
        max: fields
            .get("max")?
            .or((kind == ParamKind::Color).then_some(255.0))
            .or((kind == ParamKind::Falloff).then_some(1.0)),
        choices: fields.get("choices")?.unwrap_or_default(),
        when: fields
            .get::<BTreeMap<String, OneOf>>("when")?
            .into_iter()
            .flatten()
            .map(|(name, values)| (name, values.0))
            .collect(),
        name,
    };
    if kind == ParamKind::Choice && param.choices.is_empty() {
        return fail(format!("'{}' needs a list of choices", param.name));
    }
    if !(param.min.unwrap_or(f64::MIN)..=param.max.unwrap_or(f64::MAX))
        .contains(&param.min.unwrap_or(f64::MIN))
    {
        return fail(format!("the min of '{}' must not be above its max", param.name));
    }
    if let Some([low, high]) = param.soft {
        let is_inside =
            param.min.unwrap_or(f64::MIN) <= low && low < high && high <= param.max.unwrap_or(f64::MAX);
        if !is_inside {
            return fail(format!(
                "'soft' of '{}' must be a rising pair between its min and its max",
                param.name
            ));
        }
    }
    if !fields.toggle("optional")?.unwrap_or_default() {
        let default: ParamValue = param.default.take().unwrap_or_else(|| param.neutral());
        param.default = Some(param.check(&default).or_else(|cause| fail(format!("the default of {cause}")))?);
    } else if param.default.is_some() {
        return fail(format!("'{}' is optional, so it cannot have a default", param.name));
    }
    let suggested = fields.get("suggested")?.map(|value| param.check(&value)).transpose();
    param.suggested = suggested.or_else(|cause| fail(format!("the suggested value of {cause}")))?;
    Ok(param)
}
