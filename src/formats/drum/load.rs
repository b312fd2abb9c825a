//! Rebuilds a terrain from a file's structs, through the same checked steps as any edit.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::{FormatError, v1};
use crate::bezier::Net;
use crate::edit;
use crate::terrain::{
    Attribute, BankFile, BankLink, Control, Curve, CurvePoint, Element, Field, Id, Level, MeshFile, Object,
    Paint, PatchStyle, Sheet, Source, SourcePatch, Table, Terrain, VertexType,
};
use crate::{refuse, text};

pub fn load(file: v1::File<&[u8]>, terrain: &mut Terrain) -> Result<(), FormatError> {
    let before = terrain.clone();
    let ids = Ids {
        offsets: [
            terrain.zones.last_id(),
            terrain.vertices.last_id(),
            terrain.edges.last_id(),
            terrain.patches.last_id(),
        ],
        last: file.last_ids,
    };
    for zone in file.zones {
        ids.make_next(&mut terrain.zones, zone.id)?;
        let name =
            if before.zones.is_empty() { zone.name.to_owned() } else { terrain.free_zone_name(zone.name) };
        let id = terrain.add_zone(name)?;
        terrain.zones[id].frozen = zone.frozen;
        terrain.zones[id].source = zone.source.map(|source| ids.source(source)).transpose()?;
    }
    for vertex in file.vertices {
        ids.make_next(&mut terrain.vertices, vertex.id)?;
        let id = terrain.add_vertex()?;
        terrain.vertices[id].linked = vertex.linked;
        terrain.vertices[id].kind = match vertex.kind {
            v1::VertexType::Corner => VertexType::Corner,
            v1::VertexType::Coplanar => VertexType::Coplanar,
            v1::VertexType::Super => VertexType::Super,
        };
    }
    for edge in file.edges {
        ids.make_next(&mut terrain.edges, edge.id)?;
        let id = terrain.add_edge(each(edge.ends, |end| ids.live(&terrain.vertices, end))?)?;
        (terrain.edges[id].no_smooth, terrain.edges[id].linked) = (edge.no_smooth, edge.linked);
    }
    for patch in file.patches {
        ids.make_next(&mut terrain.patches, patch.id)?;
        let v1::Patch { manual, orders, noise_rotation, smoothing_groups, .. } = patch;
        let edges = each(patch.edges, |edge| ids.live(&terrain.edges, edge))?;
        let style = PatchStyle { manual, orders, noise_rotation, smoothing_groups };
        let id = terrain.add_patch(edges, ids.live(&terrain.zones, patch.zone)?, style)?;
        if !patch.paint.is_empty() {
            terrain.set_paint(id, Some(Arc::new(Paint::from_bytes(patch.paint, orders)?)));
        }
    }
    for (host, fine) in file.binds {
        let fine: Result<Vec<_>, _> = fine.into_iter().map(|edge| ids.live(&terrain.edges, edge)).collect();
        terrain.bind(ids.live(&terrain.edges, host)?, &fine?)?;
    }
    ids.use_up(&mut terrain.zones)?;
    ids.use_up(&mut terrain.vertices)?;
    ids.use_up(&mut terrain.edges)?;
    ids.use_up(&mut terrain.patches)?;

    terrain.base = ids.field(file.base, terrain.base.clone(), terrain)?;
    for (number, layer) in (0..).zip(file.layers) {
        // Layers of different files stay apart, since their weights may differ.
        let name = text::free_name(layer.name, " ", |name| edit::find_layer(terrain, name).is_ok());
        let index = edit::add_layer(terrain, name)?;
        let deltas = ids.field(layer.deltas, Field::default(), terrain)?;
        let added = &mut terrain.layers_mut()[index];
        (added.weight, added.muted, added.deltas) = (layer.weight, layer.muted, deltas);
        if file.active_layer == Some(number) {
            terrain.active_layer.get_or_insert(index);
        }
    }
    for attribute in file.attributes {
        let level: Level = attribute.level.parse().map_err(FormatError)?;
        for (number, value) in attribute.values {
            let element = ids.element(terrain, Element { level, number })?;
            terrain.set_attribute(element, attribute.name, Some(value_of(value)?))?;
        }
    }
    for curve in file.curves {
        let point = |(position, width, grounded): (v1::Point, _, _)| CurvePoint {
            position: position.into(),
            width,
            grounded,
        };

        terrain.set_curve(Curve {
            name: text::free_name(curve.name, " ", |name| terrain.curve(name).is_some()),
            points: curve.points.into_iter().map(point).collect(),
            data: data_of(curve.data)?,
        })?;
    }
    for object in file.objects {
        terrain.set_object(Object {
            name: text::free_name(object.name, " ", |name| terrain.object(name).is_some()),
            kind: object.kind.to_owned(),
            position: object.position.into(),
            mesh: object.mesh.map(|parts| MeshFile { path: parts.iter().collect(), loaded: None }),
            data: data_of(object.data)?,
        })?;
    }
    terrain.bank = match file.bank {
        v1::Bank::BuiltIn => BankLink::BuiltIn,
        v1::Bank::Unknown => BankLink::Unknown,
        v1::Bank::File(path, sets) => {
            BankLink::File(Arc::new(BankFile { path: path.iter().collect(), sets, loaded: None }))
        }
    };
    Ok(terrain.check_since(&before)?)
}

