//! What ops read from a snapshot but files do not store: the selection and its companions.

use super::{Control, EdgeId, Element, Id, Level, NumberSet, PatchId, Terrain, VertexId, ZoneId, sorted};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Workspace {
    /// Whose set ops act on.
    pub level: Level,
    sets: [NumberSet; 4],
    /// Selected handles and interiors, by control number. Their vertices are selected too.
    pub(super) controls: NumberSet,
    /// The vertex that was last selected on its own.
    pub last_picked: Option<VertexId>,
    /// Patches.
    pub(super) hidden: NumberSet,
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

    /// Whether the two agree in all but the selection.
    pub fn same_settings(&self, other: &Self) -> bool {
        (&self.hidden, self.lock_borders, self.pivot) == (&other.hidden, other.lock_borders, other.pivot)
    }

    pub fn hidden(&self) -> &NumberSet {
        &self.hidden
    }

    pub(super) fn forget(&mut self, element: Element) {
        self.sets[element.level as usize].set(element.number, false);
        if element.level == Level::Patch {
            self.hidden.set(element.number, false);
        }
    }
}

crate::named_enum! {
    #[derive(Default)]
    SelectMode { #[default] Replace = "replace", Add = "add", Remove = "remove" }
}

impl SelectMode {
    fn apply(self, set: &mut NumberSet, numbers: impl IntoIterator<Item = u32>) {
        if self == Self::Replace {
            *set = NumberSet::default();
        }
        numbers.into_iter().for_each(|number| set.set(number, self != Self::Remove));
    }
}

crate::named_enum! {
    /// What going up a level takes: elements with any part in the set, or with all.
    #[derive(Default)]
    Reach { Touching = "touching", #[default] Enclosed = "enclosed" }
}

impl Terrain {
    /// Makes `level` the current one and changes its set. Numbers that are not in use, or are
    /// hidden, are passed over.
    pub fn select(&mut self, level: Level, numbers: impl IntoIterator<Item = u32>, mode: SelectMode) {
        let numbers: Vec<u32> = numbers
            .into_iter()
            .filter(|&number| {
                self.contains(Element { level, number }) && !self.is_hidden(Element { level, number })
            })
            .collect();
        if let ([only], Level::Vertex, SelectMode::Replace | SelectMode::Add) =
            (numbers.as_slice(), level, mode)
        {
            self.workspace.last_picked = Id::new(*only);
        }
        if !numbers.is_empty() || mode == SelectMode::Replace {
            self.workspace.controls = NumberSet::default();
        }
        self.workspace.level = level;
        mode.apply(&mut self.workspace.sets[level as usize], numbers);
    }

    /// Whether all of a patch is in a level's set.
    pub fn is_selected_at(&self, level: Level, patch: PatchId) -> bool {
        let mut all = true;
        self.visit_related(patch.element(), level, &mut |part| {
            all &= self.workspace.selected(level).contains(part)
        });
        all
    }

    /// Puts all of some patches in a level's set, whichever level is current.
    pub(crate) fn keep_selected(&mut self, level: Level, patches: &[u32]) {
        for part in self.related(Level::Patch, patches, level) {
            self.workspace.sets[level as usize].set(part, true);
        }
    }

    /// Selects handles and manual interiors, and their vertices with them. Derived ones are passed
    /// over.
    pub fn select_controls(&mut self, controls: impl IntoIterator<Item = Control>, mode: SelectMode) {
        let can_be = |&control: &Control| {
            !matches!(control, Control::Vertex(_)) && self.has_control(control) && !self.is_derived(control)
        };
        let controls: Vec<Control> = controls.into_iter().filter(can_be).collect();
        let mut set = self.workspace.controls.clone();
        let owners: Vec<u32> = controls
            .iter()
            .filter(|_| mode != SelectMode::Remove)
            .map(|&control| self.owner(control).number())
            .collect();
        self.select(Level::Vertex, owners, SelectMode::Add);
        mode.apply(&mut set, controls.into_iter().map(Control::number));
        self.workspace.controls = set;
    }

    /// What transforms act on in place of vertices, if there are any.
    pub fn selected_controls(&self) -> Vec<Control> {
        let vertices = self.workspace.selected(Level::Vertex);
        let counts = |&control: &Control| {
            self.workspace.level == Level::Vertex
                && !self.is_derived(control)
                && vertices.contains(self.owner(control).number())
        };
        self.workspace.controls.iter().filter_map(Control::from_number).filter(counts).collect()
    }

    /// A vertex or an edge is hidden once all its patches are.
    pub fn is_hidden(&self, element: Element) -> bool {
        let (hidden, mut all, mut any) = (&self.workspace.hidden, true, false);
        if !hidden.is_empty() && element.level != Level::Zone {
            self.visit_related(element, Level::Patch, &mut |patch| {
                (all, any) = (all && hidden.contains(patch), true)
            });
        }
        all && any
    }

    /// Whether some patch of the element is not frozen.
    pub fn is_editable(&self, element: Element) -> bool {
        let mut any = false;
        self.visit_related(element, Level::Zone, &mut |zone| {
            any |= !self.zones[ZoneId::at(zone as usize)].frozen
        });
        any
    }

    /// What becomes hidden is deselected.
    pub fn set_hidden(&mut self, patches: &[u32], hidden: bool) {
        patches.iter().for_each(|&patch| self.workspace.hidden.set(patch, hidden));
        for level in [Level::Vertex, Level::Edge, Level::Patch] {
            for number in self.related(Level::Patch, patches, level) {
                if self.is_hidden(Element { level, number }) {
                    self.workspace.sets[level as usize].set(number, false);
                }
            }
        }
    }

    /// Selects all of a level that is not frozen.
    pub fn select_all(&mut self, level: Level) {
        let patches = self.patches.iter().filter(|(_, patch)| !self.zones[patch.zone].frozen);
        let patches: Vec<u32> = patches.map(|(id, _)| id.number()).collect();
        self.select(level, self.convert(Level::Patch, &patches, level, Reach::Touching), SelectMode::Replace);
    }

    /// Takes over another snapshot's workspace, as far as its elements exist here.
    pub fn adopt_workspace(&mut self, other: &Workspace) {
        self.adopt_settings(other);
        for &level in Level::ALL {
            self.select(level, other.selected(level).iter(), SelectMode::Replace);
        }
        self.select_controls(other.controls.iter().filter_map(Control::from_number), SelectMode::Replace);
        (self.workspace.level, self.workspace.last_picked) = (other.level, other.last_picked);
    }

    /// The same, for all but the selection.
    pub fn adopt_settings(&mut self, other: &Workspace) {
        let hidden: Vec<u32> =
            other.hidden.iter().filter(|&number| self.patches.find(number).is_some()).collect();
        (self.workspace.hidden, self.workspace.lock_borders, self.workspace.pivot) =
            (NumberSet::default(), other.lock_borders, other.pivot);
        self.set_hidden(&hidden, true);
    }

    /// The current selection as elements of `level`, without hidden ones.
    pub fn selected_as(&self, level: Level, reach: Reach) -> Vec<u32> {
        let from = self.workspace.level;
        let mut numbers =
            self.convert(from, &self.workspace.selected(from).iter().collect::<Vec<_>>(), level, reach);
        numbers.retain(|&number| !self.is_hidden(Element { level, number }));
        numbers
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

    /// From a zone it goes only to that zone.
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
