//! From places on the screen to elements of the terrain.

use egui::{Pos2, Rect, Vec2};
use glam::DVec3;

use super::camera::Camera;
use super::overlay;
use crate::bezier;
use crate::sort::{Label, Look, Part, Pass, Tree};
use crate::surface::{Hit, Index, Ray};
use crate::terrain::{Control, EdgeId, Element, Id, Level, PatchId, Reach, VertexId, sorted};

/// How near, in points, a click must come to a vertex or an edge.
const REACH: f32 = 14.0;

/// What a click can pick at vertex level.
#[derive(Clone, Copy)]
pub struct Filters {
    pub vertices: bool,
    pub handles: bool,
    /// At any level.
    pub objects: bool,
}

impl Default for Filters {
    fn default() -> Self {
        Self { vertices: true, handles: true, objects: true }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Picked {
    Element(Element),
    /// A handle or an interior.
    Control(Control),
}

#[derive(Clone, Copy)]
pub struct Picker<'a> {
    pub camera: &'a Camera,
    pub index: &'a Index,
    pub things: &'a Tree,
    pub filters: Filters,
}

impl<'a> Picker<'a> {
    /// The labels that can be seen, with their places.
    pub fn labels(self) -> impl Iterator<Item = (&'a Label, Pos2)> {
        const MOST: usize = 300;
        let placed =
            self.things.labels.iter().filter_map(move |label| Some((label, self.camera.project(label.at)?)));
        let is_seen = move |(label, _): &(&Label, Pos2)| {
            let ray = self.camera.ray_to(label.at);
            let gap =
                ray.origin.distance(label.at) - (1.0 + label.lift) * self.camera.metres_per_point(label.at);
            let cover = || self.part_hit(ray, |part| part.look.color.w >= 1.0);
            label.pass == Pass::Last
                || self.is_in_sight(label.at)
                    && cover().is_none_or(|(_, point)| point.distance(ray.origin) > gap)
        };
        placed.filter(move |(_, at)| self.camera.rect.contains(*at)).take(MOST).filter(is_seen)
    }

    fn part_hit(self, ray: Ray, accept: impl Fn(&Part) -> bool) -> Option<(&'a Look, DVec3)> {
        let origin = ray.origin + ray.direction * self.skipped(ray);
        let hit = self.things.cast(origin, ray.direction, accept)?;
        Some((&self.things.parts[hit.part].look, origin + ray.direction * hit.distance))
            .filter(|hit| !self.is_cut_away(hit.1))
    }

    /// The nearest part that is opaque or clickable, if the ground does not hide it.
    fn part_at(self, at: Pos2) -> Option<(&'a Look, DVec3)> {
        let ray = self.camera.ray(at);
        let hit = self.part_hit(ray, |part| part.look.click.is_some() || part.look.color.w >= 1.0)?;
        self.first_hit(ray).is_none_or(|ground| ground.distance > hit.1.distance(ray.origin)).then_some(hit)
    }

    /// What a click would call back, and where it would meet that.
    pub fn clickable(self, at: Pos2) -> Option<(&'a Look, DVec3)> {
        let is_near = |from: DVec3, to: DVec3| {
            let (start, end) = (self.camera.project(from)?, self.camera.project(to)?);
            let share = ((at - start).dot(end - start) / start.distance_sq(end).max(1e-6)).clamp(0.0, 1.0);
            Some(from.lerp(to, share.into()))
                .filter(|&point| self.distance(point, at) <= REACH / 2.0 && self.is_in_sight(point))
        };
        let line = || {
            let mut clickable = self.things.lines.iter().filter(|lines| lines.look.click.is_some());
            clickable.find_map(|lines| {
                Some((&lines.look, lines.segments.iter().find_map(|&[from, to]| is_near(from, to))?))
            })
        };
        let label =
            self.labels().find(|(label, own)| label.look.click.is_some() && own.distance(at) <= REACH);
        let found =
            label.map(|(label, _)| (&label.look, label.at)).or_else(line).or_else(|| self.part_at(at));
        found.filter(|(look, _)| self.filters.objects && look.click.is_some())
    }

    /// How far along a ray the cut lies, if the ray starts in what is cut away.
    fn skipped(self, ray: Ray) -> f64 {
        self.camera.cut.map_or(0.0, |cut| {
            (cut.beyond(ray.origin).max(0.0) / -cut.normal.dot(ray.direction)).clamp(0.0, 1e9)
        })
    }
    /// It passes through hidden patches.
    pub fn ground(self, at: Pos2) -> Option<Hit> {
        self.first_hit(self.camera.ray(at))
    }

