//! k-means against its definition, on simulated rows.

use galsort_kmeans::*;
use galsort_math::{brute_force_nearest, squared_distance};
use galsort_testkit::*;

fn settings(k: usize, seed: u64) -> KMeans {
    KMeans { starts: 3, seed, ..KMeans::new(k) }
}

proptest::proptest! {
    #![proptest_config(seeded(24))]

    #[test]
    fn the_result_is_a_fixed_point_of_lloyds_step(k in 1..9usize, p in 1..7usize, errors: bool, seed: u64) {
        let data = gaussian(400, p, seed);
        let precision: Vec<f64> = gaussian(400, p, !seed).values().iter().map(|x| (x + 1.0).max(0.0)).collect();
        let rows = if errors { rows(&data).with_precision(&precision).unwrap() } else { rows(&data) };
        let fit = settings(k, seed).fit(&rows, &Silent).unwrap();
        let (centres, labels) = (fit.model.centres(), fit.model.predict(rows).unwrap());
        assert!(fit.record.converged);
        assert!(rows.iter().zip(&labels).all(|(row, &label)| brute_force_nearest(row, centres).index == label.into()));
        let members = |class: usize| rows.iter().zip(&labels).filter(move |m| usize::from(*m.1) == class).map(|m| m.0);
        let means = Matrix::from_fn(k, p, |class, j| {
            members(class).map(|row| row.precision_of(j) * row.values[j]).sum::<f64>()
                / members(class).map(|row| row.precision_of(j)).sum::<f64>()
        });
        assert_close(centres.values(), means.values(), 1e-12);
        let inertia = (0..k).flat_map(|c| members(c).map(move |row| squared_distance(row, centres.row(c)))).sum();
        assert_close(&[fit.record.inertia], &[inertia], 1e-12);
        assert_eq!(fit.record.sizes, (0..k).map(|class| members(class).count() as u64).collect::<Vec<_>>());
        assert!(fit.starts.iter().all(|start| start.record.inertia >= fit.record.inertia));
    }

    #[test]
    fn inertia_never_rises(k in 2..9usize, seed: u64) {
        let data = gaussian(300, 3, seed);
        let after = |max_iterations| {
            let settings = KMeans { starts: 1, max_iterations, ..settings(k, seed) };
            settings.fit(&rows(&data), &Silent).unwrap().record.inertia
        };
        let trace: Vec<f64> = (0..20).map(after).collect();
        // Once at rest, the inertia still wavers in its last bit.
        assert!(trace.is_sorted_by(|a, b| *b <= a * (1.0 + 1e-15)) && trace[1] < trace[0], "{trace:?}");
    }

    #[test]
    fn a_large_offset_changes_no_label(k in 2..7usize, seed: u64) {
        let labels = |data: &Matrix| {
            let one_start = KMeans { starts: 1, ..settings(k, seed) };
            one_start.fit(&rows(data), &Silent).unwrap().model.predict(rows(data)).unwrap()
        };
        let data = gaussian(300, 4, seed);
        assert_eq!(labels(&shifted(&data, 1e8)), labels(&data));
    }

    #[test]
    fn integer_weights_fit_like_repeated_rows(k in 2..7usize, seed: u64) {
        let data = gaussian(200, 3, seed);
        let (weights, copies) = repeated(&data, seed);
        let weighted = settings(k, seed).fit(&rows(&data).with_weights(&weights).unwrap(), &Silent).unwrap();
        let plain = settings(k, seed).fit(&rows(&copies), &Silent).unwrap();
        for (a, b) in weighted.starts.iter().zip(&plain.starts) {
            assert_close(a.model.centres().values(), b.model.centres().values(), 1e-12);
            assert_close(&[a.record.inertia], &[b.record.inertia], 1e-12);
        }
    }

    #[test]
    fn any_split_of_the_rows_gives_the_same_fit(size in 1..400usize, seed: u64) {
        let data = gaussian(300, 3, seed);
        let start = KMeansModel::new(data.select_rows(&[0, 1, 2, 3])).unwrap();
        let whole = KMeans::new(4).fit_from(&rows(&data), &start, &Silent).unwrap();
        let split = KMeans::new(4).fit_from(&InPieces { rows: rows(&data), size }, &start, &Silent).unwrap();
        assert_close(split.model.centres().values(), whole.model.centres().values(), 1e-12);
        assert_eq!(split.record.sizes, whole.record.sizes);
    }
}

#[test]
fn threads_do_not_change_a_bit() {
    let data = blobs(30_000, 3, 5, 3.0, 1);
    let fit = |threads| on_threads(threads, || settings(5, 1).fit(&rows(&data), &Silent).unwrap());
    assert!(fit(1) == fit(2) && fit(1) == fit(7));
}

#[test]
fn empty_classes_are_repaired_and_counted() {
    let data = blobs(300, 2, 3, 20.0, 1);
    let start =
        KMeansModel::new(Matrix::from_rows(&[[0.0, 0.0], [1e3, 1e3], [-1e3, 1e3]])).unwrap();
    let fit = KMeans::new(3).fit_from(&rows(&data), &start, &Silent).unwrap();
    assert!(fit.record.repairs >= 2);
    assert_eq!(fit.record.sizes, [100; 3]);
}

#[test]
fn a_wild_outlier_does_not_blur_the_other_classes() {
    let mut data = blobs(301, 2, 3, 20.0, 1);
    data[(300, 0)] = 1e30;
    let mut sizes = settings(4, 1).fit(&rows(&data), &Silent).unwrap().record.sizes;
    sizes.sort_unstable();
    assert_eq!(sizes, [1, 100, 100, 100]);
}

#[test]
fn a_tolerance_ends_the_fit_sooner() {
    let data = gaussian(3000, 3, 1);
    let iterations = |tolerance| {
        KMeans { starts: 1, tolerance, ..KMeans::new(8) }
            .fit(&rows(&data), &Silent)
            .unwrap()
            .record
            .iterations
    };
    assert!(iterations(1e-2) < iterations(0.0));
}

#[test]
fn impossible_requests_are_errors() {
    let rows = Rows::new(&[0.1, 0.1, 0.3, 0.3, 0.1], 1).unwrap();
    let too_few = KMeans::new(3).fit(&rows, &Silent);
    assert!(matches!(too_few, Err(Error::TooFewDistinctRows { classes: 3, distinct: 2 })));
    assert!(KMeans::new(0).fit(&rows, &Silent).is_err());
    assert!(KMeans { tolerance: f64::NAN, ..KMeans::new(2) }.fit(&rows, &Silent).is_err());
    assert!(KMeans::new(1).fit(&rows.slice(0..0), &Silent).is_err());
    assert!(matches!(
        KMeans::new(2).fit(&rows, &Cancelled),
        Err(Error::Math(galsort_math::Error::Cancelled))
    ));
}

#[test]
fn a_fit_that_stops_early_has_the_same_bytes_from_a_source_that_forgets() {
    let data = gaussian(3000, 2, 1);
    let forgetful = InPieces { rows: rows(&data), size: 3000 };
    for (tolerance, max_iterations) in [(0.0, 5), (1e-4, 1000), (1e-3, 7), (0.0, 1000)] {
        let kmeans = KMeans { tolerance, max_iterations, ..KMeans::new(4) };
        let start = KMeansModel::new(data.select_rows(&[0, 1, 2, 3])).unwrap();
        let fit = kmeans.fit_from(&rows(&data), &start, &Silent).unwrap();
        assert_eq!(fit, kmeans.fit_from(&forgetful, &start, &Silent).unwrap());
    }
}
