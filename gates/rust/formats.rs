//! `.drum`, `.bpt`, `.glb` and `.obj`.

use drumlin::files;
use drumlin::formats::{bpt, drum};
use drumlin::terrain::{Role, Terrain};
use glam::DVec3;

use crate::support::{Folder, assert_says, checkout, made};

const EVERY_FEATURE: &str = "terrain = gate.sculpt(gate.bound(2))
    terrain:add_layer('hills') terrain:activate_layer('hills') ops.noise(terrain, { scale = 9 })
    terrain:set_layer('hills', { weight = 0.5 })
    terrain:select('patch', 2) ops.extrude(terrain) terrain:remove(5)
    terrain:set('edge', 1, { no_smooth = true }) terrain:set('vertex', 1, { type = 'super' })
    terrain:set('patch', 1, { noise_rotation = 3, smoothing_groups = 2 ^ 31 })
    terrain:set_attribute('patch', 1, 'name', 'ü\"\\n') terrain:set_attribute('vertex', 2, 'wind', { 1, 2, 3 })
    terrain:set_attribute('edge', 3, 'wall', true) terrain:set_attribute('zone', 1, 'level', 7)
    ops.paint_mask(terrain, { path = { 9, 9 } })
    terrain:set_curve({ name = 'way', points = { { position = { 1, 2, 3 }, width = 4, grounded = true } }, data = { grade = 5 } })
    ops.grid(terrain, { width = 1, depth = 1, zone = 'ice' }) terrain:set('zone', 2, { frozen = true })";

fn read_drum(bytes: &[u8]) -> Result<Terrain, String> {
    let mut terrain = Terrain::default();
    drum::read(bytes, &mut terrain).map(|()| terrain).map_err(|error| error.0)
}

fn read_bpt(text: impl AsRef<[u8]>) -> Result<Terrain, String> {
    let mut terrain = Terrain::default();
    bpt::read(text.as_ref(), "a", &mut terrain).map(|()| terrain).map_err(|error| error.0)
}

#[test]
fn a_stored_file_of_format_1_opens_whole() {
    let (stored, expected) =
        (std::fs::read(checkout("gates/fixtures/format_1.drum")).unwrap(), made(EVERY_FEATURE));
    let opened = read_drum(&stored).unwrap();
    assert!(opened.looks_the_same(&expected));
    assert_eq!(drum::write(&opened), stored);
}

#[test]
fn damage_to_a_drum_is_named_as_such() {
    let good = drum::write(&made(EVERY_FEATURE));
    for length in [3, 23, 24, good.len() / 2, good.len() - 1] {
        assert_says(read_drum(&good[..length]).unwrap_err(), "cut off");
    }
    let with =
        |at: usize, byte: u8| read_drum(&[&good[..at], &[byte], &good[at + 1..]].concat()).unwrap_err();
    assert_says(with(0, b'P'), "not a Drumlin file");
    assert_says(with(8, 2), "newer Drumlin");
    assert_says(with(500, !good[500]), "damaged");
    assert_says(read_drum(b"").unwrap_err(), "not a Drumlin file");
}

#[test]
fn a_drum_whose_checksum_hides_nonsense_is_refused_or_valid() {
    let good = drum::write(&made(&format!(
        "{EVERY_FEATURE} for _, patch in {{ 1, 2, 3 }} do terrain:write_paint(patch, nil) end"
    )));
    let (mut random, mut refused) = (fastrand::Rng::with_seed(5), 0);
    for _ in 0..5000 {
        let mut bytes = good.clone();
        let at = if random.bool() { random.usize(24..400) } else { random.usize(24..good.len()) };
        bytes[at] = if random.bool() { random.u8(..24) } else { random.u8(..) };
        let checksum = crc32fast::hash(&bytes[24..]);
        bytes[20..24].copy_from_slice(&checksum.to_le_bytes());
        match read_drum(&bytes) {
            Ok(terrain) => assert!(terrain.bounds(terrain.patches.ids()).size().is_finite()),
            Err(_) => refused += 1,
        }
    }
    assert!(refused > 1000);
}

#[test]
fn two_documents_open_as_one_world() {
    let (folder, one) = (Folder::new(), made(EVERY_FEATURE));
    let both = files::open(&[folder.save("a.drum", &one), folder.save("b.drum", &one)].concat(), &[])
        .unwrap()
        .terrain;
    let nets =
        |terrain: &Terrain| terrain.patches.ids().map(|patch| terrain.shape().net(patch)).collect::<Vec<_>>();
    assert_eq!(nets(&both), [nets(&one), nets(&one)].concat());
    assert_eq!((both.zones.len(), both.layers().len()), (4, 2));
}

