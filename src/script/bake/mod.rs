//! The primitives of a bake. `lua/types/bake.lua` documents them.

mod maps;
mod mesh;
mod output;

use std::sync::Arc;

pub(super) use self::mesh::{Baked, new_mesh};
pub(super) use self::output::Output;
use mlua::{Lua, Table, UserData, UserDataRef};

use super::Vm;
use super::bindings::Methods;
use super::convert::{Fields, Ids, Named, Point, Whole, fail};
use crate::bake::{self, Atlas, Heights, Look, Options, Splat};
use crate::mesh::MAX_WEIGHTS;
use crate::picture::Palette;
use crate::terrain::{Refusal, sorted};

crate::named_enum! {
    LookKind { Unseen = "unseen", Plain = "plain", Baked = "baked", Splat = "splat" }
}

struct Pages(Arc<Atlas>);

impl UserData for Pages {}

/// Lua's collector cannot see how large meshes and textures are, so it is run whenever one is made.
fn make_room(lua: &Lua, patches: usize) -> mlua::Result<()> {
    if patches > 1000 || lua.used_memory() < 20 << 20 { lua.gc_collect() } else { Ok(()) }
}

pub(super) fn add(methods: &mut Methods) {
    methods.query("tessellate", |lua, terrain, (patches, options): (Ids, Table)| {
        let (patches, options, vm) = (patches.checked(terrain)?, read_options(&options)?, Vm::of(lua));
        Ok(Baked::from(bake::tessellate(terrain, &patches, &options, || vm.watchdog.goes_on())?))
    });
    methods.query("texels", |_, terrain, (patches, density): (Ids, f64)| {
        Ok(bake::texels(terrain, &patches.checked(terrain)?, density) as f64)
    });
    methods.query("atlas", |lua, terrain, (patches, density, name, is_blank): (Ids, f64, String, bool)| {
        let (patches, vm) = (sorted(patches.checked(terrain)?), Vm::of(lua));
        make_room(lua, patches.len())?;
        if bake::texels(terrain, &patches, density) > 1 << 32 {
            return Err(Refusal::from("that would be over 4 billion texels in one chunk".to_owned()).into());
        }
        let mut atlas = Atlas::new(terrain, &patches, density, &name);
        if !is_blank {
            atlas.paint(terrain, &vm.palette(terrain), || vm.watchdog.goes_on());
        }
        Ok(Pages(Arc::new(atlas)))
    });
    methods.query("tiling_texture", |lua, terrain, Whole(set)| {
        let bank = terrain.bank.needed()?;
        let Some(set) = bank.sets.get(set as usize) else {
            return fail(format!("the bank has no set {set}"));
        };
        lua.create_string(crate::formats::picture::write(&bake::tiling_texture(bank, set)))
    });
    methods.query("sets_in", |_, terrain, patches: Ids| {
        let Some(bank) = terrain.bank.loaded() else { return Ok(Vec::new()) };
        let (patches, mut counts) = (patches.checked(terrain)?, vec![0usize; bank.sets.len()]);
        let tiles =
            patches.into_iter().filter_map(|patch| terrain.paint(patch)).flat_map(|paint| &paint.tiles);
        tiles
            .filter_map(|&tile| crate::edit::corner_sets(tile, bank))
            .flatten()
            .for_each(|set| counts[usize::from(set)] += 1);
        Ok(sorted(
            (0u16..).zip(counts).filter(|own| own.1 > 0).map(|(set, count)| (std::cmp::Reverse(count), set)),
        )
        .into_iter()
        .map(|own| own.1)
        .collect())
    });
    methods.query("fingerprint", |_, terrain, patches: Ids| {
        Ok(format!("{:016x}", bake::fingerprint(terrain, &sorted(patches.checked(terrain)?))))
    });
    methods.query("bank_fingerprint", |_, terrain, ()| {
        let bank = terrain.has_paint().then(|| terrain.bank.loaded()).flatten();
        Ok(format!("{:016x}", bank.map_or(0, |bank| bake::fingerprint_of_bank(bank))))
    });
    methods.query(
        "heights",
        |lua, terrain, (patches, Point(low), Point(high), Whole(side)): (Ids, Point, Point, Whole)| {
            if !(2..=8193).contains(&side)
                || !(high - low).truncate().cmpgt(glam::DVec2::splat(1e-6)).all()
                || !(high - low).is_finite()
            {
                return fail("heights need 2 to 8193 samples a side, and a box that has an area");
            }
            let (patches, corners) = (patches.checked(terrain)?, [low.truncate(), high.truncate()]);
            let heights =
                Vm::of(lua).watchdog.excuse(|| Heights::new(terrain, &patches, corners, side as usize));
            Ok(maps::Maps {
                heights,
                palette: Vm::of(lua).palette(terrain),
                spacing: (high - low).max_element() / f64::from(side),
            })
        },
    );
    methods.query("patches_in_reach", |lua, terrain, (patches, reach): (Ids, f64)| {
        let (vm, bounds) = (Vm::of(lua), terrain.bounds(patches.checked(terrain)?).grown(reach));
        let mut index = vm.index.borrow_mut();
        index.update(terrain);
        Ok(super::convert::numbers(sorted(index.patches_where(|own| own.overlaps(bounds)))))
    });
}

