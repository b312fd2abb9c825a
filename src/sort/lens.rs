//! From the world to the screen and back.
//!
//! A point on the screen is pixels right, pixels down, and a depth that grows away from the eye and is
//! linear over a plane: metres in a flat view, and minus their inverse in perspective.

use glam::{DAffine3, DMat3, DVec2, DVec3, UVec2, Vec3Swizzles};

use crate::bounds::Bounds;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Projection {
    /// The vertical field of view, in degrees.
    Perspective(f64),
    /// The metres from the top of the picture to its bottom.
    Flat(f64),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Lens {
    pub eye: DVec3,
    pub size: DVec2,
    /// What is nearer than this many metres is clipped.
    pub near: f64,
    /// Its rows are right, down and forward.
    turn: DMat3,
    /// Pixels to a metre: everywhere, or at a depth of one.
    scale: f64,
    is_flat: bool,
}

impl Lens {
    pub const DEFAULT_FOV: f64 = 50.0;
    pub const DEFAULT_NEAR: f64 = 0.05;

    /// `None` if `forward` is no direction. Where `up` lies along it, north is up.
    pub fn new(eye: DVec3, forward: DVec3, up: DVec3, projection: Projection, size: UVec2) -> Option<Self> {
        let (forward, size) = (forward.try_normalize()?, size.as_dvec2());
        let sideways =
            |up: DVec3| Some(forward.cross(up.normalize_or_zero())).filter(|right| right.length() > 1e-9);
        let right = [up, DVec3::Y, DVec3::Z].into_iter().find_map(sideways)?.normalize();
        let (scale, is_flat) = match projection {
            Projection::Perspective(degrees) => (size.y / 2.0 / (degrees.to_radians() / 2.0).tan(), false),
            Projection::Flat(span) => (size.y / span, true),
        };
        let turn = DMat3::from_cols(right, forward.cross(right), forward).transpose();
        Some(Self { eye, size, near: Self::DEFAULT_NEAR, turn, scale, is_flat })
    }

    /// To metres right, down and forward of the eye. The eye is taken off first, so that a world far
    /// from the origin loses nothing.
    pub fn view_of(&self, transform: &DAffine3) -> DAffine3 {
        DAffine3 { matrix3: self.turn * transform.matrix3, translation: self.view(transform.translation) }
    }

    pub fn view(&self, world: DVec3) -> DVec3 {
        self.turn * (world - self.eye)
    }

    /// `view` must not be nearer than the near plane.
    #[inline]
    pub fn screen(&self, view: DVec3) -> DVec3 {
        let (factor, depth) = if self.is_flat { (1.0, view.z) } else { (1.0 / view.z, -1.0 / view.z) };
        (self.size / 2.0 + view.xy() * (self.scale * factor)).extend(depth)
    }

    /// A pixel and a 1, both times what perspective divides by. It holds behind the eye too.
    pub fn homogeneous(&self, view: DVec3) -> DVec3 {
        let weight = if self.is_flat { 1.0 } else { view.z };
        (self.size / 2.0 * weight + view.xy() * self.scale).extend(weight)
    }

    pub fn project(&self, world: DVec3) -> Option<DVec3> {
        Some(self.view(world)).filter(|view| view.z >= self.near).map(|view| self.screen(view))
    }

    pub fn world(&self, screen: DVec3) -> DVec3 {
        let metres = self.metres(screen.z);
        let view = ((screen.xy() - self.size / 2.0) * self.pixel_at(metres)).extend(metres);
        self.eye + self.turn.transpose() * view
    }

    /// How far forward of the eye a depth is.
    #[inline]
    pub fn metres(&self, depth: f64) -> f64 {
        if self.is_flat { depth } else { -1.0 / depth }
    }

    /// The metres that a pixel spans, so far forward.
    #[inline]
    pub fn pixel_at(&self, metres: f64) -> f64 {
        (if self.is_flat { 1.0 } else { metres }) / self.scale
    }

    /// The unit vector along which a point is seen.
    pub fn ray_to(&self, world: DVec3) -> DVec3 {
        if self.is_flat { self.turn.row(2) } else { (world - self.eye).normalize_or(self.turn.row(2)) }
    }

    /// The most depth that a metre along a ray can span, at this depth or beyond it.
    #[inline]
    pub(super) fn most_depth_in_a_metre(&self, depth: f64) -> f64 {
        if self.is_flat { 1.0 } else { depth * depth }
    }

    /// The depth that a metre spans along the ray through a point.
    #[inline]
    pub(super) fn depth_in_a_metre(&self, screen: DVec3) -> f64 {
        if self.is_flat {
            return 1.0;
        }
        screen.z * screen.z / (1.0 + ((screen.xy() - self.size / 2.0) / self.scale).length_squared()).sqrt()
    }

    /// False only if nothing in the box can show.
    pub fn may_see(&self, bounds: Bounds, transform: &DAffine3) -> bool {
        let to_view = self.view_of(transform);
        let beyond = |corner: DVec3| {
            let view = to_view.transform_point3(corner);
            let at = self.homogeneous(view);
            let (low, high) = (at.xy().cmplt(DVec2::ZERO), at.xy().cmpgt(self.size * at.z));
            low.bitmask() | high.bitmask() << 2 | u32::from(view.z < self.near) << 4
        };
        bounds.corners().map(beyond).into_iter().fold(u32::MAX, |all, own| all & own) == 0
    }
}
