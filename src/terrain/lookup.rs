//! Finds elements by the text of an attribute. It follows whichever terrain it was last asked about, at the
//! cost of what differs.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::{Attribute, Id, Level, PatchId, Terrain, sorted};
use crate::column::Column;

#[derive(Default)]
pub struct Lookup {
    seen: Column<Option<Attribute>>,
    holders: FxHashMap<Arc<str>, SmallVec<[u32; 4]>>,
}

impl Lookup {
    /// In order. One lookup serves one level and name.
    pub fn find(&mut self, terrain: &Terrain, level: Level, name: &str, text: &str) -> &[u32] {
        let now = terrain.attributes.column(level, name).cloned().unwrap_or_default();
        let mut touched = Vec::new();
        for index in now.diff(&self.seen) {
            if let Some(Some(Attribute::Text(old))) = self.seen.get(index) {
                touched.push(old.clone());
            }
            if let Some(Some(Attribute::Text(new))) = now.get(index) {
                let holders = self.holders.entry(new.clone()).or_default();
                touched.extend(holders.last().is_some_and(|&last| last >= index as u32).then(|| new.clone()));
                holders.push(index as u32);
            }
        }
        // Once for each text, since very many elements can have the same.
        for text in sorted(touched) {
            let holds = |&number: &u32| matches!(now.get(number as usize), Some(Some(Attribute::Text(own))) if *own == text);
            let kept = sorted(self.holders.remove(&text).into_iter().flatten().filter(holds));
            self.holders.extend((!kept.is_empty()).then(|| (text, kept.into())));
        }
        self.seen = now;
        self.holders.get(text).map_or(&[], |holders| holders)
    }
}

impl Terrain {
    /// What names the tile of a landscape that it is part of.
    pub fn tile_of(&self, patch: PatchId) -> Option<&Attribute> {
        self.attributes.get(patch.element(), "tile")
    }

    /// With the other patches of their tiles.
    pub fn whole_tiles(&self, patches: Vec<PatchId>) -> Vec<PatchId> {
        let tile = |patch: PatchId| self.tile_of(patch);
        let (mut found, mut waiting): (std::collections::BTreeSet<_>, _) =
            (patches.iter().copied().collect(), patches);
        while let Some(patch) = waiting.pop() {
            let corners = tile(patch).into_iter().flat_map(|_| self.patches[patch].vertices());
            let edges = corners.flat_map(|vertex| self.vertices[vertex].edges());
            let around = edges.flat_map(|&edge| self.edges[edge].patches());
            waiting.extend(around.filter(|&other| tile(other) == tile(patch) && found.insert(other)));
        }
        found.into_iter().collect()
    }

    /// What its attribute "class" says that it is, whatever its slope.
    pub fn class_of(&self, patch: PatchId) -> Option<crate::mesh::Class> {
        let Attribute::Text(name) = self.attributes.get(patch.element(), "class")? else { return None };
        crate::mesh::Class::ALL.iter().copied().find(|class| class.name() == &**name)
    }

    /// Its back looks like its front.
    pub fn is_two_sided(&self, patch: PatchId) -> bool {
        self.attributes.get(patch.element(), "two_sided") == Some(&Attribute::Toggle(true))
    }
}
