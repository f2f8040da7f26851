use galsort_math::{
    BLOCK_ROWS, Block, Error as MathError, Matrix, Rows, dot, map_chunks, product, stream,
    symmetric_eigen,
};
use rand::RngExt;
use rand_distr::StandardNormal;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::density::{Blocks, Density};
use crate::marginal::Marginals;
use crate::{Error, FemParameters};

/// A fitted mixture, ready to classify rows. A row with gaps is judged on the features that it
/// has; beyond marking gaps, precisions play no part.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(try_from = "FemParameters", into = "FemParameters")]
pub struct FemModel {
    parameters: FemParameters,
    pub(crate) density: Density,
}

/// A row's two most probable classes, from 0. A tie goes to the lower class.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Membership {
    /// The most probable class.
    pub class: u16,
    /// Its posterior probability.
    pub probability: f64,
    /// The runner-up; in a model of one class, that class again, with probability 0.
    pub second_class: u16,
    /// Its posterior probability.
    pub second_probability: f64,
}

impl FemModel {
    /// Checks the parameters, and prepares them for use.
    pub fn new(parameters: FemParameters) -> Result<Self, Error> {
        parameters.check()?;
        Ok(Self { density: Density::new(&parameters)?, parameters })
    }

    /// The numbers that define the mixture.
    pub fn parameters(&self) -> &FemParameters {
        &self.parameters
    }

    /// The number of classes.
    pub fn classes(&self) -> usize {
        self.parameters.classes()
    }

    /// Each row's two most probable classes.
    pub fn classify(&self, rows: Rows<'_>) -> Result<Vec<Membership>, Error> {
        self.check(rows)?;
        Ok(map_chunks(rows, |rows, memberships| self.classify_chunk(rows, memberships)))
    }

    /// The posterior probabilities: a row per row, and a column per class.
    pub fn posteriors(&self, rows: Rows<'_>) -> Result<Matrix, Error> {
        const CHUNK_ROWS: usize = 2048;
        self.check(rows)?;
        let k = self.classes();
        let mut posteriors = Matrix::zeros(rows.len(), k);
        posteriors.values_mut().par_chunks_mut(CHUNK_ROWS * k).enumerate().for_each(
            |(i, values)| {
                self.for_each_row(
                    rows.slice(i * CHUNK_ROWS..(i + 1) * CHUNK_ROWS),
                    |i, _, probabilities| {
                        values[i * k..][..k].copy_from_slice(probabilities);
                    },
                );
            },
        );
        Ok(posteriors)
    }

    /// The mixture's log-density at each row. Times the weights, these add up to the log-likelihood.
    pub fn log_densities(&self, rows: Rows<'_>) -> Result<Vec<f64>, Error> {
        self.check(rows)?;
        Ok(map_chunks(rows, |rows, densities| {
            self.for_each_row(rows, |i, scores, probabilities| {
                // The best class's posterior is its density over the mixture's.
                let [best, _] = two_best(scores);
                densities[i] = scores[best] - probabilities[best].ln();
            });
        }))
    }

    /// Each row's coordinates in the discriminative subspace, U'(y - mean); NaN for a row with gaps.
    pub fn project(&self, rows: Rows<'_>) -> Result<Matrix, Error> {
        self.check(rows)?;
        let FemParameters { kept, axes, .. } = &self.parameters;
        let centred = Matrix::from_fn(rows.len(), kept.len(), |i, j| {
            let row = rows.row(i);
            if row.has(kept[j]) { row.values[kept[j]] - self.density.origin[j] } else { f64::NAN }
        });
        Ok(product(centred.view(), axes.view().transpose()))
    }

