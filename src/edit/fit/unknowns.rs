//! What a fit may change, and each control as a linear function of that.

use glam::DVec3;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::{Region, basis};
use crate::bezier::Net;
use crate::terrain::{Bind, Control, EdgeId, Ghost, Id, NumberSet, PatchId, Terrain, VertexId, VertexType};

/// Unknowns, with their weights.
pub type Terms = SmallVec<[(u32, f64); 2]>;

pub struct Unknowns {
    /// Each unknown's value now: how far earlier fits have moved it.
    pub so_far: Vec<DVec3>,
    /// The controls that are written.
    pub free: Vec<Control>,
    /// Every patch whose shape depends on an unknown, in rising order.
    pub affected: Vec<PatchId>,
    /// Those of them whose lattice points count.
    pub summed: Vec<PatchId>,
    summed_set: NumberSet,
    /// By control number. Derived controls are here too.
    terms: FxHashMap<u32, Terms>,
}

impl Unknowns {
    pub fn new(terrain: &Terrain, ghost: &Ghost, Region { touched, passive }: &Region) -> Self {
        let mut builder = Builder {
            terrain,
            ghost,
            held: FxHashMap::default(),
            may_have_locks: terrain.may_have_locks(),
            unknowns: Self {
                so_far: Vec::new(),
                free: Vec::new(),
                affected: Vec::new(),
                summed: Vec::new(),
                summed_set: NumberSet::default(),
                terms: FxHashMap::default(),
            },
        };
        builder.unknowns.terms.reserve(6 * touched.len());
        let touched: Vec<PatchId> =
            touched.iter().copied().filter(|&patch| terrain.patch_lock(patch).is_none()).collect();
        let mut affected: NumberSet = touched.iter().map(|patch| patch.number()).collect();
        let moving = builder.moving_vertices(&touched);
        for &vertex in &moving {
            builder.add_vertex(vertex);
            terrain.patches_at(vertex).for_each(|patch| affected.set(patch.number(), true));
        }
        // At a vertex that is held, the interiors of touched patches are still free.
        for &patch in touched.iter().filter(|&&patch| terrain.patches[patch].style.manual) {
            (0..4).for_each(|corner| builder.add_alone(Control::Interior(patch, corner)));
        }
        for edge in moving.iter().flat_map(|&vertex| terrain.vertices[vertex].edges()) {
            builder.derive_bind(*edge);
        }
        let all = affected.ids().collect();
        passive.iter().for_each(|patch| affected.set(patch.number(), false));
        Self { affected: all, summed: affected.ids().collect(), summed_set: affected, ..builder.unknowns }
    }

    pub fn count(&self) -> usize {
        self.so_far.len()
    }

    pub fn is_summed(&self, patch: PatchId) -> bool {
        self.summed_set.contains(patch.number())
    }

    /// Of the change in a vertex's position, a handle's offset or an interior's twist.
    #[inline]
    pub fn terms(&self, control: Control) -> &[(u32, f64)] {
        self.terms.get(&control.number()).map_or(&[], |terms| terms)
    }
}

struct Builder<'a> {
    terrain: &'a Terrain,
    ghost: &'a Ghost,
    held: FxHashMap<VertexId, bool>,
    may_have_locks: bool,
    unknowns: Unknowns,
}

