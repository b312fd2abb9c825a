//! The viewpoint. It is kept in f64, and only what is relative to the eye ever becomes f32.

use egui::{Pos2, Rect, Vec2};
use glam::{DMat4, DVec3, DVec4};

use crate::bounds::Bounds;
use crate::surface::Ray;

/// The tangent of half the vertical field of view, which is 40 degrees.
const SLOPE: f64 = 0.364;
const NEAREST: f64 = 0.02;
const FURTHEST: f64 = 1e8;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Camera {
    pub eye: DVec3,
    /// Radians anticlockwise from north, and down from level.
    yaw: f64,
    pitch: f64,
    /// How far off the thing of interest is, for when the pointer is over nothing.
    focus: f64,
    /// Where on the screen it draws.
    pub rect: Rect,
}

impl Default for Camera {
    fn default() -> Self {
        let rect = Rect::from_min_size(Pos2::ZERO, Vec2::splat(1.0));
        Self { eye: DVec3::new(0.0, -200.0, 150.0), yaw: 0.35, pitch: 0.5, focus: 250.0, rect }
    }
}

impl Camera {
    /// Right, up and forward.
    pub fn axes(&self) -> [DVec3; 3] {
        let right = DVec3::new(self.yaw.cos(), self.yaw.sin(), 0.0);
        let forward = DVec3::Z.cross(right) * self.pitch.cos() - DVec3::Z * self.pitch.sin();
        [right, right.cross(forward), forward]
    }

    /// The metres that one point of the screen spans at a distance of one metre.
    pub fn point_angle(&self) -> f64 {
        2.0 * SLOPE / f64::from(self.rect.height())
    }

    pub fn ray(&self, at: Pos2) -> Ray {
        let ([right, up, forward], offset) = (self.axes(), at - self.rect.center());
        let sideways = (right * f64::from(offset.x) - up * f64::from(offset.y)) * self.point_angle();
        Ray { origin: self.eye, direction: (forward + sideways).normalize() }
    }

    /// `None` behind the eye.
    pub fn project(&self, point: DVec3) -> Option<Pos2> {
        let [x, y, depth] = self.axes().map(|axis| axis.dot(point - self.eye));
        let scale = 1.0 / (depth * self.point_angle());
        (depth > 0.0).then(|| self.rect.center() + Vec2::new((x * scale) as f32, (-y * scale) as f32))
    }

    /// A test of whether a box can show inside a part of the screen.
    pub fn frustum(&self, part: Rect) -> impl Fn(Bounds) -> bool + use<> {
        let rays = [part.left_top(), part.right_top(), part.right_bottom(), part.left_bottom()]
            .map(|corner| self.ray(corner).direction);
        let (eye, inward): (_, [DVec3; 4]) =
            (self.eye, std::array::from_fn(|side| rays[side].cross(rays[(side + 1) % 4])));
        move |bounds| {
            inward.iter().all(|normal| {
                normal.dot(bounds.center() - eye) + normal.abs().dot(bounds.size() / 2.0) >= 0.0
            })
        }
    }

    /// From positions relative to the eye to clip space, with room for all of `world`.
    pub fn clip_matrix(&self, world: Bounds) -> DMat4 {
        let near = (0.004 * self.focus).max(0.5 * world.distance(self.eye)).min(0.5 * self.focus);
        let far = 2.0
            * world
                .corners()
                .iter()
                .map(|corner| corner.distance(self.eye))
                .fold(4.0 * self.focus, f64::max)
                .min(FURTHEST);
        let ([right, up, forward], aspect) = (self.axes(), f64::from(self.rect.aspect_ratio()));
        let depth: DVec4 = (forward * (far + near)).extend(-2.0 * far * near) / (far - near);
        DMat4::from_cols(
            (right / (SLOPE * aspect)).extend(0.0),
            (up / SLOPE).extend(0.0),
            depth,
            forward.extend(0.0),
        )
        .transpose()
    }

    /// The point under the pointer when there is no ground there.
    pub fn point_in_the_air(&self, at: Pos2) -> DVec3 {
        self.eye + self.ray(at).direction * self.focus
    }

    /// Turns to look at ground with this normal. It keeps its heading if that is level.
    pub fn face(&mut self, normal: DVec3) {
        self.pitch = normal.z.asin().clamp(-0.9, 0.9);
        if normal.z.abs() < 0.95 {
            self.yaw = normal.x.atan2(-normal.y);
        }
    }

    pub fn frame(&mut self, bounds: Bounds) {
        if bounds.is_empty() {
            return;
        }
        let ([right, up, forward], aspect) = (self.axes(), f64::from(self.rect.aspect_ratio()));
        let needed = |corner: DVec3| {
            let offset = corner - bounds.center();
            1.04 * (offset.dot(right).abs() / aspect).max(offset.dot(up).abs()) / SLOPE - offset.dot(forward)
        };
        self.focus = bounds.corners().map(needed).into_iter().fold(NEAREST, f64::max);
        self.eye = bounds.center() - forward * self.focus;
    }

    /// `pivot` stays where it is on the screen.
    pub fn orbit(&mut self, pivot: DVec3, drag: Vec2) {
        const RADIANS_A_POINT: f64 = 0.006;
        let seen = self.axes().map(|axis| axis.dot(pivot - self.eye));
        self.yaw -= f64::from(drag.x) * RADIANS_A_POINT;
        self.pitch = (self.pitch + f64::from(drag.y) * RADIANS_A_POINT)
            .clamp(-std::f64::consts::FRAC_PI_2, std::f64::consts::FRAC_PI_2);
        self.eye = pivot - self.axes().into_iter().zip(seen).map(|(axis, along)| axis * along).sum::<DVec3>();
        self.focus = self.eye.distance(pivot).max(NEAREST);
    }

    /// `held` stays under the pointer.
    pub fn pan(&mut self, held: DVec3, drag: Vec2) {
        let [right, up, forward] = self.axes();
        self.eye += (up * f64::from(drag.y) - right * f64::from(drag.x))
            * forward.dot(held - self.eye)
            * self.point_angle();
    }

    /// Multiplies the distance to `target`, which stays under the pointer.
    pub fn zoom(&mut self, target: DVec3, factor: f64) {
        if let Some(back) = (self.eye - target).try_normalize() {
            self.focus = (self.eye.distance(target) * factor).clamp(NEAREST, FURTHEST / 4.0);
            self.eye = target + back * self.focus;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_held_point_keeps_to_the_pointer_far_from_the_origin() {
        let mut camera = Camera {
            rect: Rect::from_min_size(Pos2::new(200.0, 30.0), Vec2::new(800.0, 600.0)),
            ..Camera::default()
        };
        camera.frame(Bounds::around([DVec3::splat(500_000.0), DVec3::splat(500_100.0)]));
        let pointer = Pos2::new(321.0, 456.0);
        let held = camera.point_in_the_air(pointer);
        camera.orbit(held, Vec2::new(50.0, -30.0));
        camera.zoom(held, 0.01);
        assert!(camera.project(held).unwrap().distance(pointer) < 0.01);
        camera.pan(held, Vec2::new(40.0, 7.0));
        assert!(camera.project(held).unwrap().distance(pointer + Vec2::new(40.0, 7.0)) < 0.01);

        let sees = |part: Rect| camera.frustum(part)(Bounds::around([held]));
        assert!(sees(Rect::from_center_size(Pos2::new(361.0, 463.0), Vec2::splat(2.0))));
        assert!(!sees(Rect::from_center_size(pointer, Vec2::splat(2.0))));
    }
}
