//! Paint as one material at each corner of a tile, and the layers that show it.

use crate::bank::{Bank, Cover, Role};
use crate::terrain::Tile;

/// A set of the bank at a rotation.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Material(u16);

impl Material {
    /// At the corners of a tile that is empty, or that the bank cannot explain.
    pub const NONE: Self = Self(u16::MAX);

    #[inline]
    pub fn new(set: u16, rotation: u8) -> Self {
        Self(set << 2 | u16::from(rotation & 3))
    }

    #[inline]
    pub fn set(self) -> u16 {
        self.0 >> 2
    }

    #[inline]
    pub fn rotation(self) -> u8 {
        (self.0 & 3) as u8
    }

    #[inline]
    pub fn turned(self, turns: u8) -> Self {
        Self::new(self.set(), self.rotation() + turns)
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Corners(pub [Material; 4]);

/// What a stored tile shows.
#[derive(Clone, Copy, Debug)]
pub struct Look {
    pub corners: Corners,
    /// A bit for each side on which the top layer that crosses it covers three quarters.
    pub far: u8,
}

impl Look {
    pub const NONE: Self = Self { corners: Corners([Material::NONE; 4]), far: 0 };

    #[inline]
    pub fn of(tile: Tile, bank: &Bank) -> Self {
        let [bottom, upper @ ..] = tile.layers();
        let Some((layer, (set, Role::Small | Role::Big))) =
            bottom.and_then(|layer| Some((layer, bank.role(layer.tile)?)))
        else {
            return Self::NONE;
        };
        let mut look = Self { corners: Corners([Material::new(set, layer.rotation); 4]), far: 0 };
        for layer in upper.into_iter().flatten() {
            let Some((set, Role::Transition(index))) = bank.role(layer.tile) else { return Self::NONE };
            let cover = Cover::of(index).turned(layer.rotation);
            for corner in (0..4).filter(|corner| cover.corners >> corner & 1 == 1) {
                look.corners.0[corner] = Material::new(set, layer.rotation);
            }
            look.far = look.far & !(cover.corners | cover.turned(3).corners) | cover.far;
        }
        look
    }
}

impl Corners {
    #[inline]
    pub fn is_painted(self) -> bool {
        self.0[0] != Material::NONE
    }

    #[inline]
    pub fn is_uniform(self) -> bool {
        self.0 == [self.0[0]; 4]
    }

    #[inline]
    pub fn side(self, side: usize) -> [Material; 2] {
        [self.0[side], self.0[(side + 1) % 4]]
    }

    /// The layer that shows at each corner. Later sets lie on top, and within a set a rotation lies
    /// on the one before it.
    pub fn levels(self) -> [u8; 4] {
        let [a, b, c, d] = self.0;
        let rank = |material: Material| {
            let under = material.turned(3);
            2 * material.set() + u16::from((a == under) | (b == under) | (c == under) | (d == under))
        };
        let ranks @ [a, b, c, d] = [rank(a), rank(b), rank(c), rank(d)];
        let is_first = [true, b != a, (c != a) & (c != b), (d != a) & (d != b) & (d != c)];
        let level =
            |rank: u16| (0..4).map(|corner| u8::from((ranks[corner] < rank) & is_first[corner])).sum();
        [level(a), level(b), level(c), level(d)]
    }

    /// Whether both upper layers cross a side. The top one must then cover enough to hide the other.
    pub fn hides_a_layer(self, side: usize) -> bool {
        let levels = self.levels();
        levels[side].abs_diff(levels[(side + 1) % 4]) == 2
    }

    /// 0 if a tile can show these corners, and more the further they are from that.
    #[inline]
    pub fn faults(self) -> i32 {
        if self.is_uniform() {
            return 0;
        }
        let opposed =
            self.0.iter().map(|material| self.0.iter().filter(|&&other| other == material.turned(2)).count());
        match opposed.sum::<usize>() {
            0 => {
                let levels = self.levels();
                let is_diagonal = |level: u8| matches!(covered(levels, level), 0b0101 | 0b1010);
                i32::from(levels.contains(&3) || is_diagonal(1) || is_diagonal(2))
            }
            pairs => pairs as i32,
        }
    }
}

/// A bit for each corner that a layer covers.
pub fn covered(levels: [u8; 4], layer: u8) -> u8 {
    (0..4).map(|corner| u8::from(levels[corner] >= layer) << corner).sum()
}

/// `None` for a tile that is empty, or that the bank cannot explain.
#[inline]
pub fn corner_sets(tile: Tile, bank: &Bank) -> Option<[u16; 4]> {
    Some(Look::of(tile, bank).corners)
        .filter(|corners| corners.is_painted())
        .map(|corners| corners.0.map(Material::set))
}
