//! Tile banks: NeL's files, generated banks, and the command.

pub mod fixtures;
mod generated;
mod reading;
mod writing;

use drumlin::bank::{Bank, Picture, Role, TRANSITIONS};

pub fn picture(bank: &Bank, texture: Option<usize>) -> &Picture {
    bank.textures[texture.unwrap()].picture.as_ref().unwrap()
}

pub fn set_names(bank: &Bank) -> Vec<&str> {
    bank.sets.iter().map(|set| set.name.as_str()).collect()
}

pub fn assert_tiles_know_their_set(bank: &Bank, set: u16) {
    let listed = &bank.sets[usize::from(set)];
    listed.small.iter().for_each(|&tile| assert_eq!(bank.role(tile), Some((set, Role::Small))));
    listed.big.iter().for_each(|&tile| assert_eq!(bank.role(tile), Some((set, Role::Big))));
    for (index, tile) in (0..).zip(listed.transitions) {
        assert!(tile.is_none_or(|tile| bank.role(tile) == Some((set, Role::Transition(index)))));
    }
}

/// The top, bottom, left and right of a square picture, drawn with this rotation as the engine does.
pub fn sides(picture: &Picture, rotation: u8) -> [Vec<[u8; 4]>; 4] {
    let last = picture.width() - 1;
    let at = |u, v| {
        picture[[(u, v), (last - v, u), (last - u, last - v), (v, last - u)][usize::from(rotation % 4)]].0
    };
    [0, 1, 2, 3]
        .map(|side| (0..=last).map(|t| [at(t, 0), at(t, last), at(0, t), at(last, t)][side]).collect())
}

/// The code that the table gives each side of each transition of a set, and the coverage along it.
pub fn mask_sides(bank: &Bank, set: usize) -> Vec<(u16, Vec<u8>)> {
    let of_transition = |(number, codes): (Option<u16>, u16)| {
        let tile = bank.tile(number.unwrap()).unwrap();
        let sides = sides(picture(bank, tile.mask), tile.mask_rotation);
        let coverage = sides.map(|side| side.iter().map(|pixel| pixel[3]).collect());
        [12, 8, 4, 0].map(|shift| codes >> shift & 15).into_iter().zip(coverage)
    };
    bank.sets[set].transitions.into_iter().zip(TRANSITIONS).flat_map(of_transition).collect()
}

/// A bit for each quarter of a side that is mostly covered.
pub fn code_of(coverage: &[u8]) -> u16 {
    let is_covered =
        |quarter: &[u8]| quarter.iter().filter(|&&alpha| alpha > 127).count() * 2 > quarter.len();
    coverage.chunks(coverage.len() / 4).fold(0, |code, quarter| code << 1 | u16::from(is_covered(quarter)))
}

/// The same sets, tiles and pixels, whatever the textures are called.
#[track_caller]
pub fn assert_same(one: &Bank, other: &Bank) {
    assert!(one.sets == other.sets && other.missing.is_empty(), "{:?}", other.missing);
    assert_eq!(one.tiles.len(), other.tiles.len());
    for number in 0..one.tiles.len() as u16 {
        let [own, theirs] = [one, other].map(|bank| {
            let tile = bank.tile(number)?;
            let pixels =
                [tile.diffuse, tile.mask].map(|texture| texture.map(|_| picture(bank, texture).as_raw()));
            Some((tile.role, tile.groups, tile.mask_rotation, pixels))
        });
        assert!(own == theirs, "tile {number} differs");
    }
}
