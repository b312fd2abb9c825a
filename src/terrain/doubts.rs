//! What is legal in a terrain, but is seldom meant.

use super::{EdgeId, Role, Terrain};

impl Terrain {
    /// Each edge that deserves a look, and why.
    pub fn doubtful_edges(&self) -> Vec<(EdgeId, String)> {
        let doubt = |edge| Some((edge, self.unbound_junction(edge).or_else(|| self.unequal_tiles(edge))?));
        self.edges.ids().filter_map(doubt).collect()
    }

    /// A hole with three sides, of which this is the longest.
    fn unbound_junction(&self, edge: EdgeId) -> Option<String> {
        let is_open = |edge: &EdgeId| self.edges[*edge].role() == Role::Open && !self.edges[*edge].linked;
        let [start, end] = self.edges[Some(edge).filter(is_open)?].ends;
        let neighbours = |vertex| {
            self.vertices[vertex]
                .edges
                .iter()
                .copied()
                .filter(is_open)
                .map(move |edge| self.edges[edge].other_end(vertex))
        };
        let middle = neighbours(start).find(|&middle| neighbours(middle).any(|far| far == end))?;
        let distance = |a, b| self.shape().vertex(a).distance(self.shape().vertex(b));
        let is_longest = distance(start, end) > distance(start, middle).max(distance(middle, end));
        is_longest.then(|| {
            format!("{middle} makes a T-junction on {edge} that is not bound, so the ground can crack")
        })
    }

    fn unequal_tiles(&self, edge: EdgeId) -> Option<String> {
        let patch = self.edges[edge].patches().next().filter(|_| self.edges[edge].host().is_none())?;
        let tiles = |(patch, edge)| {
            self.patches[patch]
                .side_of(edge)
                .map_or(0, |side| usize::from(self.patches[patch].tiles_along(side)))
        };
        let across = self.across(patch, edge);
        let (ours, theirs) = (
            tiles((patch, edge)),
            across
                .iter()
                .map(|&other| tiles(other) * across.len())
                .find(|&theirs| theirs != tiles((patch, edge)))?,
        );
        Some(format!(
            "{edge} has {ours} tiles on one side and {theirs} on the other, so paint cannot run across it"
        ))
    }
}
