//! One patch as a bake sees it: its displaced surface, and the paint that goes into vertices.

use glam::{DVec2, DVec3, Vec3, Vec3A};
use smallvec::SmallVec;

use super::{Look, Options};
use crate::bezier::{Cubic, Net};
use crate::edit::corner_sets;
use crate::mesh::MAX_WEIGHTS;
use crate::surface::{PatchRelief, Relief};
use crate::terrain::{Paint, PatchId, Terrain, TileGrid, WHITE};

/// The most cells that a patch is measured in, each way.
const MOST_CELLS: u32 = 256;
/// Of the tolerance, what may lie unseen between two samples.
const UNSEEN: f64 = 1.0 / 16.0;
const COLOR_TOLERANCE: f32 = 6.0 / 255.0;
const WEIGHT_TOLERANCE: f32 = 0.15;

/// Values in units of how far they may be off.
pub type Signals = SmallVec<[Vec3A; 2]>;

pub struct Ground<'a> {
    pub net: Net,
    pub tiles: TileGrid,
    pub relief: Option<PatchRelief<'a>>,
    /// The most that it is displaced.
    pub peak: f64,
    pub paint: Option<&'a Paint>,
    pub has_colors: bool,
    /// How far apart its points may be.
    spacing: f64,
    terrain: &'a Terrain,
    options: &'a Options,
    has_mixed_sets: bool,
}

impl<'a> Ground<'a> {
    pub fn new(
        terrain: &'a Terrain,
        relief: Option<Relief<'a>>,
        patch: PatchId,
        options: &'a Options,
    ) -> Self {
        let tiles = terrain.tile_grid(patch);
        let (relief, paint) = (
            relief.and_then(|relief| relief.on(patch)),
            terrain.paint(patch).filter(|paint| paint.fits(tiles.0)).map(|paint| &**paint),
        );
        let peak = relief.as_ref().map_or(0.0, PatchRelief::peak);
        let is_mixed = |paint: &Paint| {
            let sets = |&tile| terrain.bank.loaded().and_then(|bank| corner_sets(tile, bank));
            let first = sets(&paint.tiles[0]).map(|sets| [sets[0]; 4]);
            paint.tiles.iter().any(|tile| sets(tile) != first)
        };
        Self {
            net: terrain.shape().net(patch),
            has_colors: options.look.is_drawn()
                && paint.is_some_and(|paint| paint.colors.iter().any(|&color| color != WHITE)),
            has_mixed_sets: matches!(options.look, Look::Splat(_)) && paint.is_some_and(is_mixed),
            spacing: options.spacing[usize::from(terrain.class_of(patch).is_some())],
            relief: relief.filter(|_| peak > 0.0),
            tiles,
            peak,
            paint,
            terrain,
            options,
        }
    }

    /// Of the smooth surface, tilted by bumps that are high enough to get triangles.
    pub fn normal(&self, DVec2 { x: s, y: t }: DVec2) -> Vec3 {
        let normal = self.net.normal(s, t);
        let Some(relief) = self.relief.as_ref().filter(|_| self.peak > self.options.border_tolerance) else {
            return normal.as_vec3();
        };
        let slope = |axis: usize| {
            let step = DVec2::AXES[axis] * 0.4 / f64::from(self.tiles.0[axis]);
            let [from, to] =
                [-step, step].map(|step| (DVec2::new(s, t) + step).clamp(DVec2::ZERO, DVec2::ONE));
            normal * (relief.height(to.x, to.y) - relief.height(from.x, from.y)) / (to - from)[axis]
        };
        let (along_s, along_t) = self.net.derivatives(s, t);
        (along_t + slope(1)).cross(along_s + slope(0)).normalize_or(normal).as_vec3()
    }

    /// How far apart its points may be. A wider `tolerance` spreads them too.
    pub fn spacing(&self, tolerance: f64) -> f64 {
        self.spacing * (tolerance / self.options.border_tolerance).sqrt()
    }

    /// As a screen has it.
    pub fn color(&self, place: DVec2) -> Vec3 {
        let paint = self.paint.filter(|_| self.has_colors);
        Vec3::from(paint.map_or(WHITE, |paint| paint.color_at(self.tiles.0, place.into())).map(f32::from))
            / 255.0
    }

    pub fn sets(&self, place: DVec2) -> Option<[(u16, f32); 4]> {
        sets_at(self.terrain, self.paint?, self.tiles, place)
    }

