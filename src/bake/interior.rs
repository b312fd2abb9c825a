//! The triangles of one patch. Starting from the points on its border, the sample that is furthest off is
//! added until none is off by more than the tolerance.

use std::collections::BinaryHeap;

use glam::{DVec2, DVec3, IVec2, UVec2, Vec2Swizzles, Vec3A, Vec3Swizzles};

use super::Options;
use super::delaunay::{STEPS, Triangulation};
use super::ground::{Ground, cells, cells_for_curve, cells_for_twist, extent, is_straight};
use crate::bezier;

/// Of the tolerance. The worst place can lie between samples.
const SHARE: f64 = 0.85;

/// The s and t of a point.
pub fn place(point: IVec2) -> DVec2 {
    point.yx().as_dvec2() / f64::from(STEPS)
}

pub fn position(ground: &Ground, point: IVec2) -> DVec3 {
    let DVec2 { x: s, y: t } = place(point);
    ground.net.point(s, t)
        + ground.relief.as_ref().map_or(DVec3::ZERO, |relief| ground.net.normal(s, t) * relief.height(s, t))
}

/// Something that the triangles must follow, in units of how far it may be off.
struct Field {
    /// Along x and y.
    cells: IVec2,
    samples: Vec<Vec3A>,
    at_points: Vec<Vec3A>,
}

impl Field {
    /// A sample in a triangle that is about the furthest off, and the square of that. Only if none is off by more than 1
    /// are all of them looked at.
    fn worst(&self, mesh: &Triangulation, triangle: [u32; 3]) -> (f32, IVec2) {
        let [a, b, c] = triangle.map(|point| mesh.points[point as usize]);
        let across = (a.max(b).max(c) - a.min(b).min(c)) * self.cells / STEPS;
        let stride = across.map(|across| 1 << (across / 6).max(1).ilog2());
        let rough = (stride != IVec2::ONE).then(|| self.worst_among(mesh, triangle, stride));
        rough.filter(|found| found.0 > 1.0).unwrap_or_else(|| self.worst_among(mesh, triangle, IVec2::ONE))
    }

    /// Of every so many samples, but not those on the patch's border.
    fn worst_among(&self, mesh: &Triangulation, triangle: [u32; 3], stride: IVec2) -> (f32, IVec2) {
        // In steps between those samples. It takes in the ones that lie on a side.
        const SLACK: f32 = 1e-3;
        let cells = IVec2::new(self.cells.x >> stride.x.ilog2(), self.cells.y >> stride.y.ilog2());
        let scale = cells.as_vec2() / STEPS as f32;
        let corner = |at: usize| {
            let point = triangle[at] as usize;
            (mesh.points[point].as_vec2() * scale, self.at_points[point])
        };
        let ((a, at_a), (b, at_b), (c, at_c)) = (corner(0), corner(1), corner(2));
        let (to_b, to_c) = (b - a, c - a);
        let per_area = to_b.perp_dot(to_c).recip();
        let per_x = ((at_b - at_a) * to_c.y - (at_c - at_a) * to_b.y) * per_area;
        let per_y = ((at_c - at_a) * to_b.x - (at_b - at_a) * to_c.x) * per_area;
        // A lane for each side.
        let (xs, ys) = (Vec3A::new(a.x, b.x, c.x), Vec3A::new(a.y, b.y, c.y));
        let rises = ys.yzx() - ys;
        let (runs, ends_rows, starts_rows) =
            ((xs.yzx() - xs) / rises, rises.cmpgt(Vec3A::ZERO), rises.cmplt(Vec3A::ZERO));
        let between = |low: f32, high: f32, count: i32| {
            ((low + (1.0 - SLACK)) as i32).max(1)..((high + (1.0 + SLACK)) as i32).min(count)
        };
        // The miss, then the place, so that finding the worst takes no branch. The first wins a tie.
        let mut worst = 0u64;
        for row in between(ys.min_element(), ys.max_element(), cells.y) {
            let crossings = xs + runs * (row as f32 - ys);
            let low = Vec3A::select(starts_rows, crossings, Vec3A::ZERO).max_element();
            let columns =
                between(low, Vec3A::select(ends_rows, crossings, Vec3A::MAX).min_element(), cells.x);
            let mut flat = at_a + per_y * (row as f32 - a.y) + per_x * (columns.start as f32 - a.x);
            let samples = &self.samples[(row * stride.y * (self.cells.x + 1)) as usize..];
            for column in columns {
                let miss = flat.distance_squared(samples[(column * stride.x) as usize]);
                worst =
                    worst.max(u64::from(miss.to_bits()) << 32 | u64::from(!((row << 16 | column) as u32)));
                flat += per_x;
            }
        }
        let place = !(worst as u32);
        (
            f32::from_bits((worst >> 32) as u32),
            (UVec2::new(place & 0xffff, place >> 16).as_vec2() / scale).as_ivec2(),
        )
    }
}

