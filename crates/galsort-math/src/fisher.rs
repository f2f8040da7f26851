//! The subspace that best separates classes: the F step of Bouveyron & Brunet 2012.

use serde::{Deserialize, Serialize};

use crate::linalg::{dot, fix_sign, remove_component, unit_orthogonal_to};
use crate::{Error, Matrix, product, whitener};

/// How the discriminative axes are found. B is the between-class covariance, S the total.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum FisherStep {
    /// Each axis u maximises u'Bu / u'Su, orthogonally to the earlier ones.
    #[default]
    Orthogonal,
    /// The leading left singular vectors of S^-1 B.
    Svd,
}

/// `dimension` orthonormal axes, one per row, each signed so that its largest entry is positive.
///
/// `offsets` has a row sqrt(pi_k) (m_k - m) per class, so that B = offsets' offsets, and `total` is S.
pub fn fisher_subspace(
    offsets: &Matrix,
    total: &Matrix,
    dimension: usize,
    step: FisherStep,
) -> Result<Matrix, Error> {
    let p = offsets.columns();
    Error::check_shape("covariance rows", p, total.rows())?;
    Error::check_setting("dimension", dimension as f64, "at most the features", dimension <= p)?;
    let singular = || Error::Singular("the total covariance");
    let whiten = whitener(total).ok_or_else(singular)?;
    let whitened = product(offsets.view(), whiten.view().transpose());

    let mut axes = match step {
        FisherStep::Orthogonal => orthogonal_axes(whitened, &whiten, dimension),
        FisherStep::Svd => {
            let solved = product(whitened.view(), whiten.view());
            let ratio = product(solved.view().transpose(), offsets.view());
            let svd = ratio.view().svd().map_err(|_| singular())?;
            Matrix::from_view(svd.U().subcols(0, dimension).transpose())
        }
    };
    (0..dimension).for_each(|i| fix_sign(axes.row_mut(i)));
    Ok(axes)
}

/// With S = LL' and v = L'u, the ratio is v'A'Av / v'v for the whitened offsets A, and u is
/// orthogonal to an earlier axis e when v is orthogonal to L^-1 e. So each axis is the leading
/// singular vector of A, once those directions are projected out of it.
fn orthogonal_axes(mut whitened: Matrix, whiten: &Matrix, dimension: usize) -> Matrix {
    let p = whiten.rows();
    let (mut axes, mut barred) = (Vec::new(), Vec::new());
    for _ in 0..dimension {
        let direction = unit_orthogonal_to(&barred, leading_right_vector(&whitened));
        let axis = unit_orthogonal_to(&axes, mix_rows(whiten, &direction));
        let bar = unit_orthogonal_to(&barred, whiten.iter().map(|row| dot(row, &axis)).collect());
        (0..whitened.rows()).for_each(|k| remove_component(whitened.row_mut(k), &bar));
        barred.push(bar);
        axes.push(axis);
    }
    Matrix::from_fn(dimension, p, |i, j| axes[i][j])
}

/// The leading right singular vector, not normalised. Squaring the Gram matrix until it has rank
/// one is several times quicker than a full decomposition, of which one vector would be used.
fn leading_right_vector(matrix: &Matrix) -> Vec<f64> {
    let mut power = product(matrix.view(), matrix.view().transpose());
    // Sixty squarings separate any two eigenvalues that double precision can tell apart.
    for _ in 0..60 {
        let trace = power.trace();
        if !trace.is_normal() {
            return vec![0.0; matrix.columns()];
        }
        let inverse = trace.recip();
        power.values_mut().iter_mut().for_each(|entry| *entry *= inverse);
        power = product(power.view(), power.view());
        // The shortfall is twice the other eigenvalues' share before this squaring.
        if 1.0 - power.trace() < 1e-8 {
            break;
        }
    }
    let longest = (0..power.rows()).max_by(|&a, &b| power[(a, a)].total_cmp(&power[(b, b)]));
    mix_rows(matrix, longest.map_or(&[], |k| power.row(k)))
}

fn mix_rows(matrix: &Matrix, shares: &[f64]) -> Vec<f64> {
    let mut mix = vec![0.0; matrix.columns()];
    for (row, share) in matrix.iter().zip(shares) {
        mix.iter_mut().zip(row).for_each(|(sum, entry)| *sum += share * entry);
    }
    mix
}
