//! The tiles and colours of one patch.

use glam::DVec3;

use super::{Refusal, TILE_CORNERS, TileGrid};
use crate::refuse;

pub type Color = [u8; 3];
pub const WHITE: Color = [255; 3];

/// One cell of a patch's paint, packed into eight bytes: a large world has tens of millions.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Tile {
    layers: [u16; 3],
    /// From bit 0: three rotations, the quadrant, whether there is one, displace, vegetation.
    flags: u16,
}

/// A tile of the bank, turned by quarter turns.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TileLayer {
    pub tile: u16,
    pub rotation: u8,
}

const NO_LAYER: u16 = u16::MAX;
const HAS_QUADRANT: u16 = 1 << 8;

impl Tile {
    pub const EMPTY: Self = Self { layers: [NO_LAYER; 3], flags: 0 };

    pub fn new(layers: [Option<TileLayer>; 3], quadrant: Option<u8>, displace: u8, vegetation: u8) -> Self {
        let mut flags = quadrant.map_or(0, |quadrant| HAS_QUADRANT | u16::from(quadrant & 3) << 6);
        flags |= u16::from(displace & 15) << 9 | u16::from(vegetation & 3) << 13;
        for (index, layer) in layers.iter().enumerate() {
            flags |= layer.map_or(0, |layer| u16::from(layer.rotation & 3) << (2 * index));
        }
        Self { layers: layers.map(|layer| layer.map_or(NO_LAYER, |layer| layer.tile)), flags }
    }

    /// From flags and three layers, as `.drum` and zone files both store them. Bits that mean
    /// nothing are cleared, so that equal paint has equal bytes.
    pub fn from_bytes(bytes: [u8; 8]) -> Self {
        let [flags, layers @ ..] = bytemuck::cast::<_, [u16; 4]>(bytes).map(u16::from_le);
        let raw = Self { layers, flags };
        Self::new(raw.layers(), raw.quadrant(), raw.displace(), raw.vegetation())
    }

    pub fn to_bytes(self) -> [u8; 8] {
        bytemuck::cast([self.flags, self.layers[0], self.layers[1], self.layers[2]].map(u16::to_le))
    }

    /// Bottom first.
    pub fn layers(self) -> [Option<TileLayer>; 3] {
        std::array::from_fn(|index| {
            let (tile, rotation) = (self.layers[index], (self.flags >> (2 * index) & 3) as u8);
            (tile != NO_LAYER).then_some(TileLayer { tile, rotation })
        })
    }

    /// Which quarter of a 256 tile it shows, if it is part of one.
    pub fn quadrant(self) -> Option<u8> {
        (self.flags & HAS_QUADRANT != 0).then_some((self.flags >> 6 & 3) as u8)
    }

    pub fn displace(self) -> u8 {
        (self.flags >> 9 & 15) as u8
    }

    /// NeL's vegetation state, which is only carried along.
    pub fn vegetation(self) -> u8 {
        (self.flags >> 13 & 3) as u8
    }
}

/// Both arrays run row by row, with s varying fastest.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Paint {
    pub tiles: Box<[Tile]>,
    /// At the corners of the tiles.
    pub colors: Box<[Color]>,
}

impl Paint {
    pub fn blank(orders: [u8; 2]) -> Self {
        let (tiles, colors) = Self::counts(orders);
        Self { tiles: vec![Tile::EMPTY; tiles].into(), colors: vec![WHITE; colors].into() }
    }

    /// How many tiles and colours a patch with these orders has.
    pub fn counts(orders: [u8; 2]) -> (usize, usize) {
        let [s, t] = orders.map(usize::from);
        (s * t, (s + 1) * (t + 1))
    }

    pub fn fits(&self, orders: [u8; 2]) -> bool {
        Self::counts(orders) == (self.tiles.len(), self.colors.len())
    }

    pub fn has_tiles(&self) -> bool {
        self.tiles.iter().any(|tile| tile.layers != Tile::EMPTY.layers)
    }

    pub fn is_blank(&self) -> bool {
        self.tiles.iter().all(|&tile| tile == Tile::EMPTY) && self.colors.iter().all(|&color| color == WHITE)
    }

