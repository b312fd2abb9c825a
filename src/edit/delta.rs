//! Moves controls in bulk: the one way that existing geometry changes.

use glam::DVec3;
use rayon::prelude::*;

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

/// Below this many controls, waking other threads costs more than it saves.
pub const BATCH: usize = 4096;

/// When a control's delta can be worked out: what it rides on must be settled first.
#[derive(Clone, Copy, PartialEq)]
enum Turn {
    Never,
    First,
    Handles,
    /// Handles at bound vertices, which move with the handles of their hosts.
    Carried,
    Interiors,
}

/// What one pass over a batch of controls finds.
#[derive(Default)]
struct Tally {
    turns: [usize; 5],
    moved: usize,
    infinite: Option<(Control, DVec3)>,
}

/// Controls that are not listed keep their offsets and twists, and so follow their vertices.
pub fn write_delta(
    terrain: &mut Terrain,
    controls: &[Control],
    mut deltas: Vec<DVec3>,
    meaning: Deltas,
) -> Result<Written, Refusal> {
    let weight = writing_weight(terrain)?;
    let may_have_locks = terrain.may_have_locks();
    let turn_of = |&control: &Control| match (meaning, control) {
        _ if terrain.is_derived(control) || may_have_locks && terrain.lock(control).is_some() => Turn::Never,
        (Deltas::Offsets, _) | (_, Control::Vertex(_)) => Turn::First,
        (_, Control::Interior(..)) => Turn::Interiors,
        _ if terrain.vertices[terrain.owner(control)].bound().is_some() => Turn::Carried,
        _ => Turn::Handles,
    };
    let mut turns = vec![Turn::Never; controls.len()];
    let batches = turns.par_chunks_mut(BATCH).zip(controls.par_chunks(BATCH).zip(deltas.par_chunks(BATCH)));
    let tallies: Vec<Tally> = batches
        .map(|(turns, (controls, deltas))| {
            let mut tally = Tally::default();
            for (turn, (control, &delta)) in turns.iter_mut().zip(controls.iter().zip(deltas)) {
                *turn = turn_of(control);
                tally.turns[*turn as usize] += 1;
                tally.moved += usize::from(*turn != Turn::Never && delta != DVec3::ZERO);
                if !delta.is_finite() {
                    tally.infinite.get_or_insert((*control, delta));
                }
            }
            tally
        })
        .collect();
    if let Some((control, delta)) = tallies.iter().find_map(|tally| tally.infinite) {
        refuse!(at control, "{control} cannot move by {delta}: a number is not finite");
    }
    let count = |turn: Turn| tallies.iter().map(|tally| tally.turns[turn as usize]).sum::<usize>();
    let indices =
        |turn: Turn| turns.iter().enumerate().filter(move |(_, own)| **own == turn).map(|(index, _)| index);
    let written =
        Written { moved: tallies.iter().map(|tally| tally.moved).sum(), skipped: count(Turn::Never) };

    let beyond_anchor = |change: &Field, control: Control, delta: DVec3| {
        let rest = delta - terrain.shape_of(change).anchor(control);
        if rest.abs().cmplt(DVec3::splat(DUST)).all() { DVec3::ZERO } else { rest }
    };
    let mut change = Field::default();
    for turn in [Turn::First, Turn::Handles, Turn::Carried, Turn::Interiors]
        .into_iter()
        .filter(|&turn| count(turn) > 0)
    {
        if turn == Turn::Carried {
            let mut carried: Vec<usize> = indices(turn).collect();
            carried.sort_by_cached_key(|&index| terrain.hosts_above([terrain.owner(controls[index])]).len());
            carried.into_iter().for_each(|index| {
                change.set(controls[index], beyond_anchor(&change, controls[index], deltas[index]))
            });
            continue;
        }
        if turn != Turn::First {
            let due = (&mut deltas, controls, &turns)
                .into_par_iter()
                .with_min_len(BATCH)
                .filter(|(_, _, own)| **own == turn);
            due.for_each(|(delta, &control, _)| *delta = beyond_anchor(&change, control, *delta));
        }
        indices(turn)
            .filter(|&index| deltas[index] != DVec3::ZERO)
            .for_each(|index| *change.get_mut(controls[index]) = deltas[index]);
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
