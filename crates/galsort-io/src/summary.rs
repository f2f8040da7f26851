//! A description of every column of a table.

use arrow_array::ArrayRef;
use arrow_array::cast::AsArray;
use serde::Serialize;

use crate::cells::{self, KindGuess};
use crate::parallel::map_in_parallel;
use crate::sentinels::Tally;
use crate::table::{Chunk, Pick, Table};
use crate::{Kind, Notice, NullPolicy, Result};

/// What [`Catalogue::inspect`](crate::Catalogue::inspect) finds.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Summary {
    /// The number of rows.
    pub rows: u64,
    /// Each column that can be read.
    pub columns: Vec<ColumnSummary>,
    /// Skipped columns, joins, sentinels and suspect values.
    pub notices: Vec<Notice>,
}

/// One column of a [`Summary`].
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct ColumnSummary {
    /// The name.
    pub name: String,
    /// The type that the file declares or, in plain text, that the cells show.
    #[serde(rename = "type")]
    pub kind: Kind,
    /// The unit, if the file gives one.
    pub unit: Option<String>,
    /// Missing values of every sort: empty cells, NaNs, listed nulls and sentinels.
    pub nulls: u64,
    /// The sentinels detected.
    pub sentinels: Vec<f64>,
    /// The least finite value that is not missing.
    pub min: Option<f64>,
    /// The greatest finite value that is not missing.
    pub max: Option<f64>,
}

/// Both readings of a column, since plain text shows which is right only at its end.
struct Counts {
    guess: KindGuess,
    empty: u64,
    numbers: Tally,
}

impl Counts {
    fn of(array: &ArrayRef, declared: &[f64]) -> Self {
        let numbers = cells::to_numbers(array);
        Self {
            guess: array.as_string_opt().map(KindGuess::of).unwrap_or_default(),
            empty: array.null_count() as u64,
            numbers: Tally::of(numbers.as_ref().map_or(&[], cells::numbers), declared),
        }
    }
}

impl Summary {
    pub(crate) fn new(table: &dyn Table, nulls: &NullPolicy) -> Result<Self> {
        let columns = table.columns();
        let declared = nulls.by_column(columns)?;
        let blank = |declared: &Vec<f64>| Counts {
            guess: KindGuess::default(),
            empty: 0,
            numbers: Tally::of(&[], declared),
        };
        let (mut rows, mut totals) = (0, declared.iter().map(blank).collect::<Vec<_>>());
        let count = |chunk: Chunk| {
            Ok((
                chunk.rows,
                chunk
                    .arrays
                    .iter()
                    .zip(&declared)
                    .map(|(array, declared)| Counts::of(array, declared))
                    .collect::<Vec<_>>(),
            ))
        };
        for counted in
            map_in_parallel(table.scan((0..totals.len()).map(Pick::Stored).collect())?, 8, count)
        {
            let (chunk_rows, counts) = counted?;
            rows += chunk_rows as u64;
            for (total, counts) in totals.iter_mut().zip(counts) {
                total.guess.merge(counts.guess);
                total.empty += counts.empty;
                total.numbers.merge(&counts.numbers);
            }
        }

        let mut summary = Self { rows, columns: Vec::new(), notices: table.notices() };
        for (column, total) in columns.list.iter().zip(totals) {
            let (name, unit, kind) = (
                column.name.clone(),
                column.unit.clone(),
                column.kind.unwrap_or(total.guess.kind()),
            );
            let mut described = ColumnSummary {
                name,
                kind,
                unit,
                nulls: total.empty,
                sentinels: Vec::new(),
                min: None,
                max: None,
            };
            if kind != Kind::Text {
                let verdict = total.numbers.judge(&column.name, nulls.detect);
                let finite = |value: f64| value.is_finite().then_some(value);
                (described.min, described.max) = (finite(verdict.min), finite(verdict.max));
                (described.nulls, described.sentinels) = (verdict.missing, verdict.sentinels);
                summary.notices.extend(verdict.notices);
            }
            summary.columns.push(described);
        }
        Ok(summary)
    }
}
