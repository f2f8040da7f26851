//! The contents of `summary.json`. Values are in the scaled feature space.

use galsort_fem::{FemRecord, Variant};
use galsort_kmeans::KMeansRecord;
use galsort_som::Quality;
use serde::Serialize;

use crate::{Recipe, RowCounts};

/// What a run found, in numbers. Only the steps that ran appear in the file.
#[derive(Debug, Clone, Default, PartialEq, Serialize)]
pub struct Summary {
    /// The version of galsort.
    pub galsort: &'static str,
    /// The features, in order.
    pub features: Vec<String>,
    /// What became of the rows.
    pub rows: RowsSummary,
    /// One entry for each k.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub kmeans: Vec<KMeansSummary>,
    /// The map.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub som: Option<SomSummary>,
    /// One entry for each model and K.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub fem: Vec<FemSummary>,
    /// The fits that labelled the rows.
    pub selected: Selected,
    /// All that the user was told.
    pub notices: Vec<String>,
}

impl Summary {
    pub(crate) fn new(recipe: &Recipe, counts: &RowCounts, fitted: usize) -> Self {
        let (counts, fitted) = (counts.clone(), fitted as u64);
        Self {
            galsort: env!("CARGO_PKG_VERSION"),
            features: recipe.features.values.iter().map(ToString::to_string).collect(),
            rows: RowsSummary { fitted, held_out: counts.used - fitted, counts },
            ..Self::default()
        }
    }
}

/// What became of the rows of a run.
#[derive(Debug, Clone, Default, PartialEq, Serialize)]
pub struct RowsSummary {
    /// Those read, used and left out.
    #[serde(flatten)]
    pub counts: RowCounts,
    /// The used rows that the models were fitted to.
    pub fitted: u64,
    /// The used rows that were only classified.
    pub held_out: u64,
}

/// One k-means fit. Its sizes are in the order of the class numbers.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct KMeansSummary {
    /// The number of classes.
    pub k: usize,
    /// How the best start went.
    #[serde(flatten)]
    pub record: KMeansRecord,
}

/// A trained map.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct SomSummary {
    /// Its columns.
    pub width: usize,
    /// Its rows.
    pub height: usize,
    /// Its errors on the rows that it was trained on.
    #[serde(flatten)]
    pub quality: Quality,
    /// Its errors on the rows that were held out.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub holdout: Option<Quality>,
    /// The cells that no training row falls in.
    pub empty_cells: usize,
    /// Its errors at the start, and after each epoch.
    pub curve: Vec<Quality>,
}

/// One Fisher-EM fit. Its sizes are in the order of the class numbers.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct FemSummary {
    /// The model.
    pub model: Variant,
    /// The number of classes.
    pub k: usize,
    /// Larger is better.
    pub aic: f64,
    /// Larger is better.
    pub bic: f64,
    /// Larger is better.
    pub icl: f64,
    /// How the best start went.
    #[serde(flatten)]
    pub record: FemRecord,
}

impl FemSummary {
    pub(crate) fn new(model: Variant, k: usize, record: FemRecord) -> Self {
        Self { model, k, aic: record.aic(), bic: record.bic(), icl: record.icl(), record }
    }
}

/// The fits that labelled the rows.
#[derive(Debug, Clone, Default, PartialEq, Serialize)]
pub struct Selected {
    /// Among the k-means fits.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub kmeans: Option<SelectedKMeans>,
    /// Among the Fisher-EM fits.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fem: Option<SelectedFem>,
}

/// The k-means fit that labelled the rows.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct SelectedKMeans {
    /// Its number of classes.
    pub k: usize,
}

/// The Fisher-EM fit that labelled the rows.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct SelectedFem {
    /// Its model.
    pub model: Variant,
    /// Its number of classes.
    pub k: usize,
}
