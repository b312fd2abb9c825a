//! The fit, a brush, and importing a heightmap.

use drumlin::document::Document;
use drumlin::edit::{self, Region, System};
use drumlin::script::{ParamValue, Params};
use drumlin::surface::{Lattice, noise};
use drumlin::terrain::{EdgeId, Id, PatchId, Terrain, VertexId, VertexType};
use drumlin::tess::{Detail, Tessellation};
use glam::DVec3;
use serde_json::json;

use super::jobs::param;
use super::{median, print, run_peers, timed, worlds};

/// The peers' problem has no smooth vertices or seams, and a fixed rim.
fn with_free_handles(mut terrain: Terrain) -> Terrain {
    let (vertices, edges): (Vec<VertexId>, Vec<EdgeId>) =
        (terrain.vertices.ids().collect(), terrain.edges.ids().collect());
    vertices.into_iter().for_each(|vertex| terrain.vertices[vertex].kind = VertexType::Corner);
    edges.into_iter().for_each(|edge| terrain.edges[edge].no_smooth = true);
    terrain
}

pub fn fit() {
    for size in [16, 64] {
        let (hills, mut lines) = (worlds::hills(size), Vec::new());
        for (seams, mut terrain) in [("free", with_free_handles(hills.clone())), ("smooth", hills)] {
            terrain.workspace.lock_borders = true;
            let patches: Vec<PatchId> = terrain.patches.ids().collect();
            let region = Region { touched: patches.clone(), ..Region::default() };
            let (lattice, center) = (Lattice::new(&terrain, patches.clone()), 16.0 * size as f64);
            let bump = |at: &DVec3| {
                DVec3::new(3.0, 2.0, 10.0)
                    * (1.0 - (at.truncate() - center).length_squared() / (0.8 * center).powi(2))
                        .max(0.0)
                        .powi(2)
            };
            edit::push_ghost(&mut terrain, &lattice, lattice.positions().iter().map(bump).collect()).unwrap();
            let ghost = terrain.ghost();
            let system = System::new(&terrain, &ghost, &region);
            let full = median(|| timed(|| drop(System::new(&terrain, &ghost, &region).solve(&ghost))));
            let solve = median(|| timed(|| drop(system.solve(&ghost))));
            let fitted = system.apply(&mut terrain).unwrap();
            let squares = patches.iter().map(|&patch| {
                edit::residual(&terrain, &terrain.ghost(), patch)
                    .values()
                    .iter()
                    .map(|miss| miss.length_squared())
                    .sum::<f64>()
            });
            let rms = (squares.sum::<f64>() / (289 * patches.len()) as f64).sqrt();
            for (case, seconds) in [("full", full), ("solve", solve)] {
                lines.push((case, seconds, json!({ "case": case, "size": size, "seams": seams, "unknowns": fitted.unknowns, "rms": rms })));
            }
        }
        let peers = run_peers("fit", size);
        for (case, seconds, mut details) in lines {
            let alike: Vec<_> = peers.iter().filter(|line| line["case"] == case).cloned().collect();
            details["peer_rms"] = alike.first().map(|line| line["rms"].clone()).unwrap_or_default();
            print("fit", seconds, details, &alike);
        }
    }
}

/// From the path that a pointer event makes, through Lua and the fit, to new triangles.
pub fn dab() {
    let host = worlds::host();
    for (ground, length) in
        [("auto", 0.0), ("manual", 0.0), ("manual", 300.0), ("split twice", 0.0), ("painted", 0.0)]
    {
        let mut smallest = None;
        for side in if ground == "split twice" { [8, 79] } else { [32, 316] } {
            let mut terrain = worlds::hills(side);
            match ground {
                "auto" => {}
                "painted" => terrain = host.run_op("auto_paint", &terrain, &Params::new()).unwrap().terrain,
                "manual" => terrain = worlds::all_manual(&terrain),
                _ => (0..2).for_each(|_| {
                    terrain = host.run_op("subdivide", &terrain, &Params::new()).unwrap().terrain
                }),
            }
            let patches = terrain.patches.len();
            let (mut tessellation, mut random) = (Tessellation::default(), fastrand::Rng::with_seed(1));
            tessellation.update(&terrain, Detail::Segments(16));
            let mut document = Document::new(terrain, None);
            // Another place each time, so that no factorisation is kept and no cache helps.
            let seconds = median(|| {
                let [x, y] = [0; 2].map(|_| 100.0 + random.f64() * (32.0 * side as f64 - 200.0 - length));
                let mut params = param("radius", ParamValue::Number(50.0));
                params.insert(
                    "path".to_owned(),
                    ParamValue::Path(format!("{x},{y} {},{y}", x + length).parse().unwrap()),
                );
                let time = timed(|| {
                    assert!(document.run(&host, "push", &params).unwrap().changed);
                    tessellation.update(document.terrain(), Detail::Segments(16));
                });
                document.undo();
                tessellation.update(document.terrain(), Detail::Segments(16));
                time
            });
            let growth = seconds / *smallest.get_or_insert(seconds);
            print(
                "dab",
                seconds,
                json!({ "patches": patches, "ground": ground, "stroke_metres": length, "over_smallest": growth }),
                &[],
            );
        }
    }
}

/// From a 16-bit file of ridged mountains to refined patches, once.
pub fn heightmap() {
    let folder = tempfile::tempdir().unwrap();
    for side in [1025, 2049, 4097] {
        let height = |index: usize| {
            let at = DVec3::new((index % side) as f64, (index / side) as f64, 0.0) / 400.0;
            let octaves = (0..7).map(|octave| {
                (1.0 - noise(octave, at * f64::from(1 << octave)).abs()) * 0.47f64.powi(octave as i32)
            });
            ((octaves.sum::<f64>() * 34_000.0) as u16).to_le_bytes()
        };
        let file = folder.path().join("mountains.r16");
        std::fs::write(&file, (0..side * side).flat_map(height).collect::<Vec<u8>>()).unwrap();
        for tolerance in [None, Some(1.0)] {
            let mut params: Params = param("file", ParamValue::Text(file.display().to_string()));
            params.insert("height_range".to_owned(), ParamValue::Pair([0.0, 400.0]));
            params.extend(tolerance.map(|metres| ("fit_tolerance".to_owned(), ParamValue::Number(metres))));
            let (host, mut outcome) = (worlds::host(), None);
            let seconds = timed(|| {
                outcome = Some(host.run_op("import_heightmap", &Terrain::default(), &params).unwrap())
            })
            .as_secs_f64();
            let outcome = outcome.unwrap();
            let patches = outcome.terrain.patches.ids().last().map(Id::number);
            let details = json!({
                "side": side,
                "fit_tolerance": tolerance,
                "patches": patches,
                "nanoseconds_a_sample": (seconds * 1e9 / (side * side) as f64).round(),
                "report": outcome.reports[0],
            });
            print("heightmap", seconds, details, &[]);
        }
    }
}
