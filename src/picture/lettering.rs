//! How a label is laid out, and its letters as coverage.

use std::sync::LazyLock;

use ab_glyph::{Font, FontRef, ScaleFont};
use glam::{DVec2, IVec2, Vec4};

use crate::sort::Label;

static FONT: LazyLock<FontRef> = LazyLock::new(|| {
    FontRef::try_from_slice(epaint_default_fonts::UBUNTU_LIGHT).expect("the built-in font is sound")
});

/// What PNG and SVG both go by. Sizes are in pixels.
pub struct Layout {
    /// One line, of characters that XML can hold.
    pub text: String,
    /// The middle of its baseline.
    pub base: DVec2,
    /// A rim that sets it off from any ground.
    pub halo: Vec4,
    pub rim: f32,
    pub pin: Option<f32>,
}

impl Layout {
    pub fn new(label: &Label, at: DVec2) -> Self {
        let printable = |letter: char| match letter {
            _ if letter.is_whitespace() => ' ',
            '\0'..='\x1f' | '\u{fffe}' | '\u{ffff}' => '\u{fffd}',
            _ => letter,
        };
        let is_light = label.look.color.truncate().dot(glam::Vec3::new(0.3, 0.6, 0.1)) > 0.5;
        Self {
            text: label.text.chars().map(printable).collect(),
            base: at + DVec2::Y * f64::from(label.size) * if label.has_pin { -0.65 } else { 0.35 },
            halo: Vec4::splat(if is_light { 0.08 } else { 1.0 }).with_w(0.75 * label.look.color.w),
            rim: label.size / 9.0,
            pin: label.has_pin.then_some(label.size / 4.0),
        }
    }

    /// The pixels that its letters touch, each with how much, as far as they lie within `width`.
    pub fn coverage(&self, size: f32, width: f64) -> Vec<(IVec2, f32)> {
        let font = FONT.as_scaled(size * FONT.height_unscaled() / FONT.units_per_em().unwrap_or(1000.0));
        let glyphs = || self.text.chars().map(|letter| font.scaled_glyph(letter));
        let length: f32 = glyphs().map(|glyph| font.h_advance(glyph.id)).sum();
        let (mut x, mut covered) = (self.base.x as f32 - length / 2.0, Vec::new());
        for mut glyph in glyphs() {
            glyph.position = ab_glyph::point(x, self.base.y.round() as f32);
            x += font.h_advance(glyph.id);
            let Some(outline) =
                (x > 0.0 && glyph.position.x < width as f32).then(|| font.outline_glyph(glyph)).flatten()
            else {
                continue;
            };
            let corner = IVec2::new(outline.px_bounds().min.x as i32, outline.px_bounds().min.y as i32);
            // The face is a light one, and has to stand up to a picture.
            outline.draw(|x, y, share| {
                covered.extend(
                    (share > 0.02).then(|| (corner + IVec2::new(x as i32, y as i32), (1.5 * share).min(1.0))),
                )
            });
        }
        covered
    }
}
