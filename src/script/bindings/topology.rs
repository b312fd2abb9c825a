//! Making, parting and removing elements.

use std::collections::BTreeMap;

use mlua::{Lua, Table};

use super::Methods;
use crate::edit::{self, Sum};
use crate::script::convert::{Ids, Point, Whole, fail, record};
use crate::terrain::{EdgeId, Id, PatchId, PatchStyle, Terrain, sorted};

/// Weights by control.
type Terms = Option<BTreeMap<Whole, f64>>;

pub(super) fn add(methods: &mut Methods) {
    methods.edit("add_zone", |_, terrain, name: String| {
        Ok(terrain.add_zone(terrain.free_zone_name(&name))?.number())
    });
    methods.edit("add_vertex", |_, terrain, (point, terms): (Point, Terms)| {
        Ok(edit::add_vertex(terrain, &sum(terrain, point, terms)?)?.number())
    });
    methods.edit("add_edge", |_, terrain, (from, to): (Whole, Whole)| {
        Ok(edit::add_edge(terrain, [from.id(terrain)?, to.id(terrain)?])?.number())
    });
    methods.edit("add_patch", |_, terrain, (edges, zone): (Ids, Whole)| {
        let Ok(edges) = <[EdgeId; 4]>::try_from(edges.checked(terrain)?) else {
            return fail("a patch needs four edges");
        };
        Ok(terrain.add_patch(edges, zone.id(terrain)?, PatchStyle::default())?.number())
    });
    methods.edit("place", |_, terrain, (control, point, terms): (Whole, Point, Terms)| {
        Ok(edit::place(terrain, control.control(terrain)?, &sum(terrain, point, terms)?)?)
    });
    methods.atomic("separate", |lua, terrain, patches: Ids| {
        let copies = edit::separate(terrain, &sorted(patches.checked(terrain)?))?;
        record!(lua, { "vertices" = id_map(lua, copies.vertices)?, "edges" = id_map(lua, copies.edges)? })
    });
    methods.edit("remove", |_, terrain, patches: Ids| {
        sorted(patches.checked::<PatchId>(terrain)?)
            .into_iter()
            .for_each(|patch| terrain.remove_patch(patch));
        Ok(())
    });
    methods.atomic("bind", |_, terrain, (host, fine): (Whole, Ids)| {
        let (host, mut fine): (EdgeId, Vec<EdgeId>) = (host.id(terrain)?, fine.checked(terrain)?);
        if fine
            .first()
            .is_some_and(|&first| !terrain.edges[first].ends().contains(&terrain.edges[host].ends()[0]))
        {
            fine.reverse();
        }
        Ok(terrain.bind(host, &fine)?)
    });
    methods.edit("unbind", |_, terrain, host: Whole| {
        let host: EdgeId = host.id(terrain)?;
        if terrain.edges[host].fine_edges().is_empty() {
            return fail(format!("{host} is not a host"));
        }
        terrain.unbind(host);
        Ok(())
    });
}

fn sum(terrain: &Terrain, Point(constant): Point, terms: Terms) -> mlua::Result<Sum> {
    let terms = terms.into_iter().flatten().map(|(control, weight)| Ok((control.control(terrain)?, weight)));
    Ok(Sum { terms: terms.collect::<mlua::Result<_>>()?, constant })
}

fn id_map<I: Id>(lua: &Lua, map: BTreeMap<I, I>) -> mlua::Result<Table> {
    lua.create_table_from(map.into_iter().map(|(old, new)| (old.number(), new.number())))
}
