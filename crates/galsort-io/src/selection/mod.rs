//! A query, resolved against a catalogue and ready to be scanned any number of times.

mod batching;
mod cache;
mod query;
mod scan;
mod survey;

use std::collections::BTreeSet;
use std::sync::Arc;

use arrow_schema::{Schema, SchemaRef};

use self::cache::Cache;
pub use self::query::{Batch, Query};
use crate::column::Columns;
use crate::expression::Program;
use crate::table::{Pick, Table};
use crate::{Error, Kind, Notice, NullPolicy, Result, field};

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
    cache: Option<Cache>,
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
}

impl std::fmt::Debug for Selection {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Selection")
            .field("rows", &self.rows)
            .field("nulls", &self.nulls)
            .finish_non_exhaustive()
    }
}
