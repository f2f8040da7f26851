use std::f64::consts::TAU;

use galsort_math::{Error, Matrix, Pca, Rows, draw_in_proportion, stream};
use serde::{Deserialize, Serialize};

use crate::Grid;

/// Where the cells begin.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Start {
    /// On the plane of the first two principal axes, the longer side along the first, reaching one
    /// standard deviation each way. A torus is curled through the next two axes.
    #[default]
    Pca,
    /// At rows drawn at random.
    Random,
}

impl Start {
    pub(crate) fn codebook(self, grid: &Grid, rows: Rows<'_>, seed: u64) -> Result<Matrix, Error> {
        let pca = Pca::of(&rows)?;
        let mut codebook = Matrix::zeros(grid.cells(), rows.features());
        match self {
            Self::Pca => {
                for cell in 0..grid.cells() {
                    let point = codebook.row_mut(cell);
                    point.copy_from_slice(&pca.mean);
                    for ((score, variance), axis) in
                        scores(grid, cell).iter().zip(&pca.variances).zip(pca.axes.iter())
                    {
                        point
                            .iter_mut()
                            .zip(axis)
                            .for_each(|(x, loading)| *x += score * variance.sqrt() * loading);
                    }
                }
            }
            Self::Random => {
                let add = |total: &mut f64, weight| {
                    *total += weight;
                    Some(*total)
                };
                let totals: Vec<f64> = rows.iter().map(|row| row.weight).scan(0.0, add).collect();
                let mut stream = stream(seed, 0);
                for cell in 0..grid.cells() {
                    let drawn = draw_in_proportion(&totals, &mut stream)
                        .ok_or(Error::Empty("rows with weight"))?;
                    rows.row(drawn).copy_filled(&pca.mean, codebook.row_mut(cell));
                }
            }
        }
        Ok(codebook)
    }
}

/// A cell's coordinates on the first four principal axes, in standard deviations.
fn scores(grid: &Grid, cell: usize) -> [f64; 4] {
    let (x, y) = grid.coordinates(cell);
    let across = (x as f64 + grid.shift(y) + 0.5) / grid.width() as f64;
    let down = (y as f64 + 0.5) / grid.height() as f64;
    let (long, short) = if grid.width() >= grid.height() { (across, down) } else { (down, across) };
    if grid.is_torus() {
        [(TAU * long).cos(), (TAU * short).cos(), (TAU * long).sin(), (TAU * short).sin()]
    } else {
        [2.0 * long - 1.0, 2.0 * short - 1.0, 0.0, 0.0]
    }
}
