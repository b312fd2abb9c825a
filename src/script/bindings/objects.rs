//! Objects, which scripts know by name and read or write whole.

use mlua::{Table, UserDataRef};

use super::Methods;
use crate::script::convert::{Fields, Point, record};
use crate::script::scene::Mesh;
use crate::terrain::Object;

pub(super) fn add(methods: &mut Methods) {
    methods.query("object_names", |_, terrain, ()| {
        Ok(terrain.objects().iter().map(|object| object.name.clone()).collect::<Vec<_>>())
    });
    methods.query("object", |lua, terrain, name: String| {
        let Some(object) = terrain.object(&name) else { return Ok(None) };
        let mesh = object.mesh.clone().map(|file| Mesh { file, stamp: None });
        record!(lua, { "name" = name, "kind" = &*object.kind, "position" = Point(object.position), "mesh" = mesh, "data" = object.data.clone() }).map(Some)
    });
    methods.edit("set_object", |_, terrain, table: Table| {
        let fields = Fields::new(&table, &["name", "kind", "position", "mesh", "data"])?;
        Ok(terrain.set_object(Object {
            name: fields.needed("name")?,
            kind: fields.needed("kind")?,
            position: fields.needed::<Point>("position")?.0 + 0.0,
            mesh: fields.get::<UserDataRef<Mesh>>("mesh")?.map(|mesh| mesh.file.clone()),
            data: fields.get("data")?.unwrap_or_default(),
        })?)
    });
    methods.edit("remove_object", |_, terrain, name: String| {
        terrain.remove_object(&name);
        Ok(())
    });
}
