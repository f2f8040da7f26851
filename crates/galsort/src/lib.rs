//! Unsupervised galaxy classification: a survey catalogue in, classes and evidence out.
//!
//! A [`Recipe`] says which tables to read, which features to form and which models to fit. Running it
//! writes labels, [`Model`] files and a [`Summary`]; [`Assign`] applies a model to other tables. The
//! crates that do the work are re-exported, and each can be used alone.
//!
//! ```
//! use galsort::{Recipe, math::Silent};
//!
//! let mut recipe = Recipe::parse(
//!     r#"
//!     input.tables = ["galsort:sdss"]
//!     features.values = ["M_u - M_r", "logmstar"]
//!     kmeans = { k = 2, starts = 5 }
//!     output.report = false
//!     "#,
//!     "example".as_ref(),
//! )?;
//! # let folder = tempfile::tempdir()?;
//! recipe.output.dir = folder.path().join("run");
//! let outcome = recipe.run(&Silent)?;
//! assert_eq!(outcome.summary.rows.counts.read, 10_000);
//! let centres = outcome.models[0].centres();
//! assert!(centres[0][0] > centres[1][0], "class 1 is the redder");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod assign;
pub mod astro;
mod demo;
mod error;
mod features;
pub mod figures;
mod input;
mod labels;
mod model;
mod observer;
mod recipe;
mod report;
mod row_counts;
mod run;
mod sample;
mod standalone;
mod store;
pub mod summary;

pub use galsort_fem as fem;
pub use galsort_io as io;
pub use galsort_kmeans as kmeans;
pub use galsort_math as math;
pub use galsort_plot as plot;
pub use galsort_select as select;
pub use galsort_som as som;

pub use assign::Assign;
pub use demo::SAMPLE_TABLE;
pub use error::{Error, Result};
pub use features::Features;
pub use galsort_select::Secure;
pub use input::{Input, Join};
pub use model::{Groups, Method, Model, Preprocessing};
pub use observer::Observer;
pub use recipe::{
    Bytes, ClassCounts, ClassStacks, EvidenceStep, FemStep, KMeansStep, MapSize, Output, Recipe,
    SomStep, Variants,
};
pub use row_counts::RowCounts;
pub use run::Outcome;
pub use sample::{Labelling, MapSample, Quantity, Sample};
pub use store::SAMPLE_ROWS;
pub use summary::Summary;

pub(crate) use features::Status;
