//! Edit layers, which scripts know by name.

use mlua::Table;

use super::Methods;
use crate::edit::{self, find_layer};
use crate::script::convert::{Fields, fail, record};
use crate::terrain::Layer;

pub(super) fn add(methods: &mut Methods) {
    methods.query("layers", |lua, terrain, ()| {
        let describe = |(index, layer): (usize, &Layer)| {
            record!(lua, {
                "name" = layer.name.as_str(),
                "weight" = layer.weight,
                "muted" = layer.muted,
                "active" = terrain.active_layer == Some(index),
            })
        };
        terrain.layers().iter().enumerate().map(describe).collect::<mlua::Result<Vec<Table>>>()
    });
    methods.edit("add_layer", |_, terrain, name: String| {
        if find_layer(terrain, &name).is_ok() {
            crate::refuse!("there is already a layer named '{name}'");
        }
        Ok(edit::add_layer(terrain, name).map(drop)?)
    });
    methods.edit("activate_layer", |_, terrain, name: Option<String>| {
        terrain.active_layer = name.map(|name| find_layer(terrain, &name)).transpose()?;
        Ok(())
    });
    methods.edit("set_layer", |_, terrain, (name, table): (String, Table)| {
        let (index, fields) =
            (find_layer(terrain, &name)?, Fields::new(&table, &["name", "weight", "muted"])?);
        let (name, weight, muted) =
            (fields.get("name")?, fields.get::<f64>("weight")?, fields.toggle("muted")?);
        if weight.is_some_and(|weight| !weight.is_finite()) {
            return fail("a layer's weight must be finite");
        }
        let layer = &mut terrain.layers_mut()[index];
        layer.name = name.unwrap_or(layer.name.clone());
        (layer.weight, layer.muted) = (weight.unwrap_or(layer.weight), muted.unwrap_or(layer.muted));
        Ok(())
    });
    methods.edit("remove_layer", |_, terrain, name: String| {
        edit::remove_layer(terrain, find_layer(terrain, &name)?);
        Ok(())
    });
    methods.edit("merge_layer", |_, terrain, name: String| {
        edit::merge_layer(terrain, find_layer(terrain, &name)?);
        Ok(())
    });
}
