//! The gap statistic of Tibshirani, Walther & Hastie (2001), with their principal-axis reference.

use galsort_kmeans::KMeans;
use galsort_math::{Dataset, Monitor, OnlyCancel, Pca, Rows};
use rand::RngExt;
use rayon::prelude::*;
use serde::Serialize;
use statrs::statistics::Statistics;

use crate::Error;
use crate::error::attempt;
use crate::sample::{Purpose, Sample, is_placed, points, stream_for};

/// The gap statistic looks at a seeded sample of this many rows, if there are more.
pub const GAP_ROWS: usize = 3000;

const REFERENCES: usize = 10;

/// How much tighter k classes are in the data than in a uniform box around it.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Gap {
    /// The references' mean ln inertia, less the data's.
    pub value: f64,
    /// The standard error, s_k.
    pub error: f64,
}

/// The gap for each number of classes; `None` where the rows cannot be cut so finely.
pub fn gap_statistic(
    rows: Rows<'_>,
    counts: &[usize],
    seed: u64,
    monitor: &dyn Monitor,
) -> Result<Vec<Option<Gap>>, Error> {
    let sample = points(rows, &Sample::draw(rows, GAP_ROWS, seed, is_placed).positions)?;
    let rows = sample.rows();
    if rows.is_empty() {
        return Ok(vec![None; counts.len()]);
    }
    let references = references(rows, seed)?;
    let log_inertia = |rows: Rows<'_>, k: usize, starts: usize| {
        let settings = KMeans { starts, tolerance: 1e-4, seed, ..KMeans::new(k) };
        let fit = attempt(settings.fit(&rows, &OnlyCancel(monitor)))?;
        Ok::<_, Error>(fit.map_or(f64::NAN, |fit| fit.record.inertia.ln()))
    };
    let gap = |&k: &usize| {
        // A box has many optima that are nearly equal, so it needs fewer starts than the data.
        let expected = references.iter().map(|reference| log_inertia(reference.rows(), k, 2));
        let expected = expected.collect::<Result<Vec<f64>, _>>()?;
        let value = expected.iter().mean() - log_inertia(rows, k, 20)?;
        let error = expected.population_std_dev() * (1.0 + 1.0 / REFERENCES as f64).sqrt();
        Ok(value.is_finite().then_some(Gap { value, error }))
    };
    counts.par_iter().map(gap).collect()
}

/// Rows drawn evenly from the box that the principal axes span. Rotation leaves inertia as it is,
/// so they stay in those axes.
fn references(rows: Rows<'_>, seed: u64) -> Result<Vec<Dataset>, Error> {
    let pca = Pca::of(&rows)?;
    let side = |axis: usize| {
        let scores = || rows.iter().map(|row| pca.score(row.values, axis));
        Statistics::max(scores()) - Statistics::min(scores())
    };
    let sides: Vec<f64> = (0..rows.features()).map(side).collect();
    let reference = |index: usize| {
        let mut stream = stream_for(Purpose::GapReference, seed, index);
        let entries = sides.iter().cycle().take(rows.values().len());
        let values = entries.map(|side| side * (stream.random::<f64>() - 0.5)).collect();
        Ok(Dataset::new(values, sides.len(), rows.weights().map(<[f64]>::to_vec), None)?)
    };
    (0..REFERENCES).map(reference).collect()
}
