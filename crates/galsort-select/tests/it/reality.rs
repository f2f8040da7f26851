use galsort_fem::{FisherEm, Variant};
use galsort_kmeans::{KMeans, Matrix, Silent};
use galsort_math::stream;
use galsort_select::{
    Bootstrap, NullModel, Partition, Separation, Verdict, explained_variance, rounding_steps,
    subspace_importance,
};
use galsort_testkit::{assert_close, blobs, gaussian, on_threads, rows};
use rand::RngExt;

use crate::{in_turn, kmeans_classes};

const ROWS: usize = 4000;

fn separation(data: &Matrix, k: usize) -> Separation {
    Separation::of(rows(data), &kmeans_classes(data, k)).unwrap()
}

/// Noise about a curve, along which rows are spread evenly from -1 to 1.
fn along(curve: impl Fn(f64) -> [f64; 3], seed: u64) -> Matrix {
    let (noise, mut stream) = (gaussian(ROWS, 3, seed), stream(seed, 9));
    let centres: Vec<[f64; 3]> = (0..ROWS).map(|_| curve(stream.random_range(-1.0..1.0))).collect();
    Matrix::from_fn(ROWS, 3, |i, j| centres[i][j] + noise[(i, j)])
}

#[test]
fn a_gaussian_a_bar_and_a_banana_each_form_one_group() {
    for seed in 0..3 {
        let bar = along(|t| [15.0 * t, 0.0, 0.0], seed);
        let banana = along(|t| [10.0 * (1.5 * t).sin(), 10.0 * (1.5 * t).cos(), 0.0], seed);
        for data in [gaussian(ROWS, 3, seed), bar, banana] {
            for k in [2, 3, 6] {
                let found = separation(&data, k);
                assert_eq!(found.groups, [(0..k).collect::<Vec<_>>()]);
                assert!(found.deepest_valley().unwrap() > 0.5);
            }
        }
    }
}

#[test]
fn three_blobs_six_sigma_apart_form_three_groups_however_they_are_cut() {
    for (seed, k) in (0..3).flat_map(|seed| [(seed, 3), (seed, 6)]) {
        // Centres on three axes are sqrt 2 farther from each other than from the origin.
        let found = separation(&blobs(ROWS, 3, 3, 6.0 / 2f64.sqrt(), seed), k);
        assert_eq!(found.groups.len(), 3, "{found:?}");
        assert!(found.deepest_valley().unwrap() < 0.3);
    }
}

#[test]
fn coarse_rounding_neither_makes_a_gap_nor_hides_one() {
    let rounded = |data: Matrix| Matrix::from_fn(ROWS, 3, |i, j| data[(i, j)].round());
    for k in [2, 3, 6] {
        assert_eq!(separation(&rounded(gaussian(ROWS, 3, 1)), k).groups.len(), 1);
    }
    assert_eq!(separation(&rounded(blobs(ROWS, 3, 3, 6.0, 1)), 3).groups.len(), 3);
}

#[test]
fn a_class_of_strays_does_not_bridge_the_groups() {
    let mut data = blobs(ROWS, 3, 3, 8.0, 1);
    let mut labels = in_turn(ROWS, 3).labels().to_vec();
    (0..4).for_each(|i| (data[(i, 1)], labels[i]) = (40.0 + i as f64, 3));
    let found = Separation::of(rows(&data), &Partition::from_labels(labels)).unwrap();
    assert_eq!(found.groups.len(), 3);
    assert!(found.pairs_of(3).all(|(_, pair)| pair.verdict == Verdict::TooFewRows));
}

#[test]
fn overlap_is_the_area_that_two_gaussians_share() {
    let noise = gaussian(40_000, 1, 3);
    // A constant and a repeated feature must not upset the axis.
    let value = |i: usize| noise[(i, 0)] + 2.0 * (i % 2) as f64;
    let data = Matrix::from_fn(40_000, 3, |i, j| if j == 0 { 7.0 } else { value(i) });
    let pair = Separation::of(rows(&data), &in_turn(40_000, 2)).unwrap().pairs.remove(0);
    assert_close(&[pair.overlap], &[0.3173], 0.01);
    assert_eq!(pair.verdict, Verdict::NoGap);
}

#[test]
fn the_bootstrap_recovers_blobs_but_not_cuts_through_round_noise() {
    let bootstrap = Bootstrap { resamples: 10, seed: 0 };
    let recovery = |data: &Matrix| {
        let settings = KMeans::new(3);
        let model = settings.fit(&rows(data), &Silent).unwrap().model;
        bootstrap.kmeans(&settings, &model, rows(data), &Silent).unwrap()
    };
    let (apart, noise) = (blobs(600, 4, 3, 8.0, 1), gaussian(600, 4, 1));
    assert_eq!(recovery(&apart).jaccard, [1.0; 3]);
    assert!(recovery(&noise).jaccard.iter().all(|&jaccard| jaccard < 0.7));
    assert_eq!(on_threads(1, || recovery(&noise)), on_threads(3, || recovery(&noise)));

    let settings = FisherEm::new(3, Variant::DBK);
    let model = settings.fit(&rows(&apart), &Silent).unwrap().model;
    assert_eq!(bootstrap.fem(&settings, &model, rows(&apart), &Silent).unwrap().jaccard, [1.0; 3]);
}

#[test]
fn the_null_model_finds_the_rank_and_its_likelihood() {
    let noise = gaussian(ROWS, 4, 5);
    let data = Matrix::from_fn(ROWS, 4, |i, j| noise[(i, j)] * [3.0, 1.0, 1.0, 1.0][j]);
    let null = NullModel::fit(&rows(&data), 0.0).unwrap();
    assert_eq!((null.rank, null.parameters), (1, 9));
    let entropy = 2.0 * (std::f64::consts::TAU.ln() + 1.0) + 3f64.ln();
    assert_close(&[-null.log_likelihood / ROWS as f64], &[entropy], 0.01);
    assert_eq!(NullModel::fit(&rows(&data), 5.0).unwrap().rank, 0);
}

#[test]
fn rounding_is_seen_through_single_precision_and_scaling() {
    let noise = gaussian(ROWS, 3, 1);
    let stored = |value: f64| f64::from(((value * 1000.0).round() / 1000.0) as f32);
    let data = Matrix::from_fn(ROWS, 3, |i, j| match j {
        0 => (stored(noise[(i, 0)] - 20.0) - stored(noise[(i, 1)] - 21.0)) / 0.4,
        1 => (3.0 * noise[(i, 1)]).round(),
        _ => noise[(i, 2)],
    });
    assert_close(&rounding_steps(rows(&data)), &[0.0025, 1.0, 0.0], 2e-5);
}

#[test]
fn importance_goes_to_the_features_that_part_the_classes() {
    let data = blobs(ROWS, 4, 2, 8.0, 2);
    let fit = FisherEm::new(2, Variant::DBK).fit(&rows(&data), &Silent).unwrap();
    assert_close(&subspace_importance(fit.model.parameters()), &[0.5, 0.5, 0.0, 0.0], 0.05);
    let explained = explained_variance(rows(&data), &in_turn(ROWS, 2)).unwrap();
    assert_close(&explained, &[16.0 / 17.0, 16.0 / 17.0, 0.0, 0.0], 0.01);
}
