//! The gates. Each check reads only the mesh and the UVs, and compares every pair the slow way.

use std::collections::HashMap;
use std::f64::consts::{PI, TAU};

use glam::{DQuat, DVec2, DVec3, dvec3};

use super::{Method, Options, TooSmall, Unwrapped, most_charts, unwrap};

const SMART: Options = Options { method: Method::Smart, size: 1024, padding: 4, angle: 66.0 };
const PACK: Options = Options { method: Method::Pack, ..SMART };

#[derive(Default)]
struct Mesh {
    points: Vec<DVec3>,
    triangles: Vec<[u32; 3]>,
    numbers: HashMap<[i64; 3], u32>,
}

impl Mesh {
    fn triangle(&mut self, corners: [DVec3; 3]) {
        let numbers = corners.map(|point| {
            *self.numbers.entry((point * 1e6).round().as_i64vec3().to_array()).or_insert_with(|| {
                self.points.push(point);
                self.points.len() as u32 - 1
            })
        });
        self.triangles.push(numbers);
    }

    fn quad(&mut self, [a, b, c, d]: [DVec3; 4]) {
        self.triangle([a, b, c]);
        self.triangle([a, c, d]);
    }

    fn sheet(across: u32, along: u32, at: impl Fn(f64, f64) -> DVec3) -> Self {
        let mut mesh = Self::default();
        for (x, y) in (0..across * along).map(|cell| (f64::from(cell % across), f64::from(cell / across))) {
            mesh.quad([at(x, y), at(x + 1.0, y), at(x + 1.0, y + 1.0), at(x, y + 1.0)]);
        }
        mesh
    }

    fn unwrap(&self, options: Options) -> Result<Unwrapped, TooSmall> {
        unwrap(&self.points, &self.triangles, options)
    }
}

fn floor() -> Mesh {
    Mesh::sheet(10, 10, |x, y| dvec3(x, y, 0.0))
}

fn hill() -> Mesh {
    Mesh::sheet(16, 16, |x, y| dvec3(x, y, 6.0 * (-((x - 8.0).powi(2) + (y - 8.0).powi(2)) / 16.0).exp()))
}

/// `widening` is 0 if each turn lies exactly over the last.
fn ramp(steps: u32, widening: f64) -> Mesh {
    Mesh::sheet(2, steps, |across, step| {
        (DVec2::from_angle(step * TAU / 24.0) * (3.0 + across + widening * step)).extend(step * 0.1)
    })
}

fn cave() -> Mesh {
    Mesh::sheet(24, 16, |round, up| {
        let (round, up) = (round * TAU / 24.0, up * PI / 16.0);
        let radius = 10.0 + 3.0 * (3.0 * round).sin() * (4.0 * up).sin();
        (DVec2::from_angle(round) * up.sin()).extend(up.cos()) * radius
    })
}

/// Thin walls with tops, and no floor. Each room opens to the west or to the south.
fn maze(rooms: i32, height: f64) -> Mesh {
    let mut random = fastrand::Rng::with_seed(1);
    let opens_west: Vec<_> = (0..rooms * rooms).map(|_| random.bool()).collect();
    let is_wall = |x: i32, y: i32| {
        let is_inside = (1..2 * rooms).contains(&x) && (1..2 * rooms).contains(&y);
        let is_door =
            is_inside && x % 2 != y % 2 && opens_west[(y / 2 * rooms + x / 2) as usize] == (x % 2 == 0);
        x.min(y) >= 0 && x.max(y) <= 2 * rooms && x * y % 2 == 0 && !is_door
    };
    let line = |at: i32| f64::from(at / 2) * 4.0 + f64::from(at % 2) * 0.3;
    let mut mesh = Mesh::default();
    for (x, y) in (0..=2 * rooms).flat_map(|x| (0..=2 * rooms).map(move |y| (x, y))) {
        if !is_wall(x, y) {
            continue;
        }
        let top = [(0, 0), (1, 0), (1, 1), (0, 1)].map(|(i, j)| dvec3(line(x + i), line(y + j), height));
        mesh.quad(top);
        for (side, (i, j)) in [(0, -1), (1, 0), (0, 1), (-1, 0)].into_iter().enumerate() {
            let (a, b) = (top[side], top[(side + 1) % 4]);
            if height > 0.0 && !is_wall(x + i, y + j) {
                mesh.quad([b, a, a.with_z(0.0), b.with_z(0.0)]);
            }
        }
    }
    mesh
}

