//! What every reader, and every combination of readers, offers.

use arrow_array::ArrayRef;

use crate::cells::{self, BadCell};
use crate::column::Columns;
use crate::{Kind, Notice, Result};

/// A column to decode, by its index, and the form to give it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Pick {
    /// `Float64`, with NaN for nulls.
    Number(usize),
    /// The column's own kind, or text if it declares none.
    Stored(usize),
}

impl Pick {
    pub(crate) fn column(self) -> usize {
        let (Self::Number(column) | Self::Stored(column)) = self;
        column
    }

    /// The same form of another column.
    pub(crate) fn of(self, column: usize) -> Self {
        match self {
            Self::Number(_) => Self::Number(column),
            Self::Stored(_) => Self::Stored(column),
        }
    }

    /// Puts NaN back in the place of nulls, after an Arrow kernel has added some.
    pub(crate) fn restore(self, array: ArrayRef) -> ArrayRef {
        match self {
            Self::Number(_) => cells::nulls_to_nan(array),
            Self::Stored(_) => array,
        }
    }

    /// Gives this form to the decoded values of a column of the given kind.
    pub(crate) fn shape(self, array: &ArrayRef, kind: Option<Kind>) -> Result<ArrayRef, BadCell> {
        let stored = cells::convert(array, kind.unwrap_or(Kind::Text))?;
        match self {
            Self::Number(_) => cells::to_numbers(&stored),
            Self::Stored(_) => Ok(stored),
        }
    }
}

/// Consecutive rows, with one array for each pick.
#[derive(Debug, Clone)]
pub(crate) struct Chunk {
    pub rows: usize,
    pub arrays: Vec<ArrayRef>,
}

pub(crate) type Chunks<'a> = Box<dyn Iterator<Item = Result<Chunk>> + Send + 'a>;

pub(crate) trait Table: Send + Sync {
    fn columns(&self) -> &Columns;

    /// The number of rows, if that is known without reading them.
    fn rows(&self) -> Option<u64>;

    /// Whether scanning again is about as quick as reading a decoded copy would be.
    fn scans_quickly(&self) -> bool {
        false
    }

    /// All rows in order, in chunks of bounded size.
    fn scan(&self, picks: Vec<Pick>) -> Result<Chunks<'_>>;

    /// What the user should know, from the header and from the rows read so far.
    fn notices(&self) -> Vec<Notice> {
        self.columns().notices()
    }
}
