//! Orders faces that lie in a cycle: by splitting them, or by going against the least that it can.
//!
//! Splitting is a binary partition of the cycle alone. After each cut both sides are ordered again by the
//! pairs that are left, so a piece is only cut again if it is still in a cycle.

use std::sync::atomic::{AtomicUsize, Ordering};

use glam::{DVec3, Vec3Swizzles};

use super::boxes::Rect;
use super::faces::Face;
use super::graph::{Cycle, Edge, Order, Step, force};
use super::outline::{Outline, Slope, area, center, keep, overlap};
use super::pair::Judge;
use super::{Mode, Tree};

/// Far above what any mesh was seen to need, and within a thread's stack.
const MAX_DEPTH: usize = 300;
/// About 1 GB of fragments.
pub const MAX_CUTS: usize = 5_000_000;

/// It is moved at every cut.
pub type Fragment = Box<Cutting>;

#[derive(Clone)]
pub struct Cutting {
    pub face: u32,
    pub outline: Outline,
    rect: Rect,
}

#[derive(Default)]
pub struct Untangled {
    /// Far to near.
    pub fragments: Vec<Fragment>,
    pub dropped: usize,
}

#[derive(Clone, Copy)]
pub struct Untangler<'a> {
    pub faces: &'a [Face],
    pub tree: &'a Tree,
    pub judge: Judge<'a>,
    /// Once these pass `MAX_CUTS`, results are not whole.
    pub cuts: &'a AtomicUsize,
}

#[derive(Clone, Copy)]
enum Knife {
    /// The plane of a member, and its layer.
    Plane(Slope, i32),
    /// A coordinate on the screen. It parts a mesh whose own planes would each take off one triangle.
    Axis(usize, f64),
}

const FAR: u8 = 1;
const NEAR: u8 = 2;

