//! What is shown over the ground for the moment: highlights, a tool's guide, and handles.

use egui::{Color32, Painter, Rect, Stroke, Vec2};
use glam::DVec3;

use super::camera::Camera;
use super::theme;
use crate::bezier;
use crate::document::View;
use crate::script::{GuideLabel, Rgb};
use crate::terrain::{Control, EdgeId, Element, Id, Level, PatchId, Terrain, VertexId};

/// With more selected vertices than this, their handles would only hide the ground.
const MOST_WITH_HANDLES: usize = 400;

/// Drawn in the world, so nearer ground hides it.
#[derive(Clone, PartialEq)]
pub struct Line {
    pub points: Vec<DVec3>,
    pub color: Color32,
}

pub fn lines(view: &View, hovered: Option<Element>) -> Vec<Line> {
    let guide = view.guide.overlay.lines.iter().map(|line| {
        let color = match line.extra {
            _ if view.objection.is_some() => theme::REFUSED,
            _ if let Some(color) = line.color => rgb(color),
            true => theme::EXTRA,
            false => theme::HOVER,
        };
        Line { points: line.points.clone(), color }
    });
    let marked = highlights(view, hovered).flat_map(|(element, color)| {
        outline(&view.terrain, element).into_iter().map(move |points| Line { points, color })
    });
    guide.chain(marked).collect()
}

pub fn rgb([red, green, blue]: Rgb) -> Color32 {
    Color32::from_rgb(red, green, blue)
}

/// Those with no place stand in a column from `corner`.
pub fn paint_labels(painter: &Painter, camera: &Camera, view: &View, mut corner: egui::Pos2) {
    const MOST: usize = 300;
    for GuideLabel { text, at, color } in view.guide.overlay.labels.iter().take(MOST) {
        let color = color.map_or(Color32::WHITE, rgb);
        match at.map(|at| camera.project(at).filter(|at| camera.rect.contains(*at))) {
            Some(at) => {
                at.into_iter().for_each(|at| label(painter, at, egui::Align2::CENTER_CENTER, text, color))
            }
            None => {
                label(painter, corner, egui::Align2::LEFT_TOP, text, color);
                corner.y += 8.0 + 15.0 * text.lines().count() as f32;
            }
        }
    }
}

fn highlights(view: &View, hovered: Option<Element>) -> impl Iterator<Item = (Element, Color32)> {
    let both = [(hovered, theme::HOVER), (view.message.element, theme::REFUSED)];
    both.into_iter().filter_map(|(element, color)| {
        Some((element.filter(|&element| view.terrain.contains(element))?, color))
    })
}

fn outline(terrain: &Terrain, Element { level, number }: Element) -> Vec<Vec<DVec3>> {
    let edges = match level {
        Level::Edge => vec![EdgeId::at(number as usize)],
        Level::Patch => terrain.patches[PatchId::at(number as usize)].edges().to_vec(),
        Level::Vertex | Level::Zone => Vec::new(),
    };
    let sample = |edge: EdgeId| {
        (0..=16).map(|step| bezier::point(terrain.shape().curve(edge), f64::from(step) / 16.0)).collect()
    };
    edges.into_iter().map(sample).collect()
}

/// The handles at the selected vertices, derived ones too, and the manual interiors there.
pub fn shown_controls(terrain: &Terrain) -> Vec<Control> {
    let (selected, mut controls) = (terrain.workspace.selected(Level::Vertex), Vec::new());
    if terrain.workspace.level == Level::Vertex && selected.len() <= MOST_WITH_HANDLES {
        for vertex in selected.ids::<VertexId>() {
            terrain.visit_riders(vertex, |control| controls.push(control));
            let fine =
                terrain.vertices[vertex].edges().iter().filter(|&&edge| terrain.edges[edge].host().is_some());
            controls.extend(fine.map(|&edge| Control::Handle(edge, terrain.edges[edge].end_at(vertex))));
        }
    }
    controls
}

/// Widgets, which stay in sight: a handle often lies under its ground.
pub fn paint_points(
    painter: &Painter,
    camera: &Camera,
    view: &View,
    hovered: Option<Element>,
    hovered_control: Option<Control>,
) {
    let (terrain, shape) = (&view.terrain, view.terrain.shape());
    let selected = terrain.selected_controls();
    for control in shown_controls(terrain) {
        let (Some(from), Some(at)) =
            (camera.project(shape.vertex(terrain.owner(control))), camera.project(shape.position(control)))
        else {
            continue;
        };
        let own = if matches!(control, Control::Interior(..)) { theme::INTERIOR } else { theme::HANDLE };
        if terrain.is_derived(control) {
            painter.circle_stroke(at, 2.5, Stroke::new(1.0, theme::FAINT));
            continue;
        }
        painter.line_segment([from, at], Stroke::new(1.0, own.gamma_multiply(0.7)));
        let color = match own {
            _ if selected.binary_search_by_key(&control.number(), |control| control.number()).is_ok() => {
                theme::ACCENT
            }
            _ if hovered_control == Some(control) => theme::HOVER,
            own => own,
        };
        painter.circle(at, if color == own { 3.5 } else { 5.0 }, color, Stroke::new(1.0, Color32::BLACK));
    }
    for (element, color) in highlights(view, hovered) {
        // A mark in the middle finds a refused element that is hidden, or too small to see.
        let place = match element.level {
            Level::Vertex => Some(shape.vertex(Id::at(element.number as usize))),
            Level::Edge if color == theme::REFUSED => {
                Some(bezier::point(shape.curve(Id::at(element.number as usize)), 0.5))
            }
            Level::Patch if color == theme::REFUSED => {
                Some(shape.net(Id::at(element.number as usize)).point(0.5, 0.5))
            }
            _ => None,
        };
        if let Some(at) = place.and_then(|place| camera.project(place)) {
            painter.circle_stroke(at, 8.0, Stroke::new(2.0, color));
        }
    }
}

/// Text with a backing, so that it reads over any ground.
pub fn label(painter: &Painter, at: egui::Pos2, anchor: egui::Align2, text: &str, color: Color32) {
    let galley = painter.layout(text.to_owned(), egui::FontId::proportional(12.5), color, 420.0);
    let rect: Rect = anchor.anchor_size(at, galley.size());
    let rect = rect.translate(Vec2::X * (painter.clip_rect().right() - 8.0 - rect.right()).min(0.0));
    painter.rect_filled(rect.expand2(Vec2::new(6.0, 3.0)), 3.0, Color32::from_black_alpha(150));
    painter.galley(rect.min, galley, color);
}
