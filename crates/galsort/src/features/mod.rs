//! From a catalogue's columns to the numbers that a model sees.

mod screen;

use std::collections::BTreeMap;

use galsort_io::{Catalogue, Expression, Query};
use galsort_math::Scale;
use serde::{Deserialize, Serialize};

pub(crate) use self::screen::{Screen, Status};
use crate::recipe::require;
use crate::{Error, Input, Result};

/// The most features of a run. Fisher-EM's memory grows with their square.
const MOST_FEATURES: usize = 1000;

/// The `[features]` section of a recipe.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Features {
    /// One expression per feature.
    pub values: Vec<Expression>,
    /// How they are put on a common footing.
    pub scale: Scale,
    /// Whether a row that lacks some features is classified from the rest. Otherwise it is left out.
    pub gaps: bool,
    /// Each row's weight in the fit. Weights are scaled to a mean of 1.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub weight: Option<Expression>,
    /// Takes the weights as they are, as counts of repeated rows.
    pub weight_counts: bool,
    /// Classes are numbered by descending median of this; by default the first feature.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub order_by: Option<Expression>,
    /// The 1-sigma error of each column that the features use. Distances become chi-square.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub errors: BTreeMap<String, Expression>,
}

impl Features {
    pub(crate) fn check(&self) -> Result<()> {
        require(
            (1..=MOST_FEATURES).contains(&self.values.len()),
            "a run needs from 1 to 1000 features",
        )?;
        require(
            self.weight.is_some() || !self.weight_counts,
            "weights can only be counts if a weight is given",
        )
    }

    /// A query for the features, then the weight if there is one, then what orders the classes if that is given.
    pub(crate) fn query(&self, input: &Input, catalogue: &Catalogue) -> Result<Query> {
        self.check_errors(catalogue)?;
        let values =
            self.values.iter().chain(&self.weight).chain(&self.order_by).cloned().collect();
        Ok(Query { values, errors: self.errors.clone().into_iter().collect(), ..input.query() })
    }

    /// Which of the query's values orders the classes.
    pub(crate) fn order_position(&self) -> usize {
        if self.order_by.is_some() {
            self.values.len() + usize::from(self.weight.is_some())
        } else {
            0
        }
    }

    /// A feature with no error would count infinitely more than the others.
    fn check_errors(&self, catalogue: &Catalogue) -> Result<()> {
        let real_name = |name: &str| Ok::<_, Error>(&catalogue.column(name)?.name);
        let uncertain =
            self.errors.keys().map(|name| real_name(name)).collect::<Result<Vec<_>>>()?;
        for feature in self.values.iter().filter(|_| !uncertain.is_empty()) {
            let used = feature.columns().into_iter().map(real_name).collect::<Result<Vec<_>>>()?;
            if !used.iter().any(|column| uncertain.contains(column)) {
                return Err(Error::ExactFeature { feature: feature.to_string() });
            }
        }
        Ok(())
    }
}
