//! Solves a sparse, positive definite system that is a sum of small dense ones, for x, y and z at
//! once: multifrontal Cholesky in nested dissection order (Duff and Reid, 1983; George, 1973).
//!
//! The parts are halved by place, again and again. An unknown is eliminated in the smallest group
//! that holds all its uses, so no sparse matrix is ever built or analysed. The tree alone fixes the
//! order of every sum, so the result is the same at any thread count.

use faer::dyn_stack::{MemBuffer, MemStack};
use faer::linalg::cholesky::llt::factor::{LltRegularization, cholesky_in_place, cholesky_in_place_scratch};
use faer::linalg::matmul::triangular::{self, BlockStructure};
use faer::linalg::triangular_solve::solve_lower_triangular_in_place;
use faer::{Accum, MatMut, Par};
use glam::DVec3;
use smallvec::SmallVec;

use crate::bounds::Bounds;

/// So many parts are assembled together.
const LEAF: usize = 4;
/// A group smaller than this is not worth another thread.
const PARALLEL: usize = 64;

pub trait Part: Sync {
    fn place(&self) -> DVec3;

    /// One may come more than once.
    fn unknowns(&self) -> &[u32];

    /// `rows` says where each of its unknowns is in the matrix.
    fn add_to(&self, matrix: &mut Symmetric, rows: &[u32]);
}

/// Only the lower triangle is kept, column by column.
pub struct Symmetric {
    size: usize,
    values: Vec<f64>,
}

impl Symmetric {
    /// To both entries, if they are two.
    #[inline(always)]
    pub fn add(&mut self, a: u32, b: u32, value: f64) {
        self.values[a.min(b) as usize * self.size + a.max(b) as usize] += value;
    }

    /// Adds the last rows and columns of another, each to the one that `rows` names.
    fn add_last(&mut self, other: &Self, rows: &[u32]) {
        // Most rows follow one another, and whole runs of them are added at once.
        let runs: SmallVec<[usize; 32]> = rows.chunk_by(|a, b| a + 1 == *b).map(<[u32]>::len).collect();
        let (size, skipped, mut first_column) = (self.size, other.size - rows.len(), 0);
        for (rank, &columns) in runs.iter().enumerate() {
            let mut first_row = first_column;
            for &length in &runs[rank..] {
                let is_below = rows[first_row] >= rows[first_column];
                for index in first_column..first_column + columns {
                    let start = first_row.max(index);
                    let values =
                        &other.values[(skipped + index) * other.size + skipped..][start..first_row + length];
                    let (row, column) = (rows[start] as usize, rows[index] as usize);
                    if is_below {
                        self.values[column * size + row..]
                            .iter_mut()
                            .zip(values)
                            .for_each(|(sum, value)| *sum += value);
                    } else {
                        self.values[row * size + column..]
                            .iter_mut()
                            .step_by(size)
                            .zip(values)
                            .for_each(|(sum, value)| *sum += value);
                    }
                }
                first_row += length;
            }
            first_column += columns;
        }
    }
}

pub struct Factor<P> {
    parts: Vec<P>,
    root: Front,
}

struct Front {
    /// Those eliminated here, then those that are shared with other groups.
    unknowns: Vec<u32>,
    eliminated: usize,
    /// The columns of the Cholesky factor for the eliminated ones, from their diagonals down.
    columns: Vec<f64>,
    /// The row here of each shared unknown of the halves or, in a leaf, of each unknown of the parts.
    rows: Vec<u32>,
    halves: Option<Box<[Front; 2]>>,
}

/// What a group leaves to the one above: its shared unknowns in rising order, each with how many of
/// its uses the group holds, and a matrix whose last rows are theirs.
struct Remainder {
    shared: Vec<(u32, u32)>,
    matrix: Symmetric,
}

/// A value for each unknown of each front.
struct Values {
    own: Vec<DVec3>,
    halves: Option<Box<[Values; 2]>>,
}

