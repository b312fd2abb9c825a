//! What lies across a patch's sides: which patches, and which tiles.

use smallvec::SmallVec;

use super::{PatchId, Terrain};

/// The part of a side that one other patch lies along.
#[derive(Clone, Copy, Debug)]
pub struct Seam {
    pub patch: PatchId,
    pub side: usize,
    /// Where it starts and ends on each of the two sides, from 0 to 1. Ours rises, and theirs falls.
    pub ours: [f64; 2],
    pub theirs: [f64; 2],
    /// How many tiles each has along it.
    pub tiles: [f64; 2],
}

impl Seam {
    /// The place on their side, if this one on ours is on the seam.
    pub fn follow(&self, along: f64) -> Option<f64> {
        let ([from, to], [start, end]) = (self.ours, self.theirs);
        (from..=to).contains(&along).then(|| start + (along - from) / (to - from) * (end - start))
    }

    pub fn links_tiles(&self) -> bool {
        self.tiles[0] == self.tiles[1]
    }
}

/// What a rotation gains on a step out through one side and in through another.
#[inline]
pub fn turn_between(side: usize, their_side: usize) -> u8 {
    ((their_side + 6 - side) % 4) as u8
}

/// A tile of a patch, by its place in the patch's paint.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct TileAt {
    pub patch: PatchId,
    pub index: u8,
}

/// The tiles of a patch with these orders.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct TileGrid(pub [u8; 2]);

/// Where each corner of a tile is, along u and v.
pub const TILE_CORNERS: [[usize; 2]; 4] = [[0, 0], [0, 1], [1, 1], [1, 0]];

impl TileGrid {
    #[inline]
    pub fn size(self) -> [usize; 2] {
        self.0.map(usize::from)
    }

    #[inline]
    pub fn count(self) -> usize {
        self.size()[0] * self.size()[1]
    }

    #[inline]
    pub fn place(self, index: usize) -> [usize; 2] {
        [index & (self.size()[0] - 1), index >> self.0[0].trailing_zeros()]
    }

    #[inline]
    pub fn index(self, [u, v]: [usize; 2]) -> usize {
        v * self.size()[0] + u
    }

    /// The tile that holds a point of the patch.
    pub fn under(self, at: [f64; 2]) -> usize {
        let size = self.size();
        self.index([0, 1].map(|axis| ((at[axis] * size[axis] as f64) as usize).min(size[axis] - 1)))
    }

    /// The s and t of a point of a tile.
    pub fn point(self, index: usize, inside: [f64; 2]) -> [f64; 2] {
        [0, 1].map(|axis| (self.place(index)[axis] as f64 + inside[axis]) / f64::from(self.0[axis]))
    }

    /// The next tile in the patch, or else how many tiles along the patch's side this one is.
    #[inline]
    pub fn step(self, index: usize, side: usize) -> Result<usize, usize> {
        let ([u, v], [s, t]) = (self.place(index), self.size());
        match side {
            0 => {
                if u > 0 {
                    Ok(index - 1)
                } else {
                    Err(v)
                }
            }
            1 => {
                if v + 1 < t {
                    Ok(index + s)
                } else {
                    Err(u)
                }
            }
            2 => {
                if u + 1 < s {
                    Ok(index + 1)
                } else {
                    Err(t - 1 - v)
                }
            }
            _ => {
                if v > 0 {
                    Ok(index - s)
                } else {
                    Err(s - 1 - u)
                }
            }
        }
    }

    /// The tile so many steps along a side.
    #[inline]
    pub fn on_side(self, side: usize, step: usize) -> usize {
        let [s, t] = self.size();
        self.index(match side {
            0 => [0, step],
            1 => [step, t - 1],
            2 => [s - 1, t - 1 - step],
            _ => [s - 1 - step, 0],
        })
    }

    /// The four tiles of each block that a big tile can cover, in the order of corners.
    pub fn blocks(self) -> impl Iterator<Item = [usize; 4]> {
        let [s, t] = self.size();
        let firsts = (0..t).step_by(2).flat_map(move |v| (0..s).step_by(2).map(move |u| v * s + u));
        firsts.map(move |first| [first, first + s, first + s + 1, first + 1])
    }
}

impl Terrain {
    #[inline]
    pub fn tile_grid(&self, patch: PatchId) -> TileGrid {
        TileGrid(self.patches[patch].style.orders)
    }

    pub fn seams(&self, patch: PatchId, side: usize) -> SmallVec<[Seam; 4]> {
        let own = self.carrier(patch, side).1;
        let seam = |(other, edge)| {
            let their_side = self.patches[other].side_of(edge)?;
            let far = self.carrier(other, their_side).1;
            let shared =
                if own[0].abs_diff(own[1]) <= far[0].abs_diff(far[1]) { own } else { [far[1], far[0]] };
            let [ours, theirs] = [own, far].map(|side| {
                let [from, to] = side.map(f64::from);
                shared.map(|quarter| ((f64::from(quarter) - from) / (to - from)).abs())
            });
            let tiles =
                [(patch, side, ours), (other, their_side, theirs)].map(|(patch, side, [from, to])| {
                    f64::from(self.patches[patch].tiles_along(side)) * (to - from).abs()
                });
            Some(Seam { patch: other, side: their_side, ours, theirs, tiles })
        };
        self.across(patch, self.patches[patch].edges[side]).into_iter().filter_map(seam).collect()
    }

    /// Each tile along a side that is linked across it: its step, the tile there, and that tile's side.
    pub fn tile_links(&self, patch: PatchId, side: usize) -> impl Iterator<Item = (usize, TileAt, usize)> {
        let count = f64::from(self.patches[patch].tiles_along(side));
        self.seams(patch, side).into_iter().filter(Seam::links_tiles).flat_map(move |seam| {
            let (steps, grid) = (seam.ours.map(|along| (along * count) as usize), self.tile_grid(seam.patch));
            let end = (seam.theirs[0] * f64::from(self.patches[seam.patch].tiles_along(seam.side))) as usize;
            (steps[0]..steps[1]).map(move |step| {
                let index = grid.on_side(seam.side, end - 1 - (step - steps[0])) as u8;
                (step, TileAt { patch: seam.patch, index }, seam.side)
            })
        })
    }

    /// Those that share a corner or a seam with it, some more than once, and itself.
    pub fn patches_round(&self, patch: PatchId) -> impl Iterator<Item = PatchId> {
        let row = &self.patches[patch];
        let hosts = row.vertices.into_iter().filter_map(|vertex| Some(self.vertices[vertex].bound?.host));
        let carried = row.edges.into_iter().flat_map(|edge| self.bound_vertices(edge));
        let at_vertices = row.vertices.into_iter().chain(carried).flat_map(|vertex| self.patches_at(vertex));
        at_vertices.chain(hosts.flat_map(|host| self.edges[host].patches()))
    }
}
