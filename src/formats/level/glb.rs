//! Binary glTF, Y up.

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::{DAffine3, DMat3, DVec3, Vec3};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use rayon::prelude::*;
use serde_json::{Value, json};

use super::{FormatError, Level, Placed};
use crate::mesh::{Corner, Material, Mesh, Object, Primitive, y_up};
use crate::refuse;

const UNSIGNED_SHORT: u32 = 5123;
const UNSIGNED_INT: u32 = 5125;
const FLOAT: u32 = 5126;
const VERTICES: Option<u32> = Some(34962);
const INDICES: Option<u32> = Some(34963);
const CLAMP: u32 = 33071;
const INSTANCING: &str = "EXT_mesh_gpu_instancing";
const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'_').remove(b'-');
/// To a metre.
const SNAP: f64 = 8192.0;

#[derive(Default)]
pub(super) struct File {
    /// By the name that the document has for each.
    pub lists: BTreeMap<&'static str, Vec<Value>>,
    /// Each starts on a multiple of four bytes.
    blocks: Vec<Box<dyn Bytes>>,
    length: usize,
    materials: super::Materials,
    /// Of each of those in the file, which props add theirs to.
    material_numbers: Vec<usize>,
    textures: BTreeMap<String, usize>,
}

trait Bytes {
    fn bytes(&self) -> &[u8];
}

impl<T: bytemuck::Pod> Bytes for Vec<T> {
    fn bytes(&self) -> &[u8] {
        bytemuck::cast_slice(self)
    }
}

pub fn write(level: &Level) -> Result<Vec<u8>, FormatError> {
    let (mut file, mut roots) = (File::default(), Vec::new());
    let at = |point: DVec3| y_up((point + 0.0).to_array());
    for part in &level.parts {
        for object in part.mesh.split() {
            let name = [&part.prefix, object.name, &part.suffix].concat();
            let mesh = file.mesh(&name, &part.mesh, object, |point| {
                let point = if level.is_snapped { (point * SNAP).round() / SNAP } else { point };
                y_up((point - level.origin).as_vec3().to_array())
            });
            let mut node = json!({ "name": name, "mesh": mesh, "translation": at(level.origin) });
            if part.extras.is_object() {
                node["extras"] = part.extras.clone();
            }
            roots.push(file.add("nodes", node));
        }
    }
    let mut stored = Vec::new();
    let props: Vec<usize> = level
        .props
        .iter()
        .filter(|own| !own.places.is_empty())
        .flat_map(|own| file.props(level, own, &mut stored))
        .collect();
    if !props.is_empty() {
        roots.push(file.add(
            "nodes",
            json!({ "name": level.props_name, "translation": at(level.origin), "children": props }),
        ));
    }
    for (name, point) in &level.markers {
        roots.push(
            file.add(
                "nodes",
                json!({ "name": name, "translation": at(*point), "extras": { "marker": true } }),
            ),
        );
    }
    file.add("scenes", if roots.is_empty() { json!({}) } else { json!({ "nodes": roots }) });
    file.finish()
}

impl File {
    /// Returns its index.
    pub fn add(&mut self, list: &'static str, entry: Value) -> usize {
        let list = self.lists.entry(list).or_default();
        list.push(entry);
        list.len() - 1
    }

    /// Returns where they start.
    pub fn store<T: bytemuck::Pod>(&mut self, items: Vec<T>) -> usize {
        let start = self.length;
        self.length += size_of_val(items.as_slice()).next_multiple_of(4);
        self.blocks.push(Box::new(items));
        start
    }

    pub fn view<T: bytemuck::Pod>(&mut self, items: Vec<T>, target: Option<u32>) -> usize {
        let mut view = json!({ "buffer": 0, "byteLength": size_of_val(items.as_slice()), "byteOffset": self.store(items) });
        target.into_iter().for_each(|target| view["target"] = target.into());
        self.add("bufferViews", view)
    }

    fn floats<const N: usize>(&mut self, items: Vec<[f32; N]>, target: Option<u32>) -> usize
    where
        [f32; N]: bytemuck::Pod,
    {
        let accessor = json!({ "componentType": FLOAT, "type": format!("VEC{N}"), "count": items.len(), "bufferView": self.view(items, target) });
        self.add("accessors", accessor)
    }

