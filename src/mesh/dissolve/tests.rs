use std::collections::{BTreeMap, BTreeSet};

use glam::{DQuat, DVec3, Vec3, dvec3};

use super::{Input, dissolve};

const UV_TOLERANCE: f32 = 1e-4;

/// Every triangle has corners of its own.
#[derive(Default)]
struct Soup {
    numbers: BTreeMap<[u64; 3], u32>,
    points: Vec<DVec3>,
    corner_points: Vec<u32>,
    triangles: Vec<[u32; 3]>,
    kinds: Vec<u32>,
    normals: Vec<Vec3>,
    uvs: Vec<[f32; 2]>,
    locked: Vec<bool>,
}

type Triangles = Vec<([u32; 3], u32)>;

impl Soup {
    fn triangle(&mut self, corners: [DVec3; 3], kind: u32) {
        let first = self.corner_points.len() as u32;
        for corner in corners {
            let number =
                self.numbers.entry((corner + 0.0).to_array().map(f64::to_bits)).or_insert_with(|| {
                    self.points.push(corner);
                    self.points.len() as u32 - 1
                });
            self.corner_points.push(*number);
        }
        self.triangles.push([first, first + 1, first + 2]);
        self.kinds.push(kind);
    }

    fn quad(&mut self, [a, b, c, d]: [DVec3; 4], kind: u32) {
        self.triangle([a, b, c], kind);
        self.triangle([a, c, d], kind);
    }

    /// Unit squares at z = 0, where they have a kind.
    fn floor(side: i32, mut kind: impl FnMut(i32, i32) -> Option<u32>) -> Self {
        let mut soup = Self::default();
        for (x, y) in (0..side * side).map(|at| (at % side, at / side)) {
            if let Some(kind) = kind(x, y) {
                soup.quad([at(x, y, 0), at(x + 1, y, 0), at(x + 1, y + 1, 0), at(x, y + 1, 0)], kind);
            }
        }
        soup
    }

    fn with_uvs(mut self, uv: impl Fn(DVec3, usize) -> [f64; 2]) -> Self {
        let corners = self.corner_points.iter().enumerate();
        self.uvs = corners.map(|(at, &p)| uv(self.points[p as usize], at / 3).map(|v| v as f32)).collect();
        self
    }

    fn positions(&self, corners: [u32; 3]) -> [DVec3; 3] {
        corners.map(|corner| self.points[self.corner_points[corner as usize] as usize])
    }

    fn area_vector(&self, corners: [u32; 3]) -> DVec3 {
        let [a, b, c] = self.positions(corners);
        (b - a).cross(c - a) / 2.0
    }

    fn dissolve(&self) -> Triangles {
        dissolve(&Input {
            points: &self.points,
            corner_points: &self.corner_points,
            triangles: &self.triangles,
            kinds: &self.kinds,
            normals: &self.normals,
            values: self.uvs.as_flattened(),
            tolerances: if self.uvs.is_empty() { &[] } else { &[UV_TOLERANCE; 2] },
            locked: &self.locked,
            angle: 0.5,
        })
    }

    /// The area of each kind, and the length of the edges that have no opposite. A crack or a T-junction
    /// adds to that length.
    fn measure(&self, triangles: &Triangles) -> ([f64; 4], f64) {
        let (mut areas, mut edges) = ([0.0; 4], BTreeMap::<_, i32>::new());
        for &(corners, source) in triangles {
            areas[self.kinds[source as usize] as usize] += self.area_vector(corners).length();
            let [a, b, c] = corners.map(|corner| self.corner_points[corner as usize] as usize);
            for (from, to) in [(a, b), (b, c), (c, a)] {
                *edges.entry((from.min(to), from.max(to))).or_default() += if from < to { 1 } else { -1 };
            }
        }
        let open = edges.iter().map(|(&(a, b), n)| self.points[a].distance(self.points[b]) * n.abs() as f64);
        (areas, open.sum())
    }

    fn checked(&self) -> Triangles {
        let (old, new): (Triangles, _) = (self.triangles.iter().copied().zip(0..).collect(), self.dissolve());
        assert!(new.len() <= old.len());
        let ((old_areas, old_open), (new_areas, new_open)) = (self.measure(&old), self.measure(&new));
        assert!(old_areas.iter().zip(new_areas).all(|(old, new)| (old - new).abs() <= 1e-4 * old));
        assert!(new_open < old_open + 1e-4, "open edges went from {old_open} to {new_open}");
        for &(corners, source) in new.iter().filter(|new| **new != old[new.1 as usize]) {
            let front = self.area_vector(old[source as usize].0).normalize();
            assert!(self.area_vector(corners).dot(front) > 1e-6, "flipped or empty");
        }
        let used = self.used(&new);
        assert!(self.locked.iter().zip(0..).all(|(&locked, point)| !locked || used.contains(&point)));
        new
    }

