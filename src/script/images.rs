//! Grey images and heightmaps, as scripts see them.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use glam::{DVec2, DVec3};
use mlua::{Buffer, Lua, Table, UserData, UserDataFields, UserDataMethods};
use rayon::prelude::*;

use super::Vm;
use super::bindings::Snapshot;
use super::buffers::{buffer_of, items};
use super::convert::{Fields, Ids, Point, Whole, fail};
use super::timing::Primitives;
use crate::files::{self, Stamp};
use crate::formats::raster::Raster;
use crate::surface::visit_heights;
use crate::terrain::{PatchId, Refusal};

/// A stamp and its masks. Each preview of a stroke asks for them again.
const KEPT: usize = 3;

type Key = (PathBuf, Option<Stamp>, Option<[usize; 2]>);

#[derive(Default)]
pub(super) struct Images(Vec<(Key, Arc<Raster>)>);

impl Images {
    fn get(&mut self, path: &Path, size: Option<[usize; 2]>) -> Result<Arc<Raster>, files::FileError> {
        let key = (path.to_owned(), files::stamp(path), size);
        let known = self.0.iter().position(|(known, _)| *known == key).map(|index| self.0.remove(index).1);
        let raster = known.map_or_else(|| files::open_raster(path, size).map(Arc::new), Ok)?;
        self.0.truncate(KEPT - 1);
        self.0.insert(0, (key, raster.clone()));
        Ok(raster)
    }
}

pub(super) fn read_image(lua: &Lua, (path, size): (PathBuf, Option<[Whole; 2]>)) -> mlua::Result<Image> {
    let vm = Vm::of(lua);
    vm.may_read(&path)?;
    let raster = super::timing::primitive(|| {
        vm.images.borrow_mut().get(&path, size.map(|size| size.map(|side| side.0 as usize)))
    });
    Ok(Image(raster.map_err(|error| Refusal::from(error.to_string()))?))
}

pub(super) struct Image(Arc<Raster>);

impl UserData for Image {
    fn add_fields<F: UserDataFields<Self>>(fields: &mut F) {
        fields.add_field_method_get("width", |_, Self(raster)| Ok(raster.width));
        fields.add_field_method_get("height", |_, Self(raster)| Ok(raster.height));
        fields.add_field_method_get("range", |_, Self(raster)| Ok(raster.range));
        fields.add_field_method_get("white", |_, Self(raster)| Ok(raster.white));
        fields.add_field_method_get("step", |_, Self(raster)| Ok(raster.step));
        fields.add_field_method_get("spacing", |_, Self(raster)| Ok(raster.spacing));
        fields.add_field_method_get("voids", |_, Self(raster)| {
            Ok(raster.voids.iter().filter(|&&void| void).count())
        });
    }

    fn add_methods<M: UserDataMethods<Self>>(methods: &mut M) {
        methods.add_method("grey", |_, Self(raster), (east, north): (f64, f64)| {
            let [black, white] = raster.white.map_or(raster.range, |white| [0.0, white]);
            let value = raster
                .sample_linear(east * (raster.width - 1) as f64, (1.0 - north) * (raster.height - 1) as f64);
            Ok(if white > black { (value - black) / (white - black) } else { 0.0 })
        });
        methods.add_primitive("placed", |_, Self(raster), table: Table| {
            let fields = Fields::new(&table, &["origin", "cell"])?;
            let (Some(Point(origin)), Some(Point(cell))) = (fields.get("origin")?, fields.get("cell")?)
            else {
                return fail("a heightmap needs an 'origin' and a 'cell'");
            };
            let north_west = origin.truncate() + DVec2::Y * cell.y * (raster.height - 1) as f64;
            Ok(Heightmap {
                raster: raster.clone(),
                corner: north_west.extend(origin.z),
                cell: cell * DVec3::new(1.0, -1.0, 1.0),
            })
        });
    }
}

/// An image in the world: a column, a row and a value stand for `corner + cell * (column, row, value)`.
struct Heightmap {
    raster: Arc<Raster>,
    corner: DVec3,
    cell: DVec3,
}

