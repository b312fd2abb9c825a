//! Long seeded runs of every op, with selections and params drawn at random.

use std::collections::BTreeMap;

use drumlin::document::Document;
use drumlin::formats::drum;
use drumlin::script::{
    FailureKind, Host, HostOptions, OpInfo, Param, ParamKind, ParamValue, Params, Purpose, StrokePath,
};
use drumlin::terrain::{Id, Level, Reach, Role, SelectMode, Terrain};
use drumlin::tess::{Detail, Tessellation};
use fastrand::Rng;
use glam::DVec3;

use crate::corpus::{checker, open, zone_files};
use crate::support::{Folder, checkout, made};
use crate::tessellation::{
    assert_chunks_are_sound, assert_watertight, assert_within, mesh_triangles, triangulate,
};

const TOPOLOGY: [&str; 17] = [
    "subdivide",
    "subdivide_edges",
    "loop_split",
    "bind",
    "unbind",
    "delete",
    "turn",
    "add_quad",
    "weld",
    "target_weld",
    "detach",
    "attach",
    "move_to_zone",
    "extrude",
    "bevel",
    "bridge",
    "mirror",
];

fn place(random: &mut Rng, terrain: &Terrain) -> DVec3 {
    let patch = terrain.patches.ids().nth(random.usize(..terrain.patches.len().max(1)));
    patch.map(|patch| terrain.shape().net(patch).point(random.f64(), random.f64())).unwrap_or_default()
}

fn value(random: &mut Rng, param: &Param, terrain: &Terrain) -> ParamValue {
    let file = |name: &str| ParamValue::Text(checkout("gates/fixtures").join(name).display().to_string());
    let mut number = |reach: f64| (random.f64() * 2.0 - 1.0) * reach;
    match param.kind {
        ParamKind::Vector if param.min.is_some() => {
            ParamValue::Vector(DVec3::new(number(0.3), number(0.3), number(0.3)) + 1.0)
        }
        ParamKind::Vector => ParamValue::Vector(DVec3::new(number(6.0), number(6.0), number(6.0))),
        ParamKind::Integer | ParamKind::Seed => ParamValue::Number(random.u8(1..3).into()),
        ParamKind::Toggle => ParamValue::Toggle(random.bool()),
        ParamKind::Choice => ParamValue::Text(random.choice(&param.choices).unwrap().clone()),
        ParamKind::Zone => ParamValue::Text(
            terrain
                .zones
                .iter()
                .nth(random.usize(..terrain.zones.len().max(1)))
                .map(|own| own.1.name.clone())
                .unwrap_or_default(),
        ),
        ParamKind::Layer => ParamValue::Text(
            random.choice(terrain.layers()).map(|layer| layer.name.clone()).unwrap_or_default(),
        ),
        // Patches that stretch from a far cell to the origin are past what chunks hold exactly.
        ParamKind::Text if param.name == "cell" => ParamValue::Text(format!("{}_AC", random.u8(2..5))),
        ParamKind::Text => ParamValue::Text(format!("{}_A{}", random.u8(20..200), random.uppercase())),
        ParamKind::Image => file(random.choice(["ramp.png", "waves.png"]).unwrap()),
        ParamKind::Mesh => file("wedge.obj"),
        ParamKind::Data => file("boxes.json"),
        ParamKind::Mask => ParamValue::Text(
            random.choice(["", "slope(0, 20)", "selection or noise(30)"]).unwrap().to_owned(),
        ),
        ParamKind::File | ParamKind::Camera => ParamValue::Text(String::new()),
        ParamKind::Curve => ParamValue::Text(
            random.choice(terrain.curves()).map(|curve| curve.name.clone()).unwrap_or_default(),
        ),
        ParamKind::Object => ParamValue::Text(
            random.choice(terrain.objects().as_slice()).map(|object| object.name.clone()).unwrap_or_default(),
        ),
        ParamKind::Pair => ParamValue::Pair([0; 2].map(|_| random.u8(..5).into())),
        ParamKind::Point => ParamValue::Vector(place(random, terrain)),
        ParamKind::Bank | ParamKind::Rules | ParamKind::Falloff => param.default.clone().unwrap(),
        ParamKind::TileSet => ParamValue::Text(random.u8(..5).to_string()),
        ParamKind::Color => ParamValue::Vector(DVec3::from([0; 3].map(|_| random.u8(..).into()))),
        ParamKind::Path => {
            let (from, to) = (place(random, terrain), place(random, terrain));
            ParamValue::Path(StrokePath(vec![vec![
                from.into(),
                (from + (to - from).clamp_length_max(150.0)).into(),
            ]]))
        }
        ParamKind::Number if param.max == Some(1.0) => ParamValue::Number(random.f64()),
        ParamKind::Number => ParamValue::Number(number(1.5)),
        _ => ParamValue::Number(if param.min.is_some() { number(40.0).abs() + 0.1 } else { number(9.0) }),
    }
}

