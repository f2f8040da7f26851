/// Why k-means could not run.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// Every class needs a row of its own.
    #[error(
        "{classes} classes need as many distinct rows, but there are only {distinct}; ask for fewer"
    )]
    TooFewDistinctRows {
        /// The classes asked for.
        classes: usize,
        /// The distinct rows that have weight.
        distinct: usize,
    },
    /// Bad rows or settings, or a cancelled fit.
    #[error(transparent)]
    Math(#[from] galsort_math::Error),
}
