//! The later passes, which turn a table's chunks into batches of computed values.

use std::collections::BTreeMap;
use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::{Array, ArrayRef, RecordBatch, RecordBatchOptions, StringArray};

use super::batching::{self, Group};
use super::{Batch, Selection};
use crate::expression::{Inputs, Program};
use crate::parallel::map_in_parallel;
use crate::table::Pick;
use crate::{Error, Kind, Result, cells, nulls};

impl Selection {
    /// The rows in each batch but the last: a power of two from 1,024 to 65,536, smaller for wider queries.
    fn batch_rows(&self) -> usize {
        1 << ((1 << 20) / (self.picks.len() + self.values.len()).max(1))
            .clamp(1 << 10, 1 << 16)
            .ilog2()
    }

    /// Every row, in order, decoded on all threads in bounded memory. It ends at the first error.
    ///
    /// The sizes of the batches depend neither on the file's format nor on the number of threads.
    pub fn scan(&self) -> impl Iterator<Item = Result<Batch>> + Send + '_ {
        map_in_parallel(self.groups(self.batch_rows()), 2, |group| self.compute(group))
    }

    /// Every row, as one batch.
    pub fn collect(&self) -> Result<Batch> {
        let nothing = Group { first_row: 0, rows: 0, chunks: Vec::new() };
        self.compute(self.groups(usize::MAX).next().unwrap_or(Ok(nothing))?)
    }

    fn groups(&self, size: usize) -> impl Iterator<Item = Result<Group>> + Send + '_ {
        let chunks = match &self.cache {
            Some(cache) => cache.scan(),
            None => self.table.scan(self.picks.clone()),
        };
        let chunks = chunks.unwrap_or_else(|error| Box::new(std::iter::once(Err(error))));
        batching::groups(chunks, size, self.rows, || {
            self.malformed("it changed while it was being read, or is damaged")
        })
    }

    fn malformed(&self, problem: impl ToString) -> Error {
        Error::malformed(&self.table.columns().table, problem)
    }

    fn decode(&self, group: &Group) -> Result<Decoded> {
        let mut decoded =
            Decoded { rows: group.rows, numbers: BTreeMap::new(), stored: BTreeMap::new() };
        for (i, &pick) in self.picks.iter().enumerate() {
            let parts = group.chunks.iter().map(|chunk| &chunk.arrays[i]);
            if let Pick::Number(column) = pick {
                let mut numbers = parts.map(cells::numbers).collect::<Vec<_>>().concat();
                for &null in &self.missing[i] {
                    nulls::blank_out(&mut numbers, null);
                }
                decoded.numbers.insert(column, numbers);
            } else {
                let array = match parts.map(|part| &**part).collect::<Vec<&dyn Array>>()[..] {
                    [] => Arc::new(StringArray::new_null(0)),
                    ref parts => arrow_select::concat::concat(parts)
                        .map_err(|error| self.malformed(error))?,
                };
                decoded.stored.insert(pick.column(), array);
            }
        }
        Ok(decoded)
    }

    fn compute(&self, group: Group) -> Result<Batch> {
        let (first_row, rows, mut inputs) = (group.first_row, group.rows, self.decode(&group)?);
        drop(group);
        let passes = match &self.filter {
            Some(filter) => filter
                .evaluate(&inputs)
                .iter()
                .map(|value| (!value.is_nan()).then_some(*value != 0.0))
                .collect(),
            None => vec![Some(true); rows],
        };
        let sigmas: Vec<_> =
            self.sigmas.iter().map(|(column, sigma)| (*column, sigma.evaluate(&inputs))).collect();
        let (mut values, mut errors) = (Vec::new(), Vec::new());
        for (i, program) in self.values.iter().enumerate() {
            // A bare column that nothing else needs is moved, not copied.
            let last_use = |column: &usize| {
                sigmas.is_empty()
                    && self.values[i + 1..]
                        .iter()
                        .flat_map(Program::number_columns)
                        .all(|later| later != *column)
            };
            let moved = program
                .as_column()
                .filter(last_use)
                .and_then(|column| inputs.numbers.remove(&column));
            let computed = moved.unwrap_or_else(|| program.evaluate(&inputs));
            errors.extend((!sigmas.is_empty()).then(|| program.error(&inputs, &computed, &sigmas)));
            values.push(computed);
        }

        let columns = self.table.columns();
        let carry = |&(pick, kind): &(usize, Kind)| {
            let column = self.picks[pick].column();
            cells::convert(&inputs.stored[&column], kind)
                .map_err(|bad| bad.after(&columns.table, first_row, &columns.list[column].name))
        };
        let arrays = self.carried.iter().map(carry).collect::<Result<_>>()?;
        let options = RecordBatchOptions::new().with_row_count(Some(rows));
        let carried = RecordBatch::try_new_with_options(self.schema.clone(), arrays, &options)
            .map_err(|error| self.malformed(error))?;
        Ok(Batch { first_row, values, errors, passes, carried })
    }
}

/// The columns of one batch, with missing values blanked out.
struct Decoded {
    rows: usize,
    numbers: BTreeMap<usize, Vec<f64>>,
    stored: BTreeMap<usize, ArrayRef>,
}

impl Inputs for Decoded {
    fn rows(&self) -> usize {
        self.rows
    }

    fn numbers(&self, column: usize) -> &[f64] {
        &self.numbers[&column]
    }

    fn texts(&self, column: usize) -> &StringArray {
        self.stored[&column].as_string()
    }
}
