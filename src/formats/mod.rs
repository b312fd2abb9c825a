//! Bytes to and from terrains and meshes, a file or a folder for each format. Nothing here
//! touches the disk.

pub mod bank;
pub mod bpt;
pub mod data;
pub mod drum;
pub mod level;
pub mod meshes;
pub mod nel;
pub mod picture;
pub mod raster;
mod reader;

/// What is wrong with a file's contents. The caller adds the file's name.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("{0}")]
pub struct FormatError(pub String);

impl From<crate::terrain::Refusal> for FormatError {
    fn from(refusal: crate::terrain::Refusal) -> Self {
        Self(refusal.message)
    }
}

/// UTF-8, or whatever a byte order mark says.
pub fn text(bytes: &[u8]) -> std::borrow::Cow<'_, str> {
    encoding_rs::UTF_8.decode(bytes).0
}
