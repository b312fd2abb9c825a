//! What floats in the viewport's corner: the axes to click, the ways of looking, and the cut's slider.

use egui::{
    Align, Align2, Button, Color32, FontId, Layout, Rect, Sense, Slider, Stroke, Ui, UiBuilder, Vec2,
};
use glam::DVec3;

use super::actions::{self, Action, Look};
use super::keys::Keys;
use super::roaming::Gait;
use super::viewport::Viewport;
use super::{params, theme};

const RADIUS: f32 = 30.0;

pub fn show(ui: &mut Ui, viewport: &mut Viewport, keys: &Keys, actions: &mut Vec<Action>) {
    let center = viewport.camera.rect.right_top() + Vec2::new(-RADIUS - 20.0, RADIUS + 20.0);
    actions.extend(axes(ui, center, viewport.camera.axes()).map(|way| Action::Look(Look::From(way))));

    let column = Rect::from_min_size(center + Vec2::new(6.0, RADIUS + 20.0), Vec2::new(32.0, 420.0))
        .intersect(viewport.camera.rect);
    let ui = &mut ui.new_child(UiBuilder::new().max_rect(column).layout(Layout::top_down(Align::Center)));
    ui.spacing_mut().item_spacing.y = 3.0;
    let (gait, cut) = (viewport.roaming.as_ref().map(|roaming| roaming.gait), viewport.camera.cut);
    for (name, is_on) in [
        ("view.perspective", viewport.camera.is_flat()),
        ("view.fly", gait == Some(Gait::Fly)),
        ("view.walk", gait == Some(Gait::Walk)),
        ("view.isolate", viewport.is_isolating),
        ("view.cut", cut.is_some_and(|cut| cut.normal != DVec3::Z)),
        ("view.cut_level", cut.is_some_and(|cut| cut.normal == DVec3::Z)),
    ] {
        let Some(entry) = actions::entry(name) else { continue };
        let button = Button::new(theme::icon(entry.icon))
            .selected(is_on)
            .min_size(Vec2::splat(28.0))
            .corner_radius(14.0);
        let button = ui.add(if is_on { button } else { button.fill(Color32::from_black_alpha(110)) });
        let clicked = params::named(button, entry.label)
            .on_hover_text(format!("{}   {}", entry.label, keys.text(name)))
            .clicked();
        actions.extend(clicked.then(|| entry.action.clone()));
    }
    let bounds = viewport.tessellation.index().bounds();
    if let Some(cut) = viewport.camera.cut.as_mut().filter(|_| !bounds.is_empty()) {
        let (middle, half) = (cut.normal.dot(bounds.center()), cut.normal.abs().dot(bounds.size()) / 2.0);
        ui.spacing_mut().slider_width = ui.available_height().clamp(40.0, 200.0);
        let slider = Slider::new(&mut cut.offset, middle - half..=middle + half)
            .vertical()
            .show_value(false)
            .smart_aim(false);
        params::named(ui.add(slider), "Cut")
            .on_hover_text("Where it cuts. Ctrl and the wheel move it finely");
    }
}

/// Returns the way from which the user wants to look.
fn axes(ui: &mut Ui, center: egui::Pos2, [right, up, forward]: [DVec3; 3]) -> Option<DVec3> {
    let mut ends: Vec<(usize, f64)> = (0..3).flat_map(|axis| [(axis, 1.0), (axis, -1.0)]).collect();
    ends.sort_by(|a, b| (b.1 * forward[b.0]).total_cmp(&(a.1 * forward[a.0])));
    ui.painter().circle_filled(center, RADIUS + 11.0, Color32::from_black_alpha(50));
    let mut chosen = None;
    for (axis, sign) in ends {
        let (way, name, color) = (DVec3::AXES[axis] * sign, ["X", "Y", "Z"][axis], theme::AXES[axis]);
        let at = center + Vec2::new(right.dot(way) as f32, -up.dot(way) as f32) * RADIUS;
        let label = format!("Look from {}{name}", if sign > 0.0 { "+" } else { "-" });
        let ball = ui.interact(
            Rect::from_center_size(at, Vec2::splat(17.0)),
            egui::Id::unique(&label),
            Sense::CLICK,
        );
        ball.widget_info(|| egui::WidgetInfo::labeled(egui::Role::Button, true, &label));
        let ring = Stroke::new(1.5, if ball.hovered() { Color32::WHITE } else { color });
        if sign > 0.0 {
            ui.painter().line_segment([center, at], Stroke::new(2.0, color));
            ui.painter().circle(at, 7.5, color, ring);
            ui.painter().text(at, Align2::CENTER_CENTER, name, FontId::proportional(11.0), Color32::BLACK);
        } else {
            ui.painter().circle(at, 6.0, color.gamma_multiply(0.25), ring);
        }
        // The one that faces the eye hides its opposite, so it stands for that.
        chosen = ball
            .on_hover_text(label)
            .clicked()
            .then_some(if forward.dot(way) < -0.999 { -way } else { way })
            .or(chosen);
    }
    chosen
}
