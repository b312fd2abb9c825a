//! The native methods of `terrain`. `lua/types/terrain.lua` documents them, and
//! `lua/drumlin/terrain.lua` adds those that are written in Lua.

mod controls;
mod curves;
mod data;
mod layers;
mod objects;
mod paint;
mod queries;
mod sculpt;
mod selection;
mod topology;

use mlua::{
    FromLuaMulti, IntoLuaMulti, Lua, MetaMethod, Table, UserData, UserDataMethods, UserDataRef,
    UserDataRegistry, Value,
};

pub(super) use self::sculpt::Points;
use super::Vm;
use super::convert::{List, fail};
use super::timing::{Primitives, primitive};
use crate::terrain::{Id, Refusal, Terrain};
use crate::{edit, text};

/// A terrain in the hands of a script.
#[derive(Clone)]
pub(super) struct Ground {
    pub terrain: Terrain,
    /// As it was when last known to be valid.
    settled: Terrain,
    /// As it was when its followers last ran.
    pub followed: Terrain,
}

impl Ground {
    pub fn new(terrain: Terrain) -> Self {
        Self { settled: terrain.clone(), followed: terrain.clone(), terrain }
    }

    pub fn is_settled(&self) -> bool {
        self.terrain.same_data(&self.settled)
    }

    /// Makes the changes so far final, or undoes them if they are not allowed.
    pub fn settle(&mut self) -> Result<Terrain, Refusal> {
        let verdict = primitive(|| edit::settle(&mut self.terrain, &self.settled));
        if verdict.is_ok() {
            self.settled = self.terrain.clone()
        } else {
            self.terrain = self.settled.clone()
        }
        verdict.map(|()| self.terrain.clone())
    }
}

/// A terrain that is given as an argument. It is copied at once, since it may be the very one
/// whose method is called.
pub(super) struct Snapshot(pub Terrain);

impl mlua::FromLua for Snapshot {
    fn from_lua(value: Value, lua: &Lua) -> mlua::Result<Self> {
        UserDataRef::<Ground>::from_lua(value, lua)
            .map(|ground| Self(ground.terrain.clone()))
            .or_else(|_| fail("expected a terrain"))
    }
}

pub(super) struct Methods<'a> {
    registry: &'a mut UserDataRegistry<Ground>,
    names: Vec<&'static str>,
}

impl Methods<'_> {
    pub fn query<A: FromLuaMulti, R: IntoLuaMulti>(
        &mut self,
        name: &'static str,
        method: impl Fn(&Lua, &Terrain, A) -> mlua::Result<R> + 'static,
    ) {
        self.names.push(name);
        self.registry
            .add_primitive(name, move |lua, ground, arguments| method(lua, &ground.terrain, arguments));
    }

    /// For a method that checks all it is given before it changes anything.
    fn edit<A: FromLuaMulti, R: IntoLuaMulti>(
        &mut self,
        name: &'static str,
        method: impl Fn(&Lua, &mut Terrain, A) -> mlua::Result<R> + 'static,
    ) {
        self.names.push(name);
        self.registry.add_method_mut(name, move |lua, ground, arguments| {
            primitive(|| method(lua, &mut ground.terrain, arguments))
        });
    }

    /// For a method that can refuse half way. It works on a clone, since a script can catch the
    /// refusal and go on.
    fn atomic<A: FromLuaMulti, R: IntoLuaMulti>(
        &mut self,
        name: &'static str,
        method: impl Fn(&Lua, &mut Terrain, A) -> mlua::Result<R> + 'static,
    ) {
        self.edit(name, move |lua, terrain, arguments| {
            let mut clone = terrain.clone();
            method(lua, &mut clone, arguments).inspect(|_| *terrain = clone)
        });
    }
}

impl UserData for Ground {
    fn register(registry: &mut UserDataRegistry<Self>) {
        let mut methods = Methods { registry, names: vec!["snapshot", "drop_unused", "settle"] };
        for add in [
            super::bake::add,
            controls::add,
            curves::add,
            sculpt::add,
            data::add,
            layers::add,
            objects::add,
            paint::add,
            queries::add,
            selection::add,
            topology::add,
        ] {
            add(&mut methods);
        }
        methods.query("same_as", |_, terrain, Snapshot(other)| Ok(terrain.same_data(&other)));
        methods.query("changed_since", |_, terrain, Snapshot(before)| {
            let changes = terrain.changes_since(&before);
            Ok((
                List(changes.edges.into_iter().map(Id::number).collect()),
                List(changes.patches.into_iter().map(Id::number).collect()),
            ))
        });
        let Methods { registry, names } = methods;
        registry.add_method("snapshot", |_, ground, ()| Ok(ground.clone()));
        registry.add_function("settle", |lua, ground: mlua::AnyUserData| match Vm::of(lua) {
            vm if vm.nesting.get() == 0 => Ok(vm.settle(lua, &ground).map(drop)?),
            _ => Ok(ground.borrow_mut::<Ground>()?.settle().map(drop)?),
        });
        registry.add_method_mut("drop_unused", |_, ground, ()| {
            edit::drop_unused(&mut ground.terrain, &ground.settled);
            Ok(())
        });
        registry.add_meta_function(MetaMethod::Index, move |lua, (_, name): (Value, String)| {
            let written_in_lua: Table = lua.unpack(Vm::of(lua).library_module(lua, "terrain")?)?;
            match written_in_lua.raw_get(name.as_str())? {
                Value::Nil => {
                    let others = written_in_lua.pairs::<String, Value>().flatten().map(|(name, _)| name);
                    let known = names.iter().map(|&name| name.to_owned()).chain(others);
                    fail(format!("a terrain has no method '{name}'{}", text::suggestion(&name, known)))
                }
                method => Ok(method),
            }
        });
    }
}
