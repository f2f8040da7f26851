//! A query, resolved against a catalogue and ready to be scanned any number of times.

mod batching;
mod query;
mod survey;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::{Array, ArrayRef, RecordBatch, RecordBatchOptions, StringArray};
use arrow_schema::{Schema, SchemaRef};

use self::batching::Group;
pub use self::query::{Batch, Query};
use crate::column::Columns;
use crate::expression::{Inputs, Program};
use crate::table::{Chunk, Chunks, Pick, Table, map_in_parallel};
use crate::{Error, Kind, Notice, NullPolicy, Result, cells, field, nulls};

/// A [`Query`] on a catalogue, with its names resolved and its sentinels found.
pub struct Selection {
    table: Arc<dyn Table>,
    values: Vec<Program>,
    filter: Option<Program>,
    /// Columns, each with its error.
    sigmas: Vec<(usize, Program)>,
    picks: Vec<Pick>,
    /// For each pick, the numbers to read as missing.
    missing: Vec<Vec<f64>>,
    /// The picks to carry, each with its kind.
    carried: Vec<(usize, Kind)>,
    schema: SchemaRef,
    rows: u64,
    cache: Option<Vec<Chunk>>,
    nulls: NullPolicy,
    notices: Vec<Notice>,
}

fn bind_errors(
    query: &Query,
    values: &[Program],
    columns: &Columns,
) -> Result<Vec<(usize, Program)>> {
    let mut sigmas: Vec<(usize, Program)> = Vec::new();
    for (name, sigma) in &query.errors {
        let column = columns.find(name)?;
        let refuse = |reason: &str| {
            Err(Error::UnusableColumn { name: name.clone(), reason: reason.to_owned() })
        };
        if values.iter().flat_map(Program::number_columns).all(|used| used != column) {
            return refuse("it is given an error, but no expression uses it");
        }
        if sigmas.iter().any(|sigma| sigma.0 == column) {
            return refuse("it is given two errors");
        }
        sigmas.push((column, Program::bind(sigma, columns)?));
    }
    Ok(sigmas)
}

/// glibc hands freed memory back to the system until it has seen a large block freed. A scan would then
/// fault in every batch afresh, which doubles its time. The block is never touched, so it costs nothing.
fn keep_freed_buffers() {
    drop(std::hint::black_box(Vec::<u8>::with_capacity(24 << 20)));
}

impl Selection {
    pub(crate) fn new(table: Arc<dyn Table>, query: &Query) -> Result<Self> {
        keep_freed_buffers();
        let columns = table.columns();
        let values: Vec<_> = query
            .values
            .iter()
            .map(|value| Program::bind(value, columns))
            .collect::<Result<_>>()?;
        let filter =
            query.filter.as_ref().map(|filter| Program::bind(filter, columns)).transpose()?;
        let sigmas = bind_errors(query, &values, columns)?;
        let id = query.id.as_ref().map(|id| columns.find(id)).transpose()?;
        let mut carry = Vec::from_iter(id);
        for name in &query.carry {
            carry.extend(columns.find_all(name)?);
        }
        let mut stored = BTreeSet::new();
        carry.retain(|&column| stored.insert(column));

        // The carried columns come first, so that their picks are 0, 1, 2, ...
        let programs = || values.iter().chain(&filter).chain(sigmas.iter().map(|sigma| &sigma.1));
        let compared =
            programs().flat_map(Program::text_columns).filter(|&column| stored.insert(column));
        let numeric: BTreeSet<usize> = programs().flat_map(Program::number_columns).collect();
        let picks: Vec<Pick> = carry
            .iter()
            .copied()
            .chain(compared)
            .map(Pick::Stored)
            .chain(numeric.into_iter().map(Pick::Number))
            .collect();

        let declared = query.nulls.by_column(columns)?;
        let survey = survey::survey(&*table, &picks, &declared, query)?;
        let (mut nulls, mut notices, mut missing) =
            (query.nulls.clone(), table.notices(), Vec::new());
        for (pick, (tally, _)) in picks.iter().zip(&survey.findings) {
            let name = &columns.list[pick.column()].name;
            let verdict = tally.judge(name, nulls.detect);
            verdict.sentinels.iter().for_each(|&value| nulls.add(Some(name), value));
            missing.push([&declared[pick.column()][..], &verdict.sentinels].concat());
            notices.extend(verdict.notices);
        }

        let (mut carried, mut fields) = (Vec::new(), Vec::new());
        for (pick, &index) in carry.iter().enumerate() {
            let (column, guess) = (&columns.list[index], survey.findings[pick].1);
            let kind = column.kind.unwrap_or(if id == Some(index) {
                guess.exact_kind()
            } else {
                guess.kind()
            });
            carried.push((pick, kind));
            fields.push(field(&column.name, kind.data_type(), column.unit.as_deref()));
        }
        let (schema, rows, cache) = (Arc::new(Schema::new(fields)), survey.rows, survey.cache);
        Ok(Self {
            table,
            values,
            filter,
            sigmas,
            picks,
            missing,
            carried,
            schema,
            rows,
            cache,
            nulls,
            notices,
        })
    }

    /// The number of rows in the catalogue.
    pub fn rows(&self) -> u64 {
        self.rows
    }

    /// The query's null policy with the detected sentinels added: the one to store in a recipe or a model.
    pub fn nulls(&self) -> &NullPolicy {
        &self.nulls
    }

    /// All that the user should be told: the catalogue's notices, then those on missing values.
    pub fn notices(&self) -> &[Notice] {
        &self.notices
    }

    /// The schema of [`Batch::carried`].
    pub fn carried_schema(&self) -> &SchemaRef {
        &self.schema
    }

    /// The unit of one of [`Query::values`], if it is a bare column that has one.
    pub fn unit(&self, value: usize) -> Option<&str> {
        self.table.columns().list[self.values.get(value)?.as_column()?].unit.as_deref()
    }

    /// The rows in each batch but the last: a power of two from 1,024 to 65,536, smaller for wider
    /// queries. It depends neither on the file's format nor on the number of threads.
    pub fn batch_rows(&self) -> usize {
        1 << ((1 << 20) / (self.picks.len() + self.values.len()).max(1))
            .clamp(1 << 10, 1 << 16)
            .ilog2()
    }

    /// Every row, in order, decoded on all threads in bounded memory. It ends at the first error.
    pub fn scan(&self) -> impl Iterator<Item = Result<Batch>> + Send + '_ {
        map_in_parallel(self.groups(self.batch_rows()), 4, |group| self.compute(group))
    }

    /// Every row, as one batch.
    pub fn collect(&self) -> Result<Batch> {
        let nothing = Group { first_row: 0, rows: 0, chunks: Vec::new() };
        self.compute(self.groups(usize::MAX).next().unwrap_or(Ok(nothing))?)
    }

    fn groups(&self, size: usize) -> impl Iterator<Item = Result<Group>> + Send + '_ {
        let chunks: Chunks = match &self.cache {
            Some(cache) => Box::new(cache.iter().cloned().map(Ok)),
            None => self
                .table
                .scan(self.picks.clone())
                .unwrap_or_else(|error| Box::new(std::iter::once(Err(error)))),
        };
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

impl std::fmt::Debug for Selection {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Selection")
            .field("rows", &self.rows)
            .field("nulls", &self.nulls)
            .finish_non_exhaustive()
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