impl Builder<'_> {
    /// The corners of the touched patches, the ends of the hosts that those depend on, and the bound
    /// vertices that all these carry.
    fn moving_vertices(&mut self, touched: &[PatchId]) -> Vec<VertexId> {
        let (terrain, mut seen, mut moving) = (self.terrain, NumberSet::default(), Vec::new());
        let mut is_new =
            |vertex: &VertexId| !seen.contains(vertex.number()) && (seen.set(vertex.number(), true), true).1;
        let mut waiting: Vec<VertexId> =
            touched.iter().flat_map(|&patch| terrain.patches[patch].vertices()).collect();
        while let Some(vertex) = waiting.pop() {
            if is_new(&vertex) && !self.is_held(vertex) {
                moving.push(vertex);
                waiting.extend(
                    terrain.vertices[vertex]
                        .bound()
                        .into_iter()
                        .flat_map(|bound| terrain.edges[bound.host].ends()),
                );
            }
        }
        let mut next = 0;
        while let Some(&vertex) = moving.get(next) {
            moving.extend(carried_by(terrain, vertex).filter(&mut is_new));
            next += 1;
        }
        moving
    }

    /// It is locked, or carries something that is.
    fn is_held(&mut self, vertex: VertexId) -> bool {
        let terrain = self.terrain;
        if !self.may_have_locks || terrain.vertex_lock(vertex).is_some() {
            return self.may_have_locks;
        }
        let mut carried = carried_by(terrain, vertex).peekable();
        if let Some(known) = carried.peek().map_or(Some(false), |_| self.held.get(&vertex).copied()) {
            return known;
        }
        let held = carried.any(|below| self.is_held(below));
        self.held.insert(vertex, held);
        held
    }

    fn add_vertex(&mut self, vertex: VertexId) {
        let (terrain, mut handles) = (self.terrain, SmallVec::<[Control; 8]>::new());
        let is_bound = terrain.vertices[vertex].bound().is_some();
        if !is_bound {
            self.add_alone(Control::Vertex(vertex));
        }
        let is_smooth = !is_bound && terrain.vertices[vertex].kind != VertexType::Corner;
        terrain.visit_riders(vertex, |control| match control {
            Control::Handle(..) if is_smooth => handles.push(control),
            _ => self.add_alone(control),
        });
        if is_smooth {
            self.add_fan(&handles);
        }
    }

    fn add_alone(&mut self, control: Control) {
        let unknowns = &self.unknowns;
        if !unknowns.terms.contains_key(&control.number()) {
            let so_far = self
                .entry(control)
                .map_or(DVec3::ZERO, |entry| self.terrain.shape().relative(control) - entry);
            self.unknowns
                .terms
                .insert(control.number(), smallvec::smallvec![(self.unknowns.count() as u32, 1.0)]);
            self.unknowns.so_far.push(so_far);
            self.unknowns.free.push(control);
        }
    }

    /// The handles of a smooth vertex change by one linear map of their plane, so those that were
    /// in a plane or in line stay so. Its two unknowns are scaled to weigh what the offsets do.
    fn add_fan(&mut self, handles: &[Control]) {
        type Each<T> = SmallVec<[T; 8]>;
        let now: Each<DVec3> = handles.iter().map(|&handle| self.terrain.shape().relative(handle)).collect();
        let entry: Each<DVec3> =
            handles.iter().zip(&now).map(|(&handle, &now)| self.entry(handle).unwrap_or(now)).collect();
        let longest = |vectors: &mut dyn Iterator<Item = DVec3>| {
            vectors.fold(DVec3::ZERO, |best, next| {
                if next.length_squared() > best.length_squared() * 1.000001 { next } else { best }
            })
        };
        let first = longest(&mut entry.iter().copied()).normalize_or_zero();
        let second =
            longest(&mut entry.iter().map(|offset| offset.reject_from_normalized(first))).normalize_or_zero();
        let mut terms: Each<Terms> = handles.iter().map(|_| Terms::new()).collect();
        let mut earlier: Each<f64> = handles.iter().map(|_| 0.0).collect();
        for axis in [first, second] {
            let overlap: f64 =
                entry.iter().zip(&earlier).map(|(offset, weight)| offset.dot(axis) * weight).sum();
            let weights: Each<f64> = entry
                .iter()
                .zip(&earlier)
                .map(|(offset, weight)| offset.dot(axis) - overlap * weight)
                .collect();
            let length = weights.iter().map(|weight| weight * weight).sum::<f64>().sqrt();
            // Handles of no length, or all in line, span less than a plane.
            if length > 1e-6 {
                earlier = weights.iter().map(|weight| weight / length).collect();
                let unknown = self.unknowns.count() as u32;
                let moves = now
                    .iter()
                    .zip(&entry)
                    .zip(&earlier)
                    .map(|((now, entry), weight)| (*now - *entry) * *weight);
                self.unknowns.so_far.push(moves.sum());
                let used = terms.iter_mut().zip(&earlier).filter(|(_, weight)| **weight != 0.0);
                used.for_each(|(terms, &weight)| terms.push((unknown, weight)));
            }
        }
        self.unknowns.free.extend(handles);
        self.unknowns.terms.extend(handles.iter().map(|handle| handle.number()).zip(terms));
    }

    /// A control's position, offset or twist before any fit, if one may have moved it.
    fn entry(&self, control: Control) -> Option<DVec3> {
        let terrain = self.terrain;
        let patch = match control {
            Control::Vertex(vertex) => terrain.patches_at(vertex).next()?,
            Control::Handle(edge, _) => terrain.edges[edge].patches().next()?,
            Control::Interior(patch, _) => patch,
        };
        let (net, row): (&Net, _) = (&self.ghost.get(patch)?.entry, &terrain.patches[patch]);
        Some(match control {
            Control::Vertex(vertex) => net.corner(row.corner_of(vertex)?),
            Control::Handle(edge, end) => {
                let side = row.side_of(edge)?;
                let [a, b, c, d] = net.side(side);
                if row.start(side) == end { b - a } else { c - d }
            }
            Control::Interior(_, corner) => net.twist(corner.into()),
        })
    }

    /// Gives terms to all that derives from an edge, if it is a host.
    fn derive_bind(&mut self, host: EdgeId) {
        let (terrain, row) = (self.terrain, &self.terrain.edges[host]);
        if row
            .fine_edges()
            .first()
            .is_none_or(|&fine| self.unknowns.terms.contains_key(&Control::Handle(fine, 0).number()))
        {
            return;
        }
        let [start, end] = row.ends();
        [start, end]
            .iter()
            .filter_map(|&end| terrain.vertices[end].bound())
            .for_each(|bound| self.derive_bind(bound.host));
        let curve = [
            Control::Vertex(start),
            Control::Handle(host, 0),
            Control::Handle(host, 1),
            Control::Vertex(end),
        ];
        let mut derive = |control: Control, weights: [f64; 4]| {
            let parts =
                curve.iter().zip(weights).map(|(&source, weight)| (self.unknowns.terms(source), weight));
            let terms = combined(parts);
            self.unknowns.terms.insert(control.number(), terms);
        };
        for vertex in terrain.bound_vertices(host) {
            let quarters = terrain.vertices[vertex].bound().map_or(0, |bound| bound.quarters);
            derive(Control::Vertex(vertex), basis::weights(f64::from(quarters) / 4.0));
        }
        for &fine in row.fine_edges() {
            if let Some(Bind::Fine { quarters, .. }) = terrain.edges[fine].bind() {
                let at = quarters.map(|quarters| f64::from(quarters) / 4.0);
                for end in 0..2 {
                    let third = (at[1 - end] - at[end]) / 3.0;
                    derive(
                        Control::Handle(fine, end as u8),
                        basis::slopes(at[end]).map(|slope| slope * third),
                    );
                }
            }
        }
    }
}

/// The bound vertices on the hosts that end at a vertex.
fn carried_by(terrain: &Terrain, vertex: VertexId) -> impl Iterator<Item = VertexId> {
    terrain.vertices[vertex].edges().iter().flat_map(|&edge| terrain.bound_vertices(edge))
}

/// A weighted sum, with each unknown once.
fn combined<'a>(parts: impl Iterator<Item = (&'a [(u32, f64)], f64)>) -> Terms {
    let mut sum = Terms::new();
    for (terms, scale) in parts.filter(|(_, scale)| *scale != 0.0) {
        for &(unknown, weight) in terms {
            match sum.iter_mut().find(|known| known.0 == unknown) {
                Some(known) => known.1 += weight * scale,
                None => sum.push((unknown, weight * scale)),
            }
        }
    }
    sum
}
