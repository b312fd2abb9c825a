//! What is sorted: shapes, lines and labels in their places, and the sort groups that hold them.

use std::sync::Arc;

use glam::{DAffine3, DVec2, DVec3, Vec4};

use super::Shape;
use crate::bounds::Bounds;

/// What every kind of item has.
#[derive(Clone, Debug, PartialEq)]
pub struct Look {
    pub key: Arc<str>,
    /// From 0 to 1, and not premultiplied.
    pub color: Vec4,
    /// The innermost sort group, effect and clickable node that it is in. The last two are the caller's.
    pub group: Option<u32>,
    pub effect: Option<u32>,
    pub click: Option<u32>,
}

impl Look {
    pub fn new(key: &str, color: Vec4) -> Self {
        Self { key: key.into(), color, group: None, effect: None, click: None }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Part {
    pub shape: Arc<Shape>,
    pub transform: DAffine3,
    pub look: Look,
    /// Of two coplanar triangles, the one with the higher goes on top.
    pub layer: i32,
    pub is_two_sided: bool,
    /// Its backs are its fronts.
    pub is_flipped: bool,
    pub is_lit: bool,
    /// An effect may yet remove it or make it translucent, so nothing can be dropped for being behind it.
    pub may_fade: bool,
    /// The caller's number for the ground that it is.
    pub ground: Option<u32>,
}

impl Part {
    pub fn new(shape: Arc<Shape>, look: Look) -> Self {
        let (is_two_sided, is_flipped, is_lit, may_fade) = Default::default();
        let transform = DAffine3::IDENTITY;
        Self { shape, transform, look, layer: 0, is_two_sided, is_flipped, is_lit, may_fade, ground: None }
    }

    #[inline]
    pub fn corners(&self, triangle: u32) -> [DVec3; 3] {
        self.shape.corners(triangle).map(|corner| self.transform.transform_point3(corner))
    }

    /// Whether its fronts run clockwise where it stands.
    pub fn is_reversed(&self) -> bool {
        (self.transform.matrix3.determinant() < 0.0) != self.is_flipped
    }

    /// Of a triangle's own plane, on its front.
    pub fn face_normal(&self, triangle: u32) -> DVec3 {
        let [a, b, c] = self.corners(triangle);
        (b - a).cross(c - a).normalize_or_zero() * if self.is_reversed() { -1.0 } else { 1.0 }
    }

    /// At a triangle's corners, on its front: those that were given, or the face's.
    pub fn normals(&self, triangle: u32) -> [DVec3; 3] {
        let Some(given) = &self.shape.normals else { return [self.face_normal(triangle); 3] };
        let turn = self.transform.matrix3.inverse().transpose() * if self.is_flipped { -1.0 } else { 1.0 };
        given[triangle as usize].map(|normal| (turn * normal.as_dvec3()).normalize_or_zero())
    }
}

crate::named_enum! {
    GroupKind {
        /// It takes one place in its parent's order, unless that would make a cycle.
        General = "general",
        /// The same, and its triangles are not compared with each other.
        Convex = "convex",
        /// It always takes one place.
        Atomic = "atomic",
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Group {
    /// It comes before this one in the list.
    pub parent: Option<u32>,
    pub kind: GroupKind,
    /// Of an atomic group, as a whole.
    pub opacity: f32,
}

crate::named_enum! {
    #[derive(Default)]
    Pass {
        /// Under everything.
        First = "first",
        /// Wherever nothing hides it.
        #[default] Sorted = "sorted",
        /// Over everything.
        Last = "last",
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Lines {
    pub segments: Vec<[DVec3; 2]>,
    pub look: Look,
    /// In pixels, like `lift`.
    pub width: f32,
    /// How far towards the eye it counts as being.
    pub lift: f64,
    pub pass: Pass,
    /// The least and the greatest pixel at which it may show.
    pub clip: Option<[DVec2; 2]>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Label {
    pub text: String,
    pub at: DVec3,
    pub look: Look,
    /// In pixels.
    pub size: f32,
    pub lift: f64,
    pub pass: Pass,
    /// A dot marks its place, and the text stands above that.
    pub has_pin: bool,
}

#[derive(Clone, Debug, Default)]
pub struct Tree {
    /// In the order of their keys, once `sealed`.
    pub parts: Vec<Part>,
    pub groups: Vec<Group>,
    pub lines: Vec<Lines>,
    pub labels: Vec<Label>,
}

impl Tree {
    /// After this, the order in which things were added has no effect.
    pub fn sealed(mut self) -> Arc<Self> {
        self.parts.retain(|part| part.look.color.w > 0.0 && !part.shape.triangles.is_empty());
        self.parts.sort_by(|a, b| a.look.key.cmp(&b.look.key));
        self.lines.sort_by(|a, b| a.look.key.cmp(&b.look.key));
        self.labels.sort_by(|a, b| a.look.key.cmp(&b.look.key));
        Arc::new(self)
    }

    pub fn is_empty(&self) -> bool {
        self.looks().next().is_none()
    }

    /// The other's effects and clicks keep their numbers.
    pub fn append(&mut self, other: &Self) {
        let before = self.groups.len() as u32;
        let shifted = |look: &Look| Look { group: look.group.map(|group| group + before), ..look.clone() };
        self.groups.extend(
            other.groups.iter().map(|own| Group { parent: own.parent.map(|parent| parent + before), ..*own }),
        );
        self.parts.extend(other.parts.iter().map(|own| Part { look: shifted(&own.look), ..own.clone() }));
        self.lines.extend(other.lines.iter().map(|own| Lines { look: shifted(&own.look), ..own.clone() }));
        self.labels.extend(other.labels.iter().map(|own| Label { look: shifted(&own.look), ..own.clone() }));
    }

    /// A group and those round it, innermost first.
    pub fn groups_from(&self, group: Option<u32>) -> impl Iterator<Item = (u32, Group)> {
        let numbers = std::iter::successors(group, |&group| self.groups[group as usize].parent);
        numbers.map(|group| (group, self.groups[group as usize]))
    }

    /// The groups round an item that are translucent as a whole, innermost first.
    pub fn veils(&self, look: &Look) -> impl Iterator<Item = u32> {
        self.groups_from(look.group).filter(|(_, group)| group.opacity < 1.0).map(|(number, _)| number)
    }

    pub fn is_opaque(&self, look: &Look) -> bool {
        look.color.w >= 1.0 && self.veils(look).next().is_none()
    }

    pub fn points(&self) -> impl Iterator<Item = DVec3> {
        let parts = self
            .parts
            .iter()
            .flat_map(|part| part.shape.points.iter().map(|&point| part.transform.transform_point3(point)));
        let lines = self.lines.iter().flat_map(|lines| lines.segments.as_flattened()).copied();
        parts.chain(lines).chain(self.labels.iter().map(|label| label.at))
    }

    /// It may be larger than it need be, where a part is turned.
    pub fn bounds(&self) -> Bounds {
        let parts = self
            .parts
            .iter()
            .flat_map(|part| part.shape.bounds.corners().map(|at| part.transform.transform_point3(at)));
        let lines = self.lines.iter().flat_map(|lines| lines.segments.as_flattened()).copied();
        Bounds::around(parts.chain(lines).chain(self.labels.iter().map(|label| label.at)))
    }

    pub fn looks(&self) -> impl Iterator<Item = &Look> {
        let (parts, lines) =
            (self.parts.iter().map(|part| &part.look), self.lines.iter().map(|lines| &lines.look));
        parts.chain(lines).chain(self.labels.iter().map(|label| &label.look))
    }

    /// The key and the triangle at which the parts from this one on fail to be convex, if they do.
    pub fn dent_from(&self, first: usize) -> Option<(&str, u32)> {
        let parts = &self.parts[first..];
        let shapes: Vec<_> = parts.iter().map(|part| (&*part.shape, part.transform)).collect();
        super::rays::dent(&shapes).map(|(index, triangle)| (&*parts[index].look.key, triangle))
    }
}
