//! Unsupervised galaxy classification: a survey catalogue in, classes and evidence out.
//!
//! ```
//! use galsort::Input;
//! use galsort::io::{Catalogue, Query};
//!
//! let input = Input { filter: Some("z < 0.1".parse()?), ..Input::default() };
//! let catalogue = Catalogue::from_bytes("demo.csv", "z,g,r\n0.05,18.5,17.75\n0.2,19,18\n")?;
//! let rows = catalogue.select(&Query { values: vec!["g - r".parse()?], ..input.query() })?.collect()?;
//! assert_eq!(rows.values[0], [0.75, 1.0]);
//! assert_eq!(rows.passes, [Some(true), Some(false)]);
//! # Ok::<(), galsort::Error>(())
//! ```

mod error;
mod input;

pub use galsort_io as io;

pub use error::{Error, Result};
pub use input::{Input, Join};
