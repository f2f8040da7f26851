//! A fitted model together with the way from a catalogue's columns to its features.

mod apply;
mod describe;
mod file;
mod groups;
mod v1;

use galsort_fem::FemModel;
use galsort_io::{Expression, NullPolicy};
use galsort_kmeans::KMeansModel;
use galsort_math::Scaling;
use galsort_som::SomModel;

pub use self::groups::Groups;
use crate::{Features, Secure};

/// What a model file holds: all that is needed to classify another catalogue.
#[derive(Debug, Clone, PartialEq)]
pub struct Model {
    /// From columns to scaled features.
    pub preprocessing: Preprocessing,
    /// From scaled features to classes.
    pub method: Method,
    /// From classes to named groups.
    pub groups: Groups,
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
