//! Named lines over the ground, for roads, rivers, tunnels and masks.

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::DVec3;

use super::check::check_name;
use super::{Attribute, MAX_COORDINATE, Refusal, Terrain};
use crate::refuse;

pub const MAX_CURVES: usize = 4096;
pub const MAX_CURVE_POINTS: usize = 10_000;

#[derive(Clone, Debug, PartialEq)]
pub struct Curve {
    pub name: String,
    pub points: Vec<CurvePoint>,
    /// What ops keep with it, such as the settings of the road that follows it.
    pub data: BTreeMap<String, Attribute>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct CurvePoint {
    pub position: DVec3,
    pub width: f64,
    /// It stays on the ground as that changes. Its height only says which of several sheets.
    pub grounded: bool,
}

impl Terrain {
    /// The one that was set last comes last.
    pub fn curves(&self) -> &[Arc<Curve>] {
        &self.curves
    }

    pub fn curve(&self, name: &str) -> Option<&Curve> {
        self.curves.iter().map(Arc::as_ref).find(|curve| curve.name == name)
    }

    /// In place of any with its name.
    pub fn set_curve(&mut self, curve: Curve) -> Result<(), Refusal> {
        let name = &curve.name;
        check_name("curve", name)?;
        if !(1..=MAX_CURVE_POINTS).contains(&curve.points.len()) {
            refuse!(
                "curve '{name}' would have {} points, and a curve has 1 to {MAX_CURVE_POINTS}",
                curve.points.len()
            );
        }
        for (number, point) in (1..).zip(&curve.points) {
            if !point.position.abs().cmple(DVec3::splat(MAX_COORDINATE)).all() {
                refuse!("point {number} of curve '{name}' must lie within {} km", MAX_COORDINATE / 1000.0);
            }
            if !(f64::MIN_POSITIVE..=MAX_COORDINATE).contains(&point.width) {
                refuse!("point {number} of curve '{name}' must have a width above 0, not {}", point.width);
            }
        }
        if let Some((key, _)) = curve.data.iter().find(|(_, value)| !value.is_finite()) {
            refuse!("'{key}' of curve '{name}' cannot hold a number that is not finite");
        }
        if self.curves.len() >= MAX_CURVES && self.curve(name).is_none() {
            refuse!("a terrain holds at most {MAX_CURVES} curves");
        }
        self.remove_curve(name);
        Arc::make_mut(&mut self.curves).push(Arc::new(curve));
        Ok(())
    }

    pub fn remove_curve(&mut self, name: &str) {
        Arc::make_mut(&mut self.curves).retain(|curve| curve.name != name);
    }
}
