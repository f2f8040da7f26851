//! The astronomy steps: tables and spectrum files in, tables and FITS files out.
//!
//! Each step is plain settings with a `run` method. The methods themselves are those of `galsort-astro`, all of
//! which is re-exported here.

mod cut;
mod error;
mod groups;
mod matching;
mod measure;
mod pca;
mod report;
mod rest_frame;
mod spectra;
mod stack;
mod tables;
mod templates;

pub use galsort_astro::*;

pub use cut::{CutStep, Valley};
pub use error::StepError;
pub use groups::GroupBy;
pub use matching::{BestMatches, MatchStep, RedshiftGrid};
pub use measure::MeasureStep;
pub use pca::{PcaOutcome, PcaStep};
pub use report::Report;
pub use rest_frame::{ObservedBand, RestBand, RestFrameStep};
pub use spectra::{SpectrumColumns, SpectrumRow};
pub use stack::{GroupStack, StackStep, StackSummary, Stacks, stack_rows};
pub use templates::load_templates;

pub(crate) use groups::{Grouping, SEPARATOR, natural_order};
pub(crate) use spectra::SpectrumTable;
pub(crate) use tables::Columns;