/// Something that the op has a fair chance with.
fn select_for(random: &mut Rng, op: &OpInfo, terrain: &mut Terrain) {
    let with_role = |role| {
        terrain
            .edges
            .iter()
            .filter(|(_, edge)| edge.role() == role)
            .map(|(id, _)| id.number())
            .collect::<Vec<_>>()
    };
    let mut some = |all: Vec<u32>, count: usize| {
        (0..count).filter_map(|_| random.choice(&all).copied()).collect::<Vec<_>>()
    };
    let vertices = |edges: Vec<u32>| terrain.convert(Level::Edge, &edges, Level::Vertex, Reach::Touching);
    let (level, numbers) = match op.name.as_str() {
        "add_quad" | "select_rim" => (Level::Edge, some(with_role(Role::Open), 1)),
        "bridge" => (Level::Edge, some(with_role(Role::Open), 2)),
        "unbind" => (Level::Edge, some(with_role(Role::Host), 1)),
        "bind" => {
            let far_ends = |vertex| {
                terrain.vertices[vertex]
                    .edges()
                    .iter()
                    .map(|&edge| &terrain.edges[edge])
                    .filter(|edge| edge.role() == Role::Open)
                    .map(move |edge| edge.other_end(vertex))
            };
            let is_spanned = |&vertex: &_| {
                far_ends(vertex)
                    .any(|end| far_ends(end).any(|third| far_ends(third).any(|back| back == vertex)))
            };
            (Level::Vertex, some(terrain.vertices.ids().filter(is_spanned).map(Id::number).collect(), 1))
        }
        "tunnel" | "road" if !terrain.curves().is_empty() => (Level::Patch, Vec::new()),
        "target_weld" => (Level::Vertex, some(vertices(with_role(Role::Open)), 2)),
        "weld" => (Level::Vertex, vertices(with_role(Role::Open))),
        _ => {
            let patch = some(terrain.numbers(Level::Patch), 1);
            let near = terrain.convert(
                Level::Vertex,
                &terrain.convert(Level::Patch, &patch, Level::Vertex, Reach::Touching),
                Level::Patch,
                Reach::Touching,
            );
            let patches = [patch, some(near, 2)].concat();
            let level = random
                .choice(&op.levels)
                .copied()
                .filter(|&level| level != Level::Zone)
                .unwrap_or(Level::Patch);
            (
                level,
                terrain.convert(
                    Level::Patch,
                    &patches[..random.usize(1..=3).min(patches.len())],
                    level,
                    Reach::Touching,
                ),
            )
        }
    };
    terrain.select(level, numbers, SelectMode::Replace);
    if ["move", "rotate", "scale"].contains(&op.name.as_str())
        && random.u8(..3) == 0
        && let Some(patch) = random.choice(terrain.numbers(Level::Patch)).and_then(Id::new)
    {
        terrain.select_controls(
            random.choose_multiple(terrain.controls_of(patch).into_iter().flatten(), 3),
            SelectMode::Replace,
        );
    }
}

