//! Runs the ops that keep one part of a terrain in line with another, as walls stay on their edges.

use mlua::{AnyUserData, Lua};

use super::bindings::Ground;
use super::{Failure, Purpose, Vm, param};
use crate::terrain::{Attribute, Terrain, sorted};

impl Vm {
    /// Makes the changes so far final, with what follows from them, or undoes them.
    pub(super) fn settle(&self, lua: &Lua, ground: &AnyUserData) -> Result<Terrain, Failure> {
        let (terrain, before) = {
            let mut ground = ground.borrow_mut::<Ground>()?;
            (ground.settle()?, ground.followed.clone())
        };
        let result = self.follow(lua, ground, &terrain, &before);
        *ground.borrow_mut::<Ground>()? = Ground::new(result.as_ref().unwrap_or(&before).clone());
        result
    }

    fn follow(
        &self,
        lua: &Lua,
        ground: &AnyUserData,
        terrain: &Terrain,
        before: &Terrain,
    ) -> Result<Terrain, Failure> {
        let named = terrain.objects().iter().filter_map(|object| match object.data.get("follower")? {
            Attribute::Text(name) => Some(name),
            _ => None,
        });
        let names = sorted(named);
        if names.is_empty() || terrain.same_geometry(before) {
            return Ok(terrain.clone());
        }
        // A document must not be able to run just any op, nor be unusable without one that a user lacks.
        let ops = names.into_iter().filter_map(|name| self.op(lua, name).ok());
        for op in ops.filter(|op| op.info.purpose == Purpose::Follow) {
            let params = param::complete(&op.info.params, &Default::default()).map_err(Failure::error)?;
            let earlier = lua.create_userdata(Ground::new(before.clone()))?;
            let result =
                self.run_body(lua, &op, ground, &params, &[], mlua::Value::UserData(earlier.clone()));
            earlier.destroy()?;
            result?;
        }
        Ok(ground.borrow_mut::<Ground>()?.settle()?)
    }
}
