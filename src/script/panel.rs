//! An op's own panel, as the list of widgets that `drumlin.panel` makes of it.

use mlua::{Function, Table};

use super::convert::{Fields, Ids, Named, fail};
use super::{Failure, Host, Params};
use crate::terrain::{Level, Terrain};

#[derive(Clone, Debug, PartialEq)]
pub enum Widget {
    Text {
        text: String,
        style: TextStyle,
    },
    Button {
        text: String,
        doc: String,
        is_selected: bool,
    },
    /// The usual widgets of these params, or of all.
    Params(Vec<String>),
    Bar {
        fraction: f32,
        text: String,
    },
    Separator,
    Row(Vec<Widget>),
}

crate::named_enum! {
    TextStyle { Label = "label", Heading = "heading", Warning = "warning" }
}

/// What a panel does when one of its buttons is pressed.
#[derive(Clone, Debug, PartialEq)]
pub enum PanelAction {
    /// Changes the op's own params.
    Set(Params),
    Run(String, Params),
    /// Runs the op itself, with the panel's values.
    Apply,
    Select(Level, Vec<u32>),
}

type Built = (Vec<Widget>, Vec<PanelAction>);

impl Host {
    /// The widgets of an op that has a panel, and what it does if the button with this text is pressed.
    pub fn panel(
        &self,
        name: &str,
        terrain: &Terrain,
        params: &Params,
        pressed: Option<&str>,
    ) -> Result<Option<Built>, Failure> {
        let (lua, op) = (&self.lua, self.vm.op(&self.lua, name)?);
        let Some(draw) = op.panel.clone() else { return Ok(None) };
        let action = |table: &Table| -> mlua::Result<PanelAction> {
            let fields = Fields::new(table, &["set", "run", "params", "level", "ids"])?;
            Ok(
                match (fields.get("set")?, fields.get::<String>("run")?, fields.get::<Named<Level>>("level")?)
                {
                    (Some(values), ..) => PanelAction::Set(self.vm.checked(lua, name, values)?),
                    (_, Some(op), _) => {
                        let params = self.vm.checked(lua, &op, fields.get("params")?.unwrap_or_default())?;
                        PanelAction::Run(op, params)
                    }
                    (.., Some(Named(level))) => {
                        let ids: Option<Ids> = fields.get("ids")?;
                        PanelAction::Select(
                            level,
                            ids.map_or(Ok(Vec::new()), |ids| ids.numbers(terrain, level))?,
                        )
                    }
                    _ => PanelAction::Apply,
                },
            )
        };
        let built = self.job(|| {
            let module: Table = lua.unpack(self.vm.library_module(lua, "panel")?)?;
            let build = module.get::<Function>("build")?.bind((&draw, pressed))?;
            let (widgets, actions): (Vec<Table>, Vec<Table>) =
                lua.unpack_multi(self.vm.ask(lua, &op, &build, terrain, params)?)?;
            Ok((read_widgets(&widgets)?, actions.iter().map(action).collect::<mlua::Result<_>>()?))
        });
        built.map(Some).map_err(|failure| failure.or_at(&op.info.file, draw.info().line_defined))
    }
}

fn read_widgets(tables: &[Table]) -> mlua::Result<Vec<Widget>> {
    let read = |table: &Table| {
        let fields =
            Fields::new(table, &["kind", "text", "doc", "names", "fraction", "widgets", "selected"])?;
        let text = fields.get("text")?.unwrap_or_default();
        Ok(match fields.get::<String>("kind")?.unwrap_or_default().as_str() {
            "button" => Widget::Button {
                text,
                doc: fields.get("doc")?.unwrap_or_default(),
                is_selected: fields.toggle("selected")?.unwrap_or_default(),
            },
            "params" => Widget::Params(fields.get("names")?.unwrap_or_default()),
            "bar" => Widget::Bar {
                fraction: fields.get("fraction")?.filter(|share: &f32| share.is_finite()).unwrap_or(0.0),
                text,
            },
            "separator" => Widget::Separator,
            "row" => Widget::Row(read_widgets(&fields.get::<Vec<Table>>("widgets")?.unwrap_or_default())?),
            style => Widget::Text { text, style: style.parse().or_else(fail)? },
        })
    };
    tables.iter().map(read).collect()
}
