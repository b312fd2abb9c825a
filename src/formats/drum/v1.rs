//! Format 1. Frozen: any change to a field, or to their order, is a new format.

use serde::{Deserialize, Serialize};

pub type Point = [f64; 3];

/// `Bytes` is whatever serialises as a string of bytes.
#[derive(Serialize, Deserialize)]
pub struct File<'a, Bytes> {
    /// The highest id ever given to a zone, a vertex, an edge and a patch.
    pub last_ids: [u32; 4],
    #[serde(borrow)]
    pub zones: Vec<Zone<'a>>,
    pub vertices: Vec<Vertex>,
    pub edges: Vec<Edge>,
    pub patches: Vec<Patch<Bytes>>,
    /// Each host, with its fine edges from its end 0.
    pub binds: Vec<(u32, Vec<u32>)>,
    pub base: Field,
    #[serde(borrow)]
    pub layers: Vec<Layer<'a>>,
    pub active_layer: Option<u32>,
    #[serde(borrow)]
    pub attributes: Vec<Attribute<'a>>,
    #[serde(borrow)]
    pub curves: Vec<Curve<'a>>,
    pub bank: Bank,
    #[serde(borrow)]
    pub objects: Vec<Object<'a>>,
}

#[derive(Serialize, Deserialize)]
pub enum Bank {
    BuiltIn,
    Unknown,
    /// The parts of its path from the document's folder, and the names of its sets.
    File(#[serde(deserialize_with = "texts")] Vec<String>, #[serde(deserialize_with = "texts")] Vec<String>),
}

#[derive(Serialize, Deserialize)]
pub struct Zone<'a> {
    pub id: u32,
    pub name: &'a str,
    pub frozen: bool,
    #[serde(borrow)]
    pub source: Option<Source<'a>>,
}

#[derive(Serialize, Deserialize)]
pub struct Source<'a> {
    pub file_id: u16,
    /// An LZ4 block, after its length as a u32.
    #[serde(with = "serde_bytes")]
    pub compressed_bytes: &'a [u8],
    pub links_checksum: u32,
    pub patches: Vec<SourcePatch>,
}

#[derive(Serialize, Deserialize)]
pub struct SourcePatch {
    pub id: u32,
    pub vertices: [u32; 4],
    pub edges: [u32; 4],
    pub net: [[Point; 4]; 4],
}

#[derive(Serialize, Deserialize)]
pub struct Vertex {
    pub id: u32,
    pub kind: VertexType,
    pub linked: bool,
}

#[derive(Serialize, Deserialize)]
pub enum VertexType {
    Corner,
    Coplanar,
    Super,
}

#[derive(Serialize, Deserialize)]
pub struct Edge {
    pub id: u32,
    pub ends: [u32; 2],
    pub no_smooth: bool,
    pub linked: bool,
}

#[derive(Serialize, Deserialize)]
pub struct Patch<Bytes> {
    pub id: u32,
    pub zone: u32,
    pub edges: [u32; 4],
    pub manual: bool,
    pub orders: [u8; 2],
    pub noise_rotation: u8,
    pub smoothing_groups: u32,
    /// Nothing if blank. Else four little-endian u16 a tile, then three bytes a colour.
    pub paint: Bytes,
}

/// Values that are not zero, by control number: positions, offsets and twists.
pub type Field = Vec<(u32, Point)>;

#[derive(Serialize, Deserialize)]
pub struct Layer<'a> {
    pub name: &'a str,
    pub weight: f64,
    pub muted: bool,
    pub deltas: Field,
}

#[derive(Serialize, Deserialize)]
pub struct Attribute<'a> {
    /// "zone", "vertex", "edge" or "patch".
    pub level: &'a str,
    pub name: &'a str,
    #[serde(borrow)]
    pub values: Vec<(u32, Value<'a>)>,
}

#[derive(Serialize, Deserialize)]
pub enum Value<'a> {
    Toggle(bool),
    Number(f64),
    Vector(Point),
    Text(&'a str),
    /// Tile orders, and a number at each tile corner, with s varying fastest.
    Sheet([u8; 2], Vec<f64>),
}

#[derive(Serialize, Deserialize)]
pub struct Curve<'a> {
    pub name: &'a str,
    /// Each one's position and width, and whether it is grounded.
    pub points: Vec<(Point, f64, bool)>,
    #[serde(borrow)]
    pub data: Vec<(&'a str, Value<'a>)>,
}

#[derive(Serialize, Deserialize)]
pub struct Object<'a> {
    pub name: &'a str,
    pub kind: &'a str,
    pub position: Point,
    /// The parts of its path from the document's folder.
    #[serde(deserialize_with = "optional_texts")]
    pub mesh: Option<Vec<String>>,
    #[serde(borrow)]
    pub data: Vec<(&'a str, Value<'a>)>,
}

/// Borrowed first, since bincode makes room for an owned text before it sees whether the file holds that much.
fn texts<'de, D: serde::Deserializer<'de>>(from: D) -> Result<Vec<String>, D::Error> {
    Ok(Vec::<&str>::deserialize(from)?.into_iter().map(str::to_owned).collect())
}

fn optional_texts<'de, D: serde::Deserializer<'de>>(from: D) -> Result<Option<Vec<String>>, D::Error> {
    Ok(Option::<Vec<&str>>::deserialize(from)?.map(|texts| texts.into_iter().map(str::to_owned).collect()))
}
