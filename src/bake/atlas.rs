//! Paint as textures: every patch's own in an atlas, or one that repeats for a set.

use glam::{DVec2, UVec2, Vec2, Vec3};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::ground::extent;
use crate::bank::{Bank, Picture, Set, TILE_PIXELS};
use crate::hash::mix;
use crate::mesh::Texture;
use crate::picture::{Palette, bare, bytes};
use crate::terrain::{PatchId, Terrain};

/// Every graphics card takes a texture of this size.
const PAGE: u32 = 4096;
/// A density is for tiles of this many metres. Smaller tiles get up to `MOST_DENSER` times as much.
const USUAL_TILE: f64 = 2.0;
const MOST_DENSER: f64 = 4.0;

#[derive(Default)]
pub struct Atlas {
    pub pages: Vec<Texture>,
    sizes: Vec<UVec2>,
    rectangles: FxHashMap<PatchId, Rectangle>,
}

#[derive(Clone, Copy)]
struct Rectangle {
    page: usize,
    corner: UVec2,
    inner: UVec2,
    /// Its edge is repeated so far, so that filtering does not reach a neighbour.
    gutter: u32,
}

impl Rectangle {
    /// `density` is in texels a metre. `None` if the patch has no tiles.
    fn of(terrain: &Terrain, patch: PatchId, density: f64) -> Option<Self> {
        let orders = terrain.patches[patch].style.orders;
        terrain.paint(patch).filter(|paint| paint.fits(orders) && paint.has_tiles())?;
        let extent = extent(&terrain.shape().net(patch));
        let metres = (DVec2::from(orders.map(f64::from)) * USUAL_TILE).clamp(extent, extent * MOST_DENSER);
        let inner = (metres * density).round().as_uvec2().clamp(UVec2::ONE, UVec2::splat(PAGE - 16));
        Some(Self { page: 0, corner: UVec2::ZERO, inner, gutter: (inner.max_element() / 24).clamp(1, 8) })
    }

    fn outer(self) -> UVec2 {
        self.inner + 2 * self.gutter
    }
}

/// How many these patches would fill.
pub fn texels(terrain: &Terrain, patches: &[PatchId], density: f64) -> u64 {
    patches
        .par_iter()
        .filter_map(|&patch| Rectangle::of(terrain, patch, density))
        .map(|own| u64::from(own.outer().element_product()))
        .sum()
}

impl Atlas {
    /// Its pages are blank, and called after `name`.
    pub fn new(terrain: &Terrain, patches: &[PatchId], density: f64, name: &str) -> Self {
        let mut all: Vec<_> = patches
            .iter()
            .filter_map(|&patch| Some((patch, Rectangle::of(terrain, patch, density)?)))
            .collect();
        all.sort_by_key(|(patch, own)| (std::cmp::Reverse(own.outer().y), *patch));
        let area: f64 = all.iter().map(|(_, own)| f64::from(own.outer().element_product())).sum();
        let width =
            all.iter().map(|(_, own)| own.outer().x).fold(((1.1 * area.sqrt()) as u32).min(PAGE), u32::max);
        let (mut sizes, mut at) = (Vec::<UVec2>::new(), UVec2::ZERO);
        for (_, own) in &mut all {
            if at.x + own.outer().x > width {
                at = UVec2::new(0, sizes.last().map_or(0, |size| size.y));
            }
            if sizes.is_empty() || at.y + own.outer().y > PAGE {
                at = UVec2::ZERO;
                sizes.push(at);
            }
            (own.page, own.corner) = (sizes.len() - 1, at);
            sizes[own.page] = sizes[own.page].max(at + own.outer());
            at.x += own.outer().x;
        }
        // Engines compress in blocks of four.
        sizes.iter_mut().for_each(|size| *size = size.map(|side| side.next_multiple_of(4)));
        let pages = (1..=sizes.len())
            .map(|page| Texture { file: format!("{name}_{page}.jpg"), bytes: None })
            .collect();
        Self { pages, sizes, rectangles: all.into_iter().collect() }
    }

    /// The page and the place on it.
    pub fn uv(&self, patch: PatchId, place: Vec2) -> Option<(usize, Vec2)> {
        let own = self.rectangles.get(&patch)?;
        Some((
            own.page,
            ((own.corner + own.gutter).as_vec2() + place * own.inner.as_vec2())
                / self.sizes[own.page].as_vec2(),
        ))
    }

