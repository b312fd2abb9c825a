//! Tells whether some ground is as it was at an earlier bake.

use std::hash::{DefaultHasher, Hash, Hasher};

use rayon::prelude::*;

use super::tessellate::widened;
use crate::bank::Bank;
use crate::terrain::{Attribute, Element, Id, Level, PatchId, Terrain};

/// Of all that their triangles depend on, which reaches two patches further.
pub fn fingerprint(terrain: &Terrain, patches: &[PatchId]) -> u64 {
    let names = [Level::Patch, Level::Edge].map(|level| terrain.attributes.names(level).collect::<Vec<_>>());
    let of_patch = |patch: PatchId| {
        let (mut hasher, row) = (DefaultHasher::new(), &terrain.patches[patch]);
        (patch.number(), row.style.orders, row.style.noise_rotation, patches.binary_search(&patch).is_ok())
            .hash(&mut hasher);
        hasher.write(bytemuck::cast_slice(terrain.shape().net(patch).controls()));
        terrain.paint(patch).map(|paint| paint.to_bytes()).hash(&mut hasher);
        attributes(terrain, patch.element(), &names[0], &mut hasher);
        for (side, (edge, vertex)) in row.edges().into_iter().zip(row.vertices()).enumerate() {
            let (carrier, quarters) = terrain.carrier(patch, side);
            (carrier.number(), quarters, vertex.number(), terrain.edges[edge].no_smooth).hash(&mut hasher);
            attributes(terrain, edge.element(), &names[1], &mut hasher);
        }
        hasher.finish()
    };
    let mut hasher = DefaultHasher::new();
    widened(terrain, &widened(terrain, patches))
        .into_par_iter()
        .map(of_patch)
        .collect::<Vec<u64>>()
        .hash(&mut hasher);
    hasher.finish()
}

fn attributes(terrain: &Terrain, element: Element, names: &[&str], hasher: &mut DefaultHasher) {
    for (name, value) in names.iter().filter_map(|&name| Some((name, terrain.attributes.get(element, name)?)))
    {
        name.hash(hasher);
        match value {
            Attribute::Sheet(sheet) => hasher.write(bytemuck::cast_slice(sheet.values())),
            plain => format!("{plain:?}").hash(hasher),
        }
    }
}

pub fn fingerprint_of_bank(bank: &Bank) -> u64 {
    let mut hasher = DefaultHasher::new();
    format!("{:?}", bank.tiles).hash(&mut hasher);
    bank.sets.iter().for_each(|set| (&set.name, &set.small, &set.maps).hash(&mut hasher));
    bank.textures.iter().for_each(|texture| {
        texture.picture.as_ref().map(|picture| crc32fast::hash(picture)).hash(&mut hasher)
    });
    hasher.finish()
}
