use std::f64::consts::TAU;

use galsort_fem::FemFit;
use galsort_math::{
    Error as MathError, Matrix, Moments, RowSource, independent_features, symmetric_eigen,
};
use serde::Serialize;

use crate::Error;

/// One Gaussian: the probabilistic PCA (Tipping & Bishop 1999) of best BIC. A full covariance would
/// spend so many parameters that it lost to a mixture even on round noise.
///
/// Beating it shows only that the rows are not Gaussian: a bar or a banana beats it too.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct NullModel {
    /// The number of axes that have a variance of their own.
    pub rank: usize,
    /// The weighted log-likelihood, L.
    pub log_likelihood: f64,
    /// The number of free parameters.
    pub parameters: usize,
    /// L - parameters / 2 ln n: larger is better.
    pub bic: f64,
}

impl NullModel {
    /// Fits the features that Fisher-EM would keep, with no standard deviation under `floor`.
    pub fn fit(source: &impl RowSource, floor: f64) -> Result<Self, Error> {
        let Moments { weight, covariance, .. } = Moments::of(source)?;
        let kept = independent_features(&covariance);
        let p = kept.len();
        let observed =
            symmetric_eigen(&Matrix::from_fn(p, p, |i, j| covariance[(kept[i], kept[j])]))?;
        // Under this share of the total, an eigenvalue is lost in rounding.
        let least = (floor * floor).max(1e-14 * observed.values.iter().sum::<f64>());
        let of_rank = |rank: usize| {
            let (own, rest) = observed.values.split_at(rank);
            let pooled = rest.iter().sum::<f64>() / rest.len() as f64;
            let cost = |seen: f64| (TAU * seen.max(least)).ln() + seen / seen.max(least);
            let costs = own.iter().map(|&seen| cost(seen)).sum::<f64>();
            let log_likelihood = -weight / 2.0 * (costs + rest.len() as f64 * cost(pooled));
            let parameters = p + p * rank - rank * rank.saturating_sub(1) / 2 + 1;
            let bic = log_likelihood - parameters as f64 / 2.0 * weight.ln();
            Self { rank, log_likelihood, parameters, bic }
        };
        let best = (0..p).map(of_rank).max_by(|a, b| a.bic.total_cmp(&b.bic));
        Ok(best.ok_or(MathError::Empty("features that vary"))?)
    }

    /// How far a mixture's BIC lies above this one. The mixture is charged for its mean outside the
    /// subspace, which its usual count of parameters leaves out.
    pub fn margin_of(&self, fit: &FemFit) -> f64 {
        let axes = &fit.model.parameters().axes;
        let uncounted = (axes.columns() - axes.rows()) as f64;
        fit.record.bic() - uncounted / 2.0 * fit.record.weight.ln() - self.bic
    }
}
