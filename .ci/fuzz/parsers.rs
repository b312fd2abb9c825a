//! Fuzzes the reader of the extension that `DRUMLIN_FORMAT` names.
#![no_main]

#[path = "../../gates/rust/breaking/parsers.rs"]
mod parsers;

static EXTENSION: std::sync::LazyLock<String> =
    std::sync::LazyLock::new(|| std::env::var("DRUMLIN_FORMAT").expect("DRUMLIN_FORMAT names an extension"));

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    parsers::accepts(&EXTENSION, bytes);
});
