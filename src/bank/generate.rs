//! Makes a whole bank from one picture for each material.
//!
//! Invariant: set n has the `SET_TILES` numbers from n x `SET_TILES`: small variants, big variants,
//! then transitions. Documents store those numbers, so this layout can never change.

use std::sync::{Arc, OnceLock};

use rayon::prelude::*;

use super::materials::MATERIALS;
use super::swatch::Swatch;
use super::variants::Cutter;
use super::{Bank, BankTile, MAX_SETS, Picture, Role, Set, Texture, masks, relief};

const SMALL: usize = 8;
const BIG: usize = 4;
const VARIANTS: usize = SMALL + BIG;
const SET_TILES: usize = VARIANTS + 48;
/// Each has two small variants and a big one.
const GROUPS: usize = 4;

pub fn built_in() -> &'static Arc<Bank> {
    // Not a lock round the work: a thread of the pool that waits in there can take up another job,
    // which may ask for this bank too.
    static BANK: OnceLock<Arc<Bank>> = OnceLock::new();
    BANK.get().unwrap_or_else(|| {
        let bank = assemble(MATERIALS.to_vec(), |paint| Some(paint()));
        BANK.get_or_init(|| Arc::new(bank))
    })
}

/// A material with no picture keeps its tiles, with missing textures. Those past `MAX_SETS` are dropped.
pub fn from_materials(mut materials: Vec<(String, Option<Picture>)>) -> Bank {
    materials.truncate(MAX_SETS);
    assemble(materials, |picture| picture.map(Swatch::repeating))
}

fn assemble<Name: Into<String>, Source: Send>(
    materials: Vec<(Name, Source)>,
    swatch: impl Fn(Source) -> Option<Swatch> + Sync,
) -> Bank {
    let (names, sources): (Vec<String>, Vec<Source>) =
        materials.into_iter().map(|(name, source)| (name.into(), source)).unzip();
    let shapes: Vec<u8> = (0..48).filter(|&index| masks::shape_of(index).0 == index).collect();
    let mask =
        |&shape: &u8| Texture { name: format!("mask_{shape:02}.png"), picture: Some(masks::mask(shape)) };
    let (variants, mut textures): (Vec<Vec<Texture>>, Vec<Texture>) = rayon::join(
        || sources.into_par_iter().zip(&names).map(|(source, name)| variants(name, swatch(source))).collect(),
        || shapes.par_iter().map(mask).collect(),
    );
    let (maps, mut bank) = (relief::maps(), Bank::default());
    for (set, (name, variants)) in names.into_iter().zip(variants).enumerate() {
        let number = |slot: usize| (set * SET_TILES + slot) as u16;
        bank.tiles.extend((0..SET_TILES).map(|slot| Some(tile(set as u16, slot, textures.len(), &shapes))));
        if variants[0].picture.is_none() {
            bank.missing.push(name.clone());
        }
        textures.extend(variants);
        bank.sets.push(Set {
            name,
            small: (0..SMALL).map(number).collect(),
            big: (SMALL..VARIANTS).map(number).collect(),
            transitions: std::array::from_fn(|index| Some(number(VARIANTS + index))),
            maps: maps.clone(),
        });
    }
    Bank { textures, ..bank }
}

fn variants(name: &str, swatch: Option<Swatch>) -> Vec<Texture> {
    let cutter = swatch.map(Cutter::new);
    let cut = |tiles: usize, count: usize| -> Vec<Texture> {
        let mut pictures = cutter.iter().flat_map(|cutter| cutter.cut(tiles, count));
        let name = |number| format!("{name}_{}_{number}.png", 128 * tiles);
        (1..=count).map(|number| Texture { name: name(number), picture: pictures.next() }).collect()
    };
    let (mut small, big) = rayon::join(|| cut(1, SMALL), || cut(2, BIG));
    small.extend(big);
    small
}

/// The masks are the first textures, in the order of `shapes`. The set's own start at `first`.
fn tile(set: u16, slot: usize, first: usize, shapes: &[u8]) -> BankTile {
    let Some(transition) = slot.checked_sub(VARIANTS) else {
        return BankTile {
            diffuse: Some(first + slot),
            groups: 1 << (slot % GROUPS),
            role: Some((set, if slot < SMALL { Role::Small } else { Role::Big })),
            ..BankTile::default()
        };
    };
    let (shape, mask_rotation) = masks::shape_of(transition as u8);
    BankTile {
        // Transitions that lie side by side along a straight border get different variants.
        diffuse: Some(first + (transition + transition / 6) % SMALL),
        mask: shapes.iter().position(|&known| known == shape),
        mask_rotation,
        groups: 0,
        role: Some((set, Role::Transition(transition as u8))),
    }
}