#[test]
fn bpt_keeps_the_shape_and_finds_the_seams_again() {
    let (folder, terrain) = (Folder::new(), made("terrain = gate.sculpted(3)"));
    folder.save("a.bpt", &terrain);
    let opened = folder.open("a.bpt");
    assert_eq!((opened.vertices.len(), opened.edges.len()), (16, 24));
    for patch in terrain.patches.ids() {
        assert_eq!(opened.patches[patch].style.manual, terrain.patches[patch].style.manual);
        let (ours, theirs) = (opened.shape().net(patch), terrain.shape().net(patch));
        assert!(ours.controls().iter().zip(theirs.controls()).all(|(a, b)| a.abs_diff_eq(*b, 1e-13)));
    }
}

fn ramp() -> String {
    (0..16).fold("1\n3 3\n".to_owned(), |text, index| {
        text + &format!("{} {} {}.5\n", index % 4, index / 4, index / 4)
    })
}

#[test]
fn bpt_reads_the_same_however_it_was_saved() {
    let clean = read_bpt(ramp()).unwrap();
    assert_eq!(clean.shape().net(clean.patches.ids().next().unwrap()).corner(1), DVec3::new(3.0, 0.0, 0.5));
    let utf16: Vec<u8> = format!("\u{feff}{}", ramp()).encode_utf16().flat_map(u16::to_le_bytes).collect();
    let variants = [
        ramp().replace('\n', "\r\n"),
        ramp().replace('\n', "\r"),
        ramp()[2..].trim_end().to_owned(),
        ramp().replace(".5", "5E-001").replace(' ', "\t "),
        ramp().replace(' ', ", "),
        format!("\u{feff}# a ramp\n\n{}\n\n", ramp()),
        "1 1\n0 0 0.5\n3 0 0.5\n0 3 3.5\n3 3 3.5".to_owned(),
    ];
    for variant in variants.map(String::into_bytes).into_iter().chain([utf16]) {
        assert!(read_bpt(&variant).unwrap().looks_the_same(&clean), "{}", String::from_utf8_lossy(&variant));
    }
}

#[test]
fn a_bad_bpt_names_the_line_and_the_cause() {
    for (text, cause) in [
        (ramp().replace("2 1 1.5", "2 1 1,5"), "line 9: expected a point of patch 1"),
        (ramp().replace("2 1 1.5", "2 1 nan"), "line 9: expected finite coordinates"),
        (ramp().replacen("3 3", "4 4", 1), "line 2: expected the degrees"),
        (ramp().replacen('1', "4000000000", 1), "promises 4000000000 patches, but it holds 1"),
        (ramp().replace("3 3 3.5\n", ""), "cut off: patch 1, from line 2, has 15 of its 16 points"),
        (String::new(), "no patch"),
    ] {
        assert_says(read_bpt(text).unwrap_err(), cause);
    }
}

#[test]
fn a_side_collapsed_to_a_point_stays_an_open_edge() {
    let terrain = read_bpt("1 1\n0 0 5\n0 0 5\n1 0 0\n0 1 0\n1 1\n0 0 5\n0 0 5\n0 -1 0\n1 0 0").unwrap();
    let shared = terrain.edges.iter().filter(|(_, edge)| edge.role() == Role::Shared).count();
    assert_eq!((terrain.vertices.len(), terrain.edges.len(), shared), (6, 7, 1));
}

