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
