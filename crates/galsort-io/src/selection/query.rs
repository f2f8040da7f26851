//! What to read from a catalogue, and what comes back.

use arrow_array::RecordBatch;

use crate::{Expression, NullPolicy};

/// What to compute and to carry for every row. Only the columns that it names are decoded.
#[derive(Debug, Clone)]
pub struct Query {
    /// The numbers to compute: features, weights and the like.
    pub values: Vec<Expression>,
    /// A condition to test. Rows that fail are marked, not removed.
    pub filter: Option<Expression>,
    /// Columns of `values`, each with its 1-sigma error. A column not listed counts as exact.
    pub errors: Vec<(String, Expression)>,
    /// A column to carry first, character for character: `007` and `4.0100764e8` in a CSV stay text.
    pub id: Option<String>,
    /// Columns to carry as the file has them, sentinels and all. A vector's name means all its elements.
    pub carry: Vec<String>,
    /// The numbers that are missing in `values`, `filter` and `errors`.
    pub nulls: NullPolicy,
    /// Decoded columns that fit in this many bytes are kept, so that the file is read once. 64 MiB by default.
    pub cache_bytes: usize,
    /// For a table that is slow to decode, such as text, those that fit in this many go to a temporary file instead.
    /// 2 GiB by default.
    pub spill_bytes: usize,
}

impl Default for Query {
    fn default() -> Self {
        Self {
            values: Vec::new(),
            filter: None,
            errors: Vec::new(),
            id: None,
            carry: Vec::new(),
            nulls: NullPolicy::default(),
            cache_bytes: 64 << 20,
            spill_bytes: 2 << 30,
        }
    }
}

/// Consecutive rows of a [`Selection`](crate::Selection).
#[derive(Debug, Clone)]
pub struct Batch {
    /// How many rows of the catalogue come before these.
    pub first_row: u64,
    /// For each of [`Query::values`], one number per row; NaN where it is missing.
    pub values: Vec<Vec<f64>>,
    /// The propagated 1-sigma errors, shaped like `values`. Empty if [`Query::errors`] is.
    pub errors: Vec<Vec<f64>>,
    /// For each row, whether it passes the filter; `None` if a missing value leaves that open.
    /// With no filter, all pass.
    pub passes: Vec<Option<bool>>,
    /// The id, then the other carried columns, each once, with their units.
    pub carried: RecordBatch,
}

impl Batch {
    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.passes.len()
    }
}
