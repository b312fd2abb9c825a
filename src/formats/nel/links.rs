//! Numbers a world's patches and vertices zone by zone, and works out each file's links.
//!
//! Files that will not be written store numbers of ours, and those are pinned. Other patches and
//! vertices keep the numbers that they came with where they can.

use std::collections::{BTreeMap, BTreeSet};

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::file::{BorderVertex, Connect, Link, Links, Target, ZoneFile};
use super::read::MAX_NUMBERS;
use super::{cell_id, cell_name};
use crate::formats::FormatError;
use crate::terrain::{Bind, EdgeId, PatchId, Source, Terrain, VertexId, Zone, ZoneId};
use crate::{refuse, text};

pub struct World<'a> {
    terrain: &'a Terrain,
    pub zones: BTreeMap<ZoneId, Numbered>,
}

/// One zone, as its file will number it.
#[derive(Default)]
pub struct Numbered {
    pub id: u16,
    /// By number.
    pub patches: Vec<PatchId>,
    /// The id and the links that its source file has.
    pub source: Option<(u16, Links)>,
    patch_numbers: FxHashMap<PatchId, u16>,
    vertex_numbers: BTreeMap<VertexId, u16>,
    /// What the source says lies across edges, and at vertices, in zones that are not written.
    pinned_edges: FxHashMap<EdgeId, Link>,
    pinned_vertices: Vec<BorderVertex>,
}

impl Numbered {
    /// Whether it borders a file that will not be written.
    pub fn has_pins(&self) -> bool {
        !self.pinned_vertices.is_empty()
    }
}

/// The cell that a zone's file gave it, or else its name.
pub fn own_cell(zone: &Zone) -> Option<u16> {
    zone.source.as_ref().map(|source| source.file_id).filter(|&id| id != 0).or_else(|| cell_id(&zone.name))
}

pub fn source_bytes(source: &Source) -> Result<Vec<u8>, FormatError> {
    let damaged = |cause: &dyn std::fmt::Display| {
        FormatError(format!("the document's copy of an imported zone is damaged: {cause}"))
    };
    let (size, block) =
        lz4_flex::block::uncompressed_size(&source.compressed_bytes).map_err(|error| damaged(&error))?;
    if size > block.len().saturating_mul(255) {
        return Err(damaged(&"it claims more bytes than it can hold"));
    }
    lz4_flex::block::decompress(block, size).map_err(|error| damaged(&error))
}

pub fn source_file(source: &Source) -> Result<ZoneFile, FormatError> {
    let file = super::read::read(&source_bytes(source)?)?;
    if file.patches.len() != source.patches.len() {
        refuse!("the document's copy of an imported zone does not match its patches");
    }
    Ok(file)
}

impl<'a> World<'a> {
    /// `lone_id` is for a zone that is written alone and has no id of its own.
    pub fn new(terrain: &'a Terrain, zones: &[ZoneId], lone_id: Option<u16>) -> Result<Self, FormatError> {
        let mut members: BTreeMap<ZoneId, Vec<PatchId>> =
            zones.iter().map(|&zone| (zone, Vec::new())).collect();
        for (id, patch) in terrain.patches.iter() {
            members.entry(patch.zone()).and_modify(|patches| patches.push(id));
        }
        let own_id = |zone: ZoneId| own_cell(&terrain.zones[zone]);
        let frozen: BTreeSet<u16> = zones
            .iter()
            .filter(|&&zone| terrain.zones[zone].frozen)
            .filter_map(|&zone| own_id(zone))
            .collect();
        let present: BTreeSet<u16> = zones.iter().filter_map(|&zone| own_id(zone)).collect();
        let number = |(zone, patches): (ZoneId, Vec<PatchId>)| {
            let row = &terrain.zones[zone];
            let id = match (&row.source, lone_id.filter(|&id| id != 0 && !row.frozen)) {
                (None, Some(id)) => id,
                _ => own_id(zone).unwrap_or(0),
            };
            let mut numbered = Numbered { id, ..Numbered::default() };
            let numbering = Numbering { terrain, zone, frozen: &frozen, present: &present };
            numbering
                .assign(&mut numbered, &patches)
                .map_err(|cause| FormatError(format!("zone '{}': {cause}", row.name)))?;
            Ok((zone, numbered))
        };
        Ok(Self { terrain, zones: members.into_par_iter().map(number).collect::<Result<_, FormatError>>()? })
    }

    /// For each zone, what `export` compares its links with later.
    pub fn checksums(terrain: &Terrain, zones: &[ZoneId]) -> Vec<u32> {
        let world = World::new(terrain, zones, None).ok();
        let checksum = |&zone: &ZoneId| {
            world.as_ref().and_then(|world| Some(world.checksum(zone, &world.links(zone).ok()?)))
        };
        zones.par_iter().map(|zone| checksum(zone).unwrap_or_default()).collect()
    }

