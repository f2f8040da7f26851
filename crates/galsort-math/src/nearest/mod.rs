//! Which centre is nearest to each row. [`Labels`] suit a few centres that keep moving; a
//! [`CentreIndex`] suits thousands.

mod frame;
mod index;
mod labels;
mod leaders;
mod order;
mod panel;
mod query;
mod ranking;
mod search;
mod tree;
mod visits;

pub use index::CentreIndex;
pub use labels::{Labels, Move, label_rows};

use crate::{Matrix, Row, Rows};

/// The outcome of a search for one row.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Nearest {
    /// The nearest centre.
    pub index: u32,
    /// The second nearest, if that was asked for and there is one; otherwise the nearest again.
    pub runner_up: u32,
    /// The distance to the nearest, in double precision: the root of chi-square if the row has precisions.
    pub distance: f64,
}

/// The squared distance from a row to a centre, each feature weighted by its precision.
#[inline(always)]
pub fn squared_distance(row: Row<'_>, centre: &[f64]) -> f64 {
    const LANES: usize = 8;
    let length = centre.len().min(row.values.len());
    // A long sum is split among lanes, so that its additions need not wait for each other.
    let split = if length < 2 * LANES { 0 } else { length / LANES * LANES };
    let squares = row.values[split..].iter().zip(&centre[split..]).map(|(x, c)| (x - c) * (x - c));
    let rest: f64 = match row.precision {
        None => squares.sum(),
        Some(precision) => squares.zip(&precision[split..]).map(|(square, w)| square * w).sum(),
    };
    if split == 0 {
        return rest;
    }
    let mut sums = [0.0; LANES];
    let pairs = row.values.as_chunks::<LANES>().0.iter().zip(centre.as_chunks::<LANES>().0);
    for (i, (x, c)) in pairs.enumerate() {
        let weights = row.precision.map_or(&[1.0; LANES], |all| &all.as_chunks().0[i]);
        for lane in 0..LANES {
            sums[lane] += (x[lane] - c[lane]) * (x[lane] - c[lane]) * weights[lane];
        }
    }
    sums.iter().sum::<f64>() + rest
}

/// Sets each of `squares` to its row's [`squared_distance`] from one centre.
pub fn squared_distances(rows: Rows<'_>, centre: &[f64], squares: &mut [f64]) {
    // With few features the loop over them costs as much as its body, so it is unrolled.
    fn unrolled<const P: usize>(rows: Rows<'_>, centre: &[f64], squares: &mut [f64]) {
        for (square, values) in squares.iter_mut().zip(rows.values().as_chunks::<P>().0) {
            *square = squared_distance(Row { values, weight: 1.0, precision: None }, &centre[..P]);
        }
    }
    match (rows.features(), rows.precision()) {
        (2, None) => unrolled::<2>(rows, centre, squares),
        (3, None) => unrolled::<3>(rows, centre, squares),
        (4, None) => unrolled::<4>(rows, centre, squares),
        (5, None) => unrolled::<5>(rows, centre, squares),
        (6, None) => unrolled::<6>(rows, centre, squares),
        _ => squares
            .iter_mut()
            .zip(rows.iter())
            .for_each(|(s, row)| *s = squared_distance(row, centre)),
    }
}

/// The two nearest centres by the plain formula: what the fast searches must agree with.
#[inline(always)]
pub fn brute_force_nearest(row: Row<'_>, centres: &Matrix) -> Nearest {
    let (mut best, mut second) = ((f64::INFINITY, 0), (f64::INFINITY, 0));
    for (index, centre) in (0..).zip(centres.iter()) {
        let candidate = (squared_distance(row, centre), index);
        if candidate.0 < best.0 {
            (best, second) = (candidate, best);
        } else if candidate.0 < second.0 {
            second = candidate;
        }
    }
    Nearest { index: best.1, runner_up: second.1, distance: best.0.sqrt() }
}

#[cfg(test)]
mod tests;
