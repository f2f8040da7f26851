//! Tests of galsort-select. All rows are simulated, except in `real_data`.

mod canvas;
mod partitions;
mod quality;
mod real_data;
mod reality;
mod scikit_learn;
mod sweeps;

use galsort_kmeans::{KMeans, Matrix, Silent};
use galsort_select::Partition;
use galsort_testkit::rows;

fn kmeans_classes(data: &Matrix, k: usize) -> Partition {
    let fit = KMeans { starts: 5, ..KMeans::new(k) }.fit(&rows(data), &Silent).unwrap();
    Partition::of_kmeans(&fit.model, rows(data)).unwrap()
}

/// Row `i` in class `i % classes`, as in the simulated blobs.
fn in_turn(rows: usize, classes: usize) -> Partition {
    Partition::from_labels((0..rows).map(|i| (i % classes) as u16).collect())
}
