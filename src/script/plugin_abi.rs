//! Rust's side of `ops/native/drumlin_plugin.h`. A change to a `repr(C)` struct needs a new version.

use std::ffi::{CStr, c_char, c_int, c_void};
use std::sync::OnceLock;

use super::watchdog::Watchdog;

pub const SYMBOL: &str = "drumlin_plugin";
const VERSION: u32 = 1;
/// A longer list is a wrong count, such as a size in bytes gone astray.
const MAX_LISTED: usize = 1024;

type Run = unsafe extern "C" fn(*const Call, *const Argument) -> c_int;

#[repr(C)]
pub struct RawPlugin {
    abi_version: u32,
    functions: *const RawFunction,
    function_count: usize,
}

#[repr(C)]
struct RawFunction {
    name: *const c_char,
    run: Option<Run>,
    params: *const RawParam,
    param_count: usize,
}

#[repr(C)]
struct RawParam {
    name: *const c_char,
    kind: u32,
    item_bytes: u32,
}

#[repr(C)]
pub struct Argument {
    pub number: f64,
    pub data: *mut c_void,
    pub bytes: usize,
}

/// A plugin sees only the first two fields.
#[repr(C)]
struct Call<'a> {
    progress: extern "C" fn(&Call, f64) -> c_int,
    fail: unsafe extern "C" fn(&Call, *const c_char) -> c_int,
    watchdog: &'a Watchdog,
    failure: OnceLock<String>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Number,
    Input,
    Output,
}

pub struct Param {
    pub name: String,
    pub kind: Kind,
    /// At least 1.
    pub item_bytes: usize,
}

pub struct Function {
    pub name: String,
    pub params: Vec<Param>,
    run: Run,
}

impl Function {
    /// # Safety
    ///
    /// Its library must be loaded. `arguments` must match `params`, and nothing else may use their
    /// buffers meanwhile.
    pub unsafe fn call(&self, arguments: &[Argument], watchdog: &Watchdog) -> Result<(), String> {
        let call = Call { progress, fail, watchdog, failure: OnceLock::new() };
        // SAFETY: with the caller's promises, this is the call that the header describes.
        let status = unsafe { (self.run)(&call, arguments.as_ptr()) };
        match call.failure.into_inner() {
            Some(message) => Err(message),
            None if status == 0 => Ok(()),
            None => Err(format!("it returned {status}, with no message")),
        }
    }
}

extern "C" fn progress(call: &Call, fraction: f64) -> c_int {
    call.watchdog.report(if fraction.is_nan() { 0.0 } else { fraction.clamp(0.0, 1.0) as f32 }, None);
    call.watchdog.stop_reason().is_some().into()
}

unsafe extern "C" fn fail(call: &Call, message: *const c_char) -> c_int {
    // SAFETY: the header asks for a C string.
    call.failure
        .get_or_init(|| unsafe { string(message) }.unwrap_or_else(|| "it gave no message".to_owned()));
    1
}

/// Copies out what a library declares.
///
/// # Safety
///
/// `plugin` must point at a version number and, if that is ours, at what the header describes.
pub unsafe fn read_functions(plugin: *const RawPlugin) -> Result<Vec<Function>, String> {
    // SAFETY: every version starts with its number. What follows it may differ, so is not read yet.
    let version = unsafe { plugin.cast::<u32>().read_unaligned() };
    if version != VERSION {
        return Err(format!(
            "it was built for version {version} of the plugin interface, but this Drumlin has version {VERSION}: \
             build it with this Drumlin's drumlin_plugin.h"
        ));
    }
    // SAFETY: the version is ours, so the layout is.
    let listed = unsafe { list((*plugin).functions, (*plugin).function_count, "functions") }?;
    let mut functions = Vec::<Function>::new();
    for (number, raw) in (1..).zip(listed) {
        // SAFETY: the header asks for a C string.
        let name = unsafe { string(raw.name) }.ok_or(format!("its function {number} has no name"))?;
        if functions.iter().any(|known| known.name == name) {
            return Err(format!("it has two functions named '{name}'"));
        }
        let run = raw.run.ok_or(format!("its function '{name}' has no code"))?;
        // SAFETY: `raw` is part of what the caller vouches for.
        let params =
            unsafe { read_params(raw) }.map_err(|cause| format!("in its function '{name}', {cause}"))?;
        functions.push(Function { name, params, run });
    }
    Ok(functions)
}

unsafe fn read_params(function: &RawFunction) -> Result<Vec<Param>, String> {
    // SAFETY: the header asks for an array and its length.
    let listed = unsafe { list(function.params, function.param_count, "params") }?;
    let read = |(number, raw): (usize, &RawParam)| {
        // SAFETY: the header asks for a C string.
        let name = unsafe { string(raw.name) }.ok_or(format!("param {number} has no name"))?;
        let kind = match raw.kind {
            1 => Kind::Number,
            2 => Kind::Input,
            3 => Kind::Output,
            other => return Err(format!("the param '{name}' is of the unknown kind {other}")),
        };
        Ok(Param { name, kind, item_bytes: raw.item_bytes.max(1) as usize })
    };
    (1..).zip(listed).map(read).collect()
}

unsafe fn list<'a, T>(first: *const T, count: usize, what: &str) -> Result<&'a [T], String> {
    match count {
        0 => Ok(&[]),
        _ if first.is_null() => Err(format!("the list of {what} is null, but its count is {count}")),
        _ if count > MAX_LISTED => {
            Err(format!("the count of {what} is {count}, but the most is {MAX_LISTED}"))
        }
        // SAFETY: it is not null, and the caller vouches for the count.
        _ => Ok(unsafe { std::slice::from_raw_parts(first, count) }),
    }
}

unsafe fn string(text: *const c_char) -> Option<String> {
    // SAFETY: it is not null, and the caller vouches for its end.
    (!text.is_null()).then(|| unsafe { CStr::from_ptr(text) }.to_string_lossy().into_owned())
}
