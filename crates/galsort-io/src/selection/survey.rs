//! The first pass, which learns what only whole columns show: sentinels, and the types in plain text.

use arrow_array::ArrayRef;
use arrow_array::cast::AsArray;
use rayon::prelude::*;

use super::cache::{Cache, CacheBuilder};
use crate::cells::{self, KindGuess};
use crate::parallel::map_windows;
use crate::sentinels::Tally;
use crate::table::{Chunk, Pick, Table};
use crate::{Query, Result};

pub(super) struct Survey {
    pub rows: u64,
    /// One for each pick, in order; each is blank for a pick that it does not apply to.
    pub findings: Vec<(Tally, KindGuess)>,
    /// All the picks of the whole table, if they fit the budget.
    pub cache: Option<Cache>,
}

/// `declared` has the listed nulls of each column of the table.
pub(super) fn survey(
    table: &dyn Table,
    picks: &[Pick],
    declared: &[Vec<f64>],
    query: &Query,
) -> Result<Survey> {
    let untyped = |column: usize| table.columns().list[column].kind.is_none();
    let spill_bytes = if table.scans_quickly() { 0 } else { query.spill_bytes };
    let room = query.cache_bytes.max(spill_bytes) as u64;
    let may_fit =
        table.rows().is_none_or(|rows| rows.saturating_mul(8 * picks.len() as u64) <= room);
    let wanted = |&i: &usize| match picks[i] {
        Pick::Number(column) => may_fit || query.nulls.detect || !declared[column].is_empty(),
        Pick::Stored(column) => may_fit || untyped(column),
    };
    let read: Vec<usize> = (0..picks.len()).filter(wanted).collect();
    let blank = |pick: &Pick| (Tally::of(&[], &declared[pick.column()]), KindGuess::default());
    let mut findings: Vec<_> = picks.iter().map(blank).collect();
    if let Some(rows) = table.rows().filter(|_| read.is_empty()) {
        return Ok(Survey { rows, findings, cache: None });
    }

    let examine = |chunk: Result<Chunk>| {
        let finding = |(array, &i): (&ArrayRef, &usize)| match picks[i] {
            Pick::Number(column) => {
                (Tally::of(cells::numbers(array), &declared[column]), KindGuess::default())
            }
            Pick::Stored(column) if untyped(column) => {
                (blank(&picks[i]).0, KindGuess::of(AsArray::as_string(array)))
            }
            Pick::Stored(_) => blank(&picks[i]),
        };
        chunk.map(|chunk| (chunk.rows, Vec::from_iter(chunk.arrays.iter().zip(&read).map(finding))))
    };
    let mut cache = may_fit.then(|| CacheBuilder::new(query.cache_bytes, spill_bytes));
    let keep_and_examine = |window: Vec<Result<Chunk>>| {
        cache = cache
            .take()
            .and_then(|cache| window.iter().flatten().try_fold(cache, CacheBuilder::with));
        window.into_par_iter().map(examine).collect()
    };
    let (chunks, mut rows) = (table.scan(read.iter().map(|&i| picks[i]).collect())?, 0);
    for examined in map_windows(chunks, 4, keep_and_examine) {
        let (chunk_rows, found) = examined?;
        rows += chunk_rows as u64;
        for ((tally, guess), &i) in found.iter().zip(&read) {
            findings[i].0.merge(tally);
            findings[i].1.merge(*guess);
        }
    }
    Ok(Survey { rows, findings, cache: cache.and_then(CacheBuilder::finish) })
}
