//! Reference meshes on disk, and a document's links to them.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use super::open::read;
use super::{FileError, link};
use crate::formats::level::Prop;
use crate::formats::{FormatError, meshes};
use crate::sort::Model;
use crate::terrain::{MeshFile, Terrain};
use crate::text;

pub fn open_mesh(path: &Path) -> Result<MeshFile, FileError> {
    let (triangles, whole) = with_contents(path, meshes::read)?;
    Ok(MeshFile { loaded: Some(Arc::new(Model::new(&triangles))), path: whole })
}

pub fn open_prop(path: &Path, name: &str, color: [f32; 4]) -> Result<Prop, FileError> {
    Ok(with_contents(path, |bytes, extension, beside| Prop::read(name, bytes, extension, beside, color))?.0)
}

/// Also returns its whole path.
fn with_contents<T>(
    path: &Path,
    parse: impl Fn(&[u8], &str, meshes::Beside) -> Result<T, FormatError>,
) -> Result<(T, std::path::PathBuf), FileError> {
    let whole = dunce::canonicalize(path).map_err(|error| FileError::new(path, error))?;
    let beside = |name: &str| match link::is_relative(Path::new(name)) && !name.contains(':') {
        true => read(&whole.with_file_name(name)).map_err(|error| FormatError(format!("it needs {error}"))),
        false => Err(FormatError(format!(
            "it names {}, which is not a path from its own folder",
            text::quoted(name)
        ))),
    };
    let extension = path.extension().unwrap_or_default().to_string_lossy();
    Ok((parse(&read(path)?, &extension, &beside).map_err(|error| FileError::new(path, error))?, whole))
}

/// Reads the meshes of the objects, from `first` on, that the document at `path` has just given. One that
/// cannot be read stays linked, and is returned.
pub(super) fn follow(terrain: &mut Terrain, first: usize, path: &Path) -> Result<Vec<FileError>, FileError> {
    if terrain.objects()[first..]
        .iter()
        .flat_map(|object| &object.mesh)
        .any(|mesh| !link::is_relative(&mesh.path))
    {
        return Err(FileError::new(
            path,
            "the file is damaged: the path of a reference mesh is not relative",
        ));
    }
    let mut read = BTreeMap::new();
    terrain.relink_meshes(first, |stored| {
        let path = link::from_document(&stored.path, path);
        read.entry(path.clone())
            .or_insert_with(|| open_mesh(&path))
            .clone()
            .unwrap_or(MeshFile { path, loaded: None })
    });
    Ok(read.into_values().filter_map(Result::err).collect())
}
