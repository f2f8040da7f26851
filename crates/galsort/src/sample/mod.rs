//! The rows behind a run's evidence, kept so that figures need no refit.

mod distributions;

use galsort_fem::Membership;
use galsort_math::{Dataset, Scaling};
use galsort_select::{Canvas, LabelMap, Partition};

use crate::Result;

/// The fitted rows, or a seeded sample of [`SAMPLE_ROWS`](crate::SAMPLE_ROWS) of them, in the
/// catalogue's order. Every list of values or labels here has an entry for each. Classes count from 0.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Sample {
    /// The features, in their own units.
    pub features: Vec<Quantity>,
    /// The recipe's other quantities to describe.
    pub described: Vec<Quantity>,
    /// The rows' weights, if the fit had any.
    pub weights: Option<Vec<f64>>,
    /// The selected fits' classes and groups, then the columns and models to compare with.
    pub labellings: Vec<Labelling>,
    /// The k-means classes at each k that could be fitted, ascending.
    pub kmeans: Vec<Partition>,
    /// The classes of the best Fisher-EM model at each K that could be fitted, ascending.
    pub fem: Vec<Partition>,
    /// The probabilities under the selected Fisher-EM fit; empty without one.
    pub memberships: Vec<Membership>,
    /// The rows on the map, if there is one.
    pub map: Option<MapSample>,
}

/// A number for each row of a [`Sample`].
#[derive(Debug, Clone, PartialEq)]
pub struct Quantity {
    /// Its expression.
    pub name: String,
    /// Its unit, if it is a bare column that has one.
    pub unit: Option<String>,
    /// NaN where it is missing.
    pub values: Vec<f64>,
}

/// A classification of the rows of a [`Sample`].
#[derive(Debug, Clone, PartialEq)]
pub struct Labelling {
    /// `kmeans_class`, `kmeans_group`, `fem_class`, `fem_group`, an expression, or a model file's name.
    pub name: String,
    /// The name of each class.
    pub classes: Vec<String>,
    /// Each row's class.
    pub partition: Partition,
}

/// A [`Sample`] on a self-organising map.
#[derive(Debug, Clone, PartialEq)]
pub struct MapSample {
    /// Each row's cell.
    pub cells: Vec<u32>,
    /// The rows of each cell. [`Sample::by_cell`] gives any quantity's means and medians.
    pub canvas: Canvas,
    /// Where each of the sample's labellings lies, in their order.
    pub labels: Vec<LabelMap>,
    /// The second catalogue's rows in each cell; empty without one.
    pub coverage: Vec<u64>,
}

impl Sample {
    /// The features, then the described quantities.
    pub fn quantities(&self) -> impl Iterator<Item = &Quantity> + Clone {
        self.features.iter().chain(&self.described)
    }

    /// The labelling of this name.
    pub fn labelling(&self, name: &str) -> Option<&Labelling> {
        self.labellings.iter().find(|labelling| labelling.name == name)
    }

    /// The features as the models see them, with gaps marked, but without weights or errors.
    pub fn scaled(&self, scaling: &Scaling) -> Result<Dataset> {
        let rows = self.features.first().map_or(0, |feature| feature.values.len());
        let row = |i: usize| self.features.iter().map(move |feature| feature.values[i]);
        let mut values: Vec<f64> = (0..rows).flat_map(row).collect();
        scaling.apply(&mut values);
        Ok(Dataset::with_gaps(values, self.features.len())?)
    }
}

impl Labelling {
    /// Classes that are known by their numbers, from 1.
    pub(crate) fn numbered(name: String, partition: Partition) -> Self {
        let classes = (1..=partition.classes()).map(|class| class.to_string()).collect();
        Self { name, classes, partition }
    }
}
