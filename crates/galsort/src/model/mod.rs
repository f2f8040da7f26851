//! A fitted model together with the way from a catalogue's columns to its features.

mod describe;
mod file;
mod v1;

use galsort_fem::{FemModel, Membership};
use galsort_io::{Expression, NullPolicy};
use galsort_kmeans::KMeansModel;
use galsort_math::Scaling;
use galsort_som::SomModel;
use serde::{Deserialize, Serialize};

use crate::recipe::require;
use crate::{Features, Result};

/// What a model file holds: all that is needed to classify another catalogue.
#[derive(Debug, Clone, PartialEq)]
pub struct Model {
    /// From columns to scaled features.
    pub preprocessing: Preprocessing,
    /// From scaled features to classes.
    pub method: Method,
}

/// How a fit's rows were prepared.
#[derive(Debug, Clone, PartialEq)]
pub struct Preprocessing {
    /// The features, their errors, and whether gaps are allowed. Weights and the order of classes
    /// only matter to a fit, and are not kept.
    pub features: Features,
    /// The scaling that was fitted.
    pub scaling: Scaling,
    /// The numbers that were read as missing, declared or detected.
    pub nulls: NullPolicy,
    /// The column that named each row.
    pub id: Option<String>,
    /// The condition that chose the rows of the fit. It is a record, and is not applied to other tables.
    pub filter: Option<Expression>,
}

/// One of the three kinds of model. Its classes count from 0, and those in the labels from 1.
#[derive(Debug, Clone, PartialEq)]
pub enum Method {
    /// k-means.
    KMeans(KMeansModel),
    /// A self-organising map.
    Som {
        /// The map.
        map: SomModel,
        /// The number of training rows in each cell.
        hits: Vec<u64>,
    },
    /// Fisher-EM.
    Fem {
        /// The mixture.
        mixture: Box<FemModel>,
        /// What makes a row a secure member.
        secure: Secure,
    },
}

impl Method {
    /// `kmeans`, `som` or `fem`.
    pub fn name(&self) -> &'static str {
        match self {
            Self::KMeans(_) => "kmeans",
            Self::Som { .. } => "som",
            Self::Fem { .. } => "fem",
        }
    }

    /// The number of classes; `None` for a map.
    pub fn classes(&self) -> Option<usize> {
        match self {
            Self::KMeans(model) => Some(model.classes()),
            Self::Som { .. } => None,
            Self::Fem { mixture, .. } => Some(mixture.classes()),
        }
    }
}

/// The probabilities that make a row a secure member of its class (Siudek et al. 2018, Appendix B).
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Secure {
    /// The best class's probability must be over this.
    pub first: f64,
    /// The runner-up's must be under this.
    pub second: f64,
}

impl Default for Secure {
    fn default() -> Self {
        Self { first: 0.5, second: 0.45 }
    }
}

impl Secure {
    /// Whether a row meets both.
    pub fn holds(&self, membership: &Membership) -> bool {
        membership.probability > self.first && membership.second_probability < self.second
    }

    pub(crate) fn check(&self) -> Result<()> {
        let valid =
            [self.first, self.second].iter().all(|probability| (0.0..=1.0).contains(probability));
        require(valid, "the probabilities of a secure member must be from 0 to 1")
    }
}
