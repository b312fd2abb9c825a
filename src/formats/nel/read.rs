//! Parses a zone file of any version that the engine reads.

use glam::{I16Vec3, Vec3};

use super::file::{
    Baked, BorderVertex, Connect, FilePatch, Link, Links, NO_LIGHTS, Target, ZoneFile, color_from_565,
};
use super::packing::Packing;
use crate::formats::reader::{Reader, Result};
use crate::refuse;
use crate::terrain::{ORDERS, Paint, Tile};

/// Patches and vertices are numbered with 16 bits.
pub const MAX_NUMBERS: usize = 1 << 16;

pub fn read(bytes: &[u8]) -> Result<ZoneFile> {
    let tag_at = if bytes.first() == Some(&0xff) { 5 } else { 1 };
    if !b"ZONE".starts_with(bytes.get(tag_at..bytes.len().min(tag_at + 4)).unwrap_or_default())
        || bytes.is_empty()
    {
        refuse!("it is not a NeL zone: it does not start with the tag ZONE");
    }
    Reader::parse(bytes, Reader::zone)
}

impl<'a> Reader<'a> {
    fn zone(&mut self) -> Result<ZoneFile> {
        let version = self.version(3..=5)?;
        self.take(4)?;
        let id = self.u16()?;
        self.version(0..=0)?;
        let (center, half_size) = (self.vector()?, self.vector()?);
        let packing = Packing { bias: self.vector()?, scale: self.float()? };
        if packing.scale <= 0.0 {
            refuse!("its scale, {}, is not above zero", packing.scale);
        }
        let vertex_count = self.u32()?;
        if vertex_count as usize > MAX_NUMBERS {
            refuse!("it claims {vertex_count} vertices, and a zone has at most {MAX_NUMBERS}");
        }
        let mut border_vertices = self.list("border vertex", |reader| {
            reader.version(0..=0)?;
            Ok(BorderVertex {
                vertex: reader.vertex(vertex_count)?,
                zone: reader.u16()?,
                their_vertex: reader.u16()?,
            })
        })?;
        border_vertices.sort_unstable();
        let mut patches = self.list("patch", Self::patch)?;
        let (error_sizes, connects): (Vec<f32>, Vec<Connect>) =
            self.list("the links of patch", |reader| reader.connect(vertex_count, id))?.into_iter().unzip();
        if connects.len() != patches.len() || patches.len() > MAX_NUMBERS {
            refuse!(
                "it has {} patches and links for {}; they must be equal, and at most {MAX_NUMBERS}",
                patches.len(),
                connects.len()
            );
        }
        patches.iter_mut().zip(error_sizes).for_each(|(patch, size)| patch.baked.error_size = size);
        let lights = if version >= 4 { self.lights()?.to_vec() } else { NO_LIGHTS.to_vec() };
        if !self.rest.is_empty() {
            refuse!("{} bytes follow the end of the zone", self.rest.len());
        }
        Ok(ZoneFile {
            id,
            center,
            half_size,
            packing,
            patches,
            links: Links { vertex_count, connects, border_vertices },
            lights,
        })
    }

    fn patch(&mut self) -> Result<FilePatch> {
        let version = self.version(2..=7)?;
        let mut points = [I16Vec3::ZERO; 16];
        for point in &mut points {
            *point = I16Vec3::new(self.u16()? as i16, self.u16()? as i16, self.u16()? as i16);
        }
        let tiles = self.records(8)?.as_chunks::<8>().0.iter().map(|&(mut bytes)| {
            // The vegetation bits held garbage before version 6.
            bytes[1] &= if version < 6 { 0x9f } else { 0xff };
            Tile::from_bytes(bytes)
        });
        let tiles = tiles.collect();
        let color_size = if version >= 7 { 2 } else { 5 };
        let colors = self.records(color_size)?.chunks_exact(color_size);
        let paint = Paint {
            tiles,
            colors: colors.map(|bytes| color_from_565(u16::from_le_bytes([bytes[0], bytes[1]]))).collect(),
        };
        let orders: [u8; 2] = self.array()?;
        if !orders.iter().all(|order| ORDERS.contains(order)) {
            refuse!("its tile orders are {} x {}, and each must be 2, 4, 8 or 16", orders[0], orders[1]);
        }
        let unlit = Baked::unlit(orders);
        let lumels = self.records(1)?.to_vec();
        let [noise_rotation, smooth_corners] = if version >= 3 { self.array()? } else { [0, 0] };
        let [flags] = if version >= 4 { self.array()? } else { [0x3c] };
        let influences = if version >= 5 { self.records(3)? } else { &unlit.influences }.to_vec();
        // Zones that were never lit can have no lumels at all.
        let lumels = if lumels.is_empty() { unlit.lumels.clone() } else { lumels };
        if !paint.fits(orders)
            || lumels.len() != unlit.lumels.len()
            || influences.len() != unlit.influences.len()
        {
            refuse!("its paint or lighting does not fit its tile orders, {} x {}", orders[0], orders[1]);
        }
        Ok(FilePatch {
            points,
            orders,
            paint,
            noise_rotation: noise_rotation & 3,
            smooth_edges: std::array::from_fn(|side| flags >> (2 + side) & 1 == 1),
            baked: Baked { lumels, influences, smooth_corners, error_size: 0.0 },
        })
    }

