//! Writes a zone file in the engine's current versions.

use super::file::{FilePatch, Link, Links, Target, ZoneFile, color_to_565};

pub fn write(file: &ZoneFile) -> Vec<u8> {
    let mut out = b"\x05ZONE".to_vec();
    out.extend(file.id.to_le_bytes());
    out.push(0);
    let floats =
        [file.center, file.half_size, file.packing.bias].into_iter().flat_map(|vector| vector.to_array());
    out.extend(floats.chain([file.packing.scale]).flat_map(f32::to_le_bytes));
    vertices(&mut out, &file.links);
    count(&mut out, file.patches.len());
    file.patches.iter().for_each(|entry| patch(&mut out, entry));
    connects(&mut out, &file.links, file.id, |number| file.patches[number].baked.error_size);
    out.extend(&file.lights);
    out
}

/// Changes if any link or smooth flag does. `.drum` files store it.
pub fn checksum(links: &Links, smooth_edges: impl Iterator<Item = [bool; 4]>) -> u32 {
    let mut out: Vec<u8> = smooth_edges.flatten().map(u8::from).collect();
    vertices(&mut out, links);
    connects(&mut out, links, 0, |_| 0.0);
    crc32fast::hash(&out)
}

fn count(out: &mut Vec<u8>, count: usize) {
    out.extend((count as u32).to_le_bytes());
}

fn vertices(out: &mut Vec<u8>, links: &Links) {
    out.extend(links.vertex_count.to_le_bytes());
    count(out, links.border_vertices.len());
    for border in &links.border_vertices {
        out.push(0);
        out.extend([border.vertex, border.zone, border.their_vertex].into_iter().flat_map(u16::to_le_bytes));
    }
}

fn patch(out: &mut Vec<u8>, patch: &FilePatch) {
    out.push(7);
    out.extend(patch.points.iter().flat_map(|point| point.to_array()).flat_map(i16::to_le_bytes));
    count(out, patch.paint.tiles.len());
    out.extend(patch.paint.tiles.iter().flat_map(|tile| tile.to_bytes()));
    count(out, patch.paint.colors.len());
    out.extend(patch.paint.colors.iter().flat_map(|&color| color_to_565(color).to_le_bytes()));
    out.extend(patch.orders);
    count(out, patch.baked.lumels.len());
    out.extend(&patch.baked.lumels);
    let flags = (0..4).map(|side| u8::from(patch.smooth_edges[side]) << (2 + side)).sum();
    out.extend([patch.noise_rotation, patch.baked.smooth_corners, flags]);
    count(out, patch.baked.influences.len() / 3);
    out.extend(&patch.baked.influences);
}

fn connects(out: &mut Vec<u8>, links: &Links, own_zone: u16, error_size: impl Fn(usize) -> f32) {
    count(out, links.connects.len());
    for (number, connect) in links.connects.iter().enumerate() {
        out.push(1);
        out.extend(error_size(number).to_le_bytes());
        out.extend(connect.vertices.into_iter().flat_map(u16::to_le_bytes));
        for link in &connect.sides {
            let (kind, zone, targets): (u8, u16, &[Target]) = match link {
                Link::Open => (0, 0, &[]),
                Link::Shared { zone, target } => (1, *zone, std::slice::from_ref(target)),
                Link::Big(targets) => (targets.len() as u8, own_zone, targets),
                Link::Small(target) => (5, own_zone, std::slice::from_ref(target)),
            };
            let slots: [Target; 4] =
                std::array::from_fn(|slot| targets.get(slot).copied().unwrap_or_default());
            out.extend([0, kind]);
            out.extend(zone.to_le_bytes());
            out.extend(slots.iter().flat_map(|slot| slot.0.to_le_bytes()));
            out.extend(slots.map(|slot| slot.1));
        }
    }
}
