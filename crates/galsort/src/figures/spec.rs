//! The `[figures]` and `[[figure]]` sections of a recipe. `docs/figures.md` describes them.

use std::collections::BTreeMap;
use std::path::PathBuf;

use galsort_io::Expression;
use galsort_plot::Format;
use serde::{Deserialize, Serialize};

use crate::ClassCounts;
use crate::astro::{CutStep, GroupBy, MatchSettings};

/// The `[figures]` section: what holds for all of a run's figures.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct FigureSettings {
    /// Whether to draw the figures that follow from what ran. A `[[figure]]` replaces the one of its name.
    pub usual: bool,
    /// The files to write of each figure.
    pub formats: Vec<Format>,
    /// Small print under each title, such as the sample's name.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub stamp: String,
    /// A word written across each figure.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub watermark: String,
    /// How to print a quantity, by its expression. `_{…}` and `^{…}` make scripts.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub labels: BTreeMap<String, String>,
    /// Cuts, by names of the user's choice. A panel can draw their lines, or use them as classes.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub cuts: BTreeMap<String, CutStep>,
}

impl Default for FigureSettings {
    fn default() -> Self {
        let (stamp, watermark, labels, cuts) = Default::default();
        Self { usual: true, formats: vec![Format::Svg], stamp, watermark, labels, cuts }
    }
}

/// A `[[figure]]` section.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct FigureSpec {
    /// The name of its files.
    pub name: String,
    /// Its heading.
    pub title: String,
    /// What it shows, in sentences.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub caption: String,
    /// Panels in a row.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub columns: Option<usize>,
    /// The width and height of each panel, in pixels.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub size: Option<[u16; 2]>,
    /// What it holds. Most kinds give a panel for each item of their lists.
    #[serde(rename = "panel")]
    pub panels: Vec<PanelSpec>,
}

/// A `[[figure.panel]]` section.
///
/// Classes are named as `kmeans_class`, `fem_group`, `fem k=9`, a compared column or one of the figures' cuts.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "lowercase", deny_unknown_fields)]
#[expect(missing_docs, reason = "each kind's line describes its fields")]
pub enum PanelSpec {
    /// Every row: coloured by its class, or without classes counted in bins.
    Scatter(Scatter),
    /// Each class's median, quartiles and NMAD ellipse.
    Medians(Medians),
    /// Each class's median and quartiles, against its number.
    Profile(Profile),
    /// Each class's median in three quantities.
    Cube { axes: [Expression; 3], members: Members },
    /// Measures of the fit against the number of classes.
    Sweep { measures: Vec<Measure> },
    /// The flow of rows from each number of classes to the next.
    Flow { method: Mixture },
    /// The probabilities of each Fisher-EM class's members.
    Membership {},
    /// The map's cells in each feature (by default all), in their own units unless `scaled`.
    Planes {
        #[serde(default)]
        features: Vec<Expression>,
        #[serde(default)]
        scaled: bool,
    },
    /// The median of each quantity over the rows in each cell.
    Paint { values: Vec<Expression> },
    /// The number of rows in each cell.
    Hits {},
    /// The distance from each cell to its neighbours.
    Distances {},
    /// The map's errors, epoch by epoch.
    Learning {},
    /// The shares of the classes in each cell.
    Pies { classes: Vec<String> },
    /// The stacked spectra: a panel for each class or, if `together`, one with the fullest stack of each.
    Stacks {
        only: Option<ClassCounts>,
        #[serde(default)]
        together: bool,
        range: Option<[f64; 2]>,
    },
    /// Each class's fullest stack with the template that fits it best.
    Matches {
        only: Option<ClassCounts>,
        #[serde(default)]
        templates: Vec<PathBuf>,
        #[serde(default)]
        method: MatchSettings,
    },
    /// The angles of the recipe's `[pca]` in each class, coloured by a quantity.
    Angles { classes: String, colour: Expression },
}

