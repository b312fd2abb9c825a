//! Which points of a lattice are neighbours, and how far a brush spreads among them.

use glam::DVec3;

use super::Hit;
use super::lattice::{Lattice, index_on_side};

/// The neighbours of point n are `others[starts[n]..starts[n + 1]]`.
pub struct Links {
    pub starts: Vec<u32>,
    pub others: Vec<u32>,
}

impl Links {
    #[inline]
    pub fn of(&self, point: usize) -> &[u32] {
        &self.others[self.starts[point] as usize..self.starts[point + 1] as usize]
    }
}

#[derive(Clone, Copy)]
pub struct Step {
    pub to: DVec3,
    /// The ground that is nearest to there.
    pub under: Option<Hit>,
    /// The pen was lifted since the last step.
    pub is_first: bool,
}

/// How near a path comes to a point.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct Approach {
    /// Infinite if it is out of reach.
    pub distance: f64,
    /// Where on the path, in steps from its start.
    pub along: f64,
}

impl Lattice {
    /// Along the sides of tiles and, with `diagonals`, across them too.
    pub fn links(&self, diagonals: bool) -> &Links {
        self.links[usize::from(diagonals)].get_or_init(|| {
            // The patches on both sides of a seam have the links along it.
            let mut on_sides = Vec::new();
            for (patch, points) in self.sheets() {
                let row = &self.terrain().patches[patch];
                for side in 0..4 {
                    let width = isize::from(row.style.orders[0]) + 1;
                    let point = |step, inward| {
                        points[index_on_side(row.style.orders, side, step).wrapping_add_signed(inward)]
                    };
                    let mut link =
                        |a: u32, b: u32| on_sides.push(u64::from(a.min(b)) << 32 | u64::from(a.max(b)));
                    let mut is_divided = [false; 16];
                    for (tile, extra) in self.extra_points(patch, side) {
                        is_divided[tile] = true;
                        // Without these, nothing would pass between such a point and this patch.
                        let inner = [tile, tile + 1].map(|step| point(step, [1, -width, -1, width][side]));
                        inner.into_iter().filter(|_| diagonals).for_each(|inner| link(inner, extra));
                    }
                    let whole = (0..usize::from(row.tiles_along(side))).filter(|&tile| !is_divided[tile]);
                    whole.for_each(|tile| link(point(tile, 0), point(tile + 1, 0)));
                }
            }
            on_sides.sort_unstable();
            on_sides.dedup();
            let mut starts = vec![0; self.count() + 2];
            self.visit_links(&on_sides, diagonals, |a, b| {
                [a, b].iter().for_each(|&end| starts[end as usize + 2] += 1)
            });
            (2..starts.len()).for_each(|point| starts[point] += starts[point - 1]);
            let mut others = vec![0; starts[self.count() + 1] as usize];
            self.visit_links(&on_sides, diagonals, |a, b| {
                for (from, to) in [(a, b), (b, a)] {
                    let next = &mut starts[from as usize + 1];
                    (others[*next as usize], *next) = (to, *next + 1);
                }
            });
            starts.pop();
            Links { starts, others }
        })
    }

    fn visit_links(&self, on_sides: &[u64], diagonals: bool, mut link: impl FnMut(u32, u32)) {
        on_sides.iter().for_each(|&pair| link((pair >> 32) as u32, pair as u32));
        for (tile, [north_west, south_west, south_east, north_east]) in self.tiles() {
            if tile[0] > 0 {
                link(north_west, south_west);
            }
            if tile[1] > 0 {
                link(north_west, north_east);
            }
            if diagonals {
                link(north_west, south_east);
                link(south_west, north_east);
            }
        }
    }

    /// Each tile's place in its patch, and its corners in the order of the patch's own.
    pub fn tiles(&self) -> impl Iterator<Item = ([usize; 2], [u32; 4])> {
        self.sheets().flat_map(|(patch, points)| {
            let [s, t] = self.terrain().patches[patch].style.orders.map(usize::from);
            (0..s * t).map(move |tile| {
                let (u, v) = (tile & (s - 1), tile >> s.trailing_zeros());
                let first = v * (s + 1) + u;
                ([u, v], [first, first + s + 1, first + s + 2, first + 1].map(|index| points[index]))
            })
        })
    }

    /// The corners of the tile that was hit, if it is in the lattice.
    pub fn points_round(&self, hit: Hit) -> Option<[u32; 4]> {
        let points = self.points_of(hit.patch)?;
        let [s, t] = self.terrain().patches[hit.patch].style.orders.map(usize::from);
        let first =
            ((hit.t * t as f64) as usize).min(t - 1) * (s + 1) + ((hit.s * s as f64) as usize).min(s - 1);
        Some([first, first + 1, first + s + 1, first + s + 2].map(|index| points[index]))
    }

    /// Each step of the path spreads from the tile under its end, along links, as far as `radius`
    /// in a straight line. So it never gets through to another sheet of ground. Distances are
    /// measured after scaling by `metric`.
    pub fn reach(&self, path: &[Step], radius: f64, metric: DVec3) -> Vec<Approach> {
        let (positions, links) = (self.positions(), self.links(false));
        let mut nearest = vec![Approach { distance: f64::INFINITY, along: 0.0 }; self.count()];
        let (mut seen_by, mut waiting) = (vec![usize::MAX; self.count()], Vec::new());
        for (step, &Step { to, under, is_first }) in path.iter().enumerate() {
            let last = step.saturating_sub(usize::from(!is_first));
            let from = path[last].to;
            let span = (to - from) * metric;
            let unit = if span.length_squared() > 1e-18 { span / span.length_squared() } else { DVec3::ZERO };
            waiting.extend(under.and_then(|hit| self.points_round(hit)).into_iter().flatten());
            while let Some(point) = waiting.pop().map(|point| point as usize) {
                let offset = (positions[point] - from) * metric;
                let share = offset.dot(unit).clamp(0.0, 1.0);
                let squared = (offset - span * share).length_squared();
                // Points at just the radius count, whichever way rounding went.
                if squared <= radius * radius * (1.0 + 1e-12) {
                    if squared < nearest[point].distance {
                        nearest[point] = Approach { distance: squared, along: last as f64 + share };
                    }
                    let others = links.of(point).iter();
                    waiting.extend(
                        others
                            .filter(|&&other| std::mem::replace(&mut seen_by[other as usize], step) != step),
                    );
                }
            }
        }
        nearest.iter_mut().for_each(|approach| approach.distance = approach.distance.sqrt());
        nearest
    }
}
