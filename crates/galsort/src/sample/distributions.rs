//! A quantity in each class or cell, with the weights of the fit.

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

    /// The values in each class. With weights, they are [`Distribution::weighted`].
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
        if let Some(set) = set {
            members[set].push((value, weight));
        }
    }
    members.into_iter().map(Distribution::weighted).collect()
}