/// A panel for each of `y`.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Scatter {
    /// The horizontal quantity.
    pub x: Expression,
    /// The vertical ones.
    pub y: Vec<Expression>,
    /// What colours the rows.
    pub classes: Option<String>,
    /// Whether to show features as the models see them.
    #[serde(default)]
    pub scaled: bool,
    /// The cuts to draw.
    #[serde(default)]
    pub cuts: Vec<String>,
}

/// A panel for each number of classes and each bin.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Medians {
    /// The horizontal quantity.
    pub x: Expression,
    /// The vertical one.
    pub y: Expression,
    /// Whose medians.
    pub members: Members,
    /// Numbers of classes to show in place of the selected one.
    pub k: Option<ClassCounts>,
    /// A quantity and the edges of its bins.
    pub bins: Option<GroupBy>,
    /// The cuts to draw.
    #[serde(default)]
    pub cuts: Vec<String>,
    /// Whether to list each class's share of the rows under the panel.
    #[serde(default)]
    pub shares: bool,
    /// The ends of the horizontal axis.
    pub x_range: Option<[f64; 2]>,
    /// The ends of the vertical one.
    pub y_range: Option<[f64; 2]>,
}

/// A panel for each of `y`.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Profile {
    /// The quantities.
    pub y: Vec<Expression>,
    /// Whose medians.
    pub members: Members,
    /// Levels to mark, by their labels.
    #[serde(default)]
    pub lines: BTreeMap<String, f64>,
}

/// Which rows stand for which classes.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Members {
    /// The name of the classes.
    pub of: String,
    /// The numbers of those to show; by default all.
    pub only: Option<ClassCounts>,
    /// Whether to use only the secure members of the selected Fisher-EM fit.
    #[serde(default)]
    pub secure: bool,
}

/// A method that sweeps over the number of classes.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[expect(missing_docs)]
pub enum Mixture {
    KMeans,
    Fem,
}

/// What a sweep is judged by: the first four for k-means, and the rest for Fisher-EM.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[expect(missing_docs)]
pub enum Measure {
    Inertia,
    Silhouette,
    Stability,
    Gap,
    Aic,
    Bic,
    Icl,
}

impl Mixture {
    pub(super) fn name(self) -> &'static str {
        match self {
            Self::KMeans => "kmeans",
            Self::Fem => "fem",
        }
    }
}

impl Measure {
    pub(super) fn method(self) -> Mixture {
        if matches!(self, Self::Aic | Self::Bic | Self::Icl) {
            Mixture::Fem
        } else {
            Mixture::KMeans
        }
    }
}

impl Members {
    /// The names of the classifications that `k` stands for.
    pub(super) fn at(&self, k: Option<&ClassCounts>) -> Vec<String> {
        let method = self.of.trim_end_matches("_class");
        k.map_or(vec![self.of.clone()], |k| {
            k.list().iter().map(|k| format!("{method} k={k}")).collect()
        })
    }
}

impl PanelSpec {
    /// The quantities that it names.
    pub(super) fn quantities(&self) -> Vec<&Expression> {
        match self {
            Self::Scatter(Scatter { x, y, .. }) => [x].into_iter().chain(y).collect(),
            Self::Medians(Medians { x, y, bins, .. }) => {
                [x, y].into_iter().chain(bins.iter().map(|bins| &bins.value)).collect()
            }
            Self::Profile(Profile { y: values, .. }) | Self::Paint { values } => {
                values.iter().collect()
            }
            Self::Cube { axes, .. } => axes.iter().collect(),
            Self::Angles { colour, .. } => vec![colour],
            _ => Vec::new(),
        }
    }

    /// The classifications that it names.
    pub(super) fn classes(&self) -> Vec<String> {
        match self {
            Self::Scatter(Scatter { classes, .. }) => classes.iter().cloned().collect(),
            Self::Medians(Medians { members, k, .. }) => members.at(k.as_ref()),
            Self::Profile(Profile { members, .. }) | Self::Cube { members, .. } => members.at(None),
            Self::Pies { classes } => classes.clone(),
            Self::Angles { classes, .. } => vec![classes.clone()],
            _ => Vec::new(),
        }
    }
}
