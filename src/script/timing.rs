//! How much of a job's time goes into primitives. Reading the clock is not free, so it is read only
//! while someone asks.

use std::cell::Cell;
use std::time::{Duration, Instant};

use mlua::{FromLuaMulti, IntoLuaMulti, Lua, UserDataMethods};

thread_local! {
    static IN_PRIMITIVES: Cell<Option<Duration>> = const { Cell::new(None) };
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Timing {
    pub lua: Duration,
    pub primitives: Duration,
}

impl Timing {
    pub fn of<T>(job: impl FnOnce() -> T) -> (T, Self) {
        let start = Instant::now();
        IN_PRIMITIVES.set(Some(Duration::ZERO));
        let result = job();
        let primitives = IN_PRIMITIVES.take().unwrap_or_default();
        (result, Self { lua: start.elapsed().saturating_sub(primitives), primitives })
    }
}

impl std::fmt::Display for Timing {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        let [all, lua, primitives] =
            [self.lua + self.primitives, self.lua, self.primitives].map(|time| time.as_secs_f64() * 1e3);
        let digits = usize::from(all < 100.0);
        write!(out, "{all:.digits$} ms ({lua:.digits$} in Lua, {primitives:.digits$} in primitives)")
    }
}

#[inline]
pub(super) fn primitive<T>(work: impl FnOnce() -> T) -> T {
    // Taken, so that a primitive inside this one is not counted twice.
    let clock = IN_PRIMITIVES.take().map(|so_far| (so_far, Instant::now()));
    let result = work();
    IN_PRIMITIVES.set(clock.map(|(so_far, start)| so_far + start.elapsed()));
    result
}

pub(super) trait Primitives<T>: UserDataMethods<T> {
    fn add_primitive<A: FromLuaMulti, R: IntoLuaMulti>(
        &mut self,
        name: &str,
        method: impl Fn(&Lua, &T, A) -> mlua::Result<R> + 'static,
    ) {
        self.add_method(name, move |lua, this, arguments| primitive(|| method(lua, this, arguments)));
    }
}

impl<T, M: UserDataMethods<T>> Primitives<T> for M {}
