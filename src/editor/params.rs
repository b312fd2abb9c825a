//! A widget for each param, made from its declaration.

use egui::{ComboBox, DragValue, Grid, Response, TextEdit, Ui};

use super::dialogs::FileJob;
use super::palette;
use crate::script::{Param, ParamKind, ParamValue, Params};
use crate::terrain::{Level, Terrain};
use crate::text;

/// `values` holds only what the user has set, so an op's new defaults show when it reloads.
/// Returns whether any changed. `browsing` is set when the user asks to choose a file.
pub fn show(
    ui: &mut Ui,
    params: &[Param],
    values: &mut Params,
    terrain: &Terrain,
    browsing: &mut Option<FileJob>,
) -> bool {
    let before = values.clone();
    let value_of = |name: &str| {
        before.get(name).or_else(|| params.iter().find(|param| param.name == name)?.default.as_ref())
    };
    let is_shown = |param: &&Param| {
        param.when.iter().all(|(name, wanted)| value_of(name).is_some_and(|value| wanted.contains(value)))
    };
    let (wide, narrow): (Vec<&Param>, Vec<&Param>) = params
        .iter()
        .filter(is_shown)
        .partition(|param| matches!(param.kind, ParamKind::TileSet | ParamKind::Rules));
    for param in wide {
        let old = value_of(&param.name).map(ParamValue::to_string).unwrap_or_default();
        let mut text = old.clone();
        if param.kind == ParamKind::Rules {
            let field = drafted(ui, &mut text, |draft| {
                TextEdit::multiline(draft).desired_width(f32::INFINITY).font(egui::TextStyle::Small)
            });
            named(field, &param.label).on_hover_text(&param.doc);
        } else if ui.push_id(&param.name, |ui| palette::show(ui, terrain, &mut text)).inner {
            *browsing = Some(FileJob::Bank);
        }
        values.extend((text != old).then(|| (param.name.clone(), ParamValue::Text(text))));
    }
    Grid::new("params").num_columns(2).spacing([10.0, 6.0]).min_col_width(64.0).show(ui, |ui| {
        for param in narrow {
            let (mut value, title) = (value_of(&param.name).cloned(), param.label.clone());
            let label = if param.default.is_some() {
                ui.label(title)
            } else {
                let mut given = value.is_some();
                let checkbox = ui.checkbox(&mut given, title);
                value = given.then(|| value.unwrap_or_else(|| param.neutral()));
                checkbox
            };
            let label = if param.doc.is_empty() { label } else { label.on_hover_text(&param.doc) };
            match &mut value {
                Some(value) => drop(ui.horizontal(|ui| {
                    widget(ui, param, value, &label, terrain);
                    if param.kind == ParamKind::Image && named(ui.button("…"), "Browse").clicked() {
                        *browsing = Some(FileJob::Choose(param.name.clone()));
                    }
                    if param.kind == ParamKind::Bank && named(ui.button("…"), "Browse").clicked() {
                        *browsing = Some(FileJob::Bank);
                    }
                })),
                None => drop(ui.weak("automatic")),
            }
            ui.end_row();
            match value {
                value if value.as_ref() == value_of(&param.name) => {}
                Some(value) => drop(values.insert(param.name.clone(), value)),
                None => drop(values.remove(&param.name)),
            }
        }
    });
    *values != before
}

fn widget(ui: &mut Ui, param: &Param, value: &mut ParamValue, label: &Response, terrain: &Terrain) {
    let response = match value {
        ParamValue::Number(number) => ui.add(drag_value(param, number)),
        ParamValue::Toggle(toggle) => ui.checkbox(toggle, ""),
        ParamValue::Vector(color) if param.kind == ParamKind::Color => {
            let mut channels = color.to_array().map(|channel| channel.round() as u8);
            let button = ui.color_edit_button_srgb(&mut channels);
            if button.changed() {
                // The darkest would be taken for colours that go from 0 to 1.
                *color = channels.map(|channel| if channel > 1 { channel.into() } else { 0.0 }).into();
            }
            button
        }
        ParamValue::Vector(vector) => return components(ui, param, vector.as_mut(), &["x", "y", "z"]),
        ParamValue::Pair(pair) => return components(ui, param, pair, &["first", "second"]),
        ParamValue::Path(path) => {
            let mut typed = path.to_string();
            let field = text_field(ui, &mut typed);
            if let Some(parsed) = typed.parse().ok().filter(|_| typed != path.to_string()) {
                *path = parsed;
            }
            field
        }
        ParamValue::Text(chosen) if param.kind == ParamKind::Choice => {
            let shown = text::title(chosen);
            let choices = |ui: &mut Ui| {
                for choice in &param.choices {
                    ui.selectable_value(chosen, choice.clone(), text::title(choice));
                }
            };
            ComboBox::from_id_salt(&param.name).selected_text(shown).show_ui(ui, choices).response
        }
        ParamValue::Text(typed) => {
            let mut field = text_field(ui, typed);
            if typed.len() > 14 {
                field = field.on_hover_text(&*typed);
            }
            let names = suggestions(param.kind, terrain);
            if !names.is_empty() {
                let list = |ui: &mut Ui| {
                    for name in &names {
                        ui.selectable_value(typed, name.clone(), if name.is_empty() { "None" } else { name });
                    }
                };
                ComboBox::from_id_salt(&param.name)
                    .width(0.0)
                    .show_ui(ui, list)
                    .response
                    .labelled_by(label.id);
            }
            field
        }
    };
    response.labelled_by(label.id);
}

