//! The fits of a run, and the choice among them.

use galsort_fem::{FemRecord, FemStart, Variant};
use galsort_kmeans::KMeansRecord;
use galsort_select::{
    Coverage, Criterion, DbscanCheck, FemMarks, FemTrial, Gap, KMeansChoices, KMeansScores,
    KMeansTrial, NullModel, Stability,
};
use galsort_som::Quality;
use serde::Serialize;

use super::{Evidence, MapLabel, MembershipCut};

/// One k-means fit. Its sizes are in the order of the class numbers.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct KMeansSummary {
    /// The number of classes.
    pub k: usize,
    /// Why there is no fit, if there is none. The inertia is then NaN.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub failure: Option<String>,
    /// How the best start went.
    #[serde(flatten)]
    pub record: KMeansRecord,
    /// The mean silhouette.
    pub silhouette: Option<f64>,
    /// Its standard error: 0 unless it comes from a sample.
    pub silhouette_error: Option<f64>,
    /// The mean silhouette of the rows that were held out.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub holdout_silhouette: Option<f64>,
    /// Turner's stability, averaged over the starts.
    pub stability: Option<f64>,
    /// The gap statistic.
    pub gap: Option<Gap>,
    /// Each start's stability and inertia.
    #[serde(skip)]
    pub starts: Option<Stability>,
}

impl From<&KMeansTrial> for KMeansSummary {
    fn from(KMeansTrial { k, fit, scores }: &KMeansTrial) -> Self {
        let KMeansScores { silhouette, holdout_silhouette, stability, gap } = scores;
        let blank = KMeansRecord {
            inertia: f64::NAN,
            sizes: Vec::new(),
            iterations: 0,
            converged: false,
            repairs: 0,
        };
        Self {
            k: *k,
            failure: fit.as_ref().err().cloned(),
            record: fit.as_ref().map_or(blank, |fit| fit.record.clone()),
            silhouette: silhouette.as_ref().map(|found| found.mean),
            silhouette_error: silhouette.as_ref().map(|found| found.error),
            holdout_silhouette: holdout_silhouette.as_ref().map(|found| found.mean),
            stability: stability.as_ref().map(|found| found.mean),
            gap: *gap,
            starts: stability.clone(),
        }
    }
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
    /// How each of the sample's labellings lies on it.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub labels: Vec<MapLabel>,
    /// How a second catalogue lies on it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub coverage: Option<Coverage>,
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
    /// Why there is no fit, if there is none. The likelihood and the criteria are then NaN.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub failure: Option<String>,
    /// Larger is better.
    pub aic: f64,
    /// Larger is better.
    pub bic: f64,
    /// Larger is better.
    pub icl: f64,
    /// What the criteria do not show.
    #[serde(flatten)]
    pub marks: FemMarks,
    /// The starts that lost a class.
    pub collapsed_starts: usize,
    /// How the best start went.
    #[serde(flatten)]
    pub record: FemRecord,
}

impl From<&FemTrial> for FemSummary {
    fn from(FemTrial { settings, fit, marks }: &FemTrial) -> Self {
        let blank = FemRecord {
            log_likelihood: f64::NAN,
            entropy: f64::NAN,
            parameters: 0,
            weight: f64::NAN,
            sizes: Vec::new(),
            iterations: 0,
            converged: false,
            guarded_from: None,
            floored: false,
            shrunk: false,
            trace: Vec::new(),
        };
        let record = fit.as_ref().map_or(blank, |fit| fit.record.clone());
        let starts = fit.iter().flat_map(|fit| &fit.starts);
        Self {
            model: settings.variant,
            k: settings.k,
            failure: fit.as_ref().err().cloned(),
            aic: record.aic(),
            bic: record.bic(),
            icl: record.icl(),
            marks: *marks,
            collapsed_starts: starts
                .filter(|start| matches!(start, FemStart::Collapsed(_)))
                .count(),
            record,
        }
    }
}

/// The null model, and how it fares.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct NullSummary {
    /// Its figures.
    #[serde(flatten)]
    pub model: NullModel,
    /// How far the best mixture's BIC lies above its own, by [`NullModel::margin_of`].
    pub margin: f64,
    /// Whether it is as good as every mixture.
    pub preferred: bool,
}

/// The k-means fit that labelled the rows.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct SelectedKMeans {
    /// Its number of classes.
    pub k: usize,
    /// Whether the user selected it.
    pub overruled: bool,
    /// Whether galsort's own choice is at an end of the range.
    pub at_edge: bool,
    /// What each measure would choose.
    pub choices: KMeansChoices,
    /// What DBSCAN makes of the same rows.
    pub dbscan: DbscanCheck,
    /// The evidence for its classes.
    #[serde(flatten)]
    pub evidence: Evidence,
}

/// The Fisher-EM fit that labelled the rows.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct SelectedFem {
    /// Its model.
    pub model: Variant,
    /// Its number of classes.
    pub k: usize,
    /// What it was chosen by.
    pub criterion: Criterion,
    /// Whether the user selected the number of classes.
    pub overruled: bool,
    /// Whether galsort's own choice is at an end of the range.
    pub at_edge: bool,
    /// What each criterion would choose.
    pub choices: Vec<FemChoice>,
    /// The share of the rows that are secure members.
    pub secure: f64,
    /// The shares that other cuts keep.
    pub membership: Vec<MembershipCut>,
    /// The evidence for its classes.
    #[serde(flatten)]
    pub evidence: Evidence,
}

/// The fit that one criterion prefers.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
pub struct FemChoice {
    /// The criterion.
    pub criterion: Criterion,
    /// The model.
    pub model: Variant,
    /// The number of classes.
    pub k: usize,
}
