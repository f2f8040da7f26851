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
    fn a_panel_gives_exactly_the_brute_force_labels(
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
            let (mut labels, mut moves) = (vec![0; count], 0);
            Panel::new(rows).relabel(rows, &centres, &mut labels, |_, _, _| moves += 1);
            assert_eq!(labels, exact);
            assert_eq!(moves, exact.iter().filter(|&&label| label != 0).count());
        });
    }
}
