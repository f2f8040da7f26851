//! Hennig's (2007) stability of each class: whether a fit to resampled rows finds it again.

use galsort_fem::{FemModel, FisherEm};
use galsort_kmeans::{KMeans, KMeansModel};
use galsort_math::{Dataset, Monitor, OnlyCancel, Rows, map_starts};
use rand::RngExt;
use serde::Serialize;

use crate::error::attempt;
use crate::partition::best_matching;
use crate::sample::{Purpose, Sample, is_placed, points, stream_for};
use crate::{Contingency, Error, Partition};

/// Resamples are drawn from a seeded sample of this many rows, if there are more.
pub const BOOTSTRAP_ROWS: usize = 10_000;

/// The settings of a bootstrap.
///
/// Each resample is fitted from the original solution and from fresh starts, and the best fit
/// counts. Fresh starts alone would blame the classes for an unlucky optimiser, and the original
/// alone would never leave its optimum. The monitor advances once per resample.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Bootstrap {
    /// The number of resamples.
    pub resamples: usize,
    /// The seed of the resamples and of their starts.
    pub seed: u64,
}

/// How well each class was found again.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Recovery {
    /// The rows that were resampled.
    pub rows: usize,
    /// The number of resamples.
    pub resamples: usize,
    /// Those whose fit failed. They score 0 for every class.
    pub failed: usize,
    /// Each class's mean Jaccard index with its partner, after matching classes one to one.
    pub jaccard: Vec<f64>,
}

impl Bootstrap {
    /// For a k-means model that was fitted with these settings.
    pub fn kmeans(
        &self,
        settings: &KMeans,
        model: &KMeansModel,
        rows: Rows<'_>,
        monitor: &dyn Monitor,
    ) -> Result<Recovery, Error> {
        let sample = Sample::draw(rows, BOOTSTRAP_ROWS, self.seed, |row| row.weight > 0.0);
        let (sample, quiet) = (rows.select(&sample.positions), OnlyCancel(monitor));
        let rows = sample.rows();
        self.run(rows, &Partition::of_kmeans(model, rows)?, monitor, |resample, seed| {
            let settings = KMeans { starts: 5, seed, ..settings.clone() };
            let fresh = settings.fit(&resample, &quiet)?;
            let warm = settings.fit_from(&resample, model, &quiet)?;
            let best = if fresh.record.inertia < warm.record.inertia { fresh } else { warm };
            Partition::of_kmeans(&best.model, rows)
        })
    }

    /// For a mixture that was fitted with these settings. Rows with gaps are left out.
    pub fn fem(
        &self,
        settings: &FisherEm,
        model: &FemModel,
        rows: Rows<'_>,
        monitor: &dyn Monitor,
    ) -> Result<Recovery, Error> {
        let sample = Sample::draw(rows, BOOTSTRAP_ROWS, self.seed, is_placed);
        let (sample, quiet) = (points(rows, &sample.positions)?, OnlyCancel(monitor));
        let rows = sample.rows();
        self.run(rows, &Partition::of_fem(model, rows)?, monitor, |resample, seed| {
            let settings = FisherEm { starts: 1, seed, ..settings.clone() };
            let mut starts = settings.partitions(&resample, &quiet)?;
            starts.push(Partition::of_fem(model, resample)?.labels().to_vec());
            Partition::of_fem(&settings.fit_from(&resample, &starts, &quiet)?.model, rows)
        })
    }

    /// `refit` fits a resample with a seed, and labels `rows`.
    fn run(
        &self,
        rows: Rows<'_>,
        original: &Partition,
        monitor: &dyn Monitor,
        refit: impl Fn(Rows<'_>, u64) -> Result<Partition, Error> + Sync,
    ) -> Result<Recovery, Error> {
        let k = original.classes();
        let scores = map_starts(self.resamples, rows.len(), |index| {
            let (resample, seed) = self.resample(rows, index)?;
            let refitted = match refit(resample.rows(), seed) {
                // A resample of very few rows can lose a direction that the rows had.
                Err(Error::Fem(galsort_fem::Error::TooFewFeatures(_))) => None,
                outcome => attempt(outcome)?.ok(),
            };
            monitor.advance(1);
            refitted.map(|refitted| Contingency::of(original, &refitted)).transpose()
        });
        let (mut jaccard, mut failed) = (vec![0.0; k], 0);
        for table in scores {
            let Some(table) = table? else {
                failed += 1;
                continue;
            };
            let partners = best_matching(k, table.second.len(), &|a, b| table.jaccard(a, b));
            for (class, partner) in partners.into_iter().enumerate() {
                jaccard[class] += partner.map_or(0.0, |partner| table.jaccard(class, partner));
            }
        }
        jaccard.iter_mut().for_each(|sum| *sum /= self.resamples as f64);
        Ok(Recovery { rows: rows.len(), resamples: self.resamples, failed, jaccard })
    }

    /// Rows drawn with replacement, with repeats as weights, and a seed for their fit.
    fn resample(&self, rows: Rows<'_>, index: usize) -> Result<(Dataset, u64), Error> {
        let mut stream = stream_for(Purpose::Resample, self.seed, index);
        let mut counts = vec![0.0; rows.len()];
        (0..rows.len()).for_each(|_| counts[stream.random_range(0..rows.len())] += 1.0);
        let drawn: Vec<usize> = (0..rows.len()).filter(|&i| counts[i] > 0.0).collect();
        let weights = drawn.iter().map(|&i| counts[i] * rows.row(i).weight).collect();
        let (values, _, precision) = rows.select(&drawn).into_parts();
        Ok((Dataset::new(values, rows.features(), Some(weights), precision)?, stream.random()))
    }
}
