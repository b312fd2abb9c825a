//! What there is, how it is joined, and where the surface lies.

use mlua::{Lua, Table};

use super::Methods;
use crate::bounds::Bounds;
use crate::script::Vm;
use crate::script::convert::{Ids, List, Named, Point, Whole, fail, numbers, record};
use crate::surface::{Hit, Index, Ray};
use crate::terrain::{
    EdgeId, Element, Id, Level, Lock, PatchId, Reach, Role, Terrain, VertexId, ZoneId, sorted,
};

pub(super) fn add(methods: &mut Methods) {
    methods.query("count", |_, terrain, Named(level)| Ok(terrain.count(level)));
    methods.query("all", |_, terrain, Named(level)| Ok(List(terrain.numbers(level))));
    methods.query("contains", |_, terrain, (Named(level), Whole(number))| {
        Ok(terrain.contains(Element { level, number }))
    });
    methods.query("zone", zone);
    methods.query("zone_named", |_, terrain, name: String| Ok(terrain.zone_named(&name).map(Id::number)));
    methods.query("vertex", vertex);
    methods.query("edge", edge);
    methods.query("patch", patch);
    methods.query("across", |_, terrain, (patch, side): (Whole, Whole)| {
        let patch: PatchId = patch.id(terrain)?;
        let across = terrain.across(patch, terrain.patches[patch].edges()[side.index("a side", 4)?]);
        Ok((numbers(across.iter().map(|other| other.0)), numbers(across.iter().map(|other| other.1))))
    });
    methods.query("point", |_, terrain, (patch, s, t): (Whole, f64, f64)| {
        let net = terrain.shape().net(patch.id(terrain)?);
        Ok((Point(net.point(s, t)), Point(net.normal(s, t))))
    });
    methods.query("normals", |lua, terrain, (patch, Whole(steps)): (Whole, Whole)| {
        if !(1..=16).contains(&steps) {
            return fail(format!("a patch is sampled in 1 to 16 steps, not {steps}"));
        }
        let mut normals = Vec::new();
        terrain
            .shape()
            .net(patch.id(terrain)?)
            .visit_normals([steps as u8; 2], |_, normal| normals.push(normal));
        crate::script::buffers::buffer_of(lua, &normals)
    });
    methods.query("derivatives", |_, terrain, (patch, s, t): (Whole, f64, f64)| {
        let (along_s, along_t) = terrain.shape().net(patch.id(terrain)?).derivatives(s, t);
        Ok((Point(along_s), Point(along_t)))
    });
    methods.query("normal", |_, terrain, vertex: Whole| {
        let normal = terrain.shape().vertex_normal(vertex.id(terrain)?);
        Ok((normal.x, normal.y, normal.z))
    });
    methods.query("bounds", |_, terrain, vertices: Option<Ids>| {
        let vertices =
            vertices.map_or_else(|| Ok(terrain.vertices.ids().collect()), |ids| ids.checked(terrain))?;
        let bounds = Some(Bounds::around(vertices.into_iter().map(|vertex| terrain.shape().vertex(vertex))))
            .filter(|bounds| !bounds.is_empty());
        Ok((bounds.map(|bounds| Point(bounds.min)), bounds.map(|bounds| Point(bounds.max))))
    });
    methods.query(
        "in_box",
        |lua, terrain, (Named(level), a, b, reach): (Named<Level>, Point, Point, Option<Named<Reach>>)| {
            let vm = Vm::of(lua);
            let mut index = vm.index.borrow_mut();
            index.update(terrain);
            let vertices = numbers(index.vertices_in(Bounds::around([a.0, b.0])));
            Ok(List(terrain.convert(Level::Vertex, &vertices.0, level, reach.unwrap_or_default().0)))
        },
    );
    methods.query("pick", pick);
    methods.query("nearest", |lua, terrain, (Point(point), radius): (Point, Option<f64>)| {
        hit(lua, terrain, |index, is_shown| index.nearest(point, radius.unwrap_or(f64::INFINITY), is_shown))
    });
    methods.query("extent", |lua, terrain, ()| {
        let vm = Vm::of(lua);
        vm.index.borrow_mut().update(terrain);
        let bounds = Some(vm.index.borrow().bounds()).filter(|bounds| !bounds.is_empty());
        Ok((bounds.map(|bounds| Point(bounds.min)), bounds.map(|bounds| Point(bounds.max))))
    });
    methods.query("lengths", |_, terrain, (patch, from_above): (Whole, bool)| {
        let patch: PatchId = patch.id(terrain)?;
        let net = terrain.shape().net(patch);
        let chord = |side: usize| {
            ((net.corner(side) - net.corner((side + 1) % 4)) * super::sculpt::metric(from_above)).length()
        };
        Ok((chord(1).max(chord(3)), chord(0).max(chord(2))))
    });
    methods.query("side_lengths", |_, terrain, patch: Whole| {
        let net = terrain.shape().net(patch.id(terrain)?);
        let length = |side: usize| -> f64 {
            let points: [_; 9] =
                std::array::from_fn(|step| crate::bezier::point(net.side(side), step as f64 / 8.0));
            points.windows(2).map(|pair| pair[0].distance(pair[1])).sum()
        };
        Ok((length(0), length(1), length(2), length(3)))
    });
    methods.query("near", |lua, terrain, (vertices, radius): (Ids, f64)| {
        let (vm, sources) = (Vm::of(lua), vertices.checked(terrain)?);
        vm.index.borrow_mut().update(terrain);
        let near = vm.index.borrow().vertices_near(&sources, radius);
        let measures: Vec<[f64; 4]> =
            near.iter().map(|near| [near.distance, near.away.x, near.away.y, near.away.z]).collect();
        Ok((
            numbers(near.iter().map(|near| near.vertex)),
            lua.create_buffer(bytemuck::cast_slice(&measures))?,
        ))
    });
    methods.query("side", |_, terrain, (patch, side): (Whole, Whole)| {
        let (patch, side): (PatchId, _) = (patch.id(terrain)?, side.index("a side", 4)?);
        let id = terrain.patches[patch].edges()[side];
        let other = terrain.edges[id].patches().find(|&other| other != patch);
        let other_side = other.and_then(|other| terrain.patches[other].side_of(id)).map(|side| side + 1);
        Ok((id.number(), terrain.edge_lock(id).is_some(), other.map(Id::number), other_side))
    });
    methods.query("open_edges", |_, terrain, patches: Ids| {
        let edges =
            patches.checked::<PatchId>(terrain)?.into_iter().flat_map(|patch| terrain.patches[patch].edges());
        Ok(numbers(sorted(edges.filter(|&edge| terrain.edges[edge].role() == Role::Open))))
    });
    methods.query("is_hidden", |_, terrain, (Named(level), id): (Named<Level>, Whole)| {
        Ok(terrain.is_hidden(id.element(terrain, level)?))
    });
}

