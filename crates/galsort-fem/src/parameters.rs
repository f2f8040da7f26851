use galsort_math::{Matrix, Rows, product};
use serde::{Deserialize, Serialize};

use crate::{Error, Variant};

/// The numbers that define a mixture. Vectors and matrices cover the `kept` features only.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FemParameters {
    /// The constraints that the covariances obey.
    pub variant: Variant,
    /// The number of features in a row.
    pub features: usize,
    /// Those that the model uses, in order. The rest were constant, or followed from earlier ones.
    pub kept: Vec<usize>,
    /// Each class's share, pi_k.
    pub proportions: Vec<f64>,
    /// Each class's mean m_k, one per row.
    pub means: Matrix,
    /// The orthonormal axes of the subspace, one per row: U transposed.
    pub axes: Matrix,
    /// Each class's covariance along the axes, Sigma_k.
    pub inside: Vec<Matrix>,
    /// Each class's variance in every other direction, beta_k.
    pub outside: Vec<f64>,
}

impl FemParameters {
    /// The number of classes.
    pub fn classes(&self) -> usize {
        self.proportions.len()
    }

    /// The mean of the whole mixture.
    pub fn mean(&self) -> Vec<f64> {
        let weighted = |j: usize| {
            self.means.iter().zip(&self.proportions).map(|(m, share)| share * m[j]).sum()
        };
        (0..self.kept.len()).map(weighted).collect()
    }

    /// One class's covariance, U Sigma U' + beta (I - UU').
    pub fn covariance(&self, class: usize) -> Matrix {
        self.embed(&self.inside[class], self.outside[class])
    }

    /// The same classes, with class `order[i]` as class `i`.
    pub fn reordered(&self, order: &[usize]) -> Self {
        Self {
            proportions: order.iter().map(|&k| self.proportions[k]).collect(),
            means: self.means.select_rows(order),
            inside: order.iter().map(|&k| self.inside[k].clone()).collect(),
            outside: order.iter().map(|&k| self.outside[k]).collect(),
            ..self.clone()
        }
    }

    /// The matrix that acts as `inside` along the axes, and as `outside` across them.
    pub(crate) fn embed(&self, inside: &Matrix, outside: f64) -> Matrix {
        let mut excess = inside.clone();
        (0..excess.rows()).for_each(|i| excess[(i, i)] -= outside);
        let mut whole =
            product(product(self.axes.view().transpose(), excess.view()).view(), self.axes.view());
        (0..whole.rows()).for_each(|i| whole[(i, i)] += outside);
        whole
    }

    pub(crate) fn check(&self) -> Result<(), Error> {
        let require =
            |holds: bool, what| if holds { Ok(()) } else { Err(Error::InvalidParameters(what)) };
        let (k, p, d) = (self.classes(), self.kept.len(), self.axes.rows());
        require(
            (1..=galsort_kmeans::MOST_CLASSES).contains(&k) && d < p,
            "their sizes are out of range",
        )?;
        require(
            self.kept.is_sorted_by(|a, b| a < b) && self.kept[p - 1] < self.features,
            "no such features",
        )?;
        let counts = [self.means.rows(), self.inside.len(), self.outside.len()];
        let square = self.inside.iter().all(|sigma| (sigma.rows(), sigma.columns()) == (d, d));
        require(
            counts == [k; 3] && [self.means.columns(), self.axes.columns()] == [p; 2] && square,
            "their sizes disagree",
        )?;
        require(Rows::new(self.means.values(), p).is_ok(), "a mean is not finite")?;
        let diagonals = self.inside.iter().flat_map(|sigma| (0..d).map(move |i| &sigma[(i, i)]));
        let mut positives = self.proportions.iter().chain(&self.outside).chain(diagonals);
        require(
            positives.all(|x| x.is_normal() && *x > 0.0),
            "a share or a variance is not positive",
        )?;
        require(
            (self.proportions.iter().sum::<f64>() - 1.0).abs() < 1e-9,
            "the shares do not add up to 1",
        )?;
        let gram = product(self.axes.view(), self.axes.view().transpose());
        let orthonormal =
            (0..d * d).all(|i| (gram.values()[i] - f64::from(i / d == i % d)).abs() < 1e-9);
        require(orthonormal, "the axes are not orthonormal")
    }
}