fn distance_to_side(point: DVec2, start: DVec2, end: DVec2) -> f64 {
    let along = (point - start).dot(end - start) / start.distance_squared(end).max(1e-300);
    point.distance(start.lerp(end, along.clamp(0.0, 1.0)))
}

fn sides<T: Copy>(corners: &[T]) -> impl Iterator<Item = (T, T)> {
    (0..corners.len()).map(|at| (corners[at], corners[(at + 1) % corners.len()]))
}

fn area(corners: &[DVec2]) -> f64 {
    sides(corners).map(|(a, b)| (a - corners[0]).perp_dot(b - corners[0]) / 2.0).sum()
}

/// By clipping one anticlockwise triangle to the other.
fn shared_area(first: &[DVec2; 3], second: &[DVec2; 3]) -> f64 {
    let clip = |polygon: Vec<DVec2>, (start, end): (DVec2, DVec2)| {
        let mut kept = Vec::new();
        for (a, b) in sides(&polygon) {
            let [from, to] = [a, b].map(|point| (end - start).perp_dot(point - start));
            kept.extend((from >= 0.0).then_some(a));
            kept.extend((from * to < 0.0).then(|| a.lerp(b, from / (from - to))));
        }
        kept
    };
    area(&sides(second).fold(first.to_vec(), clip))
}

/// Names the island of each triangle. Triangles that give a point the same UV are of one island.
fn islands(mesh: &Mesh, unwrapped: &Unwrapped) -> Vec<usize> {
    let (mut islands, mut first_with): (Vec<_>, _) = ((0..mesh.triangles.len()).collect(), HashMap::new());
    for (triangle, (points, uvs)) in mesh.triangles.iter().zip(&unwrapped.uvs).enumerate() {
        for (point, uv) in points.iter().zip(uvs) {
            let other: usize =
                *first_with.entry((point, uv.to_array().map(f32::to_bits))).or_insert(triangle);
            let (old, new) = (islands[triangle], islands[other]);
            if old != new {
                islands[..=triangle].iter_mut().filter(|own| **own == old).for_each(|own| *own = new);
            }
        }
    }
    islands
}

/// Asserts all that holds for any mesh.
#[track_caller]
fn check(mesh: &Mesh, options: Options) -> Unwrapped {
    let unwrapped = mesh.unwrap(options).unwrap();
    assert_eq!(unwrapped.uvs.len(), mesh.triangles.len());
    let (size, padding) = (f64::from(options.size), f64::from(options.padding));
    let texels = |uv: glam::Vec2| DVec2::new(f64::from(uv.x), 1.0 - f64::from(uv.y)) * size;
    let flat: Vec<_> = unwrapped.uvs.iter().map(|uvs| uvs.map(texels)).collect();
    let boxes: Vec<_> = flat.iter().map(|&[a, b, c]| (a.min(b).min(c), a.max(b).max(c))).collect();
    let islands = islands(mesh, &unwrapped);

    for (at, (own, (low, high))) in flat.iter().zip(&boxes).enumerate() {
        assert!(low.min_element() >= padding / 2.0 && high.max_element() <= size - padding / 2.0, "{own:?}");
        assert!(area(own) >= 0.0, "{at} is mirrored");
        for (other_at, (other, (other_low, other_high))) in flat[..at].iter().zip(&boxes).enumerate() {
            if (low - other_high).max(other_low - high).max_element() > padding {
                continue;
            }
            // A triangle with no area only borrows a UV.
            if area(own) == 0.0 || area(other) == 0.0 {
                continue;
            }
            assert!(shared_area(own, other) < 1e-7 * size * size, "{at} overlaps {other_at}");
            if islands[at] != islands[other_at] {
                for (corners, round) in [(own, other), (other, own)] {
                    let apart =
                        |(a, b)| corners.iter().all(|&point| distance_to_side(point, a, b) >= padding);
                    assert!(sides(round).all(apart), "{at} is too near {other_at}");
                }
            }
        }
    }
    let covered: f64 = flat.iter().map(|own| area(own)).sum();
    assert!((covered / size / size - unwrapped.coverage).abs() < 1e-9);
    check_stretch(mesh, &flat, options);
    unwrapped
}

