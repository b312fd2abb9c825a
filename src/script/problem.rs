//! What a check finds. A check is an op whose `run` looks at the selection and returns a list.

use std::sync::Arc;

use glam::DVec3;
use mlua::{Lua, Table};

use super::convert::{Fields, Ids, Named, Point, Whole, fail};
use super::{Failure, Host, OpInfo, Params, Purpose, Vm};
use crate::terrain::{Element, Id, Level, PatchId, SelectMode, Terrain};

#[derive(Clone, Debug, PartialEq)]
pub struct Problem {
    pub is_error: bool,
    pub message: String,
    /// It is looked for again when the ground in or round this patch changes.
    pub patch: PatchId,
    /// What to highlight.
    pub element: Element,
    pub position: DVec3,
    pub fix: Option<Fix>,
}

/// An op, and what to select for it.
#[derive(Clone, Debug, PartialEq)]
pub struct Fix {
    pub op: String,
    pub params: Params,
    pub level: Level,
    pub numbers: Vec<u32>,
}

impl Problem {
    pub(super) fn read(lua: &Lua, table: &Table, terrain: &Terrain) -> mlua::Result<Self> {
        let fields = Fields::new(table, &["patch", "message", "edge", "at", "is_error", "fix"])?;
        let (Some(patch), Some(message)) = (fields.get::<Whole>("patch")?, fields.get("message")?) else {
            return fail("a problem needs a 'patch' and a 'message'");
        };
        let patch: PatchId = patch.id(terrain)?;
        let edge = fields.get::<Whole>("edge")?.map(|edge| edge.id(terrain)).transpose()?;
        let middle = || match edge {
            Some(edge) => crate::bezier::point(terrain.shape().curve(edge), 0.5),
            None => terrain.shape().net(patch).point(0.5, 0.5),
        };
        Ok(Self {
            is_error: fields.toggle("is_error")?.unwrap_or_default(),
            message,
            patch,
            element: edge.map_or(patch.element(), Id::element),
            position: fields
                .get::<Point>("at")?
                .map(|at| at.0)
                .filter(|at| at.is_finite())
                .unwrap_or_else(middle),
            fix: fields.get::<Table>("fix")?.map(|fix| Fix::read(lua, &fix, terrain, patch)).transpose()?,
        })
    }

    /// With the name of its zone.
    pub fn describe(&self, terrain: &Terrain) -> String {
        let zone = terrain.patches.get(self.patch).map_or("", |patch| &terrain.zones[patch.zone()].name);
        format!("zone '{zone}': {}", self.message)
    }
}

impl Fix {
    fn read(lua: &Lua, table: &Table, terrain: &Terrain, patch: PatchId) -> mlua::Result<Self> {
        let fields = Fields::new(table, &["op", "params", "level", "ids"])?;
        let Some(op) = fields.get::<String>("op")? else { return fail("a fix needs an 'op'") };
        let level = fields.get::<Named<Level>>("level")?.unwrap_or_default().0;
        let numbers =
            fields.get("ids")?.unwrap_or(Ids(vec![Whole(patch.number())])).numbers(terrain, level)?;
        let params = Vm::of(lua).checked(lua, &op, fields.get("params")?.unwrap_or_default())?;
        Ok(Self { op, params, level, numbers })
    }
}

impl Host {
    pub fn checks(&self) -> Vec<Arc<OpInfo>> {
        self.ops().into_iter().filter(|op| op.purpose == Purpose::Check).collect()
    }

    /// Runs a check on those of the patches that are not frozen, whatever is selected, hidden or locked.
    pub fn check(&self, name: &str, terrain: &Terrain, patches: &[PatchId]) -> Result<Vec<Problem>, Failure> {
        let mut terrain = terrain.clone();
        terrain.workspace = Default::default();
        let ours = patches.iter().filter(|&&patch| terrain.patch_lock(patch).is_none());
        let ours: Vec<u32> = ours.map(|patch| patch.number()).collect();
        if ours.is_empty() {
            return Ok(Vec::new());
        }
        terrain.select(Level::Patch, ours, SelectMode::Replace);
        Ok(self.run_op(name, &terrain, &Params::new())?.problems)
    }
}
