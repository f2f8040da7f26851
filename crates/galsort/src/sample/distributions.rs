//! A quantity in each class or cell, with the weights of the fit.

use galsort_math::{NMAD_FACTOR, weighted_median};
use galsort_select::{Distribution, Partition};

use super::{MapSample, Sample};
use crate::Result;

impl Sample {
    /// Each class's share of the weight of the rows that have a class.
    pub fn shares(&self, partition: &Partition) -> Vec<f64> {
        let mut weights = vec![0.0; partition.classes()];
        for (row, class) in partition.iter().enumerate() {
            let weight = self.weights.as_ref().map_or(1.0, |weights| weights[row]);
            class.into_iter().for_each(|class| weights[class] += weight);
        }
        let total: f64 = weights.iter().sum();
        weights.into_iter().map(|weight| weight / total).collect()
    }

    /// The values in each class. With weights, quantiles are those of repeated rows, without
    /// interpolation: NumPy's `averaged_inverted_cdf`.
    pub fn by_class(&self, partition: &Partition, values: &[f64]) -> Result<Vec<Distribution>> {
        Ok(match &self.weights {
            None => Distribution::by_class(partition, values)?,
            Some(weights) => by_set(partition.classes(), partition.iter(), values, weights),
        })
    }

    /// The values in each cell of the map, on the terms of [`by_class`](Self::by_class).
    pub fn by_cell(&self, map: &MapSample, values: &[f64]) -> Result<Vec<Distribution>> {
        let cells = map.cells.iter().map(|&cell| Some(cell as usize));
        Ok(match &self.weights {
            None => map.canvas.paint(values)?,
            Some(weights) => by_set(map.canvas.counts().len(), cells, values, weights),
        })
    }
}

fn by_set(
    count: usize,
    sets: impl Iterator<Item = Option<usize>>,
    values: &[f64],
    weights: &[f64],
) -> Vec<Distribution> {
    let mut members = vec![Vec::new(); count];
    for (set, (&value, &weight)) in sets.zip(values.iter().zip(weights)) {
        if let Some(set) = set.filter(|_| value.is_finite()) {
            members[set].push((value, weight));
        }
    }
    members.into_iter().map(weighted).collect()
}

/// Of (value, weight) pairs.
fn weighted(mut pairs: Vec<(f64, f64)>) -> Distribution {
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
    Distribution { rows, mean, lower_quartile, median, upper_quartile, nmad }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn weights_act_as_repeated_rows_in_any_unit() {
        // As the rows 1, 2, 2, 2, 4, 4, 4, 9.
        let pairs = [(4.0, 3.0), (1.0, 1.0), (100.0, 0.0), (9.0, 1.0), (2.0, 3.0)];
        for unit in [1.0, 1e-3, 7.0] {
            let found = weighted(pairs.map(|(value, weight)| (value, weight * unit)).to_vec());
            assert_eq!([found.lower_quartile, found.median, found.upper_quartile], [2.0, 3.0, 4.0]);
            assert_eq!((found.rows, found.nmad), (5, NMAD_FACTOR));
            assert!((found.mean - 3.5).abs() < 1e-12);
        }
        let weightless = weighted(vec![(1.0, 0.0)]);
        assert!(weightless.mean.is_nan() && weightless.lower_quartile.is_nan());
    }
}
