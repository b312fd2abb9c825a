//! The modelling jobs. Each time includes the op's undo step, and undoing it.

use drumlin::document::Document;
use drumlin::script::{Host, ParamValue, Params};
use drumlin::terrain::{Id, Level, SelectMode, Terrain};
use glam::DVec3;
use serde_json::{Value, json};

use super::jobs::{param, rms_move};
use super::{median, print, run_peers, timed, worlds};

const SIZE: usize = 128;

/// The time, and the result.
fn run_and_undo(host: &Host, terrain: &Terrain, op: &str, params: &Params) -> (f64, Terrain) {
    let seconds = median(|| {
        let mut document = Document::new(terrain.clone(), None);
        timed(|| {
            document.run(host, op, params).unwrap_or_else(|failure| panic!("{op}: {failure}"));
            document.undo();
            drop(document);
        })
    });
    (seconds, host.run_op(op, terrain, params).unwrap().terrain)
}

pub fn subdivide() {
    let (host, terrain) = (worlds::host(), worlds::hills(SIZE));
    let edges = terrain.patches[Id::at(SIZE / 2)].edges();
    let runs_east = |&edge: &_| {
        let [start, .., end] = terrain.shape().curve(edge);
        (end - start).x.abs() > 16.0
    };
    let edge = param("edge", ParamValue::Number(edges.into_iter().find(runs_east).unwrap().number().into()));
    let cases = [("split_all", "subdivide", Params::new()), ("loop_cut", "loop_split", edge)];
    let results = cases.map(|(case, op, params)| (case, run_and_undo(&host, &terrain, op, &params)));
    let peers = run_peers("subdivide", SIZE);
    for (case, (seconds, result)) in results {
        let peers: Vec<Value> = peers.iter().filter(|line| line["case"] == case).cloned().collect();
        print(
            "subdivide",
            seconds,
            json!({ "size": SIZE, "case": case, "faces_out": result.patches.len() }),
            &peers,
        );
    }
}

pub fn soft_move() {
    let mut terrain = worlds::hills(SIZE);
    let from_middle =
        |vertex| (terrain.shape().vertex(vertex) - 16.0 * SIZE as f64).truncate().length() as u64;
    let middle = terrain.vertices.ids().min_by_key(|&vertex| from_middle(vertex)).unwrap();
    terrain.select(Level::Vertex, [middle.number()], SelectMode::Replace);
    let mut params = param("delta", ParamValue::Vector(DVec3::Z * 10.0));
    params.extend(param(
        "radius",
        ParamValue::Number(32.0 * SIZE as f64 / (4.0 * std::f64::consts::PI).sqrt()),
    ));
    let (seconds, result) = run_and_undo(&worlds::host(), &terrain, "move", &params);
    print(
        "soft_move",
        seconds,
        json!({ "size": SIZE, "rms_move": rms_move(&terrain, &result) }),
        &run_peers("soft_move", SIZE),
    );
}

/// Each op on 2 x 2 patches of a small and a large world, and on 32 x 32 and 96 x 96 of the large.
pub fn scaling() {
    let vector = |name, vector| param(name, ParamValue::Vector(vector));
    let number = |name, number| param(name, ParamValue::Number(number));
    let text = |name, text: &str| param(name, ParamValue::Text(text.to_owned()));
    let soft: Params = vector("delta", DVec3::Z).into_iter().chain(number("radius", 70.0)).collect();
    let cases = [
        ("move", "patch", soft),
        ("rotate", "patch", number("angle", 5.0)),
        ("scale", "patch", vector("factors", DVec3::splat(1.1))),
        ("flatten", "patch", text("mode", "plane")),
        ("noise", "patch", Params::new()),
        ("terrace", "patch", Params::new()),
        ("normalize_tangents", "patch", Params::new()),
        ("vertex_type", "patch", text("type", "super")),
        ("interiors", "patch", Params::new()),
        ("select_grow", "patch", Params::new()),
        ("hide", "patch", Params::new()),
        ("save_selection", "patch", Params::new()),
        ("subdivide", "patch", Params::new()),
        ("subdivide_edges", "patch", Params::new()),
        ("extrude", "patch", Params::new()),
        ("bevel", "patch", Params::new()),
        ("delete", "patch", Params::new()),
        ("turn", "patch", Params::new()),
        ("detach", "patch", Params::new()),
        ("mirror", "patch", param("copy", ParamValue::Toggle(true))),
        (
            "move_to_zone",
            "patch",
            text("target", "new").into_iter().chain(param("create", ParamValue::Toggle(true))).collect(),
        ),
        ("unbind", "bound", Params::new()),
        ("bind", "unbound", Params::new()),
        ("weld", "detached", Params::new()),
        ("add_quad", "lifted", Params::new()),
        ("bridge", "lifted", Params::new()),
    ];
    let (small, large) = (worlds::hills(32), worlds::hills(316));
    for (op, state, params) in cases {
        let [on_small, on_large, more, most] =
            [(&small, 2), (&large, 2), (&large, 32), (&large, 96)].map(|(world, side)| {
                let prepared = worlds::scripted("block.lua", world, &[state, &side.to_string()]);
                run_and_undo(&worlds::host(), &prepared, op, &params).0
            });
        let details = json!({ "op": op, "large_over_small_world": on_large / on_small, "seconds_on_1024": more, "9216_over_1024_selected": most / more });
        print("scaling", on_large, details, &[]);
    }
}
