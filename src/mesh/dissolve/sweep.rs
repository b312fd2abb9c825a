//! Triangulates an outline in one sweep along x, with exact turns.
//!
//! Unlike ear clipping it uses every place, even those in line, and needs no rings: holes, slits, lone
//! points and outlines that touch themselves are all just sides. If it succeeds, every triangle is
//! anticlockwise and their border is exactly the sides given.

use std::cmp::Ordering;

use glam::I64Vec2;
use smallvec::SmallVec;

use super::NONE;

pub(super) struct Filling {
    pub triangles: Vec<[u32; 3]>,
    /// For the side that starts at each corner, the same side in the next triangle, or `NONE`.
    pub twins: Vec<u32>,
}

/// `Greater` if the places run anticlockwise.
#[inline]
pub(super) fn turn(places: &[I64Vec2], corners: [u32; 3]) -> Ordering {
    let [a, b, c] = corners.map(|corner| places[corner as usize]);
    let (first, second) = (b - a, c - a);
    (i128::from(first.x) * i128::from(second.y)).cmp(&(i128::from(first.y) * i128::from(second.x)))
}

/// A side, from the end that the sweep meets first.
#[derive(Clone, Copy)]
struct Side {
    start: u32,
    end: u32,
    /// The inside is above it.
    is_floor: bool,
}

/// A side, and the front of the triangles so far: a chain of links from the latest place of its span back
/// to the side's start.
#[derive(Clone, Copy)]
struct Bank {
    side: Side,
    front: u32,
}

/// A stretch of the sweep line that is inside: its floor and its ceiling.
type Span = [Bank; 2];

#[derive(Clone, Copy)]
struct Link {
    place: u32,
    next: u32,
    /// The edge to the next link's place.
    edge: u32,
}

struct Sweep<'a> {
    places: &'a [I64Vec2],
    /// From the bottom up.
    spans: Vec<Span>,
    links: Vec<Link>,
    /// By edge: the side of the first triangle that was put on it.
    edges: Vec<u32>,
    filling: Filling,
}

/// `sides` have the inside on their left. None if they do not bound an area that holds all the places.
pub(super) fn triangulate(places: &[I64Vec2], sides: &[[u32; 2]]) -> Option<Filling> {
    let key = |place: u32| places.get(place as usize).map(I64Vec2::to_array);
    let mut order: Vec<u32> = (0..places.len() as u32).collect();
    order.sort_unstable_by_key(|&place| key(place));
    if order.windows(2).any(|pair| key(pair[0]) == key(pair[1])) {
        return None;
    }
    let mut ranks = vec![0u32; places.len()];
    order.iter().zip(0..).for_each(|(&place, rank)| ranks[place as usize] = rank);
    let mut waiting = Vec::with_capacity(sides.len());
    for &[from, to] in sides {
        (from != to).then_some(())?;
        let is_floor = ranks.get(from as usize)? < ranks.get(to as usize)?;
        let (start, end) = if is_floor { (from, to) } else { (to, from) };
        waiting.push(Side { start, end, is_floor });
    }
    // Those from one place go from the bottom up. In a slit the ceiling comes first.
    waiting.sort_unstable_by(|a, b| {
        let by_start = ranks[a.start as usize].cmp(&ranks[b.start as usize]);
        by_start.then_with(|| turn(places, [a.start, b.end, a.end])).then(a.is_floor.cmp(&b.is_floor))
    });

    let count = places.len();
    let filling = Filling { triangles: Vec::with_capacity(count), twins: Vec::with_capacity(3 * count) };
    let (links, edges) = (Vec::with_capacity(3 * count), Vec::with_capacity(3 * count));
    let mut sweep = Sweep { places, spans: Vec::new(), links, edges, filling };
    let mut waiting = waiting.as_slice();
    for place in order {
        let leaving;
        (leaving, waiting) = waiting.split_at(waiting.iter().take_while(|side| side.start == place).count());
        sweep.pass(place, leaving)?;
    }
    sweep.spans.is_empty().then_some(sweep.filling)
}

impl Sweep<'_> {
    fn pass(&mut self, place: u32, leaving: &[Side]) -> Option<()> {
        let places = self.places;
        let height = |bank: &Bank| turn(places, [bank.side.start, bank.side.end, place]);
        let first = self.spans.partition_point(|[_, ceiling]| height(ceiling).is_gt());
        let end = first + self.spans[first..].iter().take_while(|[floor, _]| height(floor).is_ge()).count();
        if first == end && leaving.is_empty() {
            return None;
        }

        // Only the lowest floor and the highest ceiling can go on past the place.
        let mut passing = [None; 2];
        for at in first..end {
            let to_latest = self.new_edge();
            for (level, bank) in self.spans[at].into_iter().enumerate() {
                let link = self.fan(place, bank, to_latest);
                if bank.side.end == place {
                    (self.links[link.next as usize].next == NONE).then_some(())?;
                } else {
                    (at == [first, end - 1][level] && height(&bank).is_ne()).then_some(())?;
                    passing[level] = Some(Bank { side: bank.side, front: self.new_link(link) });
                }
            }
        }

        let front = self.new_link(Link { place, next: NONE, edge: NONE });
        let leaving = leaving.iter().map(|&side| Bank { side, front });
        let mut banks = passing[0].into_iter().chain(leaving).chain(passing[1]);
        let mut spans = SmallVec::<[Span; 4]>::new();
        while let Some(floor) = banks.next() {
            let ceiling = banks.next().filter(|ceiling| floor.side.is_floor && !ceiling.side.is_floor)?;
            spans.push([floor, ceiling]);
        }
        if spans.len() == end - first {
            self.spans[first..end].copy_from_slice(&spans);
        } else {
            self.spans.splice(first..end, spans);
        }
        Some(())
    }

    /// Joins `place` to as much of the bank's front as it sees. Returns the link that would head the rest.
    fn fan(&mut self, place: u32, bank: Bank, mut edge: u32) -> Link {
        let mut at = bank.front;
        loop {
            let near = self.links[at as usize];
            let Some(far) = self.links.get(near.next as usize).map(|link| link.place) else { break };
            let corners =
                if bank.side.is_floor { [place, near.place, far] } else { [place, far, near.place] };
            if turn(self.places, corners).is_le() {
                break;
            }
            let to_far = self.new_edge();
            let edges =
                if bank.side.is_floor { [edge, near.edge, to_far] } else { [to_far, near.edge, edge] };
            self.add(corners, edges);
            (at, edge) = (near.next, to_far);
        }
        Link { place, next: at, edge }
    }

    fn add(&mut self, corners: [u32; 3], edges: [u32; 3]) {
        self.filling.triangles.push(corners);
        for edge in edges {
            let side = self.filling.twins.len() as u32;
            let twin = std::mem::replace(&mut self.edges[edge as usize], side);
            self.filling.twins.push(twin);
            if twin != NONE {
                self.filling.twins[twin as usize] = side;
            }
        }
    }

    fn new_edge(&mut self) -> u32 {
        self.edges.push(NONE);
        self.edges.len() as u32 - 1
    }

    fn new_link(&mut self, link: Link) -> u32 {
        self.links.push(link);
        self.links.len() as u32 - 1
    }
}
