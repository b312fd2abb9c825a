//! Real files that others made, and a checker of zones that shares no code with Drumlin.

use std::path::PathBuf;

use drumlin::files;
use drumlin::terrain::{Role, Terrain};
use drumlin::tess::Tessellation;
use glam::DVec3;
use serde_json::Value;

use crate::banks;
use crate::support::{Folder, assert_says, scripted};
use crate::tessellation::{assert_watertight, assert_within, fly_over, mesh_triangles, triangulate};

pub fn corpus(path: &str) -> PathBuf {
    PathBuf::from(std::env::var_os("DRUMLIN_CORPUS").expect("DRUMLIN_CORPUS names the corpus")).join(path)
}

pub fn zone_files() -> Vec<PathBuf> {
    files::expand(&[corpus("snowballs/zones")]).unwrap()
}

pub fn open(paths: &[PathBuf]) -> Terrain {
    files::open(paths, &[]).unwrap().terrain
}

#[track_caller]
pub fn checker(words: &str, files: &[PathBuf]) -> String {
    let output = std::process::Command::new("python3")
        .arg(corpus("../tools/nelzone.py"))
        .args(words.split(' '))
        .args(files)
        .output()
        .unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

#[test]
#[ignore = "needs the corpus"]
fn the_surface_matches_the_known_points() {
    let expected: Value =
        serde_json::from_slice(&std::fs::read(corpus("snowballs/expected.json")).unwrap()).unwrap();
    let world = open(&zone_files());
    let with_role = |role| world.edges.iter().filter(|(_, edge)| edge.role() == role).count();
    assert_eq!((world.patches.len(), with_role(Role::Host), with_role(Role::Open)), (732, 35, 26 + 65));
    assert_eq!(world.patches.iter().filter(|(_, patch)| !patch.style.manual).count(), 141);
    let mut worst = [0.0f64; 2];
    for (name, zone) in expected["zones"].as_object().unwrap() {
        let patches = &world.zones[world.zone_named(name).unwrap()].source.as_ref().unwrap().patches;
        for point in zone["points"].as_array().unwrap() {
            let net = world.shape().net(patches[point["patch"].as_u64().unwrap() as usize].id);
            let (s, t) = (point["s"].as_f64().unwrap(), point["t"].as_f64().unwrap());
            let vector =
                |key: &str| DVec3::from(serde_json::from_value::<[f64; 3]>(point[key].clone()).unwrap());
            worst = [
                worst[0].max(net.point(s, t).distance(vector("position"))),
                worst[1].max(net.normal(s, t).distance(vector("normal"))),
            ];
        }
    }
    println!("worst position {} m, worst normal {}", worst[0], worst[1]);
    // The widest gap between these zones is 26 mm.
    assert!(worst[0] < 0.026 && worst[1] < 0.005, "{worst:?}");
}

#[test]
#[ignore = "needs the corpus"]
fn unedited_zones_come_back_byte_for_byte_through_a_drum() {
    let folder = Folder::new();
    folder.save("a.drum", &open(&zone_files()));
    for (written, original) in folder.save("{zone}.zonel", &folder.open("a.drum")).iter().zip(zone_files()) {
        assert!(std::fs::read(written).unwrap() == std::fs::read(original).unwrap(), "{}", written.display());
    }
}

#[test]
#[ignore = "needs the corpus"]
fn noisy_zones_pass_the_checker_with_their_paint() {
    let folder = Folder::new();
    folder.succeed(&format!("op noise {} -o out/{{zone}}.zone", corpus("snowballs/zones").display()));
    let written = files::expand(&[folder.path("out")]).unwrap();
    assert_says(checker("check", &written), "16 zones, 732 patches");
    for (written, original) in written.into_iter().zip(zone_files()) {
        assert!(!checker("diff --tolerance 4", &[written, original]).contains("within 0.0"));
    }
}

#[test]
#[ignore = "needs the corpus"]
fn a_zone_edited_alone_passes_beside_its_untouched_neighbours() {
    for index in [5, 9] {
        let (folder, mut files) = (Folder::new(), zone_files());
        let edit = "terrain:select_all('patch') ops.noise(terrain) local done = 0
            for _, patch in terrain:all('patch') do
              terrain:select('patch', patch)
              done += refusal_of(ops.extrude, terrain, { height = 150 }) and 0 or 1
            end
            assert(done > 10)";
        files[index] = folder.save("{zone}.zone", &scripted(&open(&files[index..=index]), edit)).remove(0);
        checker("check", &files);
    }
}

#[test]
#[ignore = "needs the corpus"]
fn patches_that_did_not_move_keep_their_bits_and_their_light() {
    let (folder, original) = (Folder::new(), corpus("snowballs/zones/6_AN.zonel"));
    let edit = "terrain:select('vertex', gate.vertex_at(terrain, 2160, -900)) ops.move(terrain, { delta = { 0, 0, 1 } })";
    folder.save("{zone}.zone", &scripted(&open(&zone_files()), edit));
    let [ours, theirs] = [folder.path("6_AN.zone"), original]
        .map(|file| serde_json::from_str::<Value>(&checker("dump", &[file])).unwrap());
    let pairs = || ours["patches"].as_array().unwrap().iter().zip(theirs["patches"].as_array().unwrap());
    let moved = pairs().filter(|(ours, theirs)| ours["packed"] != theirs["packed"]).count();
    assert!((3..=6).contains(&moved), "{moved}");
    assert!(
        pairs().all(|(ours, theirs)| (ours["packed"] == theirs["packed"])
            == (ours["lumels_hex"] == theirs["lumels_hex"]))
    );
}

#[test]
#[ignore = "needs the corpus"]
fn real_terrain_has_no_crack() {
    let world = open(&zone_files());
    fly_over(&world, &mut Tessellation::default(), 5);
    let mesh = triangulate(&world, 0.1);
    assert_watertight(&world, mesh_triangles(&mesh), |point| point);
    assert_within(&world, &mesh, 0.1);
}

#[test]
#[ignore = "needs the corpus"]
fn the_tea_set_opens_and_its_pole_can_be_picked() {
    assert_eq!(open(&[corpus("bpt/teacup.bpt")]).patches.len(), 26);
    let teapot = open(&[corpus("bpt/teapot.bpt")]);
    assert_eq!(teapot.patches.len(), 32);
    scripted(
        &teapot,
        "local hit = terrain:pick({ 0, 0, 9 }, { 0, 0, -1 }) gate.near(hit.position, { 0, 0, 4.2 }, 1e-4) gate.near(math.abs(hit.normal.z), 1, 1e-3)",
    );
}

#[test]
#[ignore = "needs the corpus"]
fn the_snowballs_bank_is_whole_and_its_masks_match_the_table() {
    let bank = files::open_bank(&corpus("snowballs/tiles"), &[]).unwrap();
    assert_eq!(banks::set_names(&bank), ["Snow", "roc", "ice"]);
    assert_eq!((bank.tiles.len(), bank.textures.len(), &bank.missing[..]), (188, 68, &[][..]));
    for (code, coverage) in (0..3).flat_map(|set| banks::mask_sides(&bank, set)) {
        assert_eq!(banks::code_of(&coverage), code);
    }
    let copy = Folder::new();
    files::store(&files::bank_files(&bank, &copy.path("copy.bank")).unwrap()).unwrap();
    banks::assert_same(&bank, &files::open_bank(&copy.path("copy.bank"), &[]).unwrap());
}

#[test]
#[ignore = "needs the corpus"]
fn the_ryzom_bank_opens_without_its_textures() {
    let path = corpus("bank/lacustre.bank");
    let bank = files::open_bank(&path, &[]).unwrap();
    let free = bank.tiles.iter().filter(|tile| tile.is_none()).count();
    assert_eq!((bank.sets.len(), bank.tiles.len(), free), (12, 2324, 1065));
    assert_eq!(drumlin::formats::bank::read(&std::fs::read(&path).unwrap()).unwrap().maps.len(), 81);
    assert!(bank.textures.iter().all(|texture| texture.picture.is_none()));
    assert!(bank.missing.iter().any(|name| name == "f-routes-128-a-01.png"));
}

#[test]
#[ignore = "needs the corpus"]
fn the_nearest_point_is_found_on_a_patch_that_bends_back() {
    scripted(
        &open(&zone_files()),
        "gate.near(terrain:nearest({ 2190.071191, -1106.879507, -28.958713 }).distance, 0, 0.015)",
    );
}