    pub fn mesh(
        &mut self,
        name: &str,
        mesh: &Mesh,
        object: Object,
        place: impl Fn(DVec3) -> [f32; 3] + Sync,
    ) -> usize {
        let primitives: Vec<Value> =
            object.primitives.into_iter().map(|own| self.primitive(mesh, own, &place)).collect();
        self.add("meshes", json!({ "name": name, "primitives": primitives }))
    }

    fn primitive(
        &mut self,
        mesh: &Mesh,
        own: Primitive,
        place: &(impl Fn(DVec3) -> [f32; 3] + Sync),
    ) -> Value {
        fn each<T: Send>(mesh: &Mesh, vertices: &[u32], value: impl Fn(&Corner) -> T + Sync) -> Vec<T> {
            vertices
                .par_iter()
                .with_min_len(8192)
                .map(|&corner| value(&mesh.corners[corner as usize]))
                .collect()
        }
        let (layers, vertices) = (mesh.layers, own.vertices.as_slice());
        let positions = each(mesh, vertices, |corner| place(mesh.points[corner.point as usize]));
        let (low, high) = positions
            .iter()
            .fold((Vec3::MAX, Vec3::MIN), |(low, high), &at| (low.min(at.into()), high.max(at.into())));
        let mut attributes = json!({ "POSITION": self.floats(positions, VERTICES) });
        if let Some(accessor) = self.lists.get_mut("accessors").and_then(|all| all.last_mut()) {
            (accessor["min"], accessor["max"]) =
                (json!(low.as_dvec3().to_array()), json!(high.as_dvec3().to_array()));
        }
        if layers.normals {
            attributes["NORMAL"] = self
                .floats(each(mesh, vertices, |corner| y_up(corner.values.normal.to_array())), VERTICES)
                .into();
        }
        // Sets of UVs can have no gap, and weights start at the third.
        let sets = if layers.weights > 0 {
            2 + layers.weights.div_ceil(2)
        } else if layers.lightmap {
            2
        } else {
            usize::from(layers.uv)
        };
        for set in 0..sets {
            let pair = |corner: &Corner| match set {
                1 if layers.lightmap => corner.values.lightmap.to_array(),
                0 | 1 => corner.values.uv.to_array(),
                _ => [0, 1].map(|own| f32::from(corner.values.weights[2 * (set - 2) + own]) / 255.0),
            };
            attributes[format!("TEXCOORD_{set}")] = match set {
                1 if !layers.lightmap => attributes["TEXCOORD_0"].clone(),
                _ => self.floats(each(mesh, vertices, pair), VERTICES).into(),
            };
        }
        for set in 0..layers.colors {
            attributes[format!("COLOR_{set}")] =
                self.floats(each(mesh, vertices, |corner| corner.values.colors[set]), VERTICES).into();
        }
        let count = own.indices.len();
        let (kind, view) = match u16::try_from(vertices.len()) {
            Ok(_) => (
                UNSIGNED_SHORT,
                self.view(own.indices.into_iter().map(|index| index as u16).collect(), INDICES),
            ),
            Err(_) => (UNSIGNED_INT, self.view(own.indices, INDICES)),
        };
        let indices = self.add(
            "accessors",
            json!({ "componentType": kind, "type": "SCALAR", "count": count, "bufferView": view }),
        );
        let mut primitive = json!({ "attributes": attributes, "indices": indices });
        own.material.into_iter().for_each(|material| primitive["material"] = self.material(material).into());
        primitive
    }

    fn material(&mut self, material: &Material) -> usize {
        let (at, name) = self.materials.add(material, str::to_owned);
        let name = name.to_owned();
        if let Some(&known) = self.material_numbers.get(at) {
            return known;
        }
        // By default a material is metal.
        let mut surface = json!({ "baseColorFactor": material.color, "metallicFactor": 0.0 });
        if let Some(texture) = &material.texture {
            let index = self.textures.get(&texture.file).copied().unwrap_or_else(|| {
                let (image, sampler) = match &texture.bytes {
                    Some(bytes) => (json!({ "name": texture.file.trim_end_matches(".jpg"), "mimeType": "image/jpeg", "bufferView": self.view(bytes.to_vec(), None) }), json!({ "wrapS": CLAMP, "wrapT": CLAMP })),
                    None => (json!({ "uri": utf8_percent_encode(&texture.file, ESCAPED).to_string() }), json!({})),
};
                let entry = json!({ "source": self.add("images", image), "sampler": self.add("samplers", sampler) });
                self.add("textures", entry)
            });
            self.textures.insert(texture.file.clone(), index);
            surface["baseColorTexture"] = json!({ "index": index });
        }
        let mode = if material.color[3] < 1.0 { "BLEND" } else { "OPAQUE" };
        let index = self.add("materials", json!({ "name": name, "pbrMetallicRoughness": surface, "alphaMode": mode, "doubleSided": material.is_two_sided }));
        self.material_numbers.push(index);
        index
    }

