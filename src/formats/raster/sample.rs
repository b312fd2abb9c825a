//! Values between the samples. `x` and `y` count columns and rows from 0 and are clamped to the
//! image; NaN counts as 0.

use super::Raster;

impl Raster {
    /// Catmull-Rom through the samples. A plane is exact, up to the borders.
    pub fn sample(&self, x: f64, y: f64) -> f64 {
        let ((column, across), (row, down)) = (locate(x, self.width), locate(y, self.height));
        if across == 0.0 && down == 0.0 {
            return self.values[row * self.width + column].into();
        }
        let along = |row: usize| {
            let line = &self.values[row * self.width..][..self.width];
            catmull_rom(column, across, self.width, |column| line[column].into())
        };
        catmull_rom(row, down, self.height, along)
    }

    /// Bilinear, so it never overshoots.
    pub fn sample_linear(&self, x: f64, y: f64) -> f64 {
        bilinear(&self.values, [self.width, self.height], x, y)
    }
}

#[inline]
pub(super) fn bilinear(values: &[f32], [width, height]: [usize; 2], x: f64, y: f64) -> f64 {
    let ((column, across), (row, down)) = (locate(x, width), locate(y, height));
    let lerp = |from: f64, to: f64, share: f64| from + (to - from) * share;
    let along = |row: usize| {
        let [left, right] = [column, (column + 1).min(width - 1)].map(|column| values[row * width + column]);
        lerp(left.into(), right.into(), across)
    };
    lerp(along(row), along((row + 1).min(height - 1)), down)
}

/// The sample at or before `position`, and how far past it that is.
#[inline]
fn locate(position: f64, count: usize) -> (usize, f64) {
    // The cast saturates, and takes NaN to 0.
    let (index, last) = (position as u32, count - 1);
    if position > 0.0 && (index as usize) < last {
        (index as usize, position - f64::from(index))
    } else {
        (last.min(index as usize), 0.0)
    }
}

#[inline(always)]
fn catmull_rom(index: usize, t: f64, count: usize, value_at: impl Fn(usize) -> f64) -> f64 {
    let start = value_at(index);
    if t == 0.0 {
        return start;
    }
    let end = value_at(index + 1);
    let rise = end - start;
    // Past a border the samples go on in a straight line, so there is no bend.
    let start_bend = if index > 0 { rise - (start - value_at(index - 1)) } else { 0.0 };
    let end_bend = if index + 2 < count { value_at(index + 2) - end - rise } else { 0.0 };
    start + t * rise - 0.5 * t * (1.0 - t) * ((1.0 - t) * start_bend + t * end_bend)
}