/// Returns whether it changed the terrain. Refusing is fine; an error is not.
fn try_op(random: &mut Rng, host: &Host, op: &OpInfo, document: &mut Document) -> bool {
    document.change_workspace(|terrain| select_for(random, op, terrain));
    let (before, mut params) = (document.terrain().clone(), Params::new());
    for param in op.params.iter().filter(|param| param.default.is_some() || param.kind != ParamKind::Integer)
    {
        let is_needed = matches!(param.kind, ParamKind::Vector | ParamKind::Zone | ParamKind::Angle)
            && param.name != "from"
            || param.kind.is_imported()
            || param.kind.is_place()
            || param.name == "tolerance"
            || op.name == "maze" && param.kind == ParamKind::Integer;
        if random.bool() || is_needed {
            let drawn = Params::from([(param.name.clone(), value(random, param, &before))]);
            params.extend(
                Some(drawn)
                    .filter(|drawn| {
                        drumlin::script::param::complete(std::slice::from_ref(param), drawn).is_ok()
                    })
                    .into_iter()
                    .flatten(),
            );
        }
    }
    match document.run(host, &op.name, &params) {
        Ok(outcome) => outcome.changed,
        Err(failure) => {
            assert_eq!(failure.kind, FailureKind::Refused, "{} {params:?}: {}", op.name, failure.detailed());
            assert!(document.terrain().same_data(&before));
            false
        }
    }
}

type Ops = Vec<std::sync::Arc<OpInfo>>;

/// All that a user can run on a document.
fn all_ops(host: &Host) -> Ops {
    host.ops()
        .into_iter()
        .filter(|op| op.exports.is_empty() && ![Purpose::Follow, Purpose::Picture].contains(&op.purpose))
        .collect()
}

/// The others take a hundred times as long.
fn modelling_ops(host: &Host) -> Ops {
    host.ops()
        .into_iter()
        .filter(|op| {
            !["bake", "curves", "landscape", "scene", "sculpt", "tiles"].contains(&op.group.as_str())
        })
        .collect()
}

/// Every drawn point, in an order that does not depend on the chunks.
fn by_patch(tessellation: &Tessellation) -> Vec<DVec3> {
    let mut patches = BTreeMap::new();
    for chunk in tessellation.chunks() {
        for (slot, &patch) in chunk.patches.iter().enumerate() {
            let point = move |sample| {
                DVec3::from(chunk.positions()[chunk.grid.vertex(slot, sample) as usize].map(f64::from))
                    + chunk.origin
            };
            patches.insert(patch, (0..chunk.grid.samples()).map(point));
        }
    }
    patches.into_values().flatten().collect()
}

