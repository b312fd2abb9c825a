//! Brings a plugin's code into the process.
//!
//! What is loaded is a private copy: the system would answer a path that it knows with the old
//! code, and a linker would write into pages that are running. Nothing is ever unloaded, because
//! Lua may still hold a function, and the plugin may have threads. Each build is loaded only once.

use std::collections::BTreeMap;
use std::error::Error;
use std::io::Write;
use std::path::Path;
use std::sync::{Mutex, PoisonError};

use libloading::Library;
use tempfile::TempPath;

use super::plugin_abi::{self, Function, RawPlugin, SYMBOL};
use super::{plugin_elf, sources};

type Loaded = Result<&'static [Function], String>;

/// By the fingerprint of the file.
static BUILDS: Mutex<BTreeMap<u64, Loaded>> = Mutex::new(BTreeMap::new());

pub(super) fn load(bytes: &[u8]) -> Loaded {
    let fingerprint = sources::fingerprint(bytes);
    let mut builds = BUILDS.lock().unwrap_or_else(PoisonError::into_inner);
    if let Some(known) = builds.get(&fingerprint) {
        return known.clone();
    }
    if plugin_elf::is_unfinished(bytes) {
        return Err("the library is incomplete: it is still being written, or its build broke off".to_owned());
    }
    let copy = private_copy(bytes)
        .map_err(|error| format!("cannot copy it into {}: {error}", std::env::temp_dir().display()))?;
    let library = open(&copy).map_err(|error| {
        let cause = error.source().map_or_else(|| error.to_string(), ToString::to_string);
        let cause = cause.replace(&format!("{}: ", copy.display()), "");
        format!("it cannot be loaded as a shared library: {cause}")
    })?;
    builds.entry(fingerprint).or_insert(functions_of(Box::leak(Box::new(library)))).clone()
}

/// Its extension is not a library's, so that no watcher takes it for a build.
fn private_copy(bytes: &[u8]) -> std::io::Result<TempPath> {
    let mut file = tempfile::Builder::new().prefix("drumlin-").rand_bytes(16).suffix(".plugin").tempfile()?;
    file.write_all(bytes)?;
    Ok(file.into_temp_path())
}

fn open(path: &Path) -> Result<Library, libloading::Error> {
    // SAFETY: a library in an ops folder is trusted.
    unsafe { crate::platform::open_library(path) }
}

fn functions_of(library: &'static Library) -> Loaded {
    // SAFETY: the symbol is only taken as an address.
    let symbol = unsafe { library.get::<*const RawPlugin>(SYMBOL) };
    let plugin = symbol.ok().map(|symbol| *symbol).filter(|plugin| !plugin.is_null()).ok_or(format!(
        "it is not a Drumlin plugin: it does not export the symbol '{SYMBOL}' that drumlin_plugin.h declares"
    ))?;
    // SAFETY: a library that exports this name is trusted to follow the header, and stays loaded.
    Ok(unsafe { plugin_abi::read_functions(plugin) }?.leak())
}
