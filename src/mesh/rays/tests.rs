use fastrand::Rng;
use glam::{Quat, Vec3, vec3};
use pulp::Arch;

use super::hemisphere::Hemisphere;
use super::tree::{Children, Node};
use super::wide::{LANES, vector};
use super::{Scene, triangle};

type Triangle = [Vec3; 3];
type Place = (Vec3, Vec3);

const FAR: Vec3 = vec3(7900.0, -7900.0, 3000.0);

fn scene(triangles: &[Triangle]) -> Scene {
    let indices: Vec<_> =
        (0..triangles.len() as u32).map(|index| [0, 1, 2].map(|at| 3 * index + at)).collect();
    Scene::new(triangles.as_flattened(), &indices)
}

fn quad(corner: Vec3, along: Vec3, up: Vec3) -> [Triangle; 2] {
    [[corner, corner + along, corner + along + up], [corner, corner + along + up, corner + up]]
}

fn in_cube(rng: &mut Rng) -> Vec3 {
    vec3(rng.f32(), rng.f32(), rng.f32()) * 2.0 - 1.0
}

/// From millimetres to hundreds of metres, with needles and triangles of no area.
fn soup(rng: &mut Rng, centre: Vec3) -> Vec<Triangle> {
    let triangle = |index: usize| {
        let size = if index < 3 { 300.0 } else { 0.002 * 4000f32.powf(rng.f32()) };
        let a = centre + in_cube(rng) * 20.0;
        let b = a + in_cube(rng) * size;
        [a, b, [a, a.lerp(b, 0.5), a + in_cube(rng) * size, b + in_cube(rng) * size][index % 4]]
    };
    (0..1500).map(triangle).collect()
}

fn hills(centre: Vec3) -> Vec<Triangle> {
    let point = |x: i32, y: i32| {
        let (x, y) = (x as f32 * 1.3, y as f32 * 1.3);
        centre + vec3(x, y, (3.0 * (0.3 * x).sin() * (0.23 * y).cos()).min(2.0))
    };
    let cells = (-15..15).flat_map(|y| (-15..15).map(move |x| (x, y)));
    let corners = cells.map(|(x, y)| [point(x, y), point(x + 1, y), point(x + 1, y + 1), point(x, y + 1)]);
    corners.flat_map(|[a, b, c, d]| [[a, b, c], [a, c, d]]).collect()
}

/// Square to the axes, so that boxes are flat and origins lie in the planes of other walls.
fn maze(rng: &mut Rng, centre: Vec3) -> Vec<Triangle> {
    let mut triangles = quad(centre - vec3(20.0, 20.0, 0.0), 40.0 * Vec3::X, 40.0 * Vec3::Y).to_vec();
    for _ in 0..300 {
        let corner = centre + 2.0 * vec3(rng.i32(-10..10) as f32, rng.i32(-10..10) as f32, 0.0);
        triangles.extend(quad(corner, 2.0 * Vec3::AXES[rng.usize(..2)], 3.0 * Vec3::Z));
    }
    triangles
}

fn samples(rng: &mut Rng) -> Vec<Vec<Triangle>> {
    [Vec3::ZERO, FAR].into_iter().flat_map(|at| [soup(rng, at), hills(at), maze(rng, at)]).collect()
}

/// Some are not lifted at all, where rounding matters most.
fn places(rng: &mut Rng, triangles: &[Triangle], count: usize) -> Vec<Place> {
    let place = |index: usize| {
        let [a, b, c] = triangles[rng.usize(..triangles.len())];
        let normal = (b - a).cross(c - a).normalize_or(Vec3::NEG_Z);
        (a + normal * [0.05, 0.001, 0.0, 1.0][index % 4], normal)
    };
    (0..count).map(place).collect()
}

fn nearest_of_all(triangles: &[Triangle], origin: Vec3, direction: Vec3, reach: f32) -> Option<(f32, u32)> {
    let hit = |(&corners, index)| Some((triangle::distance(origin, direction, reach, corners)?, index));
    triangles.iter().zip(0..).filter_map(hit).min_by(|one, other| one.0.total_cmp(&other.0))
}

fn depth(node: &Node) -> usize {
    match &node.children {
        Children::Nodes(nodes) => 1 + nodes.iter().map(depth).max().unwrap_or(0),
        Children::Leaves(_) => 1,
    }
}

