use galsort_math::{Matrix, Monitor, RowSource};
use serde::Serialize;

use crate::step::{Memo, Step, Tally};
use crate::{Error, KMeansModel, seeding};

/// How one start went.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct KMeansRecord {
    /// The weighted sum of squared distances (chi-square, with errors) to the nearest centre.
    pub inertia: f64,
    /// The rows in each class, not counting those of weight 0.
    pub sizes: Vec<u64>,
    /// How many times the centres moved.
    pub iterations: usize,
    /// Whether they came to rest.
    pub converged: bool,
    /// How many times a class was left empty, and began again at the row farthest from any centre.
    pub repairs: usize,
}

/// Where one start ended.
#[derive(Clone, Debug, PartialEq)]
pub struct KMeansStart {
    /// Its centres.
    pub model: KMeansModel,
    /// Its figures.
    pub record: KMeansRecord,
}

pub(crate) struct Lloyd<'a> {
    pub(crate) mean: Vec<f64>,
    pub(crate) least_shift: f64,
    pub(crate) max_iterations: usize,
    pub(crate) monitor: &'a dyn Monitor,
}

impl Lloyd<'_> {
    pub(crate) fn run(
        &self,
        source: &impl RowSource,
        mut centres: Matrix,
        mut memos: Vec<Memo>,
    ) -> Result<KMeansStart, Error> {
        // Precisions span too many decades to be taken out of a sum again.
        let mut afresh = source.sample().precision().is_some();
        let (mut iterations, mut repairs, mut confirming) = (0, 0, false);
        loop {
            self.monitor.check()?;
            let last = iterations >= self.max_iterations;
            let mut step = |afresh| -> Result<_, Error> {
                let tally =
                    source.statistics(&Step { centres: centres.clone(), afresh }, &mut memos)?;
                let next = means(&tally, &centres);
                let moves = next.values().iter().zip(centres.values());
                let shift: f64 = moves.map(|(a, b)| (a - b).powi(2)).sum();
                Ok((tally, next, shift))
            };
            // The answer always rests on fresh sums, so it owes nothing to what the source remembers.
            // That needs them one step before the end too, unless the centres have come to a standstill.
            let (mut tally, mut next, mut shift) =
                step(afresh || iterations + 1 >= self.max_iterations)?;
            if !afresh && shift > 0.0 && shift <= self.least_shift {
                (tally, next, shift) = step(true)?;
            }
            let empty: Vec<usize> = (0..centres.rows()).filter(|&k| tally.sizes[k] == 0).collect();
            let converged = empty.is_empty() && shift <= self.least_shift;
            if last || (converged && afresh) {
                let sizes = tally.sizes.iter().map(|size| size.unsigned_abs()).collect();
                let record =
                    KMeansRecord { inertia: tally.inertia, sizes, iterations, converged, repairs };
                return Ok(KMeansStart { model: KMeansModel::new(centres)?, record });
            }
            for &class in &empty {
                seeding::repair(&mut next, class, source.sample(), &self.mean)?;
            }
            repairs += empty.len();
            iterations += usize::from(!converged && !confirming);
            (afresh, confirming) = (afresh || converged, converged);
            centres = next;
        }
    }
}

/// The class means. A centre stays where it is in a feature that none of its rows has.
fn means(tally: &Tally, previous: &Matrix) -> Matrix {
    Matrix::from_fn(previous.rows(), previous.columns(), |k, j| {
        let weight = tally.weights[(k, j % tally.weights.columns())];
        if tally.sizes[k] > 0 && weight > 0.0 {
            tally.sums[(k, j)] / weight
        } else {
            previous[(k, j)]
        }
    })
}
