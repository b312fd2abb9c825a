//! Reference meshes: the files that people have, and a document's links to them.

use drumlin::files;
use drumlin::formats::{FormatError, meshes};
use drumlin::sort::Model;
use glam::{DVec3, dvec3};
use serde_json::json;

use crate::support::{Folder, assert_says};

type Triangles = Vec<[DVec3; 3]>;

/// From the origin to (1, 2, 3), moved along x.
pub fn cuboid(x: f64) -> Triangles {
    let corner = |bits: u8| dvec3(x + f64::from(bits & 1), f64::from(bits & 2), 0.75 * f64::from(bits & 4));
    let faces = [[0, 2, 3, 1], [4, 5, 7, 6], [0, 1, 5, 4], [2, 6, 7, 3], [0, 4, 6, 2], [1, 3, 7, 5]];
    faces.iter().flat_map(|&[a, b, c, d]| [[a, b, c], [a, c, d]]).map(|three| three.map(corner)).collect()
}

pub fn ascii(name: &str, triangles: &[[DVec3; 3]]) -> String {
    let facet = |corners: &[DVec3; 3]| {
        let corners = corners.map(|at| format!("   vertex {:e} {} {:+.3}\n", at.x, at.y, at.z)).concat();
        format!(" facet normal 0 0 0\n  outer loop\n{corners}  endloop\n endfacet\n")
    };
    format!("solid {name}\n{}endsolid {name}\n", triangles.iter().map(facet).collect::<String>())
}

fn floats(triangles: &[[DVec3; 3]]) -> Vec<u8> {
    triangles
        .as_flattened()
        .iter()
        .flat_map(|at| at.as_vec3().to_array())
        .flat_map(f32::to_le_bytes)
        .collect()
}

fn binary(header: &str, triangles: &[[DVec3; 3]]) -> Vec<u8> {
    let records = triangles.iter().flat_map(|&own| [vec![0; 12], floats(&[own]), vec![0; 2]].concat());
    format!("{header:80}").bytes().chain((triangles.len() as u32).to_le_bytes()).chain(records).collect()
}

fn read(bytes: impl AsRef<[u8]>, extension: &str) -> Result<Triangles, FormatError> {
    meshes::read(bytes.as_ref(), extension, &|name| Err(FormatError(format!("no {name}"))))
}

fn volume(triangles: &[[DVec3; 3]]) -> f64 {
    triangles.iter().map(|[a, b, c]| a.cross(*b).dot(*c) / 6.0).sum()
}

#[test]
fn an_stl_reads_the_same_however_it_was_saved() {
    let (clean, expected) = (ascii("box", &cuboid(0.0)), cuboid(0.0));
    let utf16: Vec<u8> =
        "\u{feff}".encode_utf16().chain(clean.encode_utf16()).flat_map(u16::to_le_bytes).collect();
    let latin: Vec<u8> =
        ascii("K?se", &expected).bytes().map(|byte| if byte == b'?' { 0xe4 } else { byte }).collect();
    let texts = [
        clean.to_uppercase(),
        clean.replace('\n', "\r\n"),
        clean.replace('\n', "\r"),
        clean.replace('\n', " "),
        clean.replace(' ', "\t").trim_end().to_owned(),
        format!("\u{feff}\n\n{clean}\x1a"),
        clean.replace("normal 0 0 0", "normal nan -1.#IND 0"),
        ascii("", &expected),
        ascii("Würfel 立方体 solid facet", &expected),
        ascii("a", &expected[..5]) + &ascii("b", &expected[5..]),
    ];
    let others = [
        utf16,
        latin,
        binary("", &expected),
        binary("solid box", &expected),
        [binary("solid", &expected), b"\r\n".to_vec()].concat(),
    ];
    for (index, bytes) in texts.map(String::into_bytes).into_iter().chain(others).enumerate() {
        assert_eq!(read(bytes, "STL").as_ref(), Ok(&expected), "variant {index}");
    }
}

