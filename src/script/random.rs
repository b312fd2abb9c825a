//! `math.random`, from a state that the host can save and restore.

use mlua::{Lua, Table};

use super::Vm;
use super::convert::fail;

pub(super) fn install(lua: &Lua) -> mlua::Result<()> {
    let math: Table = lua.globals().get("math")?;
    math.set("random", lua.create_function(random)?)?;
    math.set("randomseed", lua.create_function(random_seed)?)
}

/// SplitMix64.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Random(u64);

impl From<f64> for Random {
    fn from(seed: f64) -> Self {
        Self(crate::hash::mix(seed as i64 as u64))
    }
}

fn random_seed(lua: &Lua, seed: f64) -> mlua::Result<()> {
    Vm::of(lua).random.set(seed.into());
    Ok(())
}

fn random(lua: &Lua, (first, second): (Option<f64>, Option<f64>)) -> mlua::Result<f64> {
    let vm = Vm::of(lua);
    vm.random.update(|Random(state)| Random(state.wrapping_add(0x9e37_79b9_7f4a_7c15)));
    let fraction = (crate::hash::mix(vm.random.get().0) >> 11) as f64 / (1u64 << 53) as f64;
    let (low, high) = match (first, second) {
        (None, _) => return Ok(fraction),
        (Some(high), None) => (1.0, high.trunc()),
        (Some(low), Some(high)) => (low.trunc(), high.trunc()),
    };
    if low <= high {
        Ok(low + (fraction * (high - low + 1.0)).floor())
    } else {
        fail(format!("math.random has no number from {low} to {high}"))
    }
}