fn components(ui: &mut Ui, param: &Param, numbers: &mut [f64], names: &[&str]) {
    ui.spacing_mut().item_spacing.x = 3.0;
    for (number, &name) in numbers.iter_mut().zip(names) {
        named(ui.add(drag_value(param, number)), &format!("{} {name}", param.label)).on_hover_text(name);
    }
}

/// What the list beside a text field offers.
fn suggestions(kind: ParamKind, terrain: &Terrain) -> Vec<String> {
    const MASKS: [&str; 8] = [
        "",
        "selection",
        "slope(0, 25)",
        "slope(35, 180)",
        "height(0, 100)",
        "curvature(0.01)",
        "noise(60)",
        "slope(0, 25) and not noise(60)",
    ];
    let curves = terrain.curves().iter().map(|curve| curve.name.clone());
    match kind {
        ParamKind::Zone => terrain.zones.iter().map(|(_, zone)| zone.name.clone()).collect(),
        ParamKind::Layer => terrain.layers().iter().map(|layer| layer.name.clone()).collect(),
        ParamKind::Curve => curves.collect(),
        ParamKind::Mask => {
            let quoted =
                |name: &str| if name.contains('"') { format!("'{name}'") } else { format!("\"{name}\"") };
            let painted =
                terrain.attributes.names(Level::Patch).filter_map(|name| name.strip_prefix("mask:"));
            let own = painted
                .map(|name| format!("painted({})", quoted(name)))
                .chain(curves.map(|name| format!("curve({})", quoted(&name))));
            MASKS.map(str::to_owned).into_iter().chain(own).collect()
        }
        _ => Vec::new(),
    }
}

/// For a widget with no label of its own to go by.
pub fn named(response: Response, name: &str) -> Response {
    response.ctx.accesskit_node_builder(response.id, |node| node.set_label(name));
    response
}

fn text_field(ui: &mut Ui, value: &mut String) -> Response {
    drafted(ui, value, |draft| TextEdit::singleline(draft).desired_width(110.0))
}

/// Half-typed text is not a value to redo the op with, so it counts once the field is left.
fn drafted(ui: &mut Ui, value: &mut String, field: impl FnOnce(&mut String) -> TextEdit) -> Response {
    let id = ui.next_auto_id().with("draft");
    let mut draft = ui.data_mut(|data| data.remove_temp::<String>(id)).unwrap_or_else(|| value.clone());
    let field = ui.add(field(&mut draft));
    if field.has_focus() {
        ui.data_mut(|data| data.insert_temp(id, draft));
    } else {
        *value = draft;
    }
    field
}

fn drag_value<'a>(param: &Param, number: &'a mut f64) -> DragValue<'a> {
    let (suffix, speed) = match param.kind {
        ParamKind::Length => (" m", (number.abs() * 0.01).max(0.05)),
        ParamKind::Angle => ("°", 0.5),
        ParamKind::Integer | ParamKind::Seed => ("", 0.1),
        _ => ("", (number.abs() * 0.01).max(0.02)),
    };
    let (whole, range) =
        (param.is_whole(), param.min.unwrap_or(f64::NEG_INFINITY)..=param.max.unwrap_or(f64::INFINITY));
    let access = move |new: Option<f64>| {
        if let Some(new) = new.filter(|new| new.is_finite()) {
            *number = if whole { new.round() } else { new };
        }
        *number
    };
    // A half-typed number is not a value to redo the op with.
    let widget =
        DragValue::from_get_set(access).range(range).speed(speed).suffix(suffix).update_while_editing(false);
    widget.custom_formatter(|number, _| ((number * 1e6).round() / 1e6).to_string())
}