/// Returns how often each op changed something.
fn long_run(start: &Terrain, ops: fn(&Host) -> Ops, seed: u64, steps: usize) -> BTreeMap<String, usize> {
    let (host, mut random) = (Host::new(&HostOptions::default()).unwrap(), Rng::with_seed(seed));
    let (mut document, mut tessellation, mut counts) =
        (Document::new(start.clone(), None), Tessellation::default(), BTreeMap::new());
    // Displacement takes the rim off its curves, where cracks are told from it.
    tessellation.is_smooth = true;
    let mut displaced = Tessellation::default();
    let (ops, mut history) = (ops(&host), vec![start.clone()]);
    for step in 0..steps {
        let op = random.choice(&ops).unwrap();
        if try_op(&mut random, &host, op, &mut document) {
            *counts.entry(op.name.clone()).or_default() += 1;
            document.terrain().check().unwrap_or_else(|problem| panic!("after {}: {problem}", op.name));
            history.push(document.terrain().clone());
        }
        // Locks that stayed on would make most of the run refuse.
        if step % 8 == 0 {
            document.change_workspace(|terrain| terrain.adopt_settings(&Default::default()));
        }
        if op.name == "freeze_zone"
            && random.u8(..4) > 0
            && document.next_undo().is_some_and(|last| last == op.label)
        {
            document.undo();
            history.pop();
        }
        tessellation.update(
            document.terrain(),
            Detail::View { eye: start.shape().vertex(Id::at(1)), pixel_angle: 0.02 },
        );
        displaced.update(document.terrain(), Detail::Segments(4));
        if step % 100 == 99 || step + 1 == steps {
            let mut fresh = Tessellation::default();
            fresh.update(document.terrain(), Detail::Segments(4));
            assert!(
                by_patch(&displaced)
                    .iter()
                    .zip(by_patch(&fresh))
                    .all(|(ours, theirs)| ours.abs_diff_eq(theirs, 2e-3)),
                "seed {seed}, step {step}"
            );
            assert_chunks_are_sound(&tessellation);
            let folder = Folder::new();
            folder.save("a.drum", document.terrain());
            assert!(folder.open("a.drum").same_data(document.terrain()), "seed {seed}, step {step}");
        }
    }
    let end = document.terrain().clone();
    while let Some(expected) = history.pop() {
        assert!(document.terrain().same_data(&expected));
        assert_eq!(document.undo().is_some(), !history.is_empty());
    }
    assert!(drum::write(document.terrain()) == drum::write(start));
    let mut steps_up_to_the_end =
        std::iter::from_fn(|| document.redo().map(|_| document.terrain().same_data(&end)));
    assert!(end.same_data(start) || steps_up_to_the_end.any(|is_there| is_there));
    counts
}

fn two_zones() -> Terrain {
    made(
        "terrain = gate.sculpted(4) terrain:set('patch', { 1, 2, 5, 6 }, { zone = terrain:add_zone('other') })
        terrain:select('patch', { 3, 6, 9, 12, 14 }) ops.tile_orders(terrain, { s = 8, t = 8 })",
    )
}

/// So many thousand ops, or as many as `DRUMLIN_SOAK` says, from the seed `DRUMLIN_SEED`.
fn soak(starts: &[Terrain], ops: fn(&Host) -> Ops, thousands: u64, steps: u64) {
    let number = |name: &str, usual: u64| std::env::var(name).map_or(usual, |text| text.parse().unwrap());
    let (thousands, first) = (number("DRUMLIN_SOAK", thousands), number("DRUMLIN_SEED", 100));
    let (mut changed, mut failed) = (BTreeMap::<String, usize>::new(), Vec::new());
    for seed in first..first + 1000 * thousands / steps {
        let run = || long_run(&starts[seed as usize % starts.len()], ops, seed, steps as usize);
        match std::panic::catch_unwind(std::panic::AssertUnwindSafe(run)) {
            Ok(counts) => counts.into_iter().for_each(|(op, count)| *changed.entry(op).or_default() += count),
            Err(_) => {
                println!("seed {seed} failed");
                failed.push(seed)
            }
        }
    }
    println!(
        "{} of {thousands} thousand ops changed the terrain: {changed:?}",
        changed.values().sum::<usize>()
    );
    assert_eq!(failed, [0; 0]);
}

/// Sculpted ground with a curve, and tiles with a wall.
fn mixed_starts() -> [Terrain; 2] {
    [
        made(
            "terrain = gate.sculpted(4) ops.curve(terrain, { path = { { 30, 30 }, { 60, 70 }, { 100, 95 } } })",
        ),
        made("ops.maze(terrain, { width = 3, depth = 3 })"),
    ]
}

#[test]
#[ignore = "takes many minutes"]
fn soak_modelling() {
    soak(&[two_zones()], modelling_ops, 1000, 200);
}

#[test]
#[ignore = "takes many minutes"]
fn soak_everything() {
    soak(&mixed_starts(), all_ops, 100, 100);
}

#[test]
fn ops_of_every_group_in_any_order_keep_every_invariant() {
    for (seed, start) in (0..).zip(mixed_starts()) {
        assert!(long_run(&start, all_ops, seed, 150).len() > 20);
    }
}

