//! Binary glTF, Y up, with a node for each mesh.

use glam::{DVec3, Vec3};
use serde_json::{Value, json};

use super::FormatError;
use crate::bounds::Bounds;
use crate::mesh::{Mesh, y_up};
use crate::refuse;

const FLOAT: u32 = 5126;
const UNSIGNED_INT: u32 = 5125;
const VERTEX_BUFFER: u32 = 34962;
const INDEX_BUFFER: u32 = 34963;

/// What a world's nodes are placed at, so that f32 positions stay accurate far from the origin.
/// It is zero for a world within 4 km of it.
pub fn origin(meshes: &[Mesh]) -> DVec3 {
    const STEP: f64 = 8192.0;
    let bounds = Bounds::around(meshes.iter().flat_map(|mesh| mesh.points.iter().copied()));
    (bounds.center() / STEP).round() * STEP
}

pub fn write(meshes: &[Mesh], origin: DVec3) -> Result<Vec<u8>, FormatError> {
    let mut buffer = Buffer::default();
    let (mut nodes, mut entries) = (Vec::new(), Vec::new());
    for mesh in meshes {
        let position = |point: u32| y_up((mesh.points[point as usize] - origin).as_vec3().to_array());
        let positions: Vec<[f32; 3]> = mesh.corners.iter().map(|corner| position(corner.point)).collect();
        let normals: Vec<[f32; 3]> =
            mesh.corners.iter().map(|corner| y_up(corner.normal.to_array())).collect();
        let extreme = |pick: fn(Vec3, Vec3) -> Vec3| {
            positions.iter().copied().map(Vec3::from).reduce(pick).map(|point| point.as_dvec3().to_array())
        };
        let range = json!({ "componentType": FLOAT, "type": "VEC3", "min": extreme(Vec3::min), "max": extreme(Vec3::max) });
        let primitive = json!({
            "attributes": {
                "POSITION": buffer.add(&positions, VERTEX_BUFFER, range),
                "NORMAL": buffer.add(&normals, VERTEX_BUFFER, json!({ "componentType": FLOAT, "type": "VEC3" })),
            },
            "indices": buffer.add(mesh.triangles.as_flattened(), INDEX_BUFFER, json!({ "componentType": UNSIGNED_INT, "type": "SCALAR" })),
            "material": 0,
        });
        let mut node = json!({ "name": mesh.name, "mesh": entries.len() });
        if origin != DVec3::ZERO {
            node["translation"] = json!(y_up(origin.to_array()));
        }
        nodes.push(node);
        entries.push(json!({ "name": mesh.name, "primitives": [primitive] }));
    }
    let document = json!({
        "asset": { "version": "2.0", "generator": "Drumlin" },
        "scene": 0,
        "scenes": [{ "nodes": (0..nodes.len()).collect::<Vec<_>>() }],
        "nodes": nodes,
        "meshes": entries,
        // With no material, viewers draw the ground as metal.
        "materials": [{ "name": "Ground", "pbrMetallicRoughness": { "baseColorFactor": [0.6, 0.6, 0.6, 1.0], "metallicFactor": 0.0 } }],
        "accessors": buffer.accessors,
        "bufferViews": buffer.views,
        "buffers": [{ "byteLength": buffer.bytes.len() }],
    });
    frame(document.to_string().into_bytes(), &buffer.bytes)
}

#[derive(Default)]
struct Buffer {
    bytes: Vec<u8>,
    views: Vec<Value>,
    accessors: Vec<Value>,
}

impl Buffer {
    /// Completes `accessor` and returns its index.
    fn add<T: bytemuck::Pod>(&mut self, items: &[T], target: u32, mut accessor: Value) -> usize {
        let index = self.views.len();
        self.views.push(json!({ "buffer": 0, "byteOffset": self.bytes.len(), "byteLength": size_of_val(items), "target": target }));
        self.bytes.extend_from_slice(bytemuck::cast_slice(items));
        accessor["bufferView"] = index.into();
        accessor["count"] = items.len().into();
        self.accessors.push(accessor);
        index
    }
}

fn frame(mut json: Vec<u8>, binary: &[u8]) -> Result<Vec<u8>, FormatError> {
    json.resize(json.len().next_multiple_of(4), b' ');
    let Ok(total) = u32::try_from(28 + json.len() + binary.len()) else {
        refuse!("a .glb holds at most 4 GB: write a file for each zone, or ask for a larger tolerance");
    };
    let length = |chunk: &[u8]| (chunk.len() as u32).to_le_bytes();
    let parts: [&[u8]; 9] = [
        b"glTF",
        &2u32.to_le_bytes(),
        &total.to_le_bytes(),
        &length(&json),
        b"JSON",
        &json,
        &length(binary),
        b"BIN\0",
        binary,
    ];
    Ok(parts.concat())
}