fn both<T: Send>(
    parts: usize,
    first: impl FnOnce() -> T + Send,
    second: impl FnOnce() -> T + Send,
) -> [T; 2] {
    if parts >= PARALLEL { rayon::join(first, second).into() } else { [first(), second()] }
}

/// Orders the items so that the first half lies apart from the second, and returns its length.
pub fn halve<T>(items: &mut [T], place: impl Fn(&T) -> DVec3) -> usize {
    let axis = Bounds::around(items.iter().map(&place)).size().max_position();
    items.select_nth_unstable_by(items.len() / 2, |a, b| place(a)[axis].total_cmp(&place(b)[axis]));
    items.len() / 2
}

impl<P: Part + Send> Factor<P> {
    /// Unknowns are numbered below `count`. `ridge`, which is above 0, is added to the diagonal.
    pub fn new(mut parts: Vec<P>, count: usize, ridge: f64) -> Self {
        let mut uses = vec![0; count];
        parts.iter().flat_map(P::unknowns).for_each(|&unknown| uses[unknown as usize] += 1);
        let (root, _) = Front::new(&mut parts, &uses, ridge);
        Self { parts, root }
    }

    /// `add_side(part, rows, side)` adds a part's share of the right-hand side, and `own_side` gives
    /// the rest of an unknown's. `found` is told the value of each unknown that some part uses.
    pub fn solve(
        &self,
        add_side: impl Fn(&P, &[u32], &mut [DVec3]) + Sync,
        own_side: impl Fn(u32) -> DVec3 + Sync,
        mut found: impl FnMut(u32, DVec3),
    ) {
        let mut values = self.root.forward(&self.parts, &add_side, &own_side);
        self.root.backward(self.parts.len(), &mut values);
        let mut waiting = vec![(&self.root, &values)];
        while let Some((front, values)) = waiting.pop() {
            let own = front.unknowns.iter().zip(&values.own).take(front.eliminated);
            own.for_each(|(&unknown, &value)| found(unknown, value));
            waiting.extend(
                front
                    .halves
                    .as_deref()
                    .into_iter()
                    .flatten()
                    .zip(values.halves.as_deref().into_iter().flatten()),
            );
        }
    }
}

impl Front {
    fn new<P: Part + Send>(parts: &mut [P], uses: &[u32], ridge: f64) -> (Self, Remainder) {
        if parts.len() <= LEAF {
            let held = parts.iter().flat_map(P::unknowns).map(|&unknown| (unknown, 1));
            let (mut front, mut remainder) = Self::gather(held, uses);
            for (part, rows) in with_rows(parts, &front.rows) {
                part.add_to(&mut remainder.matrix, rows);
            }
            front.eliminate(&mut remainder.matrix, ridge);
            return (front, remainder);
        }
        let (count, middle) = (parts.len(), halve(parts, P::place));
        let (low, high) = parts.split_at_mut(middle);
        let [(first, a), (second, b)] =
            both(count, || Self::new(low, uses, ridge), || Self::new(high, uses, ridge));
        let (mut front, mut remainder) = Self::gather(a.shared.iter().chain(&b.shared).copied(), uses);
        let (a_rows, b_rows) = front.rows.split_at(a.shared.len());
        remainder.matrix.add_last(&a.matrix, a_rows);
        remainder.matrix.add_last(&b.matrix, b_rows);
        front.eliminate(&mut remainder.matrix, ridge);
        front.halves = Some(Box::new([first, second]));
        (front, remainder)
    }

