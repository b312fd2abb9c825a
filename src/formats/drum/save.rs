//! A terrain as the structs of the current format.

use std::collections::BTreeMap;
use std::path::Path;

use super::v1;
use crate::terrain::{
    Attribute, BankLink, Curve, Field, Id, Level, Object, Paint, Patch, PatchId, Source, Terrain, VertexType,
};

/// Becomes bytes only as it is written, so that a save holds no second copy of all paint.
pub struct PaintBytes<'a>(Option<&'a Paint>);

impl serde::Serialize for PaintBytes<'_> {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_bytes(&self.0.map(Paint::to_bytes).unwrap_or_default())
    }
}

pub fn stored(terrain: &Terrain) -> v1::File<'_, PaintBytes<'_>> {
    let Terrain { zones, vertices, edges, patches, attributes, .. } = terrain;
    let hosts = edges.iter().filter(|(_, edge)| !edge.fine_edges().is_empty());
    let named = Level::ALL.iter().flat_map(|&level| attributes.names(level).map(move |name| (level, name)));
    v1::File {
        last_ids: [zones.last_id(), vertices.last_id(), edges.last_id(), patches.last_id()],
        zones: zones
            .iter()
            .map(|(id, zone)| v1::Zone {
                id: id.number(),
                name: &zone.name,
                frozen: zone.frozen,
                source: zone.source.as_deref().map(source),
            })
            .collect(),
        vertices: vertices
            .iter()
            .map(|(id, vertex)| v1::Vertex {
                id: id.number(),
                kind: vertex_type(vertex.kind),
                linked: vertex.linked,
            })
            .collect(),
        edges: edges
            .iter()
            .map(|(id, edge)| v1::Edge {
                id: id.number(),
                ends: edge.ends().map(Id::number),
                no_smooth: edge.no_smooth,
                linked: edge.linked,
            })
            .collect(),
        patches: patches
            .iter()
            .map(|(id, row)| patch(id, row, terrain.paint(id).map(|paint| &**paint)))
            .collect(),
        binds: hosts
            .map(|(id, host)| (id.number(), host.fine_edges().iter().map(|edge| edge.number()).collect()))
            .collect(),
        base: field(&terrain.base),
        layers: terrain
            .layers()
            .iter()
            .map(|layer| v1::Layer {
                name: &layer.name,
                weight: layer.weight,
                muted: layer.muted,
                deltas: field(&layer.deltas),
            })
            .collect(),
        active_layer: terrain.active_layer.map(|index| index as u32),
        attributes: named
            .map(|(level, name)| v1::Attribute {
                level: level.name(),
                name,
                values: attributes
                    .values(level, name)
                    .map(|(number, attribute)| (number, value(attribute)))
                    .collect(),
            })
            .collect(),
        curves: terrain.curves().iter().map(|stored| curve(stored)).collect(),
        bank: match &terrain.bank {
            BankLink::BuiltIn => v1::Bank::BuiltIn,
            BankLink::Unknown => v1::Bank::Unknown,
            BankLink::File(file) => v1::Bank::File(parts(&file.path), file.sets.clone()),
        },
        objects: terrain.objects().iter().map(|stored| object(stored)).collect(),
    }
}

fn parts(path: &Path) -> Vec<String> {
    path.iter().map(|part| part.to_string_lossy().into_owned()).collect()
}

fn data(data: &BTreeMap<String, Attribute>) -> Vec<(&str, v1::Value<'_>)> {
    data.iter().map(|(key, attribute)| (key.as_str(), value(attribute))).collect()
}

fn object(object: &Object) -> v1::Object<'_> {
    v1::Object {
        name: &object.name,
        kind: &object.kind,
        position: object.position.into(),
        mesh: object.mesh.as_ref().map(|mesh| parts(&mesh.path)),
        data: data(&object.data),
    }
}

fn curve(curve: &Curve) -> v1::Curve<'_> {
    v1::Curve {
        name: &curve.name,
        points: curve
            .points
            .iter()
            .map(|point| (point.position.into(), point.width, point.grounded))
            .collect(),
        data: data(&curve.data),
    }
}

fn source(source: &Source) -> v1::Source<'_> {
    let patches = source.patches.iter().map(|patch| v1::SourcePatch {
        id: patch.id.number(),
        vertices: patch.vertices.map(Id::number),
        edges: patch.edges.map(Id::number),
        net: patch.net.0.map(|row| row.map(Into::into)),
    });
    v1::Source {
        file_id: source.file_id,
        compressed_bytes: &source.compressed_bytes,
        links_checksum: source.links_checksum,
        patches: patches.collect(),
    }
}

fn vertex_type(kind: VertexType) -> v1::VertexType {
    match kind {
        VertexType::Corner => v1::VertexType::Corner,
        VertexType::Coplanar => v1::VertexType::Coplanar,
        VertexType::Super => v1::VertexType::Super,
    }
}

fn patch<'a>(id: PatchId, patch: &Patch, paint: Option<&'a Paint>) -> v1::Patch<PaintBytes<'a>> {
    v1::Patch {
        id: id.number(),
        zone: patch.zone().number(),
        edges: patch.edges().map(Id::number),
        manual: patch.style.manual,
        orders: patch.style.orders,
        noise_rotation: patch.style.noise_rotation,
        smoothing_groups: patch.style.smoothing_groups,
        paint: PaintBytes(paint),
    }
}

fn field(field: &Field) -> v1::Field {
    field.entries().into_iter().map(|(control, value)| (control.number(), value.into())).collect()
}

fn value(attribute: &Attribute) -> v1::Value<'_> {
    match attribute {
        Attribute::Toggle(toggle) => v1::Value::Toggle(*toggle),
        Attribute::Number(number) => v1::Value::Number(*number),
        Attribute::Vector(vector) => v1::Value::Vector(vector.to_array()),
        Attribute::Text(text) => v1::Value::Text(text),
        Attribute::Sheet(sheet) => v1::Value::Sheet(sheet.orders(), sheet.values().to_vec()),
    }
}
