//! Writes a terrain in a native format, or through an op that declares the path's extension.

use std::path::Path;
use std::sync::Arc;

use mlua::{Lua, Value};

use super::bake::Output;
use super::bindings::Ground;
use super::scene::Source;
use super::{Failure, FailureKind, Host, OpInfo, Params, Vm, param};
use crate::files::{self, Batch, ExportOptions, FileError, Format, Report};
use crate::sort::Tree;
use crate::terrain::Terrain;
use crate::text;

impl OpInfo {
    pub fn writes(&self, path: &Path) -> bool {
        path.extension()
            .is_some_and(|extension| self.exports.iter().any(|known| extension.eq_ignore_ascii_case(known)))
    }
}

/// `None` for a native format.
pub fn exporter(
    ops: impl FnOnce() -> Vec<Arc<OpInfo>>,
    path: &Path,
) -> Result<Option<Arc<OpInfo>>, FileError> {
    if Format::of(path).is_ok() {
        return Ok(None);
    }
    let ops = ops();
    ops.iter().find(|op| op.writes(path)).cloned().map(Some).ok_or_else(|| {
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
    /// `params` are for the op that writes that format.
    pub fn export(
        &self,
        terrain: &Terrain,
        path: &Path,
        params: &Params,
        options: &ExportOptions,
    ) -> Result<Report, Failure> {
        self.job(|| self.vm.export(&self.lua, terrain, path, params, options))
    }

    /// The same with this op, whichever has the format otherwise.
    pub fn export_with(
        &self,
        op: &str,
        terrain: &Terrain,
        path: &Path,
        params: &Params,
        options: &ExportOptions,
    ) -> Result<Report, Failure> {
        self.job(|| self.vm.export_with(&self.lua, (op, false), terrain, path, params, options))
    }

    /// What such an op would write, as a scene if it returns one, and what it has to say.
    pub fn preview_export(
        &self,
        op: &str,
        terrain: &Terrain,
        params: &Params,
    ) -> Result<(Option<Arc<Tree>>, Vec<String>), Failure> {
        self.job(|| {
            let (reports, returned) = self.vm.run_exporter(&self.lua, op, terrain, params, Value::Nil)?;
            let node = returned.as_table().filter(|table| table.contains_key("options").unwrap_or_default());
            Ok((
                node.map(|node| self.vm.show(std::slice::from_ref(node), Source::Objects)).transpose()?,
                reports,
            ))
        })
    }
}

impl Vm {
    pub(super) fn export(
        &self,
        lua: &Lua,
        terrain: &Terrain,
        path: &Path,
        params: &Params,
        options: &ExportOptions,
    ) -> Result<Report, Failure> {
        match (exporter(|| self.all_ops(lua), path)?, params.keys().next()) {
            (Some(op), _) => self.export_with(lua, (&op.name, true), terrain, path, params, options),
            (None, Some(name)) => {
                Err(FileError::new(path, format!("that format has no option '{name}'")).into())
            }
            (None, None) => Ok(files::export(terrain, path, options)?),
        }
    }

    fn export_with(
        &self,
        lua: &Lua,
        (op, is_conversion): (&str, bool),
        terrain: &Terrain,
        path: &Path,
        params: &Params,
        options: &ExportOptions,
    ) -> Result<Report, Failure> {
        let linked =
            terrain.objects().iter().flat_map(|object| &object.mesh).map(|mesh| mesh.path.clone()).collect();
        if options.only_changed {
            return Err(FileError::new(path, files::WRITTEN_WHOLE).into());
        }
        let batch = Batch::new(path, ExportOptions { linked, ..options.clone() })?;
        let output = lua.create_userdata(Output::new(batch, is_conversion))?;
        let ran = self.run_exporter(lua, op, terrain, params, Value::UserData(output.clone()));
        let mut batch = output.take::<Output>()?.batch;
        // Where it had got to means nothing to someone who only wants it to end.
        let (notes, returned) =
            ran.map_err(|failure| match failure.message == super::watchdog::ON_REQUEST {
                true => Failure::new(FailureKind::Stopped, "stopped on request, and nothing was written"),
                false => failure,
            })?;
        if let Some(contents) = returned.as_string() {
            batch.add(&batch.wanted.clone(), &contents.as_bytes())?;
        }
        if let Some(reason) = self.watchdog.stop_reason() {
            return Err(Failure::new(FailureKind::Stopped, reason));
        }
        Ok(Report { files: batch.store()?, notes })
    }

    /// Returns its reports and its first value.
    fn run_exporter(
        &self,
        lua: &Lua,
        name: &str,
        terrain: &Terrain,
        params: &Params,
        output: Value,
    ) -> Result<(Vec<String>, Value), Failure> {
        let op = self.op(lua, name)?;
        let params = param::complete(&op.info.params, params)
            .map_err(|cause| Failure::error(format!("{name}: {cause}")))?;
        let ground = lua.create_userdata(Ground::new(terrain.clone()))?;
        let result = self.run_outermost(lua, &op, &ground, &params, &[], output);
        ground.destroy()?;
        result.map(|(outcome, mut values)| (outcome.reports, values.pop_front().unwrap_or_default()))
    }
}
