//! One affine map from a region's plane to its values and shading normals.
//!
//! Corners must lie within half of each tolerance of the map. Any triangle between them then does too, so
//! the old surface and the new differ by the whole tolerance at most, however the region is filled.

use glam::{DMat3, DVec3};
use smallvec::{SmallVec, smallvec};

use super::Input;
use super::plane::Frame;

/// What rounding to `f32` does to a unit normal.
const NORMAL_NOISE: f64 = 2e-7;

pub(super) struct Affine<'a> {
    input: &'a Input<'a>,
    frame: Frame,
    normal_tolerance: f64,
    /// For each value and then each part of the normal, the factors of x, y and 1.
    rows: SmallVec<[DVec3; 16]>,
}

impl<'a> Affine<'a> {
    pub fn normal_tolerance(angle: f64) -> f64 {
        angle.sin() / 2.0 + NORMAL_NOISE
    }

    /// By least squares over the corners of `triangles`.
    pub fn fit(input: &'a Input<'a>, frame: Frame, normal_tolerance: f64, triangles: &[u32]) -> Self {
        let mut map = Self { input, frame, normal_tolerance, rows: SmallVec::new() };
        let count = map.values(0).len();
        let mut rows: SmallVec<[DVec3; 16]> = smallvec![DVec3::ZERO; count + map.normal(0).len()];
        let mut moments = DMat3::ZERO;
        for &corner in triangles.iter().flat_map(|&triangle| &input.triangles[triangle as usize]) {
            let place = map.place(corner);
            moments += DMat3::from_cols(place * place.x, place * place.y, place);
            for (row, &value) in rows.iter_mut().zip(map.values(corner).iter().chain(map.normal(corner))) {
                *row += place * f64::from(value);
            }
        }
        // If there is no inverse the rows are not finite, and no corner fits them.
        let inverse = moments.inverse();
        rows.iter_mut().for_each(|row| *row = inverse * *row);
        map.rows = rows;
        map
    }

    pub fn gives(&self, triangle: u32) -> bool {
        self.input.triangles[triangle as usize].iter().all(|&corner| {
            let (place, values) = (self.place(corner), self.values(corner));
            let error = |(row, &value): (&DVec3, &f32)| row.dot(place) - f64::from(value);
            let (value_rows, normal_rows) = self.rows.split_at(values.len());
            let mut errors = value_rows.iter().zip(values).map(error).zip(self.input.tolerances);
            let turn: f64 = normal_rows.iter().zip(self.normal(corner)).map(|part| error(part).powi(2)).sum();
            // The fit's own rounding must not part equal values under a tolerance of 0.
            turn <= self.normal_tolerance.powi(2)
                && errors.all(|(error, &tolerance)| error.abs() <= f64::from(tolerance) / 2.0 + 1e-9)
        })
    }

    fn place(&self, corner: u32) -> DVec3 {
        self.frame.flatten(self.input.position(corner)).extend(1.0)
    }

    fn values(&self, corner: u32) -> &'a [f32] {
        let (corner, count) = (corner as usize, self.input.tolerances.len());
        self.input.values.get(corner * count..(corner + 1) * count).unwrap_or_default()
    }

    fn normal(&self, corner: u32) -> &'a [f32] {
        self.input.normals.get(corner as usize).map_or(&[], |normal| AsRef::<[f32; 3]>::as_ref(normal))
    }
}
