//! What ops read from a snapshot but files do not store: the selection and its companions.

use super::{EdgeId, Element, Id, Level, NumberSet, PatchId, Terrain, VertexId, ZoneId, sorted};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Workspace {
    /// Whose set ops act on.
    pub level: Level,
    sets: [NumberSet; 4],
    /// Locks every open edge.
    pub lock_borders: bool,
    /// The user's own point to turn and scale about.
    pub pivot: Option<glam::DVec3>,
}

impl Workspace {
    /// Each level keeps a set of its own.
    pub fn selected(&self, level: Level) -> &NumberSet {
        &self.sets[level as usize]
    }

    pub(super) fn forget(&mut self, element: Element) {
        self.sets[element.level as usize].set(element.number, false);
    }
}

crate::named_enum! {
    #[derive(Default)]
    SelectMode { #[default] Replace = "replace", Add = "add", Remove = "remove" }
}

crate::named_enum! {
    /// What going up a level takes: elements with any part in the set, or with all.
    #[derive(Default)]
    Reach { Touching = "touching", #[default] Enclosed = "enclosed" }
}

impl Terrain {
    /// Makes `level` the current one and changes its set. Numbers not in use are passed over.
    pub fn select(&mut self, level: Level, numbers: impl IntoIterator<Item = u32>, mode: SelectMode) {
        let mut set = match mode {
            SelectMode::Replace => NumberSet::default(),
            _ => self.workspace.selected(level).clone(),
        };
        for number in numbers {
            if self.contains(Element { level, number }) {
                set.set(number, mode != SelectMode::Remove);
            }
        }
        self.workspace.level = level;
        self.workspace.sets[level as usize] = set;
    }

    /// Selects all of a level that is not frozen.
    pub fn select_all(&mut self, level: Level) {
        let patches = self.patches.iter().filter(|(_, patch)| !self.zones[patch.zone].frozen);
        let patches: Vec<u32> = patches.map(|(id, _)| id.number()).collect();
        self.select(level, self.convert(Level::Patch, &patches, level, Reach::Touching), SelectMode::Replace);
    }

    /// Takes over another snapshot's workspace, as far as its elements exist here.
    pub fn adopt_workspace(&mut self, other: &Workspace) {
        self.workspace = other.clone();
        for &level in Level::ALL {
            self.select(level, other.selected(level).iter(), SelectMode::Replace);
        }
        self.workspace.level = other.level;
    }

    /// The current selection as elements of `level`.
    pub fn selected_as(&self, level: Level, reach: Reach) -> Vec<u32> {
        let from = self.workspace.level;
        self.convert(from, &self.workspace.selected(from).iter().collect::<Vec<_>>(), level, reach)
    }

    /// Going down gives all parts, and going up follows `reach`. The numbers must be in use.
    pub fn convert(&self, from: Level, numbers: &[u32], to: Level, reach: Reach) -> Vec<u32> {
        let related = self.related(from, numbers, to);
        if rank(to) <= rank(from) || reach == Reach::Touching {
            return related;
        }
        let given: NumberSet = numbers.iter().copied().collect();
        if to == Level::Zone {
            let patches = self.convert(from, numbers, Level::Patch, reach);
            let mut counts = std::collections::BTreeMap::<ZoneId, usize>::new();
            for patch in patches {
                *counts.entry(self.patches[PatchId::at(patch as usize)].zone).or_default() += 1;
            }
            let whole = counts.into_iter().filter(|&(zone, count)| self.zones[zone].patch_count == count);
            return whole.map(|(zone, _)| zone.number()).collect();
        }
        let enclosed = |&number: &u32| {
            let mut all = true;
            self.visit_related(Element { level: to, number }, from, &mut |part| all &= given.contains(part));
            all
        };
        related.into_iter().filter(enclosed).collect()
    }

    /// The parts of these elements, or what they are parts of.
    fn related(&self, from: Level, numbers: &[u32], to: Level) -> Vec<u32> {
        if from == Level::Zone && to != Level::Zone {
            let zones: NumberSet = numbers.iter().copied().collect();
            let patches = self.patches.iter().filter(|(_, patch)| zones.contains(patch.zone.number()));
            return self.related(Level::Patch, &patches.map(|(id, _)| id.number()).collect::<Vec<_>>(), to);
        }
        if from == to {
            return sorted(numbers.iter().copied());
        }
        let mut found = NumberSet::default();
        for &number in numbers {
            self.visit_related(Element { level: from, number }, to, &mut |related| found.set(related, true));
        }
        found.iter().collect()
    }

    /// `element` is not a zone.
    fn visit_related(&self, element: Element, to: Level, visit: &mut dyn FnMut(u32)) {
        fn each<I: Id>(ids: impl IntoIterator<Item = I>, visit: &mut dyn FnMut(u32)) {
            ids.into_iter().for_each(|id| visit(id.number()));
        }
        let index = element.number as usize;
        match (element.level, to) {
            (Level::Patch, Level::Zone) => visit(self.patches[PatchId::at(index)].zone.number()),
            (Level::Patch, Level::Edge) => each(self.patches[PatchId::at(index)].edges, visit),
            (Level::Patch, Level::Vertex) => each(self.patches[PatchId::at(index)].vertices, visit),
            (Level::Edge, Level::Patch) => each(self.edges[EdgeId::at(index)].patches(), visit),
            (Level::Edge, Level::Vertex) => each(self.edges[EdgeId::at(index)].ends, visit),
            (Level::Vertex, Level::Patch) => each(self.patches_at(VertexId::at(index)), visit),
            (Level::Vertex, Level::Edge) => {
                each(self.vertices[VertexId::at(index)].edges.iter().copied(), visit)
            }
            (Level::Vertex | Level::Edge, Level::Zone) => {
                self.visit_related(element, Level::Patch, &mut |number| {
                    self.visit_related(Element { level: Level::Patch, number }, to, visit);
                })
            }
            _ => visit(element.number),
        }
    }
}

fn rank(level: Level) -> u8 {
    match level {
        Level::Vertex => 0,
        Level::Edge => 1,
        Level::Patch => 2,
        Level::Zone => 3,
    }
}
