//! Adds, merges and removes edit layers.

use crate::terrain::{Field, Layer, MAX_LAYERS, Refusal, Terrain};
use crate::{refuse, text};

pub fn find_layer(terrain: &Terrain, name: &str) -> Result<usize, Refusal> {
    let names = || terrain.layers().iter().map(|layer| &layer.name);
    match names().position(|known| known == name) {
        Some(index) => Ok(index),
        None => refuse!("there is no layer named {}{}", text::quoted(name), text::suggestion(name, names())),
    }
}

/// Empty, with a weight of 1.
pub fn add_layer(terrain: &mut Terrain, name: String) -> Result<usize, Refusal> {
    if terrain.layers().len() >= MAX_LAYERS {
        refuse!("a terrain holds at most {MAX_LAYERS} layers");
    }
    terrain.layers_mut().push(Layer { name, weight: 1.0, muted: false, deltas: Field::default() });
    Ok(terrain.layers().len() - 1)
}

pub fn remove_layer(terrain: &mut Terrain, index: usize) -> Layer {
    let others_active = terrain.active_layer.filter(|&active| active != index);
    terrain.active_layer = others_active.map(|active| active - usize::from(active > index));
    terrain.layers_mut().remove(index)
}

/// Adds weight x delta to the base, and removes the layer.
pub fn merge_layer(terrain: &mut Terrain, index: usize) {
    let layer = remove_layer(terrain, index);
    terrain.base.add_scaled(&layer.deltas, layer.weight);
}