impl Untangler<'_> {
    /// `edges` are between places in `faces`.
    pub fn untangle(&self, faces: impl Iterator<Item = u32>, edges: &[Edge], mode: Mode) -> Untangled {
        let members = faces.map(|face| self.fragment(face, self.faces[face as usize].outline())).collect();
        let mut out = Untangled::default();
        self.cut(members, edges, if mode == Mode::Exact { 0 } else { MAX_DEPTH }, &mut out);
        out
    }

    fn fragment(&self, face: u32, outline: Outline) -> Fragment {
        Box::new(Cutting {
            face,
            rect: Rect::around(outline.iter().map(|corner| corner.at.xy()), self.judge.lens.size),
            outline,
        })
    }

    fn layer(&self, fragment: &Cutting) -> i32 {
        self.tree.parts[self.faces[fragment.face as usize].part as usize].layer
    }

    fn order(&self, members: Vec<Fragment>, edges: &[Edge], depth: usize, out: &mut Untangled) {
        if edges.is_empty() {
            return out.fragments.extend(members);
        }
        let order = Order::new(members.len(), edges.iter());
        let mut members: Vec<Option<Fragment>> = members.into_iter().map(Some).collect();
        for step in order.steps() {
            match step {
                Step::Node(node) => out.fragments.extend(members[node as usize].take()),
                Step::Cycle(Cycle { nodes, edges }) => {
                    let own = nodes.iter().filter_map(|&node| members[node as usize].take()).collect();
                    self.cut(own, edges, depth, out)
                }
            }
        }
    }

    fn cut(&self, members: Vec<Fragment>, edges: &[Edge], depth: usize, out: &mut Untangled) {
        if self.cuts.load(Ordering::Relaxed) > MAX_CUTS {
            return;
        }
        if depth >= MAX_DEPTH {
            return self.force(members, edges, out);
        }
        let (knife, source) = self.choose(&members, edges);
        // Far, on the plane, and near; and each member's place in those.
        let (mut sides, mut places) = (<[Vec<Fragment>; 3]>::default(), Vec::with_capacity(members.len()));
        for (index, member) in members.into_iter().enumerate() {
            let (value, mut place) = (self.measure(knife, &member), [(0, Rect::EMPTY); 3]);
            let reach = if source == Some(index) { 0 } else { reach(&member, &value) };
            let mut put = |side: usize, piece: Fragment| {
                if !piece.rect.is_empty() {
                    place[side] = (sides[side].len() as u32, piece.rect);
                    sides[side].push(piece);
                }
            };
            match reach {
                FAR => put(0, member),
                NEAR => put(2, member),
                0 => put(if source.is_some() { 1 } else { 0 }, member),
                _ => {
                    put(0, self.fragment(member.face, keep(&member.outline, &value)));
                    put(2, self.fragment(member.face, keep(&member.outline, |at| -value(at))));
                }
            }
            places.push(place);
        }
        self.cuts.fetch_add(
            sides.iter().map(Vec::len).sum::<usize>().saturating_sub(places.len()),
            Ordering::Relaxed,
        );
        let within = |side: usize, members: &[Fragment]| -> Vec<Edge> {
            let (mut kept, mut count) = (vec![[0; 2]; if members.len() < 2 { 0 } else { edges.len() }], 0);
            // With no branch on the answer, which cannot be foretold.
            for edge in &edges[..kept.len()] {
                let [from, to] = edge.map(|node| places[node as usize][side]);
                kept[count] = [from.0, to.0];
                count += usize::from(from.1.overlaps(to.1));
            }
            kept.truncate(count);
            kept
        };
        let side = |side: usize, members: Vec<Fragment>, out: &mut Untangled| {
            let edges = within(side, &members);
            // An axis frees next to nothing from a thick tangle, so looking for cycles again would be wasted.
            let is_thick = source.is_none() && edges.len() > 8 * members.len();
            match side {
                1 => self.order(members, &edges, MAX_DEPTH, out),
                _ if is_thick => self.cut(members, &edges, depth + 1, out),
                _ => self.order(members, &edges, depth + 1, out),
            }
        };
        let [far, on, near] = sides;
        if far.len().min(near.len()) < 128 {
            return [far, on, near]
                .into_iter()
                .enumerate()
                .for_each(|(index, members)| side(index, members, out));
        }
        let mut nearer = Untangled::default();
        rayon::join(|| (side(0, far, out), side(1, on, out)), || side(2, near, &mut nearer));
        out.fragments.append(&mut nearer.fragments);
        out.dropped += nearer.dropped;
    }

    /// How far beyond the knife a point of a member is. It is zero where the difference cannot matter.
    #[inline]
    fn measure(&self, knife: Knife, member: &Cutting) -> impl Fn(DVec3) -> f64 + use<'_> {
        // A decal has to stay with what it lies on.
        let is_decal = matches!(knife, Knife::Plane(_, layer) if layer != self.layer(member));
        let (lens, slack) = (self.judge.lens, self.judge.epsilon * if is_decal { 1.0 } else { 0.25 });
        move |at| match knife {
            Knife::Axis(axis, offset) => at[axis] - offset,
            Knife::Plane(slope, _) => {
                let behind = slope.behind(at);
                let is_on = behind.abs() <= slack * lens.most_depth_in_a_metre(at.z)
                    && behind.abs() <= slack * lens.depth_in_a_metre(at);
                if is_on { 0.0 } else { behind }
            }
        }
    }

    /// Also returns the member whose plane it is.
    fn choose(&self, members: &[Fragment], edges: &[Edge]) -> (Knife, Option<usize>) {
        let mut degrees = vec![0; members.len()];
        edges.as_flattened().iter().for_each(|&node| degrees[node as usize] += 1);
        let busiest = (0..members.len()).rev().max_by_key(|&index| degrees[index]).unwrap_or_default();
        let plane = |index: usize| {
            let member = &members[index];
            (Knife::Plane(self.faces[member.face as usize].slope(), self.layer(member)), Some(index))
        };
        // Such as water across a shore: with it gone, the rest may be in no cycle at all.
        if members.len() < 12
            || 4 * degrees[busiest] >= members.len() && degrees[busiest] * members.len() > 8 * edges.len()
        {
            return plane(busiest);
        }
        let sample = || members.iter().step_by(members.len().div_ceil(16));
        let axis = |axis: usize| {
            let mut centers: Vec<f64> = sample().map(|member| center(&member.outline)[axis]).collect();
            let middle = centers.len() / 2;
            (Knife::Axis(axis, *centers.select_nth_unstable_by(middle, f64::total_cmp).1), None)
        };
        let others = (0..members.len()).step_by(members.len().div_ceil(3));
        let knives = [busiest]
            .into_iter()
            .chain(others)
            .map(plane)
            .chain((0..3).filter(|_| members.len() > 24).map(axis));
        let costed = knives.filter_map(|(knife, source)| {
            let mut counts = [0usize; 4];
            sample().for_each(|member| counts[usize::from(reach(member, &self.measure(knife, member)))] += 1);
            let [on, far, near, both] = counts;
            let larger = far.max(near) + both;
            // An axis takes no member out, so it has to make both sides smaller.
            (source.is_some() || 4 * (larger + on) <= 3 * sample().len()).then_some((
                larger + 2 * both,
                knife,
                source,
            ))
        });
        costed.min_by_key(|costed| costed.0).map_or(plane(busiest), |(_, knife, source)| (knife, source))
    }

    /// An edge weighs the area in which it is right.
    fn force(&self, members: Vec<Fragment>, edges: &[Edge], out: &mut Untangled) {
        let weigh = |edge: &Edge| {
            let [far, near] = edge.map(|node| &members[node as usize]);
            let (slope, shared) =
                (self.faces[near.face as usize].slope(), overlap(&far.outline, &near.outline));
            let slack = |at: DVec3| self.judge.epsilon * self.judge.lens.most_depth_in_a_metre(at.z);
            (1000.0 * area(&keep(&shared, |at| slope.behind(at) + slack(at))).min(1e9)) as u64
        };
        let (order, dropped) = force(members.len(), edges, &edges.iter().map(weigh).collect::<Vec<_>>());
        out.fragments.extend(order.into_iter().map(|node| members[node as usize].clone()));
        out.dropped += dropped;
    }
}

/// The sides of the knife on which it has corners.
#[inline]
fn reach(member: &Cutting, value: &impl Fn(DVec3) -> f64) -> u8 {
    let side = |value: f64| (u8::from(value > 0.0) * FAR) | (u8::from(value < 0.0) * NEAR);
    member.outline.iter().fold(0, |all, corner| all | side(value(corner.at)))
}
