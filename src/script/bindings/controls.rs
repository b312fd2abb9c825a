//! Reading and moving controls. In bulk they cross as buffers: a u32 for each control, and three
//! f64 for each point.

use glam::DVec3;
use mlua::{Buffer, Lua, Table};
use rayon::prelude::*;

use super::Methods;
use crate::edit::{self, BATCH, Deltas};
use crate::script::buffers::{buffer_of, in_place, items};
use crate::script::convert::{Ids, Named, Point, Whole, fail, record};
use crate::terrain::{Control, EdgeId, Id, Level, Reach, Terrain, VertexId, sorted};

pub(super) fn add(methods: &mut Methods) {
    methods.query("position", |_, terrain, control: Whole| {
        Ok(Point(terrain.shape().position(control.control(terrain)?)))
    });
    methods.query("offset", |_, terrain, control: Whole| {
        Ok(Point(terrain.shape().relative(control.control(terrain)?)))
    });
    methods.query("is_free", |_, terrain, control: Whole| {
        let control = control.control(terrain)?;
        Ok(!terrain.is_derived(control) && terrain.lock(control).is_none())
    });
    methods
        .query("owner", |_, terrain, control: Whole| Ok(terrain.owner(control.control(terrain)?).number()));
    methods.query("handles", handles);
    methods.query("controls_at", controls_at);
    methods.query("read", |lua, terrain, (controls, meaning): (Buffer, Option<Named<Deltas>>)| {
        let (shape, controls) = (terrain.shape(), checked(lua, terrain, &controls)?);
        let (buffer, meaning) = (
            lua.create_buffer_with_capacity(controls.len() * size_of::<DVec3>())?,
            meaning.unwrap_or_default().0,
        );
        in_place(lua, &buffer, |points: &mut [DVec3]| {
            points.par_chunks_mut(BATCH).zip(controls.par_chunks(BATCH)).for_each(|(points, controls)| {
                for (point, &control) in points.iter_mut().zip(controls) {
                    *point = if meaning == Deltas::Offsets {
                        shape.relative(control)
                    } else {
                        shape.position(control)
                    };
                }
            })
        })?;
        Ok(buffer)
    });
    methods.edit(
        "write_delta",
        |lua, terrain, (controls, deltas, meaning): (Buffer, Buffer, Option<Named<Deltas>>)| {
            let controls = checked(lua, terrain, &controls)?;
            let points = items(deltas, controls.len())?;
            let written = edit::write_delta(terrain, &controls, points, meaning.unwrap_or_default().0)?;
            Ok((written.moved, written.skipped))
        },
    );
}

fn handles(lua: &Lua, terrain: &Terrain, vertex: Whole) -> mlua::Result<Vec<Table>> {
    let vertex: VertexId = vertex.id(terrain)?;
    let (edges, shape) = (terrain.vertices[vertex].edges(), terrain.shape());
    let describe = |&id: &EdgeId| {
        let (edge, handle) = (&terrain.edges[id], Control::Handle(id, terrain.edges[id].end_at(vertex)));
        let tiles = edge.patches().filter_map(|patch| {
            Some(terrain.patches[patch].tiles_along(terrain.patches[patch].side_of(id)?))
        });
        record!(lua, {
            "control" = handle.number(),
            "edge" = id.number(),
            "offset" = Point(shape.relative(handle)),
            "derived" = terrain.is_derived(handle),
            "locked" = terrain.lock(handle).is_some(),
            "opposite" = terrain.opposite(vertex, id).and_then(|other| edges.iter().position(|&edge| edge == other)).map(|index| index + 1),
            "tiles" = tiles.max(),
            "chord" = shape.vertex(vertex).distance(shape.vertex(edge.other_end(vertex))),
        })
    };
    edges.iter().map(describe).collect()
}

/// Each vertex that is not locked, followed by its free handles and interiors. Also returns how
/// many vertices are locked, and how many bound.
fn controls_at(
    lua: &Lua,
    terrain: &Terrain,
    (vertices, with_bound): (Option<Ids>, bool),
) -> mlua::Result<(Buffer, usize, usize)> {
    let vertices: Vec<VertexId> = match vertices {
        Some(ids) => sorted(ids.checked(terrain)?),
        None => terrain.selected_as(Level::Vertex, Reach::Touching).into_iter().filter_map(Id::new).collect(),
    };
    let may_have_locks = terrain.may_have_locks();
    let of_batch = |vertices: &[VertexId]| {
        let (mut controls, mut locked, mut bound) = (Vec::with_capacity(vertices.len() * 5), 0, 0);
        for &vertex in vertices {
            if may_have_locks && terrain.vertex_lock(vertex).is_some() {
                locked += 1;
                continue;
            }
            let is_bound = terrain.vertices[vertex].bound().is_some();
            bound += usize::from(is_bound);
            if with_bound || !is_bound {
                controls.push(Control::Vertex(vertex).number());
            }
            terrain.visit_riders(vertex, |control| controls.push(control.number()));
        }
        (controls, (locked, bound))
    };
    let (controls, (locked, bound)): (Vec<_>, (Vec<usize>, Vec<usize>)) =
        vertices.par_chunks(BATCH / 4).map(of_batch).unzip();
    Ok((buffer_of(lua, &controls.concat())?, locked.iter().sum(), bound.iter().sum()))
}

fn checked(lua: &Lua, terrain: &Terrain, controls: &Buffer) -> mlua::Result<Vec<Control>> {
    if !controls.len().is_multiple_of(4) {
        return fail("a buffer of controls has four bytes for each");
    }
    let found = in_place(lua, controls, |numbers: &mut [u32]| {
        let mut controls = vec![Control::Vertex(Id::at(1)); numbers.len()];
        let convert = |(controls, numbers): (&mut [Control], &[u32])| {
            controls.iter_mut().zip(numbers).find_map(|(control, &number)| {
                match Control::from_number(number) {
                    Some(found) if terrain.has_control(found) => {
                        *control = found;
                        None
                    }
                    _ => Some(Whole(number)),
                }
            })
        };
        let stray = controls.par_chunks_mut(BATCH).zip(numbers.par_chunks(BATCH)).find_map_first(convert);
        (controls, stray)
    });
    let (controls, stray) = found?;
    stray.map_or(Ok(controls), |number| number.control(terrain).map(|_| Vec::new()))
}
