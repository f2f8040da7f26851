//! Choosing rows to be centres.

use galsort_math::{
    Matrix, Rows, Stream, brute_force_nearest, draw_in_proportion, squared_distance,
};
use rayon::prelude::*;

use crate::Error;

/// k-means++: each centre is a row drawn in proportion to its squared distance from the nearest so far.
pub(crate) fn plus_plus(
    rows: Rows<'_>,
    k: usize,
    mean: &[f64],
    stream: &mut Stream,
) -> Result<Matrix, Error> {
    const CHUNK_ROWS: usize = 16_384;
    let mut centres = Matrix::zeros(k, rows.features());
    let mut nearest = vec![f64::INFINITY; rows.len()];
    let mut totals = vec![0.0; rows.len()];
    for class in 0..k {
        let mut total = 0.0;
        for ((slot, &distance), row) in totals.iter_mut().zip(&nearest).zip(rows.iter()) {
            total += if class == 0 { row.weight } else { row.weight * distance };
            *slot = total;
        }
        let drawn = draw_in_proportion(&totals, stream);
        let drawn = drawn.ok_or(Error::TooFewDistinctRows { classes: k, distinct: class })?;
        rows.row(drawn).copy_filled(mean, centres.row_mut(class));
        if class + 1 < k {
            let centre = centres.row(class);
            nearest.par_chunks_mut(CHUNK_ROWS).enumerate().for_each(|(i, nearest)| {
                let chunk = rows.slice(i * CHUNK_ROWS..(i + 1) * CHUNK_ROWS);
                for (slot, row) in nearest.iter_mut().zip(chunk.iter()) {
                    *slot = slot.min(squared_distance(row, centre));
                }
            });
        }
    }
    Ok(centres)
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
