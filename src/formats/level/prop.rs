//! A mesh from a file, to be placed many times. One from a glTF keeps its own materials and textures.

use glam::{DAffine3, DVec3};
use serde_json::{Value, json};

use super::FormatError;
use super::glb::File;
use crate::formats::meshes::{self, Beside, Source};
use crate::mesh::{Material, Mesh};
use crate::refuse;

pub struct Prop {
    /// Its triangles alone, in the file's axes.
    pub(super) plain: Mesh,
    gltf: Option<Source>,
}

/// The lists of a glTF that are copied. Each with the keys, at any depth in an entry, that hold an index, and
/// the list that this is into.
const LISTS: [(&str, &[(&str, &str)]); 7] = [
    ("bufferViews", &[]),
    ("accessors", &[("bufferView", "bufferViews")]),
    ("images", &[("bufferView", "bufferViews")]),
    ("samplers", &[]),
    ("textures", &[("source", "images"), ("sampler", "samplers")]),
    ("materials", &[("index", "textures")]),
    (
        "meshes",
        &[
            ("indices", "accessors"),
            ("attributes", "accessors"),
            ("targets", "accessors"),
            ("material", "materials"),
        ],
    ),
];

impl Prop {
    /// `color` is for a format that brings no materials.
    pub fn read(
        name: &str,
        bytes: &[u8],
        extension: &str,
        beside: Beside,
        color: [f32; 4],
    ) -> Result<Self, FormatError> {
        let soup = meshes::read(bytes, extension, beside)?;
        let targets = crate::mesh::weld::weld(soup.as_flattened(), 0.0);
        let material = Material { name: format!("{name} prop"), color, texture: None, is_two_sided: true };
        let (mut points, mut numbers) = (Vec::<DVec3>::new(), Vec::new());
        for (index, (&point, &target)) in soup.as_flattened().iter().zip(&targets).enumerate() {
            points.extend((index == target as usize).then_some(point));
            numbers.push(if index == target as usize {
                points.len() as u32 - 1
            } else {
                numbers[target as usize]
            });
        }
        let is_gltf = ["glb", "gltf"].iter().any(|known| extension.eq_ignore_ascii_case(known));
        let gltf = is_gltf.then(|| meshes::source(bytes, beside)).transpose()?;
        gltf.iter().try_for_each(check)?;
        Ok(Self { plain: Mesh::faceted(name, points, numbers.as_chunks().0, Some(material)), gltf })
    }

    /// Tells one version of its files from another.
    pub fn checksum(&self) -> u32 {
        let mut hasher = crc32fast::Hasher::new();
        hasher.update(bytemuck::cast_slice(&self.plain.points));
        if let Some(source) = &self.gltf {
            hasher.update(source.json.to_string().as_bytes());
            source.buffers.iter().chain(source.images.values()).for_each(|bytes| hasher.update(bytes));
        }
        hasher.finalize()
    }

    /// Returns its meshes in that file, each with its place in the prop.
    pub(super) fn store(&self, file: &mut File) -> Vec<(usize, DAffine3)> {
        let Some(source) = &self.gltf else {
            let own = |object| {
                (
                    file.mesh(&self.plain.objects[0], &self.plain, object, |point| point.as_vec3().into()),
                    DAffine3::IDENTITY,
                )
            };
            return self.plain.split().into_iter().map(own).collect();
        };
        let starts: Vec<usize> = source.buffers.iter().map(|buffer| file.store(buffer.clone())).collect();
        let images: Vec<_> = source
            .images
            .iter()
            .map(|(&index, bytes)| (index, bytes.starts_with(b"\x89PNG"), file.view(bytes.clone(), None)))
            .collect();
        let firsts = LISTS.map(|(list, _)| (list, file.lists.get(list).map_or(0, Vec::len)));
        let first = |list: &str| firsts.iter().find(|own| own.0 == list).map_or(0, |own| own.1);
        for (list, keys) in LISTS {
            for (index, mut entry) in source.json[list]
                .as_array()
                .into_iter()
                .flatten()
                .filter(|entry| entry.is_object())
                .cloned()
                .enumerate()
            {
                for &(key, target) in keys {
                    let by = first(target) as u64;
                    visit_indices(&mut entry, key, false, &mut |index| {
                        *index = (index.as_u64().unwrap_or_default() + by).into()
                    });
                }
                if list == "bufferViews" {
                    let start = entry["buffer"]
                        .as_u64()
                        .and_then(|buffer| starts.get(buffer as usize))
                        .map_or(0, |&start| start as u64);
                    (entry["buffer"], entry["byteOffset"]) =
                        (0.into(), start.saturating_add(entry["byteOffset"].as_u64().unwrap_or(0)).into());
                } else if let Some(&(_, is_png, view)) =
                    images.iter().find(|own| list == "images" && own.0 == index)
                {
                    entry = json!({ "bufferView": view, "mimeType": if is_png { "image/png" } else { "image/jpeg" } });
                }
                file.add(list, entry);
            }
        }
        for names in ["extensionsUsed", "extensionsRequired"] {
            source.json[names]
                .as_array()
                .into_iter()
                .flatten()
                .for_each(|name| _ = file.add(names, name.clone()));
        }
        source.meshes.iter().map(|&(mesh, place)| (first("meshes") + mesh, place)).collect()
    }
}

/// What is copied must mean the same in another file.
fn check(source: &Source) -> Result<(), FormatError> {
    let length = |list: &str| source.json[list].as_array().map_or(0, Vec::len) as u64;
    for (list, &(key, target)) in
        LISTS.iter().flat_map(|(list, keys)| keys.iter().map(move |key| (list, key)))
    {
        let mut is_sound = source.json[list].as_array().into_iter().flatten().all(Value::is_object);
        visit_indices(&mut source.json[list].clone(), key, false, &mut |index| {
            is_sound &= index.as_u64().is_some_and(|index| index < length(target))
        });
        if !is_sound {
            refuse!("one of its {list} names one of its {target} that is not there");
        }
    }
    for (mesh, place) in &source.meshes {
        let (scale, rotation, translation) = place.to_scale_rotation_translation();
        if !DAffine3::from_scale_rotation_translation(scale, rotation, translation)
            .abs_diff_eq(*place, 1e-3 * scale.abs().max_element())
        {
            refuse!(
                "a node flattens or shears meshes[{mesh}], which an instance cannot: apply its transform, and export it again"
            );
        }
    }
    Ok(())
}

/// Every number that is under a key, at any depth.
fn visit_indices(
    value: &mut Value,
    key: &str,
    is_under: bool,
    visit: &mut impl FnMut(&mut serde_json::Number),
) {
    match value {
        Value::Number(index) if is_under => visit(index),
        Value::Array(items) => items.iter_mut().for_each(|item| visit_indices(item, key, is_under, visit)),
        Value::Object(members) => {
            let inner = members.iter_mut().filter(|(name, _)| *name != "extras");
            inner.for_each(|(name, item)| visit_indices(item, key, is_under || name == key, visit))
        }
        _ => {}
    }
}