    /// `count` simulated rows of the kept features, and the class that each was drawn from.
    pub fn sample(&self, count: usize, seed: u64) -> Result<(Matrix, Vec<u16>), Error> {
        let FemParameters { kept, means, proportions, .. } = &self.parameters;
        let root = |class: usize| {
            let eigen = symmetric_eigen(&self.parameters.covariance(class))?;
            Ok(Matrix::from_fn(kept.len(), kept.len(), |j, i| {
                eigen.vectors[(i, j)] * eigen.values[i].max(0.0).sqrt()
            }))
        };
        let roots = (0..self.classes()).map(root).collect::<Result<Vec<_>, MathError>>()?;
        let totals: Vec<f64> =
            (1..=self.classes()).map(|k| proportions[..k].iter().sum()).collect();
        let (mut stream, mut rows, mut classes) =
            (stream(seed, 0), Matrix::zeros(count, kept.len()), Vec::new());
        for i in 0..count {
            let class = galsort_math::draw_in_proportion(&totals, &mut stream).unwrap_or_default();
            let noise: Vec<f64> = kept.iter().map(|_| stream.sample(StandardNormal)).collect();
            (0..kept.len())
                .for_each(|j| rows[(i, j)] = means[(class, j)] + dot(roots[class].row(j), &noise));
            classes.push(class as u16);
        }
        Ok((rows, classes))
    }

    fn check(&self, rows: Rows<'_>) -> Result<(), MathError> {
        MathError::check_shape("features", self.parameters.features, rows.features())
    }

    pub(crate) fn classify_chunk(&self, rows: Rows<'_>, memberships: &mut [Membership]) {
        self.for_each_row(rows, |i, scores, probabilities| {
            // Scores still rank classes whose posteriors have underflowed to 0.
            let [best, second] = two_best(scores);
            memberships[i] = Membership {
                class: best as u16,
                probability: probabilities[best],
                second_class: second as u16,
                second_probability: if second == best { 0.0 } else { probabilities[second] },
            };
        });
    }

    /// Calls `visit(row, scores, posteriors)` for each row, on the calling thread.
    fn for_each_row(&self, rows: Rows<'_>, mut visit: impl FnMut(usize, &[f64], &[f64])) {
        let (kept, k) = (&self.parameters.kept, self.classes());
        let (mut blocks, mut marginals) = (Blocks::new(&self.parameters), None);
        let (mut ones, mut scores, mut probabilities) = (Block::new(1), vec![0.0; k], vec![0.0; k]);
        ones.column_mut(0).fill(1.0);
        for (first, rows) in (0..).step_by(BLOCK_ROWS).zip(rows.chunks(BLOCK_ROWS)) {
            self.density.score(rows, kept, &mut blocks);
            for (i, row) in
                rows.iter().enumerate().filter(|(_, row)| !kept.iter().all(|&j| row.has(j)))
            {
                let scores =
                    marginals.get_or_insert_with(|| Marginals::new(&self.parameters)).scores(row);
                (0..k).for_each(|class| blocks.scores.column_mut(class)[i] = scores[class]);
            }
            let mut posteriors = blocks.scores.clone();
            posteriors.normalise(&ones);
            for i in 0..rows.len() {
                for class in 0..k {
                    (scores[class], probabilities[class]) =
                        (blocks.scores.column(class)[i], posteriors.column(class)[i]);
                }
                visit(first + i, &scores, &probabilities);
            }
        }
    }
}

fn two_best(scores: &[f64]) -> [usize; 2] {
    let other = 1.min(scores.len() - 1);
    let [mut best, mut second] = if scores[other] > scores[0] { [other, 0] } else { [0, other] };
    for (class, &score) in scores.iter().enumerate().skip(2) {
        if score > scores[best] {
            (best, second) = (class, best);
        } else if score > scores[second] {
            second = class;
        }
    }
    [best, second]
}

impl TryFrom<FemParameters> for FemModel {
    type Error = Error;

    fn try_from(parameters: FemParameters) -> Result<Self, Error> {
        Self::new(parameters)
    }
}

impl From<FemModel> for FemParameters {
    fn from(model: FemModel) -> Self {
        model.parameters
    }
}

impl PartialEq for FemModel {
    fn eq(&self, other: &Self) -> bool {
        self.parameters == other.parameters
    }
}
