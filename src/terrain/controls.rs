//! Stored geometry: the base, and the edit layers on top of it.
//!
//! A vertex stores its position, a handle its offset from its vertex, and an interior its twist.
//! So whatever a write does not name follows along with no code. Derived controls store zero.

use glam::DVec3;

use super::{Control, EdgeId, Id, PatchId, VertexId};
use crate::column::Column;

/// No stored coordinate may pass this, in metres. Doubles still resolve 2 nm out there.
pub const MAX_COORDINATE: f64 = 1e7;

/// One value for each control: the base, a layer's deltas, or a change to either.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Field {
    pub(super) positions: Column<DVec3>,
    pub(super) offsets: Column<[DVec3; 2]>,
    pub(super) twists: Column<[DVec3; 4]>,
}

impl Field {
    #[inline(always)]
    pub fn get(&self, control: Control) -> DVec3 {
        let stored = match control {
            Control::Vertex(vertex) => self.positions.get(vertex.index()),
            Control::Handle(edge, end) => self.offsets.get(edge.index()).map(|both| &both[usize::from(end)]),
            Control::Interior(patch, corner) => {
                self.twists.get(patch.index()).map(|all| &all[usize::from(corner)])
            }
        };
        stored.copied().unwrap_or_default()
    }

    #[inline(always)]
    pub fn set(&mut self, control: Control, value: DVec3) {
        if self.get(control) == value {
            return;
        }
        // Adding zero turns -0 into 0, so that equal values have equal bytes.
        *self.get_mut(control) = value + 0.0;
    }

    #[inline(always)]
    pub fn get_mut(&mut self, control: Control) -> &mut DVec3 {
        match control {
            Control::Vertex(vertex) => self.positions.get_mut(vertex.index()),
            Control::Handle(edge, end) => &mut self.offsets.get_mut(edge.index())[usize::from(end)],
            Control::Interior(patch, corner) => &mut self.twists.get_mut(patch.index())[usize::from(corner)],
        }
    }

    #[inline]
    pub fn set_offsets(&mut self, edge: EdgeId, offsets: [DVec3; 2]) {
        self.offsets.set(edge.index(), offsets.map(|offset| offset + 0.0));
    }

    #[inline]
    pub fn set_twists(&mut self, patch: PatchId, twists: [DVec3; 4]) {
        self.twists.set(patch.index(), twists.map(|twist| twist + 0.0));
    }

    pub fn add_scaled(&mut self, other: &Self, scale: f64) {
        let add = |ours: &mut [DVec3], theirs: &[DVec3]| {
            ours.iter_mut().zip(theirs).for_each(|(ours, theirs)| *ours += *theirs * scale);
        };
        self.positions.merge(&other.positions, |ours, theirs| *ours += *theirs * scale);
        self.offsets.merge(&other.offsets, |ours, theirs| add(ours, theirs));
        self.twists.merge(&other.twists, |ours, theirs| add(ours, theirs));
    }

    /// The controls at which two fields differ, with the value in this one.
    pub fn diff<'a>(&'a self, other: &'a Self) -> impl Iterator<Item = (Control, DVec3)> + 'a {
        fn slots<const N: usize>(
            (ours, theirs): ([DVec3; N], [DVec3; N]),
            control: impl Fn(u8) -> Control,
        ) -> impl Iterator<Item = (Control, DVec3)> {
            (0..N)
                .filter(move |&slot| ours[slot] != theirs[slot])
                .map(move |slot| (control(slot as u8), ours[slot]))
        }
        let vertices = self.positions.diff(&other.positions);
        let handles = self.offsets.diff(&other.offsets).flat_map(|index| {
            let both = (self.offsets.value(index), other.offsets.value(index));
            slots(both, move |end| Control::Handle(EdgeId::at(index), end))
        });
        let interiors = self.twists.diff(&other.twists).flat_map(|index| {
            let both = (self.twists.value(index), other.twists.value(index));
            slots(both, move |corner| Control::Interior(PatchId::at(index), corner))
        });
        let vertices =
            vertices.map(|index| (Control::Vertex(VertexId::at(index)), self.positions.value(index)));
        vertices.chain(handles).chain(interiors)
    }

    /// Every value that is not zero.
    pub fn entries(&self) -> Vec<(Control, DVec3)> {
        let mut entries = Vec::new();
        let mut add = |values: &[DVec3], control: &dyn Fn(u8) -> Control| {
            entries.extend(
                (0..)
                    .zip(values)
                    .filter(|(_, value)| **value != DVec3::ZERO)
                    .map(|(slot, &value)| (control(slot), value)),
            )
        };
        self.positions.iter().for_each(|(index, &value)| add(&[value], &|_| Control::Vertex(Id::at(index))));
        self.offsets
            .iter()
            .for_each(|(index, values)| add(values, &|end| Control::Handle(Id::at(index), end)));
        self.twists
            .iter()
            .for_each(|(index, values)| add(values, &|corner| Control::Interior(Id::at(index), corner)));
        entries
    }

    pub(super) fn unshared_bytes(&self, other: &Self) -> usize {
        self.positions.unshared_bytes(&other.positions)
            + self.offsets.unshared_bytes(&other.offsets)
            + self.twists.unshared_bytes(&other.twists)
    }
}

/// Sparse deltas that are added to the base, times a weight.
#[derive(Clone, Debug, PartialEq)]
pub struct Layer {
    pub name: String,
    pub weight: f64,
    pub muted: bool,
    pub deltas: Field,
}

pub const MAX_LAYERS: usize = 256;
pub const MAX_LAYER_WEIGHT: f64 = 100.0;

impl Layer {
    #[inline]
    pub fn effective_weight(&self) -> f64 {
        if self.muted { 0.0 } else { self.weight }
    }
}
