//! Which centre is nearest to each row. A [`Panel`] suits few centres and rows that are searched
//! again and again; a [`CentreIndex`] suits thousands of centres.

mod frame;
mod index;
mod order;
mod panel;
mod search;
mod tree;

pub use index::CentreIndex;
pub use panel::Panel;

use crate::{Matrix, Row};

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
    let squares = row.values.iter().zip(centre).map(|(x, c)| (x - c) * (x - c));
    match row.precision {
        None => squares.sum(),
        Some(precision) => squares.zip(precision).map(|(square, weight)| square * weight).sum(),
    }
}

/// The two nearest centres by the plain formula: what the fast searches must agree with.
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
