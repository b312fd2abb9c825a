//! NeL banks and their images, whole and damaged.

use drumlin::bank::{Bank, Role};
use drumlin::files::open_bank;
use drumlin::formats::{self, picture::read as decode};

use super::fixtures::{bank, dds, dxt, plain, tga, words};
use super::{assert_tiles_know_their_set, picture};
use crate::support::{Folder, assert_says};

const NEWEST: [u8; 3] = [4, 5, 4];
const NAMES: [&str; 5] = ["small.tga", "big.tga", r"x\SMALL.tga", "free.tga", "loose.tga"];

fn with_images() -> Folder {
    let folder = Folder::new();
    for (name, grey) in [("small", 10), ("big", 20), ("loose", 30), ("level", 128)] {
        folder.write(&format!("{name}.tga"), tga(16, |_, _| grey));
    }
    folder.write("edge.tga", tga(64, |_, y| if y < 32 { 200 } else { 0 }));
    folder.write(
        "displace/bumps.tga",
        tga(32, |x, y| if y == 0 { [0, 1, 128, 255][usize::from(x % 4)] } else { 130 }),
    );
    folder
}

fn open(folder: &Folder, bytes: Vec<u8>) -> Bank {
    open_bank(&folder.write("a.bank", bytes), &[]).unwrap()
}

#[test]
fn every_version_reads() {
    let folder = with_images();
    for versions in [[2, 0, 0], [2, 0, 2], [3, 1, 1], [3, 1, 2], [4, 2, 3], [4, 3, 4], [4, 4, 4], NEWEST] {
        let bank = open(&folder, bank(versions, &NAMES));
        let (set, [version, _, tile_version]) = (&bank.sets[0], versions);
        assert_eq!((set.name.as_str(), &set.small[..], &set.big[..]), ("forêt", &[0][..], &[1][..]));
        assert_eq!(set.transitions, std::array::from_fn(|index| (index == 5).then_some(2)));
        let roles =
            [Some((0, Role::Small)), Some((0, Role::Big)), Some((0, Role::Transition(5))), None, None];
        assert_eq!([0, 1, 2, 3, 4].map(|tile| bank.role(tile)), roles);
        assert_eq!([3, 4, 5].map(|tile| bank.tile(tile).is_some()), [false, true, false]);
        let edge = bank.tile(2).unwrap();
        let flags = [(0, 0), (0, 0), (3, 0x9), (3, 0x81), (3, 0x801)][usize::from(tile_version)];
        assert_eq!((edge.mask_rotation, edge.groups), flags);
        assert_eq!(edge.diffuse.is_some(), version > 2);
        assert_eq!(edge.mask.is_some(), version > 2 && tile_version >= 2);
        assert_eq!(set.maps.iter().flatten().count(), if version == 4 { 2 } else { 0 });
        assert!(bank.missing.is_empty(), "{:?}", bank.missing);
    }
}

#[test]
fn images_load_once_for_each_use_at_its_size() {
    let bank = open(&with_images(), bank(NEWEST, &["small.tga", "small.tga", r"x\SMALL.png", "", ""]));
    let [small, big, edge, bare] = [0, 1, 2, 4].map(|tile| *bank.tile(tile).unwrap());
    assert_eq!((bank.textures.len(), edge.diffuse, bare.diffuse), (3, small.diffuse, None));
    assert_eq!(
        [small.diffuse, big.diffuse, edge.mask].map(|one| picture(&bank, one).width()),
        [128, 256, 128]
    );
    assert_eq!(picture(&bank, big.diffuse)[(255, 255)].0, [10, 10, 10, 255]);
    assert_eq!([0, 127].map(|y| picture(&bank, edge.mask)[(5, y)][3]), [200, 0]);
    let map = bank.sets[0].maps[1].as_ref().unwrap();
    assert_eq!((&map[0][..4], map[31][0]), (&[-127, -127, 0, 127][..], 2));
}

#[test]
fn textures_are_found_under_the_bank_and_nowhere_else() {
    let (folder, outside) = (with_images(), Folder::new());
    let elsewhere = outside.write("secret.png", plain([9; 3]));
    let cases = [
        (r"W:\Art\ROCK\Face.TGA", "tiles/rock/face.png"),
        (r"W:\Art\ice\face.tga", "Ice/FACE.PNG"),
        (r"desert\sand\dune.png", "desert/sand/dune.png"),
        (r"beach\sand\dune.png", "beach/sand/dune.png"),
        ("leaf.tga", "leaf_sp.png"),
        ("bark.tga", "deep/down/bark.png"),
        ("moss_wi.png", "moss_wi.png"),
    ];
    for decoy in ["face.tga", "leaf_wi.png", "bark_sp.png", "moss.png", "1/2/3/4/5/6/7/far.png"] {
        folder.write(decoy, plain([255; 3]));
    }
    folder.write("torn.png", &plain([0; 3])[..40]);
    (0..).zip(cases).for_each(|(grey, (_, file))| _ = folder.write(file, plain([grey; 3])));
    let lost = [elsewhere.to_str().unwrap(), "far.png", r"again\FAR.png", "torn.tga"];
    let bank = open(&folder, bank(NEWEST, &[&NAMES[..], &cases.map(|(stored, _)| stored), &lost].concat()));
    let grey = |tile| Some(bank.textures[bank.tile(tile)?.diffuse?].picture.as_ref()?[(0, 0)][0]);
    assert_eq!((5..16).map(grey).collect::<Vec<_>>(), (0..7).map(Some).chain([None; 4]).collect::<Vec<_>>());
    assert_eq!(
        (&bank.missing[..2], bank.missing.len()),
        (&["secret.png", "far.png"].map(String::from)[..], 3)
    );
    assert_says(&bank.missing[2], "torn.png (it is damaged");
}

