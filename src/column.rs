//! A persistent array: a clone is one pointer, and a write copies one path of a radix tree.
//!
//! The tree has a fixed depth, so a read or a write costs the same in a world of any size. An
//! absent subtree stands for the default value.

use std::mem::size_of;

use triomphe::Arc;

const LEAF: usize = 64;
const FAN: usize = 32;

type Leaf<T> = Option<Arc<[T; LEAF]>>;
type Node<Child> = Option<Arc<[Child; FAN]>>;

#[derive(Clone, Debug)]
pub struct Column<T> {
    roots: Arc<Vec<Node<Node<Leaf<T>>>>>,
}

/// A place in the tree, and what each of two columns has there.
type Pair<'a, T> = (usize, Option<&'a T>, Option<&'a T>);

impl<T> Default for Column<T> {
    fn default() -> Self {
        Self { roots: Arc::new(Vec::new()) }
    }
}

impl<T: Clone + Default + PartialEq> Column<T> {
    /// `None` means the default value, though a stored value may equal the default too.
    #[inline]
    pub fn get(&self, index: usize) -> Option<&T> {
        let upper = self.roots.get(index / (LEAF * FAN * FAN))?.as_ref()?;
        let lower = upper[index / (LEAF * FAN) % FAN].as_ref()?;
        Some(&lower[index / LEAF % FAN].as_ref()?[index % LEAF])
    }

    #[inline]
    pub fn value(&self, index: usize) -> T {
        self.get(index).cloned().unwrap_or_default()
    }

    #[inline]
    pub fn get_mut(&mut self, index: usize) -> &mut T {
        &mut self.leaf_mut(index)[index % LEAF]
    }

    /// Writes nothing if the value is there already, which keeps subtrees shared.
    pub fn set(&mut self, index: usize, value: T) {
        let unchanged = match self.get(index) {
            Some(old) => *old == value,
            None => value == T::default(),
        };
        if !unchanged {
            *self.get_mut(index) = value;
        }
    }

    /// Every value that is not the default, in index order.
    pub fn iter(&self) -> impl Iterator<Item = (usize, &T)> {
        let default = T::default();
        self.leaves()
            .flat_map(|(first, leaf)| (first..).zip(leaf))
            .filter(move |(_, value)| **value != default)
    }

    /// The indices at which two columns differ, in order. Shared subtrees are not visited.
    pub fn diff<'a>(&'a self, other: &'a Self) -> impl Iterator<Item = usize> + 'a {
        unshared_leaves(&self.roots, &other.roots).flat_map(|(first, ours, theirs)| {
            let (default, mut differing) = (T::default(), 0u64);
            for slot in 0..LEAF {
                let differs =
                    ours.map_or(&default, |leaf| &leaf[slot]) != theirs.map_or(&default, |leaf| &leaf[slot]);
                differing |= u64::from(differs) << slot;
            }
            bits(differing).map(move |slot| first + slot)
        })
    }

    /// Calls `combine(ours, theirs)` wherever `other` stores anything, a leaf at a time.
    pub fn merge(&mut self, other: &Self, combine: impl Fn(&mut T, &T)) {
        for (first, leaf) in other.leaves() {
            for (ours, theirs) in self.leaf_mut(first).iter_mut().zip(leaf) {
                combine(ours, theirs);
            }
        }
    }

    /// Whether `test` holds in every leaf that `other` does not share. Quicker than a diff.
    pub fn all_unshared(&self, other: &Self, test: impl Fn(&T) -> bool) -> bool {
        unshared_leaves(&self.roots, &other.roots).all(|(_, ours, _)| ours.into_iter().flatten().all(&test))
    }

    /// Roughly the memory that this column holds and `other` does not.
    pub fn unshared_bytes(&self, other: &Self) -> usize {
        let leaves = unshared_leaves(&self.roots, &other.roots);
        leaves.filter(|(_, ours, _)| ours.is_some()).count() * size_of::<[T; LEAF]>()
    }

    fn leaves(&self) -> impl Iterator<Item = (usize, &[T; LEAF])> {
        unshared_leaves(&self.roots, &[]).filter_map(|(first, leaf, _)| Some((first, leaf?)))
    }

    #[inline(always)]
    fn leaf_mut(&mut self, index: usize) -> &mut [T; LEAF] {
        let roots = Arc::make_mut(&mut self.roots);
        let root = index / (LEAF * FAN * FAN);
        if roots.len() <= root {
            roots.resize(root + 1, None);
        }
        let upper = own(&mut roots[root]);
        let lower = own(&mut upper[index / (LEAF * FAN) % FAN]);
        own(&mut lower[index / LEAF % FAN])
    }
}