#[test]
fn an_stl_that_is_cut_off_or_not_finite_names_its_place() {
    let (text, bytes) = (ascii("box", &cuboid(0.0)), binary("solid box", &cuboid(0.0)));
    for whole in [&text.as_bytes()[..text.rfind("endsolid").unwrap() + 8], &bytes] {
        for length in 0..whole.len() {
            let error = read(&whole[..length], "stl").unwrap_err().0;
            assert!(error.contains("byte") || error.contains("line"), "{length}: {error}");
        }
    }
    assert_says(read(&bytes[..300], "stl").unwrap_err(), "cut off at byte 300, in triangle 5 of 12");
    assert_says(
        read(text.lines().take(18).collect::<Vec<_>>().join("\n"), "stl").unwrap_err(),
        "cut off at line 18, after 2 triangles",
    );
    assert_says(read(text.replacen("+0.000", "inf", 1), "stl").unwrap_err(), "line 4: 'inf' is not a finite");
    assert_says(
        read(text.replacen("+0.000", "0,5", 1), "stl").unwrap_err(),
        "line 4: '0,5' has a decimal comma",
    );
    assert_says(
        read(binary("", &[cuboid(0.0)[0], [DVec3::NAN; 3]]), "stl").unwrap_err(),
        "triangle 2, at byte 134",
    );
    assert_says(
        read([&bytes[..80], &[0xff; 4], &bytes[84..]].concat(), "stl").unwrap_err(),
        "in triangle 13 of 4294967295",
    );
    assert_says(read("solid a\nendsolid a", "stl").unwrap_err(), "no triangles");
}

#[test]
fn an_obj_may_have_any_polygon_and_any_way_of_numbering() {
    let points = "v 0 0 0\nv 4 0 0 1 0 0\nv 4 4 0\nv 2 1 0 # a dent\nv 0 4 0\nvt 0 0\nvn 0 0 1\nusemtl a\\\n";
    for face in ["f 3 4 5 1 2", "f 3/1/1 4/1/1 5//1 1/1 2", "f -3 -2 -1 \\\n -5 -4", "\tf  3 4 5 1 2 \r\n"] {
        let triangles = read(format!("\u{feff}{points}{face}"), "obj").unwrap();
        let areas: Vec<f64> = triangles.iter().map(|[a, b, c]| (b - a).cross(c - a).z / 2.0).collect();
        assert!(
            areas.iter().all(|&area| area > 0.0) && areas.iter().sum::<f64>() == 10.0,
            "{face}: {areas:?}"
        );
    }
    for (last, cause) in [
        ("f 1 2 9", "there is no point 9"),
        ("f 1 2", "a face needs three"),
        ("v 1 2", "a point needs three"),
        ("f 1 0 2", "'0' is not"),
    ] {
        assert_says(read(format!("{points}{last}"), "obj").unwrap_err(), &format!("line 9: {cause}"));
    }
}

fn gltf(uri: &str) -> serde_json::Value {
    json!({
        "asset": { "version": "2.0" }, "scenes": [{ "nodes": [0] }], "extensionsRequired": ["KHR_texture_transform"],
        "nodes": [{ "translation": [10, 0, 0], "children": [1] }, { "mesh": 0, "scale": [-2, 1, 1] }],
        "meshes": [{ "primitives": [{ "attributes": { "POSITION": 0 } }] }],
        "accessors": [{ "bufferView": 0, "componentType": 5126, "count": 36, "type": "VEC3", "min": [0, 0, 0], "max": [1, 2, 3] }],
        "bufferViews": [{ "buffer": 0, "byteLength": 432 }], "buffers": [{ "byteLength": 432, "uri": uri }],
    })
}

#[test]
fn a_gltf_is_placed_by_its_nodes_and_damage_is_named() {
    use base64::Engine;
    let data = format!(
        "data:application/octet-stream;base64,{}",
        base64::engine::general_purpose::STANDARD.encode(floats(&cuboid(0.0)))
    );
    let triangles = read(format!("\u{feff}{}", gltf(&data)), "gltf").unwrap();
    assert_eq!((volume(&triangles).round(), Model::new(&triangles).bounds.min), (12.0, dvec3(8.0, 0.0, 0.0)));
    for (pointer, value, cause) in [
        ("/accessors/0/count", json!(39), "meshes[0].primitives[0]: its data is cut off"),
        ("/accessors/0/count", json!(0), "cut off"),
        ("/accessors/0/count", json!(4_000_000_000u64), "limit"),
        ("/accessors/0/type", json!("VEC2"), "damaged"),
        ("/bufferViews/0/byteLength", json!(500), "cut off"),
        ("/meshes/0/primitives/0/attributes/POSITION", json!(7), "meshes[0] names an accessor"),
        ("/nodes/0/children", json!([0]), "holds itself"),
        ("/nodes/0/children", json!([5]), "nodes[0].children[0]"),
        ("/extensionsRequired/0", json!("KHR_draco_mesh_compression"), "without compression"),
    ] {
        let mut file = gltf(&data);
        *file.pointer_mut(pointer).unwrap() = value;
        assert_says(read(file.to_string(), "gltf").unwrap_err(), cause);
    }
    let folder = Folder::new();
    folder.write("my box.bin", floats(&cuboid(0.0)));
    let open = |uri| {
        files::open_mesh(&folder.write("a.gltf", gltf(uri).to_string())).map(|mesh| {
            mesh.loaded.unwrap().shapes.iter().map(|(shape, _)| shape.triangles.len()).sum::<usize>()
        })
    };
    assert_eq!(open("my%20box.bin"), Ok(12));
    assert_says(open("/my box.bin").unwrap_err(), "not a path from its own folder");
}

