//! The viewpoint. It is kept in f64, and only what is relative to the eye ever becomes f32.

use egui::{Pos2, Rect, Vec2};
use glam::{DMat4, DVec3, DVec4};

use crate::bounds::Bounds;
use crate::script::ParamValue;
use crate::sort::{Lens, Projection};
use crate::surface::Ray;
use crate::terrain::{Attribute, Object};

const USUAL_FOV: f64 = 40.0;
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
    /// From top to bottom, in degrees.
    fov: f64,
    /// Where on the screen it draws.
    pub rect: Rect,
    /// With no perspective, all is drawn as large as what is `focus` away.
    is_flat: bool,
    /// It is flat only for as long as it looks along an axis.
    is_snapped: bool,
    /// How far the world reaches from the eye. A flat view also shows what is behind that.
    pub reach: f64,
    pub cut: Option<Cut>,
}

/// A plane. What lies beyond it, the way that its normal points, is neither drawn nor picked.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Cut {
    pub normal: DVec3,
    pub offset: f64,
}

impl Cut {
    /// Positive where it is cut away.
    pub fn beyond(self, point: DVec3) -> f64 {
        self.normal.dot(point) - self.offset
    }
}

/// A camera as a document or a param has it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Pose {
    eye: DVec3,
    target: DVec3,
    up: DVec3,
    projection: Projection,
}

impl Pose {
    pub fn of(view: &Object) -> Option<Self> {
        let vector = |name: &str| {
            if let Attribute::Vector(vector) = view.data.get(name)? { Some(*vector) } else { None }
        };
        let projection = match (view.data.get("span"), view.data.get("fov")) {
            (Some(&Attribute::Number(span)), _) => Projection::Flat(span),
            (_, Some(&Attribute::Number(fov))) => Projection::Perspective(fov),
            _ => Projection::Perspective(Lens::DEFAULT_FOV),
        };
        let pose = Self {
            eye: view.position,
            target: vector("target")?,
            up: vector("up").unwrap_or(DVec3::Z),
            projection,
        };
        (view.kind == "view" && pose.eye != pose.target).then_some(pose)
    }
}

/// As `drumlin.camera` reads it.
impl std::fmt::Display for Pose {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        // To a ten thousandth of the distance that it looks, or better.
        let steps = 10f64.powf(4.0 - self.eye.distance(self.target).log10().floor()).max(1.0);
        let text =
            |point: DVec3, steps: f64| ParamValue::Vector((point * steps).round() / steps + 0.0).to_string();
        write!(out, "eye={} target={}", text(self.eye, steps), text(self.target, steps))?;
        if self.up.z < 0.05 {
            write!(out, " up={}", text(self.up, 1e4))?;
        }
        match self.projection {
            Projection::Perspective(fov) => write!(out, " fov={}", fov as f32),
            Projection::Flat(span) => write!(out, " span={}", span as f32),
        }
    }
}

impl Default for Camera {
    fn default() -> Self {
        let rect = Rect::from_min_size(Pos2::ZERO, Vec2::splat(1.0));
        Self {
            eye: DVec3::new(0.0, -200.0, 150.0),
            yaw: 0.35,
            pitch: 0.5,
            focus: 250.0,
            fov: USUAL_FOV,
            rect,
            is_flat: false,
            is_snapped: false,
            reach: 0.0,
            cut: None,
        }
    }
}

impl Camera {
    /// Right, up and forward.
    pub fn axes(&self) -> [DVec3; 3] {
        let right = DVec3::new(self.yaw.cos(), self.yaw.sin(), 0.0);
        let forward = DVec3::Z.cross(right) * self.pitch.cos() - DVec3::Z * self.pitch.sin();
        [right, right.cross(forward), forward]
    }

    fn slope(&self) -> f64 {
        (self.fov.to_radians() / 2.0).tan()
    }

    pub fn pose(&self) -> Pose {
        let [_, up, forward] = self.axes();
        let (eye, projection) = match self.is_flat {
            true => (self.eye - forward * self.reach, Projection::Flat(2.0 * self.slope() * self.focus)),
            false => (self.eye, Projection::Perspective(self.fov)),
        };
        Pose { eye, target: self.eye + forward * self.focus, up, projection }
    }

