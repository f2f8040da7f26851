//! Rousseeuw's (1987) silhouettes.

use galsort_math::{BLOCK_ROWS, Monitor, Rows, add_to};
use rayon::prelude::*;
use serde::Serialize;

use super::block_at;
use crate::partition::common_refinement;
use crate::sample::{Sample, is_placed, points};
use crate::{Error, Partition};

/// The usual limit on the rows of an exact silhouette. The cost grows with its square.
pub const SILHOUETTE_ROWS: usize = 20_000;

/// The mean of (b - a) / max(a, b), where a is a row's mean distance from the rest of its class,
/// and b that from the nearest other class. A row that is alone in its class scores 0.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Silhouette {
    /// The weighted mean over rows: from -1 to 1.
    pub mean: f64,
    /// Its standard error if it comes from a sample, and 0 if it is exact.
    pub error: f64,
    /// The rows that were measured.
    pub rows: usize,
    /// The mean in each class; NaN if none of its rows was measured.
    pub by_class: Vec<f64>,
}

/// The silhouette of each partition, from one pass over the pairs of rows; `None` for one that has
/// fewer than two classes with rows.
///
/// Distances are Euclidean. Rows with gaps or without a class are left out, and a whole weight acts
/// as repeated rows. Of more than `most_rows` rows, a seeded sample is measured.
pub fn silhouettes(
    rows: Rows<'_>,
    partitions: &[&Partition],
    most_rows: usize,
    seed: u64,
    monitor: &dyn Monitor,
) -> Result<Vec<Option<Silhouette>>, Error> {
    partitions.iter().try_for_each(|partition| partition.check_rows(rows.len()))?;
    let Sample { positions, whole } = Sample::draw(rows, most_rows, seed, is_placed);
    let sampled: Vec<Partition> = partitions.iter().map(|p| p.select(&positions)).collect();
    // With each set's rows side by side, one sum of distances serves every partition.
    let sets = common_refinement(&sampled, positions.len());
    let order: Vec<usize> = sets.iter().flatten().map(|&i| positions[i]).collect();
    let sorted = points(rows, &order)?;
    let rows = sorted.rows();
    let labellings: Vec<Labelling> =
        partitions.iter().map(|partition| Labelling::new(partition.select(&order), rows)).collect();

    let score_block = |index: usize| {
        monitor.check()?;
        let block = block_at(rows, index);
        let mut sums: Vec<_> =
            labellings.iter().map(|l| vec![[0.0; BLOCK_ROWS]; l.weights.len()]).collect();
        let mut start = 0;
        for set in &sets {
            let distances = block.distance_sums(rows.slice(start..start + set.len()));
            for (sums, labelling) in sums.iter_mut().zip(&labellings) {
                let class = labelling.class(start);
                class.into_iter().for_each(|class| add_to(&mut sums[class], &distances));
            }
            start += set.len();
        }
        let run = index * BLOCK_ROWS..rows.len().min((index + 1) * BLOCK_ROWS);
        let scores = |(labelling, sums): (&Labelling, &Vec<_>)| -> Vec<f64> {
            run.clone().map(|i| labelling.score(i, rows.row(i).weight, sums)).collect()
        };
        Ok(labellings.iter().zip(&sums).map(scores).collect())
    };
    let blocks: Vec<Vec<Vec<f64>>> = (0..rows.len().div_ceil(BLOCK_ROWS))
        .into_par_iter()
        .map(score_block)
        .collect::<Result<_, Error>>()?;
    let summarise = |(p, labelling): (usize, &Labelling)| {
        let scores: Vec<f64> = blocks.iter().flat_map(|block| block[p].iter().copied()).collect();
        labelling.summarise(&scores, rows, whole)
    };
    Ok(labellings.iter().enumerate().map(summarise).collect())
}

struct Labelling {
    partition: Partition,
    /// Of each class.
    weights: Vec<f64>,
}

impl Labelling {
    fn new(partition: Partition, rows: Rows<'_>) -> Self {
        let weigh = |members: &Vec<usize>| members.iter().map(|&i| rows.row(i).weight).sum();
        Self { weights: partition.members().iter().map(weigh).collect(), partition }
    }

    fn class(&self, row: usize) -> Option<usize> {
        self.partition
            .labels()
            .get(row)
            .map(|&l| usize::from(l))
            .filter(|&c| c < self.weights.len())
    }

    /// `sums` holds, for each class, the sums of distances of the block that the row is in.
    fn score(&self, row: usize, weight: f64, sums: &[[f64; BLOCK_ROWS]]) -> f64 {
        let Some(own) = self.class(row) else { return 0.0 };
        // The row's own repeats, if any, are among its companions.
        let companions = self.weights[own] - weight.min(1.0);
        let inside = sums[own][row % BLOCK_ROWS] / companions;
        let others = (0..sums.len()).filter(|&class| class != own && self.weights[class] > 0.0);
        let outside = others.map(|class| sums[class][row % BLOCK_ROWS] / self.weights[class]);
        let outside = outside.fold(f64::INFINITY, f64::min);
        let score = (outside - inside) / outside.max(inside);
        if score.is_finite() { score } else { 0.0 }
    }

    fn summarise(&self, scores: &[f64], rows: Rows<'_>, exact: bool) -> Option<Silhouette> {
        self.weights.iter().filter(|&&weight| weight > 0.0).nth(1)?;
        let members = self.partition.members();
        let sum =
            |members: &Vec<usize>| members.iter().map(|&i| rows.row(i).weight * scores[i]).sum();
        let sums: Vec<f64> = members.iter().map(sum).collect();
        let total: f64 = self.weights.iter().sum();
        let mean = sums.iter().sum::<f64>() / total;
        let pull = |&i: &usize| (rows.row(i).weight * (scores[i] - mean) / total).powi(2);
        Some(Silhouette {
            mean,
            error: if exact { 0.0 } else { members.iter().flatten().map(pull).sum::<f64>().sqrt() },
            rows: members.iter().map(Vec::len).sum(),
            by_class: sums.iter().zip(&self.weights).map(|(sum, weight)| sum / weight).collect(),
        })
    }
}
