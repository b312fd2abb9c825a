//! Every reader, and what is done next with what it accepts. The fuzzer uses this file too.

use std::sync::Arc;

use drumlin::formats::level::{Level, Placed, Prop};
use drumlin::formats::{self, FormatError, bank, bpt, data, drum, nel, picture, raster};
use drumlin::terrain::Terrain;

/// A terrain that was accepted is sound, and can be saved and opened again.
fn terrain(read: impl FnOnce(&mut Terrain) -> bool) -> bool {
    let mut terrain = Terrain::default();
    let is_read = read(&mut terrain);
    if is_read {
        terrain.check().unwrap();
        drum::read(&drum::write(&terrain), &mut Terrain::default()).unwrap();
    }
    is_read
}

pub fn accepts(extension: &str, bytes: &[u8]) -> bool {
    match extension {
        "drum" => {
            // Otherwise the length and the checksum would stop nearly every change.
            let mut bytes = bytes.to_vec();
            if let Some((head, body)) = bytes.split_at_mut_checked(24) {
                head[12..20].copy_from_slice(&(body.len() as u64).to_le_bytes());
                head[20..].copy_from_slice(&crc32fast::hash(body).to_le_bytes());
            }
            terrain(|terrain| drum::read(&bytes, terrain).is_ok())
        }
        "bpt" => terrain(|terrain| bpt::read(bytes, "a", terrain).is_ok()),
        "zone" => terrain(|terrain| {
            nel::Incoming::read(bytes, "3_AB").is_ok_and(|zone| nel::import(vec![zone], terrain).is_ok())
        }),
        "stl" | "obj" | "glb" | "gltf" => {
            let prop =
                Prop::read("a", bytes, extension, &|_| Err(FormatError("there is none".into())), [1.0; 4]);
            let placed =
                |prop| Placed { name: "a".into(), prop: Arc::new(prop), places: vec![Default::default()] };
            prop.is_ok_and(|prop| {
                Level { props: vec![placed(prop)], ..Level::default() }.write("a.glb").is_ok()
            })
        }
        "bank" => bank::read(bytes).is_ok(),
        "dds" => picture::read(bytes).is_ok(),
        "json" => data::read_json(&formats::text(bytes)).is_ok(),
        "toml" => data::read_toml(&formats::text(bytes)).is_ok(),
        _ => raster::read(bytes, extension, None).is_ok(),
    }
}
