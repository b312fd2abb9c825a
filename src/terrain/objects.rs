//! Named things that stand in the world and are not ground: reference meshes, water, markers and views.
//! What each kind means, and how it is drawn, is up to Lua.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use glam::DVec3;

use super::check::check_name;
use super::{Attribute, MAX_COORDINATE, Refusal, Terrain};
use crate::refuse;
use crate::sort::Model;

pub const MAX_OBJECTS: usize = 4096;

#[derive(Clone, Debug, PartialEq)]
pub struct Object {
    pub name: String,
    pub kind: String,
    pub position: DVec3,
    pub mesh: Option<MeshFile>,
    pub data: BTreeMap<String, Attribute>,
}

#[derive(Clone, Debug)]
pub struct MeshFile {
    /// Absolute, except inside a document's file.
    pub path: PathBuf,
    /// `None` if it could not be read.
    pub loaded: Option<Arc<Model>>,
}

/// One that was read again and now has other triangles is another.
impl PartialEq for MeshFile {
    fn eq(&self, other: &Self) -> bool {
        let fingerprint = |file: &Self| file.loaded.as_ref().map(|model| model.fingerprint);
        self.path == other.path && fingerprint(self) == fingerprint(other)
    }
}

impl Terrain {
    /// In the order in which they were made.
    pub fn objects(&self) -> &Arc<Vec<Arc<Object>>> {
        &self.objects
    }

    pub fn object(&self, name: &str) -> Option<&Object> {
        self.objects.iter().map(Arc::as_ref).find(|object| object.name == name)
    }

    /// In place of any with its name.
    pub fn set_object(&mut self, object: Object) -> Result<(), Refusal> {
        let name = &object.name;
        check_name("object", name)?;
        check_name("kind of object", &object.kind)?;
        if !object.position.abs().cmple(DVec3::splat(MAX_COORDINATE)).all() {
            refuse!("'{name}' must lie within {} km", MAX_COORDINATE / 1000.0);
        }
        if let Some((key, _)) = object.data.iter().find(|(_, value)| !value.is_finite()) {
            refuse!("'{key}' of '{name}' cannot hold a number that is not finite");
        }
        match self.objects.iter().position(|old| old.name == *name) {
            Some(index) => Arc::make_mut(&mut self.objects)[index] = Arc::new(object),
            None if self.objects.len() >= MAX_OBJECTS => {
                refuse!("a terrain holds at most {MAX_OBJECTS} objects")
            }
            None => Arc::make_mut(&mut self.objects).push(Arc::new(object)),
        }
        Ok(())
    }

    pub fn remove_object(&mut self, name: &str) {
        Arc::make_mut(&mut self.objects).retain(|object| object.name != name);
    }

    /// Changes the file of each object that has one, from the one at this index on.
    pub fn relink_meshes(&mut self, first: usize, mut relink: impl FnMut(&MeshFile) -> MeshFile) {
        for object in
            Arc::make_mut(&mut self.objects)[first..].iter_mut().filter(|object| object.mesh.is_some())
        {
            Arc::make_mut(object).mesh = object.mesh.as_ref().map(&mut relink);
        }
    }
}
