//! The ops to choose from: a rail of groups, the tools of one, and the right-click menu.

use std::sync::Arc;

use egui::{Atom, Button, RichText, ScrollArea, Ui, Vec2};
use lucide_icons::Icon;

use super::keys::Keys;
use super::tools::Tools;
use super::{params, theme};
use crate::document::{Command, View};
use crate::script::OpInfo;
use crate::terrain::{Element, Level};
use crate::text;

/// In the order of the work. Any other folder's name comes after these.
const GROUPS: [(&str, Icon); 18] = [
    ("make", Icon::Grid2x2Plus),
    ("select", Icon::MousePointer2),
    ("move", Icon::Move3d),
    ("shape", Icon::Shapes),
    ("controls", Icon::Tangent),
    ("split", Icon::Scissors),
    ("topology", Icon::Boxes),
    ("sculpt", Icon::Shovel),
    ("landscape", Icon::Mountain),
    ("tiles", Icon::Hexagon),
    ("curves", Icon::Route),
    ("paint", Icon::Paintbrush),
    ("mapping", Icon::LayoutGrid),
    ("layers", Icon::Layers),
    ("zones", Icon::Map),
    ("scene", Icon::Camera),
    ("bake", Icon::PackageOpen),
    ("checks", Icon::ListChecks),
];
pub const FIRST_GROUP: &str = "sculpt";

fn group_icon(group: &str) -> Icon {
    GROUPS.iter().find(|(name, _)| *name == group).map_or(Icon::Wrench, |(_, icon)| *icon)
}

pub fn icon(op: &OpInfo) -> char {
    op.icon.unwrap_or(group_icon(&op.group).into())
}

fn grouped<'a>(ops: impl IntoIterator<Item = &'a Arc<OpInfo>>) -> Vec<Vec<&'a OpInfo>> {
    let mut ops: Vec<&OpInfo> = ops.into_iter().filter(|op| op.listed).map(|op| &**op).collect();
    ops.sort_by_key(|op| {
        (GROUPS.iter().position(|(name, _)| *name == op.group).unwrap_or(usize::MAX), &op.group, &op.label)
    });
    ops.chunk_by(|a, b| a.group == b.group).map(<[_]>::to_vec).collect()
}

impl Tools {
    pub fn rail(&mut self, ui: &mut Ui, view: &View) {
        ScrollArea::vertical()
            .scroll_bar_visibility(egui::scroll_area::ScrollBarVisibility::AlwaysHidden)
            .show(ui, |ui| {
                ui.spacing_mut().item_spacing.y = 2.0;
                for ops in grouped(&view.ops) {
                    let group = &ops[0].group;
                    let button =
                        Button::selectable(*group == self.group(), theme::icon(group_icon(group)).size(18.0))
                            .min_size(Vec2::splat(34.0));
                    let button = params::named(ui.add(button), &format!("{} tools", text::title(group)));
                    let labels = || text::list(ops.iter().map(|op| &op.label));
                    if button
                        .on_hover_ui(|ui| _ = (ui.strong(text::title(group)), ui.label(labels())))
                        .clicked()
                    {
                        self.group = Some(group.clone());
                    }
                }
            });
    }

    pub fn list(&mut self, ui: &mut Ui, view: &View, keys: &Keys, commands: &mut Vec<Command>) {
        theme::section(ui, &text::title(self.group()));
        let ops = grouped(view.ops.iter().filter(|op| op.group == self.group())).concat();
        let level = view.terrain.workspace.level;
        ScrollArea::vertical().id_salt("tools").max_height(9.5 * (theme::ROW + 2.0)).show(ui, |ui| {
            ui.spacing_mut().item_spacing = Vec2::splat(2.0);
            let width = (ui.available_width() - 3.0) / 2.0;
            for pair in ops.chunks(2) {
                ui.horizontal(|ui| {
                    for op in pair {
                        let color = if op.applies_at(level) { theme::TEXT } else { theme::DIM };
                        let atoms = (
                            theme::icon(icon(op)).color(color),
                            RichText::new(&op.label).color(color),
                            Atom::grow(),
                        );
                        let button = Button::selectable(self.is_chosen(op), atoms).truncate();
                        let button = params::named(ui.add_sized([width, theme::ROW], button), &op.label)
                            .on_hover_ui(|ui| {
                                ui.strong(format!("{}   {}", op.label, keys.text(&op.name)));
                                ui.label(&op.doc);
                                if !op.applies_at(level) {
                                    ui.colored_label(
                                        theme::WARNING,
                                        format!(
                                            "It is meant for a selection by {}.",
                                            text::list(op.levels.iter().map(|level| level.name()))
                                        ),
                                    );
                                }
                                ui.small(op.file.to_string_lossy());
                            });
                        if button.clicked() {
                            commands.extend(self.pick(op));
                        }
                    }
                });
            }
        });
    }

    /// What applies at the current level.
    pub fn menu(&mut self, ui: &mut Ui, view: &View, keys: &Keys, commands: &mut Vec<Command>) {
        let mut item = |ui: &mut Ui, op: &OpInfo| {
            let button =
                Button::new((theme::icon(icon(op)), op.label.as_str())).shortcut_text(keys.text(&op.name));
            if ui.add(button.wrap_mode(egui::TextWrapMode::Extend)).on_hover_text(&op.doc).clicked() {
                commands.extend(self.invoke(op));
            }
        };
        let first = view.terrain.workspace.selected(Level::Patch).iter().next();
        let suits = |name: &String| {
            first.is_some_and(|number| {
                view.terrain.attributes.get(Element { level: Level::Patch, number }, name).is_some()
            })
        };
        for ops in grouped(view.ops.iter().filter(|op| op.menu.as_ref().is_some_and(suits))) {
            ops.into_iter().for_each(|op| item(ui, op));
            ui.separator();
        }
        for ops in grouped(view.ops.iter().filter(|op| op.applies_at(view.terrain.workspace.level))) {
            ui.menu_button((theme::icon(group_icon(&ops[0].group)), text::title(&ops[0].group)), |ui| {
                ops.iter().for_each(|op| item(ui, op))
            });
        }
    }
}
