//! The built-in bank, and folders of materials.

use std::collections::HashSet;

use drumlin::bank::{Bank, Picture, Role, built_in, from_materials};
use drumlin::files::open_bank;
use image::{ImageBuffer, ImageFormat, Luma, Rgb, RgbImage, Rgba};

use super::fixtures::{self, dds, dxt, encoded, plain, tga};
use super::{assert_same, assert_tiles_know_their_set, code_of, mask_sides, picture, set_names, sides};
use crate::support::{Folder, assert_says};

fn variants(bank: &Bank, set: usize) -> Vec<&Picture> {
    let numbers = bank.sets[set].small.iter().chain(&bank.sets[set].big);
    numbers.map(|&number| picture(bank, bank.tile(number).unwrap().diffuse)).collect()
}

fn mean(picture: &Picture, channel: usize) -> f64 {
    picture.pixels().map(|pixel| f64::from(pixel[channel])).sum::<f64>() / (picture.len() / 4) as f64
}

/// Lit from one corner, so that its own sides are far from joining.
fn photograph() -> Bank {
    let mut random = fastrand::Rng::with_seed(2);
    let lit = |x, y| Rgba([(40 + x / 4 + y / 4) as u8 + random.u8(..20), 100, 50, 255]);
    from_materials(vec![("lit".to_owned(), Some(Picture::from_fn(400, 300, lit)))])
}

/// Documents store these numbers.
#[test]
fn the_layout_of_tile_numbers_never_changes() {
    assert_eq!(set_names(built_in()), ["grass", "rock", "dirt", "sand", "snow"]);
    for bank in [built_in(), &from_materials(vec![("gone".to_owned(), None); 5])] {
        assert_eq!(bank.tiles.len(), 300);
        for (set, first) in [(0, 0), (1, 60), (4, 240)] {
            let listed = &bank.sets[usize::from(set)];
            assert_eq!(listed.small, (first..first + 8).collect::<Vec<_>>());
            assert_eq!(listed.big, (first + 8..first + 12).collect::<Vec<_>>());
            assert_eq!(listed.transitions, std::array::from_fn(|index| Some(first + 12 + index as u16)));
            assert_tiles_know_their_set(bank, set);
            let groups: Vec<_> = (first..first + 12).map(|tile| bank.tile(tile).unwrap().groups).collect();
            assert_eq!(groups, [1, 2, 4, 8].repeat(3));
        }
        assert_eq!(bank.role(299), Some((4, Role::Transition(47))));
    }
}

#[test]
fn variants_differ_but_share_their_sides_and_their_mean() {
    let photograph = photograph();
    for (bank, set) in (0..5).map(|set| (&**built_in(), set)).chain([(&photograph, 0)]) {
        let variants = variants(bank, set);
        assert_eq!(variants.iter().map(|variant| variant.as_raw()).collect::<HashSet<_>>().len(), 12);
        let [top, _, left, _] = sides(variants[0], 0);
        for variant in &variants {
            for (side, shared) in sides(variant, 0).iter().zip([&top, &top, &left, &left]) {
                assert!(side.chunks(128).all(|part| part == shared));
            }
            assert!((0..3).all(|channel| (mean(variant, channel) - mean(variants[0], channel)).abs() < 0.5));
        }
    }
}

#[test]
fn a_picture_that_does_not_repeat_leaves_no_step_in_a_tile() {
    let bank = photograph();
    for variant in variants(&bank, 0) {
        assert!((mean(variant, 0) - 136.0).abs() < 2.0);
        let size = variant.width();
        let line =
            |at: &dyn Fn(u32) -> (u32, u32)| (0..size).map(|t| f64::from(variant[at(t)][0])).sum::<f64>();
        for step in 0..size {
            // The picture's own ends are 75 and 100 apart.
            for sum in [line(&|t| (step, t)), line(&|t| (t, step))] {
                assert!((sum / f64::from(size) - 136.0).abs() < 10.0, "{}", sum / f64::from(size));
            }
        }
    }
}

#[test]
fn masks_match_the_table_and_join_at_any_rotation() {
    let sides = mask_sides(built_in(), 1);
    let with_code = |wanted: u16| &sides.iter().find(|(code, _)| *code == wanted).unwrap().1;
    for (code, coverage) in &sides {
        assert!((0..128).all(|step| (coverage[step] > 127) == (code >> (3 - step / 32) & 1 == 1)));
        assert_eq!((code_of(coverage), coverage), (*code, with_code(*code)));
        assert!(coverage.iter().rev().eq(with_code(code.reverse_bits() >> 12)));
    }
    assert_eq!((with_code(0), with_code(15)), (&vec![0; 128], &vec![255; 128]));
    assert!(with_code(0b1000).iter().zip(with_code(0b1110)).all(|(&near, &far)| near == 0 || far == 255));
}

