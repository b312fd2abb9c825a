//! Keeps the list of problems up to date. It looks again only round what changed, and a few patches
//! at a time, so that a command never waits long for it.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::time::{Duration, Instant};

use crate::script::{Failure, FailureKind, Host, Problem};
use crate::surface::Index;
use crate::terrain::{PatchId, Terrain};

const SLICE: usize = 192;
const MOST_LISTED: usize = 2000;
/// Open edges this near, in metres, can make a problem together.
const REACH: f64 = 1.5;
/// A check or a guide that is stopped sooner than this was only in the way of an Escape meant for something else.
pub(super) const STUCK: Duration = Duration::from_secs(1);

#[derive(Clone, Debug, Default)]
pub struct Findings {
    /// The first of them, by check.
    pub listed: BTreeMap<String, Vec<Problem>>,
    pub counts: BTreeMap<String, usize>,
    /// Checks that failed, and faults between the files that were opened.
    pub errors: Vec<String>,
    /// Patches that are yet to be looked at.
    pub waiting: usize,
}

#[derive(Default)]
pub(super) struct Checker {
    /// Of the terrain that the rest is about.
    index: Index,
    waiting: BTreeSet<PatchId>,
    found: BTreeMap<String, BTreeMap<PatchId, Vec<Problem>>>,
    counts: BTreeMap<String, usize>,
    /// These are not run again until their code changes.
    broken: BTreeMap<String, Failure>,
    file_errors: Vec<String>,
    /// The files whose code the checks have run.
    used: BTreeSet<PathBuf>,
}

impl Checker {
    pub fn new(file_errors: Vec<String>) -> Self {
        Self { file_errors, ..Self::default() }
    }

    pub fn start_again(&mut self) {
        *self = Self::new(std::mem::take(&mut self.file_errors));
    }

    pub fn used(&self, files: &BTreeSet<PathBuf>) -> bool {
        !self.used.is_disjoint(files)
    }

    pub fn is_behind(&self, terrain: &Terrain) -> bool {
        !self.waiting.is_empty() || !terrain.same_data(self.index.terrain())
    }

    /// Does one slice of the work.
    pub fn step(&mut self, host: &Host, terrain: &Terrain) {
        self.follow(terrain);
        let slice: Vec<PatchId> = std::iter::from_fn(|| self.waiting.pop_first()).take(SLICE).collect();
        self.forget(&slice);
        for check in
            host.checks().iter().filter(|check| !self.broken.contains_key(&check.name)).collect::<Vec<_>>()
        {
            let start = Instant::now();
            let found = host.check(&check.name, terrain, &slice);
            self.used.extend(host.used_files());
            match found {
                Ok(mut problems) => {
                    // Any other would never be taken off the list.
                    problems.retain(|problem| slice.binary_search(&problem.patch).is_ok());
                    *self.counts.entry(check.name.clone()).or_default() += problems.len();
                    let found = self.found.entry(check.name.clone()).or_default();
                    problems
                        .into_iter()
                        .for_each(|problem| found.entry(problem.patch).or_default().push(problem));
                }
                Err(failure) if failure.kind == FailureKind::Stopped && start.elapsed() < STUCK => {
                    self.waiting.extend(&slice)
                }
                Err(failure) => drop(self.broken.insert(check.name.clone(), failure)),
            }
        }
    }

    pub fn findings(&self) -> Findings {
        let first =
            |found: &BTreeMap<_, Vec<Problem>>| found.values().flatten().take(MOST_LISTED).cloned().collect();
        let failed = self.broken.iter().map(|(name, failure)| format!("{name} failed: {failure}"));
        Findings {
            listed: self.found.iter().map(|(name, found)| (name.clone(), first(found))).collect(),
            counts: self.counts.clone(),
            errors: self.file_errors.iter().cloned().chain(failed).collect(),
            waiting: self.waiting.len(),
        }
    }

    fn follow(&mut self, terrain: &Terrain) {
        let before = self.index.terrain().clone();
        self.index.update(terrain);
        let mut changed = terrain.changes_since(&before).patches;
        changed.extend(terrain.repainted_since(&before).chain(terrain.relabelled_since(&before)));
        let gone: Vec<PatchId> =
            changed.iter().copied().filter(|&patch| !terrain.patches.contains(patch)).collect();
        gone.iter().for_each(|patch| _ = self.waiting.remove(patch));
        self.forget(&gone);
        let zone_changed = |zone| {
            terrain
                .zones
                .get(zone)
                .zip(before.zones.get(zone))
                .is_some_and(|(now, old)| (now.frozen, &now.name) != (old.frozen, &old.name))
        };
        if changed.len() > terrain.patches.len() / 4
            || terrain.bank != before.bank
            || terrain.zones.diff(&before.zones).any(zone_changed)
        {
            return self.waiting = terrain.patches.ids().collect();
        }
        for (patch, version) in changed.into_iter().flat_map(|patch| [(patch, terrain), (patch, &before)]) {
            if version.patches.contains(patch) {
                let near = version.bounds([patch]).grown(REACH);
                self.waiting.extend(self.index.patches_where(|bounds| bounds.overlaps(near)));
            }
        }
    }

    fn forget(&mut self, patches: &[PatchId]) {
        for (name, found) in &mut self.found {
            let dropped: usize =
                patches.iter().filter_map(|patch| found.remove(patch)).map(|problems| problems.len()).sum();
            self.counts.entry(name.clone()).and_modify(|count| *count -= dropped);
        }
    }
}
