//! Changes corners, as few as it can, until every tile that is to be built can be.

use std::collections::VecDeque;

use rayon::prelude::*;

use super::canvas::{Canvas, Cell, FRESH, Fan, LAID, Place, SHARE};
use super::material::{Look, Material};
use crate::hash::mix;

/// A tile that is still illegal after this many changes round it is given up.
const MOST_TRIES: u8 = 12;

fn is_illegal(cell: &Cell) -> bool {
    cell.corners.faults() > 0 && cell.is_rebuilt()
}

impl Canvas<'_> {
    /// Returns how many tiles were given up.
    pub fn make_legal(&mut self) -> usize {
        let pages = (0..self.pages.len() as u32).into_par_iter().with_min_len(SHARE);
        let illegal: Vec<Place> =
            pages.flat_map_iter(|page| self.places(page).filter(|&place| is_illegal(&self[place]))).collect();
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

    /// The change of one corner that leaves the fewest faults round it. It may make things worse,
    /// which is the way out of a dead end. Among equals, what was asked for stays and spreads.
    fn best_change(&self, place: Place) -> Option<(Fan, Material)> {
        let Cell { corners, was, tries, .. } = self[place];
        let best_at = |corner: usize| {
            let fan = Some(self.fan(place, corner)).filter(|fan| !fan.is_locked)?;
            let (now, is_laid) = (corners.0[corner], fan.tiles.iter().any(|tile| self[tile.0].marks & LAID != 0));
            let score = |material: Material| {
                let gain = |&(place, corner, turn): &(Place, usize, u8)| {
                    let (before, mut after) = (self[place].corners, self[place].corners);
                    after.0[corner] = material.turned(turn);
                    if before.is_painted() { after.faults() - before.faults() } else { 0 }
                };
                let luck = mix(self.address(place) << 24 ^ u64::from(tries) << 16 ^ (corner as u64) << 14 ^ u64::from(material.set() << 2) ^ u64::from(material.rotation()));
                let doubt = (luck % (1 + u64::from(tries) / 2)) as i32;
                let undoes = i32::from(is_laid && material.set() != now.set());
                (fan.tiles.iter().map(gain).sum::<i32>() + 2 * undoes + doubt, was.corners.0.contains(&material), luck)
            };
            let others = corners.0.into_iter().chain([1, 3].map(|turns| now.turned(turns))).filter(|&other| other != now);
            let (score, material) = others.map(|other| (score(other), other)).min_by_key(|best| best.0)?;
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
            count += 1;
            if cell.marks & FRESH != 0 {
                self[place].corners = Look::NONE.corners;
                continue;
            }
            self[place].marks = 0;
            for corner in (0..4).filter(|&corner| cell.corners.0[corner] != cell.was.corners.0[corner]) {
                let fan = self.fan(place, corner);
                self.restore(&fan);
                waiting.extend(fan.tiles.iter().map(|tile| tile.0));
            }
        }
        count
    }
}