impl<T: Clone + Default + PartialEq> PartialEq for Column<T> {
    fn eq(&self, other: &Self) -> bool {
        self.diff(other).next().is_none()
    }
}

/// The places of a word's set bits, lowest first.
#[inline]
pub fn bits(word: u64) -> impl Iterator<Item = usize> {
    let nonzero = |word: u64| (word != 0).then_some(word);
    std::iter::successors(nonzero(word), move |&word| nonzero(word & (word - 1)))
        .map(|word| word.trailing_zeros() as usize)
}

#[inline(always)]
fn own<T: Clone + Default, const N: usize>(node: &mut Option<Arc<[T; N]>>) -> &mut [T; N] {
    #[cold]
    #[inline(never)]
    fn make_unique<T: Clone + Default, const N: usize>(node: &mut Option<Arc<[T; N]>>) {
        Arc::make_mut(node.get_or_insert_with(|| Arc::new(std::array::from_fn(|_| T::default()))));
    }
    if !node.as_ref().is_some_and(Arc::is_unique) {
        make_unique(node);
    }
    node.as_mut().and_then(Arc::get_mut).expect("nothing else holds it now")
}

/// The children of two nodes, side by side, wherever they are not the same allocation.
fn unshared<'a, T>(
    ours: &'a [Option<Arc<T>>],
    theirs: &'a [Option<Arc<T>>],
) -> impl Iterator<Item = Pair<'a, T>> {
    let count = if std::ptr::eq(ours, theirs) { 0 } else { ours.len().max(theirs.len()) };
    (0..count).filter_map(move |slot| {
        let child = |nodes: &'a [Option<Arc<T>>]| nodes.get(slot)?.as_deref();
        let (a, b) = (child(ours), child(theirs));
        (a.map(std::ptr::from_ref) != b.map(std::ptr::from_ref)).then_some((slot, a, b))
    })
}

fn unshared_leaves<'a, T>(
    ours: &'a [Node<Node<Leaf<T>>>],
    theirs: &'a [Node<Node<Leaf<T>>>],
) -> impl Iterator<Item = Pair<'a, [T; LEAF]>> {
    fn descend<'a, Child>(
        (index, ours, theirs): Pair<'a, [Option<Arc<Child>>; FAN]>,
    ) -> impl Iterator<Item = Pair<'a, Child>> {
        unshared(ours.map_or(&[], |node| node), theirs.map_or(&[], |node| node))
            .map(move |(slot, a, b)| (index * FAN + slot, a, b))
    }
    unshared(ours, theirs).flat_map(descend).flat_map(descend).map(|(leaf, a, b)| (leaf * LEAF, a, b))
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use super::*;

    #[test]
    fn snapshots_and_diffs_agree_with_a_plain_map() {
        let mut random = fastrand::Rng::with_seed(1);
        let mut versions = vec![(Column::<u8>::default(), BTreeMap::new())];
        for _ in 0..300 {
            let (mut column, mut map) = versions[random.usize(..versions.len())].clone();
            for _ in 0..random.usize(..20) {
                let reach = 1 << random.u32(1..21);
                let (index, value) = (random.usize(..reach), random.u8(..3));
                column.set(index, value);
                map.insert(index, value);
            }
            map.retain(|_, value| *value != 0);
            versions.push((column, map));
        }
        for pair in versions.windows(2) {
            let [(a, a_map), (b, b_map)] = pair else { unreachable!() };
            assert!(a.iter().map(|(index, value)| (index, *value)).eq(a_map.clone()));
            let mut expected: Vec<usize> = a_map.keys().chain(b_map.keys()).copied().collect();
            expected.retain(|index| a_map.get(index) != b_map.get(index));
            expected.sort_unstable();
            expected.dedup();
            assert_eq!(a.diff(b).collect::<Vec<_>>(), expected);
        }
    }

    #[test]
    fn a_write_unshares_one_leaf_however_long_the_column() {
        let mut column = Column::<u32>::default();
        (0..200_000).for_each(|index| column.set(index, 7));
        let mut edited = column.clone();
        edited.set(123_456, 8);
        assert_eq!(edited.unshared_bytes(&column), LEAF * 4);
        assert_eq!(column.value(123_456), 7);
    }
}
