use galsort_math::Error as MathError;

/// Why a sweep or a measure could not give an answer.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// Every fit that could have been chosen failed. This is the first one's reason.
    #[error("{0}")]
    NoFit(String),
    /// A fit was asked for that is not part of the sweep.
    #[error("the sweep has no fit with {0} classes")]
    NotSwept(usize),
    /// Fisher-EM cannot run on these rows or settings at all.
    #[error(transparent)]
    Fem(galsort_fem::Error),
    /// k-means cannot run on these rows.
    #[error(transparent)]
    KMeans(galsort_kmeans::Error),
    /// Bad rows or settings, or a cancelled computation.
    #[error(transparent)]
    Math(#[from] MathError),
}

impl From<galsort_kmeans::Error> for Error {
    fn from(error: galsort_kmeans::Error) -> Self {
        match error {
            galsort_kmeans::Error::Math(error) => Self::Math(error),
            other => Self::KMeans(other),
        }
    }
}

impl From<galsort_fem::Error> for Error {
    fn from(error: galsort_fem::Error) -> Self {
        match error {
            galsort_fem::Error::Math(error) => Self::Math(error),
            other => Self::Fem(other),
        }
    }
}

/// Sorts the outcome of one fit among many. The inner error is the reason that this fit failed, and
/// the outer one would befall them all.
pub(crate) fn attempt<T>(outcome: Result<T, impl Into<Error>>) -> Result<Result<T, String>, Error> {
    use galsort_fem::Error::{Collapsed, Start};
    match outcome.map_err(Into::into) {
        Ok(fit) => Ok(Ok(fit)),
        Err(
            error @ (Error::KMeans(_)
            | Error::Fem(Collapsed { .. } | Start(_))
            | Error::Math(MathError::Singular(_))),
        ) => Ok(Err(error.to_string())),
        Err(error) => Err(error),
    }
}
