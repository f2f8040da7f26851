//! Turning records into arrays.

use std::borrow::Cow;
use std::sync::Arc;
use std::sync::atomic::Ordering;

use arrow_array::builder::StringBuilder;
use arrow_array::{ArrayRef, Float64Array};

use super::decimal::{could_be_thousands, with_point};
use super::records::{Cell, Ending, Record, Records, WHITESPACE, count_lines};
use super::{Piece, TextTable, unguard};
use crate::cells::{BadCell, number};
use crate::table::{Chunk, Pick};
use crate::{Error, Kind, Place, Result};

const AMBIGUOUS: &str =
    "a clear number (with semicolons or decimal commas, its point may mark thousands)";

enum Builder {
    /// Numbers are parsed on the spot, since they are most of the work.
    Numbers(Vec<f64>),
    Texts(StringBuilder),
}

impl TextTable {
    pub(super) fn decode(&self, piece: &Piece, picks: &[Pick]) -> Result<Chunk> {
        let line_at = |offset: usize| piece.lines + count_lines(&piece.text[..offset]) + 1;
        let expected_rows =
            count_lines(&piece.text).min((piece.text.len() / self.width) as u64) as usize + 1;
        let builder = |&pick: &Pick| match (
            pick,
            self.columns.list[pick.column()].kind,
            self.places[pick.column()],
        ) {
            (Pick::Number(_), None | Some(Kind::Float32 | Kind::Float64), (cell, None)) => {
                (cell, Builder::Numbers(Vec::with_capacity(expected_rows)))
            }
            (_, _, (cell, _)) => (
                cell,
                Builder::Texts(StringBuilder::with_capacity(expected_rows, 8 * expected_rows)),
            ),
        };
        let mut builders: Vec<_> = picks.iter().map(builder).collect();
        let bad_cell = |bad: BadCell, offset, pick: Pick| {
            bad.at(
                &self.source.path,
                Place::Line(line_at(offset)),
                &self.columns.list[pick.column()].name,
            )
        };

        let mut numeric = vec![false; self.width];
        for (cell, builder) in &builders {
            numeric[*cell] |= matches!(builder, Builder::Numbers(_)) && !self.layout.decimal_comma;
        }
        let mut records = Records::new(&piece.text, self.layout.separator).parsing(&numeric);
        let mut cells = Vec::new();
        let mut starts = Vec::with_capacity(expected_rows);
        let mut seen_short = false;
        while let Some(record) = records.next(&mut cells) {
            if record.ending != Ending::OpenQuote && !self.is_row(record, &cells) {
                continue;
            }
            if cells.len() != self.width
                || record.ending == Ending::OpenQuote
                || self.is_totals(&cells)
            {
                if let Some(problem) = self.misfit(record, &cells) {
                    return Err(Error::MalformedLine {
                        path: self.source.path.clone(),
                        line: line_at(record.start),
                        problem,
                    });
                }
                if cells.len() < self.width && !std::mem::replace(&mut seen_short, true) {
                    self.first_short_line.fetch_min(line_at(record.start), Ordering::Relaxed);
                }
                cells.resize(self.width, Cell::new(b"", false));
            }
            for ((cell, builder), &pick) in builders.iter_mut().zip(picks) {
                let cell = cells[*cell];
                let appended = match builder {
                    Builder::Numbers(values) if !cell.number.is_nan() => {
                        values.push(cell.number);
                        continue;
                    }
                    Builder::Numbers(values) => {
                        self.number(cell.raw).map(|value| values.push(value))
                    }
                    Builder::Texts(texts) => self.append_text(cell, pick, texts),
                };
                if let Err(expected) = appended {
                    let value = String::from_utf8_lossy(&cell.bytes()).into_owned();
                    return Err(bad_cell(BadCell { row: 0, value, expected }, record.start, pick));
                }
            }
            starts.push(record.start);
        }

        let finish = |((_, builder), &pick): ((usize, Builder), &Pick)| match builder {
            Builder::Numbers(mut values) => {
                if self.columns.list[pick.column()].kind == Some(Kind::Float32) {
                    values.iter_mut().for_each(|value| *value = f64::from(*value as f32));
                }
                Ok(Arc::new(Float64Array::from(values)) as ArrayRef)
            }
            Builder::Texts(mut texts) => {
                let shaped = pick.shape(
                    &(Arc::new(texts.finish()) as ArrayRef),
                    self.columns.list[pick.column()].kind,
                );
                shaped
                    .map_err(|bad| (starts[bad.row], bad))
                    .map_err(|(start, bad)| bad_cell(bad, start, pick))
            }
        };
        Ok(Chunk {
            rows: starts.len(),
            arrays: builders.into_iter().zip(picks).map(finish).collect::<Result<_>>()?,
        })
    }

