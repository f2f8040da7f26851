//! DBSCAN (Ester et al. 1996), which Holwerda et al. 2022 use as a check on k-means.

use galsort_math::{
    BLOCK_ROWS, Block, Error as MathError, Monitor, Rows, quantile, squared_distance,
};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::{block_at, silhouettes};
use crate::sample::{Sample, is_placed, points};
use crate::{Error, Partition};

/// [`Dbscan::cross_check`] looks at a seeded sample of this many rows, if there are more.
pub const DBSCAN_ROWS: usize = 10_000;

/// The settings of DBSCAN. It counts rows, whatever their weights, and takes time in their square.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Dbscan {
    /// The reach of a row. By default, that at which nine rows in ten are core rows.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub radius: Option<f64>,
    /// A core row has at least this many rows within reach, itself included.
    pub min_rows: usize,
}

impl Default for Dbscan {
    fn default() -> Self {
        Self { radius: None, min_rows: 5 }
    }
}

/// What DBSCAN makes of the rows.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct DbscanCheck {
    /// The reach that was used.
    pub radius: f64,
    /// The rows within it that make a core row.
    pub min_rows: usize,
    /// The rows that were looked at.
    pub rows: usize,
    /// The rows in each cluster, largest first.
    pub sizes: Vec<u64>,
    /// The rows in none.
    pub noise: u64,
    /// The silhouette of the clusters, without the noise, if there are two or more.
    pub silhouette: Option<f64>,
}

impl Dbscan {
    /// Checks that every setting is in range.
    pub fn check(&self) -> Result<(), Error> {
        let radius = self.radius.unwrap_or(1.0);
        MathError::check_setting("the radius", radius, "over 0", radius > 0.0)?;
        Ok(MathError::check_setting("min_rows", 0.0, "at least 1", self.min_rows > 0)?)
    }

    /// The clusters of a sample of the rows that have every feature, in figures.
    pub fn cross_check(
        &self,
        rows: Rows<'_>,
        seed: u64,
        monitor: &dyn Monitor,
    ) -> Result<DbscanCheck, Error> {
        let sample = points(rows, &Sample::draw(rows, DBSCAN_ROWS, seed, is_placed).positions)?;
        let rows = sample.rows();
        let (clusters, radius) = self.fit(rows, monitor)?;
        let silhouette = silhouettes(rows, &[&clusters], DBSCAN_ROWS, seed, monitor)?;
        let mut sizes = clusters.sizes();
        sizes.sort_unstable_by(|a, b| b.cmp(a));
        Ok(DbscanCheck {
            radius,
            min_rows: self.min_rows,
            rows: rows.len(),
            noise: rows.len() as u64 - sizes.iter().sum::<u64>(),
            sizes,
            silhouette: silhouette.into_iter().flatten().next().map(|found| found.mean),
        })
    }

    /// The clusters of rows without gaps, numbered by their first core rows, and the radius that was
    /// used. Noise has no class, and a row on the border of two clusters goes to the earlier.
    pub fn fit(&self, rows: Rows<'_>, monitor: &dyn Monitor) -> Result<(Partition, f64), Error> {
        self.check()?;
        let radius = self.radius.unwrap_or_else(|| self.usual_radius(rows));
        let blocks: Vec<Block> =
            (0..rows.len().div_ceil(BLOCK_ROWS)).map(|index| block_at(rows, index)).collect();
        // A bit for each row that is in no cluster yet.
        let mut free: Vec<u128> =
            rows.chunks(BLOCK_ROWS).map(|run| u128::MAX >> (BLOCK_ROWS - run.len())).collect();
        let is_core = |i: usize| {
            let mut near = 0;
            blocks.iter().zip(&free).any(|(block, real)| {
                near += (block.within(rows.row(i).values, radius) & real).count_ones() as usize;
                near >= self.min_rows
            })
        };
        let core: Vec<bool> = (0..rows.len()).into_par_iter().map(is_core).collect();

        let (mut labels, mut clusters) = (vec![Partition::NONE; rows.len()], 0);
        for first in 0..rows.len() {
            if !core[first] || labels[first] != Partition::NONE {
                continue;
            }
            let mut frontier = vec![first];
            while let Some(row) = frontier.pop() {
                monitor.check()?;
                for (index, free) in free.iter_mut().enumerate().filter(|(_, free)| **free != 0) {
                    let mut reached = blocks[index].within(rows.row(row).values, radius) & *free;
                    *free &= !reached;
                    while reached != 0 {
                        let i = index * BLOCK_ROWS + reached.trailing_zeros() as usize;
                        labels[i] = clusters as u16;
                        frontier.extend(core[i].then_some(i));
                        reached &= reached - 1;
                    }
                }
            }
            clusters += 1;
        }
        Ok((Partition::new(labels, clusters)?, radius))
    }

    /// Judged from about 200 evenly spaced rows.
    fn usual_radius(&self, rows: Rows<'_>) -> f64 {
        let reach = |i: usize| {
            let from = rows.row(i).values;
            let mut squares: Vec<f64> =
                rows.iter().map(|row| squared_distance(row, from)).collect();
            squares
                .select_nth_unstable_by(self.min_rows.min(rows.len()) - 1, f64::total_cmp)
                .1
                .sqrt()
        };
        let probes = (0..rows.len()).into_par_iter().step_by(rows.len().div_ceil(200).max(1));
        quantile(&mut probes.map(reach).collect::<Vec<_>>(), 0.9)
    }
}
