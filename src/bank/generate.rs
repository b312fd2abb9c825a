//! Makes a whole bank from one picture for each material.

use std::sync::{Arc, LazyLock};

use super::{Bank, Picture};

pub fn built_in() -> &'static Arc<Bank> {
    static BANK: LazyLock<Arc<Bank>> = LazyLock::new(|| Arc::new(from_materials(Vec::new())));
    &BANK
}

pub fn from_materials(_materials: Vec<(String, Option<Picture>)>) -> Bank {
    Bank::default()
}

/// The middle of a material's picture, at the scale of tiles: its shorter side is to span two.
pub fn shrunk(picture: Picture) -> Picture {
    const SHORT: u32 = 288;
    let (width, height) = picture.dimensions();
    let short = width.min(height);
    let [kept_width, kept_height] = [width, height].map(|side| side.min(2 * short));
    let [new_width, new_height] = [kept_width, kept_height].map(|side| side * SHORT / short);
    if (new_width, new_height) == (width, height) {
        return picture;
    }
    image::DynamicImage::from(picture)
        .crop_imm((width - kept_width) / 2, (height - kept_height) / 2, kept_width, kept_height)
        .resize_exact(new_width, new_height, image::imageops::FilterType::CatmullRom)
        .into_rgba8()
}
