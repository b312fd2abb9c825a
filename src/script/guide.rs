//! What an op shows before it is applied: where its gizmo and its dials stand, its overlay and its panel.

use glam::DVec3;
use mlua::{Function, Lua, MultiValue, Table};

use super::bindings::Ground;
use super::call::param_table;
use super::convert::Point;
use super::declaration::Op;
use super::scene::Source;
use super::{
    DialKind, Failure, FailureKind, Host, Overlay, Param, ParamKind, ParamValue, Params, Vm, Widget, param,
};
use crate::terrain::Terrain;

#[derive(Clone, Debug, Default)]
pub struct Guide {
    /// The name of the op that it is of.
    pub op: String,
    /// The gizmo's place, and the direction of one that has a single axis.
    pub anchor: Option<(DVec3, DVec3)>,
    pub dials: Vec<GuideDial>,
    pub overlay: Overlay,
    pub panel: Option<Vec<Widget>>,
    /// Each of those fails alone.
    pub failures: Vec<Failure>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct GuideDial {
    pub param: Param,
    pub kind: DialKind,
    /// What the value is measured from.
    pub origin: DVec3,
    pub value: ParamValue,
    /// How many of its kind come before it.
    pub rank: usize,
}

/// A terrain, and the params that an op has or had on it.
pub type Setting<'a> = (&'a Terrain, &'a Params);

impl Host {
    /// Changes nothing. Where a function refuses, there is just nothing to show.
    pub fn guide(
        &self,
        name: &str,
        (terrain, params): Setting,
        dials: Option<Setting>,
        with_overlay: bool,
    ) -> Guide {
        let mut guide = Guide { op: name.to_owned(), ..Guide::default() };
        let Ok(op) = self.vm.op(&self.lua, name) else { return guide };
        let failures = &mut guide.failures;
        if op
            .info
            .gizmo
            .as_ref()
            .is_some_and(|gizmo| !gizmo.kind.follows_pointer() || gizmo.kind == super::GizmoKind::Plane)
        {
            guide.anchor = shown(self.job(|| self.anchor(&op, (terrain, params))), failures);
        }
        if let Some(setting) = dials.filter(|_| op.info.params.iter().any(|param| param.dial.is_some())) {
            guide.dials = shown(self.job(|| self.dials(&op, setting)), failures);
        }
        if let Some(function) = op.overlay.as_ref().filter(|_| with_overlay) {
            let read = || {
                let parts: Option<Vec<Table>> =
                    self.lua.unpack_multi(self.vm.ask(&self.lua, &op, function, terrain, params)?)?;
                let is_node = |part: &Table| part.contains_key("options").unwrap_or_default();
                let (nodes, parts): (Vec<Table>, Vec<Table>) = parts.into_iter().flatten().partition(is_node);
                let mut overlay =
                    Overlay { scene: self.vm.show(&nodes, Source::Overlay)?, ..Overlay::default() };
                parts.iter().try_for_each(|part| overlay.add(&self.lua, terrain, part))?;
                Ok(overlay)
            };
            let placed = |failure: Failure| failure.or_at(&op.info.file, function.info().line_defined);
            guide.overlay = shown(self.job(read).map_err(placed), failures);
        }
        guide.panel = shown(self.panel(name, terrain, params, None), failures).map(|(widgets, _)| widgets);
        guide
    }

    /// The op's own, or else the middle of the selection.
    fn anchor(&self, op: &Op, (terrain, params): Setting) -> Result<Option<(DVec3, DVec3)>, Failure> {
        let lua = &self.lua;
        let middle =
            || lua.unpack::<Table>(self.vm.library_module(lua, "transform")?)?.get::<Function>("center");
        let function = op.anchor.clone().map_or_else(middle, Ok)?;
        let answer = lua.unpack_multi(self.vm.ask(lua, op, &function, terrain, params)?);
        let (point, direction): (Option<Point>, Option<Point>) = answer
            .map_err(|error| Failure::from(error).or_at(&op.info.file, function.info().line_defined))?;
        let direction = direction.and_then(|direction| direction.0.try_normalize()).unwrap_or(DVec3::Z);
        Ok(point.filter(|point| point.0.is_finite()).map(|point| (point.0, direction)))
    }

    /// A dial stands at the param that it names, or at the first that is a place, or at the anchor.
    fn dials(&self, op: &Op, (terrain, given): Setting) -> Result<Vec<GuideDial>, Failure> {
        let params = param::complete(&op.info.params, given).map_err(Failure::error)?;
        let place = |param: &Param| match params.get(&param.name)? {
            &ParamValue::Vector(point) => Some(point),
            &ParamValue::Pair(plan) => self.vm.ground_under(terrain, plan.into(), None),
            ParamValue::Path(path) => {
                let first = path.0.first()?.first()?;
                first
                    .height
                    .map(|z| first.plan.extend(z))
                    .or_else(|| self.vm.ground_under(terrain, first.plan, None))
            }
            _ => None,
        };
        let mut dials = Vec::new();
        for param in op.info.params.iter().filter(|param| param.is_shown(&op.info.params, &params)) {
            let Some(dial) = param.dial.as_ref().filter(|dial| dial.kind.as_gizmo().is_none()) else {
                continue;
            };
            let is_base =
                |other: &&Param| dial.at.as_ref().map_or(other.kind.is_place(), |name| *name == other.name);
            let (origin, value) = match op.info.params.iter().find(is_base) {
                _ if param.kind == ParamKind::Point => {
                    (Some(DVec3::ZERO), place(param).map(ParamValue::Vector))
                }
                Some(base) => (place(base), params.get(&param.name).cloned()),
                None => (
                    self.anchor(op, (terrain, given))?.map(|anchor| anchor.0),
                    params.get(&param.name).cloned(),
                ),
            };
            let rank = dials.iter().filter(|other: &&GuideDial| other.kind == dial.kind).count();
            dials.extend(origin.zip(value).map(|(origin, value)| GuideDial {
                param: param.clone(),
                kind: dial.kind,
                origin,
                value,
                rank,
            }));
        }
        Ok(dials)
    }
}

fn shown<T: Default>(result: Result<T, Failure>, failures: &mut Vec<Failure>) -> T {
    result.map_err(Failure::with_excerpt).unwrap_or_else(|failure| {
        let is_news =
            failure.kind != FailureKind::Refused && failure.place.is_some() && !failures.contains(&failure);
        failures.extend(is_news.then_some(failure));
        T::default()
    })
}

impl Vm {
    /// Calls one of an op's functions on a terrain that is then thrown away.
    pub(super) fn ask(
        &self,
        lua: &Lua,
        op: &Op,
        function: &Function,
        terrain: &Terrain,
        params: &Params,
    ) -> Result<MultiValue, Failure> {
        let params = param::complete(&op.info.params, params)
            .map_err(|cause| Failure::new(FailureKind::Refused, cause))?;
        self.allow_files(&op.info, &params);
        self.use_file(lua, &op.info.file)?;
        let ground = lua.create_userdata(Ground::new(terrain.clone()))?;
        // As deep as in `run`, so that the ops which it calls are part of it, and write no files.
        self.nesting.update(|depth| depth + 1);
        let answer = param_table(lua, &op.info.name, &op.info.params, &params, Some(&ground))
            .map_err(Failure::from)
            .and_then(|table| self.sandbox().call(lua, function, (&ground, table)));
        self.nesting.update(|depth| depth - 1);
        ground.destroy()?;
        answer
    }
}
