/// Why Fisher-EM could not give a model.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The name is not one of the twelve.
    #[error(
        "there is no model `{0}`; the models are DkBk, DkB, DBk, DB, AkjBk, AkjB, AkBk, AkB, AjBk, AjB, ABk and AB"
    )]
    UnknownVariant(String),
    /// A subspace needs a direction inside it and one outside.
    #[error("Fisher-EM needs at least 2 features that vary independently, and there are {0}")]
    TooFewFeatures(usize),
    /// The likelihood has no place for per-row errors or gaps.
    #[error("Fisher-EM is fitted to complete rows without errors")]
    IncompleteRows,
    /// A class lost its rows to the others.
    #[error(
        "a class lost all its rows after {iterations} iterations; try fewer classes or more starts"
    )]
    Collapsed {
        /// The class, from 0.
        class: usize,
        /// The cycles that were completed.
        iterations: usize,
    },
    /// Stored parameters do not describe a mixture.
    #[error("the Fisher-EM parameters are not valid: {0}")]
    InvalidParameters(&'static str),
    /// No starting partition could be made.
    #[error(transparent)]
    Start(galsort_kmeans::Error),
    /// Bad rows or settings, or a cancelled fit.
    #[error(transparent)]
    Math(#[from] galsort_math::Error),
}

impl From<galsort_kmeans::Error> for Error {
    fn from(error: galsort_kmeans::Error) -> Self {
        match error {
            galsort_kmeans::Error::Math(error) => Self::Math(error),
            other => Self::Start(other),
        }
    }
}

impl Error {
    /// Whether this ends only the start in which it arose.
    pub(crate) fn is_collapse(&self) -> bool {
        matches!(self, Self::Collapsed { .. } | Self::Math(galsort_math::Error::Singular(_)))
    }
}
