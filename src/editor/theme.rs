//! Colours, spacing and icons, and the few widgets that carry them.

use egui::epaint::text::{FontInsert, FontPriority, InsertFontFamily};
use egui::{
    Button, Color32, Context, CornerRadius, FontData, FontFamily, Frame, Margin, Response, RichText, Stroke,
    TextStyle, Theme, Ui, Vec2,
};

use crate::document::Tone;

/// The height of a line in a list.
pub const ROW: f32 = 24.0;
pub const TEXT: Color32 = Color32::from_rgb(214, 218, 226);
pub const DIM: Color32 = Color32::from_rgb(112, 120, 133);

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
/// From the top of the viewport to its foot.
pub const BACKDROP: [Color32; 2] = [Color32::from_rgb(70, 84, 104), Color32::from_rgb(34, 38, 46)];
pub const AXES: [Color32; 3] =
    [Color32::from_rgb(240, 90, 90), Color32::from_rgb(125, 210, 90), Color32::from_rgb(90, 155, 255)];

pub fn section(ui: &mut egui::Ui, title: &str) {
    ui.add_space(5.0);
    ui.label(egui::RichText::new(title.to_uppercase()).small().color(FAINT));
}

pub fn heading(ui: &mut Ui, title: &str) {
    ui.add(egui::Label::new(RichText::new(title).heading().color(Color32::WHITE)).truncate());
}

pub fn tone(tone: Tone) -> Color32 {
    match tone {
        Tone::Plain => FAINT,
        Tone::Printed => TEXT,
        Tone::Typed => Color32::from_rgb(140, 190, 255),
        Tone::Warning => WARNING,
        Tone::Error => ERROR,
    }
}

/// The darker bars round the panels.
pub fn strip(margin: Margin) -> Frame {
    Frame::new().fill(Color32::from_rgb(24, 26, 31)).inner_margin(margin)
}

pub fn icon(icon: impl Into<char>) -> RichText {
    RichText::new(icon.into()).size(14.0)
}

pub fn icon_button(ui: &mut Ui, picture: lucide_icons::Icon, name: &str) -> Response {
    let padding = std::mem::replace(&mut ui.spacing_mut().button_padding, Vec2::new(4.0, 2.0));
    let button = ui.add(Button::new(icon(picture)).frame_when_inactive(false));
    ui.spacing_mut().button_padding = padding;
    super::params::named(button, name).on_hover_text(name)
}

pub fn main_button(label: &str) -> Button<'static> {
    Button::new(RichText::new(label).color(Color32::BLACK)).fill(ACCENT)
}

/// As wide as its list.
pub fn row<'a>(ui: &Ui, button: Button<'a>) -> Button<'a> {
    button.truncate().min_size(Vec2::new(ui.available_width(), ROW))
}

pub fn tab(ui: &mut Ui, is_open: bool, title: &str) -> Response {
    let tab = ui.add(
        Button::new(RichText::new(title).color(if is_open { Color32::WHITE } else { FAINT }))
            .frame_when_inactive(false),
    );
    if is_open {
        ui.painter().hline(tab.rect.shrink(6.0).x_range(), tab.rect.bottom(), Stroke::new(2.0, ACCENT));
    }
    tab
}

pub fn apply(context: &Context) {
    let family = InsertFontFamily { family: FontFamily::Proportional, priority: FontPriority::Lowest };
    context.add_font(FontInsert::new(
        "icons",
        FontData::from_static(lucide_icons::LUCIDE_FONT_BYTES)
            .tweak(egui::FontTweak { y_offset_factor: 0.13, ..Default::default() }),
        vec![family],
    ));
    context.options_mut(|options| options.zoom_with_keyboard = false);
    context.set_theme(Theme::Dark);
    context.style_mut_of(Theme::Dark, |style| {
        style.spacing.item_spacing = Vec2::new(6.0, 5.0);
        style.spacing.button_padding = Vec2::new(8.0, 3.0);
        style.spacing.scroll = egui::style::ScrollStyle::solid();
        style.spacing.scroll.bar_width = 5.0;
        style.spacing.slider_rail_height = 4.0;
        style.interaction.selectable_labels = false;
        style.text_styles.entry(TextStyle::Monospace).and_modify(|font| font.size = 12.0);
        style.text_styles.entry(TextStyle::Small).and_modify(|font| font.size = 11.0);
        style.text_styles.entry(TextStyle::Heading).and_modify(|font| font.size = 16.0);
        let visuals = &mut style.visuals;
        // Blinking would keep an idle window drawing.
        visuals.text_cursor.blink = false;
        visuals.slider_trailing_fill = true;
        visuals.handle_shape = egui::style::HandleShape::Rect { aspect_ratio: 0.45 };
        visuals.widgets.noninteractive.bg_stroke.color = Color32::from_rgb(47, 51, 60);
        visuals.panel_fill = Color32::from_rgb(31, 34, 40);
        visuals.window_fill = Color32::from_rgb(37, 41, 48);
        visuals.extreme_bg_color = Color32::from_rgb(20, 22, 27);
        visuals.selection.bg_fill = Color32::from_rgb(104, 74, 38);
        visuals.selection.stroke = Stroke::new(1.0, Color32::from_rgb(255, 226, 186));
        visuals.widgets.noninteractive.fg_stroke.color = Color32::from_rgb(196, 201, 210);
        visuals.widgets.inactive.fg_stroke.color = TEXT;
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
