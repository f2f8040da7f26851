use std::sync::Arc;

use galsort_math::{CentreIndex, Error as MathError, Matrix, Monitor, RowSource};
use serde::{Deserialize, Serialize};

use crate::neighbourhood::Blur;
use crate::pass::Pass;
use crate::{Error, Grid, Quality, SomModel, Start, batch, online};

/// How cells learn.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Rule {
    /// Once per epoch, from all rows together.
    #[default]
    Batch,
    /// After every row, in random order. It needs the rows in memory, and uses one core.
    Online,
}

/// The settings of a map.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Som {
    /// The geometry.
    pub grid: Grid,
    /// The number of full passes over the rows.
    pub epochs: usize,
    /// How cells learn.
    pub rule: Rule,
    /// Where they begin.
    pub start: Start,
    /// The neighbourhood's first and last width, in cells; it falls geometrically. A wider end
    /// gives a smoother map, with a larger quantization error and a smaller topographic one.
    pub sigma: [f64; 2],
    /// The online rule's first and last learning rate; it falls geometrically.
    pub rate: [f64; 2],
    /// The seed of a random start, and of the online rule's order.
    pub seed: u64,
}

/// A trained map, and how the training went.
#[derive(Clone, Debug, PartialEq)]
pub struct SomFit {
    /// The map.
    pub model: SomModel,
    /// The errors on the training rows at the start, and after each epoch.
    pub curve: Vec<Quality>,
    /// The number of training rows in each cell.
    pub hits: Vec<u64>,
}

impl SomFit {
    /// The final errors on the training rows. They flatter a map that has more cells than rows.
    pub fn quality(&self) -> Quality {
        self.curve.last().copied().unwrap_or_default()
    }
}

impl Som {
    /// More epochs than this gain next to nothing.
    pub const DEFAULT_EPOCHS: usize = 50;

    /// 50 batch epochs, with sigma falling from a quarter of the longer side to 1.
    pub fn new(grid: Grid) -> Self {
        let widest = (grid.width().max(grid.height()) as f64 / 4.0).max(1.0);
        Self {
            grid,
            epochs: Self::DEFAULT_EPOCHS,
            rule: Rule::Batch,
            start: Start::Pca,
            sigma: [widest, 1.0],
            rate: [0.5, 0.02],
            seed: 0,
        }
    }

    /// Trains a map. The monitor advances once per epoch.
    pub fn fit(&self, source: &impl RowSource, monitor: &dyn Monitor) -> Result<SomFit, Error> {
        self.fit_from(
            source,
            &self.start.codebook(&self.grid, source.sample(), self.seed)?,
            monitor,
        )
    }

    /// Trains a map from the given codebook, which has a row per cell.
    pub fn fit_from(
        &self,
        source: &impl RowSource,
        codebook: &Matrix,
        monitor: &dyn Monitor,
    ) -> Result<SomFit, Error> {
        self.check_input(source, codebook)?;
        // Inside the pool, an epoch hands out its work without waking a sleeping caller each time.
        rayon::scope(|_| self.train(source, codebook, monitor))
    }

    fn train(
        &self,
        source: &impl RowSource,
        codebook: &Matrix,
        monitor: &dyn Monitor,
    ) -> Result<SomFit, Error> {
        // Cells that are close on the map stay close in feature space, so patches of the map group
        // them well at every epoch. Only with many rows does it pay to group them anew.
        let regroup = source.row_count() > 8 * self.grid.cells();
        let places = Matrix::from_fn(self.grid.cells(), 2, |cell, j| {
            <[f64; 2]>::from(self.grid.position(cell))[j]
        });
        let mut index = Arc::new(CentreIndex::new(&places)?.moved(codebook.clone())?);
        let (mut curve, mut memos) = (Vec::new(), Vec::new());
        for epoch in 0..self.epochs {
            monitor.check()?;
            let pass = Pass { grid: self.grid, index: index.clone() };
            let progress =
                if self.epochs > 1 { epoch as f64 / (self.epochs - 1) as f64 } else { 1.0 };
            let blur = || {
                (self.rule == Rule::Batch).then(|| Blur::new(self.grid, self.sigma_at(progress)))
            };
            let (totals, blur) = rayon::join(|| source.statistics(&pass, &mut memos), blur);
            let totals = totals?;
            curve.push(totals.quality());
            let next = match blur {
                Some(blur) => batch::update(index.centres(), &totals, &blur),
                None => {
                    let rows = source.in_memory().ok_or(Error::OnlineNeedsMemory)?;
                    online::epoch(self, epoch, index.centres(), rows, monitor)?
                }
            };
            index = Arc::new(if regroup { CentreIndex::new(&next)? } else { index.moved(next)? });
            monitor.advance(1);
        }
        let model = SomModel::new(self.grid, index.centres())?;
        let survey = model.survey(source)?;
        curve.push(survey.quality);
        Ok(SomFit { model, curve, hits: survey.hits })
    }

    /// Checks that every setting is in range.
    pub fn check(&self) -> Result<(), Error> {
        MathError::check_setting("epochs", self.epochs as f64, "at least 1", self.epochs > 0)?;
        for sigma in self.sigma {
            MathError::check_setting(
                "sigma",
                sigma,
                "from 0.001 to 1e6",
                (1e-3..=1e6).contains(&sigma),
            )?;
        }
        for rate in self.rate {
            MathError::check_setting(
                "the learning rate",
                rate,
                "from 1e-9 to 1",
                (1e-9..=1.0).contains(&rate),
            )?;
        }
        Ok(())
    }

    fn check_input(&self, source: &impl RowSource, codebook: &Matrix) -> Result<(), Error> {
        MathError::check_shape("cells", self.grid.cells(), codebook.rows())?;
        MathError::check_shape("features", codebook.columns(), source.sample().features())?;
        self.check()?;
        if source.sample().total_weight() == 0.0 {
            return Err(MathError::Empty("rows with weight").into());
        }
        if self.rule == Rule::Online && source.in_memory().is_none() {
            return Err(Error::OnlineNeedsMemory);
        }
        Ok(())
    }

    pub(crate) fn sigma_at(&self, progress: f64) -> f64 {
        geometric(self.sigma, progress)
    }

    pub(crate) fn rate_at(&self, progress: f64) -> f64 {
        geometric(self.rate, progress)
    }
}

fn geometric([first, last]: [f64; 2], progress: f64) -> f64 {
    first * (last / first).powf(progress)
}