    pub fn checksum(&self, zone: ZoneId, links: &Links) -> u32 {
        super::write::checksum(links, self.zones[&zone].patches.iter().map(|&patch| self.smooth_edges(patch)))
    }

    fn smooth_edges(&self, patch: PatchId) -> [bool; 4] {
        self.terrain.patches[patch].edges().map(|edge| !self.terrain.edges[edge].no_smooth)
    }

    pub fn links(&self, zone: ZoneId) -> Result<Links, FormatError> {
        let numbered = &self.zones[&zone];
        let connect = |&patch: &PatchId| {
            let row = &self.terrain.patches[patch];
            let [a, b, c, d] = row.edges().map(|edge| self.link(patch, edge));
            Ok(Connect {
                vertices: row.vertices().map(|vertex| numbered.vertex_numbers[&vertex]),
                sides: [a?, b?, c?, d?],
            })
        };
        let mut border_vertices = numbered.pinned_vertices.clone();
        for (&id, &vertex) in &numbered.vertex_numbers {
            let others = self.terrain.patches_at(id).map(|patch| self.terrain.patches[patch].zone());
            for other in others
                .filter(|&other| other != zone && !self.is_fixed(other))
                .map(|other| &self.zones[&other])
            {
                border_vertices.push(BorderVertex {
                    vertex,
                    zone: other.id,
                    their_vertex: other.vertex_numbers[&id],
                });
            }
        }
        Ok(Links {
            vertex_count: numbered.vertex_numbers.values().max().map_or(0, |&highest| u32::from(highest) + 1),
            connects: numbered.patches.iter().map(connect).collect::<Result<_, FormatError>>()?,
            border_vertices: crate::terrain::sorted(border_vertices),
        })
    }

    /// Its file exists and will not be written, so it has only the links that it came with.
    fn is_fixed(&self, zone: ZoneId) -> bool {
        self.terrain.zones[zone].frozen && self.terrain.zones[zone].source.is_some()
    }

    fn link(&self, patch: PatchId, edge: EdgeId) -> Result<Link, FormatError> {
        let terrain = self.terrain;
        let zone_of = |patch: PatchId| terrain.patches[patch].zone();
        if let Some(link) = self.zones[&zone_of(patch)].pinned_edges.get(&edge) {
            return Ok(link.clone());
        }
        let target = |(other, edge): (PatchId, EdgeId)| -> Target {
            let side = terrain.patches[other].side_of(edge).expect("a patch is on its own edges");
            (self.zones[&zone_of(other)].patch_numbers[&other], side as u8)
        };
        let mut across = terrain.across(patch, edge);
        Ok(match (terrain.edges[edge].bind(), across.first().copied()) {
            (_, None) => Link::Open,
            (Some(Bind::Fine { .. }), Some(host)) => Link::Small(target(host)),
            (Some(Bind::Host(_)), _) => {
                if terrain.edges[edge].sides()[1] == Some(patch) {
                    across.reverse();
                }
                Link::Big(across.into_iter().map(target).collect())
            }
            (None, Some(twin @ (other, _)))
                if zone_of(other) != zone_of(patch) && self.is_fixed(zone_of(other)) =>
            {
                let theirs =
                    self.zones[&zone_of(other)].source.as_ref().and_then(|(_, links)| links.at(target(twin)));
                if matches!(theirs, Some(Link::Shared { .. })) && !terrain.zones[zone_of(patch)].frozen {
                    refuse!(
                        "the file of zone '{}' links to a patch that has changed zones: unfreeze it, so that it is written too",
                        terrain.zones[zone_of(other)].name
                    );
                }
                Link::Open
            }
            (None, Some(twin @ (other, _))) => {
                Link::Shared { zone: self.zones[&zone_of(other)].id, target: target(twin) }
            }
        })
    }
}

struct Numbering<'a> {
    terrain: &'a Terrain,
    zone: ZoneId,
    /// File ids.
    frozen: &'a BTreeSet<u16>,
    present: &'a BTreeSet<u16>,
}

