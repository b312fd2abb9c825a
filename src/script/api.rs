//! What scripts can call, read from the annotations that Lua editors read. The reference, the console's
//! completion and the hints for misspelt methods all come from here.

use std::sync::LazyLock;

use super::sources;

pub struct ApiFile {
    /// Inside the `lua` folder, without the extension: "types/terrain" or "drumlin/vec3".
    pub name: String,
    pub doc: String,
    pub items: Vec<ApiItem>,
}

#[derive(Default)]
pub struct ApiItem {
    /// Such as "Terrain:pick", "bulk.add", "refuse" or "Hit".
    pub name: String,
    /// What follows the name: parameters and results, or a type.
    pub signature: String,
    pub doc: String,
    /// On single parameters and results, or the fields of a class.
    pub notes: Vec<String>,
    pub is_type: bool,
}

pub static API: LazyLock<Vec<ApiFile>> = LazyLock::new(|| {
    let root = sources::built_in("lua");
    let file = |path: std::path::PathBuf| {
        let name = path.strip_prefix(&root).ok()?.with_extension("").to_str()?.replace('\\', "/");
        Some(read(name, &sources::read(&path).ok()?))
    };
    let mut files: Vec<ApiFile> = sources::walk(&root).into_iter().filter_map(file).collect();
    files.retain(|file| file.name.contains('/') && !["types/luau", "types/native"].contains(&&*file.name));
    files.sort_by_key(|file| (!file.name.starts_with("types"), file.name.clone()));
    files
});

/// The methods of one class, or of all, by their own names.
pub fn methods(class: Option<&str>) -> impl Iterator<Item = (&'static str, &'static ApiItem)> {
    API.iter().flat_map(|file| &file.items).filter_map(move |item| {
        let (owner, name) = item.name.split_once(':')?;
        class.is_none_or(|class| class == owner).then_some((name, item))
    })
}

fn read(name: String, source: &str) -> ApiFile {
    let (mut file, mut comment) = (ApiFile { name, doc: String::new(), items: Vec::new() }, Vec::new());
    let mut is_head = true;
    for line in source.lines().chain([""]) {
        if let Some(text) = line.strip_prefix("---") {
            comment.push(text.trim());
            continue;
        }
        let comment = std::mem::take(&mut comment);
        let words: Vec<&str> = comment.iter().copied().filter(|line| !line.starts_with('@')).collect();
        let tagged = |tag| comment.iter().filter_map(move |line| line.strip_prefix(tag)?.strip_prefix(' '));
        let mut doc = words.join(" ");
        if std::mem::take(&mut is_head) {
            file.doc = std::mem::take(&mut doc);
        }
        for alias in tagged("@alias") {
            let (name, rest) = alias.split_once(' ').unwrap_or_default();
            let (kind, note) = split_type(rest);
            let doc = format!("{} {note}", std::mem::take(&mut doc)).trim().to_owned();
            let signature = format!(" = {kind}");
            file.items.push(ApiItem {
                name: name.to_owned(),
                signature,
                doc,
                is_type: true,
                notes: Vec::new(),
            });
        }
        if let Some(class) = tagged("@class").next() {
            let fields = tagged("@field").filter(|field| !field.starts_with("private "));
            let note = |field: &str| {
                let (name, rest) = field.split_once(' ').unwrap_or_default();
                let (kind, note) = split_type(rest);
                format!("`{name}: {kind}` {note}").trim().to_owned()
            };
            let notes: Vec<String> = fields.map(note).collect();
            let name = class.split(':').next().unwrap_or_default();
            if !notes.is_empty() {
                let signature = class[name.len()..].to_owned();
                file.items.push(ApiItem { name: name.to_owned(), signature, doc, notes, is_type: true });
            }
        } else if let Some((name, _)) = line.strip_prefix("function ").and_then(|rest| rest.split_once('(')) {
            if !name.contains(".__") && !comment.contains(&"@private") {
                file.items.push(function(name, doc, tagged("@param"), tagged("@return")));
            }
        } else if let Some((name, _)) = line.split_once(" =").filter(|_| {
            line.starts_with(char::is_alphabetic)
                && !line.starts_with("local")
                && !line.contains(".__")
                && (!doc.is_empty() || line.contains("_param ="))
        }) {
            let signature = tagged("@type").map(|kind| format!(": {kind}")).collect();
            file.items.push(ApiItem { name: name.to_owned(), signature, doc, ..ApiItem::default() });
        }
    }
    file
}

fn function<'a>(
    name: &str,
    doc: String,
    params: impl Iterator<Item = &'a str>,
    results: impl Iterator<Item = &'a str>,
) -> ApiItem {
    let (mut notes, mut typed) = (Vec::new(), Vec::new());
    for param in params {
        let (name, rest) = param.split_once(' ').unwrap_or_default();
        let (kind, note) = split_type(rest);
        typed.push(format!("{name}: {kind}"));
        notes.extend((!note.is_empty()).then(|| format!("`{}` {note}", name.trim_end_matches('?'))));
    }
    let mut typed_results = Vec::new();
    for mut rest in results {
        // One line can hold several, each a type and a name, and then words on the last.
        loop {
            let (kind, after) = split_type(rest);
            let (name, words) = after.split_once(' ').unwrap_or((after, ""));
            let (plain, goes_on) = (name.trim_end_matches(','), name.ends_with(','));
            typed_results.push(if plain.is_empty() { kind.to_owned() } else { format!("{plain}: {kind}") });
            if !goes_on {
                break notes.extend((!words.is_empty()).then(|| format!("`{plain}` {words}")));
            }
            rest = words;
        }
    }
    let results = typed_results;
    let arrow = if results.is_empty() { "" } else { " -> " };
    let signature = format!("({}){arrow}{}", typed.join(", "), results.join(", "));
    ApiItem { name: name.to_owned(), signature, doc, notes, is_type: false }
}

/// A type, and the words after it. Inside brackets, and after a colon or a comma, a type goes on.
fn split_type(text: &str) -> (&str, &str) {
    let (mut depth, mut before) = (0, ' ');
    for (at, letter) in text.char_indices() {
        match letter {
            '(' | '{' | '<' | '[' => depth += 1,
            ')' | '}' | '>' | ']' => depth -= 1,
            ' ' if depth == 0 && !matches!(before, ':' | ',') => return (&text[..at], &text[at + 1..]),
            _ => {}
        }
        before = letter;
    }
    (text, "")
}
