//! Pictures with no graphics card: ground as triangles for one view, their colours, and a render list
//! painted as pixels or as SVG.

mod cells;
mod ground;
mod lettering;
mod light;
mod paint;
mod raster;
mod shadows;
mod surfaces;
mod svg;

pub use cells::Cells;
use glam::Vec3;
pub use ground::{Ground, blend, weights_of};
pub use light::SUN;
pub use paint::{Palette, bare};
pub use surfaces::{Lighting, Surfaces};

use crate::sort::{Counts, RenderList};

/// Along either side, and in all.
pub const MAX_SIDE: u32 = 16_384;
pub const MAX_PIXELS: u64 = 100_000_000;

pub struct Picture {
    pub list: RenderList,
    pub surfaces: Surfaces,
    /// At the top and at the bottom. With none, it is transparent.
    pub background: Option<[Vec3; 2]>,
    /// Whether the edges of polygons are anti-aliased.
    pub is_smooth: bool,
    pub counts: Counts,
    /// Their items are drawn unchanged.
    pub failed_effects: usize,
}

impl std::fmt::Debug for Picture {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(out, "a picture of {} items", self.list.items.len())
    }
}

/// From channels that go from 0 to 1.
#[inline]
pub fn bytes(color: glam::Vec4) -> [u8; 4] {
    (color.clamp(glam::Vec4::ZERO, glam::Vec4::ONE) * 255.0 + 0.5).to_array().map(|channel| channel as u8)
}
