//! Undo and redo: snapshots from before and after each step, bounded by the memory they hold.

use std::collections::VecDeque;

use std::sync::Arc;

use super::Run;
use super::journal::{Entries, Recorded};
use crate::terrain::Terrain;

const BUDGET_BYTES: usize = 1 << 30;

pub(super) struct Step {
    pub recorded: Arc<Recorded>,
    /// If it is an op, which can be run again.
    pub run: Option<Run>,
    pub before: Terrain,
    pub after: Terrain,
    bytes: usize,
}

pub(super) struct History {
    done: VecDeque<Step>,
    undone: Vec<Step>,
    /// Of the steps that are done.
    bytes: usize,
    budget: usize,
    /// Of steps that made room. A recording still has them.
    pub forgotten: Entries,
}

impl Default for History {
    fn default() -> Self {
        Self {
            done: VecDeque::new(),
            undone: Vec::new(),
            bytes: 0,
            budget: BUDGET_BYTES,
            forgotten: Entries::new(),
        }
    }
}

impl History {
    /// The oldest steps make room, but the newest can always be undone.
    pub fn push(&mut self, recorded: Recorded, run: Option<Run>, before: Terrain, after: Terrain) {
        self.undone.clear();
        let bytes = before.unshared_bytes(&after);
        self.done.push_back(Step { recorded: Arc::new(recorded), run, before, after, bytes });
        self.bytes += bytes;
        while self.bytes > self.budget
            && self.done.len() > 1
            && let Some(oldest) = self.done.pop_front()
        {
            self.bytes -= oldest.bytes;
            self.forgotten.extend(oldest.recorded.entries().cloned());
        }
    }

    pub fn done(&self) -> impl DoubleEndedIterator<Item = &Step> + ExactSizeIterator {
        self.done.iter()
    }

    /// In the order in which they would be redone.
    pub fn undone(&self) -> impl Iterator<Item = &Step> {
        self.undone.iter().rev()
    }

    /// Takes the newest step back for good.
    pub fn pop(&mut self) -> Option<Step> {
        self.done.pop_back().inspect(|step| self.bytes -= step.bytes)
    }

    pub fn undo(&mut self) -> Option<&Step> {
        let step = self.pop()?;
        self.undone.push(step);
        self.undone.last()
    }

    pub fn redo(&mut self) -> Option<&Step> {
        let step = self.undone.pop()?;
        self.bytes += step.bytes;
        self.done.push_back(step);
        self.done.back()
    }

    pub fn next_undo(&self) -> Option<&Step> {
        self.done.back()
    }

    pub fn next_redo(&self) -> Option<&Step> {
        self.undone.last()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::script::{Host, HostOptions, ParamValue, Params};

    #[test]
    fn memory_and_not_a_count_of_steps_bounds_the_history() {
        let host = Host::new(&HostOptions::default()).unwrap();
        let size = ["width", "depth"].map(|name| (name.to_owned(), ParamValue::Number(100.0)));
        let grid = host.run_op("grid", &Terrain::default(), &size.into()).unwrap().terrain;
        let steps_kept = |selected: u32| {
            let (mut history, mut terrain) =
                (History { budget: 2 << 20, ..History::default() }, grid.clone());
            terrain.select(crate::terrain::Level::Vertex, 1..=selected, Default::default());
            let params = Params::from([("delta".to_owned(), ParamValue::Vector(glam::DVec3::Z))]);
            for _ in 0..100 {
                let after = host.run_op("move", &terrain, &params).unwrap().terrain;
                let before = std::mem::replace(&mut terrain, after.clone());
                let entry = super::super::journal::Entry::op(&host.op("move").unwrap(), &params);
                history.push(Recorded { label: String::new(), lead: Vec::new(), entry }, None, before, after);
            }
            assert_eq!(history.forgotten.len() + history.done.len(), 100);
            history.done.len()
        };
        assert_eq!(steps_kept(1), 100);
        // 10,000 positions of 24 bytes, in 2 MB.
        assert_eq!(steps_kept(10_000), 8);
    }
}
