//! Writes a picture in the format that a path names.

use std::path::Path;

use super::{ExportOptions, FileError, Report, store};
use crate::picture::Picture;

pub const PICTURE_EXTENSIONS: [&str; 2] = ["png", "svg"];

/// If not, it is a PNG.
pub fn is_svg(path: &Path) -> Result<bool, FileError> {
    let extension = path.extension().unwrap_or_default();
    let known = PICTURE_EXTENSIONS.iter().find(|known| extension.eq_ignore_ascii_case(known));
    known
        .map(|known| *known == "svg")
        .ok_or_else(|| FileError::new(path, "a picture is written as .png or .svg"))
}

pub fn save_picture(picture: &Picture, path: &Path, options: &ExportOptions) -> Result<Report, FileError> {
    let files = vec![path.to_owned()];
    options.check(&files)?;
    let bytes = if is_svg(path)? {
        picture.svg().into_bytes()
    } else {
        crate::formats::picture::write(&picture.pixels())
    };
    store(&[(path.to_owned(), bytes)])?;
    Ok(Report { files, notes: Vec::new() })
}
