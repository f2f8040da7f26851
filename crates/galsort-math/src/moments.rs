use serde::{Deserialize, Serialize};

use crate::{
    Accumulate, BLOCK_ROWS, Block, Error, Matrix, Merge, PassVisitor, RowSource, Rows, TermSums,
    Terms,
};

/// Shows `visitor` the passes that this crate makes.
pub fn visit_passes(visitor: &mut impl PassVisitor) {
    visitor.visit::<MeasureSpread>();
    visitor.visit::<MeasureMoments>();
}

/// The weighted mean and variance of each feature, over the entries that were measured.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Spread {
    weight: Vec<f64>,
    mean: Vec<f64>,
    squares: Vec<f64>,
}

impl Spread {
    /// Measures the spread in one pass.
    pub fn of(source: &impl RowSource) -> Result<Self, Error> {
        source.statistics(&MeasureSpread, &mut Vec::new())
    }

    /// The weight of the rows that have each feature.
    pub fn weight(&self) -> &[f64] {
        &self.weight
    }

    /// The means: exactly the value of a constant feature, and 0 for one that is never measured.
    pub fn mean(&self) -> &[f64] {
        &self.mean
    }

    /// The variances, divided by the total weight; exactly 0 for a constant feature.
    pub fn variance(&self) -> Vec<f64> {
        let pairs = self.squares.iter().zip(&self.weight);
        pairs.map(|(squares, &weight)| if weight > 0.0 { squares / weight } else { 0.0 }).collect()
    }
}

impl Merge for Spread {
    // Chan, Golub & LeVeque's pairwise update.
    fn merge(&mut self, later: Self) {
        for j in (0..self.mean.len()).filter(|&j| later.weight[j] > 0.0) {
            let share = later.weight[j] / (self.weight[j] + later.weight[j]);
            let step = later.mean[j] - self.mean[j];
            self.squares[j] += later.squares[j] + step * step * self.weight[j] * share;
            self.mean[j] += step * share;
            self.weight[j] += later.weight[j];
        }
    }
}

#[derive(Serialize, Deserialize)]
struct MeasureSpread;

impl Accumulate for MeasureSpread {
    type Stats = Spread;
    type Memo = ();
    const CHUNK_ROWS: usize = 1024;

    fn accumulate(&self, rows: Rows<'_>, (): &mut ()) -> Spread {
        // Counting from a real entry keeps a constant feature exactly constant.
        let first =
            |j| rows.iter().find(|row| row.weight > 0.0 && row.has(j)).map(|row| row.values[j]);
        let mut mean: Vec<f64> = (0..rows.features()).map(|j| first(j).unwrap_or(0.0)).collect();
        let weight = sums_about(rows, &mean, |weight, _| weight);
        let offsets = sums_about(rows, &mean, |weight, offset| weight * offset);
        for j in (0..mean.len()).filter(|&j| weight[j] > 0.0) {
            mean[j] += offsets[j] / weight[j];
        }
        let squares = sums_about(rows, &mean, |weight, offset| weight * offset * offset);
        Spread { weight, mean, squares }
    }
}

/// For each feature, the sum of `term(weight, offset from the origin)`, where a gap has no weight.
fn sums_about(rows: Rows<'_>, origin: &[f64], term: impl Fn(f64, f64) -> f64) -> Vec<f64> {
    let (mut sums, complete) = (vec![0.0; origin.len()], vec![1.0; origin.len()]);
    for row in rows.iter() {
        let entries = row.values.iter().zip(origin).zip(row.precision.unwrap_or(&complete));
        for (sum, ((value, origin), &precision)) in sums.iter_mut().zip(entries) {
            *sum += term(if precision > 0.0 { row.weight } else { 0.0 }, value - origin);
        }
    }
    sums
}

/// The weight, mean and covariance of some rows.
#[derive(Clone, Debug, PartialEq)]
pub struct Moments {
    /// The sum of the weights.
    pub weight: f64,
    /// The weighted mean.
    pub mean: Vec<f64>,
    /// The covariance, divided by the total weight.
    pub covariance: Matrix,
}

impl Moments {
    /// Measures the moments. A missing entry counts as its feature's mean.
    pub fn of(source: &impl RowSource) -> Result<Self, Error> {
        Self::about(source, Spread::of(&source.sample())?.mean())
    }

    /// The same in one pass, given a point near the mean from which to count.
    pub fn about(source: &impl RowSource, origin: &[f64]) -> Result<Self, Error> {
        Error::check_shape("features", origin.len(), source.sample().features())?;
        let measure = MeasureMoments { origin: origin.to_vec() };
        let mut moments = source.statistics(&measure, &mut Vec::new())?.moments(0);
        crate::add_to(&mut moments.mean, origin);
        if moments.weight > 0.0 { Ok(moments) } else { Err(Error::Empty("rows with weight")) }
    }
}

#[derive(Serialize, Deserialize)]
struct MeasureMoments {
    origin: Vec<f64>,
}

impl Accumulate for MeasureMoments {
    type Stats = PowerSums;
    type Memo = ();
    const CHUNK_ROWS: usize = 4096;

    fn accumulate(&self, rows: Rows<'_>, (): &mut ()) -> PowerSums {
        let features: Vec<usize> = (0..rows.features()).collect();
        let (mut block, mut weights) = (Block::new(features.len()), Block::new(1));
        let terms = Terms::quadratic(features.len());
        let mut sums = TermSums::new(&terms, 1);
        for rows in rows.chunks(BLOCK_ROWS) {
            block.load(rows, &features, &self.origin);
            weights.load_weights(rows);
            sums.add(&block, &weights);
        }
        PowerSums::new(features.len(), sums)
    }
}

/// For each class, the weighted sums of 1, y and yy'.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PowerSums {
    features: usize,
    sums: Matrix,
}

impl PowerSums {
    /// Finishes sums over [`Terms::quadratic`] of `features` features.
    pub fn new(features: usize, sums: TermSums<'_>) -> Self {
        Self { features, sums: sums.finish() }
    }

    /// The number of classes.
    pub fn classes(&self) -> usize {
        self.sums.rows()
    }

    /// The moments of one class; NaN if it has no weight.
    pub fn moments(&self, class: usize) -> Moments {
        let (p, sums) = (self.features, self.sums.row(class));
        let weight = sums[0];
        let mean: Vec<f64> = sums[1..=p].iter().map(|sum| sum / weight).collect();
        let covariance = Matrix::from_fn(p, p, |i, j| {
            sums[Terms::position(p, i, j)] / weight - mean[i] * mean[j]
        });
        Moments { weight, mean, covariance }
    }
}

impl Merge for PowerSums {
    fn merge(&mut self, later: Self) {
        self.sums.add_scaled(1.0, &later.sums);
    }
}
