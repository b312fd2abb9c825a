//! The contents of one zone file, whatever its version.

use glam::{I16Vec3, Vec3};
use smallvec::SmallVec;

use super::packing::Packing;
use crate::terrain::{Color, Paint};

#[derive(Clone, Debug)]
pub struct ZoneFile {
    pub id: u16,
    pub center: Vec3,
    pub half_size: Vec3,
    pub packing: Packing,
    pub patches: Vec<FilePatch>,
    pub links: Links,
    /// The block of point lights, as it stands in the file.
    pub lights: Vec<u8>,
}

pub const NO_LIGHTS: [u8; 9] = [1, 0, 0, 0, 0, 0, 0, 0, 0];

/// Where each of a patch's 16 stored points lies in its net, as (s, t).
pub const POINT_PLACES: [(usize, usize); 16] = [
    (0, 0),
    (0, 3),
    (3, 3),
    (3, 0),
    (0, 1),
    (0, 2),
    (1, 3),
    (2, 3),
    (3, 2),
    (3, 1),
    (2, 0),
    (1, 0),
    (1, 1),
    (1, 2),
    (2, 2),
    (2, 1),
];

#[derive(Clone, Debug)]
pub struct FilePatch {
    pub points: [I16Vec3; 16],
    pub orders: [u8; 2],
    pub paint: Paint,
    pub noise_rotation: u8,
    pub smooth_edges: [bool; 4],
    pub baked: Baked,
}

/// What NeL's tools work out from the shape of a patch, and an edit makes stale.
#[derive(Clone, Debug)]
pub struct Baked {
    pub lumels: Vec<u8>,
    pub influences: Vec<u8>,
    pub smooth_corners: u8,
    pub error_size: f32,
}

impl Baked {
    /// Full sun and no point light.
    pub fn unlit(orders: [u8; 2]) -> Self {
        let [s, t] = orders.map(usize::from);
        Self {
            lumels: [0xff, 0xff, 0, 0, 0, 0, 0, 0].repeat(s * t),
            influences: [0xff, 0xff, 0].repeat((s / 2 + 1) * (t / 2 + 1)),
            smooth_corners: 0,
            error_size: 0.0,
        }
    }
}

/// How a zone's patches meet each other and other zones.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Links {
    pub vertex_count: u32,
    /// One for each patch.
    pub connects: Vec<Connect>,
    /// Sorted.
    pub border_vertices: Vec<BorderVertex>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Connect {
    pub vertices: [u16; 4],
    pub sides: [Link; 4],
}

/// A patch's number, and one of its sides.
pub type Target = (u16, u8);

#[derive(Clone, Debug, PartialEq)]
pub enum Link {
    Open,
    Shared {
        zone: u16,
        target: Target,
    },
    /// The small sides along this one, from its start.
    Big(SmallVec<[Target; 4]>),
    Small(Target),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct BorderVertex {
    pub vertex: u16,
    pub zone: u16,
    pub their_vertex: u16,
}

impl Links {
    /// Each side that leads out of zone `own`: its own place, the other zone, and the place there.
    pub fn outward(&self, own: u16) -> impl Iterator<Item = (Target, u16, Target)> {
        (0..).zip(&self.connects).flat_map(move |(patch, connect): (u32, _)| {
            (0..).zip(&connect.sides).filter_map(move |(side, link)| match *link {
                Link::Shared { zone, target } if zone != own => Some(((patch as u16, side), zone, target)),
                _ => None,
            })
        })
    }

    /// The zones that it shares vertices with.
    pub fn neighbours(&self) -> Vec<u16> {
        crate::terrain::sorted(self.border_vertices.iter().map(|border| border.zone))
    }

    pub fn at(&self, (patch, side): Target) -> Option<&Link> {
        self.connects.get(usize::from(patch))?.sides.get(usize::from(side))
    }
}

/// Repeats the top bits below, so that white stays white and `color_to_565` undoes it.
pub fn color_from_565(bits: u16) -> Color {
    let (red, green, blue) = ((bits >> 11) as u8, (bits >> 5 & 63) as u8, (bits & 31) as u8);
    [red << 3 | red >> 2, green << 2 | green >> 4, blue << 3 | blue >> 2]
}

pub fn color_to_565([red, green, blue]: Color) -> u16 {
    let nearest = |value: u8, most: u16| (u16::from(value) * most + 127) / 255;
    nearest(red, 31) << 11 | nearest(green, 63) << 5 | nearest(blue, 31)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_file_colour_survives_eight_bits() {
        assert!((0..=u16::MAX).all(|bits| color_to_565(color_from_565(bits)) == bits));
        assert_eq!(color_from_565(0xf81f), [255, 0, 255]);
    }
}
