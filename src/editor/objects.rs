//! The list of a document's references, water, markers and views. Like the rest of the outliner, it only
//! runs ops.

use egui::{Align, Button, Layout, RichText, ScrollArea, Ui};
use lucide_icons::Icon;

use super::actions::{Action, Look};
use super::camera::Pose;
use super::outliner::tool;
use super::{params, theme};
use crate::document::{Command, ToolUse, View};
use crate::script::ParamValue::{self, Text, Toggle};
use crate::script::{OpInfo, Params, param};
use crate::terrain::{Attribute, Object};

pub fn show(ui: &mut Ui, view: &View, actions: &mut Vec<Action>) {
    let (objects, height) = (view.terrain.objects(), ui.spacing().interact_size.y + 3.0);
    if objects.is_empty() {
        return;
    }
    theme::section(ui, "Objects");
    ScrollArea::vertical().id_salt("objects").max_height(6.5 * height).show_rows(
        ui,
        height,
        objects.len(),
        |ui, rows| {
            for object in &objects[rows] {
                ui.horizontal(|ui| {
                    ui.with_layout(Layout::right_to_left(Align::Center), |ui| row(ui, view, object, actions))
                });
            }
        },
    );
}

fn row(ui: &mut Ui, view: &View, object: &Object, actions: &mut Vec<Action>) {
    let name = || ("object", Text(object.name.clone()));
    ui.spacing_mut().item_spacing.x = 2.0;
    if theme::icon_button(ui, Icon::Trash2, &format!("Delete {}", object.name)).clicked() {
        actions.push(Action::Send(tool("delete_object", [name()]).into()));
    }
    if let Some(&Attribute::Toggle(is_shown)) = object.data.get("shown") {
        let (icon, verb) = if is_shown { (Icon::Eye, "Hide") } else { (Icon::EyeOff, "Show") };
        if theme::icon_button(ui, icon, &format!("{verb} {}", object.name)).clicked() {
            actions.push(Action::Send(tool("place", [name(), ("shown", Toggle(!is_shown))]).into()));
        }
    }
    let missing = object.mesh.as_ref().filter(|mesh| mesh.loaded.is_none());
    let icon = match object.kind.as_str() {
        _ if missing.is_some() => Icon::FileQuestionMark,
        "water" => Icon::Droplets,
        "marker" => Icon::MapPin,
        "view" => Icon::Video,
        "landscape" => Icon::Hexagon,
        "props" => Icon::Trees,
        _ => Icon::Package,
    };
    let color = if missing.is_some() { theme::WARNING } else { theme::TEXT };
    let button =
        Button::selectable(false, (theme::icon(icon).color(color), RichText::new(&object.name).color(color)))
            .truncate();
    let button = params::named(
        ui.with_layout(Layout::left_to_right(Align::Center), |ui| ui.add(button)).inner,
        &object.name,
    );
    let (hint, action) = match (missing, Pose::of(object)) {
        (Some(mesh), _) => (
            format!("{} is missing. Click to find it.", mesh.path.display()),
            Action::Browse(super::file_dialog::FileJob::Reference(object.name.clone())),
        ),
        _ if object.kind == "landscape" => (
            "Add tiles to it".to_owned(),
            Action::Send(Command::PickUp(tool("add_tile", [("landscape", Text(object.name.clone()))]))),
        ),
        (_, Some(pose)) => ("Look from here".to_owned(), Action::Look(Look::Through(pose))),
        _ => (
            object.mesh.as_ref().map_or("Place it".to_owned(), |mesh| mesh.path.display().to_string()),
            Action::Send(Command::PickUp(placing(view, object))),
        ),
    };
    actions.extend(button.on_hover_text(hint).clicked().then_some(action));
}

/// In the panel of `place`, choosing another object picks it up. It must not get the last one's values.
pub fn newly_chosen(op: &OpInfo, [before, now]: [&Params; 2], view: &View) -> Option<ToolUse> {
    let name = now.get("object").filter(|&name| op.name == "place" && before.get("object") != Some(name))?;
    let object = view.terrain.objects().iter().find(|object| Text(object.name.clone()) == *name)?;
    Some(placing(view, object))
}

/// Whether the panel is that of an object that exists, whose values then apply as they are typed.
pub fn is_being_changed(op: &OpInfo, [before, now]: [&Params; 2], view: &View) -> bool {
    view.terrain.objects().iter().any(|object| {
        let (tool, key) = if object.kind == "props" { ("props", "name") } else { ("place", "object") };
        op.name == tool
            && [before, now].iter().all(|values| values.get(key) == Some(&Text(object.name.clone())))
    })
}

/// The op that changes it, with the values that the object has now.
fn placing(view: &View, object: &Object) -> ToolUse {
    let value = |attribute: &Attribute| match attribute {
        &Attribute::Number(number) => Some(ParamValue::Number(number)),
        &Attribute::Toggle(toggle) => Some(Toggle(toggle)),
        &Attribute::Vector(vector) => Some(ParamValue::Vector(vector)),
        Attribute::Text(text) => Some(Text(text.to_string())),
        Attribute::Sheet(_) => None,
    };
    let name = Text(object.name.clone());
    let mut tool = match object.kind.as_str() {
        "props" => {
            let file = object.mesh.iter().map(|mesh| mesh.path.to_string_lossy().into_owned()).collect();
            tool("props", [("name", name), ("file", Text(file))])
        }
        _ => tool("place", [("object", name), ("at", ParamValue::Vector(object.position))]),
    };
    tool.params
        .extend(object.data.iter().filter_map(|(name, attribute)| Some((name.clone(), value(attribute)?))));
    for op in view.ops.iter().filter(|op| op.name == tool.op) {
        tool.params =
            param::checked(&op.params, &param::still_valid(&op.params, &tool.params)).unwrap_or_default();
    }
    tool
}
