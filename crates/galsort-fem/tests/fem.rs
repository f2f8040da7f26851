//! Fisher-EM against its definitions, on simulated rows.

use galsort_fem::*;
use galsort_math::{Moments, dot, product, whitener};
use galsort_testkit::*;
use proptest::prelude::*;

fn any_variant() -> impl Strategy<Value = Variant> {
    proptest::sample::select(Variant::all())
}

/// Overlapping, tilted blobs.
fn mixture(count: usize, p: usize, k: usize, seed: u64) -> Matrix {
    let mut tilt = gaussian(p, p, !seed);
    (0..p).for_each(|j| tilt[(j, j)] += 4.0);
    product(blobs(count, p, k, 3.0, seed).view(), tilt.view())
}

fn settings(k: usize, variant: Variant) -> FisherEm {
    FisherEm { starts: 1, max_iterations: 12, ..FisherEm::new(k, variant) }
}

fn classes(model: &FemModel, rows: Rows<'_>) -> Vec<u16> {
    model.classify(rows).unwrap().iter().map(|membership| membership.class).collect()
}

/// pi_k N(y; m_k, C_k) on the given features, by the textbook formula.
fn joint(parameters: &FemParameters, class: usize, y: &[f64], features: &[usize]) -> f64 {
    let (full, size) = (parameters.covariance(class), features.len());
    let whiten =
        whitener(&Matrix::from_fn(size, size, |i, j| full[(features[i], features[j])])).unwrap();
    let offset: Vec<f64> = features.iter().map(|&j| y[j] - parameters.means[(class, j)]).collect();
    let along = |i: usize| {
        whiten[(i, i)] * (-0.5 * dot(whiten.row(i), &offset).powi(2)).exp()
            / std::f64::consts::TAU.sqrt()
    };
    parameters.proportions[class] * (0..size).map(along).product::<f64>()
}

proptest! {
    #![proptest_config(seeded(36))]

    #[test]
    fn posteriors_follow_bayes_rule_with_and_without_gaps(variant in any_variant(), k in 2..7usize, p in 2..7usize, svd: bool, seed: u64) {
        let data = mixture(300, p, k, seed);
        let step = if svd { FisherStep::Svd } else { FisherStep::Orthogonal };
        let FemFit { model, record, .. } = FisherEm { step, ..settings(k, variant) }.fit(&rows(&data), &Silent).unwrap();
        let (axes, d) = (&model.parameters().axes, (k - 1).min(p - 1));
        let identity = Matrix::from_fn(d, d, |i, j| f64::from(i == j));
        assert_close(product(axes.view(), axes.view().transpose()).values(), identity.values(), 1e-12);
        assert_close(&[model.log_densities(rows(&data)).unwrap().iter().sum()], &[record.log_likelihood], 1e-12);
        assert!(record.icl() <= record.bic());

        let precision: Vec<f64> = gaussian(300, p, seed ^ 3).values().iter().map(|x| f64::from(*x < 0.8)).collect();
        let gappy = rows(&data).with_precision(&precision).unwrap();
        let (posteriors, memberships) = (model.posteriors(gappy).unwrap(), model.classify(gappy).unwrap());
        for (i, row) in gappy.iter().enumerate() {
            let measured: Vec<usize> = (0..p).filter(|&j| row.has(j)).collect();
            let joints: Vec<f64> = (0..k).map(|class| joint(model.parameters(), class, row.values, &measured)).collect();
            let mut plain: Vec<f64> = joints.iter().map(|j| j / joints.iter().sum::<f64>()).collect();
            assert_close(posteriors.row(i), &plain, 1e-8);
            assert_close(&[posteriors.row(i).iter().sum()], &[1.0], 1e-14);
            let Membership { class, probability, second_class, second_probability } = memberships[i];
            assert_eq!([probability, second_probability], [class, second_class].map(|c| posteriors[(i, c.into())]));
            plain.sort_by(|a, b| b.total_cmp(a));
            assert_close(&[probability, second_probability], &plain[..2], 1e-8);
        }
    }

    #[test]
    fn the_guarded_likelihood_never_falls(variant in any_variant(), k in 2..7usize, floor in 0.0..5.0, seed: u64) {
        let data = mixture(400, 5, 3, seed);
        let guarded = FisherEm { guard: Guard::Always, max_iterations: 40, floor, ..settings(k, variant) };
        let trace = guarded.fit(&rows(&data), &Silent).unwrap().record.trace;
        assert!(trace.is_sorted_by(|a, b| *b >= a - 1e-9), "{trace:?}");
    }

    #[test]
    fn weights_splits_and_offsets_change_nothing(variant in any_variant(), size in 1..300usize, seed: u64) {
        let (data, fem) = (mixture(240, 4, 3, seed), settings(3, variant));
        let (weights, copies) = repeated(&data, seed);
        let weighted = fem.fit(&rows(&data).with_weights(&weights).unwrap(), &Silent).unwrap().record;
        let plain = fem.fit(&rows(&copies), &Silent).unwrap().record;
        assert_close(&[weighted.bic(), weighted.icl()], &[plain.bic(), plain.icl()], 1e-9);

        let (start, moved) = (fem.partitions(&rows(&data), &Silent).unwrap(), shifted(&data, 1e7));
        let whole = fem.fit_from(&rows(&data), &start, &Silent).unwrap();
        let half = [start[0][..120].to_vec()];
        let pieces = fem.fit_from(&Halved(InPieces { rows: rows(&data), size }), &half, &Silent).unwrap();
        let at_once = fem.fit_from(&Halved(rows(&data)), &half, &Silent).unwrap();
        assert_close(&pieces.record.trace, &at_once.record.trace, 1e-10);
        assert_eq!(at_once.record.sizes.iter().sum::<u64>(), 240);
        let offset = fem.fit_from(&rows(&moved), &start, &Silent).unwrap();
        assert_eq!(classes(&offset.model, rows(&moved)), classes(&whole.model, rows(&data)));
    }
}