impl Heightmap {
    /// The height at the nearest place on the map, and a share that fades from 1 to 0 outside it.
    fn at(&self, point: DVec3) -> (f64, f64) {
        const FADE_CELLS: f64 = 16.0;
        // Rounding must not take a point off a sample.
        let cell = (((point - self.corner) / self.cell).truncate() * 1e6 + 0.5).as_i64vec2().as_dvec2() / 1e6;
        let last = DVec2::new(self.raster.width as f64, self.raster.height as f64) - 1.0;
        let inside = (1.0 - (-cell).max(cell - last).max(DVec2::ZERO).length() / FADE_CELLS).max(0.0);
        (
            self.corner.z + self.cell.z * self.raster.sample(cell.x, cell.y),
            inside * inside * (3.0 - 2.0 * inside),
        )
    }
    /// The furthest that a patch is above or below a sample, and where that is.
    fn miss(&self, net: &crate::bezier::Net) -> (f64, DVec3) {
        let (raster, mut worst) = (&self.raster, (0.0, [0; 2]));
        let in_cells = net.map(|control| (control - self.corner) / self.cell.with_z(1.0));
        visit_heights(&in_cells, [raster.width, raster.height], |[column, row], height| {
            let index = row * raster.width + column;
            let miss = (f64::from(raster.values[index]) * self.cell.z - height).abs();
            if miss > worst.0 && raster.voids.get(index) != Some(&true) {
                worst = (miss, [column, row]);
            }
        });
        (worst.0, self.corner + self.cell * DVec3::new(worst.1[0] as f64, worst.1[1] as f64, 0.0))
    }
}

impl Heightmap {
    /// Of the heights in one of `counts` blocks, which count from the south-west, and of those that they are blended with.
    fn checksum(&self, counts: [usize; 2], block: usize) -> u32 {
        let (raster, mut hasher) = (&self.raster, crc32fast::Hasher::new());
        let span = |at: usize, count: usize, samples: usize| {
            (at * (samples - 1) / count).saturating_sub(2)
                ..((at + 1) * (samples - 1) / count + 4).min(samples)
        };
        hasher.update(bytemuck::cast_slice(&[self.corner, self.cell]));
        for row in span(counts[1] - 1 - block / counts[0], counts[1], raster.height) {
            hasher.update(bytemuck::cast_slice(
                &raster.values[row * raster.width..][span(block % counts[0], counts[0], raster.width)],
            ));
        }
        hasher.finalize()
    }
}

impl UserData for Heightmap {
    fn add_methods<M: UserDataMethods<Self>>(methods: &mut M) {
        methods.add_primitive("checksums", |_, map, (Whole(columns), Whole(rows))| {
            let counts = [columns as usize, rows as usize];
            if counts[0].saturating_mul(counts[1]) > 1 << 24 {
                return fail("that is too many blocks");
            }
            Ok((0..counts[0] * counts[1])
                .into_par_iter()
                .map(|block| map.checksum(counts, block))
                .collect::<Vec<_>>())
        });
        methods.add_primitive(
            "rises",
            |lua, map, (points, ground, is_added): (Buffer, Option<Buffer>, bool)| {
                let count = points.len() / size_of::<DVec3>();
                let mut points: Vec<DVec3> = items(points, count)?;
                let ground: Vec<DVec3> = ground.map_or(Ok(Vec::new()), |ground| items(ground, count))?;
                points.par_iter_mut().enumerate().with_min_len(8192).for_each(|(index, point)| {
                    let (height, share) = map.at(*point);
                    let wanted = match ground.get(index) {
                        Some(ground) if is_added => ground.z + height,
                        Some(ground) => ground.z + (height - ground.z) * share,
                        None => height,
                    };
                    *point = DVec3::Z * (wanted - point.z);
                });
                buffer_of(lua, &points)
            },
        );
        methods.add_primitive(
            "misses",
            |_, map, (Snapshot(terrain), patches, datum): (Snapshot, Ids, Option<Snapshot>)| {
                datum.iter().try_for_each(|Snapshot(datum)| patches.checked::<PatchId>(datum).map(drop))?;
                let miss = |patch: PatchId| {
                    let under = datum
                        .as_ref()
                        .map(|Snapshot(datum)| datum.shape().net(patch).map(|control| DVec3::Z * control.z));
                    map.miss(&terrain.shape().net(patch).minus(&under.unwrap_or_default()))
                };
                let misses: Vec<(f64, DVec3)> =
                    patches.checked(&terrain)?.into_par_iter().with_min_len(64).map(miss).collect();
                let worst = misses.iter().max_by(|a, b| a.0.total_cmp(&b.0)).map(|worst| Point(worst.1));
                Ok((misses.into_iter().map(|miss| miss.0).collect::<Vec<_>>(), worst))
            },
        );
    }
}
