//! Paints the built-in materials, each on a repeating swatch of 4 x 4 m.
//!
//! Hollows are darker, as ambient light leaves them, but nothing is lit from one side.

use std::f32::consts::TAU;

use glam::{Vec2, Vec3A};

use super::noise::{Dice, NOISE, SIZE, ramp};
use super::swatch::Swatch;

type Paint = fn() -> Swatch;

/// Documents store tile numbers that depend on this order.
pub const MATERIALS: [(&str, Paint); 5] =
    [("grass", grass), ("rock", rock), ("dirt", dirt), ("sand", sand), ("snow", snow)];

const fn rgb(red: u8, green: u8, blue: u8) -> Vec3A {
    Vec3A::new(red as f32, green as f32, blue as f32)
}

fn grass() -> Swatch {
    let (noise, mut dice) = (&*NOISE, Dice::new(10));
    let mut swatch = Swatch::from_fn(SIZE, SIZE, |x, y| {
        let bare = ramp(0.0, 2.4, noise.clumps.at(x + 90, y + 40));
        rgb(93, 113, 58).lerp(rgb(116, 118, 72), bare) * (1.0 + 0.08 * noise.grain.at(x, y))
    });
    for _ in 0..2600 {
        let (x, y) = (dice.below(SIZE), dice.below(SIZE));
        let dryness = 0.45 + 0.12 * noise.patches.at(x, y) + dice.between(-0.25, 0.25);
        let tuft = rgb(103, 139, 70).lerp(rgb(158, 168, 90), dryness) * dice.between(0.9, 1.1);
        let (lean, length) = (dice.point(), dice.between(4.0, 8.0));
        for _ in 0..7 {
            let color =
                if dice.below(30) == 0 { rgb(178, 174, 108) } else { tuft * dice.between(0.88, 1.12) };
            let heading = (dice.point() + lean * 0.6).normalize_or(Vec2::X);
            let (mut at, bend) =
                (place(x, y) + dice.point() * 3.0, heading.perp() * dice.between(-0.07, 0.07));
            for step in 0..length as i32 {
                let step = step as f32;
                let pixel = pixel(&mut swatch, at);
                *pixel = pixel.lerp(color * (0.8 + 0.32 * step / length), 0.75);
                at += heading + bend * step;
            }
        }
    }
    swatch
}

fn rock() -> Swatch {
    let (noise, mut dice) = (&*NOISE, Dice::new(11));
    let (slabs, chips) = (Cells::new(7, &mut dice), Cells::new(17, &mut dice));
    Swatch::from_fn(SIZE, SIZE, |x, y| {
        let (patches, clumps, grain) = (noise.patches.at(x, y), noise.clumps.at(x, y), noise.grain.at(x, y));
        let (other_patches, other_clumps) =
            (noise.patches.at(y + 77, x + 150), noise.clumps.at(x + 131, y + 59));
        let at =
            place(x, y) + Vec2::new(patches * 2.0 + clumps * 0.9, other_patches * 2.0 + other_clumps * 0.9);
        // Sheared, so that the stone has a grain.
        let ((slab_gap, slab), (chip_gap, chip)) = (slabs.at(Vec2::new(at.x, at.y + at.x)), chips.at(at));
        let open = ramp(-1.6, 1.4, 0.6 * noise.patches.at(x + 40, y + 200) + 0.8 * other_clumps);
        let crack = open * (0.2 * ramp(3.6, 0.3, slab_gap) + 0.1 * ramp(13.0, 0.0, slab_gap));
        let hairline = 0.13 * ramp(2.8, 0.2, chip_gap) * ramp(-0.8, 1.2, 0.5 * other_patches + clumps);
        let stone =
            rgb(152, 150, 147).lerp(rgb(159, 151, 139), ramp(-2.0, 2.0, 0.6 * other_patches + clumps));
        let lichen = ramp(1.4, 2.6, 0.5 * patches + other_clumps + 0.6 * grain);
        let light = 1.0 + 0.09 * slab + 0.11 * chip + 0.02 * clumps + 0.04 * grain - crack - hairline;
        stone.lerp(rgb(178, 179, 160), 0.6 * lichen) * light
    })
}

fn dirt() -> Swatch {
    let (noise, mut dice) = (&*NOISE, Dice::new(12));
    let mut swatch = Swatch::from_fn(SIZE, SIZE, |x, y| {
        let (clumps, grain) = (noise.clumps.at(x + 20, y + 170), noise.grain.at(x + 99, y + 7));
        let dust = ramp(-3.0, 3.0, 0.45 * noise.patches.at(x + 60, y) + 0.85 * clumps + 0.4 * grain);
        rgb(130, 106, 80).lerp(rgb(163, 138, 106), dust) * (1.0 + 0.035 * noise.grain.at(y, x))
    });
    for _ in 0..900 {
        let (radius, color) = (dice.between(0.9, 2.4), rgb(151, 125, 95) * dice.between(0.85, 1.15));
        stone(&mut swatch, &mut dice, radius, color, 0.12);
    }
    for _ in 0..260 {
        let radius = 1.0 + 2.2 * dice.between(0.0, 1.0).powi(4);
        let color =
            rgb(172, 150, 120).lerp(rgb(154, 148, 140), dice.between(0.0, 1.0)) * dice.between(0.8, 1.06);
        stone(&mut swatch, &mut dice, radius, color, 0.24);
    }
    swatch
}

