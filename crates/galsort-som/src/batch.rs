//! The batch rule: each cell becomes the neighbourhood-weighted mean of all rows.

use galsort_math::Matrix;
use rayon::prelude::*;

use crate::Grid;
use crate::neighbourhood::Blur;
use crate::pass::Totals;

const CELLS_PER_TASK: usize = 512;

/// The next codebook. A cell keeps its value in a feature that no row within reach has.
pub(crate) fn update(grid: Grid, codebook: &Matrix, totals: &mut Totals, sigma: f64) -> Matrix {
    let (p, stride, blur) = (codebook.columns(), totals.stride, Blur::new(grid, sigma));
    let table = totals.table();
    let blurred: Vec<Vec<f64>> = (0..stride - 1)
        .into_par_iter()
        .map(|j| blur.apply(|cell| table[cell * stride + j]))
        .collect();
    let (sums, weights) = blurred.split_at(p);
    let mut next = Matrix::zeros(codebook.rows(), p);
    next.values_mut().par_chunks_mut(CELLS_PER_TASK * p).enumerate().for_each(|(task, cells)| {
        let first = task * CELLS_PER_TASK;
        for (j, (sums, weights)) in sums.iter().zip(weights.iter().cycle()).enumerate() {
            let terms = (first..).zip(&sums[first..]).zip(&weights[first..]);
            for (values, ((cell, sum), &weight)) in cells.chunks_exact_mut(p).zip(terms) {
                values[j] =
                    if weight >= f64::MIN_POSITIVE { sum / weight } else { codebook[(cell, j)] };
            }
        }
    });
    next
}
