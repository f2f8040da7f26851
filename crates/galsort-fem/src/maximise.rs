//! The F and M steps: from each class's sums to the next parameters.

use galsort_math::{
    Error as MathError, FisherStep, Matrix, Moments, PowerSums, dot, fisher_subspace, product,
    symmetric_eigen, whitener,
};

use crate::density::log_determinant;
use crate::variant::Shape;
use crate::{Error, FemParameters, Variant};

/// What stays fixed through a fit.
pub(crate) struct Problem {
    pub(crate) variant: Variant,
    pub(crate) step: FisherStep,
    pub(crate) features: usize,
    pub(crate) kept: Vec<usize>,
    pub(crate) dimension: usize,
    /// No variance may be smaller.
    pub(crate) floor: f64,
    /// Whether that is the limit of double precision, and not a setting.
    pub(crate) floor_is_numerical: bool,
    /// A class with less weight has collapsed.
    pub(crate) least_weight: f64,
}

/// Each class's share, mean and covariance.
pub(crate) struct Classes {
    proportions: Vec<f64>,
    origin: Vec<f64>,
    /// About the origin.
    moments: Vec<Moments>,
}

/// The best variances for one subspace.
pub(crate) struct Candidate {
    pub(crate) parameters: FemParameters,
    /// The part of the expected complete log-likelihood that depends on the subspace, times 2 / n.
    pub(crate) merit: f64,
    pub(crate) floored: bool,
}

impl Problem {
    pub(crate) fn classes(
        &self,
        sums: &PowerSums,
        origin: &[f64],
        iterations: usize,
    ) -> Result<Classes, Error> {
        let moments: Vec<Moments> = (0..sums.classes()).map(|class| sums.moments(class)).collect();
        if let Some(class) =
            moments.iter().position(|m| m.weight.is_nan() || m.weight < self.least_weight)
        {
            return Err(Error::Collapsed { class, iterations });
        }
        let total: f64 = moments.iter().map(|class| class.weight).sum();
        let proportions = moments.iter().map(|class| class.weight / total).collect();
        Ok(Classes { proportions, origin: origin.to_vec(), moments })
    }

    /// The F step.
    pub(crate) fn subspace(&self, classes: &Classes) -> Result<Matrix, Error> {
        let (Classes { proportions, moments, .. }, p) = (classes, self.kept.len());
        let shares = || proportions.iter().zip(moments);
        let mean: Vec<f64> =
            (0..p).map(|j| shares().map(|(share, class)| share * class.mean[j]).sum()).collect();
        let offsets = Matrix::from_fn(moments.len(), p, |k, j| {
            proportions[k].sqrt() * (moments[k].mean[j] - mean[j])
        });
        let mut total = product(offsets.view().transpose(), offsets.view());
        shares().for_each(|(&share, class)| total.add_scaled(share, &class.covariance));
        Ok(fisher_subspace(&offsets, &total, self.dimension, self.step)?)
    }

    /// The M step.
    pub(crate) fn maximise(&self, classes: &Classes, axes: Matrix) -> Result<Candidate, Error> {
        let Classes { proportions, origin, moments } = classes;
        let (k, p, d) = (moments.len(), self.kept.len(), self.dimension);
        let project = |class: &Moments| {
            product(product(axes.view(), class.covariance.view()).view(), axes.view().transpose())
        };
        let mut inside: Vec<Matrix> = moments.iter().map(project).collect();
        let rest = |(class, sigma): (&Moments, &Matrix)| {
            (class.covariance.trace() - sigma.trace()) / (p - d) as f64
        };
        let mut outside: Vec<f64> = moments.iter().zip(&inside).map(rest).collect();
        if !self.variant.outside_per_class {
            outside = vec![dot(proportions, &outside)];
        }
        if !self.variant.inside_per_class {
            let mut pooled = Matrix::zeros(d, d);
            proportions
                .iter()
                .zip(&inside)
                .for_each(|(&share, sigma)| pooled.add_scaled(share, sigma));
            inside = vec![pooled];
        }

        let share = |i: usize, of: usize| if of == 1 { 1.0 } else { proportions[i] };
        let (mut merit, mut floored) = (0.0, false);
        for i in 0..outside.len() {
            let beta = outside[i].max(self.floor);
            merit -= share(i, outside.len()) * (p - d) as f64 * (beta.ln() + outside[i] / beta);
            floored |= beta > outside[i];
            outside[i] = beta;
        }
        for i in 0..inside.len() {
            let (sigma, raised) = self.constrain(&inside[i])?;
            let whiten = whitener(&sigma).ok_or(MathError::Singular("a class's covariance"))?;
            let misfit = dot(product(whiten.view(), inside[i].view()).values(), whiten.values());
            merit -= share(i, inside.len()) * (log_determinant(&whiten) + misfit);
            floored |= raised;
            inside[i] = sigma;
        }

        let parameters = FemParameters {
            variant: self.variant,
            features: self.features,
            kept: self.kept.clone(),
            proportions: proportions.clone(),
            means: Matrix::from_fn(k, p, |class, j| origin[j] + moments[class].mean[j]),
            axes,
            inside: inside.iter().cycle().take(k).cloned().collect(),
            outside: outside.iter().cycle().take(k).copied().collect(),
        };
        Ok(Candidate { parameters, merit, floored })
    }

    /// The likeliest covariance of the variant's shape that respects the floor, and whether it touches it.
    fn constrain(&self, observed: &Matrix) -> Result<(Matrix, bool), MathError> {
        let d = self.dimension;
        let diagonal = |variance: &dyn Fn(usize) -> f64| {
            let sigma =
                Matrix::from_fn(
                    d,
                    d,
                    |i, j| if i == j { variance(i).max(self.floor) } else { 0.0 },
                );
            (sigma, (0..d).any(|i| variance(i) < self.floor))
        };
        match self.variant.shape {
            Shape::Isotropic => Ok(diagonal(&|_| observed.trace() / d as f64)),
            Shape::Diagonal => Ok(diagonal(&|i| observed[(i, i)])),
            Shape::Full => {
                let symmetric = |i: usize, j: usize| observed[(i.max(j), i.min(j))];
                let lowered =
                    Matrix::from_fn(d, d, |i, j| symmetric(i, j) - f64::from(i == j) * self.floor);
                // A Cholesky factor shows cheaply that no eigenvalue is under the floor.
                if whitener(&lowered).is_some() {
                    return Ok((Matrix::from_fn(d, d, symmetric), false));
                }
                let eigen = symmetric_eigen(observed)?;
                let root = Matrix::from_fn(d, d, |i, j| {
                    eigen.values[i].max(self.floor).sqrt() * eigen.vectors[(i, j)]
                });
                Ok((product(root.view().transpose(), root.view()), true))
            }
        }
    }
}