#[test]
fn dds_of_each_kind_decodes() {
    // Red and blue, with blue in the top row's second pixel only.
    let colors = [0x00, 0xf8, 0x1f, 0x00, 0b0100, 0, 0, 0];
    let first_two = |bytes: Vec<u8>| decode(&bytes).unwrap().as_raw()[..8].to_vec();
    assert_eq!(first_two(dds(4, 4, dxt(b"DXT1"), &colors)), [255, 0, 0, 255, 0, 0, 255, 255]);
    let explicit = [[0x5a, 0, 0, 0, 0, 0, 0, 0], colors].concat();
    assert_eq!(first_two(dds(4, 4, dxt(b"DXT3"), &explicit)), [255, 0, 0, 0xaa, 0, 0, 255, 0x55]);
    let graded = [[200, 40, 0b001_000, 0, 0, 0, 0, 0], colors].concat();
    assert_eq!(first_two(dds(4, 4, dxt(b"DXT5"), &graded)), [255, 0, 0, 200, 0, 0, 255, 40]);
    let bgra = [0x41, 0, 32, 0xff_0000, 0xff00, 0xff, 0xff00_0000];
    assert_eq!(first_two(dds(2, 1, bgra, &[1, 2, 3, 4, 5, 6, 7, 8])), [3, 2, 1, 4, 7, 6, 5, 8]);
    let packed = [0x40, 0, 16, 0xf800, 0x7e0, 0x1f, 0];
    assert_eq!(first_two(dds(2, 1, packed, &[0xe0, 7, 0x10, 0])), [0, 255, 0, 255, 0, 0, 132, 255]);
    assert_eq!(first_two(dds(2, 1, [0x2_0000, 0, 8, 255, 0, 0, 0], &[7, 9])), [7, 7, 7, 255, 9, 9, 9, 255]);
    let green = [0xe0, 7, 0, 0, 0, 0, 0, 0];
    let odd = decode(&dds(5, 6, dxt(b"DXT1"), &[colors, colors, colors, green].concat())).unwrap();
    assert_eq!(
        (odd.dimensions(), odd[(4, 5)].0, odd[(1, 4)].0),
        ((5, 6), [0, 255, 0, 255], [0, 0, 255, 255])
    );
    assert_says(decode(&dds(4, 4, dxt(b"DX10"), &graded)).unwrap_err(), "'DX10'");
    assert_says(decode(&dds(1 << 31, 1 << 31, dxt(b"DXT1"), &colors)).unwrap_err(), "8192 x 8192");
    assert_says(decode(&dds(8192, 8192, bgra, &colors)).unwrap_err(), "cut off");
}

#[test]
fn a_file_cut_off_anywhere_is_refused() {
    let whole = bank(NEWEST, &NAMES);
    for length in 1..whole.len() {
        assert_says(formats::bank::read(&whole[..length]).unwrap_err(), "at byte");
    }
    assert_says(formats::bank::read(&whole[..whole.len() - 1]).unwrap_err(), "in tile 4");
    assert_says(formats::bank::read(&[&whole[..], &[0]].concat()).unwrap_err(), "follow the end");
    assert_says(formats::bank::read(b"\x05ZONE").unwrap_err(), "not a NeL bank");
    assert_says(formats::bank::read(&bank([5, 5, 4], &NAMES)).unwrap_err(), "version 5");
    for whole in [dds(8, 4, dxt(b"DXT5"), &[1; 32]), tga(4, |x, _| x)] {
        assert!((0..whole.len()).all(|length| decode(&whole[..length]).is_err()));
    }
}

#[test]
fn counts_that_lie_are_refused() {
    let with_counts = |counts: &[u32]| [&b"\x04\0\0\0BANK\x02"[..], &words(counts)].concat();
    for (counts, cause) in [
        (&[u32::MAX][..], "4294967295 lands"),
        (&[0, 1025], "1025 sets, and a bank has at most 1024"),
        (&[0, 1024], "(in set 0, at byte 17)"),
        (&[0, 0, 65_536], "at most 65535"),
        (&[0, 0, 65_535], "cut off"),
    ] {
        assert_says(formats::bank::read(&with_counts(counts)).unwrap_err(), cause);
    }
}

#[test]
fn mutated_files_are_refused_or_make_sense() {
    let (mut random, folder, mut opened) = (fastrand::Rng::with_seed(1), with_images(), 0);
    let mut mutated = |mut bytes: Vec<u8>| {
        for _ in 0..random.usize(1..4) {
            // The middle of a bank is only borders.
            let (near_end, length) = (random.usize(..bytes.len().min(500)), bytes.len());
            bytes[if random.bool() { near_end } else { length - 1 - near_end }] =
                random.u8(..) >> random.u8(..8);
        }
        bytes
    };
    for _ in 0..300 {
        let Ok(bank) = open_bank(&folder.write("a.bank", mutated(bank(NEWEST, &NAMES))), &[]) else {
            continue;
        };
        opened += 1;
        assert_tiles_know_their_set(&bank, 0);
        let mut used = bank.tiles.iter().flatten().flat_map(|tile| [tile.diffuse, tile.mask]).flatten();
        assert!(used.all(|texture| bank.textures[texture].picture.is_some() || !bank.missing.is_empty()));
    }
    assert!((30..270).contains(&opened), "{opened}");
    let bgr = [0x40, 0, 24, 0xff_0000, 0xff00, 0xff, 0];
    for whole in
        [dds(8, 4, dxt(b"DXT5"), &[1; 32]), dds(2, 2, bgr, &[1; 12]), tga(4, |x, _| x), plain([1; 3])]
    {
        assert!(
            (0..1000).filter_map(|_| decode(&mutated(whole.clone())).ok()).all(|picture| !picture.is_empty())
        );
    }
}
