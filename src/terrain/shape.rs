//! Where controls are: stored values summed over layers, and derived ones worked out.
//!
//! Every rule here is linear, so it holds for the base, one layer or a change on its own just as
//! for their weighted sum. That is how topology edits carry each layer separately.

use glam::DVec3;
use smallvec::SmallVec;

use super::{Bind, Bound, Control, EdgeId, Field, Id, Layer, PatchId, Terrain, VertexId};
use crate::bezier::{self, Cubic, Net};
use crate::column::Column;

#[derive(Clone, Copy)]
pub struct Shape<'a> {
    terrain: &'a Terrain,
    base: &'a Field,
    layers: &'a [Layer],
}

/// Hosts already evaluated. Without it, hosts that end on bound vertices cost 2^depth.
type Evaluated = SmallVec<[(EdgeId, Cubic); 4]>;

impl Terrain {
    /// The ground as it is seen.
    #[inline]
    pub fn shape(&self) -> Shape<'_> {
        Shape { terrain: self, base: &self.base, layers: &self.layers }
    }

    /// What one field alone makes of this topology.
    pub fn shape_of<'a>(&'a self, field: &'a Field) -> Shape<'a> {
        Shape { terrain: self, base: field, layers: &[] }
    }
}

impl Shape<'_> {
    #[inline(always)]
    pub fn vertex(self, vertex: VertexId) -> DVec3 {
        match self.terrain.vertices[vertex].bound {
            None => self.stored(Control::Vertex(vertex)),
            Some(bound) => self.lone_bound_position(bound),
        }
    }

    /// Both handles of an edge, each from its own vertex.
    #[inline(always)]
    pub fn offsets(self, edge: EdgeId) -> [DVec3; 2] {
        match self.terrain.edges[edge].bind {
            Some(Bind::Fine { host, quarters }) => self.fine_offsets(host, quarters),
            _ => self.sum(|field| &field.offsets, edge.index()),
        }
    }

    #[cold]
    fn fine_offsets(self, host: EdgeId, quarters: [u8; 2]) -> [DVec3; 2] {
        let [from, to] = quarters.map(|quarters| f64::from(quarters) / 4.0);
        let (host, third) = (self.curve(host), (to - from) / 3.0);
        [bezier::derivative(host, from) * third, bezier::derivative(host, to) * -third]
    }

    #[inline(always)]
    pub fn twists(self, patch: PatchId) -> [DVec3; 4] {
        self.sum(|field| &field.twists, patch.index())
    }

    /// From the edge's end 0 to its end 1.
    pub fn curve(self, edge: EdgeId) -> Cubic {
        let [start, end] = self.terrain.edges[edge].ends.map(|vertex| self.vertex(vertex));
        cubic(start, self.offsets(edge), end)
    }

    #[inline]
    pub fn net(self, id: PatchId) -> Net {
        let patch = &self.terrain.patches[id];
        let twists = if patch.style.manual { self.twists(id) } else { [DVec3::ZERO; 4] };
        let mut offsets = [[DVec3::ZERO; 2]; 4];
        for (side, offsets) in offsets.iter_mut().enumerate() {
            let [first, second] = self.offsets(patch.edges[side]);
            *offsets = if patch.starts[side] == 0 { [first, second] } else { [second, first] };
        }
        let mut net = Net::default();
        for corner in 0..4 {
            let previous = (corner + 3) % 4;
            let position = self.vertex(patch.vertices[corner]);
            let (ahead, behind) = (offsets[corner][0], offsets[previous][1]);
            net[Net::SIDES[corner][0]] = position;
            net[Net::SIDES[corner][1]] = position + ahead;
            net[Net::SIDES[previous][2]] = position + behind;
            net[Net::INTERIORS[corner]] = position + (ahead + behind + twists[corner]);
        }
        net
    }

    /// A vertex's position, a handle's offset or an interior's twist, derived or not.
    #[inline(always)]
    pub fn relative(self, control: Control) -> DVec3 {
        match control {
            Control::Vertex(vertex) => self.vertex(vertex),
            Control::Handle(edge, end) => self.offset(edge, end),
            Control::Interior(..) => self.stored(control),
        }
    }

    /// The point that a control's stored value is measured from.
    #[inline(always)]
    pub fn anchor(self, control: Control) -> DVec3 {
        match control {
            Control::Vertex(_) => DVec3::ZERO,
            Control::Handle(edge, end) => self.vertex(self.terrain.edges[edge].ends[usize::from(end)]),
            Control::Interior(id, corner) => {
                let (ahead, behind) = self.corner_offsets(id, corner.into());
                self.vertex(self.terrain.owner(control)) + (ahead + behind)
            }
        }
    }

    /// The mean direction that the patches at a vertex face there, or zero if there is none.
    pub fn vertex_normal(self, vertex: VertexId) -> DVec3 {
        let facing = |patch: PatchId| {
            let (ahead, behind) = self.corner_offsets(patch, self.terrain.patches[patch].corner_of(vertex)?);
            Some(ahead.normalize_or_zero().cross(behind.normalize_or_zero()))
        };
        let sum: DVec3 = self.terrain.patches_at(vertex).filter_map(facing).sum();
        if sum.length() > 1e-6 { sum.normalize() } else { DVec3::ZERO }
    }

    /// At a patch's corner, the offsets along the side that starts there and the one that ends.
    #[inline(always)]
    fn corner_offsets(self, patch: PatchId, corner: usize) -> (DVec3, DVec3) {
        let (patch, previous) = (&self.terrain.patches[patch], (corner + 3) % 4);
        let ahead = self.relative(Control::Handle(patch.edges[corner], patch.starts[corner]));
        (ahead, self.relative(Control::Handle(patch.edges[previous], 1 - patch.starts[previous])))
    }

    #[inline(always)]
    pub fn position(self, control: Control) -> DVec3 {
        self.anchor(control) + self.relative(control)
    }

    #[inline(always)]
    fn offset(self, edge: EdgeId, end: u8) -> DVec3 {
        match self.terrain.edges[edge].bind {
            Some(Bind::Fine { host, quarters }) => self.fine_offsets(host, quarters)[usize::from(end)],
            _ => self.stored(Control::Handle(edge, end)),
        }
    }

    #[inline(always)]
    fn stored(self, control: Control) -> DVec3 {
        let mut sum = self.base.get(control);
        for layer in self.layers {
            sum += layer.deltas.get(control) * layer.effective_weight();
        }
        sum
    }

    #[inline(always)]
    fn sum<const N: usize>(self, column: impl Fn(&Field) -> &Column<[DVec3; N]>, index: usize) -> [DVec3; N]
    where
        [DVec3; N]: Default,
    {
        let mut sum = column(self.base).value(index);
        for layer in self.layers {
            for (sum, delta) in sum.iter_mut().zip(column(&layer.deltas).get(index).into_iter().flatten()) {
                *sum += *delta * layer.effective_weight();
            }
        }
        sum
    }

    #[cold]
    fn lone_bound_position(self, bound: Bound) -> DVec3 {
        self.bound_position(bound, &mut Evaluated::new())
    }

    fn bound_position(self, Bound { host, quarters }: Bound, evaluated: &mut Evaluated) -> DVec3 {
        let known = evaluated.iter().find(|(edge, _)| *edge == host).map(|(_, curve)| *curve);
        let curve = known.unwrap_or_else(|| {
            let [start, end] =
                self.terrain.edges[host].ends.map(|end| match self.terrain.vertices[end].bound {
                    None => self.stored(Control::Vertex(end)),
                    Some(bound) => self.bound_position(bound, evaluated),
                });
            let curve = cubic(start, self.offsets(host), end);
            evaluated.push((host, curve));
            curve
        });
        bezier::point(curve, f64::from(quarters) / 4.0)
    }
}

fn cubic(start: DVec3, [first, second]: [DVec3; 2], end: DVec3) -> Cubic {
    [start, start + first, end + second, end]
}
