//! Joins zone files into one mesh, by the links that they store.
//!
//! No seam between real zones is exact, since each packs its points on a grid of its own; joining
//! closes those gaps. Position decides only for zones that were never welded.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::file::{Link, Links, Target};
use super::links::World;
use super::{cell_id, cell_name};
use crate::bezier::{self, Net};
use crate::edit::{Assembly, Side};
use crate::formats::FormatError;
use crate::terrain::{Paint, PatchId, PatchStyle, Source, SourcePatch, Terrain, ZoneId};

/// Rounding each of four points can put a true parallelogram this many packing steps off.
const AUTO_STEPS: f64 = 3.0;
const FLATNESS: f64 = 0.01;
/// In metres, beyond what packing explains: real seams gape by up to 31 mm.
const USUAL_GAP: f64 = 0.05;

/// What two packing steps excuse. However coarse they are, 10 cm is a crack.
fn widest_gap(both_steps: f64) -> f64 {
    (USUAL_GAP + 2.0 * both_steps).min(0.1)
}

/// One parsed file, without the lighting that only its compressed bytes need to hold.
pub struct Incoming {
    pub frozen: bool,
    name: String,
    /// As the file's links say it. A file may leave it at 0.
    stored_id: u16,
    step: f64,
    links: Links,
    patches: Vec<IncomingPatch>,
    compressed_bytes: Vec<u8>,
}

struct IncomingPatch {
    net: Net,
    style: PatchStyle,
    paint: Arc<Paint>,
    smooth_edges: [bool; 4],
}

/// Something wrong with the file at this index.
#[derive(Debug)]
pub struct Problem(pub usize, pub String);

impl Incoming {
    pub fn read(bytes: &[u8], name: &str) -> Result<Self, FormatError> {
        let file = super::read::read(bytes)?;
        let patches = file.patches.into_iter().map(|patch| IncomingPatch {
            net: file.packing.unpack(&patch.points),
            style: PatchStyle {
                orders: patch.orders,
                noise_rotation: patch.noise_rotation,
                ..PatchStyle::default()
            },
            paint: Arc::new(patch.paint),
            smooth_edges: patch.smooth_edges,
        });
        Ok(Self {
            frozen: false,
            name: name.to_owned(),
            stored_id: file.id,
            step: file.packing.scale.into(),
            patches: patches.collect(),
            links: file.links,
            compressed_bytes: lz4_flex::block::compress_prepend_size(bytes).as_slice().to_vec(),
        })
    }

    /// 0 if neither the file nor its name says which cell it is.
    pub fn id(&self) -> u16 {
        if self.stored_id == 0 { cell_id(&self.name).unwrap_or(0) } else { self.stored_id }
    }
}

/// Adds the zones to `terrain`. Returns what was wrong between files, and was mended on the way.
pub fn import(files: Vec<Incoming>, terrain: &mut Terrain) -> Result<Vec<Problem>, Problem> {
    let before = terrain.clone();
    let mut joiner = Joiner::new(&files, terrain)?;
    (0..files.len()).try_for_each(|file| joiner.join_inside(file))?;
    (0..files.len()).for_each(|file| joiner.join_outward(file));
    joiner.join_unwelded();

    let Joiner { assembly, zones, firsts, by_id, mended, .. } = joiner;
    let blame = |index: usize, cause: String| {
        let file = firsts.partition_point(|&first| first <= index) - 1;
        Problem(file, format!("patch {}: {cause}", index - firsts[file]))
    };
    let ids = assembly.build(terrain, FLATNESS).map_err(|(index, refusal)| blame(index, refusal.message))?;
    for ((file, &zone), &first) in files.into_iter().zip(&zones).zip(&firsts) {
        let ids = &ids[first..][..file.patches.len()];
        adopt(file, zone, ids, |id| by_id.contains_key(&id), terrain);
    }
    terrain.check_since(&before).map_err(|refusal| {
        let touches = |&patch: &PatchId| {
            let controls = terrain.controls_of(patch);
            controls.as_flattened().iter().any(|control| Some(control.element()) == refusal.element)
        };
        ids.iter()
            .position(touches)
            .map_or(Problem(0, refusal.message.clone()), |index| blame(index, refusal.message.clone()))
    })?;

    let checksums = World::checksums(terrain, &zones);
    for (&zone, checksum) in zones.iter().zip(checksums) {
        if let Some(source) = terrain.zones[zone].source.as_mut().and_then(Arc::get_mut) {
            source.links_checksum = checksum;
        }
    }
    Ok(mended)
}