    /// On a plane, given by a point and a normal, or else on the ground.
    pub fn drawn_on(self, plane: Option<(DVec3, DVec3)>, at: Pos2) -> Option<DVec3> {
        let Some((point, normal)) = plane else { return self.ground(at).map(|hit| hit.position) };
        let ray = self.camera.ray(at);
        let distance = normal.dot(point - ray.origin) / normal.dot(ray.direction);
        // Near the horizon, one pixel would cross the world.
        (distance > 0.0 && normal.dot(ray.direction).abs() > 0.03)
            .then(|| ray.origin + ray.direction * distance)
    }

    /// On the ground, in centimetres, so that it reads well as text.
    pub fn place(self, at: Pos2) -> Option<DVec3> {
        self.ground(at).map(|hit| (hit.position * 100.0).round() / 100.0)
    }

    fn first_hit(self, ray: Ray) -> Option<Hit> {
        self.hit(ray, |patch| !self.index.terrain().is_hidden(patch.element()))
    }

    /// It passes through what is cut away.
    fn hit(self, ray: Ray, accept: impl Fn(PatchId) -> bool) -> Option<Hit> {
        let Some(cut) = self.camera.cut else { return self.index.pick(ray, accept) };
        let skipped = self.skipped(ray);
        let hit = self.index.pick(Ray { origin: ray.origin + ray.direction * skipped, ..ray }, accept)?;
        (cut.beyond(hit.position) < 1e-6).then_some(Hit { distance: hit.distance + skipped, ..hit })
    }

    fn is_cut_away(self, point: DVec3) -> bool {
        self.camera.cut.is_some_and(|cut| cut.beyond(point) > 0.0)
    }

    /// At the current level.
    pub fn click(self, at: Pos2) -> Option<Picked> {
        let (terrain, shape) = (self.index.terrain(), self.index.terrain().shape());
        let level = terrain.workspace.level;
        let element = self.element(level, at).filter(|_| level != Level::Vertex || self.filters.vertices);
        let reach = element
            .filter(|_| level == Level::Vertex)
            .map_or(REACH, |vertex| self.distance(shape.vertex(Id::at(vertex.number as usize)), at));
        let controls = self.controls().map(|control| (self.distance(shape.position(control), at), control));
        let nearer = controls.filter(|(distance, _)| *distance < reach).min_by(|a, b| a.0.total_cmp(&b.0));
        nearer.map(|(_, control)| Picked::Control(control)).or(element.map(Picked::Element))
    }

