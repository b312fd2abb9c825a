//! The render list: what is painted, far to near, and what a click on it finds.

use std::sync::Arc;

use glam::{DVec2, DVec3, Vec3Swizzles};

use super::draft::clipped;
use super::hidden_lines::Screen;
use super::outline::{Slope, area, sides};
use super::{Draft, Label, Lens, Look, Polygon, Tree};

#[derive(Clone, Debug, PartialEq)]
pub struct Stroke {
    pub look: Look,
    /// On the screen.
    pub points: Vec<DVec3>,
    pub width: f32,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Item {
    Polygon(Polygon),
    Line(Stroke),
    /// With its pixel.
    Label(Label, DVec2),
}

impl Item {
    pub fn look(&self) -> &Look {
        match self {
            Self::Polygon(polygon) => &polygon.look,
            Self::Line(stroke) => &stroke.look,
            Self::Label(label, _) => &label.look,
        }
    }
}

pub struct RenderList {
    pub tree: Arc<Tree>,
    pub lens: Lens,
    pub items: Vec<Item>,
}

pub struct Click<'a> {
    pub item: &'a Item,
    /// Where the ray meets it, in the world.
    pub point: DVec3,
}

impl From<Draft> for RenderList {
    fn from(mut draft: Draft) -> Self {
        draft.polygons.retain(|polygon| polygon.look.color.w > 0.0 && area(&polygon.outline) > 0.0);
        draft.lines.retain(|lines| lines.look.color.w > 0.0);
        draft.labels.retain(|label| label.look.color.w > 0.0);
        let (screen, mut others) = (Screen::new(&draft), Vec::new());
        let mut lines: Vec<_> = draft.lines.iter().collect();
        lines.sort_by_key(|lines| lines.pass);
        for lines in lines {
            let stroke = |points| Item::Line(Stroke { look: lines.look.clone(), points, width: lines.width });
            others.extend(screen.lines(lines).into_iter().map(|(place, points)| (place, stroke(points))));
        }
        for label in &draft.labels {
            others
                .extend(screen.label(label).map(|(place, at)| (place, Item::Label(label.clone(), at.xy()))));
        }
        others.sort_by_key(|other| other.0);
        let Draft { tree, lens, polygons, .. } = draft;
        let (mut items, mut others) =
            (Vec::with_capacity(polygons.len() + others.len()), others.into_iter().peekable());
        // Beside the near plane a corner can lie millions of pixels out, where viewers lose precision.
        let frame = [-lens.size, 2.0 * lens.size];
        for (place, mut polygon) in polygons.into_iter().enumerate() {
            items
                .extend(std::iter::from_fn(|| others.next_if(|other| other.0 <= place)).map(|other| other.1));
            if polygon.outline.iter().any(|corner| corner.at.xy().clamp(frame[0], frame[1]) != corner.at.xy())
            {
                polygon.outline = clipped(&polygon.outline, frame);
            }
            items.extend((polygon.outline.len() > 2).then_some(Item::Polygon(polygon)));
        }
        items.extend(others.map(|other| other.1));
        Self { tree, lens, items }
    }
}

impl RenderList {
    /// The nearest item at a pixel that is clickable, or that is an opaque polygon.
    pub fn click(&self, pixel: DVec2) -> Option<Click<'_>> {
        /// How near a line or a label a click has to be, in pixels.
        const REACH: f64 = 3.0;
        self.items.iter().rev().find_map(|item| {
            let blocks = matches!(item, Item::Polygon(_)) && self.tree.is_opaque(item.look());
            (blocks || item.look().click.is_some()).then_some(())?;
            let point = match item {
                Item::Polygon(Polygon { outline, .. }) => {
                    let is_inside = sides(outline)
                        .all(|(from, to)| (to.at - from.at).xy().perp_dot(pixel - from.at.xy()) >= 0.0);
                    is_inside.then(|| self.lens.world(pixel.extend(Slope::of(outline).depth_at(pixel))))
                }
                Item::Line(Stroke { points, width, .. }) => points.windows(2).find_map(|ends| {
                    let along = (ends[1] - ends[0]).xy();
                    let share = (along.dot(pixel - ends[0].xy()) / along.length_squared()).clamp(0.0, 1.0);
                    let nearest = ends[0].lerp(ends[1], share);
                    (nearest.xy().distance(pixel) <= REACH.max(f64::from(*width) / 2.0))
                        .then(|| self.lens.world(nearest))
                }),
                Item::Label(label, at) => {
                    (at.distance(pixel) <= REACH.max(f64::from(label.size))).then_some(label.at)
                }
            };
            point.map(|point| Click { item, point })
        })
    }
}
