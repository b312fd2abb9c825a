//! Opens files that take a method to become terrain, through the op that declares their extension.

use std::path::Path;
use std::sync::Arc;

use super::{OpInfo, ParamValue, Params};
use crate::files::Format;

/// The op that imports a file, and the params that say which file.
pub fn importer(ops: &[Arc<OpInfo>], file: &Path) -> Option<(Arc<OpInfo>, Params)> {
    let extension = file.extension().filter(|_| !Format::of(file).is_ok_and(Format::can_open))?;
    let op = ops.iter().find(|op| op.extensions.iter().any(|known| extension.eq_ignore_ascii_case(known)))?;
    let param = op.params.iter().find(|param| param.kind.is_imported())?;
    Some((
        op.clone(),
        Params::from([(param.name.clone(), ParamValue::Text(file.to_string_lossy().into_owned()))]),
    ))
}

/// Why such a file cannot be one of several.
pub const OPENS_ALONE: &str =
    "it is imported by an op, so it opens alone; run that op to add it to other terrain";
