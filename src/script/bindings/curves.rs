//! Curves, which scripts know by name and read or write whole.

use mlua::Table;

use super::Methods;
use crate::script::convert::{Fields, Point, fail, record};
use crate::terrain::{Curve, CurvePoint};

pub(super) fn add(methods: &mut Methods) {
    methods.query("curve_names", |_, terrain, ()| {
        Ok(terrain.curves().iter().map(|curve| curve.name.clone()).collect::<Vec<_>>())
    });
    methods.query("curve", |lua, terrain, name: String| {
        let Some(curve) = terrain.curve(&name) else { return Ok(None) };
        let point = |point: &CurvePoint| record!(lua, { "position" = Point(point.position), "width" = point.width, "grounded" = point.grounded });
        let points: Vec<Table> = curve.points.iter().map(point).collect::<mlua::Result<_>>()?;
        record!(lua, { "name" = name, "points" = points, "data" = curve.data.clone() }).map(Some)
    });
    methods.edit("set_curve", |_, terrain, table: Table| {
        let fields = Fields::new(&table, &["name", "points", "data"])?;
        let (Some(name), Some(points)) = (fields.get("name")?, fields.get::<Vec<Table>>("points")?) else {
            return fail("a curve needs a 'name' and 'points'");
        };
        let points = points.iter().map(point).collect::<mlua::Result<_>>()?;
        Ok(terrain.set_curve(Curve { name, points, data: fields.get("data")?.unwrap_or_default() })?)
    });
    methods.edit("remove_curve", |_, terrain, name: String| {
        terrain.remove_curve(&name);
        Ok(())
    });
}

fn point(table: &Table) -> mlua::Result<CurvePoint> {
    let fields = Fields::new(table, &["position", "width", "grounded"])?;
    let (Some(Point(position)), Some(width)) = (fields.get("position")?, fields.get("width")?) else {
        return fail("a point of a curve needs a 'position' and a 'width'");
    };
    Ok(CurvePoint {
        position: position + 0.0,
        width,
        grounded: fields.toggle("grounded")?.unwrap_or_default(),
    })
}
