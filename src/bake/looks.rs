//! What the ground's faces are made of, and where their textures lie.

use std::sync::Arc;

use glam::{DVec2, DVec3, Vec2, Vec3};

use super::Atlas;
use crate::bank::Bank;
use crate::mesh::{Material, Texture, linear};
use crate::picture::bare;

#[derive(Clone, Default)]
pub enum Look {
    /// Positions alone, as for a collider.
    #[default]
    Unseen,
    /// A plain material for each set.
    Plain,
    Baked(Arc<Atlas>),
    Splat(Splat),
}

#[derive(Clone)]
pub struct Splat {
    /// Those that get weights, in order. Any other counts as the first.
    pub sets: Vec<u16>,
    /// The texture of each set of the bank.
    pub files: Vec<String>,
    /// The metres after which they repeat.
    pub scale: f64,
}

/// With whether it is two-sided, this names a material.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Stuff {
    Page(usize),
    Set(u16),
    Level,
    Steep,
}

impl Look {
    pub fn is_drawn(&self) -> bool {
        !matches!(self, Self::Unseen)
    }

    /// Its texture goes by s and t, so triangles must follow those even where the ground is flat.
    pub fn follows_places(&self) -> bool {
        matches!(self, Self::Baked(_))
    }

    pub fn material(&self, bank: Option<&Bank>, (stuff, is_two_sided): (Stuff, bool)) -> Material {
        let set = |set: u16| bank.and_then(|bank| bank.sets.get(usize::from(set)));
        let (name, color, texture) = match (stuff, self) {
            (Stuff::Page(page), Self::Baked(atlas)) => {
                let texture = atlas.pages[page].clone();
                (texture.file.trim_end_matches(".jpg").to_owned(), Vec3::ONE, Some(texture))
            }
            (Stuff::Set(number), _) if let Some(set) = set(number) => match self {
                Self::Splat(splat) => (
                    set.name.clone(),
                    Vec3::ONE,
                    splat
                        .files
                        .get(usize::from(number))
                        .map(|file| Texture { file: file.clone(), bytes: None }),
                ),
                _ => (
                    set.name.clone(),
                    bank.and_then(|bank| super::atlas::mean_color(bank, set)).unwrap_or(bare(Vec3::Z)),
                    None,
                ),
            },
            (Stuff::Steep, _) => ("Cliff".to_owned(), bare(Vec3::X), None),
            _ => ("Ground".to_owned(), bare(Vec3::Z), None),
        };
        let name = if is_two_sided { name + " two-sided" } else { name };
        Material { name, color: color.map(linear).extend(1.0).into(), texture, is_two_sided }
    }
}

impl Splat {
    /// Seen along the axis that a face looks along most: 0 to 2, and 3 more from behind. It is upright on walls.
    pub fn uv(&self, axis: u8, point: DVec3, near: DVec3) -> Vec2 {
        let seen = |DVec3 { x, y, z }| {
            DVec2::from([[y, -z], [-x, -z], [x, -y], [-y, -z], [x, -z], [-x, -y]][usize::from(axis)])
                / self.scale
        };
        (seen(point) - seen(near).floor()).as_vec2()
    }
}