#[test]
fn an_open_plane_is_not_occluded() {
    for turn in [Quat::IDENTITY, Quat::from_rotation_x(0.7), Quat::from_rotation_y(3.0)] {
        let [x, y, z] = Vec3::AXES.map(|axis| turn * axis);
        let plane = scene(&quad(-500.0 * (x + y), 1000.0 * x, 1000.0 * y));
        assert_eq!(plane.occlusion(&[(0.01 * z, z)], 1024, 1000.0, 0), [0.0]);
    }
}

#[test]
fn the_foot_of_a_long_tall_wall_is_half_occluded() {
    let wall = scene(&quad(vec3(0.0, -500.0, 0.0), 1000.0 * Vec3::Y, 500.0 * Vec3::Z));
    let feet: Vec<_> =
        (-10..10).map(|y| (vec3(0.01f32.copysign(y as f32), y as f32, 0.01), Vec3::Z)).collect();
    for share in wall.occlusion(&feet, 1024, 16.0, 0) {
        assert!((share - 0.5).abs() < 0.03, "{share}");
    }
}

#[test]
fn a_closed_box_is_fully_occluded() {
    let rng = &mut Rng::with_seed(1);
    let sides = (0..6).flat_map(|side| {
        let [x, y, z] = [0, 1, 2].map(|axis| 2.0 * Vec3::AXES[(side + axis) % 3]);
        quad(z * (side / 3) as f32 - 1.0, x, y)
    });
    let room = scene(&sides.collect::<Vec<_>>());
    let inside: Vec<_> = (0..20).map(|_| (in_cube(rng) * 0.999, in_cube(rng).normalize())).collect();
    for rays in [1, 7, 64, 65, 1024, 4096] {
        assert_eq!(room.occlusion(&inside, rays, 4.0, 0), [1.0; 20]);
    }
}

#[test]
fn a_ceiling_is_hit_by_the_cosine_weighted_share_that_reaches_it() {
    let ceiling = scene(&quad(vec3(-50.0, -50.0, 1.0), 100.0 * Vec3::X, 100.0 * Vec3::Y));
    assert_eq!(ceiling.occlusion(&[(Vec3::ZERO, Vec3::Z)], 1024, 2.0, 0), [0.75]);
    assert_eq!(ceiling.cast(Vec3::ZERO, 4.0 * Vec3::Z, 0.25).map(|hit| hit.0), Some(0.25));
    assert_eq!(ceiling.cast(Vec3::ZERO, Vec3::Z, 0.99), None);
    assert_eq!(ceiling.cast(Vec3::ZERO, Vec3::NEG_Z, 9.0), None);
}

#[test]
fn occlusion_equals_a_loop_over_all_triangles() {
    let rng = &mut Rng::with_seed(2);
    for triangles in samples(rng) {
        let scene = scene(&triangles);
        for (rays, count, reach) in [(1, 20, 99.0), (13, 20, 3.0), (64, 24, 16.0), (1024, 2, f32::MAX)] {
            let (places, hemisphere) = (places(rng, &triangles, count), Hemisphere::new(rays, 5));
            let share = |&(origin, normal): &Place| {
                let [x, y, z] = hemisphere.axes(origin, normal);
                let local =
                    (0..hemisphere.rays).map(|ray| vector(&hemisphere.groups[ray / LANES], ray % LANES));
                let directions = local.map(|local| x * local.x + y * local.y + z * local.z);
                let hits =
                    directions.filter_map(|direction| nearest_of_all(&triangles, origin, direction, reach));
                hits.count() as f32 / rays as f32
            };
            assert_eq!(
                scene.occlusion(&places, rays, reach, 5),
                places.iter().map(share).collect::<Vec<_>>()
            );
        }
    }
}

#[test]
fn a_cast_equals_a_loop_over_all_triangles() {
    let rng = &mut Rng::with_seed(3);
    for triangles in samples(rng) {
        let scene = scene(&triangles);
        for (origin, _) in places(rng, &triangles, 200) {
            let [a, b, _] = triangles[rng.usize(..triangles.len())];
            let axis = Vec3::AXES[rng.usize(..3)];
            for direction in [in_cube(rng), a - origin, a.midpoint(b) - origin, axis, -axis] {
                let expected = nearest_of_all(&triangles, origin, direction, 30.0);
                assert_eq!(scene.cast(origin, direction, 30.0), expected, "{origin} {direction}");
            }
        }
    }
}