    /// Four little-endian u16 a tile, then three bytes a colour.
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut bytes = Vec::with_capacity(self.bytes());
        self.tiles.iter().for_each(|tile| bytes.extend_from_slice(&tile.to_bytes()));
        bytes.extend_from_slice(self.colors.as_flattened());
        bytes
    }

    pub fn from_bytes(bytes: &[u8], orders: [u8; 2]) -> Result<Self, Refusal> {
        let (tiles, colors) = Self::counts(orders);
        if bytes.len() != 8 * tiles + 3 * colors {
            refuse!(
                "paint for {} x {} tiles takes {} bytes, not {}",
                orders[0],
                orders[1],
                8 * tiles + 3 * colors,
                bytes.len()
            );
        }
        let (tiles, colors) = bytes.split_at(8 * tiles);
        let tiles = tiles.as_chunks().0.iter().map(|&tile| Tile::from_bytes(tile));
        Ok(Self { tiles: tiles.collect(), colors: colors.as_chunks().0.into() })
    }

    /// The paint of one child of a split. `halves` says, for each axis that is cut, which half. An
    /// order of 2 is doubled first: tiles are repeated, and colours interpolated.
    pub fn part(&self, orders: [u8; 2], halves: [Option<usize>; 2]) -> Self {
        let [s, t] = orders.map(usize::from);
        let sizes =
            [0, 1].map(|axis| if halves[axis].is_some() { ([s, t][axis] / 2).max(2) } else { [s, t][axis] });
        // Twice the parent's index, for the child's index along an axis.
        let doubled = |axis: usize, index: usize| match halves[axis] {
            Some(half) if orders[axis] == 2 => 2 * half + index,
            half => 2 * (half.unwrap_or(0) * sizes[axis] + index),
        };
        let color = |u: usize, v: usize| {
            let (u, v) = (doubled(0, u), doubled(1, v));
            let four = [(0, 0), (1, 0), (0, 1), (1, 1)]
                .map(|(du, dv)| self.colors[(v + dv) / 2 * (s + 1) + (u + du) / 2]);
            [0, 1, 2].map(|channel| {
                ((four.iter().map(|color| u16::from(color[channel])).sum::<u16>() + 2) / 4) as u8
            })
        };
        Self::from_fn(sizes, |u, v| self.tiles[doubled(1, v) / 2 * s + doubled(0, u) / 2], color)
    }

    /// Blended between the corners of the tile at an s and t.
    pub fn color_at(&self, orders: [u8; 2], at: [f64; 2]) -> Color {
        let grid = TileGrid(orders);
        let (place, width) = (grid.place(grid.under(at)), grid.size()[0] + 1);
        let inside = [0, 1].map(|axis| at[axis] * f64::from(orders[axis]) - place[axis] as f64);
        let part = |[du, dv]: [usize; 2]| {
            let weight = (1.0 - (inside[0] - du as f64).abs()) * (1.0 - (inside[1] - dv as f64).abs());
            DVec3::from(self.colors[(place[1] + dv) * width + place[0] + du].map(f64::from)) * weight
        };
        TILE_CORNERS.map(part).into_iter().sum::<DVec3>().round().to_array().map(|channel| channel as u8)
    }

    /// With other orders. Each tile is a copy of the one under its centre.
    pub fn resampled(&self, orders: [u8; 2], new_orders: [u8; 2]) -> Self {
        let (old, new) = (TileGrid(orders), TileGrid(new_orders));
        let at = |u: f64, v: f64| [u / f64::from(new_orders[0]), v / f64::from(new_orders[1])];
        let tile = |u: usize, v: usize| self.tiles[old.under(at(u as f64 + 0.5, v as f64 + 0.5))];
        Self::from_fn(new.size(), tile, |u, v| self.color_at(orders, at(u as f64, v as f64)))
    }

    /// For a patch that is turned by one corner or, if `mirrored`, reversed. No texture can be
    /// mirrored, so there each only keeps its top towards the same side.
    pub fn with_axes_swapped(&self, orders: [u8; 2], mirrored: bool) -> Self {
        let [s, t] = orders.map(usize::from);
        let tile = |u: usize, v: usize| {
            let old = self.tiles[if mirrored { u } else { t - 1 - u } * s + v];
            let turned = |layer: TileLayer| TileLayer {
                rotation: if mirrored { 5 - layer.rotation } else { layer.rotation + 3 },
                ..layer
            };
            // The quarters of a 256 tile must still join up.
            let quadrant = old.quadrant().map(|quadrant| if mirrored { 3 - quadrant } else { quadrant });
            Tile::new(old.layers().map(|layer| layer.map(turned)), quadrant, old.displace(), old.vegetation())
        };
        Self::from_fn([t, s], tile, |u, v| self.colors[if mirrored { u } else { t - u } * (s + 1) + v])
    }

    fn from_fn(
        [s, t]: [usize; 2],
        tile: impl Fn(usize, usize) -> Tile,
        color: impl Fn(usize, usize) -> Color,
    ) -> Self {
        let (mut tiles, mut colors) = (Vec::with_capacity(s * t), Vec::with_capacity((s + 1) * (t + 1)));
        (0..t).for_each(|v| tiles.extend((0..s).map(|u| tile(u, v))));
        (0..=t).for_each(|v| colors.extend((0..=s).map(|u| color(u, v))));
        Self { tiles: tiles.into(), colors: colors.into() }
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&*self.tiles) + size_of_val(&*self.colors)
    }
}
