//! The vertices within a distance of some others.

use glam::DVec3;
use rayon::prelude::*;
use rstar::RTree;

use super::Index;
use crate::bounds::Bounds;
use crate::terrain::{Id, NumberSet, VertexId};

/// Distances this close, in metres, are a tie.
const TIE: f64 = 1e-7;
/// Trying so many sources is quicker than asking a tree.
const FEW: usize = 16;

#[derive(Clone, Copy)]
pub struct Nearby {
    pub vertex: VertexId,
    /// To the nearest source, in a straight line.
    pub distance: f64,
    /// The unit vector from that source; the mean of them if several tie.
    pub away: DVec3,
}

impl Index {
    /// In rising order, the sources included, and hidden vertices left out.
    pub fn vertices_near(&self, sources: &[VertexId], radius: f64) -> Vec<Nearby> {
        let (terrain, shape) = (self.terrain(), self.terrain().shape());
        let places: Vec<[f64; 3]> = sources.iter().map(|&vertex| shape.vertex(vertex).to_array()).collect();
        let tree = (places.len() > FEW).then(|| RTree::bulk_load(places.clone()));
        let distance = |point: DVec3| {
            let nearest = tree.as_ref().and_then(|tree| tree.nearest_neighbor(point.to_array()));
            nearest
                .map_or(places.as_slice(), std::slice::from_ref)
                .iter()
                .map(|&source| point.distance(source.into()))
                .fold(f64::INFINITY, f64::min)
        };
        let mut candidates = NumberSet::default();
        let is_near = |bounds: Bounds| distance(bounds.center()) <= radius + bounds.size().length() / 2.0;
        self.visit(is_near, |patch, _| {
            let corners =
                terrain.patches[patch].vertices().into_iter().filter(|_| !terrain.is_hidden(patch.element()));
            corners.for_each(|vertex| candidates.set(vertex.number(), true));
        });
        let measure = |vertex: VertexId| {
            let position = shape.vertex(vertex);
            let distance = Some(distance(position)).filter(|&distance| distance < radius)?;
            let add = |(sum, count): (DVec3, f64), &source: &[f64; 3]| {
                (sum + (position - DVec3::from(source)).normalize_or_zero(), count + 1.0)
            };
            let tied = (distance + TIE).powi(2);
            let (sum, count) = match &tree {
                Some(tree) => {
                    tree.locate_within_distance(position.to_array(), tied).fold(Default::default(), add)
                }
                None => places
                    .iter()
                    .filter(|&&source| position.distance_squared(source.into()) <= tied)
                    .fold(Default::default(), add),
            };
            Some(Nearby { vertex, distance, away: sum / f64::max(count, 1.0) })
        };
        candidates
            .ids()
            .collect::<Vec<VertexId>>()
            .into_par_iter()
            .with_min_len(1024)
            .filter_map(measure)
            .collect()
    }
}