    /// The side of the patch under the pointer that is nearest to it.
    pub fn edge_of_patch(self, at: Pos2) -> Option<Element> {
        let Hit { patch, s, t, .. } = self.ground(at).filter(|hit| self.is_pickable(hit.patch))?;
        let sides = [s, 1.0 - t, 1.0 - s, t].into_iter().zip(self.index.terrain().patches[patch].edges());
        sides.min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, edge)| edge.element())
    }

    /// Handles are boxed only while vertices are filtered out.
    pub fn in_box(self, rect: Rect) -> Vec<Picked> {
        let (shape, level) = (self.index.terrain().shape(), self.index.terrain().workspace.level);
        if level == Level::Vertex && !self.filters.vertices {
            let inside = |&control: &Control| {
                self.camera.project(shape.position(control)).is_some_and(|point| rect.contains(point))
            };
            return self.controls().filter(inside).map(Picked::Control).collect();
        }
        self.elements_in(level, rect)
            .into_iter()
            .map(|number| Picked::Element(Element { level, number }))
            .collect()
    }

    fn controls(self) -> impl Iterator<Item = Control> {
        let terrain = self.index.terrain();
        overlay::shown_controls(terrain)
            .into_iter()
            .filter(move |&control| self.filters.handles && !terrain.is_derived(control))
    }

    /// What the camera turns about, or moves towards.
    pub fn anchor(self, at: Pos2) -> DVec3 {
        let ground =
            || self.ground(at).or_else(|| self.hit(self.camera.ray(at), |_| true)).map(|hit| hit.position);
        self.part_at(at).map(|hit| hit.1).or_else(ground).unwrap_or_else(|| self.camera.point_in_the_air(at))
    }

    /// The element under the pointer. Vertices and edges must be in sight.
    pub fn element(self, level: Level, at: Pos2) -> Option<Element> {
        let (terrain, shape) = (self.index.terrain(), self.index.terrain().shape());
        let near = || {
            self.patches_near(Rect::from_center_size(at, Vec2::splat(2.0 * REACH)))
                .into_iter()
                .map(|patch| &terrain.patches[patch])
        };
        let hit = || self.ground(at).map(|hit| hit.patch).filter(|&patch| self.is_pickable(patch));
        let number = match level {
            Level::Patch => hit().map(Id::number),
            Level::Zone => hit().map(|patch| terrain.patches[patch].zone().number()),
            Level::Vertex => {
                let vertices = sorted(near().flat_map(|patch| patch.vertices()));
                self.nearest_in_sight(
                    at,
                    vertices.into_iter().map(|vertex| (vertex.number(), shape.vertex(vertex))),
                )
            }
            Level::Edge => {
                let edges = sorted(near().flat_map(|patch| patch.edges()));
                self.nearest_in_sight(
                    at,
                    edges.into_iter().map(|edge| (edge.number(), self.nearest_on(edge, at))),
                )
            }
        };
        number.map(|number| Element { level, number })
    }

    /// All in a part of the screen, also what other ground hides. A patch counts by its centre.
    fn elements_in(self, level: Level, rect: Rect) -> Vec<u32> {
        let (terrain, mut patches) = (self.index.terrain(), self.patches_near(rect));
        let inside = |point: DVec3| {
            !self.is_cut_away(point) && self.camera.project(point).is_some_and(|point| rect.contains(point))
        };
        if matches!(level, Level::Patch | Level::Zone) {
            patches.retain(|&patch| inside(terrain.shape().net(patch).point(0.5, 0.5)));
            let patches: Vec<u32> = patches.into_iter().map(Id::number).collect();
            return terrain.convert(Level::Patch, &patches, level, Reach::Touching);
        }
        let vertices: Vec<VertexId> =
            sorted(patches.into_iter().flat_map(|patch| terrain.patches[patch].vertices()));
        let vertices: Vec<u32> = vertices
            .into_iter()
            .filter(|&vertex| inside(terrain.shape().vertex(vertex)))
            .map(Id::number)
            .collect();
        terrain.convert(Level::Vertex, &vertices, level, Reach::Enclosed)
    }

    fn is_pickable(self, patch: PatchId) -> bool {
        self.index.terrain().patch_lock(patch).is_none() && !self.index.terrain().is_hidden(patch.element())
    }

    fn patches_near(self, rect: Rect) -> Vec<PatchId> {
        let mut patches = self.index.patches_where(self.camera.frustum(rect.expand(0.5)));
        patches.retain(|&patch| self.is_pickable(patch));
        patches
    }

    fn distance(self, point: DVec3, at: Pos2) -> f32 {
        self.camera.project(point).map_or(f32::INFINITY, |point| point.distance(at))
    }

    /// The point of an edge that looks nearest to the pointer.
    fn nearest_on(self, edge: EdgeId, at: Pos2) -> DVec3 {
        let curve = self.index.terrain().shape().curve(edge);
        let narrow = |middle: f64, reach: f64| {
            let tries = (-8..=8).map(|step| (middle + reach * f64::from(step) / 8.0).clamp(0.0, 1.0));
            let scored = tries.map(|u| (self.distance(bezier::point(curve, u), at), u));
            scored.min_by(|a, b| a.0.total_cmp(&b.0)).map_or(middle, |best| best.1)
        };
        bezier::point(curve, [0.5, 0.0625, 0.008].into_iter().fold(0.5, narrow))
    }

    fn nearest_in_sight<T: Copy>(self, at: Pos2, points: impl Iterator<Item = (T, DVec3)>) -> Option<T> {
        let mut near: Vec<(f32, T, DVec3)> = points
            .map(|(item, point)| (self.distance(point, at), item, point))
            .filter(|entry| entry.0 <= REACH)
            .collect();
        near.sort_by(|a, b| a.0.total_cmp(&b.0));
        near.into_iter().find(|entry| self.is_in_sight(entry.2)).map(|entry| entry.1)
    }

    fn is_in_sight(self, point: DVec3) -> bool {
        let ray = self.camera.ray_to(point);
        let slack = 0.01 * self.camera.metres_per_point(point) / self.camera.point_angle();
        !self.is_cut_away(point)
            && self.first_hit(ray).is_none_or(|hit| hit.distance > ray.origin.distance(point) - slack)
    }
}
