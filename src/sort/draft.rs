//! A sorted picture that effects can still change. Its lines are whole, since what hides them is not
//! known until then.

use std::sync::Arc;

use glam::{DVec2, DVec3, Vec3};

use super::outline::{CUT, Corner, Outline, area, keep};
use super::{Label, Lens, Lines, Look, Part, Sorted, Tree};

#[derive(Clone, Debug, PartialEq)]
pub struct Polygon {
    pub look: Look,
    pub outline: Outline,
    /// The part and the triangle that it is of. One that an effect made may have none.
    pub source: Option<[u32; 2]>,
    pub is_back: bool,
    /// With none, it is flat.
    pub texture: Option<Texture>,
}

/// How a polygon's colour varies.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Texture {
    /// As it was before any effect.
    pub mean: Vec3,
    /// How much of the variation round that the effects have left.
    pub contrast: Vec3,
}

/// What lies across a side of a polygon.
pub enum Side {
    /// The side was made by splitting or clipping.
    Cut,
    Open,
    Joined {
        triangle: u32,
        /// The cosine of the angle between the two.
        flatness: f64,
        /// The surface turns away from the eye there.
        is_fold: bool,
        /// The polygon across it has this side too, and is the one to draw it.
        is_repeat: bool,
    },
}

pub struct Draft {
    pub tree: Arc<Tree>,
    pub lens: Lens,
    pub epsilon: f64,
    /// Far to near.
    pub polygons: Vec<Polygon>,
    pub lines: Vec<Lines>,
    pub labels: Vec<Label>,
}

impl From<&Sorted> for Draft {
    fn from(sorted: &Sorted) -> Self {
        let tree = sorted.tree.clone();
        let polygons = sorted.pieces().map(|piece| Polygon {
            look: tree.parts[piece.part as usize].look.clone(),
            outline: piece.outline,
            source: Some([piece.part, piece.triangle]),
            is_back: piece.is_back,
            texture: None,
        });
        let (polygons, lines, labels) = (polygons.collect(), tree.lines.clone(), tree.labels.clone());
        Self { lens: sorted.lens, epsilon: sorted.options.epsilon, polygons, lines, labels, tree }
    }
}

impl Polygon {
    pub fn part<'a>(&self, tree: &'a Tree) -> Option<(&'a Part, u32)> {
        self.source.map(|[part, triangle]| (&tree.parts[part as usize], triangle))
    }

    /// On the side that is seen.
    pub fn normal(&self, tree: &Tree, lens: &Lens) -> DVec3 {
        let given = |(part, triangle): (&Part, u32)| part.normals(triangle).into_iter().sum::<DVec3>();
        let own = || {
            let [a, b, c] = [0, 1, 2].map(|corner| lens.world(self.outline[corner].at));
            (c - a).cross(b - a)
        };
        self.part(tree).map_or_else(own, given).normalize_or_zero() * if self.is_back { -1.0 } else { 1.0 }
    }

    /// Of the side that starts at a corner.
    pub fn side(&self, corner: &Corner, tree: &Tree, lens: &Lens) -> Side {
        let Some((part, own)) = self.part(tree).filter(|_| corner.side != CUT) else { return Side::Cut };
        let Some(triangle) = part.shape.neighbour(own, corner.side) else {
            return if part.shape.is_on_rim(own, corner.side.into()) { Side::Open } else { Side::Cut };
        };
        let (theirs, ray) = (part.face_normal(triangle), lens.ray_to(lens.world(corner.at)));
        let ours = part.face_normal(own);
        let is_merged = part.shape.merged_rim.is_some();
        let is_askew = |face: DVec3, triangle| face.dot(part.normals(triangle)[0]) < 0.3;
        if is_merged && (is_askew(ours, own) || is_askew(theirs, triangle)) {
            return Side::Cut;
        }
        let flatness = if theirs == DVec3::ZERO || is_merged { 1.0 } else { theirs.dot(ours) };
        let away = theirs.dot(ray) * if self.is_back { -1.0 } else { 1.0 };
        let is_fold = theirs != DVec3::ZERO && away > -1e-9;
        Side::Joined {
            triangle,
            flatness,
            is_fold,
            is_repeat: if is_fold { self.is_back } else { triangle < own },
        }
    }

    /// The same with these corners in the world, unless they cannot be seen. They must be convex.
    pub fn with_corners(&self, points: &[DVec3], lens: &Lens) -> Option<Self> {
        let in_view: Outline =
            points.iter().map(|&point| Corner { at: lens.view(point), side: CUT }).collect();
        let mut outline = keep(&in_view, |view| view.z - lens.near);
        outline.iter_mut().for_each(|corner| corner.at = lens.screen(corner.at));
        if area(&outline) < 0.0 {
            outline.reverse();
        }
        (area(&outline) > 0.0).then(|| Self { outline, ..self.clone() })
    }
}

/// The part of an outline that lies between two pixels.
pub fn clipped(outline: &[Corner], [low, high]: [DVec2; 2]) -> Outline {
    (0..2).fold(Outline::from_slice(outline), |left, axis| {
        keep(&keep(&left, |at| at[axis] - low[axis]), |at| high[axis] - at[axis])
    })
}
