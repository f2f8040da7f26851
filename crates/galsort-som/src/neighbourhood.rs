//! The Gaussian neighbourhood, exp(-d^2 / 2 sigma^2). It is a product of a horizontal and a vertical
//! factor on every grid, so nothing of size cells x cells is ever formed.

use faer::linalg::matmul::matmul;
use faer::{Accum, Mat, MatMut, MatRef, Par};

use crate::Grid;

fn gaussian(distance: f64, sigma: f64) -> f64 {
    let exponent = 0.5 * (distance / sigma).powi(2);
    // Cutting the tail at 14 sigma keeps products clear of subnormal numbers, which are slow.
    if exponent > 100.0 { 0.0 } else { (-exponent).exp() }
}

/// Sets each cell's entry of `strengths` to `peak` times its neighbourhood factor with `centre`.
pub(crate) fn spread_from(
    grid: &Grid,
    centre: usize,
    sigma: f64,
    peak: f64,
    strengths: &mut [f64],
) {
    let (cx, cy) = grid.coordinates(centre);
    for parity in 0..grid.parities() {
        let shift = grid.shift(parity) - grid.shift(cy) - cx as f64;
        let across: Vec<f64> =
            (0..grid.width()).map(|x| gaussian(grid.across(x as f64 + shift), sigma)).collect();
        for (y, row) in
            strengths.chunks_mut(grid.width()).enumerate().skip(parity).step_by(grid.parities())
        {
            let down = peak * gaussian(grid.down(y as f64 - cy as f64), sigma);
            row.iter_mut().zip(&across).for_each(|(strength, across)| *strength = down * across);
        }
    }
}

/// The convolution of one value per cell with the neighbourhood.
pub(crate) struct Blur {
    grid: Grid,
    /// For each parity of the target row, the factors from each parity of the source row.
    factors: Vec<Vec<Factors>>,
}

struct Factors {
    /// Target columns by source columns.
    across: Mat<f64>,
    /// Source rows by target rows.
    down: Mat<f64>,
}

impl Blur {
    pub(crate) fn new(grid: Grid, sigma: f64) -> Self {
        let (width, height, step) = (grid.width(), grid.height(), grid.parities());
        let by_rows: Vec<f64> = (0..height).map(|y| gaussian(grid.down(y as f64), sigma)).collect();
        let between = |to: usize, from: usize| {
            let least = 1.0 - width as f64 + grid.shift(to) - grid.shift(from);
            let by_columns: Vec<f64> =
                (0..2 * width).map(|i| gaussian(grid.across(least + i as f64), sigma)).collect();
            let (sources, targets) = (rows_of(&grid, from), rows_of(&grid, to));
            Factors {
                across: Mat::from_fn(width, width, |target, source| {
                    by_columns[width - 1 + target - source]
                }),
                down: Mat::from_fn(sources, targets, |i, j| {
                    by_rows[(i * step + from).abs_diff(j * step + to)]
                }),
            }
        };
        Self {
            grid,
            factors: (0..step)
                .map(|to| (0..step).map(|from| between(to, from)).collect())
                .collect(),
        }
    }

    /// Blurs one value per cell, in place. `scratch` may be kept from one call to the next.
    pub(crate) fn apply(&self, values: &mut [f64], scratch: &mut Vec<f64>) {
        let (width, height, step) = (self.grid.width(), self.grid.height(), self.grid.parities());
        let parities = || (0..step.min(height)).map(|parity| (parity, rows_of(&self.grid, parity)));
        scratch.resize(step * values.len(), 0.0);
        let start = |to: usize, from: usize| (to * height + from * rows_of(&self.grid, 0)) * width;
        for ((to, _), (from, rows)) in
            parities().flat_map(|to| parities().map(move |from| (to, from)))
        {
            let source = MatRef::from_column_major_slice_with_stride(
                &values[from * width..],
                width,
                rows,
                step * width,
            );
            let along_rows = MatMut::from_column_major_slice_mut(
                &mut scratch[start(to, from)..][..width * rows],
                width,
                rows,
            );
            matmul(
                along_rows,
                Accum::Replace,
                &self.factors[to][from].across,
                source,
                1.0,
                Par::Seq,
            );
        }
        for (to, rows) in parities() {
            let mut target = MatMut::from_column_major_slice_with_stride_mut(
                &mut values[to * width..],
                width,
                rows,
                step * width,
            );
            for (from, rows) in parities() {
                let along_rows = MatRef::from_column_major_slice(
                    &scratch[start(to, from)..][..width * rows],
                    width,
                    rows,
                );
                let accumulate = if from == 0 { Accum::Replace } else { Accum::Add };
                matmul(
                    &mut target,
                    accumulate,
                    along_rows,
                    &self.factors[to][from].down,
                    1.0,
                    Par::Seq,
                );
            }
        }
    }
}

/// How many of the map's rows have the given parity.
fn rows_of(grid: &Grid, parity: usize) -> usize {
    (parity..grid.height()).step_by(grid.parities()).len()
}

#[cfg(test)]
mod tests {
    use galsort_testkit::assert_close;

    use super::*;
    use crate::Lattice::{Hexagonal, Rectangular};

    #[test]
    fn the_online_neighbourhood_follows_grid_distance() {
        for (lattice, torus) in
            [(Rectangular, false), (Rectangular, true), (Hexagonal, false), (Hexagonal, true)]
        {
            let (grid, mut strengths) = (Grid::new(7, 4, lattice, torus).unwrap(), [0.0; 28]);
            for centre in 0..28 {
                spread_from(&grid, centre, 1.5, 0.3, &mut strengths);
                let plain: Vec<f64> = (0..28)
                    .map(|c| 0.3 * (-grid.distance(centre, c).powi(2) / 4.5).exp())
                    .collect();
                assert_close(&strengths, &plain, 1e-14);
            }
        }
    }
}
