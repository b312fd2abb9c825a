//! The ground from above, on a square grid: its heights, and the paint there.

use glam::{DVec2, DVec3, Vec3, Vec3Swizzles};
use rayon::prelude::*;

use super::ground::sets_at;
use crate::bezier::Net;
use crate::picture::{Palette, bare, bytes};
use crate::surface::visit_places;
use crate::terrain::{Id, PatchId, Terrain};

const BAND: usize = 32;
/// A patch is halved up to so often, each way, to tell its sheets apart.
const DEEPEST: u32 = 6;

/// Its north row comes first.
pub struct Heights {
    pub side: usize,
    pub samples: Vec<Sample>,
    terrain: Terrain,
}

#[derive(Clone, Copy, Default)]
pub struct Sample {
    /// Of the highest ground.
    pub height: f32,
    /// 0 where there is none.
    patch: u32,
    place: [u16; 2],
    pub has_ground_below: bool,
}

impl Sample {
    pub fn is_hole(self) -> bool {
        self.patch == 0
    }
}

impl Heights {
    /// The first and the last samples lie on `low` and `high`.
    pub fn new(terrain: &Terrain, patches: &[PatchId], [low, high]: [DVec2; 2], side: usize) -> Self {
        let scale = (side - 1) as f64 / (high - low);
        let on_grid = |patch: PatchId| {
            terrain
                .shape()
                .net(patch)
                .map(|at| DVec3::new((at.x - low.x) * scale.x, (high.y - at.y) * scale.y, at.z))
        };
        let mut bands = vec![Vec::new(); side.div_ceil(BAND)];
        for &patch in patches {
            let bounds = on_grid(patch).bounds().grown(1e-3);
            bands
                .iter_mut()
                .take(bounds.max.y as usize / BAND + 1)
                .skip(bounds.min.y as usize / BAND)
                .for_each(|band| band.push(patch));
        }
        let mut samples = vec![Sample::default(); side * side];
        samples.par_chunks_mut(BAND * side).zip(bands).enumerate().for_each(|(band, (samples, patches))| {
            for patch in patches {
                let net = on_grid(patch).map(|at| at - DVec3::Y * (band * BAND) as f64);
                visit_sheets(
                    &net,
                    (DVec2::ZERO, 0),
                    [side, samples.len() / side],
                    &mut |[column, row], place, height| {
                        let (sample, height) = (&mut samples[row * side + column], height as f32);
                        let has_ground_below = sample.has_ground_below
                            || !sample.is_hole() && (height - sample.height).abs() > 0.01;
                        if sample.is_hole() || height > sample.height {
                            *sample = Sample {
                                height,
                                patch: patch.number(),
                                place: (place * 65535.0).round().to_array().map(|own| own as u16),
                                has_ground_below,
                            };
                        }
                        sample.has_ground_below = has_ground_below;
                    },
                );
            }
        });
        close_rim(&mut samples, side);
        Self { side, samples, terrain: terrain.clone() }
    }

    fn site(&self, sample: Sample) -> Option<(PatchId, DVec2)> {
        Some((Id::new(sample.patch)?, DVec2::from(sample.place.map(f64::from)) / 65535.0))
    }

    /// The set at each corner of the tile there, with shares that add up to 255. Where there is no tile, `otherwise`
    /// has it all.
    pub fn weights(&self, sample: Sample, otherwise: u16) -> [(u16, u8); 4] {
        let terrain = &self.terrain;
        let found = self.site(sample).and_then(|(patch, place)| {
            sets_at(terrain, terrain.paint(patch)?, terrain.tile_grid(patch), place)
        });
        let (mut sum, mut given) = (0.0, 0);
        let shares = found.unwrap_or([(otherwise, 0.25); 4]);
        std::array::from_fn(|corner| {
            sum += 255.0 * shares[corner].1;
            let upto = if corner == 3 { 255 } else { (sum.round() as u8).max(given) };
            (shares[corner].0, upto - std::mem::replace(&mut given, upto))
        })
    }

    /// As the viewport shows it without light, over about so many metres.
    pub fn color(&self, sample: Sample, palette: &Palette, metres: f32) -> [u8; 4] {
        let Some((patch, place)) = self.site(sample) else { return [0; 4] };
        let orders = self.terrain.patches[patch].style.orders;
        let paint = self.terrain.paint(patch).filter(|paint| paint.fits(orders));
        let tinted = |paint: &std::sync::Arc<crate::terrain::Paint>| {
            palette.color(paint, orders, place.as_vec2(), metres / 2.0, bare(Vec3::Z))
                * Vec3::from(paint.color_at(orders, place.into()).map(f32::from))
                / 255.0
        };
        bytes(paint.map_or(bare(Vec3::Z), tinted).extend(1.0))
    }
}

/// Sculpting bends the rim, so samples within a hundredth of the bounds may miss it. They continue the slope from inside.
fn close_rim(samples: &mut [Sample], side: usize) {
    let (last, across) = (side as isize - 1, side as isize);
    for (start, along, inward) in
        [(0, 1, across), (last * across, 1, -across), (0, across, 1), (last, across, -1)]
    {
        for at in (0..across).map(|step| start + step * along).filter(|_| side > 3) {
            let place = |steps: isize| (at + steps * inward) as usize;
            let Some(depth) = (0..=1 + across / 100).find(|&steps| !samples[place(steps)].is_hole()) else {
                continue;
            };
            let [first, second] = [depth, depth + 1].map(|steps| samples[place(steps)]);
            let slope = if second.is_hole() { 0.0 } else { first.height - second.height };
            for steps in 0..depth {
                samples[place(steps)] = Sample {
                    height: first.height + slope * (depth - steps) as f32,
                    has_ground_below: false,
                    ..first
                };
            }
        }
    }
}

/// `net` is the part of a patch that starts at `corner`, and has been halved `depth` times.
fn visit_sheets(
    net: &Net,
    (corner, depth): (DVec2, u32),
    size: [usize; 2],
    visit: &mut impl FnMut([usize; 2], DVec2, f64),
) {
    let (bounds, share) = (net.bounds().grown(1e-6), 0.5f64.powi(depth as i32));
    if (0..2).any(|axis| bounds.min[axis].max(0.0).ceil() > bounds.max[axis].min(size[axis] as f64 - 1.0)) {
        return;
    }
    let (along_s, along_t) = ((net.corner(3) - net.corner(0)).xy(), (net.corner(1) - net.corner(0)).xy());
    let narrowest = along_s.perp_dot(along_t).abs() / along_s.length().max(along_t.length());
    let is_near_even = (0..16).all(|slot| {
        let even = net.corner(0).xy() + (along_s * (slot / 4) as f64 + along_t * (slot % 4) as f64) / 3.0;
        net.controls()[slot].xy().distance(even) < 0.1 * narrowest
    });
    if is_near_even || depth == DEEPEST {
        return visit_places(net, size, |at, place, height| visit(at, corner + place * share, height));
    }
    for [s, t] in [[0, 0], [0, 1], [1, 0], [1, 1]] {
        visit_sheets(
            &net.part([Some(s), Some(t)]),
            (corner + DVec2::new(s as f64, t as f64) * share / 2.0, depth + 1),
            size,
            visit,
        );
    }
}
