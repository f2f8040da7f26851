//! Evidence on whether classes are more than cuts through one cloud of rows.

mod bootstrap;
mod null_model;
mod rounding;
mod separation;

pub use self::bootstrap::{BOOTSTRAP_ROWS, Bootstrap, Recovery};
pub use self::null_model::NullModel;
pub(crate) use self::rounding::rests_on_rounding;
pub use self::rounding::rounding_steps;
pub use self::separation::{ClassPair, Separation, Verdict};
