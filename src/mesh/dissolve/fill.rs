//! Fills one region from the points that stay, and checks the result.

use glam::{DVec2, DVec3, I64Vec2};

use super::outline::Outlines;
use super::plane::{Frame, area_vector};
use super::regions::Regions;
use super::{Input, delaunay, sweep};

/// The share by which a region's area may change.
const AREA_TOLERANCE: f64 = 1e-4;
/// A thin triangle between points that are only nearly in one plane can stand on edge. This is 30 degrees.
const LEAST_COSINE: f64 = 0.866;
/// For each old triangle. Flipping can take quadratic time, and only improves shapes.
const FLIPS: usize = 32;
/// Places become whole numbers up to this, between which turns are exact.
const GRID: f64 = (1u64 << 50) as f64;

/// None if the outline crosses itself, or the new triangles are worse than the old.
pub(super) fn fill(
    input: &Input,
    regions: &Regions,
    outlines: &Outlines,
    region: usize,
) -> Option<Vec<[u32; 3]>> {
    let members = regions.members(region);
    let first = input.positions(members[0]);
    let normal = area_vector(first)?.normalize();

    // Any corner of a point will do, since the region's map gives them all.
    let point = |&corner: &u32| input.corner_points[corner as usize];
    let mut corners: Vec<u32> = (members.iter().flat_map(|&member| input.triangles[member as usize]))
        .filter(|corner| outlines.kept[point(corner) as usize])
        .collect();
    corners.sort_unstable_by_key(|corner| (point(corner), *corner));
    corners.dedup_by_key(|corner| point(corner));
    let points: Vec<u32> = corners.iter().map(point).collect();

    let mut sides = Vec::with_capacity(points.len());
    regions.for_each_outline_side(input, region, |from, next| {
        if outlines.kept[from as usize] {
            let to = outlines.run(from, next).last().unwrap_or(next);
            sides.push([from, to].map(|end| points.partition_point(|&point| point < end) as u32));
        }
    });

    let frame = Frame::new(first[0], normal);
    let places = on_grid(corners.iter().map(|&corner| frame.flatten(input.position(corner))).collect());
    let mut filling = sweep::triangulate(&places, &sides)?;
    delaunay::improve(&places, &mut filling, FLIPS * members.len());
    let mut triangles = filling.triangles;
    triangles.as_flattened_mut().iter_mut().for_each(|place| *place = corners[*place as usize]);
    is_faithful(input, members, normal, &triangles).then_some(triangles)
}

/// Also turns the longer way along x: a sweep along a strip leaves far less to flip than one across it.
fn on_grid(places: Vec<DVec2>) -> Vec<I64Vec2> {
    let extent = places.iter().fold(DVec2::ZERO, |extent, place| extent.max(place.abs()));
    // A power of two, so that what is exactly in line stays so.
    let scale = GRID / f64::from_bits(extent.max_element().to_bits() & f64::INFINITY.to_bits()).max(1e-100);
    let turn = |place: DVec2| if extent.y > extent.x { place.perp() } else { place };
    places.into_iter().map(|place| (turn(place) * scale).as_i64vec2()).collect()
}

fn is_faithful(input: &Input, members: &[u32], normal: DVec3, triangles: &[[u32; 3]]) -> bool {
    let old_areas =
        members.iter().map(|&member| input.positions(member)).map(|[a, b, c]| (b - a).cross(c - a));
    let old: f64 = old_areas.map(DVec3::length).sum();
    let new_areas = triangles.iter().map(|corners| {
        let vector = area_vector(corners.map(|corner| input.position(corner)))?;
        Some(vector.length()).filter(|length| vector.dot(normal) >= LEAST_COSINE * length)
    });
    let new: Option<f64> = new_areas.sum();
    triangles.len() <= members.len() && new.is_some_and(|new| (new - old).abs() <= AREA_TOLERANCE * old)
}
