//! Writes a terrain in a native format, or through the op that declares the path's extension.

use std::path::Path;
use std::sync::Arc;

use mlua::Lua;

use super::bindings::Ground;
use super::{Failure, FailureKind, Host, OpInfo, Vm, param};
use crate::files::{self, ExportOptions, FileError, Format, Report};
use crate::terrain::Terrain;
use crate::text;

/// `None` for a native format.
pub fn exporter(
    ops: impl FnOnce() -> Vec<Arc<OpInfo>>,
    path: &Path,
) -> Result<Option<Arc<OpInfo>>, FileError> {
    if Format::of(path).is_ok() {
        return Ok(None);
    }
    let (ops, extension) = (ops(), path.extension().unwrap_or_default());
    let found = ops.iter().find(|op| op.exports.iter().any(|known| extension.eq_ignore_ascii_case(known)));
    found.cloned().map(Some).ok_or_else(|| {
        let all = files::EXTENSIONS
            .iter()
            .map(|known| known.0)
            .chain(ops.iter().flat_map(|op| &op.exports).map(String::as_str));
        let known = text::list(all.map(|extension| format!(".{extension}")));
        FileError::new(path, format!("its extension names no format; the known ones are {known}"))
    })
}

impl From<FileError> for Failure {
    fn from(error: FileError) -> Self {
        Self::new(FailureKind::Refused, error.to_string())
    }
}

impl Host {
    pub fn export(&self, terrain: &Terrain, path: &Path, options: &ExportOptions) -> Result<Report, Failure> {
        self.job(|| self.vm.export(&self.lua, terrain, path, options))
    }
}

impl Vm {
    pub(super) fn export(
        &self,
        lua: &Lua,
        terrain: &Terrain,
        path: &Path,
        options: &ExportOptions,
    ) -> Result<Report, Failure> {
        let Some(op) = exporter(|| self.all_ops(lua), path)? else {
            return Ok(files::export(terrain, path, options)?);
        };
        let (op, files) = (self.op(lua, &op.name)?, vec![path.to_owned()]);
        options.check(&files)?;
        let params = param::complete(&op.info.params, &Default::default()).map_err(Failure::error)?;
        let ground = lua.create_userdata(Ground::new(terrain.clone()))?;
        let result = self.run_outermost(lua, &op, &ground, &params, &[]);
        ground.destroy()?;
        let (outcome, values) = result.map_err(|failure| match failure.kind {
            FailureKind::Refused => Failure {
                message: FileError::new(path, &failure.message).to_string(),
                place: None,
                ..failure
            },
            _ => failure,
        })?;
        let Some(contents) = values.front().and_then(mlua::Value::as_string) else {
            return Err(Failure::error("an op with 'exports' returns the file's contents")
                .or_at(&op.info.file, op.run.info().line_defined));
        };
        files::store(&[(path.to_owned(), contents.as_bytes().to_vec())])?;
        Ok(Report { files, notes: outcome.reports })
    }
}
