use galsort_fem::{FisherEm, Variant};
use galsort_kmeans::{KMeans, Matrix, Silent};
use galsort_select::{Criterion, FemSweep, KMeansRule, KMeansSweep, Partition, Separation};
use galsort_testkit::{assert_close, real_data, rows};

/// The lines of a comma-separated file that are all numbers.
fn numbers(file: &str) -> Vec<Vec<f64>> {
    let text = std::fs::read_to_string(real_data(file)).unwrap();
    let line = |line: &str| line.split(',').map(|word| word.trim().parse().ok()).collect();
    text.lines().filter_map(line).collect()
}

#[test]
#[ignore = "needs GALSORT_DATA"]
fn gama_has_the_published_silhouettes_and_stable_solutions() {
    let table = numbers("catalogues/gama_turner2019/gal.txt");
    let data = Matrix::from_fn(table.len(), 5, |i, j| table[i][j + 1]);
    let counts: Vec<usize> = (2..=10).collect();
    let settings = KMeans::new(2);
    let sweep = KMeansSweep::run(&settings, &counts, &rows(&data), None, &Silent).unwrap();
    let scores = || sweep.trials.iter().map(|trial| &trial.scores);
    let silhouettes: Vec<f64> = scores().map(|s| s.silhouette.as_ref().unwrap().mean).collect();
    let stability: Vec<f64> = scores().map(|s| s.stability.as_ref().unwrap().mean).collect();
    assert_close(&silhouettes[..5], &[0.400, 0.263, 0.235, 0.240, 0.230], 0.002);
    let stable: Vec<usize> = counts.iter().copied().filter(|k| stability[k - 2] >= 0.95).collect();
    assert_eq!(stable, [2, 3, 5, 6]);
    assert_eq!((sweep.choices.default, sweep.choices.rule), (6, KMeansRule::LargestStable));
    let classes = Partition::of_kmeans(&sweep.fit(6).unwrap().model, rows(&data)).unwrap();
    assert_eq!(Separation::of(rows(&data), &classes).unwrap().groups.len(), 1);
}

#[test]
#[ignore = "needs GALSORT_DATA"]
fn all_144_fits_to_vipers_converge_with_no_empty_class() {
    let mut table = numbers("catalogues/vipers_w4/restframe_kcorrect.csv");
    table.retain(|row| row[1] > 0.4 || row[2] > 10.0);
    // Eleven magnitudes less the i band's, in column 8, and then the redshift.
    let bands = [3, 4, 5, 6, 7, 9, 10, 11, 12, 13, 14];
    let feature =
        |i: usize, j: usize| bands.get(j).map_or(table[i][1], |&b| table[i][b] - table[i][8]);
    let data = Matrix::from_fn(table.len(), 12, feature);
    assert_eq!(data.rows(), 14_847);
    let (settings, counts) = (FisherEm::new(2, Variant::DBK), (2..=13).collect::<Vec<_>>());
    let sweep = FemSweep::run(&settings, &counts, &Variant::all(), &rows(&data), &Silent).unwrap();
    assert_eq!(sweep.trials.len(), 144);
    for trial in &sweep.trials {
        let record = &trial.fitted().unwrap().record;
        assert!(record.converged && !record.sizes.contains(&0), "{:?}", trial.settings);
    }
    let best = &sweep.trials[sweep.best(Criterion::Bic, None).unwrap()];
    assert!(best.marks.on_rounding && best.marks.saturated);
    assert_close(&[sweep.null_model.log_likelihood], &[185_357.0], 1e-5);
}