    /// Gives each unknown a row, from a list of unknowns with counts of their uses.
    fn gather(held: impl Iterator<Item = (u32, u32)>, uses: &[u32]) -> (Self, Remainder) {
        let mut held: Vec<(u32, u32, u32)> =
            held.zip(0..).map(|((unknown, count), index)| (unknown, count, index)).collect();
        held.sort_by_key(|entry| entry.0);
        let distinct = || {
            let runs = held.chunk_by(|a, b| a.0 == b.0);
            runs.map(|run| (run[0].0, run.iter().map(|entry| entry.1).sum::<u32>(), run))
        };
        let (mut unknowns, mut shared) = (Vec::with_capacity(held.len()), Vec::with_capacity(held.len()));
        unknowns.extend(
            distinct().filter(|&(unknown, count, _)| count == uses[unknown as usize]).map(|entry| entry.0),
        );
        let (eliminated, mut rows) = (unknowns.len(), vec![0; held.len()]);
        for (rank, (unknown, count, run)) in distinct().enumerate() {
            let mut row = rank - shared.len();
            if count != uses[unknown as usize] {
                row = unknowns.len();
                unknowns.push(unknown);
                shared.push((unknown, count));
            }
            run.iter().for_each(|entry| rows[entry.2 as usize] = row as u32);
        }
        let matrix = Symmetric { size: unknowns.len(), values: vec![0.0; unknowns.len().pow(2)] };
        (Self { unknowns, eliminated, columns: Vec::new(), rows, halves: None }, Remainder { shared, matrix })
    }

    fn eliminate(&mut self, Symmetric { size, values }: &mut Symmetric, ridge: f64) {
        let (size, count) = (*size, self.eliminated);
        (0..count).for_each(|row| values[row * (size + 1)] += ridge);
        let matrix = MatMut::from_column_major_slice_mut(values, size, size);
        let (mut pivots, _, mut below, rest) = matrix.split_at_mut(count, count);
        // No true pivot is under the ridge, so this only ever mends rounding.
        let floor = LltRegularization {
            dynamic_regularization_delta: ridge,
            dynamic_regularization_epsilon: ridge / 2.0,
        };
        let mut scratch =
            MemBuffer::new(cholesky_in_place_scratch::<f64>(count, Par::Seq, Default::default()));
        if cholesky_in_place(
            pivots.as_mut(),
            floor,
            Par::Seq,
            MemStack::new(&mut scratch),
            Default::default(),
        )
        .is_err()
        {
            // Only numbers that are not finite get here. They come out again in the solution.
            pivots.fill(f64::NAN);
        }
        solve_lower_triangular_in_place(pivots.as_ref(), below.as_mut().transpose_mut(), Par::Seq);
        let (lower, full) = (BlockStructure::TriangularLower, BlockStructure::Rectangular);
        triangular::matmul(
            rest,
            lower,
            Accum::Add,
            below.as_ref(),
            full,
            below.as_ref().transpose(),
            full,
            -1.0,
            Par::Seq,
        );
        self.columns.reserve_exact(count * size - count * count.saturating_sub(1) / 2);
        (0..count).for_each(|column| {
            self.columns.extend_from_slice(&values[column * (size + 1)..(column + 1) * size])
        });
    }

    fn forward<P: Part>(
        &self,
        parts: &[P],
        add_side: &(impl Fn(&P, &[u32], &mut [DVec3]) + Sync),
        own_side: &(impl Fn(u32) -> DVec3 + Sync),
    ) -> Values {
        let mut own = vec![DVec3::ZERO; self.unknowns.len()];
        own.iter_mut()
            .zip(&self.unknowns)
            .take(self.eliminated)
            .for_each(|(value, &unknown)| *value = own_side(unknown));
        let halves = self.halves.as_deref().map(|fronts| {
            let (low, high) = parts.split_at(parts.len() / 2);
            let halves = both(
                parts.len(),
                || fronts[0].forward(low, add_side, own_side),
                || fronts[1].forward(high, add_side, own_side),
            );
            let shared =
                fronts.iter().zip(&halves).flat_map(|(front, values)| &values.own[front.eliminated..]);
            shared.zip(&self.rows).for_each(|(value, &row)| own[row as usize] += *value);
            Box::new(halves)
        });
        if halves.is_none() {
            with_rows(parts, &self.rows).for_each(|(part, rows)| add_side(part, rows, &mut own));
        }
        let mut columns = self.columns.as_slice();
        for row in 0..self.eliminated {
            let column;
            (column, columns) = columns.split_at(own.len() - row);
            let value = own[row] * column[0].recip();
            own[row] = value;
            own[row + 1..].iter_mut().zip(&column[1..]).for_each(|(later, &weight)| *later -= value * weight);
        }
        Values { own, halves }
    }

