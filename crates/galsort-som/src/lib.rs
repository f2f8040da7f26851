//! Self-organising maps (Kohonen 1982): a grid of cells, each a point in feature space, trained so
//! that neighbouring cells hold similar rows.
//!
//! Grids are rectangular or hexagonal, flat or toroidal. Training is by the batch rule or the online
//! one, and rows may carry weights, per-feature errors and gaps. Memory never holds rows x cells, and
//! the same seed gives the same bytes on any number of threads.
//!
//! ```
//! use galsort_som::{Grid, Rows, Silent, Som};
//!
//! let line: Vec<f64> = (0..100).map(f64::from).collect();
//! let rows = Rows::new(&line, 1)?;
//! let fit = Som::new(Grid::rectangular(10, 1)?).fit(&rows, &Silent)?;
//! assert_eq!(fit.quality().topographic_error, 0.0);
//! let cells = fit.model.predict(rows)?;
//! assert_eq!((cells[0].index, cells[99].index), (0, 9));
//! # Ok::<(), galsort_som::Error>(())
//! ```

mod batch;
mod error;
mod fit;
mod grid;
mod model;
mod neighbourhood;
mod online;
mod pass;
mod start;

pub use error::Error;
pub use fit::{Rule, Som, SomFit};
pub use galsort_math::{Dataset, Matrix, Monitor, Nearest, RowSource, Rows, Silent};
pub use grid::{Grid, Lattice};
pub use model::SomModel;
pub use pass::{Quality, Survey, visit_passes};
pub use start::Start;
