//! Fills voids with a membrane, in linear time: a copy at half the size is filled first, and gives
//! the guess that a few passes of smoothing then join to the known samples (pull-push).

use rayon::prelude::*;

use super::sample::bilinear;

const FINEST_PASSES: usize = 4;
const MOST_PASSES: usize = 64;

/// Replaces every NaN and returns where they were. At least one value must be a number.
pub fn fill(values: &mut [f32], width: usize) -> Vec<bool> {
    fill_level(values, width, FINEST_PASSES)
}

fn fill_level(values: &mut [f32], width: usize, passes: usize) -> Vec<bool> {
    let voids: Vec<bool> = values.iter().map(|value| value.is_nan()).collect();
    if !voids.contains(&true) {
        return voids;
    }
    let coarse_size = [width, values.len() / width].map(|count| count.div_ceil(2));
    let mut coarse = halved(values, width, coarse_size);
    fill_level(&mut coarse, coarse_size[0], MOST_PASSES.min(passes * 2));
    let in_coarse = |index: usize| index as f64 / 2.0 - 0.25;
    values.par_chunks_mut(width).enumerate().for_each(|(row, line)| {
        for (column, value) in line.iter_mut().enumerate().filter(|(_, value)| value.is_nan()) {
            *value = bilinear(&coarse, coarse_size, in_coarse(column), in_coarse(row)) as f32;
        }
    });
    smooth(values, width, &voids, passes);
    voids
}

/// The mean of the known samples in each block of 2 x 2, which is NaN if there are none.
fn halved(values: &[f32], width: usize, [coarse_width, coarse_height]: [usize; 2]) -> Vec<f32> {
    let mut coarse = vec![0.0; coarse_width * coarse_height];
    coarse.par_chunks_mut(coarse_width).zip(values.par_chunks(2 * width)).for_each(|(means, rows)| {
        let (upper, lower) = (&rows[..width], &rows[rows.len() - width..]);
        for (column, mean) in means.iter_mut().enumerate() {
            let (left, right) = (2 * column, (2 * column + 1).min(width - 1));
            let block = [upper[left], upper[right], lower[left], lower[right]];
            let known = block.into_iter().filter(|value| !value.is_nan());
            let (sum, count) = known.fold((0.0, 0.0), |(sum, count), value| (sum + value, count + 1.0));
            *mean = sum / count;
        }
    });
    coarse
}

/// Moves each void to the mean of its four neighbours.
fn smooth(values: &mut [f32], width: usize, voids: &[bool], passes: usize) {
    let last_row = values.len() / width - 1;
    let rows: Vec<_> = voids.chunks(width).enumerate().filter(|(_, line)| line.contains(&true)).collect();
    for &(row, line) in std::iter::repeat_n(&rows, passes).flatten() {
        let [above, here, below] = [row.saturating_sub(1), row, last_row.min(row + 1)].map(|row| row * width);
        // Even columns and then odd ones, so that no sum waits for the one before it.
        for first in 0..2 {
            for column in (first..width).step_by(2).filter(|&column| line[column]) {
                let beside =
                    values[here + column.saturating_sub(1)] + values[here + (column + 1).min(width - 1)];
                values[here + column] = (beside + (values[above + column] + values[below + column])) / 4.0;
            }
        }
    }
}
