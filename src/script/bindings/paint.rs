//! The bank, tiles and colours.

use std::collections::BTreeMap;
use std::path::PathBuf;

use mlua::{Buffer, Lua, Table, UserDataRef};

use super::{Methods, Points};
use crate::bank::Role;
use crate::edit::{self, Choice, Look, Material, Wish};
use crate::script::Vm;
use crate::script::buffers::items;
use crate::script::convert::{Fields, Ids, List, Point, Whole, fail, numbers, record};
use crate::terrain::{BankLink, Id, ORDERS, PatchId, Refusal, TILE_CORNERS, Terrain, TileAt};
use crate::{files, surface};

pub(super) fn add(methods: &mut Methods) {
    methods.query("has_paint", |_, terrain, ()| Ok(terrain.has_paint()));
    methods.query("tile_sets", |lua, terrain, ()| {
        let sets = terrain.bank.needed()?.sets.iter();
        sets.map(|set| record!(lua, { "name" = set.name.as_str(), "small" = set.small.len(), "big" = set.big.len() }))
            .collect::<mlua::Result<Vec<_>>>()
    });
    methods.query("bank_tile", |_, terrain, Whole(number)| {
        let role = u16::try_from(number).ok().and_then(|number| terrain.bank.loaded()?.role(number));
        Ok(match role {
            None => (None, None, None),
            Some((set, Role::Small)) => (Some(set), Some("small"), None),
            Some((set, Role::Big)) => (Some(set), Some("big"), None),
            Some((set, Role::Transition(index))) => (Some(set), Some("transition"), Some(index)),
        })
    });
    methods.edit("set_bank", |lua, terrain, path: PathBuf| {
        let is_allowed = Vm::of(lua).readable.borrow().as_ref().is_none_or(|given| given.contains(&path));
        if !is_allowed && path.as_os_str() != BankLink::BUILT_IN {
            return fail("an op can use only a bank that the user gave in one of its 'bank' params");
        }
        terrain.bank =
            files::link_bank(&path, &terrain.bank).map_err(|error| Refusal::from(error.to_string()))?;
        Ok(files::missing_textures(&terrain.bank))
    });
    methods.query("materials", |_, terrain, (patch, index): (Whole, Whole)| {
        let tile = tile_at(terrain, patch, index)?;
        let stored = terrain.paint(tile.patch).and_then(|paint| paint.tiles.get(usize::from(tile.index)));
        let corners = stored.zip(terrain.bank.loaded()).map(|(&tile, bank)| Look::of(tile, bank).corners);
        Ok(corners
            .filter(|corners| corners.is_painted())
            .map(|corners| (corners.0.map(Material::set), corners.0.map(Material::rotation)))
            .unzip())
    });
    methods.query("tiles_near", tiles_near);
    methods.query("turns", |_, terrain, patches: Ids| {
        let (firsts, turns): (Vec<PatchId>, Vec<u8>) =
            surface::turns(terrain, &patches.checked(terrain)?).into_iter().unzip();
        Ok((List(turns.into_iter().map(u32::from).collect()), numbers(firsts)))
    });
    methods.query("clusters", |_, terrain, (patches, Whole(most)): (Ids, Whole)| {
        let clusters = surface::clusters(terrain, &patches.checked(terrain)?, most.max(1) as usize);
        Ok(clusters.into_iter().map(numbers).collect::<Vec<_>>())
    });
    methods.atomic("lay_tiles", lay_tiles);
    methods.atomic("lay_corners", lay_corners);
    methods.atomic("mend_tiles", |_, terrain, (patches, only_blocks): (Ids, bool)| {
        Ok(edit::mend_tiles(terrain, &patches.checked(terrain)?, only_blocks)?)
    });
    methods.edit("write_colors", |_, terrain, (points, values): (UserDataRef<Points>, Buffer)| {
        Ok(edit::write_colors(terrain, &points.0, &items(values, points.0.count())?)?)
    });
    methods.atomic("resample", |_, terrain, wanted: Vec<[Whole; 3]>| {
        let read = |[patch, s, t]: [Whole; 3]| match [s, t]
            .map(|order| ORDERS.into_iter().find(|&known| u32::from(known) == order.0))
        {
            [Some(s), Some(t)] => Ok((patch.id(terrain)?, [s, t])),
            _ => fail(format!("a tile order is 2, 4, 8 or 16, but {} x {} was given", s.0, t.0)),
        };
        let wanted: Vec<_> = wanted.into_iter().map(read).collect::<mlua::Result<_>>()?;
        Ok(edit::resample(terrain, &wanted)?)
    });
    methods.query("paint_faults", |lua, terrain, patches: Ids| {
        let patches: Vec<PatchId> = patches.checked(terrain)?;
        let colors = patches.iter().filter_map(|&patch| edit::color_fault(terrain, patch));
        let describe = |fault: edit::PaintFault| {
            let at = Point(terrain.shape().net(fault.patch).point(fault.at[0], fault.at[1]));
            record!(lua, { "kind" = fault.kind.name(), "patch" = fault.patch.number(), "count" = fault.count, "at" = at })
        };
        edit::tile_faults(terrain, &patches).into_iter().chain(colors).map(describe).collect::<mlua::Result<Vec<_>>>()
    });
    methods.query("unlinked", |lua, terrain, patches: Ids| {
        let sides =
            patches.checked(terrain)?.into_iter().flat_map(|patch| (0..4).map(move |side| (patch, side)));
        let seams = sides.flat_map(|own @ (patch, side)| {
            terrain.seams(patch, side).into_iter().map(move |seam| (own, seam))
        });
        let describe = |((patch, side), seam): ((PatchId, usize), crate::terrain::Seam)| {
            record!(lua, {
                "patch" = patch.number(), "side" = side + 1, "tiles" = seam.tiles[0],
                "other" = seam.patch.number(), "other_side" = seam.side + 1, "other_tiles" = seam.tiles[1],
            })
        };
        seams.filter(|(_, seam)| !seam.links_tiles()).map(describe).collect::<mlua::Result<Vec<_>>>()
    });
    methods.query("has_tiles", |_, terrain, patch: Option<Whole>| match patch {
        Some(patch) => Ok(terrain.paint(patch.id(terrain)?).is_some_and(|paint| paint.has_tiles())),
        None => Ok(terrain.has_tiles()),
    });
}

