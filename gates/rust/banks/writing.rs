//! Writing NeL banks, and `drumlin bank`.

use std::collections::HashSet;

use drumlin::bank::{Picture, built_in, from_materials};
use drumlin::files::{bank_files, open_bank, store};
use image::Rgba;
use serde_json::{Value, json};

use super::assert_same;
use super::fixtures::plain;
use crate::support::{Folder, assert_says};

#[test]
fn the_built_in_bank_reads_back_equal() {
    let folder = Folder::new();
    folder.succeed("bank -o out/a.bank");
    assert!(folder.read("out/a.bank").starts_with(b"\x04\0\0\0BANK\x04"));
    assert_same(built_in(), &open_bank(&folder.path("out/a.bank"), &[]).unwrap());
    folder.succeed("op grid -o flat.drum");
    folder.succeed("convert flat.drum -o other/a.bank");
    assert_eq!(folder.read("other/a.bank"), folder.read("out/a.bank"));
}

#[test]
fn any_set_names_give_safe_and_distinct_files() {
    let names = ["Moss", "moss", "../up", r"C:\a|b?", "", "草", "岩", &"long".repeat(99)];
    let material =
        |(grey, name): (u8, &str)| (name.to_owned(), Some(Picture::from_pixel(1, 1, Rgba([grey; 4]))));
    let (folder, mut bank) = (Folder::new(), from_materials((0..).zip(names).map(material).collect()));
    bank.textures[0].name = "NUL.tga".to_owned();
    bank.tiles.push(None);
    let files = bank_files(&bank, &folder.path("a.bank")).unwrap();
    let mut seen = HashSet::new();
    for (path, _) in files.iter().filter(|(path, _)| *path != folder.path("a.bank")) {
        let name = path.strip_prefix(folder.path("a_tiles")).unwrap().to_str().unwrap().to_lowercase();
        let stem = name.strip_suffix(".png").unwrap();
        assert!(stem.chars().all(|letter| letter.is_ascii_alphanumeric() || letter == '_'), "{name}");
        assert!(stem != "nul" && stem.len() < 100 && seen.insert(name.clone()), "{name}");
    }
    assert_eq!(seen.len(), 12 + 8 * 12 + 15);
    store(&files).unwrap();
    assert_same(&bank, &open_bank(&folder.path("a.bank"), &[]).unwrap());
}

#[test]
fn the_command_lists_sets() {
    let folder = Folder::new();
    assert_says(folder.succeed("bank").out, "  4     8     4           48    15  snow\n");
    folder.write("art/moss.png", plain([1; 3]));
    folder.write("art/torn.png", "");
    let ran = folder.succeed("bank art --json");
    assert_says(ran.err, "lacks 1 texture");
    let listed: Value = serde_json::from_str(&ran.out).unwrap();
    let moss = json!({ "number": 0, "name": "moss", "small": 8, "big": 4, "transitions": 48, "maps": 15 });
    assert_eq!((&listed["sets"][0], &listed["tiles"]), (&moss, &json!(120)));
    folder.fail("bank art -o a.bank", 1, "lacks 1 texture: torn.png");
    folder.fail("bank nowhere.bank", 1, "nowhere.bank");
    folder.fail("bank -o a.zone", 2, ".bank");
    assert!(!folder.path("a.bank").exists() && !folder.path("a_tiles").exists());
}

#[test]
fn a_bank_is_never_written_over_what_it_is_read_from() {
    let folder = Folder::new();
    folder.write("art/moss.png", plain([1; 3]));
    folder.fail("bank art -o art/a.bank", 1, "the folder that the bank is made from");
    folder.succeed("bank art -o a.bank");
    folder.succeed("bank art -o a.bank");
    folder.fail("bank a.bank -o ./a.bank", 1, "is read from a.bank");
    folder.fail("bank . -o a.bank", 1, "is read from a.bank");
    folder.succeed("op grid -o flat.drum");
    folder.fail("convert flat.drum --bank a.bank -o a.bank", 1, "is read from a.bank");
    std::fs::rename(folder.path("a.bank"), folder.path("b.bank")).unwrap();
    folder.fail("bank b.bank -o a.bank", 1, ".png; write to another name");
    folder.succeed("bank b.bank -o c.bank");
}
