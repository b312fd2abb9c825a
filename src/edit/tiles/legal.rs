//! Changes corners, as few as it can, until every tile that is to be built can be.

use std::collections::VecDeque;

use rayon::prelude::*;

use super::canvas::{Canvas, Cell, FRESH, Fan, LAID, Place, SHARE};
use super::material::{Look, Material};
use crate::hash::mix;

/// A tile that is still illegal after this many changes round it is given up.
const MOST_TRIES: u8 = 60;

fn is_illegal(cell: &Cell) -> bool {
    cell.corners.faults() > 0 && cell.is_rebuilt()
}

impl Canvas<'_> {
    /// Returns how many tiles were given up.
    pub fn make_legal(&mut self) -> usize {
        let pages = (0..self.pages.len() as u32).into_par_iter().with_min_len(SHARE);
        let illegal: Vec<Place> =
            pages.flat_map_iter(|page| self.mixed(page).filter(|&place| is_illegal(&self[place]))).collect();
        let (mut waiting, mut hopeless) = (VecDeque::from(illegal), Vec::new());
        while let Some(place) = waiting.pop_front() {
            if !is_illegal(&self[place]) {
                continue;
            }
            match self.best_change(place).filter(|_| self[place].tries < MOST_TRIES) {
                Some((fan, material)) => {
                    self[place].tries += 1;
                    self.fill(&fan, material);
                    waiting.extend(fan.tiles.iter().map(|tile| tile.0));
                }
                None => hopeless.push(place),
            }
        }
        self.give_up(hopeless)
    }

    /// The change of one corner that leaves the fewest faults round it. A tile's faults count for more
    /// each time it is tried, which is the way out of a dead end. Among equals, what was asked for stays
    /// and spreads.
    fn best_change(&self, place: Place) -> Option<(Fan, Material)> {
        let Cell { corners, was, tries, .. } = self[place];
        let best_at = |corner: usize| {
            let fan = Some(self.fan(place, corner)).filter(|fan| !fan.is_locked)?;
            let (now, is_laid) =
                (corners.0[corner], fan.tiles.iter().any(|tile| self[tile.0].marks & LAID != 0));
            let score = |material: Material| {
                let faults = |&(place, corner, turn): &(Place, usize, u8)| {
                    let Cell { corners: before, tries, .. } = self[place];
                    let mut after = before;
                    after.0[corner] = material.turned(turn);
                    if before.is_painted() {
                        (after.faults() - before.faults()) * (1 + i32::from(tries))
                    } else {
                        0
                    }
                };
                let undoes = i32::from(is_laid && material.set() != now.set());
                let luck = [tries.into(), corner as u64, material.set().into(), material.rotation().into()]
                    .into_iter()
                    .fold(self.address(place), |luck, more| mix(luck) ^ more);
                (
                    fan.tiles.iter().map(faults).sum::<i32>() + 2 * undoes,
                    !corners.0.contains(&material),
                    was.corners.0.contains(&material),
                    mix(luck),
                )
            };
            let is_plain = corners.0.iter().all(|other| other.rotation() == now.rotation());
            let turns = 0..if is_plain && tries == 0 { 1 } else { 4 };
            let others =
                corners.0.into_iter().flat_map(|other| turns.clone().map(move |turns| other.turned(turns)));
            let (score, material) = others
                .filter(|&other| other != now)
                .map(|other| (score(other), other))
                .min_by_key(|best| best.0)?;
            Some((score, fan, material))
        };
        (0..4).filter_map(best_at).min_by_key(|best| best.0).map(|(_, fan, material)| (fan, material))
    }

    /// Takes tiles back to what they were, and then those that this makes illegal.
    fn give_up(&mut self, mut waiting: Vec<Place>) -> usize {
        let mut count = 0;
        while let Some(place) = waiting.pop() {
            let cell = self[place];
            if !is_illegal(&cell) {
                continue;
            }
            let first = cell.corners.0[0];
            if self.page(place).is_of_landscape && cell.corners.0.iter().all(|own| own.set() == first.set()) {
                // Only rotations clash, and a jump in those shows less than a bare tile.
                self[place].corners.0 = [first; 4];
                continue;
            }
            count += 1;
            if cell.marks & FRESH != 0 {
                self[place].corners = Look::NONE.corners;
                continue;
            }
            (self[place].marks, self[place].displace) = (0, None);
            for corner in (0..4).filter(|&corner| cell.corners.0[corner] != cell.was.corners.0[corner]) {
                let fan = self.fan(place, corner);
                self.restore(&fan);
                waiting.extend(fan.tiles.iter().map(|tile| tile.0));
            }
        }
        count
    }
}
