//! Turner et al.'s (2019, MNRAS 482, 126) stability: whether independent starts end alike.

use galsort_kmeans::KMeansStart;
use galsort_math::{Rows, median};
use rayon::prelude::*;
use serde::Serialize;

use crate::partition::common_refinement;
use crate::sample::Sample;
use crate::{Contingency, Error, Partition};

/// Starts are compared on a seeded sample of this many rows, if there are more.
pub const STABILITY_ROWS: usize = 10_000;

/// Every pair of starts is compared, so only this many take part.
const MOST_STARTS: usize = 100;

/// How well each start of a k-means fit agrees with the others.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Stability {
    /// The mean over the starts.
    pub mean: f64,
    /// Each start's median Cramer's V against the others.
    pub by_start: Vec<f64>,
    /// Each start's inertia.
    pub inertias: Vec<f64>,
    /// The rows that were compared.
    pub rows: usize,
}

impl Stability {
    /// Compares the first hundred starts. `None` unless there are two starts and two classes.
    pub fn of(starts: &[KMeansStart], rows: Rows<'_>, seed: u64) -> Result<Option<Self>, Error> {
        let starts = &starts[..starts.len().min(MOST_STARTS)];
        let sample = Sample::draw(rows, STABILITY_ROWS, seed, |row| row.weight > 0.0).positions;
        let sampled = rows.select(&sample);
        let partitions: Vec<Partition> = starts
            .par_iter()
            .map(|start| Partition::of_kmeans(&start.model, sampled.rows()))
            .collect::<Result<_, _>>()?;

        let sets = common_refinement(&partitions, sample.len());
        let leaders: Vec<usize> = sets.iter().filter_map(|set| set.first().copied()).collect();
        let sizes: Vec<u64> = sets.iter().map(|set| set.len() as u64).collect();
        let reduced: Vec<Partition> = partitions.iter().map(|p| p.select(&leaders)).collect();
        let against_earlier = |a: usize| -> Vec<f64> {
            let table = |b| Contingency::counting(&reduced[a], b, sizes.iter().copied());
            reduced[..a].iter().map(|b| table(b).cramers_v()).collect()
        };
        let pairs: Vec<Vec<f64>> = (0..starts.len()).into_par_iter().map(against_earlier).collect();
        let typical = |a: usize| {
            let others = (0..starts.len()).filter(|&b| b != a);
            median(&mut others.map(|b| pairs[a.max(b)][a.min(b)]).collect::<Vec<_>>())
        };
        let by_start: Vec<f64> = (0..starts.len()).map(typical).collect();
        let mean = by_start.iter().sum::<f64>() / by_start.len() as f64;
        let inertias = starts.iter().map(|start| start.record.inertia).collect();
        Ok(mean.is_finite().then_some(Self { mean, by_start, inertias, rows: sample.len() }))
    }
}