    fn used(&self, triangles: &Triangles) -> BTreeSet<u32> {
        triangles.iter().flat_map(|new| new.0).map(|corner| self.corner_points[corner as usize]).collect()
    }

    /// The kind, height and u of each triangle over a place.
    fn over(&self, triangles: &Triangles, x: f64, y: f64) -> Vec<(u32, f64, f64)> {
        let hit = |&(corners, source): &([u32; 3], u32)| {
            let positions = self.positions(corners);
            let [a, b, c] = positions.map(|corner| (corner - dvec3(x, y, 0.0)).truncate());
            let shares = dvec3(b.perp_dot(c), c.perp_dot(a), a.perp_dot(b));
            let mix = |values: [f64; 3]| shares.dot(values.into()) / shares.element_sum();
            let us = corners.map(|corner| self.uvs.get(corner as usize).map_or(0.0, |uv| uv[0].into()));
            let kind = self.kinds[source as usize];
            (shares.min_element() > 0.0).then(|| (kind, mix(positions.map(|corner| corner.z)), mix(us)))
        };
        triangles.iter().filter_map(hit).collect()
    }

    /// Compares the old surface with the new at random places.
    fn sample(&self, new: &Triangles, side: f64, count: usize) {
        let old = self.triangles.iter().copied().zip(0..).collect();
        let mut random = fastrand::Rng::with_seed(7);
        for _ in 0..count {
            let (x, y) = (random.f64() * side, random.f64() * side);
            let (before, after) = (self.over(&old, x, y), self.over(new, x, y));
            assert_eq!(before.len(), after.len());
            for (before, after) in before.into_iter().zip(after) {
                assert_eq!(before.0, after.0);
                assert!((before.1 - after.1).abs() <= 0.002);
                assert!((before.2 - after.2).abs() <= UV_TOLERANCE.into());
            }
        }
    }
}

fn at(x: i32, y: i32, z: i32) -> DVec3 {
    dvec3(x.into(), y.into(), z.into())
}

#[test]
fn a_flat_floor_becomes_two_triangles() {
    let soup = Soup::floor(10, |_, _| Some(0)).with_uvs(|point, _| [point.x / 3.0, point.y / 3.0]);
    let new = soup.checked();
    assert_eq!(new.len(), 2);
    soup.sample(&new, 10.0, 10_000);
}

#[test]
fn rounded_uvs_far_from_zero_do_not_part_a_floor() {
    for offset in [0.0, 100.3, 400.7] {
        let soup = Soup::floor(100, |_, _| Some(0));
        let soup = soup.with_uvs(|p, _| [offset + p.x / 3.0 + p.y / 7.0, offset + p.y / 3.0]);
        assert_eq!(soup.dissolve().len(), 2, "offset {offset}");
    }
}

#[test]
fn atlas_cells_curved_values_and_turning_normals_stay_apart() {
    let floor = || Soup::floor(6, |_, _| Some(0));
    let atlas =
        floor().with_uvs(|p, triangle| [p.x - (triangle / 2 % 6) as f64, p.y - (triangle / 12) as f64]);
    assert_eq!(atlas.checked().len(), 72);
    for bend in [1e-6, 1e-5, 3e-5, 1e-2] {
        let curved = floor().with_uvs(|point, _| [bend * point.length_squared(), 0.0]);
        curved.sample(&curved.checked(), 6.0, 500);
    }
    // One normal leans by 1 degree, so its point has to stay.
    let mut dented = floor();
    let dent = dented.numbers[&at(3, 3, 0).to_array().map(f64::to_bits)];
    let normal = |&point: &u32| if point == dent { Vec3::new(0.01745, 0.0, 0.99985) } else { Vec3::Z };
    dented.normals = dented.corner_points.iter().map(normal).collect();
    let new = dented.checked();
    assert!(new.len() < 40 && dented.used(&new).contains(&dent));
}

#[test]
fn holes_survive_even_where_they_touch() {
    // With n points on its outline and h holes, a polygon has n + 2h - 2 triangles.
    let holed = |holes: &[(i32, i32)]| Soup::floor(8, |x, y| (!holes.contains(&(x, y))).then_some(0));
    assert_eq!(holed(&[(2, 2)]).checked().len(), 8);
    assert_eq!(holed(&[(2, 2), (5, 2)]).checked().len(), 14);
    assert_eq!(holed(&[(2, 2), (3, 3)]).checked().len(), 12);
}

#[test]
fn locked_points_stay_on_the_border_and_inside() {
    let mut soup = Soup::floor(10, |_, _| Some(0));
    soup.locked = soup.points.iter().map(|&point| point.x == 0.0 || point == at(4, 4, 0)).collect();
    assert_eq!(soup.checked().len(), 13);
}

