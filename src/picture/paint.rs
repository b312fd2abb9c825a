//! The colour of the ground at a point, from its tiles and its colours, as `ground.frag` works it out.

use std::sync::{Arc, OnceLock};

use glam::{Vec2, Vec3, Vec4};

use crate::bank::{Bank, Picture, TILE_PIXELS};
use crate::terrain::{Paint, TileLayer};

pub struct Palette {
    bank: Option<Arc<Bank>>,
    /// By texture, from its full size down to one pixel.
    mipmaps: Vec<OnceLock<Vec<Picture>>>,
    is_tinted: bool,
}

/// Ground with no tiles is tinted by its slope.
pub fn bare(normal: Vec3) -> Vec3 {
    let level = ((normal.z - 0.66) / 0.26).clamp(0.0, 1.0);
    Vec3::new(0.648, 0.592, 0.53).lerp(Vec3::new(0.52, 0.574, 0.436), level * level * (3.0 - 2.0 * level))
}

impl Palette {
    pub fn new(bank: Option<Arc<Bank>>) -> Self {
        Self {
            mipmaps: bank.iter().flat_map(|bank| &bank.textures).map(|_| OnceLock::new()).collect(),
            bank,
            is_tinted: true,
        }
    }

    /// Of the tiles alone.
    pub fn untinted(self) -> Self {
        Self { is_tinted: false, ..self }
    }

    pub fn is_of(&self, bank: Option<&Arc<Bank>>) -> bool {
        self.bank.as_ref().map(Arc::as_ptr) == bank.map(Arc::as_ptr)
    }

    /// `place` is an s and a t, and `spread` how many tiles the sample stands for, across.
    pub fn color(&self, paint: &Paint, orders: [u8; 2], place: Vec2, spread: f32, bare: Vec3) -> Vec3 {
        let (size, level) =
            (Vec2::from(orders.map(f32::from)), (spread * TILE_PIXELS as f32).max(1.0).log2() as usize);
        let at = |offset: [f32; 2]| {
            let place = (place * size + Vec2::from(offset) * spread).clamp(Vec2::ZERO, size - 1e-4);
            self.at(paint, usize::from(orders[0]), place, level, bare)
        };
        if spread < 0.5 {
            return at([0.0; 2]);
        }
        [[-0.12, -0.37], [0.37, -0.12], [0.12, 0.37], [-0.37, 0.12]].map(at).into_iter().sum::<Vec3>() / 4.0
    }

    /// `place` is in tiles.
    fn at(&self, paint: &Paint, width: usize, place: Vec2, level: usize, bare: Vec3) -> Vec3 {
        let cell = place.as_uvec2();
        let (inside, [column, row]) = (place - cell.as_vec2(), cell.as_usizevec2().to_array());
        let (tile, mut color) = (paint.tiles[row * width + column], bare);
        for (index, layer) in tile.layers().into_iter().map_while(|layer| layer).enumerate() {
            if let Some(own) = self.layer(layer, tile.quadrant().filter(|_| index == 0), inside, level) {
                color = color.lerp(own.truncate(), if index == 0 { 1.0 } else { own.w });
            }
        }
        if !self.is_tinted {
            return color;
        }
        let corner = |right: usize, down: usize| {
            Vec3::from(paint.colors[(row + down) * (width + 1) + column + right].map(f32::from))
        };
        color
            * corner(0, 0)
                .lerp(corner(1, 0), inside.x)
                .lerp(corner(0, 1).lerp(corner(1, 1), inside.x), inside.y)
            / 255.0
    }

    /// With its mask as the alpha.
    fn layer(&self, layer: TileLayer, quadrant: Option<u8>, inside: Vec2, level: usize) -> Option<Vec4> {
        let tile = self.bank.as_ref()?.tile(layer.tile)?;
        let turned = |turns: u8| (0..turns & 3).fold(inside, |at, _| Vec2::new(1.0 - at.y, at.x));
        let corner = |quadrant: u8| Vec2::new(f32::from(quadrant >> 1), f32::from((quadrant + 1) >> 1 & 1));
        let own = quadrant
            .map_or(turned(layer.rotation), |quadrant| (turned(layer.rotation) + corner(quadrant)) / 2.0);
        let cover = tile.mask.map_or(Some(Vec4::ONE), |mask| {
            self.texel(mask, turned(layer.rotation + tile.mask_rotation), level)
        });
        Some(self.texel(tile.diffuse?, own, level)?.with_w(cover?.w))
    }

    fn texel(&self, texture: usize, at: Vec2, level: usize) -> Option<Vec4> {
        let whole = self.bank.as_ref()?.textures[texture].picture.as_ref()?;
        let levels = self.mipmaps[texture].get_or_init(|| {
            let halved = |larger: &Picture| {
                (larger.width() > 1)
                    .then(|| image::imageops::thumbnail(larger, larger.width() / 2, larger.width() / 2))
            };
            std::iter::successors(Some(whole.clone()), halved).collect()
        });
        let picture = &levels[level.min(TILE_PIXELS.ilog2() as usize).min(levels.len() - 1)];
        let last = picture.width() - 1;
        let at = (at * picture.width() as f32 - 0.5).clamp(Vec2::ZERO, Vec2::splat(last as f32));
        let (first, share) = (at.as_uvec2(), at - at.as_uvec2().as_vec2());
        let texel = |right: u32, down: u32| {
            Vec4::from(picture[((first.x + right).min(last), (first.y + down).min(last))].0.map(f32::from))
        };
        Some(
            texel(0, 0).lerp(texel(1, 0), share.x).lerp(texel(0, 1).lerp(texel(1, 1), share.x), share.y)
                / 255.0,
        )
    }
}