/// Carries over all but geometry, and locks what the file shares with zones that are not open.
fn adopt(
    file: Incoming,
    zone: ZoneId,
    ids: &[PatchId],
    is_open: impl Fn(u16) -> bool,
    terrain: &mut Terrain,
) {
    let file_id = file.id();
    let absent = file.links.border_vertices.iter().filter(|border| !is_open(border.zone));
    let linked_vertices: Vec<u16> = absent.map(|border| border.vertex).collect();
    let mut patches = Vec::with_capacity(ids.len());
    for ((patch, connect), &id) in file.patches.into_iter().zip(&file.links.connects).zip(ids) {
        let (vertices, edges) = (terrain.patches[id].vertices(), terrain.patches[id].edges());
        terrain.set_paint(id, Some(patch.paint));
        for side in 0..4 {
            let edge = &mut terrain.edges[edges[side]];
            edge.no_smooth |= !patch.smooth_edges[side];
            edge.linked |= matches!(connect.sides[side], Link::Shared { zone, .. } if zone != file.stored_id && !is_open(zone));
            terrain.vertices[vertices[side]].linked |=
                linked_vertices.binary_search(&connect.vertices[side]).is_ok();
        }
        patches.push(SourcePatch { id, vertices, edges, net: terrain.shape().net(id) });
    }
    let source = Source { file_id, compressed_bytes: file.compressed_bytes, links_checksum: 0, patches };
    (terrain.zones[zone].frozen, terrain.zones[zone].source) = (file.frozen, Some(Arc::new(source)));
}

struct Joiner<'a> {
    files: &'a [Incoming],
    assembly: Assembly,
    zones: Vec<ZoneId>,
    /// Where each file's patches start in the assembly.
    firsts: Vec<usize>,
    by_id: BTreeMap<u16, usize>,
    /// For each file, a corner that uses each vertex number.
    corners: Vec<BTreeMap<u16, Side>>,
    mended: Vec<Problem>,
}

impl<'a> Joiner<'a> {
    fn new(files: &'a [Incoming], terrain: &mut Terrain) -> Result<Self, Problem> {
        let mut joiner = Self {
            files,
            assembly: Assembly::default(),
            zones: Vec::new(),
            firsts: Vec::new(),
            by_id: BTreeMap::new(),
            corners: vec![BTreeMap::new(); files.len()],
            mended: Vec::new(),
        };
        let mut first = 0;
        for (index, file) in files.iter().enumerate() {
            if let Some(other) = joiner.by_id.insert(file.id(), index).filter(|_| file.id() != 0) {
                let cause = format!(
                    "it is zone {}, and so is another file named '{}': open only one of them",
                    cell_name(file.id()),
                    files[other].name
                );
                return Err(Problem(index, cause));
            }
            let zone = terrain
                .add_zone(terrain.free_zone_name(&file.name))
                .map_err(|refusal| Problem(index, refusal.message))?;
            for patch in &file.patches {
                joiner.assembly.add(patch.net, zone, patch.style, AUTO_STEPS * file.step + 1e-9);
            }
            joiner.zones.push(zone);
            joiner.firsts.push(first);
            first += file.patches.len();
        }
        Ok(joiner)
    }

    fn side(&self, file: usize, (patch, side): Target) -> Side {
        Side { patch: self.firsts[file] + usize::from(patch), index: side.into() }
    }

    fn join_inside(&mut self, index: usize) -> Result<(), Problem> {
        let Incoming { links, stored_id, step, .. } = &self.files[index];
        let places =
            || (0..links.connects.len()).flat_map(|patch| (0..4).map(move |side| (patch as u16, side)));
        let fault = |(patch, side): Target, cause: &str| {
            Problem(index, format!("patch {patch}, edge {side}: {cause}"))
        };
        for here in places() {
            let (corner, number) =
                (self.side(index, here), links.connects[usize::from(here.0)].vertices[usize::from(here.1)]);
            let first = *self.corners[index].entry(number).or_insert(corner);
            if !self.assembly.join_corners(first, corner) {
                return Err(fault(here, "the patch uses one vertex for two of its corners"));
            }
        }
        let mut worst = 0.0f64;
        for here in places() {
            let side = self.side(index, here);
            let sound = match links.at(here) {
                Some(&Link::Shared { zone, target }) if zone == *stored_id => {
                    let other = self.side(index, target);
                    links.at(target) == Some(&Link::Shared { zone, target: here })
                        && self.assembly.are_one_vertex(side, other.next())
                        && (target < here || self.assembly.join_sides(side, other))
                }
                Some(Link::Big(targets)) => {
                    let fine = targets.iter().map(|&target| self.side(index, target)).collect();
                    targets.iter().all(|&target| links.at(target) == Some(&Link::Small(here)))
                        && self.assembly.bind(side, fine)
                }
                Some(&Link::Small(target)) => {
                    matches!(links.at(target), Some(Link::Big(targets)) if targets.contains(&here))
                }
                _ => true,
            };
            if !sound {
                return Err(fault(here, "the edge that it is linked to does not link back to it"));
            }
            let others: &[Target] = match links.at(here) {
                Some(Link::Shared { zone, target }) if zone == stored_id => std::slice::from_ref(target),
                Some(Link::Big(targets)) => targets,
                _ => &[],
            };
            for (slot, &other) in others.iter().enumerate() {
                worst = worst.max(self.gap(side, self.side(index, other), slot, others.len()));
            }
        }
        if worst > widest_gap(2.0 * step) {
            self.mended
                .push(Problem(index, format!("a seam inside it gapes by {worst:.3} m; the gap was closed")));
        }
        Ok(())
    }

