//! The ghost: where sculpting wants the ground to be, at the scale of tiles.
//!
//! Every fit aims at the surface as it was on entry plus the ghost, never at an earlier fit, so
//! detail that the patches could not hold is still there for a later refine. A ghost is not saved,
//! and any edit of geometry, topology or layers but a fit ends it.

use std::sync::Arc;

use glam::DVec3;

use super::{Id, PatchId, Sheet, Terrain};
use crate::bezier::Net;
use crate::column::Column;

/// What the ghost knows of a patch that it has reached.
#[derive(Clone, Debug)]
pub struct Haunt {
    /// The patch before any fit.
    pub entry: Net,
    /// From that surface. Points on a seam hold the same value in each patch. `None` is zero.
    pub wanted: Option<Arc<Sheet<DVec3>>>,
}

/// Compared by address, so that a difference of two ghosts reads no sheets.
#[derive(Clone, Debug)]
struct Shared(Arc<Haunt>);

impl PartialEq for Shared {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

#[derive(Clone, Debug, Default)]
pub struct Ghost {
    haunts: Column<Option<Shared>>,
    /// The terrain that it belongs to.
    home: Option<Arc<Terrain>>,
}

impl Ghost {
    #[inline]
    pub fn get(&self, patch: PatchId) -> Option<&Haunt> {
        self.haunts.get(patch.index())?.as_ref().map(|shared| &*shared.0)
    }

    #[inline]
    pub fn wanted(&self, patch: PatchId) -> Option<&Sheet<DVec3>> {
        self.get(patch)?.wanted.as_deref()
    }

    pub fn set(&mut self, patch: PatchId, haunt: Haunt) {
        *self.haunts.get_mut(patch.index()) = Some(Shared(Arc::new(haunt)));
    }

    /// In rising order.
    pub fn patches(&self) -> impl Iterator<Item = PatchId> {
        self.haunts.iter().map(|(index, _)| PatchId::at(index))
    }

    pub(super) fn unshared_bytes(&self, other: &Self) -> usize {
        let own = self.haunts.diff(&other.haunts).filter_map(|index| self.get(PatchId::at(index)));
        own.map(|haunt| size_of::<Haunt>() + haunt.wanted.as_deref().map_or(0, Sheet::bytes)).sum()
    }
}

impl Terrain {
    /// Empty if the terrain has been edited since it was set.
    pub fn ghost(&self) -> Ghost {
        let is_home = self.ghost.home.as_ref().is_some_and(|home| self.same_geometry(home));
        if is_home { self.ghost.clone() } else { Ghost::default() }
    }

    pub fn same_ghost(&self, other: &Self) -> bool {
        self.ghost().haunts.diff(&other.ghost().haunts).next().is_none()
    }

    /// Makes it the ghost of the terrain as it is now.
    pub fn set_ghost(&mut self, ghost: Ghost) {
        self.ghost = Ghost::default();
        if ghost.patches().next().is_some() {
            self.ghost = Ghost { home: Some(Arc::new(self.clone())), ..ghost };
        }
    }
}
