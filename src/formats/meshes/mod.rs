//! Reads the triangles of reference meshes, in the file's own axes and units.

mod gltf;
mod obj;
mod stl;

pub use self::gltf::{Source, source};
use glam::DVec3;

use super::FormatError;
use crate::refuse;

pub const EXTENSIONS: [&str; 4] = ["stl", "obj", "glb", "gltf"];
pub const MAX_TRIANGLES: usize = 10_000_000;
/// Far beyond any world, and far from where products of coordinates overflow.
const MAX_COORDINATE: f64 = 1e12;

pub type Triangle = [DVec3; 3];
/// Reads a file that another names, by its path from that one.
pub type Beside<'a> = &'a dyn Fn(&str) -> Result<Vec<u8>, FormatError>;

pub fn read(bytes: &[u8], extension: &str, beside: Beside) -> Result<Vec<Triangle>, FormatError> {
    if bytes.is_empty() {
        refuse!("the file is empty: it ends at byte 0");
    }
    let triangles = match extension.to_lowercase().as_str() {
        "stl" => stl::read(bytes)?,
        "obj" => obj::read(bytes)?,
        "glb" | "gltf" => gltf::read(bytes, beside)?,
        _ => refuse!("a mesh is an .stl, .obj, .glb or .gltf"),
    };
    if triangles.is_empty() {
        refuse!("it holds no triangles");
    }
    Ok(triangles)
}

fn check_count(triangles: usize) -> Result<(), FormatError> {
    if triangles > MAX_TRIANGLES {
        refuse!("it has over {} million triangles, which is the limit", MAX_TRIANGLES / 1_000_000);
    }
    Ok(())
}

fn is_sound(point: DVec3) -> bool {
    point.abs().cmple(DVec3::splat(MAX_COORDINATE)).all()
}

/// One coordinate of a text file.
fn number(word: &str) -> Result<f64, String> {
    match word.parse::<f64>() {
        Ok(number) if number.abs() <= MAX_COORDINATE => Ok(number),
        Ok(_) => Err(format!("{} is not a finite number within 1e12", crate::text::quoted(word))),
        Err(_) if word.replace(',', ".").parse::<f64>().is_ok() => {
            Err(format!("{} has a decimal comma, where this format needs a point", crate::text::quoted(word)))
        }
        Err(_) => Err(format!("expected a number, but found {}", crate::text::quoted(word))),
    }
}

/// With their numbers. They may end in any of the three ways.
fn lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    (1..).zip(text.lines().flat_map(|line| line.split('\r')))
}
