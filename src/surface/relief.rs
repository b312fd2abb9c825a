//! The bumps that displacement maps add to painted ground. Only pictures show them: every method
//! works on the surface without.

use glam::{DVec2, DVec3};

use crate::bank::{Bank, MAP_SIZE, Map};
use crate::bezier::{Net, along_side};
use crate::terrain::{Paint, PatchId, Terrain, Tile, TileGrid, VertexId};

const TEXELS_PER_TILE: f64 = 4.0;

#[derive(Clone, Copy)]
pub struct Relief<'a> {
    pub terrain: &'a Terrain,
    pub bank: &'a Bank,
}

/// One patch that has paint.
pub struct PatchRelief<'a> {
    bank: &'a Bank,
    paint: &'a Paint,
    grid: TileGrid,
    rotation: u8,
    no_smooth: [bool; 4],
    net: Net,
}

fn map_of(tile: Tile, bank: &Bank) -> Option<&Map> {
    let (set, _) = bank.role(tile.layers()[0]?.tile)?;
    bank.sets[usize::from(set)].maps[usize::from(tile.displace())].as_deref()
}

impl<'a> Relief<'a> {
    pub fn is_rough(self, patch: PatchId) -> bool {
        self.terrain
            .paint(patch)
            .is_some_and(|paint| paint.tiles.iter().any(|&tile| map_of(tile, self.bank).is_some()))
    }

    /// Whether a patch has the same maps on the same tiles in another terrain.
    pub fn same_maps(self, other: &Terrain, patch: PatchId) -> bool {
        let maps = |terrain: &'_ Terrain| -> Vec<_> {
            let tiles = terrain.paint(patch).into_iter().flat_map(|paint| &paint.tiles);
            tiles.map(|&tile| map_of(tile, self.bank).map(std::ptr::from_ref)).collect()
        };
        maps(self.terrain) == maps(other)
    }

    pub fn on(self, patch: PatchId) -> Option<PatchRelief<'a>> {
        let (terrain, row) = (self.terrain, &self.terrain.patches[patch]);
        Some(PatchRelief {
            bank: self.bank,
            paint: terrain.paint(patch)?,
            grid: terrain.tile_grid(patch),
            rotation: row.style.noise_rotation,
            no_smooth: row.edges().map(|edge| terrain.edges[edge].no_smooth),
            net: terrain.shape().net(patch),
        })
    }

    /// The mean of what each patch there would add.
    pub fn at_vertex(self, vertex: VertexId) -> DVec3 {
        let (terrain, row) = (self.terrain, &self.terrain.vertices[vertex]);
        if row.edges().iter().any(|&edge| terrain.edges[edge].no_smooth) {
            return DVec3::ZERO;
        }
        let corners = terrain
            .patches_at(vertex)
            .filter_map(|patch| Some((patch, terrain.patches[patch].corner_of(vertex)?, 0.0)));
        let host = row.bound().and_then(|bound| {
            let patch = terrain.edges[bound.host].patches().next()?;
            let side = terrain.patches[patch].side_of(bound.host)?;
            Some((patch, side, f64::from(bound.quarters.abs_diff(terrain.carrier(patch, side).1[0])) / 4.0))
        });
        let offsets = corners.chain(host).map(|(patch, side, along)| {
            self.on(patch).map_or(DVec3::ZERO, |patch| patch.on_side(side, along))
        });
        let (sum, count) =
            offsets.fold((DVec3::ZERO, 0.0), |(sum, count), offset| (sum + offset, count + 1.0));
        sum / count
    }

    /// For places along a side, from 0 to 1. The patch across it gets the same bits.
    pub fn along(self, patch: PatchId, side: usize) -> impl Fn(f64) -> DVec3 {
        let (terrain, own) = (self.terrain, self.on(patch));
        let seams: smallvec::SmallVec<[_; 1]> =
            terrain.seams(patch, side).into_iter().map(|seam| (seam, self.on(seam.patch))).collect();
        move |along| {
            let at_end = |patch: PatchId, side: usize, along: f64| {
                (along.fract() == 0.0)
                    .then(|| self.at_vertex(terrain.patches[patch].vertices()[(side + along as usize) % 4]))
            };
            let offset = |patch: &Option<PatchRelief>, side, along| {
                patch.as_ref().map_or(DVec3::ZERO, |patch| patch.on_side(side, along))
            };
            at_end(patch, side, along).unwrap_or_else(|| {
                match seams.iter().find_map(|(seam, other)| Some((seam, other, seam.follow(along)?))) {
                    Some((seam, other, there)) => at_end(seam.patch, seam.side, there).unwrap_or_else(|| {
                        (offset(&own, side, along) + offset(other, seam.side, there)) / 2.0
                    }),
                    None => offset(&own, side, along),
                }
            })
        }
    }
}

