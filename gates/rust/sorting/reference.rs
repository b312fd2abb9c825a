//! A z-buffer that shares no code with the sort, and the scenes that both the tests and the benchmark use.

use drumlin::sort::{Lens, Projection, scan};
use glam::{DVec2, DVec3, UVec2};

pub const EPSILON: f64 = 0.001;

#[derive(Clone, Copy, Debug)]
pub struct Camera {
    pub eye: DVec3,
    pub target: DVec3,
    pub projection: Projection,
    pub size: UVec2,
}

impl Camera {
    /// Degrees anticlockwise from east, and up from level.
    pub fn orbit(
        target: DVec3,
        [azimuth, elevation]: [f64; 2],
        distance: f64,
        projection: Projection,
    ) -> Self {
        let (turn, rise) = (azimuth.to_radians(), elevation.to_radians());
        let way = DVec3::new(turn.cos() * rise.cos(), turn.sin() * rise.cos(), rise.sin());
        Self { eye: target + way * distance, target, projection, size: UVec2::new(200, 150) }
    }

    pub fn lens(self) -> Lens {
        Lens::new(self.eye, self.target - self.eye, DVec3::Z, self.projection, self.size).unwrap()
    }

    /// The origin and the direction of the ray through a pixel. The direction goes one metre forward.
    pub fn ray(self, pixel: DVec2) -> (DVec3, DVec3) {
        let forward = (self.target - self.eye).normalize();
        let right = forward.cross(DVec3::Z).normalize();
        let offset = (pixel - self.size.as_dvec2() / 2.0) / f64::from(self.size.y);
        let sideways = right * offset.x - right.cross(forward) * offset.y;
        match self.projection {
            Projection::Flat(span) => (self.eye + sideways * span, forward),
            Projection::Perspective(fov) => {
                (self.eye, forward + sideways * 2.0 * (fov / 2.0).to_radians().tan())
            }
        }
    }
}

#[derive(Clone, Default)]
pub struct Pixel {
    /// Metres along the ray, and the index of the triangle, nearest first.
    pub hits: Vec<(f64, usize)>,
    /// Its centre is within 0.01 pixel of an edge.
    pub is_on_edge: bool,
}

impl Pixel {
    /// Whether the nearest `layers` hits have an order that a sort has to get right.
    pub fn is_clear(&self, layers: usize) -> bool {
        !self.is_on_edge && self.hits.windows(2).take(layers).all(|two| two[1].0 - two[0].0 > EPSILON)
    }
}

/// Every hit at every pixel's centre. Each triangle comes with whether its back shows.
pub fn z_buffer(triangles: &[([DVec3; 3], bool)], camera: Camera) -> Vec<Pixel> {
    let (size, (origin, direction)) = (camera.size.as_dvec2(), camera.ray(DVec2::ZERO));
    let [across, down] = [DVec2::X, DVec2::Y].map(|step| camera.ray(step));
    let mut pixels = vec![Pixel::default(); camera.size.element_product() as usize];
    for (index, &([a, b, c], shows_back)) in triangles.iter().enumerate() {
        // Which side of an edge a ray passes is linear in its pixel.
        let edges = [[a, b], [b, c], [c, a]].map(|[from, to]| {
            let side =
                |(origin, direction): (DVec3, DVec3)| (from - origin).cross(to - origin).dot(direction);
            let first = side((origin, direction));
            DVec3::new(side(across) - first, side(down) - first, first)
        });
        let corners = [[0, 1], [1, 2], [2, 0]].map(|[first, second]| edges[first].cross(edges[second]));
        let is_ahead =
            [a, b, c].iter().all(|&corner| (corner - camera.eye).dot(camera.target - camera.eye) > 0.0);
        let (mut low, mut high) = (DVec2::ZERO, size);
        if let [p, q, r] = corners.map(|corner| corner.truncate() / corner.z)
            && is_ahead
            && (p + q + r).is_finite()
        {
            (low, high) = ((p.min(q).min(r) - 1.0).max(low), (p.max(q).max(r) + 1.0).min(high));
        }
        let normal = (b - a).cross(c - a);
        for (x, y) in
            (low.y as u32..high.y as u32).flat_map(|y| (low.x as u32..high.x as u32).map(move |x| (x, y)))
        {
            let center = UVec2::new(x, y).as_dvec2() + 0.5;
            let sides =
                DVec3::from(edges.map(|edge| edge.dot(center.extend(1.0)) / edge.truncate().length()));
            let inside = sides.min_element().max(-sides.max_element());
            if inside < -0.01 {
                continue;
            }
            let ((origin, direction), pixel) =
                (camera.ray(center), &mut pixels[(y * camera.size.x + x) as usize]);
            let metres = normal.dot(a - origin) / normal.dot(direction);
            if metres >= Lens::DEFAULT_NEAR && (shows_back || normal.dot(direction) < 0.0) {
                pixel.is_on_edge |= inside < 0.01;
                pixel.hits.push((metres * direction.length(), index));
            }
        }
    }
    pixels.iter_mut().for_each(|pixel| pixel.hits.sort_by(|a, b| a.0.total_cmp(&b.0)));
    pixels
}

