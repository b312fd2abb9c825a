//! Cuts lines where they pass behind polygons.
//!
//! What nothing covers is drawn after all polygons, so no neighbour can paint over half of a line's width.
//! What is seen through a translucent polygon is drawn just before that.

use glam::{DVec2, DVec3, Vec3Swizzles};
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::boxes::{Rect, RectTree};
use super::outline::{Slope, sides};
use super::{Draft, Label, Lines, Look, Pass};

/// In pixels. A segment is tested in pieces this long, since its box may hold far more than it meets.
const LONGEST: f64 = 24.0;
/// In pixels. Polygons count as this much larger, so a line cannot show through a seam.
const SEAM: f64 = 1e-6;

/// A stretch of a line on the screen, and the index of the polygon that it is drawn before.
pub type Stretch = (usize, Vec<DVec3>);

pub struct Screen<'a> {
    draft: &'a Draft,
    boxes: RectTree,
    /// The polygons of each group that is translucent as a whole.
    veiled: FxHashMap<u32, std::ops::Range<usize>>,
}

impl<'a> Screen<'a> {
    pub fn new(draft: &'a Draft) -> Self {
        let is_needed = !draft.lines.is_empty() || !draft.labels.is_empty();
        let (mut rects, mut veiled) = (Vec::new(), FxHashMap::default());
        for (index, polygon) in draft.polygons.iter().enumerate().take_while(|_| is_needed) {
            rects.push(Rect::around(polygon.outline.iter().map(|corner| corner.at.xy()), draft.lens.size));
            draft
                .tree
                .veils(&polygon.look)
                .for_each(|veil| veiled.entry(veil).or_insert(index..index).end = index + 1);
        }
        Self { draft, boxes: RectTree::new(&rects), veiled }
    }

    /// In view space, moved towards the eye so that it wins a tie with the surface that it lies on.
    fn lifted(&self, point: DVec3, lift: f64) -> DVec3 {
        let lens = &self.draft.lens;
        let metres = lens.view(point).z;
        let by = (self.draft.epsilon + lift * lens.pixel_at(metres)).min(metres / 2.0).max(0.0);
        lens.view(point - lens.ray_to(point) * by)
    }

    /// Where an item goes that nothing covers.
    fn last_place(&self, look: &Look, pass: Pass) -> usize {
        let own = self.draft.tree.veils(look).find_map(|veil| self.veiled.get(&veil));
        match pass {
            Pass::First => 0,
            Pass::Sorted if let Some(veiled) = own => veiled.end,
            _ => self.draft.polygons.len(),
        }
    }

    /// Where an item has to go if a polygon covers it. `None` if it cannot be seen there.
    fn place_behind(&self, index: usize, look: &Look) -> Option<usize> {
        let (tree, polygon) = (&self.draft.tree, &self.draft.polygons[index].look);
        let foreign = tree.veils(polygon).filter(|&veil| tree.veils(look).all(|own| own != veil)).last();
        foreign.map(|veil| self.veiled[&veil].start).or((polygon.color.w < 1.0).then_some(index))
    }

    /// Its pixel and its place, if it shows.
    pub fn label(&self, label: &Label) -> Option<(usize, DVec3)> {
        let lens = &self.draft.lens;
        let at = lens.project(label.at).filter(|at| !Rect::around([at.xy()], lens.size).is_empty())?;
        let (mut covers, lifted) = (Vec::new(), lens.screen(self.lifted(label.at, label.lift)));
        self.covers([lifted; 2], [0.0, 1.0], &label.look, &mut covers);
        let is_hidden = label.pass == Pass::Sorted && covers.iter().any(|cover| cover.1.is_none());
        (!is_hidden).then(|| (self.last_place(&label.look, label.pass), at))
    }

    /// Segments that meet are joined, which keeps an SVG small and the joints of a translucent line even.
    pub fn lines(&self, lines: &Lines) -> Vec<Stretch> {
        let pieces =
            lines.segments.par_iter().with_min_len(64).flat_map_iter(|&ends| self.segment(ends, lines));
        join(pieces.collect())
    }