#[test]
fn other_readers_find_meshes_the_right_way_up_also_500_km_out() {
    let (folder, terrain) = (
        Folder::new(),
        made(
            "ops.grid(terrain, { width = 2, depth = 1, origin = { 500000.01, 10, 3 }, zone = 'a \"b\" #c' })",
        ),
    );
    let check = |points: Vec<DVec3>, indices: &[u32]| {
        let bounds = drumlin::bounds::Bounds::around(points.iter().copied());
        assert!(
            bounds.min.abs_diff_eq(DVec3::new(500_000.01, 3.0, -42.0), 1e-3)
                && bounds.size().abs_diff_eq(DVec3::new(64.0, 0.0, 32.0), 1e-3)
        );
        let area = indices
            .chunks(3)
            .map(|corners| [0, 1, 2].map(|k| points[corners[k] as usize]))
            .map(|[a, b, c]| (b - a).cross(c - a) / 2.0);
        assert!(area.sum::<DVec3>().abs_diff_eq(DVec3::Y * 2048.0, 0.1));
        assert_eq!(points.len(), 6);
    };

    folder.save("a.drum", &terrain);
    ["glb", "obj"]
        .iter()
        .for_each(|extension| _ = folder.succeed(&format!("convert a.drum -o a.{extension}")));
    let glb = gltf::Gltf::open(folder.path("a.glb")).unwrap();
    let node = glb.nodes().next().unwrap();
    assert_eq!(node.name(), Some("a_Floor"));
    let (primitive, wide) = (node.mesh().unwrap().primitives().next().unwrap(), |point: [f32; 3]| {
        DVec3::from(point.map(f64::from))
    });
    let reader = primitive.reader(|_| glb.blob.as_deref());
    assert!(reader.read_normals().unwrap().all(|normal| normal == [0.0, 1.0, 0.0]));
    let points =
        reader.read_positions().unwrap().map(|point| wide(point) + wide(node.transform().decomposed().0));
    check(points.collect(), &reader.read_indices().unwrap().into_u32().collect::<Vec<_>>());

    let (models, _) = tobj::load_obj(folder.path("a.obj"), &tobj::LoadOptions::default()).unwrap();
    check(models[0].mesh.positions.chunks(3).map(DVec3::from_slice).collect(), &models[0].mesh.indices);
}

#[test]
fn a_zone_s_name_cannot_lead_out_of_the_folder() {
    let (folder, terrain) =
        (Folder::new(), made("ops.grid(terrain, { zone = '../../x' }) ops.grid(terrain, { zone = '..' })"));
    let expected = ["out/___.._x/a.bpt", "out/__/a.bpt"].map(|name| folder.path(name));
    assert_eq!(folder.save("out/{zone}/a.bpt", &terrain), expected);
}

#[test]
fn if_one_of_several_files_cannot_be_written_none_is() {
    let (folder, terrain) =
        (Folder::new(), made("ops.grid(terrain, { zone = 'a' }) ops.grid(terrain, { zone = 'b' })"));
    folder.write("out/a.bpt", "old");
    folder.write("out/b.bpt/in the way", "");
    assert_says(
        files::export(&terrain, &folder.path("out/{zone}.bpt"), &Default::default()).unwrap_err(),
        "b.bpt: cannot write it",
    );
    assert_eq!(
        (folder.read("out/a.bpt"), folder.path("out").read_dir().unwrap().count()),
        (b"old".to_vec(), 2)
    );
}

/// `everything.lua` made it. It must never be made again: a later format gets a file of its own.
#[test]
fn a_stored_document_that_uses_every_feature_opens_whole() {
    let stored = std::fs::read(checkout("gates/fixtures/everything.drum")).unwrap();
    assert!(drum::write(&read_drum(&stored).unwrap()) == stored);
    let opened = files::open(&[checkout("gates/fixtures/everything.drum")], &[]).unwrap();
    assert_eq!(opened.link_warning(), None);
    crate::support::scripted(
        &opened.terrain,
        "local kinds = {}
        for index, name in terrain:object_names() do kinds[index] = terrain:object(name).kind end
        gate.equal(table.concat(kinds, ' '), 'landscape marker marker water reference props view')
        gate.equal({ terrain:object('wedge').mesh.triangles, terrain:object('posts').data.placement }, { 12, 'dead_end' })
        gate.equal({ (ops.walk(terrain)), #require('drumlin.tiles').all(terrain) }, { 1, 6 })
        gate.equal(terrain:layers(), { { name = 'dunes', weight = 0.5, muted = true, active = false }, { name = 'brook', weight = 1, muted = false, active = false } })
        gate.equal({ terrain:curve('brook').data['param:kind'], #terrain:curve('brook').points }, { 'river', 2 })
        gate.equal({ gate.set_at(terrain, 105, 50), #gate.edges(terrain, 'host') > 0, terrain:zone(terrain:zone_named('3_AB')).frozen }, { 'sand', true, true })
        gate.equal({ terrain:imported_cell(terrain:zone_named('3_AB')), terrain:attribute('vertex', gate.vertex_at(terrain, 100, 0), 'wind') }, { 513, { 1, 2, 3 } })
        ops.select_name(terrain, { name = 'keep' }) gate.equal(#terrain:selected('patch'), 1)
        terrain:select('patch', {}) ops.erode(terrain, { mask = 'painted(\"wood\")', kind = 'thermal' })
        assert(#select(2, ops.bake(terrain, { textures = 'none' }))[1].parts == 2)",
    );
}
