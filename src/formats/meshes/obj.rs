//! Wavefront OBJ: its points and its faces. All else in it is passed over.

use glam::DVec3;

use super::{FormatError, Triangle, check_count, lines, number};
use crate::mesh::triangulated;
use crate::text;

pub fn read(bytes: &[u8]) -> Result<Vec<Triangle>, FormatError> {
    let (text, mut points, mut faces) = (crate::formats::text(bytes), Vec::new(), Vec::new());
    let (mut corners, mut carried) = (Vec::new(), String::new());
    for (line, statement) in lines(&text) {
        let fail = |cause: String| FormatError(format!("line {line}: {cause}"));
        let statement = statement.split('#').next().unwrap_or_default().trim_end();
        let is_ours = !carried.is_empty() || matches!(statement.split_whitespace().next(), Some("v" | "f"));
        if let Some(start) = statement.strip_suffix('\\').filter(|_| is_ours) {
            carried.extend([start, " "]);
            continue;
        }
        let start = std::mem::take(&mut carried);
        let mut words = start.split_whitespace().chain(statement.split_whitespace());
        match words.next() {
            Some("v") => {
                let mut next = || {
                    words
                        .next()
                        .map_or(
                            Err("a point needs three numbers; the file may be cut off".to_owned()),
                            number,
                        )
                        .map_err(fail)
                };
                points.push(DVec3::new(next()?, next()?, next()?));
            }
            Some("f") => {
                let first = corners.len();
                for word in words {
                    let given = word
                        .split('/')
                        .next()
                        .and_then(|index| index.parse::<i64>().ok())
                        .filter(|&index| index != 0);
                    let given = given.ok_or_else(|| {
                        fail(format!("{} is not the number of a point", text::quoted(word)))
                    })?;
                    corners.push(if given < 0 { points.len() as i64 + given + 1 } else { given });
                }
                if corners.len() - first < 3 {
                    return Err(fail("a face needs three corners; the file may be cut off".to_owned()));
                }
                faces.push((line, first..corners.len()));
                check_count(corners.len() - 2 * faces.len())?;
            }
            _ => {}
        }
    }
    // A face may name a point that comes after it.
    let mut triangles = Vec::new();
    for (line, own) in faces {
        let point = |&number: &i64| {
            let found = usize::try_from(number - 1).ok().and_then(|index| points.get(index).copied());
            found.ok_or_else(|| {
                FormatError(format!("line {line}: there is no point {number}; the file has {}", points.len()))
            })
        };
        let face: Vec<DVec3> = corners[own].iter().map(point).collect::<Result<_, _>>()?;
        triangles
            .extend(triangulated(&face).into_iter().map(|three| three.map(|corner| face[corner as usize])));
    }
    Ok(triangles)
}
