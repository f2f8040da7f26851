use faer::linalg::matmul::matmul;
use faer::linalg::triangular_solve::solve_lower_triangular_in_place;
use faer::{Accum, Mat, MatRef, Par, Side};

use crate::{Error, Matrix, Moments, RowSource};

/// The product of two matrices whose shapes agree, on the calling thread.
pub fn product(left: MatRef<'_, f64>, right: MatRef<'_, f64>) -> Matrix {
    let mut result = Matrix::zeros(left.nrows(), right.ncols());
    matmul(result.view_mut(), Accum::Replace, left, right, 1.0, Par::Seq);
    result
}

/// For a covariance LL', the matrix L^-1, which turns its offsets into unit Gaussians; `None` unless
/// the covariance is positive definite.
pub fn whitener(covariance: &Matrix) -> Option<Matrix> {
    let size = covariance.rows();
    let square = (covariance.columns() == size).then(|| covariance.view())?;
    let mut inverse = Mat::<f64>::identity(size, size);
    solve_lower_triangular_in_place(square.llt(Side::Lower).ok()?.L(), inverse.as_mut(), Par::Seq);
    Some(Matrix::from_view(inverse.as_ref()))
}

/// The eigenvalues and eigenvectors of a symmetric matrix.
#[derive(Clone, Debug, PartialEq)]
pub struct Eigen {
    /// The eigenvalues, largest first.
    pub values: Vec<f64>,
    /// One unit eigenvector per row, signed so that its largest entry is positive.
    pub vectors: Matrix,
}

/// Decomposes a symmetric matrix.
pub fn symmetric_eigen(matrix: &Matrix) -> Result<Eigen, Error> {
    let size = matrix.rows();
    Error::check_shape("matrix columns", size, matrix.columns())?;
    let singular = || Error::Singular("a symmetric matrix");
    if !matrix.values().iter().all(|value| value.is_finite()) {
        return Err(singular());
    }
    let eigen = matrix.view().self_adjoint_eigen(Side::Lower).map_err(|_| singular())?;
    let mut vectors = Matrix::from_view(eigen.U().reverse_cols().transpose());
    (0..size).for_each(|i| fix_sign(vectors.row_mut(i)));
    Ok(Eigen { values: (0..size).rev().map(|i| eigen.S()[i]).collect(), vectors })
}

/// Principal components.
#[derive(Clone, Debug, PartialEq)]
pub struct Pca {
    /// The weighted mean.
    pub mean: Vec<f64>,
    /// The variance along each axis, largest first.
    pub variances: Vec<f64>,
    /// One unit axis per row.
    pub axes: Matrix,
}

impl Pca {
    /// Finds all components. A missing entry counts as its feature's mean.
    pub fn of(source: &impl RowSource) -> Result<Self, Error> {
        Self::from_moments(Moments::of(source)?)
    }

    /// The components of known moments.
    pub(crate) fn from_moments(moments: Moments) -> Result<Self, Error> {
        let Eigen { values, vectors } = symmetric_eigen(&moments.covariance)?;
        let variances = values.iter().map(|value| value.max(0.0)).collect();
        Ok(Self { mean: moments.mean, variances, axes: vectors })
    }

    /// A row's coordinate on one axis.
    pub fn score(&self, row: &[f64], axis: usize) -> f64 {
        let terms = row.iter().zip(&self.mean).zip(self.axes.row(axis));
        terms.map(|((value, mean), loading)| (value - mean) * loading).sum()
    }
}

/// The features that are neither constant nor a linear combination of earlier ones.
pub fn independent_features(covariance: &Matrix) -> Vec<usize> {
    // The share of a feature's variance that earlier ones must leave unexplained. Double
    // precision leaves about 1e-15; rounding magnitudes to 0.0001 leaves about 1e-9.
    const LEAST_SHARE: f64 = 1e-11;
    let mut kept: Vec<usize> = Vec::new();
    // The Cholesky factor of the kept features, grown a row at a time.
    let mut factor: Vec<Vec<f64>> = Vec::new();
    for j in 0..covariance.rows().min(covariance.columns()) {
        let mut row = Vec::with_capacity(kept.len() + 1);
        for (&i, earlier) in kept.iter().zip(&factor) {
            row.push((covariance[(j, i)] - dot(&row, earlier)) / earlier[row.len()]);
        }
        let unexplained = covariance[(j, j)] - dot(&row, &row);
        if covariance[(j, j)] > 0.0 && unexplained > LEAST_SHARE * covariance[(j, j)] {
            row.push(unexplained.sqrt());
            factor.push(row);
            kept.push(j);
        }
    }
    kept
}

/// Extends orthonormal rows to a square orthogonal matrix that starts with them.
pub fn complete_basis(axes: &Matrix) -> Matrix {
    let (given, size) = (axes.rows(), axes.columns());
    if given == 0 {
        return Matrix::from_fn(size, size, |i, j| f64::from(i == j));
    }
    let basis = axes.view().transpose().qr().compute_Q();
    Matrix::from_fn(size, size, |i, j| if i < given { axes[(i, j)] } else { basis[(j, i)] })
}

/// The unit vector along the part of `vector` that is orthogonal to an incomplete orthonormal
/// basis, or any such unit vector if that part is lost in rounding.
pub(crate) fn unit_orthogonal_to(basis: &[Vec<f64>], mut vector: Vec<f64>) -> Vec<f64> {
    // Twice is enough for Gram-Schmidt to reach full precision.
    let remove = |vector: &mut [f64]| {
        basis.iter().chain(basis).for_each(|axis| remove_component(vector, axis));
        dot(vector, vector).sqrt()
    };
    let before = dot(&vector, &vector).sqrt();
    let mut length = remove(&mut vector);
    if !(length.is_normal() && length > 1e-14 * before) {
        let covered = |j: usize| basis.iter().map(|axis| axis[j] * axis[j]).sum::<f64>();
        let freest = (0..vector.len()).min_by(|&a, &b| covered(a).total_cmp(&covered(b)));
        vector = (0..vector.len()).map(|j| f64::from(Some(j) == freest)).collect();
        length = remove(&mut vector);
    }
    vector.iter_mut().for_each(|entry| *entry /= length);
    vector
}

pub(crate) fn remove_component(vector: &mut [f64], unit: &[f64]) {
    let along = dot(vector, unit);
    vector.iter_mut().zip(unit).for_each(|(entry, axis)| *entry -= along * axis);
}

/// The scalar product.
#[inline]
pub fn dot(left: &[f64], right: &[f64]) -> f64 {
    left.iter().zip(right).map(|(a, b)| a * b).sum()
}

pub(crate) fn fix_sign(axis: &mut [f64]) {
    let largest = axis.iter().copied().max_by(|a, b| a.abs().total_cmp(&b.abs()));
    if largest.is_some_and(|entry| entry < 0.0) {
        axis.iter_mut().for_each(|entry| *entry = -*entry);
    }
}