fn sand() -> Swatch {
    let (noise, mut dice) = (&*NOISE, Dice::new(13));
    // Crests are sharp and troughs are wide.
    let profile: [f32; 64] = std::array::from_fn(|step| 0.64 - (step as f32 / 128.0 * TAU).sin());
    let mut swatch = Swatch::from_fn(SIZE, SIZE, |x, y| {
        let (patches, clumps) = (noise.patches.at(x + 30, y + 110), noise.clumps.at(x + 200, y));
        let bend = 0.26 * noise.swells.at(x, y) + 0.12 * patches + 0.03 * clumps;
        let phase = (9 * x + 19 * y) as i32 as f32 / SIZE as f32 + bend + 8.0;
        let ripple = profile[(phase * 64.0) as i32 as usize % 64] * ramp(-2.0, 1.2, noise.patches.at(y, x));
        let crest = 0.5 + 0.5 * ripple + 0.04 * patches + 0.05 * clumps;
        rgb(197, 176, 137).lerp(rgb(225, 207, 170), crest) * (1.0 + 0.017 * noise.grain.at(x + 5, y + 140))
    });
    for _ in 0..70 {
        let (radius, color) = (dice.between(0.6, 1.2), rgb(196, 178, 148) * dice.between(0.8, 1.15));
        stone(&mut swatch, &mut dice, radius, color, 0.06);
    }
    swatch
}

fn snow() -> Swatch {
    let noise = &*NOISE;
    Swatch::from_fn(SIZE, SIZE, |x, y| {
        // Sheared, as the wind draws drifts out.
        let (drift, crust) = (noise.patches.at(x + 17, 2 * y + x), noise.clumps.at(x + 70, y + 222));
        let grain = noise.grain.at(x + 180, y + 31);
        let ridge = ramp(1.2, 0.0, (noise.patches.at(x + 140, y + 90) + 0.15 * crust).abs());
        let height = 0.55 + 0.06 * drift + 0.06 * crust + 0.12 * ridge + 0.06 * grain;
        rgb(217, 225, 236).lerp(rgb(246, 248, 251), height) + 8.0 * ramp(1.9, 2.5, grain)
    })
}

/// A pixel's place, one swatch along so that nothing near it is negative.
#[inline(always)]
fn place(x: usize, y: usize) -> Vec2 {
    Vec2::new((x + SIZE) as i32 as f32, (y + SIZE) as i32 as f32)
}

#[inline(always)]
fn pixel(swatch: &mut Swatch, at: Vec2) -> &mut Vec3A {
    &mut swatch.pixels[at.y as i32 as usize % SIZE * SIZE + at.x as i32 as usize % SIZE]
}

/// An oval somewhere, bedded in ground that is darker by `shade`.
fn stone(swatch: &mut Swatch, dice: &mut Dice, radius: f32, color: Vec3A, shade: f32) {
    let (center, offset) = (place(dice.below(SIZE), dice.below(SIZE)), dice.point());
    let (axis, narrowness, reach) = (dice.direction(), dice.between(1.0, 1.6), radius as i32 + 2);
    for y in -reach..reach + 1 {
        for x in -reach..reach + 1 {
            let step = Vec2::new(x as f32, y as f32);
            let local = axis.rotate(step + offset);
            let outside = Vec2::new(local.x, local.y * narrowness).length() - radius;
            let pixel = pixel(swatch, center + step);
            let ground = *pixel * (1.0 - shade * ramp(2.0, 0.3, outside));
            *pixel = ground.lerp(color * (0.94 - 0.14 * outside / radius), ramp(0.6, -0.6, outside));
        }
    }
}

#[derive(Clone, Copy)]
struct Seed {
    place: Vec2,
    tone: f32,
    /// How the tone changes across the cell.
    slope: Vec2,
}

/// Repeating Voronoi cells.
struct Cells {
    count: usize,
    /// For each square of a grid, the seeds in and round it, relative to it.
    near: Vec<[Seed; 9]>,
}

impl Cells {
    fn new(count: usize, dice: &mut Dice) -> Self {
        let seeds: Vec<_> = (0..count * count)
            .map(|_| Seed {
                place: dice.point() * 0.85,
                tone: dice.between(-0.4, 0.4),
                slope: dice.direction() * 0.7,
            })
            .collect();
        let near = (0..count * count).map(|square| {
            std::array::from_fn(|slot| {
                let (x, y) = (square % count + slot % 3 + count - 1, square / count + slot / 3 + count - 1);
                let seed = seeds[y % count * count + x % count];
                Seed { place: seed.place + Vec2::new((slot % 3) as f32, (slot / 3) as f32) - 0.5, ..seed }
            })
        });
        Self { count, near: near.collect() }
    }

    /// About twice the distance to the cell's outline, in pixels, and its tone there.
    #[inline]
    fn at(&self, place: Vec2) -> (f32, f32) {
        let scale = self.count as f32 / SIZE as f32;
        let (square, count) = ((place * scale).as_ivec2(), self.count as i32);
        let local = place * scale - square.as_vec2();
        let seeds = &self.near[(square.y % count * count + square.x % count) as usize];
        let (mut nearest, mut second, mut own) = (f32::MAX, f32::MAX, &seeds[0]);
        for seed in seeds {
            let distance = (seed.place - local).length_squared();
            if distance < nearest {
                (second, nearest, own) = (nearest, distance, seed);
            } else if distance < second {
                second = distance;
            }
        }
        ((second.sqrt() - nearest.sqrt()) / scale, own.tone + own.slope.dot(local - own.place))
    }
}
