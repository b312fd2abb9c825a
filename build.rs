//! The binary embeds these folders, and `include_dir` does not tell Cargo so.

fn main() {
    for folder in ["ops", "lua", "assets"] {
        println!("cargo::rerun-if-changed={folder}");
    }
}
