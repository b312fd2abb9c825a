//! The ways in which the ground can be shown.

use egui::{Align2, Color32, FontId, Painter, Pos2, Rect, Vec2};

use super::overlay;

crate::named_enum! {
    /// `ground.frag` knows them by their order.
    #[derive(Default)]
    Shading {
        #[default] Textured = "Textured",
        Plain = "Plain",
        Stretch = "Stretch",
        Displace = "Displace index",
        Arrows = "Arrows",
        Light = "Baked light",
    }
}

impl Shading {
    pub fn next(self) -> Self {
        Self::ALL[(self as usize + 1) % Self::ALL.len()]
    }

    /// Says what the colours mean, in a row that starts at `at`.
    pub fn legend(self, painter: &Painter, at: Pos2) {
        let color = |channels: [f32; 3]| {
            let [red, green, blue] = channels.map(|channel| (channel * 255.0) as u8);
            Color32::from_rgb(red, green, blue)
        };
        let note = |text| overlay::label(painter, at, Align2::LEFT_TOP, text, Color32::LIGHT_GRAY);
        let (width, swatches): (f32, Vec<(String, [f32; 3])>) = match self {
            Self::Textured | Self::Plain => return,
            Self::Arrows => {
                return note("Orange points to a patch's top side, and blue to the top of a tile's texture");
            }
            Self::Light => {
                return note(
                    "The light that an export would write: baked where the ground is as imported, else plain sun",
                );
            }
            Self::Stretch => {
                let tints =
                    [[0.15, 0.35, 0.9], [0.42, 0.52, 0.8], [0.7; 3], [0.78, 0.44, 0.4], [0.85, 0.18, 0.1]];
                (
                    48.0,
                    [0.5, 1.0, 2.0, 4.0, 8.0]
                        .map(|metres| format!("{metres} m"))
                        .into_iter()
                        .zip(tints)
                        .collect(),
                )
            }
            Self::Displace => {
                let wave = |index: u8, phase: f32| {
                    0.55 + 0.3 * (std::f32::consts::TAU * (f32::from(index) * 0.382 + phase)).cos()
                };
                let tint = |index: u8| {
                    if index == 0 { [0.6; 3] } else { [0.0, 0.333, 0.667].map(|phase| wave(index, phase)) }
                };
                (24.0, (0..16).map(|index| (index.to_string(), tint(index))).collect())
            }
        };
        for (slot, (text, tint)) in swatches.into_iter().enumerate() {
            let rect = Rect::from_min_size(at + Vec2::X * width * slot as f32, Vec2::new(width, 20.0));
            painter.rect_filled(rect, 0.0, color(tint));
            painter.text(
                rect.center(),
                Align2::CENTER_CENTER,
                text,
                FontId::proportional(12.0),
                Color32::BLACK,
            );
        }
    }
}
