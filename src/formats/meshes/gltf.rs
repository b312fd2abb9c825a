//! glTF and GLB: the triangles of a scene, each where its nodes put it.

use std::borrow::Cow;

use base64::Engine;
use glam::{DMat4, DVec3, Mat4, Vec3};
use gltf::accessor::{DataType, Dimensions};
use gltf::mesh::{Mode, Semantic};
use gltf::{Gltf, Primitive};

use super::{Beside, FormatError, Triangle, check_count, is_sound};
use crate::refuse;

const MAX_NODES: usize = 1_000_000;

/// A file whole, to be copied into another.
pub struct Source {
    pub json: serde_json::Value,
    pub buffers: Vec<Vec<u8>>,
    /// By index, those that are not in a buffer.
    pub images: std::collections::BTreeMap<usize, Vec<u8>>,
    /// By index, each where its nodes put it.
    pub meshes: Vec<(usize, glam::DAffine3)>,
}

pub fn source(bytes: &[u8], beside: Beside) -> Result<Source, FormatError> {
    let file = parse(bytes)?;
    let text = gltf::Glb::from_slice(bytes).map_or(bytes.into(), |glb| glb.json);
    let json = crate::formats::data::read_json(&crate::formats::text(&text))?;
    let uris = json["images"]
        .as_array()
        .into_iter()
        .flatten()
        .enumerate()
        .filter_map(|(index, image)| Some((index, image["uri"].as_str()?)));
    let images =
        uris.map(|(index, uri)| Ok((index, fetch(uri, beside)?))).collect::<Result<_, FormatError>>()?;
    let meshes = placed(&file)?
        .into_iter()
        .filter(|own| own.1.index() == 0)
        .map(|(mesh, _, place)| (mesh, glam::DAffine3::from_mat4(place)))
        .collect();
    Ok(Source {
        buffers: buffers(&file, beside)?.into_iter().map(Cow::into_owned).collect(),
        json,
        images,
        meshes,
    })
}

fn fetch(uri: &str, beside: Beside) -> Result<Vec<u8>, FormatError> {
    match uri.strip_prefix("data:").and_then(|rest| rest.split_once(";base64,")) {
        Some((_, data)) => base64::engine::general_purpose::STANDARD
            .decode(data)
            .map_err(|error| FormatError(format!("its embedded data is damaged: {error}"))),
        None => beside(&percent_encoding::percent_decode_str(uri).decode_utf8_lossy()),
    }
}

fn buffers<'a>(file: &'a Gltf, beside: Beside) -> Result<Vec<Cow<'a, [u8]>>, FormatError> {
    let buffer = |buffer: gltf::Buffer| match buffer.source() {
        gltf::buffer::Source::Bin => Ok(Cow::from(file.blob.as_deref().unwrap_or_default())),
        gltf::buffer::Source::Uri(uri) => fetch(uri, beside).map(Cow::from),
    };
    file.buffers().map(buffer).collect()
}

/// Each primitive of the scene, with the index of its mesh and its place.
fn placed(file: &Gltf) -> Result<Vec<(usize, Primitive<'_>, DMat4)>, FormatError> {
    let roots = file.default_scene().or(file.scenes().next()).into_iter().flat_map(|scene| scene.nodes());
    let mut waiting: Vec<_> = roots.map(|node| (node, DMat4::IDENTITY)).collect();
    let (mut placed, mut visited, mut count) = (Vec::new(), 0, 0usize);
    while let Some((node, outer)) = waiting.pop() {
        let transform = outer * Mat4::from_cols_array_2d(&node.transform().matrix()).as_dmat4();
        waiting.extend(node.children().map(|child| (child, transform)));
        visited += 1 + node.children().len() + node.mesh().map_or(0, |mesh| mesh.primitives().len());
        if visited > 4 * MAX_NODES {
            refuse!(
                "nodes[{}] holds itself, or there are over {MAX_NODES} nodes, which is the limit",
                node.index()
            );
        }
        for (mesh, primitive) in
            node.mesh().iter().flat_map(|mesh| mesh.primitives().map(|own| (mesh.index(), own)))
        {
            let corners = primitive
                .indices()
                .or(primitive.get(&Semantic::Positions))
                .map_or(0, |accessor| accessor.count());
            count =
                count.saturating_add(if primitive.mode() == Mode::Triangles { corners / 3 } else { corners });
            check_count(count)?;
            placed.push((mesh, primitive, transform));
        }
    }
    Ok(placed)
}

