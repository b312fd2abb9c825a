//! Flying through the world, and walking on it at a person's height.

use egui::{Key, Ui};
use glam::DVec3;

use super::camera::Camera;
use crate::surface::{Index, Ray};

pub const KEYS: [Key; 6] = [Key::W, Key::S, Key::D, Key::A, Key::E, Key::Q];
/// In metres.
const EYE_HEIGHT: f64 = 1.7;
const STRIDE: f64 = 0.25;
const BODY: f64 = 0.4;
/// What can be climbed in one stride, which is a slope of 60 degrees.
const RISE: f64 = STRIDE * 1.732;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Gait {
    Fly,
    Walk,
}

pub struct Roaming {
    pub gait: Gait,
    /// Metres a second.
    pub speed: f64,
}

impl Roaming {
    /// A walk starts on the ground that is looked at, and cannot without any.
    pub fn start(gait: Gait, camera: &mut Camera, looked_at: Option<DVec3>) -> Option<Self> {
        let speed = match gait {
            Gait::Fly => looked_at.map_or(50.0, |point| point.distance(camera.eye) / 4.0).max(5.0),
            Gait::Walk => {
                camera.stand(looked_at? + DVec3::Z * EYE_HEIGHT);
                5.0
            }
        };
        camera.set_flat(false, camera.eye);
        Some(Self { gait, speed })
    }

    pub fn step(&self, ui: &Ui, camera: &mut Camera, index: &Index) {
        let (held, modifiers, seconds) =
            ui.input(|input| (KEYS.map(|key| input.key_down(key)), input.modifiers, input.unstable_dt));
        let [ahead, sideways, upwards] = [0, 2, 4].map(|key| f64::from(held[key]) - f64::from(held[key + 1]));
        if !held.contains(&true) || modifiers.command || ui.ctx().text_edit_focused() {
            return;
        }
        ui.ctx().request_repaint();
        // The first frame after an idle time must not be a leap.
        let is_first = KEYS.iter().any(|&key| ui.input(|input| input.num_presses(key) > 0 && seconds > 0.25));
        let distance = self.speed
            * f64::from(if is_first { 0.02 } else { seconds.min(0.25) })
            * if modifiers.shift { 4.0 } else { 1.0 };
        let [right, _, forward] = camera.axes();
        if self.gait == Gait::Fly {
            camera.eye +=
                (forward * ahead + right * sideways + DVec3::Z * upwards).normalize_or_zero() * distance;
        } else if let Some(way) = (DVec3::Z.cross(right) * ahead + right * sideways).try_normalize() {
            let strides = (distance / STRIDE).ceil().min(400.0);
            for _ in 0..strides as u32 {
                camera.eye =
                    walked(index, camera.eye, way, (distance / strides).min(STRIDE)).unwrap_or(camera.eye);
            }
        }
    }

    pub fn help(&self) -> String {
        let rise = if self.gait == Gait::Fly { "   E Q rise and sink" } else { "" };
        format!(
            "W A S D move{rise}   Right-drag looks   Shift runs   Wheel: {:.1} m/s   Escape ends it",
            self.speed
        )
    }
}

/// `None` at a wall, or where the ground ends.
fn walked(index: &Index, eye: DVec3, way: DVec3, distance: f64) -> Option<DVec3> {
    let hit = |origin, direction| index.pick(Ray { origin, direction }, |_| true);
    let is_clear = hit(eye, way).is_none_or(|wall| wall.distance > distance + BODY);
    let ground = hit(eye + way * distance, DVec3::NEG_Z)
        .filter(|ground| is_clear && EYE_HEIGHT - ground.distance <= RISE * distance / STRIDE)?;
    Some(ground.position + DVec3::Z * EYE_HEIGHT)
}