    pub fn weights(&self, place: DVec2) -> [f32; MAX_WEIGHTS] {
        let (mut weights, Look::Splat(splat)) = ([0.0; MAX_WEIGHTS], &self.options.look) else {
            return [0.0; MAX_WEIGHTS];
        };
        for (set, share) in self.sets(place).into_iter().flatten() {
            weights[splat.sets.iter().position(|&known| known == set).unwrap_or(0)] += share;
        }
        weights
    }

    pub fn has_signals(&self) -> bool {
        self.has_colors || self.has_mixed_sets
    }

    /// What its vertices must follow besides its shape. A wider `tolerance` lets these stray further too.
    pub fn signals(&self, place: DVec2, tolerance: f64) -> Signals {
        let (mut signals, scale) =
            (Signals::new(), (self.options.border_tolerance / tolerance).sqrt() as f32);
        signals.extend(self.has_colors.then(|| Vec3A::from(self.color(place)) * (scale / COLOR_TOLERANCE)));
        if let (true, Look::Splat(splat)) = (self.has_mixed_sets, &self.options.look) {
            let weights = self.weights(place);
            signals.extend(
                weights
                    .chunks(3)
                    .take(splat.sets.len().div_ceil(3))
                    .map(|three| Vec3A::from_slice(three) * (scale / WEIGHT_TOLERANCE)),
            );
        }
        signals
    }

    /// Along s (0) or t (1), enough to show its bumps.
    pub fn cells_for_relief(&self, axis: usize, tolerance: f64) -> u32 {
        // A map has four texels to a tile, and its steepest waves leave this share of the peak between them.
        const BETWEEN_TEXELS: f64 = 0.02;
        let finer = cells((BETWEEN_TEXELS * self.peak / (UNSEEN * tolerance)).sqrt());
        if self.peak < UNSEEN * tolerance {
            1
        } else {
            (4 * finer * u32::from(self.tiles.0[axis])).min(MOST_CELLS)
        }
    }
}

/// The set at each corner of the tile under a place, with its share there.
pub fn sets_at(terrain: &Terrain, paint: &Paint, tiles: TileGrid, place: DVec2) -> Option<[(u16, f32); 4]> {
    let tile = tiles.under(place.into());
    let sets = corner_sets(*paint.tiles.get(tile)?, terrain.bank.loaded()?)?;
    let inside =
        ((place - DVec2::from(tiles.point(tile, [0.0; 2]))) * DVec2::from(tiles.0.map(f64::from))).as_vec2();
    let (s, t) = (inside.x, inside.y);
    Some([
        (sets[0], (1.0 - s) * (1.0 - t)),
        (sets[1], (1.0 - s) * t),
        (sets[2], s * t),
        (sets[3], s * (1.0 - t)),
    ])
}

/// The next power of two, up to the most.
pub fn cells(wanted: f64) -> u32 {
    ((wanted - 1e-6).ceil() as u32).clamp(1, MOST_CELLS).next_power_of_two()
}

/// Enough that its chords hide next to nothing.
pub fn cells_for_curve([a, b, c, d]: Cubic, tolerance: f64) -> u32 {
    let bend = (a - 2.0 * b + c).length().max((b - 2.0 * c + d).length());
    cells((0.75 * bend / (UNSEEN * tolerance)).sqrt())
}

/// Enough, each way, that the twist in one cell is next to nothing.
pub fn cells_for_twist(net: &Net, tolerance: f64) -> u32 {
    let twist = |at: usize| {
        let ([near, far], t) = ([net.0[at / 3], net.0[at / 3 + 1]], at % 3);
        (near[t] - near[t + 1] - far[t] + far[t + 1]).length()
    };
    cells((2.25 * (0..9).map(twist).fold(0.0, f64::max) / (UNSEEN * tolerance)).sqrt())
}

/// A little too long, if anything.
pub fn length([a, b, c, d]: Cubic) -> f64 {
    (a.distance(b) + b.distance(c) + c.distance(d) + a.distance(d)) / 2.0
}

/// The longer of its two sides along s, and along t.
pub fn extent(net: &Net) -> DVec2 {
    [1, 0].map(|side| length(net.side(side)).max(length(net.side(side + 2)))).into()
}

pub fn is_straight(curve: Cubic) -> bool {
    let chord = curve[3] - curve[0];
    let is_between = |handle: DVec3| {
        (0.0..=chord.length_squared()).contains(&handle.dot(chord))
            && handle.cross(chord).length() <= 1e-9 * chord.length()
    };
    chord != DVec3::ZERO && is_between(curve[1] - curve[0]) && is_between(curve[2] - curve[0])
}
