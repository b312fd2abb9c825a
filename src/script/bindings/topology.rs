//! Making, parting and removing elements.

use std::collections::BTreeMap;

use mlua::{Lua, Table};

use super::{Methods, Snapshot};
use crate::edit::{self, Copies, Cuts, Sum};
use crate::script::convert::{Fields, Ids, Point, Whole, fail, numbers, record};
use crate::terrain::{EdgeId, Id, PatchId, PatchStyle, Terrain, VertexId, ZoneId, sorted};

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
        old_to_new(lua, copies)
    });
    methods.atomic(
        "copy_from",
        |lua, terrain, (Snapshot(source), patches, zone): (Snapshot, Ids, Option<Whole>)| {
            let zone = zone.map(|zone| zone.id(terrain)).transpose()?;
            old_to_new(lua, edit::copy(terrain, &source, &sorted(patches.checked(&source)?), zone)?)
        },
    );
    methods.query("added_cuts", |lua, terrain, asked: Table| {
        let added = cuts(terrain, &asked)?.added;
        let along = |wanted: usize| {
            numbers(added.iter().filter(|((_, axis), _)| *axis == wanted).map(|((patch, _), _)| *patch))
        };
        Ok((record!(lua, { "s" = along(0), "t" = along(1) })?, added.first().map(|(_, seam)| seam.number())))
    });
    methods.query("can_split", |_, terrain, asked: Table| {
        Ok(!terrain.may_have_locks() || cuts(terrain, &asked)?.check_locks(terrain).is_ok())
    });
    methods.atomic("split", |lua, terrain, (asked, densify, keep_ghost): (Table, bool, bool)| {
        let cuts = cuts(terrain, &asked)?;
        if !keep_ghost {
            terrain.set_ghost(Default::default());
        }
        let split = edit::split(terrain, &cuts, densify)?;
        record!(lua, {
            "children" = numbers(split.children),
            "edges" = numbers(split.cut_edges),
            "added" = cuts.added.len(),
            "densified" = split.densified,
        })
    });
    methods.atomic("merge", |_, terrain, (groups, keep_first): (Vec<Ids>, bool)| {
        let groups: Vec<Vec<VertexId>> =
            groups.iter().map(|group| group.checked(terrain)).collect::<mlua::Result<_>>()?;
        if sorted(groups.concat()).len() != groups.iter().map(Vec::len).sum::<usize>() {
            return fail("a vertex is listed twice");
        }
        Ok(edit::merge(terrain, &groups, keep_first)?)
    });
    methods.atomic("turn", |_, terrain, patches: Ids| {
        Ok(sorted(patches.checked(terrain)?).into_iter().try_for_each(|patch| edit::turn(terrain, patch))?)
    });
    methods.atomic("flip", |_, terrain, (patches, center, normal): (Ids, Option<Point>, Option<Point>)| {
        let plane = center
            .map(|center| center.0)
            .filter(|center| center.is_finite())
            .zip(normal.and_then(|normal| normal.0.try_normalize()));
        if plane.is_none() && center.or(normal).is_some() {
            return fail("a plane needs a finite point, and a normal that is not zero");
        }
        Ok(edit::flip(terrain, &sorted(patches.checked(terrain)?), plane)?)
    });
    methods.edit("remove_zone", |_, terrain, zone: Whole| {
        let zone: ZoneId = zone.id(terrain)?;
        if terrain.zones[zone].patch_count() > 0 {
            return fail(format!("{zone} still has patches"));
        }
        terrain.remove_zone(zone);
        Ok(())
    });
    methods.query("imported_cell", |_, terrain, zone: Whole| {
        let source = &terrain.zones[zone.id::<ZoneId>(terrain)?].source;
        Ok(source.as_ref().map(|source| source.file_id).filter(|&id| id != 0))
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
        edit::unbind(terrain, host);
        Ok(())
    });
}

fn sum(terrain: &Terrain, Point(constant): Point, terms: Terms) -> mlua::Result<Sum> {
    let terms = terms.into_iter().flatten().map(|(control, weight)| Ok((control.control(terrain)?, weight)));
    Ok(Sum { terms: terms.collect::<mlua::Result<_>>()?, constant })
}

/// From `{ s = patches, t = patches }`.
fn cuts(terrain: &Terrain, asked: &Table) -> mlua::Result<Cuts> {
    let (fields, mut cuts) = (Fields::new(asked, &["s", "t"])?, Vec::new());
    for (axis, key) in ["s", "t"].into_iter().enumerate() {
        if let Some(patches) = fields.get::<Ids>(key)? {
            cuts.extend(patches.checked::<PatchId>(terrain)?.into_iter().map(|patch| (patch, axis)));
        }
    }
    Ok(Cuts::repaired(terrain, cuts))
}

fn old_to_new(lua: &Lua, copies: Copies) -> mlua::Result<Table> {
    record!(lua, { "vertices" = id_map(lua, copies.vertices)?, "edges" = id_map(lua, copies.edges)?, "patches" = id_map(lua, copies.patches)? })
}

fn id_map<I: Id>(lua: &Lua, map: BTreeMap<I, I>) -> mlua::Result<Table> {
    lua.create_table_from(map.into_iter().map(|(old, new)| (old.number(), new.number())))
}