#[test]
fn long_runs_on_sculpted_ground_keep_every_invariant_and_undo_to_the_first_bytes() {
    let start = two_zones();
    let runs: Vec<_> = (0..6).map(|seed| long_run(&start, modelling_ops, seed, 900)).collect();
    let ops = modelling_ops(&Host::new(&HostOptions::default()).unwrap());
    for op in ops.iter().filter(|op| {
        op.purpose == Purpose::Edit && !["release_links", "use_bank"].contains(&op.name.as_str())
    }) {
        assert!(
            runs.iter().any(|counts| counts.contains_key(&op.name)),
            "{} never changed anything",
            op.name
        );
    }
}

#[test]
fn randomly_split_ground_has_no_crack_at_any_detail() {
    let terrain = made("terrain = gate.sculpted(3)
        for _ = 1, 150 do refusal_of(terrain.split, terrain, { [math.random() < 0.5 and 's' or 't'] = math.random(terrain:count('patch')) }, true) end");
    crate::tessellation::fly_over(&terrain, &mut Tessellation::default(), 8);
    for tolerance in [100.0, 2.0, 0.02] {
        let mesh = triangulate(&terrain, tolerance);
        assert_watertight(&terrain, mesh_triangles(&mesh), |point| point);
        if tolerance < 1.0 {
            assert_within(&terrain, &mesh, tolerance);
        }
    }
}

mod corpus {
    use super::*;

    #[test]
    #[ignore = "needs the corpus"]
    fn long_runs_keep_every_invariant_and_undo_to_the_first_bytes() {
        (0..2).for_each(|seed| assert!(long_run(&open(&zone_files()), modelling_ops, seed, 500).len() > 20));
    }

    /// With all zones open, and with one alone, which is checked beside its untouched neighbours.
    #[test]
    #[ignore = "needs the corpus"]
    fn zones_pass_the_checker_after_each_topology_op() {
        let (host, mut random) = (Host::new(&HostOptions::default()).unwrap(), Rng::with_seed(1));
        for (name, alone) in TOPOLOGY.into_iter().flat_map(|name| [(name, false), (name, true)]) {
            let mut files = zone_files();
            let opened: Vec<_> = if alone { vec![files.remove(9)] } else { std::mem::take(&mut files) };
            let start = open(&opened);
            let mut document = Document::new(start.clone(), None);
            let op = host.op(name).unwrap();
            let mut written = None;
            for _ in 0..400 {
                // Ops on open edges need some that are not locked.
                if ["add_quad", "bridge", "weld", "target_weld", "bind"].contains(&name) && written.is_none()
                {
                    let opener = match name {
                        "bind" => "unbind",
                        "weld" => "detach",
                        _ => "delete",
                    };
                    let (opener, params) = (host.op(opener).unwrap(), Params::new());
                    if document.next_undo().is_none() || name == "bridge" && random.u8(..30) == 0 {
                        document.change_workspace(|terrain| select_for(&mut random, &opener, terrain));
                        let _ = document.run(&host, &opener.name, &params);
                    }
                }
                if try_op(&mut random, &host, &op, &mut document) {
                    let folder = Folder::new();
                    // Refusing to write is a right answer too, but some edit must get through.
                    match drumlin::files::export(
                        document.terrain(),
                        &folder.path("{zone}.zone"),
                        &Default::default(),
                    ) {
                        Ok(report) => written = Some((folder, report.files)),
                        Err(_) => document = Document::new(start.clone(), None),
                    }
                }
                if written.is_some() && random.u8(..3) == 0 {
                    break;
                }
            }
            match written {
                Some((_folder, ours)) => drop(checker("check", &[files, ours].concat())),
                None => assert!(
                    alone && ["attach", "move_to_zone"].contains(&name),
                    "{name} never wrote a zone; alone: {alone}"
                ),
            }
        }
    }
}
