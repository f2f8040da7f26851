//! The numerical core of galsort. It knows nothing of files or galaxies.
//!
//! Every model is fitted in the same shape: [`Accumulate`] turns a chunk of [`Rows`] into
//! statistics, [`Merge`] adds them in index order, and the model updates itself from the total. A
//! [`RowSource`] hides where the rows live. Chunks have a fixed size, so a result does not depend on
//! the number of threads.
//!
//! ```
//! use galsort_math::{CentreIndex, Matrix, Rows};
//!
//! let centres = Matrix::from_rows(&[[0.0, 0.0], [3.0, 4.0]]);
//! let rows = Rows::new(&[3.0, 3.0, -1.0, 0.0], 2)?;
//! let found = CentreIndex::new(&centres)?.nearest(rows)?;
//! assert_eq!((found[0].index, found[0].distance), (1, 1.0));
//! assert_eq!(found[1].index, 0);
//! # Ok::<(), galsort_math::Error>(())
//! ```

mod error;
mod fisher;
mod kernels;
mod linalg;
mod matrix;
mod moments;
mod monitor;
mod nearest;
mod random;
mod robust;
mod rows;
mod sample;
mod scaling;
mod simd;
mod source;
#[cfg(test)]
mod testing;

pub use error::Error;
pub use fisher::{FisherStep, fisher_subspace};
pub use kernels::{BLOCK_ROWS, Block, Normalised, OnlineCodebook, Polynomials, TermSums, Terms};
pub use linalg::{
    Eigen, Pca, complete_basis, dot, independent_features, product, symmetric_eigen, whitener,
};
pub use matrix::Matrix;
pub use moments::{Moments, PowerSums, Spread, visit_passes};
pub use monitor::{Monitor, OnlyCancel, Silent};
pub use nearest::{
    CentreIndex, Labels, Move, Nearest, brute_force_nearest, label_rows, squared_distance,
    squared_distances,
};
pub use random::{Stream, draw_in_proportion, shuffled, stream};
pub use robust::{NMAD_FACTOR, median, nmad, order_by_median, quantile, weighted_median};
pub use rows::{Dataset, LARGEST_VALUE, Row, Rows};
pub use sample::{SAMPLE_ROWS, Sampled, sample_positions};
pub use scaling::{Scale, Scaling};
pub use simd::InstructionSet;
pub use source::{
    Accumulate, Merge, PassVisitor, RowSource, accumulate_onto, add_to, map_chunks, map_starts,
};
