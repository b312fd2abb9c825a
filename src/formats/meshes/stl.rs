//! STL, in binary or in ASCII. Normals are not read: the winding says which side is the front.

use glam::{DVec3, Vec3};

use super::{FormatError, Triangle, check_count, is_sound, lines, number};
use crate::{refuse, text};

const HEADER: usize = 84;
const RECORD: usize = 50;

pub fn read(bytes: &[u8]) -> Result<Vec<Triangle>, FormatError> {
    let count =
        bytes.get(80..).and_then(<[u8]>::first_chunk).map(|count| u32::from_le_bytes(*count) as usize);
    // Many binary files start with "solid" too, so only the length tells.
    if count.is_some_and(|count| bytes.len() == HEADER + RECORD * count) {
        return binary(&bytes[HEADER..]);
    }
    let text = crate::formats::text(bytes);
    let starts_as_text = text.trim_start().get(..5).is_some_and(|word| word.eq_ignore_ascii_case("solid"));
    match (count, bytes.len().saturating_sub(HEADER) / RECORD) {
        _ if starts_as_text && !text.chars().take(HEADER + RECORD).any(|letter| letter == '\0') => {
            ascii(&text)
        }
        (None, _) => refuse!(
            "the file is cut off at byte {}, within the header of a binary STL; nor does it start with 'solid'",
            bytes.len()
        ),
        (Some(count), whole) if whole < count => refuse!(
            "the file is cut off at byte {}, in triangle {} of {count}; or it is no STL",
            bytes.len(),
            whole + 1
        ),
        // Some programs pad the file, or end it with a line break.
        (Some(count), _)
            if bytes[HEADER + RECORD * count..].iter().all(|byte| b"\0\r\n \x1a".contains(byte)) =>
        {
            binary(&bytes[HEADER..][..RECORD * count])
        }
        (Some(count), _) => refuse!(
            "its header promises {}, but the file goes on past them, from byte {}",
            text::count(count, "triangle"),
            HEADER + RECORD * count
        ),
    }
}

fn binary(records: &[u8]) -> Result<Vec<Triangle>, FormatError> {
    check_count(records.len() / RECORD)?;
    let triangle = |(index, record): (usize, &[u8])| {
        let value = |at: usize| f32::from_le_bytes([0, 1, 2, 3].map(|byte| record[4 * at + byte]));
        let corners = [3, 6, 9].map(|at| Vec3::new(value(at), value(at + 1), value(at + 2)).as_dvec3());
        if !corners.into_iter().all(is_sound) {
            refuse!(
                "triangle {}, at byte {}, has a corner that is not a finite number within 1e12",
                index + 1,
                HEADER + RECORD * index
            );
        }
        Ok(corners)
    };
    records.chunks_exact(RECORD).enumerate().map(triangle).collect()
}

/// It goes by words, since only a name runs to the end of its line.
fn ascii(text: &str) -> Result<Vec<Triangle>, FormatError> {
    let (mut triangles, mut numbers, mut last_line) = (Vec::new(), Vec::new(), 1);
    let (mut is_in_solid, mut is_in_facet, mut wanted, mut is_normal) = (false, false, 0, false);
    for (line, words) in lines(text).filter(|(_, words)| !words.trim().is_empty()) {
        let fail = |cause: String| Err(FormatError(format!("line {line}: {cause}")));
        let mut is_in_name = false;
        last_line = line;
        for word in words
            .split(|letter: char| letter.is_whitespace() || letter == '\u{feff}')
            .filter(|word| !word.is_empty())
        {
            let is = |keyword: &str| word.eq_ignore_ascii_case(keyword);
            match () {
                // Exporters write "nan" and "-1.#IND" for the normal of a sliver.
                _ if wanted > 0 && is_normal => wanted -= 1,
                _ if wanted > 0 => match number(word) {
                    Ok(value) => (wanted, ()) = (wanted - 1, numbers.push(value)),
                    Err(cause) => return fail(cause),
                },
                _ if is_in_name
                    && !(is_in_solid && is("facet") && words.to_lowercase().contains("vertex")) => {}
                _ if is("solid") && !is_in_facet => (is_in_solid, is_in_name) = (true, true),
                _ if is("endsolid") && !is_in_facet => (is_in_solid, is_in_name) = (false, true),
                _ if is("facet") && is_in_solid && !is_in_facet => (is_in_facet, is_in_name) = (true, false),
                _ if is_in_facet && (is("normal") || is("vertex")) => (wanted, is_normal) = (3, is("normal")),
                _ if is_in_facet && (is("outer") || is("loop") || is("endloop")) => {}
                _ if is_in_facet && is("endfacet") => {
                    let &[a, b, c] = numbers.as_chunks().0 else {
                        return fail(format!(
                            "a facet has 3 corners, but this one has {}",
                            numbers.len() / 3
                        ));
                    };
                    triangles.push([a, b, c].map(DVec3::from));
                    check_count(triangles.len())?;
                    (is_in_facet, ()) = (false, numbers.clear());
                }
                _ if word == "\x1a" => {}
                _ if text.trim_end().ends_with(word) && lines(text.trim_end()).count() == line => break,
                _ => return fail(format!("{} does not belong here", text::quoted(word))),
            }
        }
    }
    if is_in_solid {
        refuse!(
            "the file is cut off at line {last_line}, after {}: it has no 'endsolid'",
            text::count(triangles.len(), "triangle")
        );
    }
    Ok(triangles)
}
