/// Why a map could not be made or used.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The grid has no cells, or too many.
    #[error(
        "a map of {width}x{height} is out of range: a side is from 1 to 2048, with at most 1048576 cells"
    )]
    GridSize {
        /// Its width.
        width: usize,
        /// Its height.
        height: usize,
    },
    /// Rows of hexagons alternate, so an odd number of them cannot close into a ring.
    #[error("a hexagonal torus needs an even height, not {0}")]
    OddHexagonalTorus(usize),
    /// The online rule visits rows in random order.
    #[error("the online rule needs all rows in memory; use the batch rule, or allow more memory")]
    OnlineNeedsMemory,
    /// Bad rows or settings, or a cancelled fit.
    #[error(transparent)]
    Math(#[from] galsort_math::Error),
}
