//! The contents of `summary.json`. Values are in the scaled feature space, except in class tables.
//! Classes count from 0 in these types, and from 1 in the file, where NaN is `null`.

mod evidence;
mod fits;

use serde::Serialize;

pub use self::evidence::{
    ClassColumn, ClassEvidence, ClassTable, Comparison, Evidence, Importance, MapClass, MapLabel,
    MembershipCut,
};
pub use self::fits::{
    FemChoice, FemSummary, KMeansSummary, NullSummary, SelectedFem, SelectedKMeans, SomSummary,
};
use crate::astro::StackSummary;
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
    /// One entry for each K and model.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub fem: Vec<FemSummary>,
    /// One Gaussian, beside Fisher-EM.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub null_model: Option<NullSummary>,
    /// The fits that labelled the rows.
    pub selected: Selected,
    /// One for each of the sample's labellings.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub class_tables: Vec<ClassTable>,
    /// The selected fits against other numbers of classes, refits, each other, and other labellings.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub comparisons: Vec<Comparison>,
    /// The stacked spectra.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub stacks: Vec<StackSummary>,
    /// All that the user was told.
    pub notices: Vec<String>,
}

impl Summary {
    pub(crate) fn new(recipe: &Recipe, counts: &RowCounts, fitted: usize, sampled: usize) -> Self {
        let (counts, fitted, sampled) = (counts.clone(), fitted as u64, sampled as u64);
        Self {
            galsort: env!("CARGO_PKG_VERSION"),
            features: recipe.features.values.iter().map(ToString::to_string).collect(),
            rows: RowsSummary { fitted, held_out: counts.used - fitted, sampled, counts },
            ..Self::default()
        }
    }

    /// The evidence for the selected fit of `kmeans` or `fem`.
    pub fn evidence(&self, method: &str) -> Option<&Evidence> {
        match method {
            "kmeans" => self.selected.kmeans.as_ref().map(|selected| &selected.evidence),
            "fem" => self.selected.fem.as_ref().map(|selected| &selected.evidence),
            _ => None,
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
    /// The fitted rows that the evidence and the tables rest on.
    pub sampled: u64,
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