/// A source whose sample is its first half.
struct Halved<S>(S);

impl<S: RowSource> RowSource for Halved<S> {
    fn row_count(&self) -> usize {
        self.0.row_count()
    }

    fn sample(&self) -> Rows<'_> {
        self.0.sample().slice(0..self.row_count() / 2)
    }

    fn statistics<M: galsort_math::Accumulate>(
        &self,
        model: &M,
        memos: &mut Vec<M::Memo>,
    ) -> Result<M::Stats, galsort_math::Error> {
        self.0.statistics(model, memos)
    }
}

#[test]
fn parameter_counts_are_those_of_siudek_2018() {
    let count = |name: &str| name.parse::<Variant>().unwrap().parameters(12, 13, 11);
    assert_eq!(["DkBk", "DkB", "DBk", "DB", "AB"].map(count), [1024, 1013, 298, 287, 222]);
    let names: Vec<String> = Variant::all().iter().map(Variant::to_string).collect();
    assert_eq!(names.join(" "), "DkBk DkB DBk DB AkjBk AkjB AkBk AkB AjBk AjB ABk AB");
}

#[test]
fn samples_have_the_moments_of_their_class() {
    let model = settings(3, "DkBk".parse().unwrap())
        .fit(&rows(&mixture(600, 4, 3, 1)), &Silent)
        .unwrap()
        .model;
    let (drawn, labels) = model.sample(90_000, 2).unwrap();
    for class in 0..3 {
        let weights: Vec<f64> =
            labels.iter().map(|&label| f64::from(usize::from(label) == class)).collect();
        let found = Moments::of(&rows(&drawn).with_weights(&weights).unwrap()).unwrap();
        assert_close(
            &[found.weight / 90_000.0],
            &model.parameters().proportions[class..=class],
            0.01,
        );
        assert_close(&found.mean, model.parameters().means.row(class), 0.1);
        let whiten = whitener(&model.parameters().covariance(class)).unwrap();
        let unit = product(
            product(whiten.view(), found.covariance.view()).view(),
            whiten.view().transpose(),
        );
        assert_close(unit.values(), Matrix::from_fn(4, 4, |i, j| f64::from(i == j)).values(), 0.04);
    }
    let projected = Moments::of(&rows(&model.project(rows(&drawn)).unwrap())).unwrap();
    assert_close(&projected.mean, &[0.0; 2], 0.1);
}