#[test]
fn our_own_meshes_come_back_where_the_ground_is() {
    let folder = Folder::new();
    folder.write("make.lua", "ops.grid(terrain, { width = 2, depth = 1, origin = { 5, 7, 9 } }) files.save(terrain, 'a.glb') files.save(terrain, 'a.obj')");
    folder.succeed("run make.lua");
    folder.write(
        "check.lua",
        "local node = require('drumlin.objects').scene(terrain)
        require('drumlin.gate').near(require('drumlin.scene').reach(node, { { 1, 0, 0 }, { 0, 1, 0 }, { 0, 0, 1 } }), { 69, 39, 9 })",
    );
    ["a.glb", "a.obj"].iter().for_each(|file| _ = folder.succeed(&format!("run check.lua {file}")));
    let whole = folder.read("a.glb");
    (1..whole.len()).step_by(7).for_each(|length| assert!(read(&whole[..length], "glb").is_err()));
}

#[test]
fn convex_pieces_become_groups_and_no_triangle_is_lost() {
    let kinds = |model: Model| -> Vec<_> {
        model.shapes.iter().map(|(shape, is_convex)| (shape.triangles.len(), *is_convex)).collect()
    };
    let dent = |at: DVec3| if at == dvec3(6.0, 2.0, 3.0) { dvec3(5.5, 1.0, 1.6) } else { at };
    let dented: Triangles = cuboid(5.0).iter().map(|corners| corners.map(dent)).collect();
    assert_eq!(kinds(Model::new(&cuboid(0.0))), [(12, true)]);
    assert_eq!(
        kinds(Model::new(&[cuboid(0.0), dented, cuboid(9.0)].concat())),
        [(12, true), (12, true), (12, false)]
    );
}

#[test]
fn a_document_keeps_a_relative_link_and_survives_a_missing_mesh() {
    let folder = Folder::new();
    folder.write("old/meshes/box.stl", ascii("", &cuboid(0.0)));
    folder.succeed("op add_reference old/meshes/box.stl --scale 3 -o old/levels/a.drum");
    assert!(!String::from_utf8_lossy(&folder.read("old/levels/a.drum")).contains("old"));
    std::fs::rename(folder.path("old"), folder.path("new")).unwrap();
    let is_loaded = |file| folder.open(file).objects()[0].mesh.as_ref().unwrap().loaded.is_some();
    folder.succeed("convert new/levels/a.drum -o b.drum");
    assert!(is_loaded("new/levels/a.drum") && is_loaded("b.drum"));

    std::fs::rename(folder.path("new/meshes"), folder.path("away")).unwrap();
    assert_says(folder.succeed("convert b.drum -o c.drum").err, "box.stl");
    assert!(!is_loaded("c.drum") && folder.read("c.drum") == folder.read("b.drum"));
    folder.succeed("op add_reference c.drum --file away/box.stl --name box -o d.drum");
    assert!(
        is_loaded("d.drum")
            && folder.open("d.drum").objects()[0].data == folder.open("b.drum").objects()[0].data
    );
    assert_says(folder.run("diff b.drum d.drum").out, "object 'box' has another");

    folder.succeed("op grid -o grid.obj");
    folder.succeed("op grid grid.obj -o e.drum");
    folder.fail("convert e.drum -o grid.obj", 1, "it is a reference mesh of this terrain");
}

mod corpus {
    use super::*;

    #[test]
    #[ignore = "needs the corpus"]
    fn real_stl_files_have_their_known_counts() {
        for (name, counts, expected) in
            [("HalfDonut.stl", [288, 144], 2.34315), ("angle_block.STL", [704, 352], 1.14552)]
        {
            let triangles =
                read(std::fs::read(crate::corpus::corpus("stl").join(name)).unwrap(), "stl").unwrap();
            let [(shape, false)] = &Model::new(&triangles).shapes[..] else {
                panic!("{name} is one piece, and not convex")
            };
            assert_eq!([shape.triangles.len(), shape.points.len()], counts);
            assert!((volume(&triangles) - expected).abs() < 1e-5);
        }
    }
}