#[test]
fn displacement_rises_from_flat_and_is_smooth() {
    let maps = &built_in().sets[0].maps;
    let peak = |map: &[[i8; 32]; 32]| map.as_flattened().iter().map(|height| height.abs()).max().unwrap();
    let peaks: Vec<i8> = maps[1..].iter().map(|map| peak(map.as_ref().unwrap())).collect();
    assert!(maps[0].is_none() && peaks.is_sorted_by(|a, b| a < b));
    assert_eq!([peaks[0], peaks[4], peaks[14]], [6, 32, 114]);
    let at = |x: usize, y: usize| i32::from(maps[15].as_ref().unwrap()[y % 32][x % 32]);
    for (x, y) in (0..1024).map(|index| (index % 32, index / 32)) {
        let misses = [at(x, y) + at(x + 2, y) - 2 * at(x + 1, y), at(x, y) + at(x, y + 2) - 2 * at(x, y + 1)];
        assert!(misses.iter().all(|twice| twice.abs() / 2 < 20), "{misses:?}");
    }
}

#[test]
fn the_number_of_threads_changes_nothing() {
    let pool = |threads| rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
    assert_same(&pool(1).install(photograph), &pool(3).install(photograph));
}

#[test]
fn a_folder_takes_images_of_any_kind_in_natural_order() {
    let folder = Folder::new();
    folder
        .write("10_deep.PNG", encoded(ImageBuffer::from_pixel(700, 3, Luma([0x5050u16])), ImageFormat::Png));
    folder.write("2 - dot.tga", tga(1, |_, _| 20));
    folder.write("3d.jpg", encoded(RgbImage::from_pixel(30, 50, Rgb([60; 3])), ImageFormat::Jpeg));
    folder.write("Red.dds", dds(4, 4, dxt(b"DXT1"), &[0, 0xf8, 0, 0, 0, 0, 0, 0]));
    folder.write("torn.png", "");
    ["notes.txt", "._Red.dds", "old/moss.png"].iter().for_each(|name| _ = folder.write(name, plain([0; 3])));
    let bank = open_bank(&folder.path(""), &[]).unwrap();
    assert_eq!(set_names(&bank), ["dot", "3d", "deep", "Red", "torn"]);
    assert_eq!([0, 1, 2, 3].map(|set| variants(&bank, set)[11][(99, 99)][0]), [20, 60, 80, 255]);
    assert_eq!(bank.missing.len(), 1);
    assert_says(&bank.missing[0], "torn.png (");
}

#[test]
fn sets_keep_their_numbers_when_a_folder_changes() {
    let folder = Folder::new();
    for (name, grey) in [("ash.png", 1), ("01_Moss.png", 2)] {
        folder.write(name, plain([grey; 3]));
    }
    let bank = open_bank(&folder.path(""), &["clay", "moss"].map(String::from)).unwrap();
    assert_eq!(
        (set_names(&bank), &bank.missing[..]),
        (vec!["clay", "moss", "ash"], &["clay".to_owned()][..])
    );
    let grey = |tile| Some(bank.textures[bank.tile(tile)?.diffuse?].picture.as_ref()?[(0, 0)][0]);
    assert_eq!([0, 60, 120].map(grey), [None, Some(2), Some(1)]);
    folder.write("moss.tga", "");
    assert_says(open_bank(&folder.path(""), &[]).unwrap_err(), "01_Moss.png and moss.tga would both be");
}

#[test]
fn a_folder_with_one_bank_means_that_bank() {
    let folder = Folder::new();
    assert_says(open_bank(&folder.path(""), &[]).unwrap_err(), "it holds no .bank");
    folder.write("moss.png", plain([0; 3]));
    folder.write("a.BANK", fixtures::bank([4, 5, 4], &[]));
    assert_eq!(set_names(&open_bank(&folder.path(""), &["moss".to_owned()]).unwrap()), ["forêt"]);
    folder.write("b.bank", "");
    assert_says(open_bank(&folder.path(""), &[]).unwrap_err(), "several banks");
}