#[test]
fn a_wall_that_stands_on_a_floor_still_meets_it() {
    let mut soup = Soup::floor(8, |_, _| Some(0));
    for x in 2..6 {
        soup.quad([at(x, 4, 0), at(x + 1, 4, 0), at(x + 1, 4, 1), at(x, 4, 1)], 1);
    }
    // The floor has 4 corners and 2 points inside.
    assert_eq!(soup.checked().len(), 6 + 2);
    soup.triangle([at(1, 1, 0), at(1, 2, 1), at(2, 1, 1)], 2);
    assert_eq!(soup.checked().len(), 8 + 2 + 1);
}

#[test]
fn a_gentle_hill_keeps_its_shape() {
    let mut soup = Soup::floor(30, |_, _| Some(0));
    soup.points.iter_mut().for_each(|point| point.z = 0.05 * (point.x / 9.0).sin() * (point.y / 11.0).sin());
    let new = soup.checked();
    assert!(new.len() < soup.triangles.len());
    soup.sample(&new, 30.0, 2000);
}

#[test]
fn slight_bends_do_not_add_up_along_an_outline() {
    let mut soup = Soup::floor(200, |_, y| (y == 0).then_some(0));
    soup.points.iter_mut().for_each(|point| point.y += 4e-7 * point.x * point.x);
    assert!(soup.checked().len() >= 100);
}

#[test]
fn random_floors_keep_their_surface_and_lose_every_needless_point() {
    for seed in 0..300 {
        let mut random = fastrand::Rng::with_seed(seed);
        let (side, holes, others) = (random.i32(2..16), random.f64() * 0.4, random.f64() * 0.5);
        let mut cells = BTreeMap::new();
        let mut soup = Soup::floor(side, |x, y| {
            let kind = if random.f64() < others { random.u32(1..4) } else { 0 };
            (random.f64() >= holes).then(|| *cells.entry((x, y)).or_insert(kind))
        });
        soup.locked = soup.points.iter().map(|_| random.f64() < 0.05).collect();
        let is_needed = |&point: &u32| {
            let place = soup.points[point as usize];
            let cell = |dx, dy| cells.get(&(place.x as i32 - dx, place.y as i32 - dy));
            let [a, b, c, d] = [cell(0, 0), cell(1, 0), cell(0, 1), cell(1, 1)];
            soup.locked[point as usize] || !((a == b && c == d) || (a == c && b == d))
        };
        let needed: BTreeSet<u32> = (0..soup.points.len() as u32).filter(is_needed).collect();
        let new = soup.checked();
        soup.sample(&new, side.into(), 50);
        assert_eq!(soup.used(&new), needed, "seed {seed}");

        // Tilted and far away, nothing is exactly in line any more.
        let turn = DQuat::from_scaled_axis(dvec3(random.f64(), random.f64(), random.f64()) * 3.0);
        let shift = 10f64.powi(random.i32(0..8));
        soup.points.iter_mut().for_each(|point| *point = turn * *point + shift);
        assert_eq!(soup.used(&soup.checked()), needed, "seed {seed}, tilted");
    }
}

#[test]
fn a_region_that_overlaps_itself_is_kept_without_cracks() {
    let mut soup = Soup::floor(20, |_, y| (y < 4).then_some(u32::from(y >= 2)));
    // A tongue leaves the near edge, and curls back over the floor.
    soup.triangle([at(1, 0, 0), at(0, 0, 0), at(1, -2, 0)], 0);
    soup.triangle([at(1, 0, 0), at(1, -2, 0), dvec3(9.5, -0.5, 0.0)], 0);
    soup.triangle([dvec3(9.5, -0.5, 0.0), at(1, -2, 0), dvec3(15.5, -2.0, 0.0)], 0);
    soup.triangle([dvec3(9.5, -0.5, 0.0), dvec3(15.5, -2.0, 0.0), dvec3(12.5, 1.5, 0.0)], 0);
    // The other half has the 21 points that they share, and 2 more.
    assert_eq!(soup.checked().len(), 84 + 21);
}

#[test]
fn degenerate_and_tangled_input_survives() {
    assert!(Soup::default().checked().is_empty());
    for seed in 0..1500 {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut soup = Soup::floor(4, |_, _| (random.f64() < 0.8).then_some(0));
        for _ in 0..random.usize(..20) {
            let corners = [0; 3].map(|_| at(random.i32(0..5), random.i32(0..5), random.i32(0..9) / 8));
            soup.triangle(corners, 0);
        }
        soup.checked();
        let scale = [1e-300, 1e-5, 1e70, 1e300][seed as usize % 4];
        soup.points.iter_mut().for_each(|point| *point *= scale);
        assert!(soup.dissolve().len() <= soup.triangles.len());
    }
}

#[test]
fn thousands_of_holes_give_the_same_triangles_on_any_number_of_threads() {
    let soup = Soup::floor(121, |x, y| (x % 2 == 0 || y % 2 == 0).then_some(0));
    let on = |count| {
        rayon::ThreadPoolBuilder::new().num_threads(count).build().unwrap().install(|| soup.dissolve())
    };
    assert_eq!(soup.checked().len(), 4 + 4 * 3600 + 2 * 3600 - 2);
    assert!(on(1) == on(3));
}
