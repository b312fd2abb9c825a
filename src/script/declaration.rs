//! Reads the table that an op's file returns.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use mlua::{Function, Table, Value};

use super::convert::{Fields, Named, fail};
use super::param::{Param, ParamKind, ParamValue, Params, RESERVED_NAMES};
use crate::terrain::Level;
use crate::text;

crate::named_enum! {
    /// What an op is for. Only one that edits is told off for changing nothing.
    #[derive(Default)]
    Purpose { #[default] Edit = "edit", Select = "select", Report = "report", Check = "check" }
}

crate::named_enum! {
    /// How the pointer sets an op's params.
    GizmoKind {
        /// Arrows and planes, for a vector.
        Move = "move",
        /// Rings, for an angle and an axis.
        Rotate = "rotate",
        /// For a vector of factors.
        Scale = "scale",
        /// One arrow, for a length.
        Height = "height",
        /// The edge under the pointer. Hovering previews and a click applies.
        Edge = "edge",
        /// One vertex, dragged onto another.
        Link = "link",
/// A brush: a path over the ground, whether Ctrl is held, and the radius and hardness of its ring.
Stroke = "stroke",
/// The same, but the path is from a point on the ground to one in the plane of the screen.
Pull = "pull",
/// A brush that goes by tiles: a path, and optionally whether Ctrl is held, and its size in steps. Its
/// overlay gets the place under the pointer as the path.
Tiles = "tiles",
/// A place on the ground, whether Ctrl is held, and whether Shift is. Any further params are
/// those that the handles of its overlay set.
Point = "point",
    }
}

impl GizmoKind {
    /// It acts on the elements under the pointer, where the others stand at an anchor.
    pub fn follows_pointer(self) -> bool {
        !matches!(self, Self::Move | Self::Rotate | Self::Scale | Self::Height)
    }

    pub fn is_brush(self) -> bool {
        matches!(self, Self::Stroke | Self::Pull | Self::Tiles)
    }
    fn params(self) -> &'static [ParamKind] {
        match self {
            Self::Move | Self::Scale => &[ParamKind::Vector],
            Self::Rotate => &[ParamKind::Angle, ParamKind::Vector],
            Self::Height => &[ParamKind::Length],
            Self::Edge => &[ParamKind::Integer],
            Self::Link => &[ParamKind::Integer; 2],
            Self::Stroke | Self::Pull => {
                &[ParamKind::Path, ParamKind::Toggle, ParamKind::Length, ParamKind::Number]
            }
            Self::Tiles => &[ParamKind::Path, ParamKind::Toggle, ParamKind::Integer],
            Self::Point => &[ParamKind::Vector, ParamKind::Toggle, ParamKind::Toggle],
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Gizmo {
    pub kind: GizmoKind,
    /// The names of the params that it sets.
    pub params: Vec<String>,
    /// With Shift held, it takes over a drag of the selection from any tool.
    pub on_shift_drag: bool,
    /// The brush that stands in for this one while Shift is held.
    pub shift: Option<String>,
}

impl Gizmo {
    /// The param that says how far a brush reaches.
    pub fn size(&self) -> Option<&String> {
        self.params.get(2).filter(|_| self.kind.is_brush())
    }

    /// Those of its params that only the pointer sets.
    pub fn pointed(&self) -> &[String] {
        match self.kind {
            kind if kind.is_brush() => &self.params[..self.params.len().min(2)],
            kind if kind.follows_pointer() => &self.params,
            _ => &[],
        }
    }
}

/// All that the panel, the command line and the docs know of an op.
#[derive(Clone, Debug, PartialEq)]
pub struct OpInfo {
    pub name: String,
    pub label: String,
    pub doc: String,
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
    /// Opening a file with one of these runs it, with the path as its first `image` param.
    pub extensions: Vec<String>,
    /// What the editor asks before it runs it.
    pub confirm: Option<String>,
}

impl OpInfo {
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
            "listed",
            "extensions",
            "confirm",
        ],
    )?;
    let Some(run) = fields.get("run")? else { return fail("an op needs a 'run' function") };
    let params: Vec<Table> = fields.get("params")?.unwrap_or_default();
    if fields
        .get::<Table>("params")?
        .is_some_and(|table| table.pairs::<Value, Value>().count() != params.len())
    {
        return fail("'params' is a list, as in params = { param.length(\"step\", { default = 4 }) }");
    }
    let params: Vec<Param> = params.iter().map(read_param).collect::<mlua::Result<_>>()?;
    for (index, param) in params.iter().enumerate() {
        if params[..index].iter().any(|earlier| earlier.name == param.name) {
            return fail(format!("two params are named '{}'", param.name));
        }
        for (name, value) in
            param.when.iter().flat_map(|(name, values)| values.iter().map(move |value| (name, value)))
        {
            let checked = super::param::complete(&params, &Params::from([(name.clone(), value.clone())]));
            checked.or_else(|cause| fail(format!("in 'when' of '{}': {cause}", param.name)))?;
        }
    }
    let name = file.file_stem().unwrap_or_default().to_string_lossy().into_owned();
    let levels: Vec<Named<Level>> = fields.get("levels")?.unwrap_or_default();
    let gizmo = fields.get::<Table>("gizmo")?.map(|table| read_gizmo(&table, &params)).transpose()?;
    let anchor: Option<Function> = fields.get("anchor")?;
    if anchor.is_none() && gizmo.as_ref().is_some_and(|gizmo| !gizmo.kind.follows_pointer()) {
        return fail("this gizmo needs a place to stand: add anchor = require(\"drumlin.transform\").center");
    }
    let extensions: Vec<String> = fields.get("extensions")?.unwrap_or_default();
    if !extensions.is_empty() && params.iter().all(|param| param.kind != ParamKind::Image) {
        return fail("an op with 'extensions' needs an 'image' param, for the file");
    }
    let info = OpInfo {
        gizmo,
        extensions,
        key: fields.get("key")?,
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
        purpose: fields.get::<Named<Purpose>>("purpose")?.unwrap_or_default().0,
        opens_seams: fields.toggle("opens_seams")?.unwrap_or_default(),
    };
    Ok(Some(Op { info: Arc::new(info), run, anchor, overlay: fields.get("overlay")? }))
}

fn read_gizmo(table: &Table, declared: &[Param]) -> mlua::Result<Gizmo> {
    let fields = Fields::new(table, &["kind", "params", "on_shift_drag", "shift"])?;
    let Some(Named::<GizmoKind>(kind)) = fields.get("kind")? else { return fail("a gizmo needs a 'kind'") };
    let params: Vec<String> = fields.get("params")?.unwrap_or_default();
    let kinds =
        params.iter().map(|name| declared.iter().find(|param| param.name == *name).map(|param| param.kind));
    let checked = if kind == GizmoKind::Point { kind.params().len() } else { usize::MAX };
    let needed = if kind == GizmoKind::Tiles { params.len().max(1) } else { usize::MAX };
    if !kinds.take(checked).eq(kind.params().iter().copied().map(Some).take(needed)) {
        return fail(format!(
            "the 'params' of a {kind} gizmo must name the op's params of these kinds: {}",
            text::list(kind.params().iter().map(|kind| kind.name()))
        ));
    }
    let on_shift_drag = fields.toggle("on_shift_drag")?.unwrap_or_default();
    if on_shift_drag && kind != GizmoKind::Height {
        return fail("only a height gizmo can be driven by Shift and a drag");
    }
    Ok(Gizmo { kind, params, on_shift_drag, shift: fields.get("shift")? })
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
        ParamKind::Toggle | ParamKind::Path | ParamKind::Color => &[],
        kind if kind.is_text() => &[],
        _ => &["min", "max"],
    };
    let fields = Fields::new(
        table,
        &[&["name", "kind", "label", "doc", "default", "optional", "when"], own].concat(),
    )?;
    let mut param = Param {
        kind,
        label: fields.get("label")?.unwrap_or_else(|| text::title(&name)),
        doc: fields.get("doc")?.unwrap_or_default(),
        default: fields.get("default")?,
        min: fields.get("min")?.or((kind == ParamKind::Color).then_some(0.0)),
        max: fields.get("max")?.or((kind == ParamKind::Color).then_some(255.0)),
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
    if !fields.toggle("optional")?.unwrap_or_default() {
        let default: ParamValue = param.default.take().unwrap_or_else(|| param.neutral());
        param.default = Some(param.check(&default).or_else(|cause| fail(format!("the default of {cause}")))?);
    } else if param.default.is_some() {
        return fail(format!("'{}' is optional, so it cannot have a default", param.name));
    }
    Ok(param)
}
