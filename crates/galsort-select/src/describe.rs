use galsort_math::{NMAD_FACTOR, median, nmad, quantile, weighted_median};
use serde::Serialize;

use crate::{Error, Partition};

/// The values of one column in one class or cell. Values that are not finite are left out, and
/// if none is left the figures are NaN.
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
    /// Of any values, each counted once.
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

    /// Of (value, weight) pairs. Quantiles are those of repeated rows, without interpolation: NumPy's
    /// `averaged_inverted_cdf`.
    pub fn weighted(mut pairs: Vec<(f64, f64)>) -> Self {
        pairs.retain(|pair| pair.0.is_finite());
        let (rows, total) = (pairs.len(), pairs.iter().map(|pair| pair.1).sum::<f64>());
        let mean = pairs.iter().map(|(value, weight)| value * weight).sum::<f64>() / total;
        let median = weighted_median(&mut pairs);
        // Half as much weight again, beyond one end, moves the median to the quartile on that side.
        let lower_quartile =
            weighted_median(&mut [&[(f64::NEG_INFINITY, total / 2.0)], &pairs[..]].concat());
        let upper_quartile =
            weighted_median(&mut [&pairs[..], &[(f64::INFINITY, total / 2.0)]].concat());
        pairs.iter_mut().for_each(|pair| pair.0 = (pair.0 - median).abs());
        let nmad = NMAD_FACTOR * weighted_median(&mut pairs);
        Self { rows, mean, lower_quartile, median, upper_quartile, nmad }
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn weights_act_as_repeated_rows_in_any_unit() {
        // As the rows 1, 2, 2, 2, 4, 4, 4, 9.
        let pairs = [(4.0, 3.0), (1.0, 1.0), (100.0, 0.0), (9.0, 1.0), (2.0, 3.0)];
        for unit in [1.0, 1e-3, 7.0] {
            let found = Distribution::weighted(
                pairs.map(|(value, weight)| (value, weight * unit)).to_vec(),
            );
            assert_eq!([found.lower_quartile, found.median, found.upper_quartile], [2.0, 3.0, 4.0]);
            assert_eq!((found.rows, found.nmad), (5, NMAD_FACTOR));
            assert!((found.mean - 3.5).abs() < 1e-12);
        }
        let weightless = Distribution::weighted(vec![(1.0, 0.0)]);
        assert!(weightless.mean.is_nan() && weightless.lower_quartile.is_nan());
    }
}
