//! Every key as it is bound now, and what the mouse does.

use egui::{Context, Grid, Id, Key, Modal, RichText, ScrollArea, Ui};

use super::actions::{self, Action};
use super::keys::{Bound, Keys};
use super::theme;
use crate::document::View;

const MOUSE: [(&str, &str); 9] = [
    ("Click, drag", "Select, or use the tool"),
    ("Shift, Ctrl", "Add to it, take from it"),
    ("Right-drag", "Orbit"),
    ("Middle-drag", "Pan"),
    ("Wheel", "Zoom"),
    ("Right-click", "The ops for this level"),
    ("Escape", "Cancel, stop, put down"),
    ("W A S D", "Move, in flight or on foot"),
    ("E, Q", "Rise and sink in flight"),
];

/// Returns whether it stays open.
pub fn show(context: &Context, view: &View, keys: &Keys, actions: &mut Vec<Action>) -> bool {
    let label = |bound: &Bound| match actions::entry(&bound.target) {
        Some(entry) if entry.name.starts_with("level") => format!("Select by {}", entry.label.to_lowercase()),
        Some(entry) => entry.label.trim_end_matches('…').to_owned(),
        None => {
            view.ops.iter().find(|op| op.name == bound.target).map(|op| op.label.clone()).unwrap_or_default()
        }
    };
    let rows = |menus: &[&str]| -> Vec<(String, String)> {
        let is_here =
            |bound: &&Bound| menus.contains(&bound.target.split_once('.').map_or("", |(menu, _)| menu));
        keys.bound.iter().filter(is_here).map(|bound| (bound.text(), label(bound))).collect()
    };
    let mouse = MOUSE.map(|(keys, does)| (keys.to_owned(), does.to_owned())).to_vec();
    let columns = [
        vec![("Mouse", mouse), ("Files", rows(&["file"])), ("Ops", rows(&["ops", "help"]))],
        vec![("Editing", rows(&["edit", "level"]))],
        vec![("View", rows(&["view"]))],
        vec![("Tools", rows(&[""]))],
    ];
    let shown = Modal::new(Id::unique("key sheet")).show(context, |ui| {
        ui.set_width((context.content_rect().width() - 60.0).min(1020.0));
        theme::heading(ui, "Keys");
        ScrollArea::both()
            .max_height(context.content_rect().height() - 140.0)
            .min_scrolled_height(context.content_rect().height() - 140.0)
            .show(ui, |ui| {
                ui.horizontal_top(|ui| {
                    for column in columns {
                        ui.vertical(|ui| column.iter().for_each(|(title, rows)| section(ui, title, rows)));
                        ui.add_space(14.0);
                    }
                });
            });
        ui.add_space(6.0);
        ui.horizontal(|ui| {
            let edit = ui.button("Edit the keys").clicked();
            actions
                .extend(actions::entry("help.edit_keys").filter(|_| edit).map(|entry| entry.action.clone()));
            ui.button("Close").clicked() || edit
        })
        .inner
    });
    !(shown.inner || shown.should_close() || context.input(|input| input.key_pressed(Key::F1)))
}

fn section(ui: &mut Ui, title: &str, rows: &[(String, String)]) {
    theme::section(ui, title);
    Grid::new(title).spacing([10.0, 3.0]).show(ui, |ui| {
        for (keys, does) in rows {
            ui.label(RichText::new(keys).color(theme::ACCENT));
            ui.label(does);
            ui.end_row();
        }
    });
}
