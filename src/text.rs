//! Small pieces of the wording of messages.

/// "1 patch", "2 patches".
pub fn count(number: usize, noun: &str) -> String {
    match (number, noun) {
        (1, _) => format!("1 {noun}"),
        (_, "patch") => format!("{number} patches"),
        (_, "vertex") => format!("{number} vertices"),
        _ => format!("{number} {noun}s"),
    }
}

/// "a, b and c", cut short if there are many.
pub fn list<S: AsRef<str>>(items: impl IntoIterator<Item = S>) -> String {
    const MOST: usize = 20;
    let mut items: Vec<String> = items.into_iter().map(|item| item.as_ref().to_owned()).collect();
    if items.len() > MOST {
        let more = items.split_off(MOST - 1).len();
        items.push(format!("{more} more"));
    }
    match items.split_last() {
        Some((last, rest)) if !rest.is_empty() => format!("{} and {last}", rest.join(", ")),
        _ => items.pop().unwrap_or_else(|| "none".to_owned()),
    }
}

/// " (did you mean 'x'?)" if one of `known` is close to `wrong`, else nothing.
pub fn suggestion<S: AsRef<str>>(wrong: &str, known: impl IntoIterator<Item = S>) -> String {
    let scored = known.into_iter().map(|name| {
        (
            strsim::damerau_levenshtein(&wrong.to_lowercase(), &name.as_ref().to_lowercase()),
            name.as_ref().to_owned(),
        )
    });
    match scored.min() {
        Some((distance, name)) if distance <= wrong.len().div_ceil(3) => format!(" (did you mean '{name}'?)"),
        _ => String::new(),
    }
}

/// The start of a piece of the user's text, quoted, with control characters made visible.
pub fn quoted(text: &str) -> String {
    const MOST: usize = 40;
    let start: String = text.chars().take(MOST).collect();
    let more = if start.len() < text.len() { "..." } else { "" };
    format!("'{}{more}'", start.escape_debug())
}

/// "no_smooth" as "No smooth".
pub fn title(name: &str) -> String {
    if let Some(short) =
        ["AO", "DFS", "GPU", "glTF"].into_iter().find(|short| short.eq_ignore_ascii_case(name))
    {
        return short.to_owned();
    }
    let mut letters = name.chars().map(|letter| if letter == '_' { ' ' } else { letter });
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}

/// A name as one part of a path, on any system.
pub fn file_name(name: &str) -> String {
    let safe = name.replace(|c: char| c.is_control() || r#"/\:*?"<>|"#.contains(c), "_");
    let dots = safe.len() - safe.trim_start_matches('.').len();
    // Windows takes these for devices, whatever extension follows.
    let word = safe.split('.').next().unwrap_or_default().trim_end_matches(|c: char| c.is_ascii_digit());
    let is_device =
        ["con", "prn", "aux", "nul", "com", "lpt"].iter().any(|known| word.eq_ignore_ascii_case(known));
    "_".repeat(dots + usize::from(is_device || safe.is_empty())) + &safe[dots..]
}

/// `wanted`, with a number after it if it is taken.
pub fn free_name(wanted: &str, separator: &str, is_taken: impl Fn(&str) -> bool) -> String {
    let mut names =
        std::iter::once(wanted.to_owned()).chain((2..).map(|number| format!("{wanted}{separator}{number}")));
    names.find(|name| !is_taken(name)).expect("the list of names is endless")
}

/// Exactly `N` numbers with commas between them.
pub fn numbers<const N: usize>(text: &str) -> Option<[f64; N]> {
    text.split(',').map(|part| part.trim().parse().ok()).collect::<Option<Vec<f64>>>()?.try_into().ok()
}

/// Declares a field-less enum whose variants have names that users type.
#[macro_export]
macro_rules! named_enum {
    ($(#[$meta:meta])* $name:ident { $($(#[$variant_meta:meta])* $variant:ident = $text:literal),+ $(,)? }) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub enum $name { $($(#[$variant_meta])* $variant),+ }

        impl $name {
            pub const ALL: &[Self] = &[$(Self::$variant),+];

            pub fn name(self) -> &'static str {
                match self { $(Self::$variant => $text),+ }
            }
        }

        impl std::fmt::Display for $name {
            fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
                out.write_str(self.name())
            }
        }

        impl std::str::FromStr for $name {
            type Err = String;

            fn from_str(text: &str) -> Result<Self, String> {
                Self::ALL.iter().copied().find(|known| known.name() == text).ok_or_else(|| {
                    let (names, quoted) = ([$($text),+], $crate::text::quoted(text));
                    format!("{quoted} is not one of {}{}", names.join(", "), $crate::text::suggestion(text, names))
                })
            }
        }
    };
}
