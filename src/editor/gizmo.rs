//! The arrows, planes and rings that set an op's params. They keep their size on the screen.

use std::f64::consts::TAU;

use egui::{Color32, Painter, Pos2, Shape, Stroke, Vec2};
use glam::DVec3;

use super::camera::Camera;
use super::theme;
use crate::script::{GizmoKind, ParamValue};

/// In points.
const SIZE: f64 = 88.0;
const REACH: f32 = 9.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Part {
    Axis(DVec3),
    /// By its normal.
    Plane(DVec3),
    Ring(DVec3),
    Center,
}

#[derive(Clone, Copy)]
pub struct Gizmo {
    pub kind: GizmoKind,
    pub origin: DVec3,
    /// Of one that has a single arrow.
    pub direction: DVec3,
    /// The one part that it has, where its kind has more.
    pub only: Option<Part>,
    /// In points.
    pub size: f64,
}

struct Piece {
    part: Part,
    points: Vec<Pos2>,
    color: Color32,
}

impl Gizmo {
    pub fn new(kind: GizmoKind, origin: DVec3, direction: DVec3) -> Self {
        Self { kind, origin, direction, only: None, size: SIZE }
    }
    pub fn part_at(self, camera: &Camera, at: Pos2) -> Option<Part> {
        let distances = self.pieces(camera).into_iter().map(|piece| (piece.distance(at), piece.part));
        distances
            .filter(|(distance, _)| *distance <= REACH)
            .min_by(|a, b| a.0.total_cmp(&b.0))
            .map(|(_, part)| part)
    }

    pub fn paint(self, painter: &Painter, camera: &Camera, lit: Option<Part>) {
        for Piece { part, points, color } in self.pieces(camera) {
            let color = if lit == Some(part) { theme::HOVER } else { color };
            if let Part::Plane(_) | Part::Center = part {
                painter.add(Shape::convex_polygon(
                    points,
                    color.gamma_multiply(0.45),
                    Stroke::new(1.0, color),
                ));
                continue;
            }
            painter.line(points.clone(), Stroke::new(4.5, Color32::BLACK.gamma_multiply(0.35)));
            painter.line(points.clone(), Stroke::new(2.5, color));
            if let (Part::Axis(_), &[from, tip]) = (part, points.as_slice()) {
                let along = (tip - from).normalized();
                let head = match self.kind {
                    GizmoKind::Scale => [along, along.rot90(), -along, -along.rot90()]
                        .map(|side| tip + (side + side.rot90()) * 5.0)
                        .to_vec(),
                    _ => vec![
                        tip + along * 9.0,
                        tip - along * 7.0 - along.rot90() * 6.0,
                        tip - along * 7.0 + along.rot90() * 6.0,
                    ],
                };
                painter.add(Shape::convex_polygon(head, color, Stroke::NONE));
            }
        }
    }

    /// The metres that one point spans at the gizmo.
    fn scale(self, camera: &Camera) -> f64 {
        camera.metres_per_point(self.origin)
    }

    fn pieces(self, camera: &Camera) -> Vec<Piece> {
        let (length, view) = (self.size * self.scale(camera), camera.ray_to(self.origin).direction);
        let mut pieces = Vec::new();
        let mut add = |part, color, points: &[DVec3]| {
            let points: Option<Vec<Pos2>> =
                points.iter().map(|&point| camera.project(self.origin + point * length)).collect();
            pieces.extend(points.filter(|_| self.only.is_none_or(|only| only == part)).map(|points| Piece {
                part,
                points,
                color,
            }));
        };
        let [right, up, _] = camera.axes();
        let square = [right + up, up - right, -right - up, right - up].map(|corner| corner * 0.07);
        match self.kind {
            GizmoKind::Height if view.dot(self.direction).abs() > 0.98 => {
                add(Part::Axis(self.direction), theme::AXES[2], &[up * 0.2, up])
            }
            GizmoKind::Height => add(
                Part::Axis(self.direction),
                if self.direction.z == 0.0 { theme::ACCENT } else { theme::AXES[2] },
                &[DVec3::ZERO, self.direction],
            ),
            GizmoKind::Scale => add(Part::Center, Color32::WHITE, &square),
            _ => {}
        }
        for (index, (axis, color)) in DVec3::AXES.into_iter().zip(theme::AXES).enumerate() {
            let (a, b, facing) =
                (DVec3::AXES[(index + 1) % 3], DVec3::AXES[(index + 2) % 3], view.dot(axis).abs());
            match self.kind {
                GizmoKind::Rotate => {
                    let ring: Vec<DVec3> = (0..=64)
                        .map(|step| (f64::from(step) * TAU / 64.0).sin_cos())
                        .map(|(sin, cos)| (a * cos + b * sin) * 0.9)
                        .collect();
                    add(Part::Ring(axis), color, &ring);
                }
                GizmoKind::Move | GizmoKind::Scale => {
                    // Seen end on, or edge on, a part cannot be steered.
                    if facing < 0.98 {
                        add(Part::Axis(axis), color, &[axis * 0.2, axis]);
                    }
                    if facing > 0.15 {
                        add(
                            Part::Plane(axis),
                            color,
                            &[(0.3, 0.3), (0.52, 0.3), (0.52, 0.52), (0.3, 0.52)].map(|(u, v)| a * u + b * v),
                        );
                    }
                }
                _ => {}
            }
        }
        pieces
    }
}