pub fn read(bytes: &[u8], beside: Beside) -> Result<Vec<Triangle>, FormatError> {
    let file = parse(bytes)?;
    let (buffers, mut all) = (buffers(&file, beside)?, Vec::new());
    for (mesh, primitive, transform) in placed(&file)? {
        let fail =
            |cause: &str| FormatError(format!("meshes[{mesh}].primitives[{}]: {cause}", primitive.index()));
        let is_mirrored = transform.determinant() < 0.0;
        for [a, b, c] in triangles(&primitive, &buffers).map_err(fail)? {
            let corners = if is_mirrored { [a, c, b] } else { [a, b, c] }
                .map(|corner| transform.transform_point3(corner));
            all.push(
                Some(corners)
                    .filter(|all| all.iter().copied().all(is_sound))
                    .ok_or_else(|| fail("a corner is not a finite number within 1e12"))?,
            );
        }
    }
    Ok(all)
}

fn parse(bytes: &[u8]) -> Result<Gltf, FormatError> {
    let text;
    let bytes = match bytes.strip_prefix(b"glTF").map(|rest| rest.get(4..).and_then(<[u8]>::first_chunk)) {
        Some(Some(length)) if (20..=bytes.len()).contains(&(u32::from_le_bytes(*length) as usize)) => bytes,
        Some(_) => refuse!("the file is cut off at byte {}, or its header is damaged", bytes.len()),
        None => {
            text = crate::formats::text(bytes);
            if text.starts_with("glTF") {
                refuse!("it is a .glb that was saved as text, which has damaged it");
            }
            text.as_bytes()
        }
    };
    let damaged = |error: gltf::Error| FormatError(format!("it is damaged, or no glTF: {error}"));
    let Gltf { document, blob } = Gltf::from_slice_without_validation(bytes).map_err(damaged)?;
    let mut root = document.into_json();
    // What it asks of materials, textures and lights does not matter here.
    let is_of_shape = |name: &&String| {
        ["draco", "meshopt", "quantization", "instancing"].iter().any(|part| name.contains(part))
    };
    if let Some(name) = root.extensions_required.iter().find(is_of_shape) {
        refuse!("it needs {name}, which Drumlin does not read: export it without compression or instancing");
    }
    (root.extensions_required, root.materials, root.textures, root.images, root.animations) =
        Default::default();
    for (index, mesh) in root.meshes.iter_mut().enumerate() {
        mesh.primitives.iter_mut().for_each(|primitive| primitive.material = None);
        // The crate's own check would panic on this.
        if mesh
            .primitives
            .iter()
            .flat_map(|own| own.attributes.values())
            .any(|at| at.value() >= root.accessors.len())
        {
            refuse!("meshes[{index}] names an accessor that the file lacks");
        }
    }
    Ok(Gltf { document: gltf::Document::from_json(root).map_err(damaged)?, blob })
}

/// Points and lines have none.
fn triangles(primitive: &Primitive, buffers: &[Cow<[u8]>]) -> Result<Vec<Triangle>, &'static str> {
    const SHORT: &str = "its data is cut off or damaged";
    let is_sound = |accessor: gltf::Accessor, types: &[DataType], dimensions: Dimensions| {
        let fits = accessor.view().is_some_and(|view| {
            let (stride, buffer) =
                (view.stride().unwrap_or(accessor.size()), &buffers[view.buffer().index()]);
            let end = stride
                .checked_mul(accessor.count().wrapping_sub(1))
                .and_then(|last| last.checked_add(accessor.offset()));
            stride >= accessor.size()
                && view.offset().checked_add(view.length()).is_some_and(|end| end <= buffer.len())
                && end.is_some_and(|end| end.saturating_add(accessor.size()) <= view.length())
        });
        fits && accessor.sparse().is_none()
            && types.contains(&accessor.data_type())
            && accessor.dimensions() == dimensions
    };
    if !primitive
        .get(&Semantic::Positions)
        .is_some_and(|points| is_sound(points, &[DataType::F32], Dimensions::Vec3))
        || !primitive.indices().is_none_or(|indices| {
            is_sound(indices, &[DataType::U8, DataType::U16, DataType::U32], Dimensions::Scalar)
        })
    {
        return Err("its data is cut off, damaged or sparse");
    }
    let reader = primitive.reader(|buffer| Some(&buffers[buffer.index()]));
    let points: Vec<DVec3> =
        reader.read_positions().ok_or(SHORT)?.map(|point| Vec3::from(point).as_dvec3()).collect();
    let corners: Vec<DVec3> = match reader.read_indices() {
        Some(indices) => indices
            .into_u32()
            .map(|at| points.get(at as usize).copied())
            .collect::<Option<_>>()
            .ok_or(SHORT)?,
        None => points,
    };
    let threes = || corners.windows(3).enumerate();
    Ok(match primitive.mode() {
        Mode::Triangles => corners.as_chunks().0.to_vec(),
        Mode::TriangleStrip => threes().map(|(at, own)| [own[0], own[1 + at % 2], own[2 - at % 2]]).collect(),
        Mode::TriangleFan => threes().map(|(_, own)| [corners[0], own[1], own[2]]).collect(),
        _ => Vec::new(),
    })
}