fn tile_at(terrain: &Terrain, patch: Whole, Whole(index): Whole) -> mlua::Result<TileAt> {
    let patch: PatchId = patch.id(terrain)?;
    match terrain.tile_grid(patch).count() {
        count if (index as usize) < count => Ok(TileAt { patch, index: index as u8 }),
        count => fail(format!("{patch} has tiles 0 to {}, not {index}", count - 1)),
    }
}

fn tiles_near(
    lua: &Lua,
    terrain: &Terrain,
    (hits, Whole(steps)): (Vec<Table>, Whole),
) -> mlua::Result<Vec<Table>> {
    let seed = |hit: &Table| {
        let patch: PatchId = hit.get::<Whole>("patch")?.id(terrain)?;
        Ok(TileAt { patch, index: terrain.tile_grid(patch).under([hit.get("s")?, hit.get("t")?]) as u8 })
    };
    let seeds: Vec<TileAt> = hits.iter().map(seed).collect::<mlua::Result<_>>()?;
    let accept = |patch: PatchId| !terrain.is_hidden(patch.element());
    let describe = |tiles: &[TileAt]| record!(lua, { "patch" = tiles[0].patch.number(), "tiles" = List(tiles.iter().map(|tile| tile.index.into()).collect()) });
    surface::tiles_near(terrain, &seeds, steps, accept)
        .chunk_by(|a, b| a.patch == b.patch)
        .map(describe)
        .collect()
}

fn choice(options: Option<Table>) -> mlua::Result<Choice> {
    let Some(options) = options else { return Ok(Choice::default()) };
    let fields = Fields::new(&options, &["seed", "group", "big"])?;
    Ok(Choice {
        seed: fields.get::<f64>("seed")?.unwrap_or_default() as i64 as u64,
        group: match fields.get("group")?.unwrap_or(Whole(0)) {
            Whole(group @ ..=12) => group as u8,
            Whole(group) => return fail(format!("a group is 1 to 12, or 0 for any, but not {group}")),
        },
        big: fields.toggle("big")?.unwrap_or_default(),
    })
}

