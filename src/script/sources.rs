//! Where Lua files come from: the binary, the checkout under `cargo run`, and the user's folders.

use std::hash::{DefaultHasher, Hasher};
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use include_dir::{Dir, include_dir};

static EMBEDDED: [(&str, Dir); 3] = [
    ("ops", include_dir!("$CARGO_MANIFEST_DIR/ops")),
    ("lua", include_dir!("$CARGO_MANIFEST_DIR/lua")),
    ("assets", include_dir!("$CARGO_MANIFEST_DIR/assets")),
];

/// Stands for the embedded files in paths and messages.
const EMBEDDED_ROOT: &str = "<built-in>";
const MAX_SCRIPT_BYTES: u64 = 64 << 20;
const EXTENSIONS: [&str; 2] = ["lua", "luau"];
/// Subfolders of an ops folder that hold no ops.
pub const MODULES: &str = "lib";
pub const GATES: &str = "gates";
pub const PRESETS: &str = "presets";
/// Among the built-in ops only. It is there to be copied and built.
const PLUGIN_EXAMPLE: &str = "native";

/// Cargo sets this variable for what it runs, so built-in ops reload while they are worked on.
static ROOT: LazyLock<&Path> = LazyLock::new(|| {
    let checkout = env!("CARGO_MANIFEST_DIR");
    let under_cargo = std::env::var_os("CARGO_MANIFEST_DIR").is_some_and(|folder| folder == checkout);
    Path::new(if under_cargo { checkout } else { EMBEDDED_ROOT })
});

/// A file or folder that comes with Drumlin, such as "ops" or "assets/demo.lua".
pub fn built_in(path: &str) -> PathBuf {
    ROOT.join(path)
}

pub fn is_library(path: &Path) -> bool {
    path.strip_prefix(*ROOT).is_ok_and(|inside| inside.starts_with("lua"))
}

/// Its path among the files that come with Drumlin, if it is one of them.
pub fn inside_built_in(path: &Path) -> Option<&Path> {
    path.strip_prefix(*ROOT).ok().filter(|inside| EMBEDDED.iter().any(|(name, _)| inside.starts_with(name)))
}

pub fn is_lua(path: &Path) -> bool {
    path.extension()
        .is_some_and(|extension| EXTENSIONS.iter().any(|known| extension.eq_ignore_ascii_case(known)))
}

pub fn is_plugin(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension == std::env::consts::DLL_EXTENSION)
}

/// Tells one version of a file from another, within one process.
pub(super) fn fingerprint(contents: impl AsRef<[u8]>) -> u64 {
    let mut hasher = DefaultHasher::new();
    hasher.write(contents.as_ref());
    hasher.finish()
}

pub fn is_embedded(path: &Path) -> bool {
    path.starts_with(EMBEDDED_ROOT)
}

fn embedded(path: &Path) -> Option<(&'static Dir<'static>, &Path)> {
    let inside = path.strip_prefix(EMBEDDED_ROOT).ok()?;
    EMBEDDED.iter().find_map(|(name, folder)| Some((folder, inside.strip_prefix(name).ok()?)))
}

pub fn read(path: &Path) -> std::io::Result<String> {
    let bytes = match embedded(path) {
        Some((folder, inside)) => {
            folder.get_file(inside).ok_or(std::io::ErrorKind::NotFound)?.contents().to_vec()
        }
        None if path.metadata()?.len() > MAX_SCRIPT_BYTES => {
            return Err(std::io::Error::other(format!(
                "a script holds at most {} MB",
                MAX_SCRIPT_BYTES >> 20
            )));
        }
        None => std::fs::read(path)?,
    };
    let text = crate::formats::text(&bytes).into_owned();
    // Luau would take it for the end, and run only what comes before.
    match text.split_once('\0') {
        Some((before, _)) => Err(std::io::Error::other(format!(
            "line {} holds a zero byte, so the file is damaged or is not text",
            before.split('\n').count()
        ))),
        None => Ok(text),
    }
}

pub fn exists(path: &Path) -> bool {
    embedded(path).map_or_else(|| path.is_file(), |(folder, inside)| folder.contains(inside))
}

/// The file that a module's path without its extension stands for.
pub fn find_module(stem: &Path) -> Option<PathBuf> {
    EXTENSIONS.iter().map(|extension| stem.with_added_extension(extension)).find(|path| exists(path))
}

/// A folder and all inside it that is not hidden, in order of name.
pub fn walk(folder: &Path) -> Vec<PathBuf> {
    if let Some((embedded, _)) = embedded(folder) {
        let (mut files, mut waiting) = (Vec::new(), vec![embedded]);
        while let Some(next) = waiting.pop() {
            files.extend(next.files().map(|file| folder.join(file.path())));
            waiting.extend(next.dirs());
        }
        return crate::terrain::sorted(files);
    }
    let is_visible = |entry: &walkdir::DirEntry| {
        entry.depth() == 0 || !entry.file_name().as_encoded_bytes().starts_with(b".")
    };
    let entries =
        walkdir::WalkDir::new(folder).follow_links(true).max_depth(8).sort_by_file_name().into_iter();
    entries.filter_entry(is_visible).flatten().map(walkdir::DirEntry::into_path).collect()
}

/// Not a module, a gate, the example of a plugin, or a copy that an editor or a sync tool left
/// beside a file.
pub fn is_op_file(folder: &Path, path: &Path) -> bool {
    let plain_name =
        path.file_stem().and_then(|stem| stem.to_str()).is_some_and(|stem| !stem.contains(['.', '~', '#']));
    let among_ops = path
        .strip_prefix(folder)
        .is_ok_and(|inside| !inside.iter().any(|part| part == MODULES || part == GATES || part == PRESETS));
    let is_example = folder == built_in("ops") && path.starts_with(folder.join(PLUGIN_EXAMPLE));
    is_lua(path) && plain_name && among_ops && !is_example
}

pub fn op_files(folder: &Path) -> Vec<PathBuf> {
    walk(folder).into_iter().filter(|path| is_op_file(folder, path) && exists(path)).collect()
}