impl Vm {
    /// Without the colours that vertices get. It is kept, since each chunk would make the same mipmaps.
    fn palette(&self, terrain: &crate::terrain::Terrain) -> Arc<Palette> {
        let bank = terrain.has_paint().then(|| terrain.bank.loaded()).flatten();
        let known = self.palette.take().filter(|known| known.is_of(bank));
        self.palette
            .borrow_mut()
            .insert(known.unwrap_or_else(|| Arc::new(Palette::new(bank.cloned()).untinted())))
            .clone()
    }
}

fn read_options(table: &Table) -> mlua::Result<Options> {
    let known = [
        "tolerance",
        "border_tolerance",
        "displace",
        "spacing",
        "tile_spacing",
        "crease_angle",
        "floor_slope",
        "roof_slope",
        "look",
        "atlas",
        "sets",
        "files",
        "scale",
        "shades",
    ];
    let fields = Fields::new(table, &known)?;
    let length = |key| fields.within(key, 1e-6..=1e9);
    let usual = Options::within(length("tolerance")?.unwrap_or(0.05));
    let angle = |key, usual| Ok::<_, mlua::Error>(fields.within(key, 0.0..=180.0)?.unwrap_or(usual));
    let look = match fields.get("look")?.map_or(LookKind::Plain, |Named(kind)| kind) {
        LookKind::Unseen => Look::Unseen,
        LookKind::Plain => Look::Plain,
        LookKind::Baked => Look::Baked(fields.needed::<UserDataRef<Pages>>("atlas")?.0.clone()),
        LookKind::Splat => Look::Splat(Splat {
            sets: fields.needed("sets")?,
            files: fields.needed("files")?,
            scale: length("scale")?.unwrap_or(8.0),
        }),
    };
    if matches!(&look, Look::Splat(splat) if splat.sets.len() > MAX_WEIGHTS) {
        return fail(format!("one mesh has weights for at most {MAX_WEIGHTS} sets"));
    }
    Ok(Options {
        border_tolerance: length("border_tolerance")?.unwrap_or(usual.tolerance),
        is_displaced: fields.toggle("displace")?.unwrap_or_default(),
        spacing: [length("spacing")?, length("tile_spacing")?].map(|given| given.unwrap_or(f64::INFINITY)),
        crease_angle: angle("crease_angle", usual.crease_angle)?,
        floor_slope: angle("floor_slope", usual.floor_slope)?,
        roof_slope: angle("roof_slope", usual.roof_slope)?,
        has_shades: fields.toggle("shades")?.unwrap_or_default(),
        look,
        ..usual
    })
}
