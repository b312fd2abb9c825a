//! The displacement maps of generated sets.

use std::f32::consts::TAU;
use std::sync::Arc;

use glam::Vec2;

use super::noise::Dice;
use super::{MAP_SIZE, Map};

/// The greatest height or depth at each displace index, in metres.
const PEAKS: [f32; 16] =
    [0.0, 0.05, 0.1, 0.15, 0.2, 0.25, 0.31, 0.37, 0.43, 0.5, 0.57, 0.63, 0.7, 0.77, 0.83, 0.9];
/// Waves across a map. The shortest is two tiles long, so two samples a tile follow it.
const MOST_WAVES: i32 = 4;

/// One relief at rising heights, so that neighbouring indices blend and a higher one is rougher.
pub fn maps() -> [Option<Arc<Map>>; 16] {
    let relief = relief();
    let highest = relief.as_flattened().iter().fold(0.0f32, |highest, height| highest.max(height.abs()));
    let scaled = |scale: f32| relief.map(|row| row.map(|height| (height * scale).round() as i8));
    PEAKS.map(|peak| (peak > 0.0).then(|| Arc::new(scaled(peak * 127.0 / highest))))
}

fn relief() -> [[f32; MAP_SIZE]; MAP_SIZE] {
    let circle: [Vec2; MAP_SIZE] =
        std::array::from_fn(|step| Vec2::from_angle(TAU * step as f32 / MAP_SIZE as f32));
    let (mut relief, mut dice) = ([[0.0; MAP_SIZE]; MAP_SIZE], Dice::new(3));
    for (across, down) in (0..=MOST_WAVES).flat_map(|a| (-MOST_WAVES..=MOST_WAVES).map(move |d| (a, d))) {
        let frequency = (across as f32).hypot(down as f32);
        // The longest waves would show where the map repeats.
        if (across, down) <= (0, 0) || !(1.2..=MOST_WAVES as f32 + 0.2).contains(&frequency) {
            continue;
        }
        let wave = dice.direction() * dice.between(0.6, 1.0) / frequency.max(2.0);
        for (y, row) in (0..).zip(&mut relief) {
            for (x, height) in (0..).zip(row) {
                *height += wave.dot(circle[(across * x + down * y).rem_euclid(MAP_SIZE as i32) as usize]);
            }
        }
    }
    relief
}
