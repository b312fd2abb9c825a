//! The command palette: finds any op or command by a few of its letters.

use egui::{Align2, Area, Button, Context, Id, Key, Modal, Modifiers, RichText, ScrollArea, TextEdit};

use super::actions::{Action, ENTRIES, Look};
use super::dialogs::Answer;
use super::keys::Keys;
use super::shading::Shading;
use super::{params, theme};
use crate::document::View;
use crate::text;

#[derive(Default)]
pub struct Finder {
    typed: String,
    chosen: usize,
}

pub enum Found {
    Action(Action),
    /// An op to pick up.
    Tool(String),
}

struct Row {
    icon: char,
    label: String,
    name: String,
    doc: String,
    found: Found,
}

impl Finder {
    pub fn show(&mut self, context: &Context, view: &View, keys: &Keys) -> Answer<Found> {
        let pressed = |key| context.input_mut(|input| input.consume_key(Modifiers::NONE, key));
        let (step, is_entered) =
            (isize::from(pressed(Key::ArrowDown)) - isize::from(pressed(Key::ArrowUp)), pressed(Key::Enter));
        let id = Id::unique("palette");
        let area = Modal::default_area(id).anchor(Align2::CENTER_TOP, [0.0, 70.0]);
        let shown = Modal::new(id).area(area as Area).show(context, |ui| {
            ui.set_width(560f32.min(context.content_rect().width() - 40.0));
            let field = TextEdit::singleline(&mut self.typed)
                .hint_text("Find an op or a command")
                .font(egui::TextStyle::Heading)
                .margin(6.0);
            let field = params::named(ui.add(field.desired_width(f32::INFINITY)), "Find");
            field.request_focus();
            let mut rows = rows(view, &self.typed.trim().to_lowercase());
            self.chosen = if field.changed() {
                0
            } else {
                self.chosen.saturating_add_signed(step).min(rows.len().saturating_sub(1))
            };
            let mut taken = is_entered.then_some(self.chosen);
            ScrollArea::vertical().max_height(340.0).min_scrolled_height(340.0).auto_shrink(false).show(
                ui,
                |ui| {
                    ui.spacing_mut().item_spacing.y = 1.0;
                    for (index, row) in rows.iter().enumerate() {
                        let name = RichText::new(&row.name).small().color(theme::DIM);
                        let atoms = (theme::icon(row.icon), row.label.as_str(), name);
                        let button = Button::selectable(index == self.chosen, atoms)
                            .right_text(RichText::new(keys.text(&row.name)).color(theme::ACCENT));
                        let button = ui.add(button.min_size([ui.available_width(), 25.0].into()));
                        if index == self.chosen && (step != 0 || field.changed()) {
                            button.scroll_to_me_animation(None, egui::style::ScrollAnimation::none());
                        }
                        taken = button.clicked().then_some(index).or(taken);
                    }
                    if rows.is_empty() {
                        ui.weak("Nothing has that name. Ops > New op makes one.");
                    }
                },
            );
            ui.separator();
            ui.label(RichText::new(rows.get(self.chosen).map_or("", |row| &row.doc)).color(theme::FAINT));
            taken.filter(|&index| index < rows.len()).map(|index| rows.swap_remove(index).found)
        });
        let closes = shown.should_close();
        shown.inner.map_or(if closes { Answer::Cancelled } else { Answer::Waiting }, Answer::Given)
    }
}

/// The best first.
fn rows(view: &View, wanted: &str) -> Vec<Row> {
    let ops = view.ops.iter().map(|op| Row {
        icon: super::tool_list::icon(op),
        label: op.label.clone(),
        name: op.name.clone(),
        doc: op.doc.clone(),
        found: Found::Tool(op.name.clone()),
    });
    let command = |icon: lucide_icons::Icon, label, name: &str, action| Row {
        icon: icon.into(),
        label,
        name: name.to_owned(),
        doc: String::new(),
        found: Found::Action(action),
    };
    let commands = ENTRIES
        .iter()
        .map(|entry| command(entry.icon, entry.label.to_owned(), entry.name, entry.action.clone()));
    let shadings = Shading::ALL.iter().map(|&shading| {
        command(
            lucide_icons::Icon::Eye,
            format!("Shading: {}", text::title(shading.name())),
            "",
            Action::Look(Look::Shade(shading)),
        )
    });
    let mut ranked: Vec<(u8, Row)> =
        ops.chain(commands).chain(shadings).filter_map(|row| Some((rank(&row, wanted)?, row))).collect();
    ranked.sort_by_key(|(rank, row)| (*rank, if wanted.is_empty() { 0 } else { row.label.len() }));
    ranked.into_iter().map(|(_, row)| row).collect()
}

fn rank(row: &Row, wanted: &str) -> Option<u8> {
    let (label, name, doc) = (row.label.to_lowercase(), row.name.to_lowercase(), row.doc.to_lowercase());
    let both = format!("{label} {name}");
    let words = || both.split(|letter: char| !letter.is_alphanumeric());
    let all = |test: &dyn Fn(&str) -> bool| wanted.split_whitespace().all(test);
    let mut letters = label.chars();
    let tests = [
        label == wanted || name == wanted,
        label.starts_with(wanted),
        all(&|part| words().any(|word| word.starts_with(part))),
        all(&|part| both.contains(part)),
        all(&|part| !text::suggestion(part, words()).is_empty()),
        all(&|part| doc.contains(part)),
        wanted.chars().all(|letter| letters.any(|other| other == letter)),
    ];
    if wanted.is_empty() { Some(0) } else { tests.iter().position(|&passes| passes).map(|rank| rank as u8) }
}
