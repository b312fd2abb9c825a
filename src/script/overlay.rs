//! What an op's `overlay` draws.

use std::sync::Arc;

use glam::{DVec2, DVec3};
use mlua::{Lua, Table, UserDataRef};

use super::bindings::Points;
use super::buffers::items;
use super::convert::{Fields, Ids, Point, Whole, fail};
use super::{ParamValue, Params, Vm, param};
use crate::sort::Tree;
use crate::surface::Lattice;
use crate::terrain::{Level, NumberSet, Terrain};

const LINE_STEPS: u32 = 8;
const CIRCLE_STEPS: u32 = 96;
const RED: Rgb = [255, 60, 50];

pub type Rgb = [u8; 3];

#[derive(Clone, Debug, Default)]
pub struct Overlay {
    pub lines: Vec<GuideLine>,
    /// Some of the lines lie on patches, and so show what the op would do there.
    pub is_preview: bool,
    pub handles: Vec<GuideHandle>,
    pub tints: Vec<Arc<Tint>>,
    /// Whole patches, by number.
    pub fills: Vec<(NumberSet, Rgb)>,
    pub labels: Vec<GuideLabel>,
    /// Its nodes of `drumlin.scene`.
    pub scene: Arc<Tree>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct GuideLine {
    pub points: Vec<DVec3>,
    /// It was not asked for, but follows from what was.
    pub extra: bool,
    pub color: Option<Rgb>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct GuideLabel {
    pub text: String,
    /// With no place, it stands in a corner of the screen.
    pub at: Option<DVec3>,
    pub color: Option<Rgb>,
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
    pub color: Rgb,
    /// In whole metres. Positions are relative to it.
    pub origin: DVec3,
    pub positions: Vec<[f32; 3]>,
    /// For each position, from 0 to 1.
    pub weights: Vec<f32>,
    pub indices: Vec<u32>,
}

impl Overlay {
    pub(super) fn add(&mut self, lua: &Lua, terrain: &Terrain, part: &Table) -> mlua::Result<()> {
        let fields = Fields::new(
            part,
            &[
                "patch", "from", "to", "extra", "points", "circle", "radius", "patches", "text", "at",
                "handle", "params", "lattice", "weights", "color",
            ],
        )?;
        let extra = fields.toggle("extra")?.unwrap_or_default();
        let color =
            fields.get::<ParamValue>("color")?.map(|color| param::rgb(&color).or_else(fail)).transpose()?;
        let mut line = |points: Vec<DVec3>| {
            let is_drawable = points.len() > 1 && points.iter().all(|point| point.is_finite());
            self.lines.extend(is_drawable.then_some(GuideLine { points, extra, color }))
        };
        if let (Some(patch), Some(from), Some(to)) =
            (fields.get::<Whole>("patch")?, fields.get::<[f64; 2]>("from")?, fields.get::<[f64; 2]>("to")?)
        {
            let net = terrain.shape().net(patch.id(terrain)?);
            let places = (0..=LINE_STEPS)
                .map(|step| DVec2::from(from).lerp(to.into(), f64::from(step) / f64::from(LINE_STEPS)));
            line(places.map(|at| net.point(at.x, at.y)).collect());
            self.is_preview = true;
        } else if let Some(points) = fields.get::<Vec<Point>>("points")? {
            line(points.iter().map(|point| point.0).collect());
        } else if let (Some(Point(center)), Some(radius)) =
            (fields.get("circle")?, fields.get::<f64>("radius")?)
        {
            let on_ground = |step: u32| {
                let way =
                    DVec2::from_angle(std::f64::consts::TAU * f64::from(step) / f64::from(CIRCLE_STEPS));
                let level = center + way.extend(0.0) * radius;
                Vm::of(lua)
                    .ground_under(terrain, level.truncate(), Some(center.z + 2.0 * radius.abs()))
                    .unwrap_or(level)
            };
            line(
                (0..=CIRCLE_STEPS)
                    .filter(|_| center.is_finite() && radius.is_finite())
                    .map(on_ground)
                    .collect(),
            );
        } else if let Some(patches) = fields.get::<Ids>("patches")? {
            self.fills
                .push((patches.numbers(terrain, Level::Patch)?.into_iter().collect(), color.unwrap_or(RED)));
        } else if let Some(text) = fields.get("text")? {
            self.labels.push(GuideLabel { text, at: fields.get::<Point>("at")?.map(|at| at.0), color });
        } else if let Some(Point(at)) = fields.get("handle")? {
            self.handles.push(GuideHandle { at, params: fields.get("params")?.unwrap_or_default() });
        } else if let (Some(points), Some(weights)) =
            (fields.get::<UserDataRef<Points>>("lattice")?, fields.get("weights")?)
        {
            self.tints.push(Arc::new(Tint::new(
                &points.0,
                &items(weights, points.0.count())?,
                color.unwrap_or(RED),
            )));
        } else {
            return fail(
                "a part of an overlay is { points }, { circle, radius }, { patches }, { text, at }, { patch, from, to }, { handle, params }, { lattice, weights } or a node of drumlin.scene",
            );
        }
        Ok(())
    }
}

impl Tint {
    fn new(lattice: &Lattice, weights: &[f64], color: Rgb) -> Self {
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
