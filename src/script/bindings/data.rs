//! What elements carry besides their shape: flags, attributes and paint.

use std::sync::Arc;

use mlua::{Buffer, Table};

use super::Methods;
use crate::edit;
use crate::script::convert::{Fields, Ids, List, Named, Whole, fail};
use crate::terrain::{
    Attribute, EdgeId, Id, Level, ORDERS, Paint, PatchId, Terrain, VertexId, VertexType, ZoneId,
};

pub(super) fn add(methods: &mut Methods) {
    methods.edit("set", |_, terrain, (Named(level), ids, table): (Named<Level>, Ids, Table)| match level {
        Level::Zone => set_zones(terrain, ids.checked(terrain)?, &table),
        Level::Vertex => set_vertices(terrain, ids.checked(terrain)?, &table),
        Level::Edge => set_edges(terrain, ids.checked(terrain)?, &table),
        Level::Patch => set_patches(terrain, ids.checked(terrain)?, &table),
    });
    methods.query("attribute", |_, terrain, (Named(level), id, name): (Named<Level>, Whole, String)| {
        Ok(terrain.attributes.get(id.element(terrain, level)?, &name).cloned())
    });
    methods.edit(
        "set_attribute",
        |_, terrain, (Named(level), ids, name, value): (Named<Level>, Ids, String, Option<Attribute>)| {
            for number in ids.numbers(terrain, level)? {
                terrain.set_attribute(crate::terrain::Element { level, number }, &name, value.clone())?;
            }
            Ok(())
        },
    );
    methods.query("with_attribute", |_, terrain, (Named(level), name): (Named<Level>, String)| {
        Ok(List(terrain.attributes.values(level, &name).map(|(number, _)| number).collect()))
    });
    methods.query(
        "find",
        |lua, terrain, (Named(level), name, text): (Named<Level>, String, mlua::BorrowedStr)| {
            let vm = crate::script::Vm::of(lua);
            let mut lookups = vm.lookups.borrow_mut();
            Ok(List(
                lookups.entry((level, name.clone())).or_default().find(terrain, level, &name, &text).to_vec(),
            ))
        },
    );
    methods.query("attribute_names", |_, terrain, Named(level)| {
        Ok(terrain.attributes.names(level).map(str::to_owned).collect::<Vec<_>>())
    });
    methods.edit("release_links", |_, terrain, ()| {
        let is_ours = |element| terrain.is_editable(element);
        let edges: Vec<EdgeId> = terrain
            .edges
            .iter()
            .filter(|(id, edge)| edge.linked && is_ours(id.element()))
            .map(|(id, _)| id)
            .collect();
        let vertices: Vec<VertexId> = terrain
            .vertices
            .iter()
            .filter(|(id, vertex)| vertex.linked && is_ours(id.element()))
            .map(|(id, _)| id)
            .collect();
        edges.iter().for_each(|&edge| terrain.edges[edge].linked = false);
        vertices.into_iter().for_each(|vertex| terrain.vertices[vertex].linked = false);
        Ok(edges.len())
    });
    methods.query("read_paint", |lua, terrain, patch: Whole| {
        lua.create_buffer(terrain.paint_or_blank(patch.id(terrain)?).to_bytes())
    });
    methods.edit("write_paint", |_, terrain, (patch, bytes): (Whole, Option<Buffer>)| {
        let patch: PatchId = patch.id(terrain)?;
        let paint = bytes
            .map(|bytes| Paint::from_bytes(&bytes.to_vec(), terrain.patches[patch].style.orders))
            .transpose()?;
        terrain.set_paint(patch, paint.map(Arc::new));
        Ok(())
    });
}

fn set_zones(terrain: &mut Terrain, zones: Vec<ZoneId>, table: &Table) -> mlua::Result<()> {
    let fields = Fields::new(table, &["name", "frozen"])?;
    let (name, frozen) = (fields.get::<String>("name")?, fields.toggle("frozen")?);
    for zone in zones {
        let zone = &mut terrain.zones[zone];
        zone.name = name.clone().unwrap_or(zone.name.clone());
        zone.frozen = frozen.unwrap_or(zone.frozen);
    }
    Ok(())
}

fn set_vertices(terrain: &mut Terrain, vertices: Vec<VertexId>, table: &Table) -> mlua::Result<()> {
    if let Some(Named(kind)) = Fields::new(table, &["type"])?.get::<Named<VertexType>>("type")? {
        vertices.into_iter().for_each(|vertex| terrain.vertices[vertex].kind = kind);
    }
    Ok(())
}

/// A bind is one seam, so all its edges take the flag.
fn set_edges(terrain: &mut Terrain, edges: Vec<EdgeId>, table: &Table) -> mlua::Result<()> {
    if let Some(no_smooth) = Fields::new(table, &["no_smooth"])?.toggle("no_smooth")? {
        for edge in edges {
            let host = terrain.edges[edge].host().unwrap_or(edge);
            for edge in terrain.edges[host].fine_edges().to_vec().into_iter().chain([host]) {
                terrain.edges[edge].no_smooth = no_smooth;
            }
        }
    }
    Ok(())
}

fn set_patches(terrain: &mut Terrain, patches: Vec<PatchId>, table: &Table) -> mlua::Result<()> {
    let fields =
        Fields::new(table, &["zone", "manual", "order_s", "order_t", "noise_rotation", "smoothing_groups"])?;
    let one_of = |key: &str, allowed: [u8; 4]| match fields.get(key)? {
        Some(Whole(number)) if !allowed.map(u32::from).contains(&number) => {
            fail(format!("'{key}' must be one of {allowed:?}, not {number}"))
        }
        number => Ok(number.map(|Whole(number)| number as u8)),
    };
    let (orders, rotation) =
        ([one_of("order_s", ORDERS)?, one_of("order_t", ORDERS)?], one_of("noise_rotation", [0, 1, 2, 3])?);
    let zone: Option<ZoneId> = fields.get::<Whole>("zone")?.map(|zone| zone.id(terrain)).transpose()?;
    let (manual, groups) = (fields.toggle("manual")?, fields.get::<Whole>("smoothing_groups")?);
    for patch in patches {
        zone.into_iter().for_each(|zone| terrain.move_to_zone(patch, zone));
        manual.into_iter().for_each(|manual| edit::set_manual(terrain, patch, manual));
        let style = &mut terrain.patches[patch].style;
        style.orders = [0, 1].map(|axis| orders[axis].unwrap_or(style.orders[axis]));
        style.noise_rotation = rotation.unwrap_or(style.noise_rotation);
        style.smoothing_groups = groups.map_or(style.smoothing_groups, |groups| groups.0);
    }
    Ok(())
}