#[test]
fn no_ray_slips_through_a_shared_edge_or_corner() {
    let rng = &mut Rng::with_seed(4);
    for centre in [Vec3::ZERO, FAR] {
        let triangles = hills(centre);
        let scene = scene(&triangles);
        for &[a, b, _] in triangles.iter().filter(|[a, ..]| (*a - centre).abs().max_element() < 17.0) {
            for target in [a, a.midpoint(b)] {
                for back in [Vec3::Z, Vec3::NEG_Z, Vec3::Z + 0.4 * in_cube(rng)] {
                    let origin = target + 50.0 * back;
                    let hit = scene.cast(origin, target - origin, 2.0);
                    assert!(hit.is_some_and(|(distance, _)| (distance - 1.0).abs() < 1e-4), "{target}");
                }
            }
        }
    }
}

#[test]
fn a_shuffled_part_of_a_scene_gives_the_bits_of_the_whole() {
    let rng = &mut Rng::with_seed(5);
    for triangles in samples(rng) {
        let mut places = places(rng, &triangles, 1000);
        let border = places[0].0.x;
        places.retain(|(origin, _)| origin.x <= border);
        let mut part = triangles.clone();
        part.retain(|corners| corners.iter().any(|corner| corner.x <= border + 6.0));
        rng.shuffle(&mut part);
        let mut expected = scene(&triangles).occlusion(&places, 100, 6.0, 7);
        places.reverse();
        expected.reverse();
        assert_eq!(scene(&part).occlusion(&places, 100, 6.0, 7), expected);
    }
}

#[test]
fn the_seed_matters_and_threads_simd_and_the_sign_of_zero_do_not() {
    let triangles = hills(Vec3::ZERO);
    let places = places(&mut Rng::with_seed(6), &triangles, 400);
    let usual = scene(&triangles);
    let expected = usual.occlusion(&places, 64, 16.0, 0);
    assert_ne!(usual.occlusion(&places, 64, 16.0, 1), expected);

    let plain = Scene { arch: Arch::Scalar, ..usual };
    let pool = rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap();
    assert_eq!(pool.install(|| plain.occlusion(&places, 64, 16.0, 0)), expected);

    let hemisphere = Hemisphere::new(64, 0);
    assert_eq!(hemisphere.axes(Vec3::ZERO, Vec3::NEG_X), hemisphere.axes(-Vec3::ZERO, -Vec3::X));
}

#[test]
fn empty_and_broken_triangles_stop_nothing() {
    let points = [Vec3::NEG_X, Vec3::ZERO, Vec3::X, Vec3::NAN];
    for triangles in [&[][..], &[[1, 1, 1], [0, 2, 2], [0, 1, 2], [0, 2, 3], [0, 2, 9]]] {
        let scene = Scene::new(&points, triangles);
        assert_eq!(scene.occlusion(&[(Vec3::NEG_Z, Vec3::Z), (Vec3::Y, Vec3::ZERO)], 64, 9.0, 0), [0.0; 2]);
        assert_eq!(scene.cast(Vec3::Z, Vec3::NEG_Z, 9.0), None);
        assert_eq!(scene.cast(Vec3::Z, Vec3::ZERO, 9.0), None);
    }
}

#[test]
fn awkward_input_gives_a_shallow_tree_and_no_panic() {
    let rng = &mut Rng::with_seed(7);
    let stacked = vec![Vec3::AXES; 5000];
    let nested = (0..5000).map(|index| Vec3::AXES.map(|axis| axis * 8000.0 * 0.985f32.powi(index))).collect();
    let huge = (0..5000).map(|_| [0; 3].map(|_| in_cube(rng) * f32::MAX)).collect();
    for triangles in [stacked, nested, huge] {
        let scene = scene(&triangles);
        assert!(depth(&scene.root) <= 16);
        let shares = scene.occlusion(&[(Vec3::ZERO, Vec3::Z), (Vec3::MAX, Vec3::MIN)], 64, f32::MAX, 0);
        assert!(shares.iter().all(|share| (0.0..=1.0).contains(share)));
        scene.cast(Vec3::MIN, Vec3::MAX, f32::MAX);
    }
}