fn material(set: u32, rotation: u32, sets: usize) -> Result<Material, Refusal> {
    if set as usize >= sets {
        crate::refuse!("the bank has no tile set {set}");
    }
    Ok(Material::new(set as u16, (rotation % 4) as u8))
}

fn lay_tiles(
    _: &Lua,
    terrain: &mut Terrain,
    (parts, options): (Vec<Table>, Option<Table>),
) -> mlua::Result<usize> {
    let (sets, mut wanted) = (terrain.bank.needed()?.sets.len(), BTreeMap::<PatchId, Vec<Material>>::new());
    for part in &parts {
        let fields = Fields::new(part, &["patch", "tiles", "set", "rotation"])?;
        let (Some(number), Some(Whole(set))) = (fields.get::<Whole>("patch")?, fields.get("set")?) else {
            return fail("each part needs a 'patch' and a 'set'");
        };
        let (patch, material) =
            (number.id(terrain)?, material(set, fields.get("rotation")?.unwrap_or(Whole(0)).0, sets)?);
        let tiles =
            wanted.entry(patch).or_insert_with(|| vec![Material::NONE; terrain.tile_grid(patch).count()]);
        match fields.get::<Ids>("tiles")? {
            None => tiles.fill(material),
            Some(Ids(listed)) => {
                for index in listed {
                    tiles[usize::from(tile_at(terrain, number, index)?.index)] = material;
                }
            }
        }
    }
    let (patches, tiles): (Vec<PatchId>, Vec<_>) = wanted.into_iter().unzip();
    let wish = |slot: usize, index: usize| Wish { corners: [tiles[slot][index]; 4], displace: None };
    Ok(edit::lay_tiles(terrain, &patches, choice(options)?, wish)?)
}

fn lay_corners(
    _: &Lua,
    terrain: &mut Terrain,
    (points, values, rotations, options): (UserDataRef<Points>, Buffer, Table, Option<Table>),
) -> mlua::Result<usize> {
    let (lattice, sets) = (&*points.0, terrain.bank.needed()?.sets.len());
    if !lattice.fits(terrain) {
        crate::refuse!("the patches have changed since this lattice was made");
    }
    // A set and a displace index, each from 1 so that 0 keeps what is there.
    let values: Vec<[u16; 2]> = items(values, lattice.count())?;
    if let Some(highest) = values.iter().map(|value| value[0]).max().and_then(|set| set.checked_sub(1)) {
        material(highest.into(), 0, sets)?;
    }
    let sheet = |(patch, points): (PatchId, _)| {
        let rotation = rotations.get::<Option<Whole>>(patch.number())?.map_or(0, |rotation| rotation.0 % 4);
        Ok((patch, (points, terrain.tile_grid(patch), rotation as u8)))
    };
    let (patches, sheets): (Vec<PatchId>, Vec<(&[u32], _, u8)>) =
        lattice.sheets().map(sheet).collect::<mlua::Result<_>>()?;
    let wish = |slot: usize, index: usize| {
        let (points, grid, rotation) = sheets[slot];
        let [u, v] = grid.place(index);
        let (first, width) = (v * (grid.size()[0] + 1) + u, grid.size()[0] + 1);
        let (mut corners, mut displace) = ([Material::NONE; 4], u16::MAX);
        for (corner, [du, dv]) in corners.iter_mut().zip(TILE_CORNERS) {
            let [set, index] = values[points[first + dv * width + du] as usize];
            *corner = set.checked_sub(1).map_or(Material::NONE, |set| Material::new(set, rotation));
            displace = displace.min(index.wrapping_sub(1));
        }
        Wish { corners, displace: (displace != u16::MAX).then_some(displace.min(15) as u8) }
    };
    Ok(edit::lay_tiles(terrain, &patches, choice(options)?, wish)?)
}
