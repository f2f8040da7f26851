use std::sync::Arc;

use galsort_math::{
    CentreIndex, Error as MathError, Matrix, Nearest, Row, RowSource, Rows, squared_distance,
};

use crate::pass::Pass;
use crate::{Error, Grid, Survey};

/// A trained map, ready to place rows.
#[derive(Clone, Debug)]
pub struct SomModel {
    grid: Grid,
    index: Arc<CentreIndex>,
}

impl SomModel {
    /// A map from its codebook, which has a row per cell and may come from another program.
    pub fn new(grid: Grid, codebook: &Matrix) -> Result<Self, Error> {
        MathError::check_shape("cells", grid.cells(), codebook.rows())?;
        Ok(Self { grid, index: Arc::new(CentreIndex::new(codebook)?) })
    }

    /// The geometry.
    pub fn grid(&self) -> Grid {
        self.grid
    }

    /// Each cell's point in feature space, one per row.
    pub fn codebook(&self) -> &Matrix {
        self.index.centres()
    }

    /// Each row's cell and its distance from it, judged on the features that the row has.
    pub fn predict(&self, rows: Rows<'_>) -> Result<Vec<Nearest>, Error> {
        Ok(self.index.nearest(rows)?)
    }

    /// The errors and hit counts of any rows, in one pass.
    pub fn survey(&self, source: &impl RowSource) -> Result<Survey, Error> {
        MathError::check_shape("features", self.codebook().columns(), source.sample().features())?;
        Ok(source
            .statistics(&Pass { grid: self.grid, index: self.index.clone() }, &mut Vec::new())?
            .survey())
    }

    /// Each cell's mean distance, in feature space, from its neighbours (Ultsch's U-matrix).
    pub fn u_matrix(&self) -> Vec<f64> {
        let mean_distance = |cell: usize| {
            let own = Row { values: self.codebook().row(cell), weight: 1.0, precision: None };
            let neighbours = self.grid.neighbours(cell);
            let distances = neighbours
                .iter()
                .map(|&other| squared_distance(own, self.codebook().row(other)).sqrt());
            distances.sum::<f64>() / neighbours.len().max(1) as f64
        };
        (0..self.grid.cells()).map(mean_distance).collect()
    }
}

impl PartialEq for SomModel {
    fn eq(&self, other: &Self) -> bool {
        self.grid == other.grid && self.codebook() == other.codebook()
    }
}