    /// Composites the tiles, without the colours that vertices get. It ends early if `goes_on` says no.
    pub fn paint(&mut self, terrain: &Terrain, palette: &Palette, goes_on: impl Fn() -> bool) {
        let numbers: Vec<usize> = (0..self.pages.len()).collect();
        for batch in numbers.chunks(rayon::current_num_threads().min(8)).take_while(|_| goes_on()) {
            let painted: Vec<_> = batch.par_iter().map(|&page| self.page(terrain, palette, page)).collect();
            batch.iter().zip(painted).for_each(|(&page, bytes)| self.pages[page].bytes = Some(bytes.into()));
        }
    }

    fn page(&self, terrain: &Terrain, palette: &Palette, page: usize) -> Vec<u8> {
        let (size, mut shelves) = (self.sizes[page], std::collections::BTreeMap::<u32, Vec<_>>::new());
        for (&patch, &own) in self.rectangles.iter().filter(|(_, own)| own.page == page) {
            shelves.entry(own.corner.y).or_default().push((
                own,
                terrain.paint(patch),
                terrain.patches[patch].style.orders,
                terrain.shape().net(patch),
            ));
        }
        let mut texels = vec![[128u8; 3]; size.element_product() as usize];
        texels.par_chunks_mut(size.x as usize).enumerate().for_each(|(row, texels)| {
            let shelf = shelves.range(..=row as u32).next_back().into_iter().flat_map(|(_, shelf)| shelf);
            for (own, paint, orders, net) in
                shelf.filter(|(own, ..)| (row as u32) < own.corner.y + own.outer().y)
            {
                let (Some(paint), inner) = (paint, own.inner.as_vec2()) else { continue };
                let spread = (Vec2::from(orders.map(f32::from)) / inner).min_element();
                let place = |column: u32| {
                    ((UVec2::new(column, row as u32 - own.corner.y).as_vec2() + 0.5 - own.gutter as f32)
                        / inner)
                        .clamp(Vec2::ZERO, Vec2::ONE)
                };
                let plain = bare(net.normal(0.5, place(0).y.into()).as_vec3());
                for (column, texel) in (0..own.outer().x).zip(&mut texels[own.corner.x as usize..]) {
                    let [red, green, blue, _] =
                        bytes(palette.color(paint, *orders, place(column), spread, plain).extend(1.0));
                    *texel = [red, green, blue];
                }
            }
        });
        let mut jpeg = Vec::new();
        // From 90 up, colour keeps its full resolution.
        let written = jpeg_encoder::Encoder::new(&mut jpeg, 90).encode(
            texels.as_flattened(),
            size.x as u16,
            size.y as u16,
            jpeg_encoder::ColorType::Rgb,
        );
        written.expect("the texels fit the size, and memory takes any write");
        jpeg
    }
}

fn variants<'a>(bank: &'a Bank, set: &Set) -> Vec<&'a Picture> {
    set.small.iter().filter_map(|&tile| bank.textures[bank.tile(tile)?.diffuse?].picture.as_ref()).collect()
}

/// 4 x 4 of a set's tiles, which fit each other on every side. It is grey if the bank lacks them.
pub fn tiling_texture(bank: &Bank, set: &Set) -> Picture {
    let variants = variants(bank, set);
    Picture::from_fn(4 * TILE_PIXELS, 4 * TILE_PIXELS, |x, y| {
        let pick = mix(u64::from(x / TILE_PIXELS + 4 * (y / TILE_PIXELS))) as usize % variants.len().max(1);
        let [red, green, blue, _] =
            variants.get(pick).map_or([150; 4], |picture| picture[(x % TILE_PIXELS, y % TILE_PIXELS)].0);
        [red, green, blue, 255].into()
    })
}

pub fn mean_color(bank: &Bank, set: &Set) -> Option<Vec3> {
    let [red, green, blue, _] =
        image::imageops::thumbnail(*variants(bank, set).first()?, 1, 1)[(0, 0)].0.map(f32::from);
    Some(Vec3::new(red, green, blue) / 255.0)
}