fn why_locked(terrain: &Terrain, lock: Option<Lock>) -> Option<String> {
    lock.map(|lock| terrain.explain(lock))
}

fn zone(lua: &Lua, terrain: &Terrain, id: Whole) -> mlua::Result<Table> {
    let zone = &terrain.zones[id.id::<ZoneId>(terrain)?];
    record!(lua, { "name" = zone.name.as_str(), "frozen" = zone.frozen, "patch_count" = zone.patch_count() })
}

fn vertex(lua: &Lua, terrain: &Terrain, id: Whole) -> mlua::Result<Table> {
    let id: VertexId = id.id(terrain)?;
    let vertex = &terrain.vertices[id];
    record!(lua, {
        "position" = Point(terrain.shape().vertex(id)),
        "edges" = numbers(vertex.edges().iter().copied()),
        "patches" = numbers(sorted(terrain.patches_at(id))),
        "type" = vertex.kind.name(),
        "host" = vertex.bound().map(|bound| bound.host.number()),

        "locked" = why_locked(terrain, terrain.vertex_lock(id)),
    })
}

fn edge(lua: &Lua, terrain: &Terrain, id: Whole) -> mlua::Result<Table> {
    let id: EdgeId = id.id(terrain)?;
    let edge = &terrain.edges[id];
    record!(lua, {
        "vertices" = numbers(edge.ends()),
        "patches" = numbers(sorted(edge.patches())),
        "role" = edge.role().name(),
        "host" = edge.host().map(Id::number),
        "fine" = numbers(edge.fine_edges().iter().copied()),
        "no_smooth" = edge.no_smooth,

        "locked" = why_locked(terrain, terrain.edge_lock(id)),
    })
}

fn patch(lua: &Lua, terrain: &Terrain, id: Whole) -> mlua::Result<Table> {
    let id: PatchId = id.id(terrain)?;
    let patch = &terrain.patches[id];
    record!(lua, {
        "painted" = terrain.paint(id).is_some(),
        "vertices" = numbers(patch.vertices()),
        "edges" = numbers(patch.edges()),
        "zone" = patch.zone().number(),
        "manual" = patch.style.manual,
        "order_s" = patch.style.orders[0],
        "order_t" = patch.style.orders[1],
        "noise_rotation" = patch.style.noise_rotation,
        "smoothing_groups" = patch.style.smoothing_groups,
    })
}

fn pick(
    lua: &Lua,
    terrain: &Terrain,
    (Point(origin), Point(direction)): (Point, Point),
) -> mlua::Result<Option<Table>> {
    let Some(direction) = direction.try_normalize().filter(|_| origin.is_finite()) else {
        return fail("a ray needs a finite origin, and a direction that is not zero");
    };
    hit(lua, terrain, |index, is_shown| index.pick(Ray { origin, direction }, is_shown))
}

fn hit(
    lua: &Lua,
    terrain: &Terrain,
    find: impl Fn(&Index, &dyn Fn(PatchId) -> bool) -> Option<Hit>,
) -> mlua::Result<Option<Table>> {
    let vm = Vm::of(lua);
    vm.index.borrow_mut().update(terrain);
    let Some(hit) = find(&vm.index.borrow(), &|patch| !terrain.is_hidden(patch.element())) else {
        return Ok(None);
    };
    let normal = terrain.shape().net(hit.patch).normal(hit.s, hit.t);
    record!(lua, {
        "patch" = hit.patch.number(),
        "s" = hit.s,
        "t" = hit.t,
        "position" = Point(hit.position),
        "normal" = Point(normal),
        "distance" = hit.distance,
    })
    .map(Some)
}
