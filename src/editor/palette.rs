//! The sets of the tile bank, as thumbnails to choose from.

use std::sync::Arc;

use egui::{
    Align2, Color32, ColorImage, FontId, Rect, RichText, Role, ScrollArea, Sense, Stroke, StrokeKind,
    TextureHandle, Ui, Vec2, WidgetInfo, pos2,
};

use super::theme;
use crate::bank::{Bank, Set};
use crate::terrain::Terrain;

const THUMBNAIL: f32 = 46.0;

/// `chosen` is a set's name or number, or empty for the first. Returns whether the user asks for
/// another bank.
pub fn show(ui: &mut Ui, terrain: &Terrain, chosen: &mut String) -> bool {
    let Some(bank) = terrain.bank.loaded() else {
        ui.label(RichText::new("There is no tile bank to paint from.").color(theme::WARNING));
        return ui.button("Choose a bank…").clicked();
    };
    let thumbnails = thumbnails(ui.ctx(), bank);
    let current =
        bank.sets.iter().position(|set| set.name == *chosen).unwrap_or_else(|| chosen.parse().unwrap_or(0));
    ScrollArea::vertical()
        .max_height(3.0 * (THUMBNAIL + 18.0))
        .min_scrolled_height(3.0 * (THUMBNAIL + 18.0))
        .show(ui, |ui| {
            ui.horizontal_wrapped(|ui| {
                ui.spacing_mut().item_spacing = Vec2::splat(4.0);
                for (number, (set, thumbnail)) in bank.sets.iter().zip(thumbnails.iter()).enumerate() {
                    let (rect, response) =
                        ui.allocate_exact_size(Vec2::new(THUMBNAIL, THUMBNAIL + 14.0), Sense::CLICK);
                    let (picture, painter) =
                        (Rect::from_min_size(rect.min, Vec2::splat(THUMBNAIL)), ui.painter_at(rect));
                    painter.image(
                        thumbnail.id(),
                        picture,
                        Rect::from_min_max(pos2(0.0, 0.0), pos2(1.0, 1.0)),
                        Color32::WHITE,
                    );
                    let color = if number == current { theme::ACCENT } else { theme::FAINT };
                    if number == current || response.hovered() {
                        painter.rect_stroke(picture, 0.0, Stroke::new(2.5, color), StrokeKind::Inside);
                    }
                    painter.text(
                        rect.left_bottom(),
                        Align2::LEFT_BOTTOM,
                        &set.name,
                        FontId::proportional(11.0),
                        color,
                    );
                    response.widget_info(|| {
                        WidgetInfo::selected(Role::RadioButton, true, number == current, &set.name)
                    });
                    if response.on_hover_text(format!("{} (set {number})", set.name)).clicked() {
                        let is_named_so_first =
                            bank.sets.iter().position(|other| other.name == set.name) == Some(number);
                        *chosen = if is_named_so_first { set.name.clone() } else { number.to_string() };
                    }
                }
            });
        });
    false
}

fn thumbnails(context: &egui::Context, bank: &Arc<Bank>) -> Arc<Vec<TextureHandle>> {
    type Known = (Arc<Bank>, Arc<Vec<TextureHandle>>);
    let id = egui::Id::unique("thumbnails");
    if let Some((_, known)) =
        context.data(|data| data.get_temp::<Known>(id)).filter(|(old, _)| Arc::ptr_eq(old, bank))
    {
        return known;
    }
    let thumbnail = |set: &Set| {
        let picture = set
            .small
            .iter()
            .chain(&set.big)
            .find_map(|&tile| bank.textures[bank.tile(tile)?.diffuse?].picture.as_ref());
        let pixels = picture.map_or(vec![Color32::from_rgb(180, 70, 165); 64 * 64], |picture| {
            let small = image::imageops::thumbnail(picture, 64, 64);
            small.pixels().map(|pixel| Color32::from_rgb(pixel[0], pixel[1], pixel[2])).collect()
        });
        context.load_texture(&set.name, ColorImage::new([64; 2], pixels), Default::default())
    };
    let made = Arc::new(bank.sets.iter().map(thumbnail).collect::<Vec<_>>());
    context.data_mut(|data| data.insert_temp::<Known>(id, (bank.clone(), made.clone())));
    made
}