/// Paints polygons in order, each with the index of its triangle. Returns how many pixels then show another
/// triangle than the z-buffer's, and how many could not be judged.
pub fn wrong_pixels(
    polygons: impl Iterator<Item = (Vec<DVec2>, usize)>,
    pixels: &[Pixel],
    size: UVec2,
) -> [usize; 2] {
    let (mut painted, width) = (vec![None; pixels.len()], size.x as usize);
    for (points, index) in polygons {
        scan(&points, 0..size.y as usize, width, |row, columns| {
            painted[row * width..][columns].fill(Some(index))
        });
    }
    let is_wrong =
        |(pixel, painted): &(&Pixel, _)| pixel.is_clear(1) && pixel.hits.first().map(|hit| hit.1) != *painted;
    [
        pixels.iter().zip(painted).filter(is_wrong).count(),
        pixels.iter().filter(|pixel| !pixel.is_clear(1)).count(),
    ]
}

/// 100 m square, as `2 * cells * cells` triangles in no order.
pub fn hills(cells: usize) -> Vec<[DVec3; 3]> {
    let point = |column: usize, row: usize| {
        let [x, y] = [column, row].map(|step| 100.0 * step as f64 / cells as f64);
        DVec3::new(x, y, 8.0 * (x / 9.0).sin() * (y / 7.0).cos() + 3.0 * (x / 3.1 + y / 4.3).sin())
    };
    let cell = |cell: usize| {
        let [a, b, c, d] =
            [(0, 0), (1, 0), (1, 1), (0, 1)].map(|(x, y)| point(cell % cells + x, cell / cells + y));
        [[a, b, c], [a, c, d]]
    };
    let mut triangles: Vec<_> = (0..cells * cells).flat_map(cell).collect();
    fastrand::Rng::with_seed(1).shuffle(&mut triangles);
    triangles
}

/// In the same square and as high, each in a cube of `side` metres.
pub fn random_triangles(count: usize, side: f64, seed: u64) -> Vec<[DVec3; 3]> {
    let mut random = fastrand::Rng::with_seed(seed);
    let mut offset = |size: f64| (DVec3::new(random.f64(), random.f64(), random.f64()) - 0.5) * size;
    let triangle = |_| {
        let center = DVec3::new(50.0, 50.0, 0.0) + offset(100.0);
        [(); 3].map(|()| center + offset(side))
    };
    (0..count).map(triangle).collect()
}

/// Flat, with all of either in view.
pub fn overview(azimuth: f64) -> Camera {
    let camera = Camera::orbit(DVec3::new(50.0, 50.0, 0.0), [azimuth, 25.0], 300.0, Projection::Flat(200.0));
    Camera { size: UVec2::new(1600, 1600), ..camera }
}