#[track_caller]
fn check_stretch(mesh: &Mesh, flat: &[[DVec2; 3]], options: Options) {
    let extent = mesh.points.iter().map(|point| point.distance(mesh.points[0])).fold(0.0, f64::max);
    let (mut densities, mut lengths) = (Vec::new(), Vec::new());
    for (points, flat) in mesh.triangles.iter().zip(flat) {
        let corners @ [a, b, c] = points.map(|point| mesh.points[point as usize]);
        let true_area = (b - a).cross(c - a).length() / 2.0;
        // The rounding of UVs swamps the measure of a sliver or a speck.
        if sides(&corners).all(|(a, b)| true_area > 0.001 * extent * a.distance(b)) {
            densities.push(area(flat) / true_area);
            let pairs = sides(&corners).zip(sides(flat));
            lengths.extend(pairs.map(|((a, b), (p, q))| p.distance(q) / a.distance(b)));
        }
    }
    let (ratios, least) = match options.method {
        Method::Smart => (densities, options.angle.to_radians().cos() * 0.9999),
        Method::Pack => (lengths, 0.999),
    };
    let most = ratios.iter().copied().fold(0.0, f64::max);
    assert!(ratios.iter().all(|&ratio| ratio > 0.0 && ratio >= least * most), "stretched");
}

#[test]
fn smart_makes_a_floor_one_chart() {
    let unwrapped = check(&floor(), SMART);
    assert_eq!(unwrapped.charts, 1);
    assert!(unwrapped.coverage > 0.98);
}

#[test]
fn pack_gives_each_square_of_a_floor_an_island() {
    let unwrapped = check(&floor(), PACK);
    let islands: std::collections::HashSet<_> = islands(&floor(), &unwrapped).into_iter().collect();
    assert_eq!((unwrapped.charts, islands.len()), (100, 100));
    assert!(unwrapped.coverage > 0.85);
}

#[test]
fn smart_sees_a_hill_from_above() {
    let unwrapped = check(&hill(), SMART);
    assert_eq!(unwrapped.charts, 1);
    assert!(unwrapped.coverage > 0.95);
}

#[test]
fn a_spiral_ramp_is_cut_once_a_turn() {
    // Padding this wide would forbid any further cut, so these are the cuts for overlap alone.
    assert_eq!(check(&ramp(72, 0.0), Options { padding: 400, ..SMART }).charts, 3);
    for (steps, widening) in [(25, 0.0), (60, 0.01), (60, -0.02), (100, 0.05)] {
        assert!(check(&ramp(steps, widening), SMART).charts > 1);
    }
}

#[test]
fn a_fan_that_winds_twice_is_cut() {
    let rim = |step: u32| DVec2::from_angle(f64::from(step) * TAU / 8.0).extend(f64::from(step % 16) * 0.01);
    let mut mesh = Mesh::default();
    (0..16).for_each(|step| mesh.triangle([DVec3::ZERO, rim(step), rim(step + 1)]));
    assert!(check(&mesh, SMART).charts > 1);
}

#[test]
fn a_maze_and_a_cave_pack_well() {
    // At this size and padding xatlas 0.0.11 covers 0.45 and 0.51.
    for (mesh, least) in [(maze(8, 3.0), 0.65), (cave(), 0.6)] {
        let coverage = check(&mesh, SMART).coverage;
        assert!(coverage > least, "{coverage}");
    }
}

#[test]
fn sprawling_and_long_charts_are_cut() {
    for (mesh, least) in [(maze(8, 0.0), 0.3), (Mesh::sheet(200, 1, |x, y| dvec3(x, y, 0.0)), 0.7)] {
        let coverage = check(&mesh, SMART).coverage;
        assert!(coverage > least, "{coverage}");
    }
}

