use galsort_math::{Dataset, Error, Row, Rows, Scaling};
use rayon::prelude::*;

use crate::Features;

/// Rows that are still being gathered or changed: the parts of a [`Dataset`], unchecked.
#[derive(Debug, Clone)]
pub(crate) struct Slab {
    pub(crate) features: usize,
    pub(crate) values: Vec<f64>,
    pub(crate) weights: Option<Vec<f64>>,
    pub(crate) precision: Option<Vec<f64>>,
}

impl Slab {
    /// No rows yet, with the parts that these features need.
    pub(crate) fn new(features: &Features) -> Self {
        Self {
            features: features.values.len(),
            values: Vec::new(),
            weights: features.weight.as_ref().map(|_| Vec::new()),
            precision: (features.gaps || !features.errors.is_empty()).then(Vec::new),
        }
    }

    /// No rows yet, with the parts that `rows` have.
    pub(crate) fn like(rows: Rows<'_>) -> Self {
        let (weights, precision) =
            (rows.weights().map(|_| Vec::new()), rows.precision().map(|_| Vec::new()));
        Self { features: rows.features(), values: Vec::new(), weights, precision }
    }

    pub(super) fn row_bytes(&self) -> usize {
        let tables = 1 + usize::from(self.precision.is_some());
        size_of::<f64>() * (tables * self.features + usize::from(self.weights.is_some()))
    }

    /// Each part, with its numbers per row.
    pub(super) fn parts(&mut self) -> impl Iterator<Item = (&mut Vec<f64>, usize)> {
        let tables = std::iter::once(&mut self.values).chain(&mut self.precision);
        tables
            .map(|table| (table, self.features))
            .chain(self.weights.iter_mut().map(|weights| (weights, 1)))
    }

    pub(crate) fn push(&mut self, row: Row<'_>) {
        self.values.extend_from_slice(row.values);
        self.weights.iter_mut().for_each(|weights| weights.push(row.weight));
        self.precision
            .iter_mut()
            .for_each(|table| table.extend_from_slice(row.precision.unwrap_or_default()));
    }

    /// Scales the values, and their precisions if those come from errors and not just from gaps.
    pub(crate) fn scale(&mut self, scaling: &Scaling, errors: bool) {
        const RUN_VALUES: usize = 1 << 15;
        if scaling.is_identity() {
            return;
        }
        let runs = self.values.par_chunks_mut(RUN_VALUES.next_multiple_of(self.features));
        runs.for_each(|rows| scaling.apply(rows));
        self.precision
            .iter_mut()
            .filter(|_| errors)
            .for_each(|table| scaling.apply_to_precision(table));
    }

    pub(crate) fn into_dataset(self) -> Result<Dataset, Error> {
        Dataset::new(self.values, self.features, self.weights, self.precision)
    }
}

impl From<Dataset> for Slab {
    fn from(dataset: Dataset) -> Self {
        let features = dataset.rows().features();
        let (values, weights, precision) = dataset.into_parts();
        Self { features, values, weights, precision }
    }
}
