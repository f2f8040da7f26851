//! The batch rule: each cell becomes the neighbourhood-weighted mean of all rows.

use galsort_math::Matrix;
use rayon::prelude::*;

use crate::neighbourhood::Blur;
use crate::pass::Totals;

const CELLS_PER_TASK: usize = 512;

/// The next codebook. A cell keeps its value in a feature that no row within reach has.
pub(crate) fn update(codebook: &Matrix, totals: &Totals, blur: &Blur) -> Matrix {
    let p = codebook.columns();
    let blurred = |scratch: &mut Vec<f64>, j: usize| {
        let mut plane = totals.plane(j);
        blur.apply(&mut plane, scratch);
        if j >= p {
            let inverse =
                |weight: f64| if weight >= f64::MIN_POSITIVE { weight.recip() } else { 0.0 };
            plane.iter_mut().for_each(|weight| *weight = inverse(*weight));
        }
        plane
    };
    let planes: Vec<Vec<f64>> =
        (0..totals.planes - 1).into_par_iter().map_init(Vec::new, blurred).collect();
    let (sums, inverse_weights) = planes.split_at(p);
    let mut next = Matrix::zeros(codebook.rows(), p);
    next.values_mut().par_chunks_mut(CELLS_PER_TASK * p).enumerate().for_each(|(task, run)| {
        let first = task * CELLS_PER_TASK;
        let features = sums.iter().zip(inverse_weights.iter().cycle());
        for (j, (sums, inverses)) in features.enumerate() {
            let terms = (first..).zip(&sums[first..]).zip(&inverses[first..]);
            for (values, ((cell, sum), &inverse)) in run.chunks_exact_mut(p).zip(terms) {
                values[j] = if inverse > 0.0 { sum * inverse } else { codebook[(cell, j)] };
            }
        }
    });
    next
}
