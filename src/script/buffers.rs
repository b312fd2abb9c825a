//! Plain values in and out of Luau's buffers.

use bytemuck::Pod;
use mlua::{Buffer, Lua};

use super::convert::fail;

/// Where a buffer's bytes are. Luau never moves them, and aligns them for an f64.
pub(super) fn bytes_of(lua: &Lua, buffer: &Buffer) -> mlua::Result<*mut [u8]> {
    let (mut start, mut length) = (std::ptr::null_mut(), 0);
    // SAFETY: `exec_raw` leaves the buffer on top of the stack.
    unsafe {
        lua.exec_raw::<()>(buffer, |state| {
            start = mlua::ffi::lua_tobuffer(state, -1, &mut length);
            mlua::ffi::lua_pop(state, 1);
        })?;
    }
    Ok(std::ptr::slice_from_raw_parts_mut(start.cast(), length))
}

/// Lends a buffer's items, with no copy.
pub(super) fn in_place<T: Pod, R>(
    lua: &Lua,
    buffer: &Buffer,
    work: impl FnOnce(&mut [T]) -> R + Send,
) -> mlua::Result<R> {
    // SAFETY: the buffer is held, and `work`, being `Send`, has no way to reach Lua or another buffer.
    match bytemuck::try_cast_slice_mut(unsafe { &mut *bytes_of(lua, buffer)? }) {
        Ok(items) => Ok(work(items)),
        Err(_) => fail(format!("{} bytes are no whole number of items of {}", buffer.len(), size_of::<T>())),
    }
}

/// The contents of a buffer that must hold `count` items.
pub(super) fn items<T: Pod>(buffer: Buffer, count: usize) -> mlua::Result<Vec<T>> {
    if buffer.len() != count * size_of::<T>() {
        return fail(format!(
            "{count} points need a buffer of {} bytes, not {}",
            count * size_of::<T>(),
            buffer.len()
        ));
    }
    let mut items = bytemuck::zeroed_vec(count);
    std::io::Read::read_exact(&mut buffer.cursor(), bytemuck::cast_slice_mut(&mut items))?;
    Ok(items)
}

pub(super) fn buffer_of<T: Pod>(lua: &Lua, items: &[T]) -> mlua::Result<Buffer> {
    lua.create_buffer(bytemuck::cast_slice(items))
}
