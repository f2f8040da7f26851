//! The sections of a recipe that put the classes to the test, and to use.

use std::path::PathBuf;

use galsort_io::Expression;
use serde::{Deserialize, Deserializer, Serialize};

use super::require;
use crate::astro::{GroupBy, SpectrumColumns, StackSettings, StackStep};
use crate::{Error, Features, Recipe, Result};

/// The `[evidence]` section.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct EvidenceStep {
    /// The number of resamples that test each class's stability; 0 for none.
    pub bootstrap: usize,
    /// Quantities to describe in each class and cell, besides the features.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub describe: Vec<Expression>,
    /// Other classifications of the same rows, to compare with and to lay on the map.
    #[serde(skip_serializing_if = "Vec::is_empty", deserialize_with = "groupings")]
    pub compare: Vec<GroupBy>,
    /// Model files of other fits, whose classes are used in the same way.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub compare_models: Vec<PathBuf>,
    /// One refit for each list, without the features that it names, or that use a column that it names.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub without: Vec<Vec<String>>,
}

impl Default for EvidenceStep {
    fn default() -> Self {
        Self {
            bootstrap: 20,
            describe: Vec::new(),
            compare: Vec::new(),
            compare_models: Vec::new(),
            without: Vec::new(),
        }
    }
}

impl EvidenceStep {
    pub(super) fn check(&self, recipe: &Recipe) -> Result<()> {
        require(self.bootstrap <= 10_000, "the bootstrap takes at most 10000 resamples")?;
        let refits = !self.without.is_empty() || self.bootstrap != Self::default().bootstrap;
        require(
            !refits || recipe.kmeans.is_some() || recipe.fem.is_some(),
            "a map has no classes to refit; leave out `bootstrap` and `without`",
        )?;
        self.compare.iter().try_for_each(GroupBy::check)?;
        self.without.iter().try_for_each(|names| {
            let left = features_without(&recipe.features, names)?.len();
            require(!names.is_empty(), "each list in `without` must name a feature")?;
            require(
                left > usize::from(recipe.fem.is_some()),
                "a refit must keep a feature, and two for Fisher-EM",
            )
        })
    }
}

/// The features that are none of `names`, and use none of them as a column.
pub(crate) fn features_without(features: &Features, names: &[String]) -> Result<Vec<usize>> {
    let squeezed = |text: &str| text.split_whitespace().collect::<String>();
    let mut kept: Vec<usize> = (0..features.values.len()).collect();
    for name in names {
        let named = |same: fn(&str, &str) -> bool| -> Vec<usize> {
            let is_named = |feature: &Expression| {
                let mut spellings = feature.columns().into_iter().chain([feature.text()]);
                spellings.any(|text| same(&squeezed(text), &squeezed(name)))
            };
            (0..features.values.len()).filter(|&j| is_named(&features.values[j])).collect()
        };
        // As everywhere, letter case is ignored only if nothing matches exactly.
        let found = [named(|a, b| a == b), named(str::eq_ignore_ascii_case)];
        let found = found.into_iter().find(|found| !found.is_empty());
        let found = found.ok_or_else(|| Error::NoSuchFeature { name: name.clone() })?;
        kept.retain(|j| !found.contains(j));
    }
    Ok(kept)
}

/// The `[stack]` section: a stacked spectrum for each class.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ClassStacks {
    /// The column of paths to the spectra, which are relative to the table that holds it.
    pub spectrum: String,
    /// Each row's redshift. Without it, each file's own is used.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub redshift: Option<Expression>,
    /// `kmeans_class`, `kmeans_group`, `fem_class` or `fem_group`. By default Fisher-EM's classes
    /// if there are any, and otherwise those of k-means.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub of: Option<String>,
    /// Whether to stack only the secure members of Fisher-EM's classes.
    #[serde(default)]
    pub secure: bool,
    /// What divides each class further, such as bins of redshift.
    #[serde(default, skip_serializing_if = "Vec::is_empty", deserialize_with = "groupings")]
    pub by: Vec<GroupBy>,
    /// How to stack.
    #[serde(default)]
    pub method: StackSettings,
}

impl ClassStacks {
    /// The label column that makes the groups.
    pub(crate) fn column(&self, recipe: &Recipe) -> &str {
        self.of.as_deref().unwrap_or(if recipe.fem.is_some() {
            "fem_class"
        } else {
            "kmeans_class"
        })
    }

    pub(crate) fn spectra(&self) -> SpectrumColumns {
        SpectrumColumns { path: Some(self.spectrum.clone()), redshift: self.redshift.clone() }
    }

    pub(super) fn check(&self, recipe: &Recipe) -> Result<()> {
        let (column, Recipe { kmeans, fem, .. }) = (self.column(recipe), recipe);
        let exists = match column {
            "kmeans_class" => kmeans.is_some(),
            "kmeans_group" => kmeans.as_ref().is_some_and(|step| !step.groups.is_empty()),
            "fem_class" => fem.is_some(),
            "fem_group" => fem.as_ref().is_some_and(|step| !step.groups.is_empty()),
            _ => false,
        };
        require(
            exists,
            "stacks are of kmeans_class, kmeans_group, fem_class or fem_group, whichever the run makes",
        )?;
        require(!self.secure || column.starts_with("fem"), "only Fisher-EM has secure members")?;
        StackStep { spectra: self.spectra(), by: self.by.clone(), method: self.method }.check()
    }
}

/// Lets `"type"` stand for `{ value = "type" }`.
fn groupings<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<GroupBy>, D::Error> {
    #[derive(Deserialize)]
    #[serde(untagged, expecting = "expected an expression, or a table with a value and edges")]
    enum Written {
        Value(String),
        Binned(GroupBy),
    }
    let read = |written| match written {
        Written::Value(text) => Ok(GroupBy {
            value: text.parse().map_err(serde::de::Error::custom)?,
            edges: Vec::new(),
        }),
        Written::Binned(grouping) => Ok(grouping),
    };
    Vec::deserialize(deserializer)?.into_iter().map(read).collect()
}
