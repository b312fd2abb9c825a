//! What an op shows before it is applied: where its gizmo stands, and its overlay.

use std::sync::Arc;

use glam::DVec3;
use mlua::{Function, Table, UserDataRef};

use super::bindings::{Ground, Points, items};
use super::call::param_table;
use super::convert::{Fields, Point, Whole, fail};
use super::{Failure, FailureKind, Host, Params, param};
use crate::surface::Lattice;
use crate::terrain::Terrain;

const LINE_STEPS: u32 = 8;

#[derive(Clone, Debug, Default)]
pub struct Guide {
    /// The gizmo's place, and the direction of one that has a single axis.
    pub anchor: Option<(DVec3, DVec3)>,
    pub lines: Vec<GuideLine>,
    /// Some of the lines lie on patches, and so show what the op would do there.
    pub is_preview: bool,
    pub handles: Vec<GuideHandle>,
    pub tints: Vec<Arc<Tint>>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct GuideLine {
    pub points: Vec<DVec3>,
    /// It was not asked for, but follows from what was.
    pub extra: bool,
}

/// A point that a `point` gizmo can take hold of, and the params that doing so sets.
#[derive(Clone, Debug, PartialEq)]
pub struct GuideHandle {
    pub at: DVec3,
    pub params: Params,
}

/// The tiles on which a weight is above zero, as triangles.
#[derive(Debug)]
pub struct Tint {
    pub color: [f32; 3],
    /// In whole metres. Positions are relative to it.
    pub origin: DVec3,
    pub positions: Vec<[f32; 3]>,
    /// For each position, from 0 to 1.
    pub weights: Vec<f32>,
    pub indices: Vec<u32>,
}

impl Host {
    /// Changes nothing. Where the op's `anchor` or `overlay` refuses, there is just nothing to show.
    pub fn guide(
        &self,
        name: &str,
        terrain: &Terrain,
        params: &Params,
        with_overlay: bool,
    ) -> Result<Guide, Failure> {
        self.job(|| {
            let (lua, op) = (&self.lua, self.vm.op(name)?);
            let params = param::complete(&op.info.params, params).map_err(Failure::error)?;
            self.vm.allow_files(&op.info, &params);
            let ask = |function: &Option<Function>| -> Result<mlua::MultiValue, Failure> {
                let Some(function) = function else { return Ok(Default::default()) };
                self.vm.use_file(lua, &op.info.file)?;
                let ground = lua.create_userdata(Ground::new(terrain.clone()))?;
                let answer =
                    self.vm.sandbox().call(lua, function, (&ground, param_table(lua, &op, &params)?));
                ground.destroy()?;
                answer.or_else(|failure| {
                    if failure.kind == FailureKind::Refused { Ok(Default::default()) } else { Err(failure) }
                })
            };
            let read = || -> Result<Guide, Failure> {
                let (point, direction): (Option<Point>, Option<Point>) =
                    lua.unpack_multi(ask(&op.anchor)?)?;
                let direction =
                    direction.and_then(|direction| direction.0.try_normalize()).unwrap_or(DVec3::Z);
                let anchor = point.filter(|point| point.0.is_finite()).map(|point| (point.0, direction));
                let mut guide = Guide { anchor, ..Guide::default() };
                let parts: Option<Vec<Table>> =
                    lua.unpack_multi(ask(&op.overlay.clone().filter(|_| with_overlay))?)?;
                parts.iter().flatten().try_for_each(|part| guide.add(terrain, part))?;
                Ok(guide)
            };
            read().map_err(|failure| failure.or_at(&op.info.file, None))
        })
    }
}

impl Guide {
    fn add(&mut self, terrain: &Terrain, part: &Table) -> mlua::Result<()> {
        let fields = Fields::new(
            part,
            &["patch", "from", "to", "extra", "points", "handle", "params", "lattice", "weights", "color"],
        )?;
        let extra = fields.toggle("extra")?.unwrap_or_default();
        if let (Some(patch), Some(from), Some(to)) =
            (fields.get::<Whole>("patch")?, fields.get::<[f64; 2]>("from")?, fields.get::<[f64; 2]>("to")?)
        {
            let net = terrain.shape().net(patch.id(terrain)?);
            let places = (0..=LINE_STEPS)
                .map(|step| glam::DVec2::from(from).lerp(to.into(), f64::from(step) / f64::from(LINE_STEPS)));
            self.lines.push(GuideLine { points: places.map(|at| net.point(at.x, at.y)).collect(), extra });
            self.is_preview = true;
        } else if let Some(points) = fields.get::<Vec<Point>>("points")? {
            self.lines.extend(
                (points.len() > 1)
                    .then(|| GuideLine { points: points.iter().map(|point| point.0).collect(), extra }),
            );
        } else if let Some(Point(at)) = fields.get("handle")? {
            self.handles.push(GuideHandle { at, params: fields.get("params")?.unwrap_or_default() });
        } else if let (Some(points), Some(weights)) =
            (fields.get::<UserDataRef<Points>>("lattice")?, fields.get("weights")?)
        {
            let color = fields.get::<Point>("color")?.map_or(DVec3::X, |color| color.0).as_vec3().into();
            self.tints.push(Arc::new(Tint::new(&points.0, &items(weights, points.0.count())?, color)));
        } else {
            return fail(
                "a part of an overlay is { patch, from, to }, { points }, { handle, params } or { lattice, weights }",
            );
        }
        Ok(())
    }
}

impl Tint {
    fn new(lattice: &Lattice, weights: &[f64], color: [f32; 3]) -> Self {
        let ground = lattice.ground();
        let origin = ground.first().map_or(DVec3::ZERO, |first| first.round());
        let tinted = lattice
            .tiles()
            .filter(|(_, corners)| corners.iter().any(|&corner| weights[corner as usize] > 0.0));
        Self {
            color,
            origin,
            positions: ground.iter().map(|point| (*point - origin).as_vec3().into()).collect(),
            weights: weights
                .iter()
                .map(|&weight| if weight > 0.0 { weight.min(1.0) as f32 } else { 0.0 })
                .collect(),
            indices: tinted.flat_map(|(_, [a, b, c, d])| [a, b, c, a, c, d]).collect(),
        }
    }
}
