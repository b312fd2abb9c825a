//! Columns indexed by id: the elements of one kind, and sets of numbers.

use std::marker::PhantomData;

use super::{Id, MAX_ID, Refusal};
use crate::column::{self, Column};
use crate::refuse;

/// The most elements of one kind that a terrain can hold at once.
pub const MAX_ELEMENTS: usize = 1 << 24;

#[derive(Clone, Debug, PartialEq)]
pub struct Table<I, T: Clone + PartialEq> {
    rows: Column<Option<T>>,
    len: usize,
    last_id: u32,
    id: PhantomData<I>,
}

impl<I, T: Clone + PartialEq> Default for Table<I, T> {
    fn default() -> Self {
        Self { rows: Column::default(), len: 0, last_id: 0, id: PhantomData }
    }
}

impl<I: Id, T: Clone + PartialEq> Table<I, T> {
    pub fn len(&self) -> usize {
        self.len
    }

    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// The highest id ever given out.
    pub fn last_id(&self) -> u32 {
        self.last_id
    }

    #[inline]
    pub fn get(&self, id: I) -> Option<&T> {
        self.rows.get(id.index())?.as_ref()
    }

    /// The id with this number, if it is in use.
    #[inline]
    pub fn find(&self, number: u32) -> Option<I> {
        I::new(number).filter(|&id| self.contains(id))
    }

    #[inline]
    pub fn contains(&self, id: I) -> bool {
        self.get(id).is_some()
    }

    pub fn iter(&self) -> impl Iterator<Item = (I, &T)> {
        self.rows.iter().filter_map(|(index, row)| Some((I::at(index), row.as_ref()?)))
    }

    pub fn ids(&self) -> impl Iterator<Item = I> {
        self.iter().map(|(id, _)| id)
    }

    /// The elements that were added, removed or changed.
    pub fn diff<'a>(&'a self, other: &'a Self) -> impl Iterator<Item = I> + 'a {
        self.rows.diff(&other.rows).map(I::at)
    }

    pub(super) fn unshared_bytes(&self, other: &Self) -> usize {
        self.rows.unshared_bytes(&other.rows)
    }

    pub(super) fn push(&mut self, row: T) -> Result<I, Refusal> {
        if self.len >= MAX_ELEMENTS {
            refuse!("a terrain holds at most {MAX_ELEMENTS} elements of the kind '{}'", I::LEVEL);
        }
        self.skip_to(self.last_id.saturating_add(1))?;
        *self.rows.get_mut(self.last_id as usize) = Some(row);
        self.len += 1;
        Ok(I::at(self.last_id as usize))
    }

    /// Uses up every id to `last_id`, as a file does for the elements it once had.
    pub(crate) fn skip_to(&mut self, last_id: u32) -> Result<(), Refusal> {
        if last_id > MAX_ID || last_id < self.last_id {
            refuse!("{} ids must rise, and stay at or below {MAX_ID}", I::LEVEL);
        }
        self.last_id = last_id;
        Ok(())
    }

    pub(super) fn remove(&mut self, id: I) -> T {
        self.len -= 1;
        self.rows.get_mut(id.index()).take().expect("the id is in use")
    }
}

/// Ids are checked where they enter, from a script or a file, so a missing one here is a bug.
impl<I: Id, T: Clone + PartialEq> std::ops::Index<I> for Table<I, T> {
    type Output = T;

    #[inline]
    fn index(&self, id: I) -> &T {
        self.get(id).expect("the id is in use")
    }
}

impl<I: Id, T: Clone + PartialEq> std::ops::IndexMut<I> for Table<I, T> {
    #[inline(always)]
    fn index_mut(&mut self, id: I) -> &mut T {
        self.rows.get_mut(id.index()).as_mut().expect("the id is in use")
    }
}

/// A persistent set of numbers.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct NumberSet {
    words: Column<u64>,
    len: usize,
}

impl NumberSet {
    pub fn len(&self) -> usize {
        self.len
    }

    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    #[inline]
    pub fn contains(&self, number: u32) -> bool {
        self.words.value(number as usize / 64) >> (number % 64) & 1 == 1
    }

    #[inline]
    pub fn set(&mut self, number: u32, member: bool) {
        if self.contains(number) != member {
            *self.words.get_mut(number as usize / 64) ^= 1 << (number % 64);
            self.len = if member { self.len + 1 } else { self.len - 1 };
        }
    }

    /// In rising order.
    pub fn iter(&self) -> impl Iterator<Item = u32> {
        self.words.iter().flat_map(|(index, &word)| bits(index, word))
    }

    pub fn ids<I: Id>(&self) -> impl Iterator<Item = I> {
        self.iter().filter_map(I::new)
    }

    /// The numbers that are in just one of the two sets.
    pub fn diff<'a>(&'a self, other: &'a Self) -> impl Iterator<Item = u32> + 'a {
        let changed = self.words.diff(&other.words);
        changed.flat_map(|index| bits(index, self.words.value(index) ^ other.words.value(index)))
    }
}

fn bits(index: usize, word: u64) -> impl Iterator<Item = u32> {
    column::bits(word).map(move |bit| (index * 64 + bit) as u32)
}

impl FromIterator<u32> for NumberSet {
    fn from_iter<T: IntoIterator<Item = u32>>(numbers: T) -> Self {
        let mut set = Self::default();
        numbers.into_iter().for_each(|number| set.set(number, true));
        set
    }
}