#[test]
fn constant_and_dependent_features_are_dropped() {
    let data = mixture(300, 3, 3, 1);
    let padded = Matrix::from_fn(300, 5, |i, j| {
        [7.0, data[(i, 0)], data[(i, 1)], data[(i, 0)] - data[(i, 1)], data[(i, 2)]][j]
    });
    let (fem, start) = (settings(3, Variant::DBK), [(0..300).map(|i| i % 3).collect()]);
    let fit = fem.fit_from(&rows(&padded), &start, &Silent).unwrap();
    assert_eq!(fit.model.parameters().kept, [1, 2, 4]);
    assert_close(
        &fit.record.trace,
        &fem.fit_from(&rows(&data), &start, &Silent).unwrap().record.trace,
        1e-12,
    );
}

#[test]
fn a_collapsed_start_is_reported_and_the_others_go_on() {
    let data = mixture(300, 3, 3, 1);
    let starts = [(0..300).map(|i| i % 2).collect(), (0..300).map(|i| i % 3).collect()];
    let fit = settings(3, Variant::DBK).fit_from(&rows(&data), &starts, &Silent).unwrap();
    assert!(matches!(fit.starts[..], [FemStart::Collapsed(_), FemStart::Fitted(_)]));
    let alone = settings(3, Variant::DBK).fit_from(&rows(&data), &starts[..1], &Silent);
    assert!(matches!(alone, Err(Error::Collapsed { class: 2, .. })));
}

#[test]
fn a_class_of_identical_rows_rests_on_a_floor_that_follows_the_scale() {
    let data = mixture(300, 3, 2, 1);
    let fit = |unit: f64| {
        let spiked =
            Matrix::from_fn(330, 3, |i, j| unit * if i < 300 { data[(i, j)] } else { 90.0 });
        settings(3, "DkBk".parse().unwrap()).fit(&rows(&spiked), &Silent).unwrap().record
    };
    let (plain, tiny) = (fit(1.0), fit(1e-20));
    assert!(plain.floored && plain.sizes.contains(&30) && plain.sizes == tiny.sizes);
    assert_close(&[tiny.log_likelihood + 990.0 * 1e-20f64.ln()], &[plain.log_likelihood], 1e-5);
}

#[test]
fn one_class_is_an_isotropic_gaussian() {
    let data = mixture(300, 3, 2, 1);
    let variance = Moments::of(&rows(&data)).unwrap().covariance.trace() / 3.0;
    for variant in Variant::all() {
        let fit = settings(1, variant).fit(&rows(&data), &Silent).unwrap();
        assert_close(
            &[fit.record.log_likelihood],
            &[-450.0 * (1.0 + (std::f64::consts::TAU * variance).ln())],
            1e-12,
        );
    }
}

#[test]
fn a_smaller_subspace_is_honoured() {
    let fem = FisherEm { dimension: Some(1), ..settings(4, Variant::DBK) };
    assert_eq!(
        fem.fit(&rows(&mixture(300, 5, 4, 1)), &Silent).unwrap().model.parameters().axes.rows(),
        1
    );
}

#[test]
fn threads_do_not_change_a_bit() {
    let (data, fem) =
        (mixture(20_000, 4, 4, 1), FisherEm { starts: 2, ..settings(5, Variant::DBK) });
    let fit = |threads| on_threads(threads, || fem.fit(&rows(&data), &Silent).unwrap());
    assert!(fit(1) == fit(2) && fit(1) == fit(7));
}

#[test]
fn impossible_requests_are_errors() {
    let (data, fem) = (mixture(50, 2, 2, 1), settings(2, Variant::DBK));
    assert!(matches!(fem.fit(&rows(&gaussian(50, 1, 1)), &Silent), Err(Error::TooFewFeatures(1))));
    assert!(matches!(
        fem.fit(&rows(&data).with_precision(&[1.0; 100]).unwrap(), &Silent),
        Err(Error::IncompleteRows)
    ));
    assert!(settings(0, Variant::DBK).fit(&rows(&data), &Silent).is_err());
    assert!(fem.fit_from(&rows(&data), &[vec![2; 50]], &Silent).is_err());
    assert!(fem.fit(&rows(&data), &Cancelled).is_err());
    let mut parameters = fem.fit(&rows(&data), &Silent).unwrap().model.parameters().clone();
    parameters.outside[0] = -1.0;
    assert!(matches!(FemModel::new(parameters), Err(Error::InvalidParameters(_))));
}
