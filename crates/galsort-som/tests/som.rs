//! Maps against their definitions, on simulated rows.

use galsort_math::{Pca, brute_force_nearest, product};
use galsort_som::*;
use galsort_testkit::*;
use proptest::prelude::*;

fn any_grid() -> impl Strategy<Value = Grid> {
    (1..10usize, 1..9usize, any::<bool>(), any::<bool>()).prop_filter_map(
        "odd torus",
        |(w, h, hex, torus)| {
            Grid::new(w, h, if hex { Lattice::Hexagonal } else { Lattice::Rectangular }, torus).ok()
        },
    )
}

fn quick(grid: Grid) -> Som {
    Som { epochs: 6, ..Som::new(grid) }
}

fn cells(model: &SomModel, rows: Rows<'_>) -> Vec<u32> {
    model.predict(rows).unwrap().iter().map(|found| found.index).collect()
}

proptest! {
    #![proptest_config(seeded(40))]

    #[test]
    fn grid_distance_is_a_metric(grid in any_grid()) {
        let all = || 0..grid.cells();
        for (a, b) in all().flat_map(|a| all().map(move |b| (a, b))) {
            let distance = grid.distance(a, b);
            assert_eq!(distance, grid.distance(b, a));
            assert!(if a == b { distance == 0.0 } else { distance > 1.0 - 1e-12 });
            assert!(all().all(|c| distance <= grid.distance(a, c) + grid.distance(c, b) + 1e-12));
            assert_eq!(grid.neighbours(a).contains(&b), grid.are_neighbours(a, b));
        }
    }

    #[test]
    fn a_batch_epoch_equals_the_plain_rule(grid in any_grid(), p in 1..6usize, errors: bool, sigma in 0.9..4.0, seed: u64) {
        let (data, start) = (gaussian(700, p, seed), gaussian(grid.cells(), p, !seed));
        let weights = repeated(&data, seed).0;
        let precision: Vec<f64> = gaussian(700, p, seed ^ 7).values().iter().map(|x| (x + 1.0).max(0.0)).collect();
        let rows = rows(&data).with_weights(&weights).unwrap();
        let rows = if errors { rows.with_precision(&precision).unwrap() } else { rows };
        let fit = Som { epochs: 1, sigma: [sigma; 2], ..Som::new(grid) }.fit_from(&rows, &start, &Silent).unwrap();

        let found: Vec<_> = rows.iter().map(|row| (row, brute_force_nearest(row, &start))).collect();
        let plain = Matrix::from_fn(grid.cells(), p, |cell, j| {
            let pulls = found.iter().map(|(row, nearest)| {
                let kernel = (-0.5 * (grid.distance(cell, nearest.index as usize) / sigma).powi(2)).exp();
                (kernel * row.weight * row.precision_of(j), row.values[j])
            });
            pulls.clone().map(|(pull, x)| pull * x).sum::<f64>() / pulls.map(|(pull, _)| pull).sum::<f64>()
        });
        assert_close(fit.model.codebook().values(), plain.values(), 1e-11);

        let mean = |of: &dyn Fn(&Nearest) -> f64| found.iter().map(|(row, n)| row.weight * of(n)).sum::<f64>() / rows.total_weight();
        let apart = |n: &Nearest| f64::from(grid.distance(n.index as usize, n.runner_up as usize) > 1.5);
        let Quality { quantization_error, topographic_error } = fit.curve[0];
        assert_close(&[quantization_error, topographic_error], &[mean(&|n| n.distance), mean(&apart)], 1e-12);
        let placed = cells(&fit.model, rows);
        assert!((0..).zip(&fit.hits).all(|(cell, &hits)| placed.iter().filter(|&&c| c == cell).count() as u64 == hits));
    }

    #[test]
    fn integer_weights_fit_like_repeated_rows(grid in any_grid(), seed: u64) {
        let data = gaussian(200, 4, seed);
        let (weights, copies) = repeated(&data, seed);
        let som = Som { start: Start::Random, seed, ..quick(grid) };
        let weighted = som.fit(&rows(&data).with_weights(&weights).unwrap(), &Silent).unwrap();
        assert_close(weighted.model.codebook().values(), som.fit(&rows(&copies), &Silent).unwrap().model.codebook().values(), 1e-9);
    }

    #[test]
    fn neither_a_split_nor_an_offset_changes_a_label(grid in any_grid(), size in 1..300usize, seed: u64) {
        let (data, som) = (gaussian(200, 4, seed), quick(grid));
        let (moved, whole) = (shifted(&data, 1e6), som.fit(&rows(&data), &Silent).unwrap());
        let split = som.fit(&InPieces { rows: rows(&data), size }, &Silent).unwrap();
        assert_close(split.model.codebook().values(), whole.model.codebook().values(), 1e-12);
        assert_eq!(cells(&som.fit(&rows(&moved), &Silent).unwrap().model, rows(&moved)), cells(&whole.model, rows(&data)));
    }
}

