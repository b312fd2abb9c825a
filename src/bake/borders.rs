//! The points on edges and at vertices. Each is worked out from all the patches that meet there, so every one
//! of them gets the same.

use glam::{DVec2, DVec3, Vec3, Vec3A};
use smallvec::SmallVec;

use super::delaunay::STEPS;
use super::ground::{Signals, cells, cells_for_curve, is_straight, length};
use super::tessellate::Job;
use crate::bezier::{self, along_side};
use crate::terrain::{EdgeId, PatchId, VertexId, sorted};

/// Of the tolerance. The rest is left for the ground just inside.
const SHARE: f64 = 0.8;

pub struct Shared {
    pub position: DVec3,
    normals: SmallVec<[(PatchId, Vec3); 2]>,
    /// The cosine of the widest angle that is smoothed over.
    flattest: f32,
    pub is_locked: bool,
}

impl Shared {
    /// The mean of those that are near the patch's own.
    pub fn normal(&self, patch: PatchId) -> Vec3 {
        let own = self.normals.iter().find(|known| known.0 == patch).map_or(Vec3::Z, |known| known.1);
        self.normals
            .iter()
            .map(|known| known.1)
            .filter(|other| other.dot(own) >= self.flattest)
            .sum::<Vec3>()
            .normalize_or(own)
    }
}

/// A point on an edge that is not fine, by its steps from end 0.
pub enum OnEdge {
    Own(Shared),
    Bound(VertexId),
}

/// A side of a patch, and the steps along its carrier at which it starts and ends.
#[derive(Clone, Copy)]
pub struct Span {
    pub patch: PatchId,
    side: usize,
    ends: [i32; 2],
}

impl Span {
    /// In steps along the side, unless the point is beyond it.
    pub fn along(self, steps: i32) -> Option<i32> {
        Some((steps - self.ends[0]) * STEPS / (self.ends[1] - self.ends[0]))
            .filter(|along| (0..=STEPS).contains(along))
    }

    fn place(self, steps: i32) -> Option<DVec2> {
        Some(along_side(self.side, f64::from(self.along(steps)?) / f64::from(STEPS)).into())
    }

    /// The steps that cut it into equal parts, in rising order.
    fn cut(self, parts: u32) -> impl Iterator<Item = i32> {
        let [from, to] = self.ends;
        (from.min(to)..=from.max(to)).step_by((from.abs_diff(to) / parts).max(STEPS as u32 / 256) as usize)
    }

    fn axis(self) -> usize {
        1 - self.side % 2
    }
}

