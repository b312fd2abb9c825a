//! The jobs of painting.

use drumlin::document::Document;
use drumlin::script::{Host, ParamValue, Params};
use drumlin::terrain::Terrain;
use drumlin::tess::{Detail, Tessellation, skin};
use serde_json::json;

use super::{median, memory_mb, print, timed, worlds};

fn painted(host: &Host, side: usize) -> Terrain {
    host.run_op("auto_paint", &worlds::hills(side), &Params::new()).unwrap().terrain
}

/// Somewhere else each time, so that no cache helps.
fn stroke(op: &str, side: usize, length: f64, random: &mut fastrand::Rng) -> Params {
    let [x, y] = [0; 2].map(|_| 100.0 + random.f64() * (32.0 * side as f64 - 200.0 - length));
    let path = ("path", ParamValue::Path(format!("{x},{y} {},{y}", x + length).parse().unwrap()));
    let own = match op {
        "paint_tiles" => {
            vec![("set", ParamValue::Text("sand".to_owned())), ("size", ParamValue::Number(4.0))]
        }
        "paint_displace" => vec![("index", ParamValue::Number(9.0)), ("size", ParamValue::Number(4.0))],
        _ => Vec::new(),
    };
    own.into_iter().chain([path]).map(|(name, value)| (name.to_owned(), value)).collect()
}

/// From the path that a pointer event makes to the texels and triangles that go to the GPU.
pub fn paint_dab() {
    let host = worlds::host();
    let worlds = [32, 316].map(|side| (side, painted(&host, side)));
    for (op, length) in
        [("paint_tiles", 0.0), ("paint_tiles", 300.0), ("paint_color", 0.0), ("paint_displace", 0.0)]
    {
        let mut smallest = None;
        for (side, terrain) in &worlds {
            let (mut tessellation, mut random, mut texels) =
                (Tessellation::default(), fastrand::Rng::with_seed(1), Vec::new());
            let mut redraw = |terrain: &Terrain| {
                let mut stale = tessellation.update(terrain, Detail::Segments(16));
                stale.extend(tessellation.repainted());
                for chunk in drumlin::terrain::sorted(stale) {
                    skin(terrain, &tessellation.chunks()[chunk], None, &mut texels);
                }
            };
            redraw(terrain);
            let mut document = Document::new(terrain.clone(), None);
            let seconds = median(|| {
                let params = stroke(op, *side, length, &mut random);
                let time = timed(|| {
                    assert!(document.run(&host, op, &params).unwrap().changed);
                    redraw(document.terrain());
                });
                document.undo();
                redraw(document.terrain());
                time
            });
            let growth = seconds / *smallest.get_or_insert(seconds);
            print(
                "paint_dab",
                seconds,
                json!({ "op": op, "patches": side * side, "stroke_metres": length, "over_smallest": growth }),
                &[],
            );
        }
    }
}

/// With the default rules, on ground with no paint.
pub fn auto_paint() {
    let host = worlds::host();
    for side in [32, 100, 316] {
        let terrain = worlds::hills(side);
        let seconds = median(|| timed(|| drop(host.run_op("auto_paint", &terrain, &Params::new()).unwrap())));
        let rate = (256 * side * side) as f64 / seconds / 1e6;
        print("auto_paint", seconds, json!({ "patches": side * side, "million_tiles_a_second": rate }), &[]);
    }
}

/// The memory of a painted world with every chunk's texels, and what 1,000 strokes of 20 m add.
pub fn paint_memory() {
    let (host, mut random, side) = (worlds::host(), fastrand::Rng::with_seed(1), 316);
    let mut document = Document::new(painted(&host, side), None);
    let mut tessellation = Tessellation::default();
    tessellation.update(
        document.terrain(),
        Detail::View { eye: glam::DVec3::new(5000.0, 5000.0, 300.0), pixel_angle: 0.0007 },
    );
    let mut skins = vec![Vec::new(); tessellation.chunks().len()];
    for (chunk, texels) in tessellation.chunks().iter().zip(&mut skins) {
        skin(document.terrain(), chunk, None, texels);
    }
    let (world_mb, mut history) = (memory_mb("VmRSS:"), 0);
    let time = timed(|| {
        for op in ["paint_tiles", "paint_color"].repeat(500) {
            let before = document.terrain().clone();
            document.run(&host, op, &stroke(op, side, 20.0, &mut random)).unwrap();
            history += document.terrain().unshared_bytes(&before);
        }
    });
    let details = json!({ "world_mb": world_mb, "after_strokes_mb": memory_mb("VmRSS:"), "peak_mb": memory_mb("VmHWM:"), "history_mb": history >> 20 });
    print("paint_memory", time.as_secs_f64(), details, &[]);
}
