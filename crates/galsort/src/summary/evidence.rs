//! What is known about the classes, from the run's [`Sample`](crate::Sample).

use galsort_select::{Agreement, Distribution, Flow, Patch, Recovery, Separation, from_one};
use serde::Serialize;

/// The evidence for the classes of one fit.
#[derive(Debug, Clone, Default, PartialEq, Serialize)]
pub struct Evidence {
    /// What was chosen, why, and what the tests found, in sentences.
    pub findings: Vec<String>,
    /// The density-gap test. It is empty if there are too many classes to test every pair.
    #[serde(flatten)]
    pub separation: Separation,
    /// See [`Separation::deepest_valley`].
    pub deepest_valley: Option<f64>,
    /// One for each class.
    pub classes: Vec<ClassEvidence>,
    /// The bootstrap, unless it was turned off.
    pub bootstrap: Option<Recovery>,
    /// One for each feature.
    pub importance: Vec<Importance>,
    /// A level for each number of classes. At the selected one, each lineage is its class.
    pub flow: Flow,
}

/// One class.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct ClassEvidence {
    /// The class.
    #[serde(serialize_with = "from_one")]
    pub class: usize,
    /// Its named group, if it is in one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub group: Option<String>,
    /// Its members among all fitted rows.
    pub rows: u64,
    /// How well the bootstrap found it again: under 0.5 it dissolves, and from 0.75 it is stable.
    pub jaccard: Option<f64>,
    /// The classes whose overlap with it reaches 0.05, most first.
    #[serde(serialize_with = "from_one")]
    pub overlaps: Vec<usize>,
    /// For k-means, its mean silhouette.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub silhouette: Option<f64>,
    /// For Fisher-EM, the share of its members that are secure.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub secure: Option<f64>,
}

/// How much one feature tells the classes apart.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Importance {
    /// The feature.
    pub feature: String,
    /// The share of its variance that lies between the classes.
    pub explained: f64,
    /// For Fisher-EM, its share in the discriminative subspace.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub subspace: Option<f64>,
}

/// What a cut on the best class's probability keeps.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct MembershipCut {
    /// The probability must be over this.
    pub over: f64,
    /// The share of all rows that are kept.
    pub share: f64,
    /// The share of each class.
    pub by_class: Vec<f64>,
}

/// Each quantity in each class of a labelling, in its own units (Siudek et al. 2018, Table 1).
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct ClassTable {
    /// The labelling's name.
    pub labelling: String,
    /// The names of its classes.
    pub classes: Vec<String>,
    /// The sample's rows in each.
    pub rows: Vec<u64>,
    /// Their shares of the rows that have a class, by weight if there are weights.
    pub shares: Vec<f64>,
    /// The features, then the described quantities.
    pub columns: Vec<ClassColumn>,
}

/// One quantity of a [`ClassTable`].
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct ClassColumn {
    /// Its expression.
    pub name: String,
    /// Its values in each class.
    pub by_class: Vec<Distribution>,
}

/// How far two labellings agree.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Comparison {
    /// One of the run's own labellings.
    pub first: String,
    /// Another labelling, another number of classes (`fem k=3`) or a refit (`fem without z`).
    pub second: String,
    /// The names of the first's classes.
    pub first_classes: Vec<String>,
    /// The names of the second's.
    pub second_classes: Vec<String>,
    /// Whether the second is the same sweep at another number of classes.
    #[serde(skip)]
    pub same_sweep: bool,
    /// The measures.
    #[serde(flatten)]
    pub agreement: Agreement,
}

/// How one labelling lies on the map. See [`LabelMap`](galsort_select::LabelMap).
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct MapLabel {
    /// The labelling's name.
    pub labelling: String,
    /// The share of the rows that have their cell's commonest class.
    pub purity: f64,
    /// The chance that two rows of one cell have the same class.
    pub pair_purity: f64,
    /// One for each class.
    pub classes: Vec<MapClass>,
}

/// How one class lies on the map.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct MapClass {
    /// Its name.
    pub class: String,
    /// The share of its rows that lie in its largest patch.
    pub coherence: f64,
    /// Where it is the commonest class, largest first.
    pub patches: Vec<Patch>,
}
