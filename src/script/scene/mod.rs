//! Scenes that Lua builds: as pictures, as what the viewport shows, and as something to measure.

mod effects;
mod mesh;
mod picture;
mod reader;

use std::sync::Arc;

use glam::DVec3;
use mlua::{Buffer, Function, Lua, Table};
use rayon::prelude::*;

pub(super) use self::mesh::{Mesh, read_mesh};
pub(super) use self::picture::{Drawn, draw};
use self::reader::{Reader, Use};
use super::bindings::Ground;
use super::convert::{Point, record};
use super::timing::primitive;
use super::{Failure, Host, Params, Vm};
use crate::script::buffers::{buffer_of, items};
use crate::sort::Tree;
use crate::terrain::Terrain;

/// A scene in the viewport, with the callbacks of its clickable nodes.
#[derive(Default)]
pub(super) struct Shown {
    tree: Arc<Tree>,
    clicks: Vec<Function>,
}

#[derive(Clone, Copy)]
pub(super) enum Source {
    Objects,
    Overlay,
}

impl Vm {
    /// It replaces the last scene from that source.
    pub(super) fn show(&self, nodes: &[Table], source: Source) -> mlua::Result<Arc<Tree>> {
        let mut reader = Reader::new(Use::Viewport);
        reader.read_all(nodes, ["", "overlay"][source as usize])?;
        let shown = Shown { tree: reader.tree.sealed(), clicks: reader.clicks };
        let tree = shown.tree.clone();
        self.shown.borrow_mut()[source as usize] = shown;
        Ok(tree)
    }
}

impl Host {
    /// A terrain's objects, as `drumlin.objects` draws them.
    /// With it comes whether it depends on the ground.
    pub fn scenery(&self, terrain: &Terrain) -> Result<(Arc<Tree>, bool), Failure> {
        self.job(|| {
            let (lua, vm) = (&self.lua, &self.vm);
            let draw: Function = lua.unpack::<Table>(vm.library_module(lua, "objects")?)?.get("scenery")?;
            let ground = lua.create_userdata(Ground::new(terrain.clone()))?;
            let node = vm.sandbox().call(lua, &draw, &ground);
            ground.destroy()?;
            let (node, follows_ground) = lua.unpack_multi(node?)?;
            Ok((vm.show(&[node], Source::Objects)?, follows_ground))
        })
    }

    /// Calls back the item of the viewport that has this key. Returns the op to pick up, if it names one.
    pub fn click(&self, key: &str, point: DVec3) -> Result<Option<(String, Params)>, Failure> {
        let (lua, vm) = (&self.lua, &self.vm);
        let callback = vm.shown.borrow().iter().find_map(|Shown { tree, clicks }| {
            let click = tree.looks().filter(|look| &*look.key == key).find_map(|look| look.click)?;
            Some(clicks[click as usize].clone())
        });
        let Some(callback) = callback else { return Ok(None) };
        self.job(|| {
            // It is an op's code, and has no more right to files than that.
            vm.readable.replace(Some(Vec::new()));
            let hit = record!(lua, { "key" = key, "point" = Point(point) })?;
            let (op, params): (Option<String>, Option<Params>) =
                lua.unpack_multi(vm.sandbox().call(lua, &callback, hit)?)?;
            let checked = |op: String| Ok((op.clone(), vm.checked(lua, &op, params.unwrap_or_default())?));
            op.map(checked).transpose()
        })
    }
}

/// For each direction, the most that a point of a scene lies along it. Nothing if the scene is empty.
pub(super) fn reach(_: &Lua, (node, directions): (Table, Vec<Point>)) -> mlua::Result<Option<Vec<f64>>> {
    let mut reader = Reader::new(Use::Measure);
    reader.read_all(&[node], "")?;
    let points: Vec<DVec3> = reader.tree.points().chain(reader.samples).collect();
    let most = |Point(direction): &Point| points.iter().map(|point| point.dot(*direction)).reduce(f64::max);
    Ok(primitive(|| directions.par_iter().map(most).collect()))
}

/// For each ray, how many lengths of its direction away the nearest triangle is; infinity if it meets none.
pub(super) fn cast(lua: &Lua, (node, rays): (Table, Buffer)) -> mlua::Result<Buffer> {
    let (mut reader, count) = (Reader::new(Use::Viewport), rays.len() / size_of::<[DVec3; 2]>());
    reader.read_all(&[node], "")?;
    let (tree, rays) = (reader.tree, items::<[DVec3; 2]>(rays, count)?);
    let distance = |&[origin, way]: &[DVec3; 2]| {
        tree.cast(origin, way, |_| true).map_or(f64::INFINITY, |hit| hit.distance)
    };
    buffer_of(lua, &primitive(|| rays.par_iter().map(distance).collect::<Vec<f64>>()))
}
