//! What could come next in a line of the console.

use crate::document::View;
use crate::script::api;

pub struct Candidate {
    pub word: String,
    /// A signature or a doc.
    pub hint: String,
}

fn is_in_word(letter: char) -> bool {
    letter.is_alphanumeric() || letter == '_'
}

/// The text before its last word, and that word.
fn split(text: &str) -> (&str, &str) {
    text.split_at(text.trim_end_matches(is_in_word).len())
}

/// The start of a word that ends `line`, and the words that it could become.
pub fn candidates<'a>(line: &'a str, view: &View) -> (&'a str, Vec<Candidate>) {
    let (before, start) = split(line);
    let candidate = |word: &str, hint: String| Candidate { word: word.to_owned(), hint };
    let described = |item: &api::ApiItem| format!("{}  {}", item.signature, item.doc);
    let known = |owner: &str| -> Vec<Candidate> {
        let hint = |word: &str| {
            let name = if owner.is_empty() { word.to_owned() } else { format!("{owner}.{word}") };
            api::API
                .iter()
                .flat_map(|file| &file.items)
                .find(|item| item.name == name)
                .map(described)
                .unwrap_or_default()
        };
        let words = view.words.get(owner).into_iter().flatten().filter(|word| word.starts_with(start));
        words.map(|word| candidate(word, hint(word))).collect()
    };
    let called = before
        .rsplit_once("ops.")
        .filter(|(_, rest)| rest.matches('{').count() == rest.matches('}').count() + 1);
    let called = called.and_then(|(_, rest)| {
        view.ops.iter().find(|op| rest.split(|letter| !is_in_word(letter)).next() == Some(&op.name))
    });
    let mut found = match (before.chars().last(), split(before.trim_end_matches(['.', ':'])).1) {
        _ if line.matches('"').count() % 2 == 1 => Vec::new(),
        (Some('.'), "ops") => view.ops.iter().map(|op| candidate(&op.name, op.doc.clone())).collect(),
        (Some('.'), owner) if !owner.is_empty() => known(owner),
        (Some(':'), owner) => {
            let methods = api::methods(Some("Terrain").filter(|_| owner == "terrain"));
            methods.map(|(name, item)| candidate(name, described(item))).collect()
        }
        _ if let Some(op) = called.filter(|_| before.trim_end().ends_with(['{', ','])) => {
            op.params.iter().map(|param| candidate(&param.name, param.help())).collect()
        }
        _ if start.is_empty() => Vec::new(),
        _ => known(""),
    };
    found.retain(|candidate| candidate.word.starts_with(start));
    found.sort_by(|a, b| a.word.cmp(&b.word));
    found.dedup_by(|a, b| a.word == b.word);
    (start, found)
}

/// As much as all of them begin with.
pub fn shared_start(candidates: &[Candidate]) -> &str {
    let (Some(first), Some(last)) = (candidates.first(), candidates.last()) else { return "" };
    let length = first
        .word
        .chars()
        .zip(last.word.chars())
        .take_while(|(a, b)| a == b)
        .map(|(a, _)| a.len_utf8())
        .sum();
    &first.word[..length]
}