    fn segment(&self, ends: [DVec3; 2], lines: &Lines) -> SmallVec<[(usize, [DVec3; 2]); 1]> {
        let (lens, mut shown) = (&self.draft.lens, SmallVec::new());
        let mut range = [0.0, 1.0];
        let [from, to] = ends.map(|end| self.lifted(end, lines.lift));
        narrow(&mut range, from.z - lens.near, to.z - lens.near);
        if range[0] >= range[1] {
            return shown;
        }
        let [from, to] = range.map(|share| lens.screen(from.lerp(to, share)));
        let [low, high] = lines.clip.unwrap_or([DVec2::NEG_INFINITY, DVec2::INFINITY]);
        let (low, high, mut range) = (low.max(DVec2::ZERO), high.min(lens.size), [0.0, 1.0]);
        for axis in 0..2 {
            narrow(&mut range, from[axis] - low[axis], to[axis] - low[axis]);
            narrow(&mut range, high[axis] - from[axis], high[axis] - to[axis]);
        }
        let (length, mut covers) = (from.xy().distance(to.xy()), Vec::new());
        let pieces = ((range[1] - range[0]) * length / LONGEST).ceil();
        let share = |piece: u32| range[0] + (range[1] - range[0]) * f64::from(piece) / pieces;
        for piece in (0..pieces as u32).filter(|_| lines.pass == Pass::Sorted) {
            self.covers([from, to], [share(piece), share(piece + 1)], &lines.look, &mut covers);
        }
        let mut stops: Vec<f64> = covers.iter().flat_map(|cover| cover.0).chain(range).collect();
        stops.sort_unstable_by(f64::total_cmp);
        covers.sort_unstable_by(|a, b| b.0[0].total_cmp(&a.0[0]));
        let (mut over, mut runs) = (Vec::new(), Vec::<(Option<usize>, [f64; 2])>::new());
        for two in
            stops.windows(2).filter(|two| range[0] < range[1] && (two[1] - two[0]) * length > 100.0 * SEAM)
        {
            over.extend(std::iter::from_fn(|| covers.pop_if(|cover| cover.0[0] <= two[0])));
            over.retain(|cover| cover.0[1] > two[0]);
            let last = Some(self.last_place(&lines.look, lines.pass));
            let place = over.iter().map(|cover| cover.1).fold(last, Option::min);
            match runs.last_mut() {
                Some(run) if run.0 == place => run.1[1] = two[1],
                _ => runs.push((place, [two[0], two[1]])),
            }
        }
        shown.extend(
            runs.into_iter().filter_map(|(place, run)| Some((place?, run.map(|share| from.lerp(to, share))))),
        );
        shown
    }

    /// Adds the parts of `range` of a segment that each polygon is in front of.
    fn covers(
        &self,
        [from, to]: [DVec3; 2],
        range: [f64; 2],
        look: &Look,
        found: &mut Vec<([f64; 2], Option<usize>)>,
    ) {
        let rect = Rect::around(range.map(|share| from.lerp(to, share).xy()), self.draft.lens.size);
        self.boxes.visit(rect, 0, &mut |index| {
            let (outline, mut covered) = (&self.draft.polygons[index as usize].outline, range);
            for (start, end) in sides(outline) {
                let along = (end.at - start.at).xy();
                let inside =
                    |point: DVec3| along.perp_dot((point - start.at).xy()) + SEAM * along.abs().max_element();
                narrow(&mut covered, inside(from), inside(to));
            }
            if covered[0] < covered[1] {
                let slope = Slope::of(outline);
                narrow(&mut covered, slope.behind(from), slope.behind(to));
                found.extend(
                    (covered[0] < covered[1]).then(|| (covered, self.place_behind(index as usize, look))),
                );
            }
        });
    }
}

/// To where a linear value, which is `first` at 0 and `last` at 1, is not negative.
#[inline]
fn narrow(range: &mut [f64; 2], first: f64, last: f64) {
    match (first < 0.0, last < 0.0) {
        (true, true) => range[1] = -1.0,
        (true, false) => range[0] = range[0].max(first / (first - last)),
        (false, true) => range[1] = range[1].min(first / (first - last)),
        (false, false) => {}
    }
}

fn join(pieces: Vec<(usize, [DVec3; 2])>) -> Vec<Stretch> {
    let name = |place: usize, end: DVec3| (place, (end.xy() * 256.0 + 0.37).as_i64vec2());
    let mut at_end = FxHashMap::<_, SmallVec<[u32; 2]>>::default();
    for (index, &(place, ends)) in (0..).zip(&pieces) {
        ends.iter().for_each(|&end| at_end.entry(name(place, end)).or_default().push(index));
    }
    let (mut is_used, mut joined) = (vec![false; pieces.len()], Vec::new());
    for (index, &(place, ends)) in pieces.iter().enumerate() {
        if std::mem::replace(&mut is_used[index], true) {
            continue;
        }
        let mut points = ends.to_vec();
        for _ in 0..2 {
            points.reverse();
            while let here = name(place, points[points.len() - 1])
                && let Some(next) = at_end.get_mut(&here).and_then(SmallVec::pop)
            {
                if !std::mem::replace(&mut is_used[next as usize], true) {
                    let [from, to] = pieces[next as usize].1;
                    points.push(if name(place, from) == here { to } else { from });
                }
            }
        }
        // A speck is where a line grazes a ridge, and would show as a dot.
        if points.iter().any(|point| point.xy().distance(points[0].xy()) > 0.25) {
            joined.push((place, points));
        }
    }
    joined
}
