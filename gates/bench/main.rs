//! Times Drumlin's side of each job, then the peers' in the same run, and prints a JSON line for
//! each case. `docs/performance.md` says what each job times.

mod baking;
mod jobs;
mod modelling;
mod painting;
mod sculpting;
mod sorting;
mod survey;
mod tiles;
mod workshop;
mod worlds;

use std::path::PathBuf;
use std::process::{Command, ExitCode, Stdio};
use std::time::{Duration, Instant};

use serde_json::{Value, json};

const JOBS: &[(&str, fn())] = &[
    // First, so that no other job's memory counts.
    ("paint_memory", painting::paint_memory),
    ("tessellate", jobs::tessellate),
    ("script", jobs::script),
    ("subdivide", modelling::subdivide),
    ("soft_move", modelling::soft_move),
    ("fit", sculpting::fit),
    ("dab", sculpting::dab),
    ("heightmap", sculpting::heightmap),
    ("paint_dab", painting::paint_dab),
    ("auto_paint", painting::auto_paint),
    ("sort", sorting::run),
    ("weld", baking::weld),
    ("dissolve", baking::dissolve),
    ("smart_uv", baking::smart_uv),
    ("lightmap", baking::lightmap),
    ("atlas", baking::atlas),
    ("decimate", baking::decimate),
    ("ao", baking::ao),
    ("gltf", baking::gltf),
    ("tile_edit", tiles::edit),
    ("tile_worlds", tiles::whole),
    ("local_edit", jobs::local_edit),
    ("scaling", modelling::scaling),
    ("reload", jobs::reload),
    ("reload_among", workshop::reload_among),
    ("start", workshop::start),
    ("open", jobs::open),
    ("save_load", survey::save_load),
    ("frame", survey::frame),
    ("every_op", survey::every_op),
    ("every_edit", survey::every_edit),
    ("every_command", survey::every_command),
];

fn main() -> ExitCode {
    drumlin::threads::spawn("bench", run).unwrap().join().unwrap()
}

fn run() -> ExitCode {
    let words: Vec<String> = std::env::args().skip(1).filter(|word| word != "--bench").collect();
    if let [flag, path] = words.as_slice()
        && flag == jobs::OPEN_ALONE
    {
        jobs::open_alone(path.into());
        return ExitCode::SUCCESS;
    }
    if let [flag, op, params @ ..] = words.as_slice()
        && flag == tiles::OP_ALONE
    {
        tiles::op_alone(op, params);
        return ExitCode::SUCCESS;
    }
    if let Some(unknown) = words.iter().find(|word| JOBS.iter().all(|(name, _)| name != word)) {
        eprintln!(
            "there is no job '{unknown}'; there are {}",
            drumlin::text::list(JOBS.iter().map(|job| job.0))
        );
        return ExitCode::from(2);
    }
    JOBS.iter()
        .filter(|(name, _)| words.is_empty() || words.iter().any(|word| word == name))
        .for_each(|(_, job)| job());
    ExitCode::SUCCESS
}

fn peers_folder() -> Option<PathBuf> {
    let folder = std::env::var_os("DRUMLIN_PEERS").map_or("../shared/peers".into(), PathBuf::from);
    folder.join("run").exists().then_some(folder)
}

/// The median of 3 to 2,000 runs within about a second, after one to warm up, as the peers do it.
/// `once` returns the time of the part that counts.
fn median(mut once: impl FnMut() -> Duration) -> f64 {
    once();
    let (start, mut times) = (Instant::now(), Vec::new());
    while times.len() < 3 || times.len() < 2000 && start.elapsed() < Duration::from_secs(1) {
        times.push(once());
    }
    times.sort();
    times[times.len() / 2].as_secs_f64()
}

fn timed(work: impl FnOnce()) -> Duration {
    let start = Instant::now();
    work();
    start.elapsed()
}

/// A line of this process's status, on Linux.
fn memory_mb(key: &str) -> Option<u64> {
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    status.lines().find_map(|line| {
        Some(line.strip_prefix(key)?.trim().strip_suffix(" kB")?.parse::<u64>().ok()? / 1024)
    })
}

/// The peers' lines for a job. There are none if their folder is absent.
fn run_peers(job: &str, size: usize) -> Vec<Value> {
    let Some(folder) = peers_folder() else { return Vec::new() };
    let output = Command::new(folder.join("run"))
        .args([job, "--size", &size.to_string()])
        .stderr(Stdio::inherit())
        .output();
    let lines = String::from_utf8(output.expect("the peers start").stdout).expect("the peers print text");
    lines.lines().map(|line| serde_json::from_str(line).expect("the peers print JSON")).collect()
}

/// `ratio` is the fastest peer's time over ours. A write floor is listed, but is no peer.
fn print(job: &str, seconds: f64, details: Value, peers: &[Value]) {
    let times: Vec<(&str, f64)> =
        peers.iter().filter_map(|line| Some((line["peer"].as_str()?, line["median_s"].as_f64()?))).collect();
    let fastest =
        times.iter().filter(|(name, _)| !name.starts_with("floor")).min_by(|a, b| a.1.total_cmp(&b.1));
    let ratio = |theirs: f64| (theirs / seconds * 100.0).round() / 100.0;
    let mut line = json!({ "job": job, "seconds": seconds, "ratio": fastest.map(|peer| ratio(peer.1)) });
    details.as_object().into_iter().flatten().for_each(|(key, value)| line[key] = value.clone());
    if let Some((name, _)) = fastest {
        line["fastest_peer"] = json!(name);
        line["peers"] = times
            .iter()
            .map(|&(name, theirs)| (name, json!({ "seconds": theirs, "ratio": ratio(theirs) })))
            .collect();
    }
    println!("{line}");
    peers.iter().filter(|line| line.get("unavailable").is_some()).for_each(|line| eprintln!("{line}"));
}