    /// The shared unknowns have their final values already.
    fn backward(&self, parts: usize, Values { own, halves }: &mut Values) {
        let mut columns = self.columns.as_slice();
        for row in (0..self.eliminated).rev() {
            let column;
            (columns, column) = columns.split_at(columns.len() - (own.len() - row));
            let known: DVec3 =
                own[row + 1..].iter().zip(&column[1..]).rev().map(|(later, &weight)| *later * weight).sum();
            own[row] = (own[row] - known) * column[0].recip();
        }
        if let (Some(fronts), Some(halves)) = (self.halves.as_deref(), halves.as_deref_mut()) {
            let shared = fronts
                .iter()
                .zip(&mut *halves)
                .flat_map(|(front, values)| &mut values.own[front.eliminated..]);
            shared.zip(&self.rows).for_each(|(value, &row)| *value = own[row as usize]);
            let [first, second] = halves;
            both(parts, || fronts[0].backward(parts / 2, first), || fronts[1].backward(parts / 2, second));
        }
    }
}

fn with_rows<'a, P: Part>(parts: &'a [P], mut rows: &'a [u32]) -> impl Iterator<Item = (&'a P, &'a [u32])> {
    parts.iter().map(move |part| {
        let own;
        (own, rows) = rows.split_at(part.unknowns().len());
        (part, own)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Asks that a weighted sum of a few unknowns be some value.
    struct Equation {
        place: DVec3,
        unknowns: [u32; 3],
        weights: [f64; 3],
        value: DVec3,
    }

    impl Part for Equation {
        fn place(&self) -> DVec3 {
            self.place
        }

        fn unknowns(&self) -> &[u32] {
            &self.unknowns
        }

        fn add_to(&self, matrix: &mut Symmetric, rows: &[u32]) {
            for (a, b) in (0..9).map(|pair| (pair / 3, pair % 3)).filter(|&(a, b)| rows[a] >= rows[b]) {
                matrix.add(rows[a], rows[b], self.weights[a] * self.weights[b]);
            }
        }
    }

    #[test]
    fn the_gradient_of_a_random_least_squares_problem_vanishes_at_the_solution() {
        let mut random = fastrand::Rng::with_seed(4);
        for count in [0, 1, 5, 700] {
            let equation = |index: u32| Equation {
                place: DVec3::new(index.into(), random.f64(), 0.0),
                unknowns: [0; 3].map(|_| index / 2 + random.u32(..9)),
                weights: [0; 3].map(|_| random.f64() - 0.5),
                value: [0; 3].map(|_| random.f64()).into(),
            };
            let factor = Factor::new((0..count).map(equation).collect(), 400, 0.01);
            let mut solution = vec![DVec3::ZERO; 400];
            let add_side = |equation: &Equation, rows: &[u32], side: &mut [DVec3]| {
                rows.iter()
                    .zip(equation.weights)
                    .for_each(|(&row, weight)| side[row as usize] += equation.value * weight)
            };
            factor.solve(add_side, |_| DVec3::ZERO, |unknown, value| solution[unknown as usize] = value);
            let mut gradient: Vec<DVec3> = solution.iter().map(|value| *value * 0.01).collect();
            for Equation { unknowns, weights, value, .. } in &factor.parts {
                let terms = || unknowns.iter().map(|&unknown| unknown as usize).zip(*weights);
                let miss =
                    terms().map(|(unknown, weight)| solution[unknown] * weight).sum::<DVec3>() - *value;
                terms().for_each(|(unknown, weight)| gradient[unknown] += miss * weight);
            }
            assert!(gradient.iter().all(|slope| slope.length() < 1e-10));
        }
    }
}
