//! Shows the picture that an op has drawn, over the viewport.

use std::sync::Arc;

use egui::{Align, Color32, ColorImage, Image, Layout, Rect, Sense, TextureHandle, Ui, UiBuilder};
use lucide_icons::Icon;

use super::actions::Action;
use super::file_dialog::FileJob;
use super::theme;
use crate::document::{Command, Rendered, View};

#[derive(Default)]
pub struct Easel(Option<(Arc<Rendered>, TextureHandle)>);

impl Easel {
    /// Returns whether there is one. It then has the whole of `ui`.
    pub fn show(&mut self, ui: &mut Ui, view: &View, actions: &mut Vec<Action>) -> bool {
        self.0.take_if(|(old, _)| !view.rendered.as_ref().is_some_and(|new| Arc::ptr_eq(old, new)));
        let Some(rendered) = &view.rendered else { return false };
        let (_, texture) = self.0.get_or_insert_with(|| {
            let size = [rendered.preview.width(), rendered.preview.height()].map(|side| side as usize);
            let image = ColorImage::from_rgba_unmultiplied(size, &rendered.preview);
            (rendered.clone(), ui.ctx().load_texture("picture", image, egui::TextureOptions::LINEAR))
        });
        let all = ui.allocate_response(ui.available_size(), Sense::hover()).rect;
        ui.painter().rect_filled(all, 0.0, Color32::from_gray(18));
        let (bar, room) = all.shrink(10.0).split_top_bottom_at_y(all.top() + 44.0);
        let size = texture.resolution_vec2() * (room.size() / texture.resolution_vec2()).min_elem().min(1.0);
        Image::new(&*texture).paint_at(ui, Rect::from_center_size(room.center(), size));

        let ui = &mut ui.new_child(UiBuilder::new().max_rect(bar).layout(Layout::left_to_right(Align::Min)));
        if ui.add(theme::main_button("Save the picture…")).clicked() {
            actions.push(Action::Browse(FileJob::Picture));
        }
        if super::params::named(ui.button((theme::icon(Icon::X), "Close")), "Close the picture")
            .on_hover_text("Escape")
            .clicked()
        {
            actions.push(Action::Send(Command::ClosePicture));
        }
        let size = rendered.picture.list.lens.size;
        ui.colored_label(theme::FAINT, format!("{} x {}", size.x, size.y));
        true
    }
}