    /// Empty lines and comments are not rows; but in a CSV, `#12,3.5` is a row whose first cell starts with `#`.
    #[inline]
    fn is_row(&self, record: Record, cells: &[Cell]) -> bool {
        if record.comment {
            return !self.strict
                && self.layout.separator != WHITESPACE
                && self.width > 1
                && cells.len() == self.width;
        }
        !cells.iter().all(Cell::is_blank) || self.strict && cells.len() > 1
    }

    /// A spreadsheet's sums would pass for one very large galaxy.
    #[inline]
    fn is_totals(&self, cells: &[Cell]) -> bool {
        !self.strict
            && matches!(cells, [Cell { raw: b"Total" | b"TOTAL", quoted: false, .. }, _, ..])
    }

    /// Why an unusual record cannot be read, if it cannot.
    fn misfit(&self, record: Record, cells: &[Cell]) -> Option<String> {
        let advice = if record.ending == Ending::OpenQuote {
            return Some("a quote opens and never closes; the file may be cut short".to_owned());
        } else if self.is_totals(cells) {
            return Some(
                "this looks like a row of totals; delete it, or put its first cell in quotes"
                    .to_owned(),
            );
        } else if cells.len() > self.width {
            cells[self.width..]
                .iter()
                .any(|cell| !cell.raw.is_empty())
                .then_some("quote any cell that holds the separator")?
        } else if record.ending == Ending::Cut {
            "the file seems to be cut short"
        } else if self.strict || self.layout.separator == WHITESPACE {
            "write nan for a missing value"
        } else {
            return None;
        };
        Some(format!(
            "the row has {} cells but the table has {} columns; {advice}",
            cells.len(),
            self.width
        ))
    }

    #[inline]
    fn number(&self, cell: &[u8]) -> Result<f64, &'static str> {
        if self.layout.decimal_comma {
            Self::comma_number(cell)
        } else {
            number(cell).ok_or("a number")
        }
    }

    fn comma_number(cell: &[u8]) -> Result<f64, &'static str> {
        if could_be_thousands(cell, b'.') {
            return Err(AMBIGUOUS);
        }
        number(&with_point(cell)).ok_or("a number")
    }

    fn append_text(
        &self,
        cell: Cell,
        pick: Pick,
        texts: &mut StringBuilder,
    ) -> Result<(), &'static str> {
        let mut bytes = cell.bytes();
        if self.layout.decimal_comma && could_be_thousands(&bytes, b'.') {
            return Err(AMBIGUOUS);
        }
        if self.layout.decimal_comma && bytes.contains(&b',') && self.number(&bytes).is_ok() {
            bytes = Cow::Owned(with_point(&bytes).into_owned());
        }
        let text = str::from_utf8(&bytes).map_err(|_| "UTF-8 text (save the file as UTF-8)")?;
        match self.places[pick.column()].1 {
            _ if text.is_empty() => texts.append_null(),
            None => texts.append_value(if self.strict { text } else { unguard(text) }),
            Some((element, length)) => {
                // A JSON array of numbers, nested or not, in row-major order.
                let mut elements = text.split(',').map(|item| item.trim_matches(['[', ']', ' ']));
                let complete = elements.clone().count() == length;
                texts.append_value(
                    elements
                        .nth(element)
                        .filter(|_| complete)
                        .ok_or("a vector of the declared length")?,
                );
            }
        }
        Ok(())
    }
}