    /// It cannot roll.
    pub fn take_up(&mut self, Pose { eye, target, up, projection }: Pose) {
        let forward = (target - eye).normalize();
        let right = forward.cross(if forward.z.abs() < 0.9999 { DVec3::Z } else { up });
        (self.yaw, self.pitch, self.is_snapped) = (right.y.atan2(right.x), -forward.z.asin(), false);
        (self.is_flat, self.fov) = match projection {
            Projection::Perspective(fov) => (false, fov.clamp(1.0, 170.0)),
            Projection::Flat(_) => (true, USUAL_FOV),
        };
        self.focus = if let Projection::Flat(span) = projection {
            span / 2.0 / self.slope()
        } else {
            eye.distance(target)
        };
        self.focus = self.focus.clamp(NEAREST, FURTHEST / 4.0);
        self.eye = if self.is_flat { target - forward * self.focus } else { eye };
    }

    pub fn lens(&self) -> Lens {
        let (Pose { eye, up, projection, .. }, size) = (self.pose(), self.rect.size().ceil());
        let lens = Lens::new(eye, self.axes()[2], up, projection, [size.x as u32, size.y as u32].into());
        let mut lens = lens.expect("its forward axis is a unit vector");
        lens.near = 0.002 * self.focus;
        lens
    }

    /// The metres that one point of the screen spans at a distance of one metre.
    pub fn point_angle(&self) -> f64 {
        2.0 * self.slope() / f64::from(self.rect.height())
    }

    pub fn metres_per_point(&self, at: DVec3) -> f64 {
        self.point_angle() * if self.is_flat { self.focus } else { self.axes()[2].dot(at - self.eye) }
    }

    pub fn is_flat(&self) -> bool {
        self.is_flat
    }

    /// The ray that ends at a point.
    pub fn ray_to(&self, point: DVec3) -> Ray {
        let forward = self.axes()[2];
        if self.is_flat {
            Ray { origin: point - forward * (forward.dot(point - self.eye) + self.reach), direction: forward }
        } else {
            Ray { origin: self.eye, direction: (point - self.eye).normalize_or(forward) }
        }
    }

    /// What a flat view pulls marks along, to bring them before the ground. Zero in perspective.
    pub fn flat_depth(&self) -> DVec3 {
        self.axes()[2] * if self.is_flat { self.focus } else { 0.0 }
    }

    /// `held` stays where it is on the screen, and as large.
    pub fn set_flat(&mut self, is_flat: bool, held: DVec3) {
        let depth = self.axes()[2].dot(held - self.eye);
        match (self.is_flat, is_flat) {
            (false, true) => self.focus = depth.max(NEAREST),
            (true, false) => self.eye += self.axes()[2] * (depth - self.focus),
            _ => {}
        }
        (self.is_flat, self.is_snapped) = (is_flat, false);
    }

    /// Looks at `held` from along an axis, with no perspective until it is turned.
    pub fn look_from(&mut self, way: DVec3, held: DVec3) {
        let is_snapped = self.is_snapped || !self.is_flat;
        self.set_flat(true, held);
        (self.pitch, self.yaw, self.is_snapped) =
            (way.z.asin(), if way.z == 0.0 { way.x.atan2(-way.y) } else { 0.0 }, is_snapped);
        self.eye = held + way * self.focus;
    }

    /// At this place, looking level.
    pub fn stand(&mut self, eye: DVec3) {
        (self.eye, self.pitch, self.focus, self.is_flat) = (eye, 0.03, 25.0, false);
    }

    /// About the eye.
    pub fn turn(&mut self, drag: Vec2) {
        const RADIANS_A_POINT: f64 = 0.006;
        self.yaw -= f64::from(drag.x) * RADIANS_A_POINT;
        self.pitch = (self.pitch + f64::from(drag.y) * RADIANS_A_POINT)
            .clamp(-std::f64::consts::FRAC_PI_2, std::f64::consts::FRAC_PI_2);
    }

    pub fn ray(&self, at: Pos2) -> Ray {
        let ([right, up, forward], offset) = (self.axes(), at - self.rect.center());
        let sideways = (right * f64::from(offset.x) - up * f64::from(offset.y)) * self.point_angle();
        self.ray_to(self.eye + (forward + sideways) * self.focus)
    }