#[test]
fn every_cell_of_a_torus_is_alike() {
    for (lattice, neighbours) in [(Lattice::Rectangular, 8), (Lattice::Hexagonal, 6)] {
        let (grid, codebook) = (Grid::new(11, 6, lattice, true).unwrap(), gaussian(66, 3, 1));
        assert!((0..66).all(|cell| grid.neighbours(cell).len() == neighbours));
        let slid: Vec<usize> =
            (0..66).map(|cell| (cell / 11 + 2) % 6 * 11 + (cell + 3) % 11).collect();
        let heights = SomModel::new(grid, &codebook).unwrap().u_matrix();
        let found = SomModel::new(grid, &codebook.select_rows(&slid)).unwrap().u_matrix();
        assert_close(&found, &slid.iter().map(|&cell| heights[cell]).collect::<Vec<_>>(), 1e-12);
    }
    let line =
        SomModel::new(Grid::rectangular(3, 1).unwrap(), &Matrix::from_rows(&[[0.0], [1.0], [4.0]]));
    assert_eq!(line.unwrap().u_matrix(), [1.0, 2.0, 3.0]);
}

#[test]
fn the_pca_start_lies_along_tilted_off_centre_data() {
    let tilt = Matrix::from_rows(&[[3.0, 3.0, 1.0], [-1.0, 1.0, 0.0], [0.01, 0.0, -0.03]]);
    let data = shifted(&product(gaussian(2000, 3, 1).view(), tilt.view()), 50.0);
    let pca = Pca::of(&rows(&data)).unwrap();
    // A rate this small leaves the start as it was.
    let som = Som {
        epochs: 1,
        rule: Rule::Online,
        rate: [1e-9; 2],
        ..Som::new(Grid::rectangular(4, 10).unwrap())
    };
    let model = som.fit(&rows(&data), &Silent).unwrap().model;
    for (cell, expected) in
        [(0, [-0.9, -0.75, 0.0]), (3, [-0.9, 0.75, 0.0]), (39, [0.9, 0.75, 0.0])]
    {
        let scores = [0, 1, 2]
            .map(|axis| pca.score(model.codebook().row(cell), axis) / pca.variances[axis].sqrt());
        assert_close(&scores, &expected, 1e-4);
    }
}

#[test]
fn both_rules_unfold_a_sheet_from_a_random_start() {
    let sheet = Matrix::from_fn(1600, 2, |i, j| [i % 40, i / 40][j] as f64 / 40.0);
    for rule in [Rule::Batch, Rule::Online] {
        let grid = Grid::new(11, 7, Lattice::Hexagonal, false).unwrap();
        let som =
            Som { rule, start: Start::Random, epochs: 20, sigma: [5.0, 0.8], ..Som::new(grid) };
        let fit = som.fit(&rows(&sheet), &Silent).unwrap();
        assert!(
            fit.curve[0].topographic_error > 0.7 && fit.quality().topographic_error < 0.05,
            "{:?}",
            fit.curve
        );
        assert!(fit.quality().quantization_error < 0.06, "{:?}", fit.quality());
    }
}

#[test]
fn the_online_rule_heeds_weights_and_ignores_gaps() {
    let som = Som {
        rule: Rule::Online,
        rate: [0.1, 0.001],
        ..Som::new(Grid::rectangular(1, 1).unwrap())
    };
    let (values, weights) = ([0.0, 5.0, 1.0, 99.0].repeat(50), [1.0, 3.0].repeat(50));
    let data =
        Dataset::new(values, 2, Some(weights), Some([1.0, 1.0, 1.0, 0.0].repeat(50))).unwrap();
    assert_close(
        som.fit(&data.rows(), &Silent).unwrap().model.codebook().values(),
        &[0.75, 5.0],
        0.01,
    );
}

#[test]
fn threads_do_not_change_a_bit() {
    let data = gaussian(5000, 4, 1);
    let som = quick(Grid::new(30, 20, Lattice::Hexagonal, true).unwrap());
    let fit = |threads| on_threads(threads, || som.fit(&rows(&data), &Silent).unwrap());
    assert!(fit(1) == fit(2) && fit(1) == fit(7));
}

#[test]
fn impossible_requests_are_errors() {
    let (data, som) = (gaussian(10, 2, 1), Som::new(Grid::rectangular(3, 3).unwrap()));
    assert!(Grid::rectangular(0, 5).is_err() && Grid::rectangular(2000, 2000).is_err());
    assert!(matches!(Grid::new(4, 5, Lattice::Hexagonal, true), Err(Error::OddHexagonalTorus(5))));
    assert!(Som { sigma: [f64::NAN, 1.0], ..som.clone() }.fit(&rows(&data), &Silent).is_err());
    assert!(som.fit(&rows(&data).slice(0..0), &Silent).is_err());
    assert!(som.fit(&rows(&data), &Cancelled).is_err());
    assert!(
        som.fit(&rows(&data), &Silent).unwrap().model.predict(rows(&gaussian(4, 3, 1))).is_err()
    );
}