impl Numbering<'_> {
    fn assign(&self, numbered: &mut Numbered, patches: &[PatchId]) -> Result<(), FormatError> {
        let terrain = self.terrain;
        let vertices =
            crate::terrain::sorted(patches.iter().flat_map(|&patch| terrain.patches[patch].vertices()));
        if patches.len().max(vertices.len()) >= MAX_NUMBERS {
            refuse!(
                "it has {} patches and {} vertices, and a NeL zone holds at most {} of each; cut_zones parts a terrain into cells",
                patches.len(),
                vertices.len(),
                MAX_NUMBERS - 1
            );
        }
        let (mut patch_numbers, mut vertex_numbers) =
            (Numbers::new(patches, patches.len()), Numbers::new(&vertices, MAX_NUMBERS));
        let mut came_with = Vec::new();
        if let Some(source) = &terrain.zones[self.zone].source {
            let file = source_file(source)?;
            came_with = crate::terrain::sorted(
                source
                    .patches
                    .iter()
                    .zip(&file.links.connects)
                    .flat_map(|(patch, connect)| connect.vertices.into_iter().zip(patch.vertices)),
            );
            let mut blocked = self.pin_edges(numbered, source, &file, &mut patch_numbers);
            blocked.extend(self.pin_vertices(numbered, &came_with, &file, &mut vertex_numbers));
            if !blocked.is_empty() && !terrain.zones[self.zone].frozen {
                let names = text::list(blocked.into_iter().map(cell_name));
                refuse!(
                    "this edit changes numbers that other zones' files store. Open {names} with it, unfrozen, so that they are written too"
                );
            }
            for (number, patch) in source.patches.iter().enumerate() {
                patch_numbers.claim(patch.id, number as u16);
            }
            for &(number, vertex) in &came_with {
                vertex_numbers.claim(vertex, number);
            }
            numbered.source = Some((file.id, file.links));
        }
        let own: BTreeSet<VertexId> = came_with.into_iter().map(|(_, vertex)| vertex).collect();
        if let Some(vertex) =
            vertices.iter().find(|&vertex| terrain.vertices[*vertex].linked && !own.contains(vertex))
        {
            refuse!(
                "it now touches {vertex}, which a zone that is not open shares. Open the neighbouring zones with it"
            );
        }
        numbered.patch_numbers = patch_numbers.finish().into_iter().collect();
        numbered.vertex_numbers = vertex_numbers.finish();
        numbered.patches = patches.to_vec();
        numbered.patches.sort_unstable_by_key(|patch| numbered.patch_numbers[patch]);
        Ok(())
    }

    fn is_unwritten(&self, zone: u16, linked: bool) -> bool {
        self.frozen.contains(&zone) || linked && !self.present.contains(&zone)
    }

    /// After a split, the child on a linked edge takes the number. Returns the zones that cannot
    /// be satisfied.
    fn pin_edges(
        &self,
        numbered: &mut Numbered,
        source: &Source,
        file: &ZoneFile,
        numbers: &mut Numbers<PatchId>,
    ) -> BTreeSet<u16> {
        let mut blocked = BTreeSet::new();
        for ((number, side), zone, target) in file.links.outward(file.id) {
            let id = source.patches[usize::from(number)].edges[usize::from(side)];
            let edge = self.terrain.edges.get(id);
            if self.is_unwritten(zone, edge.is_some_and(|edge| edge.linked)) {
                let ours = edge
                    .into_iter()
                    .flat_map(|edge| edge.patches())
                    .find(|&patch| self.terrain.patches[patch].zone() == self.zone);
                if ours.is_some_and(|patch| {
                    self.terrain.patches[patch].side_of(id) == Some(side.into())
                        && numbers.claim(patch, number)
                }) {
                    numbered.pinned_edges.insert(id, Link::Shared { zone, target });
                } else {
                    blocked.insert(zone);
                }
            }
        }
        blocked
    }

    fn pin_vertices(
        &self,
        numbered: &mut Numbered,
        came_with: &[(u16, VertexId)],
        file: &ZoneFile,
        numbers: &mut Numbers<VertexId>,
    ) -> BTreeSet<u16> {
        let mut blocked = BTreeSet::new();
        for &border in &file.links.border_vertices {
            let Ok(found) = came_with.binary_search_by_key(&border.vertex, |entry| entry.0) else { continue };
            let vertex = came_with[found].1;
            if self.is_unwritten(
                border.zone,
                self.terrain.vertices.get(vertex).is_some_and(|vertex| vertex.linked),
            ) {
                if numbers.claim(vertex, border.vertex) {
                    numbered.pinned_vertices.push(border);
                } else {
                    blocked.insert(border.zone);
                }
            }
        }
        blocked
    }
}

/// Gives each of some ids a different number below a limit.
struct Numbers<I> {
    of: BTreeMap<I, Option<u16>>,
    taken: BTreeSet<u16>,
    limit: usize,
}

impl<I: Copy + Ord> Numbers<I> {
    fn new(ids: &[I], limit: usize) -> Self {
        Self { of: ids.iter().map(|&id| (id, None)).collect(), taken: BTreeSet::new(), limit }
    }

    /// Whether the id now has that number.
    fn claim(&mut self, id: I, number: u16) -> bool {
        let Some(slot) = self.of.get_mut(&id) else { return false };
        if slot.is_none() && usize::from(number) < self.limit && self.taken.insert(number) {
            *slot = Some(number);
        }
        *slot == Some(number)
    }

    /// The rest take the lowest free numbers.
    fn finish(self) -> BTreeMap<I, u16> {
        let mut free = (0..=u16::MAX).filter(|number| !self.taken.contains(number));
        self.of
            .into_iter()
            .map(|(id, number)| {
                (id, number.or_else(|| free.next()).expect("there are fewer ids than numbers"))
            })
            .collect()
    }
}
