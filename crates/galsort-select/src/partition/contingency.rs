use serde::Serialize;
use statrs::distribution::{ChiSquared, ContinuousCDF};

use super::{Partition, best_matching};
use crate::Error;

/// How many rows each class of one partition shares with each class of another. Rows that lack
/// either label are left out. A measure is NaN if no row is left.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Contingency {
    /// A list for each class of the first partition, with an entry for each class of the second.
    pub counts: Vec<Vec<u64>>,
    /// The sizes of the first partition's classes.
    pub first: Vec<u64>,
    /// The sizes of the second's.
    pub second: Vec<u64>,
}

impl Contingency {
    /// Counts two partitions of the same rows.
    pub fn of(first: &Partition, second: &Partition) -> Result<Self, Error> {
        second.check_rows(first.labels().len())?;
        Ok(Self::counting(first, second, std::iter::repeat(1)))
    }

    /// The same, where each label stands for a number of rows.
    pub(crate) fn counting(
        first: &Partition,
        second: &Partition,
        rows: impl Iterator<Item = u64>,
    ) -> Self {
        let mut counts = vec![vec![0; second.classes()]; first.classes()];
        for ((&a, &b), rows) in first.labels().iter().zip(second.labels()).zip(rows) {
            if let Some(count) =
                counts.get_mut(usize::from(a)).and_then(|c| c.get_mut(usize::from(b)))
            {
                *count += rows;
            }
        }
        Self {
            first: counts.iter().map(|line| line.iter().sum()).collect(),
            second: (0..second.classes())
                .map(|b| counts.iter().map(|line| line[b]).sum())
                .collect(),
            counts,
        }
    }

    /// The rows that have both labels.
    pub fn rows(&self) -> u64 {
        self.first.iter().sum()
    }

    /// The rows in both classes, as a share of those in either; 0 if both are empty.
    pub fn jaccard(&self, a: usize, b: usize) -> f64 {
        let both = self.counts[a][b];
        both as f64 / (self.first[a] + self.second[b] - both).max(1) as f64
    }

    /// Each class's partner in the second partition, one to one, so that the most rows agree.
    /// Classes that share no row are not partners.
    pub fn matching(&self) -> Vec<Option<usize>> {
        let shared = |a: usize, b: usize| self.counts[a][b] as f64;
        let partners = best_matching(self.first.len(), self.second.len(), &shared);
        (0..).zip(partners).map(|(a, b)| b.filter(|&b| shared(a, b) > 0.0)).collect()
    }

    /// Hubert & Arabie's (1985) index: 1 for the same partition, about 0 for unrelated ones.
    pub fn adjusted_rand(&self) -> f64 {
        let pairs = |&n: &u64| n as f64 * (n as f64 - 1.0) / 2.0;
        let both: f64 = self.counts.iter().flatten().map(pairs).sum();
        let [a, b] = [&self.first, &self.second].map(|sizes| sizes.iter().map(pairs).sum::<f64>());
        if self.rows() > 0 && both == a && both == b {
            return 1.0;
        }
        let by_chance = a * b / pairs(&self.rows());
        (both - by_chance) / ((a + b) / 2.0 - by_chance)
    }

    /// The mutual information over the mean of the two entropies: from 0 to 1.
    pub fn normalised_mutual_information(&self) -> f64 {
        let n = self.rows() as f64;
        let term =
            |&count: &u64| if count > 0 { count as f64 / n * (n / count as f64).ln() } else { 0.0 };
        let apart: f64 = self.first.iter().chain(&self.second).map(term).sum();
        let joint: f64 = self.counts.iter().flatten().map(term).sum();
        // One class on both sides is perfect agreement, though it tells nothing.
        if n > 0.0 && apart == 0.0 { 1.0 } else { (2.0 * (apart - joint) / apart).clamp(0.0, 1.0) }
    }

    /// Cramer's V, without Yates's correction: 1 if one partition decides the other. It is NaN if
    /// either has only one class with rows.
    pub fn cramers_v(&self) -> f64 {
        let [a, b] = self.freedoms();
        if a.min(b) == 0.0 {
            return f64::NAN;
        }
        (self.chi_square() / (self.rows() as f64 * a.min(b))).sqrt().min(1.0)
    }

    /// The chance of so large a chi-square if the partitions were independent.
    pub fn p_value(&self) -> f64 {
        let [a, b] = self.freedoms();
        ChiSquared::new(a * b).map_or(f64::NAN, |chance| chance.sf(self.chi_square()))
    }

    fn freedoms(&self) -> [f64; 2] {
        let occupied = |sizes: &Vec<u64>| sizes.iter().filter(|&&size| size > 0).count();
        [&self.first, &self.second].map(|sizes| occupied(sizes).saturating_sub(1) as f64)
    }

    fn chi_square(&self) -> f64 {
        let mut sum = 0.0;
        for (line, &a) in self.counts.iter().zip(&self.first) {
            for (&count, &b) in line.iter().zip(&self.second).filter(|(count, _)| **count > 0) {
                sum += (count as f64).powi(2) / (a as f64 * b as f64);
            }
        }
        (self.rows() as f64 * (sum - 1.0)).max(0.0)
    }
}