/// `border` has the four corners first. Its points keep their numbers.
pub fn triangulate(ground: &Ground, border: &[(IVec2, DVec3)], options: &Options) -> Triangulation {
    let (extent, tolerance) = (extent(&ground.net).yx(), options.tolerance);
    let mut mesh = Triangulation::new(
        (16.0 * extent / extent.max_element().max(1e-30)).round().max(DVec2::ONE).as_i64vec2(),
    );
    let spaced = STEPS / (extent / ground.spacing(tolerance)).map(|wanted| cells(wanted).into()).as_ivec2();
    let rows = (spaced.y..STEPS).step_by(spaced.y as usize);
    let evenly =
        rows.flat_map(|y| (spaced.x..STEPS).step_by(spaced.x as usize).map(move |x| IVec2::new(x, y)));
    for point in border[4..].iter().map(|own| own.0).chain(evenly) {
        mesh.add(point, mesh.changed.last().copied().unwrap_or_default());
    }

    let (origin, scale) = (ground.net.corner(0), (SHARE * tolerance).recip());
    let mut fields = vec![shape_field(ground, options, scale)];
    if ground.has_signals() {
        let cells = IVec2::from(ground.tiles.0.map(i32::from)).yx();
        let lattice = (0..=cells.y)
            .flat_map(|row| (0..=cells.x).map(move |column| IVec2::new(column, row) * STEPS / cells));
        let all: Vec<_> = lattice.map(|point| ground.signals(place(point), tolerance)).collect();
        fields.extend((0..all[0].len()).map(|at| Field {
            cells,
            samples: all.iter().map(|own| own[at]).collect(),
            at_points: Vec::new(),
        }));
    }
    let (mut waiting, mut versions) = (BinaryHeap::new(), Vec::new());
    loop {
        for (number, &point) in mesh.points.iter().enumerate().skip(fields[0].at_points.len()) {
            let shape =
                (border.get(number).map_or_else(|| position(ground, point), |own| own.1) - origin) * scale;
            let values = std::iter::once(shape.as_vec3a()).chain(ground.signals(place(point), tolerance));
            fields.iter_mut().zip(values).for_each(|(field, value)| field.at_points.push(value));
        }
        mesh.changed.sort_unstable();
        mesh.changed.dedup();
        versions.resize(mesh.triangles().len(), 0);
        for &triangle in &mesh.changed {
            let points = mesh.triangles()[triangle as usize];
            versions[triangle as usize] = mesh.points.len();
            // Rounding could make a point seem off from itself.
            let is_new = |point: IVec2| points.iter().all(|&own| mesh.points[own as usize] != point);
            let misses = fields
                .iter()
                .map(|field| field.worst(&mesh, points))
                .filter(|&(miss, point)| miss > 1.0 && is_new(point));
            waiting.extend(
                misses
                    .map(|(miss, point)| (miss.to_bits(), triangle, mesh.points.len(), point.to_array()))
                    .max(),
            );
        }
        mesh.changed.clear();
        let mut current =
            std::iter::from_fn(|| waiting.pop()).filter(|entry| versions[entry.1 as usize] == entry.2);
        let Some((_, triangle, _, point)) = current.next() else { return mesh };
        mesh.add(point.into(), triangle);
    }
}

fn shape_field(ground: &Ground, options: &Options, scale: f64) -> Field {
    let (net, tolerance) = (ground.net.minus(&ground.net.map(|_| ground.net.corner(0))), options.tolerance);
    let normal = net.normal(0.5, 0.5);
    let turns_left = |corner: usize| {
        (net.corner((corner + 1) % 4) - net.corner(corner))
            .cross(net.corner((corner + 3) % 4) - net.corner(corner))
            .dot(normal)
            > 0.0
    };
    let is_plain = !options.look.follows_places()
        && net.controls().iter().all(|control| control.dot(normal).abs() < 1e-3 * tolerance)
        && (0..4).all(|side| is_straight(net.side(side)) && turns_left(side));
    let along = |axis: usize, curves: [bezier::Cubic; 4]| {
        let for_shape = curves
            .map(|curve| cells_for_curve(curve, tolerance))
            .into_iter()
            .fold(cells_for_twist(&net, tolerance), u32::max);
        ground.cells_for_relief(axis, tolerance).max(if is_plain { 1 } else { for_shape })
    };
    let cells = UVec2::new(along(1, net.0), along(0, net.transposed().0));
    let cells = if cells == UVec2::ONE { cells } else { cells.max(UVec2::splat(2)) }.as_ivec2();
    let (mut samples, columns) =
        (Vec::with_capacity((cells + 1).element_product() as usize), net.transposed().0);
    let places = || (0..=cells.x).map(|column| f64::from(column) / f64::from(cells.x));
    let weights: Vec<[f32; 4]> = places()
        .map(|t| {
            [(1.0 - t).powi(3), 3.0 * t * (1.0 - t).powi(2), 3.0 * t * t * (1.0 - t), t.powi(3)]
                .map(|own| own as f32)
        })
        .collect();
    for s in (0..=cells.y).map(|row| f64::from(row) / f64::from(cells.y)) {
        let (curve, first) = (columns.map(|own| bezier::point(own, s)), samples.len());
        let [a, b, c, d] = curve.map(|control| (control * scale).as_vec3a());
        samples.extend(weights.iter().map(|share| a * share[0] + b * share[1] + c * share[2] + d * share[3]));
        if let Some(relief) = &ground.relief {
            let slopes = columns.map(|own| bezier::derivative(own, s));
            for (sample, t) in samples[first..].iter_mut().zip(places()) {
                let normal = bezier::derivative(curve, t).cross(bezier::point(slopes, t)).normalize_or_zero();
                *sample += (normal * (relief.height(s, t) * scale)).as_vec3a();
            }
        }
    }
    Field { cells, samples, at_points: Vec::new() }
}
