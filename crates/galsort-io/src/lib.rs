//! Astronomical tables, as people really have them: in, through expressions, and out again.
//!
//! - A [`Catalogue`] is one or more files seen as one table, [joined](Catalogue::join) to others if need
//!   be. It reads FITS, CSV and other plain text, ECSV, Parquet and VOTable, gzipped or not.
//! - A [`Query`] names the [`Expression`]s to compute and the columns to carry. [`Catalogue::select`]
//!   finds the sentinels in the columns used (see [`NullPolicy`]), and gives a [`Selection`], which
//!   can be [scanned](Selection::scan) any number of times in [`Batch`]es, in bounded memory.
//!   A missing number is NaN. No row is ever dropped: a filter only marks it.
//! - A [`TableWriter`] streams Arrow arrays to CSV, ECSV, FITS or Parquet.
//! - An [`AtomicFile`] or an [`OutputDir`] gives it a path, and makes the result appear whole or not at all.
//! - Nothing is printed here. Whatever the user should hear comes back as a [`Notice`].
//!
//! ```
//! use std::sync::Arc;
//!
//! use galsort_io::arrow_array::Float64Array;
//! use galsort_io::arrow_schema::{DataType, Schema};
//! use galsort_io::{AtomicFile, Catalogue, Format, Query, TableWriter, field};
//!
//! let catalogue = Catalogue::from_bytes("demo.csv", "id,g,r\n007,18.5,17.75\n008,99,99\n")?;
//! let selection = catalogue.select(&Query {
//!     values: vec!["g - r".parse()?],
//!     id: Some("id".into()),
//!     ..Query::default()
//! })?;
//! assert_eq!(selection.notices()[0].to_string(), "g: 99 is a sentinel, read as missing in 1 row");
//!
//! let mut fields = selection.carried_schema().fields().to_vec();
//! fields.push(field("colour", DataType::Float64, Some("mag")).into());
//! # let folder = tempfile::tempdir()?;
//! # let path = folder.path().join("colours.csv");
//! let file = AtomicFile::new(&path, catalogue.files())?;
//! let mut writer = TableWriter::create(file.path(), Format::of_path(&path)?, &Schema::new(fields))?;
//! for batch in selection.scan() {
//!     let mut batch = batch?;
//!     let mut columns = batch.carried.columns().to_vec();
//!     columns.push(Arc::new(Float64Array::from(batch.values.remove(0))));
//!     writer.write(&columns)?;
//! }
//! writer.finish()?;
//! file.commit()?;
//! assert_eq!(std::fs::read_to_string(&path)?, "id,colour\n007,0.75\n008,\n");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! It is not a data-frame library: there is no sorting or grouping, and every column holds one value
//! per row, so a vector is read as the columns `NAME[0]`, `NAME[1]`, and so on.

mod catalogue;
mod cells;
mod column;
mod concat;
mod error;
mod expression;
mod join;
pub mod limits;
mod memory;
mod notice;
mod nulls;
mod output;
mod parallel;
mod read;
mod selection;
mod sentinels;
mod spectra;
mod summary;
mod table;
mod write;

pub use {arrow_array, arrow_schema};

pub use catalogue::Catalogue;
pub use column::{Column, Kind, field, unit_of};
pub use error::{Error, Place, Result};
pub use expression::Expression;
pub use notice::{JoinCounts, Notice};
pub use nulls::NullPolicy;
pub use output::{AtomicFile, OutputDir};
pub use read::parquet::panic_is_handled;
pub use selection::{Batch, Query, Selection};
pub use spectra::{
    MAX_REPLICATES, SPECTRUM_COLUMN, SpectrumFile, Survey, list_spectrum_files, spectrum_file,
    write_stack,
};
pub use summary::{ColumnSummary, Summary};
pub use write::{Format, TableWriter, write_table};
