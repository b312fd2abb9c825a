//! Colours and spacing.

use egui::{Color32, Context, CornerRadius, Stroke, TextStyle, Theme, Vec2};

/// Selection, and the one button that acts.
pub const ACCENT: Color32 = Color32::from_rgb(255, 164, 56);
pub const WARNING: Color32 = Color32::from_rgb(240, 200, 100);
pub const ERROR: Color32 = Color32::from_rgb(255, 125, 115);
pub const FAINT: Color32 = Color32::from_rgb(150, 158, 170);
/// What is under the pointer, and what a tool is about to do.
pub const HOVER: Color32 = Color32::from_rgb(255, 245, 170);
/// What a tool adds to what was asked for.
pub const EXTRA: Color32 = Color32::from_rgb(255, 120, 235);
pub const REFUSED: Color32 = Color32::from_rgb(255, 50, 50);
pub const HANDLE: Color32 = Color32::from_rgb(130, 245, 170);
pub const INTERIOR: Color32 = Color32::from_rgb(200, 140, 255);
pub const SKY: Color32 = Color32::from_rgb(46, 53, 64);
pub const AXES: [Color32; 3] =
    [Color32::from_rgb(240, 90, 90), Color32::from_rgb(125, 210, 90), Color32::from_rgb(90, 155, 255)];

pub fn section(ui: &mut egui::Ui, title: &str) {
    ui.add_space(5.0);
    ui.label(egui::RichText::new(title.to_uppercase()).small().color(FAINT));
}

pub fn apply(context: &Context) {
    context.set_theme(Theme::Dark);
    context.style_mut_of(Theme::Dark, |style| {
        style.spacing.item_spacing = Vec2::new(6.0, 5.0);
        style.spacing.button_padding = Vec2::new(8.0, 3.0);
        style.spacing.scroll = egui::style::ScrollStyle::solid();
        style.interaction.selectable_labels = false;
        style.text_styles.entry(TextStyle::Small).and_modify(|font| font.size = 11.0);
        style.text_styles.entry(TextStyle::Heading).and_modify(|font| font.size = 16.0);
        let visuals = &mut style.visuals;
        // Blinking would keep an idle window drawing.
        visuals.text_cursor.blink = false;
        visuals.panel_fill = Color32::from_rgb(31, 34, 40);
        visuals.window_fill = Color32::from_rgb(37, 41, 48);
        visuals.extreme_bg_color = Color32::from_rgb(20, 22, 27);
        visuals.selection.bg_fill = Color32::from_rgb(112, 74, 30);
        visuals.selection.stroke = Stroke::new(1.0, Color32::from_rgb(255, 226, 186));
        visuals.widgets.noninteractive.fg_stroke.color = Color32::from_rgb(196, 201, 210);
        visuals.widgets.inactive.fg_stroke.color = Color32::from_rgb(214, 218, 226);
        let widgets = &mut visuals.widgets;
        for (widget, fill) in [
            (&mut widgets.inactive, [50, 55, 64]),
            (&mut widgets.hovered, [66, 72, 84]),
            (&mut widgets.active, [80, 87, 100]),
        ] {
            let fill = Color32::from_rgb(fill[0], fill[1], fill[2]);
            (widget.bg_fill, widget.weak_bg_fill, widget.corner_radius) = (fill, fill, CornerRadius::same(3));
        }
    });
}
