//! Scores for rows with gaps. A Gaussian's marginal is the Gaussian of the remaining features, so
//! nothing is filled in.

use std::collections::HashMap;
use std::f64::consts::TAU;

use galsort_math::{Matrix, Row, dot, whitener};

use crate::FemParameters;
use crate::density::log_determinant;

pub(crate) struct Marginals<'a> {
    parameters: &'a FemParameters,
    covariances: Vec<Matrix>,
    /// For each set of measured features seen so far, each class's whitener and log-normaliser.
    known: HashMap<Vec<usize>, Vec<Option<(Matrix, f64)>>>,
}

impl<'a> Marginals<'a> {
    pub(crate) fn new(parameters: &'a FemParameters) -> Self {
        let covariances =
            (0..parameters.classes()).map(|class| parameters.covariance(class)).collect();
        Self { parameters, covariances, known: HashMap::new() }
    }

    /// Each class's ln(pi_k N) on the features that the row has.
    pub(crate) fn scores(&mut self, row: Row<'_>) -> Vec<f64> {
        let FemParameters { kept, means, proportions, .. } = self.parameters;
        let measured: Vec<usize> = (0..kept.len()).filter(|&j| row.has(kept[j])).collect();
        let size = measured.len();
        let prepare = |covariance: &Matrix| {
            let whiten = whitener(&Matrix::from_fn(size, size, |i, j| {
                covariance[(measured[i], measured[j])]
            }))?;
            let log_volume = size as f64 * TAU.ln() + log_determinant(&whiten);
            Some((whiten, log_volume))
        };
        let classes = self
            .known
            .entry(measured.clone())
            .or_insert_with(|| self.covariances.iter().map(prepare).collect());
        let score = |(class, prepared): (usize, &Option<(Matrix, f64)>)| {
            // A class too thin to factorise has no density off its own sheet.
            let Some((whiten, log_volume)) = prepared else { return -1e300 };
            let offset: Vec<f64> =
                measured.iter().map(|&j| row.values[kept[j]] - means[(class, j)]).collect();
            let mahalanobis: f64 = whiten.iter().map(|axis| dot(axis, &offset).powi(2)).sum();
            proportions[class].ln() - 0.5 * (log_volume + mahalanobis)
        };
        classes.iter().enumerate().map(score).collect()
    }
}
