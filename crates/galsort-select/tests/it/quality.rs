use galsort_kmeans::{Matrix, Rows, Silent};
use galsort_select::{Dbscan, Partition, Silhouette, elbow, silhouettes};
use galsort_testkit::{assert_close, blobs, gaussian, repeated, rows, seeded, shifted};
use proptest::prelude::*;

use crate::{in_turn, kmeans_classes};

fn silhouette(rows: Rows<'_>, partition: &Partition, most: usize) -> Silhouette {
    silhouettes(rows, &[partition], most, 0, &Silent).unwrap().remove(0).unwrap()
}

fn plain_silhouette(data: &Matrix, partition: &Partition) -> f64 {
    let (labels, sizes) = (partition.labels(), partition.sizes());
    let score = |i: usize| {
        let (own, mut sums) = (usize::from(labels[i]), vec![0.0; sizes.len()]);
        for (other, &label) in data.iter().zip(labels) {
            let squares = other.iter().zip(data.row(i)).map(|(a, b)| (a - b).powi(2));
            sums[usize::from(label)] += squares.sum::<f64>().sqrt();
        }
        let a = sums[own] / (sizes[own] - 1) as f64;
        let b = (0..sums.len()).filter(|&c| c != own).map(|c| sums[c] / sizes[c] as f64);
        let b = b.fold(f64::INFINITY, f64::min);
        if sizes[own] == 1 { 0.0 } else { (b - a) / a.max(b) }
    };
    (0..data.rows()).map(score).sum::<f64>() / data.rows() as f64
}

proptest! {
    #![proptest_config(seeded(12))]

    #[test]
    fn silhouettes_that_share_a_pass_equal_the_plain_formula(n in 12..300usize, p in 1..7usize, seed: u64) {
        let data = shifted(&gaussian(n, p, seed), 1e6);
        let partitions = [kmeans_classes(&data, 2), kmeans_classes(&data, 9), in_turn(n, 3)];
        let found = silhouettes(rows(&data), &partitions.each_ref(), n, 0, &Silent).unwrap();
        for (found, partition) in found.into_iter().zip(&partitions) {
            assert_close(&[found.unwrap().mean], &[plain_silhouette(&data, partition)], 1e-12);
        }
    }

    #[test]
    fn whole_weights_give_the_silhouette_of_repeated_rows(seed: u64) {
        let data = gaussian(150, 3, seed);
        let (weights, copies) = repeated(&data, seed);
        let by_sign = |data: &Matrix| Partition::from_labels(data.iter().map(|row| u16::from(row[0] > 0.0)).collect());
        let weighted = silhouette(rows(&data).with_weights(&weights).unwrap(), &by_sign(&data), 1000);
        assert_close(&[weighted.mean], &[plain_silhouette(&copies, &by_sign(&copies))], 1e-12);
    }
}

#[test]
fn a_sampled_silhouette_says_so_and_lies_within_its_error() {
    let (data, truth) = (blobs(4000, 3, 3, 3.0, 1), in_turn(4000, 3));
    let [exact, sampled] = [4000, 500].map(|most| silhouette(rows(&data), &truth, most));
    assert_eq!((exact.error, exact.rows, sampled.rows), (0.0, 4000, 500));
    assert!((sampled.mean - exact.mean).abs() < 3.0 * sampled.error && sampled.error < 0.02);
    assert_eq!(silhouettes(rows(&data), &[&in_turn(4000, 1)], 500, 0, &Silent).unwrap(), [None]);
}

#[test]
fn the_elbow_is_the_sharpest_bend() {
    assert_eq!(elbow(&[(2, 100.0), (3, 60.0), (4, 20.0), (5, 18.0), (6, 16.0)]), Some(4));
    assert_eq!(elbow(&[(2, 3.0), (3, 2.0), (4, 1.0)]), None);
    assert_eq!(elbow(&[(2, 3.0), (3, 1.0)]), None);
}

#[test]
fn dbscan_keeps_borders_and_leaves_noise() {
    let line = [0.0, 1.0, 2.0, 3.0, 20.0, 10.0, 11.0, 12.0];
    let settings = Dbscan { radius: Some(1.0), min_rows: 3 };
    let (found, _) = settings.fit(Rows::new(&line, 1).unwrap(), &Silent).unwrap();
    assert_eq!(found.labels(), [0, 0, 0, 0, Partition::NONE, 1, 1, 1]);

    let check =
        Dbscan::default().cross_check(rows(&blobs(1500, 3, 3, 10.0, 2)), 0, &Silent).unwrap();
    assert!(check.sizes[2] > 430 && check.noise < 150, "{check:?}");
}
