//! A mesh from a file, in the hands of a script.

use std::path::PathBuf;

use mlua::{Lua, UserData, UserDataFields};

use crate::files::{self, Stamp};
use crate::script::Vm;
use crate::script::convert::Point;
use crate::script::timing::primitive;
use crate::sort::Model;
use crate::terrain::{MeshFile, Refusal};

#[derive(Clone)]
pub(in crate::script) struct Mesh {
    pub file: MeshFile,
    /// Of the file, if it was read just now.
    pub stamp: Option<Stamp>,
}

/// The last one is kept, since each change of an op's params asks for it again.
pub(in crate::script) fn read_mesh(lua: &Lua, path: PathBuf) -> mlua::Result<Mesh> {
    let (vm, stamp) = (Vm::of(lua), files::stamp(&path));
    vm.may_read(&path)?;
    let is_same = |mesh: &Mesh| {
        mesh.stamp == stamp && dunce::canonicalize(&path).is_ok_and(|path| path == mesh.file.path)
    };
    let read = || primitive(|| files::open_mesh(&path)).map(|file| Mesh { file, stamp });
    let mesh = vm
        .last_mesh
        .take()
        .filter(is_same)
        .map_or_else(read, Ok)
        .map_err(|error| Refusal::from(error.to_string()))?;
    Ok(vm.last_mesh.borrow_mut().insert(mesh).clone())
}

impl Mesh {
    fn model(&self) -> Option<&Model> {
        self.file.loaded.as_deref()
    }
}

impl UserData for Mesh {
    fn add_fields<F: UserDataFields<Self>>(fields: &mut F) {
        let sum = |count: fn(&(std::sync::Arc<crate::sort::Shape>, bool)) -> usize| {
            move |_: &Lua, mesh: &Self| {
                Ok(mesh.model().iter().flat_map(|model| &model.shapes).map(count).sum::<usize>())
            }
        };
        fields.add_field_method_get("file", |_, mesh| Ok(mesh.file.path.file_name().map(PathBuf::from)));
        fields.add_field_method_get("is_missing", |_, mesh| Ok(mesh.model().is_none()));
        fields.add_field_method_get("triangles", sum(|(shape, _)| shape.triangles.len()));
        fields.add_field_method_get("points", sum(|(shape, _)| shape.points.len()));
        fields.add_field_method_get("convex_groups", sum(|(_, is_convex)| usize::from(*is_convex)));
        fields.add_field_method_get("low", |_, mesh| Ok(mesh.model().map(|model| Point(model.bounds.min))));
        fields.add_field_method_get("high", |_, mesh| Ok(mesh.model().map(|model| Point(model.bounds.max))));
    }
}