    fn join_outward(&mut self, index: usize) {
        let file = &self.files[index];
        let mut gaps = BTreeMap::<usize, f64>::new();
        let mut unanswered = BTreeMap::<usize, usize>::new();
        for (here, zone, target) in file.links.outward(file.stored_id) {
            let Some(&other) = self.by_id.get(&zone) else { continue };
            let (side, twin) = (self.side(index, here), self.side(other, target));
            let mutual =
                self.files[other].links.at(target) == Some(&Link::Shared { zone: file.id(), target: here });
            if !mutual || index < other && !self.assembly.join_sides(side, twin) {
                *unanswered.entry(other).or_default() += 1;
            } else if index < other {
                let worst = gaps.entry(other).or_default();
                *worst = worst.max(self.gap(side, twin, 0, 1));
            }
        }
        for border in &file.links.border_vertices {
            let back = super::file::BorderVertex {
                vertex: border.their_vertex,
                zone: file.id(),
                their_vertex: border.vertex,
            };
            if let Some(&other) = self.by_id.get(&border.zone)
                && self.files[other].links.border_vertices.binary_search(&back).is_ok()
                && let (Some(&ours), Some(&theirs)) =
                    (self.corners[index].get(&border.vertex), self.corners[other].get(&border.their_vertex))
            {
                self.assembly.join_corners(ours, theirs);
            }
        }
        for (other, count) in unanswered {
            let name = &self.files[other].name;
            self.mended.push(Problem(
                index,
                format!(
                    "'{name}' does not link back at {}; they were joined by position where they meet",
                    crate::text::count(count, "edge")
                ),
            ));
        }
        for (other, gap) in
            gaps.into_iter().filter(|&(other, gap)| gap > widest_gap(file.step + self.files[other].step))
        {
            self.mended.push(Problem(
                index,
                format!("its seam with '{}' gapes by {gap:.3} m; the gap was closed", self.files[other].name),
            ));
        }
    }

    fn join_unwelded(&mut self) {
        let file_of = |side: Side| self.firsts.partition_point(|&first| first <= side.patch) - 1;
        let has_no_links = |file: &Incoming| {
            file.links.connects.iter().flat_map(|connect| &connect.sides).all(|link| *link == Link::Open)
        };
        let loose_inside: Vec<bool> = self.files.iter().map(has_no_links).collect();
        let mut unwelded: Vec<bool> =
            self.files.iter().map(|file| file.links.border_vertices.is_empty()).collect();
        self.mended.iter().for_each(|Problem(file, _)| unwelded[*file] = true);
        let waits_for_absent_zone = |side: Side| {
            let file = file_of(side);
            let link = &self.files[file].links.connects[side.patch - self.firsts[file]].sides[side.index];
            matches!(link, Link::Shared { zone, .. } if !self.by_id.contains_key(zone))
        };
        if unwelded.contains(&true) {
            self.assembly.join_by_position(USUAL_GAP, |a, b| {
                let (file, other) = (file_of(a), file_of(b));
                let loose =
                    if file == other { loose_inside[file] } else { unwelded[file] || unwelded[other] };
                loose && !waits_for_absent_zone(a) && !waits_for_absent_zone(b)
            });
        }
    }

    /// How far `other` lies from part `slot` of `side`, which it runs against.
    fn gap(&self, side: Side, other: Side, slot: usize, parts: usize) -> f64 {
        let (ours, theirs) = (self.assembly.curve(side), self.assembly.curve(other));
        let gap = |u: f64| {
            bezier::point(ours, (slot as f64 + u) / parts as f64).distance(bezier::point(theirs, 1.0 - u))
        };
        [0.0, 0.25, 0.5, 0.75, 1.0].map(gap).into_iter().fold(0.0, f64::max)
    }
}
