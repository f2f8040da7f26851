//! k-means: k-means++ starts (Arthur & Vassilvitskii 2007) and Lloyd's iteration to full convergence.
//!
//! Rows may carry weights, per-feature errors and gaps. The same seed gives the same bytes on any
//! number of threads. k-means always returns k classes, whether or not the data has any.
//!
//! ```
//! use galsort_kmeans::{KMeans, Rows, Silent};
//!
//! let rows = Rows::new(&[0.0, 1.0, 10.0, 11.0], 1)?;
//! let fit = KMeans::new(2).fit(&rows, &Silent)?;
//! assert_eq!(fit.record.inertia, 1.0);
//! let labels = fit.model.predict(rows)?;
//! assert!(labels[0] == labels[1] && labels[1] != labels[2]);
//! # Ok::<(), galsort_kmeans::Error>(())
//! ```

mod error;
mod fit;
mod lloyd;
mod model;
mod seeding;
mod step;

pub use error::Error;
pub use fit::{KMeans, KMeansFit};
pub use galsort_math::{Dataset, Matrix, Monitor, RowSource, Rows, Silent};
pub use lloyd::{KMeansRecord, KMeansStart};
pub use model::{KMeansModel, MOST_CLASSES};
pub use step::visit_passes;