    /// `None` behind the eye.
    pub fn project(&self, point: DVec3) -> Option<Pos2> {
        let [x, y, depth] = self.axes().map(|axis| axis.dot(point - self.eye));
        let scale = 1.0 / self.metres_per_point(point);
        (depth > 0.0 || self.is_flat)
            .then(|| self.rect.center() + Vec2::new((x * scale) as f32, (-y * scale) as f32))
    }

    /// A test of whether a box can show inside a part of the screen.
    pub fn frustum(&self, part: Rect) -> impl Fn(Bounds) -> bool + use<> {
        let rays = [part.left_top(), part.right_top(), part.right_bottom(), part.left_bottom()]
            .map(|corner| self.ray(corner));
        let inward: [DVec3; 4] = std::array::from_fn(|side| {
            let (ray, next) = (rays[side], rays[(side + 1) % 4]);
            ray.direction.cross(next.origin - ray.origin + next.direction)
        });
        move |bounds| {
            inward.iter().zip(rays).all(|(normal, ray)| {
                normal.dot(bounds.center() - ray.origin) + normal.abs().dot(bounds.size() / 2.0) >= 0.0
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
        if self.is_flat {
            let [x, y, z] = [
                right / (self.slope() * aspect * self.focus),
                up / (self.slope() * self.focus),
                forward / far,
            ]
            .map(|row| row.extend(0.0));
            return DMat4::from_cols(x, y, z, DVec4::W).transpose();
        }
        let depth: DVec4 = (forward * (far + near)).extend(-2.0 * far * near) / (far - near);
        DMat4::from_cols(
            (right / (self.slope() * aspect)).extend(0.0),
            (up / self.slope()).extend(0.0),
            depth,
            forward.extend(0.0),
        )
        .transpose()
    }

    /// The point under the pointer when there is no ground there.
    pub fn point_in_the_air(&self, at: Pos2) -> DVec3 {
        let ray = self.ray(at);
        ray.origin + ray.direction * (self.focus + if self.is_flat { self.reach } else { 0.0 })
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
        self.fov = USUAL_FOV;
        let ([right, up, forward], aspect) = (self.axes(), f64::from(self.rect.aspect_ratio()));
        let needed = |corner: DVec3| {
            let offset = corner - bounds.center();
            1.04 * (offset.dot(right).abs() / aspect).max(offset.dot(up).abs()) / self.slope()
                - if self.is_flat { 0.0 } else { offset.dot(forward) }
        };
        self.focus = bounds.corners().map(needed).into_iter().fold(NEAREST, f64::max);
        self.eye = bounds.center() - forward * self.focus;
    }

    /// `pivot` stays where it is on the screen.
    pub fn orbit(&mut self, pivot: DVec3, drag: Vec2) {
        if self.is_snapped {
            self.set_flat(false, pivot);
        }
        let seen = self.axes().map(|axis| axis.dot(pivot - self.eye));
        self.turn(drag);
        self.eye = pivot - self.axes().into_iter().zip(seen).map(|(axis, along)| axis * along).sum::<DVec3>();
        if !self.is_flat {
            self.focus = self.eye.distance(pivot).max(NEAREST);
        }
    }

    /// `held` stays under the pointer.
    pub fn pan(&mut self, held: DVec3, drag: Vec2) {
        let [right, up, _] = self.axes();
        self.eye += (up * f64::from(drag.y) - right * f64::from(drag.x)) * self.metres_per_point(held);
    }

    /// Multiplies the distance to `target`, which stays under the pointer.
    pub fn zoom(&mut self, target: DVec3, factor: f64) {
        if self.is_flat {
            let (forward, focus) = (self.axes()[2], (self.focus * factor).clamp(NEAREST, FURTHEST / 4.0));
            self.eye =
                target + (self.eye - target).reject_from(forward) * (focus / self.focus) - forward * focus;
            self.focus = focus;
        } else if let Some(back) = (self.eye - target).try_normalize() {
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
        [false, true].into_iter().for_each(keeps_to_the_pointer);
    }

    fn keeps_to_the_pointer(is_flat: bool) {
        let mut camera = Camera {
            is_flat,
            reach: 900.0,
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
