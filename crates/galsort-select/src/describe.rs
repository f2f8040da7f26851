use galsort_math::{median, nmad, quantile};
use serde::Serialize;

use crate::{Error, Partition};

/// The values of one column in one class or cell, each row counted once. Values that are not finite
/// are left out, and if none is left the figures are NaN.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Distribution {
    /// The rows that have a value.
    pub rows: usize,
    /// The mean.
    pub mean: f64,
    /// The first quartile.
    pub lower_quartile: f64,
    /// The median.
    pub median: f64,
    /// The third quartile.
    pub upper_quartile: f64,
    /// The median absolute deviation, scaled to a Gaussian's standard deviation.
    pub nmad: f64,
}

impl Distribution {
    /// Of any values.
    pub fn of(values: impl IntoIterator<Item = f64>) -> Self {
        let mut values: Vec<f64> = values.into_iter().filter(|value| value.is_finite()).collect();
        Self {
            rows: values.len(),
            mean: values.iter().sum::<f64>() / values.len() as f64,
            lower_quartile: quantile(&mut values, 0.25),
            median: median(&mut values),
            upper_quartile: quantile(&mut values, 0.75),
            nmad: nmad(&mut values),
        }
    }

    /// Of a column in each class: one column of a class table.
    pub fn by_class(partition: &Partition, values: &[f64]) -> Result<Vec<Self>, Error> {
        partition.check_rows(values.len())?;
        Ok(Self::of_sets(&partition.members(), values))
    }

    pub(crate) fn of_sets(sets: &[Vec<usize>], values: &[f64]) -> Vec<Self> {
        sets.iter().map(|set| Self::of(set.iter().map(|&i| values[i]))).collect()
    }
}
