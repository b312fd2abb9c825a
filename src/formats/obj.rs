//! Wavefront OBJ, Y up, with an object for each mesh.

use std::fmt::Write;

use rayon::prelude::*;

use crate::mesh::{Mesh, y_up};

pub fn write(meshes: &[Mesh]) -> Vec<u8> {
    let mut out = b"# Drumlin terrain: metres, Y up\n".to_vec();
    let (mut points_before, mut corners_before) = (0, 0);
    for mesh in meshes {
        // A space, a hash or a final backslash would end or continue the statement.
        let name = mesh.name.replace(|c: char| c.is_whitespace() || c == '#' || c == '\\', "_");
        out.extend(format!("o {name}\n").bytes());
        append_lines(&mut out, &mesh.points, |line, point| {
            let [x, y, z] = y_up(point.to_array()).map(|value| rounded(value, 1e6));
            writeln!(line, "v {x} {y} {z}")
        });
        append_lines(&mut out, &mesh.corners, |line, corner| {
            let [x, y, z] = y_up(corner.normal.to_array()).map(|value| rounded(value.into(), 1e5));
            writeln!(line, "vn {x} {y} {z}")
        });
        append_lines(&mut out, &mesh.triangles, |line, triangle| {
            let [a, b, c] =
                triangle.map(|corner| points_before + 1 + mesh.corners[corner as usize].point as usize);
            let [an, bn, cn] = triangle.map(|corner| corners_before + 1 + corner as usize);
            writeln!(line, "f {a}//{an} {b}//{bn} {c}//{cn}")
        });
        points_before += mesh.points.len();
        corners_before += mesh.corners.len();
    }
    out
}

fn rounded(value: f64, steps: f64) -> f64 {
    (value * steps).round() / steps + 0.0
}

fn append_lines<T: Sync>(
    out: &mut Vec<u8>,
    items: &[T],
    line: impl Fn(&mut String, &T) -> std::fmt::Result + Sync,
) {
    let block = |items: &[T]| {
        let mut text = String::new();
        items.iter().try_for_each(|item| line(&mut text, item)).expect("a string has room");
        text
    };
    for block in items.par_chunks(4096).map(block).collect::<Vec<String>>() {
        out.extend_from_slice(block.as_bytes());
    }
}
