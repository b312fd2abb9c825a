//! NeL zones of our own making. `corpus` has the real ones.

use drumlin::files;
use drumlin::formats::nel::Incoming;
use drumlin::terrain::{Role, Terrain};

use crate::support::{Folder, assert_says, made, scripted};

/// Four zones of 2 x 2 patches in `zones/`.
fn four_zones() -> (Folder, Terrain) {
    let terrain = made(
        "terrain = gate.sculpted(4)
        terrain:set('zone', 1, { name = '3_AB' })
        for index, name in { '3_AC', '2_AB', '2_AC' } do
          local low = vec3(index % 2 * 64 - 9, index // 2 * 64 - 9, -99)
          terrain:set('patch', terrain:in_box('patch', low, low + vec3(82, 82, 200)), { zone = terrain:add_zone(name) })
        end
        terrain:set('edge', terrain:patch(6).edges, { no_smooth = true })
        ops.move(terrain, { delta = { 256, -384, 0 } })",
    );
    let folder = Folder::new();
    folder.save("zones/{zone}.zone", &terrain);
    (folder, terrain)
}

fn with_role(terrain: &Terrain, role: Role) -> usize {
    terrain.edges.iter().filter(|(_, edge)| edge.role() == role).count()
}

#[test]
fn zones_open_as_the_one_mesh_they_were_written_from() {
    let (folder, original) = four_zones();
    let opened = folder.open("zones");
    assert_eq!((opened.vertices.len(), opened.edges.len(), with_role(&opened, Role::Open)), (25, 40, 16));
    assert_eq!(opened.edges.iter().filter(|(_, edge)| edge.no_smooth).count(), 4);
    for patch in opened.patches.ids() {
        let middle = opened.shape().net(patch).point(0.5, 0.5);
        let twin = original
            .patches
            .ids()
            .find(|&twin| original.shape().net(twin).point(0.5, 0.5).distance(middle) < 0.003)
            .unwrap();
        assert_eq!(opened.paint(patch).unwrap().tiles, original.paint(twin).unwrap().tiles);
        assert_eq!(opened.patches[patch].style, original.patches[twin].style);
    }
}

#[test]
fn binds_of_both_kinds_survive() {
    for parts in [2, 4] {
        let (folder, terrain) = (Folder::new(), made(&format!("terrain = gate.sculpt(gate.bound({parts}))")));
        folder.save("5_AM.zone", &terrain);
        assert_eq!(folder.read("5_AM.zone")[..7], *b"\x05ZONE\x0c\x04");
        let opened = folder.open("5_AM.zone");
        assert_eq!((with_role(&opened, Role::Host), with_role(&opened, Role::Fine)), (1, parts));
        assert!(opened.patches.ids().all(|patch| {
            opened.shape().net(patch).point(0.0, 0.3).distance(terrain.shape().net(patch).point(0.0, 0.3))
                < 0.002
        }));
    }
}

#[test]
fn only_zones_that_were_edited_are_rewritten_also_after_a_save() {
    let (folder, _) = four_zones();
    folder.save(
        "a.drum",
        &scripted(
            &folder.open("zones"),
            "terrain:select('vertex', gate.vertex_at(terrain, 288, -352)) ops.noise(terrain)",
        ),
    );
    folder.save("out/{zone}.zone", &folder.open("a.drum"));
    for (name, same) in [("3_AB", false), ("3_AC", true), ("2_AB", true), ("2_AC", true)] {
        assert_eq!(
            folder.read(&format!("out/{name}.zone")) == folder.read(&format!("zones/{name}.zone")),
            same,
            "{name}"
        );
    }
}

#[test]
fn a_zone_opened_alone_still_meets_its_neighbours_after_many_edits() {
    let (folder, _) = four_zones();
    let border = |terrain: &Terrain| {
        terrain.shape().vertex(terrain.vertices.iter().find(|(_, vertex)| vertex.linked).unwrap().0)
    };
    let start = border(&folder.open("zones/3_AB.zone"));
    for context in ["", "--context zones"].repeat(3) {
        folder.succeed(&format!("op move zones/3_AB.zone --delta 0,0,9 --in-place {context}"));
    }
    folder.succeed("op extrude zones/3_AB.zone --select patch:1 --in-place");
    assert!(border(&folder.open("zones/3_AB.zone")).distance(start) < 1e-4);
    let opened = files::open(&[folder.path("zones")], &[]).unwrap();
    assert_eq!(
        (opened.problems, opened.terrain.patches.len(), with_role(&opened.terrain, Role::Open)),
        (vec![], 18, 18)
    );
}

#[test]
fn an_edit_that_would_renumber_a_linked_patch_names_the_zones_to_open() {
    let (folder, _) = four_zones();
    let edited = scripted(&folder.open("zones/3_AB.zone"), "terrain:remove(1)");
    assert_says(
        files::export(&edited, &folder.path("a.zone"), &Default::default()).unwrap_err(),
        "Open 2_AB and 3_AC with it",
    );
}

#[test]
fn zones_that_were_never_welded_join_by_position_and_stay_as_they_came_until_edited() {
    let folder = Folder::new();
    for (name, x) in [("2_AB", 0), ("2_AC", 64)] {
        folder.save(
            &format!("zones/{name}.zone"),
            &made(&format!(
                "ops.grid(terrain, {{ width = 2, depth = 2, origin = {{ {x}, 0, 0 }} }}) ops.noise(terrain)"
            )),
        );
    }
    let world = folder.open("zones");
    assert_eq!(with_role(&world, Role::Open), 12);
    folder.save("same/{zone}.zone", &world);
    assert_eq!(folder.read("same/2_AC.zone"), folder.read("zones/2_AC.zone"));
    folder.save("welded/{zone}.zone", &scripted(&world, "terrain:select('vertex', 1) ops.noise(terrain)"));
    assert_eq!(folder.open("welded/2_AC.zone").edges.iter().filter(|(_, edge)| edge.linked).count(), 2);
}

#[test]
fn a_neighbour_from_another_version_of_the_world_is_an_error_of_check() {
    let (folder, _) = four_zones();
    folder.succeed("op move zones --delta 0,0,3 -o moved/{zone}.zone");
    folder.write("zones/2_AC.zone", folder.read("moved/2_AC.zone"));
    let ran = folder.run("check zones");
    assert_eq!(ran.code, 1);
    assert_says(ran.out, "gapes by 3.00");
    folder.succeed("check zones --each");
}

#[test]
fn a_zone_is_not_written_under_another_cell_s_name_or_too_coarsely_for_its_neighbours() {
    let (folder, _) = four_zones();
    folder.fail("convert zones/3_AB.zone -o zones/3_AC.zone", 1, "this is zone 3_AB");
    folder.fail("op move zones/3_AB.zone --delta 0,0,20000 -o a.zone", 1, "too large to meet its neighbours");
}

#[test]
fn a_damaged_zone_is_refused_or_valid() {
    let folder = Folder::new();
    folder.save("a.zone", &made("terrain = gate.bound(4) terrain:set('patch', terrain:all('patch'), { order_s = 2, order_t = 2 })"));
    let good = folder.read("a.zone");
    (5..good.len())
        .for_each(|length| assert_says(Incoming::read(&good[..length], "a").err().unwrap(), "cut off"));
    let (mut random, mut refused) = (fastrand::Rng::with_seed(2), 0);
    for _ in 0..5000 {
        let (mut bytes, mut terrain) = (good.clone(), Terrain::default());
        let at =
            good.len() - 1 - if random.bool() { random.usize(..400) } else { random.usize(..good.len()) };
        bytes[at] = if random.bool() { random.u8(..12) } else { random.u8(..) };
        if Incoming::read(&bytes, "a")
            .is_ok_and(|zone| drumlin::formats::nel::import(vec![zone], &mut terrain).is_ok())
        {
            assert_eq!(drumlin::formats::nel::export(&terrain, Some("a")).unwrap()[0].bytes, bytes);
        } else {
            refused += 1;
        }
    }
    assert!(refused > 500);
}
