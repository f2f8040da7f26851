//! Choosing rows to be centres.

use galsort_math::{Matrix, Rows, Stream, brute_force_nearest, squared_distances};
use rand::RngExt;
use rayon::prelude::*;

use crate::Error;

/// k-means++: each centre is a row drawn in proportion to its squared distance from the nearest so far.
pub(crate) fn plus_plus(
    rows: Rows<'_>,
    k: usize,
    mean: &[f64],
    stream: &mut Stream,
) -> Result<Matrix, Error> {
    const RUN_ROWS: usize = 256;
    let run = |index: usize| rows.slice(index * RUN_ROWS..(index + 1) * RUN_ROWS);
    let mut centres = Matrix::zeros(k, rows.features());
    // Each row's weight times its squared distance, and before the first centre, its weight alone.
    let mut masses: Vec<f64> = rows.iter().map(|row| row.weight).collect();
    let mut totals: Vec<f64> = masses.chunks(RUN_ROWS).map(|masses| masses.iter().sum()).collect();
    for class in 0..k {
        let drawn = draw(&totals, &masses, RUN_ROWS, stream.random());
        let drawn = drawn.ok_or(Error::TooFewDistinctRows { classes: k, distinct: class })?;
        rows.row(drawn).copy_filled(mean, centres.row_mut(class));
        if class + 1 == k {
            break;
        }
        let runs = masses.par_chunks_mut(RUN_ROWS).zip(&mut totals).enumerate();
        runs.with_min_len(64).for_each(|(index, (masses, total))| {
            let mut squares = [0.0; RUN_ROWS];
            squared_distances(run(index), centres.row(class), &mut squares);
            let mut sum = 0.0;
            for ((mass, square), row) in masses.iter_mut().zip(squares).zip(run(index).iter()) {
                let new = row.weight * square;
                *mass = if class == 0 || new < *mass { new } else { *mass };
                sum += *mass;
            }
            *total = sum;
        });
    }
    Ok(centres)
}

/// The row at a `share` of the way through the masses, given the `totals` of their runs; `None` if
/// there is no mass. One draw on the whole makes a weight of 2 act as two adjacent rows.
fn draw(totals: &[f64], masses: &[f64], run_rows: usize, share: f64) -> Option<usize> {
    let locate = |masses: &[f64], mut target: f64| {
        let beyond = |&mass: &f64| {
            let inside = target < mass;
            target -= if inside { 0.0 } else { mass };
            inside
        };
        // Rounding can carry the target past the end.
        let found = masses.iter().position(beyond).or(masses.iter().rposition(|&mass| mass > 0.0));
        found.map(|index| (index, target))
    };
    let (run, target) = locate(totals, share * totals.iter().sum::<f64>())?;
    Some(run * run_rows + locate(masses.chunks(run_rows).nth(run)?, target)?.0)
}

/// Moves the centre of an empty class onto the row that is worst served, which lowers the inertia.
pub(crate) fn repair(
    centres: &mut Matrix,
    class: usize,
    rows: Rows<'_>,
    mean: &[f64],
) -> Result<(), Error> {
    let weighty = rows.iter().filter(|row| row.weight > 0.0);
    let distances = weighty.map(|row| (brute_force_nearest(row, centres).distance, row));
    match distances.max_by(|a, b| a.0.total_cmp(&b.0)).filter(|farthest| farthest.0 > 0.0) {
        Some((_, row)) => row.copy_filled(mean, centres.row_mut(class)),
        None => {
            return Err(Error::TooFewDistinctRows {
                classes: centres.rows(),
                distinct: centres.rows() - 1,
            });
        }
    }
    Ok(())
}
