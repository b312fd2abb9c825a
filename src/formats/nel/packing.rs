//! The grid of 16-bit steps on which a zone stores its points.

use glam::{DVec3, I16Vec3, Vec3};

use super::file::POINT_PLACES;
use crate::bezier::Net;
use crate::bounds::Bounds;

/// The engine's noise can lift the ground this far out of the box of the controls, in metres.
pub const NOISE_MARGIN: f64 = 1.0;
const MOST_STEPS: f64 = 32760.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Packing {
    pub bias: Vec3,
    pub scale: f32,
}

impl Packing {
    /// Keeps `old` while the points fit it, or else moves it by whole steps, so that points which
    /// did not move keep their places. The scale changes only as a last resort.
    pub fn fitting(bounds: Bounds, old: Option<Self>) -> Self {
        let shifted = old.map(|Self { bias, scale }| {
            let steps = ((bounds.center() - bias.as_dvec3()) / f64::from(scale)).round();
            Self { bias: (bias.as_dvec3() + steps * f64::from(scale)).as_vec3(), scale }
        });
        let fits = |packing: &Self| {
            packing.steps(bounds.min).abs().max(packing.steps(bounds.max).abs()).max_element() <= 32767.0
        };
        old.filter(fits).or(shifted.filter(fits)).unwrap_or_else(|| {
            let (bias, half_size) = stored_box(bounds);
            Self { bias, scale: (f64::from(half_size.max_element()) / MOST_STEPS) as f32 }
        })
    }

    pub fn pack(self, net: &Net) -> [I16Vec3; 16] {
        POINT_PLACES.map(|place| self.steps(net[place]).as_i16vec3())
    }

    pub fn unpack(self, points: &[I16Vec3; 16]) -> Net {
        let mut net = Net::default();
        for (place, point) in POINT_PLACES.into_iter().zip(points) {
            net[place] = point.as_dvec3() * f64::from(self.scale) + self.bias.as_dvec3();
        }
        net
    }

    fn steps(self, point: DVec3) -> DVec3 {
        ((point - self.bias.as_dvec3()) / f64::from(self.scale)).round()
    }
}

/// The centre and half size that a file gives for these controls.
pub fn stored_box(bounds: Bounds) -> (Vec3, Vec3) {
    let center = bounds.center().as_vec3();
    let reach = (bounds.max - center.as_dvec3()).max(center.as_dvec3() - bounds.min);
    (center, (reach + NOISE_MARGIN).as_vec3())
}
