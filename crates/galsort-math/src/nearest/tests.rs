use super::*;
use crate::simd::on_every_set;
use crate::testing::{random_matrix, seeded};
use crate::{Rows, product};

/// Points of the given rank, stretched and moved far from the origin.
fn cloud(count: usize, rank: usize, mixing: &Matrix, unit: f64, seed: u64) -> Matrix {
    let mut points =
        product(random_matrix(count, rank, seed).view(), mixing.view().subrows(0, rank));
    points.values_mut().iter_mut().for_each(|x| *x = (*x + 1e4) * unit);
    points
}

fn precision_with_gaps(count: usize, p: usize, seed: u64) -> Vec<f64> {
    random_matrix(count, p, seed).values().iter().map(|x| (x + 0.5).max(0.0)).collect()
}

proptest::proptest! {
    #![proptest_config(seeded(48))]

    #[test]
    fn pruned_search_equals_brute_force(
        count in proptest::prop_oneof![1..40usize, 200..700usize, 4000..4500usize],
        p in 1..20usize, rank in 1..20usize, power in -40..40i32, weighted: bool, seed: u64,
    ) {
        let (mixing, unit) = (random_matrix(p, p, seed), 10f64.powi(power));
        let centres = cloud(count, rank.min(p), &mixing, unit, seed ^ 1);
        let mut points = cloud(40, p, &mixing, unit, seed ^ 2);
        points[(0, 0)] *= 1e25;
        points[(1, 0)] *= 1.01;
        let precision = precision_with_gaps(40, p, seed ^ 3);
        let mut rows = Rows::new(points.values(), p).unwrap();
        if weighted {
            rows = rows.with_precision(&precision).unwrap();
        }
        on_every_set(|| {
            // A grouping made for other centres must give the same answers.
            let index = CentreIndex::new(&random_matrix(count, p, seed)).unwrap();
            for index in [index.moved(centres.clone()).unwrap(), CentreIndex::new(&centres).unwrap()] {
                let (mut one, mut two) = ([Nearest::default(); 40], [Nearest::default(); 40]);
                index.search::<false>(rows, &mut one);
                index.search::<true>(rows, &mut two);
                // Answers that belong to other rows are as poor a start as any.
                let mut again = two;
                again.reverse();
                index.search_again::<true>(rows, &mut again);
                assert!(again.iter().zip(two).all(|(a, b)| (a.distance - b.distance).abs() <= 1e-5 * unit));
                for ((row, one), two) in rows.iter().zip(one).zip(two) {
                    let exact = brute_force_nearest(row, &centres);
                    let distance = |c: u32| squared_distance(row, centres.row(c as usize)).sqrt();
                    assert_eq!([one.distance, two.distance], [one.index, two.index].map(distance));
                    assert!(one.distance.max(two.distance) - exact.distance <= 1e-5 * unit);
                    assert!((distance(two.runner_up) - distance(exact.runner_up)).abs() <= 1e-5 * unit);
                    assert_eq!(two.runner_up == two.index, count == 1);
                }
            }
        });
    }

    #[test]
    fn labels_are_exactly_those_of_brute_force(
        count in 1..300usize, k in 1..20usize, p in 1..12usize, power in -40..40i32, weighted: bool, seed: u64,
    ) {
        let (mixing, unit) = (random_matrix(p, p, seed), 10f64.powi(power));
        let centres = cloud(k, p, &mixing, unit, seed ^ 1);
        let mut points = cloud(count, p, &mixing, unit, seed ^ 2);
        // Rows a hair off the midpoint of two centres, where single precision cannot decide.
        for i in (0..count).step_by(3) {
            let share = 0.5 + 1e-9 * (i as f64 - 100.0);
            (0..p).for_each(|j| points[(i, j)] = share * centres[(0, j)] + (1.0 - share) * centres[(k - 1, j)]);
        }
        let precision = precision_with_gaps(count, p, seed ^ 3);
        let mut rows = Rows::new(points.values(), p).unwrap();
        if weighted {
            rows = rows.with_precision(&precision).unwrap();
        }
        let exact: Vec<u16> = rows.iter().map(|row| brute_force_nearest(row, &centres).index as u16).collect();
        on_every_set(|| {
            let mut labels = vec![0; count];
            label_rows(rows, &centres, &mut labels);
            assert_eq!(labels, exact);
        });
    }

    #[test]
    fn labels_follow_moving_centres(
        count in 1..1500usize, k in 1..15usize, p in 1..24usize, power in -20..20i32, weighted: bool, seed: u64,
    ) {
        let (mixing, unit) = (random_matrix(p, p, seed), 10f64.powi(power));
        let (points, precision) = (cloud(count, p, &mixing, unit, seed ^ 2), precision_with_gaps(count, p, seed ^ 3));
        let mut rows = Rows::new(points.values(), p).unwrap();
        if weighted {
            rows = rows.with_precision(&precision).unwrap();
        }
        on_every_set(|| {
            let (mut centres, drift) = (cloud(k, p, &mixing, unit, seed ^ 1), random_matrix(k, p, seed ^ 4));
            let (mut labels, mut replayed) = (Labels::new(rows), vec![0; count]);
            // Steps that are each too short to expire many labels add up to ones that do.
            for step in [0.0, 0.004, 0.004, 0.0, 0.004, 0.004, 0.01, 0.01, 1.0, 0.002, 1e-9] {
                centres.add_scaled(step * unit, &drift);
                for Move { row, from, to } in labels.update(rows, &centres) {
                    assert_eq!(std::mem::replace(&mut replayed[row as usize], to), from);
                }
                let exact: Vec<u16> = rows.iter().map(|row| brute_force_nearest(row, &centres).index as u16).collect();
                assert_eq!((labels.as_slice(), &replayed), (&exact[..], &exact));
            }
        });
    }

    #[test]
    fn a_rows_answer_does_not_depend_on_the_way_it_was_found(
        count in 40..200usize, p in 20..70usize, weighted: bool, seed: u64,
    ) {
        let (centres, mut points) = (random_matrix(count, p, seed), random_matrix(300, p, !seed));
        for i in (10..300).step_by(3) {
            let share = 0.5 + 1e-9 * (i as f64 - 150.0);
            (0..p).for_each(|j| points[(i, j)] = share * centres[(0, j)] + (1.0 - share) * centres[(i % count, j)]);
        }
        let precision = precision_with_gaps(300, p, seed ^ 3);
        let mut rows = Rows::new(points.values(), p).unwrap();
        if weighted {
            rows = rows.with_precision(&precision).unwrap();
        }
        on_every_set(|| {
            let index = CentreIndex::new(&centres).unwrap();
            let (mut alone, mut together) = ([[Nearest::default(); 300]; 2], [[Nearest::default(); 300]; 2]);
            for i in 0..300 {
                index.search::<false>(rows.slice(i..i + 1), &mut alone[0][i..=i]);
                index.search::<true>(rows.slice(i..i + 1), &mut alone[1][i..=i]);
            }
            assert!(!index.has_compared_with_all());
            index.search::<false>(rows, &mut together[0]);
            index.search::<true>(rows, &mut together[1]);
            assert!(index.has_compared_with_all());
            assert_eq!(alone, together);
        });
    }
}

#[test]
fn a_long_distance_equals_its_plain_sum() {
    for p in 1..50 {
        let given = random_matrix(3, p, 0);
        for precision in [None, Some(given.row(2))] {
            let row = Row { values: given.row(0), weight: 1.0, precision };
            let plain: f64 =
                (0..p).map(|j| (given[(0, j)] - given[(1, j)]).powi(2) * row.precision_of(j)).sum();
            assert!((squared_distance(row, given.row(1)) - plain).abs() < 1e-13);
        }
    }
}

#[test]
fn one_outlying_centre_does_not_loosen_the_accuracy() {
    let mut centres = random_matrix(90_000, 2, 0);
    centres[(0, 0)] = 1000.0;
    let spread =
        crate::Spread::of(&Rows::trusted(&centres)).unwrap().variance().iter().sum::<f64>().sqrt();
    let points = Matrix::from_fn(100, 2, |i, j| [-1000.0 - 3.0 * i as f64, (i as f64).sin()][j]);
    let rows = Rows::trusted(&points);
    for (row, found) in rows.iter().zip(CentreIndex::new(&centres).unwrap().nearest(rows).unwrap())
    {
        assert!(found.distance - brute_force_nearest(row, &centres).distance <= 1e-5 * spread);
    }
}
