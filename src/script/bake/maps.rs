//! The ground from above, as the contents of files.

use std::sync::Arc;

use mlua::{Lua, UserData, UserDataMethods};
use rayon::prelude::*;

use crate::bake::{Heights, Sample};
use crate::formats::raster::{Samples, write};
use crate::picture::Palette;
use crate::script::convert::record;
use crate::script::timing::Primitives;
use crate::terrain::Refusal;

pub(super) struct Maps {
    pub heights: Heights,
    pub palette: Arc<Palette>,
    /// In metres.
    pub spacing: f64,
}

impl Maps {
    fn each<T: Send>(&self, is_south_first: bool, value: impl Fn(Sample) -> T + Sync) -> Vec<T> {
        let (side, samples) = (self.heights.side, &self.heights.samples);
        let row = |row: usize| &samples[side * if is_south_first { side - 1 - row } else { row }..][..side];
        (0..side)
            .into_par_iter()
            .flat_map_iter(|number| row(number).iter().map(|&sample| value(sample)))
            .collect()
    }

    /// Of the samples that are not holes.
    fn range(&self) -> Option<(f32, f32)> {
        let heights = self
            .heights
            .samples
            .iter()
            .filter(|sample| !sample.is_hole())
            .map(|sample| (sample.height, sample.height));
        heights.reduce(|all, own| (all.0.min(own.0), all.1.max(own.1)))
    }

    fn file(&self, lua: &Lua, samples: Samples, extension: &str) -> mlua::Result<mlua::LuaString> {
        lua.create_string(
            write(&samples, self.heights.side, extension).map_err(|error| Refusal::from(error.0))?,
        )
    }
}

impl UserData for Maps {
    fn add_methods<M: UserDataMethods<Self>>(methods: &mut M) {
        methods.add_primitive("facts", |lua, maps, ()| {
            let count = |test: fn(&&Sample) -> bool| maps.heights.samples.iter().filter(test).count();
            let (low, high) = maps.range().unzip();
            record!(lua, { "low" = low, "high" = high, "holes" = count(|sample| sample.is_hole()), "overhangs" = count(|sample| sample.has_ground_below) })
        });
        methods.add_primitive("heights", |lua, maps, (extension, is_south_first): (String, bool)| {
            let (low, high) = maps.range().unwrap_or_default();
            let height = |sample: Sample| if sample.is_hole() { low } else { sample.height };
            let steps =
                |sample| (65535.0 * f64::from(height(sample) - low) / f64::from(high - low)).round() as u16;
            let is_float = ["exr", "tif", "tiff"].contains(&extension.to_lowercase().as_str());
            maps.file(
                lua,
                if is_float {
                    Samples::Float(maps.each(is_south_first, height))
                } else {
                    Samples::Deep(maps.each(is_south_first, steps))
                },
                &extension,
            )
        });
        methods.add_primitive("holes", |lua, maps, ()| {
            maps.file(lua, Samples::Grey(maps.each(false, |sample| 255 * u8::from(sample.is_hole()))), "png")
        });
        methods.add_primitive("colors", |lua, maps, ()| {
            maps.file(
                lua,
                Samples::Rgba(
                    maps.each(false, |sample| maps.heights.color(sample, &maps.palette, maps.spacing as f32)),
                ),
                "png",
            )
        });
        methods.add_primitive("weights", |lua, maps, (sets, otherwise): (Vec<u16>, u16)| {
            let weights = |sample| {
                let shares = maps.heights.weights(sample, otherwise);
                std::array::from_fn(|layer| {
                    shares.iter().filter(|own| sets.get(layer) == Some(&own.0)).map(|own| own.1).sum()
                })
            };
            maps.file(lua, Samples::Rgba(maps.each(false, weights)), "png")
        });
        methods.add_primitive("weight", |lua, maps, (set, otherwise): (u16, u16)| {
            let weight = |sample| {
                maps.heights
                    .weights(sample, otherwise)
                    .iter()
                    .filter(|own| own.0 == set)
                    .map(|own| own.1)
                    .sum()
            };
            maps.file(lua, Samples::Grey(maps.each(false, weight)), "png")
        });
    }
}
