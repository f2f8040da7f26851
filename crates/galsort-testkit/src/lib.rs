//! Simulated inputs and other helpers that galsort's tests share. They panic freely.

use std::path::PathBuf;

use galsort_math::{Accumulate, Error, Matrix, Merge, Monitor, RowSource, Rows, stream};
use proptest::test_runner::{Config, RngSeed};
use rand::RngExt;
use rand_distr::StandardNormal;

/// A property test of `cases` cases that are the same on every run.
pub fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}

/// Independent unit Gaussians.
pub fn gaussian(rows: usize, features: usize, seed: u64) -> Matrix {
    let mut stream = stream(seed, 0);
    Matrix::from_fn(rows, features, |_, _| stream.sample(StandardNormal))
}

/// Unit Gaussian blobs whose centres are at least `apart` from each other. Row `i` is in blob `i % blobs`.
pub fn blobs(rows: usize, features: usize, blobs: usize, apart: f64, seed: u64) -> Matrix {
    let noise = gaussian(rows, features, seed);
    // Blob b lies along axis b % features, one step farther out on each round.
    let centre = |b: usize, j: usize| {
        if b % features == j { (1 + b / features) as f64 * apart } else { 0.0 }
    };
    Matrix::from_fn(rows, features, |i, j| centre(i % blobs, j) + noise[(i, j)])
}

/// A matrix as rows.
pub fn rows(matrix: &Matrix) -> Rows<'_> {
    Rows::new(matrix.values(), matrix.columns()).unwrap()
}

/// A matrix with `offset` added to every entry.
pub fn shifted(matrix: &Matrix, offset: f64) -> Matrix {
    Matrix::from_fn(matrix.rows(), matrix.columns(), |i, j| matrix[(i, j)] + offset)
}

/// Weights from 0 to 3, and the matrix with each row written that many times.
pub fn repeated(matrix: &Matrix, seed: u64) -> (Vec<f64>, Matrix) {
    let mut stream = stream(seed, 1);
    let counts: Vec<u8> = (0..matrix.rows()).map(|_| stream.random_range(0..4)).collect();
    let order: Vec<usize> =
        (0..).zip(&counts).flat_map(|(i, &count)| vec![i; count.into()]).collect();
    (counts.into_iter().map(f64::from).collect(), matrix.select_rows(&order))
}

/// Panics unless two lists agree within `tolerance`, relative to each value's size or to 1.
#[track_caller]
pub fn assert_close(found: &[f64], expected: &[f64], tolerance: f64) {
    assert_eq!(found.len(), expected.len());
    for (i, (a, b)) in found.iter().zip(expected).enumerate() {
        assert!((a - b).abs() <= tolerance * b.abs().max(1.0), "entry {i}: {a} is not {b}");
    }
}

/// Runs `work` on a pool of its own.
pub fn on_threads<T: Send>(threads: usize, work: impl FnOnce() -> T + Send) -> T {
    rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(work)
}

/// A source that serves its rows in pieces of any size, and remembers nothing between passes.
pub struct InPieces<'a> {
    /// All rows.
    pub rows: Rows<'a>,
    /// The rows in a piece.
    pub size: usize,
}

impl RowSource for InPieces<'_> {
    fn row_count(&self) -> usize {
        self.rows.len()
    }

    fn sample(&self) -> Rows<'_> {
        self.rows
    }

    fn statistics<M: Accumulate>(
        &self,
        model: &M,
        _: &mut Vec<M::Memo>,
    ) -> Result<M::Stats, Error> {
        let pieces =
            self.rows.chunks(self.size).map(|rows| model.accumulate(rows, &mut M::Memo::default()));
        let total = pieces.reduce(|mut total, piece| {
            total.merge(piece);
            total
        });
        total.ok_or(Error::Empty("rows"))
    }
}

/// A monitor that has been cancelled.
pub struct Cancelled;

impl Monitor for Cancelled {
    fn is_cancelled(&self) -> bool {
        true
    }
}

/// The path of a real data file under `GALSORT_DATA`.
pub fn real_data(file: &str) -> PathBuf {
    let path = PathBuf::from(std::env::var_os("GALSORT_DATA").expect("GALSORT_DATA is not set"))
        .join(file);
    assert!(path.exists(), "{} is missing", path.display());
    path
}
