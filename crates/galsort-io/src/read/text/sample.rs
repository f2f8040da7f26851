//! The first rows of a plain text table, which are all that its layout is judged by.

use super::decimal::with_point;
use super::records::{Cell, Ending, Records};
use crate::cells::{is_missing, number};
use crate::limits;

const SAMPLE_ROWS: usize = 200;

pub(super) struct Row<'a> {
    pub start: usize,
    pub end: usize,
    pub cells: Vec<Cell<'a>>,
}

impl Row<'_> {
    /// The number of cells, less empty ones at the end.
    pub(super) fn filled(&self) -> usize {
        self.cells.iter().rposition(|cell| !cell.raw.is_empty()).map_or(0, |last| last + 1)
    }

    pub(super) fn numbers(&self) -> usize {
        self.cells.iter().filter(|cell| is_number(cell)).count()
    }

    pub(super) fn first_cell(&self) -> Self {
        Self { cells: self.cells[..1].to_vec(), ..*self }
    }

    pub(super) fn is_rule(&self) -> bool {
        self.cells.iter().all(|cell| cell.raw.iter().all(|&byte| byte == b'-'))
            && self.cells.iter().any(|cell| cell.raw.len() > 2)
    }
}

pub(super) fn is_number(cell: &Cell) -> bool {
    number(&with_point(cell.raw))
        .is_some_and(|value| value.is_infinite() || cell.raw.iter().any(u8::is_ascii_digit))
}

pub(super) fn is_word(cell: &Cell) -> bool {
    !is_number(cell) && !is_missing(cell.raw)
}

/// The first rows that are neither empty nor comments.
pub(super) fn sample(text: &[u8], from: usize, separator: u8) -> Vec<Row<'_>> {
    let (mut records, mut cells, mut rows) =
        (Records::new(text, separator), Vec::new(), Vec::new());
    records.at = from;
    let mut held = 0;
    while let Some(record) =
        records.next(&mut cells).filter(|_| rows.len() < SAMPLE_ROWS && held < 4 * limits::COLUMNS)
    {
        let cut_by_sampling = record.ending != Ending::Line && text.len() == limits::HEADER_BYTES;
        if !record.comment && !cut_by_sampling && !cells.iter().all(Cell::is_blank) {
            held += cells.len();
            rows.push(Row { start: record.start, end: records.at, cells: cells.clone() });
        }
    }
    rows
}

/// The commonest value, the larger of equals, and how often it occurs.
pub(super) fn commonest(values: impl Iterator<Item = usize>) -> (usize, usize) {
    let mut values: Vec<_> = values.collect();
    values.sort_unstable();
    values
        .chunk_by(usize::eq)
        .map(|run| (run[0], run.len()))
        .max_by_key(|run| run.1)
        .unwrap_or((0, 0))
}
