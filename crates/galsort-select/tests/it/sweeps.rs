use galsort_fem::{FisherEm, Variant};
use galsort_kmeans::{KMeans, Matrix, Silent};
use galsort_select::{Criterion, Error, FemSweep, KMeansRule, KMeansSweep, is_at_edge};
use galsort_testkit::{Cancelled, blobs, gaussian, on_threads, rows, seeded};
use proptest::prelude::*;

fn settings() -> FisherEm {
    FisherEm { starts: 2, ..FisherEm::new(2, Variant::DBK) }
}

fn fem_sweep(data: &Matrix, counts: &[usize], variants: &[Variant]) -> FemSweep {
    FemSweep::run(&settings(), counts, variants, &rows(data), &Silent).unwrap()
}

fn kmeans_sweep(data: &Matrix, counts: &[usize]) -> Result<KMeansSweep, Error> {
    KMeansSweep::run(&KMeans { starts: 30, ..KMeans::new(2) }, counts, &rows(data), None, &Silent)
}

#[test]
fn the_default_choice_is_the_true_number_of_blobs() {
    for truth in [3, 7] {
        let sweep = kmeans_sweep(&blobs(700, 7, truth, 8.0, 1), &[2, 3, 4, 5, 6, 7, 8, 9, 10]);
        let choices = sweep.unwrap().choices;
        assert_eq!((choices.default, choices.rule), (truth, KMeansRule::ClearSilhouette));
        assert_eq!([choices.elbow, choices.gap], [Some(truth); 2]);
    }
    assert_eq!(kmeans_sweep(&gaussian(700, 5, 1), &[2, 3, 4]).unwrap().choices.gap, Some(1));
}

#[test]
fn bic_recovers_the_classes_of_a_fitted_model() {
    let fit =
        FisherEm::new(4, Variant::DBK).fit(&rows(&blobs(800, 5, 4, 8.0, 1)), &Silent).unwrap();
    let (drawn, _) = fit.model.sample(1500, 2).unwrap();
    let sweep = fem_sweep(&drawn, &[2, 3, 4, 5, 6], &[Variant::DBK]);
    assert_eq!(sweep.trials[sweep.best(Criterion::Bic, None).unwrap()].settings.k, 4);
    assert!(sweep.margin_over_null().unwrap() > 1000.0);
    let marks: Vec<_> =
        sweep.trials.iter().map(|t| (t.marks.dimension, t.marks.saturated)).collect();
    assert_eq!(marks, [(1, false), (2, false), (3, false), (4, true), (4, true)]);
}

#[test]
fn the_null_model_wins_on_one_gaussian() {
    for seed in 0..2 {
        let round = gaussian(1000, 4, seed);
        let correlated = Matrix::from_fn(1000, 4, |i, j| round.row(i)[..=j].iter().sum());
        for data in [round, correlated] {
            let margin = fem_sweep(&data, &[2, 3], &Variant::all()).margin_over_null().unwrap();
            assert!(margin < 0.0, "a mixture won by {margin}");
        }
    }
}

#[test]
fn a_sweep_equals_its_single_fits_on_any_number_of_threads() {
    let data = blobs(400, 4, 3, 3.0, 3);
    let both =
        || (fem_sweep(&data, &[2, 4], &Variant::all()[..3]), kmeans_sweep(&data, &[2, 4]).unwrap());
    let found = on_threads(1, both);
    assert_eq!(found, on_threads(5, both));
    for trial in &found.0.trials {
        assert_eq!(trial.fit, Ok(trial.settings.fit(&rows(&data), &Silent).unwrap()));
    }
}

#[test]
fn a_failed_fit_keeps_its_row_and_never_wins() {
    let data = gaussian(8, 2, 1).select_rows(&(0..200).map(|i| i % 8).collect::<Vec<_>>());
    let sweep = fem_sweep(&data, &[2, 9], &[Variant::DBK]);
    assert!(sweep.trials[1].fit.as_ref().unwrap_err().contains("distinct rows"));
    assert_eq!(sweep.best(Criterion::Bic, None).unwrap(), 0);
    assert!(matches!(sweep.best(Criterion::Bic, Some(9)), Err(Error::NoFit(_))));

    let sweep = kmeans_sweep(&data, &[2, 9]).unwrap();
    assert!(sweep.trials[1].fit.is_err() && sweep.choices.default == 2);
    assert!(kmeans_sweep(&data, &[9, 10]).unwrap_err().to_string().contains("distinct rows"));
    let cancelled = FemSweep::run(&settings(), &[2], &[Variant::DBK], &rows(&data), &Cancelled);
    assert!(matches!(cancelled, Err(Error::Math(galsort_math::Error::Cancelled))));
}

#[test]
fn a_fit_to_the_last_digit_is_marked() {
    let base = blobs(1000, 3, 3, 6.0, 1);
    // The third feature is the sum of the others, but for some scatter and the rounding.
    let marked = |scatter: f64| {
        let value = |i: usize, j: usize| match j {
            2 => base[(i, 0)] + base[(i, 1)] + scatter * base[(i, 2)],
            _ => base[(i, j)],
        };
        let data = Matrix::from_fn(1000, 3, |i, j| (100.0 * value(i, j)).round() / 100.0);
        fem_sweep(&data, &[3], &[Variant::DBK]).trials[0].marks.on_rounding
    };
    assert_eq!([marked(0.0), marked(0.5)], [true, false]);
}

#[test]
fn only_an_end_with_something_beyond_it_is_an_edge() {
    assert_eq!([2, 3, 4].map(|k| is_at_edge(k, &[2, 3, 4])), [false, false, true]);
    assert!(is_at_edge(5, &[5, 6]) && !is_at_edge(5, &[5]));
}

proptest! {
    #![proptest_config(seeded(6))]

    #[test]
    fn icl_never_exceeds_bic(apart in 0.0..12.0, seed: u64) {
        for trial in fem_sweep(&blobs(200, 3, 3, apart, seed), &[2, 3], &Variant::all()).trials {
            let record = trial.fit.unwrap().record;
            prop_assert!(Criterion::Icl.of(&record) <= Criterion::Bic.of(&record));
        }
    }
}