fn data_of(data: Vec<(&str, v1::Value)>) -> Result<BTreeMap<String, Attribute>, FormatError> {
    data.into_iter().map(|(key, value)| Ok((key.to_owned(), value_of(value)?))).collect()
}

fn value_of(value: v1::Value) -> Result<Attribute, FormatError> {
    Ok(match value {
        v1::Value::Toggle(toggle) => Attribute::Toggle(toggle),
        v1::Value::Number(number) => Attribute::Number(number),
        v1::Value::Vector(vector) => Attribute::Vector(vector.into()),
        v1::Value::Text(text) => Attribute::Text(text.into()),
        v1::Value::Sheet(orders, values) => match Sheet::new(orders, values.into()) {
            Some(sheet) => Attribute::Sheet(Arc::new(sheet)),
            None => refuse!("a lattice attribute does not fit its tile orders"),
        },
    })
}

fn each<T, U, const N: usize>(
    items: [T; N],
    convert: impl Fn(T) -> Result<U, FormatError>,
) -> Result<[U; N], FormatError> {
    let converted: smallvec::SmallVec<[U; 4]> = items.into_iter().map(convert).collect::<Result<_, _>>()?;
    let mut converted = converted.into_iter();
    Ok(std::array::from_fn(|_| converted.next().expect("there are as many results as items")))
}

/// Moves the file's ids past those that the terrain has used already. Arrays are by `Level`.
struct Ids {
    offsets: [u32; 4],
    last: [u32; 4],
}

impl Ids {
    fn shifted(&self, Element { level, number }: Element) -> Result<Element, FormatError> {
        if !(1..=self.last[level as usize]).contains(&number) {
            refuse!("it names {level} {number}, which it never had");
        }
        Ok(Element { level, number: number.saturating_add(self.offsets[level as usize]) })
    }

    fn any<I: Id>(&self, number: u32) -> Result<I, FormatError> {
        let shifted = self.shifted(Element { level: I::LEVEL, number })?;
        I::new(shifted.number).ok_or_else(|| FormatError(format!("the id of {shifted} is too high")))
    }

    fn element(&self, terrain: &Terrain, element: Element) -> Result<Element, FormatError> {
        Some(self.shifted(element)?)
            .filter(|&shifted| terrain.contains(shifted))
            .ok_or_else(|| missing(element))
    }

    fn live<I: Id, T: Clone + PartialEq>(&self, table: &Table<I, T>, number: u32) -> Result<I, FormatError> {
        Some(self.any(number)?)
            .filter(|&id| table.contains(id))
            .ok_or_else(|| missing(Element { level: I::LEVEL, number }))
    }

    /// Arranges for the next element added to get this id.
    fn make_next<I: Id, T: Clone + PartialEq>(
        &self,
        table: &mut Table<I, T>,
        number: u32,
    ) -> Result<(), FormatError> {
        Ok(table.skip_to(self.any::<I>(number)?.number() - 1)?)
    }

    fn use_up<I: Id, T: Clone + PartialEq>(&self, table: &mut Table<I, T>) -> Result<(), FormatError> {
        Ok(table.skip_to(self.last[I::LEVEL as usize].saturating_add(self.offsets[I::LEVEL as usize]))?)
    }

    fn source(&self, source: v1::Source) -> Result<Arc<Source>, FormatError> {
        let patch = |patch: v1::SourcePatch| {
            Ok(SourcePatch {
                id: self.any(patch.id)?,
                vertices: each(patch.vertices, |vertex| self.any(vertex))?,
                edges: each(patch.edges, |edge| self.any(edge))?,
                net: Net(patch.net.map(|row| row.map(Into::into))),
            })
        };
        Ok(Arc::new(Source {
            file_id: source.file_id,
            compressed_bytes: source.compressed_bytes.to_vec(),
            links_checksum: source.links_checksum,
            patches: source.patches.into_iter().map(patch).collect::<Result<_, FormatError>>()?,
        }))
    }

    fn field(&self, stored: v1::Field, mut field: Field, terrain: &Terrain) -> Result<Field, FormatError> {
        for (number, value) in stored {
            let Some(control) = Control::from_number(number) else {
                refuse!("{number} is not the number of a control")
            };
            let owner = self.element(terrain, control.element())?;
            match Control::from_number(owner.number * 8 + number % 8)
                .filter(|&control| !terrain.is_derived(control))
            {
                Some(control) => field.set(control, value.into()),
                None => refuse!("it stores {control}, which is derived"),
            }
        }
        Ok(field)
    }
}

fn missing(element: Element) -> FormatError {
    FormatError(format!("it uses {element}, which it does not hold"))
}