    /// Returns their nodes. `stored` has the meshes of the props that are in the file already.
    fn props(
        &mut self,
        level: &Level,
        placed: &Placed,
        stored: &mut Vec<(*const super::Prop, Vec<(usize, DAffine3)>)>,
    ) -> Vec<usize> {
        let known = stored.iter().position(|own| own.0 == Arc::as_ptr(&placed.prop)).unwrap_or_else(|| {
            stored.push((Arc::as_ptr(&placed.prop), placed.prop.store(self)));
            stored.len() - 1
        });
        let into_file = DAffine3::from_mat3(DMat3::from_cols(DVec3::X, DVec3::NEG_Z, DVec3::Y))
            * DAffine3::from_translation(-level.origin);
        let mut nodes = Vec::new();
        for &(mesh, inside) in &stored[known].1 {
            let poses = placed.places.iter().map(|&place| {
                let (scale, rotation, translation) =
                    (into_file * place * inside).to_scale_rotation_translation();
                (
                    translation.as_vec3().to_array(),
                    rotation.normalize().as_quat().to_array(),
                    scale.as_vec3().to_array(),
                )
            });
            if level.is_instanced {
                let (translations, rotations, scales): (Vec<_>, Vec<_>, Vec<_>) = poses.collect();
                let attributes = json!({ "TRANSLATION": self.floats(translations, None), "ROTATION": self.floats(rotations, None), "SCALE": self.floats(scales, None) });
                nodes.push(self.add("nodes", json!({ "name": placed.name, "mesh": mesh, "extensions": { INSTANCING: { "attributes": attributes } } })));
                self.add("extensionsUsed", INSTANCING.into());
                continue;
            }
            for (translation, rotation, scale) in poses {
                let name = format!("{}_{}", placed.name, nodes.len() + 1);
                nodes.push(self.add("nodes", json!({ "name": name, "mesh": mesh, "translation": translation, "rotation": rotation, "scale": scale })));
            }
        }
        nodes
    }

    fn finish(mut self) -> Result<Vec<u8>, FormatError> {
        for names in ["extensionsUsed", "extensionsRequired"] {
            let list = self.lists.entry(names).or_default();
            list.sort_by_key(Value::to_string);
            list.dedup();
        }
        self.lists.insert(
            "buffers",
            Vec::from_iter((self.length > 0).then(|| json!({ "byteLength": self.length }))),
        );
        let mut document = json!({ "asset": { "version": "2.0", "generator": "Drumlin" }, "scene": 0 });
        self.lists
            .into_iter()
            .filter(|(_, list)| !list.is_empty())
            .for_each(|(name, list)| document[name] = list.into());
        let mut json = document.to_string().into_bytes();
        json.resize(json.len().next_multiple_of(4), b' ');
        let Ok(total) = u32::try_from(20 + json.len() + if self.length > 0 { 8 + self.length } else { 0 })
        else {
            refuse!("a .glb holds at most 4 GB: bake in chunks, or ask for a larger tolerance");
        };
        let mut out = Vec::with_capacity(total as usize);
        out.extend(
            [*b"glTF", 2u32.to_le_bytes(), total.to_le_bytes(), (json.len() as u32).to_le_bytes(), *b"JSON"]
                .as_flattened(),
        );
        out.extend(json);
        out.extend(
            [(self.length as u32).to_le_bytes(), *b"BIN\0"].as_flattened().iter().filter(|_| self.length > 0),
        );
        for block in self.blocks {
            out.extend_from_slice(block.bytes());
            out.resize(out.len().next_multiple_of(4), 0);
        }
        Ok(out)
    }
}
