//! `bulk`: arithmetic on whole buffers, where a loop in Lua would take ten times as long. Each
//! function changes its first buffer.

use mlua::{Buffer, FromLuaMulti, Function, Lua, Table};
use rayon::prelude::*;

use super::buffers::{bytes_of, in_place};
use super::convert::{Point, Whole, fail, record};
use super::timing::primitive;

/// A brush's lattice is one of these, and wakes no thread.
const BATCH: usize = 32_768;

/// Calls `change` with each item of a buffer and the f64 that another has for it. Copying them out
/// and back would take longer than the arithmetic.
fn pairwise<T: bytemuck::Pod + Send>(
    lua: &Lua,
    target: Buffer,
    others: Buffer,
    change: impl Fn(&mut T, f64) + Sync,
) -> mlua::Result<()> {
    let (ours, theirs) = (bytes_of(lua, &target)?, bytes_of(lua, &others)?);
    if std::ptr::addr_eq(ours, theirs) {
        return fail("the two buffers must not be the same one");
    }
    // SAFETY: they are two buffers, both are held, and no Lua runs until this returns.
    let (ours, theirs) = unsafe { (&mut *ours, &*theirs) };
    match (bytemuck::try_cast_slice_mut::<_, T>(ours), bytemuck::try_cast_slice::<_, f64>(theirs)) {
        (Ok(values), Ok(others)) if values.len() == others.len() => {
            let batches = values.par_chunks_mut(BATCH).zip(others.par_chunks(BATCH));
            batches.for_each(|(values, others)| {
                values.iter_mut().zip(others).for_each(|(value, &other)| change(value, other))
            });
            Ok(())
        }
        _ => fail(format!(
            "buffers of {} and {} bytes do not hold the same number of items",
            target.len(),
            others.len()
        )),
    }
}

fn each(lua: &Lua, target: Buffer, change: impl Fn(f64) -> f64 + Sync) -> mlua::Result<()> {
    in_place(lua, &target, |values: &mut [f64]| {
        values
            .par_chunks_mut(BATCH)
            .for_each(|values| values.iter_mut().for_each(|value| *value = change(*value)))
    })
}

fn band(lua: &Lua, (values, low, high, soft): (Buffer, f64, f64, f64)) -> mlua::Result<()> {
    let steepness = 1.0 / soft.max(1e-100);
    each(lua, values, |value| {
        let share = (1.0 + (value - low).min(high - value) * steepness).clamp(0.0, 1.0);
        share * share * (3.0 - 2.0 * share)
    })
}

fn blend(lua: &Lua, (colors, weights, Point(wanted)): (Buffer, Buffer, Point)) -> mlua::Result<()> {
    let whole = wanted.round().extend(1.0).to_array().map(|channel| channel as u8);
    pairwise(lua, colors, weights, |color: &mut [u8; 4], weight| {
        if weight >= 1.0 {
            *color = whole;
        } else if weight > 0.0 {
            let share = (weight * 65536.0 + 0.5) as i32;
            let mixed = |channel: usize| {
                let (old, new) = (i32::from(color[channel]), i32::from(whole[channel]));
                (old + ((share * (new - old) + 32768) >> 16)) as u8
            };
            *color = [mixed(0), mixed(1), mixed(2), 1];
        }
    })
}

pub(super) fn table(lua: &Lua) -> mlua::Result<Table> {
    let mark = |lua: &Lua, (marks, weights, Whole(mark))| {
        pairwise(lua, marks, weights, |old: &mut u32, weight| *old = if weight >= 0.5 { mark } else { *old })
    };
    record!(lua, {
        "scale" = timed(lua, |lua, (values, factor, offset): (_, f64, f64)| each(lua, values, |value| value * factor + offset))?,
        "add" = timed(lua, |lua, (values, others, factor): (_, _, f64)| pairwise(lua, values, others, |value: &mut f64, other| *value += factor * other))?,
        "multiply" = timed(lua, |lua, (values, others)| pairwise(lua, values, others, |value: &mut f64, other| *value *= other))?,
        "max" = timed(lua, |lua, (values, others)| pairwise(lua, values, others, |value: &mut f64, other| *value = value.max(other)))?,
        "band" = timed(lua, band)?,
        "blend" = timed(lua, blend)?,
        "mark" = timed(lua, mark)?,
    })
}

fn timed<A: FromLuaMulti>(
    lua: &Lua,
    work: impl Fn(&Lua, A) -> mlua::Result<()> + 'static,
) -> mlua::Result<Function> {
    lua.create_function(move |lua, arguments| primitive(|| work(lua, arguments)))
}
