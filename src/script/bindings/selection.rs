//! The selection, and the rest of what a snapshot holds but a file does not.

use super::Methods;
use crate::script::convert::{Ids, List, Named, Point, Whole, fail};
use crate::terrain::{Control, Element, Id, Level, Reach, SelectMode};

type AnyReach = Option<Named<Reach>>;

pub(super) fn add(methods: &mut Methods) {
    methods.query("level", |_, terrain, ()| Ok(terrain.workspace.level.name()));
    methods.query("selected", |_, terrain, (level, reach): (Option<Named<Level>>, AnyReach)| {
        Ok(List(terrain.selected_as(
            level.map_or(terrain.workspace.level, |level| level.0),
            reach.unwrap_or_default().0,
        )))
    });
    methods.edit(
        "select",
        |_, terrain, (Named(level), ids, mode): (Named<Level>, Ids, Option<Named<SelectMode>>)| {
            terrain.select(level, ids.numbers(terrain, level)?, mode.unwrap_or_default().0);
            Ok(())
        },
    );
    methods.edit("select_all", |_, terrain, level: Option<Named<Level>>| {
        terrain.select_all(level.map_or(terrain.workspace.level, |level| level.0));
        Ok(())
    });
    methods.query(
        "convert",
        |_, terrain, (Named(from), ids, Named(to), reach): (Named<Level>, Ids, Named<Level>, AnyReach)| {
            Ok(List(terrain.convert(from, &ids.numbers(terrain, from)?, to, reach.unwrap_or_default().0)))
        },
    );
    methods.query("editable", |_, terrain, (Named(level), ids): (Named<Level>, Ids)| {
        let mut numbers = ids.numbers(terrain, level)?;
        numbers.retain(|&number| {
            terrain.is_editable(Element { level, number }) && !terrain.is_hidden(Element { level, number })
        });
        Ok(List(numbers))
    });
    methods.query("is_selected", |_, terrain, patch: Whole| {
        Ok(terrain.is_selected_at(terrain.workspace.level, patch.id(terrain)?))
    });
    methods.query("selected_controls", |_, terrain, ()| {
        Ok(List(terrain.selected_controls().into_iter().map(Control::number).collect()))
    });
    methods.edit("select_controls", |_, terrain, (controls, mode): (Ids, Option<Named<SelectMode>>)| {
        let controls: Vec<Control> =
            controls.0.into_iter().map(|control| control.control(terrain)).collect::<mlua::Result<_>>()?;
        terrain.select_controls(controls, mode.unwrap_or_default().0);
        Ok(())
    });
    methods.query("last_picked", |_, terrain, ()| {
        let picked = terrain.workspace.last_picked.map(Id::number);
        Ok(picked.filter(|&vertex| {
            terrain.workspace.level == Level::Vertex
                && terrain.workspace.selected(Level::Vertex).contains(vertex)
        }))
    });
    methods.query("hidden", |_, terrain, ()| Ok(List(terrain.workspace.hidden().iter().collect())));
    methods.edit("set_hidden", |_, terrain, (patches, hidden): (Ids, bool)| {
        terrain.set_hidden(&patches.numbers(terrain, Level::Patch)?, hidden);
        Ok(())
    });
    methods.edit("user_pivot", |_, terrain, point: Option<Point>| {
        if point.is_some_and(|point| !point.0.is_finite()) {
            return fail("a pivot must be finite");
        }
        terrain.workspace.pivot = point.map(|point| point.0).or(terrain.workspace.pivot);
        Ok(terrain.workspace.pivot.map(Point))
    });
    methods.edit("lock_borders", |_, terrain, locked: Option<bool>| {
        terrain.workspace.lock_borders = locked.unwrap_or(terrain.workspace.lock_borders);
        Ok(terrain.workspace.lock_borders)
    });
}
