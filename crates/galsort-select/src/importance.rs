//! Which features tell the classes apart.

use galsort_fem::FemParameters;
use galsort_math::{Matrix, Rows, Spread, dot};

use crate::{Error, Partition};

/// Each feature's share in the discriminative subspace (Siudek et al. 2018, Sect. 2.2). The shares
/// add up to 1, and a dropped feature has 0.
///
/// On each axis a feature's part is its squared loading times its variance, so that units cancel.
/// Axes count by their Fisher ratio. Features that nearly repeat each other can load heavily with
/// opposite signs: only a refit without one shows that it is needed.
pub fn subspace_importance(mixture: &FemParameters) -> Vec<f64> {
    let (p, mean) = (mixture.kept.len(), mixture.mean());
    let (mut between, mut total) = (Matrix::zeros(p, p), Matrix::zeros(p, p));
    for (class, &share) in mixture.proportions.iter().enumerate() {
        let offset = |j: usize| mixture.means[(class, j)] - mean[j];
        between.add_scaled(share, &Matrix::from_fn(p, p, |i, j| offset(i) * offset(j)));
        total.add_scaled(share, &mixture.covariance(class));
    }
    total.add_scaled(1.0, &between);
    let mut shares = vec![0.0; mixture.features];
    for axis in mixture.axes.iter() {
        let along = |matrix: &Matrix| -> f64 {
            matrix.iter().zip(axis).map(|(row, loading)| loading * dot(row, axis)).sum()
        };
        let parts: Vec<f64> = (0..p).map(|j| axis[j].powi(2) * total[(j, j)]).collect();
        let factor = along(&between) / along(&total) / parts.iter().sum::<f64>();
        mixture.kept.iter().zip(parts).for_each(|(&j, part)| shares[j] += factor * part);
    }
    let sum: f64 = shares.iter().sum();
    shares.into_iter().map(|share| share / sum).collect()
}

/// For each feature, the share of its weighted variance that lies between the classes; NaN if it
/// is constant.
pub fn explained_variance(rows: Rows<'_>, partition: &Partition) -> Result<Vec<f64>, Error> {
    partition.check_rows(rows.len())?;
    let occupied = partition.members().into_iter().filter(|members| !members.is_empty());
    let classes: Vec<Spread> = occupied
        .map(|members| Spread::of(&rows.select(&members).rows()))
        .collect::<Result<_, _>>()?;
    let variances: Vec<Vec<f64>> = classes.iter().map(Spread::variance).collect();
    let explained = |j: usize| {
        let sum = |term: &dyn Fn(usize) -> f64| -> f64 {
            classes.iter().enumerate().map(|(c, class)| class.weight()[j] * term(c)).sum()
        };
        // Counted from one class's mean, a constant feature's offsets are exactly 0.
        let offset = |c: usize| classes[c].mean()[j] - classes[0].mean()[j];
        let mean = sum(&offset) / sum(&|_| 1.0);
        let between = sum(&|c| (offset(c) - mean).powi(2));
        between / (between + sum(&|c| variances[c][j]))
    };
    Ok((0..rows.features()).map(explained).collect())
}
