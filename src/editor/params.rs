//! A widget for each param, made from its declaration.

use egui::{ComboBox, DragValue, Grid, Response, Slider, SliderClamping, TextEdit, Ui};
use lucide_icons::Icon;

use super::file_dialog::FileJob;
use super::{falloff, palette, theme};
use crate::script::{Falloff, Param, ParamKind, ParamValue, Params};
use crate::terrain::{Level, Terrain};
use crate::text;

const LABEL_WIDTH: f32 = 82.0;
/// Kept free for the button that resets a value.
const RESET_WIDTH: f32 = 26.0;

/// What a widget needs of the window.
#[derive(Clone, PartialEq)]
pub enum Request {
    Browse(FileJob),
    /// The viewport's camera, for this param.
    Camera(String),
    /// A click on the ground, for this param.
    Place(String),
}

/// `values` holds only what the user has set, so an op's new defaults show when it reloads.
pub fn show(
    ui: &mut Ui,
    declared: &[Param],
    is_wanted: impl Fn(&Param) -> bool,
    values: &mut Params,
    terrain: &Terrain,
    request: &mut Option<Request>,
) {
    let is_wide = |param: &Param| {
        param.default.is_some()
            && matches!(param.kind, ParamKind::TileSet | ParamKind::Rules | ParamKind::Falloff)
    };
    let shown: Vec<&Param> =
        declared.iter().filter(|param| is_wanted(param) && param.is_shown(declared, values)).collect();
    let width = ui.available_width() - LABEL_WIDTH - RESET_WIDTH - 8.0;
    let mut edit = |ui: &mut Ui, param: &Param| {
        let old = values.get(&param.name).or(param.default.as_ref()).cloned();
        let mut value = old.clone();
        match &mut value {
            Some(value) if is_wide(param) => {
                drop(ui.push_id(&param.name, |ui| wide(ui, param, value, terrain, request)))
            }
            value => row(ui, param, value, width, terrain, request),
        }
        match value {
            value if value == old => {}
            Some(value) if param.default.as_ref() != Some(&value) => {
                drop(values.insert(param.name.clone(), value))
            }
            _ => drop(values.remove(&param.name)),
        }
    };
    for (index, alike) in shown.chunk_by(|a, b| is_wide(a) == is_wide(b)).enumerate() {
        let rows = |ui: &mut Ui| alike.iter().for_each(|param| edit(ui, param));
        if is_wide(alike[0]) {
            ui.vertical(rows);
        } else {
            Grid::new(index).num_columns(2).spacing([6.0, 5.0]).min_col_width(LABEL_WIDTH).show(ui, rows);
        }
    }
}

fn wide(
    ui: &mut Ui,
    param: &Param,
    value: &mut ParamValue,
    terrain: &Terrain,
    request: &mut Option<Request>,
) {
    match value {
        ParamValue::Path(path) if let Some(mut curve) = Falloff::from_path(path) => {
            falloff::show(ui, param, &mut curve);
            *path = curve.to_path();
        }
        ParamValue::Text(text) if param.kind == ParamKind::Rules => {
            let field = drafted(ui, text, |draft| {
                TextEdit::multiline(draft).desired_width(f32::INFINITY).font(egui::TextStyle::Small)
            });
            named(field, &param.label).on_hover_text(&param.doc);
        }
        ParamValue::Text(set) => {
            *request =
                palette::show(ui, terrain, set).then_some(Request::Browse(FileJob::Bank)).or(request.take())
        }
        _ => {}
    }
}