#[test]
fn the_gates_hold_at_any_setting_and_far_from_the_origin() {
    let mut random = fastrand::Rng::with_seed(2);
    for mut mesh in [floor(), hill(), cave(), maze(4, 2.0), ramp(60, 0.0)] {
        let turn = DQuat::from_scaled_axis(dvec3(random.f64(), random.f64(), random.f64()) * 3.0);
        mesh.points.iter_mut().for_each(|point| *point = turn * *point + 1e7);
        check(&mesh, Options { padding: random.u32(0..9), ..PACK });
        for angle in [1.0, 30.0, 89.0] {
            check(&mesh, Options { size: random.u32(500..3000), padding: random.u32(0..9), angle, ..SMART });
        }
    }
}

#[test]
fn the_gates_hold_for_tangles_slivers_and_degenerate_triangles() {
    for seed in 0..60 {
        let mut random = fastrand::Rng::with_seed(seed);
        let squash =
            dvec3(1.0, [1.0, 1e-3, 1e-6, 1e-7][seed as usize % 4], [0.0, 0.2, 1e-7][seed as usize % 3]);
        let mut coordinate = || f64::from(random.u8(0..6));
        let points = (0..14).map(|_| dvec3(coordinate(), coordinate(), coordinate()) * squash).collect();
        let triangles = (0..80).map(|_| [(); 3].map(|()| random.u32(0..12))).collect();
        let mesh = Mesh { points, triangles, ..Mesh::default() };
        for options in [SMART, PACK] {
            check(&mesh, Options { size: 256, padding: random.u32(0..9), ..options });
        }
    }
}

#[test]
fn a_degenerate_triangle_makes_no_seam() {
    let [a, b, c, d, middle] =
        [(0, 0), (2, 0), (2, 2), (0, 2), (1, 1)].map(|(x, y)| dvec3(x.into(), y.into(), 0.0));
    let mut mesh = Mesh::default();
    [[a, b, c], [a, c, middle], [a, middle, d], [middle, c, d]]
        .into_iter()
        .for_each(|own| mesh.triangle(own));
    assert_eq!(check(&mesh, SMART).charts, 1);
}

#[test]
fn each_face_of_a_two_sided_sheet_is_one_chart() {
    let mut mesh = floor();
    mesh.triangles.extend(floor().triangles.iter().map(|&[a, b, c]| [c, b, a]));
    assert_eq!(check(&mesh, SMART).charts, 2);
}

#[test]
fn nothing_to_unwrap_is_no_error() {
    for triangles in [vec![], vec![[0, 0, 0], [0, 1, 1]]] {
        let unwrapped = check(&Mesh { triangles, ..floor() }, SMART);
        assert_eq!((unwrapped.charts, unwrapped.coverage), (0, 0.0));
    }
}

#[test]
fn absurd_sizes_do_not_panic() {
    for (factor, options) in
        [1e-300, 1e-80, 1e70, 1e300].into_iter().flat_map(|own| [(own, SMART), (own, PACK)])
    {
        let mut mesh = ramp(30, 0.0);
        mesh.points.iter_mut().for_each(|point| *point *= factor);
        assert!(mesh.unwrap(options).unwrap().uvs.as_flattened().iter().all(|uv| uv.is_finite()));
    }
    assert!(floor().unwrap(Options { size: 0, ..SMART }).is_err());
    assert!(floor().unwrap(Options { padding: u32::MAX, ..SMART }).is_err());
    assert!(floor().unwrap(Options { size: u32::MAX, ..PACK }).is_ok());
}

#[test]
fn a_map_too_small_names_one_that_fits() {
    assert_eq!(floor().unwrap(Options { size: 49, ..PACK }).err(), Some(TooSmall { needed: 64 }));
    assert_eq!((most_charts(49, 4), most_charts(50, 4)), (81, 100));
    check(&floor(), Options { size: 50, ..PACK });
    for options in [SMART, PACK] {
        let TooSmall { needed } = cave().unwrap(Options { size: 8, ..options }).unwrap_err();
        check(&cave(), Options { size: needed, ..options });
    }
}

#[test]
fn the_thread_count_changes_nothing() {
    let mesh = Mesh::sheet(70, 70, |x, y| dvec3(x, y, 9.0 * (x / 4.0).sin() * (y / 7.0).cos()));
    for options in [SMART, PACK] {
        let [one, many] = [1, 5].map(|threads| {
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
            pool.install(|| mesh.unwrap(options).unwrap().uvs)
        });
        assert!(one == many);
    }
}
