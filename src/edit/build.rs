//! Makes vertices and edges and places controls, in the base and in every layer at once.

use glam::DVec3;

use crate::refuse;
use crate::terrain::{Control, EdgeId, PatchId, Refusal, Shape, Terrain, VertexId, VertexType};

/// A position. Every layer takes the weighted sum of its own deltas; the base takes the constant
/// too. That is what lets new topology belong to no layer.
#[derive(Clone, Debug, Default)]
pub struct Sum {
    pub terms: Vec<(Control, f64)>,
    pub constant: DVec3,
}

impl Sum {
    fn check(&self) -> Result<(), Refusal> {
        if !self.constant.is_finite() || self.terms.iter().any(|(_, weight)| !weight.is_finite()) {
            refuse!("a control cannot be placed at {}: a number is not finite", self.constant);
        }
        Ok(())
    }

    fn in_shape(&self, shape: Shape) -> DVec3 {
        self.terms.iter().map(|&(control, weight)| shape.position(control) * weight).sum()
    }
}

/// Puts a control at `position`. Its riders follow.
pub fn place(terrain: &mut Terrain, control: Control, position: &Sum) -> Result<(), Refusal> {
    position.check()?;
    if terrain.is_derived(control) {
        refuse!(at control, "{control} is derived from other controls, so it cannot be placed");
    }
    terrain.store(control, |shape| position.in_shape(shape) - shape.anchor(control));
    terrain.base.set(control, terrain.base.get(control) + position.constant);
    Ok(())
}

pub fn add_vertex(terrain: &mut Terrain, position: &Sum) -> Result<VertexId, Refusal> {
    position.check()?;
    let vertex = terrain.add_vertex()?;
    place(terrain, Control::Vertex(vertex), position)?;
    Ok(vertex)
}

/// A straight edge, with its handles at thirds.
pub fn add_edge(terrain: &mut Terrain, ends: [VertexId; 2]) -> Result<EdgeId, Refusal> {
    let edge = terrain.add_edge(ends)?;
    for (end, [from, to]) in [(0, ends), (1, [ends[1], ends[0]])] {
        terrain.store(Control::Handle(edge, end), |shape| (shape.vertex(to) - shape.vertex(from)) / 3.0);
    }
    Ok(edge)
}

/// Turning manual moves nothing. Turning auto drops the twists.
pub fn set_manual(terrain: &mut Terrain, patch: PatchId, manual: bool) {
    if terrain.patches[patch].style.manual != manual {
        terrain.patches[patch].style.manual = manual;
        (0..4).for_each(|corner| terrain.clear(Control::Interior(patch, corner)));
    }
}

/// Frees a bind without moving anything, and gives its vertices the types that fit them.
pub fn unbind(terrain: &mut Terrain, host: EdgeId) {
    let freed: Vec<VertexId> = terrain.bound_vertices(host).collect();
    terrain.unbind(host);
    freed
        .into_iter()
        .for_each(|vertex| terrain.vertices[vertex].kind = fitting_type(terrain, vertex, FLATNESS));
}

/// How far from a plane the directions of a smooth vertex's handles may be.
pub const FLATNESS: f64 = 1e-4;

/// `Coplanar` if the vertex's handles point within `tolerance` of one plane, else `Corner`.
pub fn fitting_type(terrain: &Terrain, vertex: VertexId, tolerance: f64) -> VertexType {
    let offset =
        |&edge: &EdgeId| terrain.shape().relative(Control::Handle(edge, terrain.edges[edge].end_at(vertex)));
    let mut directions = smallvec::SmallVec::<[DVec3; 8]>::new();
    for edge in terrain.vertices[vertex].edges() {
        if let Some(direction) = offset(edge).try_normalize() {
            directions.push(direction);
        }
    }
    let wider = |widest: DVec3, cross: DVec3| {
        if cross.length_squared() > widest.length_squared() { cross } else { widest }
    };
    let normal = directions
        .iter()
        .skip(1)
        .map(|direction| directions[0].cross(*direction))
        .fold(DVec3::ZERO, wider)
        .normalize_or_zero();
    let flat = directions.iter().all(|direction| direction.dot(normal).abs() <= tolerance);
    if flat { VertexType::Coplanar } else { VertexType::Corner }
}
