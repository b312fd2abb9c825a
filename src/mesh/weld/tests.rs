use glam::{DVec3, dvec3};

use super::weld;

fn by_brute_force(points: &[DVec3], distance: f64) -> Vec<u32> {
    let (mut kept, mut joined) = (Vec::<usize>::new(), Vec::new());
    for (index, point) in points.iter().enumerate() {
        let gap = |other: usize| point.distance_squared(points[other]);
        let near = kept.iter().copied().filter(|&other| gap(other) <= distance * distance);
        let nearest = near.min_by(|&a, &b| gap(a).total_cmp(&gap(b))).unwrap_or(index);
        if nearest == index {
            kept.push(index);
        }
        joined.push(nearest as u32);
    }
    joined
}

fn in_cube(random: &mut fastrand::Rng) -> DVec3 {
    dvec3(random.f64(), random.f64(), random.f64()) - 0.5
}

#[test]
fn near_pairs_weld_and_far_pairs_do_not_wherever_they_lie() {
    let mut random = fastrand::Rng::with_seed(1);
    for (gap, back) in [(0.0009, 1), (0.0011, 0)] {
        // Enough that hundreds straddle the side of a cell.
        let mut points = Vec::new();
        for _ in 0..50_000 {
            let point = in_cube(&mut random) * 2e7;
            points.extend([point, point + in_cube(&mut random).normalize() * gap]);
        }
        let expected: Vec<u32> = (0..50_000).flat_map(|pair| [2 * pair, 2 * pair + 1 - back]).collect();
        assert!(weld(&points, 0.001) == expected);
    }
}

#[test]
fn crowds_match_brute_force_and_a_second_weld_changes_nothing() {
    let mut random = fastrand::Rng::with_seed(2);
    for side in [0.002, 0.01, 0.03, 0.1, 1.0] {
        let middle = in_cube(&mut random) * 1e7;
        let points: Vec<_> = (0..3000).map(|_| middle + in_cube(&mut random) * side).collect();
        let joined = weld(&points, 0.001);
        assert!(joined == by_brute_force(&points, 0.001), "side {side}");
        let kept: Vec<_> = (0..3000).filter(|&at| joined[at] == at as u32).map(|at| points[at]).collect();
        assert!(weld(&kept, 0.001).into_iter().eq(0..kept.len() as u32));
    }
}

#[test]
fn a_chain_of_near_points_does_not_collapse() {
    let points: Vec<_> = (0..5).map(|at| DVec3::X * 0.0009 * f64::from(at)).collect();
    assert_eq!(weld(&points, 0.001), [0, 0, 2, 2, 4]);
}

#[test]
fn extreme_distances_and_coordinates_work() {
    let points = [0.0, -0.0, 1e-200, 1e7, 1e7_f64.next_up(), 1e7, f64::MAX, f64::MAX].map(DVec3::splat);
    for distance in [0.0, 1e-300, -1.0, f64::NAN] {
        assert_eq!(weld(&points, distance), [0, 0, 2, 3, 4, 3, 6, 6]);
    }
    assert_eq!(weld(&points, 1e-8), [0, 0, 0, 3, 3, 3, 6, 6]);
    assert_eq!(weld(&points[..6], f64::MAX), [0; 6]);
    assert!(weld(&[], 0.001).is_empty());
}