fn row(
    ui: &mut Ui,
    param: &Param,
    value: &mut Option<ParamValue>,
    width: f32,
    terrain: &Terrain,
    request: &mut Option<Request>,
) {
    let label = ui.allocate_ui([LABEL_WIDTH, 18.0].into(), |ui| {
        ui.style_mut().wrap_mode = Some(egui::TextWrapMode::Wrap);
        if param.default.is_some() {
            return ui.label(&param.label);
        }
        let mut given = value.is_some();
        let checkbox = ui.checkbox(&mut given, &param.label);
        *value = given.then(|| value.take().or(param.suggested.clone()).unwrap_or_else(|| param.neutral()));
        checkbox
    });
    let label = label.inner.on_hover_ui(|ui| _ = (ui.label(param.help()), ui.monospace(&param.name)));
    ui.horizontal(|ui| {
        let Some(value) = value else { return drop(ui.weak("automatic")) };
        ui.spacing_mut().item_spacing.x = 3.0;
        let has_list = !suggestions(param.kind, terrain).is_empty();
        let asks = match param.kind {
            ParamKind::Image | ParamKind::Mesh | ParamKind::Data | ParamKind::File => {
                Some(Request::Browse(FileJob::Choose { param: param.name.clone(), kind: param.kind }))
            }
            ParamKind::Camera => Some(Request::Camera(param.name.clone())),
            ParamKind::Bank => Some(Request::Browse(FileJob::Bank)),
            ParamKind::Point => Some(Request::Place(param.name.clone())),
            _ => None,
        };
        let width = width - 30.0 * f32::from(u8::from(has_list) + u8::from(asks.is_some()));
        (ui.spacing_mut().text_edit_width, ui.spacing_mut().combo_width) = (width - 8.0, width);
        widget(ui, param, value, &label, terrain, width);
        if let Some(asks) = asks {
            let (icon, name) = match param.kind {
                ParamKind::Point => (Icon::Crosshair, "Pick it on the ground"),
                ParamKind::Camera => (Icon::Video, "Take the viewport's"),
                _ => (Icon::FolderOpen, "Browse"),
            };
            *request = theme::icon_button(ui, icon, name).clicked().then_some(asks).or(request.take());
        }
        if let Some(default) = param.default.as_ref().filter(|&default| default != value)
            && theme::icon_button(ui, Icon::RotateCcw, &format!("Reset {}", param.label)).clicked()
        {
            *value = default.clone();
        }
    });
    ui.end_row();
}

/// A hard range serves if it is short enough to aim in.
pub fn slider_range(param: &Param) -> Option<[f64; 2]> {
    param.soft.or(param
        .min
        .zip(param.max)
        .filter(|(min, max)| min < max && max - min <= 360.0)
        .map(<[f64; 2]>::from))
}

fn widget(
    ui: &mut Ui,
    param: &Param,
    value: &mut ParamValue,
    label: &Response,
    terrain: &Terrain,
    width: f32,
) {
    let response = match value {
        ParamValue::Number(number) => {
            const FIELD_WIDTH: f32 = 62.0;
            if let Some([low, high]) = slider_range(param) {
                ui.spacing_mut().slider_width = width - FIELD_WIDTH - 3.0;
                let slider =
                    Slider::new(number, low..=high).clamping(SliderClamping::Edits).show_value(false);
                ui.add(if param.is_whole() { slider.fixed_decimals(0) } else { slider.max_decimals(4) })
                    .labelled_by(label.id);
            }
            let width = if slider_range(param).is_some() { FIELD_WIDTH } else { width };
            ui.add_sized([width, 20.0], drag_value(param, number))
        }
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
        ParamValue::Vector(vector) => return components(ui, param, vector.as_mut(), &["x", "y", "z"], width),
        ParamValue::Pair(pair) => return components(ui, param, pair, &["first", "second"], width),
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

fn components(ui: &mut Ui, param: &Param, numbers: &mut [f64], names: &[&str], width: f32) {
    ui.spacing_mut().button_padding.x = 2.0;
    let size = [width / names.len() as f32 - 2.0, 20.0];
    for (number, &name) in numbers.iter_mut().zip(names) {
        let field = drag_value(param, number)
            .suffix("")
            .custom_formatter(|number, _| ((number * 1e3).round() / 1e3).to_string());
        named(ui.add_sized(size, field), &format!("{} {name}", param.label)).on_hover_text(name);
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
        ParamKind::Object => terrain.objects().iter().map(|object| object.name.clone()).collect(),
        ParamKind::Camera => {
            let saved = terrain
                .objects()
                .iter()
                .filter(|object| object.kind == "view")
                .map(|view| view.name.as_str());
            ["auto", "top", "north", "east", "south", "west"]
                .into_iter()
                .chain(saved)
                .map(str::to_owned)
                .collect()
        }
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
    drafted(ui, value, |draft| TextEdit::singleline(draft))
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
        ParamKind::Point => ("", 0.5),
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