impl Piece {
    fn distance(&self, at: Pos2) -> f32 {
        if let Part::Plane(_) | Part::Center = self.part {
            let middle = self.points[0].lerp(self.points[2], 0.5);
            return (middle.distance(at) - 0.3 * self.points[0].distance(self.points[2])).max(0.0);
        }
        let to_segment = |ends: &[Pos2]| {
            let along = ends[1] - ends[0];
            (ends[0] + along * ((at - ends[0]).dot(along) / along.length_sq().max(1e-6)).clamp(0.0, 1.0))
                .distance(at)
        };
        self.points.windows(2).map(to_segment).fold(f32::INFINITY, f32::min)
    }
}

/// A part that is being dragged. The values depend only on where the pointer started and where it
/// is, but for the count of whole turns.
pub struct Grab {
    pub gizmo: Gizmo,
    pub part: Part,
    start: Pos2,
    /// Radians on the screen.
    turned: f64,
}

impl Grab {
    pub fn new(gizmo: Gizmo, part: Part, start: Pos2) -> Self {
        Self { gizmo, part, start, turned: 0.0 }
    }

    /// For the gizmo's params, in order. `None` where the pointer's ray misses the plane.
    pub fn values(&mut self, camera: &Camera, at: Pos2) -> Option<Vec<ParamValue>> {
        let metres = self.gizmo.scale(camera);
        // To the decimal that a point of the screen can still tell apart.
        let steps = 10f64.powi(-metres.log10().floor() as i32);
        let round = |value: f64, steps: f64| (value * steps).round() / steps + 0.0;
        Some(match (self.gizmo.kind, self.part) {
            (_, Part::Ring(axis)) => {
                let center = camera.project(self.gizmo.origin)?;
                let swept = f64::from((self.start - center).angle() - (at - center).angle());
                self.turned = swept + TAU * ((self.turned - swept) / TAU).round();
                let degrees =
                    self.turned.to_degrees() * -axis.dot(camera.ray_to(self.gizmo.origin).direction).signum();
                vec![ParamValue::Number(round(degrees, 2.0)), ParamValue::Vector(axis)]
            }
            (GizmoKind::Scale, part) => {
                let (axes, stretch) = match part {
                    Part::Axis(axis) => (axis, self.shift(camera, at)?.dot(axis) / metres),
                    Part::Plane(normal) => (1.0 - normal, self.shift(camera, at)?.element_sum() / metres),
                    _ => (DVec3::ONE, f64::from((at - self.start).dot(Vec2::new(1.0, -1.0)))),
                };
                let factor = round(1.0 + stretch / SIZE, 100.0).max(0.01);
                vec![ParamValue::Vector(DVec3::select(
                    axes.cmpeq(DVec3::ZERO),
                    DVec3::ONE,
                    DVec3::splat(factor),
                ))]
            }
            (GizmoKind::Height, _) => {
                vec![ParamValue::Number(round(self.shift(camera, at)?.dot(self.gizmo.direction), steps))]
            }
            _ => vec![ParamValue::Vector(self.shift(camera, at)?.map(|value| round(value, steps)))],
        })
    }

    /// How far the pointer has moved along the part, in the world.
    fn shift(&self, camera: &Camera, at: Pos2) -> Option<DVec3> {
        let from_eye = self.gizmo.origin - camera.ray_to(self.gizmo.origin).origin;
        let on_plane = |normal: DVec3, at: Pos2| {
            let ray = camera.ray(at);
            let distance = (self.gizmo.origin - ray.origin).dot(normal) / ray.direction.dot(normal);
            // Towards the horizon the point runs off to infinity.
            (0.0..50.0 * from_eye.length())
                .contains(&distance)
                .then_some(ray.origin + ray.direction * distance)
        };
        let across = |normal: DVec3| Some(on_plane(normal, at)? - on_plane(normal, self.start)?);
        match self.part {
            Part::Axis(axis) if from_eye.normalize_or_zero().dot(axis).abs() > 0.98 => {
                Some(axis * f64::from(self.start.y - at.y) * self.gizmo.scale(camera))
            }
            Part::Axis(axis) => Some(axis * across(from_eye.reject_from(axis))?.dot(axis)),
            Part::Plane(normal) => Some(across(normal)? * (1.0 - normal)),
            _ => None,
        }
    }
}