impl Job<'_> {
    pub fn span(&self, patch: PatchId, side: usize) -> (EdgeId, Span) {
        let (carrier, quarters) = self.terrain.carrier(patch, side);
        (carrier, Span { patch, side, ends: quarters.map(|quarters| i32::from(quarters) * STEPS / 4) })
    }

    /// The first runs along all of it.
    fn spans(&self, carrier: EdgeId) -> SmallVec<[Span; 5]> {
        let edges = std::iter::once(carrier).chain(self.terrain.edges[carrier].fine_edges().iter().copied());
        let sides = edges.flat_map(|edge| self.terrain.edges[edge].patches().map(move |patch| (patch, edge)));
        sides
            .filter_map(|(patch, edge)| Some(self.span(patch, self.terrain.patches[patch].side_of(edge)?).1))
            .collect()
    }

    fn shared(
        &self,
        position: DVec3,
        places: impl Iterator<Item = (PatchId, DVec2)>,
        is_sharp: bool,
    ) -> Shared {
        let normals: SmallVec<_> =
            places.map(|(patch, place)| (patch, self.ground(patch).normal(place))).collect();
        let angle = if is_sharp { self.options.crease_angle.min(1.0) } else { self.options.crease_angle };
        let is_locked = normals.iter().any(|(patch, _): &(PatchId, _)| !self.has(*patch));
        Shared { position, normals, flattest: angle.to_radians().cos() as f32, is_locked }
    }

    pub fn at_vertex(&self, vertex: VertexId) -> Shared {
        let (terrain, row) = (self.terrain, &self.terrain.vertices[vertex]);
        let corners = terrain.patches_at(vertex).filter_map(|patch| {
            Some((patch, along_side(terrain.patches[patch].corner_of(vertex)?, 0.0).into()))
        });
        let host = row.bound().and_then(|bound| {
            let span = self.spans(bound.host)[0];
            Some((span.patch, span.place(i32::from(bound.quarters) * STEPS / 4)?))
        });
        let position = terrain.shape().vertex(vertex)
            + self.relief.map_or(DVec3::ZERO, |relief| relief.at_vertex(vertex));
        self.shared(
            position,
            corners.chain(host),
            row.edges().iter().any(|&edge| terrain.edges[edge].no_smooth),
        )
    }

    /// In order, without its ends.
    pub fn on_edge(&self, carrier: EdgeId) -> Vec<(i32, OnEdge)> {
        let (spans, curve, options) =
            (self.spans(carrier), self.terrain.shape().curve(carrier), self.options);
        let tolerance = if spans.iter().all(|span| self.has(span.patch)) {
            options.tolerance
        } else {
            options.border_tolerance
        };
        let offset = self.relief.map(|relief| relief.along(spans[0].patch, spans[0].side));
        let position = |steps: i32| {
            let along = f64::from(spans[0].along(steps).unwrap_or_default()) / f64::from(STEPS);
            bezier::point(curve, f64::from(steps) / f64::from(STEPS))
                + offset.as_ref().map_or(DVec3::ZERO, |offset| offset(along))
        };
        let mut kept = Vec::new();
        let mut parts = if is_straight(curve) && !options.look.follows_places() {
            1
        } else {
            cells_for_curve(curve, tolerance)
        };
        for &span in &spans {
            let ground = self.ground(span.patch);
            kept.extend(span.cut(cells(length(ground.net.side(span.side)) / ground.spacing(tolerance))));
            if ground.has_signals() {
                let signals =
                    |steps| (steps, ground.signals(span.place(steps).unwrap_or_default(), tolerance));
                keep_needed(
                    &span.cut(ground.tiles.0[span.axis()].into()).map(signals).collect::<Vec<_>>(),
                    &mut kept,
                );
            }
            parts = parts.max(
                ground.cells_for_relief(span.axis(), tolerance) * STEPS as u32
                    / span.ends[0].abs_diff(span.ends[1]),
            );
        }
        kept = sorted(kept);
        let signal = |steps| {
            (steps, smallvec::smallvec![((position(steps) - curve[0]) / (SHARE * tolerance)).as_vec3a()])
        };
        let samples: Vec<_> =
            sorted(spans[0].cut(parts).chain(kept.iter().copied())).into_iter().map(signal).collect();
        let cuts: Vec<usize> =
            kept.iter().map(|steps| samples.partition_point(|sample| sample.0 < *steps)).collect();
        cuts.windows(2).for_each(|ends| keep_needed(&samples[ends[0]..=ends[1]], &mut kept));
        let point = |steps: i32| {
            let is_here = |&vertex: &VertexId| {
                self.terrain.vertices[vertex]
                    .bound()
                    .is_some_and(|bound| i32::from(bound.quarters) * STEPS / 4 == steps)
            };
            let places = spans.iter().filter_map(|span| Some((span.patch, span.place(steps)?)));
            let own =
                || OnEdge::Own(self.shared(position(steps), places, self.terrain.edges[carrier].no_smooth));
            (steps, self.terrain.bound_vertices(carrier).find(is_here).map_or_else(own, OnEdge::Bound))
        };
        sorted(kept).into_iter().filter(|steps| (1..STEPS).contains(steps)).map(point).collect()
    }
}

/// Adds the steps of those samples without which a straight line between the others would be off by over 1.
fn keep_needed(samples: &[(i32, Signals)], kept: &mut Vec<i32>) {
    let [first, inner @ .., last] = samples else { return };
    let miss = |(steps, signals): &(i32, Signals)| {
        let share = (steps - first.0) as f32 / (last.0 - first.0) as f32;
        let ends = first.1.iter().zip(&last.1);
        ends.zip(signals)
            .map(|((&from, &to), &own): ((&Vec3A, _), _)| own.distance_squared(from.lerp(to, share)))
            .fold(0.0, f32::max)
    };
    if let Some((worst, _)) =
        (1..).zip(inner.iter().map(miss)).filter(|(_, miss)| *miss > 1.0).max_by(|a, b| a.1.total_cmp(&b.1))
    {
        kept.push(samples[worst].0);
        keep_needed(&samples[..=worst], kept);
        keep_needed(&samples[worst..], kept);
    }
}
