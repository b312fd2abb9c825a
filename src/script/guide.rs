//! What an op shows before it is applied: where its gizmo stands, and lines on the ground.

use glam::DVec3;
use mlua::{Function, Table};

use super::bindings::Ground;
use super::call::param_table;
use super::convert::{Fields, Point, Whole, fail};
use super::{Failure, FailureKind, Host, Params, param};
use crate::terrain::Terrain;

const LINE_STEPS: u32 = 8;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Guide {
    /// The gizmo's place, and the direction of one that has a single axis.
    pub anchor: Option<(DVec3, DVec3)>,
    pub lines: Vec<GuideLine>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct GuideLine {
    pub points: Vec<DVec3>,
    /// It was not asked for, but follows from what was.
    pub extra: bool,
}

impl Host {
    /// Changes nothing. Where the op's `anchor` or `overlay` refuses, there is just nothing to show.
    pub fn guide(
        &self,
        name: &str,
        terrain: &Terrain,
        params: &Params,
        with_lines: bool,
    ) -> Result<Guide, Failure> {
        self.job(|| {
            let (lua, op) = (&self.lua, self.vm.op(name)?);
            let params = param::complete(&op.info.params, params).map_err(Failure::error)?;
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
                let lines: Option<Vec<Table>> =
                    lua.unpack_multi(ask(&op.overlay.clone().filter(|_| with_lines))?)?;
                Ok(Guide {
                    anchor: point.filter(|point| point.0.is_finite()).map(|point| (point.0, direction)),
                    lines: lines
                        .iter()
                        .flatten()
                        .map(|line| read_line(terrain, line))
                        .collect::<mlua::Result<_>>()?,
                })
            };
            read().map_err(|failure| failure.or_at(&op.info.file, None))
        })
    }
}

fn read_line(terrain: &Terrain, line: &Table) -> mlua::Result<GuideLine> {
    let fields = Fields::new(line, &["patch", "from", "to", "extra"])?;
    let (Some(patch), Some(from), Some(to)) =
        (fields.get::<Whole>("patch")?, fields.get::<[f64; 2]>("from")?, fields.get::<[f64; 2]>("to")?)
    else {
        return fail("a line of an overlay is { patch = id, from = { s, t }, to = { s, t } }");
    };
    let net = terrain.shape().net(patch.id(terrain)?);
    let places = (0..=LINE_STEPS)
        .map(|step| glam::DVec2::from(from).lerp(to.into(), f64::from(step) / f64::from(LINE_STEPS)));
    Ok(GuideLine {
        points: places.map(|at| net.point(at.x, at.y)).collect(),
        extra: fields.toggle("extra")?.unwrap_or_default(),
    })
}
