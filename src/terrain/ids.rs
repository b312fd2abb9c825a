//! Names for the parts of a terrain. Ids count from 1, are saved, and are never reused.

use std::fmt;
use std::hash::Hash;
use std::num::NonZeroU32;

/// Leaves room in a `u32` for the slot of a [`Control`].
pub const MAX_ID: u32 = (1 << 28) - 1;

crate::named_enum! {
    /// A kind of element.
    #[derive(Default)]
    Level { Zone = "zone", Vertex = "vertex", Edge = "edge", #[default] Patch = "patch" }
}

pub trait Id: Copy + Ord + Hash + fmt::Display + Send + Sync + 'static {
    const LEVEL: Level;

    fn new(number: u32) -> Option<Self>;
    fn number(self) -> u32;

    #[inline]
    fn index(self) -> usize {
        self.number() as usize
    }

    /// For indices that came out of a column of this kind, where 0 is never used.
    #[inline]
    fn at(index: usize) -> Self {
        Self::new(index as u32).expect("columns store nothing at index 0")
    }

    fn element(self) -> Element {
        Element { level: Self::LEVEL, number: self.number() }
    }
}

macro_rules! ids {
    ($($name:ident: $level:ident),+) => {$(
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $name(NonZeroU32);

        impl Id for $name {
            const LEVEL: Level = Level::$level;

            #[inline]
            fn new(number: u32) -> Option<Self> {
                NonZeroU32::new(number).filter(|_| number <= MAX_ID).map(Self)
            }

            #[inline]
            fn number(self) -> u32 {
                self.0.get()
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
                self.element().fmt(out)
            }
        }
    )+};
}

ids!(ZoneId: Zone, VertexId: Vertex, EdgeId: Edge, PatchId: Patch);

/// An element of any kind.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Element {
    pub level: Level,
    pub number: u32,
}

impl fmt::Display for Element {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{} {}", self.level, self.number)
    }
}

/// One of the points that shape the ground.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Control {
    Vertex(VertexId),
    /// The handle of an edge at its end 0 or 1.
    Handle(EdgeId, u8),
    /// The interior control of a patch at its corner 0 to 3.
    Interior(PatchId, u8),
}

impl Control {
    /// The number by which scripts know this control: 8 x id + slot.
    #[inline]
    pub fn number(self) -> u32 {
        match self {
            Self::Vertex(vertex) => vertex.number() * 8,
            Self::Handle(edge, end) => edge.number() * 8 + 1 + u32::from(end),
            Self::Interior(patch, corner) => patch.number() * 8 + 4 + u32::from(corner),
        }
    }

    #[inline]
    pub fn from_number(number: u32) -> Option<Self> {
        let (id, slot) = (number / 8, (number % 8) as u8);
        match slot {
            0 => Id::new(id).map(Self::Vertex),
            1 | 2 => Id::new(id).map(|edge| Self::Handle(edge, slot - 1)),
            3 => None,
            _ => Id::new(id).map(|patch| Self::Interior(patch, slot - 4)),
        }
    }

    #[inline]
    pub fn element(self) -> Element {
        match self {
            Self::Vertex(vertex) => vertex.element(),
            Self::Handle(edge, _) => edge.element(),
            Self::Interior(patch, _) => patch.element(),
        }
    }
}

impl fmt::Display for Control {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Vertex(vertex) => vertex.fmt(out),
            Self::Handle(edge, _) => write!(out, "a handle of {edge}"),
            Self::Interior(patch, _) => write!(out, "an interior of {patch}"),
        }
    }
}

/// Sorts and drops repeats, as every query does before its ids can reach a result.
pub fn sorted<T: Ord>(ids: impl IntoIterator<Item = T>) -> Vec<T> {
    let mut ids: Vec<T> = ids.into_iter().collect();
    ids.sort_unstable();
    ids.dedup();
    ids
}