impl PatchRelief<'_> {
    /// In metres along the normal: the maps of the four nearest tiles, blended between their centres.
    pub fn height(&self, s: f64, t: f64) -> f64 {
        let size = DVec2::from(self.grid.0.map(f64::from));
        let at = DVec2::new(s, t) * size;
        let (texel, whole) = (at * TEXELS_PER_TILE, MAP_SIZE as f64);
        let texel = match self.rotation {
            0 => texel,
            1 => DVec2::new(whole - texel.y, texel.x),
            2 => whole - texel,
            _ => DVec2::new(texel.y, whole - texel.x),
        };
        // Whole maps are added so that the cast rounds down.
        let texels = blend(texel + 2.0 * whole);
        let mut height = 0.0;
        for (tile, share) in blend((at - 0.5).clamp(DVec2::ZERO, size - 1.0)) {
            if let Some(map) = map_of(self.paint.tiles[self.grid.index(tile)], self.bank) {
                let value =
                    |([u, v], weight): ([usize; 2], f64)| weight * f64::from(map[v % MAP_SIZE][u % MAP_SIZE]);
                height += share * texels.clone().map(value).sum::<f64>();
            }
        }
        let to_sides = [at.x, size.y - at.y, size.x - at.x, at.y];
        let fade = (0..4)
            .filter(|&side| self.no_smooth[side])
            .fold(1.0, |fade, side| f64::min(fade, to_sides[side]));
        fade * height / 127.0
    }

    /// The most that `height` can be, either way.
    pub fn peak(&self) -> f64 {
        let mut maps: smallvec::SmallVec<[&Map; 8]> = Default::default();
        for map in self.paint.tiles.iter().filter_map(|&tile| map_of(tile, self.bank)) {
            maps.extend(Some(map).filter(|&map| maps.iter().all(|&known| !std::ptr::eq(known, map))));
        }
        maps.iter()
            .flat_map(|map| map.as_flattened())
            .map(|height| height.unsigned_abs())
            .max()
            .map_or(0.0, |most| f64::from(most) / 127.0)
    }

    fn on_side(&self, side: usize, along: f64) -> DVec3 {
        let (s, t) = along_side(side, along);
        let height = self.height(s, t);
        if height == 0.0 { DVec3::ZERO } else { self.net.normal(s, t) * height }
    }
}

/// The whole places round one that is not negative, with their bilinear weights above 0.
#[inline]
fn blend(at: DVec2) -> impl Iterator<Item = ([usize; 2], f64)> + Clone {
    let (u, v) = (at.x as usize, at.y as usize);
    let (east, south) = (at.x - u as f64, at.y - v as f64);
    [
        ([u, v], (1.0 - east) * (1.0 - south)),
        ([u + 1, v], east * (1.0 - south)),
        ([u, v + 1], (1.0 - east) * south),
        ([u + 1, v + 1], east * south),
    ]
    .into_iter()
    .filter(|(_, weight)| *weight > 0.0)
}
