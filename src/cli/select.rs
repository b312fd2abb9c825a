//! The value of `--select`.

use std::str::FromStr;

use glam::DVec3;

use crate::bounds::Bounds;
use crate::surface::Index;
use crate::terrain::{Element, Id, Level, SelectMode, Terrain};
use crate::text;

#[derive(Clone, Debug)]
pub enum Selector {
    All(Level),
    /// Ids, and for zones also names.
    Listed(Level, Vec<String>),
    /// The vertices inside.
    Box(Bounds),
}

impl FromStr for Selector {
    type Err = String;

    fn from_str(typed: &str) -> Result<Self, String> {
        match typed.split_once(':') {
            None => typed.parse().map(Self::All),
            Some(("box", corners)) => {
                let corners: [f64; 6] =
                    text::numbers(corners).ok_or("a box is two corners, as in box:0,0,-100,64,64,100")?;
                Ok(Self::Box(Bounds::around(corners.chunks(3).map(DVec3::from_slice))))
            }
            Some((level, items)) => Ok(Self::Listed(
                level.parse()?,
                items.split(',').map(|item| item.trim().to_owned()).collect(),
            )),
        }
    }
}

impl Selector {
    pub fn apply(&self, terrain: &mut Terrain) -> Result<(), String> {
        match self {
            Self::All(level) => terrain.select_all(*level),
            Self::Listed(level, items) => {
                let numbers: Vec<u32> =
                    items.iter().map(|item| find(terrain, *level, item)).collect::<Result<_, _>>()?;
                terrain.select(*level, numbers, SelectMode::Replace);
            }
            Self::Box(bounds) => {
                let mut index = Index::default();
                index.update(terrain);
                terrain.select(
                    Level::Vertex,
                    index.vertices_in(*bounds).into_iter().map(Id::number),
                    SelectMode::Replace,
                );
            }
        }
        Ok(())
    }
}

fn find(terrain: &Terrain, level: Level, item: &str) -> Result<u32, String> {
    let by_name = terrain.zone_named(item).filter(|_| level == Level::Zone).map(Id::number);
    let by_id = || item.parse().ok().filter(|&number| terrain.contains(Element { level, number }));
    by_name.or_else(by_id).ok_or_else(|| {
        let names = terrain.zones.iter().filter(|_| level == Level::Zone).map(|(_, zone)| &zone.name);
        format!("--select: there is no {level} {}{}", text::quoted(item), text::suggestion(item, names))
    })
}
