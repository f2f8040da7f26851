//! Moments, scalings and subspaces against their definitions.

use galsort_math::*;
use galsort_testkit::*;

fn correlated(count: usize, p: usize, seed: u64) -> Matrix {
    product(gaussian(count, p, seed).view(), gaussian(p, p, !seed).view())
}

fn assert_orthonormal(axes: &Matrix) {
    let identity = Matrix::from_fn(axes.rows(), axes.rows(), |i, j| f64::from(i == j));
    assert_close(product(axes.view(), axes.view().transpose()).values(), identity.values(), 1e-12);
}

fn form(matrix: &Matrix, u: &[f64]) -> f64 {
    dot(&matrix.iter().map(|row| dot(row, u)).collect::<Vec<_>>(), u)
}

proptest::proptest! {
    #![proptest_config(seeded(24))]

    #[test]
    fn moments_from_any_split_equal_the_plain_formula(p in 1..7usize, size in 1..400usize, seed: u64) {
        let centred = correlated(300, p, seed);
        let (data, weights) = (shifted(&centred, 1e6), repeated(&centred, seed).0);
        let source = InPieces { rows: rows(&data).with_weights(&weights).unwrap(), size };
        let average = |f: &dyn Fn(&[f64]) -> f64| {
            centred.iter().zip(&weights).map(|(x, w)| w * f(x)).sum::<f64>() / weights.iter().sum::<f64>()
        };
        let mean: Vec<f64> = (0..p).map(|j| average(&|x| x[j])).collect();
        let covariance = Matrix::from_fn(p, p, |i, j| average(&|x| (x[i] - mean[i]) * (x[j] - mean[j])));
        let (moments, spread) = (Moments::of(&source).unwrap(), Spread::of(&source).unwrap());
        assert_close(moments.covariance.values(), covariance.values(), 1e-9);
        assert_close(&moments.mean.iter().map(|m| m - 1e6).collect::<Vec<_>>(), &mean, 1e-9);
        assert_close(&spread.variance(), &(0..p).map(|j| covariance[(j, j)]).collect::<Vec<_>>(), 1e-9);
    }

    #[test]
    fn integer_weights_scale_like_repeated_rows(count in 8..60usize, seed: u64) {
        let data = correlated(count, 3, seed);
        let (weights, copies) = repeated(&data, seed);
        let weights: Vec<f64> = weights.iter().map(|weight| weight / 1.7).collect();
        for scale in [Scale::Zscore, Scale::Robust] {
            let weighted = Scaling::fit(scale, &rows(&data).with_weights(&weights).unwrap()).unwrap();
            let plain = Scaling::fit(scale, &rows(&copies)).unwrap();
            assert_close(&[weighted.offset, weighted.unit].concat(), &[plain.offset, plain.unit].concat(), 1e-12);
        }
    }

    #[test]
    fn principal_axes_diagonalise_the_covariance(p in 1..9usize, seed: u64) {
        let data = correlated(200, p, seed);
        let pca = Pca::of(&rows(&data)).unwrap();
        assert_orthonormal(&pca.axes);
        let scores = Matrix::from_fn(200, p, |i, axis| pca.score(data.row(i), axis));
        let diagonal = Matrix::from_fn(p, p, |i, j| f64::from(i == j) * pca.variances[i]);
        assert_close(Moments::of(&rows(&scores)).unwrap().covariance.values(), diagonal.values(), 1e-10);
        assert!(pca.variances.is_sorted_by(|a, b| a >= b));
    }

    #[test]
    fn each_fisher_axis_is_the_best_that_is_orthogonal_to_the_earlier(p in 2..9usize, k in 2..12usize, seed: u64) {
        let offsets = gaussian(k, p, seed ^ 5);
        let between = product(offsets.view().transpose(), offsets.view());
        let mut total = Moments::of(&rows(&correlated(50, p, seed))).unwrap().covariance;
        total.add_scaled(1.0, &between);
        let d = (k - 1).min(p - 1);
        assert_orthonormal(&fisher_subspace(&offsets, &total, d, FisherStep::Svd).unwrap());
        let axes = fisher_subspace(&offsets, &total, d, FisherStep::Orthogonal).unwrap();
        let basis = complete_basis(&axes);
        assert_orthonormal(&basis);
        for i in 0..d {
            // The largest generalised eigenvalue in what is left, by a full decomposition.
            let rest = basis.view().subrows(i, p - i);
            let within = |m: &Matrix, by| product(product(by, m.view()).view(), by.transpose());
            let whiten = whitener(&within(&total, rest)).unwrap();
            let reduced = within(&between, rest);
            let whitened = product(product(whiten.view(), reduced.view()).view(), whiten.view().transpose());
            let ratio = form(&between, axes.row(i)) / form(&total, axes.row(i));
            assert_close(&[ratio], &symmetric_eigen(&whitened).unwrap().values[..1], 1e-10);
        }
    }
}

#[test]
fn the_subspace_is_orthonormal_when_all_classes_share_a_mean() {
    let total = Moments::of(&rows(&correlated(50, 5, 1))).unwrap().covariance;
    for step in [FisherStep::Orthogonal, FisherStep::Svd] {
        assert_orthonormal(&fisher_subspace(&Matrix::zeros(4, 5), &total, 3, step).unwrap());
    }
}

#[test]
fn constant_and_dependent_features_are_found_at_any_scale() {
    let x = gaussian(5000, 3, 2);
    let data = Matrix::from_fn(5000, 5, |i, j| {
        [1e9 * x[(i, 0)], 0.1, 20.0 + x[(i, 1)], x[(i, 0)] - 3.0 * x[(i, 1)], 1e-20 * x[(i, 2)]][j]
    });
    assert_eq!(independent_features(&Moments::of(&rows(&data)).unwrap().covariance), [0, 2, 4]);
}

#[test]
fn robust_statistics_match_numpy_and_skip_nan() {
    let values = [7.0, f64::NAN, 1.0, 4.0, 2.0];
    assert_eq!(
        [0.0, 0.25, 0.5, 1.0].map(|q| quantile(&mut values.clone(), q)),
        [1.0, 1.75, 3.0, 7.0]
    );
    assert_eq!(nmad(&mut values.clone()), 1.5 * NMAD_FACTOR);
    assert!(median(&mut [f64::NAN]).is_nan());
}

#[test]
fn gaps_do_not_count_in_a_scaling() {
    let data = Dataset::with_gaps(vec![1.0, 5.0, f64::NAN, 5.0, 3.0, f64::NAN], 2).unwrap();
    let expected = Scaling { offset: vec![2.0, 5.0], unit: vec![1.0, 1.0] };
    assert_eq!(Scaling::fit(Scale::Zscore, &data.rows()).unwrap(), expected);
}

#[test]
fn bad_numbers_are_refused_by_row() {
    for bad in [f64::NAN, f64::INFINITY, -1e200] {
        assert!(matches!(Rows::new(&[0.0, 1.0, 2.0, bad], 2), Err(Error::BadValue { row: 1, .. })));
    }
    assert!(Rows::new(&[0.0; 3], 2).is_err());
    assert!(Rows::new(&[0.0; 2], 1).unwrap().with_weights(&[1.0, -1.0]).is_err());
}
