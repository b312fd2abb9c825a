//! The widget of a `falloff` param: a curve with points to drag.

use egui::emath::RectTransform;
use egui::{ComboBox, Rect, RichText, Sense, Stroke, Ui, Vec2, pos2};
use glam::DVec2;

use super::theme;
use crate::script::{Falloff, MAX_FALLOFF_POINTS, NAMED_FALLOFFS, Param};
use crate::text;

const REACH: f32 = 9.0;
/// Points snap to this, which also keeps them apart.
const STEP: f64 = 0.01;

pub fn show(ui: &mut Ui, param: &Param, curve: &mut Falloff) {
    ui.horizontal(|ui| {
        ui.label(&param.label).on_hover_text(&param.doc);
        let named =
            NAMED_FALLOFFS.iter().filter_map(|(name, _)| Some((text::title(name), Falloff::named(name)?)));
        let current =
            named.clone().find(|(_, known)| known == curve).map_or("Custom".to_owned(), |(name, _)| name);
        let fits = |(_, known): &(String, Falloff)| {
            param.check(&crate::script::ParamValue::Path(known.to_path())).is_ok()
        };
        ComboBox::from_id_salt(&param.name).selected_text(current).show_ui(ui, |ui| {
            named.filter(fits).for_each(|(name, known)| _ = ui.selectable_value(curve, known, name))
        });
    });
    let (rect, response) =
        ui.allocate_exact_size(Vec2::new(ui.available_width(), 84.0), Sense::CLICK | Sense::DRAG);
    response.widget_info(|| {
        egui::WidgetInfo::labeled(egui::Role::Canvas, true, format!("{} curve", param.label))
    });
    let (low, high) = (param.min.unwrap_or(0.0), param.max.unwrap_or(1.0));
    let to_screen = RectTransform::from_to(
        Rect::from_min_max(pos2(0.0, high as f32), pos2(1.0, low as f32)),
        rect.shrink(7.0),
    );
    let place = |point: DVec2| to_screen * pos2(point.x as f32, point.y as f32);
    let value = |at| {
        (DVec2::from(<[f32; 2]>::from(to_screen.inverse() * at).map(f64::from)) / STEP).round() / STEP.recip()
    };
    let near = |curve: &Falloff, at: egui::Pos2| {
        curve.0.iter().position(|&point| place(point).distance(at) <= REACH)
    };

    let (pointer, origin) = ui.input(|input| (input.pointer.latest_pos(), input.pointer.press_origin()));
    let mut held =
        ui.data(|data| data.get_temp::<Option<usize>>(response.id)).flatten().filter(|_| response.dragged());
    if let Some(at) = origin.or(pointer).filter(|_| response.drag_started() || response.clicked()) {
        let index = curve.0.partition_point(|point| point.x < value(at).x);
        let has_room = (1..curve.0.len()).contains(&index)
            && curve.0[index].x > value(at).x
            && curve.0.len() < MAX_FALLOFF_POINTS;
        held = near(curve, at).or_else(|| {
            has_room
                .then(|| curve.0.insert(index, value(at).with_y(value(at).y.clamp(low, high))))
                .map(|()| index)
        });
    }
    if let Some((index, at)) = held.filter(|&index| response.dragged() && index < curve.0.len()).zip(pointer)
    {
        let is_between = index > 0
            && curve.0[index - 1].x < value(at).x
            && curve.0.get(index + 1).is_some_and(|next| value(at).x < next.x);
        curve.0[index] =
            DVec2::new(if is_between { value(at).x } else { curve.0[index].x }, value(at).y.clamp(low, high));
    }
    ui.data_mut(|data| data.insert_temp(response.id, held));
    let hovered = response.hover_pos().and_then(|at| near(curve, at));
    if let Some(index) =
        hovered.filter(|&index| response.secondary_clicked() && index > 0 && index + 1 < curve.0.len())
    {
        curve.0.remove(index);
    }

    let painter = ui.painter_at(rect);
    painter.rect_filled(rect, 3.0, ui.visuals().extreme_bg_color);
    painter.line_segment(
        [0.0, 1.0].map(|x| place(DVec2::new(x, 0.0))),
        Stroke::new(1.0, theme::DIM.gamma_multiply(0.5)),
    );
    let line = (0..=96).map(|step| f64::from(step) / 96.0).map(|x| place(DVec2::new(x, curve.at(x))));
    painter.line(line.collect(), Stroke::new(1.5, theme::ACCENT));
    for (index, &point) in curve.0.iter().enumerate() {
        painter.circle_filled(
            place(point),
            if held.or(hovered) == Some(index) { 5.0 } else { 3.5 },
            theme::TEXT,
        );
    }
    response.on_hover_text(RichText::new("Drag a point. A click adds one, and a right click removes it."));
}
