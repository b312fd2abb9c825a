//! A brush in the hand: the path that a drag makes, and the ring that shows its reach.

use egui::{Color32, Painter, Pos2, Stroke as Pen};
use glam::{DVec2, DVec3};

use super::camera::Camera;
use super::picking::Picker;
use super::theme;
use crate::bezier::Net;
use crate::script::{GizmoKind, PathPoint, StrokePath};
use crate::terrain::{Id, PatchId};

/// The ground is picked every so many points along the pointer's track, wherever its events fell.
const STEP: f64 = 3.0;
/// A hit this many times further from the last than on ground that faces the eye is over a ridge.
const JUMP: f64 = 25.0;

pub struct Stroke {
    kind: GizmoKind,
    /// A point and a normal. With none, it is drawn on the ground.
    plane: Option<(DVec3, DVec3)>,
    pointer: DVec2,
    /// Along the track, since the last pick.
    travelled: f64,
    runs: Vec<Vec<DVec3>>,
}

fn wide(at: Pos2) -> DVec2 {
    DVec2::new(at.x.into(), at.y.into())
}

impl Stroke {
    /// `picker` has the ground as it is when the stroke begins, here and in every later call.
    pub fn new(kind: GizmoKind, plane: Option<(DVec3, DVec3)>, picker: Picker, at: Pos2) -> Self {
        let mut stroke = Self { kind, plane, pointer: wide(at), travelled: 0.0, runs: vec![Vec::new()] };
        add_hit(&mut stroke.runs, plane, picker, wide(at));
        stroke
    }

    pub fn move_to(&mut self, picker: Picker, at: Pos2) {
        let (from, (direction, length)) = (self.pointer, (wide(at) - self.pointer).normalize_and_length());
        let mut reached = STEP - self.travelled;
        while self.kind != GizmoKind::Pull && reached <= length {
            add_hit(&mut self.runs, self.plane, picker, from + direction * reached);
            reached += STEP;
        }
        (self.pointer, self.travelled) = (wide(at), STEP - (reached - length));
    }

    /// It ends at the pointer.
    pub fn path(&self, picker: Picker) -> StrokePath {
        let mut runs = self.runs.clone();
        match (self.kind, runs[0].first()) {
            (GizmoKind::Pull, Some(&held)) => {
                let (ray, forward) = (picker.camera.ray(narrow(self.pointer)), picker.camera.axes()[2]);
                runs[0].push(
                    ray.origin
                        + ray.direction * (forward.dot(held - ray.origin) / forward.dot(ray.direction)),
                );
            }
            (GizmoKind::Pull, None) => {}
            _ => add_hit(&mut runs, self.plane, picker, self.pointer),
        }
        runs.retain(|run| !run.is_empty());
        // Millimetres, so that the path reads well as text.
        let point = |point: DVec3| PathPoint::from((point * 1000.0).round() / 1000.0);
        StrokePath(runs.into_iter().map(|run| run.into_iter().map(point).collect()).collect())
    }
}

/// Rounded, so that a straight track gives the same rays however it was cut into events.
fn narrow(at: DVec2) -> Pos2 {
    <[f32; 2]>::from(((at * 8.0).round() / 8.0).as_vec2()).into()
}

/// The pen is lifted where the pointer leaves the ground, or crosses a ridge to ground behind it.
fn add_hit(runs: &mut Vec<Vec<DVec3>>, plane: Option<(DVec3, DVec3)>, picker: Picker, at: DVec2) {
    let (hit, last) = (picker.drawn_on(plane, narrow(at)), runs.last().and_then(|run| run.last().copied()));
    let gap =
        hit.zip(last).map(|(hit, last)| hit.distance(last) / (STEP * picker.camera.metres_per_point(hit)));
    if last.is_some() && gap.is_none_or(|gap| gap > JUMP) {
        runs.push(Vec::new());
    }
    if let (Some(run), Some(hit)) = (runs.last_mut(), hit.filter(|_| gap.is_none_or(|gap| gap > 1e-3))) {
        run.push(hit);
    }
}

pub fn ring_color(is_inverted: bool) -> Color32 {
    if is_inverted { theme::AXES[2] } else { theme::HOVER }
}

/// Where the ground is `radius` from the pointer. The inner ring grows with the hardness.
pub fn paint_ring(
    painter: &Painter,
    picker: Picker,
    center: DVec3,
    [radius, hardness]: [f64; 2],
    is_inverted: bool,
) {
    let color = ring_color(is_inverted);
    let mut lines = Vec::new();
    for (radius, width) in [(radius, 2.0), (radius * hardness, 1.0)].into_iter().filter(|ring| ring.0 > 0.0) {
        let is_crossed = |bounds: crate::bounds::Bounds| {
            bounds.distance(center) <= radius
                && bounds.corners().iter().any(|corner| corner.distance(center) >= radius)
        };
        let terrain = picker.index.terrain();
        let is_shown = |patch: &PatchId| !terrain.is_hidden(patch.element());
        for patch in picker.index.patches_where(is_crossed).into_iter().filter(is_shown) {
            let net = terrain.shape().net(patch).map(|control| control - center);
            trace(&net, radius, &mut |ends, normal| {
                lines.extend(on_screen(picker.camera, center, ends, normal).map(|line| (line, width)))
            });
        }
    }
    for (extra, color) in [(2.0, Color32::from_black_alpha(70)), (0.0, color)] {
        for &((ends, faces_eye), width) in &lines {
            painter.line_segment(
                ends,
                Pen::new(width + extra, color.gamma_multiply(if faces_eye { 1.0 } else { 0.25 })),
            );
        }
    }
    picker.camera.project(center).into_iter().for_each(|at| _ = painter.circle_filled(at, 2.0, color));
}

fn on_screen(
    camera: &Camera,
    center: DVec3,
    [from, to]: [DVec3; 2],
    normal: DVec3,
) -> Option<([Pos2; 2], bool)> {
    Some((
        [camera.project(center + from)?, camera.project(center + to)?],
        normal.dot(camera.ray_to(center + from).direction) < 0.0,
    ))
}

/// Where a patch crosses a sphere about the origin, found by halving it.
fn trace(net: &Net, radius: f64, line: &mut impl FnMut([DVec3; 2], DVec3)) {
    let bounds = net.bounds();
    if bounds.distance(DVec3::ZERO) > radius || net.controls().iter().all(|control| control.length() < radius)
    {
        return;
    }
    let corners = [0, 1, 2, 3].map(|corner| net.corner(corner));
    if bounds.size().max_element() > radius / 6.0 {
        let length = |net: &Net| {
            net.0
                .iter()
                .flat_map(|row| row.windows(2))
                .map(|pair| pair[0].distance_squared(pair[1]))
                .sum::<f64>()
        };
        let halves =
            if length(net) > length(&net.transposed()) { net.halves_along_t() } else { net.halves_along_s() };
        return halves.iter().for_each(|half| trace(half, radius, line));
    }
    let crossing = |side: usize| {
        let (from, to) = (corners[side], corners[(side + 1) % 4]);
        let (a, b) = (from.length() - radius, to.length() - radius);
        ((a < 0.0) != (b < 0.0)).then(|| from.lerp(to, a / (a - b)))
    };
    let crossings: smallvec::SmallVec<[DVec3; 4]> = (0..4).filter_map(crossing).collect();
    crossings
        .as_chunks()
        .0
        .iter()
        .for_each(|&ends| line(ends, (corners[2] - corners[0]).cross(corners[3] - corners[1])));
}
