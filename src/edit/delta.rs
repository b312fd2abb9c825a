//! Moves controls in bulk: the one way that existing geometry changes.

use glam::DVec3;

use crate::refuse;
use crate::terrain::{Control, Field, Refusal, Terrain};

crate::named_enum! {
    /// What the numbers for handles and interiors measure. For vertices the two are the same.
    #[derive(Default)]
    Deltas {
        /// Places in the world.
        #[default]
        Positions = "positions",
        /// A handle's offset from its vertex, and an interior's twist.
        Offsets = "offsets",
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Written {
    /// Free controls whose delta was not zero.
    pub moved: usize,
    /// Derived and locked controls.
    pub skipped: usize,
}

/// Dividing by a weight below this would blow a small move up into a huge delta.
const LEAST_WEIGHT: f64 = 0.01;
/// Rounding left over from subtracting an anchor's move. Storing it would only dirty layers.
const DUST: f64 = 1e-12;

/// Controls that are not listed keep their offsets and twists, and so follow their vertices.
pub fn write_delta(
    terrain: &mut Terrain,
    moves: impl Iterator<Item = (Control, DVec3)>,
    meaning: Deltas,
) -> Result<Written, Refusal> {
    let weight = writing_weight(terrain)?;
    let may_have_locks = terrain.may_have_locks();
    let mut written = Written::default();
    let mut change = Field::default();
    let (mut handles, mut interiors) = (Vec::new(), Vec::new());
    for (control, delta) in moves {
        if !delta.is_finite() {
            refuse!(at control, "{control} cannot move by {delta}: a number is not finite");
        }
        if terrain.is_derived(control) || may_have_locks && terrain.lock(control).is_some() {
            written.skipped += 1;
            continue;
        }
        written.moved += usize::from(delta != DVec3::ZERO);
        match (meaning, control) {
            (Deltas::Positions, Control::Handle(..)) => handles.push((control, delta)),
            (Deltas::Positions, Control::Interior(..)) => interiors.push((control, delta)),
            _ => change.set(control, delta),
        }
    }

    // What a control rides on must be settled before it: vertices, then the handles of hosts
    // before those of the vertices that they carry, then interiors.
    let on_bound_vertex =
        |&mut (handle, _): &mut (Control, DVec3)| terrain.vertices[terrain.owner(handle)].bound().is_some();
    let mut carried: Vec<_> = handles.extract_if(.., on_bound_vertex).collect();
    carried.sort_by_cached_key(|&(handle, _)| terrain.hosts_above([terrain.owner(handle)]).len());
    for (control, delta) in handles.into_iter().chain(carried).chain(interiors) {
        let rest = delta - terrain.shape_of(&change).anchor(control);
        change.set(control, if rest.abs().max_element() < DUST { DVec3::ZERO } else { rest });
    }

    match terrain.active_layer {
        Some(layer) => terrain.layers_mut()[layer].deltas.add_scaled(&change, 1.0 / weight),
        None => terrain.base.add_scaled(&change, 1.0),
    }
    Ok(written)
}

fn writing_weight(terrain: &Terrain) -> Result<f64, Refusal> {
    let Some(layer) = terrain.active_layer.map(|index| &terrain.layers()[index]) else { return Ok(1.0) };
    if layer.muted {
        refuse!("the active layer, '{}', is muted", layer.name);
    }
    if layer.weight.abs() < LEAST_WEIGHT {
        refuse!("the active layer, '{}', has a weight under {LEAST_WEIGHT}", layer.name);
    }
    Ok(layer.weight)
}
