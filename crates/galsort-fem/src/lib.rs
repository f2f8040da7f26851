//! Fisher-EM (Bouveyron & Brunet 2012, Stat. Comput. 22, 301): a Gaussian mixture whose classes
//! differ mainly within a subspace, which is fitted along with them to separate them best.
//!
//! Class k has mean m_k and covariance U Sigma_k U' + beta_k (I - UU'). The twelve [`Variant`]s
//! constrain Sigma and beta. The textbook iteration often swings for ever, so a [`Guard`] takes over
//! when it does. Fits need complete rows; a fitted model also classifies rows with gaps.
//!
//! ```
//! use galsort_fem::{FisherEm, Rows, Silent};
//!
//! // Two simulated clumps in the plane.
//! let point = |i: i32| [f64::from(i % 2 * 10) + f64::from(i).sin(), f64::from(3 * i).cos()];
//! let values: Vec<f64> = (0..200).flat_map(point).collect();
//! let rows = Rows::new(&values, 2)?;
//! let fit = FisherEm::new(2, "DBk".parse()?).fit(&rows, &Silent)?;
//! assert_eq!(fit.record.sizes, [100, 100]);
//! assert!(fit.model.classify(rows)?[0].probability > 0.99);
//! # Ok::<(), galsort_fem::Error>(())
//! ```

mod climb;
mod density;
mod error;
mod fit;
mod marginal;
mod maximise;
mod model;
mod parameters;
mod passes;
mod variant;

pub use climb::{FemRecord, Guard};
pub use error::Error;
pub use fit::{FemFit, FemStart, FisherEm};
pub use galsort_math::{Dataset, FisherStep, Matrix, Monitor, RowSource, Rows, Silent};
pub use model::{FemModel, Membership};
pub use parameters::FemParameters;
pub use passes::visit_passes;
pub use variant::Variant;