    fn connect(&mut self, vertex_count: u32, own_zone: u16) -> Result<(f32, Connect)> {
        if self.version(0..=1)? == 0 {
            self.take(2)?;
        }
        let error_size = self.float()?;
        let vertices = [
            self.vertex(vertex_count)?,
            self.vertex(vertex_count)?,
            self.vertex(vertex_count)?,
            self.vertex(vertex_count)?,
        ];
        let sides = [self.link(own_zone)?, self.link(own_zone)?, self.link(own_zone)?, self.link(own_zone)?];
        Ok((error_size, Connect { vertices, sides }))
    }

    fn link(&mut self, own_zone: u16) -> Result<Link> {
        self.version(0..=0)?;
        let ([kind], zone) = (self.array()?, self.u16()?);
        let (patches, sides) = ([self.u16()?, self.u16()?, self.u16()?, self.u16()?], self.array::<4>()?);
        // Slots that the kind does not use hold garbage.
        let target = |slot: usize| -> Result<Target> {
            match sides[slot] {
                side @ 0..4 => Ok((patches[slot], side)),
                side => refuse!("a link names edge {side}, and a patch has edges 0 to 3"),
            }
        };
        match kind {
            0 => Ok(Link::Open),
            1 => Ok(Link::Shared { zone, target: target(0)? }),
            2 | 4 | 5 if zone != own_zone => {
                refuse!("a 1:2 or 1:4 bind leads out of the zone, which NeL does not allow")
            }
            2 | 4 => Ok(Link::Big((0..usize::from(kind)).map(target).collect::<Result<_>>()?)),
            5 => Ok(Link::Small(target(0)?)),
            _ => refuse!("a link is of kind {kind}, and only 0, 1, 2, 4 and 5 exist"),
        }
    }

    /// Point lights are only carried along, so this just finds where they end.
    fn lights(&mut self) -> Result<&'a [u8]> {
        let start = self.rest;
        self.part = ("the lights", None);
        let block = self.version(0..=1)?;
        self.list("light", |reader| {
            let (outer, inner) = (reader.version(0..=1)?, reader.version(0..=2)?);
            reader.take([32, 56, 57][inner as usize])?;
            reader.records(1)?;
            reader.take([12, 16][outer as usize]).map(drop)
        })?;
        self.list("light group", |reader| {
            if block == 1 {
                reader.version(0..=0)?;
            }
            reader.records(1)?;
            reader.take([8, 12][block as usize]).map(drop)
        })?;
        Ok(&start[..start.len() - self.rest.len()])
    }

    fn vertex(&mut self, count: u32) -> Result<u16> {
        match self.u16()? {
            vertex if u32::from(vertex) < count => Ok(vertex),
            vertex => refuse!("it uses vertex {vertex}, but has only {count}"),
        }
    }

    fn vector(&mut self) -> Result<Vec3> {
        Ok(Vec3::new(self.float()?, self.float()?, self.float()?))
    }

    fn float(&mut self) -> Result<f32> {
        match f32::from_le_bytes(self.array()?) {
            value if value.is_finite() => Ok(value),
            _ => refuse!("a number is not finite"),
        }
    }
}
